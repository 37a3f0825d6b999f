"""Branch and bound: finds the covers that kernel.cover checks.

The cell with the lowest sampled value goes first. The order costs a true claim nothing, and it takes a hopeless one
straight to a point that no cover can hold.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from heapq import heappop, heappush
from math import inf
from typing import NamedTuple

from flint import arb, ctx

from ..kernel import cover
from ..kernel.cover import Cell, Cover, Step
from ..kernel.enclose import Box, enclose
from ..kernel.expr import Expr, nodes
from ..kernel.interval import INF, Interval, floor_of
from ..kernel.series import taylor_coefficients
from ..kernel.slope import NotSmooth, slope
from .split_points import is_narrow, lowest_point, split_point, to_dyadic

_0 = arb(0)
# What a node costs beside an addition, roughly.
_COSTS = {
    **dict.fromkeys(("num", "var"), 0),
    **dict.fromkeys(("pow", "exp", "ln", "atan"), 2),
    **dict.fromkeys(("sin", "cos", "gamma", "loggamma", "erf", "erfc", "He"), 6),
    **dict.fromkeys(("erfinv", "erfcinv", "polygamma", "uppergamma", "binomial"), 20),
    **dict.fromkeys(("sum", "product"), 100),
}


class Outcome(NamedTuple):
    """`work` counts about 10 microseconds a unit. If `negative`, then `stuck` is a point at which the claim fails."""

    cover: Cover | None
    work: int
    stuck: Box | None = None
    negative: bool = False


class _Move(NamedTuple):
    """Steps of a cover, the cells that they leave, and how soon to try those."""

    steps: tuple[Step, ...]
    cells: Sequence[Cell] = ()
    urgency: float = -inf


class _Hopeless(Exception):
    def __init__(self, box: Box) -> None:
        self.box = box


def find_cover(
    expr: Expr, strict: bool, hypotheses: Sequence[Expr], box: Box, integers: frozenset[str], limit: int
) -> Outcome:
    """A cover for `check_cover` with the same arguments and precision, or the place where the search stopped."""
    search = _Search()
    cells = cover.first_cells(expr, strict, hypotheses, box, integers)
    queue = [(-inf, 0)] if cells else []
    moves: dict[int, tuple[tuple[Step, ...], range]] = {}
    while queue:
        index = -heappop(queue)[1]
        try:
            if search.work > limit:
                raise _Hopeless(cells[index].box)
            move = search.advance(cells[index])
        except _Hopeless as stop:
            negative = all(span.is_point() for name, span in stop.box.items() if name in expr.free)
            negative = negative and enclose(expr, stop.box).hi < _0
            negative = negative and all(enclose(hypothesis, stop.box).lo >= _0 for hypothesis in hypotheses)
            return Outcome(None, int(search.work) + 1, stop.box, negative)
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
    return Outcome(tuple(steps), int(search.work) + 1)


@lru_cache(maxsize=1 << 10)
def _cost(expr: Expr) -> float:
    return 0.5 + 0.25 * sum(_COSTS.get(node.op, len(node.args) - 1 or 1) for node in nodes(expr) if node.free)


def _at(box: Box, point: Mapping[str, arb]) -> Box:
    return {**box, **{name: Interval(value, value) for name, value in point.items()}}


def _width(span: Interval) -> arb:
    return (span.hi - span.lo).mid() if span.is_bounded() else INF


def _middle(span: Interval) -> arb:
    return max(span.lo, min(((span.lo + span.hi) / 2).mid(), span.hi))


def _best_centre(span: Interval, rate: Interval, integer: bool) -> arb:
    """Baumann's centre, which gives the mean value form its greatest lower end."""
    if rate.lo >= _0 or rate.hi <= _0:
        return span.lo if rate.lo >= _0 else span.hi
    centre = ((rate.hi * span.lo - rate.lo * span.hi) / (rate.hi - rate.lo)).mid()
    centre = max(span.lo, min(centre, span.hi)) if centre.is_finite() else span.lo
    return floor_of(centre) if integer else centre


