"""Each enclosure contains mpmath's value, at every sampled point where there is one."""

import itertools

import mpmath
import pytest
from flint import arb, ctx, fmpq

from verify.kernel.functions import powers
from verify.kernel.functions.table import FUNCTIONS
from verify.kernel.ranges.enclose import enclose
from verify.kernel.ranges.interval import INF, NEG_INF, WHOLE, Interval
from verify.kernel.term import core
from verify.kernel.term.expr import INFINITY, ONE, ZERO, Expr, Variable, apply, num, var

X, Y = var("x"), var("y")


@pytest.fixture(autouse=True)
def _precisions():
    with ctx.workprec(64), mpmath.workprec(160):
        yield


def span(lo, hi):
    return Interval(arb(lo), arb(hi))


def to_mpf(end):
    if not end.is_finite():
        return mpmath.inf if end > 0 else -mpmath.inf
    return mpmath.mpf(tuple(map(int, end.man_exp())))


def contains(interval, value):
    assert interval.lo.is_exact() and interval.hi.is_exact() and interval.lo < INF and interval.hi > NEG_INF
    slack = abs(value) * mpmath.mpf(2) ** -120
    return to_mpf(interval.lo) - slack <= value <= to_mpf(interval.hi) + slack


def random_range(rng):
    """An interval and some of its members."""

    def number():
        return rng.choice([rng.randint(-4, 6), rng.randint(-4, 6) / 2, rng.uniform(-1, 2), rng.uniform(-30, 30)])

    start = number()
    lo, hi = sorted((start, rng.choice([start, number(), number(), start + 10 ** rng.uniform(-12, 0)])))
    members = [lo, hi, min(hi, rng.uniform(lo, hi)), *[i for i in [round(rng.uniform(lo, hi)), 0] if lo <= i <= hi]]
    return span(NEG_INF if rng.random() < 0.1 else lo, INF if rng.random() < 0.1 else hi), map(mpmath.mpf, members)


@pytest.mark.parametrize("radius", [1e-3, 1e-5, 1e-7, 1e-9, 1e-15])
@pytest.mark.parametrize("op", ["gamma", "loggamma"])
def test_gamma_around_its_minimum(op, radius):
    lowest = mpmath.findroot(mpmath.digamma, 1.46)
    lo, hi = float(lowest) - radius, float(lowest) + radius
    found = enclose(apply(op, X), {"x": span(lo, hi)})
    assert all(contains(found, getattr(mpmath, op)(mpmath.mpf(x))) for x in (lo, lowest, hi))
    assert found.hi - found.lo < 2 * radius


@pytest.mark.parametrize(
    ("expr", "x", "expected"),
    [
        (core.mul(ZERO, X), WHOLE, (0, 0)),
        (core.exp(X), span(NEG_INF, 0), (0, 1)),
        (core.ln(X), span(1, INF), (0, INF)),
        (apply("erfc", X), span(0, INF), (0, 1)),
        (core.power(X, num(4)), span(-1, 2), (0, 16)),
        (core.power(X, num(3)), span(-1, 2), (-1, 8)),
        (core.div(ONE, X), span(0, 2), (0.5, INF)),
        (core.sqrt(X), span(-1, 4), (0, 2)),
        (core.power(X, X), span(0, 0), (1, 1)),
        (core.power(num(-1), X), span(1, 9), (-1, 1)),
        (apply("gamma", X), span(5, INF), (24, INF)),
        (apply("binomial", X, num(3)), span(5, 10), (10, 120)),
        (apply("floor", X), span(10**30 + 1, 10**30 + 1), (10**30 + 1, 10**30 + 1)),
        (Expr("if", (X, ZERO, ONE, num(5)), "<"), span(0, 1), (5, 5)),
        (Expr("if", (X, ZERO, ONE, num(5)), "<="), span(0, 1), (1, 5)),
        (Expr("if", (X, ZERO, ONE, num(5)), "="), span(0, 0), (1, 1)),
        (Expr("sum", (X, ONE, X), Variable("x", "odd")), span(5, 5), (9, 9)),
        (Expr("sum", (Y, ONE, X), Variable("y", "integer")), span(0, 9), (0, INF)),
        (Expr("sum", (core.neg(Y), X, INFINITY), Variable("y", "integer")), span(0, 9), (NEG_INF, 0)),
        (Expr("product", (Y, ONE, X), Variable("y", "integer")), span(0, 0), (1, 1)),
        (Expr("integral", (Y, num(3), X), Variable("y")), span(1, 1), (-6, -2)),
        (Expr("integral", (core.exp(core.neg(Y)), X, INFINITY), Variable("y")), span(1, 2), (0, INF)),
    ],
)
def test_exact_ends(expr, x, expected):
    assert enclose(expr, {"x": x}).ends == tuple(map(arb, expected))


def test_rationals_round_outward():
    third = Interval.of(fmpq(1, 3))
    assert third.lo.fmpq() < fmpq(1, 3) < third.hi.fmpq()
    assert Interval.of(fmpq(10**40 + 1, 8)).lo.fmpq() == fmpq(10**40 + 1, 8)


def test_extreme_magnitudes_keep_their_signs():
    huge = core.exp(num(40000))
    assert enclose(core.exp(core.neg(huge)), {}).lo >= 0
    assert enclose(core.exp(huge), {}).lo > 10**100
    assert enclose(core.power(num(3), huge), {}).lo > 10**100
    assert enclose(apply("erfc", huge), {}).lo >= 0
    assert enclose(apply("gamma", huge), {}).lo > 10**100


@pytest.mark.parametrize("op", [op for op, function in FUNCTIONS.items() if function.arity in (1, 2)])
def test_extreme_magnitudes_give_intervals(op):
    sizes = [powers.exp(Interval.of(power)) for power in (10**9, -(10**9), 10**30, -(10**30), 1343)]
    sizes += [-size for size in sizes] + [Interval.of(3)]
    for args in itertools.product(sizes, repeat=FUNCTIONS[op].arity):
        found = FUNCTIONS[op].range(*args)
        assert found.lo <= found.hi and found.lo < INF and found.hi > NEG_INF
