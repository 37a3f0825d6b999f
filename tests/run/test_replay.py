import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from verify.run.earlier_format import _changes
from verify.run.folder import MANIFEST
from verify.run.provenance import claims_and_verdicts, fingerprint
from verify.run.store import STORE

CERTIFICATES = "certificates/lemma1.json"


@pytest.fixture
def copy(reports, tmp_path):
    return shutil.copytree(reports, tmp_path / "moved")


@pytest.fixture
def old(released, tmp_path):
    return shutil.copytree(released, tmp_path / "old")


def with_crlf(folder):
    for path in filter(Path.is_file, folder.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))


def edit_json(path, change):
    data = json.loads(path.read_text())
    change(data)
    path.write_text(json.dumps(data))


@pytest.fixture
def replay(cli):
    return lambda folder: cli("replay", folder, "--jobs", 1, "--json").json


@pytest.fixture
def assert_rejected(replay):
    def check(folder, reason):
        result = replay(folder)
        assert (result["verdict"], result["exit_status"]) == ("rejected", 1)
        assert reason in " ".join(result["problems"])

    return check


def test_replay_confirms_a_moved_run_with_the_search_out_of_reach(copy, request):
    script = "import sys; sys.modules['verify.search'] = None; from verify.cli import main; sys.exit(main())"
    command = [sys.executable, "-c", script, "replay", copy, "--json"]
    result = json.loads(subprocess.run(command, cwd=request.config.rootpath, capture_output=True, check=True).stdout)
    assert result["verdict"] == "confirmed"
    assert result["digest"] == json.loads((copy / "report.json").read_text())["digest"]


@pytest.mark.parametrize("name", [CERTIFICATES, "evidence.json", "proofs/lemma1.proof"])
def test_a_missing_file(assert_rejected, copy, name):
    (copy / name).unlink()
    assert_rejected(copy, name)


@pytest.mark.parametrize("name", [CERTIFICATES, "evidence.json", "report.json"])
def test_a_truncated_file(assert_rejected, copy, name):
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
def test_a_changed_certificate(assert_rejected, copy, change, reason):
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
def test_a_changed_record(assert_rejected, copy, change, where):
    edit_json(copy / "report.json", lambda record: change(record["statements"][0]["steps"]))
    assert_rejected(copy, where)


def test_a_changed_claim_in_the_copy(assert_rejected, copy):
    path = copy / "proofs/lemma1.proof"
    path.write_text(path.read_text().replace("bound: n^2 + 1", "bound: n^2 + 2"))
    assert_rejected(copy, "another claim")


def test_a_record_cannot_name_files_outside_its_copy(assert_rejected, copy):
    edit_json(copy / "report.json", lambda record: record.update(files=["../../lemma1.proof"]))
    assert_rejected(copy, "does not list")


def test_the_papers_copy_must_match_the_installed_files(assert_rejected, cli, lemma, tmp_path, monkeypatch):
    installed = shutil.copy(lemma, tmp_path)
    for module in ("sources", "replay"):
        monkeypatch.setattr(f"verify.run.{module}.paper_files", lambda: [tmp_path / lemma.name])
    monkeypatch.setattr("verify.paper.studies.STUDIES", {})
    monkeypatch.setattr("verify.paper.studies.CURVES", {})
    assert cli("all", "--out", tmp_path / "out").status == 0
    with_crlf(tmp_path / "out")
    assert cli("replay", tmp_path / "out").out.split()[:2] == ["verdict", "confirmed"]
    with open(installed, "a") as file:
        file.write("# a later edit\n")
    assert_rejected(tmp_path / "out", "differs from the installed")


@pytest.mark.parametrize(
    "command", [r"\input{parts/one}", r"\input{HOME/parts/../parts/one}", r"\import{HOME/parts/}{one}"]
)
def test_a_latex_paper_replays_elsewhere_with_its_inputs(cli, replay, tmp_path, command):
    (tmp_path / "parts").mkdir()
    (tmp_path / "parts/one.tex").write_text("% verify: x >= 0\n\\[ x \\le x + 1 \\]\n")
    (tmp_path / "paper.tex").write_text(command.replace("HOME", tmp_path.as_posix()))
    assert cli("check", tmp_path / "paper.tex", "--out", tmp_path / "out").status == 0
    (tmp_path / "parts/one.tex").write_text("% verify: x >= 0\n\\[ x \\le x - 1 \\]\n")
    assert replay((tmp_path / "out").rename(tmp_path / "moved"))["steps"] == {"proved": 1}


