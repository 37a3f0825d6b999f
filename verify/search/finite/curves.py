"""Curves along which a claim fails for every constant, or beyond every threshold.

Each variable takes one of a list of simple formulas in K. A random walk among these finds a curve on which the ratio
of the two sides grows; then K is sped up until the ratio exceeds K, and that is proved.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product
from random import Random

from verify.kernel.functions.coordinates import DIMENSION
from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.points import OUTCOMES, PARAMETER, WEIGHT, goals_along
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Point
from verify.kernel.term.core import add, div, mul, neg, power, put, sqrt, sub
from verify.kernel.term.expr import HALF, MINUS_ONE, ONE, TWO, ZERO, Expr, apply, is_integer, num, substitute, var
from verify.kernel.term.statements import function
from verify.search.finite.exact import closed, parameters
from verify.search.finite.floats import Unsure, World, compiled, holds, is_true
from verify.search.finite.formulas import PARAMETERS, tight_value
from verify.search.finite.goals import prove_goals
from verify.search.finite.problem import FiniteProblem
from verify.search.finite.ratio import Ratio

K = var(PARAMETER)
_STILL = (ONE, ZERO, TWO, HALF, MINUS_ONE, num(3), num(1, 4), num(8))
_GROWING = (K, power(K, TWO), power(K, num(3)), power(TWO, K))
_MOVING = (K, *(each for x in _GROWING for each in (x, div(ONE, x))), neg(K), neg(div(ONE, K)))
_LADDER = (4, 8, 16, 32, 64, 256, 1024, 4096)
_PATIENCE, _PROVING = 40, 250_000


class _Place(World):
    """A curve at one value of K. A variable's formula may mention other variables."""

    def __init__(self, curve: Point, k: float) -> None:
        self.curve, self.depth = curve, 0
        self.known: dict[tuple[str, tuple[float, ...]], float] = {(PARAMETER, ()): k}

    def value(self, name: str, arguments: tuple[float, ...] = ()) -> float:
        if (name, arguments) not in self.known:
            if self.depth > len(self.curve):
                raise Unsure
            body, bound = self.curve[name], {}
            for x in arguments:
                bound[body.data.name], body = x, body.args[0]
            self.depth += 1
            self.known[name, arguments] = compiled(body)(self, bound)
            self.depth -= 1
        return self.known[name, arguments]


