"""Depth-limited search over the strategies' moves. Samples prune the moves that leave a false goal."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import Signs
from verify.kernel.proof import Proof, Rejected
from verify.kernel.term.expr import Expr
from verify.search.engine.attempt import Attempt, Strategy, moves_of
from verify.search.engine.draft import Draft, Move, Notes, size
from verify.search.engine.scripts import evidently, only
from verify.search.engine.shapes import vast_powers
from verify.search.sampling.samples import samples
from verify.search.work import OutOfWork

DEPTHS = (0.5, 1.0, 1.6, 2.3, 3.0, 4.0, 5.5, 8.0)
MAX_NESTING = 90
MAX_SIZE = 6000


class Search:
    def __init__(self, notes: Notes, strategies_for: Callable[[Attempt], Iterable[Strategy]]) -> None:
        self.notes, self.budget, self._strategies_for = notes, notes.budget, strategies_for
        self.proofs: dict[Goal, Proof] = {}
        # The proved goals by what they conclude, and the failed ones with the round and the depth of the last try.
        self._proved: dict[tuple[Expr, Signs], list[Goal]] = {}
        self._failed: dict[Goal, tuple[float, float]] = {}
        self._open: set[Goal] = set()
        self._not_evident: set[Goal] = set()

    def deepen(self, goal: Goal, depths: Iterable[float], opening: Draft | None = None) -> bool:
        """A round at each depth. With an opening, only its holes are searched."""
        for depth in depths:
            self.notes.full_depth = depth
            self.notes.barren.clear()
            is_proved = self.solve(goal, depth) if opening is None else self.complete(goal, Move(opening), depth)
            if is_proved:
                return True
        return False

    def within(self, units: int, search: Callable[[], bool]) -> bool:
        """The search fails if it needs more than these units."""
        spare = max(self.budget.left - units, 0)
        self.budget.left -= spare
        try:
            return search()
        except OutOfWork:
            if not spare:
                raise
            return False
        finally:
            self.budget.left += spare

    def solve(self, goal: Goal, depth: float) -> bool:
        """Whether `proofs` now holds the goal."""
        if goal in self.proofs:
            return True
        tried = self._failed.get(goal)
        if goal in self._open or len(self._open) > MAX_NESTING or (tried and (self.notes.full_depth, depth) <= tried):
            return False
        self.budget.spend(30 + size(goal.expr))
        if self._is_evident(goal):
            return True
        self._open.add(goal)
        try:
            for move in self._moves(goal, depth) if size(goal.expr) < MAX_SIZE and self._plausible(goal) else ():
                if move.cost <= depth and self.complete(goal, move, depth - move.cost):
                    return True
                if move.final:
                    break
        finally:
            self._open.remove(goal)
        self._failed[goal] = self.notes.full_depth, depth
        return False

    def complete(self, goal: Goal, move: Move, depth: float) -> bool:
        """Fill the move's holes. One with fewer variables than the goal is a smaller problem, and starts afresh."""
        holes = [hole for hole in dict.fromkeys(move.draft.holes()) if hole not in self.proofs]
        self.notes.plausible.update(holes[-1:] if move.final else ())
        # The first hole is sampled in its turn, and so is a side condition, which is likely to hold.
        for hole in (each for each in holes[1:] if each not in self.notes.side_conditions):
            # Samples are dear only where they have yet to be drawn.
            if not ((hole.scope is not goal.scope and self._is_evident(hole)) or self._plausible(hole)):
                return False
        for hole in holes:
            if hole.scope is goal.scope and not self._plausible(hole):
                return False
            if not self.solve(hole, self.notes.full_depth if len(hole.expr.free) < len(goal.expr.free) else depth):
                return False
        self._record(goal, move.draft)
        return True

    def _record(self, goal: Goal, draft: Draft) -> None:
        self.proofs[goal] = draft.filled(self.proofs)
        if not goal.converges:
            self._proved.setdefault((goal.expr, goal.signs), []).append(goal)

    def _is_evident(self, goal: Goal) -> bool:
        """Whether it was proved from fewer hypotheses, or needs no search. If so, `proofs` now holds the goal."""
        if goal in self.proofs:
            return True
        for earlier in () if goal.converges else self._proved.get((goal.expr, goal.signs), ()):
            fewer = earlier.scope.hypotheses
            if earlier.scope.variables == goal.scope.variables and set(fewer) <= set(goal.scope.hypotheses):
                draft = only(Draft(self.notes, goal), fewer)
                self.proofs[goal] = draft.filled({draft.goal: self.proofs[earlier]})
                return True
        if goal not in self._not_evident:
            self._not_evident.add(goal)
            with suppress(Rejected):
                if not vast_powers(goal.expr) and (draft := evidently(Draft(self.notes, goal))).last is None:
                    self.proofs[goal] = draft.filled({})
        return goal in self.proofs

    def _plausible(self, goal: Goal) -> bool:
        self.budget.spend(2)
        with suppress(Rejected):
            if goal in self.notes.plausible or goal.converges or not samples(goal.scope).refutes(goal.expr, goal.signs):
                self.notes.plausible.add(goal)
        return goal in self.notes.plausible

    def _moves(self, goal: Goal, depth: float) -> Iterator[Move]:
        attempt = Attempt(goal, depth, self.notes)
        return moves_of(attempt, self._strategies_for(attempt))
