"""A run: every reading settled and sampled on a pool of processes, then one record."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

from verify.kernel.judge.verdict import UNDECIDED, Finding, Verdict
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import nodes
from verify.language.statement import Statement
from verify.run.assemble import assemble
from verify.run.attempt import stopped
from verify.run.expectation import wants_verdict
from verify.run.jobs import JobResult, Task, can_sample, sample_task, settle_task
from verify.run.judging import judge_stored, standings_of
from verify.run.plan import Plan, Reading
from verify.run.pool import JOB_SECONDS, Pool
from verify.run.provenance import library_versions
from verify.run.record import Evidence, Record
from verify.run.sources import Sources
from verify.run.status import FAILED, UNSETTLED, InternalError, Stopped
from verify.run.store import Store

# Given the number of jobs, a context that yields a function to call as each one ends.
Progress = Callable[[int], AbstractContextManager[Callable[[], None]]]
Computations = Mapping[str, Callable[[], dict[str, Any]]]
_Outcome = JobResult | Stopped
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
    certificates: Mapping[str, Any]
    evidence: Evidence
    reuse: Mapping[str, tuple[int, int]]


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
    plan, computations = Plan(sources.statements, wanted), {"studies": settings.studies, "curves": settings.curves}
    total = 2 * len(plan.readings) + len(settings.studies) + len(settings.curves)
    with Pool(settings.jobs, settings.job_seconds) as pool, progress(total) as advance:
        work = _Work(pool, store, advance, settings.sample_all)
        for kind, jobs in computations.items():
            for name, job in jobs.items():
                work.obtain(kind, name, partial(_computed, job), _STUDY_COST)
        standings = standings_of(plan, plan.work_through(pool, work.settle))
    searches, samples = work.outcomes["searches"], work.outcomes["samples"]
    results = {key: _weighed(key, searches[key], samples.get(key), standings[key].verdict) for key in plan.readings}
    readings = {key: result.observations for key, result in results.items()}
    evidence = Evidence(versions=library_versions(), readings=readings, studies={}, curves={}, problems=[])
    for kind, found in (("studies", evidence["studies"]), ("curves", evidence["curves"])):
        for name in computations[kind]:
            if isinstance(outcome := work.outcomes[kind][name], Stopped):
                message = f"the computation did not finish: {outcome}"
                evidence["problems"].append({"where": name, "status": UNSETTLED, "message": message})
            else:
                found[name] = outcome.observations["data"]
    certificates = {key: result.certificate for key, result in results.items()}
    findings = {key: result.finding for key, result in results.items()}
    record = assemble(sources, plan, certificates, findings, evidence, settings.strict)
    reuse = {kind: (work.reused[kind], len(outcomes)) for kind, outcomes in work.outcomes.items()}
    return Run(record, certificates, evidence, reuse)


def _computed(job: Callable[[], dict[str, Any]]) -> JobResult:
    return JobResult({"data": job()})


class _Work:
    """The jobs of one run, and their outcomes by kind and name."""

    def __init__(self, pool: Pool, store: Store | None, advance: Callable[[], None], sample_all: bool) -> None:
        self.pool, self.store, self.advance, self.sample_all = pool, store, advance, sample_all
        self.outcomes = {kind: dict[str, _Outcome]() for kind in ("searches", "samples", "studies", "curves")}
        self.reused = Counter[str]()

    def settle(self, reading: Reading, known: Mapping[str, Claim], finish: Callable[[Finding], None]) -> None:
        task = Task.of(reading, known)

        def sample(finding: Finding) -> None:
            if (self.sample_all or finding.verdict is Verdict.UNDECIDED) and can_sample(task, finding):
                self.obtain("samples", reading.key, partial(sample_task, task, finding), 0, task)
            else:
                self.advance()
            finish(finding)

        self.obtain("searches", reading.key, partial(settle_task, task), _cost(reading), task, sample)

    def obtain(
        self,
        kind: str,
        name: str,
        job: Callable[[], JobResult],
        cost: float,
        task: Task | None = None,
        then: Callable[[Finding], None] = lambda _: None,
    ) -> None:
        """Take the job's stored outcome, if the kernel accepts any certificate in it, and else do the job."""

        def keep(outcome: _Outcome) -> None:
            self.outcomes[kind][name] = outcome
            self.advance()
            then(UNDECIDED if isinstance(outcome, Stopped) else outcome.finding)

        def done(outcome: _Outcome) -> None:
            if self.store and isinstance(outcome, JobResult) and outcome.is_repeatable:
                self.store.put(job, [outcome.observations, outcome.certificate])
            keep(outcome)

        def judged(finding: Finding | str | Stopped) -> None:
            if isinstance(finding, Finding):
                self.reused[kind] += 1
                keep(JobResult(*stored)._replace(finding=finding))
            else:
                self.pool.submit(job, done, cost)

        stored: Any = self.store and self.store.get(job)
        if not stored:
            self.pool.submit(job, done, cost)
        elif task and (certificate := JobResult(*stored).certificate):
            self.pool.submit(partial(judge_stored, task.version, certificate, task.known), judged)
        else:
            judged(UNDECIDED)


def _weighed(key: str, search: _Outcome, sample: _Outcome | None, verdict: Verdict) -> JobResult:
    """Let the grid speak where the search did not, and stop if a sample contradicts the kernel."""
    is_lost = isinstance(search, Stopped)
    if isinstance(search, Stopped):
        search = JobResult({"stuck": stopped(str(search)).stuck})
    if sample is None:
        return search
    if isinstance(sample, Stopped):
        problem = UNSETTLED, f"its sampling did not finish: {sample}"
        return search._replace(observations=search.observations | {"problems": [problem]})
    found, seen, fails = search.finding, search.observations | sample.observations, sample.finding.failure is not None
    if found.verdict is Verdict.VACUOUS and (fails or seen["grid"]["points"]):
        raise InternalError(f"{key} was found vacuous, yet its grid has a point in the domain")
    # A conditional proof and a failure can both be right, if an assumption is false.
    if verdict is Verdict.PROVED and fails:
        raise InternalError(f"{key} was proved, yet its grid fails at {seen['grid']['failure']}")
    if verdict is Verdict.PROVED and seen["floats"]["violations"]:
        details = "; ".join(message for status, message in seen["problems"] if status == FAILED)
        raise InternalError(f"{key} was proved, yet the float path finds it false: {details}")
    is_open = found.failure is None and found.verdict is not Verdict.VACUOUS
    if (fails and found.threshold) or (is_open and (fails or (sample.certificate and not is_lost))):
        return sample._replace(observations=seen | {"explanation": []})
    return search._replace(observations=seen)


def _cost(reading: Reading) -> float:
    """A guess, used only to start slow jobs first. Others may be waiting for a threshold."""
    claim = reading.version.claim
    size = sum(1 for relation in claim.relations for side in (relation.left, relation.right) for _ in nodes(side))
    weight = 100 if reading.version.large is not None else 1 if wants_verdict(reading) else 0.2
    return weight * size * (1 + len(claim.declarations))
