"""The float path's error bounds, held against Arb for every core operator."""

import numpy as np
import pytest
from flint import arb, ctx

from verify.crosscheck import sampling, wide
from verify.crosscheck.evaluate import FloatRows
from verify.crosscheck.functions import written_out
from verify.crosscheck.ranges import lowered, read_ranges
from verify.kernel.point import values as point
from verify.language.parse import parse_claim, parse_expression

PHI = "exp(-t^2/2)/sqrt(2*pi)"
CASES = [
    ("x*y - x/3 + y^5 - 1/y", "x real, y > 0"),
    ("x^y + ln(x) + sqrt(x)", "x > 0, y real"),
    ("(-x)^n", "x > 0, integer n in [-40, 40]"),
    ("exp(x) - 1 + atan(x)", "x real"),
    ("ln(1 + x)", "x > 0"),
    ("sin(x) + 2*cos(x) + tanh(x)", "x in [-1000, 1000]"),
    ("floor(x/2) + ceil(x) + abs(x) + min(x, 1) + max(x, y)", "x real, y real"),
    ("Piecewise((ln(x), x > 1), (x^2, True))", "x real"),
    ("erf(x)", "x real"),
    ("LambertW(x)", "x in [-1/e, 10^100]"),
    ("LambertW(x)", "x in [-1/e, 0]"),
    ("zeta(x)", "x in [-2, 60]"),
    ("Derivative(asin(x) + acos(x/2) + asinh(x) + acosh(x + 2) + atanh(x) + LambertW(x), (x, 2))", "x in [0, 0.9]"),
    ("erfc(x)", "x in [-30, 1000]"),
    ("1 - erf(x)", "x in [0, 30]"),
    ("erfinv(x)", "x in (-1, 1)"),
    ("erfcinv(x)", "x in (0, 2)"),
    ("erfinv(2^(-1/k))", "integer k >= 1"),
    ("(1 - 0.7/k)^k", "integer k >= 1"),
    ("erf(x)^(exp(x^2))", "x in [1, 20]"),
    ("gamma(x)", "x in [-50, 10000]"),
    ("loggamma(x)", "x > 0"),
    ("polygamma(n, x)", "integer n in [0, 6], x in [1/1000, 10^6]"),
    ("uppergamma(a, x)", "a in [-4, 40], x in [1/100, 60]"),
    ("uppergamma(n, x)", "integer n in [-3, 3], x in [1/100, 20]"),
    ("binomial(n, r)", "integer n >= 0, integer r in [0, 30]"),
    ("binomial(n, r)", "integer n in [-20, 20], integer r in [0, 30]"),
    ("binomial(x, r)", "x in [-20, 1000], integer r in [0, 30]"),
    ("binomial(x, y)", "x in [0, 10^7], y in [0, x]"),
    ("count_indices(k, d) + count_support(k, d, 2, 2)", "integer k in [1, 6], integer d in [0, 9]"),
    ("He(n, x)", "integer n >= 0, x real"),
    ("hermite(n, x)", "integer n in [100, 600], x in [-40, 40]"),
    ("Sum(x^i/i!, (i, m, n))", "x in [-3, 30], integer m in [0, 5], integer n >= 0"),
    ("Sum(x^l, (odd l, m, n)) + 2*Sum(1/(l + 1), (even l, m, n))", "x > 0, integer m in [0, 5], integer n >= 0"),
    ("Sum(Sum(x/(i + j), (j, 1, i)), (i, 1, n))", "x real, integer n in [0, 12]"),
    ("Sum(x^i, (i, n, oo))", "x in [1/100, 1/2], integer n in [0, 9]"),
    ("Product(x - i, (i, 1, n))", "x in [-10, 10], integer n in [0, 20]"),
    (f"Integral(He(n, t)*{PHI}, (t, x, y))", "integer n in [0, 9], x in [-4, 4], y in [-4, 4]"),
    (f"Integral(Piecewise((t^2, abs(t) <= x), (0, True))*{PHI}, (t, -oo, oo))", "x > 0"),
    (f"Integral({PHI}, (t, x, oo))", "x in [-5, 8]"),
    ("Derivative(erf(x)*ln(x)/gamma(x) + x^x + He(n, x), x)", "x in [1/10, 9], integer n in [0, 9]"),
    ("Derivative(sin(x)*atan(x) + abs(x)^3, (x, 2))", "x in [-5, 5]"),
    ("Coefficient(exp(x*z - z^2/2)*(1 + z + z^2)^x, (z, n))", "x in [-5, 5], integer n in [0, 12]"),
    ("Coefficient((z + x*z^2)^3/(1 - z) + ln(1 + z)*cos(z), (z, n))", "x in [-5, 5], integer n in [0, 12]"),
]
SAMPLES = 40


