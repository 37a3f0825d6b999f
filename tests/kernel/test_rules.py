"""For each rule, uses that prove a true claim, and uses that only a side condition keeps from a false one."""

import pytest

from tests.kernel.proving import claim, expr, refusal
from tests.kernel.test_symbol_rules import ABOUT_SYMBOLS
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LE, LT, NE
from verify.kernel.rules import RULES
from verify.kernel.term.expr import HALF, MINUS_ONE, ONE, TWO, ZERO, num, var

X, Y, N = var("x"), var("y"), var("n")
KNOWN = {
    "tangent": claim("ln(t) <= t - 1 | t > 0"),
    "gap": claim("t^2 >= t | integer t in (-oo, oo)"),
}
SQUARES = "Sum(i^2, (i, 1, n))"
SQUARES_SO_FAR = expr("(t - 1)*t*(2*t - 1)/6")
SINES = "Sum(sin(i), (i, 1, n))"
BELL = "Integral(exp(-t^2), (t, 0, x))"
HALVES = "Sum(2^(-i), (i, 0, oo))"


def rising(start, sets=(GE, GE, GE), far_ends=(), by_limit=False, name="x", direction=1):
    return "monotone", name, direction, start, far_ends, by_limit, sets


def cover(*tree, box=(("x", (0, 0), (1, 0)),), conditions=(), bits=64):
    return "cover", bits, box, conditions, tree


def termwise(allowed, *parts):
    return "termwise", tuple((num(weight), expr(node)) for weight, node in parts), "s", allowed


