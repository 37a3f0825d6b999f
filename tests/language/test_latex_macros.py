r"""Our idea of a macro agrees with TeX's, or is in doubt.

Each case ends with the display `x > \KZ`. The tables say what pdflatex prints there, and a last test asks it.
"""

import re
import shutil
import subprocess
from itertools import product
from string import ascii_lowercase

import pytest

from verify.errors import InputError
from verify.language.latex_reader import read_paper
from verify.language.latex_reader.tex.document import Document, MarkedDisplay
from verify.language.latex_reader.tex.expansion import DOUBTED
from verify.language.latex_reader.tex.tokens import spell
from verify.language.printers.text import to_text

PACKAGES = r"\usepackage{amsmath,etoolbox,ifthen,import}"
DISPLAY = "\n% verify: x > 9\n\\[ x > \\KZ. \\]\n"

# A preamble, and after `|` a part of the body. Each prints 1.
FOLLOWED = r"""
\newif\ifaZ \unless\ifaZ \def\KZ{1}\else\def\KZ{2}\fi
\newif\ifaZ \aZtrue \unless\ifaZ \def\KZ{2}\else\def\KZ{1}\fi
\newif\ifaZ {\aZtrue} \ifaZ \def\KZ{2}\else\def\KZ{1}\fi
\newif\ifaZ {\global\aZtrue} \ifaZ \def\KZ{1}\else\def\KZ{2}\fi
\newif\ifaZ \let\ifaZ\iftrue \ifaZ \def\KZ{1}\else\def\KZ{2}\fi
\newif\ifaZ \def\KZ{1} \iffalse \ifaZ{a}\else\fi \def\KZ{2} \fi
\def\hideZ{\iffalse} \def\KZ{1} \hideZ \def\KZ{2} \fi
\def\KZ{2} | \begin{quote}\global\long\def\KZ{1}a\end{quote}
\def\KZ{2} {\protected\global\long\def\KZ{1}}
\def\KZ{2}\def\aZ{1} {\global\let\KZ=\aZ}
\def\KZ{2}\def\setZ{\def\KZ{1}} {\global\setZ}
\def\KZ{2} {\global\expandafter\def\csname KZ\endcsname{1}}
\def\KZ{1} | $\def\KZ{2}$ \(\def\KZ{3}\) $$\def\KZ{4}$$ \[\def\KZ{5}\] $a$$\def\KZ{6}$
\def\KZ{1} | $a \mbox{$b$} \def\KZ{2}$
\def\KZ{1}\def\mZ{$} | \mZ \def\KZ{2} a\mZ
\def\KZ{2} | $\gdef\KZ{1}$
\def\KZ{1} | \textbf{\def\KZ{2}a} \begingroup\def\KZ{3}\endgroup \bgroup\def\KZ{4}\egroup
\def\KZ{2}\csdef{KZ}{1}
\def\KZ{2}{\csgdef{KZ}{1}}
\def\KZ{2}\@namedef{KZ}{1}
\def\KZ{2}\def\nameZ{K}\expandafter\renewcommand\csname\nameZ Z\endcsname{1}
\def\KZ{2}\newcommand{\setZ}[2]{\expandafter\def\csname#1Z\endcsname{#2}}\setZ{K}{1}
\def\KZ{2}\newcommand{\applyZ}[2]{#1{#2}{1}}\applyZ\renewcommand\KZ
\def\KZ{2}\let\aZ\def \aZ\KZ{1}
\def\KZ{2}\newcommand{\nowZ}[1]{#1}\nowZ{\def\KZ{1}}
\def\KZ{1}\newenvironment{eZ}{\def\KZ{2}}{} | \begin{eZ}a\end{eZ}
\def\KZ{2}\newenvironment{eZ}{}{\gdef\KZ{1}} | \begin{eZ}a\end{eZ}
\def\KZ{2}\newcommand{\eZ}{\gdef\KZ{1}} | \begin{eZ}a\end{eZ}
\def\KZ{2}\newenvironment{eZ}{\def\KZ{1}}{} | \eZ
\DeclareRobustCommand\aZ{1}\let\KZ\aZ\renewcommand\aZ{2}
\DeclareRobustCommand\aZ{1}\NewCommandCopy\KZ\aZ\DeclareRobustCommand\aZ{2}
\def\aZ{\@ifstar{1}{2}}\def\KZ{\aZ*}
\def\aZ{\@ifstar{2}{1}}\def\KZ{\aZ}
\let\KZ\relax\providecommand\KZ{1}
\providecommand\KZ{1}\providecommand\KZ{2}
\NewDocumentCommand\KZ{}{2}\RenewDocumentCommand\KZ{}{1}
{\xdef\KZ{1}}
\def\KZ{1} | \section*{\KZ} \textbf{\KZ} $\hat{\KZ} \subseteq \KZ$ \string\def\KZ
\def\KZ{2} {\global\relax\def\KZ{1}}
\def\KZ{1} \let\aZ\iffalse \iffalse\aZ\fi \def\KZ{2}\fi
\def\KZ{1} \long\def\hideZ#1\stopZ{} \hideZ \def\KZ{2} \stopZ
\def\KZ{2}\csletcs{KZ}{relax}\def\KZ{1}
\def\KZ{2} ^^5cdef\^^4bZ{1}
\def\KZ{1} | \begin{itemize}\item[\KZ] a \item[{$[a]$}] \def\aZ{}\end{itemize} \noindent[0, 1) {\def\KZ{2}}
\def\KZ{1}\title{\KZ}\author{\textbf{\KZ}}
\def\KZ{2}\newenvironment{restatableZ}{}{} | \begin{restatableZ}\def\KZ{1} a\\ \global\let\KZ\KZ\end{restatableZ}
\def\KZ{1} | \begin{tabular}{l}\def\KZ{2}a\tabularnewline\global\let\KZ\KZ\end{tabular}
"""

