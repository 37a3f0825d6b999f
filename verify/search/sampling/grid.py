"""Try a claim on a grid of exact points. Each evaluation is rigorous; nothing is said about other points."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from math import inf
from typing import NamedTuple

from flint import arb

from verify.kernel.functions.lowering import lower
from verify.kernel.point.decimals import decimal
from verify.kernel.point.values import MAX_BITS, Comparison, NoValue, Outcome, Session, Unknown, examine, value_at
from verify.kernel.ranges.interval import Interval, precision
from verify.kernel.term.claim import Claim, Point
from verify.kernel.term.expr import Expr, Kind, apply, is_integer, num
from verify.search.sampling.grid_axis import complexity, end_at, whole_below
from verify.search.sampling.grid_points import Candidate, Space, Values

# Work is counted in the kernel's units, of two or three microseconds each.
WORK_PER_POINT = 100
POINT_PRICE = 20
POINT_LIMIT = 150_000
LEAST_POINTS = 8
GRID_BITS = 4096
# If algebra cannot show an equality, more digits seldom refute it.
EQUALITY_BITS = 256
# A value is far out past this many decimal orders. After STRIKES undecided points there, the grid draws back.
FAR, STRIKES = 12, 2
SIDE_DIGITS = 12


class GridResult(NamedTuple):
    """`points` counts the points where the claim holds, which are `held`; at `ties` of them two sides are equal.

    `margin` is the least |left - right| / max(|left|, |right|) among the others. `failure` is the simplest point found
    where the claim fails or has no value; `relation` is None if a hypothesis has none.
    """

    points: int
    undecided: int
    ties: int
    margin: str | None
    margin_point: Point | None
    held: tuple[Point, ...]
    failures: int
    work: int
    failure: Point | None = None
    undefined: bool = False
    relation: int | None = None
    left: str | None = None
    right: str | None = None
    reason: str = ""
    largest_failure: Point | None = None


def check_grid(
    claim: Claim, overrides: Values, size: int, near: Values | None = None, large: str | None = None
) -> GridResult:
    """About `size` points, or fewer if they are costly.

    `overrides` replaces a variable's values, and `near` adds both sides of thresholds. With `large`, the failure with
    the largest value of that variable is sought too.
    """
    with precision(64):
        grid = _Grid(claim, Space(claim, overrides, near or {}, size), MAX_BITS if near else GRID_BITS)
        grid.explore(size)
        margin = None if grid.tightest is None else _margin_text(claim, *grid.tightest[1:])
        result = GridResult(
            len(grid.held), grid.undecided, grid.ties, margin, grid.tightest and grid.tightest[1],
            tuple(grid.held), len(grid.failed), grid.work,
        )  # fmt: skip
        if not grid.failed:
            return result
        point = grid.simplest_failure()
        status, index, comparison = grid.outcome(point)
        left, right = (None, None) if status != "fails" or index is None else _sides(claim, point, index, comparison)
        largest = grid.largest_failure(large) if large is not None and large in point else None
        return result._replace(
            failure=point, undefined=status == "undefined", relation=index, left=left, right=right,
            reason=comparison.reason, largest_failure=largest,
        )  # fmt: skip


class _Grid:
    def __init__(self, claim: Claim, space: Space, max_bits: int) -> None:
        self.claim, self.space, self.session = claim, space, Session(POINT_LIMIT)
        self.max_bits = EQUALITY_BITS if all(r.symbol == "=" for r in claim.relations) else max_bits
        self.seen: dict[tuple[Expr, ...], Outcome] = {}
        self.held: list[Point] = []
        self.failed: list[Point] = []
        self.undecided = self.ties = self.tried = 0
        self.tightest: tuple[arb, Point, int] | None = None
        self.reached = [float(FAR) for _ in space.names]  # the greatest depth at which a point was decided
        self.strikes: list[list[float]] = [[] for _ in space.names]

    @property
    def work(self) -> int:
        return self.session.work + self.space.work + POINT_PRICE * self.tried

    def explore(self, size: int) -> None:
        """Corners first. Then simple and scattered points share the work equally, so cheap points are plentiful."""
        budget = size * WORK_PER_POINT
        streams = [self.space.simplest(), self.space.scattered()]
        for stream, share in ((streams[0], LEAST_POINTS), (self.space.corners(), size // 2)):
            ceiling = self.work + budget
            for _, candidate in zip(range(share), stream):
                if self.work > ceiling:
                    break
                self._try(candidate)
        spent, ceiling = [0, 0], self.work + budget
        while len(self.held) + len(self.failed) < size and self.work < ceiling:
            turn, before = int(spent[1] < spent[0]), self.work
            try:
                self._try(next(streams[turn]))
            except StopIteration:  # Every point has been seen.
                return
            spent[turn] += self.work - before

    def _try(self, candidate: Candidate | None) -> None:
        self.tried += 1
        if candidate is None:
            return
        point, depths = candidate
        if (key := self._key(point)) in self.seen or self._too_far(depths):
            return
        self.seen[key], comparisons = examine(self.claim, point, self.max_bits, self.session)
        status = self.seen[key].status
        if status == "unknown":
            self.undecided += 1
            if depths:
                self.strikes[depths.index(max(depths))].append(max(depths))
        elif status != "outside":
            self.reached = list(map(max, self.reached, depths))
            (self.held if status == "holds" else self.failed).append(point)
        if status == "holds":
            self._measure(point, comparisons)

    def _too_far(self, depths: tuple[float, ...]) -> bool:
        """Such as 4^d at d = exp(10^6), which no ball holds: further points out there would only be undecided too."""
        return self.undecided >= STRIKES and any(
            sum(reached < strike <= depth for strike in strikes) >= STRIKES
            for depth, reached, strikes in zip(depths, self.reached, self.strikes)
        )

    def _key(self, point: Point) -> tuple[Expr, ...]:
        return tuple([lower(point[name]) for name in self.space.names])

    def outcome(self, point: Point) -> Outcome:
        if (key := self._key(point)) not in self.seen:
            self.seen[key] = examine(self.claim, point, self.max_bits, self.session)[0]
        return self.seen[key]

    def _measure(self, point: Point, comparisons: list[Comparison]) -> None:
        self.ties += any(comparison.tie for comparison in comparisons)
        for index, (_, left, right, tie, _, gap) in enumerate(comparisons):
            if not tie and left is not None and right is not None and gap is not None:
                margin = (abs(gap).hi / max(abs(left).hi, abs(right).hi)).mid()
                if margin.is_finite() and margin > 0 and (self.tightest is None or margin < self.tightest[0]):
                    self.tightest = margin, point, index

    def _fails(self, point: Point) -> bool:
        return self.outcome(point).status in ("fails", "undefined")

    def simplest_failure(self) -> Point:
        """The simplest failure on the grid, then moved one coordinate at a time to simpler values that still fail."""
        point = min(self.failed, key=lambda p: sum(map(complexity, p.values())))
        ceiling = self.work + POINT_LIMIT
        for index in [*reversed(range(len(point))), *range(len(point))]:
            name, kind = self.claim.declarations[index][:2]
            for value in self._simpler(index, point):
                if self.work < ceiling and self._fails({**point, name: value}):
                    point = {**point, name: value}
                    break
            value = lower(point[name])
            if is_integer(kind) and name not in self.space.overrides and value.op == "num" and 0 < value.data < 10**12:
                step, rest = (1, 0) if kind == "integer" else (2, int(kind == "odd"))
                point = self._edge(point, name, lambda n: num(step * n + rest), int(value.data.p) // step, -1)
        return point

    def _simpler(self, index: int, point: Point) -> Iterator[Expr]:
        bar = complexity(point[self.space.names[index]])
        values = (tick.make() for tick in self.space.axis(index, point).ticks[:60])
        return (value for value in values if complexity(value) < bar)

    def _edge(self, point: Point, name: str, place: Callable[[int], Expr], failing: int, other: int) -> Point:
        """Bisect between a failing place and another, and return the failing point nearest to the other."""
        ceiling = self.work + POINT_LIMIT
        while abs(failing - other) > 1 and self.work < ceiling:
            middle = (failing + other) // 2
            if self._fails(moved := {**point, name: place(middle)}):
                failing, point = middle, moved
            else:
                other = middle
        return point

    def largest_failure(self, name: str) -> Point:
        """The failure farthest out, then pushed on: by whole steps while it is small, else by whole steps in its ln."""

        def size(point: Point) -> arb:
            return arb.neg_inf() if (end := end_at(point[name])) is None else end.size

        point = max(self.failed, key=size)
        beyond = min((size(p) for p in self.held if size(p) > size(point)), default=arb(inf))
        kind = self.claim.declarations[self.space.names.index(name)].kind
        if not (size(point) >= 1 and beyond.is_finite() and beyond.log() < 10**12):
            return point
        if beyond < 10**12:
            return self._edge(
                point, name, lambda n: _of_kind(num(n), kind), int(float(size(point))), int(float(beyond))
            )
        low, high = int(float(size(point).log())), int(float(beyond.log())) + 1
        return self._edge(point, name, lambda n: _of_kind(apply("exp", num(n)), kind), low, high)


def _of_kind(value: Expr, kind: Kind) -> Expr:
    return value if kind == "real" else whole_below(value, kind)


def _margin_text(claim: Claim, point: Point, index: int) -> str | None:
    left, _, right = claim.relations[index]
    larger = apply("max", apply("abs", left), apply("abs", right))
    margin = _tight(apply("div", apply("abs", apply("sub", left, right)), larger), point, 3)
    return None if margin is None else decimal(margin, 3)


def _sides(claim: Claim, point: Point, index: int, comparison: Comparison) -> list[str | None]:
    """Both sides, with enough digits to tell them apart unless they agree to more than 60."""
    left, _, right = claim.relations[index]
    texts: list[str | None] = []
    for digits in (SIDE_DIGITS, 30, 60):
        sides = _tight(left, point, digits) or comparison.left, _tight(right, point, digits) or comparison.right
        texts = [None if side is None else decimal(side, digits) for side in sides]
        if comparison.tie or texts[0] != texts[1]:
            break
    return texts


def _tight(expr: Expr, point: Point, digits: int) -> Interval | None:
    try:
        return value_at(expr, point, digits, Session(POINT_LIMIT))
    except (NoValue, Unknown):
        return None
