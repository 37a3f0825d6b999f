"""Random exact points for a claim: at its ends, near them, at moderate sizes, and out to exp(10^6) and its inverse."""

from __future__ import annotations

from collections.abc import Callable, Mapping

import numpy as np

from verify.crosscheck import elementary, wide
from verify.crosscheck.evaluate import FloatRows
from verify.crosscheck.ranges import Range
from verify.crosscheck.wide import Floats, Mask, Wide
from verify.kernel.term import core
from verify.kernel.term.claim import Point
from verify.kernel.term.expr import TWO, Expr, Kind, num

Samples = Mapping[str, Wide]
FARTHEST = 1e6
AT_THE_END = 0.04


def _log_offsets(variable: Range, count: int, rng: np.random.Generator) -> Floats:
    """Logarithms of distances from an end."""
    real, uniform, choice = variable.kind == "real", rng.random(count), rng.random(count)
    if variable.reach == "order":
        return np.log(uniform * 14)
    if variable.reach == "short":
        return np.log(uniform * np.where(choice < 0.8, 24, np.where(choice < 0.98, 80, 400)))
    if variable.reach == "near":
        return np.where(choice < 0.9, np.log(uniform * (5 if real else 14)), uniform * 9 - 6.5)
    moderate = uniform * 8 - 4.5 if real else uniform * 6
    broad = uniform * 50 - 25 if real else uniform * 16
    extreme = np.exp(uniform * np.log(FARTHEST / 10)) * np.where(real & (choice > 0.96), -10, 10)
    return np.where(choice < 0.6, moderate, np.where(choice < 0.88, broad, extreme))


def _tightest(ends: tuple[Expr, ...], scope: FloatRows, choose: Callable[[Wide, Wide], Wide]) -> Wide | None:
    """An end that cannot be evaluated is passed over; the test of the conditions then counts the sample."""
    result = None
    for end in map(scope.value, ends):
        both = end if result is None else wide.where(end.known, choose(result, end), result)
        result = both if result is None else wide.where(result.known, both, end)
    return result if result is not None and result.known.any() else None


def _of_kind(value: Wide, kind: Kind) -> Wide:
    """The nearest exact value of this kind. No float past 2^53 is odd, so a large one becomes NaN."""
    value = wide.normalise(value.mantissa, np.zeros(1), value.scale)
    if kind == "real":
        return value
    plain = value.floats()[0]
    nearest = np.rint(plain) if kind == "integer" else 2 * np.rint((plain - (kind == "odd")) / 2) + (kind == "odd")
    if kind == "odd":
        return wide.of(np.where(value.scale > 52, np.nan, nearest))
    return wide.where(value.scale > 54, value, wide.of(nearest))


def _away(end: Wide, offsets: Wide, rng: np.random.Generator) -> Wide:
    """Distances from an end. Beside a large end, most are in proportion to it, or they would round away."""
    if (end.scale <= 10).all():
        return offsets
    relative = (end.scale > 40) | ((end.scale > 10) & (rng.random(len(offsets.mantissa)) < 0.5))
    return wide.where(relative, wide.mul(offsets, wide.absolute(end)), offsets)


def _draw(variable: Range, scope: FloatRows, rng: np.random.Generator) -> Wide:
    count = scope.count
    if variable.exact is not None:
        return scope.column(variable.exact)
    lower = _tightest(variable.lower, scope, elementary.maximum)
    upper = _tightest(variable.upper, scope, elementary.minimum)
    binary, choice = _log_offsets(variable, count, rng) / elementary.LN2, rng.random(count)
    scale, is_inside = np.floor(binary), rng.random(count) >= AT_THE_END
    offsets = wide.normalise(np.exp2(binary - scale) * is_inside, np.zeros(1), scale.astype(np.int64))
    if lower is None and upper is None:
        return wide.where(choice < 0.5, offsets, wide.neg(offsets))
    if lower is None and upper is not None:
        return wide.sub(upper, _away(upper, offsets, rng))
    assert lower is not None
    offsets = _away(lower, offsets, rng)
    if upper is None:
        return wide.add(lower, offsets)
    width = wide.sub(upper, lower)
    anywhere = wide.mul(width, wide.of(rng.random(count)))
    fits = wide.sub(width, offsets).positive
    spread = ~fits | ((choice < 0.35) & (variable.reach == "free"))
    offsets = wide.where(spread, anywhere, offsets)
    from_above = (choice > 0.75) & ((variable.reach == "free") | (width.scale < 5)) & (offsets.scale > upper.scale - 50)
    from_above |= (choice > 0.75) & offsets.zero & ((variable.reach == "free") | (width.scale < 5))
    return wide.where(from_above, wide.sub(upper, offsets), wide.add(lower, offsets))


def _vary(fresh: Wide, parents: Wide, rng: np.random.Generator) -> Wide:
    """Mostly a parent's value, moved a little."""
    count = len(parents.mantissa)
    moved = wide.mul(parents, wide.of(1 + rng.standard_normal(count) * np.exp(-1 - 5 * rng.random(count))))
    return wide.where(rng.random(count) < 0.35, fresh, moved)


def draw(ranges: list[Range], count: int, rng: np.random.Generator, parents: Samples | None = None) -> FloatRows:
    """Points that mostly lie in the ranges. With `parents`, which are `count` good points, they lie near those."""
    values: dict[str, Wide] = {}
    scope = FloatRows(values, count)
    for variable in ranges:
        value = _draw(variable, scope, rng)
        if parents is not None and variable.exact is None:
            value = _vary(value, parents[variable.name], rng)
        values[variable.name] = _of_kind(value, variable.kind)
    return scope


def take(samples: Samples, rows: wide.Integers | Mask) -> Samples:
    return {name: values.take(rows) for name, values in samples.items()}


def fingerprints(samples: Samples) -> wide.Integers:
    """A 64-bit hash of each point, so that none is counted twice."""
    mixed = np.zeros(1, np.int64)
    for values in samples.values():
        mixed = (mixed ^ (values.mantissa + 0.0).view(np.int64)) * 0x2545F4914F6CDD1D + values.scale
        mixed = (mixed ^ (mixed >> 29)) * 0x2545F4914F6CDD1D
        mixed ^= mixed >> 32
    return mixed


def exact_point(samples: Samples, row: int) -> Point:
    point = {}
    for name, values in samples.items():
        top, bottom = float(values.mantissa[row]).as_integer_ratio()
        scale = int(values.scale[row]) - bottom.bit_length() + 1 if top else 0
        point[name] = core.mul(num(top), core.power(TWO, num(scale)))
    return point
