"""The least value of one variable from which a claim holds for all values of the others.

Two moves alternate. With the others held, find the last crossing. Just past it, minimise the margin over the others; if
that is negative, the claim fails later still, so repeat from there. A proof from there on shows that no failure was
missed, so the wider searches wait until one has been tried.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import chain, count
from math import log2

from flint import arb, fmpq

from verify.errors import InputError
from verify.kernel.functions.lowering import lower
from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.verdict import NOTHING_KNOWN, last_place
from verify.kernel.point.values import NoValue, Unknown, claim_at, compare_at, value_at
from verify.kernel.term.claim import Claim, Point, Relation
from verify.kernel.term.core import add, sub
from verify.kernel.term.expr import ONE, ZERO, Expr, apply, is_integer, nodes, num, var
from verify.language.hint import Hint
from verify.language.printers.thresholds import MOST_DIGITS
from verify.search.prover import find_proof
from verify.search.sampling.axis import Axis, outermost, roots, tightest
from verify.search.sampling.balls import Exhausted, Position
from verify.search.sampling.binary import (
    NOUGHT,
    WRITTEN_BITS,
    binary,
    geometric_middle,
    halfway,
    literal,
    magnitude,
    minus,
    of_kind,
    rational,
)
from verify.search.stuck import Stuck
from verify.search.threshold.crossing import last_crossing
from verify.search.witness.descent import Descent, Resolution
from verify.search.witness.hunt import COARSE, THOROUGH, Hunt

# Along the variable, at first and when looking widely; then across the other variables.
ROUGH_LINE = Resolution(density=1, towers=12, minima=1, steps=60, sweeps=1)
LINE = Resolution(density=2, towers=12, minima=3, steps=60, sweeps=1)
ACROSS = Resolution(density=1, towers=0, minima=2, steps=80, sweeps=6)
NEARBY = ACROSS._replace(wide_sweeps=0)
# After this many rounds the alternation must be converging fast, or bisection joins in.
PATIENCE = 8
NUMERICS = 3_000_000
# The shares of the effort for the tries at a proof. The last try starts from a larger, rounder value.
QUICK, STEADY, LAST, ROUNDER = 0.02, 0.15, 0.55, 0.2
# A scan ends at ln ln x = 5678.
_LOGARITHM_OF_REACH = apply("exp", num(5678))


class Estimate:
    """The numerical threshold so far, and the furthest failing position. `endless` if the failures do not stop."""

    def __init__(self, claim: Claim, name: str) -> None:
        if all(declaration.name != name for declaration in claim.declarations):
            raise InputError(f"{name} is not a variable of the claim")
        self.hunt = Hunt(claim)
        self.margin, self.balls = self.hunt.margin, self.hunt.balls
        self.balls.allowance = NUMERICS
        self.axis = next(axis for axis in self.hunt.axes if axis.name == name)
        self.others = [axis for axis in self.hunt.axes if axis is not self.axis]
        self.value = self._start_of_range()
        self.failing: Position | None = None
        self.endless = False
        self._clear: arb | None = None
        self._stride, self._creeping = 0, False
        self._work_left = 2 * NUMERICS  # for all wide searches together

    @property
    def start(self) -> Expr:
        """Where the proof is to start. Any value will do for a claim that holds on the whole line."""
        return ZERO if self.value is None else self.value

    def beyond(self, constants: Iterable[Expr]) -> Expr | None:
        """The largest of the constants, if it lies beyond the threshold."""
        self.balls.allowance = NUMERICS
        largest, top = None, self._number()
        for constant in constants:
            if (x := self.balls.number(constant, {})) is not None and (top is None or x > top):
                largest, top = constant, x
        return largest

    def improve(self, position: Position | None = None, widely: bool = True) -> bool:
        """Moves the threshold past each failure in reach of a position, or of simple ones. False if it stays put.

        Unless it looks `widely`, it follows only the first failure that it meets.
        """
        failing, work = self.failing, min(NUMERICS, self._work_left) if widely else NUMERICS // 3
        self.balls.allowance, self._clear = work, None
        cross = partial(self._cross, Descent(self.margin, self.margin.at, "ratio", LINE if widely else ROUGH_LINE))
        with suppress(Exhausted):
            for start in [position] if position else list(self.hunt.positions(3 if self.others else 1)):
                if cross(start) and not widely:
                    break
            for turn in count():
                worse = chain(self._leaps() if turn >= PATIENCE and self._creeping else (), self._worse(turn, widely))
                if self.endless or not self.others or not any(map(cross, worse)):
                    break
        self._work_left -= work - self.balls.allowance if widely else 0
        return self.failing is not failing

    def witness(self) -> Point | None:
        """The failing position as an exact point, as simple as it can be while it shows how far the failures go."""
        if self.failing is None:
            return None
        name, claim = self.axis.name, self.hunt.claim
        self.balls.allowance = NUMERICS
        x = self.balls.number(self.failing[name], self.failing)
        if self.endless and x is not None and magnitude(x) > 400:
            found = Hunt(claim.starting_at(name, num(10**100))).confirm(self.failing)
        elif self.value is not None and self.value.op == "exp" and not self.endless:
            found = Hunt(claim.starting_at(name, _a_little_less(self.value))).confirm(self.failing)
        else:
            found = self.hunt.confirm(self.failing, frozen=name)
        return found.point if found else None

    def _start_of_range(self) -> Expr | None:
        if (low := tightest(self.axis.bounds, self.balls, {})[0]) is None:
            return None
        if is_integer(self.axis.kind) and magnitude(low.number) <= MOST_DIGITS * log2(10):
            (first,) = outermost(low.bound, self.axis.kind)
            with suppress(NoValue, Unknown):
                if (value := value_at(first, {}, MOST_DIGITS)).is_point():
                    return literal(value.lo)
        return folded if (folded := lower(low.bound.right)).op == "num" else low.bound.right

    def _number(self) -> arb | None:
        return None if self.value is None else self.balls.number(self.value, {})

    def _cross(self, along: Descent, position: Position) -> bool:
        """Moves the threshold past the last failure on the line through a position, if there is one beyond it."""
        crossing = None if self.endless else last_crossing(along, self.axis, position, self._number())
        if crossing is None:
            return False
        if crossing.threshold is None:
            self.failing, self.endless = crossing.failing, True
            return True
        before, after = self._number(), self.balls.number(crossing.threshold, {})
        if after is None or (before is not None and not after > before):
            return False
        stride = magnitude(after if before is None else minus(after, before))
        self._stride, self._creeping = stride, stride > self._stride - 6
        self.value, self.failing = crossing.threshold, crossing.failing
        return True

    def _leaps(self) -> Iterator[Position]:
        """Bisects towards a place where no failure was found, for when the alternation only creeps."""
        while self.failing is not None and (x := self._number()) is not None:
            if self._clear is None or self._clear <= x:
                place = binary(1, 2 * max(2, magnitude(x)))
            else:
                place = of_kind(geometric_middle(x, self._clear, (NOUGHT,)) or halfway(x, self._clear), self.axis.kind)
                if place <= x or magnitude(minus(self._clear, x)) < magnitude(x) - 60:
                    return
            if failures := self._descend({**self.failing, self.axis.name: place}, ACROSS):
                yield from failures
                return
            self._clear = place

    def _worse(self, turn: int, widely: bool) -> Iterator[Position]:
        """Positions that fail at the threshold, or further out. After the first turn, one is likely near the last."""
        name, value = self.axis.name, self.start
        x = self._number() or arb(0)
        here = x if is_integer(self.axis.kind) and rational(x) is not None else value
        self.margin.accuracy = 28 + (min(magnitude(x), WRITTEN_BITS) // 4 if isinstance(here, arb) and x > 1 else 0)
        size = max(2, magnitude(x))
        further = [of_kind(binary(1, exponent), self.axis.kind) for exponent in (size + 1, 4 * size, 64 * size)]
        starts: list[Position] = [{**self.failing, name: here}] if self.failing else []
        descents = [(start, NEARBY) for start in starts if turn]
        starts += [*self.hunt.positions(2, {name: here})]
        starts += [start for place in further for start in self.hunt.positions(1, {name: place})]
        descents += [(start, ACROSS) for start in (starts if widely else starts[:1])]
        for start, resolution in descents:
            yield from self._descend(start, resolution)

    def _descend(self, start: Position, resolution: Resolution) -> list[Position]:
        """Where the other variables make the margin least, if the claim fails there."""
        lowest = Descent(self.margin, self.margin.at, "ratio", resolution).descend(start, self.others).position
        return [lowest] if self.margin.at(lowest).wrong else []


def find_threshold(
    claim: Claim, name: str, hints: Sequence[Hint] = (), known: Mapping[str, Claim] = NOTHING_KNOWN, effort: float = 1.0
) -> Certificate | Stuck:
    """A threshold certificate for `verdict.judge`, or where the search stuck and the furthest failure that it met."""
    estimate = Estimate(claim, name)

    @cache
    def certify(value: Expr, share: float, is_far: bool = False) -> Certificate | Stuck:
        tail = claim.starting_at(name, value)
        point = _far_point(claim, estimate.axis, value) if is_far else Hunt(tail).domain_point(THOROUGH)
        if point is None:
            return Stuck(f"large {name}", "No point there was found to meet the hypotheses. Check them.")
        proof = find_proof(tail, hints, known, effort * share)
        if isinstance(proof, Stuck):
            return proof
        return Certificate("threshold", proof, point, name, value, estimate.witness())

    used = list(_thresholds_used(name, hints, known))
    for value in _out_of_reach(claim, name, used):
        if isinstance(far := certify(value, QUICK, is_far=True), Certificate):
            return far
    splits = any(hint.relation is not None and hint.relation.free == {name} for hint in hints)
    estimate.improve(widely=False)
    if estimate.value is not None and not estimate.endless:
        share = STEADY if splits or estimate.beyond(used) is None else QUICK
        if isinstance(least := certify(estimate.value, share), Certificate):
            return least
    estimate.improve()
    # The steps that the hints name may hold only from further on. Then the author's proof starts there.
    borrowed = None if estimate.endless else estimate.beyond(used)
    if borrowed is not None and isinstance(safe := certify(borrowed, STEADY), Certificate):
        least = certify(estimate.start, STEADY if splits else QUICK)
        return least if isinstance(least, Certificate) else safe
    outcome: Certificate | Stuck = Stuck("", "")
    for share, work in ((STEADY, 0), (LAST, int(effort * THOROUGH))):
        # Failures that the alternation missed cost less to find than a proof that cannot exist.
        for _ in range(4):
            if estimate.endless:
                advice = f"The claim still fails at the largest {name} tried: it has no threshold, or one out of reach."
                return Stuck(f"large {name}", advice, estimate.witness())
            hunt = Hunt(claim if estimate.value is None else claim.starting_at(name, estimate.value))
            found = hunt.thorough(work) if work else hunt.coarse(COARSE // 3)
            if found is None or found.point is None or not estimate.improve(found.point):
                break
        if isinstance(outcome := certify(estimate.start, share), Certificate):
            return outcome
    rounder = _rounder(estimate.value) if borrowed is None else borrowed
    if rounder is not None and isinstance(safe := certify(rounder, ROUNDER), Certificate):
        return safe
    assert isinstance(outcome, Stuck)
    return outcome._replace(fails_at=estimate.witness())


def _out_of_reach(claim: Claim, name: str, borrowed: Iterable[Expr]) -> Iterator[Expr]:
    """Where no scan can go, a relation may still be solved for the variable, as ln(ln(k)) >= 100000 can."""
    gaps = [sub(lower(each.left), lower(each.right)) for each in claim.relations]
    for root in dict.fromkeys([*(each for gap in gaps for each in roots(gap, name)), *borrowed]):
        if not root.free and any(node.op == "exp" and _exceeds_reach(node) for node in nodes(root)):
            yield from (root, add(root, ONE))


def _exceeds_reach(tower: Expr) -> bool:
    return compare_at(Relation(tower.args[0], ">", _LOGARITHM_OF_REACH), {}).truth == "holds"


def _far_point(claim: Claim, axis: Axis, value: Expr) -> Point | None:
    """No hunt finds a point of the domain so far out, so the variable is put at the threshold."""
    point = {**(Hunt(claim).domain_point() or {}), axis.name: apply("ceil", value) if is_integer(axis.kind) else value}
    domain = claim.starting_at(axis.name, value)._replace(relations=())
    return point if claim_at(domain, point).status == "holds" else None


def furthest_failure(claim: Claim, name: str, failing: Point) -> Point:
    """A failure as far out in one variable as can be reached from a known one."""
    estimate = Estimate(claim, name)
    estimate.improve(failing)
    return estimate.witness() or failing


def _thresholds_used(name: str, hints: Sequence[Hint], known: Mapping[str, Claim]) -> Iterator[Expr]:
    for hint in hints:
        if hint.kind == "by" and hint.name in known and name not in dict(hint.values):
            for left, symbol, right in known[hint.name].conditions:
                if left is var(name) and symbol == ">=" and not right.free:
                    yield lower(right)


def _a_little_less(tower: Expr) -> Expr:
    if tower.op == "exp":
        return apply("exp", _a_little_less(tower.args[0]))
    return num(tower.data - last_place(tower.data) * 10**4) if tower.op == "num" else ZERO


def _rounder(value: Expr | None) -> Expr | None:
    """A little more, with four digits: a claim that is tight at its threshold has room to spare there."""
    if value is None or value.op != "num":
        return None
    unit = last_place(value.data) * 10**11
    if value.data.q == 1:
        unit = max(unit, fmpq(2))
    return num(((value.data / unit).floor() + 2) * unit)
