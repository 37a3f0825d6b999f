"""Settles a claim that has symbols or a constant, by alternating the hunt for a witness with the search for a proof."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from verify.kernel.judge.certificate import Certificate
from verify.kernel.term.claim import Claim
from verify.language.hint import Hint
from verify.search.finite.hunt import FiniteHunt
from verify.search.finite.problem import Problem
from verify.search.prover import find_emptiness, find_proof
from verify.search.stuck import NO_POINT, Stuck

# The work of each hunt, and the share of the effort for the try at a proof that follows it.
ROUNDS = ((60_000, 0.03), (800_000, 0.15), (5_000_000, 0.65))


def settle(claim: Claim, hints: Sequence[Hint], known: Mapping[str, Claim], effort: float) -> Certificate | Stuck:
    hunt = FiniteHunt(Problem(claim))
    inside, outcome = None, NO_POINT
    for turn, (work, share) in enumerate(ROUNDS):
        work = int(work * effort) if turn else work
        if is_refutable(claim) and (witness := hunt.counterexample(work)):
            return witness
        if inside := inside or hunt.domain_point(work + 200_000):
            if not isinstance(proof := find_proof(claim, hints, known, effort * share), Stuck):
                return inside._replace(proof=proof)
            outcome = proof
        elif not isinstance(empty := find_emptiness(claim, effort * share), Stuck):
            return Certificate("empty", empty)
    return outcome


def refute(claim: Claim) -> Certificate | None:
    return FiniteHunt(Problem(claim)).counterexample(ROUNDS[1][0]) if is_refutable(claim) else None


def is_refutable(claim: Claim) -> bool:
    return claim.constant is None and all(each.role != "named" for each in claim.declarations)
