"""What the judge asks of a point that gives values to symbols, and of a curve."""

from contextlib import nullcontext

import pytest

from tests.kernel.proving import proof_of
from tests.kernel.test_symbols import INDEX, RANDOMS, N, X, Y, a, claim, coin, i, mean, n, table, verdict
from verify.kernel.functions.claims import core_claim
from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.points import goals_along, goals_at
from verify.kernel.judge.verdict import Verdict, judge
from verify.kernel.proof import Proof, Rejected
from verify.kernel.term.claim import Claim, Declaration, Relation, asserted
from verify.kernel.term.core import add, div, mul, sqrt
from verify.kernel.term.expr import HALF, ONE, TWO, ZERO, Expr, Variable, apply, num, var
from verify.kernel.term.statements import between, compare, for_all, function

A, K, S = Declaration("a", "function"), var("#K"), Variable("s")
TRUE, FALSE = compare(a(ONE), "=", ONE), compare(a(ONE), "=", ZERO)
POSITIVE = compare(a(i), ">", ZERO)
OUTCOME = Variable("w", "outcome")


def is_met(statement, values=(1, 0)):
    """Whether evaluation alone shows that the table meets the statement."""
    return not goals_at(core_claim(claim([A], (a(ONE), "=", ONE), given=[asserted(statement)])), {"a": table(*values)})


@pytest.mark.parametrize(
    ("statement", "met"),
    [
        (Expr("or", (FALSE, TRUE)), True),
        (Expr("or", (FALSE, FALSE)), False),
        (Expr("and", (TRUE, TRUE)), True),
        (Expr("and", (TRUE, FALSE)), False),
        (Expr("implies", (FALSE, FALSE)), True),
        (Expr("implies", (TRUE, TRUE)), True),
        (Expr("implies", (TRUE, FALSE)), False),
        (Expr("implies", (Expr("or", (FALSE, TRUE)), FALSE)), False),
        (between(INDEX, ONE, ONE, POSITIVE), True),
        (between(INDEX, ONE, TWO, POSITIVE), False),
        (between(INDEX, TWO, ONE, POSITIVE), True),
        (between(Variable("i", "odd"), ONE, TWO, POSITIVE), True),
        (between(Variable("i"), ONE, add(ONE, HALF), POSITIVE), False),
        (for_all(INDEX, (), compare(a(i), ">=", ZERO)), False),
    ],
)
def test_evaluation_leaves_each_statement_that_it_does_not_show(statement, met):
    assert is_met(statement) is met


SEQUENCE = claim([N, A], (a(n), ">", ONE))


@pytest.mark.parametrize(
    ("point", "reason"),
    [
        ({"n": ONE}, "a value to each variable"),
        ({"n": ONE, "a": table(0), "b": ONE}, "a value to each variable"),
        ({"n": ONE, "a": function([S], n)}, "a value is not fixed"),
        ({"n": ONE, "a": function([S], div(ZERO, var("s")))}, "not recorded"),
        ({"n": table(1), "a": table(0)}, "lambda has no real value"),
        ({"n": ONE, "a": ZERO}, "not of its variable's sort"),
        ({"n": HALF, "a": table(0)}, "not recorded"),
        ({"n": add(ONE, HALF), "a": table(0)}, "not shown to fail"),
    ],
)
def test_a_point_gives_each_variable_a_value_of_its_sort(point, reason):
    with pytest.raises(Rejected, match=reason):
        judge(SEQUENCE, Certificate("counterexample", point=point))


def test_an_expectation_needs_a_probability_space_even_of_a_constant():
    stated = Claim((), (), (Relation(Expr("expect", (ONE,), OUTCOME), "=", ZERO),), is_core=True)
    with pytest.raises(Rejected, match="a value to each variable"):
        judge(stated, Certificate("counterexample", point={}))
    with pytest.raises(Rejected, match="needs a derivation"):
        judge(stated, Certificate("proof"))


@pytest.mark.parametrize(("outcome", "is_inside"), [(0, False), (1, True), (2, True), (3, False)])
def test_an_outcome_is_one_of_the_space(outcome, is_inside):
    stated = core_claim(claim(RANDOMS[:1], (X, ">", ZERO)))
    (name,) = (each.name for each in stated.declarations if each.kind == "outcome")
    assert bool(goals_at(stated, coin(1, 1, X=(0, 1)) | {name: num(outcome)})) is not is_inside


