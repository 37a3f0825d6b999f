import pytest

from tests.kernel.proving import expr, scope
from verify.kernel.algebra.equality import stands_for
from verify.kernel.term.core import NEGATIVE_INFINITY, add, mul, neg
from verify.kernel.term.expr import INFINITY, ONE, ZERO, Expr, Variable, apply, var
from verify.kernel.term.statements import compare

SCOPE = scope("x real; y real; integer n >= 0")


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("y + x", "x + y"),
        ("x + y - y", "x"),
        ("-1/(y - x)", "1/(x - y)"),
        ("ln(2) + ln(x/2 + y)", "ln(x + 2*y)"),
        ("sqrt(2)*sqrt(x/2 + y)", "sqrt(x + 2*y)"),
        ("sqrt(2^40*87903691^2)*x", "2^20*87903691*x"),
        ("sqrt(x)/x", "x^(-1/2)"),
        ("exp(ln(x)/2)", "sqrt(x) + 0*ln(x)"),
        ("abs(y - x)", "abs(x - y)"),
        ("x", "sqrt(x)^2"),
        ("ln(abs(x))", "ln(x)"),
        ("erfcinv(y + x)", "erfcinv(x + y)"),
        ("Sum(1/(x + i), (i, 0, oo))", "Sum(1/(i + x), (i, 0, oo))"),
        ("Sum(x + j, (j, 0, n))", "Sum(i + x, (i, 0, n))"),
        ("Piecewise((ln(x), y*x > 0), (0, True))", "Piecewise((ln(x), x*y > 0), (0, True))"),
    ],
)
def test_another_writing_stands_for_an_expression(new, old):
    assert stands_for(SCOPE, expr(new), expr(old))


@pytest.mark.parametrize(
    ("new", "old"),
    [
        ("x + 1", "x"),
        ("x/x", "1"),
        ("sqrt(x)^2", "x"),
        ("x + z - z", "x"),
        ("0*ln(x)", "0*sqrt(x)"),
        ("0/x", "0*sqrt(x)"),
        ("0/x", "0*x^2"),
        ("0*sqrt(x)", "0*x^2"),
        ("0*sqrt(x)", "0/x"),
        ("0*sqrt(x)", "0*x^n"),
        ("0*ln(x)", "0*exp(x)"),
        ("0*erfcinv(x)", "0*erfcinv(y)"),
        ("0*ln(x)", "0*Piecewise((ln(x), x > 0), (0, True))"),
        ("0*Piecewise((ln(x), x < 0), (0, True))", "0*Piecewise((ln(x), x > 0), (0, True))"),
        ("0*ln(x)", "0*Sum(ln(x), (i, 1, n))"),
        ("0*Sum(ln(x), (i, 0, n))", "0*Sum(ln(x), (i, 1, n))"),
        ("0*Sum(1, (i, 0, oo))", "0"),
        ("0*Sum(1/x, (x, 0, 1))", "0*Sum(1/x^2, (x, 1, 2))"),
    ],
)
def test_what_differs_or_may_lack_a_value_does_not(new, old):
    assert not stands_for(SCOPE, expr(new), expr(old))


def test_a_hypothesis_says_nothing_of_a_bound_variable_of_the_same_name():
    old, new = expr("0*Sum(x + y^(-1), (x, -n, n))"), expr("0*Sum(sqrt(x)^2 + y^(-1), (x, -n, n))")
    assert not stands_for(scope("x > 0; y real; integer n >= 0"), new, old)


def test_infinity_is_no_number_to_cancel():
    assert not stands_for(SCOPE, add(NEGATIVE_INFINITY, INFINITY, neg(INFINITY)), NEGATIVE_INFINITY)
    assert not stands_for(SCOPE, add(var("x"), INFINITY, neg(INFINITY)), var("x"))


def test_an_operator_outside_the_core_language_is_refused():
    outside = apply("sqrt", var("x"))
    assert not stands_for(SCOPE, add(var("x"), outside, neg(outside)), var("x"))


def test_a_symbol_has_a_value_if_it_is_declared_and_its_numbers_have():
    def symbol(name, kind, *arguments):
        return mul(ZERO, Expr("symbol", arguments, Variable(name, kind)))

    known = SCOPE.declare("f", "function").declare("X", "measurable").declare("w", "outcome")
    hole, w = expr("1/x"), var("w")
    assert stands_for(known, symbol("f", "function", hole), symbol("f", "function", hole, hole))
    assert stands_for(known, symbol("X", "measurable", w), ZERO)
    assert not stands_for(known, symbol("f", "function", hole), symbol("f", "function", var("x")))
    assert not stands_for(known, symbol("f", "function", var("x"), hole), symbol("f", "function", var("x")))
    assert not stands_for(known, symbol("X", "measurable", var("x")), symbol("X", "measurable", var("x"), w))
    assert not stands_for(known, symbol("g", "function", var("x")), ZERO)
    assert not stands_for(known, symbol("X", "measurable", var("x")), ZERO)


def test_a_statement_is_not_compared_by_its_sides():
    """It has a value even where they have none."""
    old, new = compare(expr("x/x"), "=", ONE), compare(ONE, "=", ONE)
    assert not stands_for(SCOPE, new, old)
