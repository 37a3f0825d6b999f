"""Integrals, infinite sums and Taylor coefficients, against closed forms."""

import pytest
from flint import ctx

from verify.kernel.functions.lowering import lower
from verify.kernel.functions.numbers import ball
from verify.kernel.point.quadrature import integral
from verify.kernel.point.values import NoValue, PointEvaluator, Session, Unknown, compare_at, value_at
from verify.language.parse import parse_claim, parse_expression
from verify.language.printers.decimals import decimal

INDICATOR = "Piecewise((1, abs(x) <= sqrt(2)), (0, True))"


def enclosure(text, digits=12):
    return value_at(parse_expression(text), {}, digits)


@pytest.mark.parametrize(
    ("text", "closed_form", "digits"),
    [
        ("Integral(sqrt(x), (x, 1, 4))", "14/3", 12),
        ("Integral(abs(x), (x, -1, 2))", "5/2", 12),
        ("Integral(sqrt(1 - x^2), (x, -1, 1))", "pi/2", 12),
        ("Integral(ln(x), (x, e, 1))", "-1", 12),
        ("Integral(floor(x), (x, 0, pi))", "3*pi - 6", 12),
        ("Integral(max(sin(x), cos(x)), (x, 0, pi/2))", "sqrt(2)", 12),
        ("Integral(atan(x), (x, -3, 9))", "9*atan(9) - 3*atan(3) - ln(82/10)/2", 12),
        ("Integral(gamma(x + 1)/gamma(x), (x, 1, 2))", "3/2", 12),
        ("Integral(x*exp(-(x - 1)^2), (x, 2, oo))", "(exp(-1) + sqrt(pi)*erfc(1))/2", 12),
        ("Integral(exp(x)*x^3, (x, -oo, 0))", "-6", 12),
        ("Integral(1/(1 + x^2), (x, -oo, oo))", "pi", 12),
        ("Integral(erfc(x), (x, oo, 0))", "-1/sqrt(pi)", 12),
        ("Integral(exp(-x)*sin(x), (x, 0, oo))", "1/2", 12),
        ("Integral(Derivative(sin(x^2), x), (x, 0, 2))", "sin(4)", 12),
        ("Integral(Sum(x^i, (i, 0, 2)), (x, 0, 1))", "11/6", 12),
        ("Sum(3^n/n!, (n, 0, oo))", "exp(3)", 12),
        ("Sum((-1)^n/n!, (even n, -1, oo))", "cosh(1)", 12),
        ("Sum(n/2^n, (odd n, 0, oo))", "10/9", 12),
        ("Sum(2^(-abs(n)), (n, -oo, oo))", "3", 12),
        ("Sum(3^n, (odd n, -oo, 2))", "27/8", 12),
        ("Sum(1/n^2, (n, 1, oo))", "pi^2/6", 4),
        ("Sum(-1/(n*(n + 1)), (n, 1, oo))", "-1", 4),
        ("Coefficient(exp(z)/(1 - z), (z, 30))", "Sum(1/i!, (i, 0, 30))", 12),
        ("Coefficient(sqrt(4 + z), (z, 12))", "2*binomial(1/2, 12)/4^12", 12),
        ("Coefficient((z - 2)^5*ln(3 - z), (z, 1))", "80*ln(3) + 32/3", 12),
        ("Derivative(max(x^2, sin(x)) + min(x, 5), x = 2)", "5", 12),
        ("Integral(x^0.4616*exp(-x), (x, 1/3, oo))", "uppergamma(1.4616, 1/3)", 12),
        ("Coefficient(erfinv(z), (z, 3))", "pi^(3/2)/24", 12),
        ("Coefficient(gamma(z + 3/2), (z, 1))", "gamma(3/2)*polygamma(0, 3/2)", 12),
        ("Coefficient(He(4, 1 + 2*z), (z, 3))", "32", 12),
        ("Coefficient(Derivative((z + 2)^(z + 2), z), (z, 1))", "4*(1 + ln(2))^2 + 2", 12),
        ("Coefficient((1 + z/2^1442696)^(2^1442696), (z, 3))", "1/6", 12),
    ],
)
def test_closed_forms(text, closed_form, digits):
    found, expected = enclosure(text, digits), enclosure(closed_form, 40)
    assert found.meet(expected) is not None
    assert found.ball().rel_accuracy_bits() >= 3 * digits


