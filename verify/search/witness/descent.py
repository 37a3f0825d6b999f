"""Local minimisation of a claim's margin: scans and Brent's method along lines, Powell's method across variables."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from math import inf
from operator import itemgetter
from typing import NamedTuple

from flint import arb, ctx

from verify.kernel.term.expr import Expr, Kind, is_integer
from verify.search.sampling.axis import Axis, spread
from verify.search.sampling.balls import Position, Value
from verify.search.sampling.binary import (
    NOUGHT,
    absolute,
    binary,
    floor_at,
    geometric_middle,
    magnitude,
    minus,
    of_kind,
    plus,
    shortened,
    times,
)
from verify.search.sampling.margin import MEASURED, NO_VALUE, UNKNOWN, Margin, Measurement, Scale, Score
from verify.search.witness.exact import recognise

# The shorter part of the golden section, 0.382.
GOLDEN = binary(391, -10)


class Trial(NamedTuple):
    x: arb
    score: Score
    position: Position


class Resolution(NamedTuple):
    """How hard to look: the density of a line's values, how many lie beyond 2^1024, the minima refined on it, the
    steps for each, the sweeps over all variables, and how many of those scan each whole line.
    """

    density: int
    towers: int
    minima: int
    steps: int
    sweeps: int
    wide_sweeps: int = 2


class Descent:
    def __init__(
        self, margin: Margin, measure: Callable[[Position], Measurement], scale: Scale, resolution: Resolution
    ) -> None:
        self.margin, self.measure, self.scale, self.resolution = margin, measure, scale, resolution
        self.balls = margin.balls

    def trial(self, x: arb, position: Position) -> Trial:
        return Trial(x, self.measure(position).score(self.scale), position)

    def descend(self, position: Position, axes: Sequence[Axis]) -> Trial:
        """The lowest position found by moving the variables of `axes`."""
        best = self.trial(NOUGHT, position)
        directions: list[dict[str, arb]] = []
        unmoved = 0
        for sweep in range(self.resolution.sweeps):
            start = best
            for axis in axes:
                found = self.along(best.position, axis, whole=sweep < self.resolution.wide_sweeps)
                unmoved = 1 if self._gains(found.score, best.score) else unmoved + 1
                best = found if found.score < best.score or self._level(found.score, best.score) else best
                if unmoved >= len(axes) or best.score[0] == NO_VALUE:
                    return self._snapped(best) if len(axes) > 1 else best
            # The net move of a sweep points along a valley that no single variable can follow.
            for direction in directions:
                best = self._onwards(best, direction, axes)
            if sweep and len(direction := self._displacement(start.position, best.position)) > 1:
                directions = [*directions, direction][1 - len(axes) :]
                best = self._onwards(best, direction, axes)
            unmoved = 0 if directions else unmoved
        return self._snapped(best)

    def along(self, position: Position, axis: Axis, whole: bool = True) -> Trial:
        """The lowest point found on the line of one variable: all of it, or only near the present value."""
        trials, anchors = self.scan(position, axis, whole)
        refined = [self.refine_dip(trials, index, axis, anchors) for index in dips(trials)[: self.resolution.minima]]
        best = min(refined + trials, key=_lowest, default=Trial(NOUGHT, (UNKNOWN, NOUGHT), position))
        # A value on a boundary stays on it when the other variables move; a number as good does not.
        edges = [each for each in trials if isinstance(x := each.position[axis.name], Expr) and x in axis.boundaries]
        return next((each for each in edges if self._level(each.score, best.score)), best)

    def scan(
        self, position: Position, axis: Axis, whole: bool = True, start: arb | None = None
    ) -> tuple[list[Trial], list[arb]]:
        """Trials along a variable in increasing order, and the points from which its magnitudes are measured."""
        low, high = axis.span(self.balls, position)
        if start is not None and (low is None or start > low):
            low = start
        self.balls.spend(600 * self.resolution.density)
        numbers = spread(axis.kind, low, high, self.resolution.density, self.resolution.towers)
        marks = list(axis.landmarks(self.balls, position))
        if (here := self.balls.number(position[axis.name], position, 384)) is not None:
            marks.insert(0, (here, position[axis.name]))
            if not whole:
                numbers = numbers[max(0, bisect_left(numbers, here) - 3) : bisect_right(numbers, here) + 3]
        places: list[tuple[arb, Value]] = [(x, x) for x in numbers]
        for mark in marks:  # Each takes the place of an equal number, since it may be a formula.
            first, last = (find(places, mark[0], key=itemgetter(0)) for find in (bisect_left, bisect_right))
            places[first:last] = [mark]
        sized = [(magnitude(x), x, value) for x, value in places]
        # Outwards from 0, so that simple witnesses come first and a run of unreachable values ends its direction.
        trials, unreached = [], {"large": 0, "small": 0, "moderate": -inf}
        for size, x, value in sorted(sized, key=lambda each: (abs(each[0]).bit_length(), each[1].bits())):
            side = "moderate" if abs(size) <= 16 else "large" if size > 0 else "small"
            if unreached[side] < 3:
                trials.append(self.trial(x, {**position, axis.name: value}))
                unreached[side] += trials[-1].score[0] == UNKNOWN
        return sorted(trials, key=lambda each: each.x), [NOUGHT, *(end for end in (low, high) if end is not None)]

    def refine_dip(self, trials: Sequence[Trial], index: int, axis: Axis, anchors: Sequence[arb]) -> Trial:
        left, middle, right = trials[index - 1 : index + 2]

        def at(x: arb) -> Trial:
            return self.trial(x, {**middle.position, axis.name: x})

        best = self._refine(at, left, middle, right, axis.kind, anchors)
        if axis.kind == "real" and best is not middle and (exact := recognise(best.x)) is not None:
            return min(self.trial(best.x, {**best.position, axis.name: exact}), best, key=_lowest)
        return best

    def _refine(
        self, at: Callable[[arb], Trial], left: Trial, best: Trial, right: Trial, kind: Kind, anchors: Sequence[arb]
    ) -> Trial:
        """Brent's method on a bracket, with geometric steps while its ends differ in magnitude."""
        second, third = sorted((left, right), key=_lowest)
        last = before_last = absolute(minus(right.x, left.x))
        calm = 0
        for _ in range(self.resolution.steps):
            self.balls.spend(60)
            below, above = minus(best.x, left.x), minus(right.x, best.x)
            x = geometric_middle(best.x, right.x, anchors) or geometric_middle(left.x, best.x, anchors)
            step = None if x is not None else _vertex(best, second, third, self.margin.accuracy)
            smooth = step is not None and times(absolute(step), arb(2)) < before_last
            if step is not None and smooth:
                x = self._moved(best.x, step, kind)
                smooth = left.x < x < right.x and x != best.x
            if x is None or (step is not None and not smooth):
                wide = above if above > below else times(below, arb(-1))
                x, last = self._moved(best.x, shortened(times(wide, GOLDEN), 8), kind, 8), absolute(wide)
            x = of_kind(x, kind)
            if x == best.x or not left.x < x < right.x:
                beside = (of_kind(plus(best.x, arb(1)), kind, True), of_kind(plus(best.x, arb(-1)), kind))
                x = next((x for x in beside if is_integer(kind) and left.x < x < right.x and x != best.x), None)
                if x is None:
                    break
            before_last, last = last, absolute(minus(x, best.x))
            new = at(x)
            calm = calm + 1 if smooth and self._level(new.score, best.score) else 0
            if new.score < best.score:
                left, right = (best, right) if x > best.x else (left, best)
                best, second, third = new, best, second
            else:
                left, right = (left, new) if x > best.x else (new, right)
                second, third = sorted((second, third, new), key=_lowest)[:2]
            flat = self._level(left.score, best.score) and self._level(right.score, best.score)
            if calm == 2 or flat or best.score[0] == NO_VALUE:
                break
        return best

    def _moved(self, x: arb, step: arb, kind: Kind, bits: int | None = None) -> arb:
        place = magnitude(step) - (bits or self.margin.accuracy)
        if is_integer(kind):
            step = plus(step, binary(1, -1 if kind == "integer" else 0))
        return of_kind(floor_at(plus(x, step), place), kind)

    def _onwards(self, start: Trial, direction: dict[str, arb], axes: Sequence[Axis]) -> Trial:
        kinds = {axis.name: axis.kind for axis in axes}

        def at(t: arb) -> Trial:
            moved = dict(start.position)
            for name, step in direction.items():
                if isinstance(x := moved[name], arb):
                    moved[name] = self._moved(x, times(step, t), kinds[name], 16 + self.margin.accuracy)
            return self.trial(t, moved)

        left, best, right = at(arb(-1)), start._replace(x=NOUGHT), at(arb(1))
        if left.score < right.score:
            left, right = right, left
        for _ in range(24):
            if not right.score < best.score:
                left, right = sorted((left, right), key=lambda each: each.x)
                return self._refine(at, left, best, right, "real", ())
            left, best, right = best, right, at(times(right.x, arb(4)))
        return best

    def _displacement(self, start: Position, end: Position) -> dict[str, arb]:
        pairs = {name: (start[name], end[name]) for name in end}
        return {
            name: shortened(minus(b, a), 16 + self.margin.accuracy)
            for name, (a, b) in pairs.items()
            if isinstance(a, arb) and isinstance(b, arb) and a != b
        }

    def _snapped(self, best: Trial) -> Trial:
        """Points of equality and poles are hit only by exact values."""
        exact = {name: recognise(x) for name, x in best.position.items() if isinstance(x, arb) and x.bits() > 12}
        if not (found := {name: value for name, value in exact.items() if value is not None}):
            return best
        return min(best, self.trial(best.x, {**best.position, **found}), key=_lowest)

    def _gains(self, new: Score, old: Score) -> bool:
        return new < old and not self._level(new, old)

    def _level(self, a: Score, b: Score) -> bool:
        """Whether two scores agree about as far as they are known."""
        difference = minus(a[1], b[1])
        close = difference.is_zero() or magnitude(difference) < magnitude(b[1]) - self.margin.accuracy + 4
        return a[0] == b[0] and close and (difference.is_zero() or not b[1].is_zero())


def dips(trials: Sequence[Trial]) -> list[int]:
    """The indices of the trials that lie below their neighbours, the most promising first."""
    found = [
        index
        for index in range(1, len(trials) - 1)
        if trials[index].score < trials[index - 1].score and trials[index].score <= trials[index + 1].score
    ]

    # A margin that fades towards an end is lowest there, but has no dip to refine.
    def promise(index: int) -> tuple[bool, Score]:
        return any(trials[each].score[0] > MEASURED + 1 for each in (index - 1, index + 1)), trials[index].score

    return sorted(found, key=promise)


def _lowest(trial: Trial) -> Score:
    return trial.score


def _vertex(best: Trial, second: Trial, third: Trial, bits: int) -> arb | None:
    """The step from `best` to the lowest point of the parabola through three trials."""
    if not best.score[0] == second.score[0] == third.score[0]:
        return None
    u, v = minus(second.x, best.x), minus(third.x, best.x)
    with ctx.workprec(bits + 64):
        rise_u, rise_v = (second.score[1] - best.score[1]) / u, (third.score[1] - best.score[1]) / v
        curvature = (rise_u - rise_v) / (u - v)
        step = (u - rise_u / curvature) / 2
    return step.mid() if curvature > 0 and step.is_finite() else None
