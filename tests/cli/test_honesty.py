"""No command says more than was established."""

import json
from dataclasses import replace
from importlib import metadata

import pytest

from verify.cli import main
from verify.run.pipeline import Settings, run
from verify.run.provenance import own_version
from verify.run.sources import read_sources

BEYOND_FLOATS = 'lemma 1 "Thin"\nfor x > 0\nclaim a: x >= 0\ngiven x <= 1e-400\ngiven sin(1/x) >= 0.9999999'


def test_few_float_samples_are_shown_and_fail_only_the_paper(tmp_path, capsys):
    (file := tmp_path / "lemma1.proof").write_text(BEYOND_FLOATS)
    assert main(["check", str(file), "--jobs", "1"]) == 0
    assert "1 step with a real variable got under 1,000" in " ".join(capsys.readouterr().out.split())
    paper = replace(read_sources([file]), is_paper=True)
    assert run(paper, paper.statements, Settings(jobs=1)).record["exit_status"] == 3


def test_thresholds_gives_no_verdict_on_steps_that_it_did_not_check(tmp_path, capsys):
    lines = ['lemma 1 "Half true"', "for x > 0", "claim a: x > 2", "large x", "claim b: x < 1"]
    (file := tmp_path / "lemma1.proof").write_text("\n".join([*lines, "step c: x > 3", "large x", "step d: x < 0"]))
    main(["thresholds", "--file", str(file), "--jobs", "1"])
    verdicts = [line for line in capsys.readouterr().out.splitlines() if "proved" in line or "holds" in line]
    assert [line.split()[:2] for line in verdicts] == [["step", "a"], ["step", "c"]]


def test_a_latex_paper_is_told_by_its_relations(tmp_path, capsys):
    (file := tmp_path / "paper.tex").write_text("% verify: x > 0\n\\[ x < 2x < 1 \\]")
    assert main(["show", "paper", "--file", str(file), "--jobs", "1"]) == 1
    printed = capsys.readouterr().out
    assert "Of the 2 marked relations in paper.tex, 1 is proved and 1 is refuted." in printed
    assert "printed proof" not in printed


@pytest.mark.parametrize("start", ["x >= exp(40000)", "integer x >= exp(40000)", "integer x >= 10^3000"])
def test_a_threshold_past_2000_digits_is_an_expression_and_not_least(start, capsys):
    assert main(["threshold", "x >= 5", "--in", "x", "--for", start, "--json"]) == 0
    answer = json.loads(capsys.readouterr().out)
    assert (answer["threshold"][:4], answer["least"]) == ("exp(", False)


def test_a_checkout_knows_its_version_without_being_installed(monkeypatch, capsys):
    monkeypatch.delattr(metadata, "version")
    assert own_version()[0].isdigit()
    assert main(["--version"]) == 0
    assert capsys.readouterr().out == f"verify {own_version()}\n"
