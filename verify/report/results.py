"""What is said about a statement. Every sentence is made from the record."""

from collections import Counter
from collections.abc import Iterable

from verify.report.evidence import additions, legend, trusted
from verify.report.extracts import severity
from verify.report.phrase import Phrase, join, plain
from verify.report.text import count, listed
from verify.report.view import View, is_latex
from verify.run.record import ForcedThreshold, Formula, StatementRecord, StepRecord, cause_of, step_outcome
from verify.run.status import ESTABLISHED, FAULTS, OPEN

_RANGES_SHOWN = 4  # a row of a LaTeX table cannot break across pages
# The ways in which a statement can end, best first. Every surface takes its words and its colour from here.
STANDINGS = {
    "proved": "proved",
    "conditional": "proved, given cited or assumed facts",
    "argued": "argued in words",
    "assumed": "assumed",
    "amended": "shown only as amended",
    "changed": "must change",
    "checked": "only checked at points",
    "undecided": "undecided",
    "refuted": "refuted",
    "undefined": "undefined at a point",
    "vacuous": "vacuous",
}


def standing(statement: StatementRecord) -> str | None:
    """One word has no room for additions, so it never gives the verdict that they lead to."""
    verdict, printed = statement["verdict"], statement["as_printed"]
    if verdict is None or verdict in FAULTS:
        return verdict
    if printed in FAULTS or any(step["erratum"] and severity(step) == "statement" for step in statement["steps"]):
        return "changed"
    if is_amended(statement) and verdict in (*ESTABLISHED, "assumed"):
        return printed if printed in ESTABLISHED else "amended"
    return "argued" if verdict == "assumed" and _is_argued(statement) else verdict


def predicate(words: str, number: int = 1) -> str:
    return words if words.startswith("must") else f"{'is' if number == 1 else 'are'} {words}"


def is_amended(statement: StatementRecord) -> bool:
    return bool(statement["added"]) or statement["repaired"]


def _in_words(statement: StatementRecord) -> bool:
    """Whether some part of what it claims has no formula."""
    return any(step["role"] == "claim" and step["printed"] is None for step in statement["steps"])


def _is_argued(statement: StatementRecord) -> bool:
    """Whether a claim in words comes with an argument, and is not simply quoted."""
    has_steps = any(step["role"] in ("step", "support") or step["rests_on"] for step in statement["steps"])
    return _in_words(statement) and has_steps


def conditions(forced: list[ForcedThreshold], view: View) -> Phrase:
    """A threshold that comes from our reading of an o(1) is not the paper's, and says so."""
    chosen = any(view.steps[one["step"]]["explicit"] for one in forced)
    words = join((one["threshold"]["condition"] for one in forced), last=" and ")
    return [*words, " (with our choice of the hidden terms)"] if chosen else words


def _last(statement: StatementRecord) -> str:
    return "argued" if statement["verdict"] == "assumed" and _is_argued(statement) else statement["verdict"] or ""


def _short(key: str) -> str:
    return "proved, given" if key == "conditional" else STANDINGS[key]


def _provisos(statement: StatementRecord, view: View) -> Phrase:
    """What goes with the last verdict: its trust and its threshold. One that we added is among the additions."""
    verdict = statement["verdict"]
    words: Phrase = [" ", *view.given(statement, statement)] if verdict == "conditional" else []
    own = [one for one in statement["thresholds"] if one["threshold"]["condition"]["text"] not in statement["added"]]
    if own and verdict in (*ESTABLISHED, "assumed"):
        words += [", for " if words else " for ", *conditions(own, view)]
    return words


def _verdict(statement: StatementRecord, view: View) -> Phrase:
    return [_short(_last(statement)), *_provisos(statement, view)]


def amendment(statement: StatementRecord) -> Phrase:
    noun = "hypothesis" if len(statement["added"]) == 1 else "hypotheses"
    added: Phrase = [f"with the added {noun} ", *additions(statement)] if statement["added"] else []
    return join(["once repaired" if statement["repaired"] else "", added], " and ")


def qualifiers(statement: StatementRecord, view: View) -> Phrase:
    """All that must follow the statement's standing."""
    if not is_amended(statement):
        return _provisos(statement, view) if standing(statement) == _last(statement) else []
    printed = statement["printed_trust"]
    given: Phrase = [" ", *view.given(printed, statement)] if standing(statement) == "conditional" else []
    return [*given, " (", *amendment(statement), ", it is ", *_verdict(statement, view), ")"]


def result(statement: StatementRecord, view: View) -> Phrase:
    return [_short(standing(statement) or ""), *qualifiers(statement, view)]


def opening(statement: StatementRecord, view: View) -> Phrase:
    """A statement's result in one short sentence."""
    name, key = statement["name"], standing(statement)
    if is_latex(statement):
        return [f"Of the {count(len(statement['steps']), 'marked relation')} in {name}, {step_tally([statement])}."]
    subject = name if statement["number"] else "This result of ours" if statement["ours"] else "This"
    if key is None:
        return [f"{subject} {'is a definition' if statement['kind'] == 'definition' else 'makes no claim'}."]
    if key == "changed" and statement["as_printed"] in FAULTS:
        return [f"{subject} must change: as printed, it is {STANDINGS[statement['as_printed'] or '']}."]
    if key == "changed" and statement["added"]:
        return [f"{subject} must change: it needs ", *additions(statement), "."]
    if key == "changed" or is_amended(statement):
        return [f"{subject} {predicate(STANDINGS[key])}."]
    ending = ", and is not proved here." if statement["verdict"] == "assumed" else "."
    return [f"{subject} is ", *_verdict(statement, view), ending]