# Each prints 1 too, for a reason that is not followed.
DOUBTED_CASES = r"""
\title{a\gdef\KZ{1}}\author{b} | \def\KZ{2}\maketitle
\def\KZ{1} | \trivlist\item[\def\KZ{2}a] b\endtrivlist
\def\KZ{1}\def\aZ{\item[\def\KZ{2}a]} | \trivlist\aZ b\endtrivlist
\def\KZ{1} | \section[\gdef\KZ{2}a]{b}
\def\KZ{1} | \index{\gdef\KZ{2}}
\def\KZ{2} | \preto\[{\def\KZ{1}}
\def\KZ{2}\appto\appendix{\def\KZ{1}} | \appendix
\def\KZ{2}\patchcmd\appendix{\par}{\par\def\KZ{1}}{}{} | \appendix
\newboolean{strongZ} \def\KZ{1} \ifstrongZ \def\KZ{2}\fi
\newbool{aZ} \def\KZ{1} \ifaZ{}{}\def\KZ{2}\fi
\def\KZ{1} \if@twocolumn{\relax}\def\KZ{2}\fi
\def\KZ{1}\NewDocumentCommand\aZ{o}{\begingroup}\NewDocumentCommand\bZ{o}{\endgroup} | \aZ\def\KZ{2}\bZ
\def\KZ{1}\NewDocumentCommand\aZ{o}{\begingroup} | \aZ\def\KZ{2}\endgroup
\def\KZ{1} | \begingroup\def\KZ{2}\csname endgroup\endcsname
\toks8={\def\KZ{1}}\def\KZ{2}\the\toks8\relax
\def\KZ{2}\def\aZ{\KZ}\expandafter\def\aZ{1}
\newif\ifaZ \setboolean{aZ}{true} \ifaZ \def\KZ{1}\else\def\KZ{2}\fi
\newif\ifaZ \booltrue{aZ} \ifaZ \def\KZ{1}\else\def\KZ{2}\fi
\newif\ifaZ \csname aZtrue\endcsname \ifaZ \def\KZ{1}\else\def\KZ{2}\fi
\newif\ifaZ \ifnum1=1 \aZtrue\fi \ifaZ \def\KZ{1}\else\def\KZ{2}\fi
\newboolean{aZ} \def\KZ{1} \ifthenelse{\boolean{aZ}}{\def\KZ{2}}{}
\newtoggle{aZ} \toggletrue{aZ} \def\KZ{2} \iftoggle{aZ}{\def\KZ{1}}{}
\def\KZ{1}\def\setZ{\def\KZ{2}} \ifnum1=2 \expandafter\setZ\fi
\def\KZ{2}\def\setZ{\def\KZ{1}} \ifnum1=1 \expandafter\@firstofone\else\expandafter\@gobble\fi\setZ
\def\KZ{1} \ifnum1=2 \expandafter\@firstofone\else\expandafter\@gobble\fi{\def\KZ{2}}
\def\KZ{1}\def\setZ{\def\KZ{2}} \@gobble\setZ
\def\KZ{2} \ifnum1=2 \begingroup\fi \def\KZ{1} \ifnum1=2 \endgroup\fi
\def\KZ{2} \ifcase1 \or\def\KZ{1}\else\def\KZ{3}\fi
\def\KZ{2} \ifnum1=1 \def\setZ{\def\KZ{1}}\else\def\setZ{}\fi \setZ
\def\KZ{} \appto\KZ{1}
\def\KZ{} \preto{\KZ}{1}
\def\KZ{} {\gappto\KZ{1}}
\def\KZ{} | $\gappto\KZ{1}$
\def\KZ{} \csappto{KZ}{1}
\def\KZ{} {\g@addto@macro\KZ{1}}
\def\KZ{} \apptocmd{\KZ}{1}{}{}
\def\KZ{2} \patchcmd{\KZ}{2}{1}{}{}
\def\KZ{2}\def\setZ{} \appto\setZ{\def\KZ{1}} \def\KZ{3} \setZ
\def\KZ{2}\def\aZ{1} \cslet{KZ}\aZ
\def\KZ{2}\def\aZ{1} \letcs\KZ{aZ}
\def\KZ{2} {\csxdef{KZ}{1}}
\def\KZ{2} \undef\KZ \providecommand\KZ{1}
\csedef{KZ}{1} \providecommand\KZ{2}
\def\KZ{2} \chardef\KZ=`1
\def\KZ{2} \protected@edef\KZ{1}
\def\aZ{1} \edef\KZ{\aZ} \def\aZ{2}
\def\aZ{1} \expandafter\def\expandafter\KZ\expandafter{\aZ} \def\aZ{2}
\def\KZ{2}\def\aZ{1} \expandafter\let\expandafter\KZ\csname aZ\endcsname
\def\KZ{2}\def\aZ{1} \expandafter\let\csname KZ\expandafter\endcsname\csname aZ\endcsname
\def\KZ{2}\def\setZ{\def\KZ{1}} \csname setZ\endcsname
\def\KZ{2}\def\setZ{\def\KZ{1}} \csuse{setZ}
\def\KZ{2} \edef\setZ{\noexpand\def\noexpand\KZ{1}} \setZ
\def\KZ{2} \@for\aZ:=K\do{\expandafter\def\csname\aZ Z\endcsname{1}}
\def\KZ{2} \def\setZ#1{\csdef{#1Z}{1}} \forcsvlist\setZ{K}
\def\KZ{2} \def\setZ#1;{\def#1{1}} \setZ\KZ;
\def\KZ{2} \def\setZ#1{\@ifundefined{bZ}{\@namedef{#1}{1}}{}} \setZ{KZ}
\def\KZ{2} \def\aZ#1{\ifx\aZ#1\else\csdef{#1Z}{1}\expandafter\aZ\fi} \aZ JK\aZ
\def\KZ{2} \NewDocumentCommand\setZ{o}{\def\KZ{1}} \setZ
\def\KZ{2} \NewDocumentEnvironment{eZ}{}{\gdef\KZ{1}}{} \def\KZ{3} | \begin{eZ}a\end{eZ}
\def\KZ{2} \ExplSyntaxOn \cs_set:Npn \KZ {1} \ExplSyntaxOff
\def\KZ{2} \ExplSyntaxOn \tl_set:cn {KZ} {1} \ExplSyntaxOff
\def\KZ{1}\def\setZ{\def\KZ{2}} \ifthenelse{1=2}\setZ\relax
\def\KZ{1} | $\ifthenelse{1=2}{\gdef\KZ{2}}{}$
\def\KZ{2} \renewcommand*\do[1]{\csdef{#1Z}{1}} \docsvlist{K}
\def\KZ{2} \ExplSyntaxOn \NewDocumentCommand\setZ{}{\tl_set:Nn\KZ{1}} \ExplSyntaxOff \def\KZ{3} \setZ
\newcounter{aZ}\stepcounter{aZ} \edef\KZ{\theaZ} \def\theaZ{2}
\def\KZ{2} \AtBeginDocument{\setZ} \def\setZ{\def\KZ{1}}
\AtBeginDocument{\def\KZ{1}} \def\KZ{2}
\def\setZ{\def\KZ{1}} \AtBeginDocument\setZ \def\KZ{2}
\def\setZ{\def\KZ{1}} \AtEndPreamble{\setZ} \def\KZ{2}
\AddToHook{begindocument}[aZ]{\def\KZ{1}} \def\KZ{2}
\AtBeginEnvironment{quote}{\gdef\KZ{1}} | \def\KZ{2} \begin{quote}a\end{quote}
| \everydisplay\expandafter{\the\everydisplay\def\KZ{1}} \def\KZ{2}
| \everymath={\gdef\KZ{1}} \def\KZ{2} $a$
\renewcommand{\labelitemi}{\gdef\KZ{1}} \def\KZ{2} | \begin{itemize}\item a\end{itemize}
\DeclareRobustCommand\aZ{2} \let\KZ\aZ \DeclareRobustCommand\aZ{1}
\newcommand\aZ[1][]{2} \let\KZ\aZ \renewcommand\aZ[1][]{1}
\NewDocumentCommand\aZ{}{2} \let\bZ\aZ \let\KZ\bZ \RenewDocumentCommand\aZ{}{1}
"""

