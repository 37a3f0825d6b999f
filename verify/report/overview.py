"""What is said about a whole run: the three answers with which the index, the terminal and the appendix open."""

import re
from typing import NamedTuple

from verify.report import mistakes
from verify.report.evidence import MEANINGS, additions, domain, readings
from verify.report.extracts import ErratumRow, ThresholdRow
from verify.report.phrase import Link, Phrase, join, plain
from verify.report.results import STANDINGS, predicate, proof_fate, ranges, result, standing, step_tally, tally_words
from verify.report.text import count, listed, sentence
from verify.report.view import View, is_latex, names
from verify.run.record import FEWEST_FLOATS, Record, StatementRecord
from verify.run.status import BAD_INPUT, ESTABLISHED, FAULTS

_LONGEST_RANGE = 420  # characters, so that the appendix keeps to its page
_STANDING = (*ESTABLISHED, "argued", "assumed")  # the headline names the statements with any other
_NAMED = 6  # items that an answer gives one by one


class Answer(NamedTuple):
    question: str
    label: str
    sentences: list[Phrase]


def answers(view: View, effects: bool = False) -> list[Answer]:
    """With `effects`, each grave mistake also says how much it matters. A terminal's summary has no room for that."""
    question = "Do the results stand?" if view.results else "Do the marked relations hold?"
    return [
        Answer(question, "results", outcome(view)),
        Answer("What must change?", "must change", changes(view, effects)),
        Answer("What was not checked?", "not checked", unchecked(view)),
    ]


def outcome(view: View) -> list[Phrase]:
    sentences: list[Phrase] = []
    if view.results:
        groups = _by_standing(view.leading)
        told = [
            [*names(group), f" {predicate(STANDINGS[key], len(group))}."]
            for key, group in groups.items()
            if key in _STANDING
        ]
        sentences = [_headline(view), join(told, " ")]
    if len(view.results) > len(view.leading):
        numbers = {STANDINGS[key]: len(group) for key, group in _by_standing(view.results).items()}
        whole = count(len(view.results), "numbered result" if view.record["paper"] else "statement")
        sentences.append([f"Of all {whole}, {tally_words(numbers)}."])
    if papers := list(filter(is_latex, view.record["statements"])):
        number = sum(len(one["steps"]) for one in papers)
        sentences.append([f"Of {count(number, 'marked relation')}, {step_tally(papers) or 'none was read'}."])
    return sentences or [["There is no statement with a claim."]]


def _by_standing(statements: list[StatementRecord]) -> dict[str, list[StatementRecord]]:
    groups = {key: [one for one in statements if standing(one) == key] for key in STANDINGS}
    return {key: group for key, group in groups.items() if group}


def _headline(view: View) -> Phrase:
    """A result stands if it is proved, or rests only on trust. Nothing stands on trust alone."""
    groups = _by_standing(view.results)
    others = {key: group for key, group in groups.items() if key not in _STANDING}
    faults = join(
        ([*names(group, _NAMED), f" {predicate(STANDINGS[key], len(group))}"] for key, group in others.items()), "; "
    )
    proviso = ", given what is taken on trust" if groups.keys() & {"conditional", "argued", "assumed"} else ""
    if not groups.keys() & set(ESTABLISHED):
        return ["No statement is proved as printed", *([": ", *faults] if faults else []), "."]
    # Amendments that are themselves in order are exceptions; anything worse leads.
    if all(one["verdict"] in (*ESTABLISHED, "assumed") for one in view.results):
        return [f"The results stand{proviso}", *([", except that ", *faults] if faults else []), "."]
    return [*faults, f". The others stand{proviso}."]


def changes(view: View, effects: bool) -> list[Phrase]:
    grave = [one for one in view.errata if one["severity"] == "statement" or not one["text"]]
    sentences = [_in_brief(one, view, effects) for one in grave[:_NAMED]]
    if len(grave) > _NAMED:
        sentences.append([Link("#errata", f"{len(grave) - _NAMED} more"), " like these follow."])
    lesser = [one for one in view.errata if one not in grave]
    lines, typos = ([one for one in lesser if one["severity"] == kind] for kind in ("proof", "typo"))
    parts: list[Phrase] = []
    if lines:
        homes = names(view.statements[one["statement"]] for one in lines)
        parts.append([Link("#severity-proof", count(len(lines), "faulty line")), " (in ", *homes, ")"])
    if typos:
        parts.append([Link("#severity-typo", count(len(typos), "typo"))])
    if parts:
        sentences.append(["Also " if grave else "", *join(parts, " and "), "."])
    if broken := [one for one in view.results if one["proof"] in ("broken", "astray")]:
        sentences.append(["No proved repair is known for the printed proof of ", *names(broken), "."])
    if failing := [view.link(name) for name, step in view.steps.items() if step["final"] in FAULTS and not sentences]:
        sentences.append(["These fail, and have no erratum: ", *join(failing[:_NAMED], "; "), "."])
    return sentences or [["No mistake was found."]]


def _in_brief(erratum: ErratumRow, view: View, effect: bool) -> Phrase:
    """Where the mistake is, and the first sentence on it."""
    target, words = f"#erratum-{erratum['step']}", mistakes.summary(erratum, brief=True)
    if erratum["text"]:
        words = [re.split(r"(?<=[a-z]{3}\.) (?=[A-Z])", sentence(erratum["text"]))[0]]
    words += [f" {sentence(erratum['effect'])}"] if effect and erratum["effect"] else []
    parts = mistakes.subject(erratum, view)
    return [*(part._replace(target=target) if isinstance(part, Link) else part for part in parts), ": ", *words]


