"""A proof establishes its own claim only, however it is changed."""

import random
from contextlib import nullcontext

import pytest

from tests.kernel.proving import accepts, claim, evident, expr, follow, proof_of, scope
from tests.kernel.test_rules import KNOWN, SOUND, UNSOUND
from verify.kernel.algebra.signs import GE, Signs
from verify.kernel.judge.checker import ROOT, check_empty, check_proof, goals_of, goals_of_emptiness
from verify.kernel.point.values import claim_at
from verify.kernel.proof import Proof, Rejected
from verify.kernel.rules import RULES
from verify.kernel.term.core import add, neg
from verify.kernel.term.expr import INFINITY, MINUS_ONE, ONE, ZERO, Expr, num, var
from verify.language.parse import parse_expression

(ONE_IS_POSITIVE,) = goals_of(claim("1 > 0"))
ODD_ARGUMENTS = (None, True, False, -1, 0, 1, 2, 4, 6, 7, 8, "", "x", "t", (), ZERO, ONE, MINUS_ONE, INFINITY, var("x"))
PROVED = [(use[0], use[1:]) for rule, uses in SOUND.items() for use in uses if rule not in ("converges", "absurd")]
FALSE = [(use[0], use[2:]) for rule, uses in UNSOUND.items() for use in uses if rule != "converges" and use[2:]]


def _is_accepted(stated, proof):
    try:
        check_proof(stated, proof, KNOWN)
    except Rejected:
        return False
    return True


def _mutated(rng, argument):
    if type(argument) is tuple and argument and rng.random() < 0.9:
        place = rng.randrange(len(argument))
        return (*argument[:place], _mutated(rng, argument[place]), *argument[place + 1 :])
    if type(argument) is Expr and rng.random() < 0.5:
        return rng.choice((neg(argument), add(argument, ONE), *argument.args))
    if type(argument) is Signs and rng.random() < 0.7:
        return rng.choice(list(Signs))
    return rng.randrange(-1, 9) if type(argument) is int and rng.random() < 0.7 else rng.choice(ODD_ARGUMENTS)


def test_no_random_change_to_a_proof_establishes_a_false_claim():
    """Nor does any argument raise anything but Rejected."""
    rng = random.Random(0)
    for text, steps in FALSE:
        stated = claim(text)
        for _ in range(40):
            changed = [[rule, *(_mutated(rng, a) if rng.random() < 0.5 else a for a in rest)] for rule, *rest in steps]
            if rng.random() < 0.2:
                changed[0][0] = rng.choice(sorted(RULES))
            proof = proof_of(stated, *changed, known=KNOWN)
            assert not _is_accepted(stated, proof), (text, changed)


def _neighbours(stated):
    (relation,) = stated.relations
    for symbol in ("<", "<=", "=", ">=", ">"):
        for shift in (ZERO, num(1, 10**9), num(-1, 10**9)):
            yield stated._replace(relations=(relation._replace(symbol=symbol, right=add(relation.right, shift)),))
    yield stated._replace(hypotheses=())
    for place, old in enumerate(stated.declarations):
        for new in (old._replace(lower=None), old._replace(upper=None), old._replace(lower_open=False)):
            yield stated._replace(declarations=(*stated.declarations[:place], new, *stated.declarations[place + 1 :]))


def test_a_proof_is_refused_for_a_nearby_false_claim():
    rng, refused = random.Random(0), 0
    for text, steps in PROVED:
        stated = claim(text)
        proof = proof_of(stated, *steps, known=KNOWN)
        assert _is_accepted(stated, proof)
        points = [{d.name: num(rng.choice((-2, -1, 0, 0, 1, 1, 2))) for d in stated.declarations} for _ in range(8)]
        for nearby in _neighbours(stated):
            if any(claim_at(nearby, point, 256).status in ("fails", "undefined") for point in points):
                assert not _is_accepted(nearby, proof), (text, nearby)
                refused += 1
    assert refused > 200


def _under_root(rule, *arguments, goal=ONE_IS_POSITIVE.sequent):
    return Proof(ROOT, (), (Proof(rule, arguments, (), goal),))


