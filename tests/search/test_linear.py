"""The linear program by itself: what it proves with no other method, and what it refuses."""

import pytest
from flint import fmpq

from verify.kernel.judge.checker import ROOT, check_proof, goals_of, steps_of
from verify.kernel.proof import Proof, Rejected
from verify.language.parse import parse_claim
from verify.search.engine.draft import Draft, Notes
from verify.search.engine.explain import explain
from verify.search.prover import find_proof
from verify.search.strategies.linear import from_hypotheses
from verify.search.strategies.positivity.solver import cone_weights
from verify.search.work import Budget

REALS = ["a real", "b real", "c real", "s > 0"]
WHOLE = ["integer a", "integer b", "integer c >= 1"]


def proof_of(claim):
    (goal,) = goals_of(claim)
    draft = from_hypotheses(Draft(Notes(Budget(200_000), {}, ()), goal))
    assert not list(draft.holes())
    return Proof(ROOT, (), (draft.filled({}),))


@pytest.mark.parametrize(
    ("claim", "declarations", "hypotheses"),
    [
        ("a <= s^2*c + s + 1", REALS, ["a <= s*b + 1", "b <= s*c + 1"]),
        ("a < c", REALS, ["3*a + s <= 2*b + c", "4*b <= 3*a + c + s", "s <= 1"]),
        ("a*b + 1 >= a + b", REALS, ["a >= 1", "b >= 1"]),
        ("2*c <= s*a^2 + b^2/s", REALS, ["c <= a*b"]),
        ("a^2 = b^2", REALS, ["a + c = 1", "c - b = 1"]),
        ("abs(a) <= abs(b) + s", REALS, ["abs(a - c) <= s/2", "abs(c - b) <= s/2"]),
        ("a <= s + abs(b)", REALS, ["a <= max(s, b)"]),
        ("exp(a) < exp(c)", REALS, ["a + s <= b", "b <= c"]),
        ("a^2 + b^2 > 2*a*b", REALS, ["a != b"]),
        ("floor(a/c) >= b", WHOLE, ["a >= b*c"]),
        ("a <= b", WHOLE, ["3*a <= 3*b + 2"]),
    ],
)
def test_the_kernel_accepts_the_combination(claim, declarations, hypotheses):
    parsed = parse_claim(claim, declarations, hypotheses)
    assert check_proof(parsed, proof_of(parsed), {}) == frozenset()


@pytest.mark.parametrize(
    ("claim", "hypotheses"),
    [
        ("a < c", ["a <= b", "b <= c"]),
        ("a*c <= b*c", ["a <= b"]),
        ("a <= b", ["3*a <= 3*b + 2"]),
        ("a <= c", ["a <= b + 1/10^30", "b <= c"]),
    ],
)
def test_what_does_not_follow_is_refused(claim, hypotheses):
    with pytest.raises(Rejected, match="no combination"):
        proof_of(parse_claim(claim, REALS, hypotheses))


def test_the_weights_are_exact():
    columns = [{"x": fmpq(3), "y": fmpq(-1)}, {"y": fmpq(7)}, {"x": fmpq(-1)}]
    assert cone_weights(columns, {"x": fmpq(1)}) == {0: fmpq(1, 3), 1: fmpq(1, 21)}
    assert cone_weights(columns[:2], {"x": fmpq(-1)}) is None


def test_the_explanation_speaks_of_the_hypotheses():
    claim = parse_claim("a <= s^2*c + s + 1", REALS, ["a <= s*b + 1", "b <= s*c + 1"])
    assert "multiples of the hypotheses" in explain(proof_of(claim))[0]


@pytest.mark.parametrize("text", ["floor(a) + floor(b) <= floor(a + b)", "Sum(1/k^2, (k, 1, oo)) = zeta(2)"])
def test_the_explanation_speaks_of_no_hypotheses_where_there_are_none_and_of_one_addition_once(text):
    (line,) = (each for each in explain(find_proof(parse_claim(text, REALS[:2]))) if "multiples" in each)
    assert "known facts" in line


def test_a_multiple_of_the_goal_is_added_up_with_no_case_for_its_denial():
    claim = parse_claim("a <= c/s", REALS, ["a*s <= b", "b <= c"])
    proof = proof_of(claim)
    assert check_proof(claim, proof, {}) == frozenset()
    assert "absurd" not in {step.rule for step in steps_of(proof)}
