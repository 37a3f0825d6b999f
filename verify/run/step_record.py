"""A step's part of the record."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import cast

from verify.kernel.judge.ledger import Standing
from verify.kernel.judge.verdict import Finding
from verify.language.claims import definitions_in
from verify.language.statement import Legend, Setting, Step
from verify.run import formulas
from verify.run.judging import judged_version
from verify.run.plan import Plan, has_additions, printed_key, readings_of
from verify.run.record import ErratumRecord, Observations, SettingRecord, StepRecord, Verdict, VersionRecord
from verify.run.sources import Sources
from verify.run.status import ESTABLISHED, FAULTS, OPEN
from verify.run.witnesses import failure_sides


@dataclass(frozen=True)
class Facts:
    """All that is known once the work is done. The mappings go by a reading's key."""

    sources: Sources
    plan: Plan
    findings: Mapping[str, Finding]
    standings: Mapping[str, Standing]
    observations: Mapping[str, Observations]


def step_record(step: Step, symbols: Sequence[Legend], facts: Facts) -> StepRecord:
    readings = readings_of(step)
    versions = [_version_record(reading.key, facts) for reading in readings]
    standing = facts.standings[step.id]
    final: Verdict = standing.verdict.value
    unrepaired = versions[0 if step.repaired else -1] if versions else None
    threshold = unrepaired and unrepaired["threshold"]
    added = _additions(step, versions[-1] if versions else None)
    added |= {proviso: None for proviso in standing.lacking if proviso not in added}
    definitions = definitions_in(
        judged_version(reading.version, facts.findings[reading.key]).claim for reading in readings
    )
    record: StepRecord = {
        "id": step.id,
        "role": step.role,
        "place": step.place,
        "file": facts.sources.relative(step.file),
        "line": step.line,
        "chain": step.chain,
        "as_printed": facts.standings[printed_key(step)].as_stated.verdict.value,
        "verdict": unrepaired["verdict"] if unrepaired else final,
        "final": final,
        "witness": versions[0]["witness"] if versions else None,
        "threshold": None if threshold is None else threshold["value"],
        "printed": versions[0] if versions else None,
        "amended": versions[1] if len(versions) > 1 else None,
        "repaired": step.repaired,
        "added": list(added),
        "added_latex": list(added.values()),
        "definitions": [formulas.definition_record(definition) for definition in definitions],
        "words": step.words,
        "assumed": step.assumed,
        "source": step.source,
        "explicit": step.explicit,
        "notes": list(step.notes),
        "rests_on": list(step.rests_on),
        "caveats": _caveats(step, facts),
        "cites": list(standing.cites),
        "assumes": list(standing.assumes),
        "erratum": _erratum(step, symbols),
        "expect": step.expect,
        "as_expected": True,
    }
    if step.setting:
        record["setting"] = [_setting(each, step) for each in step.setting]
    return record


def _erratum(step: Step, symbols: Sequence[Legend]) -> ErratumRecord | None:
    if step.erratum is None:
        return None
    record = {key: value for key, value in asdict(step.erratum).items() if value is not None or key == "replacement"}
    notations = {symbol.name: symbol.notation for symbol in symbols if symbol.notation}
    if step.amended and notations and not (step.added_large or step.added_words):
        claim = step.amended.claim
        added = rf" \qquad ({formulas.in_notation(step.added, claim, notations)})" if step.added else ""
        record["corrected"] = formulas.in_notation(claim.relations, claim, notations) + added
    return cast(ErratumRecord, record)


def _setting(setting: Setting, step: Step) -> SettingRecord:
    if setting.relation is None:
        return {"text": setting.words or f"{setting.large} is large", "latex": None, "place": setting.place}
    shown = formulas.formula(setting.relation, step.printed.claim if step.printed else formulas.NO_CLAIM)
    return {"text": shown["text"], "latex": shown["latex"], "place": setting.place}


