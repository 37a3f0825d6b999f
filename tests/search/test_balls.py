import pytest
from flint import arb

from verify.kernel.functions.lowering import lower
from verify.kernel.functions.numbers import NoValue
from verify.kernel.functions.table import FUNCTIONS
from verify.kernel.point.values import value_at
from verify.kernel.proof import Rejected
from verify.kernel.term.expr import apply, num, var
from verify.language.parse import parse_expression
from verify.search.sampling.balls import BallEvaluator


def ball(expr, **values):
    return BallEvaluator(allowance=10**6)((expr,), values)[0]


@pytest.mark.parametrize("name", FUNCTIONS)
@pytest.mark.parametrize("x", [-2, -0.25, 0, 0.75, 1, 3])
def test_each_function_has_the_kernels_value_and_domain(name, x):
    expr = apply(name, *[var("x")] * FUNCTIONS[name].arity)
    try:
        expected = value_at(expr, {"x": num(*x.as_integer_ratio())}).ball()
    except NoValue:
        with pytest.raises(NoValue):
            ball(expr, x=arb(x))
    else:
        assert abs(ball(expr, x=arb(x)) - expected) < 1e-12


@pytest.mark.parametrize(("name", "x"), [("ln", arb(0, 1e-30)), ("gamma", arb(-3, 1e-30))])
def test_a_ball_across_the_edge_of_a_domain_asks_for_more_bits(name, x):
    assert not ball(apply(name, var("x")), x=x).is_finite()


def test_a_long_integer_is_not_rounded():
    assert ball(num(10**70 + 1)).is_exact()


def test_an_operator_outside_the_core_is_refused():
    with pytest.raises(Rejected):
        ball(apply("sub", var("x"), num(1)), x=arb(1))


def test_an_evaluator_that_remembers_agrees_with_a_fresh_one():
    expr = lower(parse_expression("Sum(He(i, x)/i!, (i, 0, n)) + exp(x)*ln(y)", ("x", "y", "n")))
    remembering, values = BallEvaluator(allowance=10**6), {"x": arb(0.5), "y": arb(2), "n": arb(3)}
    for name, x in [("n", 9), ("y", 3), ("x", -1), ("n", 2), ("x", 0.5), ("n", 90)]:
        values[name] = arb(x)
        with pytest.raises(NoValue):
            remembering((expr,), {**values, "y": arb(-1)})
        expected = value_at(expr, {name: num(x.fmpq()) for name, x in values.items()}).ball()
        assert abs(remembering((expr,), values)[0] - expected) < 1e-12