# rule: [(claim, step, ...)]. The claims here are true.
SOUND = {
    "evident": [("x^2 - 2*x + 1 >= 0 | x real",), ("sin(x)^2 + cos(x)^2 = 1 | x real",)],
    "normalise": [
        ("x*exp(x) - x >= 0 | x > 0", ("normalise", True), ("product", ((X, GE), (expr("exp(x) - 1"), GE)))),
    ],
    "restate": [("exp(x) >= 1 | x real | ln(exp(x)) >= 0", ("restate",))],
    "replace": [("sin(x) = sin(y) | x real; y real | x = y", ("replace", X, Y))],
    "product": [
        ("x^3*y^2 <= 0 | x < 0; y real", ("product", ((MINUS_ONE, LT), (X, LT)))),
        ("x*x^y > 0 | x > 0; y real", ("product", ((X, GT), (expr("x^y"), GT)))),
    ],
    "sum": [("x^2 - 2*x + 1 + y^2 >= 0 | x real; y real", ("sum", ((expr("y^2"), GE),), GE))],
    "both": [("x = y | x real; y real | x <= y; x >= y", ("both", GE, LE))],
    "scale": [("x >= 1/y | x real; y > 0 | x*y >= 1", ("scale", Y, GT))],
    "increasing": [
        ("exp(x) > exp(y) | x real; y real | x > y", ("increasing", "ln", expr("exp(x)"), expr("exp(y)"))),
        ("sqrt(x) > sqrt(y) | x > 0; y > 0 | x > y", ("increasing", TWO, expr("sqrt(x)"), expr("sqrt(y)"))),
        ("x > y | x real; y real | erfc(x) < erfc(y)", ("increasing", "erfc", X, Y)),
    ],
    "powers": [("x^z >= y^z | x > 0; y > 0; z >= 0 | x >= y", ("powers", X, Y, var("z")))],
    "have": [("x^2 - 2*x + 2 > 0 | x real", ("have", expr("(x - 1)^2"), GE))],
    "use": [("ln(x + 1) <= x | x > -1", ("use", "tangent", (expr("x + 1"),)))],
    "cases": [("abs(x) >= x | x real", ("cases", X, (LT, GE)))],
    "parity": [("(-1)^n + 2*(n - 2*floor(n/2)) = 1 | integer n >= 0", ("parity", "n"))],
    "keep": [("x > 0 | x > 1; y > 0", ("keep", ((expr("x - 1"), GT),)))],
    "remark": [("x > 0 | x > 1", ("remark", "By the range"))],
    "absurd": [("y > 0 | x real; y real | x^2 - 2*x + 1 < 0", ("absurd", expr("0 - (x^2 - 2*x + 1)"), GT))],
    "name": [("exp(x*y) >= 1 + x*y | x > 0; y > 0", ("name", "t", "real", expr("x*y")), rising(ZERO, name="t"))],
    "substitute": [("exp(x) = exp(y) | x real; y real | x = y", ("substitute", "x", Y))],
    "induction": [("2^n >= n + 1 | integer n >= 0", ("induction", "n", ZERO, None))],
    "cover": [
        ("exp(x) > x | x in [0, 1]", cover(("split", "x", (1, -1)), ("range",), ("range",))),
        ("x > 0 | x in [1, 2] | x < 0", cover()),
        (
            "x >= sin(x) - 1 | x in [0, 1] | x >= sin(x)",
            cover(("weigh", 0, (0, 0)), ("range",), conditions=(expr("2*x - sin(x) - x"),)),
        ),
    ],
    "evaluate": [("Integral(sin(t)/t, (t, 1, 3)) + x - x > 0.9025 | x real", ("normalise", False), ("evaluate",))],
    "monotone": [
        (f"{BELL} <= x | x >= 0", rising(ZERO), ("normalise", False)),
        ("exp(x) >= 1 + x | x >= 0", rising(ZERO)),
        ("exp(x) > 1 + x | x < 0", rising(ZERO, (GE, GT, GT), direction=-1)),
        ("x - x*ln(x) > 0 | x in (0, 1)", rising(ZERO, (GE, GT, GT), ((ONE, GT),), True)),
        ("ln(1 + 1/x) < 1/x | x > 0", rising(None, (GE, GT, GT), ((ZERO, GT),), True, direction=-1)),
    ],
    "concave": [("exp(x) <= 1 + (e - 1)*x | x in [0, 1]", ("concave", "x", ZERO, ONE, (GE, GE, GE)))],
    "fact": [("zeta(x) > 1 + 2^(-x) + 3^(1 - x)/(x - 1) | x > 1", ("fact", expr("zeta(x)"), 0))],
    "floor": [("floor(x) > x - 1 | x real", ("floor", X))],
    "stirling": [
        ("loggamma(x) > (x - 1/2)*ln(x) - x + ln(2*pi)/2 | x > 0", ("stirling", X, 0, 0)),
        ("polygamma(0, x) > ln(x) - 1/(2*x) - 1/(12*x^2) | x > 0", ("stirling", X, 1, 1)),
    ],
    "termwise": [
        (f"{SQUARES} >= Sum(i, (i, 1, n)) | integer n >= 0", termwise(GE, (1, SQUARES), (-1, "Sum(i, (i, 1, n))"))),
        (f"{BELL} > 0 | x > 0", termwise(GT, (1, BELL))),
    ],
    "reindex": [
        (f"{SINES} = Sum(sin(i + 1), (i, 0, n - 1)) | integer n >= 0", ("reindex", expr(SINES), 1, ONE)),
        (f"{SINES} = Sum(sin(n - i), (i, 0, n - 1)) | integer n >= 0", ("reindex", expr(SINES), -1, N)),
    ],
    "divide": [(f"{SINES} = sin(1) + Sum(sin(i), (i, 2, n)) | integer n >= 1", ("divide", expr(SINES), ONE))],
    "interleave": [
        (
            f"{SINES} = Sum(sin(i), (even i, 1, n)) + Sum(sin(i), (odd i, 1, n)) | integer n >= 0",
            ("interleave", expr(SINES)),
        )
    ],
    "antiderivative": [
        (f"{SQUARES} = n*(n + 1)*(2*n + 1)/6 | integer n >= 0", ("antiderivative", expr(SQUARES), "t", SQUARES_SO_FAR)),
        (f"{BELL} = sqrt(pi)/2*erf(x) | x >= 0", ("antiderivative", expr(BELL), "t", expr("sqrt(pi)/2*erf(t)"))),
    ],
    "converges": [(f"{HALVES} >= 0", ("converges", "t", ((ZERO, expr("2^(1 - t)")),)))],
}

