"""A claim's candidate points, from its declarations and hypotheses alone. The same claim gives the same points."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from itertools import count
from random import Random
from typing import NamedTuple

from verify.kernel.functions.lowering import lower
from verify.kernel.term.claim import Claim, Point
from verify.kernel.term.expr import Expr, nodes, substitute, var
from verify.search.sampling.grid_axis import Axis, End, Tick, axis, end_at, listed

Values = Mapping[str, tuple[Expr, ...]]

AXIS_PRICE = 100
# A variable may have no value at all for the first few values of an earlier one.
EMPTY_SHELLS = 12
_SIZES = {"sum": (1, 2), "product": (1, 2), "He": (0,), "polygamma": (0,), "coefficient": (1,)}
_SIZES |= {"count_indices": (0, 1), "count_support": (0, 1, 2, 3)}
_MIRROR = {"<": ">", "<=": ">=", "=": "=", ">=": "<=", ">": "<"}


class Candidate(NamedTuple):
    """`depths` has each coordinate's Tick.depth."""

    point: Point
    depths: tuple[float, ...]


def costly_variables(claim: Claim) -> frozenset[str]:
    """Those whose size is the length of a sum, a Hermite index or the like. A logarithm makes any size affordable."""

    def exposed(node: Expr) -> frozenset[str]:
        if node.op == "ln" or not node.free:
            return frozenset()
        return node.free & frozenset[str]().union(*map(exposed, node.args)) if node.args else node.free

    sides = [lower(side) for relation in (*claim.conditions, *claim.relations) for side in relation[::2]]
    sizes = {node.args[i] for side in sides for node in nodes(side) for i in _SIZES.get(node.op, ())}
    return frozenset[str]().union(*map(exposed, sizes))


class Space:
    """The product of a claim's axes. An axis may depend on the values of the variables before it."""

    def __init__(self, claim: Claim, overrides: Values, near: Values, size: int) -> None:
        self.declarations, self.overrides, self.near = claim.declarations, overrides, near
        self.names = [declaration.name for declaration in claim.declarations]
        self.costly = costly_variables(claim)
        self.run = max(16, min(400, size * 5 // 6)) if len(set(self.names) - set(overrides)) <= 1 else 24
        self.bounds = [_bounds(claim, name, self.names[:index]) for index, name in enumerate(self.names)]
        self.needs = [
            sorted(frozenset[str]().union(*[end.free for _, end in bounds], *[v.free for v in overrides.get(name, ())]))
            for name, bounds in zip(self.names, self.bounds)
        ]
        self.work = 0
        self._axes: dict[tuple[int | Expr | None, ...], Axis] = {}

    def axis(self, index: int, earlier: Point) -> Axis:
        key = (index, *[earlier.get(name) for name in self.needs[index]])
        if key not in self._axes:
            self.work += AXIS_PRICE
            self._axes[key] = self._build(index, earlier)
        return self._axes[key]

    def _build(self, index: int, earlier: Point) -> Axis:
        name, kind = self.declarations[index][:2]
        if name in self.overrides:
            return listed(substitute(value, earlier) for value in self.overrides[name])
        below: list[End] = []
        above: list[End] = []
        for symbol, bound in self.bounds[index]:
            if symbol == "=":
                return listed([substitute(bound, earlier)])
            if (end := end_at(substitute(bound, earlier), "=" not in symbol)) is not None:
                (below if ">" in symbol else above).append(end)
        low = max(below, key=lambda end: (end.size, end.is_open), default=None)
        high = min(above, key=lambda end: (end.size, not end.is_open), default=None)
        return axis(kind, low, high, self.run, name in self.costly, self.near.get(name, ()))

    def pick(self, choose: Callable[[int, Axis], int]) -> Candidate | None:
        point: dict[str, Expr] = {}
        depths = []
        for index, name in enumerate(self.names):
            values = self.axis(index, point)
            if not values.ticks:
                return None
            tick = values.ticks[min(choose(index, values), len(values.ticks) - 1)]
            point[name] = tick.make()
            depths.append(tick.depth)
        return Candidate(point, tuple(depths))

    def simplest(self) -> Iterator[Candidate | None]:
        """Every point, in order of the sum of its ranks on the axes."""
        empty = 0
        for total in count():
            empty += 1
            for candidate in self._shell({}, (), total):
                empty = 0
                yield candidate
            if empty > EMPTY_SHELLS:
                return

    def _shell(self, point: dict[str, Expr], chosen: tuple[Tick, ...], total: int) -> Iterator[Candidate]:
        index = len(chosen)
        if index == len(self.names):
            if total == 0:
                yield Candidate(point, tuple(tick.depth for tick in chosen))
            return
        ticks = self.axis(index, point).ticks
        for rank in range(total if index == len(self.names) - 1 else 0, min(total + 1, len(ticks))):
            yield from self._shell(
                {**point, self.names[index]: ticks[rank].make()}, (*chosen, ticks[rank]), total - rank
            )

    def corners(self) -> Iterator[Candidate | None]:
        """Each variable at its far values, ends and thresholds, with the others simple."""
        for index in range(len(self.names)):
            for simple in (0, 2):
                for corner in range(self._corner_count(index, simple)):
                    yield self.pick(lambda i, a: _corner(a, corner) if i == index else simple)

    def _corner_count(self, index: int, simple: int) -> int:
        base = self.pick(lambda i, a: simple)
        return 0 if base is None else len(self.axis(index, base.point).corners)

    def scattered(self) -> Iterator[Candidate | None]:
        """Points all over the product. A quarter of the coordinates are simple, since mistakes gather on the faces."""
        random = Random(0)

        def choose(_: int, values: Axis) -> int:
            length = len(values.ticks)
            if len(self.names) > 1 and random.random() < 0.25:
                length = min(length, 3)
            return int(random.random() * length)

        while True:
            yield self.pick(choose)


def _corner(values: Axis, number: int) -> int:
    return values.corners[number] if number < len(values.corners) else 0


def _bounds(claim: Claim, name: str, earlier: list[str]) -> list[tuple[str, Expr]]:
    """The conditions that compare the variable alone with earlier ones, as `name SYMBOL end`."""
    found = []
    for left, symbol, right in claim.conditions:
        for side, turned, end in ((left, symbol, right), (right, _MIRROR[symbol], left)):
            if side is var(name) and end.free <= set(earlier):
                found.append((turned, end))
    return found
