"""A proof with holes. Strategies build drafts by applying the kernel's rules; the engine fills the holes."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from verify.kernel.algebra.context import Context, Hypothesis
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import Signs
from verify.kernel.judge.checker import apply_rule
from verify.kernel.proof import Proof, Rejected
from verify.kernel.ranges.enclose import Box
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import Expr, nodes
from verify.search.work import Budget


class Lemma(NamedTuple):
    """A known claim that a hint names, with values for some of its variables."""

    name: str
    claim: Claim
    values: dict[str, Expr]


class Notes:
    """What all the parts of one search share."""

    def __init__(self, budget: Budget, known: Mapping[str, Claim], lemmas: Sequence[Lemma]) -> None:
        self.budget, self.known, self.lemmas = budget, known, lemmas
        # The depth of the present round.
        self.full_depth = 0.0
        self.side_conditions: set[Goal] = set()
        # The goals that no sample refutes, and those that follow from them.
        self.plausible: set[Goal] = set()
        # The hypotheses that lemmas gave, and those that only serve the normal form.
        self.lemma_facts: set[Expr] = set()
        self.mere_signs: set[Expr] = set()
        # The goals to whose sides an increasing function was applied, which is not to be taken off again.
        self.images: set[Expr] = set()
        # The limit at which each goal's cover failed, and where.
        self.cover_limit: dict[Goal, float] = {}
        self.stuck: dict[Goal, Box] = {}
        # The hypotheses from which a method that ignores the depth failed to show that a term has these signs.
        self.failed: dict[tuple[Expr, Signs, object], list[frozenset[Hypothesis]]] = {}
        # The facts whose proofs failed in this round.
        self.barren: set[tuple[Expr, Signs]] = set()
        # How to open the proof that an expression has these signs, should that become a goal.
        self.plans: dict[tuple[Expr, Signs], Script] = {}

    def but(self, **changes: object) -> Notes:
        """Notes that share all else with these."""
        notes = Notes(self.budget, self.known, self.lemmas)
        vars(notes).update(vars(self), **changes)
        return notes


@lru_cache(maxsize=1 << 14)
def size(expr: Expr) -> int:
    return sum(1 + len(node.args) for node in nodes(expr))


# How many of a rule's goals, beside its last, carry the argument. Those before them are side conditions.
_SUBSTANTIAL = {
    **dict.fromkeys(("cases", "parity", "sum", "product", "both", "converges", "either", "fix"), 99),
    **dict.fromkeys(("monotone", "induction", "termwise", "have", "antiderivative", "replace", "positive", "least"), 1),
    "concave": 2,
}
# The rules whose last goal is true if their own is.
_LOSSLESS = ("normalise", "scale", "increasing", "have", "use", "cases", "substitute")


class _Frame(NamedTuple):
    goal: Goal
    rule: str
    arguments: tuple[Any, ...]
    sides: tuple[Draft, ...]


Script = Callable[["Draft"], "Draft"]


class Draft:
    """Rules applied one after another, each to the last goal that the one before left."""

    def __init__(self, notes: Notes, goal: Goal | None, frames: tuple[_Frame, ...] = ()) -> None:
        self.notes, self.budget, self.last, self.frames = notes, notes.budget, goal, frames

    @property
    def goal(self) -> Goal:
        if self.last is None:
            raise Rejected("no goal is left")
        return self.last

    @property
    def scope(self) -> Context:
        return self.goal.scope

    def then(self, rule: str, *arguments: Any, side: Script | None = None, every: Script | None = None) -> Draft:
        """`side` continues the last goal but one. `every` continues the last two, which are a split's cases."""
        goals = apply_rule(self.goal, rule, arguments, self.notes.known)
        self.budget.spend(10 + sum(size(goal.expr) for goal in goals) // 4)
        sides = [Draft(self.notes, goal) for goal in goals[:-1]]
        self.notes.side_conditions.update(goals[: max(len(sides) - _SUBSTANTIAL.get(rule, 0), 0)])
        if rule in _LOSSLESS and self.goal in self.notes.plausible:
            self.notes.plausible.update(goals[-2 if rule == "cases" else -1 :])
        if rule == "use":
            self.notes.lemma_facts.update(h.expr for h in goals[-1].scope.hypotheses[len(self.scope.hypotheses) :])
        if rule == "increasing":
            self.notes.images.add(goals[-1].expr)
        if sides and (script := side or every):
            sides[-1] = script(sides[-1])
        frames = (*self.frames, _Frame(self.goal, rule, arguments, tuple(sides)))
        draft = Draft(self.notes, goals[-1] if goals else None, frames)
        return every(draft) if every else draft

    def closed(self, rule: str, *arguments: Any) -> Draft:
        """End with a rule that is known to leave no goal. The kernel checks it later, with the rest."""
        return Draft(self.notes, None, (*self.frames, _Frame(self.goal, rule, arguments, ())))

    def everywhere(self, script: Script) -> Draft:
        """Continue at each hole."""
        frames = tuple(f._replace(sides=tuple(side.everywhere(script) for side in f.sides)) for f in self.frames)
        draft = Draft(self.notes, self.last, frames)
        return draft if self.last is None else script(draft)

    def holes(self) -> Iterator[Goal]:
        for frame in self.frames:
            for side in frame.sides:
                yield from side.holes()
        if self.last is not None:
            yield self.last

    def filled(self, proofs: Mapping[Goal, Proof]) -> Proof:
        tail: tuple[Proof, ...] = () if self.last is None else (proofs[self.last],)
        for goal, rule, arguments, sides in reversed(self.frames):
            tail = (Proof(rule, arguments, (*(side.filled(proofs) for side in sides), *tail), goal.sequent),)
        return tail[0]


class Move(NamedTuple):
    """A draft, and how much depth it uses up. A `final` move loses nothing, so no other is tried after it."""

    draft: Draft
    cost: float = 0.0
    final: bool = False
