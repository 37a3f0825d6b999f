import random
import shutil
import subprocess

import pytest

from tests.language.trees import random_tree
from verify.errors import InputError
from verify.kernel.term.expr import Definition, Expr, num
from verify.language.notation import check_notation
from verify.language.parse import parse_definition, parse_expression
from verify.language.printers.latex import name_to_latex, to_latex


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("rho^0.996*(72*ln(k))^(d/2)", r"\rho^{0.996} (72 \ln k)^{d/2}"),
        ("ln(k)*d", r"\ln(k) d"),
        ("ln(k)^2", r"\ln^{2}(k)"),
        ("ln(k)^-1", r"(\ln k)^{-1}"),
        ("2*(1/2)", r"2 \cdot \frac{1}{2}"),
        ("k*2", r"k \cdot 2"),
        ("k - (-d)", "k - (-d)"),
        ("(-k)^2", "(-k)^{2}"),
        ("(k^2)^3", r"\left(k^{2}\right)^{3}"),
        ("(k!)!", "(k!)!"),
        ("Sum(i, (i, 0, d))*k", r"\left(\sum_{i=0}^{d} i\right) k"),
        ("Sum(i + k, (i, 0, d))", r"\sum_{i=0}^{d} (i + k)"),
        ("root(binomial(k, d), 4)", r"\sqrt[4]{\binom{k}{d}}"),
        ("Sum(e*E, (e, 0, e))", r"\sum_{e=0}^{e} e \mathrm{e}"),
    ],
)
def test_prints(text, latex):
    assert to_latex(parse_expression(text, ("rho", "k", "d"))) == latex


def test_different_names_look_different():
    names = ["x1", "x_1", "x_01", "x__1", "x_1_2", "pi", "Pi", "theta_k", "x_pi", "x_p", "ab", "a_b", "a_bc", "é"]
    assert len({*map(name_to_latex, names), r"\pi"}) == len(names) + 1


def test_different_trees_print_differently():
    rng, seen = random.Random(4), {}
    for _ in range(4000):
        tree = random_tree(rng, rng.choice((2, 3)), ("x", "d"))
        assert seen.setdefault(to_latex(tree).replace(" ", ""), tree) is tree


@pytest.mark.parametrize(
    ("shown", "text", "latex"),
    [
        (r"\widetilde{f_{#2}}(#1)", "f(k + 1, 2)", r"\widetilde{f_{2}}(k + 1)"),
        (r"#1\,#2", "f(k + 1, 2)", r"{(k + 1)}\,{2}"),
        ("g_#1(#2)", "f(k + 1, 2)", "g_{k + 1}(2)"),
        ("a+b(#1,#2)", "2*f(1, 2)", "2 (a+b(1,2))"),
        (r"\|g(#1,#2)\|^2", "f(1, 2)^3", r"\left(\|g(1,2)\|^2\right)^{3}"),
        ("2g(#1,#2)", "f(1, 2)^3", "(2g(1,2))^{3}"),
        (r"\mathrm{Low}_d(#1,#2)", "f(1, 2)^3", r"\mathrm{Low}_d(1,2)^{3}"),
        ("g(#1)", "f(1, 2)", r"\left.g(1)\right|_{y=2}"),
    ],
)
def test_a_notation_hides_no_argument_and_no_bracket(shown, text, latex):
    definitions = {"f": parse_definition("f", ["x", "y"], "x*y", latex=shown)}
    assert to_latex(parse_expression(text, ["k"], definitions)) == latex


@pytest.mark.parametrize(
    "latex",
    [
        *(r"\input{x}", r"\def\a{b}", r"\csname x\endcsname", "^^5cinput", r"\text{\input{x}}", r"\phantom{x}"),
        *("x$ y $", r"x\] y \[", r"x\)", "x}{", "{x", "x % y", "a & b", r"a \\ b", r"\end{align}", "x\\"),
        *(r"\left( x", r"{\left( x}\right)", r"\frac{x}", "x^", "x^a^b", "#2", "#", "θ", ""),
    ],
)
def test_a_notation_is_plain_mathematics(latex):
    with pytest.raises(InputError):
        check_notation(latex, 1)


def test_the_printer_vets_a_notation_itself():
    with pytest.raises(InputError):
        to_latex(Expr("call", (), Definition("f", (), 0, num(1), r"\input{x}")))


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_compiles_with_amsmath_and_amssymb(tmp_path):
    rng = random.Random(5)
    body = "\n".join(rf"\[{to_latex(random_tree(rng))}\]" for _ in range(300))
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}\n")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-interaction=nonstopmode", "-no-shell-escape", "all.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", check=False)
    assert done.returncode == 0, done.stdout[-1500:]
