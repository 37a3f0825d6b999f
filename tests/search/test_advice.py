"""What an undecided claim is told."""

import pytest
from flint import arb

from verify.kernel.judge.checker import goals_of
from verify.kernel.ranges.interval import Interval
from verify.language.parse import parse_claim
from verify.search.advice import describe
from verify.search.engine.draft import Notes
from verify.search.work import Budget


def told(claim, **box):
    goal, notes = goals_of(claim)[-1], Notes(Budget(0), {}, ())
    notes.stuck[goal] = {name: Interval(*map(arb, ends)) for name, ends in box.items()}
    return describe(claim, goal, notes, is_relation=True)


@pytest.mark.parametrize(
    ("ends", "region"),
    [
        ((0.5, 2), "x in [0.5, 2]"),
        ((2**4000, 2**5000), "x in [1e+30, oo)"),
        ((arb(2) ** -5000, arb(2) ** -4000), "x in [0, 1e-30]"),
    ],
)
def test_a_region_has_readable_ends(ends, region):
    assert told(parse_claim("exp(x) >= x", ["x > 0"]), x=ends).region == region


def test_a_region_outside_the_hypotheses_is_not_named():
    claim = parse_claim("x*y <= 1", ["x in [0, 2]", "y in [0, 2]"], ["x^2 + y^2 <= 2"])
    assert told(claim, x=(1.5, 2), y=(1.5, 2)).region == "x in [0, 2], y in [0, 2]"


@pytest.mark.parametrize(("relation", "held"), [("exp(x) >= x", True), ("exp(x) >= 3*x", False)])
def test_it_says_whether_the_samples_held(relation, held):
    assert ("It held at each" in told(parse_claim(relation, ["x > 0"]), x=(1, 2)).advice) == held
