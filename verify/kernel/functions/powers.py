"""Powers, exp and ln, and Lambert's W."""

from __future__ import annotations

from functools import partial

from flint import acb, arb, arb_series

from verify.kernel.functions import numbers
from verify.kernel.functions.analytic import NotSmooth, from_ends, monotone, off_cuts, start
from verify.kernel.functions.numbers import Q0, Q1, Q_HALF, Number, ball
from verify.kernel.functions.record import CONTINUOUS, SMOOTH, At, Function, Region, of_numbers
from verify.kernel.ranges.interval import INF, WHOLE, Interval, ceiling_of, down, floor_of, negated
from verify.kernel.term import core
from verify.kernel.term.core import add, div, mul, neg, sub
from verify.kernel.term.expr import MINUS_ONE, ONE, ZERO, E, Expr

_0, _1, _2 = arb(0), arb(1), arb(2)
_ZERO, _ONE, _FROM_ONE = Interval.of(0), Interval.of(1), Interval(_1, INF)
# Arb's exp is finite up to here at any precision.
EXP_LIMIT = arb(2**120)


def exp(x: Interval) -> Interval:
    value = monotone(arb.exp, x.lo, x.hi, _1 if x.lo >= _0 else _0, _1 if x.hi <= _0 else INF)
    if x.lo > EXP_LIMIT:
        return Interval(max(value.lo, down(EXP_LIMIT.exp())), value.hi)
    return value


def ln(x: Interval) -> Interval:
    return monotone(arb.log, x.lo, x.hi)


def _corner(x: arb, y: arb) -> Interval:
    """Bounds on x^y for ends with x >= 0, as a limit where one is 0 or infinite."""
    if y.is_zero() or x == _1:
        return _ONE
    grows = (x > _1) == (y > _0)
    if x.is_zero() or not (x.is_finite() and y.is_finite()):
        return _FROM_ONE if grows else _ZERO
    ball = x**y
    value = Interval.around(ball) if ball > _0 and ball.is_finite() else exp(Interval(y, y) * ln(Interval(x, x)))
    return Interval(max(value.lo, _1), value.hi) if grows else Interval(value.lo, min(value.hi, _1))


def _power_of_nonnegative(x: Interval, y: Interval) -> Interval:
    """x^y = exp(y ln x) is monotone in each argument, so the extremes are at corners."""
    if y.lo >= _0:
        least = _corner(x.lo, y.lo if x.lo >= _1 else y.hi)
        greatest = _corner(x.hi, y.hi if x.hi >= _1 else y.lo)
    elif y.hi <= _0:
        least = _corner(x.hi, y.lo if x.hi >= _1 else y.hi)
        greatest = _corner(x.lo, y.hi if x.lo >= _1 else y.lo)
    else:
        return _power_of_nonnegative(x, Interval(y.lo, _0)).hull(_power_of_nonnegative(x, Interval(_0, y.hi)))
    return Interval(least.lo, greatest.hi)


def is_even(integer: arb) -> bool:
    mantissa, exponent = integer.man_exp()
    return bool(mantissa == 0 or exponent > 0)


def power(x: Interval, y: Interval) -> Interval:
    if y.lo == y.hi:
        if y.lo == _2:
            size = abs(x)
            return size * size
        if y.lo == -1:
            return x.reciprocal()
    if x.lo >= _0:
        return _power_of_nonnegative(x, y)
    # A negative base has a power only at the integers among the exponents.
    first, last = ceiling_of(y.lo), floor_of(y.hi)
    right = _power_of_nonnegative(Interval(_0, x.hi), y) if x.hi >= _0 else None
    if first > last:
        return right or WHOLE
    left = _power_of_nonnegative(Interval(max(negated(x.hi), _0), negated(x.lo)), Interval(first, last))
    if first < last:
        left = left.hull(-left)
    elif not is_even(first):
        left = -left
    return left.hull(right) if right and (x.hi > _0 or y.hi >= _0) else left


