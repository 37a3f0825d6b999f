"""theta, hermite, weight and resilience. The expected figures were computed apart from this code."""

import mpmath
import pytest
import sympy
from flint import arb, ctx

from verify.errors import InputError
from verify.kernel.term.expr import var
from verify.language.parse import parse_expression as constant
from verify.paper import hermite, theta, weight
from verify.paper.resilience import resilience, schedule_alpha, threshold


@pytest.mark.parametrize(
    ("k", "value"),
    [
        ("1", "0.674489750196"),
        ("10", "1.831895383690204507248"),
        ("10^6", "4.963273980018321536003"),
        ("10^100", "21.32309792506315685960"),
        ("exp(40000)", "282.8232518267051075724"),
    ],
)
def test_theta(k, value):
    result = theta.theta(constant(k), len(value.replace(".", "").lstrip("0")))
    assert result.value == value and result.agrees


@pytest.mark.parametrize("k", ["2", "exp(10^9)", "exp(10^13)", "exp(exp(1343))"])
def test_mpmath_confirms_theta_at_any_size(k):
    result = theta.theta(constant(k), 1000)
    assert result.agrees and len(result.value.split("e")[0]) == 1001


def test_ten_thousand_digits_solve_the_defining_equation():
    value = theta.theta(constant("10"), 10_000).value
    with ctx.workprec(34_000):
        assert abs((arb(value) / arb(2).sqrt()).erf() ** 10 - 0.5) < arb(10) ** -9999


def test_mpmath_sees_an_error_in_the_ninetieth_digit(monkeypatch):
    honest = theta.theta_ball
    monkeypatch.setattr(theta, "theta_ball", lambda k: honest(k) * (1 + arb(10) ** -90))
    assert not theta.theta(constant("1000")).agrees


@pytest.mark.parametrize("j", [0, 1, 2, 7, 12, 40, 402])
def test_the_exact_formula_reads_back_to_the_value(j):
    result = hermite.hermite(j, constant("3/2"), 20)
    exact = sympy.sympify(result.exact).subs("theta", sympy.Rational(3, 2))
    assert abs(exact.evalf(30) - sympy.Float(result.value, 30)) < 1e-20
    assert result.agrees and result.derived == (j <= 400)


@pytest.mark.parametrize(("j", "width", "value"), [(2, "1", "-0.342198280312"), (4, "sqrt(3)", "0"), (0, "0", "0")])
def test_hermite_values(j, width, value):
    assert hermite.hermite(j, constant(width), 12).value == value


def test_a_wrong_closed_form_is_noticed(monkeypatch):
    monkeypatch.setattr(sympy, "hermite_prob_poly", sympy.hermite_poly)
    assert not hermite.hermite(4).agrees


@pytest.mark.parametrize(
    ("k", "d", "value", "ratio"),
    [
        ("1", 2, "0.367522937596", "0"),
        ("2", 2, "0.465933684108", "185.609"),
        ("1000", 5, "0.259873141812", None),
        ("10^100", 6, "5.66545390976e-88", "2.30127e6"),
        ("5", 1, "0", None),
    ],
)
def test_weight(k, d, value, ratio):
    before = ctx.cap, ctx.prec
    result = weight.weight(constant(k), d, 12)
    assert result.value == value and result.within == (k != "1")
    assert ratio in (None, result.ratio)
    assert (ctx.cap, ctx.prec) == before


@pytest.mark.parametrize(("k", "d", "alpha"), [("10^30", 2, "7.93e-11"), ("10^100", 8, "8.77e-29")])
def test_resilience_matches_the_papers_schedule_and_improves_on_it(k, d, alpha):
    result = resilience(constant(k), d)
    assert f"{float(result.paper_schedule):.2e}" == alpha
    assert result.below_one
    assert float(result.alpha) < float(result.paper_schedule) < float(result.lemma10) < float(result.lemmas9_and_10)


def test_the_tail_bound_covers_a_long_sum():
    with ctx.workprec(200):
        k, rho, a = arb(2), arb(1) / 2, arb(2)
        long_sum = sum(threshold(k, 6, a, rho / a**i, arb(1)) + 2 * rho / a**i for i in range(400))
        assert long_sum < schedule_alpha(k, 6, rho, a) < long_sum * (1 + 1e-9)


def test_resilience_says_when_alpha_is_useless_or_zero():
    result = resilience(constant("1000"), 2)
    assert not result.below_one and "not below 1" in result.summary
    assert resilience(constant("1000"), 1).alpha == "0"


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: theta.theta(constant("0")), "k must be at least 1"),
        (lambda: theta.theta(constant("1/2")), "k must be at least 1"),
        (lambda: theta.theta(constant("ln(0)")), "k has no value"),
        (lambda: theta.theta(var("n")), "mentions n"),
        (lambda: theta.theta(constant("exp(exp(exp(100)))")), "cannot"),
        (lambda: theta.theta(constant("2"), 0), "digits"),
        (lambda: hermite.hermite(-1), "j must be"),
        (lambda: hermite.hermite(2, constant("-1")), "theta must be at least 0"),
        (lambda: weight.weight(constant("2"), -1), "d must be"),
        (lambda: weight.weight(constant("2"), 10_000, 100_000), "too much"),
        (lambda: resilience(constant("0"), 2), "k must be at least 1"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(InputError, match=message):
        call()


@pytest.mark.parametrize("depth", [50, 200, 1000])
def test_the_powers_of_a_vast_k_keep_their_digits(depth):
    found = resilience(constant(f"exp(exp({depth}))"), 10)
    for text, power in ((found.lemma8, "-0.49"), (found.lemma10, "-0.498"), (found.lemmas9_and_10, "-0.498")):
        logarithm = mpmath.mpf(text[4:-1]) if text.startswith("exp") else mpmath.log(mpmath.mpf(text))
        assert mpmath.almosteq(logarithm, mpmath.mpf(power) * mpmath.exp(depth), 1e-5)
