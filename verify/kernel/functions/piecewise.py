"""The functions with corners or jumps: abs, min, max and floor."""

from __future__ import annotations

from flint import arb, fmpq

from verify.kernel.functions import numbers
from verify.kernel.functions.numbers import Q_HALF, Near, Number, ball
from verify.kernel.functions.record import CONTINUOUS, DEFINED, SMOOTH, At, Function, Region, of_numbers
from verify.kernel.ranges.interval import Interval, floor_of
from verify.kernel.term.core import add, div, mul, neg, sub
from verify.kernel.term.expr import HALF, ZERO, Expr, apply, num


def floor(x: Interval) -> Interval:
    return Interval(floor_of(x.lo), floor_of(x.hi))


def minimum(x: Interval, y: Interval) -> Interval:
    return Interval(min(x.lo, y.lo), min(x.hi, y.hi))


def maximum(x: Interval, y: Interval) -> Interval:
    return Interval(max(x.lo, y.lo), max(x.hi, y.hi))


def _corner_at(gap: Expr) -> list[Region]:
    return [Region(CONTINUOUS), Region(SMOOTH, ((gap, "!= 0"),))]


def _absolute(x: Number) -> Number:
    side = numbers.sign(x)
    if side is None:
        return arb(0).union(ball(x).abs_upper())
    return x if side >= 0 else numbers.negative(x)


def _extreme(way: int) -> Function:
    """max(a, b) = (a + b + |a - b|)/2, and min has the other sign."""

    def value(at: At, a: Expr, b: Expr) -> Number:
        side = numbers.sign(at.difference(a, b))
        return ball(at.value(a)).union(ball(at.value(b))) if side is None else at.value(a if side == way else b)

    def slopes(_: Expr, a: Expr, b: Expr) -> tuple[Expr, Expr]:
        side = mul(num(way, 2), div(sub(a, b), apply("abs", sub(a, b))))
        return add(HALF, side), sub(HALF, side)

    return Function(
        arity=2,
        domain=lambda a, b: _corner_at(sub(a, b)),
        range=maximum if way > 0 else minimum,
        ball=arb.max if way > 0 else arb.min,
        value=value,
        slopes=slopes,
        pieces=lambda a, b: (a, b, a, b) if way > 0 else (b, a, a, b),
        cost=1,
    )


def _floor(at: At, argument: Expr) -> Number:
    x = at.value(argument)
    if isinstance(x, fmpq):
        return fmpq(x.floor())
    rough = ball(x)
    if isinstance(x, Near) and abs(x.rest) < fmpq(1, 4):
        nearest = (x.offset + Q_HALF).floor()
    elif rough.rad() < fmpq(1, 8) and abs(rough) < arb((1, at.bits)):
        nearest = (rough.mid() + Q_HALF).mid().floor().mid().fmpz()
    else:
        return rough - arb(Q_HALF, Q_HALF)
    if abs(ball(numbers.minus(x, fmpq(nearest)))) < 1:
        side = numbers.sign(at.difference(argument, num(nearest)))
        if side is not None:
            return fmpq(nearest - 1 if side < 0 else nearest)
    return rough - arb(Q_HALF, Q_HALF)


FUNCTIONS = {
    "abs": Function(
        domain=_corner_at,
        range=abs,
        ball=abs,
        value=of_numbers(_absolute),
        slopes=lambda node, x: (div(x, node),),
        pieces=lambda x: (x, ZERO, x, neg(x)),
        cost=1,
    ),
    "min": _extreme(-1),
    "max": _extreme(1),
    "floor": Function(
        domain=lambda x: [Region(DEFINED)], range=floor, ball=arb.floor, value=_floor, integer=True, cost=1
    ),
}
