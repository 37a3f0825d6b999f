"""A step's margin on both sides of its threshold, for a plot."""

from __future__ import annotations

from verify.kernel.judge.verdict import Failure, Threshold
from verify.kernel.point.values import NoValue, Unknown, claim_at, compare_at, value_at
from verify.kernel.term.claim import Claim, Point
from verify.kernel.term.core import exp, ln
from verify.kernel.term.expr import Expr, Kind, is_integer, num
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
    kind = next(each.kind for each in claim.declarations if each.name == name)
    reach = abs(crossing) or 1.0
    places = {crossing + reach * (2 * index / _SAMPLES - 1) for index in range(1, _SAMPLES + 1)}
    if is_integer(kind) and not logarithms:
        places = {float(round(place)) for place in places}
    margins = {
        place: _margin(claim, below.relation, {**below.point, name: _value(place, logarithms, kind)})
        for place in sorted(places)
    }
    shown = {float(f"{place:.6g}"): margin for place, margin in margins.items() if margin is not None}
    # Where the witness's other values leave the domain, or precision runs out, no crossing can be drawn.
    if len(shown) < 3 or not min(shown.values()) < 0 < max(shown.values()):
        return None
    return {
        "axis": "ln " * logarithms + name,
        "x": list(shown),
        "margin": list(shown.values()),
        "crossing": crossing,
        "fixed": {other: text for other, text in point_text(below.point).items() if other != name},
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


def _margin(claim: Claim, index: int, point: Point) -> float | None:
    if claim_at(claim._replace(relations=()), point, _BITS).status != "holds":
        return None
    comparison = compare_at(claim.relations[index], point, _BITS)
    if comparison.tie:
        return 0.0
    gap = relative_gap(comparison)
    return None if gap is None else float(f"{float(gap):.4g}") * (1 if comparison.truth == "holds" else -1)
