import pickle

from verify.kernel.point.values import claim_at, rational_at
from verify.language.parse import parse_claim, parse_expression
from verify.language.printers.text import to_text
from verify.search.grid.check import check_grid
from verify.search.threshold.least import furthest_failure


def grid(text, declarations=(), assumptions=(), size=200, overrides=None, **options):
    return check_grid(parse_claim(text, declarations, assumptions), overrides or {}, size, **options)


def written(point):
    return {name: to_text(value) for name, value in point.items()}


def reaches(result, name, condition):
    claim = parse_claim(condition, [f"{name} in (-oo, oo)"])
    return any(claim_at(claim, point).status == "holds" for point in result.held)


def test_an_integer_takes_every_small_value_and_vast_ones():
    result = grid("1 - 2^(-1/k) < 1/k", ["integer k >= 1"], size=300)
    values = [rational_at(point["k"], {}) for point in result.held]
    assert all(k in values for k in range(1, 201))
    assert reaches(result, "k", "k > exp(10^7)")
    assert (result.failure, result.undecided) == (None, 0)


def test_a_real_takes_its_closed_end_and_nears_its_open_ones():
    result = grid("ln(1 + x) < x", ["x in (0, pi/2]"])
    assert reaches(result, "x", "x = pi/2")
    assert reaches(result, "x", "x <= 10^(-300)")
    assert result.margin == "5.00e-301"
    assert reaches(grid("x < 1", ["x in (0, 1)"]), "x", "1 - x <= 10^(-300)")


def test_a_sums_length_stays_affordable_but_passes_200():
    result = grid("Sum(1/i, (i, 1, n)) <= 1 + ln(n)", ["integer n >= 1"])
    assert reaches(result, "n", "n >= 200")
    assert (result.undecided, result.ties) == (0, 1)


def test_ends_may_depend_on_earlier_variables():
    claim = parse_claim("l < j", ["even j >= 2", "odd l in [1, j - 3]", "x in (l, j)"], ["x <= l + 1"])
    result = check_grid(claim, {}, 100)
    assert len(result.held) >= 30
    assert all(claim_at(claim, point).status == "holds" for point in result.held)


def test_a_finite_domain_is_covered():
    assert len(grid("a + b >= 0", ["integer a in [0, 3]", "integer b in [0, a]"]).held) == 10
    assert grid("1 < 2").held == ({},)
    assert grid("x > 5", ["x in [1, 2]"], ["x < 0"]).held == ()


def test_overrides_replace_a_variables_values():
    values = {"j": tuple(map(parse_expression, ("1", "2", "4")))}
    assert [written(p) for p in grid("j > 1", ["even j >= 2"], overrides=values).held] == [{"j": "2"}, {"j": "4"}]


def test_a_failure_comes_with_its_simplest_point():
    result = grid("((i + 1)/16^(i - 1))^(d/2) <= 4^(-i*d/2)", ["integer i >= 2", "integer d >= 2"])
    assert written(result.failure) == {"i": "2", "d": "2"}


def test_a_failure_inside_a_curved_domain_is_moved_to_its_edge():
    text = "8*(1 + sqrt(e*ln(k)))^(2*(d - 1))*e^2*d*ln(k) <= 20*d*(3*ln(k))^d"
    result = grid(text, ["integer k >= 2", "integer d >= 0"], ["d <= k/(2*e^2*ln(k))"])
    assert written(result.failure) == {"k": "148", "d": "2"}


def test_a_point_with_no_value_is_reported():
    result = grid("x/x = 1", ["x in [-1, 1]"])
    assert written(result.failure) == {"x": "0"}


def test_a_failure_is_pushed_to_the_threshold():
    def furthest(text, declaration):
        claim = parse_claim(text, [declaration])
        return rational_at(furthest_failure(claim, "n", check_grid(claim, {}, 50).failure)["n"], {})

    assert furthest("ln(n)^2 <= sqrt(n)", "integer n >= 1") == 5503
    assert furthest("n^3 >= 10^300", "integer n >= 2") == 10**100 - 1


def test_both_sides_of_a_threshold_are_tried():
    text, threshold = "abs(n - 10^40 - 6) > 0", parse_expression("10^40 + 7")
    assert grid(text, ["integer n >= 1"]).failure is None
    assert rational_at(grid(text, ["integer n >= 1"], near={"n": (threshold,)}).failure["n"], {}) == 10**40 + 6


def test_results_repeat_and_pickle():
    first, second = (grid("x^y <= exp(x*y)", ["x > 0", "y in (0, 1]"]) for _ in range(2))
    assert first == second == pickle.loads(pickle.dumps(first))
