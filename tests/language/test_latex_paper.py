"""Whole papers: marks, displays, macros, input files and limits."""

import cProfile
import pstats

import pytest

from verify.errors import InputError
from verify.language.latex_reader import read_paper
from verify.language.printers.text import to_text

MARK = "% verify: x > 0\n"


@pytest.fixture
def read(tmp_path):
    """Saves a paper, with other files given by name, and reads it."""

    def save_and_read(text, **others):
        for name, content in {"paper": text, **others}.items():
            path = tmp_path / "paper" / (name if "." in name else f"{name}.tex")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_paper(tmp_path / "paper/paper.tex").statement

    return save_and_read


def claims(statement):
    assert not statement.errors
    return [to_text(step.printed.claim.relations[0]) for step in statement.steps]


def refusal(read, text, **others):
    try:
        return str(read(text, **others).errors[0])
    except InputError as error:
        return str(error)


@pytest.mark.parametrize(
    "display",
    [
        r"\[ x < 2x \le 3x \]",
        r"$$x < 2x \le 3x$$",
        r"\begin{equation*} x < 2x \le 3x \end{equation*}",
        r"\begin{equation}\begin{split} x &< 2x \\ &\le 3x \end{split}\end{equation}",
        r"\[\begin{aligned}[t] x &< 2x \\ &\le 3x. \end{aligned}\]",
        r"\begin{align} x &< 2x \\ \intertext{and so} &\le 3x \\ \end{align}",
        r"\begin{alignat*}{2} x &< 2x &\quad& \text{by (1)} \\ &\le 3x \end{alignat*}",
        r"\begin{gather} x < 2x \\ 2x \le 3x \end{gather}",
        r"\begin{multline} x < 2 \cdot \\ x \\ \le 3x \end{multline}",
        r"\begin{eqnarray*} x &<& 2x \\ &\le& 3x \end{eqnarray*}",
        "\\begin{subequations}\\label{all}\n\\begin{align} x &< 2x % < 9\n\\le 3x \\end{align}\\end{subequations}",
    ],
)
def test_each_kind_of_display(read, display):
    statement = read(f"{display}\nText $a$$b$.\n{MARK}{display}\n{display}")
    assert claims(statement) == ["x < 2*x", "2*x <= 3*x"]
    assert len(statement.unmarked) == 2


def test_steps_are_named_by_label_with_file_and_line(read):
    statement = read(
        MARK + "\\begin{align}\nx &< 2x \\nonumber\\\\\n&< 3x \\label{eq:a}\\\\\n&< 4x \\\\\n&< 5x\\label{eq-a}\n"
        "\\end{align}\n\\input{parts/one}",
        **{"parts/one": "\n" + MARK + "\\[ 0 < x \\]\n% verify: x > 0; by eq:a\n\\[ x < 3x \\label{último} \\]"},
    )
    assert [(step.id, step.file.rpartition("/")[2], step.line) for step in statement.steps] == [
        ("paper.eq_a_1", "paper.tex", 3),
        ("paper.eq_a_2", "paper.tex", 4),
        ("paper.line5", "paper.tex", 5),
        ("paper.eq_a_again1", "paper.tex", 6),
        ("paper.parts_one_line3", "one.tex", 3),
        ("paper.ultimo", "one.tex", 5),
    ]
    assert [hint.name for hint in statement.steps[-1].hints] == ["paper.eq_a_1", "paper.eq_a_2"]


def test_clauses(read):
    first, second, third = read(
        r"""
% verify all: integer k >= 2, y in (0, 1]; given y <= k; let L = ln(k)
% verify: x > 0, x + y <= 1; note "a; b"
% verify: [2] large k; given $x \le \frac1k$
\[ x \le 1 \le L \]
% verify: \theta \ge 0; erratum false "Too strong."; repair \theta \ge 0
\[ \theta > 0 \]"""
    ).steps
    assert to_text(first.printed.claim) == "x <= 1 for y in (0, 1], x > 0 given x + y <= 1"
    assert (first.notes, first.printed.large, second.printed.large) == (("a; b",), None, "k")
    assert [to_text(each) for each in second.printed.claim.hypotheses] == ["y <= k", "x + y <= 1", "x <= 1/k"]
    assert to_text(third.amended.claim) == "theta >= 0 for theta >= 0"


