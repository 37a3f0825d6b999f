"""A grid's points, from a claim's declarations and hypotheses alone. The same claim gives the same points."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache
from itertools import count
from random import Random

from verify.kernel.functions.table import FUNCTIONS
from verify.kernel.point.values import rational_at
from verify.kernel.term.claim import Claim, Point
from verify.kernel.term.expr import Expr, num, substitute
from verify.search.grid.ticks import Ticks, ticks_within
from verify.search.sampling.axis import Axis, parts

Values = Mapping[str, tuple[Expr, ...]]

# The work of finding one variable's ticks, in the kernel's units.
TICKS_PRICE = 30
# A variable may have no value at all for the first few values of an earlier one.
EMPTY_RANKS = 12
# The arguments whose size sets the work of evaluating an operator.
_SIZES = {"sum": (1, 2), "product": (1, 2), "coefficient": (1,)} | {name: f.sizes for name, f in FUNCTIONS.items()}


class Grid:
    """The product of the variables' ticks, which may depend on earlier variables. A miss in a stream is None."""

    def __init__(self, claim: Claim, overrides: Values, near: Values, size: int) -> None:
        self.axes = [Axis(claim, declaration) for declaration in claim.declarations]
        self.work = 0
        self._overrides, self._near, self._costly = overrides, near, _costly_variables(claim)
        is_line = sum(axis.name not in overrides for axis in self.axes) <= 1
        self._run = max(16, min(400, size * 5 // 6)) if is_line else 24
        self._ticks: dict[tuple[str | Expr | None, ...], Ticks] = {}

    def simplest(self) -> Iterator[Point]:
        """Every point, in order of the sum of its coordinates' ranks among their ticks."""
        last_met = 0
        for total in count():
            for point in self._of_rank({}, total):
                last_met = total
                yield point
            if total > last_met + EMPTY_RANKS:
                return

    def corners(self) -> Iterator[Point | None]:
        """Each variable at its ends, its thresholds and its farthest values, with the others simple."""
        for axis in self.axes:
            for rank in (0, 2):
                base = self._pick(lambda _, ticks: ticks.ranked(rank))
                for corner in () if base is None else self._ticks_of(axis, base).corners:
                    yield self._pick(lambda other, ticks: corner if other is axis else ticks.ranked(rank))

    def scattered(self) -> Iterator[Point | None]:
        """Points all over the product. A quarter of the coordinates are simple, since mistakes gather on the faces."""
        random = Random(0)
        while True:
            yield self._pick(lambda _, ticks: random.choice(ticks.values[: 3 if random.random() < 0.25 else None]))

    def _of_rank(self, earlier: Point, total: int) -> Iterator[Point]:
        if not (axes := self.axes[len(earlier) :]):
            yield from [earlier] if total == 0 else []
            return
        values = self._ticks_of(axes[0], earlier).values
        for rank in range(total if len(axes) == 1 else 0, min(total + 1, len(values))):
            yield from self._of_rank({**earlier, axes[0].name: _constant(values[rank], earlier)}, total - rank)

    def _pick(self, choose: Callable[[Axis, Ticks], Expr]) -> Point | None:
        point: dict[str, Expr] = {}
        for axis in self.axes:
            if not (ticks := self._ticks_of(axis, point)).values:
                return None
            point[axis.name] = _constant(choose(axis, ticks), point)
        return point

    def _ticks_of(self, axis: Axis, point: Point) -> Ticks:
        if axis.name in self._overrides:
            return Ticks(self._overrides[axis.name])
        if (key := (axis.name, *map(point.get, axis.follows))) not in self._ticks:
            self.work += TICKS_PRICE
            costly, near = axis.name in self._costly, self._near.get(axis.name, ())
            earlier = tuple((name, point[name]) for name in axis.follows)
            self._ticks[key] = ticks_within(axis.kind, axis.bounds, earlier, self._run, costly, near)
        return self._ticks[key]


def _constant(value: Expr, earlier: Point) -> Expr:
    return value if value.op == "num" else _folded(value, *[(name, earlier[name]) for name in value.free])


@lru_cache(maxsize=1 << 14)
def _folded(tick: Expr, *earlier: tuple[str, Expr]) -> Expr:
    """The tick at these values of the earlier variables: as a fraction, if that is a short one."""
    value = rational_at(tick, point := dict(earlier))
    return num(value) if value is not None and value.height_bits() <= 80 else substitute(tick, point)


def _costly_variables(claim: Claim) -> frozenset[str]:
    """Those whose size is the length of a sum, a Hermite index or the like. A logarithm makes any size affordable."""

    def exposed(node: Expr) -> frozenset[str]:
        if node.op == "ln" or not node.free:
            return frozenset()
        return node.free & frozenset[str]().union(*map(exposed, node.args)) if node.args else node.free

    sizes = {node.args[i] for node in parts(claim.conditions + claim.relations) for i in _SIZES.get(node.op, ())}
    return frozenset[str]().union(*map(exposed, sizes))
