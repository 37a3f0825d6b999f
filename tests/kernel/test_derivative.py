import random

import pytest

from tests.kernel.proving import expr, scope
from tests.kernel.random_claims import SMOOTH, random_expr, value
from verify.kernel.algebra.domain import requirements
from verify.kernel.functions.derivative import derivative
from verify.kernel.proof import Rejected
from verify.kernel.term.core import add, div, put, sub
from verify.kernel.term.expr import ZERO, num, var

STEP = num(1, 10**15)


def _check(tree, point):
    """Whether the derivative could be compared with a difference quotient. They must then agree."""
    slope = value(derivative(tree, "x"), point)
    quotient = value(div(sub(put(tree, "x", add(var("x"), STEP)), tree), STEP), point)
    assert "none" not in (slope, quotient), (tree, point)
    if "unknown" in (slope, quotient):
        return False
    assert float(slope.lo) == pytest.approx(float(quotient.lo), rel=1e-6, abs=1e-6), (tree, point)
    return True


@pytest.mark.parametrize(
    "text",
    [
        *(f"{name}(x/2)" for name in ("exp", "ln", "sqrt", "sin", "cos", "tan", "atan", "tanh", "gamma", "loggamma")),
        *(f"{name}(x/2)" for name in ("erf", "erfc", "erfinv", "erfcinv", "normal_pdf", "normal_cdf")),
        *("abs(x - 1)", "min(x, x^2)", "max(x, x^2)", "x^x", "x^n", "(-x)^n", "polygamma(n, x)", "uppergamma(5/2, x)"),
        *("He(n, x)", "hermite(n, x)", "Sum(x^i/i, (odd i, 1, n))", "Piecewise((x^2, n < 1), (x^3, True))"),
        *("Derivative(x*t^3, t = x)", "x*Sum(x, (x, 1, n))", "binomial(3*x, x)"),
        *("Integral(exp(t^2), (t, -x, x^2))", "Integral(exp(-x^2), (x, x, oo))"),
    ],
)
def test_each_formula_agrees_with_a_difference_quotient(text):
    assert _check(expr(text), {"x": num(3, 4), "n": num(3)})


def test_two_derivatives_are_right_wherever_an_expression_is_found_smooth():
    rng, compared = random.Random(0), 0
    for _ in range(500):
        tree = random_expr(rng, 3, SMOOTH)
        point = {name: num(rng.randint(-2, 4), 2 if name in "xy" else 1) for name in "xynm"}
        context = scope("; ".join(f"{'integer ' * (k in 'nm')}{k} in [{v}, {v}]" for k, v in point.items()))
        try:
            smooth = "x" in tree.free and not requirements(context, tree, smooth="x")
        except Rejected:
            continue
        compared += smooth and _check(tree, point) and _check(derivative(tree, "x"), point)
    assert compared > 80


@pytest.mark.parametrize(("n", "slope"), [(0, 0), (1, 1), (2, 0)])
def test_a_whole_power_has_a_slope_at_zero(n, slope):
    assert value(derivative(expr("x^n"), "x"), {"x": ZERO, "n": num(n)}).lo == slope


@pytest.mark.parametrize(
    "text",
    [
        *("floor(x)", "Piecewise((0, x < 0), (1, True))", "He(x, 1)", "uppergamma(x, 1)"),
        *("Sum(i, (i, 1, x))", "Sum(x^i, (i, 0, oo))", "Integral(exp(x*t), (t, 0, 1))"),
    ],
)
def test_what_has_no_formula_is_refused(text):
    with pytest.raises(Rejected):
        derivative(expr(text), "x")
