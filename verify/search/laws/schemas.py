"""What is known for all values: a `for all`, a cited step, a term of a maximum or of a sum."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from typing import NamedTuple

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.signs import GE, GT
from verify.kernel.functions.coordinates import hidden_parameters
from verify.kernel.rules.statements import parts_of
from verify.kernel.term.core import body_at, folded
from verify.kernel.term.expr import Expr, Kind, Variable, substitute, var
from verify.kernel.term.statements import compare, function
from verify.search.engine.draft import Draft
from verify.search.laws.steps import Known, but_one

Values = Mapping[str, Expr]


class Schema(NamedTuple):
    """`body` holds at all values that meet the guards. The variables' names start with "?", which no other name does.

    `apply` opens the proof of an instance. `defaults` are values worth trying.
    """

    variables: tuple[Variable, ...]
    guards: tuple[Expr, ...]
    body: Expr
    apply: Callable[[Values, Draft], Draft]
    defaults: tuple[tuple[str, Expr], ...] = ()
    is_cited: bool = False

    def at(self, values: Values) -> Known:
        expr, signs = next(parts_of(filled(self.body, values)))
        return Known(expr, signs, partial(self.apply, values))


def as_function(symbol: Variable, kind: Kind, count: int) -> Expr:
    """The symbol, which was declared of this kind and has this many arguments, as a value for another."""
    hidden = hidden_parameters(kind)
    parameters = [*(Variable(f"#{place}") for place in range(count - len(hidden))), *hidden]
    return function(parameters, Expr("symbol", tuple(var(each.name) for each in parameters), symbol))


def filled(expr: Expr, values: Values) -> Expr:
    return folded(substitute(expr, values))


@lru_cache(maxsize=1 << 10)
def of_statement(statement: Expr, depth: int = 0) -> tuple[Schema, ...]:
    """One for each part of a hypothesis that is a statement."""
    variables, guards, defaults, body = list[Variable](), [], [], statement
    while body.op in ("forall", "implies"):
        if body.op == "implies":
            guards.append(body.args[0])
            body = body.args[1]
        else:
            variables.append(Variable(f"?{depth}.{len(variables)}", body.data.kind))
            defaults.append((variables[-1].name, var(body.data.name)))
            body = body_at(body, var(variables[-1].name))

    def apply(values: Values, draft: Draft) -> Draft:
        outer = {name: value for name, value in values.items() if name in statement.free}
        return draft.then("instance", filled(statement, outer), tuple(values[each.name] for each in variables))

    whole = Schema(tuple(variables), tuple(guards), body, apply, tuple(defaults))
    return () if body is statement and body.op != "and" else tuple(taken_apart(whole, depth + 1))


def taken_apart(schema: Schema, depth: int) -> Iterator[Schema]:
    if schema.body.op == "and":
        for part in schema.body.args:
            yield from taken_apart(schema._replace(body=part), depth)
    elif schema.body.op in ("forall", "implies"):
        for inner in of_statement(schema.body, depth):
            yield schema._replace(
                variables=schema.variables + inner.variables,
                guards=schema.guards + inner.guards,
                body=inner.body,
                apply=partial(_in_turn, schema, inner),
                defaults=schema.defaults + inner.defaults,
            )
    else:
        yield schema


def _in_turn(outer: Schema, inner: Schema, values: Values, draft: Draft) -> Draft:
    return inner.apply(values, outer.apply(values, draft))


def assumed(scope: Context) -> list[Schema]:
    return [each for expr, signs in scope.hypotheses if signs == GT for each in of_statement(expr)]


def _above_terms(node: Expr, apply: Callable[[Values, Draft], Draft]) -> Schema:
    index = var("?i")
    guards = [compare(index, *end) for end in zip((">=", "<="), node.args[1:])]
    body = compare(node, ">=", body_at(node, index))
    return Schema((Variable("?i", node.data.kind),), tuple(guards), body, apply)


def of_extreme(node: Expr) -> Schema:
    """A maximum or a supremum is at least each of its terms."""
    schema = _above_terms(node, lambda values, draft: draft.then("member", node, values["?i"]))
    return schema._replace(defaults=tuple(("?i", end) for end in node.args[1:2]))


def of_sum(node: Expr) -> Schema:
    """A sum of terms that are not negative is at least each of them."""
    return _above_terms(node, lambda values, draft: but_one(node, values["?i"], GE, draft))