@pytest.mark.parametrize(("values", "met"), [((1, 2), True), ((1, 0), False)])
def test_a_hypothesis_holds_at_every_outcome(values, met):
    stated = core_claim(claim(RANDOMS[:1], (mean(X), ">", ZERO), given=[Relation(X, ">", ZERO)]))
    assert bool(goals_at(stated, coin(1, 1, X=values))) is not met


def test_a_linear_map_is_a_matrix():
    value = Expr("symbol", (var("w"),), Variable("X", "measurable"))
    image = Expr("image", (value, var("o"), Expr("symbol", (), Variable("L", "function"))), OUTCOME)
    declarations = Declaration("X", "measurable"), Declaration("L", "function"), Declaration("o", "outcome")
    stated = Claim(declarations, (), (Relation(image, "<", num(5)),), is_core=True)
    point = coin(1, 1, X=(1, 2)) | {"L": of_sequence(var("j")), "o": ONE}
    assert verdict(stated, "counterexample", point) is Verdict.REFUTED


def test_a_statement_that_moves_with_a_curve_is_left_to_a_proof():
    stated = claim([N], (n, "<", ZERO), given=[asserted(between(INDEX, ONE, n, compare(i, ">", ZERO)))], large="n")
    assert "forall" in [goal.expr.op for goal in goals_along(core_claim(stated), {"n": K})]


def test_a_supremum_is_the_largest_value():
    largest = Expr("supremum", (Expr("symbol", (var("w"),), Variable("X", "measurable")),), OUTCOME)
    stated = Claim((Declaration("X", "measurable"),), (), (Relation(largest, "<", TWO),), is_core=True)
    assert verdict(stated, "counterexample", coin(1, 1, X=(0, 2))) is Verdict.REFUTED


def of_sequence(body):
    return function([Variable("i"), Variable("j")], body)


FLIP = Expr("if", (var("j"), ONE, ZERO, ONE), "=")


@pytest.mark.parametrize(
    ("body", "met"),
    [
        (ONE, True),
        (Expr("if", (i, ONE, FLIP, ZERO), "="), True),
        (FLIP, False),
        (Expr("if", (i, ONE, ZERO, FLIP), "="), False),
        (Expr("if", (i, ONE, FLIP, ZERO), "<"), False),
        (Expr("if", (i, Expr("pi"), FLIP, ZERO), "="), False),
        (Expr("if", (var("j"), ONE, ONE, ONE), "="), True),
        (Expr("if", (var("j"), i, ZERO, ZERO), "="), False),
        (Expr("if", (mul(ZERO, var("j")), Expr("pi"), ONE, ONE), "="), True),
        (Expr("if", (compare(i, "=", ONE), ZERO, ONE, ONE), "="), False),
        (Expr("if", (i, ONE, mul(sqrt(TWO), FLIP), ZERO), "="), False),
        (mul(FLIP, add(i, num(-1)), add(i, num(-2))), False),
    ],
)
def test_a_sequence_is_independent_only_as_a_table_with_a_constant_beyond_it(body, met):
    member = Expr("symbol", (var("s"), var("w")), Variable("Z", "measurable"))
    apart = asserted(Expr("factorises", (function([S, OUTCOME], member),)))
    stated = Claim((Declaration("Z", "measurable"),), (apart,), (), is_core=True)
    assert bool(goals_at(stated, coin(1, 1) | {"Z": of_sequence(body)})) is not met


@pytest.mark.parametrize("change", [{"#m": sqrt(TWO)}, {"#P": function([S], div(ONE, Expr("pi")))}])
def test_independence_is_left_open_where_it_cannot_be_counted(change):
    stated = core_claim(claim(RANDOMS, (mean(X), "=", mean(Y)), given=[asserted(apply("independent", X, Y))]))
    assert "factorises" in [goal.expr.op for goal in goals_at(stated, coin(1, 1, X=(0, 0), Y=(0, 0)) | change)]


@pytest.mark.parametrize(
    ("stated", "curve", "reason"),
    [
        (claim([N], (n, "<=", var("C")), constant="C"), {"n": add(K, HALF)}, "n is not known to be integer"),
        (claim([N], (n, "<=", var("C")), constant="C"), {"n": var("C")}, "a value is not fixed"),
        (claim([N], asserted(compare(n, ">", ZERO)), large="n"), {"n": K}, "must break a plain relation"),
    ],
)
def test_a_curve_is_refused_with_its_reason(stated, curve, reason):
    with pytest.raises(Rejected, match=reason):
        goals_along(core_claim(stated), curve)


