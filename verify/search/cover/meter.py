"""What the moves of branch and bound share: evaluation that counts its work, and the test for giving up."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from math import inf
from typing import Any, NamedTuple

from flint import arb, arb_series, ctx

from verify.kernel.functions.analytic import NotSmooth
from verify.kernel.functions.table import FUNCTIONS
from verify.kernel.ranges.cover import Cell, Step
from verify.kernel.ranges.enclose import Box, enclose
from verify.kernel.ranges.interval import WHOLE, Interval
from verify.kernel.ranges.series import taylor_coefficients
from verify.kernel.ranges.slope import slope
from verify.kernel.term.expr import Expr, nodes

# What a node costs beside an addition, roughly.
_COSTS = {"var": 0, "sum": 100, "product": 100} | {name: function.cost for name, function in FUNCTIONS.items()}
# A box in a form that can be hashed: each name with its ends as mantissa and exponent, or None where there is none.
Ends = tuple[tuple[Any, ...], ...]


class CellStep(NamedTuple):
    """Steps of a cover, the cells that they leave, and the lowest value seen there."""

    steps: tuple[Step, ...]
    cells: Sequence[Cell] = ()
    urgency: float = -inf


class Hopeless(Exception):
    """The search stops at this box."""

    def __init__(self, box: Box) -> None:
        self.box = box


@lru_cache(maxsize=1 << 10)
def cost(expr: Expr) -> float:
    """The work of one enclosure at low precision."""
    return 0.4 + 0.15 * sum(_COSTS.get(node.op, len(node.args) - 1 or 1) for node in nodes(expr) if node.free)


def at(box: Box, point: Mapping[str, arb]) -> dict[str, Interval]:
    return {**box, **{name: Interval(value, value) for name, value in point.items()}}


def ends_of(box: Box) -> Ends:
    return tuple((name, *(x.man_exp() if x.is_finite() else None for x in span.ends)) for name, span in box.items())


class Meter:
    """One search's work so far, and the values that neighbouring cells and sibling cases would compute again."""

    def __init__(self) -> None:
        self.work = 0.0
        self.rate: float = 1 + ctx.prec * ctx.prec / 4_000_000 + ctx.prec / 2000
        self.order: int = min(12 + ctx.prec // 8, 40)
        self._samples: dict[tuple[object, ...], Interval] = {}
        self._series: dict[tuple[object, ...], dict[Expr, arb_series]] = {}

    def charge(self, expr: Expr, enclosures: float) -> None:
        self.work += self.rate * cost(expr) * enclosures

    def enclose(self, expr: Expr, box: Box, done: dict[Expr, Interval] | None = None) -> Interval:
        self.charge(expr, 1)
        return enclose(expr, box, done)

    def slopes(self, expr: Expr, names: Sequence[str], box: Box, done: dict[Expr, Interval]) -> dict[str, Interval]:
        """The slope in each of these variables that has one."""
        self.charge(expr, 1 + len(names) / 3)
        found = {}
        for name in names:
            with suppress(NotSmooth):
                found[name] = slope(expr, name, box, done)
        return found

    def series(self, expr: Expr, name: str, box: Box) -> list[arb]:
        if len(self._series) > 1000:
            self._series.clear()
        known = self._series.setdefault((name, ends_of(box)), {})
        self.charge(expr, 1 if known else 1 + self.order / 12)
        self.work += 4 * self.rate
        return taylor_coefficients(expr, name, box, self.order, known)

    def sample(self, cell: Cell, live: Sequence[int], point: Mapping[str, arb]) -> Interval:
        """The value at a point. The search ends here if no cell around the point could be accepted.

        At a hole or a pole it is WHOLE, since cells may still end there.
        """
        box = at(cell.box, point)
        key = (cell.expr, ends_of(box))
        if (value := self._samples.get(key)) is None:
            done: dict[Expr, Interval] = {}
            value = self.enclose(cell.expr, box, done)
            value = self._samples[key] = WHOLE if any(part is WHOLE for part in done.values()) else value
        if cell.accepts(value) or not (value.is_bounded() or value.hi < 0):
            return value
        if any(name in cell.integers and not place.is_integer() for name, place in point.items()):
            return value
        if all(self.enclose(cell.hypotheses[index], box).hi >= 0 for index in live):
            raise Hopeless(box)
        return value
