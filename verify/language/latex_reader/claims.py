"""One claim in LaTeX, as `prove` takes it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import Definition, Expr
from verify.language.build import Builder
from verify.language.declarations import read_declarations
from verify.language.latex_reader.atoms import Atom, Atoms
from verify.language.latex_reader.bindings import Binding, objection, read_pattern
from verify.language.latex_reader.cleaning import clean
from verify.language.latex_reader.context import Context, Log
from verify.language.latex_reader.expressions import read_expression
from verify.language.latex_reader.grouping import build_atoms
from verify.language.latex_reader.rows import read_links
from verify.language.latex_reader.tex.expansion import expand_text
from verify.language.latex_reader.tex.macros import Macros
from verify.language.latex_reader.tex.tokens import Token
from verify.language.latex_reader.vocabulary import RELATIONS, SYNONYMS
from verify.language.notation import GREEK
from verify.language.parse import parse_relations
from verify.language.syntax import Source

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


def latex_relations(
    source: Source, context: Context, macros: Macros, stated: Sequence[Relation] = ()
) -> tuple[Relation, ...]:
    links = read_links(_atoms(source, macros), context, stated=stated)
    if not links:
        raise source.error("a formula is missing")
    relations = []
    for link in links:
        if link.relation is None:
            raise link.faults[0]
        relations.append(link.relation)
        if link.condition.relations or link.condition.kinds:
            raise link.sign.error(r"here, the last case must be `\text{otherwise}`")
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
    declared = read_declarations(
        [Builder(plain_declarations(Source(entry)), frozenset(), {}) for entry in declarations]
    )
    context = Context({declaration.name: declaration for declaration in declared}, {}, Log())
    claim = Claim(declared, (), ())
    for source in map(Source, assumptions):
        is_text = not is_latex(source)
        read = parse_relations(source, context.declarations) if is_text else latex_relations(source, context, Macros())
        claim = claim.given(*read)
    if as_text:
        return claim._replace(relations=parse_relations(text, context.declarations))
    return claim._replace(relations=latex_relations(Source(text), context, Macros(), claim.conditions))


def notation_of(definition: Definition, macros: Macros) -> tuple[Binding, ...]:
    """A definition's `shown` notation, if it is one that can be found in a formula."""
    if definition.latex is None:
        return ()
    pattern = read_pattern(Source(definition.latex), macros)
    return () if objection(pattern) else (Binding(pattern, definition),)


def parse_latex_expression(text: str, variables: Iterable[str] = (), definitions: Iterable[Definition] = ()) -> Expr:
    known = {definition.name: definition for definition in definitions}
    bindings = tuple(binding for definition in known.values() for binding in notation_of(definition, Macros()))
    context = Context({name: Declaration(name) for name in variables}, known, Log(), bindings)
    atoms = _atoms(Source(text), Macros())
    return read_expression(atoms, Atom("the start", Token("", None, 1, 1)), context.of(atoms))
