"""The normal form, and what a context shows by itself, against the point evaluator."""

import random

import pytest
from flint import arb

from tests.kernel.proving import accepts, expr, scope
from tests.kernel.random_claims import allows, random_domain, random_expr, value
from verify.kernel.algebra.context import simplify
from verify.kernel.algebra.identities import without_squared_sines
from verify.kernel.algebra.normal import cancelled, factored_expr, sign_by_factors
from verify.kernel.algebra.polynomial import write
from verify.kernel.proof import Rejected
from verify.kernel.ranges.interval import floor_of
from verify.kernel.term.core import add, mul
from verify.kernel.term.expr import HALF, ONE, ZERO, num


def _samples(seed):
    """Random expressions in random contexts, each with its form and its values at some points of the domain."""
    rng = random.Random(seed)
    for _ in range(25):
        _, context, points = random_domain(rng)
        for _ in range(12):
            tree = random_expr(rng, rng.choice([2, 3]))
            values = [(point, found) for point in points if not isinstance(found := value(tree, point), str)]
            try:
                yield context, tree, context.form(tree), values
            except Rejected:
                continue


@pytest.mark.parametrize("seed", range(3))
def test_each_normal_form_has_the_value_wherever_the_expression_has_one(seed):
    compared = 0
    for context, tree, form, values in _samples(seed):
        rewritten = (write(form), write(cancelled(context, form)), write(without_squared_sines(form)))
        for other in dict.fromkeys((*rewritten, factored_expr(context, form))):
            for point, expected in values:
                found = value(other, point)
                assert found != "none", (tree, other, point)
                assert found == "unknown" or found.meet(expected) is not None, (tree, other, point)
                compared += found != "unknown"
    assert compared > 500


@pytest.mark.parametrize("seed", range(3, 5))
def test_signs_and_kinds_hold_at_each_point(seed):
    signed = whole = 0
    for context, tree, form, values in _samples(seed):
        possible = sign_by_factors(context, form)
        integers = {"integer": tree, "even": mul(HALF, tree), "odd": mul(HALF, add(tree, ONE))}
        for point, found in values:
            assert allows(possible, found), (tree, point)
            signed += possible.bit_count() < 3
            for kind, integer in integers.items():
                if context.is_of_kind(form, kind) and (span := value(integer, point)) != "unknown":
                    assert floor_of(span.hi) >= span.lo, (tree, kind, point)
                    whole += 1
    assert signed > 200 and whole > 100


@pytest.mark.parametrize(
    ("identity", "where", "wider"),
    [
        ("sqrt(x^2) = x", "x >= 0", "x real"),
        ("(x^2)^(3/2) = x^3", "x >= 0", "x real"),
        ("ln(x^2) = 2*ln(x)", "x > 0", "x < 0"),
        ("sqrt(x*y) = sqrt(abs(x))*sqrt(y)", "x >= 0; y >= 0", "x <= 0; y <= 0"),
        ("x^y*x^(1 - y) = x", "x > 0; y real", "x >= 0; y real"),
        ("0^x = 0", "x > 0", "x >= 0"),
        ("(-1)^n = 1", "even n >= 0", "integer n >= 0"),
        ("floor(n/2) = (n - 1)/2", "odd n >= 0", "integer n >= 0"),
        ("floor(x + n) = floor(x) + n", "x real; integer n >= 0", "x real; n >= 0"),
        ("atan(x) + atan(1/x) = pi/2", "x >= 1", "x <= -1"),
        ("binomial(n, n + 1) = 0", "integer n >= 0", "integer n >= -1"),
        ("He(n, -x) = He(n, x)", "even n >= 0; x > 0", "integer n >= 0; x > 0"),
        ("Sum(i, (i, 1, n)) = 0", "integer n <= 0", "integer n <= 1"),
        ("max(x, y) = x", "x real; y real | x >= y", "x real; y real | x >= y - 1"),
    ],
)
def test_a_law_is_applied_only_under_its_condition(identity, where, wider):
    assert accepts(f"{identity} | {where}")
    assert not accepts(f"{identity} | {wider}")


def test_a_bound_variable_is_not_confused_with_a_free_one():
    context = scope("integer i >= 1; integer n >= 1")
    assert context.form(expr("Sum(Sum(i*j, (j, 1, i)), (i, 1, n)) - Sum(Sum(j*i, (i, 1, j)), (j, 1, n))")) == {}
    assert context.form(expr("Sum(i*j, (j, 1, n)) - Sum(i*i, (i, 1, n))")) != {}


def test_simplify_takes_every_variable_to_be_any_real():
    assert simplify(expr("(x^2 - 1)/(x - 1) - x - 1")) is ZERO
    assert simplify(expr("sqrt(x^2) - x")) is not ZERO
    assert simplify(expr("floor(n) - n")) is not ZERO


@pytest.mark.parametrize(
    ("left", "right", "where", "wider"),
    [
        ("asin(sin(x))", "x", "x in [-3/2, 3/2]", "x in [-3/2, 2]"),
        ("asin(sin(x))", "x", "x in [-3/2, 3/2]", "x in [-2, 3/2]"),
        ("acos(cos(x))", "x", "x in [0, 3]", "x in [-1, 3]"),
        ("LambertW(x*exp(x))", "x", "x >= -1", "x >= -2"),
        ("LambertW(y*exp(x))", "x", None, "x >= 0; y >= 0"),
        ("exp(LambertW(x))", "x/LambertW(x)", "x > 0", "x >= 0"),
        ("ln(LambertW(x))", "ln(x) - LambertW(x)", "x > 0", None),
        ("cos(asin(x)) + sin(2*asin(x))", "(1 + 2*x)*sqrt(1 - x^2)", "x in [-1, 1]", None),
    ],
)
def test_an_inverse_cancels_only_on_its_branch(left, right, where, wider):
    gap = expr(f"{left} - ({right})")
    assert where is None or not scope(where).form(gap)
    assert wider is None or scope(wider).form(gap)


def test_an_integrands_normal_form_keeps_its_value_at_the_ends():
    written = write(scope("a > 0").form(expr("Integral(t^a, (t, 0, 1))")))
    assert value(written, {"a": num(2)}).ball().overlaps(arb(1) / 3)
