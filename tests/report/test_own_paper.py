"""What an author sees of their own LaTeX."""

import re

import pytest

from verify import check
from verify.report import terminal
from verify.report.files import render_reports

PAPER = r"""\[ y = 1 \]
% verify: x > 0
\[ (x - 1)^2 = x^2 + 2x + 1 \]
% verify: x > 0; [2] add x < 1/2
\[ x < 2x < 1 \]
\[ z = 2 \]
"""


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    (paper := tmp_path_factory.mktemp("own") / "paper.tex").write_text(PAPER)
    return check(paper, jobs=1).data


def test_the_finding_comes_first_with_its_source_and_a_proved_edit(own, capsys):
    terminal.print_summary(own)
    output = capsys.readouterr().out
    parts = ["paper.tex:3:", PAPER.splitlines()[2], "Fails at x =", "(x - 1)^2 = x^2 - 2*x + 1", "lines 1, 6"]
    assert sorted(parts, key=output.index) == parts
    index = render_reports(own)["index.html"]
    assert all(part in index for part in ("paper.tex, line 3", PAPER.splitlines()[2], "x^{2} - 2 x + 1", "lines 1, 6"))


def test_no_edit_is_sought_for_a_line_that_its_author_amends(own):
    suggested = ["suggestion" in step["printed"] for step in own["statements"][0]["steps"]]
    assert suggested == [True, False, False]


def test_the_appendix_has_a_row_for_each_reading(own):
    rows = [line for line in render_reports(own)["appendix.tex"].splitlines() if line.startswith(r"\verifyrow{}")]
    assert [re.search(r"\}\{(proved|refuted)", row)[1] for row in rows] == ["refuted", "proved", "refuted", "proved"]


def test_the_authors_word_is_listed_with_its_line_wherever_a_reader_starts(tmp_path, capsys):
    mark = r"% verify: read $\Pr[A]$ as 0; ignore $\text{a.s.}$"
    (paper := tmp_path / "a.tex").write_text(
        f"{mark}\n\\[ \\Pr[A] < 1 \\text{{a.s.}} \\]\n\\iffalse\n% verify: x > 0\n\\fi\n"
    )
    terminal.print_summary(record := check(paper, jobs=1).data)
    files = render_reports(record)
    for text in (capsys.readouterr().out, files["index.html"], files["appendix.tex"]):
        assert (text.count("a.tex:1"), text.count("a.tex:4")) == (2, 1)


def test_the_papers_page_lists_a_finding_once_and_says_what_was_not_read(own):
    files = render_reports(own)
    assert "lines 1, 6" in files["paper.html"]
    assert "<dt>Errata" not in files["paper.html"]
    assert all("no inline formula" in files[name] for name in ("index.html", "paper.html", "appendix.tex"))
