import json
import shutil
import subprocess
import sys

import pytest

from verify.run import sources
from verify.run.replay import replay

CERTIFICATES = "certificates/lemma1.json"


@pytest.fixture
def copy(reports, tmp_path):
    return shutil.copytree(reports, tmp_path / "moved")


def edit_json(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


def assert_rejected(folder, reason):
    result = replay(folder, jobs=1)
    assert (result["verdict"], result["exit_status"]) == ("rejected", 1)
    assert reason in " ".join(result["problems"])


def test_replay_confirms_a_moved_run_with_the_search_out_of_reach(copy, request):
    script = "import sys; sys.modules['verify.search'] = None; from verify.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "replay", copy, "--json"]
    result = json.loads(subprocess.run(command, cwd=request.config.rootpath, capture_output=True, check=True).stdout)
    assert result["verdict"] == "confirmed"
    assert result["digest"] == json.loads((copy / "report.json").read_text())["digest"]


@pytest.mark.parametrize("name", [CERTIFICATES, "evidence.json", "proofs/lemma1.proof"])
def test_a_missing_file(copy, name):
    (copy / name).unlink()
    assert_rejected(copy, name)


@pytest.mark.parametrize("name", [CERTIFICATES, "evidence.json", "report.json"])
def test_a_truncated_file(copy, name):
    (copy / name).write_bytes((copy / name).read_bytes()[:-20])
    assert_rejected(copy, f"{name} is damaged")


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda data: data.pop("lemma1.bound"), "lacks"),
        (lambda data: data.update({"lemma1.bound": None}), "replays as"),
        (lambda data: data.update({"lemma1.bound": data["lemma1.2"]}), "another claim"),
        (lambda data: data["lemma1.bound"].update(nodes=[]), "damaged"),
        (lambda data: data["lemma1.bound"].update(proof=None), "refused"),
        (lambda data: data["lemma1.eventually"].update(kind="proof"), "refused"),
        (lambda data: data["lemma1.eventually"].update(below=None), "replays as"),
    ],
)
def test_a_changed_certificate(copy, change, reason):
    edit_json(copy / CERTIFICATES, change)
    assert_rejected(copy, reason)


@pytest.mark.parametrize(
    ("change", "where"),
    [
        (lambda steps: steps[1].update(verdict="proved"), "[lemma1.1].verdict"),
        (lambda steps: steps[1].update(witness={"n": "2"}), "witness.n"),
        (lambda steps: steps[3].update(threshold="10"), "threshold"),
        (lambda steps: steps[0]["printed"]["formula"].update(latex="1 = 2"), "formula.latex"),
        (lambda steps: steps[0]["printed"]["grid"].update(points=10**6), "grid.points"),
        (lambda steps: steps.pop(), "steps"),
    ],
)
def test_a_changed_record(copy, change, where):
    edit_json(copy / "report.json", lambda record: change(record["statements"][0]["steps"]))
    assert_rejected(copy, where)


def test_a_changed_claim_in_the_copy(copy):
    path = copy / "proofs/lemma1.proof"
    path.write_text(path.read_text().replace("bound: n^2 + 1", "bound: n^2 + 2"))
    assert_rejected(copy, "another claim")


def test_a_record_cannot_name_files_outside_its_copy(copy):
    edit_json(copy / "report.json", lambda record: record.update(files=["../../lemma1.proof"]))
    assert_rejected(copy, "does not list")


def test_the_papers_copy_must_match_the_installed_files(cli, lemma, tmp_path, monkeypatch):
    installed = shutil.copy(lemma, tmp_path)
    for module in (sources, sys.modules[replay.__module__]):
        monkeypatch.setattr(module, "paper_files", lambda: [tmp_path / lemma.name])
    monkeypatch.setattr("verify.run.pipeline._extras", dict)
    assert cli("all", "--out", tmp_path / "out").status == 0
    assert "confirmed" in cli("replay", tmp_path / "out").out
    with open(installed, "a") as file:
        file.write("# a later edit\n")
    assert_rejected(tmp_path / "out", "differs from the installed")


def test_a_latex_paper_replays_with_its_inputs(cli, tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/one.tex").write_text("% verify: x >= 0\n\\[ x \\le x + 1 \\]\n")
    (tmp_path / "paper.tex").write_text("\\begin{document}\n\\input{parts/one}\n\\end{document}\n")
    assert cli("check", tmp_path / "paper.tex", "--out", tmp_path / "out").status == 0
    shutil.rmtree(tmp_path / "parts")
    assert replay(tmp_path / "out", jobs=1)["steps"] == {"proved": 1}
