"""Chooses the multipliers and the monomials of a sum of squares."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import combinations, combinations_with_replacement
from itertools import product as tuples
from math import comb, gcd, prod

from flint import fmpq

from verify.kernel.algebra.signs import EQ, GT, NE, of_number, within
from verify.kernel.proof import insist
from verify.search.strategies.positivity.gram import GramBlock
from verify.search.strategies.positivity.laurent import UNIT, Polynomial, Ring, combination
from verify.search.strategies.positivity.products import Product, signed_multiple
from verify.search.work import Work

MAX_GENERATORS = 8
MAX_MONOMIALS = 1500
MAX_ENTRIES = 2500
MAX_POINTS = 400
_TRIAL_VALUES = (fmpq(1), fmpq(0), fmpq(-1), fmpq(2), fmpq(1, 2), fmpq(1, 3))
Point = tuple[fmpq, ...]


class Generators:
    """The least power of each atom of which the polynomials hold only whole powers."""

    def __init__(self, ring: Ring, polynomials: Sequence[Polynomial]) -> None:
        self.ring, self.steps = ring, dict[int, int]()
        for monomial in (m for each in polynomials for m in each):
            for place, count in ring.powers(monomial).items():
                insist(count > 0, "a denominator")
                self.steps[place] = gcd(self.steps.get(place, UNIT), count)
        insist(0 < len(self.steps) <= MAX_GENERATORS, "too many atoms")
        self.all = [ring.packed({place: step}) for place, step in self.steps.items()]
        self.signed = [each for each in self.all if ring.sign(each) & NE != NE]

    def degree(self, monomial: int) -> int:
        return sum(count // self.steps[place] for place, count in self.ring.powers(monomial).items())

    def monomials(self, low: int, high: int) -> list[int]:
        sizes = range(max(low, 0), high + 1)
        insist(sum(comb(len(self.all) + n - 1, n) for n in sizes) <= MAX_MONOMIALS, "too many monomials")
        return [sum(chosen) for n in sizes for chosen in combinations_with_replacement(self.all, n)]

    def value(self, polynomial: Polynomial, point: Point) -> fmpq:
        at, powers = dict(zip(self.steps, point)), self.ring.powers
        Work.done += 1 + len(polynomial) // 3
        terms = (c * prod(at[a] ** (n // self.steps[a]) for a, n in powers(m).items()) for m, c in polynomial.items())
        return sum(terms, fmpq(0))

    def points(self, sources: Sequence[Product]) -> Iterator[Point]:
        """Simple points in the closure of the domain."""
        count = max(n for n in range(2, len(_TRIAL_VALUES) + 1) if n ** len(self.all) <= MAX_POINTS)
        signs = [self.ring.sign(each) | EQ for each in self.all]
        for point in tuples(*([x for x in _TRIAL_VALUES if within(of_number(x), sign)][:count] for sign in signs)):
            if all(within(of_number(self.value(each.polynomial, point)), each.signs | EQ) for each in sources):
                yield point


def _pruned(target: Polynomial, free: Sequence[Product], blocks: list[tuple[Product, list[int]]]) -> list[GramBlock]:
    """Without the monomials whose squares nothing would cancel, such as those outside the Newton polytope."""
    while True:
        Work.done += sum(len(basis) ** 2 * len(each.polynomial) for each, basis in blocks) // 60
        either = {m for each in free for m in each.polynomial}
        either.update(m + u + v for p, basis in blocks for u, v in combinations(basis, 2) for m in p.polynomial)
        payable = {(m + 2 * u, c < 0) for p, basis in blocks for u in basis for m, c in p.polynomial.items()}
        payable.update((m, c > 0) for m, c in target.items())
        insist(all(m in either or (m, c < 0) in payable for m, c in target.items() if c < 0), "a term is out of reach")

        def is_paid(multiplier: Product, u: int) -> bool:
            return all(m + 2 * u in either or (m + 2 * u, c > 0) in payable for m, c in multiplier.polynomial.items())

        kept = [(p, [u for u in basis if is_paid(p, u)]) for p, basis in blocks]
        if kept == blocks:
            return [GramBlock(each, [{u: fmpq(1)} for u in basis]) for each, basis in blocks]
        blocks = kept


def _vanishing(generators: Generators, block: GramBlock, zeros: Sequence[Point]) -> GramBlock:
    """Where the target is 0 and the multiplier is not, each square is 0."""
    basis = block.basis
    for point in (each for each in zeros if generators.value(block.multiplier.polynomial, each)):
        values = [generators.value(each, point) for each in basis]
        if any(values):
            pivot = next(place for place, value in enumerate(values) if value)
            pairs = (pair for place, pair in enumerate(zip(basis, values)) if place != pivot)
            basis = [combination([each, basis[pivot]], [fmpq(1), -value / values[pivot]]) for each, value in pairs]
    return block._replace(basis=basis)


def layout(
    generators: Generators, target: Polynomial, sources: Sequence[Product], extra: int
) -> tuple[list[Product], list[GramBlock]]:
    """The multiples of the equations, and the blocks, up to `extra` beyond the target's degree."""
    ring, degree = generators.ring, generators.degree
    values = {point: generators.value(target, point) for point in generators.points(sources)}
    insist(all(value >= 0 for value in values.values()), "it is negative somewhere")
    is_graded = all(len(set(map(degree, each.polynomial))) == 1 for each in sources)
    low, high = min(map(degree, target)) if is_graded else 0, max(map(degree, target)) + extra
    high += high % 2 if not is_graded else 0
    free, blocks = list[Product](), list[tuple[Product, list[int]]]()
    for source in (Product({0: fmpq(1)}, GT), *sources):
        own = max(map(degree, source.polynomial))
        if source.signs == EQ:
            free += [source.times(fmpq(1), m) for m in generators.monomials(low - own, high - own)]
            continue
        for count in range(min(len(generators.signed), 4 if len(generators.signed) < 6 else 2) + 1):
            basis = generators.monomials((low - own - count + 1) // 2, (high - own - count) // 2)
            multiples = (signed_multiple(ring, source, sum(odd)) for odd in combinations(generators.signed, count))
            blocks += [(each, basis) for each in multiples if each]
    zeros = [point for point, value in values.items() if not value]
    reduced = [_vanishing(generators, block, zeros) for block in _pruned(target, free, blocks)]
    insist(sum(len(block.entries) for block in reduced) + len(free) <= MAX_ENTRIES, "too large a program")
    return free, [block for block in reduced if block.basis]
