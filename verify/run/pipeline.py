"""A run: every reading settled and sampled on a pool of processes, then one record."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from verify.errors import InputError
from verify.kernel.judge.verdict import Finding, Verdict
from verify.kernel.term.expr import nodes
from verify.language.statement import Statement
from verify.run.assemble import assemble
from verify.run.attempt import stopped
from verify.run.expectation import wants_verdict
from verify.run.jobs import Sample, sample_reading, settle_reading
from verify.run.plan import Plan, Reading
from verify.run.pool import JOB_SECONDS, Pool
from verify.run.provenance import library_versions
from verify.run.record import Problem, Record
from verify.run.result import Evidence, Observations, Result, standings_of
from verify.run.sources import Sources, read_sources
from verify.run.status import FAILED, UNSETTLED, InternalError, Stopped

# Given the number of jobs, a context that yields a function to call as each one ends.
Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]
# A study is long and cannot be split, so it starts before any proof.
_STUDY_COST = 10**6


class Settings(NamedTuple):
    jobs: int | None = None
    strict: bool = False
    job_seconds: float = JOB_SECONDS
    studies: bool = False
    # Without this, only what is not yet settled gets a grid.
    sample_all: bool = True


class Run(NamedTuple):
    record: Record
    sources: Sources
    plan: Plan
    results: Mapping[str, Result]
    evidence: Evidence


def check_files(paths: Iterable[str | Path], jobs: int | None = None, strict: bool = False) -> Run:
    if not (files := list(paths)):
        raise InputError("there is no file to check")
    sources = read_sources(files)
    return run(sources, sources.statements, Settings(jobs, strict))


def run(
    sources: Sources,
    wanted: Sequence[Statement],
    settings: Settings,
    progress: Progress = lambda _: nullcontext(lambda: None),
) -> Run:
    """Check the `wanted` statements. Raises InternalError if a sample contradicts a proof."""
    plan = Plan(sources.statements, wanted)
    extras = _extras() if settings.studies else {}
    with Pool(settings.jobs, settings.job_seconds) as pool, progress(2 * len(plan.readings) + len(extras)) as advance:
        work = _Work(plan, pool, settings, advance)
        for key, job in extras.items():
            pool.submit(job, partial(work.computed, key), _STUDY_COST if key[0] == "studies" else 0)
        plan.work_through(pool, work.findings, work.start)
    work.weigh_samples()
    done = [(key, work.extras[key]) for key in extras]
    evidence: Evidence = {
        "versions": library_versions(),
        "readings": work.observations,
        "studies": {name: data for (kind, name), data in done if kind == "studies" and isinstance(data, dict)},
        "curves": {name: data for (kind, name), data in done if kind == "curves" and isinstance(data, dict)},
        "problems": [_lost(name, "the computation", data) for (_, name), data in done if isinstance(data, Stopped)],
    }
    return Run(assemble(sources, plan, work.results, evidence, settings.strict), sources, plan, work.results, evidence)


def _extras() -> dict[tuple[str, str], Callable[[], Any]]:
    from verify.paper.curves import CURVES
    from verify.paper.studies import STUDIES

    kinds: dict[str, Mapping[str, Callable[[], Any]]] = {"studies": STUDIES, "curves": CURVES}
    return {(kind, name): job for kind, jobs in kinds.items() for name, job in jobs.items()}


class _Work:
    """The callbacks of one run, and what they gather."""

    def __init__(self, plan: Plan, pool: Pool, settings: Settings, advance: Callable[[], None]) -> None:
        self.plan, self.pool, self.settings, self.advance = plan, pool, settings, advance
        self.findings: dict[str, Finding] = {}
        self.results = dict.fromkeys(plan.readings, Result())
        self.observations: dict[str, Observations] = {key: {} for key in plan.readings}
        self.extras: dict[tuple[str, str], Any] = {}
        self._samples: dict[str, Result] = {}
        self._lost: set[str] = set()

    def computed(self, key: tuple[str, str], data: Any) -> None:
        self.extras[key] = data
        self.advance()

    def start(self, reading: Reading, done: Callable[[], None]) -> None:
        job = partial(settle_reading, reading, self.plan.known(reading, self.findings))
        self.pool.submit(job, partial(self._settled, reading, done), _cost(reading))

    def _settled(
        self, reading: Reading, done: Callable[[], None], outcome: tuple[Result, Observations] | Stopped
    ) -> None:
        if isinstance(outcome, Stopped):
            self._lost.add(reading.key)
            outcome = Result(), {"stuck": stopped(str(outcome)).stuck}
        self.results[reading.key], self.observations[reading.key] = outcome
        finding = self.findings[reading.key] = outcome[0].finding
        self.advance()
        if self.settings.sample_all or finding.verdict is Verdict.UNDECIDED:
            self.pool.submit(partial(sample_reading, reading, finding), partial(self._sampled, reading))
        else:
            self.advance()
        done()

    def _sampled(self, reading: Reading, sample: Sample | Stopped) -> None:
        if isinstance(sample, Stopped):
            self.observations[reading.key]["problems"] = [_lost(reading.step.id, "its sampling", sample)]
        else:
            self._samples[reading.key] = sample.result
            self.observations[reading.key].update(sample.observations)
        self.advance()

    def weigh_samples(self) -> None:
        """Let the grids speak where the search did not, and stop if a sample contradicts the kernel."""
        standings = standings_of(self.plan, self.findings)
        for key in filter(self._samples.__contains__, self.plan.readings):
            found, sample, seen = self.findings[key], self._samples[key], self.observations[key]
            verdict = standings[key].verdict
            fails = sample.finding.failure is not None
            if found.verdict is Verdict.VACUOUS and (fails or seen["grid"]["points"]):
                raise InternalError(f"{key} was found vacuous, yet its grid has a point in the domain")
            # A conditional proof and a failure can both be right, if an assumption is false.
            if fails and verdict is Verdict.PROVED:
                raise InternalError(f"{key} was proved, yet its grid fails at {seen['grid']['failure']}")
            if verdict is Verdict.PROVED and seen["floats"]["violations"]:
                details = "; ".join(problem["message"] for problem in seen["problems"] if problem["status"] == FAILED)
                raise InternalError(f"{key} was proved, yet the float path finds it false: {details}")
            is_open = found.failure is None and found.verdict is not Verdict.VACUOUS
            if (fails and found.threshold) or (is_open and (fails or (sample.certificate and key not in self._lost))):
                self.results[key] = sample
                seen["explanation"] = []


def _lost(where: str, what: str, reason: Stopped) -> Problem:
    return {"where": where, "status": UNSETTLED, "message": f"{what} did not finish: {reason}"}


def _cost(reading: Reading) -> float:
    """A guess, used only to start slow jobs first. Others may be waiting for a threshold."""
    claim = reading.version.claim
    size = sum(1 for relation in claim.relations for side in (relation.left, relation.right) for _ in nodes(side))
    weight = 100 if reading.version.large is not None else 1 if wants_verdict(reading) else 0.2
    return weight * size * (1 + len(claim.declarations))
