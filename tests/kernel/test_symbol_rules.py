"""The rules for statements, expectations and maxima: every goal that each leaves, and every way that it refuses."""

import pytest

from verify.kernel.algebra.context import context
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import EQ, GE, GT, LT, NE
from verify.kernel.judge.checker import apply_rule
from verify.kernel.proof import Rejected
from verify.kernel.rules.chance import finite
from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.core import add, ln, mul, power, put, sub
from verify.kernel.term.expr import HALF, INFINITY, ONE, TWO, ZERO, Expr, Variable, apply, var
from verify.kernel.term.statements import between, chords, compare, for_all, function

a, b, x, n, i, j, w, v, o = map(var, "abxnijwvo")
W, V = Variable("w", "outcome"), Variable("v", "outcome")
INDEX, J = Variable("i", "integer"), Variable("j", "integer")
S, T = Variable("s"), Variable("t")
LN_A, LN_B, WHOLE = ln(a), ln(b), apply("floor", ln(a))


def symbol(name, kind):
    return lambda *arguments: Expr("symbol", arguments, Variable(name, kind))


X, Y, Z = (symbol(name, "measurable") for name in "XYZ")
f, g = symbol("f", "function"), symbol("g", "function")


def mean(body):
    return Expr("expect", (body,), W)


def top(body):
    return Expr("supremum", (body,), W)


def image(body, at=o, linear_map=ONE):
    return Expr("image", (body, at, linear_map), V)


def over(op, body, low=ONE, high=n, index=INDEX):
    return Expr(op, (body, low, high), index)


def family(member, *indices):
    return function([*indices, W], member)


F = function([S], f(var("s")))
BOUNDED = between(INDEX, ONE, n, compare(f(i), "<=", x))
GUARDED = for_all(S, [compare(LN_A, ">", ZERO)], compare(f(var("s")), ">", ZERO))
EVERYWHERE = for_all(W, (), compare(X(w), ">", ZERO))
SMALL, LARGE = compare(x, "<", ZERO), compare(x, ">", ONE)
EITHER, BOTH = Expr("or", (SMALL, LARGE)), Expr("and", (compare(b, "<", TWO), compare(b, "<", ONE)))
APART = Expr("factorises", (family(X(w)), family(Y(var("s"), w), S), family(Y(var("s"), var("t"), w), S, T)))
# None of these lists all the members of a family, so none makes Z independent of anything.
PARTIAL = [
    Expr("factorises", (family(X(w)), member))
    for member in (
        family(Z(ONE, w), S),
        family(Z(var("s"), w), S, S),
        family(mul(TWO, Z(var("s"), w)), S),
        family(Z(var("s"), var("s"), w), S, S),
    )
]
SCOPE = context(
    (
        *map(Variable, "abx"),
        Variable("n", "integer"),
        Variable("o", "outcome"),
        *(Variable(name, "measurable") for name in "XYZ"),
        *(Variable(name, "function") for name in "fg"),
    )
)
for statement in (BOUNDED, GUARDED, EVERYWHERE, EITHER, BOTH, APART, *PARTIAL):
    SCOPE = SCOPE.assume(statement, GT)


def known(declaration, left, **more):
    return Claim((declaration,), (), (Relation(left, ">=", ZERO),), **more)


KNOWN = {
    "any": known(Declaration("g", "function"), power(g(ONE), TWO)),
    "random": Claim((Declaration("Z", "measurable"),), (), (Relation(ONE, ">", ZERO),), is_core=True),
    "named": known(Declaration("g", "function", role="named"), g(ONE)),
    "elsewhere": known(Declaration("h", "function", role="named"), ONE),
    "named number": known(Declaration("x", role="named"), x),
    "large": known(Declaration("x"), x, large="x"),
    "some": known(Declaration("x"), x, constant="C"),
}


def left_by(subject, step):
    goal = Goal(SCOPE, *subject) if type(subject) is tuple else Goal(SCOPE, subject, GT)
    return apply_rule(goal, step[0], step[1:], KNOWN)


def exists(body):
    return finite(mean(body)), GT


A_POSITIVE, B_POSITIVE, SAME = (a, GT), (b, GT), (x, GT)
LOGARITHMIC = mean(mul(LN_A, X(w)))
LARGEST = over("maximum", mul(LN_A, f(i)))
MEASURABLE = mul(f(a), f(X(w)), over("sum", Y(i, w)), image(X(v), w), apply("sin", X(w)))
FILLED = sub(n, ONE), GE
DOUBLE = over("sum", over("sum", mul(LN_A, f(i, j)), index=J))

