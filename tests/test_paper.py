"""The paper, end to end: one run of `all`, and one planted mistake in each proof file."""

import fcntl
import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from fractions import Fraction
from html import unescape
from pathlib import Path

import pytest

from verify.language.proof_file import read_proof_files
from verify.report import overview, terminal
from verify.report.extracts import errata
from verify.report.phrase import plain
from verify.report.results import standing
from verify.report.view import View
from verify.run.limits import prepare_interpreter
from verify.run.pipeline import Settings, run
from verify.run.sources import paper_files, read_sources
from verify.run.status import ESTABLISHED, FAILED
from verify.search.settle import is_plain

ROOT = Path(__file__).parents[1]
CORE = ("lemma8", "lemma9", "lemma27", "lemma28", "lemma29", "fact30")


def command(*words):
    line = [sys.executable, "-m", "verify", *map(str, words)]
    return subprocess.run(line, cwd=ROOT, capture_output=True, text=True, check=False)


@pytest.fixture(scope="session")
def reports(tmp_path_factory):
    """The folder of one run of `all`. Under xdist the first worker to ask makes it, and the others wait."""
    shared = tmp_path_factory.getbasetemp()
    shared = shared.parent if "PYTEST_XDIST_WORKER" in os.environ else shared
    folder, outcome = shared / "paper", shared / "paper.json"
    with (shared / "paper.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not outcome.exists():
            ran = command("all", "--out", folder)
            outcome.write_text(json.dumps([ran.returncode, ran.stdout + ran.stderr]))
    status, output = json.loads(outcome.read_text())
    assert status == 0, output
    return folder


@pytest.fixture(scope="session")
def record(reports):
    return json.loads((reports / "report.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def statements(record):
    return {statement["id"]: statement for statement in record["statements"]}


@pytest.fixture(scope="session")
def steps(statements):
    return {step["id"]: step for statement in statements.values() for step in statement["steps"]}


def final(step):
    return step["amended"] or step["printed"]


def rounds_up_to(value, rounded):
    unit = Fraction(1, 10 ** len(rounded.partition(".")[2]))
    return Fraction(rounded) - unit < Fraction(value) <= Fraction(rounded)


def test_everything_is_as_expected(record, steps):
    assert (record["exit_status"], record["problems"]) == (0, [])
    assert {step["final"] for step in steps.values()} == {"proved", "conditional", "assumed"}
    assert all(study["agrees"] for study in record["studies"].values())


def test_words_are_assumed_and_nothing_assumes_itself(steps):
    assert {step["final"] for step in steps.values() if step["words"]} == {"assumed"}
    assert [name for name, step in steps.items() if name in step["assumes"] + step["cites"]] == []


def test_the_readme_shows_the_real_summary(reports):
    _, output = json.loads((reports.parent / "paper.json").read_text())
    shown = (ROOT / "README.md").read_text(encoding="utf-8").split("its summary:\n\n")[1].split("\n\n")[0]
    assert "must change" in shown
    assert " ".join(shown.split()) in " ".join(output.split())


def words_of(html):
    return " ".join(unescape(re.sub(r"<style>.*?</style>|<[^>]*>", "", html, flags=re.S)).split())


def test_every_surface_gives_the_same_verdicts_and_counts(reports, record):
    _, output = json.loads((reports.parent / "paper.json").read_text())
    index, appendix = ((reports / name).read_text(encoding="utf-8") for name in ("index.html", "appendix.tex"))
    view = View(record)
    headline, _, tally = map(plain, overview.outcome(view))
    for surface in (" ".join(output.split()), words_of(index), " ".join(appendix.split())):
        assert all(part in surface for part in (headline, tally, "7 faulty lines", "7 typos"))
        assert plain(overview.unchecked(view)[0]) in surface
    assert headline == (
        "The results stand, given what is taken on trust, "
        "except that Lemmas 5 and 38 and Theorems 18, 20 and 21 must change."
    )
    assert record["totals"]["errata"] == len(errata(record)) == index.count('<article class="erratum')
    for statement in view.results:
        name, key = statement["id"], standing(statement)
        assert f'<a href="{name}.html" class="{key}">' in index
        assert re.search(rf'<b><a href="{name}.html">(?:(?!</tr>).)*?class="verdict {key}"', index, re.S)
        assert f'<p class="result {key}">' in (reports / f"{name}.html").read_text(encoding="utf-8")


def test_the_summary_and_each_main_statement_fit_a_screen(reports, record, statements, capsys):
    terminal.print_summary(record, "reports")
    assert len(capsys.readouterr().out.splitlines()) <= 20
    for name in CORE:
        terminal.print_statement(statements[name], {**record, "statements": [statements[name]]})
        assert len(capsys.readouterr().out.splitlines()) <= 24


@pytest.mark.skipif(shutil.which("pdflatex") is None, reason="pdflatex is not on PATH")
def test_the_appendix_fits_one_page_of_an_article(reports, tmp_path):
    line = ["pdflatex", "-halt-on-error", f"-output-directory={tmp_path}", "standalone"]
    log = subprocess.run(line, cwd=reports, stdin=subprocess.DEVNULL, capture_output=True, check=True).stdout
    assert b"(1 page" in log.replace(b"\n", b"")
    assert b"Overfull" not in log


def test_each_threshold_with_a_failure_below_it_has_a_plot(statements, steps):
    forced = [
        each["step"] for name in CORE for kind in ("thresholds", "proof_thresholds") for each in statements[name][kind]
    ]
    assert {name for name in forced if not final(steps[name])["margin_curve"]} == {"lemma9.bound", "lemma29.lower"}


def test_two_mistakes_are_in_statements(record):
    grave = [
        [one["step"] for one in (each, *each["also"])] for each in errata(record) if each["severity"] == "statement"
    ]
    assert grave == [
        ["lemma5.forward", "lemma5.converse", "lemma5.boolean_distance"],
        ["lemma38.small_error", "theorem18.small_error", "theorem20.hardness", "theorem21.hardness"],
    ]


def test_a_correction_is_in_the_papers_notation(record):
    (erratum,) = [each for each in errata(record) if each["step"] == "fact30.8"]
    assert r"\ln(\|\mathrm{Low}_d[f_0]\|_2)" in erratum["replacement"]
    assert erratum["replacement_verdict"] == "proved"


def test_replay_confirms_the_run(reports):
    ran = command("replay", reports)
    assert ran.returncode == 0, ran.stdout + ran.stderr


def test_nothing_is_left_out(record, reports):
    numbered = [statement for statement in record["statements"] if statement["number"]]
    assert [statement["number"] for statement in numbered] == [str(n) for n in range(1, 39)]
    assert all((statement["verdict"] is None) == (statement["kind"] == "definition") for statement in numbered)
    assert all(statement["counts"]["printed"] is not None for statement in numbered)
    assert record["left_out"] == []
    index = (reports / "index.html").read_text(encoding="utf-8")
    assert all(f"{statement['id']}.html" in index for statement in numbered)


def test_every_step_has_a_place_and_every_assumption_a_reason(record, steps):
    assert [name for name, step in steps.items() if not step["place"] and step["role"] != "cited"] == []
    assert all(assumption["reason"] for assumption in record["assumptions"].values())


def test_the_samples_reach_their_minimums(record, steps):
    assert record["totals"]["evaluations"] >= 50_000
    assert record["totals"]["float_samples"] >= 1_000_000
    claims = {
        step.id: step.printed.claim for each in read_proof_files(paper_files()) for step in each.steps if step.printed
    }
    for name, step in steps.items():
        if (version := final(step)) and is_plain(claims[name]):
            assert version["grid"]["points"] > 0, name
            assert version["floats"]["violations"] == version["floats"]["disagreements"] == 0, name
            if any(not each["text"].startswith(("integer", "even", "odd")) for each in version["domain"]):
                assert version["floats"]["evaluated"] >= 1000, name


@pytest.mark.parametrize(
    ("name", "witness", "left", "right"),
    [
        ("lemma27.5", {"j": "2", "theta": "1"}, "-0.342198280312", "-0.125448226917"),
        ("fact30.11", {"i": "2", "d": "2"}, "3/16", "1/16"),
        ("fact30.8", {"k": "2", "d": "2", "i": "2", "rho": "1/2", "F": "1"}, "0.0954599520072", "0.0999423442507"),
    ],
)
def test_the_false_lines_are_found_and_repaired(steps, name, witness, left, right):
    step = steps[name]
    assert (step["verdict"], step["witness"], step["final"]) == ("refuted", witness, "proved")
    assert (step["printed"]["sides"]["left"], step["printed"]["sides"]["right"]) == (left, right)


def test_lemma_9s_last_step_holds_fails_and_holds_again(steps, cli):
    assert steps["lemma9.8"]["printed"]["grid_below"]["failure"] == {"k": "148", "d": "2"}
    assert steps["lemma9.8"]["threshold"] == "350028961648599469216703278547882884185137581462946869215979936"
    assert cli("eval", "lemma9.8", "k=147", "d=1", "--json").json["status"] == "holds"


@pytest.mark.parametrize(("name", "ln_k", "others"), [("fact30.eleven", 331, []), ("fact30.absorb", 2718, ["x=1"])])
def test_fact_30s_brackets_still_fail_far_out(steps, cli, name, ln_k, others):
    assert steps[name]["printed"]["fails_at"]
    assert ln_k < Fraction(steps[name]["printed"]["threshold"]["ln"]) < ln_k + 1
    assert cli("eval", name, f"k=ceil(exp({ln_k}))", *others, "--json").json["status"] == "fails"


def test_the_verdicts_of_the_main_statements(statements):
    verdicts = {name: statements[name]["verdict"] for name in CORE}
    assert verdicts == {
        **dict.fromkeys(CORE, "proved"),
        "lemma8": "assumed",
        "lemma9": "conditional",
        "fact30": "conditional",
    }
    assert [statements[name]["proof"] for name in CORE[2:]] == ["repaired", "holds", "holds", "repaired"]
    assert (statements["lemma8"]["as_printed"], statements["lemma8"]["added"]) == ("assumed", [])
    assert (statements["fact30"]["as_printed"], statements["fact30"]["added"]) == ("conditional", [])


def test_only_misstated_results_are_accused(statements):
    accused = {name for name, each in statements.items() if each["added"] or each["repaired"]}
    assert accused == {"lemma5", "lemma38", "theorem18", "theorem20", "theorem21"}


def test_one_count_is_the_only_assumed_formula_there(statements):
    formulas = [step for name in CORE for step in statements[name]["steps"] if step["printed"]]
    assumed = {step["id"] for step in formulas if step["final"] not in ESTABLISHED and step["role"] != "cited"}
    assert assumed == {"lemma9.1"}


LOW = ["definition11.low_is_a_projection", "definition11.polynomials_have_moments"]


@pytest.mark.parametrize(
    ("name", "cites"),
    [
        ("lemma9", ["cube.parseval", "lemma9.weight", "sharper_lemma9.mehler", "sharper_lemma9.partial_sum"]),
        ("proposition12", []),
        ("proposition13", [*LOW, "fact24.hypercontractivity"]),
        ("fact26", ["definition11.polynomials_have_moments", "fact24.hypercontractivity"]),
        ("fact30", LOW),
        ("lemma32", []),
    ],
)
def test_statements_about_functions_rest_on_citations_alone(statements, name, cites):
    assert statements[name]["verdict"] in ESTABLISHED
    assert (statements[name]["cites"], statements[name]["assumes"]) == (cites, [])


@pytest.mark.parametrize("name", ["claim1", "claim2_bound", "claim3_low", "claim3_distance"])
def test_the_claims_of_lemma_10_rest_on_citations_alone(steps, name):
    step = steps[f"lemma10.{name}"]
    assert (step["final"], step["cites"], step["assumes"]) == ("conditional", [*LOW, "fact24.hypercontractivity"], [])


def test_at_most_fifty_assumptions_remain(record):
    assert len(record["assumptions"]) <= 50


def test_the_classical_formulas_are_proved(record, statements, steps):
    assert [name for name in record["assumptions"] if name.startswith("classical.")] == []
    assert statements["lemma28"]["cites"] == []
    for name in ("classical.mills_lower", "classical.mills_upper", "lemma28.robbins_lower", "lemma28.robbins_upper"):
        assert (steps[name]["final"], steps[name]["cites"]) == ("proved", [])


@pytest.mark.parametrize(
    ("name", "links"),
    [
        ("lemma27", range(1, 8)),
        ("lemma28", range(1, 17)),
        ("lemma29", range(1, 9)),
        ("fact30", [1, 4, 5, *range(8, 13)]),
    ],
)
def test_the_claims_are_derived_from_the_printed_chains(statements, steps, name, links):
    reached = {step["id"] for step in statements[name]["steps"] if step["role"] == "claim"}
    while more := {used for each in reached for used in final(steps[each])["uses"]} - reached:
        reached |= more
    assert {f"{name}.{link}" for link in links} <= reached


@pytest.mark.parametrize(
    ("name", "kind", "scale", "rounded"),
    [
        ("lemma29", "thresholds", "value", "2"),
        ("lemma29", "proof_thresholds", "value", "143"),
        ("fact30", "thresholds", "ln", "161.4218"),
        ("fact30", "proof_thresholds", "ln", "2718.2819"),
        ("lemma10", "thresholds", "ln", "161.4218"),
        ("lemma9", "thresholds", "value", "2"),
        ("lemma9", "proof_thresholds", "ln", "144.0132"),
        ("lemma8", "thresholds", "lnln", "1342.721"),
        ("lemma8", "proof_thresholds", "lnln", "2148.354"),
    ],
)
def test_a_statements_threshold_beside_its_proofs(statements, name, kind, scale, rounded):
    (forced,) = statements[name][kind]
    assert rounds_up_to(forced["threshold"][scale], rounded)


@pytest.mark.parametrize(
    ("name", "ln_k"),
    [
        ("fact30.eleven", "331.7662"),
        ("fact30.first_any_norm", "161.9484"),
        ("fact30.absorb_small_alpha", "1802.5562"),
        ("lemma8.degree_two", "1885.4852"),
    ],
)
def test_other_thresholds(steps, name, ln_k):
    assert rounds_up_to(final(steps[name])["threshold"]["ln"], ln_k)


def test_every_threshold_that_can_be_written_out_is_least(steps):
    versions = {name: final(step) for name, step in steps.items() if step["threshold"]}
    towers = {name for name, version in versions.items() if not version["threshold"]["least"]}
    assert towers == {"lemma8.end_to_end", "lemma8.2"}
    assert all(versions[name]["fails_at"] for name in towers)


def test_every_erratum_has_its_effect_and_replacement(record):
    assert [each["step"] for each in errata(record) if not (each["effect"] and each["replacement"])] == []


def test_the_count_of_multi_indices_fails_in_four_places_only(steps):
    count = steps["proposition13.count"]
    assert (count["as_printed"], count["added"], count["final"]) == ("refuted", ["k >= 4"], "proved")
    for name in ("fails_at_one", "fails_at_two", "fails_at_three", "count_at_two", "count_at_three"):
        assert steps[f"proposition13.{name}"]["final"] == "proved"


def test_fact_25_holds_in_the_setting_of_fact_24(steps):
    assert [each["text"] for each in steps["fact25.fourth"]["setting"]] == ["j <= d"]
    assert steps["fact25.fourth"]["as_printed"] == "conditional"
    assert steps["fact25.own_degree"]["final"] == "proved"


def test_lemma_5_is_misstated_both_ways(statements, steps):
    assert statements["lemma5"]["as_printed"] == "refuted"
    assert steps["lemma5.forward"]["as_printed"] == steps["lemma5.converse"]["as_printed"] == "refuted"


def test_the_sharper_statements(record, statements):
    ours = {name: statement["verdict"] for name, statement in statements.items() if statement["ours"]}
    assert ours == {
        "sharper_lemma28": "proved",
        **dict.fromkeys(("sharper_lemma9", "sharper_proposition13"), "conditional"),
        "sharper_lemma8": "assumed",
    }
    unrefereed = {name for name, each in record["assumptions"].items() if "unrefereed" in each["reason"]}
    assert unrefereed == {"lemma5.duality", "sharper_lemma8.resilient"}


# A step, some text of its file, and a replacement that changes one constant or sign.
MISTAKES = [
    ("classical.mills_lower", "(1/t - 1/t^3)", "(1/t + 1/t^3)"),
    ("corollary16.few", "few: q^101*ln(2)", "few: q^101*ln(3)"),
    ("corollary33.summable", "(s, i, n)) <= 2*sqrt", "(s, i, n)) <= 1.99*sqrt"),
    ("cube.balanced", "erfinv(2^(-1/k))", "erfinv(3^(-1/k))"),
    ("definition11.expansion", "repair j!/sqrt(j!) *", "repair 2*j!/sqrt(j!) *"),
    ("definition22.unit_variance", "2*rho - rho^2", "2*rho + rho^2"),
    ("fact25.each_term", "<= 3^j * binomial(j, r)", "<= 2^j * binomial(j, r)"),
    ("fact26.allowed", "q_best >= 2", "q_best >= 2.72"),
    ("fact30.4", "[4] = rho^0.996", "[4] = rho^0.997"),
    ("inequalities.one_two", "norm(X, 1) <= norm(X)\n", "norm(X, 1) >= norm(X)\n"),
    ("lemma10.total_move", "(s, 1, i)) <= 2*alpha/3", "(s, 1, i)) <= 2*alpha/6"),
    ("lemma17.expected_error", "0.1*1 = 0.46", "0.1*1 = 0.45"),
    ("lemma27.antisymmetric", "= -He(j - 1, theta)\n", "= He(j - 1, theta)\n"),
    ("lemma28.robbins_upper", "exp(1/(12*n))", "exp(1/(12.001*n))"),
    ("lemma29.exp_below", "1 - x >= exp(-x/(1 - x))", "1 - x >= exp(-x/(2 - x))"),
    ("lemma32.supremum", "abs(y - x) <= 2*c", "abs(y - x) <= 1.99*c"),
    ("lemma34.apart", "abs(x) > alpha + epsilon", "abs(x) > alpha - epsilon"),
    ("lemma35.far_enough", "b^n >= 18*", "b^n >= 17*"),
    ("lemma36.final", "2*error <= epsilon", "3*error <= epsilon"),
    ("lemma38.often_one", "P >= 1/4", "P >= 1/3"),
    ("lemma5.witness_close", "sqrt(2*ln(2))", "sqrt(1*ln(2))"),
    ("lemma8.slack", "< exp(-0.498*ln(k) + 0.00799*", "< exp(-0.498*ln(k) + 0.00798*"),
    ("lemma9.geometric", "(t, 1, m)) <= 2*x", "(t, 1, m)) <= 1.03*x"),
    ("noise_sensitivity.weak_bound", "<= 250*ln(L)/sqrt(L)", "<= 150*ln(L)/sqrt(L)"),
    ("proposition12.at_a_point", "<= abs(x) + tau", "<= abs(x) - tau"),
    ("proposition13.count_from_four", "for integer k >= 4", "for integer k >= 3"),
    ("proposition31.all_steps", "(s, i, n)) <= 2*a/b^i", "(s, i, n)) <= 1*a/b^i"),
    ("sharper_lemma28.degree_two", "pi * exp(-theta^2) <= 2/(pi*e)", "pi * exp(-theta^2) <= 1.99/(pi*e)"),
    ("sharper_lemma8.degree", ">= 2\n  for integer k >= exp(1886)", ">= 2\n  for integer k >= exp(1885)"),
    ("sharper_lemma9.constant", "sqrt(1 - r_k^2)) <= 1.3603", "sqrt(1 - r_k^2)) <= 1.3602"),
    ("sharper_proposition13.small_tail", "B >= 4*e*ln(3) +", "B >= 3*e*ln(3) +"),
    ("theorem1.am_gm", ">= 2*sqrt(ln(k))", ">= 2.01*sqrt(ln(k))"),
    ("theorem14.constant", "(0, 1/4]", "(0, 1/3]"),
    ("theorem18.am_gm", ">= 2/sqrt(", ">= 3/sqrt("),
    ("theorem20.halfspaces", "C*n^0.1225]", "C*n^0.1226]"),
    ("theorem21.upper_exponent", "(m^(1/4))^2", "(m^(1/3))^2"),
    ("theorem7.doubled", "= 1 - k^(-0.49)", "= 1 + k^(-0.49)"),
]


def test_each_file_with_a_formula_gets_a_mistake():
    with_formula = {each.id for each in read_proof_files(paper_files()) if any(step.printed for step in each.steps)}
    # Fact 24 speaks only of the named map Low, and no point refutes a claim about that.
    assert {name.partition(".")[0] for name, _, _ in MISTAKES} == with_formula - {"fact24"}


def planted(folder, name, old, new):
    """The changed file, in a copy of the paper."""
    path = Path(shutil.copytree(paper_files()[0].parent, folder / "proofs"), name.partition(".")[0] + ".proof")
    text = path.read_text(encoding="utf-8")
    assert text.count(old) == 1
    path.write_text(text.replace(old, new), encoding="utf-8")
    return path


@pytest.mark.parametrize(("name", "old", "new"), MISTAKES, ids=[name for name, _, _ in MISTAKES])
def test_a_planted_mistake_turns_the_run_red(tmp_path, name, old, new):
    prepare_interpreter()
    path = planted(tmp_path, name, old, new)
    sources = read_sources([path])
    # To save time, the run takes only this step and those that it needs.
    wanted = replace(sources.statement(path.stem), steps=(sources.step(name),))
    record = run(sources, [wanted], Settings(jobs=1, sample_all=False)).record
    assert record["exit_status"] == FAILED
    assert {step["id"]: step["final"] for step in record["statements"][0]["steps"]}[name] == "refuted"


def test_a_planted_mistake_spoils_the_claims_that_use_it(tmp_path, cli):
    path = planted(tmp_path, *next(mistake for mistake in MISTAKES if mistake[0].startswith("lemma27")))
    ran = cli("show", "lemma27", "--file", path, "--json")
    assert ran.status == FAILED
    assert ran.json["verdict"] not in ESTABLISHED
