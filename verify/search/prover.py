"""Finds proofs of claims, by searches of growing depth within a budget of work."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress

from verify.kernel.algebra.goal import Goal
from verify.kernel.judge.checker import ROOT, goals_of, goals_of_emptiness
from verify.kernel.proof import Proof, Rejected
from verify.kernel.term.claim import Claim
from verify.language.hint import Hint
from verify.search.engine.depth_first import DEPTHS, Search
from verify.search.engine.draft import Draft, Notes
from verify.search.engine.hints import lemmas_of, opening
from verify.search.strategies import strategies_for
from verify.search.stuck import Stuck
from verify.search.work import UNITS, Budget, OutOfWork

_NO_CLAIMS: Mapping[str, Claim] = {}


def find_proof(
    claim: Claim, hints: Sequence[Hint] = (), known: Mapping[str, Claim] = _NO_CLAIMS, effort: float = 1.0
) -> Proof | Stuck:
    return _prove(goals_of, claim, hints, known, effort)


def find_emptiness(claim: Claim, effort: float = 1.0) -> Proof | Stuck:
    return _prove(goals_of_emptiness, claim, (), _NO_CLAIMS, effort)


def _prove(
    listing: Callable[[Claim], list[Goal]],
    claim: Claim,
    hints: Sequence[Hint],
    known: Mapping[str, Claim],
    effort: float,
) -> Proof | Stuck:
    notes = Notes(Budget(int(UNITS * effort)), known, lemmas_of(hints, known))
    try:
        goals = listing(claim)
    except Rejected as refusal:
        return Stuck("the whole domain", f"It could not be shown that each side has a value: {refusal}.")
    first_relation = len(goals) - len(claim.relations)
    if not claim.is_scalar:
        from verify.search.laws.reasoner import prove

        return prove(claim, goals, first_relation, hints, notes)
    search = Search(notes, strategies_for)
    for place, goal in enumerate(goals):
        with suppress(OutOfWork):
            if goal not in search.proofs:
                _deepen(search, goal, hints, hints_first=place >= first_relation)
        if goal not in search.proofs:
            from verify.search.advice import describe

            return describe(claim, goal, search.notes, is_relation=place >= first_relation)
    return Proof(ROOT, (), tuple(search.proofs[goal] for goal in goals))


def _deepen(search: Search, goal: Goal, hints: Sequence[Hint], hints_first: bool) -> None:
    """With hints and without, in turn, so that a poor hint costs time and no proof. The favoured way leads."""
    hinted = None if goal.converges else opening(Draft(search.notes, goal), hints)
    if hinted is None or not hinted.frames:
        plan = [(False, depth) for depth in DEPTHS]
    else:
        plan = [(hints_first, depth) for depth in DEPTHS[:2]]
        plan += [pair for a, b in zip(DEPTHS, DEPTHS[2:]) for pair in ((not hints_first, a), (hints_first, b))]
    for with_hints, depth in plan:
        search.notes.full_depth = depth
        if search.complete(goal, hinted, depth) if hinted and with_hints else search.solve(goal, depth):
            return
