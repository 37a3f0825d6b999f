"""What is said about a whole run. Every sentence is made from the record."""

from __future__ import annotations

from collections import Counter
from itertools import filterfalse

from verify.report import extracts
from verify.report.evidence import (
    FAILED,
    MEANINGS,
    PROVED,
    additions,
    domain,
    failure,
    number,
    readings,
    trusted,
    verdict_words,
    where,
)
from verify.report.phrase import Phrase, join
from verify.report.results import STANDINGS, given, is_amended, is_latex, names, standing, step_tally, tally_words
from verify.report.text import capital, count, listed, sentence
from verify.run.record import FEWEST_FLOATS, Formula, Record, StatementRecord, StepRecord
from verify.run.status import BAD_INPUT

_NAMED = 6  # statements that a sentence lists by name


def errata_tally(record: Record) -> str:
    kinds = Counter(erratum["kind"] for erratum in extracts.errata(record))
    nouns = {"false": ("false step", ""), "hypothesis": ("missing hypothesis", "missing hypotheses"), "typo": ("typo",)}
    return listed(count(kinds[kind], *noun) for kind, noun in nouns.items() if kinds[kind])


def outcome(record: Record) -> list[str]:
    """The whole run in a few sentences: statements, steps, mistakes."""
    everything = record["statements"]
    steps = sum(len(one["steps"]) for one in everything)
    ours = ", ours included" if any(one["ours"] or one["counts"]["ours"] for one in everything) else ""
    second = f"Of {count(steps, 'step')}{ours}, {step_tally(everything)}." if steps else "There is no step to check."
    unread = sum(problem["status"] == BAD_INPUT for problem in record["problems"])
    gap = f"{count(unread, 'part')} of the input could not be read, and went unchecked." if unread else ""
    return list(filter(None, (_statements(record), second, gap, _mistakes(record))))


def main_statements(record: Record) -> list[StatementRecord]:
    """A paper's numbered statements, or all that a user's files hold."""
    return [one for one in record["statements"] if not record["paper"] or (one["number"] and not one["ours"])]


def _statements(record: Record) -> str:
    statements = main_statements(record)
    if statements and all(map(is_latex, statements)):
        unmarked = sum(one["counts"]["unchecked_displays"] for one in statements)
        rest = f"; {count(unmarked, 'display has', 'displays have')} no mark and went unchecked" if unmarked else ""
        return f"Each relation in a marked display is one step{rest}."
    tally = Counter(map(standing, statements))
    numbers = {words: tally[key] for key, words in STANDINGS.items()}
    if 0 < tally["proved"] <= _NAMED < len(statements):
        proved = names([one for one in statements if standing(one) == "proved"])
        numbers = {f"{STANDINGS['proved']} ({proved})": numbers.pop(STANDINGS["proved"]), **numbers}
    definitions = sum(one["kind"] == "definition" and one["verdict"] is None for one in statements)
    numbers["a definition" if definitions == 1 else "definitions"] = definitions
    numbers["without a claim"] = tally[None] - definitions
    whole = f"the paper's {count(len(statements), 'numbered statement')}"
    whole = whole if record["paper"] else count(len(statements), "statement")
    return f"Of {whole}, {tally_words(numbers)}." if statements else "There is no statement."


def tabled(record: Record) -> list[StatementRecord]:
    """The statements with a result of their own: not LaTeX papers, definitions, or those simply assumed."""
    return [
        one
        for one in filterfalse(is_latex, record["statements"])
        if one["verdict"] not in (None, "assumed") or one["as_printed"] in FAILED
    ]


def marked_relations(record: Record) -> list[tuple[str, Phrase, Phrase]]:
    """A LaTeX paper's rows in the appendix: place, relation and range, verdict. An amended reading has its own row."""
    rows = []
    for statement in filter(is_latex, record["statements"]):
        for step in statement["steps"]:
            for label, version, amended in readings(step, statement):
                claim = join([version["formula"], domain(version)], " for ")
                words = verdict_words(version["verdict"], given(version, record), None)
                verdict: Phrase = [STANDINGS[words] if words == "checked" else words]
                verdict += [" for ", version["threshold"]["condition"]] if version["threshold"] else []
                verdict += [" (", *additions(step), ")"] if amended and step["added"] else []
                rows.append((label if amended else step["place"], claim, verdict))
    return rows


def false_as_printed(record: Record) -> list[StatementRecord]:
    return [one for one in record["statements"] if one["as_printed"] in FAILED and not one["ours"]]


def _mistakes(record: Record) -> str:
    errata = extracts.errata(record)
    if not errata:
        return "No mistake was found." if not record["problems"] else ""
    failing = [one for one in errata if one["as_printed"] in ("refuted", "undefined")]
    unmended = sum(one["verdict"] not in PROVED for one in failing)
    if not failing:
        ending = "no line among them is refuted"
    elif unmended:
        ending = f"{count(unmended, 'failing line has', 'failing lines have')} no proved repair"
    elif any(one["verdict"] == "conditional" for one in failing):
        ending = "every failing line has a correction that is proved, some given cited or assumed facts"
    else:
        ending = "every failing line has a proved correction"
    false = [one for one in false_as_printed(record) if not is_latex(one)]
    which = listed((one["name"] for one in false), _NAMED)
    touched = f"; as printed, {which} {'fails' if len(false) == 1 else 'fail'}" if false else ""
    return f"The errata list {errata_tally(record)}{touched}; {ending}."


