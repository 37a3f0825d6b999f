"""Where to cut a range and where to centre a form. Cuts are short numbers, and go by magnitude in a wide range."""

from __future__ import annotations

from collections.abc import Sequence
from math import isqrt

from flint import arb, arb_poly, ctx

from verify.kernel.ranges.interval import INF, Interval, floor_of, negated
from verify.search.sampling.binary import magnitude

# The search does not go on towards 0 or infinity past 2 to this power.
FARTHEST = 1 << 24
_0, _1 = arb(0), arb(1)


def is_narrow(span: Interval) -> bool:
    """Whether a polynomial in the variable could describe a function on the whole range."""
    size = abs(span)
    return span.is_bounded() and size.hi <= 16 * max(size.lo, _1)


def split_point(span: Interval, integer: bool, touches_singularity: bool = False) -> arb | None:
    """A point inside the range, or None if the range is as small, or as far out, as the search goes."""
    lo, hi = span.ends
    if integer and hi - lo == 1:
        return lo
    if lo < _0 < hi:
        return _0
    point = _split_sizes(abs(span), integer, touches_singularity)
    if point is None:
        return None
    point = negated(point) if lo < _0 else point
    point = floor_of(point) if integer else point
    return point if lo < point < hi else None


def _split_sizes(span: Interval, integer: bool, touches_singularity: bool) -> arb | None:
    lo, hi = span.ends
    if lo < _1 and hi >= 2:
        return _1
    if not hi.is_finite():
        level = _farther(magnitude(lo) - 1)
        return None if level is None else arb((1, level))
    if lo.is_zero():
        # A smooth function needs only halving, at least until it is very close to 0.
        depth = 1 - magnitude(hi)
        level = _farther(depth) if depth >= 16 or (touches_singularity and depth >= 1) else depth + 1
        return None if level is None else arb((1, -level))
    low, high = magnitude(lo) - 1, magnitude(hi) - 1
    if high - low >= 3:
        near, far = sorted((abs(low), abs(high)))
        level = isqrt(max(near, 1) * far) * (1 if high > 0 else -1) if far > 4 * near + 4 else (low + high) // 2
        return arb((1, level))
    scale = magnitude(hi - lo) - 3
    if scale < high + 4 - ctx.prec:
        return None
    scale = max(scale, 0) if integer else scale
    return (floor_of(((lo + hi) * arb((1, -scale - 1)) + arb((1, -1))).mid()) * arb((1, scale))).mid()


def _farther(level: int) -> int | None:
    return None if level >= FARTHEST else level + 1 if level < 3 else 2 * level if level < 16 else level * level


def lowest_point(coefficients: Sequence[arb], centre: arb, span: Interval) -> arb | None:
    """A local minimum inside the range of the polynomial about `centre`, by Newton's method."""
    first = arb_poly([coefficient.mid() for coefficient in coefficients]).derivative()
    second = first.derivative()
    offset, reach = _0, span.hi - span.lo
    for _ in range(40):
        bend = second(offset)
        if not bend > _0:
            break
        change = first(offset) / bend
        offset = (offset - change).mid()
        if not abs(offset) < reach:
            return None
        if change.contains(_0):
            break
    point = (centre + offset).mid()
    moved = abs(offset) > abs(point) * arb((1, 8 - ctx.prec))
    return point if moved and span.lo < point < span.hi else None


def width(span: Interval) -> arb:
    return (span.hi - span.lo).mid() if span.is_bounded() else INF


def middle(span: Interval) -> arb:
    return max(span.lo, min(((span.lo + span.hi) / 2).mid(), span.hi))


def best_centre(span: Interval, rate: Interval, integer: bool) -> arb:
    """Baumann's centre, which gives the mean value form its greatest lower end."""
    if rate.lo >= _0 or rate.hi <= _0:
        return span.lo if rate.lo >= _0 else span.hi
    centre = ((rate.hi * span.lo - rate.lo * span.hi) / (rate.hi - rate.lo)).mid()
    centre = max(span.lo, min(centre, span.hi)) if centre.is_finite() else span.lo
    return floor_of(centre) if integer else centre


def coarseness(span: Interval) -> float:
    """How much of the line a range takes, on a scale that shrinks slowly towards 0 and infinity."""

    def position(end: arb) -> arb:
        if end.is_zero() or not end.is_finite():
            return _0 if end.is_zero() else arb(4 if end > _0 else -4)
        level = abs(end).log().asinh()
        return (2 + 2 * level / (2 + abs(level))) * (1 if end > _0 else -1)

    return float(position(span.hi) - position(span.lo))
