"""What is said about an erratum: the line, the counterexample, the effect and the correction."""

import re
from collections import Counter
from typing import NamedTuple

from verify.report.evidence import failure, legend, readings
from verify.report.extracts import ErratumRow
from verify.report.phrase import Link, Phrase, join
from verify.report.text import capital, count, listed, sentence
from verify.report.view import View, is_latex, names
from verify.run.record import Formula

HEADINGS = {"statement": "Statements that must change", "proof": "Lines that must change", "typo": "Typos"}
NOUNS = {"statement": "In the statement", "proof": "In the proof", "typo": "A typo"}
_COUNTED = {"statement": "misstatement", "proof": "faulty line", "typo": "typo"}


class Row(NamedTuple):
    """`code` is text to copy, which no surface may break or change."""

    label: str
    words: Phrase
    code: str = ""


def heading(severity: str, view: View) -> str:
    """In a LaTeX paper, nothing says which displays are statements."""
    return HEADINGS[severity] if view.results or severity == "typo" else "Findings"


def tally(view: View) -> str:
    found = Counter(_COUNTED[one["severity"]] if view.results else "mistake" for one in view.errata)
    return listed(count(number, noun) for noun, number in found.items())


def place(erratum: ErratumRow, view: View) -> str:
    if is_latex(view.statements[erratum["statement"]]):
        return f"{erratum['file']}, line {erratum['line']}"
    return view.link(erratum["step"]).label


def subject(erratum: ErratumRow, view: View) -> Phrase:
    """The statements that must change, or else the line: a slip in a proof is not laid to its lemma."""
    if is_latex(view.statements[erratum["statement"]]) or not erratum["text"] or erratum["severity"] != "statement":
        return [Link(erratum["step"], place(erratum, view))]
    return names(view.statements[one["statement"]] for one in (erratum, *erratum["also"]))


def entry(erratum: ErratumRow, view: View) -> Phrase:
    """An erratum in a paragraph, for LaTeX, into which no text that was written by hand goes as it is."""
    edit = erratum["suggestion"]
    is_plain = erratum["sides"] and erratum["text"] and not erratum["quote"] and erratum["printed"]
    parts: list[Phrase | str] = [summary(erratum)]
    parts += [failure(erratum["sides"], brief=True)] if is_plain and erratum["sides"] else []
    parts += [_effect(erratum)]
    parts += [["One small edit is proved: ", edit, "."]] if edit else []
    return join([*parts, status(erratum, view) if erratum["replacement_verdict"] else []], " ")


def _effect(erratum: ErratumRow) -> str:
    effect = sentence(erratum["effect"])
    if re.match(r"None\b(?! of)", effect):
        return effect.replace("None", "No effect", 1)
    return effect if erratum["severity"] == "statement" or not effect else f"Effect: {effect}"


def summary(erratum: ErratumRow, brief: bool = False) -> Phrase:
    """The mistake in one piece: in the file's words, or else the line and where it fails."""
    if erratum["text"] or not (erratum["printed"] and erratum["sides"]):
        return [sentence(erratum["text"] or f"This line is {erratum['as_printed']}")]
    return [erratum["printed"], ". ", *failure(erratum["sides"], brief=brief)]


def rows(erratum: ErratumRow, view: View) -> list[Row]:
    """Only the paper's own text is ever called "as printed"."""
    step, printed, sides = view.steps[erratum["step"]], erratum["printed"], erratum["sides"]
    found = [Row("Source", [], step["source_text"])] if "source_text" in step else []
    if erratum["quote"]:
        found.append(Row("As printed", [f"“{erratum['quote']}”"]))
    elif printed:
        label = readings(step, view.homes[step["id"]])[0].label
        label += ", in our symbols" if label == "as printed" and _is_renamed(erratum, view) else ""
        found.append(Row("Read as" if found else capital(label), [printed]))
    if sides:
        is_the_line = printed and not erratum["quote"]
        case: Phrase = [] if is_the_line else [*(f"{note} " for note in step["notes"][:1]), sides["relation"], ". "]
        several = bool(is_the_line) and printed != sides["relation"]
        label = "The proof needs" if step["role"] == "support" and not printed else "Counterexample"
        found.append(Row(label, [*(case[-2:] if step["role"] == "support" else case), *failure(sides, several)]))
        found += [Row("Here", here)] if (here := legend(view.homes[step["id"]], sides["point"])) else []
    found += [Row("Effect", [sentence(erratum["effect"])])] if erratum["effect"] else []
    if suggestion := erratum["suggestion"]:
        words: Phrase = [suggestion, ". This is proved on the same range. Check that it is what the next line needs."]
        found.append(Row("One small edit", words, suggestion["latex"]))
    if erratum["replacement"]:
        found.append(Row("Correction", _correction(erratum, view), erratum["replacement"]))
    return found


def _is_renamed(erratum: ErratumRow, view: View) -> bool:
    """Whether the line is shown with a symbol for which the paper has another notation."""
    used = {*re.findall(r"\w+", erratum["printed"]["text"] if erratum["printed"] else "")}
    used.update(erratum["sides"]["point"] if erratum["sides"] else ())
    return any(one["notation"] and one["name"] in used for one in view.homes[erratum["step"]].get("symbols", ()))


def all_rows(erratum: ErratumRow, view: View) -> list[tuple[ErratumRow, list[Row]]]:
    """For each step of one cause, what the steps before it have not already said."""
    found: list[tuple[ErratumRow, list[Row]]] = []
    for one in (erratum, *erratum["also"]):
        said = [row for _, earlier in found for row in earlier]
        found.append((one, [row for row in rows(one, view) if row not in said]))
    return found


def status(erratum: ErratumRow, view: View) -> Phrase:
    """A correction is called proved only if it is the very formula that was proved."""
    verdict = erratum["replacement_verdict"]
    if verdict is None:
        return ["No machine checked this text."] if erratum["replacement"] else []
    return ["The corrected line is ", *view.verdict(erratum, verdict), "."]


def _correction(erratum: ErratumRow, view: View) -> Phrase:
    latex, amended = erratum["replacement"] or "", view.steps[erratum["step"]]["amended"]
    if erratum["replacement_verdict"] and amended:
        text = amended["formula"]["text"] + (f" ({'; '.join(erratum['added'])})" if erratum["added"] else "")
        return [Formula(text=text, latex=latex), ". ", *status(erratum, view)]
    # Written by hand: a formula, or words with formulas between dollars.
    pieces = re.split(r"\$", latex) if "$" in latex else ["", latex]
    shown: Phrase = [
        Formula(text=piece, latex=piece.replace("mathbbm", "mathbf")) if index % 2 else piece.replace(r"\dots", "…")
        for index, piece in enumerate(pieces)
    ]
    return join([shown, status(erratum, view)], " " if latex.endswith(".") else ". ")
