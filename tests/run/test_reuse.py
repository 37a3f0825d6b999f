import json
import os
import shutil
import signal

import pytest

import verify
from verify.kernel.proof import Rejected
from verify.run import judging, store
from verify.run.store import STORE

# Workers are forked, so they see what a test patches.
EVERYTHING, NOTHING = (f"reused {count} of 8 searches, {count} of 8 samples" for count in (8, 0))


@pytest.fixture
def out(reports, tmp_path):
    return shutil.copytree(reports, tmp_path / "out")


@pytest.fixture
def again(cli, lemma, out, reports):
    """Checks the same file into the copied folder. Whatever is reused, the record must be the same."""

    def run(*options):
        ran = cli("check", lemma, "--out", out, "--jobs", 1, "--json", *options)
        assert ran.json == json.loads((reports / "report.json").read_text())
        return ran.err

    return run


def test_nothing_is_searched_sampled_or_drawn_again(again, out, reports, monkeypatch):
    for name in ("run.jobs.attempt", "run.jobs.check_grid", "report.plots._label", "report.files.render_pages"):
        monkeypatch.setattr(f"verify.{name}", None)
    assert EVERYTHING in again()
    for path in reports.rglob("*.*"):
        assert (out / path.relative_to(reports)).read_bytes() == path.read_bytes()


def test_fresh_does_everything(again):
    assert NOTHING in again("--fresh")


def test_the_kernel_judges_what_is_reused(again, monkeypatch):
    def refuse(*_):
        raise Rejected("no")

    monkeypatch.setattr(judging, "judge", refuse)
    assert "reused 0 of 8 searches" in again()


def forge_each(change):
    return lambda text: json.dumps({name: change(*entry) for name, entry in json.loads(text).items()})


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[:-9],
        lambda text: "[]",
        lambda text: json.dumps(dict(zip(json.loads(text), [*list(json.loads(text).values())[1:], 0]))),
        forge_each(lambda seal, data: [seal, [{"explanation": [], "stuck": None}, None]]),
        forge_each(lambda seal, data: [seal, data + " "]),
        forge_each(lambda seal, data: ["é", data]),
    ],
)
def test_a_damaged_or_forged_store_costs_only_time(again, out, damage):
    (out / STORE).write_text(damage((out / STORE).read_text()))
    assert NOTHING in again()


def test_damaged_certificates_are_replaced(again, cli, out):
    (out / "certificates/lemma1.json").write_text("{}")
    again()
    assert cli("replay", out).status == 0


def test_another_users_store_is_not_believed(again, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "other"))
    assert NOTHING in again()
    assert (tmp_path / "other/verify/key").stat().st_mode & 0o077 == 0


def test_a_cache_that_cannot_be_written_costs_only_time(again, lemma, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(lemma))
    assert NOTHING in again()


def test_another_programs_store_is_not_believed(again, monkeypatch):
    monkeypatch.setattr(store, "library_versions", dict)
    assert NOTHING in again()


def test_only_what_changed_is_done_again(tmp_path):
    body = 'lemma 1 "A"\nlet c = {}\nfor x >= 1\nstep a: x + c > 1\nstep b: x + c + 1 > 1\n  by a\nstep c: x > 0\n'
    (path := tmp_path / "a.proof").write_text(body.format(1))
    assert verify.check(path, jobs=1, out=tmp_path / "out").remarks == ()
    path.write_text(body.format(-1))
    reused, fresh = (verify.check(path, jobs=1, out=tmp_path / "out", fresh=fresh) for fresh in (False, True))
    assert reused.remarks == ("reused 1 of 3 searches, 1 of 3 samples",)
    assert fresh.remarks == ("reused 0 of 3 searches, 0 of 3 samples",)
    assert (reused.steps["lemma1.a"].verdict, reused.data) == ("refuted", fresh.data)


def test_a_display_that_only_moved_is_reused(tmp_path):
    for blank in (0, 3):
        (tmp_path / "a.tex").write_text("\n" * blank + "% verify: x > 0\n\\[ x < 2x \\]")
        result = verify.check(tmp_path / "a.tex", jobs=1, out=tmp_path / "out")
    assert result.remarks == ("reused 1 of 1 searches, 1 of 1 samples",)


@pytest.mark.parametrize("accident", [lambda *_: os.kill(os.getpid(), signal.SIGKILL), lambda *_: bytes(2**60)])
def test_a_search_that_ended_early_is_done_again(cli, tmp_path, monkeypatch, accident):
    (path := tmp_path / "a.proof").write_text('lemma 1 "A"\nfor x > 1\nstep a: x > 0')
    with monkeypatch.context() as patch:
        patch.setattr("verify.search.settle.settle", accident)
        assert cli("check", path, "--out", tmp_path / "out", "--jobs", 1).status == 3
    assert cli("check", path, "--out", tmp_path / "out", "--jobs", 1).status == 0
