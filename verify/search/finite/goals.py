"""Proves what is left to show about a point or a curve: statements about numbers alone."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from verify.kernel.algebra.goal import Goal
from verify.kernel.judge.checker import ROOT
from verify.kernel.proof import Proof, Rejected
from verify.kernel.term.expr import STATEMENTS, fresh_name
from verify.search.engine.depth_first import DEPTHS, Search
from verify.search.engine.draft import Draft, Notes
from verify.search.strategies import strategies_for
from verify.search.work import UNITS, Budget, OutOfWork


def prove_goals(goals: list[Goal], effort: float) -> Proof | None:
    if not goals:
        return Proof(ROOT)
    search = Search(Notes(Budget(int(UNITS * effort)), {}, ()), strategies_for)
    with suppress(OutOfWork, Rejected):
        if all(any(_shows(search, goal, depth) for depth in DEPTHS) for goal in goals):
            return Proof(ROOT, (), tuple(search.proofs[goal] for goal in goals))
    return None


def _shows(search: Search, goal: Goal, depth: float) -> bool:
    search.notes.full_depth = depth
    if goal.expr.op not in STATEMENTS:
        return search.solve(goal, depth)
    for draft in _openings(Draft(search.notes, goal)):
        if all(_shows(search, hole, depth) for hole in draft.holes()):
            search.proofs[goal] = draft.filled(search.proofs)
            return True
    return False


def _openings(draft: Draft) -> Iterator[Draft]:
    statement = draft.goal.expr
    if statement.op == "or":
        yield from (draft.then("choose", part) for part in statement.args)
    elif statement.op != "factorises":
        names: list[str] = []
        while statement.op in ("forall", "implies"):
            if statement.op == "forall":
                names.append(fresh_name("t", {*draft.scope.kinds, *names}))
            statement = statement.args[-1]
        yield draft.then("fix", tuple(names))
