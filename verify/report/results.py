"""What is said about a statement. Every sentence is made from the record."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from typing import Any

from verify.report.evidence import PROVED, additions, short_id, trusted, verdict_words
from verify.report.phrase import Phrase, join, plain
from verify.report.text import capital, count, listed, shortened
from verify.run.record import ForcedThreshold, Formula, Record, StatementRecord, Trust, step_outcome

_RANGES_SHOWN = 4  # a row of the appendix cannot break across pages
# The ways in which a statement can end, best first, with the words that head each group.
STANDINGS = {
    "proved": "proved as printed",
    "conditional": "proved, given cited or assumed facts",
    "amended": "in need of an added hypothesis or a repair",
    "checked": "only checked at points",
    "undecided": "undecided",
    "refuted": "refuted",
    "undefined": "undefined at a point",
    "vacuous": "vacuous",
    "assumed": "assumed",
}


def standing(statement: StatementRecord) -> str | None:
    """A list of names has no room for additions, so it never gives the verdict that they lead to."""
    verdict = statement["verdict"]
    return "amended" if verdict in (*PROVED, "assumed") and is_amended(statement) else verdict


def is_amended(statement: StatementRecord) -> bool:
    return bool(statement["added"]) or statement["repaired"]


def is_latex(statement: StatementRecord) -> bool:
    """A LaTeX paper is many separate claims, and has no printed proof apart from them."""
    return statement["file"].lower().endswith(".tex")


def in_words(statement: StatementRecord) -> bool:
    """Whether some part of what it claims has no formula."""
    return any(step["role"] == "claim" and step["printed"] is None for step in statement["steps"])


def is_argued(statement: StatementRecord) -> bool:
    """Whether a claim in words comes with an argument, and is not simply quoted."""
    has_steps = any(step["role"] in ("step", "support") or step["rests_on"] for step in statement["steps"])
    return in_words(statement) and has_steps


def names(statements: list[StatementRecord]) -> str:
    """'Lemmas 8 and 9; Fact 30'."""
    groups: dict[str, list[StatementRecord]] = {}
    for statement in statements:
        numbered = statement["name"] == f"{capital(statement['kind'])} {statement['number']}"
        groups.setdefault(statement["kind"] if numbered else "", []).append(statement)
    parts = []
    for kind, group in groups.items():
        if kind and len(group) > 1:
            plural = kind[:-1] + "ies" if kind.endswith("y") else kind + "s"
            parts.append(f"{capital(plural)} {listed(one['number'] for one in group)}")
        else:
            parts.extend(one["name"] for one in group)
    return "; ".join(parts)


def given(owner: Mapping[str, Any], record: Record, limit: int | None = 3) -> list[str]:
    """What a result takes on trust, by name. A statement that is assumed as a whole stands for its steps."""
    whole = {one["id"]: one["name"] for one in record["statements"] if one["number"] and one["verdict"] == "assumed"}
    found = [whole.get(record["assumptions"][name]["statement"], name) for name in trusted(owner)]
    return shortened(list(dict.fromkeys(found)), limit)


def conditions(forced: list[ForcedThreshold]) -> Phrase:
    return join((one["threshold"]["condition"] for one in forced), last=" and ")


def start(statement: StatementRecord) -> Phrase:
    """'for k >= 2'. A threshold that we added is among the additions instead."""
    own = [one for one in statement["thresholds"] if one["threshold"]["condition"]["text"] not in statement["added"]]
    return ["for ", *conditions(own)] if own and statement["verdict"] in PROVED else []


def with_additions(owner: StatementRecord) -> Phrase:
    noun = "hypothesis" if len(owner["added"]) == 1 else "hypotheses"
    return [f"with the added {noun} (", *additions(owner), ")"] if owner["added"] else []


def amendment(statement: StatementRecord) -> Phrase:
    return join(["once repaired" if statement["repaired"] else "", with_additions(statement)], " and ")


def result(statement: StatementRecord, record: Record, limit: int | None = 3) -> Phrase:
    """The statement's last verdict, with its threshold and with all that was changed to reach it."""
    verdict = statement["verdict"]
    if verdict is None:
        return ["no claim to check"]
    words = _verdict(verdict, statement, statement, record, limit)
    return join([join([words, start(statement)], ", " if verdict == "conditional" else " "), amendment(statement)])


def as_printed(statement: StatementRecord, record: Record, limit: int | None = 3) -> Phrase:
    if not is_amended(statement) or statement["as_printed"] is None:
        return result(statement, record, limit)
    return [_verdict(statement["as_printed"], statement, statement["printed_trust"], record, limit)]


def _verdict(verdict: str, statement: StatementRecord, trust: Trust, record: Record, limit: int | None) -> str:
    if verdict == "checked":
        return STANDINGS[verdict]
    if verdict == "assumed" and is_argued(statement):
        return "argued in words"
    return verdict_words(verdict, given(trust, record, limit), None)


