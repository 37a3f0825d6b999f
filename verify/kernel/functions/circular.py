"""Pi, the circular functions and their inverses, and asinh."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from flint import acb, arb, arb_series

from verify.kernel.functions import numbers
from verify.kernel.functions.analytic import monotone, off_cuts
from verify.kernel.functions.numbers import Q1, Q_HALF, Number, ball
from verify.kernel.functions.powers import is_even
from verify.kernel.functions.record import CONTINUOUS, SMOOTH, Function, Region, of_numbers
from verify.kernel.ranges.interval import Interval, ceiling_of, floor_of, negated, up
from verify.kernel.term import core
from verify.kernel.term.core import add, div, mul, neg, sqrt, sub
from verify.kernel.term.expr import HALF, MINUS_ONE, ONE, PI, TWO, ZERO, Expr, apply, num

_ONE, _UNIT = Interval.of(1), Interval(arb(-1), arb(1))
_RIGHT_ANGLE = mul(HALF, PI)


def pi() -> Interval:
    return Interval.around(arb.pi())


def _wave(f: Callable[[arb], arb], x: Interval, phase: Interval) -> Interval:
    """The range of f(x) = cos(pi (x/pi - phase)): 1 where the bracket is even, -1 where it is odd, monotone between."""
    if not x.is_bounded():
        return _UNIT
    if x.is_point():
        return Interval.around(f(x.lo)).meet(_UNIT) or _UNIT
    turns = x / pi() - phase
    first, last = ceiling_of(turns.lo), floor_of(turns.hi)
    if first < last:
        return _UNIT
    value = Interval.around(f(x.lo)).hull(Interval.around(f(x.hi)))
    if first == last:
        value = value.hull(_ONE if is_even(first) else -_ONE)
    return value.meet(_UNIT) or _UNIT


def sin(x: Interval) -> Interval:
    return _wave(arb.sin, x, Interval.of(Q_HALF))


def _angle(f: Callable[[arb], arb], x: Interval) -> Interval:
    """For an increasing function between -pi/2 and pi/2."""
    limit = up(arb.pi() / 2)
    return monotone(f, x.lo, x.hi, negated(limit), limit)


def _cos_value(x: Number) -> Number:
    if numbers.sign(x) == 0:
        return Q1
    x = ball(x)
    if abs(x) < numbers.SMALL:
        half = (x / 2).sin()
        return numbers.near(Q1, -2 * half * half)
    return x.cos()


def _unit_interval(x: Expr) -> list[Region]:
    left, right = add(x, ONE), sub(ONE, x)
    return [
        Region(CONTINUOUS, ((left, ">= 0"), (right, ">= 0")), "asin or acos outside [-1, 1]"),
        Region(SMOOTH, ((left, "> 0"), (right, "> 0"))),
    ]


def _asin_slope(x: Expr) -> Expr:
    return core.power(sub(ONE, core.power(x, TWO)), num(-1, 2))


def _off_real_cuts(z: acb) -> bool:
    return abs(z.real) < 1 or z.imag != 0


def _off_imaginary_cuts(z: acb) -> bool:
    return abs(z.imag) < 1 or z.real != 0


_SINES = {ONE: 2, mul(HALF, sqrt(num(3))): 3, mul(HALF, sqrt(TWO)): 4, HALF: 6}

FUNCTIONS = {
    "pi": Function(arity=0, range=pi, ball=arb.pi, positive=True, cost=0),
    "sin": Function(
        range=sin,
        ball=arb.sin,
        slopes=lambda node, x: (apply("cos", x),),
        series=arb_series.sin,
        continuation=acb.sin,
        odd=True,
    ),
    "cos": Function(
        range=lambda x: _wave(arb.cos, x, Interval.of(0)),
        ball=arb.cos,
        value=of_numbers(_cos_value),
        slopes=lambda node, x: (neg(apply("sin", x)),),
        series=arb_series.cos,
        continuation=acb.cos,
    ),
    "atan": Function(
        range=partial(_angle, arb.atan),
        ball=arb.atan,
        slopes=lambda node, x: (core.power(add(core.power(x, TWO), ONE), MINUS_ONE),),
        series=arb_series.atan,
        continuation=off_cuts(acb.atan, _off_imaginary_cuts),
        exact={(ZERO,): ZERO, (ONE,): div(PI, num(4))},
        limits=(neg(_RIGHT_ANGLE), _RIGHT_ANGLE),
        crossing=(0, 1),
        odd=True,
    ),
    "asin": Function(
        domain=_unit_interval,
        range=partial(_angle, arb.asin),
        ball=arb.asin,
        slopes=lambda node, x: (_asin_slope(x),),
        series=arb_series.asin,
        continuation=off_cuts(acb.asin, _off_real_cuts),
        exact={(ZERO,): ZERO} | {(sine,): div(PI, num(parts)) for sine, parts in _SINES.items()},
        crossing=(0, 1),
        odd=True,
    ),
    "acos": Function(
        domain=_unit_interval,
        range=lambda x: monotone(arb.acos, x.hi, x.lo, arb(0), up(arb.pi())),
        ball=arb.acos,
        slopes=lambda node, x: (neg(_asin_slope(x)),),
        series=arb_series.acos,
        continuation=off_cuts(acb.acos, _off_real_cuts),
        equals=lambda x: sub(_RIGHT_ANGLE, apply("asin", x)),
    ),
    "asinh": Function(
        range=lambda x: monotone(arb.asinh, x.lo, x.hi),
        ball=arb.asinh,
        slopes=lambda node, x: (core.power(add(core.power(x, TWO), ONE), num(-1, 2)),),
        series=lambda x: ((x * x + 1).rsqrt() * x.derivative()).integral() + x[0].asinh(),
        continuation=off_cuts(acb.asinh, _off_imaginary_cuts),
        equals=lambda x: core.ln(add(x, sqrt(add(core.power(x, TWO), ONE)))),
        odd=True,
    ),
}
