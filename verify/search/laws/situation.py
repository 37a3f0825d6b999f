"""What a method is given: one goal, and what the whole search remembers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from functools import cached_property

from verify.kernel.algebra.context import Context, Hypothesis
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import GT
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import STATEMENTS, Expr, var
from verify.kernel.term.sorts import is_scalar
from verify.search.engine.attempt import Attempt
from verify.search.engine.depth_first import Search
from verify.search.engine.draft import Move, Notes, Script
from verify.search.engine.shapes import normalised
from verify.search.laws.steps import Known
from verify.search.laws.terms import unknowns
from verify.search.laws.words import Words


@dataclass
class Memory:
    claim: Claim
    words: Words
    # The search for goals about numbers alone.
    numbers: Search
    # Whether a goal fails in a small model of the hypotheses.
    is_false: Callable[[Goal], bool]
    # Sums, expectations and the like as they were written, before the normal form took them apart.
    written: dict[Expr, None] = field(default_factory=dict)
    # The variable that each induction runs over, and the user's variable that it stands for.
    inductions: dict[str, str] = field(default_factory=dict)
    # The goals to whose sides ln or exp was applied, which is not to be taken off again.
    undone: set[Expr] = field(default_factory=set)
    facts: dict[tuple[Goal, int], tuple[list[Known], list[Hypothesis]]] = field(default_factory=dict)
    # The goals about numbers that a round could not prove.
    unsolved: set[tuple[Goal, int]] = field(default_factory=set)
    # Above 0 inside a side condition or the proof of a law, which the explanation leaves out.
    asides: int = 0

    def renaming(self, scope: Context) -> dict[str, Expr]:
        """Inside an induction, a hint speaks of the step from n to n + 1."""
        return {old: var(new) for new, old in self.inductions.items() if new in scope.kinds}


class Situation(Attempt):
    def __init__(self, goal: Goal, depth: float, notes: Notes, memory: Memory) -> None:
        super().__init__(goal, depth, notes)
        self.memory, self.words = memory, memory.words
        self.level = int(notes.full_depth)

    @cached_property
    def stated(self) -> list[Known]:
        """The hypotheses that relate unknowns."""
        return [Known(*h) for h in self.scope.hypotheses if h.expr.op not in STATEMENTS and not is_scalar(h.expr)]

    @cached_property
    def exprs(self) -> list[Expr]:
        """The goal and those hypotheses, in normal form."""
        return [normalised(self.scope, expr) for expr in (self.expr, *(h.expr for h in self.stated))]

    @cached_property
    def present(self) -> dict[Expr, None]:
        return {node: None for expr in self.exprs for node in unknowns(expr)}

    def assumed(self, op: str) -> list[Known]:
        """The hypotheses that are statements of one kind."""
        return [Known(*h) for h in self.scope.hypotheses if h.expr.op == op and h.signs == GT]

    @property
    def written(self) -> list[Expr]:
        return [node for node in self.memory.written if node.free <= self.scope.kinds.keys()]

    def step(self, words: str, build: Script, cost: float = 0, final: bool = False) -> Iterator[Move]:
        """The move, with a sentence for the explanation."""
        is_told = words and not self.memory.asides
        for move in self.offer(lambda draft: build(draft.then("remark", words) if is_told else draft), cost):
            yield move._replace(final=final)


Method = Callable[[Situation], Iterator[Move]]
