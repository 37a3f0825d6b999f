"""Where to look along one variable: its bounds, the landmarks of the claim, and ladders towards each end."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, cached_property

from flint import arb

from verify.kernel.functions.lowering import lower
from verify.kernel.term import core
from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import MINUS_ONE, ONE, TWO, ZERO, Expr, apply, is_integer, num, var
from verify.search.witness.gauge import Gauge, Position, Value
from verify.search.witness.numbers import (
    NOUGHT,
    WRITTEN_BITS,
    absolute,
    binary,
    magnitude,
    minus,
    negated,
    of_kind,
    plus,
    shortened,
    times,
)

_NEAR = (1, 2, 3, 4, 6, 8, 11, 16, 24, 32, 48, 64, 128, 256)
_FAR = (8, 9, 10, 12, 14, 17, 20, 24, 32, 48, 64, 96, 128, 192, 256, 512, 1024)
# Rung j is 2^(2^j). The last has ln ln x = 5678.
_TOWER = (12, 16, 24, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192)
_SIMPLE = (0, 1, 2, -1, 3, -2, 4)


class Axis:
    def __init__(self, claim: Claim, declaration: Declaration) -> None:
        self.name, self.kind, self._claim = declaration.name, declaration.kind, claim
        self._order = [each.name for each in claim.declarations]
        self.bounds = [bound for relation in claim.conditions if (bound := self._as_bound(relation))]

    def _as_bound(self, relation: Relation) -> Relation | None:
        """The relation as `variable symbol end`, if it is one. Between two variables it binds the later."""
        left, symbol, right = relation
        if right is var(self.name):
            left, symbol, right = right, symbol.translate(str.maketrans("<>", "><")), left
        if left is not var(self.name) or self.name in right.free:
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
                    found += self._beside(root, relation.symbol)
        return list(dict.fromkeys(found))

    def _beside(self, root: Expr, symbol: str) -> list[Expr]:
        if self.kind == "real":
            if "=" in symbol:
                return [root]
            nudge = core.mul(apply("abs", root), num(1, 2**40))
            return [core.add(root, nudge), core.sub(root, nudge)] if root.free else []
        step, start = (ONE, ZERO) if self.kind == "integer" else (TWO, num(int(self.kind == "odd")))
        count = core.div(core.sub(lower(root), start), step)
        if count.op == "num":
            below, above = num(count.data.floor()), num(count.data.ceil())
        else:
            below, above = apply("floor", count), apply("ceil", count)
        counts = (below, above) if "=" in symbol else (core.sub(above, ONE), core.add(below, ONE))
        return [core.add(core.mul(step, each), start) for each in counts]

    def ends(self, gauge: Gauge, position: Position, bits: int = 384) -> tuple[arb | None, arb | None]:
        """The range, as far as the variables placed so far determine it."""
        low = high = None
        for _, symbol, end in self.bounds:
            if (x := gauge.number(end, position, bits)) is not None:
                low = x if "<" not in symbol and (low is None or x > low) else low
                high = x if ">" not in symbol and (high is None or x < high) else high
        return low, high

    def simple_values(self, gauge: Gauge, position: Position) -> list[Value]:
        """A few values in or near the range, the simplest first."""
        low, high = self.ends(gauge, position, 64)
        numbers = [arb(n) for n in _SIMPLE] + [binary(1, -1), binary(-1, -1)]
        for end, sign in ((low, 1), (high, -1)):
            if end is not None:
                numbers += [
                    plus(end, arb(sign)),
                    plus(shortened(end, 8), times(absolute(shortened(end, 8)), arb(sign))),
                ]
        if low is not None and high is not None:
            numbers.append(times(plus(low, high), binary(1, -1)))
        numbers = [x for x in dict.fromkeys(of_kind(x, self.kind) for x in numbers) if self._within(x, low, high)]
        edges = [each for each in self._usable(position) if self._near(gauge.number(each, position, 64), low, high)]
        small = [x for x in numbers if absolute(x) <= 4 and x.bits() <= 2]
        values: list[Value] = [*small[:2], *edges, *(x for x in numbers if x not in small[:2])]
        return values or [NOUGHT]

    def landmarks(self, gauge: Gauge, position: Position) -> Iterator[tuple[arb, Value]]:
        """The boundaries, and the diagonals where this variable is another, or twice it."""
        alike = [each.name for each in self._claim.declarations if self.kind in ("real", each.kind)]
        diagonals = [var(name) for name in alike if name != self.name] if len(alike) <= 4 else []
        diagonals += [core.mul(TWO, each) for each in diagonals if self.kind != "odd" and len(alike) == 2]
        for mark in self._usable(position) + [each for each in diagonals if not self._leads_back(each, position)]:
            if (x := gauge.number(mark, position, 384)) is not None:
                yield x, mark

    def ladder(self, low: arb | None, high: arb | None, density: int, towers: int) -> list[arb]:
        """Values in increasing order: evenly spread, and evenly in iterated logarithms from 0 and from each end."""
        near, far, tower = _offsets(density, towers)
        reach = near + far + tower + ([binary(1, 1 - magnitude(x)) for x in far[-2:] + tower] if towers else [])
        numbers = [NOUGHT]
        if high is None or high > 0:
            numbers += reach
        if low is None or low < 0:
            numbers += map(negated, reach)
        width = None if low is None or high is None else shortened(minus(high, low), 32)
        for end, sign in ((low, arb(1)), (high, arb(-1))):
            if end is not None and not end.is_zero():
                scale = shortened(absolute(end) if width is None else width, 8)
                offsets = [times(scale, x) for x in near + far[:3]] + far[: 12 * density if magnitude(end) < 600 else 0]
                numbers += [
                    plus(shortened(end, 32 + max(0, magnitude(end) - magnitude(x))), times(x, sign)) for x in offsets
                ]
        if low is not None and width is not None:
            cells = 16 << (density - 1).bit_length()
            step = times(width, binary(1, 1 - cells.bit_length()))
            start = shortened(low, 32 + max(0, min(WRITTEN_BITS, magnitude(low) - magnitude(step))))
            numbers += [plus(start, times(step, arb(cell))) for cell in range(1, cells)]
        if is_integer(self.kind):
            start = NOUGHT if self._within(NOUGHT, low, high) or low is None else low
            numbers += [plus(start, arb(n), WRITTEN_BITS) for n in range(-4 * density, 12 * density**2)]
            numbers = [of_kind(x, self.kind) for x in numbers if self._within(x, low, high)]
        return sorted(x for x in set(numbers) if self._within(x, low, high))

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

    @staticmethod
    def _within(x: arb, low: arb | None, high: arb | None) -> bool:
        return (low is None or x >= low) and (high is None or x <= high)

    def _near(self, x: arb | None, low: arb | None, high: arb | None) -> bool:
        if x is None:
            return False
        slack = times(absolute(x), binary(1, -60))
        return (low is None or plus(x, slack) >= low) and (high is None or minus(x, slack) <= high)


@cache
def _offsets(density: int, towers: int) -> tuple[list[arb], list[arb], list[arb]]:
    """Distances below 1, from 1 to 2^1024, and the first `towers` beyond."""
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


def roots(expr: Expr, name: str, target: Expr = ZERO) -> list[Expr]:
    """Values of a variable at which a core expression may equal `target`, where that takes only undoing operations."""
    if expr is var(name):
        return [target]
    holding = [argument for argument in expr.args if name in argument.free]
    others = [argument for argument in expr.args if name not in argument.free]
    if len(holding) != 1:
        slope, start = _linear(expr, name) or (None, None)
        return [] if slope is None or start is None else [core.div(core.sub(target, start), slope)]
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


def _linear(expr: Expr, name: str) -> tuple[Expr, Expr] | None:
    """(a, b) such that the expression is a * variable + b."""
    if name not in expr.free:
        return ZERO, expr
    if expr.op == "var":
        return ONE, ZERO
    holding = [_linear(argument, name) for argument in expr.args if name in argument.free]
    lines = [line for line in holding if line is not None]
    others = [argument for argument in expr.args if name not in argument.free]
    if expr.op == "add" and len(lines) == len(holding):
        return core.add(*(slope for slope, _ in lines)), core.add(*others, *(start for _, start in lines))
    if expr.op == "mul" and len(lines) == len(holding) == 1:
        return core.mul(*others, lines[0][0]), core.mul(*others, lines[0][1])
    return None
