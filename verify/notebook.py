"""What the Python interface returns: frozen results that display themselves and have no truth value."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from html import escape
from types import MappingProxyType
from typing import Any, NoReturn

from verify.report.evidence import trusted
from verify.report.text import printable
from verify.run.record import AnswerRecord, Formula, Record, Sides, StepRecord, Verdict


class Result:
    """`if prove(...)` would pass for a refuted claim too, so it raises."""

    def __bool__(self) -> NoReturn:
        raise TypeError("a result is neither true nor false; test one of its fields, as in `.verdict == 'proved'`")

    def _rows(self) -> list[tuple[str, str]]:
        return [(entry.name, str(getattr(self, entry.name))) for entry in fields(self) if entry.repr]  # type: ignore[arg-type]

    def __str__(self) -> str:
        rows = [(printable(label), printable(text)) for label, text in self._rows() if text not in ("", "None")]
        width = max((len(label) for label, _ in rows), default=0)
        return "\n".join(f"{label:<{width}}  {text}" for label, text in rows)

    def _repr_html_(self) -> str:
        return _table([(_text(label), _text(text)) for label, text in self._rows() if text not in ("", "None")])


def _text(text: str) -> str:
    return escape(printable(text))


def _table(rows: Iterable[tuple[str, ...]]) -> str:
    # The classes keep a notebook's MathJax from reading dollar signs in a user's words as TeX.
    cells = "".join(
        f'<tr><th style="text-align:left">{label}</th>'
        + "".join(f'<td style="text-align:left">{cell}</td>' for cell in rest)
        + "</tr>"
        for label, *rest in rows
    )
    return f'<table class="tex2jax_ignore mathjax_ignore">{cells}</table>'


def _math(formula: Formula) -> str:
    from verify.report.mathml import to_mathml

    return str(to_mathml(formula["latex"], formula["text"]))


def _point(point: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items()) or "(no variables)"


def _failure(sides: Sides) -> str:
    return f"{_point(sides['point'])}: " + (sides["reason"] or f"left {sides['left']}, right {sides['right']}")


def _frozen(point: Mapping[str, str] | None) -> Mapping[str, str] | None:
    return None if point is None else MappingProxyType(dict(point))


@dataclass(frozen=True)
class ClaimResult(Result):
    """With a `threshold`, the verdict holds from that value on. `data` is what the command prints with --json."""

    claim: str
    verdict: Verdict
    witness: Mapping[str, str] | None
    threshold: str | None
    least: bool | None
    data: AnswerRecord = field(repr=False, compare=False)

    @property
    def constant(self) -> str | None:
        """A value that serves for the constant of a proved O."""
        return self.data.get("constant")

    @classmethod
    def of(cls, data: AnswerRecord) -> ClaimResult:
        witness = _frozen(data.get("witness"))
        return cls(data["claim"]["text"], data["verdict"], witness, data.get("threshold"), data.get("least"), data)

    def _formulas(self) -> list[tuple[str, list[Formula]]]:
        rows = [("claim", [self.data["claim"]]), ("for", self.data["domain"]), ("assuming", self.data["hypotheses"])]
        if detail := self.data.get("threshold_detail"):
            rows.append(("once", [detail["condition"]]))
        return [(label, formulas) for label, formulas in rows if formulas]

    def _findings(self) -> list[tuple[str, str]]:
        rows: list[tuple[str, str]] = [("verdict", self.verdict)]
        if self.threshold is not None:
            rows.append(("threshold", f"{self.threshold} ({'the least' if self.least else 'not shown to be least'})"))
        rows += [("constant", self.constant)] if self.constant else []
        for label, sides in (("witness", self.data.get("sides")), ("fails at", self.data.get("fails_at"))):
            rows += [(label, _failure(sides))] if sides else []
        if stuck := self.data.get("stuck"):
            rows += [("stuck", stuck["region"]), ("advice", stuck["advice"])]
        return rows + [("" if index else "proof", line) for index, line in enumerate(self.data["explanation"])]

    def _rows(self) -> list[tuple[str, str]]:
        read = [(label, ", ".join(formula["text"] for formula in formulas)) for label, formulas in self._formulas()]
        return read + self._findings()

    def _repr_html_(self) -> str:
        read = [(label, ", ".join(map(_math, formulas))) for label, formulas in self._formulas()]
        return _table([*read, *((label, _text(text)) for label, text in self._findings())])

    def _repr_latex_(self) -> str:
        parts = [
            ("" if label == "claim" else rf"\quad\text{{{label} }} ") + r",\ ".join(each["latex"] for each in formulas)
            for label, formulas in self._formulas()
        ]
        sides = self.data.get("sides")
        where = rf"\text{{ at }} {sides['point_latex']}" if sides and sides["point"] else ""
        return rf"${' '.join(parts)} \qquad \textbf{{{self.verdict}}}{where}$"


@dataclass(frozen=True)
class StepResult(Result):
    """`verdict` takes the hypotheses in `added` but no repair; `final` takes both. `given` is what it rests on."""

    id: str
    file: str
    line: int
    as_printed: Verdict
    added: tuple[str, ...]
    verdict: Verdict
    final: Verdict
    given: tuple[str, ...]
    witness: Mapping[str, str] | None
    threshold: str | None
    as_expected: bool
    data: StepRecord = field(repr=False, compare=False)

    @classmethod
    def of(cls, data: StepRecord) -> StepResult:
        return cls(
            *(data["id"], data["file"], data["line"], data["as_printed"], tuple(data["added"]), data["verdict"]),
            *(data["final"], tuple(trusted(data)), _frozen(data["witness"]), data["threshold"], data["as_expected"]),
            data,
        )

    @property
    def summary(self) -> str:
        """The verdict as printed and as amended, each with its conditions, in one line."""
        parts = []
        changes = [*(["repaired"] if self.data["repaired"] else []), *(f"with {added}" for added in self.added)]
        for prefix, version in (("", self.data["printed"]), (f"{', '.join(changes)}: ", self.data["amended"])):
            if version is not None:
                words = prefix + version["verdict"].replace("conditional", "proved")
                words += f" for {version['threshold']['condition']['text']}" if version["threshold"] else ""
                if version["verdict"] == "conditional":
                    words += f", given {', '.join(trusted(version))}"
                words += f" at {_failure(version['sides'])}" if version["sides"] else ""
                parts.append(words + (f" ({version['stuck']['advice']})" if version["stuck"] else ""))
        verdicts = "; ".join(parts) or ", ".join([self.verdict, *changes])
        return ". ".join(filter(None, (verdicts, " ".join(self.data["caveats"]))))


@dataclass(frozen=True)
class CheckResult(Result):
    """`exit_status` is that of `verify check`, and `data` its record. `remarks` are on the folder of reports."""

    exit_status: int
    problems: tuple[str, ...]
    unchecked_displays: int
    remarks: tuple[str, ...]
    steps: Mapping[str, StepResult] = field(repr=False)
    data: Record = field(repr=False, compare=False)

    @classmethod
    def of(cls, data: Record, remarks: Iterable[str] = ()) -> CheckResult:
        steps = {step["id"]: StepResult.of(step) for statement in data["statements"] for step in statement["steps"]}
        problems = tuple(f"{problem['where']}: {problem['message']}" for problem in data["problems"])
        unchecked = sum(statement["counts"]["unchecked_displays"] for statement in data["statements"])
        return cls(data["exit_status"], problems, unchecked, tuple(remarks), MappingProxyType(steps), data)

    def _remarks(self) -> list[tuple[str, str]]:
        unchecked = [("not checked", f"unmarked displays: {self.unchecked_displays}")] * bool(self.unchecked_displays)
        return [
            *(("problem", each) for each in self.problems),
            *unchecked,
            *(("folder", each) for each in self.remarks),
        ]

    def _rows(self) -> list[tuple[str, str]]:
        return [(name, step.summary) for name, step in self.steps.items()] + self._remarks()

    def _repr_html_(self) -> str:
        def stated(step: StepRecord) -> str:
            if (version := step["printed"]) is None:
                return _text(step["words"] or "")
            domain = ", ".join(map(_math, [*version["domain"], *version["hypotheses"]]))
            return _math(version["formula"]) + (domain and f"<br>for {domain}")

        rows = [(_text(name), stated(step.data), _text(step.summary)) for name, step in self.steps.items()]
        return _table([*rows, *((label, _text(text)) for label, text in self._remarks())])


@dataclass(frozen=True)
class ScanResult:
    """`exit_status` and `summary` are those of `verify scan`, and `data` its JSON. The likeliest suspect is first."""

    exit_status: int
    summary: str
    remarks: tuple[str, ...]
    links: tuple[Mapping[str, Any], ...]
    suspects: tuple[Mapping[str, Any], ...]
    data: Mapping[str, Any]

    def __repr__(self) -> str:
        return self.summary


def _number_latex(number: str) -> str:
    mantissa, _, exponent = number.partition("e")
    plain = mantissa.lstrip("-").replace(".", "").isdigit()
    return rf"{mantissa} \cdot 10^{{{exponent.lstrip('+')}}}" if plain and exponent else rf"\text{{{number}}}"


@dataclass(frozen=True)
class Theta(Result):
    value: str

    def _repr_latex_(self) -> str:
        return rf"$\theta_k \approx {_number_latex(self.value)}$"


@dataclass(frozen=True)
class Coefficient(Result):
    """`exact` is an expression in `theta` that SymPy can read."""

    exact: str
    value: str | None
    latex: str = field(repr=False)

    def _repr_latex_(self) -> str:
        return f"${self.latex}$" if self.value is None else rf"${self.latex} \approx {_number_latex(self.value)}$"


@dataclass(frozen=True)
class Weight(Result):
    """`within` says that the weight is certainly at most Lemma 9's `bound`."""

    value: str
    bound: str
    within: bool

    def _repr_latex_(self) -> str:
        return rf"$\text{{weight }} {_number_latex(self.value)},\quad \text{{bound }} {_number_latex(self.bound)}$"


@dataclass(frozen=True)
class Resilience(Result):
    """`alpha` is rounded up."""

    alpha: str
    summary: str

    def _repr_latex_(self) -> str:
        return rf"$\alpha = {_number_latex(self.alpha)}$"
