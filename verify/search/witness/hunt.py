"""The hunt for a point of a claim's domain, and for a point where the claim fails or has no value."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import product
from random import Random

from flint import arb

from verify.kernel.algebra.context import simplify
from verify.kernel.functions.lowering import lower
from verify.kernel.judge.certificate import Certificate
from verify.kernel.point.values import Session, claim_at
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Claim, Point, Relation
from verify.kernel.term.expr import ONE, TWO, ZERO, Expr, Kind, apply, is_integer, nodes, num, substitute
from verify.search.sampling.axis import Axis, roots, spread
from verify.search.sampling.balls import KERNEL_PRICE, BallEvaluator, Exhausted, Position, Value
from verify.search.sampling.binary import literal, magnitude, power_of_ten
from verify.search.sampling.margin import Margin, Measurement, Scale
from verify.search.witness import guesses
from verify.search.witness.descent import Descent, Resolution
from verify.search.witness.exact import beside_end, recognise, simplest

# Work, in units of about a microsecond.
SIMPLE, COARSE, THOROUGH = 2_000, 150_000, 2_500_000
SIMPLIFYING = 200_000
CONFIRMING = 1_500
# The kernel's work on one point that may be a tie or a pole.
DOUBTING = 50_000
SHALLOW = Resolution(density=1, towers=0, minima=3, steps=60, sweeps=4)
FAR = Resolution(density=1, towers=12, minima=3, steps=60, sweeps=3)
DEEP = Resolution(density=4, towers=6, minima=12, steps=250, sweeps=12)
DENSE = Resolution(density=32, towers=0, minima=40, steps=100, sweeps=2)


class _Found(Exception):
    """The kernel has agreed to a witness."""


class Hunt:
    """Searches of rising cost over one claim. Each returns a certificate that the kernel has agreed to, or None."""

    def __init__(self, claim: Claim) -> None:
        self.claim = claim
        self.balls = BallEvaluator()
        self.margin = Margin(claim, self.balls)
        self.axes = [Axis(claim, declaration) for declaration in claim.declarations]
        self._random = Random(0)
        self._inside: list[Position] = []
        self._asked: set[tuple[Expr, ...]] = set()
        self._doubts = 0
        self._certificate: Certificate | None = None

    def simple(self) -> Certificate | None:
        """A handful of simple points."""
        return self._within(SIMPLE, lambda: self._starts(6))

    def coarse(self, work: int = COARSE) -> Certificate | None:
        """Every magnitude of each variable, and the zeros of denominators and the like."""
        return (
            self._within(work // 8, lambda: self._starts(40))
            or self._within(work // 2, lambda: self._guesses(guesses.corners))
            or self._within(work // 2, lambda: self._descents(SHALLOW, 20, 1))
            or self._within(work // 4, lambda: self._features(SHALLOW))
            or self._within(work // 4, lambda: self._descents(FAR, 0, 1, ("ratio",)))
            or self._within(work // 8, self._extremes)
            or self._within(work // 4, lambda: self._guesses(guesses.quarter_turns))
            or self._within(work // 4, self._towers)
        )

    def thorough(self, work: int = THOROUGH) -> Certificate | None:
        """The same, more finely and from many starts."""
        ops = {node.op for each in self.claim.relations for side in (each.left, each.right) for node in nodes(side)}
        # Where an equation holds its margin is flat, so descents lead nowhere.
        descending = work // 16 if all(each.symbol == "=" for each in self.claim.relations) else work
        self.balls.most_terms = 2_000
        found = (
            self._within(descending // 8, lambda: self._descents(FAR, 100, 3))
            or self._within(descending // 8, lambda: self._features(DEEP))
            or self._within(descending // 4, lambda: self._descents(DEEP, 100, 2))
            or self._within(descending // 4, lambda: self._descents(SHALLOW._replace(sweeps=12), 1500, 30))
        )
        self.balls.most_terms = 40_000
        # The dense scan would run out of work before it reached the long sums.
        if found is None and not ops.isdisjoint(("sum", "product")):
            found = self._within(descending // 4, lambda: self._descents(DEEP, 2, 1, ("gap",)))
        # A dense scan can still find an equation's one exception, if there is one line to scan and values are cheap.
        scanning = work if len(self.axes) == 1 and "integral" not in ops else descending
        return found or self._within(scanning // 4, lambda: self._descents(DENSE, 20, 1))

    def domain_point(self, work: int = COARSE) -> Point | None:
        """A simple exact point that the kernel agrees is in the domain."""
        domain = self.claim._replace(relations=())
        for position in self._inside[:3]:
            if _is_short(position, 12):
                point = exact_point(position)
                if claim_at(domain, point).status == "holds":
                    return point
        # A point of the domain is a counterexample to a claim that is always false.
        hunt = Hunt(domain._replace(relations=(Relation(TWO, "<", ZERO),)))
        found = hunt.coarse(min(work, COARSE)) or (hunt.thorough(work) if work > COARSE else None)
        return found.point if found is not None and found.kind == "counterexample" else None

    def confirm(self, position: Position, frozen: str | None = None) -> Certificate | None:
        """The simplest witness near a failing position that the kernel agrees to. `frozen` keeps its value."""
        allowance, self.balls.allowance = self.balls.allowance, SIMPLIFYING
        tidy = dict(position)
        if self.margin.at(position).wrong:
            with suppress(Exhausted):
                self._simplify(tidy, [axis for axis in self.axes if axis.name != frozen])
        self.balls.allowance = allowance
        return self._ask_kernel(tidy) or self._ask_kernel(position)

    def positions(self, count: int, fixed: Position | None = None) -> Iterator[Position]:
        """Starting positions: combinations of simple values, then random values of every magnitude."""
        pools: dict[tuple[Kind, arb | None, arb | None], list[arb]] = {}
        simple: dict[str, list[Value]] = {}
        for turn in range(count):
            position = dict(fixed or {})
            for axis in self.axes:
                if axis.name in position:
                    continue
                if axis.name not in simple or any(each.free for each in axis.boundaries):
                    simple[axis.name] = axis.simple_values(self.balls, position)
                values = simple[axis.name]
                if turn < 4 or (len(self.axes) == 1 and turn < len(values)):
                    position[axis.name] = values[turn % len(values)]
                elif turn < 12 or self._random.random() < 0.4:  # Later, only two coordinates in five are simple.
                    position[axis.name] = self._random.choice(values)
                else:
                    if (key := (axis.kind, *axis.span(self.balls, position, 64))) not in pools:
                        self.balls.spend(600)
                        numbers = spread(*key, density=1, towers=0)
                        moderate = [x for x in numbers if 0.01 < abs(x) < 100]
                        pools[key] = numbers + 3 * moderate
                    position[axis.name] = self._random.choice(pools[key] or values)
            yield position

    def _within(self, work: int, search: Callable[[], object]) -> Certificate | None:
        self.balls.allowance, self._doubts = work, 12
        with suppress(Exhausted, _Found):
            search()
        return self._certificate

    def _measure(self, position: Position) -> Measurement:
        """The hunt ends here if the position is a witness."""
        measured = self.margin.at(position)
        if measured.inside and len(self._inside) < 3:
            self._inside.append(position)
        # Only the kernel can tell a true tie or pole from a near one, and only a short value is likely to hit one.
        exact = measured.status in ("tie", "blurred") and _is_short(position, 64 if measured.status == "tie" else 12)
        if (measured.wrong or exact) and self._doubts:
            self._doubts -= 1
            doubt = Session(DOUBTING)
            self._certificate = self.confirm(position) if measured.wrong else self._ask_kernel(position, doubt)
            if self._certificate is not None:
                raise _Found
            self.balls.spend(CONFIRMING + KERNEL_PRICE * doubt.work)
        return measured

    def _starts(self, count: int) -> list[tuple[Position, Measurement]]:
        return [(position, self._measure(position)) for position in self.positions(count if self.axes else 1)]

    def _descents(
        self, resolution: Resolution, tries: int, count: int, scales: tuple[Scale, ...] = ("gap", "ratio")
    ) -> None:
        """Descends on each scale from `count` of `tries` starting positions."""
        starts = self._starts(max(tries, 2) if len(self.axes) > 1 else 2)
        for turn in range(count if len(self.axes) > 1 else 1):
            for scale in scales:
                # From a point of equality every direction may look flat.
                ranked = sorted(starts, key=lambda start: (start[1].gap[1].is_zero(), start[1].score(scale)))
                # The lowest starts crowd where the margin fades away, so every other turn takes a plain one.
                start = starts[turn % len(starts)] if turn % 2 else ranked[turn // 2 % len(ranked)]
                Descent(self.margin, self._measure, scale, resolution).descend(start[0], self.axes)

    def _guesses(self, listing: Callable[[Claim, list[Axis]], Iterator[Position]]) -> None:
        for start, guess in product(self._inside[:1] or self.positions(1), listing(self.claim, self.axes)):
            self._measure({**start, **guess})

    def _extremes(self) -> None:
        """Values that have no short binary form: very near an open end, and odd numbers very far out."""
        for start in self._inside[:2]:
            for axis in self.axes:
                values = [
                    apply("add" if symbol == ">" else "sub", end, power_of_ten(-places))
                    for _, symbol, end in axis.bounds
                    for places in (120, 500, 1500)
                    if axis.kind == "real" and "=" not in symbol
                ]
                if axis.kind == "odd":
                    values += [apply("add", apply("pow", TWO, num(2**height)), ONE) for height in (16, 64, 1024)]
                for value in values:
                    if (measured := self.margin.at(position := {**start, axis.name: value})).wrong:
                        self._measure(position)
                    elif not measured.inside:
                        break

    def _towers(self) -> None:
        """No ball holds these, so each goes straight to the kernel, whose algebra may undo it."""
        for start, guess in product(self._inside[:1], guesses.towers(self.claim, self.axes)):
            doubt = Session(DOUBTING // 10)
            if found := self._ask_kernel({**start, **guess}, doubt):
                self._certificate = found
                return
            self.balls.spend(doubt.work)

    def _features(self, resolution: Resolution) -> None:
        """Looks where a subexpression vanishes: there lie poles, edges of domains, kinks and narrow spikes."""
        starts = self._inside[:2] or [position for position, _ in self._starts(1)]
        for feature in guesses.features(self.claim):
            margin = Margin(self.claim._replace(relations=(feature,)), self.balls)

            def measure(position: Position) -> Measurement:
                measured = margin.at(position)
                if measured.wrong or measured.status == "tie":
                    self._measure(position)
                return measured

            axes = [axis for axis in self.axes if axis.name in feature.free]
            vanishing = feature.left.args[0] if feature.left.op == "pow" else feature.left
            for start in starts[: len(axes)]:
                for axis in axes:
                    for root in roots(vanishing, axis.name):
                        with suppress(Rejected):
                            self._measure({**start, axis.name: simplify(root)})
                lowest = Descent(margin, measure, "gap", resolution).descend(start, axes).position
                self._measure(lowest)
                for axis in axes:
                    Descent(self.margin, self._measure, "gap", resolution).along(lowest, axis, whole=False)

    def _simplify(self, position: dict[str, Value], axes: list[Axis]) -> None:
        """Gives each variable a simple value that shows the same fault. Those that follow others go last."""
        status = self.margin.at(position).status
        for axis in sorted(axes, key=lambda axis: isinstance(x := position[axis.name], Expr) and bool(x.free)):

            def serves(value: Value) -> bool:
                return self.margin.at({**position, axis.name: value}).status == status

            simple = [x for x in axis.simple_values(self.balls, position) if isinstance(x, arb) and x.bits() <= 2]
            if (small := next((x for x in simple if abs(x) <= 2 and serves(x)), None)) is not None:
                position[axis.name] = small
            elif (simpler := self._simpler(position, axis, serves)) is not None:
                position[axis.name] = simpler

    def _simpler(self, position: Position, axis: Axis, serves: Callable[[Value], bool]) -> Expr | None:
        present = position[axis.name]
        if (x := self.balls.number(present, position, 512)) is None:
            return None
        if is_integer(axis.kind):
            return simplest(x, axis.kind, serves)
        closed = present if isinstance(present, Expr) else recognise(x)
        if closed is None or closed.free or not serves(closed):
            closed = None
        for _, symbol, end in axis.bounds:
            edge = self.balls.number(end, position, 512)
            if edge is not None and not edge.is_zero() and "=" not in symbol:
                beside = beside_end(x, edge, end, symbol == ">", serves)
                closed = closed if beside is None else beside
        if closed is None:
            return simplest(x, "real", serves)
        # Only a short fraction beats a closed form, so the walk to a long one is cut off.
        found = simplest(x, "real", lambda value: _is_long(value) or serves(value))
        return found if found is not None and serves(found) else closed

    def _ask_kernel(self, position: Position, session: Session | None = None) -> Certificate | None:
        point = exact_point(position)
        if (key := tuple(point.values())) in self._asked:
            return None
        self._asked.add(key)
        return witness_at(self.claim, point, session)


def witness_at(claim: Claim, point: Point, session: Session | None = None) -> Certificate | None:
    """A certificate, if the kernel finds that the claim goes wrong at the point."""
    status = claim_at(claim, point, session=session).status
    if status in ("fails", "undefined"):
        return Certificate("counterexample" if status == "fails" else "no value", point=point)
    return None


def exact_point(position: Position) -> Point:
    def value(name: str) -> Expr:
        x = position[name]
        if isinstance(x, arb):
            return literal(x)
        return lower(substitute(x, {other: value(other) for other in x.free})) if x.free else x

    return {name: value(name) for name in position}


def _is_short(position: Position, bits: int) -> bool:
    return all(isinstance(x, Expr) or max(x.bits(), abs(magnitude(x))) <= bits for x in position.values())


def _is_long(value: Expr) -> bool:
    return value.op == "num" and value.data.q > 10**6