def proof_fate(statement: StatementRecord) -> Phrase:
    """Completes 'its printed proof ...'."""
    fate, steps = statement["proof"], [step for step in statement["steps"] if step["role"] == "step"]
    if fate in ("none", "in words"):
        return ["is not transcribed" if fate == "none" else "is in words, and is assumed"]
    if fate == "broken":
        failing = sum(step["final"] in ("refuted", "undefined", "vacuous") for step in steps)
        return [f"has {count(failing, 'failing line') if failing else 'a failing line'} with no proved repair"]
    if fate == "astray":
        return ["has a chain whose directions disagree, and which supports nothing"]
    if fate == "incomplete":
        unproved = sum(step["final"] in ("checked", "undecided") for step in steps)
        return [f"has {count(unproved, 'line') if unproved else 'lines'} not proved"]
    # Where the claim itself is in words, only the proof's arithmetic was checked.
    words: Phrase = ["holds in its formulas" if in_words(statement) else "holds"]
    if statement["proof_thresholds"]:
        words += [" for ", *conditions(statement["proof_thresholds"])]
    repairs = sum(bool(step["amended"] and step["erratum"]) and step["repaired"] for step in steps)
    if fate == "repaired":
        words.append(f" after {count(repairs, 'repair') if repairs else 'repair'}")
    added = dict(pair for step in steps for pair in zip(step["added"], step["added_latex"]))
    if added:
        words += [", ", *with_additions({**statement, "added": list(added), "added_latex": list(added.values())})]
    assumed = {step["id"] for step in steps if step["final"] == "assumed"}.union(*map(trusted, steps))
    if assumed:
        words.append(f", given {count(len(assumed), 'assumption')}")
    return words


def three_results(statement: StatementRecord, record: Record) -> list[tuple[str, Phrase]]:
    if is_latex(statement) or not statement["verdict"]:
        return []
    ours = statement["ours"]
    amended: Phrase = result(statement, record, None) if is_amended(statement) else ["nothing was added"]
    return [
        ("As stated" if ours else "As printed", as_printed(statement, record, None)),
        ("With our repair" if statement["repaired"] else "With additions", amended),
        ("Our proof" if ours else "The printed proof", _fate_alone(statement)),
    ]


def _fate_alone(statement: StatementRecord) -> Phrase:
    return ["no separate proof was checked"] if statement["proof"] == "none" else proof_fate(statement)


def opening(statement: StatementRecord, record: Record) -> Phrase:
    """A statement's result in one sentence."""
    name, verdict = statement["name"], statement["verdict"]
    if is_latex(statement):
        return [f"Of the {count(len(statement['steps']), 'marked relation')} in {name}, {step_tally([statement])}."]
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
        words.append(", and is not proved here")
    if statement["proof"] not in ("none", "in words"):
        words += ["; its proof " if statement["ours"] else "; its printed proof ", *proof_fate(statement)]
    return [*words, "."]


def row(statement: StatementRecord, record: Record) -> Phrase:
    """The result and its range, for a table. An amended result comes after the one as printed."""
    words = result(statement, record)
    if is_amended(statement) and statement["as_printed"] != statement["verdict"]:
        words = [*as_printed(statement, record), " as printed; ", *words]
    found = ranges(statement)
    words = [*words, ". Range: ", *found] if found else words
    return [*words, ". Claimed in words"] if in_words(statement) and not found else words


def ranges(statement: StatementRecord) -> Phrase:
    """The conditions that all its claims share, then those of each one. Thresholds and additions are told elsewhere."""
    each: dict[str, list[Formula]] = {}
    for step in statement["steps"]:
        if step["role"] == "claim" and (version := step["amended"] or step["printed"]):
            found = [one for one in version["domain"] + version["hypotheses"] if one["text"] not in step["added"]]
            if found:
                each[short_id(step["id"], statement)] = found
    shared = [one for one in next(iter(each.values()), []) if all(one in found for found in each.values())]
    distinct = list({tuple(one["text"] for one in found): found for found in each.values()}.values())
    if len(distinct) > _RANGES_SHOWN:
        return join([join(shared), "each claim has its own"], "; ")
    parts = [join(shared)]
    for found in distinct:
        if own := join(one for one in found if one not in shared):
            parts.append([f"({listed((name for name in each if each[name] == found), 2)}) ", *own])
    return join(parts, "; ")


def counts(statement: StatementRecord) -> str:
    numbers = statement["counts"]
    parts = [] if numbers["printed"] is None else [f"{count(numbers['printed'], 'relation')} printed"]
    parts.append(f"{numbers['transcribed']:,} {'read' if is_latex(statement) else 'transcribed'}")
    parts.append(f"{numbers['assumed']:,} assumed")
    parts += [f"{numbers['ours']:,} of our own"] if numbers["ours"] else []
    if numbers["unchecked_displays"]:
        parts.append(f"{count(numbers['unchecked_displays'], 'unmarked display')} not checked")
    return ", ".join(parts)


def step_tally(statements: list[StatementRecord]) -> str:
    """Steps by verdict. One that needed an added hypothesis is never counted as plainly proved."""
    tally = Counter(step_outcome(step) for statement in statements for step in statement["steps"])
    words = {**STANDINGS, "proved": "proved", "amended": "proved with an added hypothesis"}
    return tally_words({words[key]: tally[key] for key in words})


def tally_words(numbers: dict[str, int]) -> str:
    parts = [f"{number:,} {'is' if number == 1 else 'are'} {words}" for words, number in numbers.items() if number]
    if any(", " in part for part in parts[:-1]):
        return plain(join(parts, "; ", "; and "))
    return listed(parts)