# Each is a project of its own, with the text of its main file first.
START, BEGIN, END = r"\documentclass{article}" + PACKAGES, r"\begin{document}", DISPLAY + r"\end{document}"
ONE, TWO = r"\def\KZ{1}", r"\def\KZ{2}"
PART = r"\documentclass[../main]{subfiles}\gdef\KZ{3}\begin{document}%s\end{document}" + "\n" + r"\gdef\KZ{4}"
PROJECTS = {
    "class": (
        r"\documentclass{own}\providecommand\KZ{2}" + BEGIN + END,
        {"own.cls": r"\LoadClass{base}", "base.cls": r"\LoadClass{article}\RequirePackage{own}", "own.sty": ONE},
    ),
    "package once": (START + r"\usepackage{own}" + ONE + r"\usepackage{own}" + BEGIN + END, {"own.sty": TWO}),
    "includeonly": (
        START + r"\includeonly{a, c}" + BEGIN + r"\include{a}\include{b}" + END,
        {"a.tex": ONE, "b.tex": TWO},
    ),
    "import": (
        START + BEGIN + r"\import{a/}{b}" + END,
        {"a/b.tex": r"\subimport{c}{d}", "a/c/d.tex": r"\input{e}", "a/e.tex": ONE, "e.tex": TWO, "c/d.tex": TWO},
    ),
    "after import": (
        START + BEGIN + r"\import{a/}{b}\input{e}" + END,
        {"a/b.tex": r"\input{e}", "a/e.tex": TWO, "e.tex": ONE},
    ),
    "subfile": (
        START + r"\usepackage{subfiles}" + BEGIN + r"\subfile{a/b}" + END,
        {"a/b.tex": PART % r"\input{e}\def\KZ{5}", "a/e.tex": r"\gdef\KZ{1}", "e.tex": r"\gdef\KZ{2}"},
    ),
    "part as main": (
        r"\documentclass[whole]{subfiles}\providecommand\KZ{2}" + BEGIN + END,
        {"whole.tex": START + r"\usepackage{subfiles}" + ONE + BEGIN + "\n" + TWO + r"\end{document}"},
    ),
    "endinput": (
        START + r"\def\dir{a}\input{\dir/b}" + BEGIN + END,
        {"a/b.tex": rf"\iftrue\endinput\fi{ONE}" + f"\n{TWO}"},
    ),
    "brackets": (
        START + TWO + r"\def\({\left(}\def\){\right)}" + BEGIN + r"$\(a\right)$" + ONE + r"$\left(a\)$" + END,
        {},
    ),
    "url": (START + r"\usepackage{hyperref}" + TWO + BEGIN + r"\nolinkurl{a%20b}" + ONE + END, {}),
    "table": (START + TWO + BEGIN + r"\begin{table}" + ONE + r"a\\" + DISPLAY + r"\end{table}\end{document}", {}),
    "cell": (
        START + ONE + BEGIN + r"\begin{tabular}{lp{5cm}}" + TWO + "&" + DISPLAY + r"\end{tabular}\end{document}",
        {},
    ),
}

