"""A proof establishes its own claim only, however it is changed."""

import random

import pytest

from tests.kernel.proving import claim, evident, proof_of
from tests.kernel.test_rules import KNOWN, SOUND, UNSOUND
from verify.kernel.algebra.signs import Signs
from verify.kernel.judge.checker import ROOT, check_empty, check_proof, goals_of, goals_of_emptiness
from verify.kernel.point.values import claim_at
from verify.kernel.proof import Proof, Rejected
from verify.kernel.rules import RULES
from verify.kernel.term.core import add, neg
from verify.kernel.term.expr import INFINITY, MINUS_ONE, ONE, ZERO, Expr, num, var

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


def test_no_change_to_a_proof_establishes_a_false_claim():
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


@pytest.mark.parametrize(
    "proof",
    [
        Proof(ROOT),
        Proof("evident", (), (evident(ONE_IS_POSITIVE),)),
        Proof(ROOT, (), (Proof("normalise", (False,), (), ONE_IS_POSITIVE.sequent),)),
        Proof(ROOT, (), (Proof("obvious", (), (), ONE_IS_POSITIVE.sequent),)),
        Proof(ROOT, (), (Proof("converges", ("t", ()), (), ONE_IS_POSITIVE.sequent),)),
    ],
)
def test_a_proof_of_the_wrong_shape_is_refused_even_for_a_true_claim(proof):
    assert not _is_accepted(claim("1 > 0"), proof)


def test_the_known_claims_that_a_proof_uses_are_returned():
    text, step = SOUND["use"][0]
    proof = proof_of(claim(text), step, known=KNOWN)
    assert check_proof(claim(text), proof, KNOWN) == {"tangent"}
    with pytest.raises(Rejected):
        check_proof(claim(text), proof, {})


def test_only_an_empty_domain_is_shown_empty():
    def show_empty(stated):
        check_empty(stated, Proof(ROOT, (), tuple(map(evident, goals_of_emptiness(stated)))))

    show_empty(claim("0 = 0 | integer n in (0, 1)"))
    with pytest.raises(Rejected, match="not evident"):
        show_empty(claim("0 = 0 | n in (0, 1)"))
