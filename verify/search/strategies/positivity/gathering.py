"""Chooses the products from which a contradiction may be built: they are to add up to 0, although one is positive.

A term that is not known to be at most 0 is a debt, which some other product must cancel. Products are drawn in by the
debts of those before them, and first those that bring the fewest new monomials.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import combinations_with_replacement, count, islice
from typing import NamedTuple

from flint import fmpq

from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LE, LT, within
from verify.search.strategies.positivity.laurent import UNIT, Polynomial, Ring
from verify.search.strategies.positivity.products import Fact, Product, oriented, paired
from verify.search.work import Work

MAX_PAIRED = 12
MAX_PAIRED_TERMS = 40
MAX_ENDS = 40
MAX_COST = 8
# A monomial, and whether its coefficient is positive.
Term = tuple[int, bool]


class Mean(NamedTuple):
    """common * (first + r * second)^2, for a ratio r that is still to be chosen."""

    common: int
    first: int
    second: int

    @property
    def monomials(self) -> tuple[int, int, int]:
        return self.common + 2 * self.first, self.common + self.first + self.second, self.common + 2 * self.second


def debts(ring: Ring, polynomial: Polynomial) -> list[Term]:
    return [(m, c > 0) for m, c in polynomial.items() if (ring.sign(m) or ANY) & (GT if c > 0 else LT)]


def _pairs(ring: Ring, sources: Sequence[Product]) -> Iterator[Product]:
    """Products of two of the inequalities that lie nearest to the first."""

    def distance(source: Product) -> float:
        own = ring.support(source.polynomial)
        return len(own - wanted) / (len(own) or 1) + len(source.polynomial) / 20

    wanted = ring.support(sources[0].polynomial)
    near = sorted((s for s in sources if s.signs != EQ and len(s.facts) == 1), key=distance)[:MAX_PAIRED]
    for first, second in combinations_with_replacement(near, 2):
        if len(first.polynomial) * len(second.polynomial) <= MAX_PAIRED_TERMS:
            yield paired(first, second)


class Gathering:
    """A wide one also multiplies facts by each other, and draws in squares."""

    def __init__(self, ring: Ring, denials: Sequence[Fact], facts: Sequence[Fact], is_wide: bool) -> None:
        self.ring = ring
        self.products: list[Product] = []
        self.means: dict[Mean, None] = {}
        self._sources = [oriented(fact) for fact in (*denials, *facts) if fact.polynomial]
        self._seen = dict.fromkeys(m for source in self._sources for m in source.polynomial)
        self._ends = [m for m in {0: None} | self._seen if ring.sign(m) in (GE, GT)] if is_wide else []
        self._owed: set[Term] = set()
        self._taken: set[tuple[int, int, bool]] = set()
        # Each entry is a debt to look into, or a multiple of a source to take.
        self._queue: list[tuple[float, int, int | None, int, bool]] = []
        self._ticket = count()
        for place, source in enumerate(self._sources):
            for is_turned in (False, True) if source.signs == EQ else (False,):
                is_root = source.facts[0] in denials or not any(denials[0].polynomial)
                self._take(place, 0, is_turned, 0 if is_root else None)
        for pair in list(_pairs(ring, self._sources)) if is_wide and self._sources else ():
            self._sources.append(pair)
            if pair.facts[0] is pair.facts[1] is denials[0]:
                self._push(1, len(self._sources) - 1, 0, False)
        self._holders: dict[int, list[tuple[int, bool]]] = {}
        for place, source in enumerate(self._sources):
            for monomial, coefficient in source.polynomial.items():
                self._holders.setdefault(monomial, []).append((place, coefficient > 0))
        # Each monomial's atoms, and the powers of those that one cannot divide by.
        self._shapes = [
            (m, ring.powers(m).keys(), [(a, n) for a, n in ring.powers(m).items() if ring.atom_signs[a] & EQ])
            for m in self._holders
        ]

    def fill(self, limit: int) -> None:
        while self._queue and len(self.products) + len(self.means) < limit:
            cost, _, place, monomial, flag = heappop(self._queue)
            if place is None:
                self._offer(monomial, flag, cost)
                self._draw_means(monomial, cost)
            else:
                self._take(place, monomial, flag, cost)

    def _push(self, cost: float, place: int | None, monomial: int, flag: bool) -> None:
        if cost < MAX_COST:
            heappush(self._queue, (cost, next(self._ticket), place, monomial, flag))

    def _owe(self, terms: list[Term], cost: float) -> None:
        for debt in terms:
            if debt not in self._owed:
                self._owed.add(debt)
                self._push(cost, None, *debt)

    def _take(self, place: int, multiplier: int, is_turned: bool, cost: float | None) -> None:
        source, sign = self._sources[place], self.ring.sign(multiplier)
        Work.done += 1
        if sign and (source.signs == EQ or within(sign, LE if is_turned else GE)):
            new = source.times(fmpq(-1 if is_turned else 1), multiplier, not sign & EQ)
            if (place, multiplier, is_turned) not in self._taken:
                Work.done += 3
                self._taken.add((place, multiplier, is_turned))
                self.products.append(new)
                self._seen.update(dict.fromkeys(new.polynomial))
            if cost is not None:
                self._owe(debts(self.ring, new.polynomial), cost)

    def _offer(self, debt: int, is_positive: bool, cost: float) -> None:
        ours, seen, offers = self.ring.powers(debt), self._seen, 0
        for monomial, atoms, stiff in self._shapes:
            if all(ours.get(atom, 0) >= exponent for atom, exponent in stiff):
                multiplier, strangers = debt - monomial, len(atoms - ours.keys())
                price = 0.5 + strangers / 2 if strangers < len(atoms) else 2
                for place, is_credit in self._holders[monomial]:
                    source = self._sources[place]
                    novelty = len([m for m in source.polynomial if m + multiplier not in seen])
                    weight = min(novelty, 1 + novelty / 3) * len(source.facts) ** 2
                    self._push(cost + 0.1 + price * weight, place, multiplier, is_credit == is_positive)
                    offers += 1
        Work.done += 1 + len(self._shapes) // 12 + offers // 3

    def _draw_means(self, debt: int, cost: float) -> None:
        """The debt as the geometric mean of two monomials, one of which some fact holds."""
        ring = self.ring
        for end in islice(self._ends, MAX_ENDS):
            if end != debt and 2 * debt - end in self._seen:
                gap = ring.powers(debt - end)
                u, v = (ring.packed({a: abs(n) for a, n in gap.items() if n * way > 0}) for way in (-1, 1))
                mean = Mean(end - 2 * u, *sorted((u, v)))
                is_plain = all(n % (UNIT // 12) == 0 for n in gap.values())
                if is_plain and ring.sign(u) and ring.sign(v) and ring.sign(mean.common) in (GE, GT):
                    self.means[mean] = None
                    self._owe([(m, True) for m in mean.monomials[::2]], cost + 0.5)
