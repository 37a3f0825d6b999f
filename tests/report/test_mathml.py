import re

import pytest

from verify.language.parse import parse_expression
from verify.language.printers.latex import to_latex
from verify.report.mathml import to_mathml


@pytest.mark.parametrize(
    "text",
    [
        "Sum(binomial(n, l)*x^l, (odd l, 1, n)) + Product(i, (i, 1, n))",
        "Integral(He(n, t)*normal_pdf(t), (t, -oo, x))",
        "Piecewise((1, x < 0), (abs(x), True))",
        "floor(x) + ceil(root(x, 4)) - erfc(x)/log(x, 2) + n!",
        "Derivative(sin(x)^2, x) + Coefficient(exp(z), (z, n)) + min(x, 1)",
    ],
)
def test_what_the_printer_writes_is_typeset(text):
    latex = to_latex(parse_expression(text, ("x", "n")))
    typeset = to_mathml(latex, text, display=True, breakable=True)
    assert typeset.startswith("<math")
    assert "\\" not in typeset


def test_markup_and_links_do_not_pass_through():
    assert "&lt;b&gt;" in to_mathml(r"\text{<b>}", "")
    assert "href" not in to_mathml(r"\href{page.html}{x}", "")


@pytest.mark.parametrize("latex", [r"\unknown x", r"\left( x", "x^"])
def test_what_cannot_be_typeset_is_shown_as_text(latex):
    assert to_mathml(latex, "a < b") == "<code>a &lt; b</code>"


def test_a_formula_is_cut_only_at_its_outermost_operators():
    pieces = re.findall(r"<math>(.*?)</math>", to_mathml(r"-a + (b - c)^{2} - \frac{1+x}{2}", "", breakable=True))
    assert [re.sub("<.*?>", "", piece) for piece in pieces] == ["−a", "+(b−c)2", "−1+x2"]


@pytest.mark.parametrize(("latex", "sign"), [(r"\bigl\{x > 1\bigr\}", "{"), (r"\Big\|x\Big\|", "‖")])
def test_a_bracket_of_a_chosen_size_is_typeset(latex, sign):
    assert f">{sign}</mo>" in to_mathml(latex, "plain")
