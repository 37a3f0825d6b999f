"""The error functions, their inverses, and the Hermite polynomials."""

from __future__ import annotations

from functools import lru_cache

from flint import acb, arb, arb_series, ctx, fmpq, fmpz, fmpz_poly

from verify.kernel.functions import numbers
from verify.kernel.functions.analytic import NotSmooth, along, coefficients, monotone, start
from verify.kernel.functions.numbers import Q0, Q1, Q_HALF, Number, ball
from verify.kernel.functions.record import SMOOTH, At, Function, Region, natural, of_numbers
from verify.kernel.ranges.interval import INF, NEG_INF, WHOLE, Interval
from verify.kernel.term import core
from verify.kernel.term.core import add, mul, neg, sqrt, sub
from verify.kernel.term.expr import HALF, ONE, PI, TWO, ZERO, Expr, apply, num

_0, _1, _2, _ONE = arb(0), arb(1), arb(2), Interval.of(1)
# Larger indices get a crude bound, since the work grows with them.
_MAX_EXPANDED, _MAX_HERMITE = 256, 1_000_000


def _tail(x: arb) -> arb:
    """erfc. Far out, Arb's own error bound swamps the value, so use that it decreases."""
    return x.lower().erfc().union(x.upper().erfc()) if x > 1024 else x.erfc()


def _erf_value(x: Number) -> Number:
    if isinstance(x, fmpq) and x == 0:
        return Q0
    x = ball(x)
    return numbers.near(Q1, -_tail(x)) if x > 2 else numbers.near(-Q1, _tail(-x)) if x < -2 else x.erf()


def _erfc_value(x: Number) -> Number:
    return _tail(ball(x)) if ball(x) > Q_HALF else numbers.minus(Q1, _erf_value(x))


def _erfinv_value(x: Number) -> Number:
    if isinstance(x, fmpq) and x == 0:
        return Q0
    if ball(x) < -Q_HALF:
        return numbers.negative(_erfinv_value(numbers.negative(x)))
    return ball(numbers.minus(Q1, x)).erfcinv() if ball(x) > Q_HALF else ball(x).erfinv()


def _erfcinv_value(x: Number) -> Number:
    return ball(x).erfcinv() if ball(x) < Q_HALF else _erfinv_value(numbers.minus(Q1, x))


def _erf(x: Interval) -> Interval:
    return monotone(arb.erf, x.lo, x.hi, -_1, _1)


def _erfc(x: Interval) -> Interval:
    return monotone(arb.erfc, x.hi, x.lo, _1 if x.hi <= _0 else _0, _1 if x.lo >= _0 else _2)


def _erfinv(x: Interval) -> Interval:
    return monotone(arb.erfinv, x.lo, x.hi)


def _erfcinv(x: Interval) -> Interval:
    return monotone(arb.erfcinv, x.hi, x.lo, _0 if x.hi <= _1 else NEG_INF, _0 if x.lo >= _1 else INF)


def _bell(x: Expr) -> Expr:
    return mul(TWO, core.power(PI, num(-1, 2)), core.exp(neg(core.power(x, TWO))))


def _inverse_slope(node: Expr) -> Expr:
    return mul(HALF, sqrt(PI), core.exp(core.power(node, TWO)))


def _erf_change(x: arb_series) -> arb_series:
    return ((-x * x).exp() * x.derivative()).integral() * (2 / arb.pi().sqrt())


def _inverse_series(value: Interval, x: arb_series) -> arb_series:
    """The series that starts in `value`, and whose erf changes as x does."""
    forward = _erf_change(arb_series([value.ball(), _1]))
    if not forward[1] > 0:
        raise NotSmooth("an inverse error function is too steep")
    return along(coefficients(forward.reversion()), x) + value.ball()


@lru_cache(maxsize=1024)
def hermite_polynomial(n: int) -> fmpz_poly:
    """He_n is monic and solves y'' - x y' + n y = 0, which gives each coefficient from the one two places up."""
    terms = [0] * n + [1]
    for i in range(n - 2, -1, -2):
        terms[i] = -terms[i + 2] * (i + 2) * (i + 1) // (n - i)
    return fmpz_poly(terms)