@pytest.mark.parametrize(
    ("proof", "reason"),
    [
        (Proof(ROOT), "claim leaves a goal that is not recorded"),
        (Proof("evident", (), (evident(ONE_IS_POSITIVE),)), "not of a claim"),
        (_under_root("evident", ONE, goal=None), "claim leaves a goal that is not recorded"),
        (Proof(ROOT, (), (evident(ONE_IS_POSITIVE), Proof("evident"))), "records no goal"),
        (Proof(ROOT, (), (evident(ONE_IS_POSITIVE), evident(ONE_IS_POSITIVE._replace(expr=ZERO)))), "not evident"),
        (_under_root("normalise", False), "normalise leaves a goal that is not recorded"),
        (_under_root("evident"), "a use of evident is malformed"),
        (_under_root("obvious"), "there is no rule obvious"),
        (_under_root("converges", "t", ()), "does not apply to this kind of goal"),
    ],
)
def test_a_proof_of_the_wrong_shape_is_refused_even_for_a_true_claim(proof, reason):
    with pytest.raises(Rejected, match=reason):
        check_proof(claim("1 > 0"), proof, {})


@pytest.mark.parametrize(
    ("recorded", "is_accepted"),
    [
        ("y + x > 1 | x real; y real | y > 1; 2*x > x", True),
        ("y + x > 1 | x real; y real | x > 0; y > 1; x > 0", True),
        ("x + y > 0 | x real; y real | x > 0; y > 1", False),
        ("x + y >= 1 | x real; y real | x > 0; y > 1", False),
        ("x + y > 1 | integer x in (-oo, oo); y real | x > 0; y > 1", False),
        ("x + y > 1 | x real; y real | x > 1; y > 1", False),
        ("x + y > 1 | x real; y real | x = 0; y > 1", False),
        ("x + y + 0/(x - 1) > 1 | x real; y real | x > 0; y > 1", False),
        ("x + y > 1 | x real; y real | x > 0; y + 0/(x - 1) > 1", False),
    ],
)
def test_a_premise_may_write_its_goal_another_way_but_not_change_it(recorded, is_accepted):
    stated = claim("x + y > 1 | x real; y real | x > 0; y > 1")
    proof = Proof(ROOT, (), (evident(goals_of(claim(recorded))[-1]),))
    with nullcontext() if is_accepted else pytest.raises(Rejected, match="not recorded"):
        check_proof(stated, proof, {})


def test_convergence_is_shown_only_of_the_very_sum_and_by_its_own_rule():
    """A sum that diverges has no value, so anything equals it wherever it has one."""
    stated = claim("Sum(0*i, (i, 0, oo)) >= 0")
    convergence, main = goals_of(stated)
    other = convergence._replace(expr=expr("Sum(0, (i, 0, oo))"))
    for tail, reason in (
        (follow(other, [("converges", "t", ((ZERO, ZERO),))], {}), "not recorded"),
        (evident(convergence), "does not apply to this kind of goal"),
    ):
        with pytest.raises(Rejected, match=reason):
            check_proof(stated, Proof(ROOT, (), (tail, evident(main))), {})


def test_arguments_are_read_in_the_core_language():
    assert accepts("sqrt(x) + 1 >= 0 | x >= 0", ("sum", ((parse_expression("sqrt(x)", "x"), GE),), GE))


def test_a_hypothesis_waits_for_the_one_that_gives_it_a_value():
    assert scope("x real | ln(x) > 1; x > 0").hypotheses[0].expr is var("x")


@pytest.mark.parametrize("side", ["xlogy(0, x)", "Piecewise((ln(x), x > 0), (1, True))", "Sum(ln(x), (i, 1, 0))"])
def test_a_logarithm_that_may_not_be_reached_says_nothing_of_its_argument(side):
    assert all(each.expr is not var("x") for each in scope(f"x real | {side} + ln(x^2) >= 0").hypotheses)


def test_a_proof_may_not_be_its_own_premise():
    premises, (goal,) = [], goals_of(claim("0 > 1"))
    premises.append(Proof("keep", ((),), premises, goal.sequent))
    with pytest.raises(Rejected, match="finite tree"):
        check_proof(claim("0 > 1"), Proof(ROOT, (), (premises[0],)), {})


def test_the_known_claims_that_a_proof_uses_are_returned():
    text, step = SOUND["use"][0]
    proof = proof_of(claim(text), step, known=KNOWN)
    assert check_proof(claim(text), proof, KNOWN) == {"tangent"}
    with pytest.raises(Rejected, match="tangent is not known"):
        check_proof(claim(text), proof, {})


def test_only_an_empty_domain_is_shown_empty():
    def show_empty(stated):
        check_empty(stated, Proof(ROOT, (), tuple(map(evident, goals_of_emptiness(stated)))))

    show_empty(claim("0 = 0 | integer n in (0, 1)"))
    with pytest.raises(Rejected, match="not evident"):
        show_empty(claim("0 = 0 | n in (0, 1)"))
