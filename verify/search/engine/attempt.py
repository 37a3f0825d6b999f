"""What a strategy is given: the goal, its normal form and samples, and the depth that is left."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import cached_property

from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.polynomial import Form, write
from verify.kernel.proof import Rejected
from verify.search.engine.draft import Draft, Move, Notes
from verify.search.sampling.samples import Samples, samples


class Attempt:
    def __init__(self, goal: Goal, depth: float, notes: Notes) -> None:
        self.goal, self.depth, self.notes, self.draft = goal, depth, notes, Draft(notes, goal)
        self.scope, self.expr, self.signs, _ = goal
        self.names = [name for name in self.scope.kinds if name in self.expr.free]

    @cached_property
    def form(self) -> Form:
        return self.scope.form(self.expr)

    @cached_property
    def samples(self) -> Samples:
        return samples(self.scope)

    def offer(self, build: Callable[[Draft], Draft], cost: float) -> Iterator[Move]:
        """The move, if it is affordable and the kernel's rules allow it."""
        if cost <= self.depth:
            try:
                draft = build(self.draft)
            except Rejected:
                return
            yield Move(draft, cost)

    def once(self, build: Callable[[Draft], Draft], method: object) -> Iterator[Move]:
        """The move of a method that does not depend on the depth, unless it has failed on this goal before."""
        key = self.goal._replace(expr=write(self.form)), method
        if key not in self.notes.failed:
            self.notes.failed.add(key)
            for move in self.offer(build, 0):
                self.notes.failed.remove(key)
                yield move


Strategy = Callable[[Attempt], Iterator[Move]]
