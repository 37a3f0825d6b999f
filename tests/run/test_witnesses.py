"""Witnesses and constants of claims that hold more than numbers, from the printer to a replayed record."""

import pytest

from verify.kernel.term.expr import ONE, TWO, ZERO, Expr, Variable, num, var
from verify.kernel.term.statements import function
from verify.language.parse import parse_claim
from verify.language.printers.points import PointPrinter


def table(name, values, rest):
    for key, value in reversed(values.items()):
        rest = Expr("if", (var(name), num(key), value, rest), "=")
    return rest


def of(names, body):
    return function(map(Variable, names), body)


@pytest.mark.parametrize(
    ("declared", "point", "shown"),
    [
        ("function a", {"a": of("i", table("i", {1: ONE, 2: TWO}, ZERO))}, "a(1..2) = [1, 2]; a(i) = 0 elsewhere"),
        ("function a", {"a": of("i", table("i", {3: ONE}, var("i")))}, "a(3) = 1; a(i) = i elsewhere"),
        (
            "function a",
            {"a": of("ij", table("i", {1: table("j", {2: ONE}, ZERO)}, ZERO))},
            "a(1, 2) = 1; a(i, j) = 0 elsewhere",
        ),
        (
            "vector x, linear A",
            {"#d": TWO, "x": of("k", var("k")), "A": of("kj", var("k"))},
            "dimension = 2; x = (1, 2); A = ((1, 1), (2, 2))",
        ),
        (
            "random vector x",
            {"#d": TWO, "#m": TWO, "#P": of("w", num(1, 2)), "x": of("kw", var("k"))},
            "dimension = 2; outcomes = 2; chances = (1/2, 1/2); x = ((1, 2), (1, 2))",
        ),
        ("set S", {"|S|": TWO, "S": of("i", table("i", {1: num(1, 2)}, num(3)))}, "S = {0, 3}"),
        ("vector x, K > 0", {"#d": var("#K"), "x": of("k", ONE), "K": ONE}, "dimension = K_1; x(k) = 1; K = 1"),
    ],
)
def test_a_point_is_written_out(declared, point, shown):
    entries = PointPrinter(parse_claim("0 = 0", [declared]), point).entries()
    assert "; ".join(f"{name.text} = {value.text}" for name, value in entries) == shown


PROOF = """result mixed "Several sorts"
for integer n >= 1, random X
claim jensen: Expect(X^2) <= Expect(X)^2
  expect refuted
claim square: n^2 = O(n)
  expect refuted
chain order
  from (n + 1)^2
  [1] = n^2 + O(n)
  [2] = O(n^2)
"""


def test_a_record_shows_witnesses_and_constants_and_replays(cli, tmp_path):
    (path := tmp_path / "mixed.proof").write_text(PROOF)
    record = cli("check", str(path), "--out", str(tmp_path / "out"), "--jobs", "1", "--json").json
    jensen, square, *links = record["statements"][0]["steps"]
    assert not record["problems"]
    assert list(jensen["witness"]) == ["outcomes", "chances", "X"]
    assert "K" in square["witness"]["n"]
    assert all(link["final"] == "proved" and link["printed"]["constant"] for link in links)
    assert cli("replay", str(tmp_path / "out"), "--json").json["verdict"] == "confirmed"


def test_a_marked_paper_may_hold_vectors_and_chance(cli, tmp_path):
    (path := tmp_path / "paper.tex").write_text(
        r"""\documentclass{article}\begin{document}
% verify all: integer n >= 1, x \in \mathbb{R}^n, random X, function a
% verify: let m = Expect(X)
\[ \mathbb{E}[2X] = 2m, \qquad x^\top x = \|x\|^2 \]
% verify: i \in [n]; given $a_j \le 1 \quad \forall j \in [n]$
\[ a_i \le 2 \qquad \forall i \in [n] \]
% verify: assumed "near 1"
\[ n^2 \lesssim n \]
\end{document}"""
    )
    record = cli("check", str(path), "--out", str(tmp_path / "out"), "--jobs", "1", "--json").json
    assert [step["final"] for step in record["statements"][0]["steps"]] == ["proved"] * 3 + ["assumed"]


def test_prove_gives_the_constant(cli):
    assert int(cli("prove", "3*x = O(x)", "--for", "x > 0", "--json").json["constant"]) >= 3
