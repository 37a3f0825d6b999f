"""A step's margin on both sides of its threshold, for a plot."""

from __future__ import annotations

from verify.kernel.functions.lowering import lower
from verify.kernel.judge.verdict import Failure, Threshold
from verify.kernel.point.values import Comparison, NoValue, Session, Unknown, claim_at, compare_at, value_at
from verify.kernel.term.claim import Claim, Point, Relation
from verify.kernel.term.core import add, exp, ln, mul
from verify.kernel.term.expr import Expr, Kind, is_integer, num, substitute
from verify.run.formulas import point_text
from verify.run.record import MarginCurve
from verify.search.grid.check import relative_gap
from verify.search.sampling.axis import rounded

_SAMPLES = 40
# Past this, the axis takes another logarithm.
_WIDEST_AXIS = 10**5
_BITS = 512


def margin_curve(claim: Claim, threshold: Threshold, below: Failure) -> MarginCurve | None:
    """Up to twice the threshold's place on the axis, with the other variables as at the witness just below it."""
    name = threshold.variable
    if below.reason is not None or below.relation is None or (axis := _axis(threshold.value)) is None:
        return None
    logarithms, crossing = axis
    if logarithms == 2:  # No ball can round a tower, and no plot would show that it did.
        real = (each._replace(kind="real") if each.name == name else each for each in claim.declarations)
        claim = claim._replace(declarations=tuple(real))
    kind = next(each.kind for each in claim.declarations if each.name == name)
    reach = abs(crossing) or 1.0
    places = {crossing + reach * (2 * index / _SAMPLES - 1) for index in range(1, _SAMPLES + 1)}
    if is_integer(kind) and not logarithms:
        places = {float(round(place)) for place in places}
    moving = _boundaries(claim, name, below.point)
    points = {}
    for place in sorted(places):
        point = {**below.point, name: _value(place, logarithms, kind)}
        points[float(f"{place:.6g}")] = point | {other: substitute(end, point) for other, end in moving.items()}
    session, domain = Session(), claim._replace(relations=())
    points = {place: at for place, at in points.items() if claim_at(domain, at, _BITS, session).status == "holds"}
    left, symbol, right = plain = claim.relations[below.relation]
    for relation in (plain, Relation(_logarithm(lower(left)), symbol, _logarithm(lower(right)))):
        margins = {place: _margin(compare_at(relation, point, _BITS, session)) for place, point in points.items()}
        shown = {place: margin for place, margin in margins.items() if margin is not None}
        # A margin that jumps from -1 to 1 shows nothing. Where precision runs out, no crossing can be drawn.
        gradual = sum(abs(margin) < 1 for margin in shown.values())
        if gradual >= 3 and min(shown.values()) < 0 < max(shown.values()):
            return {
                "axis": "ln " * logarithms + name,
                "x": list(shown),
                "margin": list(shown.values()),
                "crossing": crossing,
                "fixed": {other: text for other, text in point_text(below.point).items() if other != name},
                "logarithms": relation is not plain,
            }
    return None


def _boundaries(claim: Claim, name: str, witness: Point) -> dict[str, Expr]:
    """The variables that the witness has near an upper bound which moves with the large one. They move with it."""
    kinds = {each.name: each.kind for each in claim.declarations}
    return {
        left.data: rounded(right, kinds[left.data], "floor")
        for left, symbol, right in claim.conditions
        if left.op == "var" and symbol == "<=" and right.free == {name}
        if compare_at(Relation(right, "<=", mul(left, left)), witness).truth == "holds"
    }


def _axis(value: Expr) -> tuple[int, float] | None:
    for logarithms in range(3):
        try:
            place = float(value_at(value, {}).lo)
        except (NoValue, Unknown):
            place = float("inf")
        if abs(place) < _WIDEST_AXIS:
            return logarithms, place
        value = ln(value)
    return None


def _value(place: float, logarithms: int, kind: Kind) -> Expr:
    value = num(*place.as_integer_ratio())
    for _ in range(logarithms):
        value = exp(value)
    return rounded(value, kind, "floor") if logarithms else value


def _logarithm(expr: Expr) -> Expr:
    """Taken apart, since a side may be too large for any ball while its logarithm is not."""
    if expr.op == "mul":
        return add(*map(_logarithm, expr.args))
    if expr.op == "pow":
        return mul(expr.args[1], _logarithm(expr.args[0]))
    return expr.args[0] if expr.op == "exp" else ln(expr)


def _margin(comparison: Comparison) -> float | None:
    if comparison.tie:
        return 0.0
    if comparison.truth == "unknown" or (gap := relative_gap(comparison)) is None:
        return None
    return float(f"{float(gap):.4g}") * (1 if comparison.truth == "holds" else -1)
