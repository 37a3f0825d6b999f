"""The range of each function of the core language over intervals.

A result contains the value at each point of the arguments where there is one; with no such point it may be anything.
Arb is called on exact ends, and monotonicity does the rest: on wide balls near gamma's minimum Arb itself is wrong.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache
from math import factorial

from flint import arb, ctx, fmpq, fmpz_poly

from verify.kernel.ranges.interval import (
    INF,
    NEG_INF,
    NONNEGATIVE,
    WHOLE,
    Interval,
    ceiling_of,
    down,
    floor_of,
    negated,
    up,
)

_0, _1, _2 = arb(0), arb(1), arb(2)
_ZERO, _ONE, _HALF = Interval.of(0), Interval.of(1), Interval.of(fmpq(1, 2))
_UNIT = Interval(arb(-1), _1)
_FROM_ONE = Interval(_1, INF)
# Arb's exp is finite up to here at any precision.
_EXP_LIMIT = arb(2**120)
# Gamma's minimum, 0.8856031944108887002..., is at 1.4616321449683623412...; its logarithm is -0.1214862905358496080...
_BEFORE_MINIMUM, _AFTER_MINIMUM = (
    arb((1461632144968362 * 2**60 // 10**15, -60)),
    arb((1461632144968363 * 2**60 // 10**15, -60)),
)
_LEAST_LOGGAMMA = arb((-12148629053584961 * 2**60 // 10**17, -60))
# Larger indices get a crude bound, since the work grows with them.
_MAX_FACTORS, _MAX_ORDER, _MAX_HERMITE = 256, 10_000, 1_000_000


def _monotone(f: Callable[[arb], arb], least_at: arb, greatest_at: arb, floor: arb, ceiling: arb) -> Interval:
    """The range of f, given where it is least and greatest, and bounds that also serve at an infinite end."""
    least = f(least_at) if least_at.is_finite() else least_at
    greatest = least if least_at == greatest_at else f(greatest_at) if greatest_at.is_finite() else greatest_at
    return Interval(max(down(least), floor), min(up(greatest), ceiling))


def pi() -> Interval:
    return Interval.around(arb.pi())


def exp(x: Interval) -> Interval:
    value = _monotone(arb.exp, x.lo, x.hi, _1 if x.lo >= _0 else _0, _1 if x.hi <= _0 else INF)
    if x.lo > _EXP_LIMIT:
        return Interval(max(value.lo, down(_EXP_LIMIT.exp())), value.hi)
    return value


def ln(x: Interval) -> Interval:
    return _monotone(arb.log, x.lo, x.hi, NEG_INF, INF)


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


def _is_even(integer: arb) -> bool:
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
    elif not _is_even(first):
        left = -left
    return left.hull(right) if right and (x.hi > _0 or y.hi >= _0) else left


def floor(x: Interval) -> Interval:
    return Interval(floor_of(x.lo), floor_of(x.hi))


def minimum(x: Interval, y: Interval) -> Interval:
    return Interval(min(x.lo, y.lo), min(x.hi, y.hi))


def maximum(x: Interval, y: Interval) -> Interval:
    return Interval(max(x.lo, y.lo), max(x.hi, y.hi))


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
        value = value.hull(_ONE if _is_even(first) else -_ONE)
    return value.meet(_UNIT) or _UNIT


def sin(x: Interval) -> Interval:
    return _wave(arb.sin, x, _HALF)


def cos(x: Interval) -> Interval:
    return _wave(arb.cos, x, _ZERO)


def atan(x: Interval) -> Interval:
    limit = up(arb.pi() / 2)
    return _monotone(arb.atan, x.lo, x.hi, negated(limit), limit)


def erf(x: Interval) -> Interval:
    return _monotone(arb.erf, x.lo, x.hi, _UNIT.lo, _1)


def erfc(x: Interval) -> Interval:
    return _monotone(arb.erfc, x.hi, x.lo, _1 if x.hi <= _0 else _0, _1 if x.lo >= _0 else _2)


def erfinv(x: Interval) -> Interval:
    return _monotone(arb.erfinv, x.lo, x.hi, NEG_INF, INF)


def erfcinv(x: Interval) -> Interval:
    return _monotone(arb.erfcinv, x.hi, x.lo, _0 if x.hi <= _1 else NEG_INF, _0 if x.lo >= _1 else INF)


def loggamma(x: Interval) -> Interval:
    """It is convex on (0, oo)."""
    if x.hi <= _0:
        return WHOLE
    x = Interval(max(x.lo, _0), x.hi)
    if x.lo >= _AFTER_MINIMUM or x.is_point():
        return _monotone(arb.lgamma, x.lo, x.hi, _LEAST_LOGGAMMA, INF)
    if x.hi <= _BEFORE_MINIMUM:
        return _monotone(arb.lgamma, x.hi, x.lo, _LEAST_LOGGAMMA, INF)
    # The recurrence keeps a narrow interval narrow, even around the minimum.
    shifted = x + _ONE + _ONE
    least = _monotone(arb.lgamma, shifted.lo, shifted.lo, _0, INF) - ln(x * (x + _ONE))
    return Interval(max(least.lo, _LEAST_LOGGAMMA), max(up(x.lo.lgamma()), up(x.hi.lgamma())))


def gamma(x: Interval) -> Interval:
    if x.lo < _0:
        return pi() / (sin(pi() * x) * gamma(_ONE - x)) if x.hi < _0 else WHOLE
    if x.hi > _EXP_LIMIT:
        value = exp(loggamma(x))
        return Interval(gamma(Interval(x.lo, x.lo)).lo, value.hi) if _2 <= x.lo < _EXP_LIMIT else value
    if x.lo >= _AFTER_MINIMUM:
        return _monotone(arb.gamma, x.lo, x.hi, _0, INF)
    if x.hi <= _BEFORE_MINIMUM:
        return _monotone(arb.gamma, x.hi, x.lo, _0, INF)
    return Interval(exp(loggamma(x)).lo, max(up(x.lo.gamma()), up(x.hi.gamma())))


def hurwitz_zeta(s: int, x: Interval) -> Interval:
    """The sum of (x + i)^-s over i >= 0, for s >= 2 and x > 0. It decreases in x."""

    def at(end: arb) -> arb:
        if end > _2**ctx.prec:
            # The sum exceeds its integral by at most its first term.
            return end ** (1 - s) / (s - 1) + _0.union(end**-s)
        return arb(s).zeta(end) if end > _0 else INF

    return _monotone(at, x.hi, x.lo, _0, INF)


def polygamma(order: Interval, x: Interval) -> Interval:
    n = order.small_integer(_MAX_ORDER)
    if n is None or n < 0 or x.hi <= _0:
        return WHOLE
    if n == 0:
        return _monotone(arb.digamma, max(x.lo, _0), x.hi, NEG_INF, INF)
    return Interval.of((-1) ** (n + 1) * factorial(n)) * hurwitz_zeta(n + 1, x)


def _uppergamma_at(a: arb, x: arb) -> Interval:
    if x == INF:
        return _ZERO
    if x.is_zero():
        return gamma(Interval(a, a)) if a > _0 else NONNEGATIVE
    return Interval.around(x.gamma_upper(a)).meet(NONNEGATIVE) or NONNEGATIVE


def uppergamma(a: Interval, x: Interval) -> Interval:
    """The integral of t^(a-1) e^-t from x on falls in x and is convex in a. The integrand rises in a just for t > 1."""
    if x.hi < _0 or abs(a).hi > _MAX_HERMITE:
        return NONNEGATIVE
    start = max(x.lo, _0)
    if a.is_point():
        return Interval(_uppergamma_at(a.lo, x.hi).lo, _uppergamma_at(a.lo, start).hi)
    least = _uppergamma_at(a.lo, max(x.hi, _1))
    if x.hi < _1:
        least += maximum(_uppergamma_at(a.hi, x.hi) - _uppergamma_at(a.hi, _1), _ZERO)
    return Interval(least.lo, max(_uppergamma_at(end, start).hi for end in a.ends))


def binomial(n: Interval, r: Interval) -> Interval:
    count = r.small_integer(_MAX_FACTORS)
    if count is not None:
        if count < 0:
            return _ZERO
        value = _ONE
        for i in range(count):
            # Dividing at each step keeps integers small, and so exact.
            value = value * (n - Interval.of(i))
            value = Interval(down(value.lo / (i + 1)), up(value.hi / (i + 1)))
        return value
    top, first, second = n + _ONE, r + _ONE, n - r + _ONE
    if top.lo > _0 and first.lo > _0 and second.lo > _0:
        return exp(loggamma(top) - loggamma(first) - loggamma(second))
    return NONNEGATIVE if n.is_point() and n.lo.is_integer() and n.lo >= _0 else WHOLE


@lru_cache(maxsize=1024)
def hermite_polynomial(n: int) -> fmpz_poly:
    """He_n is monic and solves y'' - x y' + n y = 0, which gives each coefficient from the one two places up."""
    coefficients = [0] * n + [1]
    for i in range(n - 2, -1, -2):
        coefficients[i] = -coefficients[i + 2] * (i + 2) * (i + 1) // (n - i)
    return fmpz_poly(coefficients)


def hermite(index: Interval, x: Interval) -> Interval:
    """He_n. Its zeros and turning points lie within 2 sqrt(n) of 0."""
    n = index.small_integer(_MAX_HERMITE)
    if n is None or n < 0:
        return WHOLE
    if n < 2:
        return x if n else _ONE

    def at(ball: arb) -> arb:
        if n <= _MAX_FACTORS:
            return arb(hermite_polynomial(n)(ball))
        return (ball / _2.sqrt()).hermite_h(n) / _2.sqrt() ** n

    size = abs(x)
    if size.lo * size.lo >= 4 * n:
        value = _monotone(at, size.lo, size.hi, _0, INF)
        return -value if n % 2 and x.hi < _0 else value
    return Interval.around(at(x.ball())) if x.is_bounded() else WHOLE