# (the goal's expression, which is to be positive; the step; the goals that it leaves)
LEFT = [
    (
        x,
        ("instance", BOUNDED, (WHOLE,)),
        [A_POSITIVE, A_POSITIVE, (sub(WHOLE, ONE), GE), A_POSITIVE, (sub(n, WHOLE), GE), SAME],
    ),
    (x, ("instance", GUARDED, (x,)), [A_POSITIVE, (LN_A, GT), SAME]),
    (x, ("instance", EVERYWHERE, (o,)), [SAME]),
    (x, ("instance", BOUNDED, ()), [SAME]),
    (for_all(S, (), compare(ln(var("s")), ">", ZERO)), ("fix", ("y",)), [(var("y"), GT), (ln(var("y")), GT)]),
    (BOUNDED, ("fix", ("j",)), [(sub(x, f(j)), GE)]),
    (BOUNDED, ("fix", ()), [(BOUNDED, GT)]),
    (BOTH, ("fix", ("j",)), [(sub(TWO, b), GT), (sub(ONE, b), GT)]),
    (x, ("either", EITHER), [SAME, SAME]),
    (EITHER, ("choose", LARGE), [(LARGE, GT)]),
    (x, ("tangent", F, "<=", LN_A, "m"), [A_POSITIVE, (chords(F, "<="), GT), SAME]),
    (x, ("positive", LOGARITHMIC, "v", GE), [A_POSITIVE, (finite(LOGARITHMIC), GT), (mul(LN_A, X(v)), GE), SAME]),
    (x, ("positive", LOGARITHMIC, "v", EQ), [A_POSITIVE, (mul(LN_A, X(v)), EQ), SAME]),
    (x, ("positive", image(X(v)), "w", EQ), [(X(w), EQ), SAME]),
    (finite(mean(a)), ("integrable", "j"), []),
    (finite(mean(mul(a, X(w), Z(w)))), ("integrable", "j"), [exists(mul(X(w), Z(w)))]),
    (finite(mean(add(a, X(w), Z(w)))), ("integrable", "j"), [exists(X(w)), exists(Z(w))]),
    (finite(mean(over("sum", Y(i, w)))), ("integrable", "j"), [exists(Y(j, w))]),
    (
        finite(mean(X(w))),
        ("dominated", LOGARITHMIC, "v", None),
        [A_POSITIVE, (finite(LOGARITHMIC), GT), (sub(mul(LN_A, X(v)), X(v)), EQ)],
    ),
    (
        finite(mean(MEASURABLE)),
        ("dominated", mean(Z(w)), "u", (mean(f(X(w))),)),
        [exists(Z(w)), exists(f(X(w))), (sub(Z(var("u")), apply("abs", put(MEASURABLE, "w", var("u")))), GE)],
    ),
    (x, ("independent", APART, mean(X(w)), mean(Y(a, w)), "v"), [exists(X(w)), exists(Y(a, w)), SAME]),
    (
        x,
        ("independent", APART, mean(Y(a, w)), mean(Y(b, w)), "v"),
        [exists(Y(a, w)), exists(Y(b, w)), (sub(a, b), NE), SAME],
    ),
    (
        x,
        ("independent", APART, mean(Y(a, x, w)), mean(Y(b, n, w)), "v"),
        [exists(Y(a, x, w)), exists(Y(b, n, w)), (add(power(sub(a, b), TWO), power(sub(x, n), TWO)), NE), SAME],
    ),
    (x, ("member", LARGEST, TWO), [FILLED, A_POSITIVE, (sub(n, TWO), GE), SAME]),
    (x, ("member", over("maximum", f(i), n, n), TWO), [(sub(TWO, n), GE), (sub(n, TWO), GE), SAME]),
    (x, ("member", top(X(w)), o), [(finite(top(X(w))), GT), SAME]),
    (x, ("attained", LARGEST, "j"), [FILLED, A_POSITIVE, SAME]),
    (
        x,
        ("least", top(mul(LN_A, X(w))), LN_B, "v"),
        [A_POSITIVE, B_POSITIVE, (sub(LN_B, mul(LN_A, X(v))), GE), SAME],
    ),
    (x, ("exchange", DOUBLE), [A_POSITIVE, SAME]),
    (x, ("use", "any", (function([S], mul(LN_A, var("s"))),)), [A_POSITIVE, A_POSITIVE, SAME]),
    (x, ("use", "random", (family(X(w)),)), [SAME]),
    (x, ("use", "named", (None,)), [SAME]),
]

NO_HYPOTHESIS, NOT_MEASURABLE, STAYS = "there is no such hypothesis", "not known to be measurable", "stays as it is"
NO_MEAN, NO_ALTERNATIVE = "not an expectation", "not one of the alternatives"


def dominating(body):
    return finite(mean(body)), ("dominated", mean(Z(w)), "u", ()), NOT_MEASURABLE


