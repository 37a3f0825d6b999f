"""Core terms and statements in floating point, where symbols have values. This steers a search, and proves nothing."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from flint import arb, ctx

from verify.kernel.functions import numbers
from verify.kernel.proof import Rejected
from verify.kernel.term.expr import BINDERS, INFINITY, Expr, is_integer, nodes, symbols_in, var
from verify.search.sampling.balls import BallEvaluator, Exhausted

Bound = dict[str, float]
TOLERANCE = 1e-10
MOST_TERMS = 1100
_TERMS_OF_SERIES, _BITS, _ALLOWANCE = 60, 400, 20_000
# Where a `for all` over a long range is tried. Under another `for all`, only the first few are.
_PROBES = (0.0, 1.0, -1.0, 0.375, 7.0, -9.0, 2.0, -0.5, -2.5, 0.0625, 60.0, -60.0)
_NESTED_PROBES = 6


class Unsure(ArithmeticError):
    """Floats cannot tell the value."""


class Undefined(ArithmeticError):
    """The term seems to have no value."""


class World:
    """Gives the free names their values, and counts the nodes that were evaluated."""

    work = 0

    def value(self, name: str, arguments: tuple[float, ...] = ()) -> float:
        raise NotImplementedError

    def landmarks(self) -> Iterable[float]:
        """More values at which to try a `for all`."""
        return ()


Formula = Callable[[World, Bound], float]


def _power(base: float, exponent: float) -> float:
    if abs(base) < 1e-13 and base < 0:
        base = 0.0
    if (base == 0 and exponent < 0) or (base < 0 and exponent % 1):
        raise Undefined
    return math.pow(base, exponent)


def _logarithm(x: float) -> float:
    if x <= 0:
        raise Undefined
    return math.log(x)


def _exponential(x: float) -> float:
    if x < -700:
        raise Unsure
    return math.exp(x)


_FUNCTIONS: dict[str, Callable[..., float]] = {
    "pow": _power,
    "ln": _logarithm,
    "exp": _exponential,
    "abs": abs,
    "min": min,
    "max": max,
    "floor": lambda x: float(math.floor(x + TOLERANCE)),
    "pi": lambda: math.pi,
    "e": lambda: math.e,
    "oo": lambda: math.inf,
}
_TOTALS: dict[str, Callable[[list[float]], float]] = {"sum": sum, "product": math.prod, "maximum": max}


def holds(left: float, symbol: str, right: float) -> bool:
    gap = left - right
    if not math.isfinite(gap):
        raise Unsure
    if abs(gap) <= TOLERANCE * (abs(left) + abs(right) + 1e-3):
        return symbol in ("=", "<=", ">=")
    return symbol == "!=" or symbol[0] == (">" if gap > 0 else "<")


@lru_cache(maxsize=1 << 12)
def size(term: Expr) -> int:
    return 1 + sum(map(size, term.args))


@lru_cache(maxsize=1 << 12)
def compiled(term: Expr) -> Formula:
    """Expectations must have become sums. Its errors are all ArithmeticErrors."""
    op, name = term.op, term.data
    if op == "num":
        number = int(term.data.p) / int(term.data.q)
        return lambda world, bound: number
    if op == "var":
        return lambda world, bound: bound[name] if name in bound else world.value(name)
    if op in _TOTALS and (INFINITY not in nodes(term) or symbols_in(term)):
        return _total(term)
    if op in BINDERS:
        return _by_balls(term, {name: compiled(var(name)) for name in sorted(term.free - symbols_in(term))})
    parts = list(map(compiled, term.args))
    if op == "symbol":
        return lambda world, bound: world.value(name.name, tuple([part(world, bound) for part in parts]))
    if op == "if":
        left, right, then, otherwise = parts
        return lambda w, b: (then if holds(left(w, b), name, right(w, b)) else otherwise)(w, b)
    if op in ("add", "mul") and len(parts) == 2:
        left, right = parts
        return (lambda w, b: left(w, b) + right(w, b)) if op == "add" else (lambda w, b: left(w, b) * right(w, b))
    if op in ("add", "mul"):
        total = _TOTALS["sum" if op == "add" else "product"]
        return lambda world, bound: total([part(world, bound) for part in parts])
    if function := _FUNCTIONS.get(op):
        return lambda world, bound: function(*[part(world, bound) for part in parts])
    inputs = {f"x{place}": part for place, part in enumerate(parts)}
    return _by_balls(Expr(op, tuple(map(var, inputs))), inputs)


def _ball(term: Expr, values: Bound, world: World) -> arb:
    balls = BallEvaluator(allowance=_ALLOWANCE)
    try:
        ball = balls((term,), {name: arb(x) for name, x in values.items()})[0]
    except numbers.NoValue:
        raise Undefined from None
    except (Exhausted, numbers.Unknown, Rejected):
        raise Unsure from None
    finally:
        world.work += 40 + 4 * size(term) + 2 * (_ALLOWANCE - balls.allowance)
    if not ball.is_finite():
        raise Unsure
    return ball


def _by_balls(term: Expr, inputs: dict[str, Formula]) -> Formula:
    def value(world: World, bound: Bound) -> float:
        if not term.free <= inputs.keys():
            raise Unsure
        return float(_ball(term, {name: part(world, bound) for name, part in inputs.items()}, world))

    return value


def precisely(term: Expr, world: World, sign: bool = False) -> float:
    """The value or its sign; by balls where they are cheap, since they survive cancellation and vast exponents."""
    if not _is_elementary(term):
        world.work += size(term)
        value = compiled(term)(world, {})
        return (abs(value) > 1e-12) * math.copysign(1, value) if sign else value
    with ctx.workprec(_BITS):
        ball = _ball(term, {name: world.value(name) for name in sorted(term.free)}, world)
    return 0.0 if ball.contains(0) else (1.0 if ball > 0 else -1.0) if sign else float(ball)


@lru_cache(maxsize=1 << 10)
def _is_elementary(term: Expr) -> bool:
    return all(node.op != "symbol" and node.op not in BINDERS for node in nodes(term))


def _total(term: Expr) -> Formula:
    (body, low, high), (name, kind), price = map(compiled, term.args), term.data, size(term.args[0])

    def value(world: World, bound: Bound) -> float:
        first, last, inner, terms = low(world, bound), high(world, bound), dict(bound), []
        if is_series := last == math.inf:
            last = first + _TERMS_OF_SERIES
        if not last - first < MOST_TERMS:
            raise Unsure
        if first % 1 or last % 1 or (last < first and term.op == "maximum"):
            raise Undefined
        for inner[name] in _integers(first, last, kind):
            terms.append(body(world, inner))
        world.work += price * len(terms)
        if is_series and abs(terms[-1]) > 1e-13:
            raise Unsure
        return _TOTALS[term.op](terms)

    return value


def _integers(first: float, last: float, kind: str) -> list[float]:
    every = range(math.ceil(first), math.floor(last) + 1)
    return [float(i) for i in every if kind == "integer" or i % 2 == (kind == "odd")]


class Instance(NamedTuple):
    """A comparison, with values for its bound variables."""

    comparison: Expr
    bound: Bound

    def sides(self, world: World) -> tuple[float, float]:
        world.work += size(self.comparison)
        left, right = self.comparison.args
        return compiled(left)(world, self.bound), compiled(right)(world, self.bound)

    def is_met(self, world: World) -> bool:
        try:
            left, right = self.sides(world)
            return holds(left, self.comparison.data, right)
        except Undefined:
            return False
        except (OverflowError, Unsure):
            # A `for all` is tried far out too, where floats may give up.
            if any(abs(x) > 5 for x in self.bound.values()):
                return True
            raise


def instances(statement: Expr, world: World, bound: Bound) -> Iterator[Instance]:
    """Comparisons that stand for the statement. Independence is left to the way in which a model is built."""
    op, args = statement.op, statement.args
    if op == "is":
        yield Instance(statement, bound)
    elif op == "and":
        for part in args:
            yield from instances(part, world, bound)
    elif op == "or":
        if not any(is_true(part, world, bound) for part in args):
            yield from instances(args[world.work % len(args)], world, bound)
    elif op == "implies":
        if is_true(args[0], world, bound):
            yield from instances(args[1], world, bound)
    elif op == "forall":
        for value in _tried(statement, world, bound):
            yield from instances(args[0], world, {**bound, statement.data.name: value})


def is_true(statement: Expr, world: World, bound: Bound) -> bool:
    return all(each.is_met(world) for each in instances(statement, world, bound))


@lru_cache(maxsize=1 << 10)
def ends_of(universal: Expr) -> tuple[Expr | None, Expr | None]:
    """The lower and the upper end that a `for all` gives its variable."""
    name, body, ends = universal.data.name, universal.args[0], {}
    while body.op == "implies":
        guard, body = body.args
        if guard.op == "is" and guard.args[0] is var(name) and name not in guard.args[1].free:
            ends[guard.data[0]] = guard.args[1]
    return ends.get(">"), ends.get("<")


def _tried(universal: Expr, world: World, bound: Bound) -> list[float]:
    low, high = (
        far if end is None else compiled(end)(world, bound) for end, far in zip(ends_of(universal), (-1e18, 1e18))
    )
    kind = universal.data.kind
    if not abs(low) + abs(high) < 1e19:
        raise Unsure
    if is_integer(kind) and high - low < MOST_TERMS:
        return _integers(low, high, kind)
    if is_integer(kind):
        start = low if low > -1e18 else min(high - 6, -2)
        near = (start + 20, start + 90, start + 10**5, start - 20, high, *world.landmarks())
        far = [i for x in near if abs(x) < 1e9 for i in _integers(x, x + (kind != "integer"), kind)]
        values = [*_integers(start, start + 7, kind), *far]
    elif high - low < 1e17:
        values = [low + (high - low) * share for share in (0.5, 1, 0, 0.125, 0.9375)[: 2 if bound else 5]]
    else:
        origin = low if low > -1e18 else high if high < 1e18 else 0.0
        values = [origin + step for step in _PROBES[: _NESTED_PROBES if bound else None]]
    if not is_integer(kind):
        values += [x + step for x in bound.values() for step in (2**-10, -(2**-10))][:2] or world.landmarks()
    return [x for x in dict.fromkeys(values) if low <= x <= high]
