"""What the work on one reading leaves behind."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, NamedTuple, TypedDict

from verify.kernel.judge.ledger import Entry, Standing, resolve
from verify.kernel.judge.verdict import UNDECIDED, Finding
from verify.language.printers.text import to_text
from verify.language.statement import Step
from verify.run.plan import Plan, is_trusted, printed_key
from verify.run.record import FloatRecord, Formula, GridRecord, MarginCurve, Problem, StuckRecord


class Observations(TypedDict, total=False):
    """What a report shows of a reading that no verdict rests on."""

    explanation: list[str]
    stuck: StuckRecord | None
    grid: GridRecord
    grid_below: GridRecord
    floats: FloatRecord
    margin_curve: MarginCurve | None
    suggestion: Formula
    problems: list[tuple[int, str]]  # exit status, message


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
    """The ledger's verdict on each step, as printed and as amended."""
    keys = {key: step for step in plan.steps.values() for key in (printed_key(step), step.id)}
    return resolve(
        {key: _entry(step, key == step.id, findings.get(key, UNDECIDED), plan) for key, step in keys.items()}
    )


def _entry(step: Step, is_final: bool, finding: Finding, plan: Plan) -> Entry:
    links = [(is_final and link.amended) or link.printed for link in plan.chains[step.id]]
    signs = tuple(link.claim.relations[0].symbol for link in links if link)
    version, rests_on = (is_final and step.amended) or step.printed, tuple(plan.glue(step))
    if version is None:
        return Entry(trust=_trust(step) if is_final else None, rests_on=rests_on, chain=signs, has_formula=False)
    # A proof must show the hypotheses of what it uses. `rests on` shows nothing, so it takes over the added ones.
    premises = [plan.steps[name] for name in rests_on if name in plan.readings and is_trusted(plan.steps[name])]
    needs = {to_text(each) for premise in premises for each in premise.added if each not in version.claim.conditions}
    entry = Entry(finding, rests_on=rests_on, needs=frozenset(needs), chain=signs)
    words = frozenset(step.added_words)
    if not is_final:
        # A claim's formula may take its added words for granted, in how it was written.
        return entry._replace(needs=entry.needs | words) if step.role == "claim" else entry
    if not is_trusted(step):
        return entry._replace(granted=words)
    usable = version.claim if version.large is None and version.claim.constant is None else None
    return entry._replace(trust=_trust(step), claim=usable, needs=entry.needs | words, granted=words)


def _trust(step: Step) -> Literal["cited", "assumed"]:
    return "cited" if step.role == "cited" else "assumed"
