"""What a strategy is given: the goal, its normal form and samples, and the depth that is left."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.polynomial import Form
from verify.kernel.proof import Rejected
from verify.kernel.ranges.enclose import Box
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import Expr
from verify.search.engine.draft import Draft, Move
from verify.search.sampling.samples import Samples, samples


class Lemma(NamedTuple):
    """A known claim that a hint names, with values for some of its variables."""

    name: str
    claim: Claim
    values: dict[str, Expr]


class Notes:
    """The limit at which each goal's cover failed, and where; the hypotheses that only serve the normal form."""

    def __init__(self) -> None:
        self.cover_limit: dict[Goal, float] = {}
        self.stuck: dict[Goal, Box] = {}
        self.mere_signs: set[Expr] = set()


class Attempt:
    def __init__(self, draft: Draft, depth: float, full_depth: float, notes: Notes, lemmas: Sequence[Lemma]) -> None:
        self.draft, self.depth, self.full_depth, self.notes, self.lemmas = draft, depth, full_depth, notes, lemmas
        self.goal = draft.goal
        self.scope, self.expr, self.signs, _ = draft.goal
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


Strategy = Callable[[Attempt], Iterator[Move]]
