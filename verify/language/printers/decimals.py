"""Decimals for enclosures: only digits that are certain, at any magnitude."""

from __future__ import annotations

from typing import Literal

from flint import arb, ctx, fmpq, fmpz

from verify.kernel.ranges.interval import Interval, ceiling_of, floor_of, negated

Rounding = Literal["nearest", "down", "up"]

# Up to this many bits of exponent a number is scaled in exact arithmetic, so that exact decimals stay exact.
EXACT_EXPONENT = 1 << 19
# A decimal exponent longer than this is itself rounded.
MAX_EXPONENT_BITS = 100
PLAIN_ZEROS = 4
_ABOUT_HALF = fmpq(501, 1000)


def decimal(interval: Interval, digits: int, rounding: Rounding = "nearest") -> str:
    """At most `digits` significant digits.

    "down" is at most every member and "up" at least every member. "nearest" is within one unit of its last digit of
    every member, and is their common rounding if they have one; it has fewer digits if the interval is too wide, and is
    a range in brackets if no digit is certain.
    """
    if rounding != "nearest":
        return _bound(interval.lo if rounding == "down" else interval.hi, digits, rounding)
    if interval.lo.is_zero() and interval.hi.is_zero():
        return "0"
    if interval.is_bounded() and (interval.lo > 0 or interval.hi < 0):
        sign, size = "-" * (interval.hi < 0), abs(interval)
        if _is_astronomical(size.lo) or _is_astronomical(size.hi):
            with ctx.workprec(4 * digits + 64):
                logarithm = Interval.around(size.lo.log()).hull(Interval.around(size.hi.log()))
            return f"{sign}exp({decimal(logarithm, digits)})"
        if (text := _certain_digits(size, digits)) is not None:
            return sign + text
    return f"[{_bound(interval.lo, 3, 'down')}, {_bound(interval.hi, 3, 'up')}]"


def told_apart(left: Interval | None, right: Interval | None, tie: bool = False) -> tuple[str | None, str | None]:
    """Two sides as decimals, with enough digits to differ unless they tie."""
    if left is None or right is None:
        return None, None
    for digits in () if tie else (12, 24, 48, 96, 192):
        if (texts := (decimal(left, digits), decimal(right, digits)))[0] != texts[1]:
            return texts
    return decimal(left, 12), decimal(right, 12)


def short_fraction(value: fmpq, limit: int = 12) -> str | None:
    """`3/16`, if the rational has at most about `limit` digits above and below."""
    return str(value) if value.height_bits() * 3 <= limit * 10 else None


def _is_astronomical(end: arb) -> bool:
    return end.man_exp()[1].bit_length() > MAX_EXPONENT_BITS


def _certain_digits(size: Interval, digits: int) -> str | None:
    if not size.is_point():
        with ctx.workprec(64):
            digits = min(digits, max(1, _exponent(size.hi) - _exponent((size.hi - size.lo).upper()) + 1))
    for count in range(digits, max(0, digits - 8), -1):
        exponent = _exponent(size.hi) - count + 1
        low, high = _scaled(size.lo, exponent)[0], _scaled(size.hi, exponent)[1]
        nearest = ((low + high) / 2 + fmpq(1, 2)).floor()
        # A width far below the last digit can still straddle a rounding boundary; either neighbour is then right.
        if nearest > 0 and nearest - low <= _ABOUT_HALF and high - nearest <= _ABOUT_HALF:
            return _written(nearest, exponent, count)
    return None


def _bound(end: arb, digits: int, rounding: Rounding) -> str:
    if not end.is_finite():
        return "oo" if end > 0 else "-oo"
    if end.is_zero():
        return "0"
    if end < 0:
        return "-" + _bound(negated(end), digits, "up" if rounding == "down" else "down")
    if _is_astronomical(end):
        with ctx.workprec(4 * digits + 64):
            return f"exp({decimal(Interval.around(end.log()), digits, rounding)})"
    exponent = _exponent(end) - digits + 1
    low, high = _scaled(end, exponent)
    return _written(low.floor() if rounding == "down" else high.ceil(), exponent, digits)


def _exponent(end: arb) -> int:
    """floor(log10(end)) for a positive end; perhaps one less if that is vast and all but an integer."""
    with ctx.workprec(MAX_EXPONENT_BITS + 64):
        logarithm = end.log() / arb.const_log10()
        low, high = int(floor_of(logarithm.lower()).fmpz()), int(floor_of(logarithm.upper()).fmpz())
    return high if low == high or _scaled(end, high)[0] >= 1 else low


def _scaled(end: arb, exponent: int) -> tuple[fmpq, fmpq]:
    """Rational bounds for end / 10^exponent, a number of moderate size."""
    mantissa, twos = end.man_exp()
    if max(abs(int(twos)), abs(exponent)) <= EXACT_EXPONENT:
        exact = mantissa * fmpq(2) ** int(twos - exponent) / fmpq(5) ** exponent
        return exact, exact
    with ctx.workprec(2 * MAX_EXPONENT_BITS + 64):
        rough = (end / arb(10) ** exponent).upper()
    if rough < fmpq(1, 2**32):
        return fmpq(0), fmpq(1, 2**32)
    with ctx.workprec(int(rough.man_exp()[1]) + 4 * MAX_EXPONENT_BITS + 256 + rough.bits()):
        scaled = end / arb(10) ** exponent * 2**32
        return fmpq(floor_of(scaled.lower()).fmpz(), 2**32), fmpq(ceiling_of(scaled.upper()).fmpz(), 2**32)


def _written(mantissa: fmpz, exponent: int, digits: int) -> str:
    """mantissa * 10^exponent, with no digit added."""
    text = str(mantissa)  # flint has no limit on the number of digits.
    if len(text) > digits and text.endswith("0"):  # Rounding has carried into a new place.
        text, exponent = text[:-1], exponent + 1
    return text if exponent == 0 else with_point(text, len(text) + exponent)


def with_point(digits: str, before: int) -> str:
    """The number with these significant digits, of which `before` stand before the point."""
    if 0 < before < len(digits):
        return f"{digits[:before]}.{digits[before:]}"
    if -PLAIN_ZEROS <= before <= 0:
        return "0." + "0" * -before + digits
    return f"{digits[0]}{'.' * (len(digits) > 1)}{digits[1:]}e{before - 1}"
