import pickle

import pytest

from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.threshold_text import describe
from verify.kernel.judge.verdict import Threshold, Verdict, judge
from verify.kernel.proof import Proof, Rejected
from verify.kernel.term.expr import num, var
from verify.language.parse import parse_claim, parse_expression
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
    assert finding.failure.left != finding.failure.right
    assert pickle.loads(pickle.dumps(finding)) == finding


@pytest.mark.parametrize(
    ("kind", "point"),
    [
        ("counterexample", at(n="3")),
        ("counterexample", at(n="-1")),
        ("counterexample", at(n="1/2")),
        ("counterexample", at(n="0")),
        ("counterexample", at(m="1")),
        ("counterexample", {"n": var("n")}),
        ("counterexample", None),
        ("no value", at(n="1")),
        ("proof", at(n="3")),
        ("empty", None),
        ("points", None),
    ],
)
def test_a_point_that_does_not_show_its_fault_is_rejected(kind, point):
    with pytest.raises(Rejected):
        judge(parse_claim("1/n < 1/2", ["integer n >= 0"]), Certificate(kind, point=point))


def test_points_that_hold_are_only_checked():
    claim = parse_claim("x^2 < 5", ["x > 0"])
    finding = judge(claim, Certificate("points", points=(at(x="1"), at(x="2"), at(x="2"))))
    assert (finding.verdict, finding.points, finding.established) == (Verdict.CHECKED, 2, None)
    with pytest.raises(Rejected):
        judge(claim, Certificate("points", points=(at(x="1"), at(x="3"))))


def test_a_proof_serves_only_its_own_claim():
    claim = parse_claim("x^2 <= 4", ["x in [0, 2]"])
    certificate = Certificate("proof", proof_of(claim), at(x="1"))
    assert judge(claim, certificate).established == claim
    for text, declaration in (("x^2 < 4", "x in [0, 2]"), ("x^2 <= 4", "x in [0, 2.001]")):
        with pytest.raises(Rejected):
            judge(parse_claim(text, [declaration]), certificate)


def test_an_empty_domain_is_vacuous_and_never_proved():
    claim = parse_claim("x > 0", ["x in [1, 2]"], ["x < 0"])
    assert judge(claim, Certificate("empty", find_emptiness(claim, 1.0))).verdict is Verdict.VACUOUS
    for x in ("1", "-1"):
        with pytest.raises(Rejected):
            judge(claim, Certificate("proof", proof_of(claim), at(x=x)))
    with pytest.raises(Rejected):
        judge(claim._replace(hypotheses=()), Certificate("empty", find_emptiness(claim, 1.0)))


def test_a_claim_with_no_variables_is_proved_by_evaluation_only_if_true():
    assert judge(parse_claim("pi < 22/7"), Certificate("proof")).verdict is Verdict.PROVED
    for claim in (parse_claim("pi > 22/7"), parse_claim("1 < 2", [], ["1 < 0"])):
        with pytest.raises(Rejected):
            judge(claim, Certificate("proof"))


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
    ],
)
def test_least_needs_a_failure_just_below(declaration, value, below, least):
    claim = parse_claim("x^2 >= 50", [declaration])
    finding = judge(claim, threshold_certificate(claim, value, below), large="x")
    assert finding.threshold.least is least
    assert finding.established == claim.starting_at("x", finding.threshold.value)


def test_a_false_threshold_is_rejected():
    claim = parse_claim("x^2 >= 50", ["integer x >= 0"])
    honest = threshold_certificate(claim, "9", None)
    for change in ({"threshold": num(7)}, {"below": at(x="8")}, {"variable": "y"}, {"point": at(x="8")}):
        with pytest.raises(Rejected):
            judge(claim, honest._replace(**change), large=change.get("variable", "x"))
    with pytest.raises(Rejected, match="not made for large x"):
        judge(claim, honest)


@pytest.mark.parametrize(
    ("declaration", "value", "text"),
    [
        ("x > 0", "1/3", "0.333333333333334"),
        ("x real", "-1/3", "-0.333333333333333"),
        ("x > 0", "2", "2.00000000000000"),
        ("x > 0", "10^20/3", "3.33333333333334e19"),
        ("x > 0", "pi", "3.14159265358980"),
        ("x > 0", "exp(exp(100))", None),
        ("integer x > 0", "10^50 + 1", str(10**50 + 1)),
    ],
)
def test_thresholds_are_rounded_up(declaration, value, text):
    claim = parse_claim("x = x", [declaration])
    assert describe(claim, Threshold("x", parse_expression(value), False)).value == text


def test_logarithms_of_a_threshold_are_rounded_up():
    claim = parse_claim("x = x", ["x > 0"])
    assert describe(claim, Threshold("x", num(10), True))[1:] == ("2.30258509300", "0.834032445248")
    assert describe(claim, Threshold("x", parse_expression("exp(exp(12.5))"), False)).lnln == "12.5"
