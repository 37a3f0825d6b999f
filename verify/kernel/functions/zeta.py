"""Riemann's zeta function.

Below 0 Arb would call its own gamma, which can miss, so it is asked for Hurwitz's zeta(s, 2), which is zeta(s) - 1.
"""

from __future__ import annotations

from math import factorial

from flint import arb, arb_series, fmpq

from verify.kernel.functions.analytic import NotSmooth, from_ends, monotone
from verify.kernel.functions.circular import pi, sin
from verify.kernel.functions.gamma import gamma
from verify.kernel.functions.powers import power
from verify.kernel.functions.record import CONTINUOUS, SMOOTH, Condition, Function, Region
from verify.kernel.ranges.interval import WHOLE, Interval
from verify.kernel.term import core
from verify.kernel.term.core import add, div, mul, neg, sub
from verify.kernel.term.expr import INFINITY, ONE, PI, TWO, Expr, Variable, fresh_name, num, var

_1, _ONE, _TWO = arb(1), Interval.of(1), Interval.of(2)


def _zeta(s: Interval) -> Interval:
    """It falls on [-2, 1) and on (1, oo). The functional equation gives the rest."""
    if s.lo >= 1:
        return monotone(arb.zeta, s.hi, s.lo, _1)
    if s.lo >= -2 and s.hi <= 1:
        return monotone(lambda end: end.zeta(2) + 1, s.hi, s.lo, top=arb(0))
    if s.hi >= 0:
        return WHOLE
    return power(_TWO * pi(), s) / pi() * sin(pi() * s / _TWO) * gamma(_ONE - s) * _zeta(_ONE - s)


def _dirichlet(s: Expr, logarithms: int = 0) -> Expr:
    k = var(fresh_name("k", s.free))
    term = mul(core.power(k, neg(s)), *[core.ln(k)] * logarithms)
    return Expr("sum", (term, ONE, INFINITY), Variable(k.data, "integer"))


def _facts(node: Expr, s: Expr) -> tuple[tuple[Condition, ...], list[tuple[Expr, str]]]:
    """Past its second term, the series lies between the integrals from 3 and from 2."""
    tail = sub(node, add(ONE, core.power(TWO, neg(s))))
    below, above = (div(core.power(num(cut), sub(ONE, s)), sub(s, ONE)) for cut in (3, 2))
    return ((sub(s, ONE), "> 0"),), [(sub(tail, below), ">"), (sub(above, tail), ">"), (sub(node, _dirichlet(s)), "=")]


def _series(s: arb_series) -> arb_series:
    """Each derivative is monotone, as each term of Dirichlet's series shows."""
    if not s[0] < 1000:
        raise NotSmooth("zeta's argument is too large")
    return from_ends(arb_series.zeta, s, _1)


def _exact(n: int) -> Expr:
    """Euler's values, at n <= 0 and at even n."""
    if n <= 0:
        return num((-1) ** -n * fmpq.bernoulli(1 - n) / (1 - n))
    return mul(num(abs(fmpq.bernoulli(n)) * 2 ** (n - 1) / factorial(n)), core.power(PI, num(n)))


FUNCTIONS = {
    "zeta": Function(
        domain=lambda s: [
            Region(CONTINUOUS, ((sub(s, ONE), "!= 0"),), "zeta at its pole"),
            Region(SMOOTH, ((sub(s, ONE), "> 0"),)),
        ],
        range=_zeta,
        slopes=lambda node, s: (neg(_dirichlet(s, 1)),),
        series=_series,
        facts=_facts,
        exact={(num(n),): _exact(n) for n in (*range(-20, 1), *range(2, 21, 2))},
        limits=(None, ONE),
        cost=20,
    )
}
