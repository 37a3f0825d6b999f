"""What is proved about symbols holds on random finite instances, and what fails on one is not proved."""

from random import Random

import pytest

from tests.search.instances import Instance, random_point
from verify.kernel.functions.claims import core_term
from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.checker import check_proof
from verify.kernel.judge.points import at_point
from verify.kernel.judge.verdict import judge
from verify.kernel.point.values import value_at
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import asserted
from verify.kernel.term.core import add
from verify.kernel.term.expr import ONE, TWO, Expr, apply, var
from verify.language.parse import parse_claim
from verify.search.prover import find_proof
from verify.search.settle import settle
from verify.search.stuck import Stuck

N = "integer n in [1, oo)"
DECLARATIONS = [N, "c in (0, oo)", "function a", "function b in [0, 1]", "vector x in R^n", "vector y in R^n"]
DECLARATIONS += ["random X", "random Y in [0, 1]", "random function Z", "linear A"]


def stated(text, *hypotheses, more=()):
    """With the declarations that it needs."""
    claim = parse_claim(text, [*DECLARATIONS, *more], hypotheses)
    used = {"n"}.union(*(each.free for each in (*claim.hypotheses, *claim.relations)))
    return claim._replace(declarations=tuple(each for each in claim.declarations if each.name in used))


def instances(claim, count):
    random = Random(0)
    return (Instance(claim, random_point(claim, random)) for _ in range(count))


def is_proved(claim, effort=0.01):
    """By the prover alone, with no hunt for a counterexample before it."""
    if isinstance(proof := find_proof(claim, effort=effort), Stuck):
        return False
    check_proof(claim, proof, {})
    return True


@pytest.mark.parametrize(
    "text",
    [
        "Sum(Sum(a(i)*b(j), (j, i + 1, n)), (i, 1, n))",
        "Sum(a(i), (i, 3, n)) + Product(b(i), (i, 3, n))",
        "Max(a(i), (i, 1, n)) - 2*Min(a(i)*b(i), (i, 1, n))",
        "inner(x + c*y, x) + norm(x - y) + 3*norm(x, 1) + 5*norm(y, oo) + norm(x, 3)",
        "inner(x, y)*inner(inner(x, y)*x, y) + norm(norm(x)*y)",
        "Sum(x(i)*y(n + 1 - i), (i, 1, n)) + x(1)*norm(x(1)*y)",
        "inner(A(x), y) + norm(A(A(x)))",
        "Expect(X*Expect(X*Y)) + Var(X*Y + Expect(Y))",
        "Prob(X > 0 or Y = 1) + 3*Prob(X <= Expect(X) and Y != 0) + Expect(X*Indicator(X >= Y))",
        "Expect(Max(Z(i), (i, 1, n))) + Var(Sum(a(i)*Z(i), (i, 1, n)))",
        "norm(X) + 2*norm(X - Y, 1) + 4*norm(X, oo) + inner(X, Y)",
        "Expect(Y*A(X*A(Y)))",
        "Expect(norm(X*x + y)^2) + norm(Expect(X*x))",
    ],
)
def test_a_lowered_term_has_the_value_that_is_written(text):
    claim = stated(f"{text} >= 0")
    term = claim.relations[0].left
    for instance in instances(claim, 12):
        exact = value_at(at_point(core_term(claim, term), instance.point), {})
        assert float(exact.lo) == pytest.approx(instance.value(term, instance.numbers, 1), abs=1e-9)


TRUE = [
    ["Sum(a(i + 1) - a(i), (i, 1, n)) = a(n + 1) - a(1)"],
    ["Sum(b(i)^2, (i, 1, n)) <= Sum(b(i), (i, 1, n))"],
    ["Sum(a(i), (i, 1, n)) <= n*c", "a(i) <= c for all integer i in [1, n]"],
    ["a(1) <= Max(a(i), (i, 1, n))"],
    ["norm(x + y)^2 = norm(x)^2 + 2*inner(x, y) + norm(y)^2"],
    ["inner(x, y) <= norm(x)*norm(y)"],
    ["Var(X) = Expect(X^2) - Expect(X)^2"],
    ["Expect(Y^2) <= Expect(Y)"],
    ["Prob(Y >= c) <= Expect(Y)/c"],
    ["Expect(X) <= c", "X <= c"],
    ["Expect(X*Y) = Expect(X)*Expect(Y)", "independent(X, Y)"],
]


def slips(term):
    """The term with one limit off by one, one sign changed, or one product doubled."""
    if term.op in ("sum", "product", "maximum"):
        yield Expr(term.op, (term.args[0], add(term.args[1], ONE), term.args[2]), term.data)
    if term.op in ("add", "sub") and len(term.args) == 2:
        yield apply("sub" if term.op == "add" else "add", *term.args)
    if term.op in ("mul", "div"):
        yield from (apply(op, term, TWO) for op in ("mul", "div"))
    for place, argument in enumerate(term.args):
        for changed in slips(argument):
            yield Expr(term.op, (*term.args[:place], changed, *term.args[place + 1 :]), term.data)


