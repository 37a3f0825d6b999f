"""Where to look along one variable: its bounds, the landmarks of the claim, and values of every magnitude."""

from collections.abc import Iterable, Iterator
from functools import cache, cached_property, lru_cache
from itertools import groupby
from typing import NamedTuple

from flint import arb

from verify.kernel.functions.derivative import derivative
from verify.kernel.functions.lowering import lower
from verify.kernel.proof import Rejected
from verify.kernel.ranges.interval import negated
from verify.kernel.term import core
from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import MINUS_ONE, TWO, ZERO, Expr, Kind, apply, is_integer, nodes, num, var
from verify.search.sampling.balls import BallEvaluator, Position, Value
from verify.search.sampling.binary import (
    NOUGHT,
    WRITTEN_BITS,
    absolute,
    binary,
    magnitude,
    minus,
    of_kind,
    plus,
    progression,
    shortened,
    times,
)

# Distances from 0 or from an end: 2^-n, 2^n and 2^(2^n). The last has ln ln x = 5678.
_NEAR = (1, 2, 3, 4, 6, 8, 11, 16, 24, 32, 48, 64, 128, 256)
_FAR = (8, 9, 10, 12, 14, 17, 20, 24, 32, 48, 64, 96, 128, 192, 256, 512, 1024)
_TOWER = (12, 16, 24, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192)
_SIMPLE = [arb(x) for x in (0, 1, 2, -1, 3, -2, 4, 0.5, -0.5)]


class Endpoint(NamedTuple):
    """A bound on a variable, with about the value that it has at some position."""

    bound: Relation
    number: arb


class Axis:
    """`follows` lists the earlier variables on which its bounds depend."""

    def __init__(self, claim: Claim, declaration: Declaration) -> None:
        self.name, self.kind, self._claim = declaration.name, declaration.kind, claim
        self._order = [each.name for each in claim.declarations]
        self.bounds = tuple(filter(None, map(self._as_bound, claim.conditions)))
        earlier = self._order[: self._order.index(self.name)]
        self.follows = [name for name in earlier if any(name in bound.free for bound in self.bounds)]

    def _as_bound(self, relation: Relation) -> Relation | None:
        """The relation as `variable symbol end`, if it is one. Between two variables it binds the later."""
        left, symbol, right = relation
        if right is var(self.name):
            left, symbol, right = right, symbol.translate(str.maketrans("<>", "><")), left
        if left is not var(self.name) or self.name in right.free or symbol == "!=":
            return None
        if right.op == "var" and self._order.index(right.data) > self._order.index(self.name):
            return None
        return Relation(left, symbol, right)

    @cached_property
    def boundaries(self) -> list[Expr]:
        """The values at which a condition is just met, in terms of the other variables."""
        found: list[Expr] = []
        for relation in self._claim.conditions:
            if self.name in relation.free:
                bound = self._as_bound(relation)
                difference = core.sub(lower(relation.left), lower(relation.right))
                for root in [bound.right] if bound else roots(difference, self.name):
                    found += self._beside(root, relation.symbol.replace("!=", "<"))
        return list(dict.fromkeys(found))

    def _beside(self, root: Expr, symbol: str) -> list[Expr]:
        if self.kind == "real":
            if "=" in symbol:
                return [root]
            nudge = core.mul(apply("abs", root), num(1, 2**40))
            return [core.add(root, nudge), core.sub(root, nudge)] if root.free else []
        sides = ("<=", ">=") if "=" in symbol else ("<", ">")
        return [value for side in sides for value in outermost(Relation(var(self.name), side, root), self.kind)]

    def span(self, balls: BallEvaluator, position: Position, bits: int = 384) -> tuple[arb | None, arb | None]:
        low, high = tightest(self.bounds, balls, position, bits)
        return low.number if low else None, high.number if high else None

    def simple_values(self, balls: BallEvaluator, position: Position) -> list[Value]:
        """A few values in or near the range, the simplest first."""
        low, high = self.span(balls, position, 64)
        numbers = list(_SIMPLE)
        for end, sign in ((low, 1), (high, -1)):
            if end is not None:
                short = shortened(end, 8)
                numbers += [plus(end, arb(sign)), plus(short, times(absolute(short), arb(sign)))]
        if low is not None and high is not None:
            numbers.append(times(plus(low, high), binary(1, -1)))
        numbers = [of_kind(x, self.kind) for x in numbers]
        numbers = [x for place, x in enumerate(numbers) if _within(x, low, high) and x not in numbers[:place]]
        edges = [each for each in self._usable(position) if _near(balls.number(each, position, 64), low, high)]
        small = [x for x in numbers if absolute(x) <= 4 and x.bits() <= 2]
        values: list[Value] = [*small[:2], *edges, *(x for x in numbers if x not in small[:2])]
        return values or [NOUGHT]

    def landmarks(self, balls: BallEvaluator, position: Position) -> Iterator[tuple[arb, Value]]:
        """The boundaries, and the diagonals where this variable is another, or twice it."""
        alike = [each.name for each in self._claim.declarations if self.kind in ("real", each.kind)]
        diagonals = [var(name) for name in alike if name != self.name] if len(alike) <= 4 else []
        diagonals += [core.mul(TWO, each) for each in diagonals if self.kind != "odd" and len(alike) == 2]
        for mark in self._usable(position) + [each for each in diagonals if not self._leads_back(each, position)]:
            if (x := balls.number(mark, position, 384)) is not None:
                yield x, mark

    def _usable(self, position: Position) -> list[Expr]:
        return [each for each in self.boundaries if not self._leads_back(each, position)]

    def _leads_back(self, expr: Expr, position: Position) -> bool:
        """Whether the value depends on this variable, or on one that has no place yet."""
        return any(
            name == self.name
            or name not in position
            or (isinstance(value := position[name], Expr) and self._leads_back(value, position))
            for name in expr.free
        )


