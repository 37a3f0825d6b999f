"""The HTML pages. Each is one file that needs no script and no network."""

import re
from functools import partial
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup, escape

from verify.report import chains, evidence, extracts, graph, mistakes, overview, plots, results, text
from verify.report.mathml import to_mathml
from verify.report.phrase import Link, Phrase, join, lines_of, plain, typeset
from verify.report.view import View, is_latex
from verify.run.record import DefinitionRecord, Formula, StatementRecord, VersionRecord, cause_of

_PROSE = ("<sup>%s</sup>", "<sub>%s</sub>", "<var>%s</var>")
_SHORT = 16  # characters in a formula that certainly fits a phone's line
_NAME = 22  # characters that fit a box of the graph


def render_pages(view: View, bibtex: str) -> dict[str, str]:
    record, statements = view.record, view.record["statements"]
    environment = _environment(view)
    layout = graph.lay_out({statement["id"]: statement["uses"] for statement in statements})
    pages = {"index.html": environment.get_template("index.html").render(layout=layout, bibtex=bibtex)}
    page, curves = environment.get_template("statement.html"), plots.curves_by_page(view)
    for index, statement in enumerate(statements):
        pages[f"{statement['id']}.html"] = page.render(
            statement=statement,
            previous=statements[index - 1] if index else None,
            following=statements[index + 1] if index + 1 < len(statements) else None,
            users=[other["id"] for other in statements if statement["id"] in other["uses"]],
            legends=_legends(statement, view),
            errata=[
                one for one in view.errata if statement["id"] in (each["statement"] for each in (one, *one["also"]))
            ],
            studies=[study for study in record["studies"].values() if study.get("statement") == statement["id"]],
            curves=curves[statement["id"]],
        )
    return pages


def _environment(view: View) -> Environment:
    environment = Environment(
        loader=PackageLoader("verify.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: text.printable(value) if type(value) is str else value,
    )
    environment.globals.update(record=view.record, view=view, evidence=evidence, extracts=extracts, results=results)
    environment.globals.update(chains=chains, graph=graph, mistakes=mistakes, overview=overview)
    environment.globals.update(count=text.count, listed=text.listed)
    environment.filters.update(phrase=partial(_phrase, view), math=_inline, display=_display, relations=_relations)
    environment.filters.update(href=partial(_href, view), anchor=_anchor, box_name=_box_name, cause=cause_of)
    environment.filters.update(sentence=text.sentence, capital=text.capital, prose=_prose, plain=plain)
    environment.filters.update(link=lambda name, within=None: _link(view, view.link(name, within)), linked=view.linked)
    environment.tests.update(latex=is_latex)
    return environment


def _anchor(step: str, kind: str = "step") -> str:
    return f"{kind}-" + re.sub(r"[^\w.-]", lambda match: f"~{ord(match[0]):x}", step, flags=re.ASCII)


def _href(view: View, target: str) -> str:
    """Empty if no page shows the target."""
    if target.startswith("#"):
        kind, _, name = target[1:].partition("-")
        return f"index.html#{_anchor(name, kind) if name else kind}"
    if (statement := view.homes.get(target) or view.statements.get(target)) is None:
        return ""
    anchor = f"#{_anchor(target)}" if target in view.steps else ""
    return f"{quote(text.printable(statement['id']), safe='')}.html{anchor}"


def _link(view: View, link: Link) -> Markup:
    href = _href(view, link.target)
    return Markup('<a href="{}">{}</a>').format(href, _prose(link.label)) if href else _prose(link.label)


def _prose(words: str) -> Markup:
    return Markup(typeset(text.printable(words), lambda part: str(escape(part)), _PROSE))


def _box_name(statement: StatementRecord) -> str:
    name = statement["name"]
    return name if len(name) <= _NAME else name[:_NAME].rsplit(" ", 1)[0][: _NAME - 1] + "…"


def _inline(formula: Formula, before: str = "", after: str = "", large: bool = False) -> Markup:
    """`before` and `after` are punctuation that must stay on the formula's line."""
    if re.search(r"\d{40}", formula["text"]):
        return escape(before + text.printable(formula["text"]) + after)  # as words, digits can wrap
    long = len(formula["text"]) > _SHORT
    mathml = to_mathml(formula["latex"], formula["text"], display=large and long, breakable=long)
    return Markup('<span class="{}">{}{}{}</span>').format("long" if long else "tied", before, mathml, after)


def _phrase(view: View, phrase: Phrase, large: bool = False) -> Markup:
    parts: Phrase = ["", *phrase, ""]
    formulas = {}
    for index, part in enumerate(parts):
        if isinstance(part, Link):
            formulas[index] = _link(view, part)
        elif isinstance(part, dict):
            left, right, before, after = parts[index - 1], parts[index + 1], "", ""
            if isinstance(left, str) and left.endswith("("):
                parts[index - 1], before = left[:-1], "("
            if isinstance(right, str):
                parts[index + 1] = rest = right.lstrip(",;:.)")
                after = right[: len(right) - len(rest)]
            formulas[index] = _inline(part, before, after, large)
    return Markup().join(formulas.get(index) or _prose(str(part)) for index, part in enumerate(parts))


def _display(pieces: list[Formula]) -> Markup:
    sides = [to_mathml(piece["latex"], piece["text"], display=True, breakable=True) for piece in pieces]
    box = Markup('<div class="formula" title="{}"><span>{}</span></div>')
    return box.format(plain(join(pieces, " ")), Markup("</span><span>").join(sides))


def _relations(version: VersionRecord) -> Markup:
    return _display(lines_of(version["relations"]) or [version["formula"]])


def _legends(statement: StatementRecord, view: View) -> dict[str, list[tuple[list[Formula], str]]]:
    """Symbols and definitions with their meanings: those of the claims, those of the proof, and the rest."""

    def used(role: str) -> list[DefinitionRecord]:
        return [each for step in statement["steps"] if step["role"] == role for each in step["definitions"]]

    inherited = [each for name in statement["uses"] for each in view.statements[name]["definitions"]]
    groups = {
        "claim": used("claim"),
        "step": [each for each in used("step") if each not in inherited],
        "other": [*statement["definitions"], *used("step"), *used("support"), *used("cited")],
    }
    symbols = {each["name"]: each for each in statement.get("symbols", ())}
    legends: dict[str, list[tuple[list[Formula], str]]] = {group: [] for group in groups}
    for name in [name for name in symbols if all(name != each["name"] for each in groups["other"])]:
        symbol, notation = symbols[name]["symbol"], symbols[name]["notation"]
        latex = f"{symbol['latex']} = {notation}" if notation else symbol["latex"]
        legends["claim"].append(([Formula(text=symbol["text"], latex=latex)], symbols[name]["meaning"]))
    shown = []
    for group, each in [(name, one) for name in groups for one in groups[name]]:
        if each not in shown:
            shown.append(each)
            pieces = lines_of([{"left": each["head"], "symbol": "=", "right": each["body"]}])
            legends[group].append((pieces, symbols[each["name"]]["meaning"] if each["name"] in symbols else ""))
    return legends
