"""Strict evaluation at a point: domains, ties, vast numbers, and the places where a library goes wrong."""

import itertools
import random
from fractions import Fraction

import mpmath
import pytest
from flint import arb, ctx, fmpq

from verify.kernel.point.values import NoValue, Session, Unknown, claim_at, compare_at, rational_at, value_at
from verify.kernel.term.expr import apply, num, var
from verify.language.parse import parse_claim, parse_expression
from verify.language.printers.decimals import decimal


def point(values):
    return {name: parse_expression(text) for name, text in values.items()}


def compare(text, **values):
    (relation,) = parse_claim(text, [f"{name} in (-oo, oo)" for name in values]).relations
    return compare_at(relation, point(values))


def digits(text, count=12, **values):
    return decimal(value_at(parse_expression(text, tuple(values)), point(values), count), count)


@pytest.mark.parametrize(
    "text",
    [
        "ln(1 + 10^(-10)) > 0",
        "ln(erf(5)) < 0",
        "gamma(1.46164) > 0.88560319442",
        "exp(pi*sqrt(163)) < 262537412640768744",
        "binomial(10^40, 3) > 10^119",
        "exp(50)*ln(1 - exp(-50)) < -1/2",
        "erfinv(1 - 10^(-10)) > 1",
        "exp(-exp(40000)) > 0",
        "9^9^9^9 > 1",
        "cos(10^(-100000)) < 1",
        "floor(1 - exp(-10^6)) < 1/2",
        "ln(10^1200 + 1) > 1200*ln(10)",
    ],
)
def test_strict_inequalities_hold_and_their_reverses_fail(text):
    assert compare(text).truth == "holds"
    assert compare(text.translate(str.maketrans("<>", "><"))).truth == "fails"


@pytest.mark.parametrize(
    "sides",
    [
        "0.1 + 0.2 = 0.3",
        "2^3^2 = 512",
        "floor(ln(2^31 - 1)/ln(2)) = 30",
        "floor(log(2^400, 2)) = 400",
        "sqrt(ln(6) - ln(2) - ln(3)) = 0",
        "Sum(i, (i, 5, 1)) = 0",
        "Sum(ln(-1), (i, 5, 1)) = 0",
        "Product(i, (i, 5, 2)) = 1",
        "Sum(i, (odd i, -3, 6)) = 5",
        "Product(i, (even i, 1, 7)) = 48",
        "0^0 = 1",
        "(-8)^3 = -512",
        "(-1)^(2^1442696 + 1) = -1",
        "(27/8)^(2/3) = 9/4",
        "binomial(3, 5) = 0",
        "binomial(3, -1) = 0",
        "binomial(-1, 2) = 1",
        "binomial(1/2, 3) = 1/16",
        "He(3, sqrt(2)) = -sqrt(2)",
        "hermite(3, 2) = 40",
        "Piecewise((1, ln(1 + 10^(-20)) > 0), (ln(0), True)) = 1",
        "erf(erfinv(1/3)) = 1/3",
        "max(ln(4), 2*ln(2)) = ln(4)",
    ],
)
def test_ties_are_exact(sides):
    comparison = compare(sides)
    assert (comparison.truth, comparison.tie) == ("holds", True)
    assert compare(sides.replace(" = ", " < ")).truth == "fails"


@pytest.mark.parametrize(
    "text",
    [
        "0/0",
        "0*ln(0)",
        "ln(-1)^0",
        "sqrt(-1)^2",
        "(-8)^(1/3)",
        "(-2)^pi",
        "0^(-1)",
        "1/(ln(6) - ln(2) - ln(3))",
        "gamma(0)",
        "(-3)!",
        "loggamma(-1/2)",
        "erfinv(1)",
        "erfc(erfcinv(7))",
        "He(1/2, 1)",
        "He(-1, 1)",
        "Sum(i, (i, 1, 5/2))",
        "Sum(1/i, (i, 0, 2))",
        "binomial(-1, -1)",
        "binomial(-2, 1/2)",
        "uppergamma(0, 0)",
        "count_support(2, 2, 1, 0)",
    ],
)
def test_no_value(text):
    with pytest.raises(NoValue):
        digits(text)
    assert compare(f"{text} <= 1").truth == "undefined"


@pytest.mark.parametrize("k", ["10^100", "floor(exp(10^6))", "2^1442696", "exp(10^9)", "exp(exp(1343))"])
def test_nothing_cancels_at_vast_k(k):
    assert digits("(1 - 3/k)^k", k=k) == "0.0497870683679"
    assert digits("k*(1 - 2^(-1/k))", k=k) == "0.693147180560"
    assert digits("k*ln(1 + 1/k)", k=k) == "1.00000000000"
    assert digits("binomial(k, 3)/k^3", k=k) == "0.166666666667"
    assert digits("erf(erfinv(2^(-1/k)))^k", 30, k=k) == "0.5" + "0" * 29
    assert compare("sqrt(2)*erfinv(2^(-1/k)) < sqrt(2*ln(k))", k=k).truth == "holds"


@pytest.mark.parametrize(
    "text",
    [
        "9^9^9^9",
        "(9^9^9)!",
        "He(10^9, 1)",
        "Sum(i, (i, 1, 10^12))",
        "Sum(i, (i, 1, 9^9^9))",
        "count_indices(10^9, 10^9)",
    ],
)
def test_what_is_out_of_reach_is_unknown(text):
    with pytest.raises(Unknown):
        digits(text)


