"""What the Python interface returns: frozen results that display themselves and have no truth value."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields
from html import escape
from types import MappingProxyType
from typing import Any, NoReturn

from verify.report.evidence import both_sides, number, trusted, verdict_words
from verify.report.phrase import plain
from verify.report.plain import Rows, answer_rows, field_rows, formulas_read, table
from verify.report.text import point_text, printable
from verify.run.record import AnswerRecord, Formula, Record, StepRecord, Verdict, VersionRecord, steps_of, versions_of


@dataclass(frozen=True)
class _Result:
    """`if prove(...)` would pass for a refuted claim too, so it raises."""

    def __bool__(self) -> NoReturn:
        raise TypeError("a result is neither true nor false; test one of its fields, as in `.verdict == 'proved'`")

    def _rows(self) -> Rows:
        return field_rows({entry.name: getattr(self, entry.name) for entry in fields(self) if entry.repr})

    def __str__(self) -> str:
        return table(self._rows())

    def _repr_html_(self) -> str:
        return _html_table((label, _text(text)) for label, text in self._rows())


def _text(text: str) -> str:
    return escape(printable(text))


def _math(formulas: Iterable[Formula]) -> str:
    from verify.report.mathml import to_mathml

    return ", ".join(to_mathml(formula["latex"], formula["text"]) for formula in formulas)


def _html_table(rows: Iterable[tuple[str, ...]]) -> str:
    """Each row is a label, and cells of HTML."""
    lines = [
        f'<tr><th style="text-align:left">{_text(label)}</th>'
        + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells)
        for label, *cells in rows
        if any(cells)
    ]
    # The classes keep a notebook's MathJax from reading dollar signs in a user's words as TeX.
    return f'<table class="tex2jax_ignore mathjax_ignore">{"</tr>".join(lines)}</tr></table>'


def _frozen(point: Mapping[str, str] | None) -> Mapping[str, str] | None:
    return None if point is None else MappingProxyType(dict(point))


@dataclass(frozen=True)
class ClaimResult(_Result):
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

    def __reduce__(self) -> tuple[Any, ...]:
        """A frozen mapping cannot be pickled, and a pool's worker must send its result back."""
        return self.of, (self.data,)

    def _rows(self) -> Rows:
        return answer_rows(self.data)

    def _repr_html_(self) -> str:
        read = formulas_read(self.data)
        return _html_table(
            (label, _math(read[label]) if label in read else _text(text)) for label, text in self._rows()
        )

    def _repr_latex_(self) -> str:
        threshold, sides = self.data.get("threshold_detail"), self.data.get("sides")
        read = formulas_read(self.data) | {"once": [threshold["condition"]] if threshold else []}
        parts = [
            ("" if label == "claim" else rf"\quad\text{{{label} }} ") + r",\ ".join(each["latex"] for each in formulas)
            for label, formulas in read.items()
            if formulas
        ]
        where = rf"\text{{ at }} {sides['point_latex']}" if sides and sides["point"] else ""
        return rf"${' '.join(parts)} \qquad \textbf{{{self.verdict}}}{where}$"


@dataclass(frozen=True)
class StepResult(_Result):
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

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self.data,)

    @property
    def summary(self) -> str:
        """The verdict as printed and as amended, each with its conditions, in one line."""
        changes = [*(["repaired"] if self.data["repaired"] else []), *(f"with {added}" for added in self.added)]
        verdicts = f"; {', '.join(changes)}: ".join(map(_outcome, versions_of(self.data)))
        return ". ".join(
            filter(None, (verdicts or ", ".join([self.verdict, *changes]), " ".join(self.data["caveats"])))
        )


def _outcome(version: VersionRecord) -> str:
    words = verdict_words(version["verdict"], trusted(version), None)
    if threshold := version["threshold"]:
        words += f" for {threshold['condition']['text']}"
    if sides := version["sides"]:
        words += f" at {point_text(sides['point']) or '(no variables)'}: {plain(both_sides(sides))}"
    return words + (f" ({version['stuck']['advice']})" if version["stuck"] else "")


@dataclass(frozen=True)
class CheckResult(_Result):
    """`exit_status` is that of `verify check`, and `data` its record. `remarks` are on the folder of reports."""

    exit_status: int
    problems: tuple[str, ...]
    unchecked_displays: int
    remarks: tuple[str, ...]
    steps: Mapping[str, StepResult] = field(repr=False)
    data: Record = field(repr=False, compare=False)

    @classmethod
    def of(cls, data: Record, remarks: Iterable[str] = ()) -> CheckResult:
        steps = {step["id"]: StepResult.of(step) for step in steps_of(data["statements"])}
        problems = tuple(f"{problem['where']}: {problem['message']}" for problem in data["problems"])
        unchecked = sum(statement["counts"]["unchecked_displays"] for statement in data["statements"])
        return cls(data["exit_status"], problems, unchecked, tuple(remarks), MappingProxyType(steps), data)

    def __reduce__(self) -> tuple[Any, ...]:
        return self.of, (self.data, self.remarks)

    def _remarks(self) -> Rows:
        rows = [("problem", each) for each in self.problems]
        rows.append(("not checked", f"unmarked displays: {self.unchecked_displays}" if self.unchecked_displays else ""))
        return rows + [("folder", each) for each in self.remarks]

    def _rows(self) -> Rows:
        return [(name, step.summary) for name, step in self.steps.items()] + self._remarks()

    def _repr_html_(self) -> str:
        def stated(step: StepRecord) -> str:
            if (version := step["printed"]) is None:
                return _text(step["words"] or "")
            domain = _math([*version["domain"], *version["hypotheses"]])
            return _math([version["formula"]]) + (domain and f"<br>for {domain}")

        rows = [(name, stated(step.data), _text(step.summary)) for name, step in self.steps.items()]
        return _html_table([*rows, *((label, _text(text)) for label, text in self._remarks())])


@dataclass(frozen=True)
class ScanResult(_Result):
    """`exit_status` and `summary` are those of `verify scan`, and `data` its JSON. The likeliest suspect is first."""

    exit_status: int
    summary: str
    remarks: tuple[str, ...]
    links: tuple[Mapping[str, Any], ...]
    suspects: tuple[Mapping[str, Any], ...]
    data: Mapping[str, Any]

    def __repr__(self) -> str:
        return self.summary

    __str__ = __repr__

    def _repr_html_(self) -> str:
        return f'<pre class="tex2jax_ignore mathjax_ignore">{escape(self.summary)}</pre>'


@dataclass(frozen=True)
class Quantity(_Result):
    """One of the paper's quantities. Each field of `data`, which its command prints with --json, is an attribute."""

    name: str
    data: Mapping[str, Any] = field(hash=False)

    def __getattr__(self, key: str) -> Any:
        if key == "data" or key not in self.data:
            raise AttributeError(key)
        return self.data[key]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.data]

    def _rows(self) -> Rows:
        return field_rows(self.data)

    def _repr_latex_(self) -> str:
        headings = {
            "theta": {"value": r"\theta_k \approx"},
            "hermite": {"value": r"\approx"},
            "weight": {"value": r"\text{weight }", "bound": r",\quad \text{bound }"},
            "resilience": {"alpha": r"\alpha ="},
        }
        parts = [self.data.get("latex", "")]
        for key, heading in headings[self.name].items():
            if shown := number(self.data[key] or ""):
                parts += [heading, rf"\text{{{shown}}}" if isinstance(shown, str) else shown["latex"]]
        return f"${' '.join(parts).strip()}$"
