"""The gamma function and its relatives.

Arb's gamma and lgamma can miss the true value on narrow balls, of radius under about 2^-16, near gamma's minimum at
1.46. So they are called on exact points, or past 2, and monotonicity does the rest.
"""

from __future__ import annotations

from math import factorial

from flint import arb, arb_series, ctx, fmpq, fmpz

from verify.kernel.functions import numbers
from verify.kernel.functions.analytic import NotSmooth, from_ends, monotone, off_cuts, start, starting
from verify.kernel.functions.circular import pi, sin
from verify.kernel.functions.numbers import Q0, Q1, Number, OutOfReach, ball
from verify.kernel.functions.piecewise import maximum
from verify.kernel.functions.powers import EXP_LIMIT, exp, ln
from verify.kernel.functions.record import CONTINUOUS, DEFINED, SMOOTH, At, Function, Region, natural, of_numbers
from verify.kernel.ranges.interval import INF, NONNEGATIVE, WHOLE, Interval, down, up
from verify.kernel.term import core
from verify.kernel.term.core import add, mul, neg, sub
from verify.kernel.term.expr import HALF, MINUS_ONE, ONE, PI, ZERO, Expr, apply, num

_0, _1, _2 = arb(0), arb(1), arb(2)
_ZERO, _ONE = Interval.of(0), Interval.of(1)
# Gamma's minimum, 0.8856031944108887002..., is at 1.4616321449683623412...; its logarithm is -0.1214862905358496080...
_BEFORE_MINIMUM, _AFTER_MINIMUM = (arb((end * 2**60 // 10**15, -60)) for end in (1461632144968362, 1461632144968363))
_LEAST_LOGGAMMA = arb((-12148629053584961 * 2**60 // 10**17, -60))
# Arb's time grows with these parameters, and cannot be interrupted.
_MAX_FACTORS, _MAX_ORDER, _MAX_SHAPE = 256, 10_000, 100_000


def _loggamma(x: Interval) -> Interval:
    """It is convex on (0, oo)."""
    if x.hi <= _0:
        return WHOLE
    x = Interval(max(x.lo, _0), x.hi)
    if x.lo >= _AFTER_MINIMUM or x.is_point():
        return monotone(arb.lgamma, x.lo, x.hi, _LEAST_LOGGAMMA, INF)
    if x.hi <= _BEFORE_MINIMUM:
        return monotone(arb.lgamma, x.hi, x.lo, _LEAST_LOGGAMMA, INF)
    # The recurrence keeps a narrow interval narrow, even around the minimum.
    shifted = x + _ONE + _ONE
    least = monotone(arb.lgamma, shifted.lo, shifted.lo, _0, INF) - ln(x * (x + _ONE))
    return Interval(max(least.lo, _LEAST_LOGGAMMA), max(up(x.lo.lgamma()), up(x.hi.lgamma())))


def gamma(x: Interval) -> Interval:
    if x.lo < _0:
        return pi() / (sin(pi() * x) * gamma(_ONE - x)) if x.hi < _0 else WHOLE
    if x.hi > EXP_LIMIT:
        value = exp(_loggamma(x))
        return Interval(gamma(Interval(x.lo, x.lo)).lo, value.hi) if _2 <= x.lo < EXP_LIMIT else value
    if x.lo >= _AFTER_MINIMUM:
        return monotone(arb.gamma, x.lo, x.hi, _0, INF)
    if x.hi <= _BEFORE_MINIMUM:
        return monotone(arb.gamma, x.hi, x.lo, _0, INF)
    return Interval(exp(_loggamma(x)).lo, max(up(x.lo.gamma()), up(x.hi.gamma())))


def _loggamma_value(x: Number) -> arb:
    x = ball(x)
    if not x > 0:
        return arb.nan()
    if not x > 2:
        return _loggamma_value(x + 3) - (x * (x + 1) * (x + 2)).log()
    return x.lgamma() if x.is_exact() else x.lower().lgamma().union(x.upper().lgamma())


def _gamma_value(x: Number) -> Number:
    n = numbers.whole(x)
    if n is not None and n * n.bit_length() <= numbers.exact_bits():
        return fmpq(fmpz(1).rising(n - 1))
    if ball(x) > 0:
        return _loggamma_value(x).exp()
    sine = arb.sin_pi_fmpq(x) if isinstance(x, fmpq) else ball(x).sin_pi()
    return arb.pi() / (sine * _loggamma_value(numbers.minus(Q1, x)).exp())


def _loggamma_series(x: arb_series) -> arb_series:
    """Each of its derivatives is monotone."""
    return starting(_loggamma(start(x)).ball(), from_ends(arb_series.lgamma, x, _0))


_complex_loggamma = off_cuts(lambda z: (z + 2).lgamma() - z.log() - (z + 1).log(), lambda z: z.real > 0)


def _digamma(*terms: Expr) -> Expr:
    return apply("polygamma", ZERO, add(*terms))


def _hurwitz_zeta(s: int, x: Interval) -> Interval:
    """The sum of (x + i)^-s over i >= 0, for s >= 2 and x > 0. It decreases in x."""

    def at(end: arb) -> arb:
        if end > _2**ctx.prec:
            # The sum exceeds its integral by at most its first term.
            return end ** (1 - s) / (s - 1) + _0.union(end**-s)
        return arb(s).zeta(end) if end > _0 else INF

    return monotone(at, x.hi, x.lo, _0, INF)


def _polygamma(order: Interval, x: Interval) -> Interval:
    n = order.small_integer(_MAX_ORDER)
    if n is None or n < 0 or x.hi <= _0:
        return WHOLE
    if n == 0:
        return monotone(arb.digamma, max(x.lo, _0), x.hi)
    return Interval.of((-1) ** (n + 1) * factorial(n)) * _hurwitz_zeta(n + 1, x)


def _polygamma_value(at: At, order: Expr, argument: Expr) -> Number:
    n, x = at.integer(order, "polygamma's order"), ball(at.value(argument))
    if n > _MAX_SHAPE:
        raise OutOfReach("polygamma's order is too large")
    at.spend(n)
    return x.digamma() if n == 0 else (-1) ** (n + 1) * arb.fac_ui(n) * arb(n + 1).zeta(x)


def _polygamma_series(order: arb_series, x: arb_series) -> arb_series:
    if (n := start(order).small_integer(_MAX_FACTORS)) is None or n < 0:
        raise NotSmooth("polygamma's order is not a known small integer")
    return from_ends(arb_series.lgamma, x, _0, n + 1)


def _uppergamma_at(a: arb, x: arb) -> Interval:
    if x == INF:
        return _ZERO
    if x.is_zero():
        return gamma(Interval(a, a)) if a > _0 else NONNEGATIVE
    return Interval.around(x.gamma_upper(a)).meet(NONNEGATIVE) or NONNEGATIVE


def _uppergamma(a: Interval, x: Interval) -> Interval:
    """The integral of t^(a-1) e^-t from x on falls in x and is convex in a. The integrand rises in a just for t > 1."""
    if x.hi < _0 or abs(a).hi > _MAX_SHAPE:
        return NONNEGATIVE
    first = max(x.lo, _0)
    if a.is_point():
        return Interval(_uppergamma_at(a.lo, x.hi).lo, _uppergamma_at(a.lo, first).hi)
    least = _uppergamma_at(a.lo, max(x.hi, _1))
    if x.hi < _1:
        least += maximum(_uppergamma_at(a.hi, x.hi) - _uppergamma_at(a.hi, _1), _ZERO)
    return Interval(least.lo, max(_uppergamma_at(end, first).hi for end in a.ends))


def _uppergamma_value(a: Number, x: Number) -> Number:
    if numbers.sign(x) == 0:
        return _gamma_value(a)
    if not abs(ball(a)) < _MAX_SHAPE:
        raise OutOfReach("uppergamma's first argument is too large")
    # Arb may call gamma on an inexact first argument.
    return ball(x).gamma_upper(ball(a)) if ball(a).is_exact() else _uppergamma(*map(numbers.interval, (a, x))).ball()


def _uppergamma_series(a: arb_series, x: arb_series) -> arb_series:
    return _uppergamma(start(a), start(x)).ball() - (((a - 1) * x.log() - x).exp() * x.derivative()).integral()


def _binomial_domain(n: Expr, r: Expr) -> list[Region]:
    outside = "a binomial coefficient outside its domain"
    return [
        Region(DEFINED, when=((r, "integer"), *natural(n))),
        Region(DEFINED, ((r, ">= 0"),), outside, when=((r, "integer"),)),
        Region(SMOOTH, tuple((add(part, ONE), "> 0") for part in (n, r, sub(n, r))), outside),
    ]


def _binomial(n: Interval, r: Interval) -> Interval:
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
        return exp(_loggamma(top) - _loggamma(first) - _loggamma(second))
    return NONNEGATIVE if n.is_point() and n.lo.is_integer() and n.lo >= _0 else WHOLE


def _binomial_value(at: At, top: Expr, bottom: Expr) -> Number:
    n, r = at.value(top), at.value(bottom)
    size, count = numbers.whole(n), numbers.whole(r)
    if size is not None and count is not None and size >= 0:
        count = min(count, size - count)
        if count < 0:
            return Q0
        if count * size.bit_length() <= numbers.exact_bits() or size <= numbers.exact_bits():
            return fmpq(fmpz(size - count + 1).rising(count) // fmpz(1).rising(count))
    if count is not None and 0 <= count <= at.bits:
        return _falling_quotient(at, n, count)
    rest = sub(top, bottom)
    if all(at.sign(part, MINUS_ONE) > 0 for part in (top, bottom, rest)):
        if count is not None and count < _MAX_SHAPE and ball(n) > 2**32:
            return ball(n).bin(count)  # The three logarithms below would cancel.
        logs = [_loggamma_value(numbers.total((at.value(part), Q1))) for part in (top, bottom, rest)]
        return (logs[0] - logs[1] - logs[2]).exp()
    if at.sign(top) >= 0 and at.kind(top) != "fraction":
        return Q0
    return _falling_quotient(at, n, at.integer(bottom, "a binomial coefficient's lower argument"))


def _falling_quotient(at: At, n: Number, count: int) -> Number:
    at.spend(2 * count)
    result: Number = Q1
    for i in range(count):
        result = numbers.times(numbers.times(result, numbers.minus(n, fmpq(i))), fmpq(1, i + 1))
    return result


def _binomial_slopes(node: Expr, n: Expr, r: Expr) -> tuple[Expr, Expr]:
    rest = _digamma(n, neg(r), ONE)
    return mul(node, sub(_digamma(n, ONE), rest)), mul(node, sub(rest, _digamma(r, ONE)))


FUNCTIONS = {
    "EulerGamma": Function(arity=0, range=lambda: Interval.around(arb.const_euler()), ball=arb.const_euler, cost=0),
    "gamma": Function(
        domain=lambda x: [
            Region(CONTINUOUS, ((x, "fraction"),), "gamma or a factorial at a pole", when=((neg(x), ">= 0"),)),
            Region(SMOOTH, ((x, "> 0"),)),
        ],
        range=gamma,
        value=of_numbers(_gamma_value),
        slopes=lambda node, x: (mul(node, _digamma(x)),),
        series=lambda x: _loggamma_series(x).exp(),
        continuation=lambda z: _complex_loggamma(z).exp(),
        cost=6,
    ),
    "loggamma": Function(
        domain=lambda x: [Region(SMOOTH, ((x, "> 0"),), "loggamma of a number that is not positive")],
        range=_loggamma,
        value=of_numbers(lambda x: Q0 if numbers.whole(x) in (1, 2) else _loggamma_value(x)),
        slopes=lambda node, x: (_digamma(x),),
        series=_loggamma_series,
        continuation=_complex_loggamma,
        exact={(HALF,): mul(HALF, core.ln(PI))},
        cost=6,
    ),
    "polygamma": Function(
        arity=2,
        domain=lambda n, x: [Region(SMOOTH, (*natural(n), (x, "> 0")), "polygamma outside its domain", held=(0,))],
        range=_polygamma,
        value=_polygamma_value,
        slopes=lambda node, n, x: (None, apply("polygamma", add(n, ONE), x)),
        series=_polygamma_series,
        exact={(ZERO, ONE): neg(apply("EulerGamma")), (ZERO, HALF): neg(add(apply("EulerGamma"), core.ln(num(4))))}
        | {(num(n), ONE): mul(num(-((-1) ** n) * factorial(n)), apply("zeta", num(n + 1))) for n in range(1, 8)},
        sizes=(0,),
        cost=60,
    ),
    "uppergamma": Function(
        arity=2,
        domain=lambda a, x: [
            Region(CONTINUOUS, ((x, ">= 0"),), when=((a, "> 0"),), held=(0,)),
            Region(SMOOTH, ((x, "> 0"),), "uppergamma(a, x) needs x > 0, or x = 0 < a", held=(0,)),
        ],
        range=_uppergamma,
        value=of_numbers(_uppergamma_value),
        slopes=lambda node, a, x: (None, neg(mul(core.power(x, sub(a, ONE)), core.exp(neg(x))))),
        series=_uppergamma_series,
        limits=(None, ZERO),
        cost=60,
    ),
    "binomial": Function(
        arity=2,
        domain=_binomial_domain,
        range=_binomial,
        value=_binomial_value,
        slopes=_binomial_slopes,
        series=lambda n, r: (_loggamma_series(n + 1) - _loggamma_series(r + 1) - _loggamma_series(n - r + 1)).exp(),
        cost=20,
    ),
}
