"""A finite model in floats: numbers, tables and formulas' parameters, each in a cell that is filled when first read."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any, NamedTuple

from verify.kernel.judge.points import OUTCOMES, WEIGHT
from verify.kernel.term.expr import Expr, is_integer
from verify.search.finite.floats import Instance, Undefined, Unsure, World, compiled, holds, instances
from verify.search.finite.formulas import CONSTANT, PARAMETERS, PLACE, POSITIVE
from verify.search.finite.problem import FiniteProblem

# A name and its arguments; or a symbol's name, a parameter of its formula, and the hidden arguments.
Cell = tuple[Any, ...]

_PLAIN = (0.0, 1.0, -1.0, 2.0, 0.5, -2.0, -0.5, 3.0, 4.0, 0.25)
_COMMON = (0.0, 0.0, 1.0, 1.0, 1.0, -1.0, *_PLAIN)
_RARE = (*_PLAIN, -3.0, -4.0, 1.5, 0.75, 1 / 3, 5.0, 8.0, 10.0, -10.0, 0.1, 0.01, 30.0, 100.0, 1000.0)
_SHARES = (0.5, 0.0, 1.0, 0.25, 0.75, 0.5, 0.0, 1.0, 0.1, 0.9, 1 / 3, 0.01, 0.99)
_PASSES, _MOST_REPAIRS = 3, 12


class Shape(NamedTuple):
    """What a search keeps fixed. A symbol with no formula is a table; one with a formula has a table up to `window`.

    The outcomes are those of so many `coins`, if there are any, and each independent variable looks at one of them.
    A symbol in `primitives` is the derivative of another. Tables with two indices may start as diagonal ones.
    """

    sizes: dict[str, int]
    formulas: dict[str, Expr]
    primitives: dict[str, str]
    window: int
    coins: int
    is_diagonal: bool


def fraction(x: float, most: int = 10**5) -> Fraction | None:
    """The short fraction that the float stands for."""
    if 0 < abs(x) < 1e-3:
        return 1 / inverse if abs(x) > 1e-15 and (inverse := fraction(1 / x, most)) else None
    near = Fraction(x).limit_denominator(most)
    return near if abs(near - x) <= 1e-13 * abs(x) else None


class Model(World):
    """With `wildness` 0 each new cell gets the plainest value in its range."""

    def __init__(self, problem: FiniteProblem, shape: Shape, random: Random, wildness: float) -> None:
        self.problem, self.shape, self.random, self.wildness = problem, shape, random, wildness
        self.cells: dict[Cell, float] = {}
        self.read: dict[Cell, None] = {}
        self.pinned: dict[str, float] = {}
        # For each condition, the cells that it read when it was last met.
        self._met: dict[Expr, dict[Cell, float]] = {}
        self.masks: dict[Cell, int] = {}
        self.conditions = problem.conditions + [each for each in problem.ranges if each.free & shape.formulas.keys()]

    def value(self, name: str, arguments: tuple[float, ...] = ()) -> float:
        if name == WEIGHT.name:
            return math.prod(part / (part + rest) for part, rest in self.odds(int(arguments[0])))
        if not arguments:
            return self._cell((name,))
        count = self.problem.symbols[name].written
        written = tuple([round(x, 12) if x % 1 else x for x in arguments[:count]])
        hidden, formula = arguments[count:], self.shape.formulas.get(name)
        is_listed = formula is None or self.is_in_window(name, written)
        if name in self.problem.independent:
            hidden = (*hidden[:-1], self.face((name, *written), int(hidden[-1])) if is_listed else 1.0)
        if formula is None or is_listed:
            return self._cell((name, *written, *hidden))
        self.work += 10
        owner = self.shape.primitives.get(name, name)
        bound = {each: self._cell((owner, each, *hidden)) for each in sorted(formula.free & PARAMETERS)}
        for place, x in enumerate(arguments):
            bound[f"#{place}"] = x
            if place < count and PLACE in formula.free:
                bound[PLACE] = bound[PLACE] + x * self._cell((name, f"#{place}")) if place else x
        return compiled(formula)(self, bound)

    def is_in_window(self, name: str, written: tuple[float, ...]) -> bool:
        return name not in self.problem.on_reals and all(0 <= x <= self.shape.window and not x % 1 for x in written)

    def odds(self, outcome: int) -> Iterator[tuple[float, float]]:
        """The outcome's chance is the product of part/(part + rest) over these pairs."""
        if not self.shape.coins:
            weights = [self._cell((WEIGHT.name, j + 1)) for j in range(self.shape.sizes[OUTCOMES])]
            yield weights[outcome - 1], sum(weights) - weights[outcome - 1]
        for coin in range(self.shape.coins):
            bias = self._cell((WEIGHT.name, coin))
            yield (bias, 1.0) if (outcome - 1) >> coin & 1 else (1.0, bias)

    def face(self, member: Cell, outcome: int) -> float:
        """Which of its two values an independent variable takes. Once the coins are given out, the rest are constant.

        But where independence is assumed in several groups, one more variable takes the parity of two coins.
        """
        if member not in self.masks:
            count, coins = len(self.masks), self.shape.coins
            is_parity = count == coins >= 2 and len(self.problem.independence) > 1
            self.masks[member] = 1 << count if count < coins else 3 * is_parity
        return 1.0 + ((outcome - 1) & self.masks[member]).bit_count() % 2

    def landmarks(self) -> Iterable[float]:
        return list(dict.fromkeys(self.cells.values()))[:6]

    def _cell(self, cell: Cell) -> float:
        self.read[cell] = None
        if (value := self.cells.get(cell)) is None:
            value = self.cells[cell] = self.draw(cell)
        return value

    def is_whole(self, cell: Cell) -> bool:
        return is_integer(self.problem.declared[cell[0]].kind)

    def span(self, cell: Cell) -> tuple[float, float]:
        """The closed range of the cell. An open end is moved a little inwards."""
        if cell[0] in self.pinned:
            return self.pinned[cell[0]], self.pinned[cell[0]]
        if cell[1:] and isinstance(cell[1], str) and self.shape.formulas[cell[0]] is not CONSTANT:
            return 1e-9 if cell[1] == POSITIVE else -math.inf, math.inf
        _, _, lower, upper, lower_open, upper_open, *_ = self.problem.declared[cell[0]]
        low = -math.inf if lower is None else compiled(lower)(self, {}) + 1e-9 * lower_open
        return low, math.inf if upper is None else compiled(upper)(self, {}) - 1e-9 * upper_open

    def allows(self, cell: Cell, x: float) -> bool:
        (low, high), kind = self.span(cell), self.problem.declared[cell[0]].kind
        is_of_kind = not is_integer(kind) or (not x % 1 if kind == "integer" else x % 2 == (kind == "odd"))
        return low <= x <= high and is_of_kind and abs(x) < 1e100

    def plain_values(self, cell: Cell) -> list[float]:
        low, high = (round(end, 8) for end in self.span(cell))
        near = (low, low + 1, high, high - 1, (low + high) / 2)
        whole = (round(x, 0) + step for x in near for step in (0, 1, -1))
        return [x for x in (*_PLAIN, *whole, *near) if self.allows(cell, x)]

    def draw(self, cell: Cell) -> float:
        self.work += 30
        low, high = (round(end, 8) for end in self.span(cell))
        if (size := self.shape.sizes.get(cell[0])) is not None:
            first = max(size, round(low, 0) + size // 3) if low > 1 else size
            return next((x for x in (first + 0.0, first + 1.0) if self.allows(cell, x)), self._plainest(cell))
        is_entry = self.shape.is_diagonal and len(cell) > 2 and cell not in self.cells
        if is_entry and self.allows(cell, x := float(cell[-1] == cell[-2])):
            return x
        for _ in range(8 if self.wildness else 0):
            is_rare = self.random.random() < self.wildness
            x = self.random.choice(_RARE if is_rare else _COMMON)
            if high - low < math.inf:
                x = low + (high - low) * self.random.choice(_SHARES[: None if is_rare else 5])
            elif not low <= x <= high:
                x = low + abs(x) if x < low else high - abs(x)
            if self.allows(cell, x := round(x, 0) if self.is_whole(cell) else x):
                return x
        return self._plainest(cell)

    def _plainest(self, cell: Cell) -> float:
        return next(iter(self.plain_values(cell)), 0.0)

    def instances(self) -> Iterator[Instance]:
        return (each for statement in self.conditions for each in instances(statement, self, {}))

    def repair(self) -> float:
        """Goes through the conditions, and solves each broken one for a cell. Returns how badly they still fail."""
        repairs = _MOST_REPAIRS + 2 * len(self.cells) + 4 * sum(self.shape.sizes.values())
        for turn in range(_PASSES):
            for cell, x in list(self.cells.items()):
                if self.problem.declared[cell[0]].ends and not self.allows(cell, x):
                    self.cells[cell] = self.draw(cell)
            earlier: dict[Cell, None] = {}
            violation, before = 0.0, repairs
            for statement in self.conditions:
                self.read, untouched = {}, (violation, repairs)
                if (met := self._met.get(statement)) is not None and met.items() <= self.cells.items():
                    earlier |= dict.fromkeys(met)
                    continue
                own: dict[Cell, None] = {}
                for instance in instances(statement, self, {}):
                    if not instance.is_met(self):
                        repairs -= (may_repair := turn < _PASSES - 1 and repairs > 0 and violation < 1)
                        if not (may_repair and self._solve(instance, earlier)):
                            violation += 0.5 + self._distance(instance, relative=True)
                            if violation > 4:
                                return violation
                    own |= self.read
                    earlier |= self.read
                    self.read = {}
                if (violation, repairs) == untouched:
                    self._met[statement] = {cell: self.cells[cell] for cell in own | self.read}
            self.read.update(earlier)
            if violation or repairs == before:
                break
        return violation

    def _distance(self, instance: Instance, relative: bool = False) -> float:
        try:
            left, right = instance.sides(self)
        except (Undefined, OverflowError):
            return 1.0 if relative else math.inf
        return abs(left - right) / (abs(left) + abs(right) + 1 if relative else 1)

    def _solve(self, instance: Instance, earlier: dict[Cell, None]) -> bool:
        """Cells that no earlier condition has read go first, so a recurrence is solved forward. Sizes go last."""
        self.read = {}
        best = self._distance(instance)
        cells = [cell for cell in self.read if cell[0] != OUTCOMES]
        if self.wildness:
            self.random.shuffle(cells)
        cells.sort(key=lambda cell: (cell[0] in self.problem.sizes, cell[0] == WEIGHT.name, cell in earlier))
        irrational = []
        for cell in cells[:8]:
            kept = self.cells[cell]
            with suppress(ArithmeticError):
                for x in self._solutions(instance, cell):
                    if self.allows(cell, x):
                        self.cells[cell] = x
                        if instance.is_met(self):
                            if fraction(x) is not None:
                                return True
                            irrational += [(cell, x)] * (cell[0] not in (WEIGHT.name, *self.problem.independent))
                        elif not irrational and cell[0] not in self.problem.sizes and fraction(x) is not None:
                            best, kept = min((best, kept), (self._distance(instance), x), key=lambda each: each[0])
            self.cells[cell] = kept
        self.cells.update(irrational[:1])
        return bool(irrational) and instance.is_met(self)

    def _solutions(self, instance: Instance, cell: Cell) -> Iterator[float]:
        """Where the comparison is tight, short numbers beside that place, and a few others."""
        if (root := self._root(instance, cell)) is not None:
            if (exact := fraction(root, 1000)) is not None or instance.comparison.data == "=":
                yield root if exact is None else float(exact)
            unit = 1.0 if self.is_whole(cell) else 2.0 ** (math.frexp(root)[1] - self.random.choice((2, 2, 5)))
            yield from (unit * (round(root / unit) + step) for step in (0, 1, -1))
            yield min(max(root, self.span(cell)[0]), self.span(cell)[1]) // 0.25 * 0.25
        yield self._plainest(cell)
        yield self.draw(cell) if self.wildness else self.random.choice(_PLAIN)

    def _root(self, instance: Instance, cell: Cell) -> float | None:
        """By secants, which stay in the cell's range unless they end at once."""

        def gap(x: float) -> float:
            self.cells[cell] = x
            left, right = instance.sides(self)
            return left - right

        (low, high), x = self.span(cell), self.cells[cell]
        step = 1.0 if self.is_whole(cell) else min(max(abs(x), 1.0), high - low) / 4
        y = x + step if x + step <= high else x - step
        with suppress(Undefined, Unsure, OverflowError):
            at_x, at_y = gap(x), gap(y)
            for _ in range(14):
                if holds(at_x, "=", at_y) and abs(x - y) > 1e-6:
                    return None
                z = y - at_y * (y - x) / (at_y - at_x) if at_x != at_y else y
                if abs(z - y) <= 1e-14 * abs(y) or abs(z) < 1e-14:
                    return z if abs(z) > 1e-14 else 0.0
                if cell[0] in self.problem.sizes or not math.isfinite(z):
                    return z if abs(z) < 1e6 else None
                if not low <= z <= high:
                    if not low <= y + (y - x) / 4 <= high and abs(z - y) > 64 * abs(y - x):
                        return z
                    z = (y + 7 * min(max(z, low), high)) / 8
                x, at_x, y, at_y = y, at_y, z, gap(z)
        return None
