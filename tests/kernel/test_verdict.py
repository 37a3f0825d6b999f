import pickle

import pytest

from tests.kernel import proving
from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.verdict import Threshold, Verdict, judge
from verify.kernel.proof import Proof, Rejected
from verify.kernel.term.claim import Declaration
from verify.kernel.term.expr import num, var
from verify.language.parse import parse_claim, parse_expression
from verify.language.printers.decimals import told_apart
from verify.language.printers.thresholds import describe
from verify.search.prover import find_emptiness, find_proof


def at(**values):
    return {name: parse_expression(text) for name, text in values.items()}


def proof_of(claim):
    proof = find_proof(claim)
    assert isinstance(proof, Proof)
    return proof


def test_a_verdict_is_not_a_truth_value():
    with pytest.raises(TypeError):
        bool(Verdict.REFUTED)


def test_a_counterexample_shows_both_sides_apart():
    finding = judge(parse_claim("x <= 1", ["x > 0"]), Certificate("counterexample", point=at(x="1 + 10^(-30)")))
    assert finding.verdict is Verdict.REFUTED
    assert len(set(told_apart(*pickle.loads(pickle.dumps(finding)).failure[2:4]))) == 2
    assert pickle.loads(pickle.dumps(finding)) == finding


NO_FAILURE, NO_POINT, INCOMPLETE = "not shown to fail", "a point must give a constant", "incomplete"
NO_DERIVATION = "needs a derivation and a point"


@pytest.mark.parametrize(
    ("certificate", "reason"),
    [
        *((Certificate("counterexample", point=at(n=n)), NO_FAILURE) for n in ("3", "-1", "1/2")),
        (Certificate("counterexample", point=at(n="0")), "another fault"),
        (Certificate("no value", point=at(n="1")), "another fault"),
        (Certificate("counterexample", point=at(n="1", m="1")), NO_POINT),
        (Certificate("counterexample", point={"n": var("n")}), NO_POINT),
        (Certificate("points", points=(at(n="3", m="1"),)), NO_POINT),
        (Certificate("counterexample"), INCOMPLETE),
        (Certificate("empty", point=at(n="1")), INCOMPLETE),
        (Certificate("points", Proof("claim")), INCOMPLETE),
        (Certificate("no value", points=(at(n="3"),)), INCOMPLETE),
        (Certificate("proof", point=at(n="3")), NO_DERIVATION),
        (Certificate("proof", Proof("claim")), NO_DERIVATION),
    ],
)
def test_a_certificate_that_does_not_show_what_it_names_is_rejected(certificate, reason):
    with pytest.raises(Rejected, match=reason):
        judge(parse_claim("1/n < 1/2", ["integer n >= 0"]), certificate)


@pytest.mark.parametrize("names", ["", "xx"])
def test_each_variable_is_declared_once(names):
    claim = parse_claim("x < 0", ["x real"])._replace(declarations=tuple(map(Declaration, names)))
    with pytest.raises(Rejected, match="declared once"):
        judge(claim, Certificate("counterexample", point=at(x="1")))


def test_a_missing_value_comes_with_its_reason():
    finding = judge(parse_claim("1/x > 0", ["x >= 0"]), Certificate("no value", point=at(x="0")))
    assert finding.verdict is Verdict.UNDEFINED
    assert "division" in finding.failure.reason


@pytest.mark.parametrize(
    ("parts", "large", "verdict"),
    [
        (("x > k", ["k > 0", "x real"]), "k", Verdict.UNDECIDED),
        (("x > 5", ["k > 0", "x real"], ["k*x < 9"]), "k", Verdict.UNDECIDED),
        (("x > 5", ["k > 0", "x >= k"]), "k", Verdict.UNDECIDED),
        (("x > 5", ["k in [0, 9]", "x real"]), "k", Verdict.UNDECIDED),
        (("x > 5", ["k > 0", "x in [0, 9]"]), "k", Verdict.REFUTED),
        (("x > k", ["k > 0", "x real"]), None, Verdict.REFUTED),
    ],
)
def test_one_failure_refutes_a_claim_for_large_k_only_if_k_plays_no_part(parts, large, verdict):
    certificate = Certificate("counterexample", point=at(k="1", x="1"))
    assert judge(parse_claim(*parts)._replace(large=large), certificate).verdict is verdict


