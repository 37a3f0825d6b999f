"""LaTeX about sequences, vectors and chance is read as the text beside it, or refused."""

import re

import pytest

from verify.errors import InputError
from verify.language.printers.latex import to_latex
from verify.language.printers.text import to_text
from verify.run.answer import read_claim

NUMBERS = "integer n >= 1, integer m >= 1, integer t >= 1, c > 0, p > 1"
SEQUENCES = [NUMBERS, "function a, function b, function f, set S"]
VECTORS = [NUMBERS, "vector x in R^n, vector y in R^n, vector function w, linear A, function eta"]
CHANCE = [NUMBERS, "random X, random Y, random function Z, function f, linear Low"]

SAME = [
    (SEQUENCES, r"a_{t+1} \le a_t^2 + b_{t,n}", "a(t + 1) <= a(t)^2 + b(t, n)"),
    (SEQUENCES, r"\sum_{i,j=1}^n a_{ij} \ge f(c)^2", "Sum(a(i, j), (j, 1, n), (i, 1, n)) >= f(c)^2"),
    (SEQUENCES, r"a^{(t)}_n = f_t(c + 1)", "a(t, n) = f(t, c + 1)"),
    (SEQUENCES, r"a_t(c + 1) = a_t c + a_{2t}", "a(t)*(c + 1) = a(t)*c + a(2*t)"),
    (SEQUENCES, r"\sum_{i \in S} a_i \le |S| \max_{i \in S} a_i", "Sum(a(i), (i, S)) <= |S|*Max(a(i), (i, S))"),
    (SEQUENCES, r"\sum_{i \in [n]} a_i \le n \max_i a_i", "Sum(a(i), (i, 1, n)) <= n*Max(a(i), (i, 1, n))"),
    (SEQUENCES, r"\min_{1 \le i \le n} a_i \ne 0", "Min(a(i), (i, 1, n)) != 0"),
    (SEQUENCES, r"\max_{k = 0, 1, \dots, n} k(n - k) > 0", "Max(k*(n - k), (k, 0, n)) > 0"),
    (SEQUENCES, r"a_n = n + O(\ln n)", "a(n) = n + O(ln(n))"),
    (SEQUENCES, r"a_n \le \mathcal{O}\left(n\right) + 1", "a(n) <= 1 + O(n)"),
    (SEQUENCES, r"a_n \lesssim n + 1", "a(n) <= O(n + 1)"),
    (VECTORS, r"|\langle x, y\rangle| \le \|x\| \lVert y\rVert_2", "|inner(x, y)| <= norm(x)*norm(y)"),
    (VECTORS, r"\|x\|_\infty^2 \le ||x||_1 \|y\|_{\ell_p}", "norm(x, oo)^2 <= norm(x, 1)*norm(y, p)"),
    (VECTORS, r"2 x^\top y = (x + y)^T (x - y)", "2*inner(x, y) = inner(x + y, x - y)"),
    (VECTORS, r"\mathbf{x} \cdot \mathbf{y} = \sum_i x_i y_i", "inner(x, y) = Sum(x(i)*y(i), (i, 1, n))"),
    (VECTORS, r"x^\top A^\top Ax = \|A(x + y)\|^2", "inner(x, transpose(A(A(x)))) = norm(A(x + y))^2"),
    (VECTORS, r"w_{t+1} = w^{(t)} - \eta_t \cdot x", "w(t + 1) = w(t) - eta(t)*x"),
    (VECTORS, r"w^{(t)}_n = x_1^2", "w(t)(n) = x(1)^2"),
    (VECTORS, r"w_t^\top (x - y) = 0", "inner(w(t), x - y) = 0"),
    (CHANCE, r"\mathbb{E}[X]^2 \le \mathbb{E} X^2", "Expect(X)^2 <= Expect(X^2)"),
    (CHANCE, r"\mathbf{E}[XY] = \mathbb{E} X \, \mathbb{E} Y", "Expect(X*Y) = Expect(X)*Expect(Y)"),
    (CHANCE, r"E[f(X)] \ge \operatorname{E}|X| / c", "Expect(f(X)) >= Expect(|X|)/c"),
    (CHANCE, r"\Pr[|X| \ge c] \le \mathrm{Var}[X]/c^2", "Prob(|X| >= c) <= Var(X)/c^2"),
    (
        CHANCE,
        r"\mathbb{P}(X > 0 \text{ or } Y \ne 0) \ge P(X > 0, Y > 0)",
        "Prob(X > 0 or Y != 0) >= Prob(X > 0 and Y > 0)",
    ),
    (CHANCE, r"\Pr(\{X > 0\} \cup \{Y \in [0, 1]\}) \le 1", "Prob(X > 0 or Y in [0, 1]) <= 1"),
    (CHANCE, r"\Pr(X \vee Y > c) \ge 0", "Prob(max(X, Y) > c) >= 0"),
    (CHANCE, r"\mathbb{E}\mathbb{1}\{X > c\} \le 1", "Expect(Indicator(X > c)) <= 1"),
    (CHANCE, r"\mathbb{E}\sum_{i=1}^n Z_i = 0", "Expect(Sum(Z(i), (i, 1, n))) = 0"),
    (CHANCE, r"\|\mathrm{Low}_m(X)\|_\infty \le \|\mathrm{Low}_m X\|_{L^2}", "norm(Low(m, X), oo) <= norm(Low(m, X))"),
]