# A preamble, the right side of a display that then prints 1, and what the refusal names.
ORIGINAL = r"\let\oldleft\left \let\oldright\right "
CHANGED_SIGNS = [
    (r'\DeclareMathSymbol{+}{\mathord}{operators}{"31}', "+", r"\DeclareMathSymbol"),
    (r"{\DeclareMathSymbol2\mathord{operators}{`1}}", "2", r"\DeclareMathSymbol"),
    (r"\mathcode`+=49 ", "+", r"\mathcode"),
    (r'\mathcode"32=\mathcode`1', "2", r"\mathcode"),
    (r"{\global\mathcode'62=49 }", "2", r"\mathcode"),
    (r"\count9=50 \mathcode\count9=49 ", "2", r"\mathcode"),
    (r"\def\recode#1;{\mathcode`2=#1 }\recode49;", "2", r"\recode"),
    (r"\renewcommand\left[1]{1}\renewcommand\right[1]{}", r"\left(\right)", r"\renewcommand"),
    (r"\renewcommand\left[2]{}\renewcommand\right[1]{}", r"\left(21\right)", r"\renewcommand"),
    (r"\def\one{1}\let\nonumber\one", r"\nonumber", r"\let"),
    (r"\def\qed{1}", r"\qed", r"\def"),
    (r"\renewcommand\eqref[1]{#1}", r"\eqref{1}", r"\renewcommand"),
    (r"\ifnum1=1 \def\quad{1}\fi", r"\quad", r"\def"),
    (r"\def\displaystyle{}\appto\displaystyle{1}", r"\displaystyle", r"\appto"),
    (r"\def\set#1;{\def#1{1}}\set\quad;", r"\quad", r"\set"),
    (r"\let\close\] \def\]{1\close}", "", r"\def"),
]
# After each of these, the reader takes the side as it is written.
SAME_SIGNS = [
    (
        ORIGINAL + r"\def\left{\mathopen{}\mathclose\bgroup\oldleft}\def\right{\aftergroup\egroup\oldright}",
        r"\left(1\right)",
    ),
    (r"\let\left\mleft \let\right\mright", r"\left(1\right)"),
    (r"\def\eqref#1{equation~\ref{#1}} \renewcommand\qed{\hfill$\square$}", r"1\eqref{a}\qed"),
    (r"\let\oldlabel\label \renewcommand\label[1]{\oldlabel{#1}}", r"1\label{a}"),
    (r"\DeclareMathSymbol{1}{\mathalpha}{letters}{`1}", "1"),
    (r"\let\close\] \def\]{\close\vspace{-2mm}} \everydisplay{\abovedisplayskip=3pt plus 1pt}", "1"),
]
# A preamble, the right side of a display, and how it is read.
ARGUMENTS = [
    (r"\def\n{\ensuremath{2+3}}", r"1^\n", "1^2 + 3"),
    ("\\def\\n{%\n\\ensuremath{2+3}}", r"\sqrt\n", "sqrt(2) + 3"),
    (r"\def\n{\ensuremath{2+3}}", r"1^{\n}", "1^(2 + 3)"),
    (r"\newcommand\p[1][2]{1^#1}", r"\p[{2+3}]", "1^2 + 3"),
    (r"\newcommand\p[1][2]{1^#1}", r"\p[{2+3}+{4}]", "1^(2 + 3) + 4"),
    (r"\newcommand\p[1][{2+3}]{1^#1}", r"\p", "1^2 + 3"),
    (r"\def\p#1\q{1^#1}", r"\p{2+3}\q", "1^2 + 3"),
    (r"\def\n{2+3}", r"1\vphantom\n", "1"),
    (r"\def\gap{2ex}", r"1\vspace*\gap", "1"),
    (r"\usepackage{color}\definecolor{ex}{gray}{0}\def\mine{ex}", r"\color\mine 1", "1"),
    (r"\def\n{\text{$2+3$}}", r"1^\n", "1^(2 + 3)"),
    (r"\def\m{\scalebox{0.75}[1]{$-$}}", r"2\m1", "2 - 1"),
    ("", r"\smash[t]{1}", "1"),
    (r"\usepackage{mathtools}", r"\begin{multlined}[t][2ex] 1 \end{multlined}", "1"),
]
# After each of these, `\KZ` prints 1. They need a paper each, since their packages may not be installed.
WITH_PACKAGES = [
    r"\usepackage{tikz}\usetikzlibrary{math}\def\KZ{2}\tikzmath{\aZ=3; \KZ=1;}",
    r"\usepackage{fp}\def\KZ{2}\FPeval{KZ}{1}",
    "\\usepackage{comment}\\specialcomment{full}{}{}\\def\\KZ{2} | \\begin{full}\n\\def\\KZ{1}\n\\end{full}",
]


