"""The errata and the thresholds of a record, as JSON data."""

from __future__ import annotations

from math import inf
from typing import TypedDict

from verify.language.statement import Severity, usual_severity
from verify.report.evidence import readings
from verify.report.tex import escape
from verify.run.record import (
    Formula,
    PointText,
    Record,
    Sides,
    StatementRecord,
    StepRecord,
    ThresholdRecord,
    Verdict,
    cause_of,
)

SEVERITIES = ("statement", "proof", "typo")


class ErratumRow(TypedDict):
    step: str
    statement: str
    name: str
    kind: str
    severity: Severity
    place: str
    file: str
    line: int
    text: str
    effect: str
    quote: str | None  # the paper's own words, where the file gives them
    printed: Formula | None  # None for a mistake in words, or one that a step of ours shows
    words: str | None
    as_printed: Verdict
    witness: PointText | None
    sides: Sides | None
    added: list[str]
    added_latex: list[str | None]
    repair: Formula | None
    replacement: str | None  # LaTeX for the whole corrected line
    verdict: Verdict | None  # of the step's amended formula
    replacement_verdict: Verdict | None  # None if the replacement was written by hand, and so is not checked
    suggestion: Formula | None  # a proved small edit of a line that nobody said would fail
    cites: list[str]
    assumes: list[str]
    threshold: ThresholdRecord | None
    as_expected: bool
    also: list[ErratumRow]  # the other steps with this cause


class ThresholdRow(TypedDict):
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
    explicit: str | None  # our choice for an o(1) or a hidden constant, on which the number depends
    threshold: ThresholdRecord | None  # None if none was proved
    fails_at: Sides | None
    forces: list[str]  # "statement", "proof": whose threshold this step sets


def severity(step: StepRecord) -> Severity:
    declared = step["erratum"]
    usual = usual_severity(declared["kind"] if declared else "false", step["role"])
    return declared.get("severity", usual) if declared else usual


def errata(record: Record) -> list[ErratumRow]:
    """Each declared mistake by its cause, and each line that fails though nobody said it would: the gravest first."""
    causes: dict[str, list[ErratumRow]] = {}
    for statement in sorted(record["statements"], key=lambda statement: statement.get("lead", inf)):
        for step in statement["steps"]:
            if step["erratum"] or (not step["as_expected"] and step["as_printed"] in ("refuted", "undefined")):
                group = causes.setdefault(cause_of(step), [])
                group.insert(0 if cause_of(step) == step["id"] else len(group), _erratum(step, statement))
    merged: list[ErratumRow] = [{**first, "also": others} for first, *others in causes.values()]
    return sorted(merged, key=lambda erratum: SEVERITIES.index(erratum["severity"]))


def _erratum(step: StepRecord, statement: StatementRecord) -> ErratumRow:
    declared, printed, amended = step["erratum"], step["printed"], step["amended"]
    by_hand = declared["replacement"] if declared else None
    return ErratumRow(
        step=step["id"],
        statement=statement["id"],
        name=statement["name"],
        kind=declared["kind"] if declared else "false",
        severity=severity(step),
        place=step["place"],
        file=step["file"],
        line=step["line"],
        text=declared["text"] if declared else "",
        effect=declared["effect"] if declared else "",
        quote=declared.get("quote") if declared else None,
        printed=printed["formula"] if printed and not (declared and step["role"] == "support") else None,
        words=step["words"],
        as_printed=step["as_printed"],
        witness=step["witness"],
        sides=printed["sides"] if printed else None,
        added=step["added"],
        added_latex=step["added_latex"],
        repair=amended["formula"] if amended and step["repaired"] else None,
        replacement=by_hand or (declared and declared.get("corrected")) or _replacement(step),
        verdict=amended["verdict"] if amended else None,
        replacement_verdict=amended["verdict"] if amended and not by_hand else None,
        suggestion=printed.get("suggestion") if printed else None,
        cites=step["cites"],
        assumes=step["assumes"],
        threshold=amended["threshold"] if amended else None,
        as_expected=step["as_expected"],
        also=[],
    )


def thresholds(record: Record) -> list[ThresholdRow]:
    """Each reading of a step that is claimed for sufficiently large values."""
    return [
        ThresholdRow(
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
            explicit=step["explicit"],
            threshold=version["threshold"],
            fails_at=version["fails_at"],
            forces=_forces({"step": step["id"], "threshold": version["threshold"]}, statement),
        )
        for statement in record["statements"]
        for step in statement["steps"]
        for label, version, amended in readings(step, statement)
        if version["large"]
    ]


def _forces(forced: object, statement: StatementRecord) -> list[str]:
    owners = {"statement": statement["thresholds"], "proof": statement["proof_thresholds"]}
    return [owner for owner, thresholds in owners.items() if forced in thresholds]


def _replacement(step: StepRecord) -> str | None:
    if (amended := step["amended"]) is None:
        return None
    added = [latex or rf"\text{{{escape(text)}}}" for text, latex in zip(step["added"], step["added_latex"])]
    return amended["formula"]["latex"] + (r" \qquad (" + r",\ ".join(added) + ")" if added else "")
