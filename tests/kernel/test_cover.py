"""Covers that the checker must accept, and covers that it must reject."""

import random

import pytest
from flint import arb, ctx

from verify.kernel.functions.lowering import lower
from verify.kernel.proof import Rejected
from verify.kernel.ranges.cover import check_cover
from verify.kernel.ranges.interval import INF, NEG_INF, Interval
from verify.language.parse import parse_expression

RANGE = ("range",)
ZERO, HALF, ONE = (0, 0), (1, -1), (1, 0)


def expression(text):
    return lower(parse_expression(text, ("x", "y", "n")))


def check(text, ends, cover, given=(), strict=False):
    box = dict.fromkeys("xyn", Interval(*map(arb, ends)))
    with ctx.workprec(64):
        check_cover(expression(text), strict, list(map(expression, given)), box, frozenset("n"), tuple(cover))


def cases(text):
    return "cases", expression(text)


# The expression, the variables' range, a cover, hypotheses; and a false neighbour that the same cover must not prove.
SOUND = {
    "range": ("x", (0, 1), [RANGE], [], "x - 1/10^30"),
    "split": ("x*x", (-1, 1), [("split", "x", ZERO), RANGE, RANGE], [], "x*x*x"),
    "integers": ("n*(n - 1)", (0, 1), [("split", "n", ZERO), RANGE, RANGE], [], "x*(x - 1)"),
    "face": ("x - ln(x) - 1", (1, INF), [("least", "x", ONE), RANGE], [], "ln(x) - x + 1"),
    "valley": ("exp(x) - x - 1", (-9, 9), [("least", "x", ZERO), RANGE], [], "x^3"),
    "taylor": ("x^2 - x + 0.26", (0, 1), [("taylor", "x", HALF, 2)], [], "x^2 - x + 0.24"),
    "remainder": ("x^2 - x^3/4", (0, 1), [("taylor", "x", ZERO, 2)], [], "x^2 - 2*x^9"),
    "mean": ("x*y - x + 1", (0, 1), [("mean", (("x", ONE), ("y", ZERO)))], [], "x*y - x + 0.9"),
    "convex": ("x^2 - x*y + y^2", (-1, 1), [("convex", (("x", ZERO), ("y", ZERO)))], [], "x^2 - 3*x*y + y^2"),
    "concave": ("x - x^2", (0, 1), [("concave", "x"), RANGE, RANGE], [], "x^2 - x"),
    "weigh": ("x - y", (0, 1), [("weigh", 0, ONE), ("mean", (("x", ZERO), ("y", ZERO)))], ["x - y"], "x - 2*y"),
    "cases": ("1 - abs(x)", (-1, 1), [cases("abs(x)"), RANGE, RANGE], [], "0.9 - abs(x)"),
}


@pytest.mark.parametrize("name", SOUND)
def test_step_proves_a_true_claim_and_not_its_false_neighbour(name):
    text, ends, cover, given, false = SOUND[name]
    check(text, ends, cover, given)
    with pytest.raises(Rejected):
        check(false, ends, cover, given)