@pytest.mark.parametrize(
    ("certificate", "reason"),
    [
        (Certificate("curve", Proof("claim")), "incomplete"),
        (Certificate("curve", point={"n": K}), "incomplete"),
        (Certificate("points", Proof("claim"), {"n": K}), "incomplete"),
        (Certificate("curve", Proof("claim"), {"n": K}), "not recorded"),
    ],
)
def test_a_curve_needs_its_proof(certificate, reason):
    with pytest.raises(Rejected, match=reason):
        judge(claim([N], (n, "<", ZERO), large="n"), certificate)


def test_a_claim_for_some_constant_needs_one():
    with pytest.raises(Rejected, match="a constant is needed"):
        judge(claim([N], (ONE, "<=", var("C")), constant="C"), Certificate("proof", Proof("claim"), {"n": ONE}))


def test_a_number_cannot_be_named():
    with pytest.raises(Rejected, match="a number is named"):
        judge(claim([N._replace(role="named")], (n, ">", ZERO)), Certificate("proof"))


def test_what_is_known_of_a_named_symbol_says_nothing_of_any_function():
    about_any = claim([A], (a(ONE), ">", ZERO))
    known = {"fact": about_any._replace(declarations=(A._replace(role="named"),))}
    certificate = Certificate("proof", proof_of(about_any, ("use", "fact", (None,)), known=known), {"a": table(1)})
    assert judge(known["fact"], certificate, known).verdict is Verdict.PROVED
    with pytest.raises(Rejected, match="a named symbol is taken for any"):
        judge(about_any, certificate, known)


def test_a_constant_holds_no_expectation():
    stated = claim([N, RANDOMS[0]._replace(role="fixed")], (ONE, "<=", var("C")), constant="C")
    with pytest.raises(Rejected, match="no expectation"):
        judge(stated, Certificate("proof", Proof("claim"), {}, constant=mean(X)))


@pytest.mark.parametrize(("kind", "size"), [("vector", "#d"), ("linear", "#d"), ("random", "#m"), ("linear", "#m")])
def test_the_space_of_a_fixed_symbol_stays_put_along_a_curve(kind, size):
    stated = claim([Declaration("z", kind, role="fixed")], (ONE, "<=", var("C")), constant="C")
    with pytest.raises(Rejected, match="a fixed value moves"):
        judge(stated, Certificate("curve", Proof("claim"), {size: K}))


M, DIMENSION = Declaration("m", "integer", ONE), var("#d")
IN_N = Declaration("z", "vector", role="named", dimension=n)
MAP, VECTOR = Declaration("z", "linear", role="named"), Declaration("v", "vector")
ANY_VECTOR, AS_THEY_ARE = function([S], ZERO), ("use", "fact", (n, var("m"), None))


@pytest.mark.parametrize(
    ("theirs", "ours", "steps", "is_kept"),
    [
        ([IN_N], [IN_N], [AS_THEY_ARE], True),
        ([IN_N], [IN_N], [("use", "fact", (n, ONE, None))], True),
        ([IN_N], [IN_N], [("use", "fact", (ONE, var("m"), None))], False),
        ([IN_N], [IN_N._replace(dimension=var("m"))], [AS_THEY_ARE], False),
        ([IN_N], [IN_N], [("induction", "n", ONE, None), AS_THEY_ARE], False),
        ([IN_N], [IN_N], [("induction", "m", ONE, None), AS_THEY_ARE], True),
        ([IN_N], [IN_N], [("parity", "n"), AS_THEY_ARE], True),
        ([MAP], [MAP], [AS_THEY_ARE], True),
        ([IN_N._replace(role="any")], [], [("use", "fact", (ONE, ONE, ANY_VECTOR))], True),
        (
            [MAP, VECTOR],
            [MAP],
            [("name", "#d", "integer", TWO), ("use", "fact", (n, ONE, None, ANY_VECTOR, DIMENSION))],
            False,
        ),
    ],
)
def test_what_is_known_of_a_named_vector_holds_in_its_own_dimension_only(theirs, ours, steps, is_kept):
    fact, stated = (claim([N, M, *symbols], (ONE, ">", ZERO)) for symbols in (theirs, ours))
    point = {"n": ONE, "m": ONE} | {each.name: table(0) for each in ours}
    certificate = Certificate("proof", proof_of(stated, *steps, known={"fact": fact}), point)
    with nullcontext() if is_kept else pytest.raises(Rejected, match="changes dimension"):
        assert judge(stated, certificate, {"fact": fact}).verdict is Verdict.PROVED
