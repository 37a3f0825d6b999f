"""The search for a goal that holds symbols: the order of its methods, its hints, and what it says when stuck."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import ANY, EQ, GE, GT
from verify.kernel.functions.claims import core_term
from verify.kernel.functions.coordinates import COORDINATE, OUTCOME
from verify.kernel.proof import Rejected
from verify.kernel.rules.statements import as_hypothesis
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import ONE, STATEMENTS, ZERO, substitute
from verify.kernel.term.sorts import is_scalar
from verify.kernel.term.statements import between, compare, for_all
from verify.language.hint import Hint
from verify.search.engine.attempt import moves_of
from verify.search.engine.depth_first import Search
from verify.search.engine.draft import Draft, Lemma, Move, Notes, Script
from verify.search.engine.scripts import keeping
from verify.search.laws import (
    cases,
    closing,
    contexts,
    existence,
    independence,
    induction,
    letter,
    restating,
    subtracting,
    termwise,
)
from verify.search.laws.models import Models
from verify.search.laws.situation import Memory, Method, Situation
from verify.search.laws.terms import has_totals
from verify.search.laws.words import Words
from verify.search.strategies import algebra, strategies_for
from verify.search.stuck import Stuck

ROUNDS = (0.5, 1.5, 2.5, 3.5, 4)
# The work that a side condition may take before the hints are turned to.
SIDE_WORK = 3_000

# Each method, with the depth that it needs.
_PREPARE: dict[Method, float] = dict.fromkeys(
    (termwise.as_written, restating.eliminate, restating.inform, cases.events, cases.extremes, cases.alternatives), 0
)
_OF_VALUES: dict[Method, float] = {
    restating.by_equations: 0,
    contexts.complete_square: 0,
    closing.quickly: 0,
    termwise.under_image: 0,
    contexts.signed_factors: 0,
    induction.natural: 0,
    subtracting.subtract: 0.5,
    closing.with_effort: 1,
    termwise.supporting_line: 1,
    cases.open_guards: 2,
}
_OF_TOTALS: dict[Method, float] = {
    restating.by_equations: 0,
    independence.factorise: 0,
    closing.quickly: 0,
    contexts.signed_factors: 0,
    cases.corners: 0,
    induction.natural: 0,
    subtracting.from_root: 0.5,
    contexts.at_no_cost: 0,
    termwise.term_by_term: 0,
    termwise.under_image: 0,
    subtracting.subtract: 0.5,
    contexts.monotone_context: 1,
    restating.align: 0.5,
    induction.on_any_length: 1,
    contexts.arguments: 1,
    closing.with_effort: 1,
    cases.degenerate: 1,
    cases.open_guards: 2,
}


class Reasoner(Search):
    def __init__(self, notes: Notes, claim: Claim) -> None:
        super().__init__(notes, strategies_for)
        scalar = [each for each in notes.lemmas if each.claim.is_scalar]
        numbers = Search(notes.but(lemmas=scalar, barren=set()), strategies_for)
        numbers.proofs = self.proofs
        self.memory = Memory(claim, Words(claim), numbers, lambda goal: not self._plausible(goal, True))
        self._models = Models(claim) if len(scalar) == len(notes.lemmas) else None
        self._plans: dict[Goal, Script] = {}
        self._unproved: Goal | None = None  # what the hints left, for the advice

    def prove(self, goal: Goal, hints: Sequence[Hint], is_relation: bool) -> bool:
        hinted = self._opening(Draft(self.notes, goal), hints if is_relation else ())
        self.memory.asides = int(not is_relation)
        openings = (hinted, None) if hinted.frames else (None,)
        return any(self.deepen(goal, [depth], opening) for depth in ROUNDS for opening in openings)

    def _opening(self, draft: Draft, hints: Sequence[Hint]) -> Draft:
        """A `by` needs no opening: the step that it names is among the facts of every goal."""
        if not hints:
            return draft
        hint, rest = hints[0], hints[1:]
        with suppress(Rejected):
            if hint.kind == "induct":
                told = draft.then("remark", f"By induction on {hint.name}")
                return induction.induct(self.memory, hint.name, told, partial(self._opening, hints=rest))
            if hint.relation is not None:
                expr, signs = as_hypothesis(self._relation(draft, hint.relation, hint.kind == "have"))
                if hint.kind == "cases":
                    return draft.then("cases", expr, (ANY ^ signs, signs), every=partial(self._opening, hints=rest))
                draft = draft.then("have", expr, signs)
        return self._opening(draft, rest)

    def _relation(self, draft: Draft, relation: Relation, everywhere: bool) -> Relation:
        """With `everywhere`, it speaks of each entry and outcome."""
        sides = (core_term(self.memory.claim, side) for side in (relation.left, relation.right))
        left, right = (substitute(side, self.memory.renaming(draft.scope)) for side in sides)
        hidden = (left.free | right.free) & {COORDINATE.name, OUTCOME.name}
        if not (everywhere and hidden):
            return Relation(left, relation.symbol, right)
        statement = left if relation.is_statement else compare(left, relation.symbol, right)
        if COORDINATE.name in hidden:
            statement = between(COORDINATE, ONE, self.memory.words.dimension, statement)
        return Relation(for_all(OUTCOME, (), statement) if OUTCOME.name in hidden else statement, ">", ZERO)

    def complete(self, goal: Goal, move: Move, depth: float) -> bool:
        """The main line goes first. Side conditions and planned facts are likely to hold, and get more depth."""
        notes, memory, draft = self.notes, self.memory, move.draft
        holes = list(dict.fromkeys(reversed(list(draft.holes()))))
        for hole in holes:
            if hole != goal and (plan := notes.plans.get((hole.expr, hole.signs))):
                self._plans[hole] = plan
        notes.plans.clear()

        def is_aside(hole: Goal) -> bool:
            return hole in notes.side_conditions or hole in self._plans

        # The normal form changes nothing, and neither does a fact that is planned.
        if draft.frames and draft.frames[0].rule not in ("normalise", "have"):
            for hole in (each for each in holes if each not in self.proofs and each not in self._plans):
                if not self._is_evident(hole) and not self._plausible(hole, not is_aside(hole)):
                    return False
        for hole in sorted(holes, key=is_aside):
            memory.asides += (aside := is_aside(hole))
            try:
                least = min(notes.full_depth, 1) if aside and memory.asides < 3 else 0
                is_solved = self.solve(hole, max(depth, least))
            finally:
                memory.asides -= aside
            if not is_solved:
                if hole.expr is not goal.expr:
                    notes.barren.add((hole.expr, hole.signs))
                self._unproved = self._unproved if self._open else hole
                return False
        self._record(goal, draft)
        return True

    def _plausible(self, goal: Goal, is_thorough: bool = False) -> bool:
        """The last round does without the models, in case one of them is not what it seems."""
        if self._models is None or self.notes.full_depth == ROUNDS[-1]:
            return True
        return not self._models.refute(goal, is_thorough and not self.memory.asides)

    def _moves(self, goal: Goal, depth: float) -> Iterator[Move]:
        at = Situation(goal, depth, self.notes, self.memory)
        return moves_of(at, self._strategies(at))

    def _strategies(self, at: Situation) -> Iterator[Method]:
        yield self._planned
        if at.goal.converges or (is_scalar(at.expr) and not self.notes.lemmas):
            yield self._of_numbers
        if at.expr.op in STATEMENTS:
            yield existence.exists if at.expr.op == "finite" else restating.statement
        elif at.signs not in (EQ, GE, GT):
            yield algebra.orient
        elif not at.goal.converges:
            methods = _PREPARE | (_OF_TOTALS if has_totals(at.expr) else _OF_VALUES)
            yield from (method for method, depth in methods.items() if depth <= at.depth)
            if at.signs == EQ and at.depth >= 1:
                yield algebra.both_ways

    def _planned(self, at: Situation) -> Iterator[Move]:
        if (plan := self._plans.get(at.goal)) and (draft := plan(at.draft)).frames:
            yield Move(draft, final=True)

    def _of_numbers(self, at: Situation) -> Iterator[Move]:
        draft = keeping(at.draft, lambda kept: is_scalar(kept.expr))
        if closing.solve_numbers(self.memory, draft.goal, at.level):
            yield Move(draft)

    def stuck(self, goal: Goal, is_relation: bool) -> Stuck:
        left = self._unproved or goal
        need = self.memory.words.relation(left.scope, left.expr, left.signs)
        advice = f"It is left to show that {need}. Put a step between, or give a hint in a file."
        if not is_relation:
            advice = f"A side has a value only if {need}. Assume it, or narrow the ranges."
        return Stuck("the whole domain", advice)


class Follower(Reasoner):
    """For hints that leave nothing to be matched. Each `by` is a move of the opening, and is not searched among."""

    def prove(self, goal: Goal, hints: Sequence[Hint], is_relation: bool) -> bool:
        """Most side conditions need no hint. Some work is always kept for a search that matches the steps."""

        def in_order() -> bool:
            return self.deepen(goal, ROUNDS[:3], self._opening(Draft(self.notes, goal), hints))

        if not is_relation and self.within(SIDE_WORK, partial(self.solve, goal, 0)):
            return True
        return self.within(self.budget.left * 3 // 4, in_order)

    def _plausible(self, goal: Goal, is_thorough: bool = False) -> bool:
        """The models know nothing of the cited steps."""
        return True

    def _opening(self, draft: Draft, hints: Sequence[Hint]) -> Draft:
        if hints and (hint := hints[0]).kind == "by" and hint.name in self.notes.known:
            with suppress(Rejected):
                lemma = Lemma(hint.name, self.notes.known[hint.name], dict(hint.values))
                draft = letter.using(self.memory, lemma, draft)
        if hints and hints[0].kind == "induct" and (joint := letter.conjunction(self.memory.claim)) is not None:
            onward = partial(super()._opening, hints=hints)
            return draft.then("have", joint, GT, side=onward).then("instance", joint, ())
        return super()._opening(draft, hints)

    def _strategies(self, at: Situation) -> Iterator[Method]:
        first, *others = super()._strategies(at)
        yield from (first, letter.as_written, *others)


def reasoners(claim: Claim, notes: Notes) -> list[Reasoner]:
    """The searches to try in turn. They share their proofs."""
    reasoner = Reasoner(notes, claim)
    if not notes.lemmas or any(letter.values_of(claim, lemma) is None for lemma in notes.lemmas):
        return [reasoner]
    follower = Follower(notes.but(lemmas=(), failed={}, barren=set()), claim)
    follower.proofs = follower.memory.numbers.proofs = reasoner.proofs
    return [follower, reasoner]
