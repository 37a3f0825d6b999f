"""Each rule, on arguments that show nothing by themselves: every goal that it leaves, and every way that it refuses.

ln(a) has a value only if a > 0, so the goal a > 0 shows that the rule asks that argument for a value.
"""

import pytest

from tests.kernel.proving import claim, expr, goal_text, scope
from tests.kernel.test_symbol_rules import ABOUT_SYMBOLS
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LE, LT
from verify.kernel.judge.checker import apply_rule
from verify.kernel.proof import Rejected
from verify.kernel.rules import RULES
from verify.kernel.term.claim import Declaration
from verify.kernel.term.expr import HALF, MINUS_ONE, ONE, TWO, ZERO, var

SCOPE = scope("a real; b real; u real; x real; y real; integer n in (-oo, oo) | x < 9; n < 9")
X, N, A, B, U = var("x"), var("n"), expr("ln(a)"), expr("ln(b)"), expr("ln(u)")
WHOLE_A, WHOLE_B = expr("floor(ln(a))"), expr("floor(ln(b))")
SUM, INTEGRAL = expr("Sum(sin(i), (i, 1, n))"), expr("Integral(sin(t), (t, a, b))")
SERIES, TAIL = expr("Sum(2^(-i), (i, 0, oo))"), expr("Integral(exp(-t), (t, 0, oo))")
ROOT = claim("sqrt(s) >= 0 | s real; t real | sqrt(s - 1) > 2")
KNOWN = {
    "root": ROOT,
    "twice": ROOT._replace(declarations=(Declaration("s"), Declaration("s"))),
    "open": ROOT._replace(declarations=(Declaration("t"),)),
}
BOX = (("x", None, (9, 0)),)
RANGE = (("range",),)
# Stands where a set of signs belongs.
SIX = 6


def monotone(name="x", direction=1, start=A, far_ends=((B, GE),), by_limit=False, sets=(GE, GE, GE)):
    return "monotone", name, direction, start, far_ends, by_limit, sets


def concave(name="x", low=A, high=B, sets=(GE, GE, GE)):
    return "concave", name, low, high, sets


def left_by(text, signs, step):
    goal = Goal(SCOPE, expr(text), signs, converges=step[0] == "converges")
    return apply_rule(goal, step[0], step[1:], KNOWN)


