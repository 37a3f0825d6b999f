"""Finds proofs of claims, by searches of growing depth within a budget of work."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from typing import TYPE_CHECKING

from verify.kernel.algebra.goal import Goal
from verify.kernel.judge.checker import ROOT, goals_of, goals_of_emptiness
from verify.kernel.judge.verdict import NOTHING_KNOWN
from verify.kernel.proof import Proof, Rejected
from verify.kernel.term.claim import Claim
from verify.language.hint import Hint
from verify.search.engine.depth_first import DEPTHS, Search
from verify.search.engine.draft import Draft, Notes
from verify.search.engine.hints import lemmas_of, opening
from verify.search.strategies import strategies_for
from verify.search.stuck import Stuck
from verify.search.work import UNITS, Budget, OutOfWork

if TYPE_CHECKING:
    from verify.search.laws.reasoner import Reasoner


class _OfNumbers(Search):
    def __init__(self, notes: Notes, claim: Claim) -> None:
        super().__init__(notes, strategies_for)
        self._claim = claim

    def prove(self, goal: Goal, hints: Sequence[Hint], is_relation: bool) -> bool:
        """With hints and without, in turn, so that a poor hint costs time and no proof. For a relation, hints lead."""
        if hints and is_relation:
            # Samples cost least before the lemmas join the hypotheses, and what they show is handed down.
            self._plausible(goal)
        if goal in self.proofs or goal.converges or not (hinted := opening(Draft(self.notes, goal), hints)).frames:
            return self.deepen(goal, DEPTHS)
        leading, lagging = (hinted, None) if is_relation else (None, hinted)
        return self.deepen(goal, DEPTHS[:2], leading) or any(
            self.deepen(goal, [behind], lagging) or self.deepen(goal, [ahead], leading)
            for behind, ahead in zip(DEPTHS, DEPTHS[2:])
        )

    def stuck(self, goal: Goal, is_relation: bool) -> Stuck:
        from verify.search.advice import describe

        return describe(self._claim, goal, self.notes, is_relation)


class Prover:
    """The search for one claim's proof. Each call of `find` goes on where the one before stopped."""

    def __init__(
        self,
        claim: Claim,
        hints: Sequence[Hint] = (),
        known: Mapping[str, Claim] = NOTHING_KNOWN,
        listing: Callable[[Claim], list[Goal]] = goals_of,
    ) -> None:
        self.claim, self.hints, self._listing = claim, hints, listing
        self._notes, self._effort = Notes(Budget(0), known, lemmas_of(hints, known)), 0.0

    @cached_property
    def _goals(self) -> list[Goal]:
        return self._listing(self.claim)

    @cached_property
    def _searches(self) -> Sequence[_OfNumbers | Reasoner]:
        if self.claim.is_scalar:
            return [_OfNumbers(self._notes, self.claim)]
        from verify.search.laws.reasoner import reasoners

        return reasoners(self.claim, self._notes)

    def find(self, effort: float) -> Proof | Stuck:
        """`effort` counts the earlier calls too."""
        self._notes.budget.renew(int(UNITS * (effort - self._effort)))
        self._effort = effort
        try:
            goals = self._goals
        except Rejected as refusal:
            return Stuck("the whole domain", f"It could not be shown that each side has a value: {refusal}.")
        first = self._searches[0]
        for place, goal in enumerate(goals):
            is_relation = place >= len(goals) - len(self.claim.relations)
            with suppress(OutOfWork):
                for search in self._searches:
                    if search.prove(goal, self.hints, is_relation):
                        break
            if goal not in first.proofs:
                try:
                    return first.stuck(goal, is_relation)
                except Rejected as refusal:
                    return Stuck("the whole domain", f"A side or a hypothesis seems to have no value: {refusal}.")
        return Proof(ROOT, (), tuple(first.proofs[goal] for goal in goals))


def find_proof(
    claim: Claim, hints: Sequence[Hint] = (), known: Mapping[str, Claim] = NOTHING_KNOWN, effort: float = 1.0
) -> Proof | Stuck:
    return Prover(claim, hints, known).find(effort)


def find_emptiness(claim: Claim, effort: float = 1.0) -> Proof | Stuck:
    return Prover(claim, listing=goals_of_emptiness).find(effort)
