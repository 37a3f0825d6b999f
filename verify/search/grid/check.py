"""Has the kernel evaluate a claim on its grid."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from flint import arb, ctx

from verify.kernel.functions.lowering import lower
from verify.kernel.point.values import MAX_BITS, Comparison, NoValue, Session, Unknown, examine, value_at
from verify.kernel.term.claim import Claim, Point, Relation
from verify.kernel.term.expr import Expr, apply, nodes
from verify.language.printers.decimals import decimal
from verify.search.grid.points import Grid, Values
from verify.search.witness.hunt import Hunt

# Work is counted in the kernel's units, of two or three microseconds each.
GRID_WORK = 25_000
POINT_PRICE = 5
POINT_LIMIT = 150_000
LEAST_POINTS = 8
GRID_BITS = 4096
# If algebra cannot show an equality, more digits seldom refute it.
EQUALITY_BITS = 256


class GridResult(NamedTuple):
    """The claim holds at the points `held`, and at `ties` of them two sides are equal.

    `margin` is the least |left - right| / max(|left|, |right|) among the others. `failure` is a simple point where the
    claim fails or has no value.
    """

    held: tuple[Point, ...]
    undecided: int
    ties: int
    margin: str | None
    margin_point: Point | None
    failure: Point | None


def check_grid(
    claim: Claim, overrides: Values, size: int, near: Values | None = None, work: int = GRID_WORK
) -> GridResult:
    """About `size` points, or fewer if they cost more than `work`.

    `overrides` replaces a variable's values, and `near` adds both sides of thresholds.
    """
    with ctx.workprec(64):
        tally = _Tally(claim, Grid(claim, overrides, near or {}, size), MAX_BITS if near else GRID_BITS)
        tally.explore(size, work)
        _, point, relation = min(tally.margins, key=lambda each: each[0], default=(None, None, None))
        margin = None if point is None or relation is None else _margin_text(relation, point)
        failure = _simplest_failure(claim, tally.failed) if tally.failed else None
    return GridResult(tuple(tally.held), tally.undecided, tally.ties, margin, point, failure)


def relative_gap(comparison: Comparison) -> arb | None:
    """About |left - right| / max(|left|, |right|). None at a tie, or if a side has no enclosure."""
    _, left, right, tie, _, gap = comparison
    if tie or left is None or right is None or gap is None:
        return None
    size = (abs(gap).hi / abs(left.lo).max(abs(right.lo))).mid()
    return size if size.is_finite() and size > 0 else None


class _Tally:
    def __init__(self, claim: Claim, grid: Grid, max_bits: int) -> None:
        self.claim, self.grid, self.session = claim, grid, Session(POINT_LIMIT)
        self.max_bits = EQUALITY_BITS if all(each.symbol == "=" for each in claim.relations) else max_bits
        self.seen: set[tuple[Expr, ...]] = set()
        self.held: list[Point] = []
        self.failed: list[Point] = []
        self.margins: list[tuple[arb, Point, Relation]] = []
        self.undecided = self.ties = 0

    def explore(self, size: int, work: int) -> None:
        """Corners first. Then simple points get three quarters of the work and scattered ones the rest."""
        streams: list[Iterator[Point | None]] = [self.grid.simplest(), self.grid.scattered()]
        for stream in (islice(streams[0], LEAST_POINTS), islice(self.grid.corners(), size // 2)):
            ceiling = self._work() + work // 2
            for point in stream:
                self._try(point)
                if self._work() > ceiling:
                    break
        spent = [0, 0]
        while len(self.held) + len(self.failed) < size and sum(spent) < work:
            turn, before = int(3 * spent[1] < spent[0]), self._work()
            try:
                self._try(next(streams[turn]))
            except StopIteration:  # Every point has been seen.
                return
            spent[turn] += self._work() - before

    def _work(self) -> int:
        return self.session.work + self.grid.work

    def _try(self, point: Point | None) -> None:
        self.grid.work += POINT_PRICE
        if point is None or (key := tuple(map(lower, point.values()))) in self.seen:
            return
        self.seen.add(key)
        outcome, comparisons = examine(self.claim, point, self.max_bits, self.session)
        self.undecided += outcome.status == "unknown"
        if outcome.status in ("fails", "undefined"):
            self.failed.append(point)
        elif outcome.status == "holds":
            self.held.append(point)
            self.ties += any(comparison.tie for comparison in comparisons)
            for relation, comparison in zip(self.claim.relations, comparisons):
                if (gap := relative_gap(comparison)) is not None:
                    self.margins.append((gap, point, relation))


def _simplest_failure(claim: Claim, failed: list[Point]) -> Point:
    def length(point: Point) -> int:
        return sum(n.data.height_bits() if n.op == "num" else 12 for value in point.values() for n in nodes(value))

    point, hunt = min(failed, key=length), Hunt(claim)
    # A simpler value of one variable may allow a simpler one of an earlier variable.
    for _ in point:
        found = hunt.confirm(point)
        point = point if found is None or found.point is None else found.point
    return point


def _margin_text(relation: Relation, point: Point) -> str | None:
    left, _, right = relation
    margin = apply(
        "div", apply("abs", apply("sub", left, right)), apply("max", apply("abs", left), apply("abs", right))
    )
    try:
        return decimal(value_at(margin, point, 3, Session(POINT_LIMIT)), 3)
    except (NoValue, Unknown):
        return None
