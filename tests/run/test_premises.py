"""What becomes of a step whose premises fail, were amended, or lead back to it."""

import pytest

from verify.errors import InputError

USER = "uses lemma3\nfor x > 0\nclaim main: x + 1 > 0\nrests on lemma3"
FALSE = 'lemma 3 "False"\nfor x > 0\nclaim bad: x^2 >= x\n'


@pytest.mark.parametrize("clause", ["rests on", "by"])
def test_a_circle_is_an_error(check, clause):
    with pytest.raises(InputError, match=r"lemma2\.proof:3: .* circle: lemma2\.a -> lemma2\.b -> lemma2\.a"):
        check(f"for x > 0\nclaim a: x + 1 > 0\nrests on b\nstep b: x + 2 > 0\n{clause} a")


def test_a_refuted_statement_supports_nothing_and_is_named(check, tmp_path):
    (tmp_path / "lemma3.proof").write_text(FALSE)
    _, steps = check(USER)
    assert steps["main"]["final"] == "undecided"
    assert steps["main"]["caveats"] == ["It needs lemma3.bad, which is refuted."]


def test_the_use_of_a_repaired_statement_is_shown(check, tmp_path):
    (tmp_path / "lemma3.proof").write_text(FALSE + 'erratum false "Not below 1."\nrepair x^2 + 1 >= x')
    record, steps = check(USER)
    assert (steps["main"]["final"], record["exit_status"]) == ("proved", 0)
    assert steps["main"]["caveats"] == ["It uses lemma3.bad as amended; as printed, that is refuted."]


def summary(record):
    statement = record["statements"][-1]
    return statement["as_printed"], statement["verdict"], record["exit_status"]


@pytest.mark.parametrize("rest", ["step easy: 2 < 3", 'assumed "Clear."\nrests on easy\nstep easy: 2 < 3'])
def test_words_are_never_promoted(check, rest):
    record, steps = check(f'claim main: "Every square is odd."\n{rest}')
    assert summary(record) == ("assumed", "assumed", 0)
    assert steps["main"]["assumes"] == record["statements"][0]["assumes"] == []
    assert record["totals"]["verdicts"] == {"assumed": 1, "proved": 1}
    assert list(record["assumptions"]) == ["lemma2.main"]


CITED = 'for x > 0\ncited fact: {}\nsource "A book"\n{}\nclaim main: {}\nby fact'


def test_what_uses_a_citation_is_conditional_on_it(check):
    hard = "Sum(sin(j*x)/j, (j, 1, 40)) <= 2"
    record, steps = check(CITED.format(hard, "", hard))
    assert summary(record) == ("conditional", "conditional", 0)
    assert steps["main"]["cites"] == record["statements"][0]["printed_trust"]["cites"] == ["lemma2.fact"]


def test_a_citation_keeps_its_added_words(check):
    needs_words = "(x^2 - 2)^2 + (x^4 - 4)^2 > 0"
    record, steps = check(CITED.format(needs_words, 'add "x is rational"', needs_words))
    assert steps["main"]["as_printed"] in ("undecided", "refuted")
    assert record["exit_status"] != 0


@pytest.mark.parametrize("trust", ['cited fact: {}\nsource "A book"', 'step fact: {}\nassumed "Known."'])
def test_a_trusted_formula_is_hunted_and_a_false_one_is_a_finding(check, trust):
    record, steps = check("for x > 0\n" + trust.format("(x - 3/11)^2 >= 10^-50"))
    assert (steps["fact"]["final"], record["exit_status"]) == ("refuted", 1)


def test_a_witness_meets_a_file_wide_hypothesis_on_other_variables(check):
    record, steps = check("for a real, b >= 2\ngiven a >= b\nclaim true: a^2 >= 4\nclaim false: a^2 >= 5")
    assert (steps["true"]["final"], steps["false"]["final"]) == ("proved", "refuted")
    assert set(steps["false"]["witness"]) == {"a", "b"}
    assert record["exit_status"] == 1


def test_a_witness_leaves_room_for_a_range_that_depends_on_it(check):
    _, steps = check("for x real, y in [1, x]\nclaim main: x > 0")
    assert steps["main"]["final"] == "proved"


@pytest.mark.parametrize("given", ["log(x) > 1\ngiven x > 0", "x > 0\ngiven log(x) > 1", "log(x) > 1"])
def test_the_order_of_hypotheses_does_not_matter(check, given):
    assert summary(check(f"for x real\ngiven {given}\nclaim main: x > 2")[0]) == ("proved", "proved", 0)


def test_a_chain_that_goes_up_and_down_says_so(check):
    record, steps = check("for x > 0\nchain c\nfrom x\n[1] <= x + 2\n[2] >= x + 1")
    assert [step["final"] for step in steps.values()] == ["proved", "proved"]
    assert (*summary(record), record["statements"][0]["proof"]) == ("undecided", "undecided", 3, "astray")
    assert "both up and down" in record["problems"][0]["message"]


def test_a_statement_gets_the_greater_of_two_huge_thresholds(check):
    claim = "claim {}: ln(ln(k)) >= {}\nlarge k\n"
    record, _ = check("for k >= 3\n" + claim.format("a", 1000) + claim.format("b", 3000))
    assert [forced["step"] for forced in record["statements"][0]["thresholds"]] == ["lemma2.b"]


def test_an_amended_step_is_not_counted_as_proved(check):
    record, _ = check("for x real\nclaim main: x^3 >= 0\nadd x >= 0")
    assert record["totals"]["verdicts"] == {"amended": 1}


def test_a_circle_in_a_paper_costs_only_its_own_steps(tmp_path, cli):
    marks = {"a": "rests on b", "b": "rests on a", "c": 'note "Fine."'}
    displays = (f"% verify: x > 0; {mark}\n\\[ x + 1 > 0 \\label{{{label}}} \\]\n" for label, mark in marks.items())
    (tmp_path / "a.tex").write_text("".join(displays))
    ran = cli("check", tmp_path / "a.tex", "--json", "--jobs", "1")
    assert [step["final"] for step in ran.json["statements"][0]["steps"]] == ["undecided", "undecided", "proved"]
    assert ran.status == 2
    assert "circle" in ran.json["problems"][0]["message"]
