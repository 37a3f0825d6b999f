import json
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from verify.errors import InputError
from verify.run.folder import MANIFEST, write_folder


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_later_run_replaces_its_own_files_and_keeps_all_others(tmp_path):
    write_folder(tmp_path, {"kept": b"1", "sub/stale": b"1", "edited": b"1"}, {})
    (tmp_path / "edited").write_bytes(b"mine")
    (tmp_path / "sub/notes").write_bytes(b"mine")
    write_folder(tmp_path, {"kept": b"2"}, {})
    found = contents(tmp_path)
    del found[MANIFEST]
    assert found == {"kept": b"2", "edited": b"mine", "sub/notes": b"mine"}


def test_someone_elses_file_is_never_overwritten(tmp_path):
    (tmp_path / "index.html").write_bytes(b"mine")
    with pytest.raises(InputError, match="did not write"):
        write_folder(tmp_path, {"a": b"1", "index.html": b"1"}, {})
    assert contents(tmp_path) == {"index.html": b"mine"}


def test_an_identical_file_stays_its_owners(tmp_path):
    (tmp_path / "a.proof").write_bytes(b"same")
    write_folder(tmp_path, {"a.proof": b"same"}, {})
    write_folder(tmp_path, {}, {})
    assert (tmp_path / "a.proof").read_bytes() == b"same"


def test_the_manifest_cannot_name_a_file_outside_the_folder(tmp_path):
    out = tmp_path / "out"
    write_folder(out, {"a": b"same"}, {})
    (tmp_path / "outside").write_bytes(b"same")
    (out / MANIFEST).write_text(json.dumps({"../outside": json.loads((out / MANIFEST).read_text())["a"]}))
    write_folder(out, {}, {})
    assert (tmp_path / "outside").exists()


def test_an_interruption_while_staging_changes_nothing(tmp_path, monkeypatch):
    write_folder(tmp_path, {"a": b"1", "b": b"1"}, {})
    before, write = contents(tmp_path), Path.write_bytes

    def interrupted(path, data):
        if data == b"3":
            raise KeyboardInterrupt
        write(path, data)

    monkeypatch.setattr(Path, "write_bytes", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path, {"a": b"2", "b": b"3"}, {})
    assert contents(tmp_path) == before


def test_an_interruption_while_moving_waits_for_the_last_file(tmp_path, monkeypatch):
    write_folder(tmp_path, {"a": b"1", "b": b"1"}, {})
    replace = os.replace

    def interrupted(source, target):
        os.kill(os.getpid(), signal.SIGINT)
        replace(source, target)

    monkeypatch.setattr(os, "replace", interrupted)
    with pytest.raises(KeyboardInterrupt):
        write_folder(tmp_path, {"a": b"2", "b": b"2"}, {})
    assert [(tmp_path / name).read_bytes() for name in "ab"] == [b"2", b"2"]


def test_an_interrupted_run_leaves_the_earlier_reports_whole(reports, tmp_path, request):
    out = shutil.copytree(reports, tmp_path / "out")
    steps = "".join(f"step s{index}: x + {index} >= 0\n" for index in range(400))
    (tmp_path / "long.proof").write_text(f'lemma 3 "Long"\nfor x >= 0\n{steps}')
    command = [sys.executable, "-m", "verify", "check", tmp_path / "long.proof", "--out", out, "--jobs", "1"]
    with subprocess.Popen(command, cwd=request.config.rootpath, stderr=subprocess.PIPE, text=True) as process:
        assert "checking" in process.stderr.readline()
        process.terminate()
        complaint = process.stderr.read()
    assert process.returncode == 130
    assert "Traceback" not in complaint
    assert contents(out) == contents(reports)


def test_an_edited_report_stays_and_the_new_one_goes_beside_it(tmp_path):
    write_folder(tmp_path, {"a.tex": b"1"}, {})
    (tmp_path / "a.tex").write_bytes(b"mine")
    for content in (b"2", b"3"):
        (said,) = write_folder(tmp_path, {"a.tex": content}, {})
        assert "a.tex was edited" in said and said.endswith("a.tex.new")
        assert [(tmp_path / name).read_bytes() for name in ("a.tex", "a.tex.new")] == [b"mine", content]
    (tmp_path / "a.tex.new").write_bytes(b"also mine")
    write_folder(tmp_path, {"a.tex": b"4"}, {})
    assert sorted(contents(tmp_path).values())[:3] == [b"4", b"also mine", b"mine"]
    (tmp_path / "a.tex.new2").replace(tmp_path / "a.tex")
    assert write_folder(tmp_path, {"a.tex": b"5"}, {}) == []
    assert (tmp_path / "a.tex").read_bytes() == b"5"


def test_an_edited_file_of_the_archive_moves_aside(tmp_path):
    write_folder(tmp_path, {}, {"a": b"1"})
    for mine in (b"first", b"second"):
        (tmp_path / "a").write_bytes(mine)
        assert "a.edited" in write_folder(tmp_path, {}, {"a": b"1"})[0]
    assert [(tmp_path / name).read_bytes() for name in ("a", "a.edited", "a.edited2")] == [b"1", b"first", b"second"]


def test_line_ends_are_no_edit(tmp_path):
    write_folder(tmp_path, {"a": b"1\n", "b": b"1\r\n"}, {})
    (tmp_path / "a").write_bytes(b"\xef\xbb\xbf1\r\n")
    (tmp_path / "b").write_bytes(b"1\n")
    assert write_folder(tmp_path, {"a": b"2", "b": b"2"}, {}) == []


def test_a_damaged_manifest_loses_nothing(tmp_path):
    write_folder(tmp_path, {"a": b"1", "b": b"1"}, {})
    (tmp_path / "a").write_bytes(b"mine")
    (tmp_path / MANIFEST).write_text("{")
    assert len(write_folder(tmp_path, {"a": b"1", "b": b"1"}, {})) == 1
    assert (tmp_path / "a").read_bytes() == b"mine"


@pytest.mark.parametrize("earlier", ["reports", "released"])
def test_a_second_run_keeps_what_she_edited_and_says_so(cli, lemma, earlier, tmp_path, request):
    out = shutil.copytree(request.getfixturevalue(earlier), tmp_path / "out")
    for name in ("appendix.tex", "verify.bib"):
        (out / name).write_text("% mine\n")
    ran = cli("check", lemma, "--out", out, "--jobs", 1)
    assert ran.status == 0
    assert sorted(path.name for path in out.glob("*.new")) == ["appendix.tex.new", "verify.bib.new"]
    for name in ("appendix.tex", "verify.bib"):
        assert (out / name).read_text() == "% mine\n"
        assert f"{name} was edited" in ran.out
