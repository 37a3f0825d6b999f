"""Branch and bound finds covers that the kernel accepts, and gives up early where there is none."""

import random

import pytest
from flint import ctx, fmpq

from verify.kernel.functions.lowering import lower
from verify.kernel.ranges.cover import check_cover
from verify.kernel.ranges.enclose import enclose
from verify.kernel.ranges.interval import INF, NEG_INF, Interval
from verify.kernel.term import core
from verify.language.parse import parse_claim
from verify.search.cover.bisection import find_cover


def difference(relation):
    left, right = lower(relation.left), lower(relation.right)
    return core.sub(left, right) if ">" in relation.symbol else core.sub(right, left)


def solve(text, declarations, given=(), bits=64, limit=50_000):
    claim = parse_claim(text, declarations, given)
    with ctx.workprec(bits):
        box = {
            variable.name: Interval(
                NEG_INF if variable.lower is None else enclose(lower(variable.lower), {}).lo,
                INF if variable.upper is None else enclose(lower(variable.upper), {}).hi,
            )
            for variable in claim.declarations
        }
        integers = frozenset(variable.name for variable in claim.declarations if variable.kind != "real")
        relation = claim.relations[0]
        problem = difference(relation), "=" not in relation.symbol, [*map(difference, claim.hypotheses)], box, integers
        outcome = find_cover(*problem, limit)
        if outcome.cover is not None:
            check_cover(*problem, outcome.cover)
        return outcome


SEVEN = [f"x{i} in [-1, 1]" for i in range(7)]
TRUE = {
    "approximation": ("abs(sin(x) - x + x^3/6 - x^5/120 + x^7/5040)/x <= 2^-66", ["x in [2^-12, 1/64]"], [], 128),
    "narrow minimum": ("x^2 - 2*x/7 + 1/49 + 10^-73 > 0", ["x in [0, 1]"], [], 400),
    "narrower minimum": ("exp(x) - 3*x - 3 + 3*ln(3) + 10^-1000 > 0", ["x in [-5, 5]"], [], 4000),
    "contact at an end": ("cos(x) >= 1 - x^2", ["x in [0, 3]"]),
    "wide": ("ln(x)^2 <= 3*sqrt(x)", ["x in [2, 10^62]"]),
    "wide below one": ("x*ln(x) >= -0.37", ["x in [10^-40, 2]"]),
    "tail": ("x^2 >= 2*x + 1", ["x in [3, oo)"]),
    "whole line": ("exp(x) >= 2*x + 0.6", ["x in (-oo, oo)"]),
    "open end": ("sqrt(x) - ln(x) >= 0.6", ["x in (0, 1000]"]),
    "integers only": ("(n - 2.5)^2*n >= 0.4", ["integer n in [1, oo)"]),
    "two integers": ("ln(k)^d <= k^d", ["integer k in [2, 10^62]", "integer d in [1, 50]"]),
    "gamma": ("gamma(x) >= 1 - 0.58*(x - 1) - 10^-3", ["x in (0, 100]"]),
    "quantile": ("erfcinv(x)^2 <= 0.001 - ln(x)", ["x in [10^-9, 1]"]),
    "kinks": ("max(x, 1 - x) + abs(sin(5*x)) >= 0.62", ["x in [-2, 2]"]),
    "floor": ("floor(x) >= x - 1.01", ["x in [0, 3]"]),
    "branches": ("Piecewise((x^2, x < 1), (2*x - 1, True)) >= x - 0.26", ["x in [-3, 3]"]),
    "hypothesis": ("x >= 0.7", ["x in [0, 2]"], ["x >= cos(x)"]),
    "disc": ("x + 2*y <= 2.23607", ["x in [-2, 2]", "y in [-2, 2]"], ["x^2 + y^2 <= 1"]),
    "seven convex": (" + ".join(f"x{i}^2 - 2*x{i}/3" for i in range(7)) + " >= -7/9 - 10^-5", SEVEN),
    "seven saddles": (" + ".join(f"x{i}*x{(i + 1) % 7}" for i in range(7)) + " >= -5 - 10^-5", SEVEN),
}


@pytest.mark.parametrize("name", TRUE)
def test_true_claim_is_covered(name):
    assert solve(*TRUE[name]).cover is not None


@pytest.mark.parametrize(
    ("text", "declarations", "negative"),
    [
        ("exp(x) - 3*x - 3 + 3*ln(3) >= 0", ["x in [-5, 5]"], False),
        ("exp(x) - 3*x - 3 + 3*ln(3) >= 10^-12", ["x in [-5, 5]"], True),
        ("sin(x) >= x - x^3/6", ["x in [0, 1]"], False),
        ("sin(x)/x >= cos(x)", ["x in (0, 1]"], False),
        ("(x + 1)/x > 1", ["x in [1, oo)"], False),
        ("x^2 + y^2 - x*y - x + 1/3 >= 0", ["x in [0, 1]", "y in [0, 2]"], False),
        ("ln(n)^9 <= n", ["integer n in [1, oo)"], True),
    ],
)
def test_hopeless_claim_is_given_up_early(text, declarations, negative):
    outcome = solve(text, declarations)
    assert outcome.cover is None and outcome.stuck and outcome.work < 1000
    with ctx.workprec(128):
        assert (enclose(difference(parse_claim(text, declarations).relations[0]), outcome.stuck).hi < 0) == negative


def test_limit_stops_the_search():
    outcome = solve("(x + 1)/(x + 2) >= 0.7", ["x in [2, 10^62]"], limit=200)
    assert outcome.cover is None and 200 < outcome.work < 400


def random_formula(rng, names, depth):
    if depth == 0:
        return rng.choice([*names, *names, f"({rng.randint(-9, 9)}/3)"])
    shapes = ["({} + {})", "({} - {})", "({} * {})", "({} * {})", "{}/(1 + {}^2)", "max({}, {})", "abs({})", "sin({})"]
    shapes += [
        "exp(cos({}))",
        "({})^3",
        "sqrt(abs({}))",
        "ln(2 + ({})^2)",
        "erfc({})",
        "gamma(2 + sin({}))",
        "floor({})",
    ]
    shapes.append("Piecewise(({}, x < 1/2), ({}, True))")
    return "(" + rng.choice(shapes).format(*(random_formula(rng, names, rng.randrange(depth)) for _ in "ab")) + ")"


@pytest.mark.parametrize("names", ["x", "xy", "xn"])
def test_no_cover_is_found_above_a_sampled_value(names):
    rng, covered = random.Random(names), 0
    declarations = [f"{'integer ' * (name == 'n')}{name} in [-2, 3]" for name in names]
    for _ in range(40):
        text = f"{random_formula(rng, names, 3)} + {random_formula(rng, names, 3)}"
        expr = lower(parse_claim(f"{text} >= 0", declarations).relations[0].left)
        points = [{name: fmpq(rng.randint(-128, 192), 64) for name in names} for _ in range(60)]
        boxes = [{name: Interval.of(at.floor() if name == "n" else at) for name, at in p.items()} for p in points]
        least = min(float(enclose(expr, box).hi) for box in boxes)
        assert solve(f"{text} >= {least + 1e-6:.9f}", declarations, limit=2000).cover is None, text
        covered += solve(f"{text} >= {least - 1:.9f}", declarations, limit=2000).cover is not None
    assert covered >= 25
