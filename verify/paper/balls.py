"""From the user's constants to Arb balls, and from balls to decimal strings."""

from collections.abc import Callable
from typing import Literal

from flint import arb, ctx

from verify.errors import InputError
from verify.kernel.point import values as point
from verify.kernel.ranges.interval import Interval
from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import Expr, num
from verify.language.printers import decimals as point_text

MAX_DIGITS = 1_000_000
GUARD_BITS = 64
# `refine` gives up after this many extra bits. He_n loses about n/40 bits, so this is far more than any input needs.
MAX_EXTRA_BITS = 1 << 16


def check_range(name: str, value: int, least: int, most: int) -> None:
    if not least <= value <= most:
        raise InputError(f"{name} must be an integer from {least} to {most:,}")


def check_constant(name: str, expr: Expr, least: int) -> None:
    """Raise InputError unless `expr` is a real number that is certainly at least `least`."""
    if expr.free:
        raise InputError(f"{name} must be a constant, but it mentions {', '.join(sorted(expr.free))}")
    comparison = point.compare_at(Relation(expr, ">=", num(least)), {})
    if comparison.truth == "fails":
        raise InputError(f"{name} must be at least {least}")
    if comparison.truth == "undefined":
        raise InputError(f"{name} has no value: {comparison.reason}")
    if comparison.truth != "holds":
        raise InputError(f"cannot tell whether {name} is at least {least}: it is too close, or too large to enclose")


def ball_of(expr: Expr, bits: int) -> arb:
    """A constant, to about `bits` bits."""
    try:
        value = point.value_at(expr, {}, bits * 3 // 10 + 2)
    except point.Unknown as error:
        raise InputError(f"cannot enclose the given number to {bits} bits") from error
    return value.lo if value.lo == value.hi else value.lo.union(value.hi)


def refine(compute: Callable[[int], arb], digits: int) -> arb:
    """Call `compute(bits)` at rising precision until its ball is exact or has `digits` digits and a margin."""
    wanted = digits * 10 // 3 + GUARD_BITS
    extra = GUARD_BITS
    while extra <= MAX_EXTRA_BITS:
        with ctx.workprec(wanted + extra):
            ball = compute(wanted + extra)
        if ball.is_finite() and (ball.is_exact() or ball.rel_accuracy_bits() >= wanted):
            return ball
        extra *= 4
    raise InputError(f"cannot reach {digits} digits for this input")


def decimal(ball: arb, digits: int, rounding: Literal["nearest", "down", "up"] = "nearest") -> str:
    with ctx.workprec(digits * 10 // 3 + 2 * GUARD_BITS):
        return point_text.decimal(Interval(ball.lower(), ball.upper()), digits, rounding)
