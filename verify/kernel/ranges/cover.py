"""Checks a branch and bound proof, with no search.

A cover is a flat tuple of steps. Each takes the first open cell and puts the cells that it leaves in its place:

    ("range",)                          the natural enclosure has the right sign
    ("taylor", name, centre, order)     so has a Taylor form
    ("mean", ((name, centre), ...))     so has a mean value form
    ("convex", ((name, centre), ...))   so has the tangent plane of a convex function
    ("split", name, point)              two cells, the lower first
    ("least", name, point)              the expression is least at this value of the variable
    ("concave", name)                   it is least at one of the two ends, the lower first
    ("outside", index)                  this hypothesis is negative on the cell
    ("weigh", index, factor)            subtract a multiple of this hypothesis
    ("cases", node)                     one cell for each formula that an abs, min, max, floor or `if` may follow

A point or factor is (mantissa, exponent), for mantissa * 2^exponent.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from flint import arb

from verify.kernel.functions.table import function_of
from verify.kernel.proof import Rejected, insist
from verify.kernel.ranges.enclose import Box, decide, enclose
from verify.kernel.ranges.interval import WHOLE, Interval, ceiling_of, down, floor_of
from verify.kernel.ranges.series import MAX_ORDER, stays_nonnegative, taylor_coefficients
from verify.kernel.ranges.slope import is_concave, is_convex, partial, slope
from verify.kernel.term import core
from verify.kernel.term.expr import BINDERS, FORMS, TWO, Expr, num

Step = tuple[Any, ...]
Cover = tuple[Step, ...]
Dyadic = tuple[int, int]

_0 = arb(0)


class Cell(NamedTuple):
    """expr >= 0 (> 0 if strict) at each point of the box where it has a value and each hypothesis has a value >= 0.

    The box has every variable. Those in `integers` take integer values, and their finite ends are integers.
    """

    expr: Expr
    strict: bool
    hypotheses: tuple[Expr, ...]
    box: Box
    integers: frozenset[str]

    def accepts(self, value: Interval) -> bool:
        return value.lo > _0 if self.strict else value.lo >= _0

    def on(self, name: str, lo: arb, hi: arb) -> Cell:
        return Cell(self.expr, self.strict, self.hypotheses, {**self.box, name: Interval(lo, hi)}, self.integers)


def first_cells(expr: Expr, strict: bool, hypotheses: Sequence[Expr], box: Box, integers: frozenset[str]) -> list[Cell]:
    """The whole problem as one cell, or as none if an integer's range holds no integer."""
    ranges = {name: box.get(name, WHOLE) for name in sorted(expr.free.union(box, *(h.free for h in hypotheses)))}
    for name in integers.intersection(ranges):
        ranges[name] = Interval(ceiling_of(ranges[name].lo), floor_of(ranges[name].hi))
        if ranges[name].lo > ranges[name].hi:
            return []
    return [Cell(expr, strict, tuple(hypotheses), ranges, integers)]


def split(cell: Cell, name: str, point: arb) -> list[Cell]:
    """The halves cover the cell: no integer lies between m and m + 1, and rounding can only make them overlap."""
    lo, hi = cell.box[name].ends
    if name not in cell.integers:
        return [cell.on(name, lo, point), cell.on(name, point, hi)]
    insist(point < hi, "an integer's range is split at its end")
    last = floor_of(point)
    return [cell.on(name, lo, last), cell.on(name, max(last, ceiling_of(down(last + 1))), hi)]


def is_least_at(cell: Cell, name: str, point: arb) -> bool:
    """The expression does not rise before the point, and does not fall after it."""
    lo, hi = cell.box[name].ends
    if lo < point and not slope(cell.expr, name, cell.on(name, lo, point).box, {}).hi <= _0:
        return False
    return point == hi or slope(cell.expr, name, cell.on(name, point, hi).box, {}).lo >= _0


def face(cell: Cell, name: str, point: arb) -> Cell:
    """Moving a point to the face may break a hypothesis that mentions the variable, so those are given up."""
    insist(name not in cell.integers or point.is_integer(), "an integer is set to a fraction")
    kept = tuple(hypothesis for hypothesis in cell.hypotheses if name not in hypothesis.free)
    return cell.on(name, point, point)._replace(hypotheses=kept)


def end_faces(cell: Cell, name: str) -> list[Cell]:
    return [face(cell, name, end) for end in cell.box[name].ends]


def outside(cell: Cell, index: int) -> Cell:
    """No point meets a hypothesis that is negative wherever it has a value."""
    return cell._replace(expr=core.neg(cell.hypotheses[index]), strict=True, hypotheses=())


