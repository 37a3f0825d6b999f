"""False verdicts about functions, vectors and chance that the kernel must not give."""

import pytest

from tests.kernel.proving import accepts, claim, proof_of
from tests.kernel.test_symbols import X, a, along, coin, mean, table, verdict
from verify.kernel.functions.claims import core_claim
from verify.kernel.functions.lowering import lower
from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.verdict import Verdict, failure_at, judge
from verify.kernel.proof import Rejected
from verify.kernel.ranges.enclose import range_key
from verify.kernel.term.core import add, mul, power
from verify.kernel.term.expr import ONE, TWO, Definition, Expr, Variable, apply, nodes, num, var
from verify.kernel.term.sorts import NUMBER, sort_of
from verify.kernel.term.statements import function

K = var("#K")


def test_a_definition_takes_the_mean_of_its_argument():
    use = Expr("call", (X,), Definition("m", ("v",), 1, mean(var("v"))))
    assert lower(use) is lower(mean(X))
    assert sort_of(use) == NUMBER


def test_no_variable_lends_its_range_to_a_symbol():
    key = range_key(a(ONE))
    assert not accepts("a(1) > 0 | function a", ("name", key, "real", TWO))
    with pytest.raises(ValueError, match="malformed"):
        Expr("sum", (a(ONE), ONE, ONE), Variable(key, "integer"))


def test_a_symbol_keeps_its_range_where_only_another_range_mentions_it():
    stated = claim("b(1) <= 1 | function a in [0, 1]; function b in [0, a(1)]")
    with pytest.raises(Rejected):
        verdict(stated, "counterexample", {"a": table(5), "b": table(5)})


def test_an_expectation_is_assumed_only_where_it_is_written():
    stated = claim("c = c | c real; random X | Expect(exp(t*X)) <= 2 for all t real, s in [t, 1]")
    written, assumed = (
        {node for node in nodes(each.left) if node.op == "is" and "X" not in node.free}
        for each in core_claim(stated).hypotheses
    )
    assert assumed == written


def test_an_expectation_with_no_value_is_not_finite():
    assert accepts("finite(Expect(ln(c))) | c > 0", ("integrable", "i"))
    assert not accepts("finite(Expect(ln(c))) | c < 0", ("integrable", "i"))


@pytest.mark.parametrize("constant", [add(apply("abs", X), ONE), add(mean(power(X, TWO)), ONE)])
def test_a_constant_is_not_random_and_assumes_no_expectation(constant):
    stated = claim("X = O(1) | fixed random X")
    certificate = Certificate("proof", proof_of(stated.with_constant(constant)), coin(1, X=(0,)), constant=constant)
    with pytest.raises(Rejected, match="only fixed variables"):
        judge(stated, certificate)


@pytest.mark.parametrize(
    ("text", "curve"),
    [
        ("norm(x, 1) = O(1) | fixed vector x", {"#d": add(K, ONE), "x": table(1)}),
        ("norm(x, 1) = O(1) | n integer; fixed vector x in R^n", {"n": add(K, ONE), "x": table(1)}),
        (
            "Expect(X) = O(1) | fixed random X",
            {"#m": mul(TWO, K), "#P": function([Variable("i")], power(mul(TWO, K), num(-1))), "X": table(1)},
        ),
    ],
)
def test_a_fixed_symbol_keeps_its_space_along_a_curve(text, curve):
    with pytest.raises(Rejected, match="a fixed value moves"):
        along(claim(text), curve)


def test_no_point_lies_below_a_threshold_for_a_named_symbol():
    with pytest.raises(Rejected, match="named symbol"):
        failure_at(claim("a(n) > 0 | n integer; named function a"), {"n": ONE, "a": table(0)})


def test_a_named_vector_keeps_its_dimension():
    known = {"unit": claim("inner(x, x) = 1 | named vector x")}

    def prove(text, dimension, point):
        stated = claim(text)
        proof = proof_of(stated, ("use", "unit", (None, dimension)), known=known)
        return judge(stated, Certificate("proof", proof, {"x": table(1), **point}), known).verdict

    assert prove("inner(x, x) <= 1 | named vector x", var("#d"), {"#d": ONE}) is Verdict.PROVED
    with pytest.raises(Rejected, match="dimension"):
        prove("x(1)^2 = 1 | named vector x", ONE, {"#d": ONE})


def test_the_range_of_a_symbol_that_is_not_used_has_a_point():
    text = "l <= u | l real; u real; function a in [l, u]"
    assert accepts(text)
    with pytest.raises(Rejected):
        verdict(claim(text), "counterexample", {"l": TWO, "u": ONE, "a": table(1)})
