import pytest

from verify.errors import InputError
from verify.kernel.judge.verdict import Threshold, Verdict, failure_at, judge
from verify.kernel.term.expr import num
from verify.language.hint import Hint
from verify.language.parse import parse_claim
from verify.language.printers.thresholds import describe
from verify.search.stuck import Stuck
from verify.search.threshold.least import Estimate, find_threshold


def claim_of(text, declarations, hypotheses=()):
    return parse_claim(text, declarations.split("; "), hypotheses)


@pytest.mark.parametrize(
    ("text", "declarations", "expected"),
    [
        ("2^x >= x^2", "integer x >= 0", "4"),
        ("x^2 >= 50", "odd x >= 1", "9"),
        ("x^2 >= 2", "x >= 0", "1.41421356237310"),
        ("x^2 > x", "x real", "1.00000000000001"),
        ("x + pi > 0", "x real", "-3.14159265358979"),
        ("ln(ln(x)) > -1", "integer x >= 1", "2"),
        ("x^2 >= 1", "integer x >= 7", "7"),
        ("x*t^2 + 1 >= t", "x > 0; t real", "0.250000000000000"),
    ],
)
def test_the_least_threshold_is_proved(text, declarations, expected):
    claim = claim_of(text, declarations)
    finding = judge(claim._replace(large="x"), find_threshold(claim, "x"))
    assert finding.verdict is Verdict.PROVED
    assert (describe(claim, finding.threshold).value, finding.threshold.least) == (expected, True)


def estimated(claim):
    estimate = Estimate(claim, "x")
    estimate.improve()
    assert failure_at(claim, estimate.witness())
    return describe(claim, Threshold("x", estimate.value, False))


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (("(x - 1000.5)^2 >= 10^(-10)", "x >= 0"), "1000.50001000000"),
        (("x^3 >= 10^900 + 1", "integer x >= 1"), str(10**300 + 1)),
        (("x*t >= 2*t - 1", "x > 0; t > 0"), "2.00000000000000"),
        (("(7/x)^d <= 3", "x >= 1; integer d >= 1"), "7.00000000000000"),
        (("x >= 10^30*t*(2*10^(-9) - t)", "integer x >= 1; t > 0"), str(10**12)),
        (("x >= y", "x >= 1; y > 0", ["y + exp(y) + ln(y) <= 1000 + x + ln(x)"]), "6.90775527898214"),
    ],
)
def test_the_last_crossing_is_found_for_all_other_variables(parts, expected):
    assert estimated(claim_of(*parts)).value == expected


def test_a_threshold_too_long_to_write_is_a_tower():
    assert estimated(claim_of("ln(x) >= 50000/3", "integer x >= 2"))[:2] == (None, "16666.6666667")
    assert estimated(claim_of("ln(ln(x)) >= 2000/3", "integer x >= 3")).lnln == "666.666666667"


@pytest.mark.parametrize("parts", [("ln(x) <= 100", "x >= 1"), ("x >= d", "integer x >= 1; integer d >= 1")])
def test_a_claim_that_keeps_failing_reports_a_distant_failure(parts):
    claim = claim_of(*parts)
    stuck = find_threshold(claim, "x")
    assert isinstance(stuck, Stuck)
    assert failure_at(claim.given(*parse_claim("x >= 10^100", ["x real"]).relations), stuck.fails_at)


def test_the_variable_must_be_declared():
    with pytest.raises(InputError):
        find_threshold(claim_of("x > 0", "x > 0"), "y")


def test_a_proof_starts_where_the_step_that_it_uses_starts():
    claim = claim_of("Sum(sin(i)/i, (i, 1, x)) > 0", "integer x >= 1")._replace(large="x")
    known = {"tail": claim.starting_at("x", num(50))}
    finding = judge(claim, find_threshold(claim, "x", [Hint("by", "tail")], known, effort=0.2), known)
    assert finding.threshold == Threshold("x", num(50), False)
    assert dict(finding.uses) == known


def test_a_crossing_too_long_to_write_is_located_to_the_printed_digits_only():
    claim = claim_of("ln(x) <= c*ln(x^(1/101))^2", "integer x >= 3; c in [1, ln(x)]")
    assert estimated(claim).ln == "10201"


@pytest.mark.parametrize("declaration", ["x >= 3", "integer x >= 3"])
@pytest.mark.parametrize("text", ["ln(ln(x)) >= 100000", "x >= exp(exp(100000))", "2*ln(ln(x)) >= 200000"])
def test_a_threshold_beyond_every_scan_is_solved_for(text, declaration):
    claim = claim_of(text, declaration)
    finding = judge(claim._replace(large="x"), find_threshold(claim, "x"))
    assert (finding.verdict, describe(claim, finding.threshold).lnln) == (Verdict.PROVED, "100000")


def test_a_failure_that_the_first_look_misses_still_moves_the_threshold():
    claim = claim_of("x >= max(5 - abs(t), 1000 - 10^6*abs(t - 777/100))", "integer x >= 1; t real")
    estimate = Estimate(claim, "x")
    estimate.improve(widely=False)
    assert estimate.value is num(5)
    finding = judge(claim._replace(large="x"), find_threshold(claim, "x"))
    assert finding.threshold == Threshold("x", num(1000), True)
