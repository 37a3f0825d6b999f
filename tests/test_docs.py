"""The manual names what the code holds."""

import re
from fnmatch import fnmatch
from pathlib import Path

import pytest

from verify.kernel.rules import RULES
from verify.run.sources import read_sources

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SORTS = (ROOT / "docs" / "sorts.md").read_text(encoding="utf-8")
TRUSTED = {
    name for page in (ROOT / "docs").glob("trust*.md") for name in re.findall(r"`([^`]+)`", page.read_text("utf-8"))
}


def test_the_trust_page_names_every_rule():
    assert set(RULES) <= TRUSTED


def test_the_papers_page_names_every_cited_fact():
    cited = {name for name, step in read_sources().steps.items() if step.role == "cited"}
    assert cited
    assert cited <= set(re.findall(r"`([^`]+)`", (ROOT / "docs" / "paper.md").read_text(encoding="utf-8")))


def test_the_trust_page_names_every_file_of_the_kernel():
    kernel = ROOT / "verify" / "kernel"
    names = [path.relative_to(kernel).with_suffix("").as_posix() for path in kernel.rglob("[a-z]*.py")]
    assert [name for name in names if not any(fnmatch(name, pattern) for pattern in TRUSTED)] == []


def test_every_link_leads_to_a_file():
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\(([\w./]+\.\w+)", page.read_text("utf-8"))]
    assert links
    assert [(page.name, link) for page, link in links if not (page.parent / link).exists()] == []


def test_ci_runs_the_readmes_test_command():
    (command,) = re.findall(r"^ +(python3 .*pytest.*)$", PAGES[0].read_text(encoding="utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text(encoding="utf-8")


def _examples(heading):
    """The cells of each row of the table under a heading of the prover's page, without their backticks."""
    section = (ROOT / "docs" / "prover.md").read_text(encoding="utf-8").split(f"## {heading}\n")[1].split("##")[0]
    return [line.replace("`", "")[2:-2].split(" | ") for line in section.splitlines() if line.startswith("| ")][1:]


def _prove(cli, claim, ranges):
    return cli("prove", claim, *(f"--for={each}" for each in ranges.split("; ")), "--json").json


@pytest.mark.parametrize("row", _examples("What it proves"), ids=lambda row: row[0])
def test_the_provers_examples_are_proved(cli, row):
    assert _prove(cli, *row[1:3])["verdict"] == "proved"


@pytest.mark.parametrize(("claim", "ranges", "verdict", "witness"), _examples("What it refutes"))
def test_the_provers_examples_get_their_witnesses(cli, claim, ranges, verdict, witness):
    answer = _prove(cli, claim, ranges)
    assert (answer["verdict"], answer["witness"]) == (verdict, dict([witness.split(" = ")]))


@pytest.mark.parametrize(
    "row", re.findall(r"(?m)^\| `(.*)` \| `(.*)` \| `?(.*?)`? ?\| (proved|refuted) \|$", SORTS), ids=lambda row: row[0]
)
def test_the_examples_beyond_numbers_get_their_verdicts(cli, row):
    claim, declared, assumed, verdict = row
    answer = cli("prove", claim, f"--for={declared}", *[f"--assume={assumed}"] * bool(assumed), "--json").json
    assert answer["verdict"] == verdict


def test_the_proof_file_about_sequences_passes(cli, tmp_path):
    (path := tmp_path / "spread.proof").write_text(SORTS.split("```proof\n")[1].split("```")[0])
    assert not cli("check", str(path), "--out", str(tmp_path / "out"), "--jobs", "1", "--json").json["problems"]
