"""Settles a claim that has symbols or a constant, by alternating the hunt for a witness with the search for a proof."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from verify.kernel.judge.certificate import Certificate
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import Expr, num
from verify.language.hint import Hint
from verify.search.finite.constants import Constants
from verify.search.finite.curves import Curves, certified
from verify.search.finite.hunt import FiniteHunt
from verify.search.finite.problem import FiniteProblem
from verify.search.prover import find_emptiness, find_proof
from verify.search.stuck import NO_POINT, Stuck

# The work of each hunt, and the share of the effort for the try at a proof that follows it.
ROUNDS = ((60_000, 0.03), (800_000, 0.15), (4_000_000, 0.6))
# A ratio above this suggests that there is no constant.
VAST = 300
_NO_CONSTANT = "No constant was shown to do. Try one of your own in place of the O."
# The shares of a try's effort for the guesses at a constant.
_SHARES = (0.4, 0.4, 0.2, 0.2, 0.1)
_STARTS = (2, 3, 4, 8, 16, 100, 10**4)


class Case:
    """The searches on one claim, each of which goes on where it stopped."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self.problem = claim, FiniteProblem(claim)
        self.hunt = FiniteHunt(self.problem)
        self.constants = None if claim.constant is None else Constants(self.problem)
        self._inside: Certificate | None = None
        self._curves: Curves | None = None

    def inside(self, work: int) -> Certificate | None:
        self._inside = self._inside or self.hunt.domain_point(work + 200_000)
        return self._inside

    def witness(self, work: int, effort: float) -> Certificate | None:
        if any(each.role == "named" for each in self.claim.declarations):
            return None
        if self.constants is None and self.claim.large is None:
            return self.hunt.counterexample(work)
        if (inside := self.inside(work)) is None or inside.point is None:
            return None
        if self.constants and self.claim.large is None:
            is_suspect = self.constants.largest[1] > VAST
            if (point := self.constants.hopeless) and (found := certified(self.problem, point, effort)):
                return found
            work *= 5 if is_suspect and work <= ROUNDS[0][0] else 1
        self._curves = self._curves or Curves(self.problem, inside.point)
        return self._curves.find(work, effort)

    def proof(self, hints: Sequence[Hint], known: Mapping[str, Claim], work: int, effort: float) -> Certificate | Stuck:
        if (inside := self.inside(work)) is None:
            empty = find_emptiness(self.claim, effort)
            return NO_POINT if isinstance(empty, Stuck) else Certificate("empty", empty)
        guesses: list[Expr | None] = [None] if self.constants is None else [*self.constants.guesses]
        stuck = NO_POINT
        for constant, share in zip(guesses, _SHARES if self.constants else (1,)):
            claim = self.claim if constant is None else self.claim.with_constant(constant)
            steps = hints or ([*self.constants.majorants(claim)] if self.constants else ())
            if not isinstance(proof := find_proof(claim, steps, known, effort * share), Stuck):
                return inside._replace(proof=proof, constant=constant)
            stuck = proof
        return stuck if self.constants is None else stuck._replace(advice=f"{_NO_CONSTANT} {stuck.advice}")


def settle(claim: Claim, hints: Sequence[Hint], known: Mapping[str, Claim], effort: float) -> Certificate | Stuck:
    """A claim for large values is proved from the first round number on at which no witness is seen."""
    case, outcome = Case(claim), NO_POINT
    start, tail = (None, case) if claim.large is None else _tail(claim, claim.large)
    for turn, (work, share) in enumerate(ROUNDS):
        work = int(work * effort) if turn else work
        if witness := case.witness(work, effort * share / 3):
            return witness
        if not isinstance(found := tail.proof(hints, known, work, effort * share), Stuck):
            if start is None:
                return found
            if found.kind == "proof":
                return found._replace(kind="threshold", variable=claim.large, threshold=start)
        else:
            outcome = found
    return outcome


def refute(claim: Claim) -> Certificate | None:
    return Case(claim).witness(*ROUNDS[1])


def _tail(claim: Claim, name: str) -> tuple[Expr | None, Case]:
    for start in (None, *map(num, _STARTS)):
        tail = Case(claim._replace(large=None) if start is None else claim.starting_at(name, start))
        if tail.constants is not None:
            if tail.constants.largest[1] < VAST and tail.constants.hopeless is None:
                break
        elif tail.witness(4 * ROUNDS[0][0], 0) is None:
            break
    return start, tail