# (the goal's expression, its signs, the step, the goals that it leaves)
LEFT = [
    ("x", GE, ("replace", X, A), "a > 0; x - ln(a) = 0; ln(a) >= 0"),
    ("x*y^3", GE, ("product", ((X, GE), (var("y"), GT))), "x >= 0; y > 0"),
    ("x", GE, ("sum", ((A, GE),), GE), "a > 0; ln(a) >= 0; x - ln(a) >= 0"),
    ("x", EQ, ("both", GE, LE), "x >= 0; x <= 0"),
    ("x", GE, ("scale", A, LT), "a > 0; ln(a) < 0; ln(a)*x <= 0"),
    (
        "x",
        GE,
        ("increasing", "ln", A, B),
        "a > 0; b > 0; x - (ln(a) - ln(b)) = 0; ln(a) > 0; ln(b) > 0; ln(ln(a)) - ln(ln(b)) >= 0",
    ),
    (
        "x",
        GE,
        ("increasing", TWO, A, B),
        "a > 0; b > 0; x - (ln(a) - ln(b)) = 0; ln(a) >= 0; ln(b) >= 0; ln(a)^2 - ln(b)^2 >= 0",
    ),
    (
        "x",
        GT,
        ("powers", A, B, U),
        "a > 0; b > 0; u > 0; ln(b) >= 0; ln(u) > 0; x - (ln(a)^ln(u) - ln(b)^ln(u)) = 0; ln(a) - ln(b) > 0",
    ),
    ("x", GE, ("have", A, GT), "a > 0; ln(a) > 0; x >= 0"),
    ("x", GE, ("use", "root", (var("y"), A)), "a > 0; y - 1 >= 0; sqrt(y - 1) - 2 > 0; y >= 0; x >= 0"),
    ("x", GE, ("cases", A, (LT, GE)), "a > 0; x >= 0; x >= 0"),
    ("x", GE, ("name", "t", "real", A), "a > 0; x >= 0"),
    ("x", GE, ("substitute", "x", A), "a > 0; x - ln(a) = 0; ln(a) >= 0"),
    (
        "sqrt(n)",
        GE,
        ("induction", "n", WHOLE_A, B),
        "a > 0; n - floor(ln(a)) >= 0; b > 0; ln(b) - n >= 0; n >= 0; sqrt(floor(ln(a))) >= 0; sqrt(n + 1) >= 0",
    ),
    (
        "sqrt(x)",
        GE,
        monotone(),
        "b > 0; ln(b) - x >= 0; a > 0; x - ln(a) >= 0; x >= 0; x > 0; sqrt(ln(a)) >= 0; 1/(2*sqrt(x)) >= 0",
    ),
    (
        "x/(x + y)",
        GE,
        monotone(start=None, far_ends=(), by_limit=True, sets=(GE, GT, GE)),
        "x + y != 0; x + y != 0; 1 >= 0; 1/(x + y) - x/(x + y)^2 >= 0",
    ),
    (
        "ln(y) + 1/x",
        GE,
        monotone(start=None, far_ends=(), by_limit=True, sets=(GE, GT, GE)),
        "y > 0; x != 0; y > 0; x != 0; y > 0; ln(y) >= 0; -1/x^2 >= 0",
    ),
    (
        "sqrt(x)",
        GE,
        concave(),
        "a > 0; b > 0; x - ln(a) >= 0; ln(b) - x >= 0; x >= 0; x > 0; sqrt(ln(a)) >= 0; sqrt(ln(b)) >= 0; "
        "1/(4*x^(3/2)) >= 0",
    ),
    ("x", GE, ("fact", expr("zeta(ln(a))"), 0), "a > 0; ln(a) - 1 != 0; ln(a) - 1 > 0; x >= 0"),
    ("x", GE, ("floor", A), "a > 0; x >= 0"),
    ("x", GE, ("stirling", A, 0, 0), "a > 0; ln(a) > 0; x >= 0"),
    (
        "x",
        GE,
        ("termwise", ((U, INTEGRAL), (ONE, expr("Integral(t, (t, x, y))"))), "s", GE),
        "u > 0; x - a = 0; y - b = 0; b - a >= 0; ln(u)*sin(s) + s >= 0; x >= 0",
    ),
    ("x", GE, ("termwise", ((ONE, SUM),), "s", GT), "n > 0; sin(s) > 0; x >= 0"),
    ("x", GE, ("reindex", SUM, 1, WHOLE_A), "a > 0; x >= 0"),
    ("x", GE, ("divide", SUM, WHOLE_A), "a > 0; floor(ln(a)) >= 0; n - (floor(ln(a)) + 1) + 1 >= 0; x >= 0"),
    (
        "x",
        GE,
        ("antiderivative", SUM, "t", expr("ln(t - u)")),
        "n >= 0; t - u > 0; ln(t - u + 1) - ln(t - u) - sin(t) = 0; x >= 0",
    ),
    (
        "x",
        GE,
        ("antiderivative", INTEGRAL, "t", expr("sqrt(t)")),
        "b - a >= 0; t >= 0; t > 0; 1/(2*sqrt(t)) - sin(t) = 0; x >= 0",
    ),
    (
        "x",
        GE,
        ("antiderivative", SERIES, "t", expr("ln(u) + sqrt(t + y)*2^(-t)")),
        "u > 0; t + y >= 0; u > 0; t + y > 0; u > 0; "
        "ln(u) + sqrt(t + y + 1)*2^(-(t + 1)) - (ln(u) + sqrt(t + y)*2^(-t)) - 2^(-t) = 0; x >= 0",
    ),
    (
        "x",
        GE,
        ("antiderivative", expr("Sum(2^i, (i, -oo, 0))"), "t", expr("2^t*sqrt(y - t)")),
        "y - t >= 0; y - t > 0; 2^(t + 1)*sqrt(y - (t + 1)) - 2^t*sqrt(y - t) - 2^t = 0; x >= 0",
    ),
    (
        "Integral(exp(-t), (t, 0, oo))",
        ANY,
        ("converges", "t", ((A, expr("sqrt(t)")),)),
        "a > 0; t > 0; sqrt(t) >= 0; -1/(2*sqrt(t)) - abs(exp(-t)) >= 0",
    ),
    (
        "Sum(2^(-i), (even i, 0, oo))",
        ANY,
        ("converges", "t", ((A, expr("sqrt(t)")),)),
        "a > 0; t >= 0; sqrt(t) - sqrt(t + 1) >= 0; sqrt(t) >= 0; sqrt(t) - sqrt(t + 1) - abs(2^(-t)) >= 0",
    ),
]

