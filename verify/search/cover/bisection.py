"""Branch and bound: finds the covers that kernel.ranges.cover checks.

The cell with the lowest sampled value goes first. The order costs a true claim nothing, and it takes a hopeless one
straight to a point that no cover can hold.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

from flint import arb, ctx

from verify.kernel.ranges import cover
from verify.kernel.ranges.cover import Cell, Cover, Step
from verify.kernel.ranges.enclose import Box
from verify.kernel.ranges.interval import INF, Interval
from verify.kernel.term.expr import Expr
from verify.search.cover.boxes import bound_or_split, move_to_face
from verify.search.cover.lines import bound_or_split_line
from verify.search.cover.meter import CellStep, Ends, Hopeless, Meter, cost, ends_of


class CoverResult(NamedTuple):
    """`work` counts about 10 microseconds a unit. `stuck` is where a search without a cover stopped."""

    cover: Cover | None
    work: int
    stuck: Box | None = None


def find_cover(
    expr: Expr, strict: bool, hypotheses: Sequence[Expr], box: Box, integers: frozenset[str], limit: int
) -> CoverResult:
    """A cover for `check_cover` with the same arguments and precision, or the place where the search stopped."""
    return _search(expr, strict, tuple(hypotheses), ends_of(box), integers, limit, ctx.prec)


@lru_cache(maxsize=64)
def _search(
    expr: Expr, strict: bool, hypotheses: Sequence[Expr], ends: Ends, integers: frozenset[str], limit: int, _bits: int
) -> CoverResult:
    """Goals that differ only in facts which no cover reads ask the same question. `_bits` is a part of it."""
    box = {name: Interval(-INF if lo is None else arb(lo), INF if hi is None else arb(hi)) for name, lo, hi in ends}
    meter = Meter()
    cells = cover.first_cells(expr, strict, hypotheses, box, integers)
    queue = [(-inf, 0)] if cells else []
    moves: dict[int, tuple[tuple[Step, ...], range]] = {}
    while queue:
        index = -heappop(queue)[1]
        try:
            if meter.work > limit:
                raise Hopeless(cells[index].box)
            move = _advance(meter, cells[index])
        except Hopeless as stop:
            return CoverResult(None, int(meter.work) + 1, stop.box)
        children = range(len(cells), len(cells) + len(move.cells))
        moves[index] = move.steps, children
        for child, cell in zip(children, move.cells):
            cells.append(cell)
            bounded = all(cell.box[name].is_bounded() for name in cell.expr.free)
            heappush(queue, (move.urgency if bounded else -inf, -child))
    steps: list[Step] = []
    pending = [0] if cells else []
    while pending:
        made, children = moves[pending.pop()]
        steps += made
        pending += reversed(children)
    return CoverResult(tuple(steps), int(meter.work) + 1)


def _advance(meter: Meter, cell: Cell) -> CellStep:
    """The cheapest move that makes progress on the cell."""
    meter.work += 2
    done: dict[Expr, Interval] = {}
    if cell.accepts(meter.enclose(cell.expr, cell.box, done)):
        return CellStep((("range",),))
    live = []
    for index, hypothesis in enumerate(cell.hypotheses):
        value = meter.enclose(hypothesis, cell.box, done)
        if value.hi < 0:
            return CellStep((("outside", index), ("range",)))
        if value.lo < 0:
            live.append(index)
    for node in cover.piecewise_nodes(cell.expr):
        if node.op != "floor" or done[node].small_integer(1 << 64) is not None:
            meter.work += 2 * cost(cell.expr)
            return CellStep((("cases", node),), cover.cases(cell, node))
    constrained = frozenset[str]().union(*(cell.hypotheses[index].free for index in live))
    names = [name for name in sorted(cell.expr.free | constrained) if not cell.box[name].is_point()]
    if not names:
        raise Hopeless(cell.box)
    slopes = meter.slopes(cell.expr, names, cell.box, done)
    if move := move_to_face(meter, cell, slopes, constrained, done):
        return move
    if len(names) == 1:
        return bound_or_split_line(meter, cell, names[0], live)
    return bound_or_split(meter, cell, names, slopes, live, done)
