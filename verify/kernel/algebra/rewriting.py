"""From an expression to its normal form.

`form_of(scope, expr)` has a value, and equals expr, at each point of the domain where expr has one.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce
from math import factorial
from typing import TypeVar

from flint import fmpq

from verify.kernel.algebra import normal
from verify.kernel.algebra.identities import MAX_SHIFT, MAX_UNROLLED, of_function, small_integer
from verify.kernel.algebra.linearity import has_symbol, over_outcomes, split_sum
from verify.kernel.algebra.polynomial import Form, atom, constant, minus, read, scaled, times, total, write
from verify.kernel.algebra.scope import Scope, unused_name
from verify.kernel.algebra.signs import ANY, GE, GT, LT, OF_SYMBOL
from verify.kernel.functions.derivative import derivative
from verify.kernel.term.core import ENDLESS, NEGATIVE_INFINITY, add, body_at, ln, mul, neg, put, sub
from verify.kernel.term.expr import HALF, INFINITY, STATEMENTS, TWO, ZERO, Expr, Variable, apply, num, var

_Scope = TypeVar("_Scope", bound=Scope)


def form_of(scope: Scope, expr: Expr) -> Form:
    op = expr.op
    if op in ("num", "var"):
        return constant(expr.data) if op == "num" else atom(expr)
    if op in STATEMENTS:
        return atom(expr)
    if op in _ON_TREES:
        return _ON_TREES[op](scope, expr)
    args = [scope.form(argument) for argument in expr.args]
    if op in ("add", "mul"):
        return total(args) if op == "add" else reduce(times, args)
    if op == "symbol":
        return atom(Expr(op, tuple(write(normal.cancelled(scope, argument)) for argument in args), expr.data))
    return atom(expr) if op == "oo" else of_function(scope, expr, args)


def _if(scope: Scope, expr: Expr) -> Form:
    gap = normal.cancelled(scope, scope.form(sub(*expr.args[:2])))
    for branch, allowed in zip(expr.args[2:], (OF_SYMBOL[expr.data], ANY ^ OF_SYMBOL[expr.data])):
        if scope.has(gap, allowed):
            return scope.form(branch)
    return atom(Expr("if", (write(gap), ZERO, *expr.args[2:]), expr.data))


def index_context(scope: _Scope, binder: Expr, name: str, closed: bool = True) -> _Scope:
    """The context of a binder's body: a new variable between its limits. An integral's must be in order.

    Unless `closed`, an integral's two ends are left out: they add nothing to it.
    """
    inner, gap = scope.declare(name, binder.data.kind), GE if closed or binder.op != "integral" else GT
    if binder.args[1] is not NEGATIVE_INFINITY:
        inner = inner.assume(sub(var(name), binder.args[1]), gap)
    return inner if binder.args[2] is INFINITY else inner.assume(sub(binder.args[2], var(name)), gap)


def _ranged(scope: Scope, expr: Expr) -> Form:
    """A sum, product or integral, with a standard name for its variable. Even and odd indices become 2m and 2m + 1."""
    if expr.args[1] is INFINITY or expr.args[2] is NEGATIVE_INFINITY:
        return atom(expr)  # It runs backwards, so `index_context` would put its variable on the wrong side.
    name = unused_name(scope, "_i", expr)
    body, limits = body_at(expr, var(name)), list(expr.args[1:])
    finite = [limit not in ENDLESS for limit in limits]
    if expr.data.kind in ("even", "odd"):
        offset = num(int(expr.data.kind == "odd"))
        body = put(body, name, add(mul(TWO, var(name)), offset))
        halves = [mul(HALF, sub(limit, offset)) for limit in limits]
        rounded = neg(apply("floor", neg(halves[0]))), apply("floor", halves[1])
        limits = [new if keep else old for new, old, keep in zip(rounded, limits, finite)]
    limits = [write(scope.form(limit)) if keep else limit for limit, keep in zip(limits, finite)]
    length = minus(read(limits[1]), read(limits[0])) if all(finite) else None
    node = Expr(expr.op, (body, *limits), Variable(name, "real" if expr.op == "integral" else "integer"))
    if expr.op == "integral":
        if length == {}:
            return {}
        if length is not None and not scope.has(length, GE):
            return atom(node)
    elif length is not None:
        last = -1 if scope.has(length, LT) else small_integer(length, 0, MAX_SHIFT if expr.free else MAX_UNROLLED)
        if last is not None:
            terms = [scope.form(put(body, name, add(limits[0], num(i)))) for i in range(last + 1)]
            return total(terms) if expr.op == "sum" else reduce(times, terms, constant(1))
    inner = index_context(scope, node, name)  # An integrand must keep its value at the ends.
    term = normal.cancelled(inner, inner.form(body))
    if expr.op == "product" and length is not None and normal.sign_by_factors(inner, term) == GT:
        return scope.form(apply("exp", Expr("sum", (ln(body), *limits), node.data)))
    if expr.op != "product" and not term:
        return {}
    if expr.op == "sum" and length is not None and has_symbol(body):
        return split_sum(scope, node, term)
    return atom(Expr(expr.op, (write(term), *limits), node.data))


def _extreme(scope: Scope, expr: Expr) -> Form:
    """A maximum or a supremum, with a standard name for its variable. Its range is not empty."""
    variable = Variable(unused_name(scope, "_i", expr), expr.data.kind)
    limits = [write(scope.form(limit)) for limit in expr.args[1:]]
    if limits and limits[0] is limits[1]:
        return scope.form(body_at(expr, limits[0]))
    inner = index_context(scope, expr, variable.name) if limits else scope.declare(*variable)
    body = write(inner.form(body_at(expr, var(variable.name))))
    return atom(Expr(expr.op, (body, *limits), variable)) if variable.name in body.free else scope.form(body)


def _derivative(scope: Scope, expr: Expr) -> Form:
    return scope.form(put(derivative(expr.args[0], expr.data.name), expr.data.name, expr.args[1]))


def _coefficient(scope: Scope, expr: Expr) -> Form:
    order = scope.form(expr.args[1])
    if (n := small_integer(order, 0, 3)) is None:
        return atom(Expr("coefficient", (expr.args[0], write(order)), expr.data))
    body = reduce(derivative, [expr.data.name] * n, expr.args[0])
    return scaled(scope.form(put(body, expr.data.name, ZERO)), fmpq(1, factorial(n)))


_ON_TREES: dict[str, Callable[[Scope, Expr], Form]] = {
    "if": _if,
    "sum": _ranged,
    "product": _ranged,
    "integral": _ranged,
    "derivative": _derivative,
    "coefficient": _coefficient,
    "maximum": _extreme,
    "supremum": _extreme,
    "expect": over_outcomes,
    "image": over_outcomes,
}
