"""Points of the domain, witnesses, constants and curves, for claims with symbols or an O."""

import pytest

from tests.search.instances import Instance
from verify.kernel.functions.lowering import lower
from verify.kernel.judge.verdict import Verdict, judge
from verify.kernel.term.expr import ONE, ZERO
from verify.language.parse import parse_claim, parse_expression
from verify.search.settle import refute, settle

N, T = "integer n in [1, oo)", "for all integer t in [0, oo)"
BOTH = "for all x in (-oo, oo), y in (-oo, oo)"


def finding(text, declarations, hypotheses=(), **changes):
    claim = parse_claim(text, declarations, hypotheses)._replace(**changes)
    return judge(claim, settle(claim))


@pytest.mark.parametrize(
    ("declarations", "hypotheses"),
    [
        (["d in (0, 1)", "random X"], ["Expect(X) = sqrt(ln(2/d))"]),
        (["integer n in [5, oo)", "function p in (0, 1)"], ["Sum(p(i), (i, 1, n)) = 1"]),
        ([N, "function a"], ["a(1) = 1", "a(t + 1) = 1 + sqrt(1 + a(t)^2) for all integer t in [1, n]"]),
        (["r in (0, 1)", "function a"], ["a(0) = 1", f"a(t + 1) = r*a(t) + 1 {T}"]),
        (["function a"], [f"a(t + 1) = a(t) + 2*t + 1 {T}"]),
        (["function a in (0, oo)"], [f"a(t + 1) = (t + 1)*a(t) {T}"]),
        (["function a"], ["a(t) = 1/sqrt(t) for all integer t in [1, oo)"]),
        (["m in (0, oo)", "function f", "function g"], [f"f(y) >= f(x) + g(x)*(y - x) + m*(y - x)^2 {BOTH}"]),
        (["s in (0, oo)", "random X"], ["Expect(exp(l*X)) <= exp(l^2*s^2) for all l in (-oo, oo)"]),
        (["random X", "random Y"], ["independent(X, Y)", "Var(X) > 0", "Var(Y) > 0"]),
        (["vector u", "vector v"], ["norm(u) = 1", "norm(v) = 1", "inner(u, v) = 0"]),
        (["linear A", "vector u"], ["A(u) = 2*u", "norm(u) > 0"]),
        (["function a"], ["a(1) > 1 or a(1) < -1", "a(2) != 0"]),
    ],
)
def test_a_point_meets_the_hypotheses(declarations, hypotheses):
    assert finding("1 > 0", declarations, hypotheses).verdict is Verdict.PROVED


def test_hypotheses_that_nothing_meets_make_a_claim_vacuous():
    assert finding("a(1) < 0", ["function a in [0, 1]"], ["a(1) > 2"]).verdict is Verdict.VACUOUS


def test_a_witness_is_as_small_as_it_can_be():
    claim = parse_claim("Sum(a(i), (i, 1, n))^2 <= Sum(a(i)^2, (i, 1, n))", [N, "function a"])
    witness = Instance(claim, refute(claim).point)
    assert (witness.numbers["n"], abs(witness.call("a", 1)), abs(witness.call("a", 2))) == (2, 1, 1)


def test_a_term_with_no_value_is_told_from_a_counterexample():
    found = finding("ln(a(1)) <= a(1)", ["function a in [0, 1]"])
    assert (found.verdict, found.failure.point["a"].args[0]) == (Verdict.UNDEFINED, ZERO)


def test_nothing_refutes_a_claim_about_a_named_symbol():
    assert refute(parse_claim("f(1) > 0", ["named function f"])) is None


@pytest.mark.parametrize(
    ("text", "declarations", "hypotheses", "constant"),
    [
        ("3*n + 2 = O(n)", [N], [], "5"),
        ("x = O(n)", [N, "fixed c in (0, oo)", "x in (0, oo)"], ["x <= 2*c*n"], "2*c"),
        ("Sum(r^t, (t, 0, n)) = O(1)", [N, "fixed r in (0, 1)"], [], "1/(1 - r)"),
        (
            "Sum(a(t), (t, 1, n)) = O(ln(n + 1))",
            [N, "function a"],
            ["abs(a(t)) <= 1/t for all integer t in [1, n]"],
            "2",
        ),
    ],
)
def test_a_true_order_gets_a_neat_constant(text, declarations, hypotheses, constant):
    found = finding(text, declarations, hypotheses)
    assert found.verdict is Verdict.PROVED
    assert lower(found.constant) is lower(parse_expression(constant, ["c", "r"]))


def test_a_curve_holds_the_fixed_variables_still():
    curve = finding("n^c = O(n)", ["fixed c in (0, oo)", N]).failure.point
    assert not curve["c"].free
    assert curve["n"].free


def test_a_size_that_vanishes_refutes_an_order_at_one_point():
    assert finding("n = O(n*ln(n))", [N]).failure.point == {"n": ONE}


def test_a_claim_for_large_values_gets_a_threshold_or_a_curve():
    declarations = [N, "function b in [0, 1]"]
    assert finding("n = O(n*ln(n))", [N], large="n").threshold.value.data == 2
    assert finding("Sum(b(i), (i, 1, n)) <= n^2/3", declarations, large="n").threshold.value.data == 3
    assert finding("Sum(b(i), (i, 1, n)) <= 3", declarations, large="n").verdict is Verdict.REFUTED