# rule: [(claim, the reason for refusal, step, ...)]. The claims here are false, or lack a value somewhere.
UNSOUND = {
    "evident": [
        ("x^2 - 2*x + 1 > 0 | x real", "needs x^2 - 2*x + 1 > 0"),
        ("sqrt(x^2) = x | x real", "needs sqrt(x^2) - x = 0"),
        ("x/x = 1 | x real", "needs x != 0"),
    ],
    "normalise": [
        ("(x^2)^(1/2) - x = 0 | x real", "needs abs(x) - x = 0", ("normalise", False)),
        ("x^3 >= x | x >= 0", "needs x*(x - 1)*(x + 1) >= 0", ("normalise", True)),
    ],
    "restate": [("x > 0 | x real | ln(x^2 + 1) > 0", "needs x > 0", ("restate",))],
    "replace": [
        ("x >= y | x real; y real", "needs x - y = 0", ("replace", X, Y)),
        ("x >= 0 | x real", "needs x >= 0", ("replace", X, expr("sqrt(x)^2")), ("product", ())),
        (
            "Integral(x, (x, 0, 1)) = 0 | x in [0, 0]",
            "needs Integral(x, (x, 0, 1)) = 0",
            ("replace", X, ZERO),
        ),
    ],
    "product": [
        (
            "x^3*y^2 < 0 | x < 0; y real",
            "the factors' signs do not give the product's",
            ("product", ((MINUS_ONE, LT), (X, LT))),
        ),
        ("x*y > 0 | x > 0; y real", "the factors' signs do not give the product's", ("product", ((X, GT),))),
    ],
    "sum": [
        ("x >= 0 | x real", "needs x >= 0", ("sum", ((expr("sqrt(x)^2"), GE),), GE)),
        ("x^2 > 0 | x real", "the terms' signs do not give the sum's", ("sum", ((expr("x^2"), GE),), GE)),
    ],
    "both": [
        ("x = 0 | x >= 0", "needs x <= 0", ("both", GE, LE)),
        ("x > 0 | x >= 0", "the two sets leave other signs", ("both", GE, ANY)),
    ],
    "scale": [
        ("x >= 0 | x real", "the factor must be positive or negative", ("scale", ZERO, GE)),
        ("x >= 0 | x < 0", "needs x > 0", ("scale", X, GT)),
        ("x >= 0 | x real", "needs x >= 0", ("scale", expr("1/sqrt(x)"), GT)),
    ],
    "increasing": [
        ("x >= 0 | x real", "needs x >= 0", ("increasing", TWO, X, ZERO)),
        ("1 > 2", "the exponent must be a positive rational", ("increasing", MINUS_ONE, ONE, TWO)),
        ("1 > 2", "needs erfc(1) - erfc(2) < 0", ("increasing", "erfc", ONE, TWO)),
        ("1 > 2", "not a monotone function", ("increasing", "cos", ONE, TWO)),
        ("1 > 2", "needs -2 = 0", ("increasing", "exp", TWO, ONE)),
    ],
    "powers": [
        ("x^z >= 1 | x >= 1; z real", "needs z >= 0", ("powers", X, ONE, var("z"))),
        ("x^z > 1 | x > 1; z >= 0", "needs z > 0", ("powers", X, ONE, var("z"))),
        ("x^2 >= 1 | x >= -1", "needs -1 >= 0", ("powers", X, MINUS_ONE, TWO)),
    ],
    "have": [
        ("x >= 0 | x real", "needs x >= 0", ("have", X, GE)),
        ("x >= 0 | x real", "needs x >= 0", ("have", expr("sqrt(x)^2"), GE)),
    ],
    "use": [
        ("x^2 >= x | x real", "t must be integer", ("use", "gap", (X,))),
        ("x >= 1 | x real", "needs x - 1 >= 0", ("use", "tangent", (expr("exp(sqrt(x - 1)^2)"),))),
        ("x > 0 | x real", "needs x > 0", ("use", "tangent", (X,))),
        ("x > 0 | x real", "unheard of is not known", ("use", "unheard of", (X,))),
    ],
    "cases": [
        ("x^2 > 0 | x real", "the cases do not cover the domain", ("cases", X, (LT, GT))),
        ("x > 0 | x real", "the cases do not cover the domain", ("cases", expr("1/sqrt(x)"), (ANY,)), ("cases", X, ())),
        ("x^2 > 0 | x real", "needs x != 0", ("cases", expr("x^2/x"), (NE, EQ))),
    ],
    "parity": [("floor(x) = x | x real", "x is not an integer", ("parity", "x"))],
    "remark": [("x > 0 | x >= 0", "a remark is text", ("remark", X))],
    "keep": [
        ("x > 0 | x >= 0", "needs x > 0", ("keep", ((X, GE), (X, GE)))),
        ("x > 0 | x >= 0", "there is no such hypothesis", ("keep", ((X, GT),))),
    ],
    "absurd": [
        (
            "y > 0 | x real; y real | x^2 - 2*x + 1 <= 0",
            "needs -(x^2 - 2*x + 1) < 0",
            ("absurd", expr("0 - (x^2 - 2*x + 1)"), GE),
        )
    ],
    "name": [
        ("x = 0 | x real", "'x' is not a new name", ("name", "x", "real", ZERO)),
        ("x = 0 | x in (0, 1)", "k is not known to be integer", ("name", "k", "integer", X)),
        ("x >= 0 | x real", "needs x >= 0", ("name", "t", "real", expr("sqrt(x)^2")), ("have", expr("t"), GE)),
    ],
    "substitute": [("x = y | x real; y real | x >= y", "needs x - y = 0", ("substitute", "x", Y))],
    "induction": [
        ("n >= 1 | integer n >= 0", "needs n - 1 >= 0", ("induction", "n", ONE, None)),
        ("n >= 1 | integer n >= 0", "needs -1 >= 0", ("induction", "n", ZERO, None)),
        (
            "cos(2*pi*x) = 1 | x >= 0",
            "an index or a limit is not known to be an integer",
            ("induction", "x", ZERO, None),
        ),
        ("n <= 0 | integer n in [0, 1]", "needs -n >= 0", ("induction", "n", ZERO, ZERO)),
    ],
    "cover": [
        ("exp(x) > 1 | x in [0, 1]", "an enclosure does not have the sign", cover(("range",))),
        ("x > 0 | x real", "a cell is not covered", cover(box=())),
    ],
    "monotone": [
        ("exp(x) > 1 + x | x >= 0", "the signs do not add up to the goal's", rising(ZERO, (GE, GE, GT))),
        ("x >= 0 | x >= -1", "needs x >= 0", rising(ZERO)),
        ("-1/x >= 1 | x in [1, 2]", "needs x != 0", rising(MINUS_ONE)),
        ("floor(x) <= 0 | x >= 0", "not known to be continuous", rising(ZERO)),
        ("(x - 1)^2 >= 1 | x in [1, 2]", "needs 2*(x - 1) >= 0", rising(ZERO)),
        ("x*(2 - x) >= 0 | x >= 0", "needs -x + 1 >= 0", rising(ZERO, far_ends=((ONE, GE),))),
        ("atan(x) >= 0 | x real", "needs -pi/2 >= 0", rising(None, (GE, GT, GT), by_limit=True)),
    ],
    "concave": [
        ("abs(x) >= 1 | x in [-1, 1]", "needs x != 0", ("concave", "x", MINUS_ONE, ONE, (GE, GE, GE))),
        ("x^2 >= 1 | x in [-1, 1]", "needs -2 >= 0", ("concave", "x", MINUS_ONE, ONE, (GE, GE, GE))),
        (
            "x^2 < 1 | x in [-1, 1]",
            "the signs do not add up to the goal's",
            ("concave", "x", MINUS_ONE, ONE, (GE, GE, GT)),
        ),
        ("x^2 <= 1 | x in [-1, 2]", "needs -x + 1 >= 0", ("concave", "x", MINUS_ONE, ONE, (GE, GE, GE))),
    ],
    "fact": [
        ("zeta(x) > 1 + 2^(-x) + 3^(1 - x)/(x - 1) | x in [-9, -3]", "needs x - 1 > 0", ("fact", expr("zeta(x)"), 0)),
        ("zeta(x) > 9 | x > 1", "the function has no such fact", ("fact", expr("zeta(x)"), -1)),
        ("exp(x) > 9 | x > 1", "the function has no such fact", ("fact", expr("exp(x)"), 0)),
    ],
    "floor": [("floor(x) < x | x real", "needs x - floor(x) > 0", ("floor", X))],
    "stirling": [
        (
            "loggamma(x) > (x - 1/2)*ln(x) - x + ln(2*pi)/2 + 1/(12*x) | x > 0",
            "needs loggamma(x) - ((x - 1/2)*ln(x) - x + ln(2*pi)/2 + 1/(12*x)) > 0",
            ("stirling", X, 1, 0),
        ),
        (
            "polygamma(0, x) > ln(x) - 1/(2*x) | x > 0",
            "needs polygamma(0, x) - (ln(x) - 1/(2*x)) > 0",
            ("stirling", X, 0, 1),
        ),
        ("loggamma(x) < (x - 1/2)*ln(x) - x + ln(2*pi)/2 | x > 0", "too many terms", ("stirling", X, -1, 0)),
    ],
    "termwise": [
        (f"{SQUARES} > 0 | integer n >= 0", "needs n > 0", termwise(GT, (1, SQUARES))),
        (f"{BELL} >= 0 | x real", "needs x >= 0", termwise(GE, (1, BELL))),
        (f"{BELL} > 0 | x >= 0", "needs x > 0", termwise(GT, (1, BELL))),
        (
            f"{SQUARES} >= Sum(i^2, (i, 1, n + 1)) | integer n >= 0",
            "needs n - n + 1 = 0",
            termwise(GE, (1, SQUARES), (-1, "Sum(i^2, (i, 1, n + 1))")),
        ),
    ],
    "reindex": [
        (
            f"{SINES} = Sum(sin(i + 1), (i, 1, n)) | integer n >= 0",
            "needs Sum(sin(__ + 1), (__, 0, n - 1)) - Sum(sin(i + 1), (i, 1, n)) = 0",
            ("reindex", expr(SINES), 1, ONE),
        ),
        (
            f"{SINES} = Sum(sin(2*i), (i, -n, -1)) | integer n >= 0",
            "a direction is 1 or -1",
            ("reindex", expr(SINES), 2, ZERO),
        ),
        (
            "Sum(i, (i, 1, 1)) = 3/2",
            "an index or a limit is not known to be an integer",
            ("reindex", expr("Sum(i, (i, 1, 1))"), 1, HALF),
            ("have", ONE, EQ),
        ),
    ],
    "divide": [
        (
            f"{SINES} = sin(1) + Sum(sin(i), (i, 2, n)) | integer n >= 0",
            "needs n - 1 >= 0",
            ("divide", expr(SINES), ONE),
        )
    ],
    "evaluate": [
        ("Integral(sin(t)/t, (t, 1, 3)) > 0.9026", "evaluation does not show the sign", ("evaluate",)),
        ("Integral(sin(t), (t, -1, 1)) > 0", "evaluation does not show the sign", ("evaluate",)),
        ("Integral(sin(t), (t, 0, 1)) = 0", "only a constant's sign can be evaluated", ("evaluate",)),
        ("Integral(sin(t), (t, 0, x)) > 0 | x >= 0", "only a constant's sign can be evaluated", ("evaluate",)),
    ],
    "interleave": [
        (
            "Sum(1, (odd i, 1, 4)) = 4",
            "not a plain sum or integral",
            ("interleave", expr("Sum(1, (odd i, 1, 4))")),
        )
    ],
    "antiderivative": [
        (
            f"{SQUARES} = n*(n + 1)*(2*n + 1)/6 | integer n >= -2",
            "needs n >= 0",
            ("antiderivative", expr(SQUARES), "t", SQUARES_SO_FAR),
        ),
        (
            f"{BELL} = erf(x) | x >= 0",
            "needs 2*exp(-t^2)/sqrt(pi) - exp(-t^2) = 0",
            ("antiderivative", expr(BELL), "t", expr("erf(t)")),
        ),
        (
            "Integral(1/(1 + x^2), (x, -1, 1)) = -pi/2",
            "needs t != 0",
            ("antiderivative", expr("Integral(1/(1 + x^2), (x, -1, 1))"), "t", expr("-atan(1/t)")),
        ),
    ],
    "converges": [
        ("Sum(1, (i, 0, oo)) >= 0", "needs -t >= 0", ("converges", "t", ((ZERO, expr("-t")),))),
        (
            "Sum((-1)^i/i, (i, 1, oo))^2 >= 0",
            "needs 1/t - 1/(t + 1) - abs((-1)^t/t) >= 0",
            ("converges", "t", ((ZERO, expr("1/t")),)),
        ),
        (
            "Integral(exp(-x), (x, -oo, oo)) >= 0",
            "one tail is needed for each infinite end",
            ("converges", "t", ((ZERO, expr("exp(-t)")),)),
        ),
        ("Integral(1/x, (x, 1, oo)) >= 0", "needs -ln(t) >= 0", ("converges", "t", ((ONE, expr("-ln(t)")),))),
    ],
}


def _uses(table):
    return [pytest.param(rule, use[0], use[1:], id=f"{rule}: {use[0]}") for rule in table for use in table[rule]]


def _refusal(rule, text, steps):
    return refusal(text, tails=steps) if rule == "converges" else refusal(text, *steps, known=KNOWN)


@pytest.mark.parametrize(("rule", "text", "steps"), _uses(SOUND))
def test_a_sound_use_is_accepted(rule, text, steps):
    assert _refusal(rule, text, steps) is None


@pytest.mark.parametrize(("rule", "text", "rest"), _uses(UNSOUND))
def test_an_unsound_use_is_refused_for_its_fault(rule, text, rest):
    assert _refusal(rule, text, rest[1:]) == rest[0]


@pytest.mark.parametrize(("table", "first_step"), [(SOUND, 1), (UNSOUND, 2)])
def test_no_rule_lacks_its_uses(table, first_step):
    assert set(table) == RULES.keys() - (ABOUT_SYMBOLS - {"use"})
    for rule, uses in table.items():
        assert uses and all(rule == "evident" or rule in [step[0] for step in use[first_step:]] for use in uses)