def tightest(
    bounds: Iterable[Relation], balls: BallEvaluator, position: Position, bits: int = 384
) -> tuple[Endpoint | None, Endpoint | None]:
    """The tightest bound on each side, among those that the variables placed so far determine."""
    ends = [Endpoint(each, x) for each in bounds if (x := balls.number(each.right, position, bits)) is not None]
    ends.sort(key=lambda end: "=" in end.bound.symbol)  # Of two at one place, the strict one is tighter.
    low = max((end for end in ends if "<" not in end.bound.symbol), key=lambda end: end.number, default=None)
    high = min((end for end in ends if ">" not in end.bound.symbol), key=lambda end: end.number, default=None)
    return low, high


def rounded(value: Expr, kind: Kind, op: str) -> Expr:
    """The "floor" or the "ceil" of a value among the numbers of a kind."""
    if kind == "real":
        return value
    step, start = map(num, progression(kind))
    count = core.div(core.sub(value, start), step)
    if (folded := lower(count)).op == "num":
        return num((folded.data.floor() if op == "floor" else folded.data.ceil()) * step.data + start.data)
    return core.add(core.mul(step, apply(op, count)), start)


@lru_cache(maxsize=1 << 10)
def outermost(bound: Relation, kind: Kind) -> list[Expr]:
    """The value of a kind that just meets a bound, if there is one."""
    _, symbol, end = bound
    if "=" in symbol:
        return [rounded(end, kind, "floor" if "<" in symbol else "ceil")]
    step = progression(kind)[0] * (1 if symbol == ">" else -1)
    return [core.add(rounded(end, kind, "floor" if step > 0 else "ceil"), num(step))] if is_integer(kind) else []


