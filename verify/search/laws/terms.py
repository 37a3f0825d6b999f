"""Ways of looking at terms that hold symbols: their unknown parts, and the sums and expectations among those."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple

from verify.kernel.algebra import normal
from verify.kernel.algebra.context import Context
from verify.kernel.algebra.polynomial import Form, Monomial, minus, scaled, times, total, write
from verify.kernel.algebra.signs import ANY, EQ, GE, PLUS, TIMES, Signs, within
from verify.kernel.functions.derivative import derivative
from verify.kernel.proof import Rejected
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import add, is_endless, mul, put, rebuilt, sub
from verify.kernel.term.expr import BINDERS, ONE, STATEMENTS, TWO, ZERO, Expr, Variable, var
from verify.kernel.term.sorts import is_scalar
from verify.search.engine.binders import inside
from verify.search.engine.shapes import factors, grouped, outer_nodes, quotient, shown_signs, subterms

_MOVING = "?moving"


def is_unknown(node: Expr) -> bool:
    """Whether it is a symbol's value, or a sum, an expectation or the like of such values."""
    return (node.op == "symbol" or node.op in BINDERS) and not is_scalar(node)


@lru_cache(maxsize=1 << 14)
def unknowns(expr: Expr) -> tuple[Expr, ...]:
    """Those outside any binder, inner ones first."""
    return () if expr.op in STATEMENTS else tuple(filter(is_unknown, outer_nodes(expr)))


def roots(expr: Expr) -> list[Expr]:
    """What is under a square root, if it holds an unknown."""
    powers = (node for node in outer_nodes(expr) if node.op == "pow" and node.args[1].op == "num")
    return [node.args[0] for node in powers if node.args[1].data.q == 2 and unknowns(node)]


def has_root(expr: Expr) -> bool:
    return bool(roots(expr))


def has_totals(expr: Expr) -> bool:
    """Whether one of its unknowns is more than a value: a sum, an expectation, a maximum."""
    return any(node.op not in ("symbol", "image") for node in unknowns(expr))


def symbols(expr: Expr) -> list[Expr]:
    return [node for node in subterms(expr) if node.op == "symbol"]


def repeated_factors(expr: Expr) -> list[Expr]:
    """With the square of a sum or an expectation as two factors."""
    parts = []
    for part in factors(expr):
        is_square = part.op == "pow" and part.args[1] is TWO and total_of(part.args[0])
        parts += [part.args[0], part.args[0]] if is_square else [part]
    return parts


def swapped(expr: Expr, old: Expr, new: Expr) -> Expr:
    """`new` for `old`, under binders too."""
    return new if expr is old else rebuilt(expr, tuple(swapped(each, old, new) for each in expr.args))


def is_overlap(node: Expr) -> bool:
    """Whether it is the chance of several events at once, which is what the union bound gives away."""
    return node.op == "expect" and node.args[0].op == "mul" and all(part.op == "if" for part in node.args[0].args)


def slope(expr: Expr, node: Expr) -> Expr:
    """The derivative in one unknown, with the others held still."""
    return put(derivative(replaced(expr, node, var(_MOVING)), _MOVING), _MOVING, node)


def trend(scope: Context, expr: Expr, node: Expr) -> Signs:
    try:
        return shown_signs(scope, slope(expr, node))
    except Rejected:
        return ANY


def likely_sign(scope: Context, expr: Expr) -> Signs:
    """Its sign, if each expectation in it exists and each supremum is finite."""
    if expr.op in ("expect", "supremum", "maximum") or (expr.op == "sum" and total_of(expr)):
        found = likely_sign(*inside(scope, expr)[:2])
        is_filled = expr.op != "sum" or scope.has(scope.form(sub(expr.args[2], expr.args[1])), GE)
        return (found if is_filled else found | EQ) if within(found, GE) else ANY
    if expr.op == "pow" and expr.args[1] is TWO:
        return GE
    if expr.op in ("add", "mul") and any(node.op != "symbol" for node in unknowns(expr)):
        table = PLUS if expr.op == "add" else TIMES
        return reduce(lambda a, b: table[a][b], (likely_sign(scope, part) for part in expr.args))
    return shown_signs(scope, expr)


class Total(NamedTuple):
    """The sum between two limits or, with none, the expectation."""

    limits: tuple[Expr, ...] = ()

    def of(self, body: Expr, name: str) -> Expr:
        if self.limits:
            return Expr("sum", (body, *self.limits), Variable(name, "integer"))
        return Expr("expect", (body,), Variable(name, "outcome"))

    def enter(self, scope: Context) -> tuple[Context, str]:
        inner, _, name = inside(scope, self.of(ONE, "i"))
        return inner, name

    @property
    def mass(self) -> Expr:
        return add(sub(self.limits[1], self.limits[0]), ONE) if self.limits else ONE

    def one_like(self, body: Expr) -> Expr:
        """1, written so that the normal form adds it up: that leaves a sum with no symbol in it alone."""
        return add(ONE, mul(ZERO, body)) if self.limits else ONE


def total_of(node: Expr) -> Total | None:
    if node.op == "sum" and node.data.kind == "integer" and not is_endless(node):
        return Total(node.args[1:])
    return Total() if node.op == "expect" else None


def totals_in(exprs: Iterable[Expr]) -> list[Total]:
    """Those of the unknowns, and then those directly inside them."""
    outer = [node for expr in exprs for node in unknowns(expr) if total_of(node)]
    found = list(outer)
    for node in found:
        found += [part for part in factors(node.args[0]) if total_of(part) and node.data.name not in limits_free(part)]
    return list(dict.fromkeys(filter(None, map(total_of, found))))


def limits_free(binder: Expr) -> frozenset[str]:
    return frozenset[str]().union(*(limit.free for limit in binder.args[1:]))


def combination(
    scope: Context, target: Form, basis: Sequence[Form], moves: Callable[[Expr], bool]
) -> list[Form] | None:
    """Weights, free of the atoms that move, with which the basis adds up to the target."""
    Row = tuple[Form, list[Form]]
    pivots: list[tuple[Monomial, Form, Row]] = []

    def reduced(row: Row) -> Row:
        for key, lead, (form, weights) in pivots:
            if part := grouped(row[0], moves).get(key):
                ratio = quotient(scope, part, lead)
                row = minus(row[0], times(ratio, form)), [minus(a, times(ratio, b)) for a, b in zip(row[1], weights)]
        return row

    def leads(form: Form) -> list[tuple[Monomial, Form]]:
        parts = ((key, normal.cancelled(scope, part)) for key, part in grouped(form, moves).items() if key)
        return sorted((pair for pair in parts if pair[1]), key=lambda pair: len(write(pair[1]).free))

    for place, form in enumerate(basis):
        row = reduced((form, [scope.form(ONE if place == other else ZERO) for other in range(len(basis))]))
        if found := leads(row[0]):
            pivots.append((*found[0], row))
    rest, weights = reduced((target, [total(()) for _ in basis]))
    return None if leads(rest) else [normal.cancelled(scope, scaled(weight, -1)) for weight in weights]
