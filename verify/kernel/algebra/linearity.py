"""Linearity in the normal form: of finite sums whose terms hold a symbol, of expectations and of linear maps."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from flint import fmpq

from verify.kernel.algebra.polynomial import (
    Exponent,
    Form,
    Monomial,
    atom,
    monomial_expr,
    read,
    scaled,
    times,
    total,
    write,
)
from verify.kernel.algebra.scope import Scope, unused_name
from verify.kernel.algebra.signs import GE, GT, NE
from verify.kernel.term.core import add, body_at, is_endless, mul, sub
from verify.kernel.term.expr import ONE, Expr, Variable, var

MOST_SUMS = 4


@lru_cache(maxsize=1 << 14)
def has_symbol(term: Expr) -> bool:
    return term.op == "symbol" or any(map(has_symbol, term.args))


def has_fixed_range(binder: Expr, name: str) -> bool:
    """Whether its limits are finite, and do not mention the variable."""
    return not is_endless(binder) and not any(name in limit.free for limit in binder.args[1:])


def split_sum(scope: Scope, node: Expr, term: Form) -> Form:
    """The sum of `term`, monomial by monomial. A factor leaves a sum that may be empty only if it has a value."""
    count = scope.form(add(sub(node.args[2], node.args[1]), ONE))
    is_filled = scope.has(count, GT)

    def leaves(base: Expr, power: Exponent) -> bool:
        if node.data.name in base.free:
            return False
        is_whole = power.denominator == 1
        is_defined = (is_whole and power > 0) or scope.has(read(base), NE if is_whole else GT)
        return is_filled or (_is_total(base) and is_defined)

    def of_monomial(monomial: Monomial) -> Form:
        if not monomial and scope.has(count, GE):
            return count
        return atom(Expr("sum", (monomial_expr(monomial), *node.args[1:]), node.data))

    return _split(scope, term, leaves, of_monomial)


def over_outcomes(scope: Scope, node: Expr) -> Form:
    """An expectation or an image, monomial by monomial, with finite sums moved outside. E 1 is 1."""
    outcome = Variable(unused_name(scope, "_w", node), "outcome")
    term = scope.declare(*outcome).form(body_at(node, var(outcome.name)))
    rest = node.args[1:] and (node.args[1], write(scope.form(node.args[2])))

    def is_movable(base: Expr, power: Exponent) -> bool:
        return base.op == "sum" and has_fixed_range(base, outcome.name) and power in range(1, MOST_SUMS + 1)

    def of_monomial(monomial: Monomial) -> Form:
        if not monomial and node.op == "expect":
            return {(): fmpq(1)}
        inner = next((base for base, power in monomial if is_movable(base, power)), None)
        if inner is None:
            return atom(Expr(node.op, (monomial_expr(monomial), *rest), outcome))
        others = monomial_expr(tuple((b, p - (b is inner)) for b, p in monomial if (b, p) != (inner, 1)))
        index = Variable(unused_name(scope, "_j", node), inner.data.kind)
        each = Expr(node.op, (mul(others, body_at(inner, var(index.name))), *rest), outcome)
        return scope.form(Expr("sum", (each, *inner.args[1:]), index))

    return _split(scope, term, lambda base, _: outcome.name not in base.free, of_monomial)


def _split(
    scope: Scope, term: Form, leaves: Callable[[Expr, Exponent], bool], of_monomial: Callable[[Monomial], Form]
) -> Form:
    parts = []
    for monomial, coefficient in term.items():
        outside = tuple(factor for factor in monomial if leaves(*factor))
        inside = tuple(factor for factor in monomial if factor not in outside)
        parts.append(scaled(times(scope.form(monomial_expr(outside)), of_monomial(inside)), coefficient))
    return total(parts)


def _is_total(term: Expr) -> bool:
    return term.op in ("num", "var", "symbol", "add", "mul", "exp") and all(map(_is_total, term.args))
