"""The values that a grid tries for one variable, simplest first."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from math import gcd, log2
from typing import NamedTuple

from flint import arb, fmpq

from verify.kernel.point.values import NoValue, Unknown, rational_at, value_at
from verify.kernel.term.expr import ONE, Expr, Kind, apply, is_integer, nodes, num

# A variable that sets the length of a sum, a Hermite index or a count stays below this.
AFFORDABLE = 256
_TENS = (4, 5, 6, 7, 8, 9, 10, 12, 15, 18, 20, 25, 30, 40, 50, 60, 80, 100, 150, 200, 300, 500, 1000)
_LOGARITHMS = (3000, 10**4, 10**5, 10**6, 10**9)
_APPROACH = (1, 2, 3, 4, 6, 9, 12, 20, 30, 50, 100, 200, 300)
_STEP = {"real": 1, "integer": 1, "even": 2, "odd": 2}


class End(NamedTuple):
    """`size` is approximate: it only chooses points, which the kernel then tests."""

    value: Expr
    size: arb
    is_open: bool = False


class Tick(NamedTuple):
    """`depth` is about how many decimal orders the value lies out towards infinity, or in towards a finite limit."""

    make: Callable[[], Expr]
    depth: float = 0


class Axis(NamedTuple):
    """`corners` are the indices of the ticks that should be tried before a budget can run out."""

    ticks: tuple[Tick, ...]
    corners: tuple[int, ...] = ()


def complexity(expr: Expr) -> float:
    """Roughly the bits that it takes to write the constant down."""
    sizes = (log2(abs(int(n.data.p)) + 1) + 1.5 * log2(int(n.data.q)) if n.op == "num" else 12 for n in nodes(expr))
    return sum(sizes) + 0.5 * (expr.op == "num" and expr.data < 0)


def tidy(expr: Expr) -> Expr:
    """A constant as a fraction, if that is a short one."""
    value = rational_at(expr, {})
    return num(value) if value is not None and value.height_bits() <= 80 else expr


@lru_cache(maxsize=1 << 12)
def end_at(expr: Expr, is_open: bool = False) -> End | None:
    try:
        return End(tidy(expr), value_at(expr, {}, 10).ball().mid(), is_open)
    except (NoValue, Unknown):
        return None


@lru_cache(maxsize=256)
def _ten_to(exponent: int) -> Expr:
    return apply("pow", num(10), num(exponent))


def _fixed(value: Expr, depth: float = 0) -> Tick:
    return Tick(lambda: value, depth)


def listed(values: Iterable[Expr]) -> Axis:
    return Axis(tuple(map(_fixed, values)))


def _shifted(value: Expr, offset: int) -> Expr:
    if value.op == "num":
        return num(value.data + offset)
    return apply("add" if offset > 0 else "sub", value, num(abs(offset))) if offset else value


def whole_above(value: Expr, kind: Kind, strictly: bool = False) -> Expr:
    """The least integer of this kind from a constant on."""
    return _rounded(value, kind, ("floor", 1) if strictly else ("ceil", 0))


def whole_below(value: Expr, kind: Kind, strictly: bool = False) -> Expr:
    """The greatest integer of this kind up to a constant."""
    return _rounded(value, kind, ("ceil", -1) if strictly else ("floor", 0))


def _rounded(value: Expr, kind: Kind, rounding: tuple[str, int]) -> Expr:
    step, rest = _STEP[kind], int(kind == "odd")
    if step == 2:
        value = apply("div", _shifted(value, -rest), num(2))
    count = _shifted(apply(rounding[0], value), rounding[1])
    return tidy(_shifted(count if step == 1 else apply("mul", num(2), count), rest))


@lru_cache(maxsize=16)
def _landmarks(kind: Kind, run: int, costly: bool) -> tuple[tuple[arb, Tick], ...]:
    """Values that do not depend on a range, each with its size: a run of small ones, then geometric steps."""
    step, rest = _STEP[kind], int(kind == "odd")
    counts = list(range(run if is_integer(kind) else 13))
    while counts[-1] * step < 2000:
        counts.append(counts[-1] * 5 // 4 + 1)
    sizes = {fmpq(step * count + rest) for count in (*counts, 100 // step, 200 // step)}
    if kind == "real":
        sizes |= {fmpq(p, q) for q in (2, 3, 4, 5, 10) for p in range(1, 8 * q) if p * q <= max(run, 20)}
    small = [num(sign * size) for size in sorted(sizes) for sign in (1, -1) if size <= AFFORDABLE or not costly]
    marks = [(arb(value.data), _fixed(value)) for value in sorted(dict.fromkeys(small), key=complexity)]
    far: list[tuple[Expr, float]] = [(_ten_to(-n), n) for n in _APPROACH[1:] if kind == "real"]
    if not costly:
        far += [(_shifted(_ten_to(n), rest), n) for n in _TENS]
        for n in _LOGARITHMS:
            size = apply("exp", num(n) if n < 10**4 else _ten_to(len(str(n)) - 1))
            far.append((size if kind == "real" else whole_below(size, kind), n / 2.3))
    for value, depth in sorted(far, key=lambda pair: pair[1]):
        if (end := end_at(value)) is not None:
            marks += [(end.size, _fixed(value, depth)), (-end.size, _fixed(apply("neg", value), depth))]
    return tuple(marks)


def _whole_ticks(kind: Kind, lower: End | None, upper: End | None, run: int) -> Iterator[Tick]:
    """Runs of integers inward from the ends, where the landmarks are sparse."""
    for end, other, direction in ((lower, upper, 1), (upper, lower, -1)):
        if end is not None and abs(end.size) > run // 2:
            step = direction * _STEP[kind]
            for i in range(1, run // 2 if direction > 0 and end.value.op == "num" else 3):
                if other is None or i * _STEP[kind] < abs(other.size - end.size):
                    yield Tick(lambda value=end.value, offset=i * step: _shifted(value, offset))  # type: ignore[misc]


def _between(lower: Expr, upper: Expr, share: fmpq) -> Expr:
    if lower.op == upper.op == "num":
        return num(lower.data + share * (upper.data - lower.data))
    if lower.op == "num" and lower.data == 0:
        return apply("mul", num(share), upper)
    return apply("add", apply("mul", num(1 - share), lower), apply("mul", num(share), upper))


@lru_cache(maxsize=16)
def _shares(count: int) -> list[fmpq]:
    return [fmpq(p, q) for q in range(2, 30) for p in range(1, q) if gcd(p, q) == 1][:count]


def _real_ticks(lower: End | None, upper: End | None, run: int) -> Iterator[Tick]:
    """Even steps across a bounded range or out from its one end, and geometric steps towards each end."""
    shares = _shares(run)
    if lower is not None and upper is not None:
        for share in shares:
            yield Tick(lambda t=share: _between(lower.value, upper.value, t))  # type: ignore[misc]
    for end, other, op in ((lower, upper, "add"), (upper, lower, "sub")):
        if end is None:
            continue
        scale = ONE if abs(end.size) < 10 else apply("abs", end.value) if end.size < 0 else end.value
        if other is None:
            for share in shares:
                yield Tick(lambda e=end, o=op, s=scale, t=share: _offset(o, e.value, num(4 * t / (1 - t)), s))  # type: ignore[misc]
        elif lower is not None and upper is not None and upper.size - lower.size < max(arb(1), abs(end.size)):
            scale = tidy(apply("sub", upper.value, lower.value))
        if not (end.size.is_zero() and scale is ONE):  # The landmarks already close in on 0.
            for n in _APPROACH if end.is_open else _APPROACH[:7:2]:
                yield Tick(lambda e=end, o=op, s=scale, n=n: _offset(o, e.value, _ten_to(-n), s), n)  # type: ignore[misc]


@lru_cache(maxsize=1 << 12)
def _offset(op: str, end: Expr, share: Expr, scale: Expr) -> Expr:
    return tidy(apply(op, end, share if scale is ONE else apply("mul", share, scale)))


def _beside(threshold: Expr, kind: Kind) -> list[Expr]:
    """A threshold and its neighbours on both sides."""
    if is_integer(kind):
        first = whole_above(threshold, kind)
        return [_shifted(first, i * _STEP[kind]) for i in (0, -1, 1, -2)]
    scale = ONE if rational_at(threshold, {}) == 0 else threshold
    return [threshold, *(_offset(op, threshold, _ten_to(-n), scale) for n in (9, 2) for op in ("sub", "add"))]


@lru_cache(maxsize=1 << 10)
def _whole_end(value: Expr, is_open: bool, kind: Kind, is_lower: bool) -> End | None:
    return end_at((whole_above if is_lower else whole_below)(value, kind, is_open))


@lru_cache(maxsize=1 << 10)
def axis(kind: Kind, lower: End | None, upper: End | None, run: int, costly: bool, near: tuple[Expr, ...]) -> Axis:
    """`run` is about how many small values to take. A `costly` variable's size sets the work of an evaluation."""
    if is_integer(kind):
        lower = lower and _whole_end(lower.value, lower.is_open, kind, True)
        upper = upper and _whole_end(upper.value, upper.is_open, kind, False)
    low, high = arb.neg_inf() if lower is None else lower.size, arb.pos_inf() if upper is None else upper.size
    if low > high:
        return Axis(())
    if costly and high > AFFORDABLE > low:
        upper = None
    first, last = ([_fixed(end.value)] if end is not None and not end.is_open else [] for end in (lower, upper))
    if lower is not None and upper is not None and lower.value is upper.value:
        return Axis(tuple(first))
    marks = [tick for size, tick in _landmarks(kind, run, costly) if low < size < high]
    relative = _real_ticks(lower, upper, run) if kind == "real" else _whole_ticks(kind, lower, upper, run)
    # A stable sort keeps each family's own order, and puts the deep values last.
    inner = sorted((*marks, *relative), key=lambda tick: tick.depth)
    beside = [_fixed(value) for threshold in near for value in _beside(threshold, kind)]
    ticks = (*first, *inner[:2], *last, *beside, *inner[2:])
    start = len(first) + len(inner[:2])
    corners = list(range(start, start + len(last) + len(beside)))
    if costly:
        corners += [ticks.index(tick) for tick in marks if tick.depth == 0][-2:]
    return Axis(ticks, (*corners, *_deepest(ticks)))


def _deepest(ticks: tuple[Tick, ...]) -> list[int]:
    """1e-300 from an end, 10^300, and exp(10^6) and beyond."""
    return [index for index, tick in enumerate(ticks) if tick.depth == _APPROACH[-1] or tick.depth > 10**5]
