"""Taylor coefficients and slopes over a cell contain mpmath's, and rough cells are refused."""

import random

import mpmath
import pytest
from flint import arb, ctx

from verify.kernel.functions.analytic import NotSmooth
from verify.kernel.functions.lowering import lower
from verify.kernel.ranges.interval import INF, Interval
from verify.kernel.ranges.series import stays_nonnegative, taylor_coefficients
from verify.kernel.ranges.slope import is_convex, slope
from verify.language.parse import parse_expression

# All are smooth on [0.1, 1.9].
FUNCTIONS = {
    "exp(x^2)*sin(3*x) - cos(x)/x^3": lambda x: mpmath.exp(x**2) * mpmath.sin(3 * x) - mpmath.cos(x) / x**3,
    "ln(1 + x)*atan(x) + (x - 1)^5": lambda x: mpmath.log(1 + x) * mpmath.atan(x) + (x - 1) ** 5,
    "x^x + sqrt(x) + x^(-1/3) + 2^x": lambda x: x**x + mpmath.sqrt(x) + 1 / mpmath.cbrt(x) + 2**x,
    "erf(x^2 - 1) + 2*erfc(x)": lambda x: mpmath.erf(x**2 - 1) + 2 * mpmath.erfc(x),
    "erfinv(x/2) + 3*erfcinv(x)": lambda x: mpmath.erfinv(x / 2) + 3 * mpmath.erfinv(1 - x),
    "gamma(x)": mpmath.gamma,
    "loggamma(x^2)": lambda x: mpmath.loggamma(x**2),
    "polygamma(0, x) + polygamma(2, 2*x)": lambda x: mpmath.psi(0, x) + mpmath.psi(2, 2 * x),
    "uppergamma(3/2, 2*x)": lambda x: mpmath.gammainc(1.5, 2 * x),
    "binomial(3*x, x)": lambda x: mpmath.binomial(3 * x, x),
    "He(4, 2*x) + He(0, x) + He(1, x)": lambda x: 16 * x**4 - 24 * x**2 + 4 + x,
    "exp(0*x) + cos(0*x) + erf(0*x) + gamma(0*x + 3) + erfinv(0*x) + atan(0*x) + (0*x)^0": lambda x: mpmath.mpf(5),
}


@pytest.fixture(autouse=True)
def _precisions():
    with ctx.workprec(64), mpmath.workprec(100):
        yield


def expression(text):
    return lower(parse_expression(text, ("x", "y")))


def span(lo, hi):
    return Interval(arb(lo), arb(hi))


def near(value):
    return arb(mpmath.nstr(value, 28), 1e-22 * (1 + abs(float(value))))


@pytest.mark.parametrize("text", FUNCTIONS)
def test_coefficients_and_slopes_contain_sampled_ones(text):
    rng, expr, function = random.Random(text), expression(text), FUNCTIONS[text]
    for lo, size in [(1, 0), (1.46162, 2e-5), *[(rng.uniform(0.2, 1.7), 10 ** rng.uniform(-9, -2)) for _ in range(4)]]:
        box = {"x": span(lo, lo + size)}
        found, rate = taylor_coefficients(expr, "x", box, 4), slope(expr, "x", box, {})
        point = rng.choice([lo, lo + size, lo + size * 0.61])
        expected = [near(value) for value in mpmath.taylor(function, mpmath.mpf(point), 4, chop=False)]
        assert all(ball.is_finite() and ball.overlaps(value) for ball, value in zip(found, expected, strict=True))
        assert rate.is_bounded() and rate.ball().overlaps(expected[1])
        assert size > 0 or all(ball.rad() < 1e-12 for ball in found)


def test_order_is_not_cut_at_flints_default():
    before = ctx.cap
    found = taylor_coefficients(expression("exp(x)"), "x", {"x": span(0, 0)}, 30)
    assert found[30] > 0 and found[30].overlaps(1 / arb.fac_ui(30)) and ctx.cap == before


@pytest.mark.parametrize(
    "text",
    [
        *("1/x", "x/x", "0*ln(x)", "0/x", "sqrt(x)", "abs(x)", "floor(x)", "max(x, 0)", "gamma(x)", "erfinv(2*x)"),
        *("erfcinv(x)", "tan(2*x)", "(-2)^x", "x^y", "He(x, 1)", "Sum(i, (i, 1, x))", "uppergamma(-1, x)"),
        "Piecewise((0, x < 0), (1, True))",
    ],
)
def test_rough_cell_is_refused(text):
    box = {"x": span(-1, 1), "y": span(1, 2)}
    with pytest.raises(NotSmooth):
        taylor_coefficients(expression(text), "x", box, 4)
    with pytest.raises(NotSmooth):
        slope(expression(text), "x", box, {})


def test_root_has_a_slope_but_no_series_at_zero():
    assert slope(expression("sqrt(x)"), "x", {"x": span(0, 4)}, {}).ends == (0.25, INF)
    with pytest.raises(NotSmooth):
        taylor_coefficients(expression("sqrt(x)"), "x", {"x": span(0, 4)}, 2)


def test_accepted_polynomials_are_positive_at_samples():
    rng, accepted = random.Random(1), 0
    for _ in range(600):
        terms, reach = [rng.uniform(-1, 1) for _ in range(rng.randint(1, 7))], rng.uniform(-2, 2)
        if stays_nonnegative(list(map(arb, terms)), arb(reach), strict=True):
            accepted += 1
            assert all(sum(c * (reach * step / 20) ** i for i, c in enumerate(terms)) > 0 for step in range(21))
    assert accepted > 100


@pytest.mark.parametrize("terms", [(0, 1), (1, -1), (0, 0)])
def test_a_zero_at_an_end_is_not_strict(terms):
    assert stays_nonnegative(list(map(arb, terms)), arb(1), strict=False)
    assert not stays_nonnegative(list(map(arb, terms)), arb(1), strict=True)


def test_convexity_of_random_quadratic_forms():
    rng, answers = random.Random(2), set()
    for _ in range(60):
        a, b, c, p, q, r = *(rng.randint(1, 5) for _ in range(3)), *(rng.randint(-3, 3) for _ in range(3))
        determinant = a * b * c + 2 * p * q * r - a * r * r - b * q * q - c * p * p
        text = f"{a}*x^2 + {b}*y^2 + {c}*z^2 + 2*({p}*x*y + {q}*x*z + {r}*y*z)"
        found = is_convex(lower(parse_expression(text, ("x", "y", "z"))), "xyz", {}, {})
        assert found == (a * b > p * p and determinant > 0), text
        answers.add(found)
    assert answers == {True, False}