def with_side(preamble, side):
    return f"{START}\\pagestyle{{empty}}\n{preamble}\n{BEGIN}\n% verify: x > 9\n\\[ x > {side} \\]\n\\end{{document}}"


def cases(table):
    return table.strip().splitlines()


def paper(*lines):
    """One paper with all the cases. Each has its own names, in place of `Z`."""
    suffixes = map("".join, product(ascii_lowercase, repeat=2))
    parts = [(line.partition("|")[0], line.partition("|")[2] + DISPLAY) for line in lines]
    parts = [[text.replace("Z", f"Z{suffix}") for text in part] for part, suffix in zip(parts, suffixes)]
    preambles, bodies = map("\n".join, zip(*parts))
    return f"{START}\\makeatletter\n{preambles}\n{BEGIN}\n{bodies}\\end{{document}}"


def save(folder, text, others=()):
    for name, content in {"main.tex": text, **dict(others)}.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return folder / "main.tex"


def ours(path):
    found = [each for each in Document(path) if isinstance(each, MarkedDisplay | InputError)]
    return [str(each) if isinstance(each, InputError) else spell(each.tokens)[3:-1].strip() for each in found]


def printed(path):
    """The digits after each `>`, from pdflatex's list of what is on its pages."""
    command = ["pdflatex", "-draftmode", "-halt-on-error", "-jobname=main", r"\showoutput\input{main.tex}"]
    done = subprocess.run(command, cwd=path.parent, capture_output=True, text=True, stdin=subprocess.DEVNULL)
    assert done.returncode == 0, done.stdout[-2000:]
    signs = re.findall(r"(?m)^\.+\\O[TM].*/10 (.)$", (path.parent / "main.log").read_text())
    return re.findall(r"x>(\d*)", "".join(signs))


