"""A set of possible signs, and its arithmetic."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from enum import IntEnum
from fractions import Fraction
from functools import reduce

from flint import fmpq

from verify.kernel.ranges.interval import Interval


class Signs(IntEnum):
    """A subset of {negative, zero, positive}, one bit each. `&`, `|` and `^` are those of sets.

    It is no IntFlag, whose operators are several times slower.
    """

    NONE = 0
    LT = 1
    EQ = 2
    LE = 3
    GT = 4
    NE = 5
    GE = 6
    ANY = 7

    def __and__(self, other: int) -> Signs:
        return _SETS[int.__and__(self, other)]

    def __or__(self, other: int) -> Signs:
        return _SETS[int.__or__(self, other)]

    def __xor__(self, other: int) -> Signs:
        return _SETS[int.__xor__(self, other)]


NONE, LT, EQ, LE, GT, NE, GE, ANY = _SETS = tuple(Signs)
OF_SYMBOL = {"<": LT, "<=": LE, "=": EQ, ">=": GE, ">": GT, "!=": NE}
# How a function's record states a condition.
OF_TEST = {"> 0": GT, ">= 0": GE, "!= 0": NE}

# Two magnitudes are enough to meet every sign that a sum can have.
_MEMBERS = [[x for bit, xs in ((LT, (-1, -2)), (EQ, (0,)), (GT, (1, 2))) if s & bit for x in xs] for s in Signs]


def of_number(value: int | fmpq) -> Signs:
    top = value.numerator  # An fmpq compares slowly.
    return GT if top > 0 else LT if top < 0 else EQ


def union(sets: Iterable[Signs]) -> Signs:
    return reduce(Signs.__or__, set(sets), NONE)


def _table(operation: Callable[[int, int], int]) -> list[list[Signs]]:
    return [[union(of_number(operation(x, y)) for x in xs for y in ys) for ys in _MEMBERS] for xs in _MEMBERS]


PLUS = _table(lambda x, y: x + y)
TIMES = _table(lambda x, y: x * y)
OPPOSITE = TIMES[LT]


def within(signs: Signs, allowed: Signs) -> bool:
    return int.__and__(signs, allowed) == signs


def admits(allowed: Signs, side: int) -> bool:
    """Whether the set holds the sign of -1, 0 or 1."""
    return bool(allowed >> (side + 1) & 1)


def of_interval(interval: Interval) -> Signs:
    return _SETS[LT * (interval.lo < 0) + EQ * (interval.lo <= 0 <= interval.hi) + GT * (interval.hi > 0)]


def of_power(base: Signs, exponent: int | Fraction) -> Signs:
    """The signs of base^exponent where it has a value."""
    if exponent == 0:
        return GT
    if exponent < 0:
        base &= NE
    if exponent.denominator != 1:
        return base & GE
    return base if exponent % 2 else TIMES[base][base] & GE
