"""Tries a claim at a few points in floats, and asks the search and the kernel only then."""

from __future__ import annotations

from contextlib import suppress
from functools import lru_cache
from random import Random

from verify.kernel.functions.claims import core_term
from verify.kernel.functions.coordinates import DIMENSION
from verify.kernel.functions.numbers import NoValue
from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.points import OUTCOMES, at_point
from verify.kernel.judge.verdict import Failure, Verdict, judge
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import Expr, nodes
from verify.search.finite.floats import compiled, holds
from verify.search.finite.hunt import FiniteHunt
from verify.search.finite.model import Cell, Model, Shape
from verify.search.finite.problem import FiniteProblem
from verify.search.prover import find_proof
from verify.search.settle import settle
from verify.search.stuck import Stuck

_SIZES = (0.5, 2.0, 0.25, 3.0, 0.75, 1.5, 0.2, 5.0, 0.1, 0.4, 1.25, 0.9, 2.5, 0.6, 4.0, 0.3)
_EXTREMES = (0.01, 0.05, 0.98, 10.0, 30.0, 1.05)
_SHARES = (0.5, 0.25, 0.75, 0.1, 0.9, 0.4, 0.6, 0.2, 0.3, 0.98, 0.02)
_LENGTHS = (2, 3, 1, 4, 2, 3, 5)
_POINTS, _TRIES, _WORK = 16, 48, 60_000
# The wildness of a model with the plainest values, which events need in order to happen.
_TYING = 0.1


class _Generic(Model):
    """Its values are short fractions, but seldom 0, 1 or equal, at which a false identity may hold."""

    def draw(self, cell: Cell) -> float:
        low, high = (round(end, 8) for end in self.span(cell))
        for _ in range(0 if cell[0] in self.shape.sizes or self.wildness == _TYING else 6):
            x = self.random.choice(_EXTREMES if self.random.random() < self.wildness else _SIZES)
            if high - low < 1e9:
                x = low + (high - low) * self.random.choice(_SHARES)
            else:
                x = low + x if low > -1e9 else high - x if high < 1e9 else x * self.random.choice((1, -1))
            if self.allows(cell, x := round(x + 0.5, 0) if self.is_whole(cell) else round(x, 6)):
                return x
        return super().draw(cell)


class FloatTrial(FiniteHunt):
    """`values` are the two sides at each of `points`, which meet the claim's hypotheses."""

    def __init__(self, claim: Claim) -> None:
        super().__init__(FiniteProblem(claim))
        self.claim, self.points, self.values = claim, list[Model](), list[tuple[float, float]]()
        left, right = map(self._core, claim.relations[0][::2])
        random, work = Random(0), 0
        has_event = any(node.op == "if" for side in (left, right) for node in nodes(side))
        for turn in range(_TRIES if claim.declarations else 1):
            sizes = {
                name: _LENGTHS[(turn + at * (turn // 2)) % 7] for at, name in enumerate(sorted(self.problem.sizes))
            }
            sizes |= {name: 2 + turn % 2 for name in (DIMENSION.name, OUTCOMES) if name in sizes}
            model = _Generic(
                self.problem,
                Shape(sizes, {}, {}, -1, 0, False),
                random,
                _TYING if has_event and turn % 2 else 0.3 * (turn > 5),
            )
            with suppress(ArithmeticError, NoValue, ValueError):
                sides = None if model.repair() else (compiled(left)(model, {}), compiled(right)(model, {}))
                if sides and abs(sides[0]) + abs(sides[1]) < 1e100:
                    self.points.append(model)
                    self.values.append(sides)
            work += model.work
            if len(self.points) == _POINTS * (1 + 2 * has_event) or work > _WORK:
                break
        symbol = claim.relations[0].symbol
        self.failing = [at for at, (a, b) in enumerate(self.values) if not _holds(a, symbol, b)]

    @property
    def holds(self) -> bool:
        return bool(self.points) and not self.failing

    def _core(self, term: Expr) -> Expr:
        return at_point(core_term(self.claim, term), {})

    def fits(self, relation: Relation) -> list[tuple[float, float]] | None:
        """The sides of another relation at the points, if it holds at them all."""
        values = []
        with suppress(ArithmeticError, NoValue, ValueError, Rejected, KeyError):
            left, right = (compiled(self._core(side)) for side in relation[::2])
            for at in dict.fromkeys((*self.failing, *range(len(self.points)))):
                values.append(sides := (left(self.points[at], {}), right(self.points[at], {})))
                if not _holds(sides[0], relation.symbol, sides[1]):
                    return None
            return values
        return None

    def _exactly(self, places: list[int], fails: bool) -> Certificate | None:
        for at in places[:3]:
            with suppress(NoValue):
                if found := self._ask_kernel(self.points[at], fails):
                    return found
        return None

    def failure(self) -> Failure | None:
        """An exact point at which the kernel finds that the claim fails."""
        if (found := self._exactly(self.failing, True)) is None or found.kind != "counterexample":
            return None
        return judge(self.claim, found).failure

    def is_proved(self, effort: float) -> bool:
        if not self.claim.declarations:
            found = settle(self.claim, effort=effort)
        elif isinstance(proof := find_proof(self.claim, effort=effort), Stuck):
            return False
        elif inside := self.domain_point(20_000) or self._exactly(list(range(len(self.points))), False):
            found = inside._replace(proof=proof)
        else:
            return False
        with suppress(Rejected):
            return isinstance(found, Certificate) and judge(self.claim, found).verdict is Verdict.PROVED
        return False


def _holds(left: float, symbol: str, right: float) -> bool:
    """A strict inequality may hold by less than a float shows."""
    return holds(left, symbol[0] + "=" if symbol != "=" else symbol, right)


@lru_cache(maxsize=64)
def trial(claim: Claim) -> FloatTrial:
    return FloatTrial(claim)
