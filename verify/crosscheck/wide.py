"""Arrays of floats that carry their own logarithm and a running error bound.

An entry means (mantissa +- radius) * 2^scale. The scale is a 64-bit integer, so exp(10^14) is in range and small
integers stay exact. A NaN mantissa means "cannot be evaluated". Callers silence NumPy's warnings.
"""

from __future__ import annotations

from functools import lru_cache, reduce
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.int64]
Mask = NDArray[np.bool_]

ULP = 2.0**-52
# Covers the rounding of the error bound's own arithmetic.
SLACK = 1 + 8 * ULP
MAX_SCALE = 1 << 50
ZERO_SCALE = -(1 << 60)
# A term this many binary places below another is as good as absent; stopping here avoids slow subnormal floats.
NEGLIGIBLE = -300
FLOAT_SCALE = 1000
LARGEST = 2.0**1020


def power_of_two(exponent: Integers) -> Floats:
    """Exact for exponents from -1022 to 1023, and much quicker than ldexp."""
    return ((exponent + 1023) << 52).view(np.float64)


class Wide(NamedTuple):
    """Normalised: |mantissa| + radius lies in [1/2, 1), or both are 0 and the scale is ZERO_SCALE."""

    mantissa: Floats
    radius: Floats
    scale: Integers

    @property
    def known(self) -> Mask:
        return np.isfinite(self.mantissa + self.radius)

    @property
    def positive(self) -> Mask:
        return self.mantissa > self.radius

    @property
    def negative(self) -> Mask:
        return self.mantissa < -self.radius

    @property
    def zero(self) -> Mask:
        return np.equal(self.scale, ZERO_SCALE)

    def take(self, rows: Integers | Mask) -> Wide:
        """The chosen rows. An array of one entry stands for that entry in every row."""
        if len(self.mantissa) == 1:
            rows = np.zeros(np.count_nonzero(rows) if rows.dtype == bool else len(rows), np.int64)
        return Wide(self.mantissa[rows], self.radius[rows], self.scale[rows])

    def floats(self) -> tuple[Floats, Floats]:
        """Value and error as ordinary floats. Too large is infinite; too small is 0 with an error."""
        unit = power_of_two(np.minimum(np.maximum(self.scale, -FLOAT_SCALE // 2), FLOAT_SCALE))
        value, error = self.mantissa * unit, self.radius * unit
        small, large = self.scale < -FLOAT_SCALE // 2, self.scale > FLOAT_SCALE
        if small.any():
            value, error = np.where(small, 0 * value, value), np.where(small, error + np.abs(value), error)
        if large.any():
            value, error = np.where(large, value * np.inf, value), np.where(large & (error > 0), np.inf, error)
        return value, error

    def ends(self) -> tuple[Floats, Floats]:
        value, error = self.floats()
        error = np.where(error > 0, error + ULP * np.abs(value), 0)
        beyond = np.isinf(value) & (self.positive | self.negative)
        return np.where(beyond, value, value - error), np.where(beyond, value, value + error)

    def whole(self) -> Floats:
        """For a place that only an integer may fill: the one integer within the bound, else NaN."""
        value, error = self.floats()
        nearest = np.rint(value)
        return np.where((error < 0.25) & (np.abs(value - nearest) <= error), nearest, np.nan)


def normalise(mantissa: Floats, radius: Floats, scale: Integers) -> Wide:
    """The hot spot of the float path, hence the work in place and on the exponent's bits."""
    size = np.abs(mantissa) + radius
    exponent = size.view(np.int64) & (0x7FF << 52)
    unit = ((2045 << 52) - exponent).view(np.float64)
    mantissa, radius, zero = mantissa * unit, radius * unit, size == 0
    exponent >>= 52
    exponent += scale - 1022
    exponent[zero] = 0
    ordinary = (size < LARGEST) & (np.abs(exponent) < MAX_SCALE)
    if np.count_nonzero(ordinary) < len(ordinary):
        (rare,) = (~ordinary).nonzero()
        tiny = (size[rare] < LARGEST) & (exponent[rare] < 0)
        mantissa[rare] = middle = np.where(tiny, 0, np.nan)
        radius[rare], exponent[rare] = middle + 0.5, tiny * (2 - MAX_SCALE)
    exponent[zero] = ZERO_SCALE
    return Wide(mantissa, radius, exponent)


def of(value: Floats | float, error: Floats | float = 0.0) -> Wide:
    return normalise(np.atleast_1d(np.asarray(value, np.float64)), np.asarray(error, np.float64), np.zeros(1, np.int64))


def rounded(value: Floats | float, ulps: float = 1) -> Wide:
    return of(value, np.abs(value) * (ulps * ULP))


@lru_cache(maxsize=1 << 10)
def rational(top: int, bottom: int = 1) -> Wide:
    if top == 0 or top == bottom:
        return ONE if top else ZERO
    scale = top.bit_length() - bottom.bit_length()
    top, bottom = (top, bottom << scale) if scale > 0 else (top << -scale, bottom)
    value = top / bottom
    exact = value.as_integer_ratio()[0] * bottom == value.as_integer_ratio()[1] * top
    return normalise(np.array([value]), np.array([0.0 if exact else abs(value) * ULP]), np.array([scale]))


ZERO, HALF, ONE, TWO, UNKNOWN = of(0.0), of(0.5), of(1.0), of(2.0), of(np.nan)


def where(mask: Mask, chosen: Wide, other: Wide) -> Wide:
    return Wide(
        np.where(mask, chosen.mantissa, other.mantissa),
        np.where(mask, chosen.radius, other.radius),
        np.where(mask, chosen.scale, other.scale),
    )


def concatenate(parts: list[Wide]) -> Wide:
    return Wide(*(np.concatenate(field) for field in zip(*parts)))


def neg(x: Wide) -> Wide:
    return x if x is ZERO else Wide(-x.mantissa, x.radius, x.scale)


def absolute(x: Wide) -> Wide:
    return Wide(np.abs(x.mantissa), x.radius, x.scale)


def unit_below(scale: Integers, top: Integers) -> Floats:
    return power_of_two(np.maximum(scale - top, NEGLIGIBLE))


def add(x: Wide, y: Wide) -> Wide:
    if x is ZERO or y is ZERO:
        return y if x is ZERO else x
    top = np.maximum(x.scale, y.scale)
    x_unit, y_unit = unit_below(x.scale, top), unit_below(y.scale, top)
    left, right = x.mantissa * x_unit, y.mantissa * y_unit
    total = left + right
    inexact = (total - left != right) | (total - right != left)
    return normalise(total, (x.radius * x_unit + y.radius * y_unit) * SLACK + np.abs(total) * (ULP * inexact), top)


def sub(x: Wide, y: Wide) -> Wide:
    return add(x, neg(y))


def _product(x: Wide, y: Wide) -> Wide:
    """Not normalised. It is exact if a factor is a power of two, or if each has at most 26 significant bits."""
    x_size, y_size = np.abs(x.mantissa), np.abs(y.mantissa)
    x_bits, y_bits = x.mantissa.view(np.int64), y.mantissa.view(np.int64)
    rounding = y_size * ULP
    if not (y.radius.all() or x.radius.all()):  # only a product of exact factors can be exact
        is_short = (x_bits | y_bits) & ((1 << 27) - 1) == 0
        rounding = rounding * ~(is_short | (x_bits << 12 == 0) | (y_bits << 12 == 0))
    radius = x_size * (y.radius + rounding)
    radius += x.radius * (y_size + y.radius)
    radius *= SLACK
    return Wide(x.mantissa * y.mantissa, radius, x.scale + y.scale)


def mul(*factors: Wide) -> Wide:
    """Each factor takes at most one bit from the mantissa, so that a few dozen need normalising only once."""
    others = [factor for factor in factors if factor is not ONE] or [ONE]
    if len(others) > 64:
        others = [mul(*others[:64]), mul(*others[64:])]
    return others[0] if len(others) == 1 else normalise(*reduce(_product, others))


def reciprocal(x: Wide) -> Wide:
    size = np.abs(x.mantissa)
    relative = np.where(size > x.radius, x.radius / (size - x.radius) * SLACK + ULP * (size != 0.5), np.nan)
    return normalise(1 / x.mantissa, relative / size, -x.scale)


def div(x: Wide, y: Wide) -> Wide:
    return mul(x, reciprocal(y))


def ceiling_of(x: Wide) -> Wide:
    """An exact number that is at least |x|."""
    return normalise((np.abs(x.mantissa) + x.radius) * SLACK, np.zeros(1), x.scale)


def widen(x: Wide, error: Wide) -> Wide:
    return add(x, normalise(np.zeros(1), np.abs(error.mantissa) + error.radius, error.scale))


def log2_size(x: Wide) -> Floats:
    return np.log2(np.abs(x.mantissa)) + x.scale


def log2_error(x: Wide) -> Floats:
    return np.log2(x.radius) + x.scale


def tighter(x: Wide, y: Wide) -> Wide:
    """Of two evaluations of one quantity, the one with the smaller bound in each row."""
    return where(~x.known | (log2_error(y) < log2_error(x)), y, x)


def total_by_owner(terms: Wide, owners: Integers, count: int) -> Wide:
    """For each of `count` rows, the sum of the terms that it owns."""
    if len(terms.mantissa) != len(owners):
        terms = terms.take(owners)
    top = np.full(count, ZERO_SCALE)
    np.maximum.at(top, owners, terms.scale)
    unit = unit_below(terms.scale, top[owners])

    def total(values: Floats) -> Floats:
        return np.bincount(owners, values * unit, count).astype(np.float64)

    additions = np.maximum(np.bincount(owners, minlength=count) - 1, 0)
    radius = total(terms.radius) * (1 + additions * ULP) + total(np.abs(terms.mantissa)) * additions * ULP
    return normalise(total(terms.mantissa), radius, top)
