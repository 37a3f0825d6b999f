"""How large the constant of an O must be at a point."""

from __future__ import annotations

import math

from verify.kernel.term.core import add, div, mul, neg, put, sub
from verify.kernel.term.expr import ONE, ZERO, Expr, num
from verify.search.engine.shapes import written_terms
from verify.search.finite.floats import Unsure, World, holds, precisely
from verify.search.finite.problem import FiniteProblem


def excess_and_size(relation: Expr, constant: str) -> tuple[Expr, Expr]:
    """The comparison, written as excess <= constant * size."""
    slack = sub(*relation.args) if relation.data[0] == ">" else sub(*reversed(relation.args))
    terms = [mul(num(weight), term) for term, weight in written_terms(slack).items()]
    size = add(*(put(term, constant, ONE) for term in terms if constant in term.free))
    return add(*(neg(term) for term in terms if constant not in term.free)), size


class Ratio:
    """It is infinite where no constant will do. A claim with no constant is taken to have 0 for its size."""

    def __init__(self, problem: FiniteProblem) -> None:
        constant = problem.claim.constant or ""
        self.parts = [(*excess_and_size(each, constant), each.data) for each in problem.relations if each.op == "is"]

    def __call__(self, world: World) -> float:
        return max((self._of(world, *part) for part in self.parts), default=0.0)

    def _of(self, world: World, excess: Expr, size: Expr, symbol: str) -> float:
        if size is not ZERO and precisely(size, world, sign=True) > 0:
            if not math.isfinite(ratio := precisely(div(excess, size), world)):
                raise Unsure
            return max(ratio, 0.0)
        side = precisely(sub(excess, size), world, sign=True)
        return 0.0 if holds(side, symbol.replace(">", "<"), 0) else math.inf
