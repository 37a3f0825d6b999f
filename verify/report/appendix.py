"""What a paper takes in: an appendix, its full tables, macros, a BibTeX entry, and a document to try them."""

import re
from collections.abc import Iterator
from functools import partial

from jinja2 import Environment, PackageLoader, StrictUndefined

from verify.report import evidence, extracts, mistakes, overview, results, tex, text
from verify.report.phrase import Link, Phrase, lines_of, typeset
from verify.report.view import View, is_latex
from verify.run.record import Formula, StatementRecord, ThresholdRecord, VersionRecord

_PROSE = (r"\textsuperscript{%s}", r"\ensuremath{{}_{\text{%s}}}", r"\ensuremath{%s}")
_LONGEST_FORMULA = 1200  # characters; far past any line's width, and short of the widest box that TeX can measure


class _Latex(str):
    """Ready for TeX. The templates escape every other string."""


def render_latex(view: View) -> dict[str, str]:
    environment = Environment(
        loader=PackageLoader("verify.report"),
        block_start_string="<%",
        block_end_string="%>",
        variable_start_string="<<",
        variable_end_string=">>",
        comment_start_string="<#",
        comment_end_string="#>",
        undefined=StrictUndefined,
        trim_blocks=True,
        keep_trailing_newline=True,
        finalize=lambda value: value if isinstance(value, _Latex) else tex.escape(value),
    )
    environment.globals.update(record=view.record, view=view, extracts=extracts, mistakes=mistakes, overview=overview)
    environment.globals.update(count=text.count, constants=dict(_constants(view)))
    environment.filters.update(phrase=_phrase, verbatim=_verbatim, sentence=text.sentence, key=_key, hash=_hash)
    environment.filters.update(
        cell=partial(_phrase, unbroken=tex.IN_CELL), without_braces=_without_braces, ready=_Latex
    )
    environment.tests.update(latex=is_latex)
    names = ("appendix.tex", "tables.tex", "macros.tex", "standalone.tex", "verify.bib")
    return {name: environment.get_template(name).render() for name in names}


def _verbatim(words: str) -> _Latex:
    return _Latex(tex.verbatim(words))


def _without_braces(words: str) -> str:
    """BibTeX counts even an escaped brace."""
    return words.replace("{", "(").replace("}", ")")


def _key(name: str) -> _Latex:
    """A name that is safe in \\csname, and differs for different ids."""
    return _Latex(re.sub(r"[^\w.:-]", lambda match: f"+{ord(match[0]):X}+", name, flags=re.ASCII))


def _typesets(formula: Formula) -> bool:
    """An author's own notation was vetted when it was read; a name in another alphabet is beyond pdflatex."""
    return len(formula["latex"]) <= _LONGEST_FORMULA and formula["latex"].isascii()


def _formula(formula: Formula, unbroken: int) -> str:
    """Only TeX knows how wide a formula is, so it gets the plain form too, which can break anywhere."""
    if not _typesets(formula):
        return tex.verbatim(formula["text"], unbroken)
    if len(formula["text"]) <= unbroken and len(formula["latex"]) <= 2 * unbroken:
        return f"${formula['latex']}$"
    return rf"\verifyfit{{{formula['latex']}}}{{{tex.verbatim(formula['text'], unbroken)}}}"


def _phrase(phrase: Phrase, unbroken: int = tex.IN_PROSE) -> _Latex:
    return _Latex(
        "".join(_formula(one, unbroken) if isinstance(one, dict) else _prose(one, unbroken) for one in phrase)
    )


def _prose(part: str | Link, unbroken: int = tex.IN_PROSE) -> str:
    words = part if isinstance(part, str) else part.label
    return typeset(words, partial(tex.escape, unbroken=unbroken), _PROSE)


def _hash(digits: str) -> _Latex:
    """Hexadecimal digits, in groups between which a line may end."""
    return _Latex(r"\texttt{" + r"\allowbreak ".join(re.findall(".{1,16}", digits)) + "}")


def _constants(view: View) -> Iterator[tuple[str, _Latex]]:
    """Every number and formula that an author might quote, with the record's digits: none is rounded here."""
    record, totals = view.record, view.record["totals"]
    yield "digest", _hash(record["digest"])
    yield "certificates", _hash(record["certificate_hash"])
    yield "command", _verbatim(record["reproduce"])
    for name, version in record["versions"].items():
        yield f"version.{name}", _Latex(tex.escape(version))
    numbers = {name: value for name, value in totals.items() if isinstance(value, int)}
    for name, number in (numbers | {f"steps.{name}": value for name, value in totals["verdicts"].items()}).items():
        yield name, _math(Formula(text=str(number), latex=f"{number:,}".replace(",", "{,}")))
    for statement in record["statements"]:
        yield from ((f"{statement['id']}.{name}", value) for name, value in _of(statement, view))
        for step in statement["steps"]:
            for suffix, reading in (("", step["printed"]), (".amended", step["amended"])):
                if reading and (step["role"] == "claim" or step["erratum"] or reading["sides"] or reading["large"]):
                    yield from ((f"{step['id']}{suffix}.{name}", value) for name, value in _of_version(reading))


def _of(statement: StatementRecord, view: View) -> Iterator[tuple[str, _Latex]]:
    if statement["verdict"]:
        words = results.result(statement, view)
        yield "result", _Latex("".join(_math(one) if isinstance(one, dict) else _prose(one) for one in words))
    for owner, forced in (("threshold", statement["thresholds"]), ("proof.threshold", statement["proof_thresholds"])):
        for one in forced:
            prefix = f"{owner}.{one['threshold']['variable']}"
            yield from ((prefix + name, value) for name, value in _of_threshold(one["threshold"]))
    for definition in statement["definitions"]:
        yield f"let.{definition['name']}", _math(definition["body"])


def _of_version(version: VersionRecord) -> Iterator[tuple[str, _Latex]]:
    yield "formula", _Latex("".join(map(_math, lines_of(version["relations"]) or [version["formula"]])))
    if sides := version["sides"]:
        yield "witness", _math(Formula(text=text.point_text(sides["point"]), latex=sides["point_latex"]))
        for name, value in (("left", sides["left"]), ("right", sides["right"])):
            if value is not None:
                yield name, _math(evidence.number(value))
    if version["threshold"]:
        yield from (("threshold" + name, value) for name, value in _of_threshold(version["threshold"]))


def _of_threshold(threshold: ThresholdRecord) -> Iterator[tuple[str, _Latex]]:
    yield "", _math(threshold["condition"])
    for name, value in ((".value", threshold["value"]), (".ln", threshold["ln"]), (".lnln", threshold["lnln"])):
        if value is not None:
            yield name, _math(evidence.number(value))


def _math(formula: Formula | str) -> _Latex:
    """For use in text and in mathematics alike."""
    if isinstance(formula, str) or not _typesets(formula):
        return _verbatim(formula if isinstance(formula, str) else formula["text"])
    return _Latex(rf"\ensuremath{{{formula['latex']}}}")
