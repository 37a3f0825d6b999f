"""What is said about a statement. Every sentence is made from the record."""

from __future__ import annotations

from collections import Counter
from itertools import groupby

from verify.report.evidence import PROVED, additions, verdict_words
from verify.report.phrase import Phrase, join, plain
from verify.report.text import capital, count, listed
from verify.run.record import ForcedThreshold, Record, StatementRecord

# The ways in which a statement can end, best first, with the words that head each group.
STANDINGS = {
    "proved": "proved as printed",
    "amended": "proved once amended",
    "conditional": "proved, given steps that are assumed",
    "checked": "only checked at points",
    "undecided": "undecided",
    "refuted": "refuted",
    "undefined": "undefined at a point",
    "vacuous": "vacuous",
    "assumed": "assumed",
}


def standing(statement: StatementRecord) -> str | None:
    verdict = statement["verdict"]
    return "amended" if verdict == "proved" and is_amended(statement) else verdict


def is_amended(statement: StatementRecord) -> bool:
    return bool(statement["added"]) or statement["repaired"]


def names(statements: list[StatementRecord]) -> str:
    """'Lemmas 8 and 9; Fact 30'."""

    def kind(statement: StatementRecord) -> str:
        return statement["kind"] if statement["number"] else ""

    order = list(dict.fromkeys(map(kind, statements)))
    parts = []
    for name, members in groupby(sorted(statements, key=lambda one: order.index(kind(one))), kind):
        group = list(members)
        if name and len(group) > 1:
            plural = name[:-1] + "ies" if name.endswith("y") else name + "s"
            parts.append(f"{capital(plural)} {listed(one['number'] for one in group)}")
        else:
            parts.extend(one["name"] for one in group)
    return "; ".join(parts)


def given(assumes: list[str], record: Record) -> list[str]:
    """What a conditional result rests on, gathered by statement: 'Lemma 6', '2 assumed steps of Lemma 9'."""
    known = {statement["id"]: statement for statement in record["statements"]}
    steps: Counter[str] = Counter()
    for identifier in assumes:
        assumption = record["assumptions"].get(identifier)
        steps[assumption["statement"] if assumption else identifier] += 1
    found = []
    for owner, number in steps.items():
        name = known[owner]["name"] if owner in known else owner
        whole = owner not in known or owner in assumes or known[owner]["verdict"] == "assumed"
        found.append(name if whole else f"{count(number, 'assumed step')} of {name}")
    return found


def conditions(forced: list[ForcedThreshold]) -> Phrase:
    return join((one["threshold"]["condition"] for one in forced), last=" and ")


def amendment(statement: StatementRecord) -> Phrase:
    repair = "once repaired" if statement["repaired"] else ""
    return join([repair, ["adding ", *additions(statement)] if statement["added"] else ""], " and ")


def result(statement: StatementRecord, record: Record, limit: int | None = 3) -> Phrase:
    """The statement's last verdict, with its threshold and with all that was changed to reach it."""
    verdict = statement["verdict"]
    if verdict is None:
        return ["no claim to check"]
    words = "only checked at points" if verdict == "checked" else "proved" if verdict in PROVED else verdict
    head: Phrase = [words]
    if verdict in PROVED and statement["thresholds"]:
        head += [" for ", *conditions(statement["thresholds"])]
    if verdict == "conditional":
        head.append(verdict_words(verdict, given(statement["assumes"], record), limit).removeprefix("proved"))
    return join([head, amendment(statement)])


def as_printed(statement: StatementRecord, record: Record, limit: int | None = 3) -> Phrase:
    if not is_amended(statement) or statement["as_printed"] is None:
        return result(statement, record, limit)
    if statement["as_printed"] == "checked":
        return ["only checked at points"]
    return [verdict_words(statement["as_printed"], given(statement["assumes"], record), limit)]


