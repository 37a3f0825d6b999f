"""Small finite models of a claim's hypotheses. A goal that fails in one of them is not worth a search."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from itertools import count, islice

from verify.kernel.algebra.context import Hypothesis
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import EQ, GT, LT, NE, Signs
from verify.kernel.judge.checker import domain_of
from verify.kernel.judge.points import OUTCOMES, at_point
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import STATEMENTS, Expr, Variable, is_integer
from verify.search.finite.floats import Bound, Formula, compiled
from verify.search.finite.hunt import FiniteHunt
from verify.search.finite.model import Model
from verify.search.finite.problem import Problem
from verify.search.laws.terms import subterms
from verify.search.work import Work

MODELS, WORK, LONGEST = 16, 120_000, 6
MOST_PLACES = 12
# Relative to the size of the terms: what is surely not 0, and what is.
_CLEAR, _TIE = 1e-6, 1e-11


@lru_cache(maxsize=1 << 12)
def _terms(expr: Expr) -> list[Formula]:
    return [compiled(at_point(term, {})) for term in (expr.args if expr.op == "add" else (expr,))]


def _sign(model: Model, expr: Expr, bound: Bound) -> Signs:
    values = [term(model, bound) for term in _terms(expr)]
    total, size = sum(values), sum(map(abs, values))
    if abs(total) > _CLEAR * (size + 1e-2):
        return GT if total > 0 else LT
    return EQ if abs(total) <= _TIE * size else EQ | NE


class Models:
    """There are none where a model cannot be relied on: a `for all` over the reals is only tried at a few places."""

    def __init__(self, claim: Claim) -> None:
        self.claim, self._given = claim, set(domain_of(claim).hypotheses)
        self._refuted: dict[Goal, bool] = {}

    @cached_property
    def models(self) -> list[Model]:
        with suppress(Rejected, ArithmeticError):
            hunt = FiniteHunt(problem := Problem(self.claim))
            parts = [node for each in (*problem.conditions, *problem.relations) for node in subterms(each)]
            if not any(node.op == "image" or (node.op == "forall" and node.data.kind == "real") for node in parts):
                small = (m for m in hunt.models(WORK, count(1)) if max(m.shape.sizes.values(), default=0) <= LONGEST)
                return list(islice((m for m in small if hunt.descend(m, lambda _: -1.0, patience=1) < 0), MODELS))
        return []

    def refute(self, goal: Goal) -> bool:
        if goal not in self._refuted:
            self._refuted[goal] = False
            with suppress(Rejected):
                self._refuted[goal] = goal.expr.op not in STATEMENTS and not goal.converges and self._fails(goal)
        return self._refuted[goal]

    def _fails(self, goal: Goal) -> bool:
        scope, expr, signs, _ = goal
        added = [h for h in scope.hypotheses if h not in self._given and h.expr.op not in STATEMENTS]
        used = expr.free.union(*(h.expr.free for h in added))
        for model in self.models:
            new = [each for each in scope.variables if each.name in used and each.name not in model.problem.declared]
            if any(each.kind == "real" for each in new):
                return False
            model.work = 0
            try:
                for bound in islice(_places(model, new, added, {}), MOST_PLACES):
                    if not _sign(model, expr, bound) & (signs | EQ):
                        return True
            except (ArithmeticError, KeyError):
                continue
            finally:
                Work.done += 3 + model.work // 20
        return False


def _places(model: Model, new: Sequence[Variable], added: Sequence[Hypothesis], bound: Bound) -> Iterator[Bound]:
    """Values for the indices and outcomes that the proof has brought in, at which its assumptions hold."""
    waiting = {each.name for each in new}
    ready = [h for h in added if waiting.isdisjoint(h.expr.free)]
    if any((found := _sign(model, h.expr, bound)) & h.signs != found for h in ready):
        return
    if not new:
        yield bound
        return
    values = range(LONGEST + 1) if is_integer(new[0].kind) else range(1, model.shape.sizes.get(OUTCOMES, 1) + 1)
    for value in values:
        yield from _places(model, new[1:], [h for h in added if h not in ready], {**bound, new[0].name: float(value)})
