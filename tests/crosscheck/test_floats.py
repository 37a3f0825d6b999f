import pickle

import pytest

from verify.crosscheck import evaluate, wide
from verify.crosscheck.floats import crosscheck
from verify.kernel.functions.lowering import ABBREVIATIONS
from verify.kernel.point import values as point
from verify.kernel.ranges.interval import Interval
from verify.language.parse import parse_claim, parse_expression

MILLS = parse_claim("erfc(x) < exp(-x^2)/(x*sqrt(pi))", ["x > 0"])


def test_a_true_claim_is_evaluated_widely_and_raises_no_alarm():
    result = crosscheck(MILLS)
    assert result.evaluated > 3000 and result.compared == 8
    assert not result.alarms and result.violations == 0
    assert result == crosscheck(MILLS) == pickle.loads(pickle.dumps(result))


def test_a_relative_error_planted_in_the_float_path_raises_the_alarm(monkeypatch):
    honest = evaluate.FUNCTIONS["erfc"]
    planted = honest._replace(value=lambda x: wide.mul(honest.value(x), wide.of(1 - 1e-6)))
    monkeypatch.setitem(evaluate.FUNCTIONS, "erfc", planted)
    result = crosscheck(MILLS)
    assert result.disagreements and result.violations == 0
    assert "in floats but" in result.alarms[0]


def test_a_relative_error_planted_in_the_rigorous_path_raises_the_alarm(monkeypatch):
    honest = point.value_at
    factor = Interval.of(parse_expression("1.000001").data)
    monkeypatch.setattr(point, "value_at", lambda *arguments: honest(*arguments) * factor)
    result = crosscheck(MILLS)
    assert result.alarms and result.disagreements == result.compared == 8


@pytest.mark.parametrize(
    ("text", "declarations"),
    [
        ("sin(x)^2 + cos(x)^2 = 1.000001", "x in [0, 9]"),
        ("Integral(exp(-t^2), (t, -x, x)) = 1.000001*sqrt(pi)*erf(x)", "x > 0"),
        ("(1 - 1/k)^k <= 0.999999/e", "integer k >= 10^100"),
        ("x^2 > 0", "x in [0, 1]"),
        ("ln(k) <= 100000", "integer k >= 1"),
    ],
)
def test_a_false_claim_raises_the_alarm_only_if_it_is_said_to_hold(text, declarations):
    claim = parse_claim(text, [declarations])
    assert "fails in floats" in crosscheck(claim).alarms[0]
    quiet = crosscheck(claim, holds=False)
    assert quiet.violations and not quiet.alarms


@pytest.mark.parametrize(
    ("text", "declarations", "hypotheses"),
    [
        ("y^2 <= x^2", "x > 0, y in [-x, x]", []),
        ("11*ln(k) + 1000*e*x <= 12*x*ln(k)", "integer k >= 2, x >= 1", ["ln(k) >= 1000*e"]),
        ("x + y <= 0.015", "x real, y real", ["x^2 + y^2 <= 0.0001"]),
        ("x*y <= 1/4", "x real, y real", ["x + y = 1"]),
        ("(-1)^l*x < 0", "odd l >= 1, x > 0", []),
        ("ln(L) < L/10^500", "L >= 10^583", []),
    ],
)
def test_samples_stay_inside_the_domain(text, declarations, hypotheses):
    result = crosscheck(parse_claim(text, [declarations], hypotheses))
    assert result.evaluated >= 1000 and not result.alarms and result.below_threshold == 0


def test_points_below_a_threshold_out_of_range_are_compared_but_not_judged():
    claim = parse_claim("ln(ln(k)) + x >= 1343", ["integer k >= 3, x >= 0"])
    result = crosscheck(claim.starting_at("k", parse_expression("exp(exp(1343))")))
    assert result.unevaluable > 1000 and result.evaluated == result.below_threshold > 1000
    assert result.compared and not result.alarms


def test_unevaluable_samples_are_counted_and_not_passed():
    result = crosscheck(parse_claim("exp(exp(x)) > 0", ["x in [100, 200]"]))
    assert result.evaluated == 0 and result.unevaluable > 1000


def test_a_point_is_counted_once():
    assert crosscheck(parse_claim("n^2 >= n", ["integer n in [0, 9]"])).evaluated == 10
    assert crosscheck(parse_claim("pi > 3")).evaluated == 1


def test_a_slip_in_the_kernels_formula_for_a_function_raises_the_alarm(monkeypatch):
    monkeypatch.setitem(ABBREVIATIONS, "sech", ABBREVIATIONS["csch"])
    assert crosscheck(parse_claim("sech(planted) > 0", ["planted in [1, 2]"])).disagreements


def test_a_sample_leaves_room_for_a_symbol():
    result = crosscheck(parse_claim("l <= u", ["l real", "u real", "random Y in [l, u]"]), 200)
    assert result.evaluated and not result.alarms