def details(statement: StatementRecord, view: View) -> list[tuple[str, Phrase]]:
    """What the opening sentence leaves out: the amended result, and the fate of the printed proof."""
    rows: list[tuple[str, Phrase]] = []
    if statement["verdict"] and not is_latex(statement):
        if is_amended(statement):
            rows.append(("As amended", [*_verdict(statement, view), ", ", *amendment(statement)]))
        if statement["proof"] != "none":
            rows.append(("Our proof" if statement["ours"] else "The printed proof", proof_fate(statement, view)))
    return rows


def proof_fate(statement: StatementRecord, view: View) -> Phrase:
    """Completes 'its printed proof ...'."""
    fate, steps = statement["proof"], [step for step in statement["steps"] if step["role"] == "step"]
    if fate in ("none", "in words"):
        return [] if fate == "none" else ["is in words, and was not checked"]
    if fate == "broken":
        return [f"has {count(sum(step['final'] in FAULTS for step in steps), 'failing line')} with no proved repair"]
    if fate == "astray":
        return ["has a chain whose directions disagree, and which supports nothing"]
    if fate == "incomplete":
        return [f"has {count(sum(step['final'] in OPEN for step in steps), 'line')} not proved"]
    assumed = sum(step["final"] == "assumed" for step in steps)
    words: Phrase = ["holds in its formulas" if _in_words(statement) else "holds"]
    if statement["proof_thresholds"]:
        words += [" for ", *conditions(statement["proof_thresholds"], view)]
    mended = [step for step in steps if step["erratum"] or (step["repaired"] and not step["chain"])]
    if mended or fate == "repaired":
        words.append(f" after {count(len(set(map(cause_of, mended))) or 1, 'correction')}")
    if added := dict(pair for step in steps for pair in zip(step["added"], step["added_latex"])):
        words += [", with ", *additions({"added": list(added), "added_latex": list(added.values())}), " added"]
    if assumed:
        words.append(f"; {assumed} of its {len(steps)} steps {predicate('assumed', assumed)}")
    elif any(map(trusted, steps)):
        words.append(", given cited or assumed facts")
    return [*words, "; its words were not checked"] if _in_words(statement) and not assumed else words


def aside(statement: StatementRecord) -> list[str]:
    """The assumed lines of its printed proof on which its verdict does not rest."""
    needed = trusted(statement)
    steps = [step for step in statement["steps"] if step["role"] == "step" and step["final"] == "assumed"]
    return [step["id"] for step in steps if step["id"] not in needed and statement["verdict"] in ESTABLISHED]


def setting(steps: Iterable[StepRecord]) -> list[Phrase]:
    """The conditions that the paper gives elsewhere, by the place where it does."""
    places: dict[str, dict[str, Formula | str]] = {}
    for one in (one for step in steps for one in step.get("setting", ())):
        shown = Formula(text=one["text"], latex=one["latex"]) if one["latex"] else one["text"]
        places.setdefault(one["place"], {})[one["text"]] = shown
    return [[*join(found.values(), last=" and "), f", from {place}"] for place, found in places.items()]


def ranges(statement: StatementRecord) -> Phrase:
    """The conditions that all its claims share, then those of each one. Thresholds and additions are told elsewhere."""
    each: list[tuple[str, list[Formula]]] = []
    for step in statement["steps"]:
        if step["role"] == "claim" and (version := step["amended"] or step["printed"]):
            found = [one for one in version["domain"] + version["hypotheses"] if one["text"] not in step["added"]]
            each += [(step["place"].rpartition(", ")[2], found)] if found else []
    shared = [one for one in (each[0][1] if each else []) if all(one in found for _, found in each)]
    if len(each) > _RANGES_SHOWN and any(found != shared for _, found in each):
        return join([join(shared), "each claim has its own range"], "; ")
    parts: list[Phrase] = []
    for (label, found), (_, before) in zip(each, [("", shared), *each]):
        is_more = bool(parts) and all(one in found for one in before)
        if words := join(one for one in found if one not in (before if is_more else shared)):
            parts.append(["also " if is_more else "", *words, f" ({label})" if label else ""])
    here = legend(statement, {word for _, found in each for one in found for word in one["text"].split()})
    return join([join(shared), *parts, ["here ", *here] if here else ""], "; ")


def counts(statement: StatementRecord) -> str:
    numbers = statement["counts"]
    parts = [] if numbers["printed"] is None else [f"{count(numbers['printed'], 'relation')} printed"]
    parts.append(f"{numbers['transcribed']:,} {'read' if is_latex(statement) else 'transcribed'} as formulas")
    parts.append(f"{numbers['assumed']:,} assumed")
    parts += [f"{numbers['ours']:,} of our own"] if numbers["ours"] else []
    return ", ".join(parts)


def step_tally(statements: list[StatementRecord]) -> str:
    """Steps by verdict. One that needed an added hypothesis is never counted as plainly proved."""
    tally = Counter(step_outcome(step) for statement in statements for step in statement["steps"])
    words = {**STANDINGS, "amended": "proved with an added hypothesis"}
    return tally_words({words[key]: tally[key] for key in words})


def tally_words(numbers: dict[str, int]) -> str:
    parts = [f"{number:,} {predicate(words, number)}" for words, number in numbers.items() if number]
    if any(", " in part for part in parts[:-1]):
        return plain(join(parts, "; ", "; and "))
    return listed(parts)