@pytest.mark.parametrize("line", cases(FOLLOWED))
def test_what_is_common_is_followed(tmp_path, line):
    assert ours(save(tmp_path, paper(line))) == ["1"]


@pytest.mark.parametrize("line", cases(DOUBTED_CASES))
def test_the_rest_is_in_doubt_with_its_cause_and_line(tmp_path, line):
    (found,) = ours(save(tmp_path, paper(line)))
    assert re.match(rf"\{DOUBTED}\\KZaa .*`.+` on line \d of main.tex", found)


@pytest.mark.parametrize("elsewhere", [False, True])
@pytest.mark.parametrize(("preamble", "side", "cause"), [*CHANGED_SIGNS, (r"\everydisplay{-}", "1", r"\everydisplay")])
def test_a_sign_that_may_print_something_else_is_refused(tmp_path, preamble, side, cause, elsewhere):
    is_plain = cause in (r"\DeclareMathSymbol", r"\renewcommand", r"\def")
    text = with_side((r"\usepackage{own}" if is_plain else r"\input{own}") if elsewhere else preamble, side)
    statement = read_paper(save(tmp_path, text, {"own.sty": preamble, "own.tex": preamble})).statement
    assert not statement.steps
    assert f"may be changed by `{cause}` on line" in statement.errors[0].message


