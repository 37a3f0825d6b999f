"""Answers to single questions, printed with the standard library alone so that `prove` starts fast."""

from __future__ import annotations

import sys
from collections.abc import Mapping

from verify.report import evidence
from verify.report.phrase import join, plain
from verify.report.text import printable
from verify.run.record import AnswerRecord, Evaluation

__all__ = ["print_answer", "print_evaluation", "print_fields", "printable"]

_STATUS = {
    "holds": "holds at this point",
    "fails": "fails at this point",
    "undefined": "has no value at this point",
    "outside": "this point is outside the domain",
    "unknown": "could not be decided at this point",
}


def print_answer(answer: AnswerRecord) -> None:
    """What was read, the verdict, and the reason for it."""
    rows = [("claim", answer["claim"]["text"])]
    rows += [("for", plain(join(answer["domain"]))), ("assuming", plain(join(answer["hypotheses"])))]
    verdict, detail = evidence.verdict_words(answer["verdict"]), answer.get("threshold_detail")
    rows.append(("verdict", f"{verdict} for {detail['condition']['text']}" if detail else verdict))
    if "threshold" in answer:
        least = "the least" if answer.get("least") else "not shown to be the least"
        rows.append(("threshold", f"{answer['threshold']} ({least})"))
    rows.append(("constant", answer.get("constant", "")))
    for label, sides in (("witness", answer.get("sides")), ("fails at", answer.get("fails_at"))):
        if sides:
            rows.append((label, evidence.point_text(sides["point"]) or "(no variables)"))
            rows += [("in", sides["relation"]["text"])] if sides["relation"] != answer["claim"] else []
            rows += [("left", sides["left"] or ""), ("right", sides["right"] or ""), ("reason", sides["reason"])]
    if answer.get("witness") and not answer.get("sides"):
        rows.append(("witness", evidence.point_text(answer["witness"])))
    if stuck := answer.get("stuck"):
        rows += [("stuck", stuck["region"]), ("advice", stuck["advice"])]
    rows += [("" if index else "proof", line) for index, line in enumerate(answer["explanation"])]
    _print_rows(rows)


def print_evaluation(result: Evaluation) -> None:
    """Both sides of a step at one point, as printed and as amended."""
    rows = [("step", result["step"]), ("at", evidence.point_text(result["point"]))]
    for version in result["versions"]:
        large = f" (claimed only for large {version['large']})" if version["large"] else ""
        rows.append((f"as {version['version']}", _STATUS[version["status"]] + large))
        rows.append(("  for", plain(join(version["domain"]))))
        for relation in version["relations"]:
            rows.append(("  relation", f"{relation['relation']['text']}   [{relation['truth']}]"))
            rows += [("  left", relation["left"] or ""), ("  right", relation["right"] or "")]
            rows.append(("  reason", relation["reason"]))
    _print_rows(rows)


def print_fields(fields: Mapping[str, object]) -> None:
    """A flat result, a field a line. Empty fields are left out."""
    _print_rows([(name.replace("_", " "), _field(value)) for name, value in fields.items()])


def encodable(text: str) -> str:
    """With whatever standard output's encoding lacks spelt out, so that no title can crash a report."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    return text.encode(encoding, "backslashreplace").decode(encoding)


def _field(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        return ", ".join(f"{name}: {_field(item)}" for name, item in value.items())
    if isinstance(value, list | tuple):
        return "; ".join(map(_field, value))
    return "" if value is None else str(value)


def _print_rows(rows: list[tuple[str, str]]) -> None:
    rows = [(printable(label), printable(text)) for label, text in rows if text]
    width = max((len(label) for label, _ in rows), default=0)
    for label, text in rows:
        print(encodable(f"{label:<{width}}  {text}"))
