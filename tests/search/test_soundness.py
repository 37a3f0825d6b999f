"""A true claim, made false by a tiny change, is never proved."""

import random

import mpmath
import pytest

from tests.kernel.proving import accepts, claim
from tests.kernel.random_claims import random_domain, random_text
from verify.kernel.judge.checker import check_proof
from verify.kernel.point.values import Session, claim_at
from verify.kernel.proof import Proof
from verify.language.parse import parse_expression
from verify.search.engine.depth_first import Search
from verify.search.prover import find_proof

EFFORT = 0.015


@pytest.fixture
def unguarded(monkeypatch):
    """The search drops goals that its samples refute. Without that, only the kernel stands in its way."""
    monkeypatch.setattr(Search, "_plausible", lambda self, goal: True)


# A true claim, the change that spoils it, and a point that shows so.
SPOILED = [
    ("exp(x) >= 1 + x | x real", ">=", ">", {"x": "0"}),
    ("exp(x) >= 1 + x | x real", "1 + x", "1 + x + 10^(-40)", {"x": "0"}),
    ("ln(1 + x) <= x | x >= 0", "<= x", "<= x*(1 - 10^(-30))", {"x": "10^(-40)"}),
    ("ln(x) <= x - 1 | x > 0", "x > 0", "x >= 0", {"x": "0"}),
    ("sin(x) <= x | x >= 0", "x >= 0", "x >= -10^(-30)", {"x": "-10^(-30)"}),
    ("x^2 + y^2 >= 2*x*y | x real; y real", "2*x", "(2 + 10^(-30))*x", {"x": "1", "y": "1"}),
    ("n^2 >= n | integer n >= 0", "integer ", "", {"n": "1/2"}),
    ("(-1)^n*n >= 0 | even n >= 0", "even", "integer", {"n": "1"}),
    ("2^n >= n + 1 | integer n >= 0", "integer ", "", {"n": "1/2"}),
    ("ln(x) <= x^(1/2) | x >= 1", "x^(1/2)", "10^9*x^(10^(-12))", {"x": "exp(10^10)"}),
    ("atan(x) < pi/2 | x real", "pi/2", "pi/2 - 10^(-30)", {"x": "10^40"}),
    ("floor(x) <= x | x real", "<=", "<", {"x": "3"}),
    ("sqrt(x^2) = x | x >= 0", "x >= 0", "x >= -10^(-30)", {"x": "-10^(-30)"}),
    ("x/(x + y) <= 1 | x > 0; y >= 0", "x > 0", "x >= 0", {"x": "0", "y": "0"}),
    ("Sum(i, (i, 1, n)) = n*(n + 1)/2 | integer n >= 0", "n >= 0", "n >= -2", {"n": "-2"}),
    ("Integral(exp(-t^2), (t, 0, x)) >= 0 | x >= 0", "x >= 0", "x >= -1/1000", {"x": "-1/1000"}),
]


@pytest.mark.parametrize("text", dict.fromkeys(row[0] for row in SPOILED))
def test_the_true_claims_are_proved(text):
    proof = find_proof(claim(text), effort=0.3)
    assert isinstance(proof, Proof)
    check_proof(claim(text), proof, {})


@pytest.mark.parametrize(("text", "old", "new", "witness"), SPOILED)
def test_a_spoiled_claim_is_not_proved(unguarded, text, old, new, witness):
    spoiled = claim(text.replace(old, new, 1))
    point = {name: parse_expression(value) for name, value in witness.items()}
    assert claim_at(spoiled, point).status in ("fails", "undefined")
    assert not isinstance(find_proof(spoiled, effort=EFFORT), Proof)


def test_a_random_claim_that_holds_at_most_points_but_not_all_is_not_proved(unguarded):
    rng, tried = random.Random(0), 0
    while tried < 20:
        domain, _, points = random_domain(rng, 8)
        left, right = random_text(rng, 2), random_text(rng, 2)
        for symbol in ("<=", ">"):
            stated = claim(f"{left} {symbol} {right} | {domain}")
            statuses = [claim_at(stated, point, 256, Session(20_000)).status for point in points]
            if 0 < statuses.count("fails") + statuses.count("undefined") < statuses.count("holds"):
                assert not isinstance(find_proof(stated, effort=EFFORT / 3), Proof), stated
                tried += 1


def test_an_evaluated_integral_has_the_sign_that_mpmath_finds():
    rng = random.Random(0)
    for _ in range(15):
        a, b = rng.randint(1, 9), rng.randint(1, 9)
        value = mpmath.quad(lambda t, a=a, b=b: mpmath.sin(a * t) / (b + t), [0, 1, 2])
        for offset in (-1e-9, 1e-9):
            text = f"Integral(sin({a}*t)/({b} + t), (t, 0, 2)) > {float(value) + offset:.15f}"
            assert accepts(text, ("evaluate",)) == (offset < 0)
