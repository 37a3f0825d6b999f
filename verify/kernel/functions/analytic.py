"""What the records build their ranges, series and continuations from.

flint's series read as 0 past their length, so the length is set in one place and checked at each read.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from flint import acb, arb, arb_series, ctx

from verify.kernel.proof import Rejected
from verify.kernel.ranges.interval import INF, NEG_INF, Interval, down, up


class NotSmooth(Rejected):
    """Some subtree may have a hole, a pole, a jump or a kink."""


def monotone(f: Callable[[arb], arb], least_at: arb, most_at: arb, floor: arb = NEG_INF, top: arb = INF) -> Interval:
    """The range of f, given where it is least and greatest, and bounds that also serve at an infinite end."""
    least = f(least_at) if least_at.is_finite() else least_at
    greatest = least if least_at == most_at else f(most_at) if most_at.is_finite() else most_at
    return Interval(max(down(least), floor), min(up(greatest), top))


def off_cuts(f: Callable[[acb], acb], is_clear: Callable[[acb], bool]) -> Callable[[acb], acb]:
    """Arb gives a finite ball across a branch cut too, and an integral must not use that."""
    return lambda z: f(z) if is_clear(z) else acb(arb.nan())


@contextmanager
def length(count: int) -> Iterator[None]:
    before = ctx.cap
    ctx.cap = count
    try:
        yield
    finally:
        ctx.cap = before


def coefficients(series: arb_series) -> list[arb]:
    if series.prec < ctx.cap:
        raise NotSmooth("a series lost terms")
    return [series[i] for i in range(ctx.cap)]


def start(series: arb_series) -> Interval:
    value = series[0]
    return Interval(value, value) if value.is_exact() and value.is_finite() else Interval.around(value)


def starting(head: arb, series: arb_series) -> arb_series:
    """The series with another constant term."""
    return arb_series([head, *coefficients(series)[1:]])


def along(outer: list[arb], x: arb_series) -> arb_series:
    """Compose with x the coefficients that are taken about x's constant term. flint refuses an inner series of 0."""
    change = starting(arb(0), x)
    return arb_series(outer)(change) if change.length() else arb_series(outer[:1])


def from_ends(f: Callable[[arb_series], arb_series], x: arb_series, above: arb, order: int = 0) -> arb_series:
    """The series of f's derivative of this order, if each derivative is monotone past `above`: exact ends bound it."""
    where, count = start(x), ctx.cap
    if not (where.lo > above and where.is_bounded()):
        raise NotSmooth("an argument may be too near the end of its domain")
    with length(count + order):
        left = coefficients(f(arb_series([where.lo, 1])))
        right = left if where.is_point() else coefficients(f(arb_series([where.hi, 1])))
    return along([left[i + order].union(right[i + order]) * arb(i + 1).rising(order) for i in range(count)], x)
