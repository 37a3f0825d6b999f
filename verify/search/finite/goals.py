"""Proves what is left to show about a point or a curve: statements about numbers alone."""

from __future__ import annotations

from contextlib import suppress

from verify.kernel.algebra.context import context
from verify.kernel.algebra.goal import Goal
from verify.kernel.judge.checker import ROOT
from verify.kernel.proof import Proof, Rejected
from verify.kernel.term.expr import STATEMENTS
from verify.search.engine.depth_first import DEPTHS, Search
from verify.search.engine.draft import Draft, Notes
from verify.search.engine.scripts import unquantified
from verify.search.strategies import strategies_for
from verify.search.work import UNITS, Budget, OutOfWork


def prove_goals(goals: list[Goal], effort: float) -> Proof | None:
    if not goals:
        return Proof(ROOT)
    search = Search(Notes(Budget(int(UNITS * effort)), {}, ()), strategies_for)
    # Their contexts are older than the budget, and may hold the work of any earlier search.
    goals = [goal._replace(scope=context(goal.scope.variables, goal.scope.hypotheses)) for goal in goals]
    with suppress(OutOfWork, Rejected):
        if all(any(_shows(search, goal, depth) for depth in DEPTHS) for goal in goals):
            return Proof(ROOT, (), tuple(search.proofs[goal] for goal in goals))
    return None


def _shows(search: Search, goal: Goal, depth: float) -> bool:
    search.notes.full_depth = depth
    if goal.expr.op not in STATEMENTS:
        return search.solve(goal, depth)
    for draft in unquantified(Draft(search.notes, goal)):
        if all(_shows(search, hole, depth) for hole in draft.holes()):
            search.proofs[goal] = draft.filled(search.proofs)
            return True
    return False
