"""Vectors and random variables in the core language: as functions of a coordinate, and of an outcome.

All vectors lie in R^DIMENSION, and all random variables live on one probability space. A lowered vector is its entry
at COORDINATE, and a lowered random variable its value at OUTCOME. No user can write these names.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import reduce

from verify.kernel.term.core import add, div, mul, neg, power, put, sqrt, sub
from verify.kernel.term.expr import INFINITY, ONE, TWO, ZERO, Expr, Kind, Variable, apply, fresh_name, var
from verify.kernel.term.statements import chords, function, monotone

COORDINATE, OUTCOME, DIMENSION = Variable("#k", "integer"), Variable("#w", "outcome"), Variable("#d", "integer")


def core_kind(kind: Kind) -> Kind:
    return "measurable" if "random" in kind else "function" if "vector" in kind or kind == "linear" else kind


def hidden_parameters(kind: Kind) -> list[Variable]:
    """What a symbol of this kind depends on, after its written arguments."""
    return [Variable(COORDINATE.name)] * ("vector" in kind) + [OUTCOME] * ("random" in kind)


def lower_symbol(symbol: Variable, arguments: tuple[Expr, ...]) -> Expr:
    hidden = (var(parameter.name) for parameter in hidden_parameters(symbol.kind))
    return Expr("symbol", (*arguments, *hidden), Variable(symbol.name, core_kind(symbol.kind)))


def closure(value: Expr, parameters: list[Variable]) -> Expr:
    """The function, or the plain term, with these parameters after its own."""
    if value.op == "lambda":
        return Expr("lambda", (closure(value.args[0], parameters),), value.data)
    return function(parameters, value)


def _mean(x: Expr) -> Expr:
    return Expr("expect", (x,), OUTCOME)


def _over_entries(op: str, x: Expr) -> Expr:
    return Expr(op, (x, ONE, var(DIMENSION.name)), COORDINATE)


def _total(x: Expr) -> Expr:
    """The sum of a vector's entries, or the mean of a random variable: norms and inner products are made from it."""
    return _over_entries("sum", x) if COORDINATE.name in x.free else _mean(x)


def _norm(x: Expr, p: Expr) -> Expr:
    size = apply("abs", x)
    if p is INFINITY:
        return _over_entries("maximum", size) if COORDINATE.name in x.free else Expr("supremum", (size,), OUTCOME)
    return power(_total(power(x if p is TWO else size, p)), div(ONE, p))


def _coordinate(x: Expr, index: Expr) -> Expr:
    """A sum of one term, which has a value only for an integer index from 1 to the dimension."""
    k = var(COORDINATE.name)
    in_range = mul(ZERO, sqrt(sub(k, ONE)), sqrt(sub(var(DIMENSION.name), k)))
    return Expr("sum", (add(x, in_range), index, index), COORDINATE)


def _mapped(matrix: Expr, x: Expr, way: int = 1) -> Expr:
    """On vectors a linear map is a matrix. On random variables it is opaque, and `matrix` only tells which it is."""
    if COORDINATE.name not in x.free:
        return Expr("image", (x, var(OUTCOME.name), matrix), OUTCOME)
    j = Variable(fresh_name("#j", x.free | matrix.free), "integer")
    entry = Expr("symbol", (*matrix.args, *(var(COORDINATE.name), var(j.name))[::way]), matrix.data)
    return Expr("sum", (mul(entry, put(x, COORDINATE.name, var(j.name))), ONE, var(DIMENSION.name)), j)


def _indicator(event: Expr) -> Expr:
    if event.op == "is":
        branches, symbol = ((ZERO, ONE), "=") if event.data == "!=" else ((ONE, ZERO), event.data)
        return Expr("if", (*event.args, *branches), symbol)
    if event.op not in ("and", "or"):
        raise ValueError("an event is made of relations, `and` and `or`")
    parts = map(_indicator, event.args)
    return mul(*parts) if event.op == "and" else reduce(lambda a, b: sub(add(a, b), mul(a, b)), parts)


# Each takes lowered arguments.
MEANINGS: dict[str, Callable[..., Expr]] = {
    "mean": _mean,
    "variance": lambda x: _mean(power(add(x, neg(_mean(x))), TWO)),
    "indicator": _indicator,
    "probability": lambda event: _mean(_indicator(event)),
    "inner": lambda x, y: _total(mul(x, y)),
    "norm": _norm,
    "coordinate": _coordinate,
    "mapped": _mapped,
    "transposed": lambda matrix, x: _mapped(matrix, x, -1),
    "convex": lambda f: chords(f, "<="),
    "concave": lambda f: chords(f, ">="),
    "increasing": lambda f: monotone(f, "<="),
    "decreasing": lambda f: monotone(f, ">="),
    "independent": lambda *members: Expr("factorises", tuple(closure(each, [OUTCOME]) for each in members)),
}
