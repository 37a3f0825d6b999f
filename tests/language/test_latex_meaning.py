"""The formula that is read is the one that is printed: applications, logarithms and delimiters."""

import pytest

from verify.errors import InputError
from verify.language.latex_reader import parse_latex_expression, read_paper
from verify.language.parse import parse_expression
from verify.language.printers.latex import to_latex
from verify.language.printers.text import to_text

NAMES = ["a", "d", "f", "g", "p", "x", "y", "i", "n", "O", "E", "T", "Var", "Theta", "f_k"]


@pytest.fixture
def read(tmp_path):
    def save_and_read(text):
        (tmp_path / "paper.tex").write_text(text)
        return read_paper(tmp_path / "paper.tex").statement

    return save_and_read


APPLIED = r"""
f(x) p(i)^2 \pi(x) O(n) O(1) O(n^2) O(n+1) \Theta(n\ln(n)) f(x+y) g(1-x) T(n/2) p(2i) p(-x) p(0) p(x,y) p(10) f_k(x)
p^2(x) f^{-1}(x+1) p\left(\frac{x+y}2\right) p\,(x) p{(x)} {p}(x) p\!\bigl(x\bigr) E[x] E[x^2] a[n] p\{x\} e(x) 2p(x)
\operatorname{Var}(x+y) (f+g)(x) \frac{df}{dx}(y) x^{p(x)} p(x)! p+p(x) \sum_{i=1}^{n}p(i)
"""


@pytest.mark.parametrize("latex", APPLIED.split())
def test_what_looks_like_an_application_is_no_product(latex):
    with pytest.raises(InputError, match=r"write `\\cdot` for a product"):
        parse_latex_expression(latex, NAMES)


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"d(x+1)", "d*(x+1)"),
        (r"n(n+1)/2", "n*(n+1)/2"),
        (r"a(3\ln n)^d", "a*(3*ln(n))^d"),
        (r"a(-1)^n", "a*(-1)^n"),
        (r"n(\ln n)", "n*ln(n)"),
        (r"g(1+g)", "g*(1+g)"),
        (r"\pi(x^2+1)", "pi*(x^2+1)"),
        (r"e^x(2y)", "e^x*(2*y)"),
        (r"a\,(-x)", "a*(-x)"),
        (r"2(x) + (x+1)(2)", "2*x + (x+1)*2"),
        (r"f \cdot (x)", "f*x"),
        (r"\mathrm{erf}\frac{x}{2} + \operatorname{erfc} x + \mathrm{erf}(x)^2", "erf(x/2) + erfc(x) + erf(x)^2"),
        (r"\exp[-x] y + \sin[x] \cdot (x+y)", "exp(-x)*y + sin(x)*(x+y)"),
        (r"\lvert x{\rvert} + {|}y{|}^2 + \mathopen{(}x+y\mathclose{)}", "abs(x) + abs(y)^2 + (x+y)"),
        (r"\left( x \middle/ y \right)", "x/y"),
    ],
)
def test_reads(latex, text):
    assert parse_latex_expression(latex, NAMES) is parse_expression(text, NAMES)


@pytest.mark.parametrize(
    ("latex", "declared", "text"),
    [
        (r"\arcsin x + \arccos(x) + \operatorname{arsinh} x", "", "asin(x) + acos(x) + asinh(x)"),
        (r"\mathrm{arcosh}(x)^2 + \operatorname{artanh}\frac{x}{2}", "", "acosh(x)^2 + atanh(x/2)"),
        (r"\log_2 x + \log_{10} x + \operatorname{xlogy}(x, x)", "", "log(x, 2) + log(x, 10) + xlogy(x, x)"),
        (r"\zeta(x+1)^2 + \operatorname{W}(x) + \mathrm{W}_0(x)", "", "zeta(x+1)^2 + LambertW(x) + LambertW(x)"),
        (r"\zeta(x+1) + W(x+1) + \gamma(x+1)", "zeta W gamma", "zeta*(x+1) + W*(x+1) + gamma*(x+1)"),
        (r"\operatorname{zeta}(\zeta) + \operatorname{W}(W)", "zeta W", "Zeta(zeta) + LambertW(W)"),
        (r"\gamma + \operatorname{EulerGamma} \cdot (x+1)", "gamma", "gamma + EulerGamma*(x+1)"),
    ],
)
def test_a_function_takes_no_letter_from_the_author(latex, declared, text):
    names = ["x", *declared.split()]
    expr = parse_expression(text, names)
    assert parse_latex_expression(latex, names) is expr
    assert parse_latex_expression(to_latex(expr, names), names) is expr


