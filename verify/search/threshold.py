"""The least value of one variable from which a claim holds for all values of the others.

Two moves alternate. With the others held, find the last crossing. Just past it, minimise the margin over the others; if
that is negative, the claim fails later still, so repeat from there. Only then is a proof sought.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from flint import arb, fmpq

from verify.errors import InputError
from verify.kernel.certificate import Certificate
from verify.kernel.claim import Claim, Point
from verify.kernel.core import lower
from verify.kernel.expr import ZERO, Expr, num
from verify.kernel.threshold_text import MOST_DIGITS
from verify.kernel.verdict import NOTHING_KNOWN, last_place
from verify.language.hint import Hint

from .prover import find_proof
from .stuck import Stuck
from .threshold_crossing import last_crossing
from .witness import DIG, SCAN, Hunt
from .witness_descent import Depth, Descent
from .witness_exact import literal
from .witness_formula import Exhausted
from .witness_gauge import Position
from .witness_numbers import WRITTEN_BITS, magnitude, of_kind, rational

ACROSS = Depth(density=1, towers=0, minima=2, steps=80, sweeps=6)
MOST_ROUNDS = 40
NUMERICS = 3_000_000
# The shares of the effort for the tries at a proof: from the least value, twice, and from a rounder one.
STEADY, LAST, ROUNDER = 0.15, 0.55, 0.2


class Estimate:
    """The numerical threshold so far, and the furthest failing position. `endless` if the failures do not stop."""

    def __init__(self, claim: Claim, name: str) -> None:
        if all(declaration.name != name for declaration in claim.declarations):
            raise InputError(f"{name} is not a variable of the claim")
        self.hunt = Hunt(claim)
        self.hunt.evaluator.allowance = NUMERICS
        self.gauge = self.hunt.gauge
        self.axis = next(axis for axis in self.hunt.axes if axis.name == name)
        self.others = [axis for axis in self.hunt.axes if axis is not self.axis]
        self.value = self._start_of_range()
        self.failing: Position | None = None
        self.endless = False

    def improve(self, position: Position | None = None) -> None:
        """Moves the threshold past every failure that can be reached from a position, or from simple ones."""
        self.hunt.evaluator.allowance = NUMERICS
        with suppress(Exhausted):
            for start in [position] if position else list(self.hunt.positions(3 if self.others else 1)):
                self._cross(start)
            for _ in range(MOST_ROUNDS):
                if self.endless or not any(map(self._cross, self._worse())):
                    return
        self.endless = self.failing is not None and self.hunt.evaluator.allowance >= 0

    def witness(self) -> Point | None:
        """The failing position as an exact point, as simple as the threshold allows."""
        found = self.failing and self.hunt.confirm(self.failing, None if self.endless else self.axis.name)
        return found.point if found else None

    def _start_of_range(self) -> Expr | None:
        ends = [(self.gauge.number(end, {}), symbol, end) for _, symbol, end in self.axis.bounds if "<" not in symbol]
        if not (known := [(x, symbol, end) for x, symbol, end in ends if x is not None]):
            return None
        x, symbol, end = max(known, key=lambda each: each[0])
        if self.axis.kind == "real" or magnitude(x) > MOST_DIGITS * 3.32:
            return folded if (folded := lower(end)).op == "num" else end
        x = self.gauge.number(end, {}, max(0, magnitude(x)) + 128) or x
        first = of_kind(x, self.axis.kind, upwards=True)
        step = 0 if first != x or "=" in symbol else 1 if self.axis.kind == "integer" else 2
        return num(literal(first).data + step)

    def _number(self) -> arb | None:
        return None if self.value is None else self.gauge.number(self.value, {})

    def _cross(self, position: Position) -> bool:
        """Moves the threshold past the last failure on the line through a position, if there is one beyond it."""
        crossing = None if self.endless else last_crossing(self.gauge, self.axis, position, self._number())
        if crossing is None:
            return False
        if crossing.threshold is None:
            self.failing, self.endless = crossing.failing, True
            return True
        before, after = self._number(), self.gauge.number(crossing.threshold, {})
        if after is None or (before is not None and not after > before):
            return False
        self.value, self.failing = crossing.threshold, crossing.failing
        return True

    def _worse(self) -> Iterator[Position]:
        """Positions that fail at the threshold, or further out."""
        if not self.others:
            return
        name, value = self.axis.name, ZERO if self.value is None else self.value
        x = self._number() or arb(0)
        here = x if self.axis.kind != "real" and rational(x) is not None else value
        self.gauge.accuracy = 28 + (min(magnitude(x), WRITTEN_BITS) // 4 if isinstance(here, arb) and x > 1 else 0)
        descent = Descent(self.gauge, self.gauge.read, "ratio", ACROSS)
        size = max(2, magnitude(x))
        further = [of_kind(arb((1, exponent)), self.axis.kind) for exponent in (size + 1, 4 * size, 64 * size)]
        starts = [{**self.failing, name: here}] if self.failing else []
        starts += [*self.hunt.positions(2, {name: here})]
        starts += [start for place in further for start in self.hunt.positions(1, {name: place})]
        for start in starts:
            lowest = descent.descend(start, self.others).position
            if self.gauge.read(lowest).wrong:
                yield lowest


def find_threshold(
    claim: Claim, name: str, hints: Sequence[Hint] = (), known: Mapping[str, Claim] = NOTHING_KNOWN, effort: float = 1.0
) -> Certificate | Stuck:
    """A threshold certificate for `verdict.judge`, or where the search stuck and the furthest failure that it met."""
    estimate = Estimate(claim, name)
    estimate.improve()

    def certify(value: Expr, share: float) -> Certificate | Stuck:
        tail = claim.starting_at(name, value)
        if (point := Hunt(tail).domain_point(DIG)) is None:
            return Stuck(f"large {name}", "No point there was found to meet the hypotheses. Check them.")
        proof = find_proof(tail, hints, known, effort * share)
        if isinstance(proof, Stuck):
            return proof
        return Certificate("threshold", proof, point, name, value, estimate.witness())

    outcome: Certificate | Stuck = Stuck("", "")
    for share, work in ((STEADY, 0), (LAST, int(effort * DIG))):
        # Failures that the alternation missed cost less to find than a proof that cannot exist.
        for _ in range(4):
            if estimate.endless:
                advice = f"The claim still fails at the largest {name} tried, so it seems to have no threshold."
                return Stuck(f"large {name}", advice, estimate.witness())
            hunt = Hunt(claim if estimate.value is None else claim.starting_at(name, estimate.value))
            found = hunt.dig(work) if work else hunt.scan(SCAN // 3)
            if found is None or found.point is None:
                break
            estimate.improve(found.point)
        if isinstance(outcome := certify(ZERO if estimate.value is None else estimate.value, share), Certificate):
            return outcome
    if (rounder := _rounder(estimate.value)) is not None and isinstance(safe := certify(rounder, ROUNDER), Certificate):
        return safe
    assert isinstance(outcome, Stuck)
    return outcome._replace(fails_at=estimate.witness())


def _rounder(value: Expr | None) -> Expr | None:
    """A little more, with four digits: a claim that is tight at its threshold has room to spare there."""
    if value is None or value.op != "num":
        return None
    unit = last_place(value.data) * 10**11
    if value.data.q == 1:
        unit = max(unit, fmpq(2))
    return num(((value.data / unit).floor() + 2) * unit)
