"""How near a claim comes to failing at a position, at whatever precision that takes."""

from collections.abc import Mapping
from functools import lru_cache
from typing import Literal, NamedTuple

from flint import arb, ctx

from verify.kernel.functions.lowering import lower
from verify.kernel.functions.numbers import NoValue, OutOfReach
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.core import sub
from verify.kernel.term.expr import ZERO, Expr, apply, is_integer, nodes
from verify.search.sampling.balls import LONGEST_ARGUMENT, MOST_BITS, BallEvaluator, Position
from verify.search.sampling.binary import NOUGHT, is_of_kind, magnitude

# `tie`: the sides of a strict relation cannot be told apart. `blurred`: no digits were had, as at a hidden
# pole. `unknown`: the evaluation would cost too much.
Status = Literal["holds", "fails", "undefined", "tie", "outside", "blurred", "unknown"]
Scale = Literal["gap", "ratio"]
Score = tuple[int, arb]

# A score's first part. Lower is nearer to a witness; its second part is comparable only within one rank.
NO_VALUE, ACROSS_ZERO_FAILING, MEASURED, ACROSS_ZERO_HOLDING, OUTSIDE, UNKNOWN = -2, -1, 0, 1, 2, 1_000_000
# A measurement that cost more is not remembered: the evaluator keeps its sums and integrals, and charges less for them.
_CHEAP = 1_000


class Measurement(NamedTuple):
    """`gap` is the larger side less the smaller; `ratio` is the logarithm of their quotient. Negative is failure."""

    status: Status
    gap: Score = (UNKNOWN, NOUGHT)
    ratio: Score = (UNKNOWN, NOUGHT)

    @property
    def wrong(self) -> bool:
        return self.status in ("fails", "undefined")

    @property
    def inside(self) -> bool:
        return self.status not in ("outside", "blurred", "unknown")

    def score(self, scale: Scale) -> Score:
        return self.gap if scale == "gap" else self.ratio


class _Test(NamedTuple):
    sides: tuple[Expr, Expr]  # the smaller, then the larger
    symbol: str
    names: tuple[str, ...]


class _Blurred(Exception):
    """More bits are needed."""


