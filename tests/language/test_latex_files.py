"""A paper's files and comments: what stops nothing, what is skipped, and what is never read."""

import json
import shutil

import pytest

import verify
from verify.cli import main
from verify.errors import InputError
from verify.language.latex_reader import read_paper
from verify.run.sources import read_sources

GOOD = "\n% verify: x > 0\n\\[ x < 2x \\]\n"
USES_K = "\n% verify: x > 0\n\\[ x < \\K x \\]\n"
K = r"\newcommand{\K}{2}"


@pytest.fixture
def save(tmp_path):
    """Saves paper/main.tex, with other files by their paths from there."""

    def save_all(text, others=()):
        for name, content in {"main.tex": text, **dict(others)}.items():
            (tmp_path / "paper" / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / "paper" / name).write_text(content, encoding="utf-8")
        return tmp_path / "paper/main.tex"

    return save_all


def outcome(path, root=None):
    """The number of steps, and the line of each error."""
    statement = read_paper(path, root).statement
    return len(statement.steps), sorted({error.line for error in statement.errors})


@pytest.mark.parametrize(
    "figure",
    [r"\input{loss.pgf}", r"\begin{figure}\input{loss}\end{figure}", r"\input{plots/loss}", r"\input{\out/a.pdf_tex}"],
)
@pytest.mark.parametrize("size", [0, 300_000, 6_000_000])
def test_a_missing_or_huge_figure_stops_nothing(save, figure, size):
    others = dict.fromkeys(["loss.pgf", "loss.tex", "plots/loss.tex"] if size else [], "{" * size)
    statement = read_paper(save(K + figure + USES_K, others)).statement
    assert (len(statement.steps), statement.errors) == (1, ())
    assert "is missing or large" in statement.notes[0]


def test_a_missing_file_is_an_error_and_may_have_changed_any_macro(save):
    assert outcome(save(K + r"\input{more}" + GOOD + USES_K)) == (1, [1, 6])
    assert outcome(save(r"\usepackage{../more}\providecommand{\K}{2}" + GOOD + USES_K)) == (1, [6])
    assert outcome(save(K + r"\def\load#1;{\input{#1}}\load more;" + GOOD + USES_K)) == (1, [6])


def test_the_physics_package_replaces_earlier_macros(save):
    assert outcome(save(r"\def\var{2}\usepackage{physics}" + GOOD + USES_K.replace(r"\K", r"\var"))) == (1, [6])


@pytest.mark.parametrize(
    "bad",
    [r"\[ \frac{x}{2 < x \]", r"\[ x < 2x", r"$$ x < 2x", r"\begin{align} x < 2x", r"\[ \def\K{0} x < 2x \]", "Words."],
)
def test_a_broken_display_costs_only_itself(save, bad):
    count, lines = outcome(save(f"{K}{USES_K}% verify: x > 0\n{bad}\n{USES_K}{USES_K}"))
    assert (count, len(lines)) == (3, 1)


@pytest.mark.parametrize(
    "trick", [r"\catcode`\x=13 \defx{0}", r'\mathcode`x="8000', r"\catcode`\|=0 |def|K{0}", r"\catcode60=\active"]
)
def test_a_changed_character_is_in_doubt_to_the_end_of_its_group(save, trick):
    assert outcome(save(rf"{K}\begingroup{trick}{USES_K}\endgroup{USES_K}")) == (1, [3])


def test_a_redefinition_after_an_undecided_endinput_is_in_doubt(save):
    others = {"more.tex": "\\ifdefined\\loaded\\endinput\\fi\n\\def\\K{2}"}
    assert outcome(save(r"\input{more}\input{more}" + USES_K, others)) == (1, [])
    assert outcome(save(r"\def\K{0}\input{more}" + GOOD + USES_K, others)) == (1, [6])


def test_a_style_that_is_misread_stops_nothing(save):
    others = {"own.cls": r"\ifoot[a]{b} \DeclareMathSymbol{\le}{3}{AMSa}{54} \catcode`\%=12 \def\a{"}
    assert outcome(save(r"\documentclass{own}" + K + USES_K.replace("<", r"\le"), others)) == (1, [])


@pytest.mark.parametrize(
    "comment",
    [
        "verify this with Bob",
        "Verify that x > 0 here",
        "verify by hand",
        "verify",
        "verified: yes",
        "verify later: x > 0",
    ],
)
def test_a_remark_that_starts_with_verify_stops_nothing(save, comment):
    assert outcome(save(f"% {comment}\nWords.{GOOD}")) == (1, [])