def test_bound_notation(read):
    statement = read(
        r"""\newcommand{\norm}[1]{\left\lVert #1 \right\rVert}
% verify all: read $\|\mathrm{Low}_d[f_0]\|_2$ as rho; read $h_{#1}(#2)$ as He(#1, #2); log base 2
% verify all: let a(n) = 1/n; let c(j, t) = t^j shown "\widetilde{f_{#2}}(#1)"
% verify: rho > 0, integer n >= 1; read $o(1)$ as 1/n; ignore $\text{as } n \to \infty$
\[ \norm{\operatorname{Low}_{d}[f_{0}]}_2^2 \le h_{n-1}(2\rho)^2 \le (1 + o(1)) \log n
   \le \sum_{i=1}^n a_i \widetilde{f_\rho}(i) \quad \text{as } n \to \infty \]"""
    )
    assert claims(statement)[::2] == [
        "rho^2 <= He(n - 1, 2*rho)^2",
        "(1 + 1/n)*log(n, 2) <= Sum(a(i)*c(i, rho), (i, 1, n))",
    ]
    assert "o(1) is read as 1/n." in statement.steps[1].notes
    assert "ignore" in statement.steps[2].notes[-1]


def test_cases_without_otherwise_are_separate_steps(read):
    display = r"\[ (-1)^n = \begin{cases} 1 & n \text{ even} \\ -1 & \text{if $n \ge 1$ is odd} \end{cases} \]"
    assert [to_text(step.printed.claim) for step in read(f"% verify: integer n\n{display}").steps] == [
        "(-1)^n = 1 for n even",
        "(-1)^n = -1 for n odd given n >= 1",
    ]


@pytest.mark.parametrize(
    ("preamble", "formula", "meaning"),
    [
        (r"\newcommand{\f}[2][2]{#1^{#2}}", r"\f{x} + \f[3]x", "2^x + 3^x"),
        (r"\newcommand*\c{1}\renewcommand{\c}{2}\providecommand{\c}{3}", r"\c", "2"),
        (r"\def\f#1#2{\frac{#2}{#1}}\def\g{\f2}", r"\g x", "x/2"),
        (r"\def\s{x+1}", r"2\s", "2*x + 1"),
        (r"\def\a{12}\def\b{x+1}", r"\frac\a\b", "12/(x + 1)"),
        (r"\DeclareMathOperator*{\erf}{erf}", r"\erf(x)", "erf(x)"),
        (r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}", r"\abs*{x\abs[\big]{x}x}", "abs(x*abs(x)*x)"),
        (r"\let\old\ln \renewcommand{\ln}{2\old}", r"\ln x", "2*ln(x)"),
        (r"\def\a{1}\let\b=\a\def\a{2}", r"\b", "1"),
        (r"\NewDocumentCommand{\sq}{m}{(#1)^2}", r"\sq{x+1}", "(x + 1)^2"),
        (r"\def\c{1} a {\def\c{2}} \begin{proof}\def\c{3}\end{proof}", r"\c", "1"),
        (r"\def\c{1}\begin{proof}\gdef\c{3}\end{proof}", r"\c", "3"),
        (r"\def\c{1}\iffalse\def\c{2}\ifx ab\else\fi\fi", r"\c", "1"),
        (r"\newif\iflong\longtrue\iflong\def\c{1}\else\def\c{2}\fi", r"\c", "1"),
        (r"\def\c{1}\newcommand{\set}[1]{\renewcommand{\c}{#1}}\set{5}", r"\c", "5"),
        (r"\def\c{1}\newcommand{\hide}[1]{}\hide{\def\c{2}}", r"\c", "1"),
        (r"\makeatletter\def\my@c{7}\def\c{\my@c}\makeatother \def\loop{\loop}\loop", r"\c", "7"),
    ],
)
def test_macros(read, preamble, formula, meaning):
    assert claims(read(f"{preamble}\n{MARK}\\[ {formula} > x \\]")) == [f"{meaning} > x"]


