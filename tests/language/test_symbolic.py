from decimal import Decimal
from fractions import Fraction

import pytest
import sympy

from verify.errors import InputError
from verify.kernel.term.expr import num
from verify.language.parse import parse_declarations, parse_definition, parse_expression, parse_relations
from verify.language.symbolic import declare_symbols, from_sympy, relations_from_sympy, to_sympy
from verify.language.text import to_text

x, i = sympy.Symbol("x", real=True), sympy.Symbol("i", integer=True)


@pytest.mark.parametrize(
    "text",
    [
        "exp(-x/2)/sqrt(x)",
        "abs(x)*ceil(x)*He(3, x)",
        "Sum(x^i/i!, (i, 0, oo))",
        "Integral(erfc(x), (x, 0, 1))",
        "Derivative(x^3, x)",
        "Derivative(x^3, x = 2)",
        "Piecewise((x, x < 1), (2, True))",
    ],
)
def test_round_trip(text):
    assert to_text(from_sympy(to_sympy(parse_expression(text, "x")))) == text


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("Sum(i, (i, 5, 1))", 0),
        ("Product(i, (i, 5, 1))", 1),
        ("Sum(l, (odd l, 0, 6)) + Sum(l, (even l, -3, 5))", 13),
        ("Coefficient(1/(1 - 2*z), (z, 3))", 8),
        ("count_indices(3, 2) + count_support(3, 4, 2, 2)", 13),
        ("root(81, 4) - log(8, 2) + normal_cdf(0)", sympy.S.Half),
        ("normal_pdf(0)^2*pi + f(3)", sympy.Rational(19, 2)),
    ],
)
def test_meaning_is_kept(text, value):
    definitions = {"f": parse_definition("f", ["t"], "t^2")}
    assert sympy.simplify(to_sympy(parse_expression(text, (), definitions)).doit()) == value


def test_nothing_is_cancelled_or_decided_on_the_way_out():
    assert to_text(from_sympy(to_sympy(parse_expression("x/x + sqrt(x)^2", "x")))) == "x/x + sqrt(x)^2"
    assert isinstance(to_sympy(*parse_relations("ln(1 + 1e-10) <= 0")), sympy.Le)


def test_exact_python_numbers():
    assert from_sympy(Fraction(1, 10)) is from_sympy(Decimal("0.1")) is parse_expression("1/10")
    assert from_sympy(7) is num(7)


@pytest.mark.parametrize(
    ("value", "message"),
    [
        (x / 3.0 < 1, "float"),
        (sympy.Sum(i, (i, 0, 2.0)) < x, "float"),
        (x**2 >= 0, "already decided"),
        (x == x, "already decided"),
        (sympy.Ne(x, 1), "expected a relation"),
        (sympy.Function("f")(x) < 1, "no meaning"),
        (sympy.Eq(x, sympy.I, evaluate=False), "no meaning"),
        (sympy.Integral(x, x) < 1, "no meaning"),
        (x < sympy.Symbol("x"), "two different"),
        (x < sympy.Symbol("a+b"), "cannot name"),
    ],
)
def test_refusals(value, message):
    with pytest.raises(InputError, match=message):
        relations_from_sympy(value)


def test_assumptions_declare_a_symbol():
    n = sympy.Symbol("n", odd=True, positive=True)
    assert list(map(to_text, declare_symbols([x < n], ()))) == ["odd n > 0", "x real"]


@pytest.mark.parametrize(
    ("facts", "domain", "implied"),
    [
        ({"positive": True}, "p > 0", True),
        ({"positive": True}, "a >= 1, p in [a/2, 9]", True),
        ({"positive": True, "integer": True}, "even p >= 2", True),
        ({}, "p real", True),
        ({"positive": True}, "p >= 0", False),
        ({"nonzero": True}, "p in [-1, 1]", False),
        ({"integer": True}, "p >= 1", False),
        ({"prime": True}, "integer p >= 2", False),
        ({"rational": True}, "", False),
        ({}, "", False),
    ],
)
def test_assumptions_must_hold_on_the_declared_range(facts, domain, implied):
    arguments = [sympy.Symbol("p", **facts) < 5], parse_declarations(domain) if domain else ()
    if implied:
        assert declare_symbols(*arguments) == ()
    else:
        with pytest.raises(InputError, match="`p`"):
            declare_symbols(*arguments)
