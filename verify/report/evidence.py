"""What is said about one step: its readings, their verdicts, and the evidence for each."""

import re
from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

from verify.report.phrase import Phrase, join
from verify.report.text import count, listed, point_text, sentence
from verify.run.record import (
    FEWEST_FLOATS,
    Formula,
    GridRecord,
    PointText,
    Sides,
    StatementRecord,
    StepRecord,
    StuckRecord,
    ThresholdRecord,
    VersionRecord,
)

MEANINGS = {
    "proved": "it holds on the whole stated range; a small kernel checked the derivation, and no sampling is involved",
    "conditional": "the same, provided that the named facts are true; they are cited or assumed, and not proved here",
    "argued": "no machine checked the argument: its steps in words are marked assumed, and its formulas have verdicts",
    "assumed": "it is taken on trust: cited, or in words",
    "amended": "it was not shown as printed, but only with an added hypothesis or a repair",
    "changed": "the statement itself is false as printed or lacks a hypothesis; its erratum has the correction",
    "checked": "it holds rigorously at the points tried; nothing is said about others",
    "refuted": "it fails at the given exact point of its range",
    "undefined": "a side has no real value at the given point of its range",
    "vacuous": "no point meets the hypotheses",
    "undecided": "neither a proof nor a counterexample was found",
}
_LONG_NUMBER = re.compile(r"(?<![\d.])(\d)(\d{20,})(?:\.\d+)?")


class LabelledVersion(NamedTuple):
    label: str
    version: VersionRecord
    amended: bool


def trusted(owner: Mapping[str, Any]) -> list[str]:
    """The ids of all that a step, a statement or a row about one takes on trust: citations first."""
    return [*owner["cites"], *owner["assumes"]]


def verdict_words(verdict: str, given: Sequence[str] = (), limit: int | None = 3) -> str:
    """A verdict as it is always shown: `conditional` never goes without what it is given."""
    if verdict != "conditional":
        return verdict
    return f"proved, given {listed(given, limit)}"


def is_ours(step: StepRecord, statement: StatementRecord) -> bool:
    return step["role"] == "support" or (statement["ours"] and step["role"] != "cited")


def readings(step: StepRecord, statement: StatementRecord) -> list[LabelledVersion]:
    found = []
    if step["printed"]:
        stated = is_ours(step, statement) or step["role"] == "cited" or "quote" in (step["erratum"] or {})
        found.append(LabelledVersion("as stated" if stated else "as printed", step["printed"], False))
    if step["amended"]:
        repair = "after the repair above" if step["chain"] and not step["erratum"] else "repaired"
        changes = ([repair] if step["repaired"] else []) + (["with additions"] if step["added"] else [])
        found.append(LabelledVersion(", ".join(changes) or "amended", step["amended"], True))
    return found


def additions(owner: Mapping[str, Any]) -> Phrase:
    pairs = zip(owner["added"], owner["added_latex"], strict=True)
    return join((Formula(text=text, latex=latex) if latex else text for text, latex in pairs), last=" and ")


def domain(version: VersionRecord) -> Phrase:
    large = f"sufficiently large {version['large']}" if version["large"] else ""
    return join([*version["domain"], *version["hypotheses"], large])


def legend(statement: StatementRecord, names: Container[str]) -> Phrase:
    """Those of the variables that stand for something in the paper's own notation."""
    return join(
        Formula(text=f"{one['name']} is {one['meaning']}", latex=f"{one['symbol']['latex']} = {one['notation']}")
        for one in statement.get("symbols", ())
        if one["notation"] and one["name"] in names
    )


def number(text: str) -> Formula | str:
    """A decimal or a fraction with its digits untouched. Anything else stays words."""
    match = re.fullmatch(r"(-?[\d.]+(?:/\d+)?)(?:e\+?(-?)0*(\d+))?", text)
    if not match:
        return text
    digits, sign, power = match.groups()
    return Formula(text=text, latex=digits if power is None else rf"{digits} \times 10^{{{sign}{power}}}")


def where(sides: Sides) -> Phrase:
    """A number beside a threshold may have a thousand digits; report.json has them all."""
    exact = point_text(sides["point"])
    point = Formula(text=abridged(exact), latex=abridged(sides["point_latex"], r"{{{}\times 10^{{{}}}}}"))
    return [" at " if point["text"] == exact else " at about ", point] if exact else []


