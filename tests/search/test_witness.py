import random

import pytest
from flint import ctx

from verify.kernel.judge.verdict import Verdict, judge
from verify.kernel.point.values import claim_at
from verify.language.parse import parse_claim
from verify.language.printers.text import to_text
from verify.search.witness.hunt import Hunt


def claim_of(text, declarations, hypotheses=""):
    return parse_claim(text, declarations.split("; "), hypotheses.split("; ") if hypotheses else [])


def witness(claim):
    hunt = Hunt(claim)
    certificate = hunt.simple() or hunt.coarse() or hunt.thorough()
    assert certificate is not None
    values = ", ".join(to_text(value, fractions=True) for value in certificate.point.values())
    return judge(claim, certificate).verdict, values


@pytest.mark.parametrize(
    ("text", "declarations", "expected"),
    [
        ("abs(x - 2/7) >= 10^(-30)", "x in [0, 1]", "2/7"),
        ("1 >= 2*exp(-10^12*(x - 0.3712)^2)", "x in [0, 1]", "232/625"),
        ("sin(x) < 1", "x in [0, 3]", "pi/2"),
        ("(n - 1234567)^2 > 0", "integer n >= 1", "1234567"),
        ("tan(x) <= 10^40", "x in (0, pi/2)", "pi/2 - 1/10^41"),
        ("ln(1 - x) >= -1000", "x in (0, 1)", "1 - 1/10^435"),
        ("ln(x) >= -10^9", "x in (0, 1)", "1/10^434294482"),
        ("ln(ln(ln(x))) <= 5", "x >= 20", "exp(exp(149))"),
        ("ln(ln(n)) <= 1000", "integer n >= 3", "2^(2^1444)"),
        ("ln(n) <= 10^6", "odd n >= 1", "10^434295 + 1"),
        ("n^2 <= 1000", "even n >= 0", "32"),
        ("x >= -10^6", "x real", "-1000001"),
        ("10^6*(x - y - 0.123)^2 + (x + y - 0.77)^2 > 0", "x real; y real", "893/2000, 647/2000"),
        ("(x + y)/2 > sqrt(x*y)", "x > 10; y > 17", "18, 18"),
        ("Integral(exp(-t^2), (t, 0, x)) <= 0.886", "x >= 0", "3"),
    ],
)
def test_the_simplest_counterexample_is_found(text, declarations, expected):
    assert witness(claim_of(text, declarations)) == (Verdict.REFUTED, expected)


@pytest.mark.parametrize(
    ("text", "declarations", "expected"),
    [
        ("1/(7*x - 3)^2 > 0", "x in [0, 3]", "3/7"),
        ("1/(x^2 - 2)^2 > 0", "x in [0, 3]", "sqrt(2)"),
        ("1/(exp(x) - 3)^2 > 0", "x in [0, 3]", "ln(3)"),
        ("tan(x)^2 >= 0", "x in [0, 3]", "pi/2"),
        ("1/(x - ln(3) - sqrt(2))^2 > 0", "x in [0, 3]", "sqrt(2) + ln(3)"),
        ("gamma(x)^2 > 0", "x in [-7.5, -6.2]", "-7"),
        ("sqrt((x - 0.777)^2 - 10^(-30)) >= 0", "x in [0, 1]", "777/1000"),
    ],
)
def test_a_point_with_no_value_is_found(text, declarations, expected):
    verdict, value = witness(claim_of(text, declarations))
    assert (verdict, sorted(value.split(" + "))) == (Verdict.UNDEFINED, sorted(expected.split(" + ")))


@pytest.mark.parametrize(
    "parts",
    [
        ("x*y*z < 1/27", "x > 0; y > 0; z > 0", "x + y + z = 1"),
        ("x + y <= 1.41421356", "x real; y real", "x^2 + y^2 < 1"),
        ("x + 2*y <= 2.236", "x real; y real", "x^2 + y^2 = 1"),
        ("x >= 5", "x > 0; y > 0", "exp(x) + x*y >= 50; y^2 + y <= 13; ln(y) + y >= 4"),
        ("(1 + 1/x)^d <= 10^6", "x >= 10^9; integer d >= 1"),
        (
            " + ".join(f"(x{i} - {i}/11)^2" for i in range(7)) + " + x0*x1/9 >= 10^(-9)",
            "; ".join(f"x{i} in [0, 1]" for i in range(7)),
        ),
    ],
)
def test_several_variables_and_hypotheses(parts):
    assert witness(claim_of(*parts))[0] is Verdict.REFUTED


def test_an_equation_that_fails_at_one_integer_of_thousands_is_refuted():
    assert witness(claim_of("floor(1/(1 + (n^2 + n - 6252500)^2)) = 0", "integer n >= 0")) == (Verdict.REFUTED, "2500")


def test_random_narrow_dips_are_found():
    generator = random.Random(7)
    for _ in range(12):
        a, resolution = f"({generator.randint(1, 10**6)}/{generator.randint(1, 10**4)})", generator.randint(5, 50)
        text = f"x/{a} - 1 - ln(x/{a}) >= 10^(-{resolution})"
        assert witness(claim_of(text, "x > 0"))[0] is Verdict.REFUTED


def test_a_true_claim_has_no_witness_and_the_precision_is_restored():
    before, hunt = ctx.prec, Hunt(claim_of("(1 + x)^n >= 1 + n*x", "x > -1; integer n >= 0"))
    assert (hunt.simple(), hunt.coarse()) == (None, None)
    assert ctx.prec == before


@pytest.mark.parametrize(
    "parts",
    [
        ("k > 0", "integer k >= exp(exp(300))"),
        ("x > 0", "x in (pi, pi + 10^(-40))"),
        ("d > 0", "integer k >= 2; integer d >= 50", "d <= ln(k)/7"),
        ("x > 0", "x > 0; y > 0", "(x - 31)^2 + (y - 0.07)^2 < 10^(-8)"),
    ],
)
def test_a_point_of_a_thin_or_distant_domain_is_found(parts):
    claim = claim_of(*parts)
    assert claim_at(claim, Hunt(claim).domain_point()).status == "holds"


@pytest.mark.parametrize(
    ("text", "declarations", "expected"),
    [
        ("Sum(1/i^2, (i, 1, n)) <= 1.6449", "integer n >= 1", "29354"),
        # The running totals of one value of x must not serve for another.
        ("Sum(x, (odd i, 1, n)) < 30", "integer x in [1, 3]; integer n in [0, 19]", "3, 19"),
    ],
)
def test_a_sum_is_followed_as_its_limit_and_its_terms_move(text, declarations, expected):
    assert witness(claim_of(text, declarations)) == (Verdict.REFUTED, expected)


@pytest.mark.parametrize(
    ("text", "declarations", "expected"),
    [
        ("asin(x + x^3) <= 2", "x in [0, 0.6824]", Verdict.UNDEFINED),
        ("zeta(7*x - 2)^2 > 0", "x in [0.3, 1]", Verdict.UNDEFINED),
        ("LambertW((x - 0.3)^2 - 0.36788) >= -1", "x in [0, 1]", Verdict.UNDEFINED),
        ("(zeta(x) - 1.5)^2 >= 10^(-30)", "x in [2, 3]", Verdict.REFUTED),
    ],
)
def test_a_function_of_the_table_needs_no_entry_in_the_hunt(text, declarations, expected):
    assert witness(claim_of(text, declarations))[0] is expected
