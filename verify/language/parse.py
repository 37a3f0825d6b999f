"""Text to expressions and claims. Nothing is evaluated or simplified on the way."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import Definition, Expr
from verify.language.build import Builder
from verify.language.declarations import read_declarations
from verify.language.syntax import Source, read_items

Definitions = Mapping[str, Definition] | None


def _builder(
    text: str | Source, variables: Iterable[str], definitions: Definitions, log_base: Expr | None = None
) -> Builder:
    source = Source(text) if isinstance(text, str) else text
    return Builder(source, frozenset(variables), definitions or {}, log_base=log_base)


def parse_expression(
    text: str | Source, variables: Iterable[str] = (), definitions: Definitions = None, log_base: Expr | None = None
) -> Expr:
    builder = _builder(text, variables, definitions, log_base)
    return _only_expression(builder._replace(constant=not builder.variables))


def _only_expression(builder: Builder) -> Expr:
    first, *rest = read_items(builder.source)
    if rest:
        raise builder.source.error("expected one expression, not a list", rest[0])
    return builder.expression(first)


def parse_relations(
    text: str | Source, variables: Iterable[str] = (), definitions: Definitions = None, log_base: Expr | None = None
) -> tuple[Relation, ...]:
    """Each link of each comma-separated chain."""
    builder = _builder(text, variables, definitions, log_base)
    return tuple(relation for item in read_items(builder.source) for relation in builder.relations(item))


def parse_declarations(
    text: str | Source, earlier: Sequence[Declaration] = (), definitions: Definitions = None
) -> tuple[Declaration, ...]:
    """The declarations in `text`, without the `earlier` ones that their ends may mention."""
    names = [declaration.name for declaration in earlier]
    return read_declarations([_builder(text, names, definitions)], names)


def parse_claim(text: str, declarations: Sequence[str] = (), assumptions: Sequence[str] = ()) -> Claim:
    declared = read_declarations([_builder(entry, (), None) for entry in declarations])
    names = [declaration.name for declaration in declared]
    hypotheses = tuple(relation for entry in assumptions for relation in parse_relations(entry, names))
    return Claim(declared, hypotheses, parse_relations(text, names))


def parse_definition(
    name: str,
    written: Sequence[str],
    body: str | Source,
    variables: Iterable[str] = (),
    definitions: Definitions = None,
    latex: str | None = None,
    log_base: Expr | None = None,
) -> Definition:
    """A named expression. Its other free names become parameters that each use takes from its surroundings."""
    builder = _builder(body, (*variables, *written), definitions, log_base)._replace(open=True)
    expr = _only_expression(builder)
    if name in expr.free and name not in builder.variables:
        raise builder.source.error(f"`{name}` cannot be defined in terms of itself")
    return Definition(name, (*written, *sorted(expr.free - set(written))), len(written), expr, latex)