@pytest.mark.parametrize(("declared", "latex", "text"), SAME)
def test_latex_is_read_as_its_text(declared, latex, text):
    assert read_claim(latex, declared) == read_claim(text, declared)


@pytest.mark.parametrize(("declared", "text"), [(declared, text) for declared, _, text in SAME if "O(" not in text])
def test_both_printers_are_read_back(declared, text):
    claim = read_claim(text, declared)
    names = [each.name for each in claim.declarations]
    assert read_claim(to_text(claim.relations[0], names), declared) == claim
    assert read_claim(f"${to_latex(claim.relations[0], names)}$", declared) == claim


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"a_i \le 1 \quad \forall i \in [n]", "a(i) <= 1 for all integer i in [1, n]"),
        (r"\forall t \ge 0: a_{t+1} \le a_t", "a(t + 1) <= a(t) for all integer t >= 0"),
        (r"a_i > 0 \text{ for all } i = 1, \dots, n", "a(i) > 0 for all integer i in [1, n]"),
        (r"a_{i,j} > 0, \forall i, j \in S", "a(i, j) > 0 for all i, j in S"),
        (r"f(i) > 0 \quad\text{for all } \text{odd } i \ge 1", "f(i) > 0 for all odd i >= 1"),
        (r"f(u) \ge u \quad \forall u \in [0, 1]", "f(u) >= u for all u in [0, 1]"),
        (r"f(u) \ge u \quad \forall u \in \mathbb{R}", "f(u) >= u for all u real"),
    ],
)
def test_a_hypothesis_may_hold_for_all(latex, text):
    assert read_claim("c > 0", SEQUENCES, [latex]) == read_claim("c > 0", SEQUENCES, [text])


def test_a_claims_for_all_declares_its_variable():
    claim = read_claim(r"a_i \le 1 \quad \forall i \in [n]", SEQUENCES)
    assert claim == read_claim("a(i) <= 1", [*SEQUENCES, "integer i in [1, n]"])
    assert claim == read_claim("a(i) <= 1 for all integer i in [1, n]", SEQUENCES)


def test_declarations_may_use_latex():
    claim = read_claim("inner(x, y) <= i", ["integer n >= 1", r"x, y \in \mathbb{R}^n", r"i \in [n]"])
    assert list(map(to_text, claim.declarations[1:])) == ["vector x in R^n", "vector y in R^n", "integer i in [1, n]"]


@pytest.mark.parametrize(
    ("declared", "latex", "reason"),
    [
        (CHANCE, r"\mathbb{E}[X \mid Y] = 0", "is conditional"),
        (CHANCE, r"\Pr[X > 0 | Y > 0] = 0", "is conditional"),
        (CHANCE, r"\mathbb{E}_X[XY] = 0", "part of the randomness"),
        (CHANCE, r"\mathbb{E} X Y = 0", "two readings"),
        (CHANCE, r"\mathbb{E}(X - c)^2 = 0", "two readings"),
        (CHANCE, r"\mathbb{E}(X - c)(Y - c) = 0", "two readings"),
        (CHANCE, r"\mathrm{Var} X c = 0", "two readings"),
        (CHANCE, r"\Pr(X > 0, Y > 0 \text{ or } X > 1) = 0", "mixes `and` with `or`"),
        (CHANCE, r"\mathrm{Low}_m X Y = 0", "does not show what"),
        (VECTORS, r"x \times y = 0", "two vectors have no product"),
        (VECTORS, r"x y^\top = 0", "needs a vector after it"),
        (VECTORS, r"x_1^\top y_1 = 0", "is for vectors"),
        (VECTORS, r"\|c\| = 0", "is for vectors"),
        (VECTORS, r"A^{2} x = 0", "no known map"),
        (VECTORS, r"\mathbf{x} = x", "are used"),
        (VECTORS, r"\eta_t(x - y) = 0", "two readings"),
        (SEQUENCES, r"\max_{0 \le u \le 1} f(u) = 0", "set of reals"),
        (SEQUENCES, r"\sum_i a_i = 0", "write the range"),
        (SEQUENCES, r"\max_{i \in [n]} a_i + b_i = 0", "bracket its terms"),
        (SEQUENCES, r"\max_{i \in [n]} a_i \sum_{j=1}^n b_j = 0", "two readings"),
        (SEQUENCES, r"\sum_{i = 1, 3, \dots, n} a_i = 0", "write the range"),
        (SEQUENCES, r"f^{-1}(c) = 0", "two readings"),
        (SEQUENCES, r"f^{(2)}(c) = 0", "two readings"),
        (SEQUENCES, r"a_n = e^{O(n)}", "whole term"),
    ],
)
def test_what_is_ambiguous_is_refused(declared, latex, reason):
    with pytest.raises(InputError, match=re.escape(reason)):
        read_claim(latex, declared)