@pytest.mark.parametrize(
    "text",
    [
        f"Integral({INDICATOR}*He(20, x)*normal_pdf(x), (x, -oo, oo))",
        "Integral(Derivative(He(3, x)*normal_pdf(x), x)*normal_pdf(x), (x, pi, -1))",
        "Integral(Piecewise((x^2, x < -1), (pi, 2 > x), (x + 1, True))*exp(-3*x^2), (x, -oo, 5))",
        "Integral((x + e)^4, (x, -1, sqrt(3)))",
    ],
)
def test_exact_gaussian_integrals_agree_with_quadrature(text):
    node = lower(parse_expression(text))
    with ctx.workprec(96):
        numeric = ball(integral(PointEvaluator.root(Session(), 96, False), node.args[0], "x", *node.args[1:]))
    assert numeric.rel_accuracy_bits() > 40
    assert numeric.overlaps(enclosure(text, 40).ball())


@pytest.mark.parametrize(
    "text",
    [
        f"Integral({INDICATOR}*He(6, x)*normal_pdf(x), (x, -oo, oo)) = -2*He(5, sqrt(2))*normal_pdf(sqrt(2))",
        "Integral(x^4*normal_pdf(x), (x, -oo, oo)) = 3",
        "Sum(1/4^s, (s, 0, oo)) = 4/3",
        "Coefficient(exp(z), (z, 3)) = 1/6",
    ],
)
def test_exact_ties(text):
    assert compare_at(parse_claim(text).relations[0], {}).tie


def test_a_sum_that_only_begins_like_a_geometric_one_is_not_tied():
    claim = parse_claim("Sum((1 + s*(s - 1)/10^200)/4^s, (s, 0, oo)) = 4/3")
    assert compare_at(claim.relations[0], {}).truth == "fails"


@pytest.mark.parametrize(
    "text",
    [
        "Integral(1/(3*x - 1), (x, 0, 1))",
        "Integral(1/sqrt(x), (x, 0, 1))",
        "Integral(0*ln(x^2 - 1), (x, -2, 2))",
        "Integral(1/x, (x, 1, oo))",
        "Integral(x, (x, -oo, oo))",
        "Integral(Piecewise((1, x < 0), (ln(0), x <= 0), (2, True)), (x, -1, 1))",
        "Integral(Derivative(5, y = 1/x), (x, -1, 2))",
        "Sum(Derivative(5, y = 1/(n - 50)), (n, 0, oo))",
        "Sum(1/n, (n, 1, oo))",
        "Sum(1/(n - 50)^2, (n, 1, oo))",
        "Coefficient(z/z, (z, 0))",
        "Coefficient(0*ln(z - 1), (z, 1))",
    ],
)
def test_no_value(text):
    with pytest.raises(NoValue):
        enclosure(text)


@pytest.mark.parametrize(
    "text",
    [
        "Sum((-1)^n/n, (n, 1, oo))",
        "Integral(sin(x)/x, (x, 1, oo))",
        "Integral(1/(x - sqrt(2))^2, (x, 0, 2))",
        "Integral(Derivative(abs(x), x), (x, -1, 2))",
        "Derivative(max(x, -1 - 5*floor(x)), x = 0)",
        "Derivative(min(x, 5 + sqrt(x)), x = 0)",
        "Coefficient(abs(z), (z, 1))",
        "Coefficient(floor(z), (z, 1))",
        "Coefficient(sqrt(z^2), (z, 1))",
        "Coefficient(Piecewise((1, z >= 0), (0, True)), (z, 1))",
    ],
)
def test_what_has_no_value_never_gets_one(text):
    with pytest.raises((NoValue, Unknown)):
        enclosure(text)


def test_an_infinite_sum_is_compared_with_an_integral():
    text = "Sum((i + s)*exp(-(i - 1 + s)^2), (i, 1, oo)) <= Integral(x*exp(-(x - 1)^2), (x, 1 + s, oo))"
    assert compare_at(parse_claim(text, ["s >= 1"]).relations[0], {"s": parse_expression("1")}).truth == "fails"


@pytest.mark.parametrize("k", ["2", "10^100", "floor(exp(10^6))"])
def test_a_kth_power_of_a_series_keeps_its_digits(k):
    t = f"(sqrt(2)*erfinv(2^(-1/({k}))))"
    series = f"erf({t}/sqrt(2))^2 + Sum(4*He(j - 1, {t})^2*normal_pdf({t})^2/j!*z^j, (even j, 2, 2))"
    weight = enclosure(f"Coefficient((4*({series})^({k}) - 1)/(1 - z), (z, 2))")
    assert decimal(weight, 12) == decimal(enclosure(f"2*({k})*4^(1/({k}))*{t}^2*normal_pdf({t})^2"), 12)
    assert ctx.cap == 10
