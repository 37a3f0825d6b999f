"""Hints that leave nothing to be matched are followed in order."""

import pytest

LEMMAS = """section steps "Steps"
for c >= 0, integer n >= 0, random X, random Y, function a, function b, named linear A

cited halves: norm(A(X)) <= norm(X)/2
  source "A test"
cited keeps: finite(Expect(A(X)^2))
  given finite(Expect(X^2))
  source "A test"
support below: abs(X) <= norm(X, oo)
support bounded: norm(X, oo) <= c
  given abs(X) <= c
support small: norm(A(X)) <= 1
  given norm(X) <= 2
  by halves
support swaps: a(n + 1) <= 1, b(n + 1) <= 1
  given a(j + 1) = b(j) and b(j + 1) = a(j) for all integer j >= 0
  given a(n) <= 1, b(n) <= 1
support claimed: """


@pytest.mark.parametrize(
    ("text", "verdict"),
    [
        ("norm(A(A(Y))) <= norm(Y)/4\n by keeps, halves with X = Y\n by halves with X = A(Y)", "conditional"),
        ("norm(X, oo) <= norm(Y, oo)\n given abs(X) <= abs(Y)\n by below with X = Y", "proved"),
        ("norm(A(X)) <= max(1, norm(X))\n cases norm(X) <= 2\n by small, halves", "conditional"),
        (
            "a(n) <= 1, b(n) <= 1\n given a(j + 1) = b(j) and b(j + 1) = a(j) for all integer j >= 0\n"
            " given a(0) <= 1, b(0) <= 1\n induct n\n by swaps",
            "proved",
        ),
        ("norm(X, oo) <= 1\n given abs(X) <= 2\n by bounded with c = 1", "refuted"),
    ],
    ids=["in order", "a sure bound", "in one case only", "a joint induction", "a wrong hint"],
)
def test_hints_are_followed(tmp_path, cli, text, verdict):
    (path := tmp_path / "steps.proof").write_text(LEMMAS + text, encoding="utf-8")
    ran = cli("show", "steps", "--file", path, "--json", "--jobs", "1")
    assert {step["id"]: step["final"] for step in ran.json["steps"]}["steps.claimed"] == verdict
