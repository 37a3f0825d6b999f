"""Exponentials, logarithms, powers, floors and branches on wide floats."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from verify.crosscheck import wide
from verify.crosscheck.wide import ULP, Floats, Mask, Wide

LN2 = float(np.log(2))
MAX_EXPONENT = wide.MAX_SCALE * LN2
# Below 2^SMALL, a function that starts like x is x to within rounding.
SMALL = -60


def _at_least(function: np.ufunc, x: Floats) -> Floats:
    """An upper bound on expm1(x) or log1p(x), for an error x. Where that is small, the function is not called."""
    bound = x + x * x
    function(x, out=bound, where=~(np.abs(x) < 2.0**-20))
    return bound


def exp(x: Wide) -> Wide:
    value, error = x.floats()
    usable = np.abs(value) < MAX_EXPONENT
    scale = np.rint(np.where(usable, value, 0) / LN2)
    mantissa = np.exp(np.where(usable, value - scale * LN2, np.nan))
    relative = _at_least(np.expm1, error + 2 * ULP * np.abs(value)) + 2 * ULP * (x.scale != wide.ZERO_SCALE)
    result = wide.normalise(mantissa, mantissa * relative, scale.astype(np.int64))
    if usable.all():
        return result
    vanishing = Wide(np.zeros(1), np.full(1, 0.5), np.full(1, 2 - wide.MAX_SCALE))
    return wide.where(x.ends()[1] <= -MAX_EXPONENT, vanishing, result)


def ln(x: Wide) -> Wide:
    near = np.minimum(np.maximum(x.scale, -64), 64)  # folded in before the logarithm, which keeps it accurate near 1
    value = np.log(x.mantissa * wide.power_of_two(near)) + (x.scale - near) * LN2
    error = _at_least(np.log1p, x.radius / np.maximum(x.mantissa - x.radius, 0)) * wide.SLACK + 3 * ULP * np.abs(value)
    return wide.normalise(value, error, np.zeros(1, np.int64))


def monotone(function: Callable[[Floats], Floats], x: Wide, ulps: float, floor: float = 0.0) -> Wide:
    """A monotone library function, taken at both ends. Its own error is `ulps` of (its size + `floor`)."""
    first, second = map(function, x.ends())
    middle = first / 2 + second / 2
    return wide.of(middle, np.abs(second - first) / 2 + ulps * ULP * (np.abs(first) + np.abs(second) + floor))


def linear_near_zero(x: Wide, slope: float, elsewhere: Wide) -> Wide:
    """Keep the relative accuracy of a function with this slope at 0 when x is below the range of floats."""
    small = x.scale < SMALL
    return wide.where(small, wide.mul(x, wide.rounded(slope, 2)), elsewhere) if small.any() else elsewhere


def like_identity(function: Callable[[Floats], Floats], x: Wide) -> Wide:
    """A monotone library function that starts like x."""
    return linear_near_zero(x, 1, monotone(function, x, 2))


expm1, log1p = partial(like_identity, np.expm1), partial(like_identity, np.log1p)


def _wave(function: Callable[[Floats], Floats], x: Wide) -> Wide:
    value, error = x.floats()
    height = function(value)
    return wide.of(height, error + 4 * ULP * np.abs(height))


def sin(x: Wide) -> Wide:
    return linear_near_zero(x, 1, _wave(np.sin, x))


def cos(x: Wide) -> Wide:
    return _wave(np.cos, x)


def floor(x: Wide) -> Wide:
    low, high = map(np.floor, x.ends())
    large = wide.where(x.radius == 0, x, wide.widen(x, wide.ONE))
    return wide.where(x.scale > 52, large, wide.of((low + high) / 2, (high - low) / 2))


def sqrt(x: Wide) -> Wide:
    odd = x.scale & 1
    mantissa, radius = x.mantissa * (1 + odd), x.radius * (1 + odd)
    root = np.sqrt(np.maximum(mantissa, 0))
    # A bound that reaches below 0 is cut there: wherever the root has a value, its argument is not negative.
    error = np.where(x.positive, radius / root + ULP * root, np.sqrt(mantissa + radius) * wide.SLACK)
    return wide.normalise(root, error, x.scale >> 1)


def whole_power(x: Wide, exponent: int) -> Wide:
    if exponent < 0:
        return wide.reciprocal(whole_power(x, -exponent))
    if exponent < 2:
        return x if exponent else wide.where(x.known, wide.ONE, wide.UNKNOWN)
    half = whole_power(x, exponent // 2)
    return wide.mul(half, half, x if exponent % 2 else wide.ONE)


def power(base: Wide, exponent: Wide, log_size: Wide) -> Wide:
    """base^exponent, given ln |base|."""
    result = exp(wide.mul(exponent, log_size))
    if base.positive.all():
        return result
    result = wide.where(base.negative, wide.mul(result, alternating(exponent)), result)
    near_zero = base.known & ~base.positive & ~base.negative
    if near_zero.any():
        reach = exp(wide.mul(exponent, ln(wide.ceiling_of(base))))
        small = wide.where(base.zero, wide.ZERO, wide.widen(wide.ZERO, reach))
        small = wide.where(exponent.positive, small, wide.where(exponent.zero, wide.ONE, wide.UNKNOWN))
        result = wide.where(near_zero, small, result)
    return result


def alternating(exponent: Wide) -> Wide:
    """(-1)^exponent."""
    return wide.of(np.where((exponent.scale > 53) & (exponent.radius == 0), 1, 1 - 2 * (exponent.whole() % 2)))


def decide(gap: Wide, symbol: str) -> tuple[Mask, Mask]:
    """Where `gap symbol 0` is true beyond the error bound, and where it is false beyond it."""
    above, below, tie = gap.positive, gap.negative, gap.zero
    if symbol == "=":
        return tie, above | below
    if symbol == "!=":
        return above | below, tie
    if symbol.startswith("<"):
        above, below = below, above
    return (above | tie, below) if symbol.endswith("=") else (above, below | tie)


def maximum(x: Wide, y: Wide) -> Wide:
    gap = wide.sub(x, y)
    first, second = decide(gap, ">=")
    return wide.where(first, x, wide.where(second, y, wide.widen(x, gap)))


def minimum(x: Wide, y: Wide) -> Wide:
    return wide.neg(maximum(wide.neg(x), wide.neg(y)))
