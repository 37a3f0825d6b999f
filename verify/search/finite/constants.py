"""Guesses at the constant of an O, from the largest ratio that a hunt finds and how it grows with each fixed variable."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import combinations, count

from verify.kernel.functions.lowering import lower
from verify.kernel.term.claim import Point
from verify.kernel.term.core import add, div, mul, neg, power, sub
from verify.kernel.term.expr import ONE, ZERO, Expr, apply, num, var
from verify.search.engine.shapes import isolate
from verify.search.finite.exact import exact_point, rational
from verify.search.finite.floats import compiled
from verify.search.finite.hunt import OUTSIDE, FiniteHunt
from verify.search.finite.model import Model
from verify.search.finite.problem import Problem
from verify.search.finite.ratio import Ratio

_WORK, _WORK_AT_A_PLACE = 120_000, 30_000
# How near to an end of its range a fixed variable is held, or how far out.
_SCALES = (4, 16, 256)
_STEEPEST = 9


class Constants:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.ratio = problem, Ratio(problem)
        self.hunt = FiniteHunt(problem, may_grow=True)
        self.fixed = [name for name in problem.numbers if problem.declared[name].role == "fixed"]
        # A point where no constant will do.
        self.hopeless: Point | None = None
        self._samples: list[tuple[Model, float]] = []

    @cached_property
    def largest(self) -> tuple[Model | None, float]:
        """The largest ratio found with plain values for the fixed variables, and where."""
        start = next((each for each in self.hunt.models(_WORK, count()) if self.hunt.descend(each, _inside) < 0), None)
        if start is None:
            return None, 0.0
        pinned = {name: start.value(name) for name in self.fixed}
        found = [(model, self._climb(model, pinned)) for model in self.hunt.models(_WORK, count())]
        return max(found, key=lambda each: each[1])

    @cached_property
    def guesses(self) -> list[Expr]:
        """The neatest first, then more generous ones."""
        best = self.largest[0]
        growths = {name: list(self._growths(best, name)) for name in self.fixed} if best else {}
        neat = mul(*(self._factor(name, ends) for name, ends in growths.items()))
        wide = mul(*(_growing(add(ONE, u), e // 1 + (e > 0)) for ends in growths.values() for u, e in ends))
        parts = mul(*(add(ONE, apply("abs", each)) for each in dict.fromkeys(self._fixed_parts())))
        scaled = ((neat, 1), (neat, 4), (wide, 4), (parts, 4), (neat, 100), (mul(wide, parts), 100))
        return list(dict.fromkeys(mul(_round_up(spare * self._multiplier(shape)), shape) for shape, spare in scaled))

    def _climb(self, model: Model, pinned: dict[str, float]) -> float:
        model.pinned = pinned
        model.cells |= {(name,): x for name, x in pinned.items()}
        score = self.hunt.descend(model, self._score, patience=8)
        if score < 0 and self.hopeless is None:
            with suppress(ArithmeticError):
                self.hopeless = exact_point(model)
        ratio = 1 / score if 0 < score < OUTSIDE else 0.0
        self._samples.append((model, ratio))
        return ratio

    def _score(self, model: Model) -> float:
        return -1.0 if (ratio := self.ratio(model)) == math.inf else 1 / (ratio + 1e-90)

    def _ends(self, name: str) -> Iterator[Expr]:
        """For each end that the variable never reaches, a positive quantity that grows without bound there."""
        _, kind, lower, upper, lower_open, upper_open, *_ = self.problem.declared[name]
        x = var(name)
        if upper is None:
            yield x
        if lower is None:
            yield neg(x)
        if lower is not None and lower_open and kind == "real" and lower.free <= {*self.fixed}:
            yield div(ONE, sub(x, lower))
        if upper is not None and upper_open and kind == "real" and upper.free <= {*self.fixed}:
            yield div(ONE, apply("sub", upper, x))

    def _growths(self, best: Model, name: str) -> Iterator[tuple[Expr, float]]:
        """Each end's quantity, and the power of it that the ratio grows like, rounded up to a half."""
        for quantity in self._ends(name):
            model, ratios = best, []
            for scale in _SCALES:
                place = isolate(lower(quantity), num(scale), name)
                model = copy(model)
                self.hunt.allow(_WORK_AT_A_PLACE)
                pinned = {**best.pinned, name: compiled(ZERO if place is None else place)(best, {})}
                model.cells = dict(model.cells)
                ratios.append(self._climb(model, pinned))
            seen = [(scale, ratio) for scale, ratio in zip(_SCALES, ratios) if ratio > 1e-80]
            slopes = [math.log(b / a, v / u) for (u, a), (v, b) in combinations(seen, 2)]
            # The last slope is the best, unless the sums were too short to show it.
            slope = max(slopes[-1:] if not self.problem.sizes else slopes, default=-_STEEPEST)
            if slope > _STEEPEST and ratios[0] > 1e-80:
                slope = _STEEPEST + math.ceil((ratios[1] / ratios[0]) ** (1 / (_SCALES[1] - _SCALES[0])) - 0.05)
            least = self.problem.declared[name].lower
            is_signed = quantity.op != "pow" and (least is None or compiled(least)(best, {}) < 0)
            yield apply("abs", var(name)) if is_signed else quantity, math.ceil(2 * slope - 0.45) / 2

    def _factor(self, name: str, ends: list[tuple[Expr, float]]) -> Expr:
        """A plain power where one will do."""
        x, (_, _, lower, upper, *_) = var(name), self.problem.declared[name]
        if [u for u, _ in ends] == [x, div(ONE, x)] and ends[0][1] + ends[1][1] <= 0:
            return _growing(x, ends[0][1]) if ends[0][1] > 0 else _growing(*ends[1])
        is_positive = lower is not None and lower.op == "num" and lower.data > 0
        bases = {
            u: u if (is_positive if u is x else u.op == "pow" and upper is not None) else add(ONE, u) for u, _ in ends
        }
        return mul(*(_growing(base, max(e for u, e in ends if u is each)) for each, base in bases.items()))

    def _fixed_parts(self) -> Iterator[Expr]:
        """The largest parts of the claim that mention fixed variables alone; in a size, their reciprocals."""

        def parts(term: Expr) -> Iterator[Expr]:
            if term.free and term.free <= {*self.fixed} and term.op not in ("is", "forall", "implies", "and", "or"):
                yield term
            else:
                yield from (each for argument in term.args for each in parts(argument))

        for excess, size, _ in self.ratio.parts:
            yield from parts(excess)
            yield from (div(ONE, each) for each in (size.args if size.op == "mul" else ()) if each in parts(each))
        for condition in self.problem.conditions:
            yield from parts(condition)

    def _multiplier(self, shape: Expr) -> float:
        needed = [0.0]
        for model, ratio in self._samples:
            with suppress(ArithmeticError):
                needed.append(ratio / compiled(lower(shape))(model, {}))
        return max(needed) if max(needed) > 1e-80 else 1.0


def _inside(_: Model) -> float:
    return -1.0


def _growing(quantity: Expr, exponent: float) -> Expr:
    """An exponent beyond the steepest stands for an exponential, and what it exceeds that by is the base."""
    if exponent > _STEEPEST:
        return power(num(max(math.ceil(exponent - _STEEPEST), 2)), quantity)
    if exponent <= 0:
        return ONE
    if quantity.op == "pow":
        return power(quantity.args[0], mul(quantity.args[1], rational(exponent)))
    return power(quantity, rational(exponent))


def _round_up(x: float) -> Expr:
    """A whole number with at most two significant digits."""
    whole = max(math.ceil(x * (1 - 1e-9)), 1)
    unit = 10 ** max(len(str(whole)) - 2, 0)
    return num(-(-whole // unit) * unit)
