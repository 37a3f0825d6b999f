"""Moves on a cell in which several variables vary."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress

from flint import arb, arb_mat

from verify.kernel.functions.analytic import NotSmooth
from verify.kernel.ranges import cover
from verify.kernel.ranges.cover import Cell, Step
from verify.kernel.ranges.enclose import enclose
from verify.kernel.ranges.interval import Interval
from verify.kernel.ranges.slope import is_concave, is_convex, partial
from verify.kernel.term.expr import Expr
from verify.search.cover.meter import CellStep, Hopeless, Meter, at
from verify.search.cover.split_points import best_centre, coarseness, is_narrow, middle, split_point, width
from verify.search.sampling.binary import to_dyadic

_Slopes = Mapping[str, Interval]
_Done = dict[Expr, Interval]
_0 = arb(0)
_NEWTON_STEPS = 10


def move_to_face(
    meter: Meter, cell: Cell, slopes: _Slopes, constrained: frozenset[str], done: _Done
) -> CellStep | None:
    """Fix each variable whose least place is plain: an end, 0, or one of the two ends."""
    steps: list[Step] = []
    for name, rate in slopes.items():
        lo, hi = cell.box[name].ends
        point = lo if rate.lo >= _0 else hi if rate.hi <= _0 else None
        if point is None and len(slopes) > 1 and lo < _0 < hi:
            meter.charge(cell.expr, 2)
            with suppress(NotSmooth):
                point = _0 if cover.is_least_at(cell, name, _0) else None
        if point is None or not point.is_finite() or name not in cell.expr.free:
            continue
        face = cover.face(cell, name, point)
        if name not in constrained:
            steps.append(("least", name, to_dyadic(point)))
            cell = face
            if lo < point < hi:
                break
        elif cell.accepts(meter.enclose(face.expr, face.box)):
            return CellStep((*steps, ("least", name, to_dyadic(point)), ("range",)))
    if steps:
        return CellStep(tuple(steps), [cell])
    for name in slopes if len(slopes) > 1 else ():
        if name not in constrained and cell.box[name].is_bounded():
            meter.charge(cell.expr, 1 / 2)
            with suppress(NotSmooth):
                if is_concave(cell.expr, name, cell.box, done):
                    return CellStep((("concave", name),), cover.end_faces(cell, name))
    return None


def bound_or_split(
    meter: Meter, cell: Cell, names: Sequence[str], slopes: _Slopes, live: Sequence[int], done: _Done
) -> CellStep:
    """`names` are the variables that vary, and `live` lists the hypotheses that may fail in the cell."""
    if steps := _mean_value(meter, cell, slopes):
        return CellStep(steps)
    cuts = {name: split_point(cell.box[name], name in cell.integers, name not in slopes) for name in names}
    points = {name: cut for name, cut in cuts.items() if cut is not None}
    if not points or any(name not in points and not cell.box[name].is_bounded() for name in names):
        raise Hopeless(cell.box)
    value = meter.sample(cell, live, {name: cell.box[name].lo for name in names} | points | _centre(cell, slopes))
    if cell.accepts(value) and (steps := _tangent(meter, cell, list(_centre(cell, slopes)), live, done)):
        return CellStep(steps)
    spreads = [slopes]
    for index in live:
        other = cover.outside(cell, index)
        outward = meter.slopes(other.expr, names, cell.box, done)
        if steps := _mean_value(meter, other, outward):
            return CellStep((("outside", index), *steps))
        if steps := _weigh(meter, cell, index, slopes, outward, done):
            return CellStep(steps)
        spreads.append(outward)
    name = _choose_by_slope(cell, list(points), spreads) or _choose_by_trial(meter, cell, points)
    return CellStep((("split", name, to_dyadic(points[name])),), cover.split(cell, name, points[name]), float(value.lo))


def _centre(cell: Cell, slopes: _Slopes) -> dict[str, arb]:
    usable = (name for name, rate in slopes.items() if rate.is_bounded() and cell.box[name].is_bounded())
    return {name: best_centre(cell.box[name], slopes[name], name in cell.integers) for name in usable}


def _centred(kind: str, centre: Mapping[str, arb]) -> tuple[Step, ...]:
    return ((kind, tuple((name, to_dyadic(point)) for name, point in centre.items())),)


def _mean_value(meter: Meter, cell: Cell, slopes: _Slopes) -> tuple[Step, ...]:
    centre = _centre(cell, slopes)
    meter.charge(cell.expr, 1)
    meter.work += 2 * len(centre)
    holds = centre and cell.accepts(cover.mean_value_form(cell, at({}, centre), slopes))
    return _centred("mean", centre) if holds else ()


def _tangent(meter: Meter, cell: Cell, names: Sequence[str], live: Sequence[int], done: _Done) -> tuple[Step, ...]:
    """A convex cell needs no cut: the tangent plane at its lowest point is level, or rises into the cell."""
    meter.charge(cell.expr, len(names) / 2)
    with suppress(NotSmooth, ZeroDivisionError):
        if len(names) < 2 or not is_convex(cell.expr, names, cell.box, done):
            return ()
        point = {name: middle(cell.box[name]) for name in names}
        for _ in range(_NEWTON_STEPS):
            meter.charge(cell.expr, 3 + len(names))
            before, point = point, _newton_step(cell, point)
            if cell.accepts(cover.tangent_plane(cell, at({}, point))):
                return _centred("convex", point)
            if point == before or not cell.accepts(meter.sample(cell, live, point)):
                break
    return ()


def _newton_step(cell: Cell, point: Mapping[str, arb]) -> dict[str, arb]:
    """Towards the lowest point of the cell. A variable stays at an end that the gradient presses it against."""
    box, done = at(cell.box, point), dict[Expr, Interval]()

    def value(expr: Expr) -> arb:
        return enclose(expr, box, done).ball().mid()

    gradient = {name: value(partial(cell.expr, name)) for name in point}
    free = [name for name in point if point[name] != (cell.box[name].lo if gradient[name] > 0 else cell.box[name].hi)]
    moved = dict(point)
    if free:
        hessian = arb_mat([[value(partial(partial(cell.expr, row), column)) for column in free] for row in free])
        change = hessian.solve(arb_mat([[gradient[name]] for name in free]))
        for i, name in enumerate(free):
            moved[name] = max(cell.box[name].lo, min(cell.box[name].hi, (point[name] - change[i, 0]).mid()))
    return moved


def _weigh(meter: Meter, cell: Cell, index: int, slopes: _Slopes, outward: _Slopes, done: _Done) -> tuple[Step, ...]:
    """A Lagrange multiplier cancels the slope across a constraint, so that the error there is of second order."""
    names = [name for name in _centre(cell, slopes) if name in outward and outward[name].is_bounded()]
    normal = {name: middle(outward[name]) * width(cell.box[name]) ** 2 for name in names}
    along = sum((middle(slopes[name]) * normal[name] for name in names), _0)
    factor = -along / sum((middle(outward[name]) * normal[name] for name in names), _0)
    if not factor > _0:
        return ()
    weight = to_dyadic(factor.mid())
    weighed = cover.weigh(cell, index, weight)
    # Building the new trees costs more than enclosing them.
    meter.work += 10 * (1 + len(names))
    steps = _mean_value(meter, weighed, meter.slopes(weighed.expr, names, cell.box, done))
    return (("weigh", index, weight), *steps) if steps else ()


def _choose_by_slope(cell: Cell, names: Sequence[str], spreads: Sequence[_Slopes]) -> str | None:
    """The variable with the largest share in the spread of the expression and of the open hypotheses."""
    if not all(is_narrow(cell.box[name]) for name in names):
        return None
    shares = dict.fromkeys(names, _0)
    for slopes in spreads:
        if not all(name in slopes and slopes[name].is_bounded() for name in names):
            return None
        spread = {name: width(cell.box[name]) * abs(slopes[name]).hi for name in names}
        if (total := sum(spread.values(), _0)) > _0:
            shares = {name: (shares[name] + spread[name] / total).mid() for name in names}
    return max(names, key=shares.__getitem__)


def _choose_by_trial(meter: Meter, cell: Cell, points: Mapping[str, arb]) -> str:
    """Where slopes say little: the variable that was cut least, with a bonus for a cut that settles a half."""

    def is_plain(half: Cell) -> bool:
        accepted = half.accepts(meter.enclose(half.expr, half.box))
        return accepted or any(meter.enclose(hypothesis, half.box).hi < _0 for hypothesis in half.hypotheses)

    def merit(name: str) -> tuple[bool, float]:
        meter.work += 3
        settled = sum(map(is_plain, cover.split(cell, name, points[name])))
        return settled == 2, coarseness(cell.box[name]) * (4 if settled else 1)

    return max(points, key=merit)
