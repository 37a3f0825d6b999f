"""The errata and the thresholds of a record, as JSON data."""

from __future__ import annotations

from typing import TypedDict

from verify.report.evidence import readings
from verify.run.record import ForcedThreshold, Formula, PointText, Record, Sides, StepRecord, ThresholdRecord, Verdict

KINDS = ("false", "hypothesis", "typo")


class Erratum(TypedDict):
    step: str
    statement: str
    name: str
    kind: str
    place: str
    file: str
    line: int
    text: str
    effect: str
    printed: Formula | None  # None for a mistake in words
    words: str | None
    as_printed: Verdict
    witness: PointText | None
    sides: Sides | None
    added: list[str]
    added_latex: list[str | None]
    repair: Formula | None
    replacement: str | None  # LaTeX for the whole corrected line
    verdict: Verdict | None  # of the corrected line
    cites: list[str]
    assumes: list[str]
    threshold: ThresholdRecord | None
    as_expected: bool


class Threshold(TypedDict):
    step: str
    statement: str
    name: str
    place: str
    role: str
    reading: str
    variable: str
    verdict: Verdict
    cites: list[str]
    assumes: list[str]
    added: list[str]
    threshold: ThresholdRecord | None  # None if none was proved
    fails_at: Sides | None
    forces: list[str]  # "statement", "proof": whose threshold this step sets


def errata(record: Record) -> list[Erratum]:
    """Each declared mistake, and each line that fails though nobody said it would: false steps first."""
    found = []
    for statement in record["statements"]:
        for step in statement["steps"]:
            declared, printed, amended = step["erratum"], step["printed"], step["amended"]
            if not declared and (step["as_expected"] or step["as_printed"] not in ("refuted", "undefined")):
                continue
            found.append(
                Erratum(
                    step=step["id"],
                    statement=statement["id"],
                    name=statement["name"],
                    kind=declared["kind"] if declared else "false",
                    place=step["place"],
                    file=step["file"],
                    line=step["line"],
                    text=declared["text"] if declared else "",
                    effect=declared["effect"] if declared else "",
                    printed=printed["formula"] if printed else None,
                    words=step["words"],
                    as_printed=step["as_printed"],
                    witness=step["witness"],
                    sides=printed["sides"] if printed else None,
                    added=step["added"],
                    added_latex=step["added_latex"],
                    repair=amended["formula"] if amended and step["repaired"] else None,
                    replacement=(declared and declared["replacement"]) or _replacement(step),
                    verdict=amended["verdict"] if amended else None,
                    cites=step["cites"],
                    assumes=step["assumes"],
                    threshold=amended["threshold"] if amended else None,
                    as_expected=step["as_expected"],
                )
            )
    return sorted(found, key=lambda erratum: KINDS.index(erratum["kind"]))


def thresholds(record: Record) -> list[Threshold]:
    """Each reading of a step that is claimed for sufficiently large values."""
    found = []
    for statement in record["statements"]:
        owners = {"statement": statement["thresholds"], "proof": statement["proof_thresholds"]}
        for step in statement["steps"]:
            for label, version, amended in readings(step, statement):
                if not version["large"]:
                    continue
                threshold = version["threshold"]
                this = threshold and ForcedThreshold(step=step["id"], threshold=threshold)
                found.append(
                    Threshold(
                        step=step["id"],
                        statement=statement["id"],
                        name=statement["name"],
                        place=step["place"],
                        role=step["role"],
                        reading=label,
                        variable=version["large"],
                        verdict=version["verdict"],
                        cites=version["cites"],
                        assumes=version["assumes"],
                        added=step["added"] if amended else [],
                        threshold=threshold,
                        fails_at=version["fails_at"],
                        forces=[owner for owner, forced in owners.items() if this in forced],
                    )
                )
    return found


def _replacement(step: StepRecord) -> str | None:
    from verify.report.tex import escape

    amended = step["amended"]
    if amended is None:
        return None
    added = [latex or rf"\text{{{escape(text)}}}" for text, latex in zip(step["added"], step["added_latex"])]
    return amended["formula"]["latex"] + (r" \qquad (" + r",\ ".join(added) + ")" if added else "")
