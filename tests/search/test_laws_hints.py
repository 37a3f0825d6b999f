"""Hints and citations on claims about functions, vectors and random variables."""

import pytest

from verify.kernel.judge.checker import check_proof
from verify.language.hint import Hint
from verify.language.parse import parse_claim
from verify.search.prover import find_proof
from verify.search.stuck import Stuck


def claim(text):
    relation, declared, *assumed = text.split(" | ")
    return parse_claim(relation, declared.split("; "), assumed[0].split("; ") if assumed else ())


def term(text, declared):
    return claim(f"{text} = {text} | {declared}").relations[0].left


LOW = "named linear Low"
KNOWN = {
    "contracts": claim(f"norm(Low(P)) <= norm(P) | {LOW}; random P"),
    "projects": claim(f"Low(Low(P)) = Low(P) | {LOW}; random P"),
    "hyper": claim(f"norm(Low(P), 4) <= 3*norm(Low(P)) | {LOW}; random P"),
    "decays": claim("norm(F(n + 1)) <= norm(F(n))/2 | named random function F; integer n >= 0"),
    "lipschitz": claim("norm(A(x)) <= 2*norm(x) | named linear A; vector x"),
    "bounded": claim("abs(h(x)) <= x^2 | named function h; x >= 1"),
    "tangent": claim("ln(x) <= x - 1 | x > 0"),
}


def cites(text, *hints):
    stated = claim(text)
    proof = find_proof(stated, hints, KNOWN, 0.3)
    assert not isinstance(proof, Stuck), proof
    return check_proof(stated, proof, KNOWN)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (f"norm(Low(P)) <= 1 | {LOW}; random P | norm(P) <= 1", ["contracts"]),
        (f"norm(Low(X - 2*Y)) <= norm(X - 2*Y) | {LOW}; random X; random Y", ["contracts"]),
        (f"norm(Low(X) - Low(Y)) <= norm(X) + norm(Y) | {LOW}; random X; random Y", ["contracts"]),
        (f"Low(X - Low(X)) = 0 | {LOW}; random X", ["projects"]),
        (f"norm(Low(X - Low(X))) = 0 | {LOW}; random X", ["projects"]),
        (f"norm(Low(X), 4) <= 3*norm(X) | {LOW}; random X | norm(Low(X)) >= 0", ["hyper", "contracts"]),
        (
            "norm(F(n)) <= 2^-n*norm(F(0)) | named random function F; integer n >= 0"
            " | norm(F(k)) <= 9 for all integer k in [0, n]",
            ["decays"],
        ),
        ("norm(A(u - v)) <= 2*r | named linear A; vector u; vector v; r > 0 | norm(u - v) <= r", ["lipschitz"]),
        ("Sum(h(i), (i, 1, n)) <= n^3 | named function h; integer n >= 1", ["bounded"]),
    ],
)
def test_a_cited_step_is_matched_with_the_terms_at_hand(text, names):
    assert cites(text, *(Hint("by", name) for name in names)) == set(names)


def test_a_symbol_takes_the_value_that_the_hint_gives():
    declared = f"{LOW}; random X; random Y"
    hint = Hint("by", "contracts", values=(("P", term("X*Y", declared)),))
    assert cites(f"norm(Low(X*Y))^2 <= Expect(X^2*Y^2) | {declared}", hint) == {"contracts"}


def test_a_cited_step_is_not_used_outside_its_range():
    stated = claim("h(x) <= x^2 | named function h; x >= 0")
    assert isinstance(find_proof(stated, [Hint("by", "bounded")], KNOWN, 0.03), Stuck)


def test_have_may_speak_of_every_outcome():
    declared = "random X in [0, 1]"
    hint = Hint("have", relation=claim(f"X^3 <= X | {declared}").relations[0])
    assert cites(f"Expect(X^3) <= Expect(X) | {declared}", hint) == set()


def test_induct_keeps_the_hypotheses_that_mention_its_variable():
    text = "a(n) <= a(0) + n | function a; integer n >= 0 | a(t + 1) <= a(t) + 1 for all integer t in [0, n - 1]"
    assert cites(text, Hint("induct", "n")) == set()


def test_a_false_have_is_named_as_what_is_left():
    declared = "function f; x > 0"
    hint = Hint("have", relation=claim(f"f(x) <= 1 | {declared}").relations[0])
    stuck = find_proof(claim(f"f(x) <= 2 | {declared}"), [hint], KNOWN, 0.03)
    assert "1 >= f(x)" in stuck.advice
