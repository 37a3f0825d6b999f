"""The natural interval extension of a core expression.

It is weak: the result contains the value at each point of the box where the expression has one, and says nothing about
whether it has one.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache, reduce
from operator import add, mul

from flint import ctx

from verify.kernel.functions.table import function_of
from verify.kernel.ranges.interval import INF, NEG_INF, NONNEGATIVE, WHOLE, Interval
from verify.kernel.term.core import NEGATIVE_INFINITY
from verify.kernel.term.expr import BINDERS, FORMS, INFINITY, RESERVED, STATEMENTS, Expr

Box = Mapping[str, Interval]

# A longer sum or product gets only its sign.
MAX_TERMS = 64


def decide(left: Interval, symbol: str, right: Interval) -> bool | None:
    """True or False if the relation is that for all members of the two intervals, and else None."""
    if symbol in (">", ">="):
        return decide(right, symbol.replace(">", "<"), left)
    if symbol == "<":
        return True if left.hi < right.lo else False if left.lo >= right.hi else None
    if symbol == "<=":
        return True if left.hi <= right.lo else False if left.lo > right.hi else None
    return False if left.meet(right) is None else True if left.is_point() and right.is_point() else None


def step(node: Expr, args: Sequence[Interval]) -> Interval:
    """The range of a node's operator over its arguments' intervals. Variables and binders give WHOLE."""
    if node.op not in FORMS:
        return function_of(node).range(*args)
    if node.op in ("add", "mul"):
        return reduce(add if node.op == "add" else mul, args)
    if node.op == "num":
        return Interval.of(node.data)
    if node.op == "if":
        truth = decide(args[0], node.data, args[1])
        return args[2].hull(args[3]) if truth is None else args[2 if truth else 3]
    return WHOLE


def range_key(value: Expr) -> str:
    """The entry of a box that holds all the values of a symbol with this many arguments."""
    return f"{value.data.name}{RESERVED}{len(value.args)}"


def enclose(expr: Expr, box: Box, done: dict[Expr, Interval] | None = None) -> Interval:
    """A variable that the box lacks is any real. `done` gathers subtrees' enclosures, and belongs to this box only."""
    if not expr.free:
        return _constant(expr, ctx.prec)
    if expr.op == "var":
        return box.get(expr.data, WHOLE)
    if done is None:
        done = {}
    if (value := done.get(expr)) is None:
        value = done[expr] = _evaluate(expr, box, done)
    return value


@lru_cache(maxsize=1 << 14)
def _constant(expr: Expr, _bits: int) -> Interval:
    return _evaluate(expr, {}, {})


def _evaluate(node: Expr, box: Box, done: dict[Expr, Interval]) -> Interval:
    if node.op == "symbol" or node.op in STATEMENTS:
        return box.get(range_key(node), WHOLE) if node.op == "symbol" else WHOLE
    if node.op not in BINDERS:
        return step(node, [enclose(argument, box, done) for argument in node.args])
    if node.op not in ("sum", "product", "integral", "maximum"):
        return WHOLE
    body, name = node.args[0], node.data.name
    lower, upper = (enclose(limit, box, done) for limit in node.args[1:])
    if node.op == "integral":
        onward = node.args[2] is INFINITY or node.args[1] is NEGATIVE_INFINITY
        return (NONNEGATIVE if onward else upper - lower) * enclose(body, {**box, name: _span(node, lower, upper)})
    if node.op == "maximum":
        return enclose(body, {**box, name: lower.hull(upper)})
    empty = Interval.of(int(node.op == "product"))
    first, last = lower.small_integer(2**62), upper.small_integer(2**62)
    if first is not None and last is not None and last - first < MAX_TERMS:
        skipped = {"even": 1, "odd": 0}.get(node.data.kind)
        terms = (enclose(body, {**box, name: Interval.of(i)}) for i in range(first, last + 1) if i % 2 != skipped)
        return reduce(add if node.op == "sum" else mul, terms, empty)
    if lower.lo > upper.hi:
        return empty
    term = enclose(body, {**box, name: Interval(lower.lo, upper.hi)})
    if node.op == "sum":
        return NONNEGATIVE * term
    return NONNEGATIVE if term.lo >= 0 else WHOLE


def _span(integral: Expr, lower: Interval, upper: Interval) -> Interval:
    """The points between an integral's limits, in either order."""
    if integral.args[2] is INFINITY:
        return Interval(lower.lo, INF)
    if integral.args[1] is NEGATIVE_INFINITY:
        return Interval(NEG_INF, upper.hi)
    return lower.hull(upper)
