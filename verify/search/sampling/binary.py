"""Exact binary numbers of any magnitude, held as arbs of radius 0. These helpers do not depend on the precision."""

from __future__ import annotations

from collections.abc import Sequence

from flint import arb, ctx, fmpq

from verify.kernel.ranges.interval import negated
from verify.kernel.term.expr import TWO, Expr, Kind, apply, num

NOUGHT = arb(0)
# Beyond this many bits a number is never written out in full.
WRITTEN_BITS = 7000


def binary(mantissa: int, exponent: int) -> arb:
    return arb((mantissa, exponent))


def to_dyadic(x: arb) -> tuple[int, int]:
    mantissa, exponent = x.mid().man_exp()
    return int(mantissa), int(exponent)


def magnitude(x: arb) -> int:
    """The n with 2^(n-1) <= |x| < 2^n; 0 for 0."""
    return x.bits() + int(x.mid().man_exp()[1])


def absolute(x: arb) -> arb:
    return negated(x) if x < 0 else x


def plus(x: arb, y: arb, spare: int = 320) -> arb:
    """The sum, exact unless that takes `spare` bits more than the terms have."""
    before, ctx.prec = ctx.prec, x.bits() + y.bits() + spare
    total = (x + y).mid()
    ctx.prec = before
    return total


def minus(x: arb, y: arb) -> arb:
    return plus(x, negated(y))


def times(x: arb, y: arb) -> arb:
    before, ctx.prec = ctx.prec, x.bits() + y.bits() + 2
    product = (x * y).mid()
    ctx.prec = before
    return product


def floor_at(x: arb, place: int) -> arb:
    """Rounded down to a multiple of 2^place."""
    mantissa, exponent = to_dyadic(x)
    if exponent >= place:
        return x.mid()
    return binary(mantissa >> min(place - exponent, mantissa.bit_length() + 1), place)


def shortened(x: arb, bits: int) -> arb:
    return floor_at(x, magnitude(x) - bits)


def progression(kind: Kind) -> tuple[int, int]:
    """The step between the integers of a kind, and the first that is not negative."""
    return 2 if kind in ("even", "odd") else 1, int(kind == "odd")


def of_kind(x: arb, kind: Kind, upwards: bool = False) -> arb:
    """The nearest number of the kind on one side of x. An odd number too long to write stays even, and is refused."""
    if kind == "real":
        return x
    if upwards:
        return negated(of_kind(negated(x), kind))
    if kind == "odd":
        return plus(floor_at(plus(x, arb(-1), WRITTEN_BITS), 1), arb(1), WRITTEN_BITS)
    return floor_at(x, int(kind == "even"))


def is_of_kind(x: arb, kind: Kind) -> bool:
    if kind == "real":
        return True
    return bool(x.is_integer()) and (kind == "integer" or (x.is_zero() or to_dyadic(x)[1] > 0) == (kind == "even"))


def rational(x: arb) -> fmpq | None:
    mantissa, exponent = to_dyadic(x)
    if abs(mantissa.bit_length() + exponent) > WRITTEN_BITS:
        return None
    return fmpq(mantissa << exponent) if exponent >= 0 else fmpq(mantissa, 1 << -exponent)


def literal(x: arb) -> Expr:
    """Exactly the ball's midpoint."""
    if (value := rational(x)) is not None:
        return num(value)
    mantissa, exponent = to_dyadic(x)
    scale = apply("pow", TWO, num(exponent))
    return scale if mantissa == 1 else apply("mul", num(mantissa), scale)


def power_of_ten(exponent: int) -> Expr:
    return apply("pow", num(10), num(exponent))


def halfway(low: arb, high: arb) -> arb:
    """A short number near the middle."""
    width = minus(high, low)
    return floor_at(plus(low, times(width, binary(1, -1))), magnitude(width) - 4)


def geometric_middle(a: arb, b: arb, anchors: Sequence[arb]) -> arb | None:
    """A point halfway between a and b in magnitude, seen from some anchor; None if they are of one size from each."""
    for anchor in anchors:
        u, v = minus(a, anchor), minus(b, anchor)
        if u.is_zero() or v.is_zero() or (u > 0) != (v > 0):
            continue
        low, high = sorted((magnitude(u), magnitude(v)))
        if high - low >= 3:
            middle = plus(anchor, binary(1 if u > 0 else -1, _middle_exponent(low, high) - 1))
            if a < middle < b or b < middle < a:
                return middle
    return None


def _middle_exponent(low: int, high: int) -> int:
    if high < 0:
        return -_middle_exponent(-high, -low)
    if low > 0 and high.bit_length() - low.bit_length() >= 3:
        return 1 << ((low.bit_length() + high.bit_length()) // 2 - 1)
    return (low + high) // 2
