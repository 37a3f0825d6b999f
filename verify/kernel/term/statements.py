"""Builders for statements. A statement is a term that always has a value: 1 if it is true, and 0 if not.

`is` is true where both sides have a value and the relation holds. `finite` is true unless its expectation has an
integrand that is not integrable, or its supremum a body that is not bounded above.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce

from verify.kernel.term.core import ENDLESS, add, mul, sub
from verify.kernel.term.expr import INFINITY, ONE, ZERO, Expr, Variable, applied, fresh_name, var


def compare(left: Expr, symbol: str, right: Expr) -> Expr:
    return Expr("is", (left, right), symbol)


def for_all(variable: Variable, guards: Iterable[Expr], statement: Expr) -> Expr:
    guarded = reduce(lambda body, guard: Expr("implies", (guard, body)), reversed(list(guards)), statement)
    return Expr("forall", (guarded,), variable)


def between(variable: Variable, low: Expr, high: Expr, statement: Expr) -> Expr:
    ends = [(">=", low), ("<=", high)]
    guards = [compare(var(variable.name), *end) for end in ends if end[1] not in ENDLESS]
    return for_all(variable, guards, statement)


def function(parameters: Iterable[Variable], body: Expr) -> Expr:
    return reduce(lambda inner, parameter: Expr("lambda", (inner,), parameter), reversed(list(parameters)), body)


def chords(f: Expr, symbol: str) -> Expr:
    """With "<=", f is convex on the whole line; with ">=", concave."""
    x, y, t = (Variable(fresh_name(stem, f.free)) for stem in "xyt")
    ends, weights = (var(x.name), var(y.name)), (var(t.name), sub(ONE, var(t.name)))
    mean = add(*map(mul, weights, ends))
    chord = add(*(mul(weight, applied(f, (end,))) for weight, end in zip(weights, ends)))
    return for_all(x, (), for_all(y, (), between(t, ZERO, ONE, compare(applied(f, (mean,)), symbol, chord))))


def monotone(f: Expr, symbol: str) -> Expr:
    """With "<=", f is weakly increasing on the whole line; with ">=", decreasing."""
    x, y = (Variable(fresh_name(stem, f.free)) for stem in "xy")
    order = compare(applied(f, (var(x.name),)), symbol, applied(f, (var(y.name),)))
    return for_all(x, (), between(y, var(x.name), INFINITY, order))