def _power_domain(x: Expr, y: Expr) -> list[Region]:
    return [
        Region(SMOOTH, when=((x, "> 0"),)),
        Region(SMOOTH, when=((y, "integer"), (y, ">= 0")), held=(1,)),
        Region(SMOOTH, ((x, "!= 0"),), "division by zero", when=((y, "integer"),), held=(1,)),
        Region(CONTINUOUS, ((x, ">= 0"),), "a root or fractional power of a negative number", ((y, ">= 0"),), (1,)),
        Region(SMOOTH, ((x, "> 0"),), "0 to a negative power, or a fractional power of a negative number"),
    ]


def _power_value(at: At, base: Expr, exponent: Expr) -> Number:
    x, y = at.value(base), at.value(exponent)
    if (n := numbers.whole(y)) is not None:
        return numbers.whole_power(x, n)
    side = numbers.sign(x) or at.sign(base)
    if side > 0:
        return numbers.positive_power(x, y)
    if side == 0:
        return Q0 if at.sign(exponent) > 0 else Q1
    kind, size = at.kind(exponent), numbers.positive_power(numbers.negative(x), y)
    return size if kind == "even" else numbers.negative(size) if kind == "odd" else ball(size).union(-ball(size))


def _power_slopes(node: Expr, x: Expr, y: Expr) -> tuple[Expr, Expr]:
    slope = ZERO if y is ZERO else mul(y, core.power(x, sub(y, ONE)))
    # With exponent 0 the usual formula would have no value at base 0.
    return slope if y.op == "num" else Expr("if", (y, ZERO, ZERO, slope), "="), mul(node, core.ln(x))


def _power_series(x: arb_series, y: arb_series) -> arb_series:
    count = start(y).small_integer(1 << 62) if y.length() <= 1 else None
    if count is not None and (count >= 0 or x[0] != 0):
        result, factor = arb_series([_1]), x.inv() if count < 0 else x
        for digit in f"{abs(count):b}":
            result = result * result * factor if digit == "1" else result * result
        return result
    if not x[0] > 0:
        raise NotSmooth("a base may not be positive")
    return x.sqrt() if y.length() == 1 and y[0] == Q_HALF else x**y


def _right_of(edge: arb, z: acb) -> bool:
    return z.real > edge or z.imag != 0


_complex_ln = off_cuts(acb.log, partial(_right_of, _0))
_INVERSE_E = core.exp(MINUS_ONE)

FUNCTIONS = {
    "e": Function(arity=0, range=lambda: exp(_ONE), ball=arb.const_e, positive=True, cost=0),
    "pow": Function(
        arity=2,
        domain=_power_domain,
        range=power,
        value=_power_value,
        slopes=_power_slopes,
        series=_power_series,
        continuation=lambda z, w: z**w if w.imag.is_zero() and w.real.is_integer() else (_complex_ln(z) * w).exp(),
    ),
    "exp": Function(
        range=exp,
        ball=arb.exp,
        value=of_numbers(numbers.exp),
        slopes=lambda node, x: (node,),
        series=arb_series.exp,
        continuation=acb.exp,
        limits=(ZERO, None),
        positive=True,
    ),
    "ln": Function(
        domain=lambda x: [Region(SMOOTH, ((x, "> 0"),), "the logarithm of a number that is not positive")],
        range=ln,
        ball=arb.log,
        value=of_numbers(numbers.ln),
        slopes=lambda node, x: (core.power(x, MINUS_ONE),),
        series=arb_series.log,
        continuation=_complex_ln,
        crossing=(1, 1),
    ),
    "LambertW": Function(
        domain=lambda x: [
            Region(CONTINUOUS, ((add(x, _INVERSE_E), ">= 0"),), "LambertW below -1/e"),
            Region(SMOOTH, ((add(x, _INVERSE_E), "> 0"),)),
        ],
        range=lambda x: monotone(arb.lambertw, x.lo, x.hi, arb(-1), _0 if x.hi <= _0 else INF),
        ball=arb.lambertw,
        slopes=lambda node, x: (div(core.exp(neg(node)), add(node, ONE)),),
        # W' is completely monotone.
        series=lambda x: from_ends(arb_series.lambertw, x, -arb(-1).exp()),
        continuation=off_cuts(acb.lambertw, lambda z: _right_of(-arb(-1).exp(), z)),
        exact={(ZERO,): ZERO, (E,): ONE, (neg(_INVERSE_E),): MINUS_ONE},
        crossing=(0, 1),
        cost=6,
    ),
}
