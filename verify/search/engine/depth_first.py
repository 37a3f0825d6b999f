"""Depth-limited search over the strategies' moves. Samples prune the moves that leave a false goal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from verify.kernel.algebra.goal import Goal
from verify.kernel.proof import Proof, Rejected
from verify.kernel.rules.algebra import evident_form
from verify.search.engine.attempt import Attempt, Strategy
from verify.search.engine.draft import Draft, Move, Notes, size
from verify.search.engine.shapes import vast_powers
from verify.search.sampling.samples import samples

DEPTHS = (0.5, 1.0, 1.6, 2.3, 3.0, 4.0, 5.5, 8.0)
MAX_NESTING = 90
MAX_SIZE = 6000


class Search:
    def __init__(self, notes: Notes, strategies_for: Callable[[Goal], Iterable[Strategy]]) -> None:
        self.notes, self.budget, self._strategies_for = notes, notes.budget, strategies_for
        self.proofs: dict[Goal, Proof] = {}
        self._failed: dict[Goal, tuple[float, float]] = {}
        self._open: set[Goal] = set()

    def solve(self, goal: Goal, depth: float) -> bool:
        """Whether `proofs` now holds the goal."""
        if goal in self.proofs:
            return True
        tried = self._failed.get(goal)
        if goal in self._open or len(self._open) > MAX_NESTING or (tried and (self.notes.full_depth, depth) <= tried):
            return False
        self.budget.spend(30 + size(goal.expr))
        if tried is None and self._is_evident(goal):
            return True
        self._open.add(goal)
        try:
            for move in self._moves(goal, depth) if size(goal.expr) < MAX_SIZE and self._plausible(goal) else ():
                if move.cost <= depth and self.complete(goal, move.draft, depth - move.cost):
                    return True
                if move.final:
                    break
        finally:
            self._open.remove(goal)
        self._failed[goal] = self.notes.full_depth, depth
        return False

    def complete(self, goal: Goal, draft: Draft, depth: float) -> bool:
        """Fill the draft's holes. One with fewer variables than the goal is a smaller problem, and starts afresh."""
        holes = list(dict.fromkeys(draft.holes()))
        if not all(hole in self.proofs or self._plausible(hole) for hole in holes):
            return False
        for hole in holes:
            if not self.solve(hole, self.notes.full_depth if len(hole.expr.free) < len(goal.expr.free) else depth):
                return False
        self.proofs[goal] = draft.filled(self.proofs)
        return True

    def _is_evident(self, goal: Goal) -> bool:
        """If so, `proofs` now holds the goal."""
        with suppress(Rejected):
            if not goal.converges and not vast_powers(goal.expr) and (form := evident_form(goal)) is not None:
                self.proofs[goal] = Proof("evident", (form,), (), goal.sequent)
        return goal in self.proofs

    def _plausible(self, goal: Goal) -> bool:
        self.budget.spend(2)
        try:
            return goal.converges or not samples(goal.scope).refutes(goal.expr, goal.signs)
        except Rejected:
            return False

    def _moves(self, goal: Goal, depth: float) -> Iterator[Move]:
        attempt = Attempt(goal, depth, self.notes)
        for strategy in self._strategies_for(goal):
            try:
                yield from strategy(attempt)
            except Rejected:
                continue