def test_points_that_hold_are_only_checked():
    claim = parse_claim("x^2 < 5", ["x > 0"])
    finding = judge(claim, Certificate("points", points=(at(x="1"), at(x="2"), at(x="2"))))
    assert (finding.verdict, finding.points, finding.established) == (Verdict.CHECKED, 2, None)
    with pytest.raises(Rejected, match="not shown to hold at a listed point"):
        judge(claim, Certificate("points", points=(at(x="1"), at(x="3"))))


def test_a_proof_serves_only_its_own_claim():
    claim = parse_claim("x^2 <= 4", ["x in [0, 2]"])
    certificate = Certificate("proof", proof_of(claim), at(x="1"))
    assert judge(claim, certificate).established == claim
    for text, declaration in (("x^2 < 4", "x in [0, 2]"), ("x^2 <= 4", "x in [0, 2.001]")):
        with pytest.raises(Rejected, match="not recorded"):
            judge(parse_claim(text, [declaration]), certificate)


def test_an_empty_domain_is_vacuous_and_never_proved():
    claim = parse_claim("x > 0", ["x in [1, 2]"], ["x < 0"])
    assert judge(claim, Certificate("empty", find_emptiness(claim, 1.0))).verdict is Verdict.VACUOUS
    for x in ("1", "-1"):
        with pytest.raises(Rejected, match="not shown to have a point"):
            judge(claim, Certificate("proof", proof_of(claim), at(x=x)))
    with pytest.raises(Rejected, match="not recorded"):
        judge(claim._replace(hypotheses=()), Certificate("empty", find_emptiness(claim, 1.0)))


def test_a_claim_with_no_variables_is_proved_by_evaluation_only_if_true():
    assert judge(parse_claim("pi < 22/7"), Certificate("proof")).verdict is Verdict.PROVED
    for claim in (parse_claim("pi > 22/7"), parse_claim("1 < 2", [], ["1 < 0"])):
        with pytest.raises(Rejected, match="not shown to hold"):
            judge(claim, Certificate("proof"))
    with pytest.raises(Rejected, match="not recorded"):
        judge(parse_claim("pi < 22/7"), Certificate("proof", Proof("claim"), {}))


def threshold_certificate(claim, value, below):
    value = parse_expression(value)
    proof = proof_of(claim.starting_at("x", value))
    return Certificate("threshold", proof, at(x="101"), "x", value, below and at(x=below))


@pytest.mark.parametrize(
    ("declaration", "value", "below", "least"),
    [
        ("integer x >= 0", "8", "7", True),
        ("integer x >= 0", "9", "7", False),
        ("integer x >= 0", "8", None, False),
        ("odd x >= 1", "9", "7", True),
        ("odd x >= 1", "11", "7", False),
        ("integer x >= 20", "20", None, True),
        ("integer x > 20", "21", None, True),
        ("integer x >= 20", "21", None, False),
        ("integer x >= 20", "10", None, False),
        ("integer x > 20", "20", None, False),
        ("odd x >= 20", "20", None, False),
        ("odd x >= 20", "21", None, True),
        ("x >= 0", "7.07106781186548", "7.07106781186547", True),
        ("x >= 0", "7.07106781186549", "7.07106781186547", False),
        ("x >= 0", "8", "7", False),
        ("x >= 20", "20", None, True),
        ("x > 20", "20", None, True),
        ("x >= 10*pi", "10*pi", None, True),
        ("x >= 10*pi", "11*pi", None, False),
        ("integer x >= 10*pi", "10*pi", None, True),
        ("integer x >= 0", "7.5", "7", False),
        ("integer x >= 0", "e^2 + 1/2", "7", False),
    ],
)
def test_least_needs_a_failure_just_below(declaration, value, below, least):
    claim = parse_claim("x^2 >= 50", [declaration])
    finding = judge(claim._replace(large="x"), threshold_certificate(claim, value, below))
    assert finding.threshold.least is least
    assert finding.established == claim.starting_at("x", finding.threshold.value)