def proof_fate(statement: StatementRecord) -> Phrase:
    """Completes 'its printed proof ...'."""
    fate, steps = statement["proof"], [step for step in statement["steps"] if step["role"] == "step"]
    if fate in ("none", "in words"):
        return ["is not transcribed" if fate == "none" else "is in words, and is assumed"]
    if fate == "broken":
        failing = sum(step["final"] in ("refuted", "undefined", "vacuous") for step in steps)
        return [f"has {count(failing, 'failing line') if failing else 'a failing line'} with no proved repair"]
    if fate == "incomplete":
        unproved = sum(step["final"] in ("checked", "undecided") for step in steps)
        return [f"has {count(unproved, 'line') if unproved else 'lines'} not proved"]
    words: Phrase = ["holds"]
    if statement["proof_thresholds"]:
        words += [" for ", *conditions(statement["proof_thresholds"])]
    repairs = sum(step["repaired"] for step in steps)
    if fate == "repaired":
        words.append(f" after {count(repairs, 'repair') if repairs else 'repair'}")
    added = dict(pair for step in steps for pair in zip(step["added"], step["added_latex"]))
    if added:
        words += [", adding ", *additions({**statement, "added": list(added), "added_latex": list(added.values())})]
    if assumed := sum(step["final"] == "assumed" for step in steps):
        words.append(f", with {count(assumed, 'step')} assumed")
    return words


def three_results(statement: StatementRecord, record: Record) -> list[tuple[str, Phrase]]:
    ours = statement["ours"]
    amended: Phrase = result(statement, record, None) if is_amended(statement) else ["nothing was added"]
    return [
        ("As stated" if ours else "As printed", as_printed(statement, record, None)),
        ("With our repair" if statement["repaired"] else "With additions", amended),
        ("Our proof" if ours else "The printed proof", _fate_alone(statement)),
    ]


def _fate_alone(statement: StatementRecord) -> Phrase:
    return ["no line of one is transcribed"] if statement["proof"] == "none" else proof_fate(statement)


def opening(statement: StatementRecord, record: Record) -> Phrase:
    """A statement's result in one sentence."""
    name, verdict = statement["name"], statement["verdict"]
    subject = f"{name}, which is ours," if statement["ours"] else name
    if verdict is None:
        tally = step_tally([statement])
        lines = f"; of its steps, {tally}" if tally else ""
        what = "is a definition and needs no verdict" if statement["kind"] == "definition" else "makes no single claim"
        return [f"{subject} {what}{lines}."]
    words: Phrase = [f"{subject} is "]
    if is_amended(statement):
        printed = "as stated" if statement["ours"] else "as printed"
        if statement["as_printed"] != verdict:
            words += [*as_printed(statement, record), f" {printed}, and "]
    words += result(statement, record)
    if verdict == "assumed":
        words.append(", not proved here")
    if statement["proof"] not in ("none", "in words"):
        words += ["; its proof " if statement["ours"] else "; its printed proof ", *proof_fate(statement)]
    return [*words, "."]


def row(statement: StatementRecord, record: Record) -> Phrase:
    """The result and its range, for a table. An amended result comes after the one as printed."""
    words = result(statement, record, 2)
    if is_amended(statement) and statement["as_printed"] != statement["verdict"]:
        words = [*as_printed(statement, record, 2), " as printed; ", *words]
    shown = [forced["threshold"]["condition"] for forced in statement["thresholds"]]
    ranges = join(one for one in statement["domain"] if one not in shown and one["text"] not in statement["added"])
    return [*words, ". Range: ", *ranges] if ranges else words


def counts(statement: StatementRecord) -> str:
    numbers = statement["counts"]
    parts = [] if numbers["printed"] is None else [f"{count(numbers['printed'], 'relation')} printed"]
    parts += [f"{numbers['transcribed']:,} transcribed", f"{numbers['assumed']:,} assumed"]
    parts += [f"{numbers['ours']:,} of our own"] if numbers["ours"] else []
    if numbers["unchecked_displays"]:
        parts.append(f"{count(numbers['unchecked_displays'], 'unmarked display')} not checked")
    return ", ".join(parts)


def step_tally(statements: list[StatementRecord]) -> str:
    """Steps by verdict. One that needed an added hypothesis is never counted as plainly proved."""
    tally = Counter(
        "amended" if step["verdict"] in PROVED and step["added"] and step["as_printed"] not in PROVED else verdict
        for statement in statements
        for step in statement["steps"]
        for verdict in [step["as_printed"] if step["as_printed"] in PROVED else step["verdict"]]
    )
    words = {**STANDINGS, "proved": "proved", "amended": "proved with an added hypothesis"}
    words["conditional"] = "proved, given assumed steps"
    return tally_words({words[key]: tally[key] for key in words})


def tally_words(numbers: dict[str, int]) -> str:
    parts = [f"{number:,} {'is' if number == 1 else 'are'} {words}" for words, number in numbers.items() if number]
    if any(", " in part for part in parts[:-1]):
        return plain(join(parts, "; ", "; and "))
    return listed(parts)
