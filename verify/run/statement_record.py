"""A statement's three results: as printed, with what we added, and the fate of its printed proof."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal

from verify.kernel.judge.verdict import Threshold
from verify.kernel.point.values import compare_at
from verify.kernel.term.claim import Relation
from verify.language.statement import Statement
from verify.run.formulas import definition_record
from verify.run.plan import deciding_steps
from verify.run.record import Counts, Fate, ForcedThreshold, Formula, StatementRecord, StepRecord, Verdict
from verify.run.status import ESTABLISHED, FAULTS
from verify.run.step_record import Facts, as_printed_in_words, step_record

_WEAKEST_FIRST = ("refuted", "undefined", "vacuous", "undecided", "checked", "assumed", "conditional", "proved")


def statement_record(statement: Statement, facts: Facts) -> StatementRecord:
    records = {step.id: step_record(step, facts) for step in statement.steps}
    steps = list(records.values())
    supported = _support_claims_in_words(statement, records)
    deciding = [records[step.id] for step in deciding_steps(facts.plan.statements[statement.id]) if step.id in records]
    # A claim in words stands on the steps of its proof, so it needs whatever was added to them.
    needed = [*deciding, *(step for step in supported if step["role"] == "step")]
    added = {text: latex for step in needed for text, latex in zip(step["added"], step["added_latex"])}
    as_printed = [step["as_printed"] for step in deciding]
    if any(step["added"] and step["as_printed"] not in ESTABLISHED for step in supported if step["role"] == "step"):
        as_printed.append("undecided")
    proof = [step for step in steps if step["role"] == "step"]
    return {
        "id": statement.id,
        "kind": statement.kind,
        "number": statement.number,
        "name": _name(statement),
        "title": statement.title,
        "place": statement.place,
        "says": statement.says,
        "ours": statement.ours,
        "file": facts.sources.relative(statement.file),
        "notes": list(statement.notes),
        "uses": list(statement.uses),
        "as_printed": _weakest(as_printed),
        "added": list(added),
        "added_latex": list(added.values()),
        "verdict": _weakest(step["final"] for step in deciding),
        "repaired": any(step["repaired"] for step in deciding),
        "assumes": _union(deciding, "assumes"),
        "cites": _union(deciding, "cites"),
        "proof": _fate(proof),
        "domain": _domain(step for step in deciding if step["role"] == "claim"),
        "thresholds": _greatest_thresholds(deciding, facts),
        "proof_thresholds": _greatest_thresholds(proof, facts),
        "counts": _counts(statement, steps),
        "definitions": [definition_record(definition) for definition in statement.definitions],
        "steps": steps,
    }


def _name(statement: Statement) -> str:
    if statement.number and statement.id == statement.kind + statement.number.replace(".", "_"):
        return f"{statement.kind.capitalize()} {statement.number}"
    return statement.title or statement.id


def _support_claims_in_words(statement: Statement, records: dict[str, StepRecord]) -> list[StepRecord]:
    """Make uncited claims in words `conditional` if the file's formulas all stand. Returns what they rest on."""
    roles = ("claim", "step", "support") if statement.ours else ("claim", "step")
    claims = [
        step
        for step in statement.steps
        if step.role == "claim" and step.printed is None and not step.source and records[step.id]["final"] == "assumed"
    ]
    others = [step for step in records.values() if step["role"] in roles]
    verdicts = {step["final"] for step in others}
    if not claims or verdicts.isdisjoint(ESTABLISHED) or not verdicts <= {*ESTABLISHED, "assumed"}:
        return []
    for claim in claims:
        record = records[claim.id]
        record["verdict"] = record["final"] = "conditional"
        record["as_printed"] = as_printed_in_words(claim, "conditional")
        record["assumes"], record["cites"] = _union([record, *others], "assumes"), _union([record, *others], "cites")
    return others


def _weakest(verdicts: Iterable[Verdict]) -> Verdict | None:
    return min(verdicts, key=_WEAKEST_FIRST.index, default=None)


def _union(steps: Iterable[StepRecord], key: Literal["assumes", "cites"]) -> list[str]:
    return sorted({name for step in steps for name in step[key]})


def _fate(proof: Sequence[StepRecord]) -> Fate:
    verdicts = {step["final"] for step in proof}
    if not verdicts:
        return "none"
    if not verdicts.isdisjoint(FAULTS):
        return "broken"
    if not verdicts.isdisjoint(("checked", "undecided")):
        return "incomplete"
    if verdicts == {"assumed"}:
        return "in words"
    if any(step["repaired"] or (step["erratum"] and step["erratum"]["kind"] == "false") for step in proof):
        return "repaired"
    return "holds with additions" if any(step["added"] for step in proof) else "holds"


def _domain(claims: Iterable[StepRecord]) -> list[Formula]:
    """Each condition of any of the claims, once."""
    conditions: list[Formula] = []
    for step in claims:
        if (version := step["amended"] or step["printed"]) is not None:
            conditions += [*version["domain"], *version["hypotheses"]]
            if version["threshold"] is not None:
                conditions.append(version["threshold"]["condition"])
    return list({condition["text"]: condition for condition in conditions}.values())


def _greatest_thresholds(steps: Iterable[StepRecord], facts: Facts) -> list[ForcedThreshold]:
    greatest: dict[str, tuple[Threshold, ForcedThreshold]] = {}
    for step in steps:
        version = step["amended"] or step["printed"]
        if version is None or version["threshold"] is None or not (found := facts.findings[step["id"]].threshold):
            continue
        rival = greatest.get(found.variable)
        if rival is None or compare_at(Relation(found.value, "<=", rival[0].value), {}).truth == "fails":
            greatest[found.variable] = found, {"step": step["id"], "threshold": version["threshold"]}
    return [forced for _, forced in greatest.values()]


def _counts(statement: Statement, steps: Sequence[StepRecord]) -> Counts:
    paper = [step for step in steps if step["role"] != "support"]
    assumed = sum(step["printed"] is None or step["assumed"] is not None or step["role"] == "cited" for step in paper)
    return {
        "printed": statement.printed_relations,
        "transcribed": sum(step["printed"] is not None for step in paper),
        "assumed": assumed,
        "ours": len(steps) - len(paper),
        "unchecked_displays": statement.unchecked_displays,
    }
