import re
import shutil
import subprocess

import pytest

from verify.report import tex
from verify.report.appendix import render_latex
from verify.report.view import View

needs_tex = pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is not on PATH")


def compile_cleanly(folder, name):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", name]
    run = subprocess.run(command, cwd=folder, capture_output=True, timeout=180)
    log = (folder / name).with_suffix(".log").read_text(errors="replace")
    assert run.returncode == 0, log[-2000:]
    assert not re.findall(r"Overfull.*|Missing character.*", log)
    return log


@needs_tex
def test_the_standalone_document_compiles_within_its_margins(folder):
    assert "(1 page" in compile_cleanly(folder, "standalone.tex")


@needs_tex
def test_narrow_columns_long_formulas_every_macro_and_every_character(record, steps, tmp_path):
    statement = record["statements"][0]
    statement["name"] = statement["title"]
    steps["positive"]["printed"]["hypotheses"].append(steps["wide"]["printed"]["formula"])
    steps["slip"]["place"] = "[x] " + "9" * 300
    record["left_out"] = ["".join(map(chr, [*range(0x250), *range(0x391, 0x3D8), *range(0x2010, 0x2270)]))]
    files = render_latex(View(record))
    for name, text in files.items():
        assert text.isascii()
        (tmp_path / name).write_text(text)
    keys = re.findall(r"^\\verifydefine\{(.*?)\}", files["macros.tex"], re.M)
    uses = "".join(rf"\setbox0=\hbox{{\verifyvalue{{{key}}} $\verifyvalue{{{key}}}$}}" + "\n" for key in keys)
    preamble = r"\documentclass[twocolumn]{article}\usepackage{amsmath,amssymb,booktabs}\input{macros}"
    (tmp_path / "paper.tex").write_text(
        preamble + r"\begin{document}" + uses + r"\input{appendix}\input{tables}\end{document}"
    )
    compile_cleanly(tmp_path, "paper.tex")


def test_macros_hold_the_records_numbers(files, steps):
    assert steps["growth"]["threshold"] == "21"
    assert r"\verifydefine{lemma1.growth.threshold.value}{\ensuremath{21}}" in files["macros.tex"]
    assert r"\verifydefine{lemma1.slip.witness}" in files["macros.tex"]


def test_a_step_that_was_only_sampled_is_named(record, steps):
    assert "Only checked" not in render_latex(View(record))["appendix.tex"]
    steps["wide"].update(verdict="checked", final="checked", place="display 9")
    assert "Only checked at points, and not proved: Lemma 1, display 9." in render_latex(View(record))["appendix.tex"]


def test_the_bibtex_entry_balances_and_invents_nobody(record):
    record["files"] = ["odd}name{{.proof"]
    entry = render_latex(View(record))["verify.bib"]
    assert entry.count("{") == entry.count("}")
    assert re.findall(r"^  (\w+) =", entry, re.M) == ["key", "title", "howpublished", "note", "digest"]
    assert record["digest"] in entry


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("50% & #1_a", r"50\% \& \#1\_a"),
        ("a-b --- c", "a-b -{}-{}- c"),
        ("Erdős", r"Erd{\H{o}}s"),
        ("Erdo\u030bs", r"Erd{\H{o}}s"),
        ("θ", r"\ensuremath{{\theta}}"),
        (r"\input", r"\ensuremath{{\backslash}}input"),
        ("漢", "{[}U+6F22{]}"),
    ],
)
def test_text_stays_text(text, latex):
    assert tex.escape(text) == latex


@needs_tex
def test_a_file_of_many_claims_fits_the_page(record, steps, tmp_path):
    claim = steps["positive"]
    for number in range(500):
        bound = {"text": f"x < {number + 2}", "latex": f"x < {number + 2}"}
        version = {**claim["printed"], "hypotheses": [bound]}
        record["statements"][0]["steps"].append({**claim, "id": f"lemma1.more{number}", "printed": version})
    for name, text in render_latex(View(record)).items():
        (tmp_path / name).write_text(text)
    compile_cleanly(tmp_path, "standalone.tex")
