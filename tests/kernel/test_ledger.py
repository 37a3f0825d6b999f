from verify.kernel.judge.ledger import Standing, resolve
from verify.kernel.judge.verdict import UNDECIDED, Finding, Verdict
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import ZERO, num

CLAIMS = {name: Claim((), (), (Relation(ZERO, "<", num(n + 1)),)) for n, name in enumerate("abcd")}


def proved(name, *uses):
    return Finding(Verdict.PROVED, CLAIMS[name], tuple((used, CLAIMS[used]) for used in uses))


def verdicts(standings):
    return " ".join(standing.verdict.value for standing in standings.values())


def test_cited_facts_are_inherited_and_keep_a_result_proved():
    standings = resolve({"b": proved("b", "a"), "c": proved("c", "b")}, {"a": CLAIMS["a"]}, {}, {})
    assert standings["c"] == Standing(Verdict.PROVED, cites=("a",))
    assert standings["a"].verdict is Verdict.ASSUMED


def test_an_assumed_formula_makes_everything_after_it_conditional():
    standings = resolve({"b": proved("b", "a"), "c": proved("c", "b")}, {}, {"a": CLAIMS["a"]}, {})
    assert standings["c"] == Standing(Verdict.CONDITIONAL, assumes=("a",))


def test_glue_in_words_is_an_assumption_even_between_proved_steps():
    findings = {"a": proved("a"), "b": proved("b"), "c": proved("c", "b")}
    assert verdicts(resolve(findings, {}, {}, {"b": ["a"]})) == "proved conditional conditional"
    assert resolve(findings, {}, {}, {"b": ["lemma1"]})["c"].assumes == ("lemma1",)


def test_a_circle_proves_nothing():
    findings = {"a": proved("a", "b"), "b": proved("b", "a"), "c": proved("c", "b"), "d": proved("d", "d")}
    assert verdicts(resolve(findings, {}, {}, {})) == "undecided undecided undecided undecided"
    assert verdicts(resolve({"a": proved("a", "b"), "b": proved("b")}, {}, {}, {"b": ["a"]})) == "undecided undecided"


def test_a_use_must_be_the_claim_that_was_established():
    other = Finding(Verdict.PROVED, CLAIMS["d"])
    assert resolve({"a": other, "b": proved("b", "a")}, {}, {}, {})["b"] == Standing(Verdict.UNDECIDED, missing=("a",))
    assert resolve({"b": proved("b", "a")}, {"a": CLAIMS["d"]}, {}, {})["b"].verdict is Verdict.UNDECIDED
    assert resolve({"b": proved("b", "a")}, {}, {"a": None}, {})["b"].verdict is Verdict.UNDECIDED


def test_a_use_that_is_absent_open_or_sampled_is_missing():
    for findings in ({}, {"a": UNDECIDED}, {"a": Finding(Verdict.CHECKED, points=9)}):
        assert resolve({**findings, "b": proved("b", "a")}, {}, {}, {})["b"].missing == ("a",)


def test_a_refuted_citation_supports_nothing():
    findings = {"a": Finding(Verdict.REFUTED), "b": proved("b", "a")}
    assert verdicts(resolve(findings, {"a": CLAIMS["a"]}, {}, {})) == "refuted undecided"