@pytest.mark.parametrize("which", ["copy", "old"])
def test_edited_reports_are_named_and_line_ends_are_no_edit(cli, replay, which, request):
    with_crlf(folder := request.getfixturevalue(which))
    assert (replay(folder)["verdict"], replay(folder)["edited"]) == ("confirmed", [])
    (folder / "verify.bib").write_text("% Mine.")
    assert (replay(folder)["verdict"], replay(folder)["edited"]) == ("confirmed", ["verify.bib"])
    for name in ("macros.tex", "lemma1.html"):
        (folder / name).write_text((folder / name).read_text().replace("11", "10"))
    result = replay(folder)
    assert sorted(result["edited"]) == ["lemma1.html", "macros.tex", "verify.bib"]
    assert (result["verdict"], result["exit_status"]) == ("rejected", 1)
    assert "macros.tex was edited, and is not confirmed" in cli("replay", folder).out


def test_a_damaged_store_is_nothing_to_replay(replay, copy):
    (copy / STORE).write_text("[")
    result = replay(copy)
    assert (result["verdict"], result["edited"]) == ("confirmed", [])


def test_an_edit_is_found_without_the_manifest(replay, copy):
    (copy / MANIFEST).unlink()
    (copy / "index.html").write_text("All is proved.")
    assert replay(copy)["edited"] == ["index.html"]


@pytest.mark.parametrize("listed", [True, False])
def test_a_folder_of_the_first_release(cli, replay, old, listed):
    if not listed:
        (old / MANIFEST).unlink()
    before = {path: path.is_file() and path.read_bytes() for path in old.rglob("*")}
    result = replay(old)
    assert (result["verdict"], result["searched"], result["exit_status"]) == ("confirmed", True, 0)
    assert {(each["id"], each["change"], each["was"], each["now"]) for each in result["changes"]} == {
        ("lemma2", "withdrawn", "conditional", "assumed"),
        ("lemma2.words", "withdrawn", "conditional", "assumed"),
        ("lemma2.used", "renamed", "proved", "conditional"),
    }
    printed = cli("replay", old).out
    assert "searched again" in printed
    assert "renamed: lemma2.used was proved, and is now conditional" in printed
    assert {path: path.is_file() and path.read_bytes() for path in old.rglob("*")} == before


def test_a_verdict_that_is_read_differently_is_not_said_to_have_changed(cli, old):
    """As if today's reader gave the stored file another meaning."""
    path = old / "proofs/lemma1.proof"
    path.write_text(path.read_text().replace("bound: n^2 + 1", "bound: n^2 + 2"))
    edit_json(old / MANIFEST, lambda listed: listed.pop("proofs/lemma1.proof"))
    assert "read differently: lemma1.bound is still proved (" in cli("replay", old, "--jobs", 1).out


@pytest.mark.parametrize(("now", "change"), [("proved", "replaced"), ("undecided", "withdrawn")])
def test_a_verdict_that_is_stronger_today_is_not_withdrawn(now, change):
    [found] = _changes("step", ("read", {"verdict": "conditional"}), ("read", {"verdict": now}))
    assert found["change"] == change


def promote(record, keys=("as_printed", "verdict")):
    step = record["statements"][0]["steps"][1]
    step.update(dict.fromkeys(keys, "proved"))
    return step


def forge(record):
    """Makes a refuted step proved throughout, with a digest to match."""
    step = promote(record)
    step["printed"]["verdict"], step["printed"]["witness"], step["witness"] = "proved", None, None
    record["digest"] = fingerprint({"format": 1, **claims_and_verdicts(record["statements"], record["assumptions"])})


@pytest.mark.parametrize(
    ("name", "change", "reason"),
    [
        ("report.json", promote, "digest"),
        ("report.json", lambda record: promote(record, ["verdict"]), "contradicts itself"),
        ("report.json", lambda record: record["statements"][0]["steps"][3].update(threshold="9"), "contradicts itself"),
        ("report.json", lambda record: record.pop("totals"), "damaged"),
        ("report.json", forge, "cannot show"),
        (CERTIFICATES, lambda data: data["lemma1.bound"].update(nodes=[]), "hash"),
    ],
)
def test_a_tampered_folder_of_the_first_release(assert_rejected, old, name, change, reason):
    edit_json(old / name, change)
    assert_rejected(old, f"{name} was changed")
    (old / MANIFEST).unlink()
    assert_rejected(old, reason)


def test_a_forged_proof_in_a_folder_of_the_first_release(assert_rejected, old):
    (old / MANIFEST).unlink()
    edit_json(old / CERTIFICATES, lambda data: data.update({"lemma1.1 as printed": data["lemma1.bound"]}))
    certificates = {
        key: each for path in old.glob("certificates/*") for key, each in json.loads(path.read_text()).items()
    }
    edit_json(old / "report.json", forge)
    edit_json(old / "report.json", lambda record: record.update(certificate_hash=fingerprint(certificates)))
    assert_rejected(old, "lemma1.1 is recorded as proved, but is refuted")


def test_a_changed_claim_in_a_folder_of_the_first_release(assert_rejected, old):
    path = old / "proofs/lemma1.proof"
    path.write_text(path.read_text().replace("bound: n^2 + 1", "bound: n^2 + 2"))
    assert_rejected(old, "proofs/lemma1.proof was changed")
    (old / MANIFEST).unlink()
    assert_rejected(old, "does not say what")