BRANCH = "Piecewise((sqrt(x)*abs(ln(x)), x > 0), (-1, True))"
UNSOUND = {
    "no steps": ("1", (0, 1), []),
    "gap": ("-x", (-1, 1), [("split", "x", ZERO), RANGE]),
    "spare step": ("1", (0, 1), [RANGE, RANGE]),
    "cut outside": ("x", (0, 1), [("split", "x", (5, 0)), RANGE, RANGE]),
    "face across a pole": ("1/x", (-1, 1), [("least", "x", ONE), RANGE]),
    "face across a jump": ("x - 2*floor(x)", (0, 1), [("least", "x", ZERO), RANGE]),
    "face with no value": ("x - 1 + 0*ln(x)", (0, 2), [("least", "x", ZERO), RANGE]),
    "face off the integers": ("n", (0, 1), [("least", "n", HALF), RANGE]),
    "taylor across a kink": ("x - 2*abs(x) + 1", (-1, 1), [("taylor", "x", HALF, 2)]),
    "taylor across a pole": ("1/x", (-1, 1), [("taylor", "x", HALF, 2)]),
    "taylor to infinity": ("1 - x", (0, INF), [("taylor", "x", ZERO, 2)]),
    "taylor from minus infinity": ("1 + x", (NEG_INF, 0), [("taylor", "x", ZERO, 2)]),
    "face from minus infinity": ("1 + x", (NEG_INF, 0), [("least", "x", ZERO), RANGE]),
    "mean across a pole": ("1/x", (-1, 1), [("mean", (("x", ONE),))]),
    "mean at a root's cusp": ("(x^2)^(1/4) - 1", (-1, 1), [("mean", (("x", ONE),))]),
    "convex across a pole": ("1/x^2 + 2*x - 3", (-1, 1), [("convex", (("x", ONE),))]),
    "convex in each variable alone": ("x^2 + 3*x*y + y^2", (-1, 1), [("convex", (("x", ZERO), ("y", ZERO)))]),
    "integer lost in a split": ("1 - n", (0, 2), [("split", "n", (3, -1)), RANGE, RANGE]),
    "integer split at its end": ("-n", (0, 1), [("split", "n", ONE), RANGE, RANGE]),
    "concave with one end": ("1 - x", (0, INF), [("concave", "x"), RANGE, RANGE]),
    "concave at a cusp": ("(x^2)^(1/4) - 1", (-1, 1), [("concave", "x"), RANGE, RANGE]),
    "hypothesis that may hold": ("-1", (0, 1), [("outside", 0), RANGE], ["-x"]),
    "hypothesis after a face": ("x - 1", (0, 1), [("least", "x", ZERO), ("outside", 0), RANGE], ["x - 1/2"]),
    "negative weight": ("-x", (1, 1), [("weigh", 0, (-1, 0)), RANGE], ["x"]),
    "floor that jumps": ("-floor(x)", (0, 1), [cases("floor(x)"), RANGE]),
    "one case of two": ("max(x, -1)", (-2, 1), [cases("max(x, -1)"), RANGE]),
    "node in a branch": (BRANCH, (-1, 0), [cases("abs(ln(x))"), RANGE, RANGE]),
    "tie of a strict condition": (
        "Piecewise((1, x > 0), (-1, True))",
        (0, 1),
        [cases("Piecewise((1, x > 0), (-1, True))"), RANGE],
    ),
}


@pytest.mark.parametrize("name", UNSOUND)
def test_unsound_cover_is_rejected(name):
    with pytest.raises(Rejected):
        check(*UNSOUND[name])


@pytest.mark.parametrize("name", ["range", "split", "face", "valley", "remainder", "convex", "concave"])
def test_equality_is_not_strict(name):
    with pytest.raises(Rejected):
        check(*SOUND[name][:4], strict=True)


def test_range_without_integers_needs_no_steps():
    check("-1", (0.25, 0.75), [])


def test_random_steps_never_prove_a_false_claim():
    """Malformed steps are among them, and must raise nothing but Rejected."""
    rng = random.Random(3)
    kinds = ["range", "taylor", "mean", "convex", "split", "least", "concave", "outside", "weigh", "cases", "other"]
    parts = ["x", "x", "z", 0, 2, -1, 10**9, True, None, ZERO, HALF, ONE, (0.5, 0), (), [1], (("x", HALF),), ((1, 2),)]
    parts.append(expression("abs(x)"))
    for _ in range(4000):
        cover = [(rng.choice(kinds), *rng.choices(parts, k=rng.randint(0, 3))) for _ in range(rng.randint(1, 2))]
        with pytest.raises(Rejected):
            check("x^2 - abs(x) + 0.24", (-1, 1), [*cover, rng.choice([RANGE, RANGE, None, (), ([],)])], ["x"])
