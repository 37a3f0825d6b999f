"""Small finite models of a claim's hypotheses. A goal that fails in one of them is not worth a search."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from copy import copy
from functools import cached_property, lru_cache, partial
from itertools import count, islice

from verify.kernel.algebra.context import Hypothesis
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import EQ, GT, LT
from verify.kernel.judge.checker import domain_of
from verify.kernel.judge.points import OUTCOMES, at_point
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import STATEMENTS, Expr, Variable, is_integer
from verify.search.engine.shapes import subterms
from verify.search.finite.floats import Bound, Formula, compiled
from verify.search.finite.hunt import FiniteHunt
from verify.search.finite.model import Model
from verify.search.finite.problem import FiniteProblem
from verify.search.work import Work

MODELS, WORK, LONGEST = 10, 60_000, 6
DESCENTS, DESCENT_WORK, MOST_PLACES = 3, 6000, 12
# Relative to the size of the terms: what is surely not 0, and what is.
_CLEAR, _TIE = 1e-6, 1e-11


@lru_cache(maxsize=1 << 12)
def _terms(expr: Expr) -> list[Formula]:
    return [compiled(at_point(term, {})) for term in (expr.args if expr.op == "add" else (expr,))]


def _relative(model: Model, expr: Expr, bound: Bound) -> float:
    """The value, in proportion to the size of its terms."""
    values = [term(model, bound) for term in _terms(expr)]
    return sum(values) / (sum(map(abs, values)) + 1e-3)


def _holds(model: Model, hypothesis: Hypothesis, bound: Bound) -> bool:
    value = _relative(model, hypothesis.expr, bound)
    return bool(hypothesis.signs & (GT if value > _CLEAR else LT if value < -_CLEAR else EQ * (abs(value) < _TIE)))


def _margin(goal: Goal, new: Sequence[Variable], added: Sequence[Hypothesis], model: Model) -> float:
    """Negative if the goal clearly fails. A tie counts as far from that, since most ties lead nowhere."""
    least = 2.0
    with suppress(ArithmeticError, KeyError):
        for bound in islice(_places(model, new, added, {}), MOST_PLACES):
            value = _relative(model, goal.expr, bound)
            if abs(value) > _CLEAR:
                least = min(least, abs(value) if goal.signs & (GT if value > 0 else LT) else -1.0)
    return least


class Models:
    """There are none where a model cannot be relied on: a `for all` over the reals is only tried at a few places."""

    def __init__(self, claim: Claim) -> None:
        self._given = set(domain_of(claim).hypotheses)
        self._hunt = FiniteHunt(FiniteProblem(claim))
        self._refuted: dict[Goal, bool] = {}

    @cached_property
    def _models(self) -> list[Model]:
        hunt = self._hunt
        parts = [node for each in (*hunt.problem.conditions, *hunt.problem.relations) for node in subterms(each)]
        if any(node.op == "image" or (node.op == "forall" and node.data.kind == "real") for node in parts):
            return []
        small = (each for each in hunt.models(WORK, count(1)) if max(each.shape.sizes.values(), default=0) <= LONGEST)
        return list(islice((each for each in small if hunt.descend(each, lambda _: -1.0, patience=1) < 0), MODELS))

    def refute(self, goal: Goal, is_thorough: bool) -> bool:
        """A thorough look also moves some models toward a failure, and keeps them there."""
        if goal.expr.op in STATEMENTS or goal.converges:
            return False
        if goal not in self._refuted:
            self._refuted[goal] = False
            with suppress(Rejected, ArithmeticError):
                self._refuted[goal] = self._fails(goal, is_thorough)
        return self._refuted[goal]

    def _fails(self, goal: Goal, is_thorough: bool) -> bool:
        added = [h for h in goal.scope.hypotheses if h not in self._given and h.expr.op not in STATEMENTS]
        used = goal.expr.free.union(*(h.expr.free for h in added)) - self._hunt.problem.declared.keys()
        new = [each for each in goal.scope.variables if each.name in used]
        if any(each.kind == "real" for each in new):
            return False
        margin, ranked = partial(_margin, goal, new, added), []
        for model in reversed(self._models):
            model.work = 0
            ranked.append((margin(model), model))
            Work.done += 3 + model.work // 20
            if ranked[-1][0] < 0:
                return True
        for _, model in sorted(ranked, key=lambda pair: pair[0])[: DESCENTS * is_thorough]:
            self._hunt.allow(DESCENT_WORK)
            Work.done += DESCENT_WORK // 30
            moved = copy(model)
            moved.cells = dict(model.cells)
            if self._hunt.descend(moved, margin, patience=3) < 0:
                self._models.append(moved)
                return True
        return False


def _places(model: Model, new: Sequence[Variable], added: Sequence[Hypothesis], bound: Bound) -> Iterator[Bound]:
    """Values for the indices and outcomes that the proof has brought in, at which its assumptions hold."""
    waiting = {each.name for each in new}
    ready = [h for h in added if waiting.isdisjoint(h.expr.free)]
    if not all(_holds(model, each, bound) for each in ready):
        return
    if not new:
        yield bound
        return
    values = range(LONGEST + 1) if is_integer(new[0].kind) else range(1, model.shape.sizes.get(OUTCOMES, 1) + 1)
    for value in values:
        yield from _places(model, new[1:], [h for h in added if h not in ready], {**bound, new[0].name: float(value)})