@pytest.mark.parametrize(("preamble", "side"), SAME_SIGNS)
def test_a_change_of_looks_costs_nothing(tmp_path, preamble, side):
    assert ours(save(tmp_path, with_side(preamble, side + "."))) == [side]


STORED = [
    (r"\usepackage{apxproof}", r"\begin{toappendix}@\end{toappendix}"),
    (r"\usepackage{apxproof}\newtheoremrep{lemma}{Lemma}", r"\begin{lemmarep}a\end{lemmarep}\begin{proof}@\end{proof}"),
    (r"\usepackage{afterpage}", r"a\afterpage{@}"),
    (r"\usepackage{environ}\NewEnviron{later}{\global\let\kept\BODY}", r"\begin{later}@\end{later}"),
    ("", r"\AtEndDocument{@}"),
]


@pytest.mark.parametrize(("preamble", "body"), STORED)
def test_a_stored_display_is_refused_if_its_macro_changes_later(tmp_path, preamble, body):
    def read(after):
        start = START + preamble + r"\def\KZ{\aZ}\def\aZ{1}" + BEGIN
        return ours(save(tmp_path, start + body.replace("@", DISPLAY) + after + "\n\\end{document}"))

    [refusal] = read(r"\def\aZ{2}")
    assert r"stored, and `\aZ` may have another meaning" in refusal
    assert read(r"\def\other{2}") == ["1"]


def test_a_definition_in_the_body_still_holds_when_the_paper_ends(tmp_path):
    body = ONE + r"\begin{proof}" + DISPLAY + r"\end{proof}\end{document}% the end"
    assert ours(save(tmp_path, START + r"\usepackage{apxproof}" + BEGIN + body)) == ["1"]


def test_a_stored_display_keeps_the_definitions_that_are_stored_with_it(tmp_path):
    body = r"\begin{proof}" + ONE + DISPLAY + r"\end{proof}\def\KZ{3}"
    assert ours(save(tmp_path, START + r"\usepackage{apxproof}" + TWO + BEGIN + body + "\n\\end{document}")) == ["1"]


def test_a_definition_that_is_moved_to_the_appendix_outlasts_its_environment(tmp_path):
    moved = "".join(r"\begin{toappendix}" + each + r"\end{toappendix}" for each in (ONE, DISPLAY))
    [found] = ours(save(tmp_path, START + r"\usepackage{apxproof}" + TWO + BEGIN + moved + "\n\\end{document}"))
    assert found.startswith(DOUBTED)


