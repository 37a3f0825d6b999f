"""A run: every reading settled and sampled on a pool of processes, then one record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from verify.kernel.judge.verdict import Finding, Verdict
from verify.kernel.term.expr import nodes
from verify.language.statement import Statement
from verify.run.assemble import assemble
from verify.run.attempt import stopped
from verify.run.expectation import wants_verdict
from verify.run.jobs import Outcome, Task, can_sample, judge_again, sample_task, settle_task
from verify.run.plan import Plan, Reading
from verify.run.pool import JOB_SECONDS, Pool
from verify.run.provenance import library_versions
from verify.run.record import Record
from verify.run.result import Evidence, Observations, Result, standings_of
from verify.run.sources import Sources, read_sources
from verify.run.status import FAILED, UNSETTLED, InternalError, Stopped
from verify.run.store import Store

# Given the number of jobs, a context that yields a function to call as each one ends.
Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]
Computations = Mapping[str, Callable[[], Any]]
# A study is long and cannot be split, so it starts before any proof.
_STUDY_COST = 10**6


class Settings(NamedTuple):
    jobs: int | None = None
    strict: bool = False
    job_seconds: float = JOB_SECONDS
    # Without this, only what is not yet settled gets a grid.
    sample_all: bool = True
    studies: Computations = MappingProxyType({})
    curves: Computations = MappingProxyType({})


class Run(NamedTuple):
    """`reuse` gives, for each kind of job, how many were taken from the store, and how many there were."""

    record: Record
    plan: Plan
    results: Mapping[str, Result]
    evidence: Evidence
    reuse: Mapping[str, tuple[int, int]]


def check_files(paths: Iterable[str | Path], jobs: int | None = None, strict: bool = False) -> Run:
    sources = read_sources(paths)
    return run(sources, sources.statements, Settings(jobs, strict))


def no_progress(_: int) -> AbstractContextManager[Callable[[], None]]:
    return nullcontext(lambda: None)


def run(
    sources: Sources,
    wanted: Sequence[Statement],
    settings: Settings,
    progress: Progress = no_progress,
    store: Store | None = None,
) -> Run:
    """Check the `wanted` statements. Raises InternalError if a sample contradicts a proof."""
    plan = Plan(sources.statements, wanted)
    total = 2 * len(plan.readings) + len(settings.studies) + len(settings.curves)
    with Pool(settings.jobs, settings.job_seconds) as pool, progress(total) as advance:
        work = _Work(plan, pool, settings, advance, store)
        studies = work.compute("studies", settings.studies, _STUDY_COST)
        curves = work.compute("curves", settings.curves, 0)
        plan.work_through(pool, work.findings, work.start)
    work.weigh_samples()
    evidence: Evidence = {
        "versions": library_versions(),
        "readings": work.observations,
        "studies": {name: data for name, data in studies.items() if isinstance(data, dict)},
        "curves": {name: data for name, data in curves.items() if isinstance(data, dict)},
        "problems": [
            {"where": name, "status": UNSETTLED, "message": f"the computation did not finish: {data}"}
            for name, data in (*studies.items(), *curves.items())
            if isinstance(data, Stopped)
        ],
    }
    reuse = {kind: (work.reused[kind], work.asked[kind]) for kind in ("searches", "samples", "studies", "curves")}
    return Run(assemble(sources, plan, work.results, evidence, settings.strict), plan, work.results, evidence, reuse)


class _Work:
    """The callbacks of one run, and what they gather."""

    def __init__(
        self, plan: Plan, pool: Pool, settings: Settings, advance: Callable[[], None], store: Store | None
    ) -> None:
        self.plan, self.pool, self.settings, self.advance, self.store = plan, pool, settings, advance, store
        self.findings: dict[str, Finding] = {}
        self.results = dict.fromkeys(plan.readings, Result())
        self.observations: dict[str, Observations] = {key: {} for key in plan.readings}
        self.asked, self.reused = Counter[str](), Counter[str]()
        self._samples: dict[str, Result] = {}
        self._lost: set[str] = set()

    def compute(self, kind: str, jobs: Computations, cost: float) -> dict[str, Any]:
        """What each job gives, once the pool has drained."""
        found: dict[str, Any] = {name: self.store and self.store.get(job) for name, job in jobs.items()}

        def computed(name: str, data: Any) -> None:
            found[name] = data
            if self.store and not isinstance(data, Stopped):
                self.store.put(jobs[name], data)
            self.advance()

        for name, job in jobs.items():
            self.asked[kind] += 1
            if found[name] is None:
                self.pool.submit(job, partial(computed, name), cost)
            else:
                self.reused[kind] += 1
                self.advance()
        return found

    def start(self, reading: Reading, done: Callable[[], None]) -> None:
        task = Task.of(reading, self.plan.known(reading, self.findings))

        def settled(outcome: Outcome | Stopped) -> None:
            if isinstance(outcome, Stopped):
                self._lost.add(reading.key)
                outcome = Outcome(Result(), {"stuck": stopped(str(outcome)).stuck})
            self.results[reading.key] = outcome.result
            self.observations[reading.key].update(outcome.observations)
            finding = self.findings[reading.key] = outcome.result.finding
            self.advance()
            if (self.settings.sample_all or finding.verdict is Verdict.UNDECIDED) and can_sample(task, finding):
                self._obtain("samples", task, partial(sample_task, task, finding), sampled, 0)
            else:
                self.advance()
            done()

        def sampled(sample: Outcome | Stopped) -> None:
            if isinstance(sample, Stopped):
                self.observations[reading.key]["problems"] = [(UNSETTLED, f"its sampling did not finish: {sample}")]
            else:
                self._samples[reading.key] = sample.result
                self.observations[reading.key].update(sample.observations)
            self.advance()

        self._obtain("searches", task, partial(settle_task, task), settled, _cost(reading))

    def _obtain(
        self, kind: str, task: Task, job: Callable[[], Outcome], then: Callable[[Outcome | Stopped], None], cost: float
    ) -> None:
        """Call `then` with the job's outcome: the stored one, if the kernel accepts it, and else a new one."""

        def finished(outcome: Outcome | Stopped) -> None:
            if self.store and isinstance(outcome, Outcome) and outcome.is_repeatable:
                self.store.put(job, [outcome.result.certificate, outcome.observations])
            then(outcome)

        def recalled(outcome: Outcome | Stopped | None) -> None:
            if isinstance(outcome, Outcome):
                self.reused[kind] += 1
                then(outcome)
            else:
                self.pool.submit(job, finished, cost)

        self.asked[kind] += 1
        if (stored := self.store and self.store.get(job)) and stored[0]:
            self.pool.submit(partial(judge_again, task, *stored), recalled)  # file order suits the caches
        else:
            recalled(Outcome(Result(), stored[1]) if stored else None)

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
                details = "; ".join(message for status, message in seen["problems"] if status == FAILED)
                raise InternalError(f"{key} was proved, yet the float path finds it false: {details}")
            is_open = found.failure is None and found.verdict is not Verdict.VACUOUS
            if (fails and found.threshold) or (is_open and (fails or (sample.certificate and key not in self._lost))):
                self.results[key] = sample
                seen["explanation"] = []


def _cost(reading: Reading) -> float:
    """A guess, used only to start slow jobs first. Others may be waiting for a threshold."""
    claim = reading.version.claim
    size = sum(1 for relation in claim.relations for side in (relation.left, relation.right) for _ in nodes(side))
    weight = 100 if reading.version.large is not None else 1 if wants_verdict(reading) else 0.2
    return weight * size * (1 + len(claim.declarations))
