import signal
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("words", "verdict", "status"),
    [
        (["ln(x) <= x - 1", "--for", "x > 0"], "proved", 0),
        (["-x<=0", "--for", "x >= 0"], "proved", 0),
        (["--for", "x in (-oo, oo)", "--assume", "-x<0", "-x<=x"], "proved", 0),
        (["--x>=0", "--for=x >= 0"], "proved", 0),
        ([r"\frac{x}{2} \le x", "--for", "x >= 0"], "proved", 0),
        (["x <= 1", "--for", "x >= 0"], "refuted", 1),
        (["x/x = 1", "--for", "x >= 0"], "undefined", 1),
        (["x <= 0", "--for", "x >= 1", "--assume", "x < 0"], "vacuous", 1),
    ],
)
def test_prove(cli, words, verdict, status):
    ran = cli("prove", *words, "--json")
    assert (ran.json["verdict"], ran.status) == (verdict, status)


def test_a_refutation_echoes_the_claim_and_gives_both_sides(cli):
    answer = cli("prove", "n**2>=2*n", "--for", "integer n >= 1", "--json").json
    assert answer["claim"]["text"] == "n^2 >= 2*n"
    assert (answer["witness"], answer["sides"]["left"], answer["sides"]["right"]) == ({"n": "1"}, "1", "2")


def test_threshold(cli):
    words = ["threshold", "n^2 >= 10*n + 1", "--in", "n", "--for", "integer n >= 1"]
    answer = cli(*words, "--json").json
    assert (answer["verdict"], answer["threshold"], answer["least"]) == ("proved", "11", True)
    assert "n >= 11" in cli(*words).out


def test_a_threshold_search_that_fails_refutes_nothing(cli):
    ran = cli("threshold", "n <= 5", "--in", "n", "--for", "integer n >= 1", "--json")
    assert (ran.json["verdict"], ran.status) == ("undecided", 3)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [(signal.pause, "time ran out"), (lambda: signal.raise_signal(signal.SIGKILL), "killed"), (lambda: 1 / 0, "Zero")],
)
def test_a_search_that_hangs_or_crashes_is_undecided(cli, monkeypatch, fault, reason):
    monkeypatch.setattr("verify.search.settle.settle", lambda *_: fault())
    timeout = 1.5 if fault is signal.pause else 20
    ran = cli("prove", "x>=0", "--for", "x >= 1", "--timeout", timeout, "--json")
    assert (ran.status, ran.json["verdict"]) == (3, "undecided")
    assert reason in ran.json["stuck"]["advice"]
    assert "Traceback" not in ran.err


def test_a_tower_of_powers_gets_a_clear_answer(cli):
    assert cli("prove", "9^9^9^9 > 1", "--json").json["verdict"] == "proved"
    assert cli("prove", "sin(9^9^9^9) > 0", "--json").status == 3
    assert cli("weight", "2", "9^9^9^9").status == 2


def test_prove_imports_no_heavy_library(request):
    command = [sys.executable, "-X", "importtime", "-m", "verify", "prove", "ln(x) <= x - 1", "--for", "x > 0"]
    done = subprocess.run(command, cwd=request.config.rootpath, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "flint" in imported
    assert imported.isdisjoint({"numpy", "scipy", "sympy", "mpmath", "rich", "jinja2", "multiprocessing"})


@pytest.mark.parametrize(("claim", "hypothesis"), [("2*x <= y", r"y \ge \frac{6x}{2}"), ("e^{x} <= e^{y}", "x <= y")])
def test_text_and_latex_may_be_mixed_part_by_part(cli, claim, hypothesis):
    assert cli("prove", claim, "--for", r"x \in (0, \infty)", "--for", "y > 0", "--assume", hypothesis).status == 0


def test_a_side_that_no_ball_holds_is_shown_as_a_formula(cli):
    answer = cli("prove", "9^9^9^9 <= x", "--for", "x > 0", "--json").json
    assert (answer["verdict"], answer["sides"]["left"]) == ("refuted", "9^(9^(9^9))")
