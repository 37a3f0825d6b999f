import random

import pytest

from tests.kernel.proving import accepts, expr, scope
from tests.kernel.random_claims import random_domain, random_expr, value
from verify.kernel.algebra.domain import requirements
from verify.kernel.proof import Rejected


def _asks_nothing(context, tree, **regularity):
    try:
        return not requirements(context, tree, **regularity)
    except Rejected:
        return False


@pytest.mark.parametrize(
    ("text", "where", "wider"),
    [
        ("x/x", "x > 0", "x >= 0"),
        ("0*ln(x)", "x > 0", "x >= 0"),
        ("sqrt(x)", "x >= 0", "x >= -1"),
        ("0^x", "x >= 0", "x real"),
        ("x^(-1/2)", "x > 0", "x >= 0"),
        ("(-2)^n", "integer n >= -3", "n >= -3"),
        ("x^n", "x real; integer n >= 0", "x real; integer n >= -1"),
        ("tan(x)", "x in [0, 1]", "x in [0, 2]"),
        ("gamma(x)", "x in [-3/4, -1/4]", "x in [-1, -1/4]"),
        ("loggamma(x)", "x > 0", "x in [-3/4, -1/4]"),
        ("erfinv(x)", "x in (-1, 1)", "x in (-1, 1]"),
        ("erfcinv(x)", "x in (0, 2)", "x in (0, 2]"),
        ("uppergamma(y, 0)", "y > 0", "y >= 0"),
        ("polygamma(n, 1)", "integer n >= 0", "n >= 0"),
        ("He(n, 1)", "integer n >= 0", "integer n >= -1"),
        ("binomial(-1, n)", "integer n >= 0", "integer n >= -1"),
        ("binomial(x, 1/2)", "x > -1/2", "x >= -1/2"),
        ("count_support(2, 2, 1, n)", "integer n >= 1", "integer n >= 0"),
        ("Piecewise((ln(x), x > y), (0, True))", "x real; y >= 0", "x real; y >= -1"),
        ("Sum(1/i, (i, n, 5))", "integer n >= 1", "integer n >= 0"),
        ("Sum(i, (i, 0, n/2))", "even n >= 0", "integer n >= 0"),
        ("Integral(1/t, (t, 1, x))", "x > 0", "x >= 0"),
        ("Derivative(abs(x), x)", "x > 0", "x >= 0"),
        ("Coefficient(sqrt(y + z), (z, 2))", "y > 0", "y >= 0"),
    ],
)
def test_a_value_is_granted_only_where_there_is_one(text, where, wider):
    assert _asks_nothing(scope(where), expr(text))
    assert not _asks_nothing(scope(wider), expr(text))


@pytest.mark.parametrize(
    ("text", "continuous", "smooth"),
    [
        ("exp(x)*floor(y)", True, True),
        ("sqrt(x)", True, False),
        ("abs(x - 1)", True, False),
        ("max(x, 1)", True, False),
        ("uppergamma(1/2, x)", True, False),
        ("Sum(abs(x - i), (i, 0, 3))", True, False),
        ("0^x", False, False),
        ("floor(x)", False, False),
        ("Piecewise((0, x < 1), (1, True))", False, False),
        ("Sum(1, (i, 0, floor(x)))", False, False),
    ],
)
def test_continuity_and_smoothness(text, continuous, smooth):
    context, tree = scope("x >= 0; y real"), expr(text)
    assert _asks_nothing(context, tree)
    assert _asks_nothing(context, tree, continuous="x") == continuous
    assert _asks_nothing(context, tree, smooth="x") == smooth


@pytest.mark.parametrize("text", ["Sum(2^(-i), (i, 0, oo))", "Integral(exp(t), (t, -oo, 0))"])
def test_an_endless_range_must_be_shown_to_converge(text):
    assert [goal.converges for goal in requirements(scope(""), expr(text))] == [True]


def test_an_undeclared_variable_is_refused():
    with pytest.raises(Rejected):
        requirements(scope("x real"), expr("x + y"))


def test_hypotheses_come_in_any_order():
    assert accepts("1 > 0 | x real | x > 0; ln(x) > 0")
    assert accepts("1 > 0 | x real | ln(x) > 0; x > 0")


def test_what_is_granted_a_value_has_one_at_each_point():
    rng, confirmed = random.Random(0), 0
    for _ in range(50):
        _, context, points = random_domain(rng)
        for tree in (random_expr(rng, 3) for _ in range(12)):
            for point in points if _asks_nothing(context, tree) else ():
                found = value(tree, point)
                assert found != "none", (tree, point)
                confirmed += found != "unknown"
    assert confirmed > 500
