"""Counts of multi-indices, coordinate by coordinate. No binomial formula is used, since those are what gets checked.

A table for k coordinates is a list of polynomials: in entry t, the coefficient of z^n counts the J in N^k with t
non-zero entries and |J| = n. Tables for k and l coordinates multiply to the table for k + l.
"""

from __future__ import annotations

from collections.abc import Callable

from flint import arb, fmpq, fmpz, fmpz_poly

from verify.kernel.functions.record import DEFINED, Condition, Function, Region, natural
from verify.kernel.ranges.interval import INF, Interval
from verify.kernel.term.core import add, sub
from verify.kernel.term.expr import ONE, ZERO, Expr, apply

Spend = Callable[[int], None]
Table = list[fmpz_poly]


def _count_indices(spend: Spend, k: int, d: int) -> fmpz:
    """How many J in N^k have |J| <= d. The table has a single entry, as the support is not tracked."""
    spend(_price(k, d, 1))
    return _last_total(_repeated([fmpz_poly([1] * (d + 1))], k, d))


def _count_support(spend: Spend, k: int, d: int, t: int, s: int) -> fmpz:
    """How many of those have exactly t non-zero entries, all multiples of s."""
    if t * s > d or t > k:
        return fmpz(0)
    spend(_price(k, d, t + 1))
    non_zero = fmpz_poly([int(entry > 0 and entry % s == 0) for entry in range(d + 1)])
    coordinate = [fmpz_poly([1]), non_zero, *[fmpz_poly([])] * t]
    return _last_total(_repeated(coordinate[: t + 1], k, d))


def _price(k: int, d: int, entries: int) -> int:
    digits = 1 + min(k, d) * (k + d).bit_length() // 256
    return (1 + k.bit_length()) * entries**2 * (1 + (d + 1) * digits // 8)


def _repeated(table: Table, k: int, d: int) -> Table:
    result = [fmpz_poly([1]), *[fmpz_poly([])] * (len(table) - 1)]
    for digit in f"{k:b}":
        result = _joined(result, result, d)
        if digit == "1":
            result = _joined(result, table, d)
    return result


def _joined(first: Table, second: Table, d: int) -> Table:
    return [
        sum((first[i].mul_low(second[t - i], d + 1) for i in range(t + 1)), fmpz_poly([])) for t in range(len(first))
    ]


def _last_total(table: Table) -> fmpz:
    return sum(table[-1].coeffs(), fmpz(0))


def _pascal(node: Expr, k: Expr, d: Expr, *support: Expr) -> tuple[tuple[Condition, ...], list[tuple[Expr, str]]]:
    """Let c(k, d) count the J in N^k with |J| <= d; for `count_support`, those with no zero entry.

    The empty J is the only one with k = 0, and the zero J the only one with d = 0. A last entry is as small as it may
    be, and is then removed, or else it is lowered by 1.
    """

    def c(k: Expr, d: Expr) -> Expr:
        return apply(node.op, k, d, *((k, ONE) if support else ()))

    longer, larger = add(k, ONE), add(d, ONE)
    equations = (
        (c(ZERO, d), ONE),
        (c(longer, ZERO), ZERO if support else ONE),
        (c(longer, larger), add(c(k, d if support else larger), c(longer, d))),
    )
    return (), [(sub(*sides), "=") for sides in equations]


def _counting(arity: int, count: Callable[..., fmpz], least: int) -> Function:
    def domain(*args: Expr) -> list[Region]:
        needs = (*(need for size in args for need in natural(size)), *((step, "> 0") for step in args[3:]))
        return [Region(DEFINED, needs, "a count's argument is not a natural number, or its step is 0")]

    return Function(
        arity=arity,
        domain=domain,
        range=lambda *_: Interval(arb(least), INF),
        value=lambda at, *args: fmpq(count(at.spend, *(at.integer(size, "a count's argument") for size in args))),
        facts=_pascal,
        integer=True,
        sizes=tuple(range(arity)),
    )


FUNCTIONS = {"count_indices": _counting(2, _count_indices, 1), "count_support": _counting(4, _count_support, 0)}