def chief_errata(view: View) -> list[ErratumRow]:
    """Those of statements, then those in the proofs of the leading statements."""
    leading = {one["id"] for one in view.leading}
    matter = [one for one in view.errata if one["severity"] == "statement" or one["statement"] in leading]
    return [one for one in matter if one["severity"] != "typo"][:_NAMED]


def unchecked(view: View) -> list[Phrase]:
    record, sentences = view.record, list[Phrase]()
    if unread := sum(problem["status"] == BAD_INPUT for problem in record["problems"]):
        sentences.append([f"{count(unread, 'part')} of the input could not be read."])
    for verdict, words in (("checked", "Only checked at points, and not proved: "), ("undecided", "Undecided: ")):
        if found := [view.link(name) for name, step in view.steps.items() if step["final"] == verdict]:
            rest = f"{len(found) - _NAMED} more" if len(found) > _NAMED else ""
            sentences.append([words, *join([*found[:_NAMED], rest], "; "), "."])
    if record["assumptions"]:
        tally = listed(view.trust_tally(record["assumptions"]))
        sentences.append([Link("#trust", "Taken on trust"), f": {tally}."])
    sentences += [[line] for line in record["left_out"]]
    if record["authors_word"]:
        sentences.append([f"{count(len(record['authors_word']), 'mark is', 'marks are')} taken on the author's word."])
    if view.results:
        sentences.append(["No machine compared the checked formulas with the paper's text."])
    if any(map(is_latex, record["statements"])):
        sentences.append(["Only marked displays are read: no inline formula, and no argument in words."])
    return sentences or [["Whatever is not written as a claim."]]


def threshold_entry(row: ThresholdRow) -> Phrase:
    assert row["threshold"] is not None
    remarks = [] if row["reading"] in ("as printed", "as stated") else [row["reading"]]
    remarks += ["given cited or assumed facts"] if row["verdict"] == "conditional" else []
    remarks += [] if row["threshold"]["least"] else ["perhaps not the least"]
    remarks += [f"with our choice that {row['explicit']}"] if row["explicit"] else []
    return [*join([row["threshold"]["condition"], *remarks], "; "), "."]


def _range(statement: StatementRecord, brief: bool) -> Phrase:
    words = ranges(statement) if statement["verdict"] != "assumed" else []
    return ["see the full tables"] if brief and len(plain(words)) > _LONGEST_RANGE else words


def statement_rows(statements: list[StatementRecord], view: View, brief: bool) -> list[tuple[Phrase, Phrase, Phrase]]:
    """Rows of a table: the name, the result with its range, and the fate of the printed proof."""
    return [
        (
            [one["name"], " (ours)" if one["ours"] else ""],
            join([result(one, view), _range(one, brief)], ". Range: "),
            proof_fate(one, view),
        )
        for one in statements
    ]


def marked_relations(view: View) -> list[tuple[Phrase, Phrase, Phrase]]:
    """A LaTeX paper's rows in a table: place, relation and range, verdict. An amended reading has its own row."""
    rows: list[tuple[Phrase, Phrase, Phrase]] = []
    for statement in filter(is_latex, view.record["statements"]):
        for step in statement["steps"]:
            for label, version, amended in readings(step, statement):
                verdict = view.verdict(version, STANDINGS[version["verdict"]])
                verdict += [" (", *additions(step), ")"] if amended and step["added"] else []
                claim = join([version["formula"], domain(version)], " for ")
                rows.append(([label if amended else step["place"]], claim, verdict))
    return rows


def step_count(record: Record) -> str:
    statements = record["statements"]
    ours = ", ours included" if any(one["ours"] or one["counts"]["ours"] for one in statements) else ""
    return f"Of {count(record['totals']['steps'], 'step')}{ours}, {step_tally(statements) or 'none was checked'}."


def sampled(record: Record) -> str:
    totals = record["totals"]
    words = f"{count(totals['evaluations'], 'rigorous evaluation')} on grids"
    words += f" and {count(totals['float_samples'], 'floating-point sample')}"
    remarks = [f"{totals['float_unevaluable']:,} more could not be evaluated"] if totals["float_unevaluable"] else []
    if totals["thinly_sampled"]:
        remarks.append(f"{count(totals['thinly_sampled'], 'step')} with a real variable got under {FEWEST_FLOATS:,}")
    return f"{words} ({'; '.join(remarks)})" if remarks else words


def glossary(view: View) -> dict[str, str]:
    """The verdicts and standings that occur in this record, with their meanings."""
    seen = set(map(standing, view.record["statements"]))
    seen.update(verdict for step in view.steps.values() for verdict in (step["as_printed"], step["final"]))
    return {verdict: meaning for verdict, meaning in MEANINGS.items() if verdict in seen}


def subject(record: Record) -> str:
    return record["paper"]["title"] if record["paper"] else listed(record["files"], 3)


def authors_word(record: Record) -> list[tuple[str, str]]:
    """Each `read`, each `ignore` and each skipped mark: its place, and what it says."""
    return [(f"{word['file']}:{word['line']}", word["text"]) for word in record["authors_word"]]
