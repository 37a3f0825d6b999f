"""A set of possible signs, as a bit mask, and its arithmetic."""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction

from flint import fmpq

from verify.kernel.ranges.interval import Interval

Signs = int
LT, EQ, LE, GT, NE, GE, ANY = range(1, 8)
OF_SYMBOL = {"<": LT, "<=": LE, "=": EQ, ">=": GE, ">": GT}

# Two magnitudes are enough to meet every sign that a sum can have.
_MEMBERS = [[x for bit, xs in ((LT, (-1, -2)), (EQ, (0,)), (GT, (1, 2))) if s & bit for x in xs] for s in range(8)]


def of_number(value: int | fmpq) -> Signs:
    return GT if value > 0 else LT if value < 0 else EQ


def _table(operation: Callable[[int, int], int]) -> list[list[Signs]]:
    return [[sum({of_number(operation(x, y)) for x in left for y in right}) for right in _MEMBERS] for left in _MEMBERS]


PLUS = _table(lambda x, y: x + y)
TIMES = _table(lambda x, y: x * y)
OPPOSITE = TIMES[LT]


def within(signs: Signs, allowed: Signs) -> bool:
    return signs & ~allowed == 0


def of_interval(interval: Interval) -> Signs:
    return LT * (interval.lo < 0) | EQ * (interval.lo <= 0 <= interval.hi) | GT * (interval.hi > 0)


def of_power(base: Signs, exponent: int | Fraction) -> Signs:
    """The signs of base^exponent where it has a value."""
    if exponent == 0:
        return GT
    if exponent < 0:
        base &= NE
    if exponent.denominator != 1:
        return base & GE
    return base if exponent % 2 else base & EQ | (GT if base & NE else 0)
