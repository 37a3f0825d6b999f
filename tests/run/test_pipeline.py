import os
import signal

import pytest

from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.verdict import Finding, Verdict
from verify.kernel.proof import Proof
from verify.kernel.term.expr import num
from verify.run import jobs
from verify.run.attempt import Settlement
from verify.run.status import InternalError

# Workers are forked, so they see what a test patches.


@pytest.mark.parametrize(
    ("body", "status"),
    [
        ("step a: 1 <= 2", 0),
        ("step a: 2 <= 1", 1),
        ("step a: 2 <= 1\n  expect refuted", 0),
        ('step a: 1 <= 2\n  erratum false "It is not."', 1),
        ('step a: 2 <= 1\n  erratum false "It is."\n  repair 2 <= 3', 0),
        ('step a: 2 <= 1\n  erratum false "It is."\n  repair 4 <= 3', 1),
        ("for x >= 0\nstep a: x/x = 1", 1),
        ("for x >= 1\nstep a: x <= 0\n  given x < 0", 1),
        ('for x >= 0\ncited a: x <= 5\n  source "Nowhere."', 1),
        ('for x >= 0\nstep a: x <= 5\n  assumed "Wishful."', 1),
        ("for integer n >= 1\nstep a: n <= 5\n  large n", 3),
    ],
)
def test_exit_status(check, body, status):
    record, steps = check(body)
    assert record["exit_status"] == status
    assert steps["a"]["as_expected"] == (status == 0)


def test_strict_fails_on_a_known_erratum(check):
    assert check('step a: 2 <= 1\n  erratum false "It is."\n  repair 2 <= 3', strict=True)[0]["exit_status"] == 1


def test_glue_in_words_is_inherited(check):
    record, steps = check(
        'step a: "An argument."\n  assumed "Measure theory."\n'
        "step b: 1 <= 2\n  rests on a\nclaim c: 1 <= 3\n  rests on b"
    )
    assert [steps[name]["verdict"] for name in "abc"] == ["assumed", "conditional", "conditional"]
    assert "lemma2.a" in record["statements"][0]["assumes"]
    assert record["assumptions"]["lemma2.a"]["reason"] == "Measure theory."


def test_nothing_rests_on_a_refuted_step(check):
    _, steps = check("step a: 2 <= 1\nclaim b: 1 <= 2\n  rests on a")
    assert steps["b"]["verdict"] == "undecided"
    assert "lemma2.a" in steps["b"]["printed"]["stuck"]["advice"]


def test_what_a_proof_needed_is_told_apart_from_its_claim_in_words(check):
    record, _ = check('for x >= 0\nclaim a: "It works."\n  assumed "Glue."\nstep b: x >= 1\n  add x >= 2')
    (lemma,) = record["statements"]
    assert (lemma["as_printed"], lemma["added"], lemma["verdict"]) == ("assumed", [], "assumed")
    assert lemma["proof"] == "holds with additions"


def test_the_greatest_threshold_is_the_proofs(check):
    record, _ = check("for integer n >= 1\nstep a: n >= 100\n  large n\nstep b: n >= 30\n  large n\n  by a")
    (forced,) = record["statements"][0]["proof_thresholds"]
    assert (forced["step"], forced["threshold"]["value"]) == ("lemma2.a", "100")


def test_what_the_search_leaves_open_is_only_checked(check, monkeypatch):
    monkeypatch.setattr(jobs, "attempt", lambda *_: Settlement())
    record, steps = check("for x >= 0\nstep a: x + 1 > 0\nclaim b: x + 1 > 0\nstep c: x <= 7")
    assert [steps[name]["verdict"] for name in "abc"] == ["checked", "checked", "refuted"]
    assert record["statements"][0]["verdict"] == "checked"
    assert [problem["status"] for problem in record["problems"]] == [3, 3, 1]


def test_the_kernel_rechecks_the_search(check, monkeypatch):
    bogus = Certificate("proof", Proof("no such rule"), {"x": num(0)})
    monkeypatch.setattr("verify.search.settle.settle", lambda *_: bogus)
    _, steps = check("for x >= 0\nstep a: x + 1 > 0")
    assert steps["a"]["verdict"] == "checked"
    assert "kernel refused" in steps["a"]["printed"]["stuck"]["advice"]


def test_a_grid_that_contradicts_a_proof_stops_the_run(check, monkeypatch):
    monkeypatch.setattr(jobs, "attempt", lambda claim, *_: Settlement(finding=Finding(Verdict.PROVED, claim)))
    with pytest.raises(InternalError, match=r"lemma2\.a was proved, yet its grid fails"):
        check("for x >= 0\nstep a: x <= 7")


def test_floats_that_contradict_a_proof_stop_the_run(check, monkeypatch):
    honest = jobs.crosscheck
    monkeypatch.setattr(jobs, "crosscheck", lambda *arguments: honest(*arguments)._replace(violations=1))
    with pytest.raises(InternalError, match="float path"):
        check("for x >= 0\nstep a: x + 1 > 0")


def test_a_step_that_kills_its_worker_is_undecided_and_the_rest_completes(check, monkeypatch):
    honest = jobs.attempt

    def deadly(claim, *rest):
        if claim.relations[0].right is num(13):
            os.kill(os.getpid(), signal.SIGKILL)
        return honest(claim, *rest)

    monkeypatch.setattr(jobs, "attempt", deadly)
    record, steps = check("step a: 1 <= 2\nstep b: 1 <= 13\nstep c: 1 <= 3")
    assert [steps[name]["verdict"] for name in "abc"] == ["proved", "undecided", "proved"]
    assert "killed" in steps["b"]["printed"]["stuck"]["advice"]
    assert record["exit_status"] == 3