@pytest.mark.parametrize(
    "latex", [r"\gamma", r"\gamma(x)", "W(x)", r"\zeta", r"\zeta(x, 2)", r"\mathrm{W}_{-1}(x)", "E"]
)
def test_an_undeclared_letter_is_not_guessed(latex):
    with pytest.raises(InputError):
        parse_latex_expression(latex, ["x"])


@pytest.mark.parametrize("text", ["f*(x+1)", "f^2*(x+1)", "-f_k*(-x)", "p*(2*x)", "p^2*(-x)"])
def test_a_printed_product_reads_back(text):
    expr = parse_expression(text, NAMES)
    assert parse_latex_expression(to_latex(expr), NAMES) is expr


@pytest.mark.parametrize("latex", [r"\sin[2](x)", r"\ln[n+1]\,(x)", r"\cos[2]{x}", r"\mathrm{erf}[2](x)"])
def test_a_power_in_square_brackets_is_no_argument(latex):
    with pytest.raises(InputError, match="two readings"):
        parse_latex_expression(latex, NAMES)


@pytest.mark.parametrize(
    ("mark", "latex", "message"),
    [
        ("let c = x^2", "c(x)", "for a product"),
        (r"read $\hat\mu$ as x", r"\hat\mu(x)", "for a product"),
        ("read $u'$ as x", "u'(x)", "for a product"),
        ("p > 0; read $p(0)$ as 1", "p(x+1)", "for a product"),
        ("", "u(x)", "let u(x)"),
    ],
)
def test_a_defined_number_is_not_applied(read, mark, latex, message):
    (error,) = read(f"% verify: x > 0; {mark}\n\\[ {latex} > 0 \\]").errors
    assert message in error.message


@pytest.mark.parametrize(
    ("notation", "latex"),
    [(r"D(#1 \| #2)", r"D\left(x + 1 \middle\| x\right)"), (r"\|#1 ; #2\|", r"\lVert x + 1; x{\rVert}")],
)
def test_a_notation_is_found_whatever_the_size_of_its_bars(read, notation, latex):
    (step,) = read(f"% verify: x > 0; read ${notation}$ as #1 - #2\n\\[ {latex} = 1 \\]").steps
    assert to_text(step.printed.claim.relations[0]) == "x + 1 - x = 1"


@pytest.mark.parametrize("opening", ["% verify all: log base 2\n% verify:", "% verify: log base 2;"])
def test_the_base_of_the_logarithm_reaches_every_clause(read, opening):
    statement = read(
        opening + r" n >= 2, k in [1, log(n)]; let L = log(n); read $M$ as log(k); given k <= log(n) + ln(n); "
        r'given k \le 2\log n; add k < log(n); have L >= log(k); grid n = log(9); erratum typo "t"; '
        "repair log(k) <= log(n)\n\\[ M \\le L \\]"
    )
    (step,) = statement.steps
    assert to_text(step.amended.claim) == (
        "log(k, 2) <= log(n, 2) for n >= 2, k in [1, log(n, 2)] given k <= log(n, 2) + ln(n), k <= 2*log(n, 2), "
        "k < log(n, 2)"
    )
    others = statement.definitions[0].body, step.hints[0].relation.right, step.grid["n"][0]
    assert list(map(to_text, others)) == ["log(n, 2)", "log(k, 2)", "log(9, 2)"]


def test_a_link_is_read_in_its_own_scope(read):
    first, second = read("% verify: integer n >= 1; [2] for n >= 1\n\\[ 0 < \\sum_{0 \\le i < n} 1 \\le n \\]").steps
    assert to_text(first.printed.claim.relations[0].right) == "Sum(1, (i, 0, n - 1))"
    assert to_text(second.printed.claim.relations[0].left) == "Sum(1, (i, 0, ceil(n) - 1))"


def test_a_variable_of_one_link_is_not_taken_for_a_function(read):
    _, step = read("% verify: x > 0; [2] zeta > 0\n\\[ -x < 0 < \\zeta(x+1) \\]").steps
    assert to_text(step.printed.claim.relations[0]) == "0 < zeta*(x + 1)"


def test_a_general_mark_keeps_the_base_that_it_was_written_under(read):
    (step,) = read("% verify all: log base 2; read $M$ as log(8)\n% verify: log base 10\n\\[ M > \\log 8 \\]").steps
    assert to_text(step.printed.claim) == "log(8, 2) > log(8, 10)"


@pytest.mark.parametrize("clause", ["k <= log(9)", "let L = log(9)", "read $M$ as log(9)", r"given \log 9 > 1"])
def test_a_base_cannot_come_after_a_general_mark_with_a_plain_log(read, clause):
    statement = read(f"% verify all: {clause}\n% verify: log base 2\n\\[ 1 < 2 \\]")
    assert not statement.steps
    assert "state the base first" in statement.errors[0].message
