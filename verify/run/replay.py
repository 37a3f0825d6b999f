"""Rebuilding a record from its certificates, with the kernel and no search."""

import json
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypedDict

from verify.errors import InputError
from verify.kernel.judge.verdict import UNDECIDED, Finding
from verify.kernel.term.claim import Claim
from verify.paper.source import paper_files
from verify.run.archive import COPIES, EVIDENCE, RECORD, certificate_files
from verify.run.assemble import assemble
from verify.run.folder import as_saved_anywhere, is_inside
from verify.run.judging import judge_stored
from verify.run.plan import Plan, Reading
from verify.run.pool import Pool
from verify.run.record import FORMAT
from verify.run.sources import Sources, read_files
from verify.run.status import FAILED, Stopped, gravest

_DIFFERENCES_SHOWN = 10


class Change(TypedDict):
    """What an earlier version recorded under `key` for a step or a statement, and what stands there today."""

    id: str
    key: str
    change: Literal["renamed", "withdrawn", "replaced", "read differently"]
    was: str
    now: str | None


class Replay(NamedTuple):
    """`confirmed` says that the record is what its certificates show, not that each of its steps is proved."""

    verdict: Literal["confirmed", "rejected"] = "rejected"
    digest: str | None = None
    certificate_hash: str | None = None
    certificates: int = 0
    steps: Mapping[str, int] = {}
    searched: bool = False
    changes: Sequence[Change] = ()
    edited: Sequence[str] = ()
    problems: Sequence[str] = ()
    exit_status: int = FAILED


class Refusal(Exception):
    """Each argument is one reason."""


def confirmed(record: Mapping[str, Any], certificates: Mapping[str, Any]) -> Replay:
    return Replay(
        verdict="confirmed",
        digest=record["digest"],
        certificate_hash=record["certificate_hash"],
        certificates=sum(certificate is not None for certificate in certificates.values()),
        steps=dict(record["totals"]["verdicts"]),
        problems=[f"as recorded, {each['where']}: {each['message']}" for each in record["problems"]],
        exit_status=gravest(each["status"] for each in record["problems"]),
    )


def replay(folder: Path, stored: Mapping[str, Any], jobs: int | None, job_seconds: float) -> Replay:
    """Raises Refusal unless the `stored` record is what the folder's certificates show."""
    if stored.get("format") != FORMAT:
        raise Refusal(f"{RECORD} is not a record of format {FORMAT}")
    sources = _read_copy(folder / COPIES, stored)
    plan = Plan(sources.statements, sources.statements)
    certificates: dict[str, Any] = {}
    for name, keys in certificate_files(sources).items():
        if set(content := load(folder, name)) != set(keys):
            raise Refusal(f"{name} lacks or adds a certificate: {', '.join(sorted(set(content) ^ set(keys)))}")
        certificates |= content
    evidence: Any = load(folder, EVIDENCE)
    findings = _judge_all(plan, certificates, Pool(jobs, job_seconds))
    try:
        record = assemble(sources, plan, certificates, findings, evidence, stored.get("strict") is True)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise Refusal(f"{EVIDENCE} is damaged") from None
    if differences := list(islice(_differences(stored, record, "record"), _DIFFERENCES_SHOWN)):
        raise Refusal(*differences)
    return confirmed(record, certificates)


def load(folder: Path, name: str) -> dict[str, Any]:
    try:
        data = json.loads((folder / name).read_bytes())
    except OSError:
        raise Refusal(f"{name} is missing") from None
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise Refusal(f"{name} is damaged")
    return data


def listed_files(stored: Mapping[str, Any]) -> list[str]:
    if not isinstance(names := stored.get("files"), list) or not names or not all(map(is_inside, names)):
        raise Refusal(f"{RECORD} does not list its proof files")
    return names


def _read_copy(copies: Path, stored: Mapping[str, Any]) -> Sources:
    names, is_paper = listed_files(stored), stored.get("command") == "all"
    if is_paper:
        installed, copied = (
            {path.name: as_saved_anywhere(path.read_bytes()) for path in paths if path.is_file()}
            for paths in (paper_files(), copies.glob("*.proof"))
        )
        if changed := sorted({name for name, _ in installed.items() ^ copied.items()}):
            raise Refusal(*(f"{COPIES}/{name} differs from the installed proof files" for name in changed))
        names = list(installed)
    try:
        return read_files([copies / name for name in names], is_paper, copies, is_copy=True)
    except InputError as error:
        raise Refusal(f"the copy of the proof files cannot be read: {error}") from None


def _judge_all(plan: Plan, certificates: Mapping[str, Any], pool: Pool) -> dict[str, Finding]:
    refusals: list[str] = []

    def start(reading: Reading, known: Mapping[str, Claim], finish: Callable[[Finding], None]) -> None:
        def judged(outcome: Finding | str | Stopped) -> None:
            if not isinstance(outcome, Finding):
                refusals.append(f"the certificate of {reading.key} is refused: {outcome}")
            finish(outcome if isinstance(outcome, Finding) else UNDECIDED)

        if (data := certificates[reading.key]) is None:
            finish(UNDECIDED)
        else:
            pool.submit(partial(judge_stored, reading.version, data, known), judged)

    with pool:
        findings = plan.work_through(pool, start)
    if refusals:
        raise Refusal(*sorted(refusals))
    return findings


def _differences(stored: Any, rebuilt: Any, path: str) -> Iterator[str]:
    if isinstance(stored, dict) and isinstance(rebuilt, dict):
        for key in rebuilt | stored:
            if key in stored and key in rebuilt:
                yield from _differences(stored[key], rebuilt[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is {'missing' if key in rebuilt else 'not part of a record'}"
    elif isinstance(stored, list) and isinstance(rebuilt, list) and len(stored) == len(rebuilt):
        for index, (old, new) in enumerate(zip(stored, rebuilt)):
            yield from _differences(old, new, f"{path}[{new.get('id', index) if isinstance(new, dict) else index}]")
    elif stored != rebuilt or isinstance(stored, bool) != isinstance(rebuilt, bool):
        yield f"{path} is {json.dumps(stored)[:80]}, but replays as {json.dumps(rebuilt)[:80]}"
