import random
from contextlib import suppress

import pytest

from tests.kernel.proving import expr, scope
from tests.kernel.random_claims import SMOOTH, random_expr, value
from verify.kernel.algebra.asymptotics import limit
from verify.kernel.algebra.context import simplify
from verify.kernel.proof import Rejected
from verify.kernel.term.core import sub
from verify.kernel.term.expr import ZERO, num

APPROACHES = {"0+": (ZERO, 1), "0-": (ZERO, -1), "1-": (num(1), -1), "oo": (None, -1), "-oo": (None, 1)}
SHAPES = [*SMOOTH, "erfc(@)", "loggamma(@)", "(@*x)", "(@/x)", "ln(1+@)", "(exp(@)-1)", "exp(-@)"]


def _limit(text, approach, others="y > 0"):
    return limit(scope(f"x real; {others}"), expr(text), "x", *APPROACHES[approach])


@pytest.mark.parametrize(
    ("text", "approach", "expected"),
    [
        ("sin(x)/x", "0+", "1"),
        ("(1 - cos(x))/x^2", "0-", "1/2"),
        ("(exp(x) - 1 - x)/x^2", "0+", "1/2"),
        ("x*ln(x)", "0+", "0"),
        ("x^x", "0+", "1"),
        ("abs(x)/x", "0-", "-1"),
        ("atan(1/x)", "0-", "-pi/2"),
        ("ln(x)/(x - 1)", "1-", "1"),
        ("(1 + y/x)^x", "oo", "exp(y)"),
        ("sqrt(x^2 + x) - x", "oo", "1/2"),
        ("sqrt(x^2 + 1)/x", "-oo", "-1"),
        ("x^5*exp(-y*x)", "oo", "0"),
        ("sin(x)/x", "oo", "0"),
        ("erfc(x)", "-oo", "2"),
        ("x^9*uppergamma(y, x)", "oo", "0"),
        ("uppergamma(y, x)", "0+", "exp(loggamma(y))"),
        ("Integral(exp(t^2), (t, 0, x))/x", "0+", "1"),
        ("Integral(exp(-t^3), (t, x, oo))", "oo", "0"),
    ],
)
def test_known_limits(text, approach, expected):
    assert simplify(sub(_limit(text, approach), expr(expected))) is ZERO


@pytest.mark.parametrize(
    ("text", "approach"),
    [
        *(("1/x", "0+"), ("ln(x)", "0+"), ("sin(1/x)", "0+"), ("exp(-1/x)", "0-")),
        *(("ln(ln(x))", "oo"), ("cos(x)", "oo"), ("x*exp(-sqrt(ln(x)))", "oo"), ("exp(x^2)*erfc(x)*x^2", "oo")),
        *(("uppergamma(0, x)", "0+"), ("Integral(1/t, (t, x, 1))", "0+"), ("Integral(exp(-t), (t, x, oo))", "-oo")),
        *(("Integral(1/t, (t, 1, x))", "oo"), ("Integral(1/x^2, (t, 0, x))", "0+")),
    ],
)
def test_no_finite_limit_is_made_up(text, approach):
    with pytest.raises(Rejected):
        _limit(text, approach)


@pytest.mark.parametrize("text", ["exp(-y*x)", "y*x/(y*x + 1)", "atan(y*x)", "erfc(y*x)"])
def test_a_leading_term_that_may_vanish_decides_nothing(text):
    _limit(text, "oo", "y > 0")
    with pytest.raises(Rejected):
        _limit(text, "oo", "y >= 0")


def test_values_approach_each_limit_that_is_found():
    rng, compared = random.Random(0), 0
    context = scope("x real; y >= 0; integer n >= 0; integer m >= 1")
    for _ in range(900):
        tree, (end, side) = random_expr(rng, 3, SHAPES), rng.choice(list(APPROACHES.values()))
        point = {"y": num(rng.randint(0, 2)), "n": num(rng.randint(0, 2)), "m": num(2)}
        places = [num(-side * 10**k) if end is None else sub(end, num(-side, 10**k)) for k in (20, 80)]
        with suppress(Rejected):
            found = value(limit(context, tree, "x", end, side), point)
            values = [value(tree, {**point, "x": place}) for place in places]
            if "x" in tree.free and found != "unknown" and not any(isinstance(v, str) for v in values):
                assert found != "none", (tree, end, side, point)
                far, near = (abs(float(v.lo) - float(found.lo)) for v in values)
                assert near < 0.9 * far or near < 1e-9 * (1 + abs(float(found.lo))), (tree, end, side, point)
                compared += 1
    assert compared > 100
