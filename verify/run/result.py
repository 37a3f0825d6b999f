"""What the work on one reading leaves behind."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple, TypedDict

from verify.kernel.judge.ledger import Standing, resolve
from verify.kernel.judge.verdict import UNDECIDED, Finding
from verify.run.plan import Plan, printed_key
from verify.run.record import FloatRecord, GridRecord, MarginCurve, Problem, StuckRecord


class Observations(TypedDict, total=False):
    """What a report shows of a reading that no verdict rests on."""

    explanation: list[str]
    stuck: StuckRecord | None
    grid: GridRecord
    grid_below: GridRecord
    floats: FloatRecord
    margin_curve: MarginCurve | None
    problems: list[Problem]


class Evidence(TypedDict):
    """Everything in a record that is neither in the proof files nor recomputed from the certificates."""

    versions: dict[str, str]
    readings: dict[str, Observations]
    studies: dict[str, dict[str, Any]]
    curves: dict[str, dict[str, Any]]
    problems: list[Problem]


class Result(NamedTuple):
    certificate: dict[str, Any] | None = None  # encoded
    finding: Finding = UNDECIDED


def standings_of(plan: Plan, findings: Mapping[str, Finding]) -> dict[str, Standing]:
    """The ledger's verdict on each reading, and on each step in words."""
    trusted = [reading for reading in plan.readings.values() if reading.is_trusted]
    claims = {each.key: None if each.version.large else each.version.claim for each in trusted}
    cited = {each.key: claim for each in trusted if each.step.role == "cited" and (claim := claims[each.key])}
    assumed = {key: claim for key, claim in claims.items() if key not in cited}
    assumed.update((name, None) for name in plan.steps if name not in plan.readings)
    glue = {key: plan.glue(step) for step in plan.steps.values() for key in (step.id, printed_key(step))}
    return resolve(findings, cited, assumed, glue)