class _Search:
    def __init__(self) -> None:
        self.work = 0.0
        self.rate = 1 + (ctx.prec / 600) ** 1.5
        self.order = min(12 + ctx.prec // 16, 48)
        self.samples: dict[tuple[object, ...], Interval] = {}

    def enclose(self, expr: Expr, box: Box, done: dict[Expr, Interval] | None = None) -> Interval:
        self.work += self.rate * _cost(expr)
        return enclose(expr, box, done)

    def slopes(self, expr: Expr, names: Sequence[str], box: Box, done: dict[Expr, Interval]) -> dict[str, Interval]:
        self.work += self.rate * _cost(expr) * (1 + len(names) / 2)
        found = {}
        for name in names:
            with suppress(NotSmooth):
                found[name] = slope(expr, name, box, done)
        return found

    def series(self, expr: Expr, name: str, box: Box) -> list[arb]:
        self.work += self.rate * (_cost(expr) + 2) * (1 + self.order / 8)
        return taylor_coefficients(expr, name, box, self.order)

    def advance(self, cell: Cell) -> _Move:
        self.work += 2
        done: dict[Expr, Interval] = {}
        if cell.accepts(self.enclose(cell.expr, cell.box, done)):
            return _Move((("range",),))
        live = []
        for index, hypothesis in enumerate(cell.hypotheses):
            value = self.enclose(hypothesis, cell.box, done)
            if value.hi < _0:
                return _Move((("outside", index), ("range",)))
            if value.lo < _0:
                live.append(index)
        for node in cover.piecewise_nodes(cell.expr):
            if node.op != "floor" or done[node].small_integer(1 << 64) is not None:
                self.work += 2 * _cost(cell.expr)
                return _Move((("cases", node),), cover.cases(cell, node))
        constrained = frozenset[str]().union(*(cell.hypotheses[index].free for index in live))
        names = [name for name in sorted(cell.expr.free | constrained) if not cell.box[name].is_point()]
        if not names:
            raise _Hopeless(cell.box)
        slopes = self.slopes(cell.expr, names, cell.box, done)
        return self.move_to_face(cell, slopes, constrained) or self.bound_or_split(cell, names, slopes, live)

    def move_to_face(self, cell: Cell, slopes: Mapping[str, Interval], constrained: frozenset[str]) -> _Move | None:
        steps: list[Step] = []
        for name, rate in slopes.items():
            lo, hi = cell.box[name].ends
            point = lo if rate.lo >= _0 else hi if rate.hi <= _0 else None
            if point is None and len(slopes) > 1 and lo < _0 < hi:
                self.work += 3 * self.rate * _cost(cell.expr)
                with suppress(NotSmooth):
                    point = _0 if cover.is_least_at(cell, name, _0) else None
            if point is None or not point.is_finite() or name not in cell.expr.free:
                continue
            face = cover.face(cell, name, point)
            if name not in constrained:
                steps.append(("least", name, to_dyadic(point)))
                cell = face
            elif cell.accepts(self.enclose(face.expr, face.box)):
                return _Move((*steps, ("least", name, to_dyadic(point)), ("range",)))
        return _Move(tuple(steps), [cell]) if steps else None

    def sample(self, cell: Cell, live: Sequence[int], point: Mapping[str, arb]) -> Interval:
        """The value at a point. The search ends here if no cell around the point could be accepted."""
        box = _at(cell.box, point)
        key = (cell.expr, *((span.lo.repr(), span.hi.repr()) for span in box.values()))
        if (value := self.samples.get(key)) is None:
            value = self.samples[key] = self.enclose(cell.expr, box)
        # An unbounded value may be a hole or a pole, which cells can still end at.
        if cell.accepts(value) or not (value.is_bounded() or value.hi < _0):
            return value
        if any(name in cell.integers and not at.is_integer() for name, at in point.items()):
            return value
        if all(self.enclose(cell.hypotheses[index], box).hi >= _0 for index in live):
            raise _Hopeless(box)
        return value

    def bound_or_split(self, cell: Cell, names: list[str], slopes: Mapping[str, Interval], live: list[int]) -> _Move:
        if len(names) == 1:
            return self.on_line(cell, names[0], live)
        centre = self.centre(cell, slopes)
        if steps := self.mean_value(cell, centre, slopes):
            return _Move(steps)
        cuts = {name: split_point(cell.box[name], name in cell.integers, name not in slopes) for name in names}
        if any(cut is None and not cell.box[name].is_bounded() for name, cut in cuts.items()):
            raise _Hopeless(cell.box)
        points = {name: cut for name, cut in cuts.items() if cut is not None}
        if not points:
            raise _Hopeless(cell.box)
        value = self.sample(cell, live, {name: cell.box[name].lo for name in names} | points | centre)
        spreads = [slopes]
        for index in live:
            other = cover.outside(cell, index)
            rates = self.slopes(other.expr, names, cell.box, {})
            if steps := self.mean_value(other, self.centre(other, rates), rates):
                return _Move((("outside", index), *steps))
            if steps := self.weighed(cell, index, slopes, rates):
                return _Move(steps)
            spreads.append(rates)
        name = self.choose(cell, points, spreads)
        step = ("split", name, to_dyadic(points[name]))
        return _Move((step,), cover.split(cell, name, points[name]), float(value.lo))

    def centre(self, cell: Cell, slopes: Mapping[str, Interval]) -> dict[str, arb]:
        usable = (name for name, rate in slopes.items() if rate.is_bounded() and cell.box[name].is_bounded())
        return {name: _best_centre(cell.box[name], slopes[name], name in cell.integers) for name in usable}

    def mean_value(self, cell: Cell, centre: Mapping[str, arb], slopes: Mapping[str, Interval]) -> tuple[Step, ...]:
        self.work += self.rate * _cost(cell.expr) + 2 * len(centre)
        if centre and cell.accepts(cover.mean_value_form(cell, _at({}, centre), slopes)):
            return (("mean", tuple((name, to_dyadic(point)) for name, point in centre.items())),)
        return ()

    def weighed(
        self, cell: Cell, index: int, slopes: Mapping[str, Interval], outward: Mapping[str, Interval]
    ) -> tuple[Step, ...]:
        """A Lagrange multiplier cancels the slope across a constraint, so the error there is of second order."""
        names = [name for name in self.centre(cell, slopes) if name in outward and outward[name].is_bounded()]
        normal = {name: _middle(outward[name]) * _width(cell.box[name]) ** 2 for name in names}
        along = sum((_middle(slopes[name]) * normal[name] for name in names), _0)
        factor = -along / sum((_middle(outward[name]) * normal[name] for name in names), _0)
        if not factor > _0:
            return ()
        weight = to_dyadic(factor.mid())
        weighed = cover.weigh(cell, index, weight)
        self.work += 10 + _cost(weighed.expr)
        rates = self.slopes(weighed.expr, names, cell.box, {})
        steps = self.mean_value(weighed, self.centre(weighed, rates), rates)
        return (("weigh", index, weight), *steps) if steps else ()

    def choose(self, cell: Cell, points: Mapping[str, arb], spreads: Sequence[Mapping[str, Interval]]) -> str:
        """The variable with the largest share in the spread of the expression and of the open hypotheses."""
        shares = dict.fromkeys(points, _0)
        for slopes in spreads:
            spread = {name: _width(cell.box[name]) * abs(slopes[name]).hi for name in points if name in slopes}
            if len(spread) < len(points) or not all(part.is_finite() for part in spread.values()):
                return self.choose_by_trial(cell, points)
            if (total := sum(spread.values(), _0)) > _0:
                shares = {name: (shares[name] + spread[name] / total).mid() for name in points}
        if not all(is_narrow(cell.box[name]) for name in points):
            return self.choose_by_trial(cell, points)
        return max(points, key=shares.__getitem__)

    def choose_by_trial(self, cell: Cell, points: Mapping[str, arb]) -> str:
        """Where slopes say little: a cut that settles one half, and else the variable that was cut least."""

        def merit(name: str) -> tuple[int, arb]:
            settled = sum(map(self.is_plain, cover.split(cell, name, points[name])))
            return settled == 2, _coarseness(cell.box[name]) * (4 if settled else 1)

        return max(points, key=lambda name: (lambda pair: (pair[0], pair[1].mid()))(merit(name)))

    def is_plain(self, cell: Cell) -> bool:
        if cell.accepts(self.enclose(cell.expr, cell.box)):
            return True
        return any(self.enclose(hypothesis, cell.box).hi < _0 for hypothesis in cell.hypotheses)

    def on_line(self, cell: Cell, name: str, live: list[int]) -> _Move:
        """One variable is left."""
        span, integer = cell.box[name], name in cell.integers
        ends = [(end, self.sample(cell, live, {name: end})) for end in span.ends if end.is_finite()]
        singular = [end for end, value in ends if not value.is_bounded()]
        point = split_point(span, integer, bool(singular))
        if point is None:
            raise _Hopeless(cell.box)
        value = self.sample(cell, live, {name: point})
        if is_narrow(span) and not singular:
            with suppress(NotSmooth):
                if all(cell.accepts(sampled) for _, sampled in [*ends, (point, value)]):
                    steps, point = self.taylor(cell, name, live, ends, point, value)
                    if steps:
                        return _Move(steps)
            for index in live:
                if steps := self.exclude(cell, name, index):
                    return _Move(steps)
        halves = cover.split(cell, name, point)
        lowest = min(float(sampled.lo) for _, sampled in [*ends, (point, value)])
        return _Move((("split", name, to_dyadic(point)),), halves, lowest)

    def exclude(self, cell: Cell, name: str, index: int) -> tuple[Step, ...]:
        other = cover.outside(cell, index)
        if not all(other.accepts(self.enclose(other.expr, _at(cell.box, {name: end}))) for end in cell.box[name].ends):
            return ()
        centre = _middle(cell.box[name])
        with suppress(NotSmooth):
            remainder = self.series(other.expr, name, cell.box)[-1]
            polynomial = self.series(other.expr, name, _at(cell.box, {name: centre}))[:-1]
            if cover.taylor_form_holds(other, name, centre, [*polynomial, remainder]):
                return ("outside", index), ("taylor", name, to_dyadic(centre), self.order)
        return ()

    def taylor(
        self, cell: Cell, name: str, live: list[int], ends: list[tuple[arb, Interval]], point: arb, value: Interval
    ) -> tuple[tuple[Step, ...], arb]:
        """A Taylor form about the middle or about a low end; failing that, the best point to split at."""
        span = cell.box[name]
        remainder = self.series(cell.expr, name, cell.box)[-1]
        if not remainder.is_finite():
            return (), point
        end, at_end = min(ends, key=lambda pair: pair[1].lo)
        centres = [] if at_end.lo.is_zero() else [_middle(span)]
        if at_end.lo * 16 <= value.lo:
            centres.append(end)
        for centre in centres:
            polynomial = self.series(cell.expr, name, _at(cell.box, {name: centre}))[:-1]
            if cover.taylor_form_holds(cell, name, centre, [*polynomial, remainder]):
                return (("taylor", name, to_dyadic(centre), self.order),), point
        if at_end.lo.is_zero() and name not in cell.integers and not live:
            leading = next((term for term in polynomial if not term.is_zero()), _0)
            if leading.contains(_0):
                raise _Hopeless(_at(cell.box, {name: end}))
        self.work += 4 * self.rate
        lowest = lowest_point(polynomial, centre, span)
        if lowest is not None and name not in cell.integers:
            at_lowest = self.sample(cell, live, {name: lowest})
            if at_lowest.hi * 16 < min(value.lo, at_end.lo):
                return (), lowest
        return (), point


def _coarseness(span: Interval) -> arb:
    """How much of the line a range takes, on a scale that shrinks slowly towards 0 and infinity."""

    def position(end: arb) -> arb:
        if end.is_zero() or not end.is_finite():
            return _0 if end.is_zero() else arb(4 if end > _0 else -4)
        level = abs(end).log().asinh()
        return (2 + 2 * level / (2 + abs(level))) * (1 if end > _0 else -1)

    return (position(span.hi) - position(span.lo)).mid()
