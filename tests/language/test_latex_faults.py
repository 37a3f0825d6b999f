"""A fault in a paper costs only the steps that it could change."""

import pytest

from verify.language.latex_reader import read_paper
from verify.language.printers.text import to_text

GOOD = "% verify: x > 0\n\\[ x < 2x \\label{good} \\]\n"


@pytest.fixture
def read(tmp_path):
    def save_and_read(text):
        (tmp_path / "paper.tex").write_text(text)
        return read_paper(tmp_path / "paper.tex").statement

    return save_and_read


def kept(statement):
    return [to_text(step.printed.claim.relations[0]) if step.printed else step.words for step in statement.steps]


def lines(statement):
    return [error.line for error in statement.errors]


@pytest.mark.parametrize(
    ("bad", "blamed"),
    [
        ("% verify: x > 0\n\\[ 1/2x < x \\]", [4]),
        ("% verify: x > 0\n\\[ \\oops < x < 2x < 1/2x \\]", [4, 4]),
        ("% verify: x > 0\n\\[ x < \\oops < 2x \\]", [4]),
        ("% verify: x real\n\\[ x^2 > 0, \\quad x \\approx 0 \\]", [4]),
        ("% verify: x > 0\n\\[ (x < 1 \\]", [4]),
        ("% verify: x > 0; lrage x\n\\[ x > 1 \\]", [3]),
        ("% verify: x > 0; [2] given y > 0\n\\[ 0 < x < 1 \\]", [3]),
        ("% verify: x > 0; given y > 0\n\\[ 0 < x < 1 \\]", [3]),
        ('% verify: x > 0; [1] assumed "a"; [2] assumed "b"\n\\[ x > 1 \\implies 1 < x < x^2 \\]', [4]),
    ],
)
def test_a_bad_display_costs_only_itself(read, bad, blamed):
    statement = read(f"{GOOD}{bad}\n% verify: y > 0\n\\[ y < 3y \\]")
    assert (kept(statement), lines(statement)) == (["x < 2*x", "y < 3*y"], blamed)


@pytest.mark.parametrize(
    "clause", ["given x >= 1 +", "let e = 1 +", "read $\\Phi(#1)$ as 0", "log base b", "for x > z"]
)
def test_no_display_is_checked_without_a_general_mark_that_governs_it(read, clause):
    statement = read(f"{GOOD}% verify all: {clause}\n% verify: x > 0\n\\[ x \\le x^2 \\]\n% verify:\n\\[ 1/2e < 1 \\]")
    assert (kept(statement), lines(statement)) == (["x < 2*x"], [3, 5, 7])
    assert "not checked, since the `% verify all:` on line 3" in statement.errors[1].message
    assert "two readings" in statement.errors[2].message


def test_a_step_falls_with_what_it_rests_on_and_not_with_a_hint(read):
    statement = read(
        r"""% verify: x > 0; rests on second
\[ x < 5x \]
% verify: x > 0
\[ 1/2x < x \label{lost} \]
% verify: x > 0; rests on lost
\[ x < 3x \label{second} \]
% verify: x > 0; by lost
\[ x < 4x \]"""
    )
    assert (kept(statement), sorted(lines(statement))) == (["x < 4*x"], [1, 4, 5, 7])
    assert statement.steps[0].hints == ()


@pytest.mark.parametrize(
    ("mark", "display", "steps", "faults"),
    [
        ('[1] assumed "Markov"', r"\Pr[X > x] \le 1/x < 2/x", [r"\Pr[X>x]\le1/x", "1/x < 2/x"], 0),
        ('[1] assumed "a"', r"\text{OPT} \le x < 2x", [r"\mathrm{OPT}\le x", "x < 2*x"], 0),
        ('[2] assumed "a"', r"x < 2x \lesssim 3x < 4x", ["x < 2*x", r"2x\lesssim3x", "3*x < 4*x"], 0),
        ('[1] assumed "a"', r"x < \|v\| < 2x < 3x", [r"x<\|v\|", "2*x < 3*x"], 1),
        ('assumed "a"', r"A \implies B", [r"A \implies B"], 0),
        ('[1] assumed "a"', r"p(x) < p(x+1) < p(x+2)", ["p(x)<p(x+1)"], 2),
    ],
)
def test_an_assumed_link_need_not_be_readable(read, mark, display, steps, faults):
    statement = read(f"% verify: x > 0, p > 0; {mark}\n\\[ {display} \\]")
    assert len(statement.errors) == faults
    assert kept(statement) == (steps if faults < 2 else [])
    assert all(step.assumed for step in statement.steps if step.printed is None)


def test_nothing_rests_on_a_chain_that_lost_a_link(read):
    chain = '% verify: x > 0; [1] assumed "a"\n\\[ x < \\|v\\| < 2x < 3x \\label{chain} \\]\n'
    statement = read(chain + "% verify: x > 0; rests on chain\n\\[ x < 9x \\]")
    assert (len(statement.steps), lines(statement)) == (2, [2, 3])


def test_a_link_follows_the_one_whose_right_side_it_starts_from(read):
    steps = read("% verify: x > 0\n\\[ x < 3x > 2x, \\quad 2x < 4x < 5x \\label{a} \\]").steps
    assert [step.follows for step in steps] == [None, "paper.a_1", None, "paper.a_3"]


def test_a_hint_passes_over_the_links_of_a_chain_that_are_not_read(read):
    chain = '% verify: x > 0; [1] assumed "a"\n\\[ \\|v\\| < 2x < 3x \\label{chain} \\]\n'
    statement = read(chain + "% verify: x > 0; by chain\n\\[ x < 9x \\]")
    assert ([hint.name for hint in statement.steps[-1].hints], statement.errors) == (["paper.chain_2"], ())


def test_each_read_and_ignore_is_on_the_authors_word(read):
    statement = read(
        "% verify all: read $\\Pr[A]$  as 0\n\n% verify: x > 0; ignore $\\text{a.s.}$\n\\[ \\Pr[A] < x \\text{a.s.} \\]"
    )
    assert [(word.kind, word.file, word.line, word.text) for word in statement.authors_word] == [
        ("read", statement.file, 1, r"read $\Pr[A]$ as 0"),
        ("ignore", statement.file, 3, r"ignore $\text{a.s.}$"),
    ]


def test_a_reminder_with_a_colon_is_listed_and_a_stray_mark_is_an_error(read):
    statement = read(f"% Verify: is this right?\nText.\n% verify: x > 0\nText.\n{GOOD}")
    assert (lines(statement), [word.line for word in statement.authors_word]) == ([3], [1])