@lru_cache(maxsize=256)
def spread(kind: Kind, low: arb | None, high: arb | None, density: int, towers: int) -> list[arb]:
    """Values in increasing order: evenly spaced, and evenly in iterated logarithms from 0 and from each end."""
    near, far, tower = _offsets(density, towers)
    sizes = near + far + tower + ([binary(1, 1 - magnitude(x)) for x in far[-2:] + tower] if towers else [])
    numbers = [NOUGHT, *sizes, *map(negated, sizes)]
    width = None if low is None or high is None else shortened(minus(high, low), 32)
    for end, inward in ((low, arb(1)), (high, arb(-1))):
        if end is not None and not end.is_zero():
            scale = shortened(absolute(end) if width is None else width, 8)
            offsets = [times(scale, x) for x in near + far[:3]] + (far[: 12 * density] if magnitude(end) < 600 else [])
            numbers += [plus(_cut_for(end, offset), times(offset, inward)) for offset in offsets]
    if low is not None and width is not None:
        cells = 16 * density
        step = times(width, binary(1, 1 - cells.bit_length()))
        numbers += [plus(_cut_for(low, step), times(step, arb(cell))) for cell in range(1, cells)]
    if is_integer(kind):
        start = NOUGHT if _within(NOUGHT, low, high) or low is None else low
        numbers += [plus(start, arb(n), WRITTEN_BITS) for n in range(-4 * density, 12 * density**2)]
        numbers = [of_kind(x, kind) for x in numbers if _within(x, low, high)]
    return [x for x, _ in groupby(sorted(x for x in numbers if _within(x, low, high)))]


def _cut_for(end: arb, offset: arb) -> arb:
    """An end without the digits that do not matter beside an offset from it."""
    return shortened(end, 32 + max(0, min(WRITTEN_BITS, magnitude(end) - magnitude(offset))))


def _within(x: arb, low: arb | None, high: arb | None) -> bool:
    return (low is None or x >= low) and (high is None or x <= high)


def _near(x: arb | None, low: arb | None, high: arb | None) -> bool:
    if x is None:
        return False
    slack = times(absolute(x), binary(1, -60))
    return _within(plus(x, slack), low, None) and _within(minus(x, slack), None, high)


@cache
def _offsets(density: int, towers: int) -> tuple[list[arb], list[arb], list[arb]]:
    """Distances below 1, from 1 to 2^1024, and the first `towers` beyond. `density` is a power of 2."""
    steps = range(2 * density, 4 * density)
    shift = (2 * density).bit_length() - 1
    near = [binary(1, -n) for n in _NEAR] + [binary(3, -2), binary(3, -3)]
    far = [binary(step, n - shift) for n in range(8) for step in steps] + [binary(1, n) for n in _FAR]
    if density > 1:
        near += [binary(step, -n - shift) for n in range(1, 14) for step in steps]
        near += [binary(1, -n) for n in range(14, 200, 3)]
        far += [binary(step, n - shift) for n in range(8, 24) for step in steps[:: max(1, density // 2)]]
        far += [binary(1, n) for n in range(24, 300, 4)]
    return sorted(set(near)), sorted(set(far)), [binary(1, 1 << j) for j in _TOWER[:towers]]


def parts(relations: Iterable[Relation]) -> list[Expr]:
    """The subterms of the lowered sides."""
    return [node for left, _, right in relations for side in (left, right) for node in nodes(lower(side))]


def roots(expr: Expr, name: str, target: Expr = ZERO) -> list[Expr]:
    """Values of a variable at which a core expression may equal `target`, where that takes only undoing operations."""
    if expr is var(name):
        return [target]
    holding = [argument for argument in expr.args if name in argument.free]
    others = [argument for argument in expr.args if name not in argument.free]
    if len(holding) != 1:
        return _linear_root(expr, name, target)
    targets: list[Expr] = []
    if expr.op == "add":
        targets = [core.sub(target, core.add(*others))]
    elif expr.op == "mul":
        targets = [core.div(target, core.mul(*others))]
    elif expr.op in ("exp", "ln"):
        targets = [core.ln(target) if expr.op == "exp" else core.exp(target)]
    elif expr.op == "abs":
        targets = [target, core.neg(target)]
    elif expr.op == "pow" and holding[0] is expr.args[1]:
        targets = [core.div(core.ln(target), core.ln(others[0]))]
    elif expr.op == "pow":
        root = core.power(target, core.power(others[0], MINUS_ONE))
        targets = [root, core.neg(root)] if core.is_whole(others[0]) and others[0].data.p % 2 == 0 else [root]
    return [root for each in targets for root in roots(holding[0], name, each)]


def _linear_root(expr: Expr, name: str, target: Expr) -> list[Expr]:
    try:
        slope = derivative(expr, name)
    except Rejected:
        return []
    return [] if name in slope.free else [core.div(core.sub(target, core.put(expr, name, ZERO)), slope)]
