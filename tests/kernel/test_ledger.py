import pytest

from tests.kernel.proving import expr
from verify.kernel.judge.ledger import Entry, Standing, resolve, together
from verify.kernel.judge.thresholds import binding
from verify.kernel.judge.verdict import Finding, Threshold, Verdict
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import ZERO, num

CLAIMS = {name: Claim((), (), (Relation(ZERO, "<", num(n + 1)),)) for n, name in enumerate("abcd")}
WORDS = Entry(trust="assumed", has_formula=False)
RATIONAL = frozenset({"x is rational"})


def proved(name, *uses, **more):
    return Entry(Finding(Verdict.PROVED, CLAIMS[name], tuple((used, CLAIMS[used]) for used in uses)), **more)


def cited(name, **more):
    return Entry(trust="cited", claim=CLAIMS[name], **more)


def verdicts(**entries):
    standings = resolve(entries)
    return " ".join(standings[name].verdict.value for name in entries)


@pytest.mark.parametrize(("trust", "field"), [("cited", "cites"), ("assumed", "assumes")])
def test_a_trusted_formula_makes_everything_after_it_conditional(trust, field):
    standings = resolve({"a": Entry(trust=trust, claim=CLAIMS["a"]), "b": proved("b", "a"), "c": proved("c", "b")})
    assert standings["c"] == Standing(Verdict.CONDITIONAL, **{field: ("a",)})
    assert standings["a"] == Standing(Verdict.ASSUMED)


def test_words_stay_assumed_whatever_they_rest_on():
    assert resolve({"a": proved("a"), "w": WORDS._replace(rests_on=("a",))})["w"] == Standing(Verdict.ASSUMED)


def test_a_formula_that_rests_on_words_is_conditional():
    assert resolve({"w": WORDS, "b": proved("b", rests_on=("w",))})["b"] == Standing(Verdict.CONDITIONAL, (), ("w",))
    assert resolve({"b": proved("b", rests_on=("lemma1",))})["b"].assumes == ("lemma1",)


def test_a_citation_keeps_its_own_premises():
    standings = resolve({"w": WORDS, "a": cited("a", rests_on=("w",)), "b": proved("b", "a")})
    assert standings["b"] == Standing(Verdict.CONDITIONAL, ("a",), ("w",))


def test_a_circle_proves_nothing():
    circle = {"a": proved("a", "b"), "b": proved("b", "a"), "c": proved("c", "b"), "d": proved("d", "d")}
    assert verdicts(**circle) == "undecided undecided undecided undecided"
    assert verdicts(a=proved("a", "b"), b=proved("b", rests_on=("a",))) == "undecided undecided"


@pytest.mark.parametrize("other", [proved("d"), cited("d"), WORDS, Entry(), Entry(Finding(Verdict.CHECKED, points=9))])
def test_a_use_must_be_the_claim_that_was_established(other):
    assert resolve({"a": other, "b": proved("b", "a")})["b"] == Standing(Verdict.UNDECIDED, missing=("a",))


def test_a_use_that_is_absent_is_missing():
    assert resolve({"b": proved("b", "a")})["b"].missing == ("a",)


def test_what_rests_on_a_citation_falls_with_it():
    false = Finding(Verdict.REFUTED)
    assert verdicts(a=cited("a", finding=false), b=proved("b", "a")) == "refuted undecided"
    assert verdicts(c=Entry(false), a=cited("a", rests_on=("c",)), b=proved("b", "a")) == "refuted undecided undecided"


def test_a_proviso_is_inherited_until_it_is_granted():
    fact = cited("a", needs=RATIONAL, granted=RATIONAL)
    standings = resolve({"a": fact, "b": proved("b", "a"), "c": proved("c", "b", granted=RATIONAL)})
    assert (standings["b"].lacking, standings["b"].as_stated.verdict) == (tuple(RATIONAL), Verdict.UNDECIDED)
    assert (standings["c"].lacking, standings["c"].as_stated.verdict) == ((), Verdict.CONDITIONAL)


def test_an_argument_in_words_is_assumed_to_meet_the_provisos_of_its_premises():
    standings = resolve({"a": cited("a", needs=RATIONAL, granted=RATIONAL), "w": WORDS._replace(rests_on=("a",))})
    assert standings["w"] == Standing(Verdict.ASSUMED, cites=("a",))


def test_no_witness_is_known_to_meet_a_proviso():
    assert verdicts(a=Entry(Finding(Verdict.REFUTED), granted=RATIONAL)) == "undecided"


@pytest.mark.parametrize(("chain", "verdict"), [(("<=", "=", "<"), "proved"), (("<=", "=", ">"), "undecided")])
def test_a_chain_supports_something_only_if_its_directions_agree(chain, verdict):
    entries = {"a": proved("a", chain=chain), "b": proved("b", "a")}
    assert verdicts(**entries) == f"proved {verdict}"
    assert together({"a": resolve(entries)["a"]}).verdict.value == verdict


def test_a_statement_is_its_weakest_part_and_not_among_its_own_assumptions():
    standings = resolve({"w": WORDS, "v": WORDS, "b": proved("b", rests_on=("w", "v"))})
    assert together({name: standings[name] for name in "wb"}) == Standing(Verdict.ASSUMED, assumes=("v",))
    assert together({}) is None


def test_a_statement_with_an_unread_part_is_not_proved():
    assert together({"a": Standing(Verdict.PROVED)}, complete=False).verdict is Verdict.UNDECIDED


@pytest.mark.parametrize(
    ("low", "high"),
    [("3", "4"), ("exp(exp(100000))", "exp(exp(200000))"), ("10^50", "exp(exp(100000))"), ("-1", "exp(exp(100000))")],
)
def test_the_greater_threshold_binds(low, high):
    pair = [("low", Threshold("k", expr(low), False)), ("high", Threshold("k", expr(high), False))]
    assert binding(dict(pair)) == binding(dict(reversed(pair))) == ["high"]


def test_thresholds_that_cannot_be_compared_both_stay():
    towers = {"a": "exp(exp(100000)) + 1", "b": "exp(exp(200000)) + 1"}
    assert binding({name: Threshold("k", expr(text), False) for name, text in towers.items()}) == ["a", "b"]
    assert binding({"k": Threshold("k", num(1), True), "n": Threshold("n", num(2), True)}) == ["k", "n"]


@pytest.mark.parametrize(
    ("low", "high"),
    [("exp(-exp(100000)) - 1", "exp(-exp(200000))"), ("exp(-2)", "1/2"), ("0", "exp(-exp(exp(100000)))")],
)
def test_a_threshold_need_not_have_a_logarithm(low, high):
    pair = [("low", Threshold("k", expr(low), False)), ("high", Threshold("k", expr(high), False))]
    assert binding(dict(pair)) == binding(dict(reversed(pair))) == ["high"]
