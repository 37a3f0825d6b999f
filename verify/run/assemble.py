"""The record, from the statements, the findings and the evidence. A run and a replay both end here."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from operator import itemgetter
from typing import Any

from verify.kernel.judge.verdict import Finding
from verify.paper.source import CITATION, TITLE, TRANSCRIPTION
from verify.run.expectation import problems_of
from verify.run.formulas import conclusion
from verify.run.judging import standings_of
from verify.run.plan import Plan, is_trusted, printed_key
from verify.run.provenance import digest, fingerprint
from verify.run.record import (
    FEWEST_FLOATS,
    FORMAT,
    AssumptionRecord,
    AuthorsWordRecord,
    Evidence,
    ProblemRecord,
    Record,
    StatementRecord,
    StepRecord,
    Totals,
    cause_of,
    step_outcome,
    steps_of,
    versions_of,
)
from verify.run.sources import Sources
from verify.run.statement_record import statement_record
from verify.run.status import BAD_INPUT, FAILED, UNSETTLED, gravest
from verify.run.step_record import Facts

_LONGEST_SOURCE = 400


def assemble(
    sources: Sources,
    plan: Plan,
    certificates: Mapping[str, Any],
    findings: Mapping[str, Finding],
    evidence: Evidence,
    strict: bool,
) -> Record:
    facts = Facts(sources, plan, findings, standings_of(plan, findings), evidence["readings"])
    statements = [statement_record(statement, facts) for statement in plan.wanted]
    steps = steps_of(statements)
    assumptions = _assumptions(steps, plan)
    authors_word = [
        AuthorsWordRecord(kind=word.kind, file=sources.relative(word.file), line=word.line, text=word.text)
        for statement in plan.wanted
        for word in statement.authors_word
    ]
    problems = [*_unread(sources, plan), *_mark_surprises(steps, facts, strict), *_alarms(plan, evidence)]
    if sources.is_paper:
        problems += _thinly_sampled(steps)
    command = ["all"] if sources.is_paper else ["check", *sources.named, *["--root", "."] * sources.reaches_up]
    return {
        "format": FORMAT,
        "command": "all" if sources.is_paper else "check",
        "reproduce": shlex.join(["python", "-m", "verify", *command]),
        "digest": digest(statements, assumptions, authors_word),
        "certificate_hash": fingerprint(certificates),
        "versions": evidence["versions"],
        "paper": {"title": TITLE, "citation": CITATION, "text": TRANSCRIPTION} if sources.is_paper else None,
        "left_out": _left_out(statements),
        "files": list(sources.named),
        "statements": statements,
        "assumptions": assumptions,
        "authors_word": authors_word,
        "studies": evidence["studies"],
        "curves": evidence["curves"],
        "totals": _totals(statements),
        "strict": strict,
        "problems": problems,
        "exit_status": gravest(problem["status"] for problem in problems),
    }


def _unread(sources: Sources, plan: Plan) -> Iterator[ProblemRecord]:
    errors = [(error, statement.file) for statement in sources.statements for error in statement.errors]
    for error, file in (*errors, *((circle, "") for circle in plan.circles)):
        place = (sources.relative(error.file or file), error.line, error.column)
        yield {"where": ":".join(map(str, filter(None, place))), "status": BAD_INPUT, "message": error.message}


def _mark_surprises(steps: Sequence[StepRecord], facts: Facts, strict: bool) -> Iterator[ProblemRecord]:
    for step in steps:
        stated = facts.plan.steps[step["id"]]
        found = problems_of(stated, facts.standings[printed_key(stated)], facts.standings[stated.id], strict)
        step["as_expected"] = not found
        if found and (line := _source_line(facts.sources, step["file"], step["line"])):
            step["source_text"] = line
        yield from found


def _source_line(sources: Sources, file: str, line: int) -> str:
    text = b"".join(sources.copies.get(file, b"").splitlines()[line - 1 : line]).decode("utf-8-sig", "replace").strip()
    return text if len(text) <= _LONGEST_SOURCE else text[:_LONGEST_SOURCE] + " ..."


def _alarms(plan: Plan, evidence: Evidence) -> Iterator[ProblemRecord]:
    for key, reading in plan.readings.items():
        for status, message in evidence["readings"].get(key, {}).get("problems", []):
            yield {"where": reading.step.id, "status": status, "message": message}
    for name, study in evidence["studies"].items():
        if not study["agrees"]:
            yield {"where": name, "status": FAILED, "message": "two independent computations disagree"}
    yield from evidence["problems"]


def _thinly_sampled(steps: Sequence[StepRecord]) -> list[ProblemRecord]:
    message = f"the float path evaluated fewer than {FEWEST_FLOATS:,} samples"
    thin = [step for step in steps if any(each["floats"] and each["floats"]["too_few"] for each in versions_of(step))]
    return [{"where": step["id"], "status": UNSETTLED, "message": message} for step in thin]


def _assumptions(steps: Sequence[StepRecord], plan: Plan) -> dict[str, AssumptionRecord]:
    parts = [part for step in steps for part in (step, step["printed"]) if part]
    owners = {step.id: statement.id for statement in plan.statements.values() for step in statement.steps}
    assumptions: dict[str, AssumptionRecord] = {}
    trusted = {step["id"] for step in steps if is_trusted(plan.steps[step["id"]])}
    for name in sorted(trusted.union(*(part["assumes"] + part["cites"] for part in parts))):
        reading = plan.readings.get(name)
        if (step := plan.steps.get(name) if reading is None else reading.step) is None:
            words = plan.statements[name].says if name in plan.statements else ""
            assumptions[name] = {"kind": "assumed", "statement": name, "words": words, "formula": None, "reason": ""}
            continue
        in_words = ", from ".join(filter(None, ("an argument in words", ", ".join(step.rests_on))))
        reasons = dict.fromkeys(reason for reason in (step.assumed, step.source) if reason)
        assumptions[name] = {
            "kind": "cited" if step.role == "cited" else "assumed",
            "statement": owners[step.id],
            "words": step.words or "",
            "formula": None if reading is None else conclusion(reading.version.claim),
            "reason": "; ".join(reasons) or in_words,
        }
    return assumptions


def _left_out(statements: Sequence[StatementRecord]) -> list[str]:
    sentences = []
    for statement in statements:
        printed = statement["counts"]["printed"]
        versions = [step["printed"] for step in statement["steps"] if step["role"] != "support"]
        listed = sum(1 if version is None else len(version["relations"]) or 1 for version in versions)
        if printed is not None and printed > listed:
            sentences.append(f"Of the {printed} relations printed for {statement['name']}, {listed} are listed.")
        for file, displays in groupby(statement.get("unmarked", ()), itemgetter("file")):
            lines = [str(display["line"]) for display in displays]
            noun = "display on line" if len(lines) == 1 else "displays on lines"
            sentences.append(f"In {file}, the unmarked {noun} {', '.join(lines)} went unchecked.")
    return sentences


def _totals(statements: Sequence[StatementRecord]) -> Totals:
    steps = steps_of(statements)
    versions = [version for step in steps for version in versions_of(step)]
    grids = [grid for version in versions for grid in (version["grid"], version["grid_below"]) if grid is not None]
    floats = [version["floats"] for version in versions if version["floats"] is not None]
    return {
        "statements": len(statements),
        "steps": len(steps),
        "verdicts": dict(sorted(Counter(map(step_outcome, steps)).items())),
        "errata": len({cause_of(step) for step in steps if step["erratum"]}),
        "evaluations": sum(grid["points"] for grid in grids),
        "float_samples": sum(each["evaluated"] for each in floats),
        "float_unevaluable": sum(each["unevaluable"] for each in floats),
        "thinly_sampled": len(_thinly_sampled(steps)),
    }
