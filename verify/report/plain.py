"""Answers to single questions, as labelled rows. It loads no library, so that `prove` starts fast."""

from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING

from verify.report.text import point_text, printable

if TYPE_CHECKING:
    from verify.run.record import AnswerRecord, Evaluation, Formula

# A row with no text is left out.
Rows = list[tuple[str, str]]

_STATUS = {
    "holds": "holds at this point",
    "fails": "fails at this point",
    "undefined": "has no value at this point",
    "outside": "this point is outside the domain",
    "unknown": "could not be decided at this point",
}


def table(rows: Iterable[tuple[str, str]]) -> str:
    shown = [(printable(label), printable(text)) for label, text in rows if text]
    width = max((len(label) for label, _ in shown), default=0)
    return "\n".join(f"{label:<{width}}  {text}" for label, text in shown)


def formulas_read(answer: "AnswerRecord") -> dict[str, list["Formula"]]:
    return {"claim": [answer["claim"]], "for": answer["domain"], "assuming": answer["hypotheses"]}


def answer_rows(answer: "AnswerRecord") -> Rows:
    """What was read, the verdict, and the reason for it."""
    rows = [(label, _listed(formulas)) for label, formulas in formulas_read(answer).items()]
    if threshold := answer.get("threshold_detail"):
        least = "the least" if threshold["least"] else "not shown to be the least"
        rows.append(("verdict", f"{answer['verdict']} for {threshold['condition']['text']}"))
        rows.append(("threshold", f"{threshold['value']} ({least})"))
    else:
        rows.append(("verdict", answer["verdict"]))
    rows.append(("constant", answer.get("constant", "")))
    if sides := answer.get("sides") or answer.get("fails_at"):
        rows.append(("witness" if "sides" in answer else "fails at", point_text(sides["point"]) or "(no variables)"))
        rows.append(("in", sides["relation"]["text"] if sides["relation"] != answer["claim"] else ""))
        rows += [("left", sides["left"] or ""), ("right", sides["right"] or ""), ("reason", sides["reason"])]
    if stuck := answer.get("stuck"):
        rows += [("stuck", stuck["region"]), ("advice", stuck["advice"])]
    return rows + [("" if index else "proof", line) for index, line in enumerate(answer["explanation"])]


def evaluation_rows(result: "Evaluation") -> Rows:
    """Both sides of a step at one point, as printed and as amended."""
    rows = [("step", result["step"]), ("at", point_text(result["point"]))]
    for version in result["versions"]:
        large = f" (claimed only for large {version['large']})" if version["large"] else ""
        rows.append((f"as {version['version']}", _STATUS[version["status"]] + large))
        rows.append(("  for", _listed(version["domain"])))
        for relation in version["relations"]:
            rows.append(("  relation", f"{relation['relation']['text']}   [{relation['truth']}]"))
            rows += [("  left", relation["left"] or ""), ("  right", relation["right"] or "")]
            rows.append(("  reason", relation["reason"]))
    return rows


def field_rows(fields: Mapping[str, object]) -> Rows:
    """A flat result, a field a row."""
    return [(name.replace("_", " "), _field(value)) for name, value in fields.items()]


def _field(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return "" if value is None else str(value)


def _listed(formulas: Iterable["Formula"]) -> str:
    return ", ".join(formula["text"] for formula in formulas)
