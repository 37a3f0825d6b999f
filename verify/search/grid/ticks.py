"""The values that a grid gives one variable. They are exact and short, since the reports show them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from math import gcd
from typing import NamedTuple

from flint import arb, fmpq

from verify.kernel.point.values import value_at
from verify.kernel.term.claim import Relation
from verify.kernel.term.core import add, mul, neg, sub
from verify.kernel.term.expr import ONE, ZERO, Expr, Kind, apply, is_integer, num
from verify.search.sampling.axis import outermost, rounded, tightest
from verify.search.sampling.balls import BallEvaluator
from verify.search.sampling.binary import power_of_ten, progression

# A variable that sets the length of a sum, a Hermite index or a count stays below this.
AFFORDABLE = 256
# Powers of ten: of large values, of the logarithms of vast ones, and of distances from 0 or from an end.
_LARGE = (4, 5, 6, 7, 8, 9, 10, 12, 15, 18, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500, 1000)
_VAST = (4, 5, 6, 9)
_NEAR = (1, 2, 3, 4, 6, 9, 12, 20, 30, 50, 100, 200, 300)
_CORNER_ORDERS = (300, 10**6, 10**9)

# About how many orders of magnitude a value lies out towards infinity, or in towards a limit; and the value.
_Tick = tuple[int, Expr]
# A bound, and whether it is so large that steps away from it are in proportion to it.
_Side = tuple[Relation, bool]


class Ticks(NamedTuple):
    """The simplest come first. `corners` are those to try before the work can run out."""

    values: tuple[Expr, ...]
    corners: tuple[Expr, ...] = ()

    def ranked(self, rank: int) -> Expr:
        return self.values[min(rank, len(self.values) - 1)]


@lru_cache(maxsize=1 << 11)
def ticks_within(
    kind: Kind,
    bounds: tuple[Relation, ...],
    earlier: tuple[tuple[str, Expr], ...],
    run: int,
    costly: bool,
    thresholds: tuple[Expr, ...],
) -> Ticks:
    """`run` is about how many small values to take. A `costly` variable's size sets the work of an evaluation."""
    low, high = tightest(bounds, BallEvaluator(allowance=10**9), dict(earlier), 64)
    bottom, top = low.number if low else arb.neg_inf(), high.number if high else arb.pos_inf()
    if bottom > top:
        return Ticks(())
    if costly and top > AFFORDABLE > bottom:
        high = None
    first, last = (outermost(end.bound, kind) if end else [] for end in (low, high))
    if low and high and low.bound.right is high.bound.right:
        return Ticks(tuple(first))
    inner = [tick for size, tick in _landmarks(kind, run, costly) if bottom < size < top]
    corners = [*last, *(value for threshold in thresholds for value in _beside(threshold, kind))]
    farthest = [value for _, value in inner[-2:] if costly]
    if kind == "real":
        inner += _real_ticks(*(end and (end.bound, abs(end.number) > 10) for end in (low, high)), run)
    else:
        # The landmarks are sparse out here, so runs of integers go inward from the ends.
        for ends, size, length in ((first, bottom, run // 2), (last, top, -2)):
            if ends and abs(size) > run // 2:
                inner += _run_from(ends[0], length * progression(kind)[0], kind)
    inner.sort(key=lambda tick: tick[0])
    values = [value for _, value in inner]
    farthest += [value for orders, value in inner if orders in _CORNER_ORDERS]
    return Ticks((*first, *values[:2], *corners, *values[2:]), (*corners, *farthest))


@lru_cache(maxsize=16)
def _landmarks(kind: Kind, run: int, costly: bool) -> list[tuple[arb, _Tick]]:
    """Values that do not depend on a range, each with its size: a run of small ones, then geometric steps."""
    step, start = progression(kind)
    counts = list(range(run if is_integer(kind) else 13))
    while counts[-1] * step < 2000:
        counts.append(counts[-1] * 5 // 4 + 1)
    sizes = {fmpq(step * count + start) for count in (*counts, 100 // step, 200 // step)}
    if kind == "real":
        sizes |= {fmpq(p, q) for q in (2, 3, 4, 5, 10) for p in range(1, 8 * q) if p * q <= max(run, 20)}
    small = sorted(sizes, key=lambda size: (size.p * size.q**2, size))
    ticks = [(0, num(size)) for size in small if size <= AFFORDABLE or not costly]
    ticks += [(n, power_of_ten(-n)) for n in _NEAR[1:] if kind == "real"]
    if not costly:
        ticks += [(n, add(power_of_ten(n), num(start))) for n in _LARGE]
        ticks += [(10**n, rounded(apply("exp", power_of_ten(n)), kind, "floor")) for n in _VAST]
    signed = dict.fromkeys((orders, each) for orders, value in ticks for each in (value, neg(value)))
    return [(value_at(value, {}).lo, (orders, value)) for orders, value in signed]


@lru_cache(maxsize=256)
def _run_from(end: Expr, reach: int, kind: Kind) -> list[_Tick]:
    step = progression(kind)[0] * (1 if reach > 0 else -1)
    return [(0, add(end, num(offset))) for offset in range(step, reach + step, step)]


@lru_cache(maxsize=256)
def _real_ticks(low: _Side | None, high: _Side | None, run: int) -> list[_Tick]:
    """Even steps across a bounded range or out from its one end, and geometric steps towards each end."""
    shares = [fmpq(p, q) for q in range(2, 30) for p in range(1, q) if gcd(p, q) == 1][:run]
    ticks: list[_Tick] = []
    for (_, symbol, end), is_large in filter(None, (low, high)):
        if low and high:
            scale = sub(high[0].right, low[0].right)
            distances = [(0, num(share)) for share in shares if ">" in symbol]
        else:
            scale = apply("abs", end) if is_large else ONE
            distances = [(0, num(4 * share / (1 - share))) for share in shares]
        distances += [(n, power_of_ten(-n)) for n in (_NEAR[:7:2] if "=" in symbol else _NEAR)]
        inward = "add" if ">" in symbol else "sub"
        for orders, distance in distances:
            offset = mul(distance, scale)
            ticks.append((orders, offset if end is ZERO and inward == "add" else apply(inward, end, offset)))
    return ticks


def _beside(threshold: Expr, kind: Kind) -> Iterator[Expr]:
    """A threshold and its neighbours on both sides."""
    if is_integer(kind):
        return (add(rounded(threshold, kind, "ceil"), num(i * progression(kind)[0])) for i in (0, -1, 1, -2))
    offsets = (fmpq(0), *(fmpq(sign, 10**n) for n in (9, 2) for sign in (-1, 1)))
    return (num(offset) if threshold is ZERO else mul(num(1 + offset), threshold) for offset in offsets)