def abridged(text: str, form: str = "{}e{}") -> str:
    return _LONG_NUMBER.sub(lambda run: form.format(f"{run[1]}.{run[2][:2]}", len(run[2])), text)


def both_sides(sides: Sides) -> Phrase:
    if sides["left"] is None or sides["right"] is None:
        return [sides["reason"] or "a side has no value"]
    return ["the left side is ", number(sides["left"]), " and the right side is ", number(sides["right"])]


def failure(sides: Sides, several: bool = False, brief: bool = False) -> Phrase:
    """With `several` relations in the step, it names the one that fails."""
    verb = "Fails" if sides["left"] is not None and sides["right"] is not None else "Has no value"
    which: Phrase = ["in ", sides["relation"], ", "] if several else []
    verb = verb if sides["point"] else f"This {verb.lower()}"
    return [verb, *where(sides), *([] if brief else [": ", *which, *both_sides(sides)]), "."]


def threshold_words(threshold: ThresholdRecord) -> Phrase:
    rounded = ", rounded up" if threshold["value"] not in threshold["condition"]["text"] else ""
    kind = "the least threshold" if threshold["least"] else "perhaps not the least threshold"
    return ["Holds for ", threshold["condition"], f" ({kind}{rounded})."]


def stuck_words(stuck: StuckRecord) -> Phrase:
    region = f"No proof was found: {stuck['region']}" if stuck["region"] else "No proof was found"
    return [" ".join(filter(None, (sentence(region), stuck["advice"] and sentence(f"Advice: {stuck['advice']}"))))]


def findings(version: VersionRecord) -> list[Phrase]:
    """The witness, the threshold, or where the search stuck."""
    found, several = [], len(version["relations"]) > 1
    if version["sides"]:
        found.append(failure(version["sides"], several))
    if version["verdict"] == "vacuous":
        found.append(["No point meets the hypotheses."])
    if version["threshold"]:
        found.append(threshold_words(version["threshold"]))
    if "constant" in version:
        found.append(["The constant ", version["constant"], " serves."])
    if version["stuck"] and version["verdict"] != "assumed":
        found.append(stuck_words(version["stuck"]))
    return found


def below(version: VersionRecord) -> Phrase:
    """A failure short of the threshold refutes nothing."""
    return ["Short of large values, it fails", *where(version["fails_at"]), "."] if version["fails_at"] else []


def sampling(version: VersionRecord) -> str:
    """What was tried at points. It is never the reason for a `proved`."""
    parts = []
    if (grid := version["grid"]) and (grid["points"] or grid["undecided"]):
        parts.append(_grid_words(grid))
    if (below := version["grid_below"]) and below["points"]:
        parts.append(f"Below the threshold: {count(below['points'], 'point')}.")
    if (floats := version["floats"]) and (floats["evaluated"] or floats["unevaluable"] or floats["too_few"]):
        extras = [f"{floats['below_threshold']:,} of them below the threshold"] if floats["below_threshold"] else []
        extras += [count(floats["violations"], "violation")] if floats["violations"] else []
        extras += [count(floats["disagreements"], "disagreement")] if floats["disagreements"] else []
        extras += [f"{floats['unevaluable']:,} more could not be evaluated"] if floats["unevaluable"] else []
        parts.append(f"Floats: {', '.join([count(floats['evaluated'], 'sample'), *extras])}.")
        parts += [f"That is fewer than the {FEWEST_FLOATS:,} of a full cross-check."] if floats["too_few"] else []
    return " ".join(parts)


def _grid_words(grid: GridRecord) -> str:
    words = f"Grid: {count(grid['points'], 'point')}"
    words += f", {count(grid['ties'], 'exact tie')}" if grid["ties"] else ""
    words += f", {grid['undecided']:,} undecided" if grid["undecided"] else ""
    if grid["failure"]:
        words += f"; fails at {_brief(grid['failure'])}"
    elif grid["margin"] is not None:
        words += f"; tightest margin {grid['margin']}" + (f" at {_brief(grid['at'])}" if grid["at"] else "")
    return words + "."


def _brief(point: PointText) -> str:
    return abridged(point_text(point))
