"""The hunt among small finite models, for a point of the domain and for a counterexample.

Each round fixes a shape, fills the cells at random, and then changes one cell at a time while the margin shrinks.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import count
from random import Random

from verify.kernel.functions.coordinates import DIMENSION
from verify.kernel.functions.derivative import derivative
from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.points import OUTCOMES, goals_at, numbers_left
from verify.kernel.point.values import claim_at
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Point
from verify.kernel.term.expr import Expr
from verify.search.finite.exact import exact_point
from verify.search.finite.floats import Undefined, holds, instances
from verify.search.finite.formulas import CONSTANT, PLACE, SMOOTH, STOCK
from verify.search.finite.goals import prove_goals
from verify.search.finite.model import Cell, Model, Shape, fraction
from verify.search.finite.problem import FiniteProblem
from verify.search.witness.hunt import witness_at

# Work is counted in evaluated nodes, which take about half a microsecond each.
_STEP, _ASKING = 60, 15_000
_MEETING = 0.02
_LENGTHS = (1, 2, 2, 3, 1, 2, 4, 3, 2, 0, 6, 3, 12, 2, 5, 40, 1, 3, 8, 200)
# A model's score is negative if it is what is sought, and above this if it does not meet the conditions.
OUTSIDE, _TIE = 1e200, 1e100
Score = Callable[[Model], float]


class FiniteHunt:
    def __init__(self, problem: FiniteProblem, may_grow: bool = False) -> None:
        """With `may_grow`, a descent changes the lengths of sums too."""
        self.problem, self.may_grow, self.random = problem, may_grow, Random(0)
        self._rounds = count()
        self._asked: set[object] = set()
        self._left = 0

    def domain_point(self, work: int) -> Certificate | None:
        """A `point` of the domain and the proof that it `meets` the conditions, in a certificate that lacks a proof."""
        for model in self.models(work, count()):
            if self.enter(model) and (found := self._ask_kernel(model, relations=False)):
                return found
        return None

    def counterexample(self, work: int) -> Certificate | None:
        """Each call goes on where the last one stopped."""
        for model in self.models(work, self._rounds):
            is_relative = self.random.random() < 0.7
            if self.descend(model, partial(margin, is_relative=is_relative)) < 0:
                rough = dict(model.cells)
                self._simplify(model)
                for cells in (model.cells, rough):
                    model.cells = cells
                    if found := self._ask_kernel(model, relations=True):
                        return found
        return None

    def allow(self, work: int) -> None:
        self._left = work

    def models(self, work: int, rounds: Iterator[int]) -> Iterator[Model]:
        self.allow(work)
        while self._left > 0:
            turn = next(rounds)
            yield Model(self.problem, self._shape(turn), self.random, turn and (0.1, 0.1, 0.6)[turn % 3])

    def _shape(self, turn: int) -> Shape:
        problem, random = self.problem, self.random
        length = _LENGTHS[turn % len(_LENGTHS)]
        sizes = {name: random.choice((length, length, min(length, 2))) for name in sorted(problem.sizes)}
        few = (1, 2, 2, 3, 2, 2, 3, 4)[turn % 8]
        if DIMENSION.name in sizes:
            sizes[DIMENSION.name] = few if problem.sizes - {DIMENSION.name} or length < 6 else min(length, 12)
        coins = min(max(length, few), 3) if problem.independence and turn else 0
        if problem.has_chance:
            sizes[OUTCOMES] = 2**coins if problem.independence else few
        is_diagonal = turn % 5 == 1 and turn > 1 and length <= 8
        if is_diagonal:
            sizes |= {name: max(length, 2) for name in sizes if name != OUTCOMES or not problem.independence}
        window = random.choice((-1, -1, 1, 2, 3)) if turn and length < 10 else -1
        is_long = length > 10 or (self.may_grow and turn % 2 == 0)
        names = [
            name for name, each in problem.symbols.items() if each.written and (is_long or name in problem.endless)
        ]
        formulas = self._formulas(names, turn, window)
        primitives = {}
        if len(pair := [name for name in names if name in problem.on_reals][:2]) == 2 and turn % 3 == 1:
            f, g = pair[:: -1 if turn % 4 == 0 else 1]
            if problem.symbols[f] == problem.symbols[g] == (1, 0):
                formulas[f], primitives[g] = random.choice(SMOOTH[: 1 + turn // 6]), f
                formulas[g] = derivative(formulas[f], PLACE)
        is_stock = all(each in STOCK for each in formulas.values())
        return Shape(sizes, formulas, primitives, window if is_stock else -1, coins, is_diagonal)

    def _formulas(self, names: list[str], turn: int, window: int) -> dict[str, Expr]:
        formulas: dict[str, Expr] = {}
        for name in self.random.sample(names, len(names)):
            # A suggestion may mention other symbols, but there must be no circle.
            is_free = turn > 0 and all(name not in each.free for each in formulas.values())
            if is_free and self.problem.suggested[name] and self.random.random() < 0.6:
                formulas[name] = self.random.choice(self.problem.suggested[name])
            elif not turn or name in self.problem.independent:
                formulas[name] = CONSTANT
            elif name in self.problem.on_reals and turn <= 4:
                formulas[name] = SMOOTH[(0, 1, 0, 4)[turn - 1]]
            elif name in self.problem.on_reals:
                formulas[name] = self.random.choice(SMOOTH[:2] if self.random.random() < 0.4 else STOCK[: 1 + turn])
            else:
                is_constant = self.random.random() < (0.7 if window > 0 else 0.3)
                formulas[name] = CONSTANT if is_constant else self.random.choice(STOCK)
        return formulas

    def enter(self, model: Model) -> bool:
        """Changes the model until it meets the conditions."""
        return self.descend(model, lambda _: -1.0) < 0

    def descend(self, model: Model, score: Score, patience: int = 5) -> float:
        """Leaves the model at the lowest score that was reached."""
        lowest, idle = self._measure(model, score), 0
        while lowest >= 0 and self._left > 0 and model.cells and idle < patience * min(len(model.cells), 12):
            before = dict(model.cells)
            with suppress(ArithmeticError):
                self._change(model)
            reached = self._measure(model, score) if model.cells != before else math.inf
            idle = 0 if reached < lowest * 0.97 else idle + 1 + model.work // 3000 + (lowest == _TIE)
            if reached <= lowest:
                lowest = reached
            else:
                model.cells = before
        return lowest

    def _measure(self, model: Model, score: Score) -> float:
        model.work = _STEP
        try:
            if violation := model.repair():
                return OUTSIDE * (1 + violation)
            reached = score(model)
            model.cells = {cell: x for cell, x in model.cells.items() if cell in model.read or not cell[1:]}
            return reached
        except ArithmeticError:
            return math.inf
        finally:
            self._left -= model.work

    def _change(self, model: Model) -> None:
        random = self.random
        still = {OUTCOMES, *model.pinned, *(() if self.may_grow else self.problem.sizes)}
        cells = [cell for cell in model.cells if cell[0] not in still]
        longest = 8 if self.problem.symbols.keys() - model.shape.formulas.keys() else 300
        if cells and random.random() < 0.15:
            name, factor = random.choice(cells)[0], random.choice((2, 4, 16, 0.5, 0.25))
            scaled = {cell: factor * model.cells[cell] for cell in cells if cell[0] == name and cell[1:]}
            model.cells |= {cell: x for cell, x in scaled.items() if model.allows(cell, x)}
            if scaled:
                return
        for cell in random.sample(cells, min(len(cells), random.choice((1, 1, 1, 2)))):
            x, way = model.cells[cell], random.randrange(8)
            if way < 3:
                x = model.draw(cell)
            elif way < 5:
                x *= random.choice((2, 0.5, -1, 2, 0.5, 8, 0.125, abs(x)))
                x = round(x, 0) if model.is_whole(cell) else x
            elif way < 7:
                step = 1 if model.is_whole(cell) else 2.0 ** (math.frexp(x)[1] - random.choice((1, 2, 3, 5)))
                x = (round(x / step) + random.choice((1, -1))) * step
            else:
                x = model.cells[random.choice(cells)]
            largest = longest if cell[0] in self.problem.sizes else 1e30
            if model.allows(cell, x) and (x == 0 or 1e-6 < abs(x) < largest):
                model.cells[cell] = x

    def _simplify(self, model: Model) -> None:
        """Gives each cell the plainest value with which the claim still fails."""
        left = self._left
        for cell in [*model.cells, *model.cells][:60]:
            if cell not in model.cells:
                continue
            before, x = dict(model.cells), model.cells[cell]
            near = [round(x * parts) / parts for parts in (1, 2, 4, 10, 100)] + [float(f"{x:.0e}")]
            for value in sorted({*model.plain_values(cell), *near}, key=_intricacy):
                if _intricacy(value) < _intricacy(x) and cell[0] != OUTCOMES and model.allows(cell, value):
                    model.cells = {**before, cell: value}
                    if self._measure(model, margin) < 0 and _in_all(model.cells) < _in_all(before):
                        break
                model.cells = before
        self._left = (left + self._left) // 2

    def _ask_kernel(self, model: Model, relations: bool) -> Certificate | None:
        self._left -= _ASKING
        with suppress(Rejected, ArithmeticError):
            point = exact_point(model)
            if (key := (relations, *point.values())) not in self._asked:
                self._asked.add(key)
                return self._certificate(point, relations)
        return None

    def _certificate(self, point: Point, relations: bool) -> Certificate | None:
        core = self.problem.core
        claim, numbers = (core, point) if self.problem.claim.is_scalar else numbers_left(core, point)
        if relations:
            found = witness_at(claim, numbers)
        else:
            found = Certificate("proof") if claim_at(claim._replace(relations=()), numbers).status == "holds" else None
        if found is None:
            return None
        goals = [] if self.problem.claim.is_scalar else goals_at(core, point)
        if (meets := prove_goals(goals, _MEETING)) is None:
            self._left -= 4 * _ASKING
            return None
        return found._replace(point=point, meets=meets if goals else None)


def margin(model: Model, is_relative: bool = True) -> float:
    """How far the relations are from failing. A tie counts as far, since most ties lead nowhere."""
    least = _TIE
    for relation in model.problem.relations:
        for instance in instances(relation, model, {}):
            try:
                left, right = instance.sides(model)
            except Undefined:
                return -1.0
            if not holds(left, instance.comparison.data, right):
                return -1.0
            if not holds(left, "=", right):
                least = min(least, abs(left - right) / (abs(left) + abs(right) if is_relative else 1))
    return least


def _intricacy(x: float) -> float:
    exact = fraction(x)
    return 60 if exact is None else math.log2(abs(exact.numerator) + 2 * exact.denominator) + (x < 0) / 4


def _in_all(cells: dict[Cell, float]) -> float:
    return sum(map(_intricacy, cells.values()))
