"""A statement's three results: as printed, with what we added, and the fate of its printed proof."""

from collections.abc import Iterable, Sequence

from verify.kernel.judge.ledger import Standing, together
from verify.kernel.judge.thresholds import binding
from verify.kernel.term.expr import var
from verify.language.statement import Statement
from verify.run.formulas import NO_CLAIM, definition_record, formula
from verify.run.plan import deciding_steps, printed_key
from verify.run.record import Counts, Fate, ForcedThreshold, Formula, StatementRecord, StepRecord, Trust, versions_of
from verify.run.status import FAULTS, OPEN
from verify.run.step_record import Facts, step_record


def statement_record(statement: Statement, facts: Facts) -> StatementRecord:
    records = {step.id: step_record(step, statement.symbols, facts) for step in statement.steps}
    steps = list(records.values())
    parts = [step for step in deciding_steps(facts.plan.statements[statement.id]) if step.id in records]
    complete = not statement.errors
    printed = together({step.id: facts.standings[printed_key(step)].as_stated for step in parts}, complete)
    final = together({step.id: facts.standings[step.id] for step in parts}, complete)
    deciding = [records[step.id] for step in parts]
    added = {text: latex for step in deciding for text, latex in zip(step["added"], step["added_latex"])}
    proof = [step for step in steps if step["role"] == "step"]
    record: StatementRecord = {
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
        "as_printed": printed.verdict.value if printed else None,
        "added": list(added),
        "added_latex": list(added.values()),
        "verdict": final.verdict.value if final else None,
        "repaired": any(step["repaired"] for step in deciding),
        "cites": _trust(final)["cites"],
        "assumes": _trust(final)["assumes"],
        "printed_trust": _trust(printed),
        "proof": _fate(proof, facts),
        "domain": _domain(step for step in deciding if step["role"] == "claim"),
        "thresholds": _greatest_thresholds(deciding, facts),
        "proof_thresholds": _greatest_thresholds(proof, facts),
        "counts": _counts(statement, steps),
        "definitions": [definition_record(definition) for definition in statement.definitions],
        "steps": steps,
    }
    if statement.unmarked:
        record["unmarked"] = [{"file": facts.sources.relative(file), "line": line} for file, line in statement.unmarked]
    if statement.lead is not None:
        record["lead"] = statement.lead
    if statement.symbols:
        heads = {each["name"]: each["head"] for each in record["definitions"]}
        record["symbols"] = [
            {
                "name": each.name,
                "symbol": heads.get(each.name) or formula(var(each.name), NO_CLAIM),
                "meaning": each.meaning,
                "notation": None if "#" in (each.notation or "").replace(r"\#", "") else each.notation,
            }
            for each in statement.symbols
        ]
    return record


def _trust(standing: Standing | None) -> Trust:
    return {"cites": list(standing.cites if standing else ()), "assumes": list(standing.assumes if standing else ())}


def _name(statement: Statement) -> str:
    if statement.number and statement.id == statement.kind + statement.number.replace(".", "_"):
        return f"{statement.kind.capitalize()} {statement.number}"
    return statement.title or statement.id


def _fate(proof: Sequence[StepRecord], facts: Facts) -> Fate:
    verdicts = {step["final"] for step in proof}
    if not verdicts:
        return "none"
    if not verdicts.isdisjoint(FAULTS):
        return "broken"
    if any(facts.standings[step["id"]].astray for step in proof):
        return "astray"
    if not verdicts.isdisjoint(OPEN):
        return "incomplete"
    if verdicts == {"assumed"}:
        return "in words"
    if any(step["repaired"] or (step["erratum"] and step["erratum"]["kind"] == "false") for step in proof):
        return "repaired"
    return "holds with additions" if any(step["added"] for step in proof) else "holds"


def _domain(claims: Iterable[StepRecord]) -> list[Formula]:
    """Each condition of any of the claims, once."""
    conditions: list[Formula] = []
    for version in (version for step in claims for version in versions_of(step)[-1:]):
        conditions += [*version["domain"], *version["hypotheses"]]
        if version["threshold"] is not None:
            conditions.append(version["threshold"]["condition"])
    return list({condition["text"]: condition for condition in conditions}.values())


def _greatest_thresholds(steps: Iterable[StepRecord], facts: Facts) -> list[ForcedThreshold]:
    finals = {step["id"]: step["amended"] or step["printed"] for step in steps}
    shown = {name: version["threshold"] for name, version in finals.items() if version and version["threshold"]}
    found = {name: threshold for name in shown if (threshold := facts.findings[name].threshold)}
    return [{"step": name, "threshold": shown[name]} for name in binding(found)]


def _counts(statement: Statement, steps: Sequence[StepRecord]) -> Counts:
    paper = [step for step in steps if step["role"] != "support"]
    assumed = sum(step["printed"] is None or step["assumed"] is not None or step["role"] == "cited" for step in paper)
    return {
        "printed": statement.printed_relations,
        "transcribed": sum(step["printed"] is not None for step in paper),
        "assumed": assumed,
        "ours": len(steps) - len(paper),
        "unchecked_displays": len(statement.unmarked),
    }
