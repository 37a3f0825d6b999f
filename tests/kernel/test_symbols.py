"""Sorts, uninterpreted symbols, points that give them values, and claims "for some C"."""

import pytest

from tests.kernel.proving import follow, proof_of
from verify.kernel.algebra.equality import vanishes
from verify.kernel.algebra.signs import GE
from verify.kernel.functions.claims import core_claim, core_term
from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.checker import ROOT, domain_of
from verify.kernel.judge.points import goals_along, goals_at
from verify.kernel.judge.verdict import Verdict, judge
from verify.kernel.proof import Proof, Rejected
from verify.kernel.term.claim import Claim, Declaration, Relation, asserted
from verify.kernel.term.core import add, mul, power, sub
from verify.kernel.term.expr import HALF, ONE, TWO, ZERO, Expr, Variable, apply, num, var
from verify.kernel.term.sorts import NUMBER, RANDOM, VECTOR, IllSorted, sort_of
from verify.kernel.term.statements import between, compare, function
from verify.run.certificate_json import decode, encode

i, n, c = map(var, "inc")
INDEX, N = Variable("i", "integer"), Declaration("n", "integer", ONE)
x, y = (Expr("symbol", (), Variable(name, "vector")) for name in "xy")
X, Y = (Expr("symbol", (), Variable(name, "random")) for name in "XY")
VECTORS, RANDOMS = ([Declaration(*each.data) for each in pair] for pair in ((x, y), (X, Y)))


def a(index):
    return Expr("symbol", (index,), Variable("a", "function"))


def total(body, last=n):
    return Expr("sum", (body, ONE, last), INDEX)


def mean(term):
    return apply("mean", term)


def table(*values):
    body = num(values[-1])
    for place, value in reversed(list(enumerate(values[:-1], 1))):
        body = Expr("if", (i, num(place), num(value), body), "=")
    return function([Variable("i")], body)


def claim(declarations, *relations, given=(), **more):
    return Claim(tuple(declarations), tuple(given), tuple(Relation(*each) for each in relations), **more)


def meets(stated, point):
    goals = goals_at(core_claim(stated), point)
    return Proof(ROOT, (), tuple(follow(goal, [("fix", ("p",))], {}) for goal in goals))


def verdict(stated, kind, point, proof=None, **more):
    certificate = Certificate(kind, proof, point, meets=meets(stated, point), **more)
    return judge(*decode(encode(stated, certificate))).verdict


def test_sorts():
    sorts = [sort_of(term) for term in (x, mul(X, x), apply("inner", x, y), mean(mul(X, x)), apply("exp", X))]
    assert sorts == [VECTOR, VECTOR | RANDOM, NUMBER, VECTOR, RANDOM]


@pytest.mark.parametrize(
    "term", [add(x, ONE), mul(x, y), apply("exp", x), compare(x, "<", y), a(x), add(compare(c, "<", n), ONE)]
)
def test_an_ill_sorted_term_is_refused(term):
    with pytest.raises(IllSorted):
        sort_of(term)


@pytest.mark.parametrize(
    ("left", "right"),
    [
        (total(add(mul(c, a(i)), ONE)), add(mul(c, total(a(i))), n)),
        (
            power(apply("norm", sub(x, y), TWO), TWO),
            add(apply("inner", x, x), mul(num(-2), apply("inner", y, x)), apply("inner", y, y)),
        ),
        (apply("variance", X), sub(mean(power(X, TWO)), power(mean(X), TWO))),
        (mean(total(mul(a(i), X))), mul(mean(X), total(a(i)))),
    ],
)
def test_the_normal_form_is_linear(left, right):
    stated = claim([N, Declaration("c"), Declaration("a", "function"), *VECTORS, *RANDOMS], (left, "=", right))
    assert vanishes(domain_of(stated), core_term(stated, sub(left, right)))


def test_a_factor_stays_in_a_sum_that_may_be_empty_unless_it_has_a_value():
    stated = claim([Declaration("n", "integer"), Declaration("c"), Declaration("a", "function")], (a(n), "=", a(n)))
    (monomial,) = domain_of(stated).form(total(mul(power(c, num(-1)), a(i))))
    assert [base.op for base, _ in monomial] == ["sum"]


def test_a_range_bounds_every_value():
    stated = claim([N, Declaration("a", "function", ZERO, lower_open=True)], (total(a(i)), ">", ZERO))
    assert verdict(stated, "proof", {"n": ONE, "a": table(1)}, proof_of(stated)) is Verdict.PROVED
    with pytest.raises(Rejected, match="not evident"):
        verdict(stated, "proof", {"n": ONE, "a": table(1, 0)}, proof_of(stated))


def test_a_table_is_a_witness_only_if_it_meets_each_instance():
    rises = asserted(between(INDEX, ONE, n, compare(a(i), "<=", a(add(i, ONE)))))
    stated = claim([N, Declaration("a", "function")], (a(ONE), "=", a(n)), given=[rises])
    assert verdict(stated, "counterexample", {"n": TWO, "a": table(0, 1)}) is Verdict.REFUTED
    with pytest.raises(Rejected):
        verdict(stated, "counterexample", {"n": TWO, "a": table(0, 1, 0)})