@pytest.mark.parametrize(
    "comment",
    [
        "verfiy: x > 0",
        "verify x > 0",
        "verify integer n >= 1",
        "verify; x in (0, 1)",
        "verify [2]: large x",
        "verify： x > 0",
    ],
)
def test_a_misspelt_mark_is_an_error_and_its_display_is_not_checked(save, comment):
    assert outcome(save(f"% {comment}{GOOD}{GOOD}")) == (1, [1])


def test_a_misspelt_general_mark_loses_no_hypothesis(save):
    statement = read_paper(save("% verify-all: x > 1\n% verify: y > 0\n\\[ y < x y \\]")).statement
    assert ([error.line for error in statement.errors], len(statement.steps)) == ([1], 1)


@pytest.mark.parametrize(
    ("text", "file", "reason"),
    [
        (rf"\iffalse{GOOD}\fi", "main.tex", "branch that TeX skips"),
        (rf"\iftrue\else{GOOD}\fi", "main.tex", "branch that TeX skips"),
        (r"\iffalse\input{part}\fi", "inner.tex", "branch that TeX skips"),
        (rf"\begin{{comment}}{GOOD}\end{{comment}}", "main.tex", "`comment` environment"),
        (rf"\excludecomment{{old}}\begin{{old}}{GOOD}\end{{old}}", "main.tex", "`old` environment"),
        (rf"\newenvironment{{old}}{{\comment}}{{}}\begin{{old}}{GOOD}\end{{old}}", "main.tex", "`old` environment"),
        (r"\includeonly{other}\include{part}", "inner.tex", r"`\includeonly`"),
        (rf"\newcommand{{\unused}}{{{GOOD}}}", "main.tex", "in a definition"),
        (rf"\newcommand{{\hide}}[1]{{}}\hide{{{GOOD}}}", "main.tex", "an argument"),
        (rf"\endinput{GOOD}", "main.tex", r"after `\endinput`"),
        (r"\input{end}" + GOOD, "main.tex", r"after `\end{document}`"),
        ("\n% verify the bound for x > 1", "main.tex", "taken for a remark"),
    ],
)
def test_each_skipped_mark_is_reported(save, text, file, reason):
    others = {"part.tex": r"\input{inner}", "inner.tex": GOOD, "end.tex": r"\end{document}"}
    statement = read_paper(save(GOOD[1:].replace("\\]\n", "\\]") + text, others)).statement
    (word,) = statement.authors_word
    assert (word.kind, word.file.rpartition("/")[2], word.line) == ("skipped", file, 2 + (file == "main.tex"))
    assert reason in word.text
    assert (len(statement.steps), statement.errors) == (1, ())


def test_the_root_is_the_git_repository_unless_it_is_given(save, tmp_path):
    path = save(r"\input{../macros}" + GOOD + USES_K, {"../macros.tex": K})
    assert (outcome(path), outcome(path, tmp_path)) == ((1, [1, 6]), (2, []))
    assert verify.check(path, jobs=1, root=tmp_path).exit_status == 0
    (tmp_path / ".git").mkdir()
    assert (outcome(path), outcome(path, path.parent)) == ((2, []), (1, [1, 6]))
    with pytest.raises(InputError, match="outside the root"):
        read_paper(path, tmp_path / ".git")


def test_papers_of_one_name_and_of_no_latin_name_are_told_apart(save):
    names = ["a/main.tex", "b/main.tex", "论文.tex", "статья.tex"]
    folder = save("", {**dict.fromkeys(names, r"\input{定义 一}" + GOOD), "定义 一.tex": K}).parent
    sources = read_sources([folder / name for name in names])
    assert [each.id for each in sources.statements] == ["a_main", "b_main", "paper_2", "paper"]
    assert [len(each.errors) for each in sources.statements] == [1, 1, 0, 0]


@pytest.mark.parametrize("start", [r"\input{../macros}", r"\input{../paper/own}", r"\input{../absent}\input{own}"])
def test_the_stored_copy_replays_without_the_paper(save, tmp_path, capsys, start):
    others = {"../macros.tex": K, "own.tex": K, "old.tex": GOOD, "big.pgf": "%" * 300_000}
    path = save(start + r"\input{big.pgf}\includeonly{}\include{old}" + USES_K, others)
    status = main(["check", str(path), "--root", str(tmp_path), "--out", str(tmp_path / "out"), "--jobs", "1"])
    shutil.rmtree(path.parent)
    capsys.readouterr()
    main(["replay", str(tmp_path / "out"), "--json", "--jobs", "1"])
    replayed = json.loads(capsys.readouterr().out)
    assert (replayed["verdict"], replayed["certificates"], status) == ("confirmed", 1, 2 * ("absent" in start))