@pytest.mark.parametrize(
    "preamble",
    [
        r"\ifdefined\x\def\c{1}\else\def\c{2}\fi",
        r"\def\c{1}\AtBeginDocument{\def\c{2}}",
        r"\def\c{1}\ifthenelse{\equal{a}{b}}{\gdef\c{2}}{}",
        r"\def\c{1}\def\set{\ifx ab\def\c{2}\fi}\set",
        r"\def\c#1.{1}",
        r"\def\a{1}\edef\c{\a}\def\a{2}",
        r"\newcommand\c{1}\newcommand\c{2}",
    ],
)
def test_a_macro_whose_meaning_is_in_doubt_is_refused_until_it_is_bound(read, preamble):
    assert "paper.tex:3:4: `\\c` " in refusal(read, f"{preamble}\n{MARK}\\[ \\c > x \\]")
    assert claims(read(f"{preamble}\n% verify: x > 0; read $\\c$ as 2\n\\[ \\c > x \\]")) == ["2 > x"]


def test_displays_opened_by_macros(read):
    statement = read(
        r"\def\be{\begin{equation}}\def\ee{\end{equation}}\newcommand{\eq}[1]{\[#1\]}"
        r"\newenvironment{eqs}{\begin{align}}{\end{align}}"
        + "".join(f"\n{MARK}{each} {each}" for each in (r"\be x>0\ee", r"\eq{x>1}", r"\begin{eqs}x>2\end{eqs}"))
    )
    assert (claims(statement), len(statement.unmarked)) == (["x > 0", "x > 1", "x > 2"], 3)


