"""The HTML pages. Each is one file that needs no script and no network."""

from __future__ import annotations

import re
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from verify.report import evidence, extracts, graph, overview, plots, results, text
from verify.report.mathml import to_mathml
from verify.report.phrase import Phrase, join, lines_of, plain
from verify.run.record import DefinitionRecord, Formula, Record, StatementRecord, VersionRecord

_MARGIN_PLOTS, _MARGIN_PLOTS_A_PAGE = 24, 4  # each costs a tenth of a second
_SHORT = 16  # characters in a formula that certainly fits a phone's line
_NAME = 22  # characters that fit a box of the graph

Draw = Callable[[Mapping[str, Any], str], Markup]


class Figure(NamedTuple):
    title: str
    caption: str
    svg: Markup


def render_pages(record: Record, draw: Draw = plots.draw) -> dict[str, str]:
    environment = _environment(record)
    statements = record["statements"]
    layout = graph.lay_out({statement["id"]: statement["uses"] for statement in statements})
    pages = {"index.html": environment.get_template("index.html").render(layout=layout)}
    page, margins = environment.get_template("statement.html"), _margin_plots(record)
    for index, statement in enumerate(statements):
        curves = [curve for curve in record["curves"].values() if curve.get("statement") == statement["id"]]
        pages[f"{statement['id']}.html"] = page.render(
            statement=statement,
            previous=statements[index - 1] if index else None,
            following=statements[index + 1] if index + 1 < len(statements) else None,
            users=[other["id"] for other in statements if statement["id"] in other["uses"]],
            definitions=_definitions(statement),
            studies=[study for study in record["studies"].values() if study.get("statement") == statement["id"]],
            figures=[_figure(*each, draw) for each in enumerate(curves + margins.get(statement["id"], []))],
        )
    return pages


def _environment(record: Record) -> Environment:
    environment = Environment(
        loader=PackageLoader("verify.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: text.printable(value) if type(value) is str else value,
    )
    targets = {statement["id"]: (statement["name"], _href(statement["id"])) for statement in record["statements"]}
    for statement in record["statements"]:
        targets |= {step["id"]: (step["id"], _href(statement["id"], step["id"])) for step in statement["steps"]}

    def link(identifier: str, label: str | None = None) -> Markup:
        name, href = targets.get(identifier, (identifier, None))
        shown = escape(text.printable(label or name))
        return Markup('<a href="{}">{}</a>').format(href, shown) if href else shown

    environment.globals.update(record=record, evidence=evidence, extracts=extracts, results=results, graph=graph)
    environment.globals.update(overview=overview, count=text.count)
    environment.filters.update(phrase=_phrase, math=_inline, display=_display, relations=_relations, plain=plain)
    environment.filters.update(link=link, href=_href, anchor=_anchor, box_name=_box_name)
    environment.filters.update(sentence=text.sentence, capital=text.capital, breakable=_breakable)
    return environment


def _anchor(step: str) -> str:
    return "step-" + re.sub(r"[^\w.-]", lambda match: f"~{ord(match[0]):x}", step, flags=re.ASCII)


def _href(statement: str, step: str | None = None) -> str:
    return quote(text.printable(statement), safe="") + ".html" + (f"#{_anchor(step)}" if step else "")


def _box_name(statement: StatementRecord) -> str:
    name = statement["name"]
    return name if len(name) <= _NAME else name[:_NAME].rsplit(" ", 1)[0][: _NAME - 1] + "…"


def _breakable(identifier: str) -> Markup:
    return Markup("_<wbr>").join(text.printable(identifier).split("_"))


def _inline(formula: Formula, before: str = "", after: str = "") -> Markup:
    """`before` and `after` are punctuation that must stay on the formula's line."""
    if re.search(r"\d{40}", formula["text"]):
        return escape(before + text.printable(formula["text"]) + after)  # as words, digits can wrap
    long = len(formula["text"]) > _SHORT
    typeset = to_mathml(formula["latex"], formula["text"], breakable=long)
    return Markup('<span class="{}">{}{}{}</span>').format("long" if long else "tied", before, typeset, after)


def _phrase(phrase: Phrase) -> Markup:
    parts: Phrase = ["", *phrase, ""]
    formulas = {}
    for index, part in enumerate(parts):
        if not isinstance(part, str):
            left, right, before, after = parts[index - 1], parts[index + 1], "", ""
            if isinstance(left, str) and left.endswith("("):
                parts[index - 1], before = left[:-1], "("
            if isinstance(right, str):
                parts[index + 1] = rest = right.lstrip(",;:.)")
                after = right[: len(right) - len(rest)]
            formulas[index] = _inline(part, before, after)
    return Markup().join(formulas.get(index) or text.printable(part) for index, part in enumerate(parts))


def _display(pieces: list[Formula]) -> Markup:
    sides = [to_mathml(piece["latex"], piece["text"], display=True, breakable=True) for piece in pieces]
    box = Markup('<div class="formula" title="{}"><span>{}</span></div>')
    return box.format(plain(join(pieces, " ")), Markup("</span><span>").join(sides))


def _relations(version: VersionRecord) -> Markup:
    return _display(lines_of(version["relations"]) or [version["formula"]])


def _definitions(statement: StatementRecord) -> list[list[Formula]]:
    """Its own definitions, and those from elsewhere that its steps use."""
    found: list[DefinitionRecord] = [*statement["definitions"]]
    found += [definition for step in statement["steps"] for definition in step["definitions"]]
    distinct = {(one["head"]["text"], one["body"]["text"]): one for one in found}
    return [lines_of([{"left": one["head"], "symbol": "=", "right": one["body"]}]) for one in distinct.values()]


def _margin_plots(record: Record) -> dict[str, list[dict[str, Any]]]:
    """On each page, first those of the steps that force a threshold."""
    chosen, room = {}, _MARGIN_PLOTS
    for statement in record["statements"]:
        forcing = {forced["step"] for forced in statement["thresholds"] + statement["proof_thresholds"]}
        curves = []
        for step in sorted(statement["steps"], key=lambda step: step["id"] not in forcing):
            for label, version, amended in evidence.readings(step, statement):
                if version["margin_curve"]:
                    name = evidence.short_id(step["id"], statement) + (f" ({label})" if amended else "")
                    curves.append(plots.margin_plot(version["margin_curve"], name))
        chosen[statement["id"]] = curves[: min(room, _MARGIN_PLOTS_A_PAGE)]
        room -= len(chosen[statement["id"]])
    return chosen


def _figure(number: int, curve: Mapping[str, Any], draw: Draw) -> Figure:
    return Figure(curve["title"], curve.get("caption", ""), draw(curve, f"figure{number}"))
