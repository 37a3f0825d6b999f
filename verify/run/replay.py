"""Rebuilding a record from its certificates, with the kernel and no search."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, Literal, TypedDict

from verify.errors import InputError
from verify.kernel.judge.certificate import decode
from verify.kernel.judge.verdict import UNDECIDED, Finding
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Claim
from verify.language.statement import Version
from verify.run.archive import COPIES, EVIDENCE, RECORD, certificate_files
from verify.run.assemble import assemble
from verify.run.folder import is_inside
from verify.run.judging import judge_stored
from verify.run.plan import Plan, Reading
from verify.run.pool import JOB_SECONDS, Pool
from verify.run.record import FORMAT, Record
from verify.run.result import Result
from verify.run.sources import Sources, paper_files, read_files
from verify.run.status import FAILED, Stopped

_DIFFERENCES_SHOWN = 10


class Replay(TypedDict):
    """`confirmed` says that the record is what its certificates show, not that each of its steps is proved."""

    verdict: Literal["confirmed", "rejected"]
    digest: str | None
    certificate_hash: str | None
    certificates: int
    steps: dict[str, int]
    problems: list[str]
    exit_status: int


class _Refusal(Exception):
    """Each argument is one reason."""


def replay(folder: Path, jobs: int | None = None, job_seconds: float = JOB_SECONDS) -> Replay:
    if not (folder / RECORD).is_file():
        raise InputError(f"there is no {RECORD} here; name a folder that `all` or `check --out` wrote", str(folder))
    try:
        record, count = _rebuild(folder, jobs, job_seconds)
    except _Refusal as refusal:
        return {
            "verdict": "rejected",
            "digest": None,
            "certificate_hash": None,
            "certificates": 0,
            "steps": {},
            "problems": list(refusal.args),
            "exit_status": FAILED,
        }
    return {
        "verdict": "confirmed",
        "digest": record["digest"],
        "certificate_hash": record["certificate_hash"],
        "certificates": count,
        "steps": record["totals"]["verdicts"],
        "problems": [f"as recorded, {each['where']}: {each['message']}" for each in record["problems"]],
        "exit_status": record["exit_status"],
    }


def _rebuild(folder: Path, jobs: int | None, job_seconds: float) -> tuple[Record, int]:
    stored = _load(folder, RECORD)
    if stored.get("format") != FORMAT:
        raise _Refusal(f"{RECORD} is not a record of format {FORMAT}")
    sources = _read_copy(folder / COPIES, stored)
    plan = Plan(sources.statements, sources.statements)
    certificates: dict[str, Any] = {}
    for name, keys in certificate_files(plan).items():
        if set(content := _load(folder, name)) != set(keys):
            raise _Refusal(f"{name} lacks or adds a certificate: {', '.join(sorted(set(content) ^ set(keys)))}")
        certificates |= content
    evidence: Any = _load(folder, EVIDENCE)
    findings = _judge_all(plan, certificates, Pool(jobs, job_seconds))
    results = {key: Result(certificates[key], findings[key]) for key in plan.readings}
    try:
        record = assemble(sources, plan, results, evidence, stored.get("strict") is True)
    except (KeyError, TypeError, AttributeError):
        raise _Refusal(f"{EVIDENCE} is damaged") from None
    if differences := list(islice(_differences(stored, record, "record"), _DIFFERENCES_SHOWN)):
        raise _Refusal(*differences)
    return record, sum(certificate is not None for certificate in certificates.values())


def _load(folder: Path, name: str) -> dict[str, Any]:
    try:
        data = json.loads((folder / name).read_bytes())
    except OSError:
        raise _Refusal(f"{name} is missing") from None
    except (ValueError, RecursionError):
        data = None
    if not isinstance(data, dict):
        raise _Refusal(f"{name} is damaged")
    return data


def _read_copy(copies: Path, stored: Mapping[str, Any]) -> Sources:
    names, is_paper = stored.get("files"), stored.get("command") == "all"
    if not isinstance(names, list) or not names or not all(map(is_inside, names)):
        raise _Refusal(f"{RECORD} does not list its proof files")
    if is_paper:
        installed = {path.name: path.read_bytes() for path in paper_files()}
        copied = {path.name: path.read_bytes() for path in copies.glob("*.proof") if path.is_file()}
        if changed := sorted({name for name, _ in installed.items() ^ copied.items()}):
            raise _Refusal(*(f"{COPIES}/{name} differs from the installed proof files" for name in changed))
        names = list(installed)
    try:
        return read_files([copies / name for name in names], is_paper, copies)
    except InputError as error:
        raise _Refusal(f"the copy of the proof files cannot be read: {error}") from None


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
        raise _Refusal(*(refusals[key] for key in sorted(refusals)))
    return findings


def _judge(version: Version, data: Any, known: Mapping[str, Claim]) -> Finding | str:
    try:
        return judge_stored(version, *decode(data), known)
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