def test_a_difference_below_the_last_precision_is_not_a_tie():
    assert compare("sin(1) + exp(-10^6) <= sin(1)").truth == "fails"
    assert compare("sin(1 + exp(-10^6)) = sin(1)").truth == "unknown"
    assert compare("sqrt(x^2) = x", x="-pi").truth == "fails"


def test_an_identity_for_large_values_is_not_used_for_others():
    (relation,) = parse_claim("abs(ln(x)) + pi = ln(x) + pi", ["x > 0"]).relations
    session = Session()
    assert compare_at(relation, point({"x": "2"}), session=session).tie
    assert compare_at(relation, point({"x": "1 - 10^(-40)"}), session=session).truth == "fails"


@pytest.mark.parametrize(
    ("kind", "value", "status"),
    [
        ("integer", "ceil(exp(exp(1343)))", "holds"),
        ("even", "2^1442696", "holds"),
        ("odd", "2*floor(exp(10^6)) + 1", "holds"),
        ("odd", "ln(8)/ln(2)", "holds"),
        ("odd", "2^1442696", "outside"),
        ("integer", "5/2", "outside"),
        ("integer", "3 + exp(-10^6)", "outside"),
        ("integer", "1/0", "outside"),
        ("integer", "exp(10^6)", "unknown"),
        ("integer", "2^1442696/3", "unknown"),
        ("even", "floor(exp(10^6))", "unknown"),
    ],
)
def test_kinds(kind, value, status):
    assert claim_at(parse_claim("n > 0", [f"{kind} n >= 1"]), point({"n": value})).status == status


def test_a_point_where_a_condition_has_no_value_is_outside():
    claim = parse_claim("0 < x < 3", ["x in (-1, pi]"], ["ln(x) >= 0"])
    outcomes = [claim_at(claim, point({"x": x}))[:2] for x in ("-1", "0", "1/2", "2", "pi")]
    assert outcomes == [("outside", None), ("outside", None), ("outside", None), ("holds", 1), ("fails", 1)]
    assert claim_at(claim, {}).status == claim_at(claim, {"x": var("x")}).status == "outside"


def test_counts_agree_with_enumeration():
    for k, d in itertools.product(range(5), range(6)):
        indices = [j for j in itertools.product(range(d + 1), repeat=k) if sum(j) <= d]
        assert rational_at(apply("count_indices", num(k), num(d)), {}) == len(indices)
        for t, s in itertools.product(range(4), (1, 2, 3)):
            count = sum(sum(n > 0 for n in j) == t and all(n % s == 0 for n in j) for j in indices)
            assert rational_at(apply("count_support", *map(num, (k, d, t, s))), {}) == count


def test_hermite_polynomials_obey_their_recurrence():
    for n in range(1, 60):
        assert compare(f"He({n} + 1, 7/3) = 7/3*He({n}, 7/3) - {n}*He({n} - 1, 7/3)").tie


def test_the_callers_precision_is_kept():
    with ctx.workprec(77):
        compare("1/(ln(6) - ln(2) - ln(3)) > 0")
        assert ctx.prec == 77


SECOND_OPINIONS = {
    "exp(x)*ln(y)": lambda x, y: mpmath.exp(x) * mpmath.log(y),
    "y^x - (1 + y/10^9)^(x*10^9)": lambda x, y: y**x - (1 + y / 10**9) ** (x * 10**9),
    "erf(x)^3/erfc(y)": lambda x, y: mpmath.erf(x) ** 3 / mpmath.erfc(y),
    "erfc(x) + erfinv(x/9)": lambda x, y: mpmath.erfc(x) + mpmath.erfinv(x / 9),
    "erfcinv(y/5)": lambda x, y: mpmath.erfinv(1 - y / 5),
    "gamma(x)*loggamma(y)": lambda x, y: mpmath.gamma(x) * mpmath.loggamma(y),
    "uppergamma(x, y)": lambda x, y: mpmath.gammainc(x, y),
    "polygamma(0, y) + polygamma(3, y)": lambda x, y: mpmath.psi(0, y) + mpmath.psi(3, y),
    "binomial(x + 20, y) + binomial(x, 5)": lambda x, y: mpmath.binomial(x + 20, y) + mpmath.binomial(x, 5),
    "hermite(31, x)": lambda x, y: mpmath.hermite(31, x),
    "tan(x) + atan(y)*cosh(x)": lambda x, y: mpmath.tan(x) + mpmath.atan(y) * mpmath.cosh(x),
    "normal_cdf(x) - normal_pdf(y)": lambda x, y: mpmath.ncdf(x) - mpmath.npdf(y),
    "min(abs(x), ceil(pi*y)) + floor(e*x)": lambda x, y: (
        min(abs(x), mpmath.ceil(mpmath.pi * y)) + mpmath.floor(mpmath.e * x)
    ),
}


@pytest.mark.parametrize("text", SECOND_OPINIONS)
def test_mpmath_agrees(text):
    chance, expr = random.Random(text), parse_expression(text, ("x", "y"))
    for _ in range(12):
        x, y = Fraction(chance.randint(-8000, 8000), 997), Fraction(chance.randint(1, 9000), 991)
        enclosure = value_at(expr, {"x": num(x.numerator, x.denominator), "y": num(y.numerator, y.denominator)}, 30)
        with mpmath.workdps(80), ctx.workprec(300):
            theirs = arb(str(SECOND_OPINIONS[text](*(mpmath.mpf(q.numerator) / q.denominator for q in (x, y)))))
            assert enclosure.ball().rel_accuracy_bits() > 95
            assert enclosure.ball().overlaps(theirs * arb(1, fmpq(1, 10**55)))
