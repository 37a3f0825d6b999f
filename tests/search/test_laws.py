"""Claims about sequences, functions, vectors and chance: what the explanation says, and what must not be proved."""

import pytest

from tests.search.test_laws_hints import claim
from verify.kernel.judge.checker import check_proof, goals_of
from verify.search.engine.explain import explain
from verify.search.laws.models import Models
from verify.search.prover import find_proof
from verify.search.stuck import Stuck

SEQUENCE = "integer n >= 1; function a"


@pytest.mark.parametrize(
    ("text", "sentence"),
    [
        ("Expect(ln(X)) <= ln(Expect(X)) | random X in (0, oo)", "By Jensen's inequality for ln."),
        ("f(Expect(X)) <= Expect(f(X)) | function f; random X | convex(f)", "By Jensen's inequality for f."),
        ("Prob(X >= t) <= Expect(X)/t | t > 0; random X in [0, oo)", "By Markov's inequality."),
        ("Prob(abs(X) >= t) <= Expect(X^2)/t^2 | t > 0; random X", "By Chebyshev's inequality."),
        ("Prob(X > 1 or Y > 1) <= Prob(X > 1) + Prob(Y > 1) | random X; random Y", "By the union bound."),
        ("norm(x + y) <= norm(x) + norm(y) | vector x; vector y", "By the triangle inequality for "),
        ("inner(x, y) <= norm(x)*norm(y) | vector x; vector y", "By the Cauchy–Schwarz inequality for "),
        (f"a(n) <= a(1) | {SEQUENCE} | a(t + 1) <= a(t) for all integer t >= 1", "By induction on n."),
        (f"Sum(a(i), (i, 1, n)) <= Sum(abs(a(i)), (i, 1, n)) | {SEQUENCE}", "Compare term by term."),
        ("f(2*x) <= 4*x^2 | x real; function f | f(u) <= u^2 for all u real", "Use the hypothesis at u = 2*x."),
    ],
)
def test_the_explanation_names_the_law_and_no_hidden_variable(text, sentence):
    stated = claim(text)
    proof = find_proof(stated, effort=0.2)
    assert check_proof(stated, proof, {}) == set()
    told = " ".join(explain(proof))
    assert sentence in told
    assert not set("#?ω") & set(told)


@pytest.mark.parametrize(
    "text",
    [
        f"a(n + 1) <= 1 | {SEQUENCE} | a(t) <= 1 for all integer t in [1, n]",
        "Sum(a(i), (i, 1, n)) > 0 | integer n >= 0; function a in (0, 1]",
        "Expect(X*Y) = Expect(X)*Expect(Y) | random X; random Y",
        "Prob(X >= t) <= Expect(X)/t | t > 0; random X",
        "Expect(X^2) <= Expect(X) | random X in [0, oo) | Expect(X) <= 1",
    ],
)
def test_a_false_claim_leaves_the_search_stuck_in_the_users_words(text):
    stuck = find_proof(claim(text), effort=0.02)
    assert isinstance(stuck, Stuck)
    assert stuck.advice.startswith("It is left to show that")
    assert "#" not in stuck.advice


def test_models_rule_out_a_false_goal_and_keep_a_true_one():
    assumed = f"{SEQUENCE} | a(t + 1) <= a(t) for all integer t in [1, n]"
    for relation, is_false in (("a(n + 1) <= a(1)", False), ("a(n + 1) >= a(1)", True)):
        stated = claim(f"{relation} | {assumed}")
        assert Models(stated).refute(goals_of(stated)[-1], is_thorough=True) == is_false


def test_a_bound_on_a_double_sum_by_its_length_does_not_send_the_signs_in_a_circle():
    total = "Sum(Sum(p(i, j), (j, 1, n)), (i, 1, n))"
    stated = claim(f"{total} < n + 1 | integer n >= 1; function p in [0, 1] | {total} <= n")
    assert check_proof(stated, find_proof(stated, effort=0.05), {}) == set()
