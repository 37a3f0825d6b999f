"""Rebuilding a record from its certificates, with the kernel and no search."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TypedDict

from verify.errors import InputError
from verify.kernel.judge.verdict import UNDECIDED, Finding
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Claim
from verify.language.statement import Version
from verify.paper.source import paper_files
from verify.run.archive import COPIES, EVIDENCE, RECORD, certificate_files
from verify.run.assemble import assemble
from verify.run.folder import as_saved_anywhere, is_inside
from verify.run.judging import judge_stored
from verify.run.plan import Plan, Reading
from verify.run.pool import Pool
from verify.run.record import FORMAT
from verify.run.result import Result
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


class Replay(TypedDict):
    """`confirmed` says that the record is what its certificates show, not that each of its steps is proved."""

    verdict: Literal["confirmed", "rejected"]
    digest: str | None
    certificate_hash: str | None
    certificates: int
    steps: dict[str, int]
    searched: bool
    changes: list[Change]
    edited: list[str]
    problems: list[str]
    exit_status: int


class Refusal(Exception):
    """Each argument is one reason."""


def rejected(*reasons: str) -> Replay:
    return {
        "verdict": "rejected",
        "digest": None,
        "certificate_hash": None,
        "certificates": 0,
        "steps": {},
        "searched": False,
        "changes": [],
        "edited": [],
        "problems": list(reasons),
        "exit_status": FAILED,
    }


def confirmed(record: Mapping[str, Any], certificates: int) -> Replay:
    return {
        **rejected(),
        "verdict": "confirmed",
        "digest": record["digest"],
        "certificate_hash": record["certificate_hash"],
        "certificates": certificates,
        "steps": dict(record["totals"]["verdicts"]),
        "problems": [f"as recorded, {each['where']}: {each['message']}" for each in record["problems"]],
        "exit_status": gravest(each["status"] for each in record["problems"]),
    }


def replay(folder: Path, stored: Mapping[str, Any], jobs: int | None, job_seconds: float) -> Replay:
    """Raises Refusal unless the `stored` record is what the folder's certificates show."""
    if stored.get("format") != FORMAT:
        raise Refusal(f"{RECORD} is not a record of format {FORMAT}")
    sources = _read_copy(folder / COPIES, stored)
    plan = Plan(sources.statements, sources.statements)
    certificates: dict[str, Any] = {}
    for name, keys in certificate_files(plan).items():
        if set(content := load(folder, name)) != set(keys):
            raise Refusal(f"{name} lacks or adds a certificate: {', '.join(sorted(set(content) ^ set(keys)))}")
        certificates |= content
    evidence: Any = load(folder, EVIDENCE)
    findings = _judge_all(plan, certificates, Pool(jobs, job_seconds))
    results = {key: Result(certificates[key], findings[key]) for key in plan.readings}
    try:
        record = assemble(sources, plan, results, evidence, stored.get("strict") is True)
    except (KeyError, TypeError, ValueError, AttributeError):
        raise Refusal(f"{EVIDENCE} is damaged") from None
    if differences := list(islice(_differences(stored, record, "record"), _DIFFERENCES_SHOWN)):
        raise Refusal(*differences)
    return confirmed(record, sum(certificate is not None for certificate in certificates.values()))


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
        return read_files([copies / name for name in names], is_paper, copies)
    except InputError as error:
        raise Refusal(f"the copy of the proof files cannot be read: {error}") from None


def _judge_all(plan: Plan, certificates: Mapping[str, Any], pool: Pool) -> dict[str, Finding]:
    findings: dict[str, Finding] = {}
    refusals: dict[str, str] = {}

    def start(reading: Reading, done: Callable[[], None]) -> None:
        def judged(outcome: Finding | str | Stopped) -> None:
            findings[reading.key] = outcome if isinstance(outcome, Finding) else UNDECIDED
            if not isinstance(outcome, Finding):
                refusals[reading.key] = f"the certificate of {reading.key} is refused: {outcome}"
            done()

        if (data := certificates[reading.key]) is None:
            judged(UNDECIDED)
        else:
            pool.submit(partial(_judge, reading.version, data, plan.known(reading, findings)), judged)

    with pool:
        plan.work_through(pool, findings, start)
    if refusals:
        raise Refusal(*(refusals[key] for key in sorted(refusals)))
    return findings


def _judge(version: Version, data: Any, known: Mapping[str, Claim]) -> Finding | str:
    try:
        return judge_stored(version, data, known)
    except Rejected as error:
        return str(error)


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
