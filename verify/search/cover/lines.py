"""Moves on a cell in which one variable varies."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from flint import arb

from verify.kernel.functions.analytic import NotSmooth
from verify.kernel.ranges import cover
from verify.kernel.ranges.cover import Cell, Step
from verify.kernel.ranges.interval import Interval
from verify.search.cover.meter import CellStep, Hopeless, Meter, at
from verify.search.cover.split_points import is_narrow, lowest_point, middle, split_point, width
from verify.search.sampling.binary import to_dyadic

# A point and the expression's value there.
_Sample = tuple[arb, Interval]
# One value is low beside another if it is this many times smaller.
_LOW = 16


def bound_or_split_line(meter: Meter, cell: Cell, name: str, live: Sequence[int]) -> CellStep:
    """`live` lists the hypotheses that may fail in the cell."""
    span = cell.box[name]
    ends = [(end, meter.sample(cell, live, {name: end})) for end in span.ends if end.is_finite()]
    singular = not all(value.is_bounded() for _, value in ends)
    point = split_point(span, name in cell.integers, singular)
    if point is None:
        raise Hopeless(cell.box)
    inside = point, meter.sample(cell, live, {name: point})
    values = [value for _, value in (*ends, inside)]
    if is_narrow(span) and not singular:
        if all(map(cell.accepts, values)):
            with suppress(NotSmooth):
                if move := _expand(meter, cell, name, live, min(ends, key=lambda end: end[1].lo), inside):
                    return move
        for index in live:
            with suppress(NotSmooth):
                if steps := _exclude(meter, cell, name, index):
                    return CellStep(steps)
    return _split(cell, name, point, min(value.lo for value in values))


def _split(cell: Cell, name: str, point: arb, lowest: arb) -> CellStep:
    return CellStep((("split", name, to_dyadic(point)),), cover.split(cell, name, point), float(lowest))


def _expand(meter: Meter, cell: Cell, name: str, live: Sequence[int], end: _Sample, inside: _Sample) -> CellStep | None:
    """A Taylor form about the middle or about a low end; failing that, a cut at a deep minimum."""
    span, integer = cell.box[name], name in cell.integers
    over_cell = meter.series(cell.expr, name, cell.box)
    reach = width(span) / 2
    # Wide balls can make the series diverge, and then a low order does better.
    order = min(meter.order, meter.order // 2, 4, 2, key=lambda k: (over_cell[k].rad() * reach**k).upper())
    if not over_cell[order].rad() * reach**order < 4 * inside[1].hi:
        return None
    touches = end[1].lo.is_zero()
    centres = [] if touches else [middle(span)]
    if touches or end[1].lo * _LOW <= inside[1].lo:
        centres.append(end[0])
    for centre in centres:
        polynomial = meter.series(cell.expr, name, at(cell.box, {name: centre}))
        if cover.taylor_form_holds(cell, name, centre, [*polynomial[:order], over_cell[order]]):
            return CellStep((("taylor", name, to_dyadic(centre), order),))
    if integer:
        return None
    if touches and not live and next((term for term in polynomial if not term.is_zero()), arb(0)).contains(0):
        raise Hopeless(at(cell.box, {name: end[0]}))
    meter.work += 4 * meter.rate
    lowest = lowest_point(polynomial, centre, span)
    if lowest is None:
        return None
    value = meter.sample(cell, live, {name: lowest})
    deep = value.hi * _LOW < inside[1].lo and value.lo <= end[1].hi
    return _split(cell, name, lowest, value.lo) if deep else None


def _exclude(meter: Meter, cell: Cell, name: str, index: int) -> tuple[Step, ...]:
    """Steps that show a hypothesis to fail on the whole cell, if a Taylor form can."""
    other = cover.outside(cell, index)
    if not all(other.accepts(meter.enclose(other.expr, at(cell.box, {name: end}))) for end in cell.box[name].ends):
        return ()
    centre = middle(cell.box[name])
    remainder = meter.series(other.expr, name, cell.box)[-1]
    polynomial = meter.series(other.expr, name, at(cell.box, {name: centre}))[:-1]
    holds = cover.taylor_form_holds(other, name, centre, [*polynomial, remainder])
    return (("outside", index), ("taylor", name, to_dyadic(centre), meter.order)) if holds else ()