def _caveats(step: Step, facts: Facts) -> list[str]:
    """A verdict alone hides that a premise failed, or that it is another statement's claim and had to be amended."""
    missing, home = facts.standings[step.id].missing, step.id.partition(".")[0]
    caveats = [f"It needs {name}, which is {_fallen(facts.standings[name])}." for name in missing]
    if facts.standings[step.id].astray:
        caveats.append("The directions of its chain disagree, so the chain supports nothing.")
    used = [name for name, _ in facts.findings[step.id].uses] if step.id in facts.findings else []
    for name in dict.fromkeys((*facts.plan.premises(step), *used)):
        premise = facts.plan.steps.get(name)
        if premise is None or name in missing or premise.role != "claim" or name.partition(".")[0] == home:
            continue
        printed = facts.standings[printed_key(premise)].verdict.value
        if printed in FAULTS:
            caveats.append(f"It uses {name} as amended; as printed, that is {printed}.")
        elif has_additions(premise) or premise.repaired:
            caveats.append(f"It uses {name} as amended.")
    return caveats


def _fallen(premise: Standing) -> str:
    return "in a chain whose directions disagree" if premise.astray else premise.verdict.value


def _additions(step: Step, final: VersionRecord | None) -> dict[str, str | None]:
    """Each added hypothesis as text, with its LaTeX unless it is in words."""
    added: dict[str, str | None] = {}
    version = step.amended or step.printed
    for relation in step.added:
        shown = formulas.formula(relation, formulas.NO_CLAIM if version is None else version.claim)
        added[shown["text"]] = shown["latex"]
    if step.added_large is not None and final is not None and final["threshold"] is not None:
        added[final["threshold"]["condition"]["text"]] = final["threshold"]["condition"]["latex"]
    elif step.added_large is not None:
        added[f"{step.added_large} is sufficiently large"] = None
    return added | dict.fromkeys(step.added_words)


def _version_record(key: str, facts: Facts) -> VersionRecord:
    reading, finding = facts.plan.readings[key], facts.findings[key]
    version = judged_version(reading.version, finding)
    standing = facts.standings[key] if reading.is_final else facts.standings[key].as_stated
    claim, seen = version.claim, facts.observations.get(key, {})
    verdict: Verdict = standing.verdict.value
    failure = None if finding.failure is None else failure_sides(claim, finding.failure)
    witness = failure if verdict in FAULTS else None
    threshold = finding.threshold if verdict in ESTABLISHED else None
    is_plain = claim.constant is None and not any(relation.is_statement for relation in claim.relations)
    record: VersionRecord = {
        "formula": formulas.conclusion(claim),
        "relations": [
            {"left": formulas.formula(left, claim), "symbol": symbol, "right": formulas.formula(right, claim)}
            for left, symbol, right in (claim.relations if is_plain else ())
        ],
        "domain": formulas.ranges(claim),
        "hypotheses": formulas.hypotheses(claim),
        "large": version.large,
        "verdict": verdict,
        "witness": None if witness is None else witness["point"],
        "sides": witness,
        "threshold": None if threshold is None else formulas.threshold_record(claim, threshold),
        "fails_at": failure if witness is None and version.large else None,
        "margin_curve": None if threshold is None else seen.get("margin_curve"),
        "explanation": seen.get("explanation", []),
        "stuck": seen.get("stuck") if verdict in OPEN else None,
        "uses": [name for name, _ in finding.uses],
        "cites": list(standing.cites),
        "assumes": list(standing.assumes),
        "grid": seen.get("grid"),
        "grid_below": seen.get("grid_below"),
        "floats": seen.get("floats"),
    }
    if standing.missing:
        record["stuck"] = {"region": "the whole domain", "advice": f"first establish {', '.join(standing.missing)}"}
    if finding.constant is not None and verdict in ESTABLISHED:
        record["constant"] = formulas.formula(finding.constant, claim)
    if verdict == "refuted" and "suggestion" in seen:
        record["suggestion"] = seen["suggestion"]
    return record