def _hermite(index: Interval, x: Interval) -> Interval:
    """He_n. Its zeros and turning points lie within 2 sqrt(n) of 0."""
    n = index.small_integer(_MAX_HERMITE)
    if n is None or n < 0:
        return WHOLE
    if n < 2:
        return x if n else _ONE

    def at(ball: arb) -> arb:
        if n <= _MAX_EXPANDED:
            return arb(hermite_polynomial(n)(ball))
        return (ball / _2.sqrt()).hermite_h(n) / _2.sqrt() ** n

    size = abs(x)
    if size.lo * size.lo >= 4 * n:
        value = monotone(at, size.lo, size.hi, _0, INF)
        return -value if n % 2 and x.hi < _0 else value
    return Interval.around(at(x.ball())) if x.is_bounded() else WHOLE


def _hermite_value(at: At, index: Expr, argument: Expr) -> Number:
    x, degree = at.value(argument), at.integer(index, "a Hermite index")
    at.spend(4 + degree // 16)
    if isinstance(x, fmpq) and degree * x.height_bits() <= numbers.exact_bits() and degree <= 512:
        return fmpq(hermite_polynomial(degree)(x))
    if degree < 2:
        return x if degree else Q1
    if degree % 2 and numbers.sign(x) == 0:
        return Q0
    return (ball(x) / _2.sqrt()).hermite_h(degree) / _2.sqrt() ** degree  # Arb's polynomial is the physicists'.


def _hermite_slopes(node: Expr, n: Expr, x: Expr) -> tuple[None, Expr]:
    """n He_(n-1) encloses more tightly, but has no value at n = 0."""
    if n.op == "num" and n.data > 0:
        return None, mul(n, apply("He", sub(n, ONE), x))
    return None, sub(mul(x, node), apply("He", add(n, ONE), x))


def _hermite_series(index: arb_series, x: arb_series) -> arb_series:
    """The m-th Taylor coefficient is C(n, m) He_(n-m)."""
    if (n := start(index).small_integer(_MAX_HERMITE)) is None or n < 0:
        raise NotSmooth("a Hermite index is not a known small integer")
    orders = range(min(n + 1, ctx.cap))
    return along([_hermite(Interval.of(n - m), start(x)).ball() * fmpz.bin_uiui(n, m) for m in orders], x)


FUNCTIONS = {
    "erf": Function(
        range=_erf,
        ball=arb.erf,
        value=of_numbers(_erf_value),
        slopes=lambda node, x: (_bell(x),),
        series=lambda x: _erf(start(x)).ball() + _erf_change(x),
        continuation=acb.erf,
        equals=lambda x: sub(ONE, apply("erfc", x)),
        cost=6,
    ),
    "erfc": Function(
        range=_erfc,
        ball=arb.erfc,
        value=of_numbers(_erfc_value),
        slopes=lambda node, x: (neg(_bell(x)),),
        series=lambda x: _erfc(start(x)).ball() - _erf_change(x),
        continuation=acb.erfc,
        limits=(TWO, ZERO),
        positive=True,
        cost=6,
    ),
    "erfinv": Function(
        domain=lambda x: [Region(SMOOTH, ((sub(ONE, x), "> 0"), (add(x, ONE), "> 0")), "erfinv outside (-1, 1)")],
        range=_erfinv,
        ball=arb.erfinv,
        value=of_numbers(_erfinv_value),
        slopes=lambda node, x: (_inverse_slope(node),),
        series=lambda x: _inverse_series(_erfinv(start(x)), x),
        equals=lambda x: apply("erfcinv", sub(ONE, x)),
        cost=20,
    ),
    "erfcinv": Function(
        domain=lambda x: [Region(SMOOTH, ((x, "> 0"), (sub(TWO, x), "> 0")), "erfcinv outside (0, 2)")],
        range=_erfcinv,
        ball=arb.erfcinv,
        value=of_numbers(_erfcinv_value),
        slopes=lambda node, x: (neg(_inverse_slope(node)),),
        series=lambda x: _inverse_series(_erfcinv(start(x)), -x),
        exact={(ONE,): ZERO},
        crossing=(1, -1),
        cost=20,
    ),
    "He": Function(
        arity=2,
        domain=lambda n, x: [Region(SMOOTH, natural(n), "a Hermite index is negative or not an integer", held=(0,))],
        range=_hermite,
        value=_hermite_value,
        slopes=_hermite_slopes,
        series=_hermite_series,
        continuation=lambda n, z: (z / _2.sqrt()).hermite_h(n) / acb(2).sqrt() ** n,
        sizes=(0,),
        cost=6,
    ),
}
