import json
import os
import shutil
import subprocess
import sys

import pytest


@pytest.fixture(scope="module")
def record(reports):
    return json.loads((reports / "report.json").read_text())


@pytest.fixture
def steps(record):
    return {step["id"].removeprefix("lemma1."): step for step in record["statements"][0]["steps"]}


def test_a_false_line_in_a_true_lemma_is_an_erratum(record, steps):
    (lemma,) = record["statements"]
    assert (lemma["as_printed"], lemma["verdict"], lemma["proof"]) == ("proved", "proved", "repaired")
    assert (steps["1"]["verdict"], steps["1"]["final"], steps["1"]["witness"]) == ("refuted", "proved", {"n": "1"})
    assert [steps["1"]["printed"]["sides"][side] for side in ("left", "right")] == ["2", "1"]
    assert record["problems"] == []


def test_an_added_hypothesis_is_listed_beside_both_verdicts(steps):
    assert (steps["root"]["as_printed"], steps["root"]["added"], steps["root"]["verdict"]) == (
        "refuted",
        ["x >= 1"],
        "proved",
    )


def test_a_failure_below_a_threshold_is_no_refutation(record, steps):
    version = steps["eventually"]["printed"]
    assert (version["verdict"], version["witness"], version["fails_at"]["point"]) == ("proved", None, {"n": "10"})
    assert (version["threshold"]["value"], version["threshold"]["least"]) == ("11", True)
    assert version["grid"]["failure"] is None
    assert version["grid_below"]["failure"] is not None
    assert [each["step"] for each in record["statements"][0]["proof_thresholds"]] == ["lemma1.eventually"]


def test_the_margin_changes_sign_at_the_threshold(steps):
    curve = steps["eventually"]["printed"]["margin_curve"]
    assert {(x >= 11, margin > 0) for x, margin in zip(curve["x"], curve["margin"])} == {(False, False), (True, True)}


def test_proved_steps_are_sampled_too(steps):
    version = steps["root"]["amended"]
    assert version["grid"]["points"] >= 20
    assert version["floats"]["evaluated"] >= 1000


def test_the_record_names_no_path_of_this_machine(reports, lemma):
    for name in ("report.json", "evidence.json"):
        text = (reports / name).read_text()
        assert str(lemma.parent) not in text
        assert str(reports.parent) not in text


def test_the_digest_ignores_jobs_folder_locale_and_hash_seed(record, lemma, tmp_path, request):
    shutil.copy(lemma, tmp_path)
    changes = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONHASHSEED": "12345", "PYTHONPATH": str(request.config.rootpath)}
    command = [sys.executable, "-m", "verify", "check", lemma.name, "--jobs", "3", "--json"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | changes, capture_output=True, check=True)
    again = json.loads(done.stdout)
    assert (again["digest"], again["certificate_hash"]) == (record["digest"], record["certificate_hash"])


def test_the_digest_covers_claims_ranges_definitions_and_assumptions_but_not_notes(check):
    body = 'for x >= 1\nlet f = x + 1\nclaim a: f >= 1\nstep b: "So it is."\n  assumed "Plain."'
    changes = [("f >= 1", "f >= 0"), ("x >= 1", "x >= 2"), ("x + 1", "x + 2"), ("So it is", "So it is not")]
    digests = [check(text)[0]["digest"] for text in (body, *(body.replace(*change) for change in changes))]
    assert len(set(digests)) == len(digests)
    assert check(body + '\n  note "A remark."')[0]["digest"] == digests[0]


def test_a_margin_that_is_not_seen_to_cross_is_not_plotted(check):
    _, steps = check("for integer k >= 1, integer d >= 1\nclaim a: d >= 50\ngiven d >= k\nlarge k")
    assert (steps["a"]["threshold"], steps["a"]["printed"]["margin_curve"]) == ("50", None)
