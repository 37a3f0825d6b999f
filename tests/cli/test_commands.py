import pytest

PROOF = """fact 4 "Two lines"
for integer i >= 1
step false: 3/16 <= 1/4^i
  erratum false "The power is too high."
  repair 3/16 <= 4^i
step late: i >= 12
  large i
step words: "It follows."
  assumed "It does."
"""


@pytest.fixture
def proof(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "fact4.proof").write_text(PROOF)
    return tmp_path / "fact4.proof"


def test_check_writes_nothing_without_out(cli, proof):
    ran = cli("check", proof)
    assert ran.status == 0
    assert "Fact 4" in ran.out
    assert "\x1b" not in ran.out + ran.err
    assert list(proof.parent.iterdir()) == [proof]


def test_show_reads_the_files_as_they_are_now(cli, proof):
    assert cli("show", "fact4", "--file", proof, "--json").json["steps"][1]["threshold"] == "12"
    proof.write_text(PROOF.replace("12", "17"))
    assert "i >= 17" in cli("show", "Fact 4", "--file", proof).out


def test_errata(cli, proof):
    (erratum,) = cli("errata", "--file", proof, "--json").json["errata"]
    assert (erratum["step"], erratum["witness"], erratum["verdict"]) == ("fact4.false", {"i": "2"}, "proved")
    assert "The power is too high." in cli("errata", "--file", proof).out


def test_thresholds(cli, proof):
    (row,) = cli("thresholds", "--file", proof, "--json").json["thresholds"]
    assert (row["step"], row["threshold"]["value"]) == ("fact4.late", "12")
    assert "i >= 12" in cli("thresholds", "--file", proof).out


def test_eval(cli, proof):
    ran = cli("eval", "fact4.false", "i=2", "--file", proof, "--json")
    assert (ran.status, ran.json["left"], ran.json["right"]) == (0, "3/16", "1/16")
    assert [version["status"] for version in ran.json["versions"]] == ["fails", "holds"]
    assert "outside the domain" in cli("eval", "fact4.false", "i=1/2", "--file", proof).out


def test_eval_fails_only_where_a_step_was_expected_to_hold(cli, proof):
    assert cli("eval", "fact4.late", "i=2", "--file", proof).status == 0
    proof.write_text(PROOF.replace("  large i\n", ""))
    assert cli("eval", "fact4.late", "i=2", "--file", proof).status == 1


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        (["hermite", "2", "--theta", "1"], {"exact", "latex", "value"}),
        (["weight", "10^100", "4"], {"value", "bound"}),
        (["resilience", "10^30", "2"], {"alpha"}),
    ],
)
def test_a_value_is_one_json_object_of_strings(cli, words, keys):
    ran = cli(*words, "--json")
    assert ran.status == 0
    assert all(isinstance(ran.json[key], str) for key in keys)


def test_theta_of_one_is_the_upper_quartile(cli):
    assert cli("theta", "1", "--digits", "10", "--json").json["value"] == "0.6744897502"


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "COMMAND"),
        (["frobnicate"], "invalid choice"),
        (["prove", "x <="], "verify: "),
        (["prove", "y <= 1", "--for", "x > 0"], "y"),
        (["prove", "1 < 2", "--timeout", "-1"], "not '-1'"),
        (["prove", "1 < 2", "--timeout", "nan"], "seconds"),
        (["prove", "1 < 2", "--fro", "x > 0"], "unrecognized"),
        (["threshold", "x > 1", "--in", "y", "--for", "x > 0"], "`y`"),
        (["theta", "0"], "k"),
        (["theta", "-1/2"], "k"),
        (["theta", "2", "--digits", "0"], "--digits"),
        (["hermite", "1/2"], "whole number"),
        (["check", "missing.proof"], "missing.proof"),
        (["check", "."], "verify: "),
        (["check", "broken.proof"], "broken.proof:2:"),
        (["check", "fact4.proof", "--out", "fact4.proof/reports"], "cannot write"),
        (["check", "fact4.proof", "--out", "."], "did not write"),
        (["check", "fact4.proof", "--jobs", "0"], "--jobs"),
        (["show", "fact5", "--file", "fact4.proof"], "nearest are fact4"),
        (["eval", "fact4.false", "j=1", "--file", "fact4.proof"], "takes i="),
        (["eval", "fact4.false", "i", "--file", "fact4.proof"], "i=2"),
        (["eval", "fact4.words", "--file", "fact4.proof"], "in words"),
        (["replay", "."], "no report.json"),
    ],
)
def test_bad_input_gets_one_message_before_any_work(cli, proof, words, message):
    proof.with_name("broken.proof").write_text('fact 5 "Broken"\nstep a: 1 <= * 2\n')
    proof.with_name("index.html").write_text("mine")
    ran = cli(*words)
    assert (ran.status, ran.out) == (2, "")
    assert ran.err.startswith("verify: ")
    assert message in ran.err
    assert "Traceback" not in ran.err


def test_bad_input_is_json_too(cli):
    assert "missing.proof" in cli("check", "missing.proof", "--json").json["error"]


def test_a_lemma_of_an_appendix_keeps_its_number(cli, tmp_path):
    (file := tmp_path / "lemmaB_2.proof").write_text('lemma B.2 "Doubling"\nclaim a: 1 < 2')
    assert "Lemma B.2 is proved" in cli("show", "Lemma B.2", "--file", file, "--jobs", 1).out