NO_SIGNS, BAD_SIGNS = "not a set of signs", "bad signs"
NOT_WHOLE, NOT_PLAIN = "not known to be an integer", "not a plain sum or integral"
# (the goal's expression, its signs, the step, the reason for refusal)
REFUSED = [
    ("x^2", GE, ("evident", X), "the form is not that of the goal"),
    ("x", GE, ("evident", ONE), "the sign is not evident"),
    ("x - x", GT, ("evident", ZERO), "the sign is not evident"),
    ("x", GE, ("product", ((X, SIX),)), NO_SIGNS),
    ("x", GE, ("sum", (), SIX), NO_SIGNS),
    ("x", GE, ("sum", ((X, SIX),), GE), NO_SIGNS),
    ("x", GE, ("both", SIX, GE), NO_SIGNS),
    ("x", GE, ("both", GE, SIX), NO_SIGNS),
    ("x", GE, ("scale", ONE, 4), NO_SIGNS),
    ("x", GE, ("increasing", X, A, B), "the exponent must be a positive rational"),
    ("x", LE, ("powers", A, B, U), BAD_SIGNS),
    ("x", GE, ("have", X, SIX), NO_SIGNS),
    ("x", GE, ("use", "root", (X,)), "one value is needed for each variable"),
    ("x", GE, ("use", "twice", (X, X)), "a variable is declared twice"),
    ("x", GE, ("use", "open", (X,)), "an undeclared variable"),
    ("x", GE, ("cases", X, (LT, SIX)), NO_SIGNS),
    ("x", GE, ("absurd", X, LT), "there is no such hypothesis"),
    ("x", GE, ("name", "t", "complex", X), "not a variable"),
    ("x", GE, ("substitute", "z", X), "z is not declared"),
    ("n", GE, ("induction", "n", N, None), "may not mention n"),
    ("n", GE, ("induction", "n", ZERO, N), "may not mention n"),
    ("n", GE, ("induction", "n", HALF, None), NOT_WHOLE),
    ("n", GE, ("induction", "z", ZERO, None), "z is not declared"),
    ("9 - x", EQ, ("cover", 64, BOX, (), RANGE), "a cover shows that something is positive or not negative"),
    ("9 - x", GE, ("cover", 8, BOX, (), RANGE), "the precision is out of range"),
    ("9 - x", GE, ("cover", 64.0, BOX, (), RANGE), "the precision is out of range"),
    ("8 - x", GE, ("cover", 64, (("x", None, (8, 0)),), (), RANGE), "the box may not hold the domain"),
    ("x", GE, ("cover", 64, (("x", (0, 0), None),), (), RANGE), "the box may not hold the domain"),
    ("x", GE, ("cover", 64, BOX, (X,), (("weigh", 0, (1, 0)), *RANGE)), "a condition is no hypothesis"),
    ("x", GE, monotone(direction=2), "a direction is 1 or -1"),
    ("x", GE, monotone(direction=True), "a direction is 1 or -1"),
    ("x", GE, monotone(sets=(SIX, GE, GE)), NO_SIGNS),
    ("x", GE, monotone(far_ends=((B, SIX),)), NO_SIGNS),
    ("x", GE, monotone(start=X), "may not mention x"),
    ("x", GE, monotone(far_ends=((X, GE),)), "may not mention x"),
    ("x", ANY, monotone(sets=(GE, GE, LE)), BAD_SIGNS),
    ("x", ANY, monotone(sets=(GE, LE, GE)), BAD_SIGNS),
    ("x", GE, monotone(far_ends=((B, LE),)), BAD_SIGNS),
    ("x", GE, monotone(by_limit=True), "a limit needs an open end"),
    ("x", GE, monotone(start=None), "infinity a limit"),
    ("x", GE, monotone(name="z", start=None, far_ends=(), by_limit=True, sets=(GE, GT, GE)), "z is not declared"),
    ("x", GE, concave(sets=(GE, GE, SIX)), NO_SIGNS),
    ("x", GE, concave(low=X), "may not mention x"),
    ("x", GE, concave(high=X), "may not mention x"),
    ("x", ANY, concave(sets=(GE, GE, LE)), BAD_SIGNS),
    ("x", GE, concave(name="z"), "z is not declared"),
    ("x", GE, ("fact", expr("zeta(x)"), False), "no such fact"),
    ("x", GE, ("stirling", ONE, True, 0), "too many terms"),
    ("x", GE, ("termwise", ((ONE, SUM),), "s", SIX), NO_SIGNS),
    ("x", GE, ("termwise", ((ONE, SUM),), "s", LT), BAD_SIGNS),
    ("x", GE, ("termwise", ((ONE, SUM), (ONE, INTEGRAL)), "s", GE), NOT_PLAIN),
    ("x", GE, ("termwise", ((ONE, TAIL), (ONE, expr("Integral(t, (t, 0, 1))"))), "s", GE), "the limits differ"),
    ("x", GE, ("termwise", ((ONE, expr("Integral(t, (t, 0, 1))")), (ONE, TAIL)), "s", GE), "the limits differ"),
    ("x", GE, ("reindex", SERIES, MINUS_ONE, ZERO), "a direction is 1 or -1"),
    ("x", GE, ("reindex", SERIES, 1, ZERO), "the sum must be finite"),
    ("x", GE, ("reindex", expr("Sum(2^i, (i, -oo, 0))"), 1, ZERO), "the sum must be finite"),
    ("x", GE, ("divide", SUM, HALF), NOT_WHOLE),
    ("x", GE, ("divide", expr("Sum(z, (i, 1, n))"), ONE), "an undeclared variable"),
    ("x", GE, ("divide", expr("Integral(t, (t, oo, 0))"), ONE), "an infinite limit on the wrong side"),
    ("x", GE, ("divide", expr("Integral(t, (t, 0, -oo))"), ONE), "an infinite limit on the wrong side"),
    ("x", ANY, ("converges", "t", ()), "not a sum or an integral"),
]