def weigh(cell: Cell, index: int, factor: Dyadic) -> Cell:
    """f >= f - c h, where c >= 0 and h >= 0. The new expression has a value wherever f and h have."""
    insist(factor[0] >= 0, "a hypothesis has a negative weight")
    weight = core.mul(num(-factor[0]), core.power(TWO, num(factor[1])))
    return cell._replace(expr=core.add(cell.expr, core.mul(weight, cell.hypotheses[index])))


def mean_value_form(cell: Cell, centre: Mapping[str, Interval], slopes: Mapping[str, Interval]) -> Interval:
    """Go from the centre to any point, one variable at a time. Variables with no centre keep their ranges."""
    value = enclose(cell.expr, {**cell.box, **centre})
    for name, point in centre.items():
        value += slopes[name] * (cell.box[name] - point)
    return value


def tangent_plane(cell: Cell, centre: Mapping[str, Interval]) -> Interval:
    """A function that is convex in these variables lies above this."""
    box, done = {**cell.box, **centre}, dict[Expr, Interval]()
    return mean_value_form(cell, centre, {name: enclose(partial(cell.expr, name), box, done) for name in centre})


def taylor_form_holds(cell: Cell, name: str, centre: arb, coefficients: Sequence[arb]) -> bool:
    """By Lagrange, f(centre + t) = sum c_i t^i, the last c_i taken somewhere in the cell and the rest at centre."""
    reaches = [end - centre for end in cell.box[name].ends if end != centre] or [_0]
    return all(stays_nonnegative(coefficients, reach, cell.strict) for reach in reaches)


@lru_cache(maxsize=1 << 12)
def piecewise_nodes(expr: Expr) -> tuple[Expr, ...]:
    """The nodes with several formulas that have a value wherever expr has one, inner ones first."""
    if not expr.free or expr.op in BINDERS:
        return ()
    evaluated = expr.args[:2] if expr.op == "if" else expr.args
    inner = dict.fromkeys(node for argument in evaluated for node in piecewise_nodes(argument))
    has_pieces = expr.op in ("floor", "if") or (expr.op not in FORMS and function_of(expr).pieces is not None)
    return (*inner, expr) if has_pieces else tuple(inner)


@lru_cache(maxsize=1 << 12)
def _replace(expr: Expr, old: Expr, new: Expr) -> Expr:
    if expr is old:
        return new
    if expr.op in BINDERS or not expr.args or not old.free <= expr.free:
        return expr
    return Expr(expr.op, tuple(_replace(argument, old, new) for argument in expr.args), expr.data)


def cases(cell: Cell, node: Expr) -> list[Cell]:
    """The node gives way to each formula that it may follow, under the closure of that formula's condition."""
    insist(node in piecewise_nodes(cell.expr), "the expression has no such piecewise node")

    def following(formula: Expr, *conditions: Expr) -> Cell:
        return cell._replace(expr=_replace(cell.expr, node, formula), hypotheses=cell.hypotheses + conditions)

    if node.op == "floor":
        value = enclose(node, cell.box).small_integer(1 << 256)
        if value is None:
            raise Rejected("a floor may jump in the cell")
        return [following(num(value))]
    pieces = None if node.op == "if" else function_of(node).pieces
    symbol, (left, right, then, otherwise) = (node.data, node.args) if pieces is None else (">=", pieces(*node.args))
    sides = enclose(left, cell.box), enclose(right, cell.box)
    truth = decide(sides[0], symbol, sides[1])
    if truth is None and node.op != "if" and decide(sides[1], symbol, sides[0]):
        truth = False  # The two formulas agree at a tie.
    if truth is not None:
        return [following(then if truth else otherwise)]
    above, below = core.sub(left, right), core.sub(right, left)
    if symbol == "=":
        return [following(then, above, below), following(otherwise)]
    return [following(then, above if ">" in symbol else below), following(otherwise, below if ">" in symbol else above)]


def dyadic(data: Any) -> Dyadic:
    insist(type(data) is tuple and [type(part) for part in data] == [int, int], "a point is not two integers")
    return data[0], data[1]


def _point(cell: Cell, name: Any, data: Any) -> arb:
    point = arb(dyadic(data))
    insist(type(name) is str and name in cell.box, "the cell has no such variable")
    insist(point.is_exact() and cell.box[name].lo <= point <= cell.box[name].hi, "a point is outside its cell")
    return point


def _index(cell: Cell, index: Any) -> int:
    insist(type(index) is int and 0 <= index < len(cell.hypotheses), "the cell has no such hypothesis")
    return int(index)