@pytest.mark.parametrize(
    ("parts", "value"),
    [(["x >= 0", "y >= 20"], "20"), (["x in [0, 101]"], "101"), (["y in [0, 20]", "x >= y"], "20")],
)
def test_only_a_constant_lower_end_of_its_own_variable_makes_a_threshold_least(parts, value):
    claim = parse_claim("x^2 >= 50", parts)
    point = {each.name: num(101 if each.name == "x" else 20) for each in claim.declarations}
    certificate = threshold_certificate(claim, value, None)._replace(point=point)
    assert not judge(claim._replace(large="x"), certificate).threshold.least


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"threshold": num(7)}, "not recorded"),
        ({"threshold": None}, "needs a variable of the claim and a constant"),
        ({"threshold": var("x")}, "needs a variable of the claim and a constant"),
        ({"variable": "y"}, "needs a variable of the claim and a constant"),
        ({"below": at(x="8")}, NO_FAILURE),
        ({"point": at(x="8")}, "not shown to have a point"),
    ],
)
def test_a_false_threshold_is_rejected(change, reason):
    claim = parse_claim("x^2 >= 50", ["integer x >= 0"])
    with pytest.raises(Rejected, match=reason):
        judge(
            claim._replace(large=change.get("variable", "x")),
            threshold_certificate(claim, "9", None)._replace(**change),
        )


def test_a_threshold_serves_only_a_claim_for_large_values():
    claim = parse_claim("x^2 >= 50", ["integer x >= 0"])
    with pytest.raises(Rejected, match="not made for large x"):
        judge(claim, threshold_certificate(claim, "9", None))


def test_a_failure_beyond_the_threshold_is_no_witness_below_it():
    """Only a false citation can give both the proof and the failure."""
    claim = parse_claim("x < 200", ["x >= 0"])
    proof = proving.proof_of(claim.starting_at("x", num(9)), ("use", "false", (var("x"),)), known={"false": claim})
    certificate = Certificate("threshold", proof, at(x="101"), "x", num(9), at(x="200"))
    with pytest.raises(Rejected, match="does not lie below"):
        judge(claim._replace(large="x"), certificate, {"false": claim})


@pytest.mark.parametrize(
    ("declaration", "value", "text"),
    [
        ("x > 0", "1/3", "0.333333333333334"),
        ("x real", "-1/3", "-0.333333333333333"),
        ("x real", "0", "0.00000000000000"),
        ("x > 0", "2", "2.00000000000000"),
        ("x > 0", "10^20/3", "3.33333333333334e19"),
        ("x > 0", "pi", "3.14159265358980"),
        ("x > 0", "exp(exp(100))", None),
        ("x > 0", "exp(5000)", None),
        ("integer x > 0", "10^2000", None),
        ("integer x > 0", "pi", None),
        ("integer x > 0", "10^50 + 1", str(10**50 + 1)),
    ],
)
def test_thresholds_are_rounded_up(declaration, value, text):
    claim = parse_claim("x = x", [declaration, "integer n > 0"])
    assert describe(claim, Threshold("x", parse_expression(value), False)).value == text


def test_logarithms_of_a_threshold_are_rounded_up():
    claim = parse_claim("x = x", ["x > 0"])
    assert describe(claim, Threshold("x", num(10), True))[1:] == ("2.30258509300", "0.834032445248")
    assert describe(claim, Threshold("x", parse_expression("exp(exp(12.5))"), False)).lnln == "12.5"
    assert describe(claim, Threshold("x", parse_expression("exp(1/3)"), False)).ln == "0.333333333334"