def test_an_environment_that_prints_its_body_at_once_stores_nothing(tmp_path):
    preamble = r"\usepackage{environ}\NewEnviron{now}{\textit{Note.} \BODY}" + ONE
    body = r"\begin{now}" + DISPLAY + r"\end{now}" + TWO
    assert ours(save(tmp_path, START + preamble + BEGIN + body + "\n\\end{document}")) == ["1"]


@pytest.mark.parametrize(("preamble", "side", "read"), ARGUMENTS)
def test_a_command_takes_the_argument_that_tex_gives_it(tmp_path, preamble, side, read):
    (step,) = read_paper(save(tmp_path, with_side(preamble, side))).statement.steps
    assert to_text(step.claims[0].relations[0].right) == read


@pytest.mark.parametrize(
    ("side", "reason"),
    [
        (r"\left(\!\!\binom{3}{2}\!\!\right)", "multiset"),
        (r"\left(\!{{3}\choose2}\!\right)", "multiset"),
        (r"1\mathbin{\scalebox{1}[-1]{$\wedge$}}2", "mirrors a sign"),
    ],
)
def test_a_sign_that_is_drawn_from_others_is_refused(tmp_path, side, reason):
    statement = read_paper(save(tmp_path, with_side("", side))).statement
    assert not statement.steps
    assert reason in statement.errors[0].message


@pytest.mark.parametrize("line", WITH_PACKAGES)
def test_a_package_s_own_way_to_define_a_macro_puts_it_in_doubt(tmp_path, line):
    (found,) = ours(save(tmp_path, paper(line)))
    assert found.startswith(rf"{DOUBTED}\KZaa may be changed")


@pytest.mark.parametrize(
    ("package", "name"), [("amsmath", r"\log"), ("mathtools", r"\frac"), ("braket", r"\set"), ("commath", r"\abs")]
)
def test_a_package_may_overwrite_a_macro_when_it_is_first_loaded(tmp_path, package, name):
    load, define = rf"\usepackage{{{package}}}", rf"\def{name}{{1}}"
    rest = BEGIN + END.replace(r"\KZ", name)
    assert ours(save(tmp_path, define + load + rest))[0].startswith(rf"{DOUBTED}{name} may be changed by `\usepackage`")
    assert ours(save(tmp_path, load + define + load + rest)) == ["1"]


def test_a_class_may_restyle_a_command_but_not_recode_a_character(tmp_path):
    own = r'\DeclareMathSymbol{\Gamma}{\mathalpha}{letters}{"00}\DeclareMathSymbol{+}{\mathord}{operators}{"31}'
    (found,) = ours(save(tmp_path, with_side(r"\LoadClass{own}", r"\Gamma+."), {"own.cls": own}))
    assert found.startswith(rf"\Gamma{DOUBTED}+ may be changed by `\DeclareMathSymbol`")


def test_a_pasted_character_has_the_meaning_that_the_paper_gives_it(tmp_path):
    preamble = r"\newunicodechar{×}{+}\DeclareUnicodeCharacter{2212}{/}\newunicodechar{θ}{θ}"
    assert ours(save(tmp_path, with_side(preamble, "1×2−θ."))) == ["1+2/θ"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize(("preamble", "side", "cause"), CHANGED_SIGNS)
def test_pdflatex_prints_the_changed_signs(tmp_path, preamble, side, cause):
    assert printed(save(tmp_path, with_side(preamble, side))) == ["1"]


@pytest.mark.parametrize("name", PROJECTS)
def test_files_are_read_as_tex_reads_them(tmp_path, name):
    assert ours(save(tmp_path, *PROJECTS[name])) == ["1"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("name", ["tables", *PROJECTS])
def test_pdflatex_prints_what_the_cases_say(tmp_path, name):
    lines = cases(FOLLOWED) + cases(DOUBTED_CASES)
    path = save(tmp_path, paper(*lines)) if name == "tables" else save(tmp_path, *PROJECTS[name])
    assert printed(path) == ["1"] * (len(lines) if name == "tables" else 1)