def _check_range(cell: Cell) -> list[Cell]:
    """The natural enclosure contains the value at each point of the box where there is one."""
    insist(cell.accepts(enclose(cell.expr, cell.box)), "an enclosure does not have the sign")
    return []


def _check_taylor(cell: Cell, name: Any, data: Any, order: Any) -> list[Cell]:
    """Taylor's theorem along `name`, for all values of the other variables at once.

    The remainder exists only if f is analytic on each line where it has a value, and so has one at the centre too.
    """
    centre = _point(cell, name, data)
    insist(type(order) is int and 2 <= order <= MAX_ORDER, "a Taylor form's order is out of range")
    remainder = taylor_coefficients(cell.expr, name, cell.box, order)[order]
    polynomial = taylor_coefficients(cell.expr, name, cell.on(name, centre, centre).box, order)[:order]
    insist(taylor_form_holds(cell, name, centre, [*polynomial, remainder]), "a Taylor form does not have the sign")
    return []


def _centre(cell: Cell, pairs: Any) -> dict[str, Interval]:
    insist(type(pairs) is tuple and all(type(p) is tuple and len(p) == 2 for p in pairs), "a centre is malformed")
    points = [(name, _point(cell, name, data)) for name, data in pairs]
    return {name: Interval(point, point) for name, point in points}


def _check_convex(cell: Cell, pairs: Any) -> list[Cell]:
    """With the other variables fixed, a positive definite Hessian gives f(p) >= f(c) + grad f(c) . (p - c)."""
    centre = _centre(cell, pairs)
    insist(is_convex(cell.expr, list(centre), cell.box, {}), "the expression may not be convex")
    insist(cell.accepts(tangent_plane(cell, centre)), "a tangent plane does not have the sign")
    return []


def _check_concave(cell: Cell, name: Any) -> list[Cell]:
    """If f'' <= 0 on a bounded line where f has a value, then f is at least the smaller of its values at the ends."""
    insist(type(name) is str and name in cell.box and cell.box[name].is_bounded(), "a variable has no two ends")
    insist(is_concave(cell.expr, name, cell.box, {}), "the expression may not be concave")
    return end_faces(cell, name)


def _check_mean(cell: Cell, pairs: Any) -> list[Cell]:
    """f(p) = f(c) + sum s_i (p_i - c_i), where each s_i is a difference quotient on a line of the box."""
    centre = _centre(cell, pairs)
    done: dict[Expr, Interval] = {}
    slopes = {name: slope(cell.expr, name, cell.box, done) for name in centre}
    insist(cell.accepts(mean_value_form(cell, centre, slopes)), "a mean value form does not have the sign")
    return []


def _check_least(cell: Cell, name: Any, data: Any) -> list[Cell]:
    """If f has a value at p, it has one where p's line meets the face, and that one is no greater."""
    point = _point(cell, name, data)
    insist(is_least_at(cell, name, point), "the expression may be smaller off the face")
    return [face(cell, name, point)]


# Each step's name and number of arguments, and the cells that it leaves.
_STEPS: dict[tuple[str, int], Callable[..., list[Cell]]] = {
    ("range", 0): _check_range,
    ("taylor", 3): _check_taylor,
    ("mean", 1): _check_mean,
    ("convex", 1): _check_convex,
    ("concave", 1): _check_concave,
    ("split", 2): lambda cell, name, data: split(cell, name, _point(cell, name, data)),
    ("least", 2): _check_least,
    ("outside", 1): lambda cell, index: [outside(cell, _index(cell, index))],
    ("weigh", 2): lambda cell, index, factor: [weigh(cell, _index(cell, index), dyadic(factor))],
    ("cases", 1): cases,
}


def check_cover(
    expr: Expr, strict: bool, hypotheses: Sequence[Expr], box: Box, integers: frozenset[str], cover: Cover
) -> None:
    """Establishes what `Cell` describes, at the current precision, or raises Rejected."""
    pending = first_cells(expr, strict, hypotheses, box, integers)
    insist(type(cover) is tuple, "a cover is not a tuple")
    for step in cover:
        insist(type(step) is tuple and len(step) > 0 and type(step[0]) is str, "a step is malformed")
        insist((step[0], len(step) - 1) in _STEPS, "a step is unknown")
        insist(bool(pending), "a step has no cell")
        left = _STEPS[step[0], len(step) - 1](pending.pop(), *step[1:])
        pending.extend(reversed(left))
    insist(not pending, "a cell is not covered")
