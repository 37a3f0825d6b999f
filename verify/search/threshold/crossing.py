"""The last place along one variable where a claim fails, with the other variables held or following."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, fmpq

from verify.kernel.judge.threshold_text import LOGARITHM_DIGITS, MOST_DIGITS, round_up
from verify.kernel.judge.verdict import THRESHOLD_DIGITS, last_place
from verify.kernel.ranges.interval import precision
from verify.kernel.term.expr import ZERO, Expr, apply, is_integer, num
from verify.search.witness.axis import Axis
from verify.search.witness.descent import Depth, Descent, Sample, dips
from verify.search.witness.gauge import MEASURED, UNKNOWN, Gauge, Position, Value
from verify.search.witness.numbers import (
    NOUGHT,
    WRITTEN_BITS,
    absolute,
    binary,
    floor_at,
    geometric_middle,
    magnitude,
    minus,
    of_kind,
    plus,
    rational,
    times,
)

LINE = Depth(density=2, towers=12, minima=3, steps=60, sweeps=1)
# A real crossing is located to this many bits, well beyond the digits that are printed.
REAL_BITS = 80
MOST_STEPS = 3 * WRITTEN_BITS


class Crossing(NamedTuple):
    """The claim fails at `failing`, and seems to hold along this line from `threshold` on; None if it never does."""

    failing: Position
    threshold: Expr | None


def last_crossing(gauge: Gauge, axis: Axis, position: Position, start: arb | None) -> Crossing | None:
    """None if the claim holds along the line from `start` on."""
    descent = Descent(gauge, gauge.read, "ratio", LINE)
    samples, anchors = descent.scan(position, axis, start=start)
    samples = [sample for sample in samples if sample.score[0] != UNKNOWN]

    def fails(sample: Sample) -> bool:
        if sample.score == (MEASURED, NOUGHT):
            return gauge.read(sample.position).status == "tie" and abs(magnitude(sample.x)) < 64
        return sample.score < (MEASURED, NOUGHT)

    # A claim may fail again in a window between two rungs.
    last = max((index for index, sample in enumerate(samples) if fails(sample)), default=-1)
    deepest = [index for index in dips(samples) if index > last][: LINE.minima]
    samples += [descent.refine_dip(samples, index, axis, anchors) for index in deepest]
    if not (failures := list(filter(fails, samples))):
        return None
    low = max(failures, key=lambda sample: sample.x)
    high = min((sample for sample in samples if sample.x > low.x), key=lambda sample: sample.x, default=None)
    if high is None:
        return Crossing(low.position, None)

    def at(x: arb) -> Sample:
        return descent.sample(x, {**position, axis.name: x})

    def fails_at(value: Value) -> bool:
        reading = gauge.read({**position, axis.name: value})
        return reading.wrong or reading.status == "tie"

    low = _narrow(at, fails, low, high, axis, gauge)
    threshold, below = _written(low.x, axis, fails_at)
    return Crossing({**low.position, axis.name: below} if fails_at(below) else low.position, threshold)


def _narrow(
    at: Callable[[arb], Sample], fails: Callable[[Sample], bool], low: Sample, high: Sample, axis: Axis, gauge: Gauge
) -> Sample:
    """The failing end of the bracket, once it is tight. Secant steps, with bisection whenever they stall."""
    older, newer, accuracy, stalled = low, high, gauge.accuracy, 0
    try:
        for _ in range(MOST_STEPS):
            gauge.evaluator.spend(40)
            width, size = minus(high.x, low.x), magnitude(low.x)
            if size > WRITTEN_BITS:
                if (magnitude(high.x) - size + 1) << REAL_BITS <= size or magnitude(width) < size - REAL_BITS:
                    break
            elif axis.kind == "real" and (magnitude(width) < size - REAL_BITS or magnitude(width) < -1000):
                break
            x = geometric_middle(low.x, high.x, (NOUGHT,))
            if x is None and stalled < 3 and (step := _secant(older, newer, gauge.accuracy)) is not None:
                x = _inside(newer.x, step, low.x, high.x, axis, gauge.accuracy)
            if x is None:
                x = floor_at(plus(low.x, times(width, binary(1, -1))), magnitude(width) - 4)
            x = of_kind(x, axis.kind, upwards=not of_kind(x, axis.kind) > low.x)
            if not low.x < x < high.x:
                break
            if size <= WRITTEN_BITS:
                gauge.accuracy = max(accuracy, min(size, size - magnitude(minus(x, newer.x))))
            older, newer = newer, at(x)
            low, high = (newer, high) if fails(newer) else (low, newer)
            shrunk = magnitude(minus(high.x, low.x)) < magnitude(width) or _much_smaller(newer, older)
            stalled = 0 if shrunk else stalled + 1
    finally:
        gauge.accuracy = accuracy
    return low


def _much_smaller(new: Sample, old: Sample) -> bool:
    return new.score[0] == old.score[0] and times(absolute(new.score[1]), arb(8)) < absolute(old.score[1])


def _secant(older: Sample, newer: Sample, bits: int) -> arb | None:
    if max(abs(older.score[0]), abs(newer.score[0])) > 1 or (older.score[0] == MEASURED) != (
        newer.score[0] == MEASURED
    ):
        return None
    with precision(bits + 64):
        step = newer.score[1] * minus(older.x, newer.x) / (newer.score[1] - older.score[1])
    return step.mid() if step.is_finite() else None


def _inside(x: arb, step: arb, low: arb, high: arb, axis: Axis, bits: int) -> arb | None:
    """Where a secant step leads. One too short to matter is lengthened, so that it closes the bracket."""
    if axis.kind == "real" or magnitude(x) > WRITTEN_BITS:
        least = binary(1, magnitude(x) - REAL_BITS - 2)
    else:
        least = arb(1 if axis.kind == "integer" else 2)
    if absolute(step) < least:
        step = least if x == low else times(least, arb(-1))
    target = floor_at(plus(x, step, WRITTEN_BITS), magnitude(step) - bits)
    return target if low < target < high else None


def _written(x: arb, axis: Axis, fails_at: Callable[[Value], bool]) -> tuple[Expr, Value]:
    """The first value past the failing x that can be written as a threshold, and the one before it."""
    value = rational(x)
    if value is None and magnitude(x) < 0:
        value = fmpq(0)
    if value is None or len(str(value.floor())) > MOST_DIGITS:
        return _tower(x, fails_at), x
    if is_integer(axis.kind):
        return num(value + (1 if axis.kind == "integer" else 2)), x
    threshold = fmpq(0) if value < 0 and magnitude(x) < -900 else round_up(value)
    if fails_at(num(threshold)):
        threshold = round_up(threshold + last_place(threshold) / (10 if threshold < 0 else 1))
    return num(threshold), num(threshold - last_place(threshold))


def _tower(x: arb, fails_at: Callable[[Value], bool]) -> Expr:
    with precision(magnitude(x).bit_length() + 128):
        logarithm = absolute(x).log()
        twice = logarithm > 10**9
        height = rational(logarithm.log() if twice else logarithm)
    if height is None or x < 0:
        return ZERO
    unit = last_place(height) * 10 ** (THRESHOLD_DIGITS - LOGARITHM_DIGITS)
    count = (height / unit).ceil()
    towers = [apply("exp", apply("exp", top) if twice else top) for top in (num(count * unit), num((count + 1) * unit))]
    return towers[fails_at(towers[0])]
