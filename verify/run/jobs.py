"""The two jobs for each reading: settle it, then try it at many points. Both run in workers."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, NamedTuple

from verify.crosscheck.floats import crosscheck
from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.verdict import UNDECIDED, Finding, Verdict, judge
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import Expr, var
from verify.language.hint import Hint
from verify.language.statement import Version
from verify.run.attempt import Settlement, attempt, attempt_at
from verify.run.certificate_json import encode
from verify.run.expectation import expected, wants_verdict
from verify.run.formulas import formula, point_text
from verify.run.judging import judged_version
from verify.run.margin import margin_curve
from verify.run.plan import Reading
from verify.run.record import FEWEST_FLOATS, GridRecord, Observations
from verify.run.status import FAILED, UNSETTLED
from verify.search.edits import provable_edit
from verify.search.grid.check import GRID_WORK, GridResult, check_grid
from verify.search.settle import is_plain
from verify.search.threshold.least import furthest_failure

FULL_EFFORT = 1.0
# For a printed version that may turn out any way: enough to meet a witness or an easy proof.
SMALL_EFFORT = 0.05
GRID_POINTS = 300
# For a settled step the grid only guards against a fault in the kernel, so it takes fewer of the costly points.
GRID_WORK_SETTLED = 4_500
GRID_POINTS_BELOW = 60
FLOAT_SAMPLES = 4500


class Task(NamedTuple):
    """All that a job may know of a reading. It has no name or place, so that a step which only moved is reused."""

    version: Version
    hints: tuple[Hint, ...]
    known: Mapping[str, Claim]
    effort: float
    grid: Mapping[str, tuple[Expr, ...]]
    is_trusted: bool
    is_cited: bool
    has_added_words: bool
    must_hold: bool

    @classmethod
    def of(cls, reading: Reading, known: Mapping[str, Claim]) -> Task:
        step, effort = reading.step, FULL_EFFORT if wants_verdict(reading) else SMALL_EFFORT
        hints = tuple(hint for hint in step.hints if hint.kind != "by" or hint.name in known)
        is_cited, must_hold = step.role == "cited", "proved" in expected(step, reading.key)
        flags = reading.is_trusted, is_cited, bool(step.added_words), must_hold
        return cls(reading.version, hints, known, effort, step.grid, *flags)


class JobResult(NamedTuple):
    """A sample's certificate is what the grid shows by itself: a failure, or that the claim holds at its points."""

    observations: Observations
    certificate: dict[str, Any] | None = None  # encoded
    finding: Finding = UNDECIDED
    is_repeatable: bool = True


def settle_task(task: Task) -> JobResult:
    is_repeatable = True
    for version in filter(None, (task.version, task.version.in_force)):
        found = attempt(version.claim, task.effort, task.hints, task.known, task.is_trusted)
        is_repeatable &= not found.ended_early
        if found.finding.established is not None:
            break
    observations: Observations = {"explanation": found.explanation, "stuck": found.stuck}
    if task.must_hold and is_plain(version.claim):
        observations |= _suggestion(version.claim, found.finding)
    return _result(observations, version.claim, found)._replace(is_repeatable=is_repeatable)


def _suggestion(claim: Claim, finding: Finding) -> Observations:
    """A proved small edit of the relation that fails. A search that errs costs only the suggestion."""
    if finding.verdict is Verdict.REFUTED and (failure := finding.failure):
        with suppress(Exception):
            if edit := provable_edit(claim._replace(relations=(claim.relations[failure.relation],)), failure.point):
                return {"suggestion": formula(edit.relation, claim)}
    return {}


def can_sample(task: Task, finding: Finding) -> bool:
    """Grids and floats give values to numbers alone."""
    return is_plain(judged_version(task.version, finding).claim)


def sample_task(task: Task, finding: Finding) -> JobResult:
    """A grid and the float path, on the claim as established if it was."""
    version = judged_version(task.version, finding)
    stated, large = version.claim, version.large
    claim = finding.established or stated
    near = {} if finding.threshold is None else {finding.threshold.variable: (finding.threshold.value,)}
    work = GRID_WORK if finding.verdict is Verdict.UNDECIDED else GRID_WORK_SETTLED
    grid = check_grid(claim, task.grid, GRID_POINTS, near, work)
    shown = Settlement()
    if grid.failure is not None:
        failure = grid.failure if large is None else furthest_failure(claim, large, grid.failure)
        shown = attempt_at(stated, failure)
    elif grid.held and finding.verdict is Verdict.UNDECIDED and not task.is_trusted:
        certificate = Certificate("points", points=grid.held)
        shown = Settlement(certificate, judge(claim, certificate))
    believed = task.is_trusted and large is None and finding.failure is None and not task.has_added_words
    holds = grid.failure is None and (finding.established is not None or believed)
    floats = crosscheck(claim, FLOAT_SAMPLES, 0, holds)
    is_sampled = finding.verdict is not Verdict.VACUOUS and any(each.kind == "real" for each in claim.declarations)
    observations: Observations = {
        "grid": _grid_record(grid),
        "floats": {
            "evaluated": floats.evaluated,
            "below_threshold": floats.below_threshold,
            "unevaluable": floats.unevaluable,
            "violations": floats.violations,
            "disagreements": floats.disagreements,
            "too_few": is_sampled and floats.evaluated < FEWEST_FLOATS,
        },
        "problems": [(FAILED, alarm) for alarm in floats.alarms],
    }
    if task.is_cited and (finding.failure or grid.failure) is None and not grid.held:
        message = "a cited fact must pass a grid, but no point of its grid was decided"
        observations["problems"].append((UNSETTLED, message))
    if finding.threshold is not None and finding.failure is not None:
        below = Relation(var(finding.threshold.variable), "<", finding.threshold.value)
        claim_below = stated._replace(hypotheses=(below, *stated.hypotheses))
        grid = check_grid(claim_below, task.grid, GRID_POINTS_BELOW, near, work)
        observations["grid_below"] = _grid_record(grid)
        observations["margin_curve"] = margin_curve(stated, finding.threshold, finding.failure)
    return _result(observations, stated, shown)


def _result(observations: Observations, claim: Claim, found: Settlement) -> JobResult:
    return JobResult(observations, found.certificate and encode(claim, found.certificate), found.finding)


def _grid_record(grid: GridResult) -> GridRecord:
    return {
        "points": len(grid.held),
        "undecided": grid.undecided,
        "ties": grid.ties,
        "margin": grid.margin,
        "at": None if grid.margin_point is None else point_text(grid.margin_point),
        "failure": None if grid.failure is None else point_text(grid.failure),
    }