def test_two_vectors_in_the_plane():
    stated = claim(VECTORS, (apply("inner", x, y), "=", mul(apply("norm", x, TWO), apply("norm", y, TWO))))
    assert verdict(stated, "counterexample", {"#d": TWO, "x": table(1, 0), "y": table(0, 1)}) is Verdict.REFUTED


def coin(*weights, **values):
    chances = function([Variable("i")], mul(num(1, sum(weights)), table(*weights).args[0]))
    return {"#m": num(len(weights)), "#P": chances, **{name: table(*each) for name, each in values.items()}}


def test_a_coin_must_meet_independence():
    stated = claim(RANDOMS, (mean(mul(X, Y)), "<", mul(mean(X), mean(Y))))
    assert verdict(stated, "counterexample", coin(1, 1, X=(0, 1), Y=(0, 1))) is Verdict.REFUTED
    stated = stated.given(asserted(apply("independent", X, Y)))
    assert verdict(stated, "counterexample", coin(1, 2, 1, 2, X=(0, 0, 1, 1), Y=(0, 1, 0, 1))) is Verdict.REFUTED
    with pytest.raises(Rejected):
        verdict(stated, "counterexample", coin(1, 1, X=(0, 1), Y=(0, 1)))


@pytest.mark.parametrize("change", [{"#P": table(1, 1)}, {"#P": table(2, -1)}, {"#m": HALF}, {"X": ONE}])
def test_a_probability_space_is_checked(change):
    with pytest.raises(Rejected):
        point = coin(1, 1, X=(0, 1), Y=(0, 1)) | change
        judge(claim(RANDOMS, (mean(X), "<", num(-9))), Certificate("counterexample", point=point))


def test_no_point_refutes_a_claim_about_a_named_symbol():
    stated = claim([Declaration("a", "function", role="named")], (a(ONE), ">", ZERO))
    with pytest.raises(Rejected, match="named symbol"):
        verdict(stated, "counterexample", {"a": table(0)})


def test_a_constant_may_depend_on_fixed_variables_alone():
    stated = claim([N, Declaration("c", "real", ONE, role="fixed")], (mul(c, n), "<=", mul(var("C"), n)), constant="C")
    certificate = Certificate("proof", proof_of(stated.with_constant(c)), {"n": ONE, "c": ONE}, constant=c)
    assert judge(stated, certificate).constant is c
    with pytest.raises(Rejected, match="only fixed variables"):
        judge(stated._replace(declarations=(N, Declaration("c", "real", ONE))), certificate)
    with pytest.raises(Rejected, match="unknown constant"):
        judge(stated, Certificate("counterexample", point={"n": ONE, "c": ONE}))


def along(stated, curve):
    proofs = (follow(goal, [("fix", ())], {}) for goal in goals_along(core_claim(stated), curve))
    return judge(stated, Certificate("curve", Proof(ROOT, (), tuple(proofs)), curve))


def test_a_curve_outruns_every_constant():
    stated = claim([N], (n, "<=", var("C")), constant="C")
    assert along(stated, {"n": add(var("#K"), ONE)}).verdict is Verdict.REFUTED
    with pytest.raises(Rejected, match="not evident"):
        along(stated, {"n": num(1000)})
    with pytest.raises(Rejected, match="a fixed value moves"):
        along(stated._replace(declarations=(N._replace(role="fixed"),)), {"n": add(var("#K"), ONE)})


def test_a_curve_refutes_a_claim_for_large_values_only_if_it_goes_to_infinity():
    stated = claim([N], (n, "<", ZERO), large="n")
    assert along(stated, {"n": var("#K")}).verdict is Verdict.REFUTED
    with pytest.raises(Rejected, match="not evident"):
        along(stated, {"n": ONE})


def test_an_instance_stays_in_its_range():
    bounded = between(INDEX, ONE, n, compare(a(i), "<=", c))
    declarations = [N, Declaration("c"), Declaration("a", "function")]
    point = {"n": ONE, "c": ONE, "a": table(0)}
    for index, is_inside in ((n, True), (add(n, ONE), False)):
        stated = claim(declarations, (a(index), "<=", c), given=[asserted(bounded)])
        proof = proof_of(stated, ("instance", bounded, (index,)))
        if is_inside:
            assert verdict(stated, "proof", point, proof) is Verdict.PROVED
        else:
            with pytest.raises(Rejected, match="not evident"):
                verdict(stated, "proof", point, proof)


def test_order_needs_an_expectation_that_exists():
    square = power(X, TWO)
    written = claim(RANDOMS[:1], (mean(square), ">=", ZERO))
    step = ("positive", core_term(written, mean(square)), "w", GE)
    point = coin(1, X=(0,))
    assert verdict(written, "proof", point, proof_of(written, step)) is Verdict.PROVED
    other = claim(RANDOMS[:1], (mean(X), "=", mean(X)))
    with pytest.raises(Rejected, match="not evident"):
        verdict(other, "proof", point, proof_of(other, step))