class Curves:
    def __init__(self, problem: FiniteProblem, start: Point) -> None:
        self.problem, self.start, self.ratio, self.random = problem, start, Ratio(problem), Random(0)
        self.options = {name: list(dict.fromkeys(self._options(name))) for name in start}
        self._tried: set[tuple[Expr, ...]] = set()
        self._left = 0

    def find(self, work: int, effort: float) -> Certificate | None:
        self._left, self._tried = work, set()
        while self._left > 0 and self.options:
            curve = self._walk()
            if curve is None or (key := tuple((curve := self._simplified(curve)).values())) in self._tried:
                continue
            self._tried.add(key)
            for faster in islice(self._sped_up(curve), 2):
                self._left -= _PROVING
                if found := certified(self.problem, faster, effort):
                    return found
        return None

    def _walk(self) -> Point | None:
        curve = dict(self.start)
        highest, idle = self._promise(curve), 0
        while self._left > 0 and idle < _PATIENCE:
            if highest > 0 and not idle and self._exponent(curve) is not None:
                return curve
            changed = dict(curve)
            for name in self.random.choices(list(curve), k=self.random.choice((1, 1, 2, 3))):
                changed[name] = self.options[name][int(len(self.options[name]) * self.random.random() ** 2)]
            reached = self._promise(changed)
            idle = 0 if reached > highest + 0.01 else idle + 1
            if reached >= highest - 0.01:
                curve, highest = changed, reached
        return None

    def _simplified(self, curve: Point) -> Point:
        for name in [*curve, *curve]:
            simpler = self.options[name][: min(self.options[name].index(curve[name]), 12)]
            changed = ({**curve, name: value} for value in simpler)
            curve = next((each for each in changed if self._promise(each) > 0 and self._exponent(each)), curve)
        return curve

    def _at(self, curve: Point, k: float) -> float | None:
        """The ratio, which is -1 outside the domain, and no more than a large variable. None if floats cannot tell."""
        place, problem = _Place(curve, k), self.problem
        try:
            if any(place.value(name) % 1 for name in problem.numbers if is_integer(problem.declared[name].kind)):
                return -1.0
            if problem.has_chance and not holds(_total_chance(place), "=", 1):
                return -1.0
            if not all(is_true(each, place, {}) for each in (*problem.conditions, *problem.ranges)):
                return -1.0
            large = problem.claim.large
            return min(self.ratio(place), 1e300 if large is None else 1.01 * place.value(large))
        except ArithmeticError:
            return None
        finally:
            self._left -= place.work + 100

    def _promise(self, curve: Point) -> float:
        """Positive if the ratio grows."""
        if (near := self._at(curve, _LADDER[0])) is None or near < 0:
            return -math.inf
        if (far := self._at(curve, _LADDER[2])) is None or far < 0:
            return -math.inf
        return math.log(far / near) if near > 0 and far > 1.02 * near else -1 / (1 + far)

    def _exponent(self, curve: Point) -> float | None:
        """The power of K that the ratio grows like: very small for a logarithm, and None if it seems to be bounded."""
        ladder = []
        for k in _LADDER:
            if (ratio := self._at(curve, k)) is None:
                break
            if ratio < 0:
                return None
            ladder.append((math.log(k), ratio))
        if len(ladder) < 3:
            return None
        (u, a), (v, b), (w, c) = ladder[-3:]
        if not 0 < a < b < c or (c - b) / (w - v) < 0.75 * (b - a) / (v - u):
            return None
        before, slope = math.log(b / a) / (v - u), math.log(c / b) / (w - v)
        return slope if (c - b) / (w - v) > 1.15 * (b - a) / (v - u) and slope > 0.87 * min(before, 1) else 1e-9

    def _sped_up(self, curve: Point) -> Iterator[Point]:
        exponent = self._exponent(curve) or 1e-9
        degree = math.ceil(1 / exponent - 0.1)
        for factor in map(num, (1, 2, 4, 16, 256, 10**5)):
            fast = power(mul(factor, K), num(max(degree, 1)))
            for speed in (fast,) if degree < 20 else (power(TWO, mul(factor, each)) for each in _GROWING[:2]):
                faster = {name: put(value, PARAMETER, speed) for name, value in curve.items()}
                if all((ratio := self._at(faster, k)) is None or ratio > k for k in (1, 2, 3, 5, 8, 30)):
                    yield closed(faster)

    def _options(self, name: str) -> Iterator[Expr]:
        """The plainest first."""
        declared = self.problem.declared[name]
        yield self.start[name]
        if name == WEIGHT.name:
            rare = (div(ONE, add(each, ONE)) for each in _GROWING[:2])
            names = parameters(self.problem, 0, 1)
            chances = (div(ONE, var(OUTCOMES)), *(_first(var(names[0].name), p, sub(ONE, p)) for p in rare))
            yield from (function(names, each) for each in chances)
        elif name in (OUTCOMES, DIMENSION.name):
            yield from (ONE, TWO, *(_GROWING[:2] if name == DIMENSION.name else ()))
        elif name in self.problem.symbols:
            yield from self._functions(name)
        else:
            yield from self._numbers(name, is_integer(declared.kind), declared.role == "fixed")

    def _numbers(self, name: str, is_whole: bool, is_fixed: bool) -> Iterator[Expr]:
        kind = self.problem.declared[name].kind
        tight = (tight_value(each, var(name)) for each in self.problem.conditions if each.op == "is")
        ends = [each for each in tight if each is not None]
        plain = [*_STILL[:3], *(_GROWING if is_whole else _MOVING), *_STILL[3:]]
        if kind in ("even", "odd"):
            plain = [add(mul(TWO, each), num(kind == "odd")) for each in plain]
        ends += [var(other) for other in self.problem.numbers if other != name and not other.startswith("#")]
        steps = (ZERO, ONE, K) if is_whole else (ZERO, div(ONE, K), neg(div(ONE, K)), ONE, K)
        near = [*(add(end, step) for step in steps for end in ends), *(mul(x, end) for x in (HALF, K) for end in ends)]
        fixed = {other for other in self.problem.numbers if self.problem.declared[other].role == "fixed"}
        return (each for each in (*plain, *ends, *near) if not is_fixed or each.free <= fixed)

    def _functions(self, name: str) -> Iterator[Expr]:
        """A height times a profile, or the most that a hypothesis allows."""
        written, hidden = self.problem.symbols[name]
        names, declared = parameters(self.problem, written, hidden), self.problem.declared[name]
        ends = [end for end in (declared.upper, declared.lower) if end is not None]
        heights = [ONE, MINUS_ONE, ZERO, *ends, *_MOVING[:4], *map(var, self.problem.numbers)]
        given = {f"#{place}": var(each.name) for place, each in enumerate(names)} | dict.fromkeys(PARAMETERS, ONE)
        tight = [substitute(formula, given) for formula in self.problem.suggested[name]]
        heights[3:3] = [*tight, *map(neg, tight)]
        bodies = list(heights)
        for height, x in product(heights, (var(each.name) for each in names)):
            bodies += [_first(x, height, ZERO), _first(x, ZERO, height), _first(x, height, neg(height))]
        for height, x in product(heights[:2], (var(each.name) for each in names[:written])):
            index = apply("max", x, ONE)
            bodies += [mul(height, each) for each in (x, power(x, TWO), div(ONE, index), div(ONE, sqrt(index)))]
        if declared.role == "fixed":
            bodies = [body for body in bodies if body.free <= {each.name for each in names}]
        return (function(names, body) for body in bodies)


def certified(problem: FiniteProblem, curve: Point, effort: float) -> Certificate | None:
    with suppress(Rejected):
        if proof := prove_goals(goals_along(problem.core, curve), effort):
            return Certificate("curve", proof, curve)
    return None


def _total_chance(place: _Place) -> float:
    return sum(place.value(WEIGHT.name, (j + 1.0,)) for j in range(int(place.value(OUTCOMES))))


def _first(index: Expr, value: Expr, others: Expr) -> Expr:
    return Expr("if", (index, ONE, value, others), "=")
