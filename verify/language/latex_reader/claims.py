"""One claim in LaTeX, as `prove` takes it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress

from verify.errors import InputError
from verify.kernel.term.claim import Claim, Declaration, Relation, asserted
from verify.kernel.term.expr import Definition, Expr
from verify.language.claims import SOME_CONSTANT, make_claim
from verify.language.declarations import declarations_of, read_declarations
from verify.language.elaborate import Elaborator
from verify.language.latex_reader.formula.bindings import Binding, objection, read_pattern
from verify.language.latex_reader.formula.context import FormulaContext, Sightings
from verify.language.latex_reader.formula.expressions import ExpressionParser
from verify.language.latex_reader.formula.quantifiers import read_quantifiers
from verify.language.latex_reader.formula.remarks import Stated
from verify.language.latex_reader.formula.rows import read_links
from verify.language.latex_reader.layout.atoms import Atom, Atoms, without_gaps
from verify.language.latex_reader.layout.cleaning import clean
from verify.language.latex_reader.layout.grouping import build_atoms
from verify.language.latex_reader.tex.expansion import expand_text
from verify.language.latex_reader.tex.macros import Macros
from verify.language.latex_reader.tex.tokens import Token
from verify.language.latex_reader.vocabulary import RELATIONS, SYNONYMS
from verify.language.names import GREEK
from verify.language.syntax import Source
from verify.language.text_reader.parser import read_items

_IN_DECLARATIONS = {**RELATIONS, r"\in": "in", r"\infty": "oo", r"\cdot": "*", r"\left": "", r"\right": ""}
_IN_DECLARATIONS |= {"\\" + name: name for name in GREEK} | dict.fromkeys((r"\,", r"\;", "\\ ", r"\quad"), "")

_VECTOR = re.compile(
    r"(^|,)\s*((?:(?:random|vector|function|named) +){0,4})(\\?\w+(?:, *\\?\w+){0,20})"
    r"\s*\\in\s*\\mathbb\s*\{?R\}?\^(\{[^{}]*\}|\w)"
)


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
    """As hypotheses: a `for all` binds its variables, even if they are declared."""
    atoms, declared = read_quantifiers(_atoms(source, macros), context)
    if not declared:
        return _relations(atoms, source, context, stated)

    def body(inner: Elaborator) -> tuple[Relation, ...]:
        found = _relations(atoms, source, context.binding(*inner.bound), Stated(inner))
        if any(SOME_CONSTANT in relation.free for relation in found):
            raise source.error("an O cannot stand inside a `for all`; declare its variables with the others")
        return found

    return (asserted(stated.names.for_all(declared, body)),)


def _relations(atoms: Atoms, source: Source, context: FormulaContext, stated: Stated) -> tuple[Relation, ...]:
    relations = []
    for link in read_links(atoms, context, stated):
        if not isinstance(meaning := link.meaning(stated.names), Relation):
            raise meaning[0]
        if link.condition.relations or link.condition.kinds:
            raise link.sign.error(r"here, the last case must be `\text{otherwise}`")
        relations.append(meaning)
    if not relations:
        raise source.error("a formula is missing")
    return tuple(relations)


def _as_vector(found: re.Match[str]) -> str:
    comma, words, names, size = found.groups()
    return f"{comma} {words}{'' if 'vector' in words else 'vector '}{names} in R^({size.strip('{}')})"


def plain_declarations(source: Source) -> Source:
    r"""Declarations are text, but may use LaTeX's signs and letters: `\theta \in (0, \infty)`."""

    def plain(found: re.Match[str]) -> str:
        command = SYNONYMS.get(found[0], found[0])
        return _IN_DECLARATIONS[command].rjust(len(found[0])) if command in _IN_DECLARATIONS else found[0]

    text = _VECTOR.sub(_as_vector, source.text.replace("$", " "))
    text = re.sub(r"(?:integer\s+)?(\\?\w+)\s*\\in\s*\[([^\[\](),]+)\]", r"integer \1 in [1, \2]", text)
    text = re.sub(r"\\in\s*\\mathbb\s*\{?R\}?", " real", text)
    text = re.sub(r"\\in\s*\\mathbb\s*\{?Z\}?", " integer", text)
    text = re.sub(r"_ +", "_", re.sub(r"\\[A-Za-z]+|\\.", plain, re.sub(r"_\{(\\?\w+)\}", r"_\1", text)))
    return source._replace(text=text.replace("varepsilon", "   epsilon") if "\\varepsilon" in source.text else text)


def parse_latex_claim(
    text: str, declarations: Sequence[str] = (), assumptions: Sequence[str] = (), as_text: bool = False
) -> Claim:
    """Each assumption may be text or LaTeX. With `as_text`, the claim itself is text."""
    declared = read_declarations([plain_declarations(Source(entry)) for entry in declarations], Elaborator())
    names, context = _setting(declared)
    hypotheses: list[Relation] = []
    for source in map(Source, assumptions):
        if is_latex(source):
            hypotheses += latex_relations(source, context, Macros(), Stated(names))
        else:
            hypotheses += names.relations(*read_items(source))
    if as_text:
        return make_claim(declared, tuple(hypotheses), names.relations(*read_items(Source(text))))
    atoms = _atoms(Source(text), Macros())
    # A claim's own "for all" declares its variables. One that repeats a declaration is checked as a remark.
    with suppress(InputError):
        formula, items = read_quantifiers(atoms, context)
        if (new := declarations_of([items], names)) and not any(each.name in names.variables for each in new):
            atoms, declared = formula, (*declared, *new)
            names, context = _setting(declared)
    stated = Stated(names, Claim(declared, tuple(hypotheses), ()).conditions)
    return make_claim(declared, tuple(hypotheses), _relations(atoms, Source(text), context, stated))


def _setting(declared: Sequence[Declaration]) -> tuple[Elaborator, FormulaContext]:
    by_name = {each.name: each for each in declared}
    names = Elaborator({each.name: each.kind for each in declared})
    return names, FormulaContext(frozenset(by_name), {}, Sightings(), declarations=by_name)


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