def evaluate(text, **values):
    with np.errstate(all="ignore"):
        scope = FloatRows({name: wide.of(value) for name, value in values.items()}, 1)
        return scope.value(written_out(parse_expression(text, tuple(values))))


@pytest.mark.parametrize(("text", "declarations"), CASES)
def test_the_bound_holds_the_true_value_and_is_usually_sharp(text, declarations, seed=1):
    claim = parse_claim(f"{text} >= 0", [declarations])
    side = claim.relations[0].left
    with np.errstate(all="ignore"):
        ranges = read_ranges(claim, list(map(lowered, claim.conditions)), FloatRows({}, 1))
        samples = sampling.draw(ranges, SAMPLES, np.random.default_rng(seed)).variables
        values = FloatRows(samples, SAMPLES).column(written_out(side))
    sharp = 0
    for row in np.flatnonzero(values.known):
        try:
            true = point.value_at(side, sampling.exact_point(samples, row), 25, point.Session(100_000))
        except (point.NoValue, point.Unknown):
            continue
        with ctx.workprec(128):
            ball = arb(values.mantissa[row], values.radius[row]) * arb((1, int(values.scale[row])))
            assert not (ball < true.lo or ball > true.hi), (sampling.exact_point(samples, row), ball, true.lo)
        sharp += values.radius[row] <= 1e-7 * abs(values.mantissa[row])
    assert sharp >= SAMPLES / 2


@pytest.mark.parametrize(
    "text", ["ln(-x)", "1/(x - 2)", "sqrt(-x)", "(-x)^(1/3)", "gamma(-x)", "erfinv(x)", "exp(exp(exp(exp(x + 1))))"]
)
def test_what_has_no_value_or_is_out_of_range_is_unknown(text):
    assert not evaluate(text, x=2.0).known[0]


@pytest.mark.parametrize(
    "text", ["Sum(x/i, (i, 1, oo))", "Integral(x/t, (t, 0, 1))", "Integral(x, (t, 0, oo))", "Derivative(abs(x - 2), x)"]
)
def test_divergence_and_corners_are_unknown(text):
    assert not evaluate(text, x=2.0).known[0]


def test_values_beyond_the_float_range_keep_their_logarithm():
    value, error = evaluate("ln(exp(x)*3 + exp(-x)) - x", x=1e6).floats()
    assert abs(value[0] - np.log(3)) <= error[0] < 1e-8


def test_small_integer_arithmetic_is_exact():
    value, error = evaluate("floor(x/2)*2 + x^3 - binomial(x, 2)", x=7.0).floats()
    assert (value[0], error[0]) == (328, 0)


def test_a_long_product_neither_underflows_nor_loses_a_zero_or_an_unknown():
    with np.errstate(all="ignore"):
        product = wide.mul(*[wide.of(np.array([2.0, 0.0, np.nan]))] * 2000)
    assert (product.mantissa[0], product.radius[0], product.scale[0]) == (0.5, 0, 2001)
    assert product.zero.tolist() == [False, True, False] and product.known.tolist() == [True, True, False]