def test_what_tex_skips_is_not_read(read):
    false = MARK + "\\[ x < 0 \\]\n"
    statement = read(
        f"\\begin{{verbatim}}\n{false}\\end{{verbatim}}\n\\begin{{comment}}\n{false}\\end{{comment}}\n"
        f"\\iffalse\n{false}\\fi\n% % verify: x > 0\n% \\[ x < 0 \\]\n"
        f"\\verb|\\[ $ %| 5\\% \\$ \\\\[2pt] \\url{{a%b$}}\n"
        f"% verify this by hand\n% verified: yes\n%%Verify : x > 0\n\n% why\n\\[ x > 0 \\]\n\\end{{document}}\n{false}"
    )
    assert (claims(statement), len(statement.unmarked)) == (["x > 0"], 0)
    assert [word.line for word in statement.authors_word] == [2, 6, 10, 23]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (MARK, ":1:10: a mark goes directly above a display"),
        (MARK + "Words.\n\\[ x > 0 \\]", "text comes first"),
        (MARK + "$x > 0$\n\\[ x > 0 \\]", "a formula in the text comes first"),
        (MARK + "% \\[ x > 1 \\]\n\\[ x > 0 \\]", "a commented-out display comes first"),
        (MARK + "\\iffalse \\[ x > 1 \\] \\fi \\[ x > 0 \\]", "text that TeX skips"),
        (MARK + "\\begin{verbatim}\\[ x > 0 \\]\\end{verbatim}", "verbatim"),
        ("\\[\n" + MARK + "x > 0 \\]", "a mark goes directly above"),
        (MARK + "\\[ x > 0\n% verify: large x\n\\]", ":3:1: a mark goes above its display"),
        ("% verfiy: x > 0\n\\[ x > 0 \\]", "looks like a mark"),
        ("% verify x > 0\n\\[ x > 0 \\]", "looks like a mark"),
        ("% verify-all: x > 0\n\\[ x > 0 \\]", "looks like a mark"),
        ("\\[ x > 0 \\] $$ 1 $$", "no display is marked, out of 2"),
        ("% verify: x > 0; lrage x\n\\[ x > 0 \\]", ":1:18: `lrage` is not a clause; did you mean `large`?"),
        ("% verify: x > 0, y > z\n\\[ x > 0 \\]", ":1:22: `z` is not declared"),
        ("% verify all: large k\n", "takes only"),
        ("% verify all: integer d >= 2\n% verify: d <= 9\n\\[ d > 1 \\]", "`for` to replace it, or `given`"),
        (MARK + "% verify: [2] large x\n\\[ x > 0 \\]", "has 1 relations"),
        ("% verify: x > 0; by nowhere\n\\[ x > 0 \\]", "no step or chain `nowhere`"),
        ("% verify: read $a+b$ as 1\n\\[ 1 > 0 \\]", "one factor"),
        ("% verify: read $f(#1)$ as 1\n\\[ 1 > 0 \\]", "the same arguments"),
        ("% verify: x > 0; read $a b$ as x\n\\[ a b^2 > 0 \\]", "two readings"),
        ("% verify: x > 0; let f(t) = 2*t\n\\[ f^{-1}(x) > 0 \\]", "`a power` and `an inverse or an iterate`"),
        ("% verify: x > 0; read $\\|f_i\\|$ as x\n\\[ \\sum_{i=1}^2 \\|f_i\\| > 0 \\]", "does not depend on it"),
        ("% verify: k > 0; let L = ln(k)\n\\[ \\sum_{k=1}^2 L > 0 \\]", "two readings"),
        (MARK + "\\[ x > 0\n\\end{document}", ":2:1: this display is never closed"),
        (MARK + "\\[ \\]", "holds no relation"),
        (MARK + "\\[ x >\n\t \\oops \\]", "paper.tex:3:3: `\\oops` is an unknown macro"),
        ("\\def\\a{\\a}\n" + MARK + "\\[ \\a \\]", ":3:4: `\\a` expands to more than"),
        ("\\def\\a#1{\\a{#1#1}}\n" + MARK + "\\[ \\a x \\]", "expands to more than"),
        ("\\def\\a{\\def\\b{}\\a}\\a", "expands to more than"),
        ("\\input{missing}", "there is no file `missing`"),
        ("\\input paper", "in a circle: paper.tex -> paper.tex"),
        ("x" * 5_000_001, "larger than"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals(read, text, message):
    assert message in refusal(read, text)


def test_a_macro_bomb(read):
    names = [f"\\m{letter}" for letter in "abcdefghijkl"]
    bomb = "".join(f"\\def{name}{{{inner * 10}}}" for name, inner in zip(names, [*names[1:], ""]))
    assert "expands to more than" in refusal(read, f"{bomb}\n{MARK}\\[ x > 0 \\ma \\]")


def test_input_files(read, tmp_path):
    others = {"own.sty": r"\newcommand{\two}{2}", "a/b": "\\input c\n", "c": MARK + r"\[ \two > x \]"}
    assert claims(read(r"\usepackage[x]{amsmath, own}\input{glyphtounicode}\include{a/b}", **others)) == ["2 > x"]
    assert [path.name for path in read_paper(tmp_path / "paper/paper.tex").files] == [
        "paper.tex",
        "own.sty",
        "b.tex",
        "c.tex",
    ]


def test_input_reads_nothing_outside_the_folder(read, tmp_path):
    (tmp_path / "outside.tex").write_text(MARK + r"\[ x > 0 \]")
    (tmp_path / "paper").mkdir()
    (tmp_path / "paper/link.tex").symlink_to(tmp_path / "outside.tex")
    (tmp_path / "paper/up").symlink_to(tmp_path)
    for name in ("../outside", "../absent", str(tmp_path / "outside"), "link", "up/outside", "a/../../outside"):
        for text in (f"\\input{{{name}}}", f"\\import{{}}{{{name}}}", f"{MARK}\\[ \\input{{{name}}} \\]"):
            assert "there is no file" in refusal(read, text)


def test_files_as_they_are_saved(read):
    plain = "% a remark\n% verify: theta >= 0, k > 1\n"
    plain += "\\begin{align}\n\\theta - 1 &\\le 2 \\cdot k\\\\\n&< 3k\n\\end{align}\n"
    accents = plain.replace("a remark", "Erdős, à côté")
    pasted = plain.replace("\\theta", "θ").replace("theta >=", "θ ≥").replace("\\le", "≤").replace("\\cdot", "·")
    saved = [plain.replace("\n", "\r\n"), plain.replace("\n", "\r"), "\ufeff" + plain, plain.replace(" ", "\t")]
    saved += [plain.rstrip(), accents, accents.encode("cp1250", "replace"), pasted.replace("-", "−")]
    saved += [plain.replace(" ", "\u00a0"), plain.replace("\n", "  \n")]
    assert [read(text) for text in saved] == [read(plain)] * len(saved)
    assert "save it as UTF-8" in refusal(read, plain.encode("utf-16"))


def test_the_cost_is_linear_in_the_number_of_displays(read):
    def calls(count):
        text = "".join(f"Words.\n{MARK}\\[ \\frac{{x}}{{{n + 2}}} < x \\label{{same}} \\]\n" for n in range(count))
        with cProfile.Profile() as profile:
            assert len(read(text).steps) == count
        return pstats.Stats(profile).total_calls

    assert calls(500) < 11 * calls(50)


@pytest.mark.parametrize(
    ("display", "message"),
    [
        (r"x &< 2x & 1 &< 2 \\ &< 3x & &< 3", "stands under one formula"),
        (r"x &< 2x, \quad 1 < 2 \\ &< 3x", "stands under one formula"),
        (r"x &< 2x & 1 &< 2 \\ &\quad + 1", "stands under one formula"),
        (r"x < 1 \wedge x < 2", "`min` and `and`"),
        (r"\mathbb{I}\{x < 1 \vee x > 2\} < 2", "`max` and `or`"),
        (r"x + x \wedge 1 < 2", "two readings"),
        (r"\ln x \wedge 1 < 2", "two readings"),
        (r"x \wedge 1 \vee 2 < 3", "two readings"),
        (r"2{x \wedge 1} < 3", "two readings"),
        (r"\sum_{t \in [0, 3]} t < x", "write the range"),
        (r"x < 2x \quad \text{for large $x$}", "two readings"),
        (r"x < 2x \quad \text{up to constants}", "two readings"),
        (r"x'' < 1", "read $x''$ as"),
        (r"x^* < 1", "read $x^{*}$ as"),
        (r"\sup_x x < 1", "ranges over a set"),
        (r"\max_{x > 0} x < 1", "ranges over a set"),
        (r"\operatorname{sign}(x) < 2", "let sign(x)"),
    ],
)
def test_a_doubtful_display_is_refused_with_advice(read, display, message):
    assert message in refusal(read, rf"{MARK}\begin{{align}} {display} \end{{align}}")


@pytest.mark.parametrize(
    "display",
    [
        r"1 &< 2 & x &< 2x \\ & & &< 3x",
        r"1 < 2, \quad x &< 2x \\ &< 3x && (\because x > 0)",
        r"1 &< 2 \\ \resizebox{\linewidth}{!}{$x < 2x < 3x$}",
    ],
)
def test_a_row_continues_the_formula_that_it_stands_under(read, display):
    assert claims(read(rf"{MARK}\begin{{align}} {display} \end{{align}}")) == ["1 < 2", "x < 2*x", "2*x < 3*x"]


@pytest.mark.parametrize("words", [r"\text{for $x$ large enough.}", r"\text{for all sufficiently large } x"])
def test_a_display_may_repeat_that_a_variable_is_large(read, words):
    (step,) = read(rf"{MARK}% verify: large x" + "\n" + rf"\[ 1 < x \quad {words} \]").steps
    assert step.printed.large == "x"