# (the goal, the step, the reason for refusal)
REFUSED = [
    (x, ("instance", for_all(S, (), SMALL), (x,)), NO_HYPOTHESIS),
    (x, ("instance", BOUNDED, (HALF,)), "i must be integer"),
    (x, ("instance", EVERYWHERE, (x,)), "not an outcome"),
    (x, ("instance", BOUNDED, (ONE, ONE)), "more values than variables"),
    ((BOUNDED, EQ), ("fix", ("j",)), "to be shown true"),
    (x, ("fix", ()), "not a statement"),
    (BOUNDED, ("fix", ("n",)), "not a new name"),
    (x, ("either", BOTH), NO_HYPOTHESIS),
    (x, ("either", Expr("or", (SMALL, SMALL))), NO_HYPOTHESIS),
    ((EITHER, EQ), ("choose", SMALL), NO_ALTERNATIVE),
    (Expr("and", (SMALL, LARGE)), ("choose", SMALL), NO_ALTERNATIVE),
    (EITHER, ("choose", BOTH), NO_ALTERNATIVE),
    (x, ("tangent", F, "<", x, "m"), "convex or concave"),
    (x, ("positive", mean(X(w)), "v", 6), "not a set of signs"),
    (x, ("positive", mean(X(w)), "v", NE), "bad signs"),
    (x, ("positive", image(X(v)), "w", GE), NO_MEAN),
    (x, ("positive", top(X(w)), "v", GE), NO_MEAN),
    ((finite(mean(a)), LT), ("integrable", "j"), "not that an expectation exists"),
    (mul(TWO, mean(a)), ("integrable", "j"), "not that an expectation exists"),
    (finite(top(a)), ("integrable", "j"), NO_MEAN),
    (finite(mean(mul(X(w), Z(w)))), ("integrable", "j"), "need not be integrable"),
    (finite(mean(f(a, X(w)))), ("integrable", "j"), "need not be integrable"),
    (finite(mean(over("sum", X(w), high=INFINITY))), ("integrable", "j"), "must be finite"),
    (finite(mean(over("sum", ONE, high=apply("floor", X(w))))), ("integrable", "j"), "not random"),
    (finite(mean(over("sum", Y(i, w)))), ("integrable", "w"), "not random"),
    dominating(f(X(w))),
    dominating(Y(X(w), w)),
    dominating(image(mul(X(v), Z(w)), w)),
    dominating(image(f(X(v)), w)),
    dominating(over("sum", ONE, high=apply("floor", X(w)))),
    dominating(Expr("integral", (X(w), ZERO, ONE), S)),
    (x, ("independent", BOTH, mean(X(w)), mean(Y(a, w)), "v"), NO_HYPOTHESIS),
    (x, ("independent", Expr("factorises", APART.args[:2]), mean(X(w)), mean(Y(a, w)), "v"), NO_HYPOTHESIS),
    (x, ("independent", APART, mean(X(w)), mean(Z(w)), "v"), "not known to be independent"),
    *((x, ("independent", each, mean(X(w)), mean(Z(a, w)), "v"), "not known to be independent") for each in PARTIAL),
    *((x, ("independent", each, mean(X(w)), mean(Z(a, b, w)), "v"), "not known to be independent") for each in PARTIAL),
    (x, ("member", over("sum", f(i)), ONE), "not a maximum or a supremum"),
    (x, ("member", LARGEST, HALF), "i must be integer"),
    (x, ("attained", over("sum", f(i)), "j"), "not a maximum"),
    (x, ("least", mean(X(w)), ONE, "v"), NO_MEAN),
    (x, ("exchange", over("sum", over("product", f(i, j), index=J))), "not a sum of sums"),
    (x, ("exchange", over("sum", over("sum", f(i)))), "not a sum of sums"),
    (x, ("exchange", over("sum", over("sum", f(i, j), high=INFINITY, index=J))), "must be finite"),
    (x, ("exchange", over("sum", over("sum", f(i, j), index=J), high=INFINITY)), "must be finite"),
    (x, ("exchange", over("sum", over("sum", f(i, j), high=i, index=J))), "may not mention i"),
    (x, ("exchange", over("sum", over("sum", f(i, n), high=TWO, index=Variable("n", "integer")))), "may not mention n"),
    (x, ("use", "large", (x,)), "still to be found"),
    (x, ("use", "some", (x,)), "still to be found"),
    (x, ("use", "named", (F,)), STAYS),
    (x, ("use", "any", (None,)), STAYS),
    (x, ("use", "elsewhere", (None,)), STAYS),
    (x, ("use", "named number", (None,)), STAYS),
    (x, ("use", "any", (family(X(w)),)), "other arguments"),
    (x, ("use", "random", (family(f(X(w))),)), NOT_MEASURABLE),
]
ABOUT_SYMBOLS = {step[0] for _, step, _ in LEFT} & {step[0] for _, step, _ in REFUSED}


@pytest.mark.parametrize(("subject", "step", "goals"), LEFT, ids=[row[1][0] for row in LEFT])
def test_a_rule_leaves_every_side_condition(subject, step, goals):
    assert [(goal.expr, goal.signs) for goal in left_by(subject, step)] == goals


@pytest.mark.parametrize(("subject", "step", "reason"), REFUSED, ids=[row[1][0] for row in REFUSED])
def test_a_rule_refuses_with_its_reason(subject, step, reason):
    with pytest.raises(Rejected, match=reason):
        left_by(subject, step)
