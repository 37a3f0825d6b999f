"""The two jobs for each reading: settle it, then try it at many points. Both run in workers."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple
from zlib import crc32

from verify.crosscheck.floats import crosscheck
from verify.kernel.judge.certificate import Certificate, encode
from verify.kernel.judge.verdict import Finding, Verdict, judge
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import var
from verify.run.attempt import Attempt, attempt, attempt_at
from verify.run.expectation import wants_verdict
from verify.run.formulas import point_text
from verify.run.judging import judged_version
from verify.run.margin import margin_curve
from verify.run.plan import Reading
from verify.run.record import FEWEST_FLOATS, GridRecord
from verify.run.result import Observations, Result
from verify.run.status import FAILED, UNSETTLED
from verify.search.grid.check import GRID_WORK, GridResult, check_grid
from verify.search.threshold.least import furthest_failure

FULL_EFFORT = 1.0
# For a printed version that may turn out any way: enough to meet a witness or an easy proof.
SMALL_EFFORT = 0.05
GRID_POINTS = 300
# For a settled step the grid only guards against a fault in the kernel, so it takes fewer of the costly points.
GRID_WORK_SETTLED = 12_000
GRID_POINTS_BELOW = 60
FLOAT_SAMPLES = 4500


class Sample(NamedTuple):
    """`result` is what the grid shows by itself: a failure, or that the claim holds at its points."""

    result: Result
    observations: Observations


def settle_reading(reading: Reading, known: Mapping[str, Claim]) -> tuple[Result, Observations]:
    hints = [hint for hint in reading.step.hints if hint.kind != "by" or hint.name in known]
    effort = FULL_EFFORT if wants_verdict(reading) else SMALL_EFFORT
    for version in filter(None, (reading.version, reading.version.in_force)):
        found = attempt(version.claim, version.large, effort, hints, known, reading.is_trusted)
        if found.finding.established is not None:
            break
    return _result(version.claim, found), {"explanation": found.explanation, "stuck": found.stuck}


def sample_reading(reading: Reading, finding: Finding) -> Sample:
    """A grid and the float path, on the claim as established if it was."""
    version = judged_version(reading.version, finding)
    stated, large = version.claim, version.large
    claim = finding.established or stated
    near = {} if finding.threshold is None else {finding.threshold.variable: (finding.threshold.value,)}
    work = GRID_WORK if finding.verdict is Verdict.UNDECIDED else GRID_WORK_SETTLED
    grid = check_grid(claim, reading.step.grid, GRID_POINTS, near, work)
    result = Result()
    if grid.failure is not None:
        failure = grid.failure if large is None else furthest_failure(claim, large, grid.failure)
        result = _result(stated, attempt_at(stated, large, failure))
    elif grid.held and finding.verdict is Verdict.UNDECIDED and not reading.is_trusted:
        certificate = Certificate("points", points=grid.held)
        result = Result(encode(claim, certificate), judge(claim, certificate))
    believed = reading.is_trusted and large is None and finding.failure is None and not reading.step.added_words
    holds = grid.failure is None and (finding.established is not None or believed)
    floats = crosscheck(claim, FLOAT_SAMPLES, crc32(reading.key.encode()), holds)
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
        "problems": [{"where": reading.step.id, "status": FAILED, "message": alarm} for alarm in floats.alarms],
    }
    if reading.step.role == "cited" and (finding.failure or grid.failure) is None and not grid.held:
        message = "a cited fact must pass a grid, but no point of its grid was decided"
        observations["problems"].append({"where": reading.step.id, "status": UNSETTLED, "message": message})
    if finding.threshold is not None and finding.failure is not None:
        below = Relation(var(finding.threshold.variable), "<", finding.threshold.value)
        claim_below = stated._replace(hypotheses=(below, *stated.hypotheses))
        grid = check_grid(claim_below, reading.step.grid, GRID_POINTS_BELOW, near, work)
        observations["grid_below"] = _grid_record(grid)
        observations["margin_curve"] = margin_curve(stated, finding.threshold, finding.failure)
    return Sample(result, observations)


def _result(claim: Claim, found: Attempt) -> Result:
    return Result(None if found.certificate is None else encode(claim, found.certificate), found.finding)


def _grid_record(grid: GridResult) -> GridRecord:
    return {
        "points": len(grid.held),
        "undecided": grid.undecided,
        "ties": grid.ties,
        "margin": grid.margin,
        "at": None if grid.margin_point is None else point_text(grid.margin_point),
        "failure": None if grid.failure is None else point_text(grid.failure),
    }
