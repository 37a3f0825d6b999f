"""`!=` leaves out just the points where its sides are equal."""

import pytest

from verify.kernel.judge.verdict import judge
from verify.language.parse import parse_claim
from verify.search.settle import settle


@pytest.mark.parametrize(
    ("claim", "hypotheses", "verdict"),
    [
        ("ln(x^2*y) > 3", ["x != 0", "ln(x^2) > 3", "y >= 1"], "proved"),
        ("x > 0", ["x != 0"], "refuted"),
        ("x < y", ["x != y"], "refuted"),
        ("(x - y)^2 > 0", ["x != y"], "proved"),
        ("x != y", ["x < y"], "proved"),
        ("x^2 != y", [], "refuted"),
    ],
)
def test_the_verdict(claim, hypotheses, verdict):
    parsed = parse_claim(claim, ["x real", "y real"], hypotheses)
    assert judge(parsed, settle(parsed, effort=0.1)).verdict.value == verdict
