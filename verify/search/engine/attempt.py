"""What a strategy is given: the goal, its normal form and samples, and the depth that is left."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from typing import TypeVar

from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.polynomial import Form, write
from verify.kernel.proof import Rejected
from verify.kernel.term.expr import is_number
from verify.search.engine.draft import Draft, Move, Notes
from verify.search.engine.shapes import subterms
from verify.search.sampling.samples import Samples, samples


class Attempt:
    def __init__(self, goal: Goal, depth: float, notes: Notes) -> None:
        self.goal, self.depth, self.notes, self.draft = goal, depth, notes, Draft(notes, goal)
        self.scope, self.expr, self.signs, _ = goal
        self.names = [name for name, kind in self.scope.variables if is_number(kind) and name in self.expr.free]

    @cached_property
    def form(self) -> Form:
        return self.scope.form(self.expr)

    @cached_property
    def ops(self) -> set[str]:
        return {node.op for node in subterms(self.expr)}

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

    def by_rule(self, rule: str, *arguments: object, cost: float) -> Iterator[Move]:
        return self.offer(lambda draft: draft.then(rule, *arguments), cost)

    def once(self, build: Callable[[Draft], Draft], method: object) -> Iterator[Move]:
        """The move of a method that does not depend on the depth, unless it has failed from these hypotheses."""
        key, given = (write(self.form), self.signs, method), frozenset(self.scope.hypotheses)
        if not any(given <= earlier for earlier in self.notes.failed.get(key, ())):
            if moves := list(self.offer(build, 0)):
                yield from moves
            else:
                self.notes.failed.setdefault(key, []).append(given)


Strategy = Callable[[Attempt], Iterator[Move]]
_Given = TypeVar("_Given", bound=Attempt)


def moves_of(attempt: _Given, strategies: Iterable[Callable[[_Given], Iterator[Move]]]) -> Iterator[Move]:
    """A strategy ends where the kernel refuses it something."""
    with suppress(Rejected):
        for strategy in strategies:
            with suppress(Rejected):
                yield from strategy(attempt)