def mutants(claim):
    (relation,) = claim.relations
    changed = [relation._replace(symbol=symbol) for symbol in ("<", ">=") if relation.symbol == "<="]
    changed += [
        relation._replace(**{side: each}) for side in ("left", "right") for each in slips(getattr(relation, side))
    ]
    yield from (claim._replace(relations=(each,)) for each in changed)
    if claim.hypotheses:
        yield claim._replace(hypotheses=())


@pytest.mark.parametrize("words", TRUE, ids=lambda words: words[0])
def test_a_proved_claim_holds_on_random_instances(words):
    claim = stated(*words)
    assert is_proved(claim, 0.1)
    inside = [each for each in instances(claim, 100) if each.is_inside()]
    assert len(inside) > 10
    assert not any(each.is_counterexample() for each in inside)


@pytest.mark.parametrize("words", TRUE, ids=lambda words: words[0])
def test_a_mutant_that_fails_on_an_instance_is_refuted_and_not_proved(words):
    false = [each for each in mutants(stated(*words)) if any(map(Instance.is_counterexample, instances(each, 100)))]
    assert false
    for claim in false:
        assert not is_proved(claim, 0.003)
        found = settle(claim)
        assert str(judge(claim, found).verdict) in ("refuted", "undefined")
        assert Instance(claim, found.point).is_counterexample()


M = ["integer m in [0, oo)", "integer i in [1, 3]"]
TRAPS = {
    "an empty range": ["Sum(1 + b(j), (j, 1, m)) > 0"],
    "an empty range with a false hypothesis": ["c <= 1", "c <= b(j) for all integer j in [1, m]"],
    "a maximum of nothing": ["Max(b(j), (j, 1, m)) >= 0"],
    "a reversed range": ["Sum(c, (j, m, n)) = c*(n - m + 1)"],
    "telescoping backwards": ["Sum(a(j + 1) - a(j), (j, m, n)) = a(n + 1) - a(m)"],
    "a split outside the range": ["Sum(a(j), (j, 1, n)) = Sum(a(j), (j, 1, m)) + Sum(a(j), (j, m + 1, n))"],
    "an instance past the end": ["a(n + 1) <= c", "a(j) <= c for all integer j in [1, n]"],
    "an instance before the start": ["a(m) <= c", "a(j) <= c for all integer j in [1, n]"],
    "an instance between integers": ["a(c) <= 0", "a(j) <= 0 for all integer j in [0, oo)"],
    "a captured index": ["Sum(a(j)*b(i), (j, 1, n)) = Sum(a(j)*b(j), (j, 1, n))"],
    "merged indices": ["Sum(a(j), (j, 1, n))^2 = Sum(a(j)^2, (j, 1, n))"],
    "a triangle for a rectangle": ["Sum(Sum(a(k), (k, 1, j)), (j, 1, n)) = Sum(Sum(a(k), (j, 1, k)), (k, 1, n))"],
    "a captured outcome": ["Expect(X*Expect(X)) = Expect(X^2)"],
    "a captured coordinate": ["inner(inner(x, y)*x, y) = Sum(x(j)^2*y(j)^2, (j, 1, n))"],
    "a sure bound from a mean": ["X <= c", "Expect(X) <= c"],
    "a square of a bound in the mean": ["Expect(Y^2) <= c^2", "Expect(Y) <= c"],
    "Markov's inequality with a sign": ["Prob(X >= c) <= Expect(X)/c"],
    "a variable independent of itself": ["Expect(X*X*Y) = Expect(X)*Expect(X*Y)", "independent(X, Y)"],
}


@pytest.mark.parametrize("words", TRAPS.values(), ids=TRAPS)
def test_a_trap_is_not_proved_and_has_a_witness(words):
    claim = stated(*words, more=M)
    assert not is_proved(claim)
    found = settle(claim)
    assert str(judge(claim, found).verdict) in ("refuted", "undefined")
    assert Instance(claim, found.point).is_counterexample()


@pytest.mark.parametrize(("text", "exists"), [("X*Y", True), ("X^2", False), ("X*Z(1)", False), ("exp(X)", False)])
def test_an_expectation_exists_only_if_the_written_ones_show_it(text, exists):
    """Everything is integrable on a finite instance, so no witness can show this trap."""
    claim = stated(f"Expect({text}) >= 0", "Expect(X) + Expect(Z(1)) = 0")
    assert is_proved(claim._replace(relations=(asserted(apply("finite", claim.relations[0].left)),))) == exists


def test_a_constant_does_not_depend_on_a_variable():
    claim = stated("c*n = O(n)")
    proof = find_proof(claim.with_constant(var("c")))
    with pytest.raises(Rejected, match="only fixed variables"):
        judge(claim, Certificate("proof", proof, {"n": ONE, "c": ONE}, constant=var("c")))
    assert str(judge(claim, settle(claim)).verdict) == "refuted"
