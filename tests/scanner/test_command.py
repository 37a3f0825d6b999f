"""`verify scan` on a small project: places, the terminal, the page, archives and marks."""

import io
import tarfile
import zipfile

import pytest

import verify
from verify.scanner import archives, record

MAIN = r"""\documentclass{article}
\newcommand{\atmost}{\le}
\begin{document}
\input{missing}
\input{parts/one}
\end{document}
"""
PART = r"""Let $\hat r > 0$.
\[ {a \]
\begin{align}
  (\hat r + 1)^2 &= \hat r^2 + 3 \hat r + 1 \\
    &\atmost \hat r^2 + 4 \hat r + 1 + \text{<b>} - \text{<b>}
\end{align}
"""


@pytest.fixture
def main(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/one.tex").write_text(PART.replace("\\[ {a \\]", ""))
    (tmp_path / "main.tex").write_text(MAIN)
    return tmp_path / "main.tex"


def places(links):
    return [(link["file"], link["line"], link["column"], link["outcome"]) for link in links]


EXPECTED = [("parts/one.tex", 4, 19, "suspect"), ("parts/one.tex", 5, 6, "proved")]


def test_each_link_has_its_place_and_a_missing_file_stops_nothing(cli, main):
    found = cli("scan", str(main), "--json", "--jobs", "1").json
    assert places(found["links"]) == EXPECTED
    assert (found["exit_status"], found["links"][1]["facts"][0]["line"]) == (1, 1)
    assert "missing" in found["notes"][0]


def test_the_summary_and_the_page(main, tmp_path):
    result = verify.scan(main, out=tmp_path / "out", jobs=1)
    assert "parts/one.tex:4:19: suspect" in result.summary
    assert result.summary.splitlines()[-1].startswith("2 links in 1 displays: 1 proved, 0 conditional, 1 suspect")
    page = (tmp_path / "out/index.html").read_text()
    assert "<math" in page
    assert "<b>" not in page
    assert main.read_text() == MAIN


def test_a_second_run_decides_nothing_again(cli, main, tmp_path, monkeypatch):
    words = ("scan", str(main), "--json", "--jobs", "1", "--out", str(tmp_path / "out"))
    cli(*words)
    main.write_text(MAIN.replace("\\begin{document}", "\\begin{document}\nA new line."))
    monkeypatch.setattr(record, "_decide_all", None)
    assert places(cli(*words).json["links"]) == EXPECTED


def test_a_mark_silences_a_link(tmp_path):
    (path := tmp_path / "p.tex").write_text('% verify: [1] assumed "looked at"\n\\[ (a + 1)^2 = a^2 + 3a + 1 \\]')
    result = verify.scan(path, jobs=1)
    assert (result.exit_status, result.links[0]["assumed"]) == (0, True)


@pytest.mark.parametrize(
    "display",
    [r"\[ \frac{\hat r}{1 + \hat r} \le \hat r \le R \]", r"\[ \sum_{k=1}^m 2 u_k = 2 \sum_{k=1}^m u_k \]"],
)
def test_a_ready_made_mark_passes_check(tmp_path, display):
    (path := tmp_path / "p.tex").write_text(display)
    path.write_text(verify.scan(path, jobs=1).links[0]["mark"] + "\n" + display)
    checked = verify.check(path, jobs=1)
    assert checked.problems == ()
    assert str(next(iter(checked.steps.values())).verdict) == "proved"


def pack(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as zipped:
            for name, text in files.items():
                zipped.writestr(name, text)
        return path
    with tarfile.open(path, "w:gz") as tar:
        for name, text in files.items():
            (member := tarfile.TarInfo(name)).size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return path


@pytest.mark.parametrize("name", ["paper.zip", "paper.tar.gz"])
def test_an_archive_is_read_past_a_broken_display(tmp_path, name):
    found = verify.scan(pack(tmp_path / name, {"main.tex": MAIN, "parts/one.tex": PART}), jobs=1)
    assert places(found.links)[-2:] == EXPECTED


@pytest.mark.parametrize(
    ("files", "reason"),
    [({"../main.tex": MAIN}, "outside"), ({"main.tex": MAIN * 20}, "at most"), ({"a.tex": "a"}, "documentclass")],
)
def test_a_bad_archive_is_refused(tmp_path, monkeypatch, files, reason):
    monkeypatch.setattr(archives, "MAX_SOURCE_BYTES", 1000)
    with pytest.raises(verify.InputError, match=reason), archives.opened(pack(tmp_path / "p.tar.gz", files), None):
        pass


def test_a_missing_paper_is_bad_input(tmp_path):
    with pytest.raises(verify.InputError):
        verify.scan(tmp_path / "none.tex")
