"""Text to expressions and claims. Nothing is evaluated or simplified on the way."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from verify.kernel.term.claim import Claim, Declaration
from verify.kernel.term.expr import Definition, Expr, Kind, symbols_in
from verify.language.claims import make_claim
from verify.language.declarations import read_declarations
from verify.language.elaborate import Elaborator
from verify.language.syntax import Node, Source
from verify.language.text_reader.parser import read_items, read_one

Definitions = Mapping[str, Definition] | None


def parse_expression(text: str, variables: Iterable[str] = (), definitions: Definitions = None) -> Expr:
    elaborator = Elaborator({}, definitions or {}).having(variables)
    return elaborator._replace(constant=not elaborator.variables).expression(read_one(Source(text)))


def parse_declarations(*texts: str) -> tuple[Declaration, ...]:
    return read_declarations(list(map(Source, texts)), Elaborator())


def parse_claim(text: str, declarations: Sequence[str] = (), assumptions: Sequence[str] = ()) -> Claim:
    declared = parse_declarations(*declarations)
    names = Elaborator({declaration.name: declaration.kind for declaration in declared})
    hypotheses = tuple(relation for entry in assumptions for relation in names.relations(*read_items(Source(entry))))
    return make_claim(declared, hypotheses, names.relations(*read_items(Source(text))))


def parse_definition(
    name: str,
    written: Sequence[str],
    body: str | Source,
    variables: Mapping[str, Kind] | None = None,
    definitions: Definitions = None,
    latex: str | None = None,
    log_base: Node | None = None,
) -> Definition:
    """A named expression. Its other free names become parameters that each use takes from its surroundings."""
    tree = read_one(Source(body) if isinstance(body, str) else body)
    elaborator = Elaborator(variables or {}, definitions or {}, log_base, open=True).having(written)
    expr = elaborator.expression(tree)
    if name in expr.free and name not in elaborator.variables:
        raise tree.error(f"`{name}` cannot be defined in terms of itself")
    if hidden := sorted(symbols_in(expr) & set(written)):
        raise tree.error(f"`{hidden[0]}` names a function or a vector here, and cannot be a parameter too")
    return Definition(name, (*written, *sorted(expr.free - set(written) - symbols_in(expr))), len(written), expr, latex)