def sampled(record: Record) -> str:
    totals = record["totals"]
    words = f"{count(totals['evaluations'], 'rigorous evaluation')} on grids"
    words += f" and {count(totals['float_samples'], 'floating-point sample')}"
    remarks = [f"{totals['float_unevaluable']:,} more could not be evaluated"] if totals["float_unevaluable"] else []
    if totals["thinly_sampled"]:
        remarks.append(f"{count(totals['thinly_sampled'], 'step')} with a real variable got under {FEWEST_FLOATS:,}")
    return f"{words} ({'; '.join(remarks)})" if remarks else words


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
    sources: dict[str, list[str]] = {}
    for step in _steps(record):
        if step["role"] == "cited":
            sources.setdefault(step["source"] or "", []).append(step["id"].rpartition(".")[2].replace("_", " "))
    whole = [one for one in main_statements(record) if one["verdict"] == "assumed"]
    whole = [one for one in whole if any(map(_is_assumed, one["steps"]))]
    inside = sum(_is_assumed(step) for one in record["statements"] if one not in whole for step in one["steps"])
    parts = []
    if sources:
        facts = "; ".join(f"{', '.join(map(capital, facts))} ({source})" for source, facts in sources.items())
        parts.append(f"Cited, and searched for a counterexample: {facts}.")
    if whole:
        amended = ", some only in a corrected form" if any(map(is_amended, whole)) else ""
        parts.append(f"Taken on trust, as cited results or arguments in words{amended}: {names(whole)}.")
    if inside:
        parts.append(f"Assumed inside proofs: {count(inside, 'step')}, each with its reason in the HTML report.")
    if record["authors_word"]:
        parts.append("Taken on the author's word:")
    return " ".join(parts) or "Nothing."


def authors_word(record: Record) -> list[tuple[str, str]]:
    """Each `read`, each `ignore` and each skipped mark: its place, and what it says."""
    return [(f"{word['file']}:{word['line']}", word["text"]) for word in record["authors_word"]]


def _is_assumed(step: StepRecord) -> bool:
    return step["final"] == "assumed" and step["role"] != "cited"


def threshold_entries(rows: list[extracts.Threshold]) -> Phrase:
    """'k >= 2 (steps lower and upper); k >= 143 (step 4, repaired)'."""
    groups: dict[tuple[str, ...], list[str]] = {}
    for row in rows:
        if threshold := row["threshold"]:
            remarks = [] if row["reading"] in ("as printed", "as stated") else [row["reading"]]
            remarks += ["given cited or assumed facts"] if row["verdict"] == "conditional" else []
            remarks += [] if threshold["least"] else ["perhaps not the least"]
            key = (threshold["condition"]["text"], threshold["condition"]["latex"], *remarks)
            groups.setdefault(key, []).append(row["step"].removeprefix(row["statement"] + "."))
    entries: list[Phrase] = []
    for (text, latex, *notes), steps in groups.items():
        which = f"{'step' if len(steps) == 1 else 'steps'} {listed(steps)}"
        entries.append([Formula(text=text, latex=latex), f" ({', '.join([which, *notes])})"])
    return join(entries, "; ")


def erratum_place(erratum: extracts.Erratum) -> str:
    place = erratum["place"] or f"{erratum['file']}, line {erratum['line']}"
    return place if erratum["name"] in place else f"{erratum['name']}, {place}"


def erratum_entry(erratum: extracts.Erratum) -> Phrase:
    """The mistake, a false step's witness, and the verdict on the correction."""
    parts: list[Phrase] = [[sentence(erratum["text"])]]
    if not erratum["text"] and erratum["printed"]:
        parts = [[erratum["printed"], "."]]
    sides = erratum["sides"] if erratum["kind"] == "false" else None
    if sides and sides["left"] is not None and sides["right"] is not None:
        parts.append(["Fails", *where(sides), ": ", number(sides["left"]), " against ", number(sides["right"]), "."])
    elif sides:
        parts.append(failure(sides))
    if erratum["verdict"]:
        pairs = zip(erratum["added"], erratum["added_latex"], strict=True)
        added = join(Formula(text=text, latex=latex) if latex else text for text, latex in pairs)
        change: Phrase = ["Corrected line, with ", *added] if added else ["Corrected line"]
        start = erratum["threshold"]["condition"] if erratum["threshold"] else None
        rest: Phrase = [" for ", start] if start and start["text"] not in erratum["added"] else []
        parts.append([*change, f": {verdict_words(erratum['verdict'], trusted(erratum), 2)}", *rest, "."])
    return join(parts, " ")
