"""Guesses at the constant of an O: from the largest ratio that is found, and how it grows with each fixed variable."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from functools import cached_property
from itertools import count, pairwise
from typing import NamedTuple

from verify.kernel.algebra.polynomial import monomial_expr
from verify.kernel.algebra.signs import GE, GT
from verify.kernel.functions.lowering import lower
from verify.kernel.judge.checker import domain_of
from verify.kernel.proof import Rejected
from verify.kernel.rules.support import replaced
from verify.kernel.term.claim import Claim, Point, Relation
from verify.kernel.term.core import add, div, folded, mul, neg, power, sub
from verify.kernel.term.expr import ONE, ZERO, Expr, Variable, apply, nodes, num, substitute, var
from verify.kernel.term.statements import compare, function
from verify.language.hint import Hint
from verify.search.engine.shapes import factors, isolate
from verify.search.finite.exact import exact_point, rational
from verify.search.finite.floats import compiled
from verify.search.finite.hunt import OUTSIDE, FiniteHunt
from verify.search.finite.model import Model
from verify.search.finite.problem import FiniteProblem
from verify.search.finite.ratio import Ratio, excess_and_size

_WORK, _WORK_AT_A_PLACE = 120_000, 24_000
# How near to an end of its range a fixed variable is held, or how far out.
_SCALES = (4, 16, 256)
_STEEPEST = 9


class _Sample(NamedTuple):
    model: Model
    ratio: float
    is_far: bool


class Constants:
    def __init__(self, problem: FiniteProblem) -> None:
        self.problem, self.ratio, self.scope = problem, Ratio(problem), domain_of(problem.core)
        self.hunt = FiniteHunt(problem, may_grow=True)
        self.fixed = [name for name in problem.numbers if problem.declared[name].role == "fixed"]
        # A point where no constant will do.
        self.hopeless: Point | None = None
        self._samples: list[_Sample] = []

    @cached_property
    def largest(self) -> tuple[Model | None, float]:
        """The largest ratio found with plain values for the fixed variables, and where."""
        start = next((each for each in self.hunt.models(_WORK, count()) if self.hunt.enter(each)), None)
        if start is None:
            return None, 0.0
        pinned = {name: start.value(name) for name in self.fixed}
        found = [(model, self._climb(model, pinned)) for model in self.hunt.models(_WORK, count())]
        return max(found, key=lambda each: each[1] / self._burden(each[0]))

    @cached_property
    def guesses(self) -> list[Expr]:
        """The neatest first, then more generous ones."""
        best = self.largest[0]
        growths = {name: list(self._growths(best, name)) for name in self.fixed} if best else {}
        neat = mul(*(self._factor(name, ends) for name, ends in growths.items()))
        wide = mul(*(_growing(add(ONE, u), e // 1 + (e > 0)) for ends in growths.values() for u, e in ends))
        steep = mul(neat, *(power(u, u) for ends in growths.values() for u, e in ends if e > _STEEPEST))
        sizes = [self._size(each) for each in dict.fromkeys(self._fixed_parts())]
        parts = mul(*(add(ONE, each) for each in sizes))
        shapes = (self._coefficients(), mul(*sizes), neat, wide, parts, steep, mul(wide, parts))
        # A shape is too small if the samples that lie far out need more of it than the others.
        near = [each for each in self._samples if not each.is_far]
        positive = filter(self._is_positive, dict.fromkeys(shapes))
        fit = [each for each in positive if _multiple(each, self._samples) <= 2.5 * _multiple(each, near)] or [wide]
        scaled = ((fit[0], 1), (fit[0], 4), *((each, 2) for each in fit[1:3]), (fit[0], 100))
        constants = (mul(_round_up(spare * _multiple(shape, self._samples)), shape) for shape, spare in scaled)
        return list(dict.fromkeys(constants))

    def majorants(self, claim: Claim) -> Iterator[Hint]:
        """A step between the sides: the left one, with each sequence at the bound that a hypothesis gives it."""
        problem, largest = self.problem, {}
        for name, symbol in problem.symbols.items():
            bounds = [each for each in problem.suggested[name] if each.free <= {"#0", *problem.numbers}]
            if symbol != (1, 0) or not bounds:
                return
            clamps = (node for node in nodes(bounds[0]) if node.op == "max" and node.args[0] is var("#0"))
            largest[name] = function([Variable("#0")], replaced(bounds[0], next(clamps, var("#0")), var("#0")))
        for left, sign, right in claim.relations:
            if sign[0] == "<" and left.free & largest.keys():
                bound = substitute(lower(left.args[0] if left.op == "abs" else left), largest)
                yield Hint("have", relation=Relation(left, "<=", folded(bound)))
                yield Hint("have", relation=Relation(folded(bound), sign, right))

    def _size(self, term: Expr) -> Expr:
        return term if self.scope.has(self.scope.form(lower(term)), GE) else apply("abs", term)

    def _is_positive(self, term: Expr) -> bool:
        return self.scope.has(self.scope.form(lower(term)), GT)

    def _coefficients(self) -> Expr:
        """The sum of what the fixed variables contribute to each term of the ratio."""
        terms = []
        for relation in self.problem.core.relations if self.fixed else ():
            excess, size = excess_and_size(compare(*relation), self.problem.core.constant or "")
            with suppress(Rejected):
                for monomial in self.scope.form(div(excess.args[0] if excess.op == "abs" else excess, size)):
                    terms.append(monomial_expr(tuple(each for each in monomial if each[0].free <= {*self.fixed})))
        own = dict.fromkeys(mul(*(x for x in factors(t) if x.free)) for t in terms)
        return add(*map(self._size, own)) if 0 < len(own) < 8 else ONE

    def _climb(self, model: Model, pinned: dict[str, float], is_far: bool = False) -> float:
        model.pinned = pinned
        model.cells |= {(name,): x for name, x in pinned.items()}
        score = self.hunt.descend(model, self._score, patience=8)
        if score < 0 and self.hopeless is None:
            with suppress(ArithmeticError):
                self.hopeless = exact_point(model)
        ratio = self._burden(model) / score if 0 < score < OUTSIDE else 0.0
        self._samples.append(_Sample(model, ratio, is_far))
        return ratio

    def _score(self, model: Model) -> float:
        return -1.0 if (ratio := self.ratio(model)) == math.inf else self._burden(model) / (ratio + 1e-90)

    def _burden(self, model: Model) -> float:
        """A slight preference for short sums, which are quicker to climb with."""
        return 1 + sum(abs(model.cells.get((name,), 0)) for name in self.problem.sizes) / 10**4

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
            model, ratios = best, dict.fromkeys(_SCALES, 0.0)
            # There and back, each climb from where the last one ended.
            for scale in (*_SCALES, *_SCALES[-2::-1]):
                place = isolate(lower(quantity), num(scale), name)
                model = copy(model)
                model.cells = dict(model.cells)
                self.hunt.allow(_WORK_AT_A_PLACE)
                pinned = {**best.pinned, name: compiled(ZERO if place is None else place)(best, {})}
                ratios[scale] = max(ratios[scale], self._climb(model, pinned, scale > _SCALES[0]))
            seen = [(scale, ratio) for scale, ratio in ratios.items() if ratio > 1e-80]
            slopes = [math.log(b / a, v / u) for (u, a), (v, b) in pairwise(seen)] or [-_STEEPEST]
            # The last slope is nearest to the limit, unless the hunt fell short there.
            slope = slopes[-1] if slopes[0] - slopes[-1] < 0.4 and slopes[0] > 1.5 else max(slopes)
            if slope > _STEEPEST:
                (u, a), (v, b) = seen[:2]
                slope = _STEEPEST + math.ceil((b / a) ** (1 / (v - u)) - 0.05)
            least = self.problem.declared[name].lower
            is_signed = quantity.op != "pow" and (least is None or compiled(least)(best, {}) < 0)
            yield apply("abs", var(name)) if is_signed else quantity, math.ceil(2 * slope - 0.35) / 2

    def _factor(self, name: str, ends: list[tuple[Expr, float]]) -> Expr:
        """A plain power where one will do."""
        x, (_, _, lower, upper, *_) = var(name), self.problem.declared[name]
        if [u for u, _ in ends] == [x, div(ONE, x)] and ends[0][1] + ends[1][1] <= 0:
            return _growing(x, ends[0][1]) if ends[0][1] > 0 else _growing(*ends[1])
        is_positive = lower is not None and lower.op == "num" and lower.data > 0

        def base(u: Expr) -> Expr:
            stays_off_zero = is_positive if u is x else u.op == "pow" and upper is not None
            return u if stays_off_zero else add(ONE, u)

        return mul(*(_growing(base(u), max(e for other, e in ends if other is u)) for u in dict(ends)))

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
            if not condition.free <= {*self.fixed}:
                yield from parts(condition)


def _multiple(shape: Expr, samples: list[_Sample]) -> float:
    """The least multiple of the shape that bounds the samples' ratios."""
    needed = [0.0]
    for model, ratio, _ in samples:
        with suppress(ArithmeticError):
            needed.append(ratio / compiled(lower(shape))(model, {}))
    return min(max(needed), 1e300) if max(needed) > 1e-80 else 1.0  # a ratio may be infinite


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
