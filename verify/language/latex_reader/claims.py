"""One claim in LaTeX, as `prove` takes it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import Definition, Expr
from verify.language.declarations import read_declarations
from verify.language.elaborate import Elaborator
from verify.language.latex_reader.formula.bindings import Binding, objection, read_pattern
from verify.language.latex_reader.formula.context import FormulaContext, Sightings
from verify.language.latex_reader.formula.expressions import ExpressionParser
from verify.language.latex_reader.formula.remarks import Stated
from verify.language.latex_reader.formula.rows import read_links
from verify.language.latex_reader.layout.atoms import Atom, Atoms, without_gaps
from verify.language.latex_reader.layout.cleaning import clean
from verify.language.latex_reader.layout.grouping import build_atoms
from verify.language.latex_reader.tex.expansion import expand_text
from verify.language.latex_reader.tex.macros import Macros
from verify.language.latex_reader.tex.tokens import Token
from verify.language.latex_reader.vocabulary import RELATIONS, SYNONYMS
from verify.language.notation import GREEK
from verify.language.syntax import Source
from verify.language.text_reader.parser import read_items

_IN_DECLARATIONS = {**RELATIONS, r"\in": "in", r"\infty": "oo", r"\cdot": "*", r"\left": "", r"\right": ""}
_IN_DECLARATIONS |= {"\\" + name: name for name in GREEK} | dict.fromkeys((r"\,", r"\;", "\\ ", r"\quad"), "")


def is_latex(source: Source) -> bool:
    return any(sign in source.text for sign in "\\${")


def _unwrapped(source: Source) -> Source:
    text = source.text.strip()
    for opening, closing in (("$$", "$$"), ("$", "$"), (r"\[", r"\]"), (r"\(", r"\)")):
        if len(text) > len(opening) and text.startswith(opening) and text.endswith(closing):
            return source.after(source.text.index(opening) + len(opening), source.text.rindex(closing))
    found = re.fullmatch(r"(?s)\s*\\begin\{((?:equation|align|gather|eqnarray)\*?)\}(.*)\\end\{\1\}\s*", source.text)
    return source.after(*found.span(2)) if found else source


def _atoms(source: Source, macros: Macros) -> Atoms:
    tokens = expand_text(_unwrapped(source), macros)
    if "%" in re.sub(r"\\.", "", source.text):
        raise source.error("`%` starts a comment, which would hide the rest of the formula", source.text.index("%"))
    return build_atoms(clean(tokens).tokens, [])


def latex_relations(source: Source, context: FormulaContext, macros: Macros, stated: Stated) -> tuple[Relation, ...]:
    relations = []
    for link in read_links(_atoms(source, macros), context, stated):
        if not isinstance(meaning := link.meaning(stated.names), Relation):
            raise meaning[0]
        if link.condition.relations or link.condition.kinds:
            raise link.sign.error(r"here, the last case must be `\text{otherwise}`")
        relations.append(meaning)
    if not relations:
        raise source.error("a formula is missing")
    return tuple(relations)


def plain_declarations(source: Source) -> Source:
    r"""Declarations are text, but may use LaTeX's signs and letters: `\theta \in (0, \infty)`."""

    def plain(found: re.Match[str]) -> str:
        command = SYNONYMS.get(found[0], found[0])
        return _IN_DECLARATIONS[command].rjust(len(found[0])) if command in _IN_DECLARATIONS else found[0]

    text = re.sub(r"\\in\s*\\mathbb\s*\{?R\}?", " real", source.text.replace("$", " "))
    text = re.sub(r"\\in\s*\\mathbb\s*\{?Z\}?", " integer", text)
    text = re.sub(r"_ +", "_", re.sub(r"\\[A-Za-z]+|\\.", plain, re.sub(r"_\{(\\?\w+)\}", r"_\1", text)))
    return source._replace(text=text.replace("varepsilon", "   epsilon") if "\\varepsilon" in source.text else text)


def parse_latex_claim(
    text: str, declarations: Sequence[str] = (), assumptions: Sequence[str] = (), as_text: bool = False
) -> Claim:
    """Each assumption may be text or LaTeX. With `as_text`, the claim itself is text."""
    declared = read_declarations([plain_declarations(Source(entry)) for entry in declarations], Elaborator())
    names, claim = Elaborator({entry.name: entry.kind for entry in declared}), Claim(declared, (), ())
    context = FormulaContext(frozenset(names.variables), {}, Sightings())

    def read(source: Source, is_text: bool, stated: Sequence[Relation] = ()) -> tuple[Relation, ...]:
        if is_text:
            return names.relations(*read_items(source))
        return latex_relations(source, context, Macros(), Stated(names, stated))

    for source in map(Source, assumptions):
        claim = claim.given(*read(source, not is_latex(source)))
    return claim._replace(relations=read(Source(text), as_text, claim.conditions))


def notation_of(definition: Definition, macros: Macros) -> tuple[Binding, ...]:
    """A definition's `shown` notation, if it is one that can be found in a formula."""
    if definition.latex is None:
        return ()
    pattern = read_pattern(Source(definition.latex), macros)
    return () if objection(pattern) else (Binding(pattern, definition),)


def parse_latex_expression(text: str, variables: Iterable[str] = (), definitions: Iterable[Definition] = ()) -> Expr:
    known = {definition.name: definition for definition in definitions}
    bindings = tuple(binding for definition in known.values() for binding in notation_of(definition, Macros()))
    names, atoms = Elaborator({}, known).having(variables), without_gaps(_atoms(Source(text), Macros()))
    context = FormulaContext(frozenset(names.variables), known, Sightings(), bindings).of(atoms)
    return names.expression(ExpressionParser(atoms, Atom("the start", Token("", None, 1, 1)), context).whole())