@pytest.mark.parametrize(("text", "signs", "step", "goals"), LEFT, ids=[row[2][0] for row in LEFT])
def test_a_rule_leaves_every_side_condition(text, signs, step, goals):
    assert "; ".join(map(goal_text, left_by(text, signs, step))) == goals


@pytest.mark.parametrize(("text", "signs", "step", "reason"), REFUSED, ids=[row[2][0] for row in REFUSED])
def test_a_rule_refuses_with_its_reason(text, signs, step, reason):
    with pytest.raises(Rejected, match=reason):
        left_by(text, signs, step)


@pytest.mark.parametrize(
    ("text", "step", "count"),
    [("n", ("induction", "n", ZERO, None), 2), ("x", monotone(), 2), ("x", concave(), 3)],
)
def test_hypotheses_about_a_moving_variable_are_dropped(text, step, count):
    (about_it,) = (hypothesis for hypothesis in SCOPE.hypotheses if text in hypothesis.expr.free)
    assert all(about_it not in goal.scope.hypotheses for goal in left_by(text, GE, step)[-count:])


@pytest.mark.parametrize(
    "step",
    [
        monotone(start=ZERO, far_ends=()),
        concave(low=ZERO, high=ONE),
        ("antiderivative", expr("Integral(t, (t, 0, 1))"), "s", expr("s^s")),
    ],
)
def test_continuity_is_asked_for_at_the_ends_too(step):
    """x^x is smooth for x > 0. That it has a value at 0 would not make it continuous there."""
    assert {"x > 0", "s > 0"} & set(map(goal_text, left_by("x^x", GE, step)))


def test_at_an_open_end_the_limit_stands_for_the_value():
    step = monotone(start=ZERO, far_ends=(), by_limit=True, sets=(GE, GT, GE))
    assert goal_text(left_by("sin(x)/x", GE, step)[-2]) == "1 >= 0"


def test_a_sign_may_be_read_from_the_recorded_form_alone():
    """Multiplied out, it has terms of both signs and no factors."""
    assert left_by("x^2 - 2*x + y^2 + 1", GE, ("evident", expr("(x - 1)^2 + y^2"))) == []


def test_every_rule_with_a_side_condition_is_listed():
    without = {"evident", "normalise", "restate", "parity", "keep", "absurd", "cover", "evaluate", "interleave"}
    without.add("remark")
    assert {step[0] for _, _, step, _ in LEFT} | ABOUT_SYMBOLS == RULES.keys() - without