class Margin:
    """`accuracy` is how many bits of a gap must be right."""

    def __init__(self, claim: Claim, balls: BallEvaluator) -> None:
        self.balls = balls
        self.accuracy = 28
        self._integers = [each for each in claim.declarations if is_integer(each.kind)]
        self._conditions = list(map(_test, claim.conditions))
        self._met: dict[_Test, list[arb]] = {}  # the values at which each condition was last plainly met
        self._known: dict[tuple[object, ...], tuple[Measurement, int]] = {}
        self._relations = list(map(_test, claim.relations))
        numbers = [node for test in self._relations for side in test.sides for node in nodes(side) if node.op == "num"]
        self._constant_bits = max((node.data.height_bits() for node in numbers), default=0)

    def at(self, position: Position) -> Measurement:
        """Scans come back to the same points. Those are charged for again, so that a budget buys the same search."""
        balls = self.balls
        places = [x.man_exp() if isinstance(x, arb) else x for x in position.values()]
        key = (self.accuracy, balls.most_terms, *position, *places)
        if (known := self._known.get(key)) is not None:
            measured, work = known
            balls.spend(work)
            return measured
        allowance, before = balls.allowance, ctx.prec
        balls.spend(15 + 8 * len(position))
        try:
            measured = self._measure(position)
        except OutOfReach:
            measured = Measurement("unknown")
        finally:
            ctx.prec = before
        if (work := allowance - balls.allowance) < _CHEAP:
            self._known[key] = measured, work
        return measured

    def _measure(self, position: Position) -> Measurement:
        written = max([x.bits() if isinstance(x, arb) else _written_bits(x) for x in position.values()], default=0)
        ctx.prec = _rounded(written + self.accuracy + 20)
        ties = last = False
        while True:
            values = {name: x for name, x in position.items() if isinstance(x, arb)}
            try:
                if len(values) < len(position):
                    self.balls.resolve(position, position, values)
                return self._judge(values, ties, last)
            except NoValue:
                return Measurement("outside")
            except _Blurred:
                if last:
                    return Measurement("blurred")
            tie_bits, most_bits = self._limits(values, written)
            ctx.prec = max(ctx.prec, min(4 * ctx.prec, most_bits))
            ties, last = ctx.prec >= tie_bits, ctx.prec >= most_bits

    def _limits(self, values: Mapping[str, arb], written: int) -> tuple[int, int]:
        """The precision at which equal digits count as a tie, and the one at which to give up."""
        if not all(x.is_finite() for x in values.values()):
            return MOST_BITS, MOST_BITS
        # Adding 1 to a value of size 2^n takes n bits. Past all precision, there is still its logarithm to get right.
        sizes = [abs(magnitude(x)) for x in values.values()]
        size = max((size if size <= LONGEST_ARGUMENT else size.bit_length() for size in sizes), default=0)
        most = min(MOST_BITS, _rounded(max(2048, 2 * written + self._constant_bits + 256, size + size // 4 + 512)))
        return min(most, _rounded(128 + 2 * (self._constant_bits + written) + 8 * size)), most

    def _judge(self, values: Mapping[str, arb], ties: bool, last: bool) -> Measurement:
        if not all(map(arb.is_finite, values.values())):
            raise _Blurred
        for declaration in self._integers:
            x = values[declaration.name]
            if not (is_of_kind(x, declaration.kind) if x.is_exact() else x.contains_integer()):
                return Measurement("outside")
        for index, test in enumerate(self._conditions):
            if (miss := self._miss(test, values, ties)) is not None:
                score = (OUTSIDE + len(self._conditions) - index, miss)
                return Measurement("outside", score, score)
        try:
            measured = [self._compare(test, values, ties, last) for test in self._relations]
        except NoValue:
            return Measurement("undefined", (NO_VALUE, NOUGHT), (NO_VALUE, NOUGHT))
        if len(measured) == 1:
            return measured[0]
        # A relation whose sides always agree must not hide the margins of the others.
        telling = [each for each in measured if each.status != "holds" or not each.gap[1].is_zero()]
        return min(telling, key=lambda each: each.ratio, default=Measurement("holds", *[(MEASURED, NOUGHT)] * 2))

    def _miss(self, test: _Test, values: Mapping[str, arb], ties: bool) -> arb | None:
        """By how much a condition is missed; None if it is met."""
        if (place := [values[name] for name in test.names]) == self._met.get(test):
            return None
        small, large = self.balls(test.sides, values)
        if small < large and test.symbol != "=":
            self._met[test] = place
            return None
        gap = abs(large - small)
        if gap > 0:
            rank, ratio = _ratio(small, large, large - small)
            return abs(ratio).mid() if rank == MEASURED else (gap + 1).mid()
        close = gap.rad() < abs(large) * 2.0**-40 or gap.rad() < 2.0**-100
        if not gap.is_zero() and not (close and (ties or test.symbol != "<")):
            raise _Blurred
        return NOUGHT if test.symbol == "<" else None

    def _compare(self, test: _Test, values: Mapping[str, arb], ties: bool, last: bool) -> Measurement:
        small, large = self.balls(test.sides, values)
        gap = NOUGHT if small == large else large - small
        if not gap.is_finite():
            raise _Blurred
        if gap.contains(NOUGHT):
            if not gap.is_zero() and not (ties and (_sharp(small, gap) or _sharp(large, gap))):
                raise _Blurred
            return Measurement("tie" if test.symbol == "<" else "holds", (MEASURED, NOUGHT), (MEASURED, NOUGHT))
        if gap.rel_accuracy_bits() < self.accuracy and not last:
            raise _Blurred
        if test.symbol == "=" and gap > 0:
            small, large, gap = large, small, -gap
        return Measurement("holds" if gap > NOUGHT else "fails", (MEASURED, gap.mid()), _ratio(small, large, gap))


def _ratio(small: arb, large: arb, gap: arb) -> Score:
    holds = gap > NOUGHT
    if small > NOUGHT and large > NOUGHT:
        least = small if holds else large
    elif small < NOUGHT and large < NOUGHT:
        least = -large if holds else -small
    else:
        return (ACROSS_ZERO_HOLDING if holds else ACROSS_ZERO_FAILING, gap.mid())
    size = (abs(gap).mid() / least.mid()).log1p()
    return (MEASURED, (size if holds else -size).mid())


def _sharp(side: arb, gap: arb) -> bool:
    """Whether the doubt in a gap is small enough to call it a tie."""
    return gap.rad() < abs(side) * 2.0**-64 or gap.rad() < 2.0**-100


@lru_cache(maxsize=1 << 12)
def _written_bits(value: Expr) -> int:
    value = lower(value)
    return int(value.data.height_bits()) if value.op == "num" else max(map(_written_bits, value.args), default=0)


def _rounded(bits: int) -> int:
    """Few distinct precisions, so that constants are evaluated few times."""
    grain = max(64, 1 << bits.bit_length() >> 3)
    return -(-bits // grain) * grain


def _test(relation: Relation) -> _Test:
    left, symbol, right = lower(relation.left), relation.symbol, lower(relation.right)
    if symbol == "!=":
        left, symbol, right = ZERO, "<", apply("abs", sub(left, right))
    sides = (right, left) if ">" in symbol else (left, right)
    return _Test(sides, symbol.replace(">", "<"), tuple(left.free | right.free))
