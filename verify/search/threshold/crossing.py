"""The last place along one variable where a claim fails, with the other variables held or following."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

from flint import arb, ctx, fmpq

from verify.kernel.judge.verdict import THRESHOLD_DIGITS, last_place
from verify.kernel.term.expr import ZERO, Expr, apply, is_integer, num
from verify.language.printers.thresholds import LOGARITHM_DIGITS, MOST_DIGITS, round_up
from verify.search.sampling.axis import Axis
from verify.search.sampling.balls import Position, Value
from verify.search.sampling.binary import (
    NOUGHT,
    WRITTEN_BITS,
    absolute,
    binary,
    floor_at,
    geometric_middle,
    halfway,
    magnitude,
    minus,
    of_kind,
    plus,
    progression,
    rational,
    times,
)
from verify.search.sampling.margin import ACROSS_ZERO_FAILING, ACROSS_ZERO_HOLDING, MEASURED, UNKNOWN, Margin
from verify.search.witness.descent import Descent, Trial, dips

# A real crossing is located to this many bits, well beyond the digits that are printed.
REAL_BITS = 80
MOST_STEPS = 3 * WRITTEN_BITS


class Crossing(NamedTuple):
    """The claim fails at `failing`, and seems to hold along this line from `threshold` on; None if it never does."""

    failing: Position
    threshold: Expr | None


def last_crossing(descent: Descent, axis: Axis, position: Position, start: arb | None) -> Crossing | None:
    """None if the claim holds along the line from `start` on."""
    margin = descent.margin
    trials, anchors = descent.scan(position, axis, start=start)
    trials = [trial for trial in trials if trial.score[0] != UNKNOWN]

    def fails(trial: Trial) -> bool:
        if trial.score == (MEASURED, NOUGHT):
            return margin.at(trial.position).status == "tie" and abs(magnitude(trial.x)) < 64
        return trial.score < (MEASURED, NOUGHT)

    # A claim may fail again in a window between two trials.
    last = max((index for index, trial in enumerate(trials) if fails(trial)), default=-1)
    deepest = [index for index in dips(trials) if index > last][: descent.resolution.minima]
    trials += [descent.refine_dip(trials, index, axis, anchors) for index in deepest]
    if not (failures := list(filter(fails, trials))):
        return None
    low = max(failures, key=lambda trial: trial.x)
    high = min((trial for trial in trials if trial.x > low.x), key=lambda trial: trial.x, default=None)
    if high is None:
        return Crossing(low.position, None)

    def at(x: arb) -> Trial:
        return descent.trial(x, {**position, axis.name: x})

    def fails_at(value: Value) -> bool:
        measured = margin.at({**position, axis.name: value})
        return measured.wrong or measured.status == "tie"

    low = _narrow(at, fails, low, high, axis, margin)
    threshold, below = _written(low.x, axis, fails_at)
    return Crossing({**low.position, axis.name: below} if fails_at(below) else low.position, threshold)


def _narrow(
    at: Callable[[arb], Trial], fails: Callable[[Trial], bool], low: Trial, high: Trial, axis: Axis, margin: Margin
) -> Trial:
    """The failing end of the bracket, once it is tight. Secant steps, with bisection whenever they stall."""
    older, newer, accuracy, stalled = low, high, margin.accuracy, 0
    try:
        for _ in range(MOST_STEPS):
            margin.balls.spend(40)
            width, size = minus(high.x, low.x), magnitude(low.x)
            if size > WRITTEN_BITS:
                if (magnitude(high.x) - size + 1) << REAL_BITS <= size or magnitude(width) < size - REAL_BITS:
                    break
            elif axis.kind == "real" and (magnitude(width) < size - REAL_BITS or magnitude(width) < -1000):
                break
            x = geometric_middle(low.x, high.x, (NOUGHT,))
            if x is None and stalled < 3 and (step := _secant(older, newer, margin.accuracy)) is not None:
                x = _inside(newer.x, step, low.x, high.x, axis, margin.accuracy)
            if x is None:
                x = halfway(low.x, high.x)
            x = of_kind(x, axis.kind, upwards=not of_kind(x, axis.kind) > low.x)
            if not low.x < x < high.x:
                break
            if size <= WRITTEN_BITS:
                margin.accuracy = max(accuracy, min(size, size - magnitude(minus(x, newer.x))))
            older, newer = newer, at(x)
            low, high = (newer, high) if fails(newer) else (low, newer)
            shrunk = magnitude(minus(high.x, low.x)) < magnitude(width) or _much_smaller(newer, older)
            stalled = 0 if shrunk else stalled + 1
    finally:
        margin.accuracy = accuracy
    return low


def _much_smaller(new: Trial, old: Trial) -> bool:
    return new.score[0] == old.score[0] and times(absolute(new.score[1]), arb(8)) < absolute(old.score[1])


def _secant(older: Trial, newer: Trial, bits: int) -> arb | None:
    # Scores measured across zero are gaps, and the others logarithms of ratios: a secant cannot mix the two.
    ranks = {older.score[0], newer.score[0]}
    if not (ranks == {MEASURED} or ranks <= {ACROSS_ZERO_FAILING, ACROSS_ZERO_HOLDING}):
        return None
    with ctx.workprec(bits + 64):
        step = newer.score[1] * minus(older.x, newer.x) / (newer.score[1] - older.score[1])
    return step.mid() if step.is_finite() else None


def _inside(x: arb, step: arb, low: arb, high: arb, axis: Axis, bits: int) -> arb | None:
    """Where a secant step leads. One too short to matter is lengthened, so that it closes the bracket."""
    if axis.kind == "real" or magnitude(x) > WRITTEN_BITS:
        least = binary(1, magnitude(x) - REAL_BITS - 2)
    else:
        least = arb(progression(axis.kind)[0])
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
        return num(value + progression(axis.kind)[0]), x
    threshold = fmpq(0) if value < 0 and magnitude(x) < -900 else round_up(value)
    if fails_at(num(threshold)):
        threshold = round_up(threshold + last_place(threshold) / (10 if threshold < 0 else 1))
    return num(threshold), num(threshold - last_place(threshold))


def _tower(x: arb, fails_at: Callable[[Value], bool]) -> Expr:
    with ctx.workprec(magnitude(x).bit_length() + 128):
        logarithm = absolute(x).log()
        twice = logarithm > 10**9
        height = rational(logarithm.log() if twice else logarithm)
    if height is None or x < 0:
        return ZERO
    unit = last_place(height) * 10 ** (THRESHOLD_DIGITS - LOGARITHM_DIGITS)
    count = (height / unit).ceil()
    towers = [apply("exp", apply("exp", top) if twice else top) for top in (num(count * unit), num((count + 1) * unit))]
    return towers[fails_at(towers[0])]
