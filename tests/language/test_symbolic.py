from decimal import Decimal
from fractions import Fraction

import pytest
import sympy
from flint import fmpq

from benchmarks.to_sympy import to_sympy
from verify.errors import InputError
from verify.kernel.point.values import rational_at
from verify.kernel.term.expr import num
from verify.language.parse import parse_claim, parse_declarations, parse_definition, parse_expression
from verify.language.printers.text import to_text
from verify.language.symbolic import declare_symbols, from_sympy, relations_from_sympy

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
    assert isinstance(to_sympy(*parse_claim("ln(1 + 1e-10) <= 0").relations), sympy.Le)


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
        (sympy.besselj(0, x) < 1, "no meaning"),
        (sympy.Eq(x, sympy.I, evaluate=False), "no meaning"),
        (sympy.Integral(x, x) < 1, "no meaning"),
        (sympy.Le(sympy.LambertW(x, -1), 1, evaluate=False), "no meaning"),
        (sympy.Le(sympy.zeta(x, 3), 1, evaluate=False), "no meaning"),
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


t, k = sympy.Symbol("t", positive=True), sympy.Symbol("k", integer=True, positive=True)
n = sympy.Symbol("n", integer=True)


@pytest.mark.parametrize(
    "value",
    [
        sympy.Integral(abs(t), (t, -1, 1)),
        sympy.Integral(abs(t), (t, 1, x)),
        sympy.Integral(sympy.exp(abs(t)), (t, 0, -sympy.oo)),
        sympy.Integral(sympy.floor(i), (i, 0, 1)),
        sympy.Sum(abs(k), (k, 0, 3)),
        sympy.Sum(abs(k), (k, 1, n)),
        sympy.Product(abs(k), (k, 1, i), (i, -3, 3)),
        sympy.Sum((-1) ** sympy.Symbol("j", even=True), (sympy.Symbol("j", even=True), 0, 2)),
        sympy.Subs(abs(t), t, -1),
        sympy.Subs(sympy.floor(i), i, x),
        sympy.Subs(sympy.Derivative(abs(t), t), t, 0),
        sympy.Derivative(sympy.sin(sympy.pi * i) + i, i),
        sympy.Derivative(abs(sympy.Symbol("u", nonnegative=True)), sympy.Symbol("u", nonnegative=True)),
    ],
)
def test_a_bound_symbols_assumptions_must_hold_on_its_range(value):
    with pytest.raises(InputError, match="does not plainly imply"):
        from_sympy(value, declare_symbols([value], ()))


@pytest.mark.parametrize(
    ("value", "domain", "text"),
    [
        (sympy.Integral(abs(t), (t, 0, 1)), "x real", "Integral(t, (t, 0, 1))"),
        (sympy.Integral(1 / t, (t, 1, x)), "x > 0", "Integral(1/t, (t, 1, x))"),
        (sympy.Sum(1 / k**2, (k, 1, sympy.oo)), "x real", "Sum(1/k^2, (k, 1, oo))"),
        (sympy.Sum(k, (k, 1, n)), "integer n >= 0", "Sum(k, (k, 1, n))"),
        (sympy.Sum(k, (k, n, 2 * n), (n, 1, 3)), "x real", "Sum(Sum(k, (k, n, 2*n)), (n, 1, 3))"),
        (sympy.Derivative(t**2, t), "t > 0", "Derivative(t^2, t)"),
        (sympy.Subs(sympy.Derivative(t**2, t), t, 1), "x real", "Derivative(t^2, t = 1)"),
    ],
)
def test_assumptions_that_hold_on_the_range_change_nothing(value, domain, text):
    assert to_text(from_sympy(value, parse_declarations(domain))) == text


@pytest.mark.parametrize("form", [sympy.Sum, sympy.Product])
@pytest.mark.parametrize("last", range(-2, 6))
def test_a_reversed_range_keeps_sympys_meaning(form, last):
    value = form(i**2 + 1, (i, 3, n))
    expected = value.subs(n, last).doit()
    for found in (from_sympy(value), from_sympy(value.subs(n, last))):
        assert rational_at(found, {"n": num(last)}) == fmpq(expected.p, expected.q)


@pytest.mark.parametrize("value", [sympy.Sum(2**-i, (i, sympy.oo, 0)), sympy.Subs(x - n, (x, n), (n, x))])
def test_a_form_with_no_one_reading_is_refused(value):
    with pytest.raises(InputError):
        from_sympy(value)
