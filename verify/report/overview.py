"""What is said about a whole run. Every sentence is made from the record."""

from __future__ import annotations

from collections import Counter

from verify.report import extracts
from verify.report.evidence import MEANINGS, PROVED, failure, verdict_words
from verify.report.phrase import Phrase, join
from verify.report.results import STANDINGS, names, standing, step_tally, tally_words
from verify.report.text import count, listed, sentence
from verify.run.record import Formula, Record, StepRecord


def errata_tally(record: Record) -> str:
    kinds = Counter(erratum["kind"] for erratum in extracts.errata(record))
    nouns = {"false": ("false step", ""), "hypothesis": ("missing hypothesis", "missing hypotheses"), "typo": ("typo",)}
    return listed(count(kinds[kind], *noun) for kind, noun in nouns.items() if kinds[kind])


def outcome(record: Record) -> list[str]:
    """The whole run in three sentences: statements, steps, mistakes."""
    everything = record["statements"]
    claims = [one for one in everything if one["verdict"] is not None and not one["ours"]]
    tally = Counter(map(standing, claims))
    theirs = tally_words({words: tally[key] for key, words in STANDINGS.items()})
    first = (
        f"Of {count(len(claims), 'statement')} with a claim, {theirs}" if claims else "No whole statement is claimed"
    )
    steps = sum(len(one["steps"]) for one in everything)
    ours = ", ours included" if any(one["ours"] or one["counts"]["ours"] for one in everything) else ""
    second = f"Of {count(steps, 'step')}{ours}, {step_tally(everything)}" if steps else "There is no step to check"
    return [f"{first}.", f"{second}.", _mistakes(record)]


def _mistakes(record: Record) -> str:
    errata = extracts.errata(record)
    if not errata:
        return "No mistake was found."
    failing = [one for one in errata if one["as_printed"] in ("refuted", "undefined")]
    unmended = sum(one["verdict"] not in PROVED for one in failing)
    if not failing:
        ending = "no line among them is refuted"
    elif unmended:
        ending = f"{count(unmended, 'failing line has', 'failing lines have')} no proved repair"
    elif any(one["verdict"] == "conditional" for one in failing):
        ending = "every failing line has a correction that is proved, some given assumed steps"
    else:
        ending = "every failing line has a proved correction"
    return f"The errata list {errata_tally(record)}; {ending}."


def sampled(record: Record) -> str:
    totals = record["totals"]
    words = f"{count(totals['evaluations'], 'rigorous evaluation')} on grids"
    words += f" and {count(totals['float_samples'], 'floating-point sample')}"
    return words + (
        f" ({totals['float_unevaluable']:,} more could not be evaluated)" * bool(totals["float_unevaluable"])
    )


def left_out(record: Record) -> list[str]:
    unmarked = sum(statement["counts"]["unchecked_displays"] for statement in record["statements"])
    displays = [f"{count(unmarked, 'display has', 'displays have')} no mark, and went unchecked."] if unmarked else []
    return [*record["left_out"], *displays]


def glossary(record: Record) -> dict[str, str]:
    """The verdicts that occur in this record, with their meanings."""
    seen = {
        verdict
        for statement in record["statements"]
        for owner in (statement, *statement["steps"])
        for verdict in (owner["verdict"], owner["as_printed"])
    } | {step["final"] for statement in record["statements"] for step in statement["steps"]}
    return {verdict: meaning for verdict, meaning in MEANINGS.items() if verdict in seen}


def subject(record: Record) -> str:
    return record["paper"]["title"] if record["paper"] else listed(record["files"], 3)


def _steps(record: Record) -> list[StepRecord]:
    return [step for statement in record["statements"] for step in statement["steps"]]


def only_checked(record: Record) -> str:
    parts = []
    for verdict, words in (("checked", "Checked at points, and not proved"), ("undecided", "Undecided")):
        if ids := [step["id"] for step in _steps(record) if verdict in (step["verdict"], step["final"])]:
            parts.append(f"{words}: {listed(ids, 12)}.")
    return " ".join(parts) or "No verdict rests on sampling."


def what_was_assumed(record: Record) -> str:
    statements = record["statements"]
    cited = [step for step in _steps(record) if step["role"] == "cited"]
    whole = [one for one in statements if one["verdict"] == "assumed"]
    whole = [one for one in whole if any(step["role"] != "cited" for step in one["steps"])]
    partly = [one for one in statements if one not in whole and any(map(_is_assumed, one["steps"]))]
    parts = []
    if cited:
        facts = (f"{step['id']} ({step['source']})" for step in cited)
        parts.append(f"Cited, and tried on a grid: {listed(facts, 6)}.")
    if whole:
        parts.append(f"Taken on trust, as cited results or arguments in words: {names(whole)}.")
    if partly:
        number = sum(_is_assumed(step) for one in partly for step in one["steps"])
        parts.append(
            f"Assumed within {names(partly)}: {count(number, 'step')}, each with its reason in the HTML report."
        )
    return " ".join(parts) or "Nothing."


def _is_assumed(step: StepRecord) -> bool:
    return step["final"] == "assumed" and step["role"] != "cited"


def threshold_entry(row: extracts.Threshold) -> Phrase:
    """'step 4 (repaired), ln k >= 331.77'."""
    assert row["threshold"] is not None
    remarks = [] if row["reading"] in ("as printed", "as stated") else [row["reading"]]
    remarks += ["given assumed steps"] if row["verdict"] == "conditional" else []
    step = row["step"].removeprefix(row["statement"] + ".")
    return [f"step {step}", f" ({', '.join(remarks)})" if remarks else "", ", ", row["threshold"]["condition"]]


def erratum_entry(erratum: extracts.Erratum) -> Phrase:
    """The mistake, its witness, and the verdict on the correction."""
    mistake: Phrase = (
        [sentence(erratum["text"])] if erratum["text"] or not erratum["printed"] else [erratum["printed"], "."]
    )
    added = (
        Formula(text=text, latex=latex) if latex else text
        for text, latex in zip(erratum["added"], erratum["added_latex"])
    )
    mending: Phrase = []
    if erratum["verdict"]:
        change = join(
            ["Repaired" if erratum["repair"] else "", ["With ", *join(added)] if erratum["added"] else ""], ". "
        )
        start: Phrase = [" for ", erratum["threshold"]["condition"]] if erratum["threshold"] else []
        mending = [
            *(change or ["Corrected"]),
            f": {verdict_words(erratum['verdict'], erratum['assumes'], 1)}",
            *start,
            ".",
        ]
    return join([mistake, failure(erratum["sides"]) if erratum["sides"] else "", mending], " ")
