"""Writes a polynomial as a sum of squares times given multipliers, with rational coefficients.

A semidefinite program finds a Gram matrix for each multiplier. Positive definite matrices survive rounding. Singular
ones, as at a case of equality, do not: the bases are then cut down to the matrices' ranges (facial reduction), and the
program runs again.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice
from math import sqrt
from typing import NamedTuple

from flint import fmpq

from verify.kernel.proof import insist
from verify.search.strategies.positivity.laurent import Polynomial, Ring, combination, product
from verify.search.strategies.positivity.products import Product, paired, square
from verify.search.strategies.positivity.solver import exact_weights, minimise
from verify.search.work import Work

MAX_REDUCTIONS = 4
_GRIDS = (2**6, 2**14, 2**26)
_NEGLIGIBLE = 2e-6
_MAX_BITS = 200


class GramBlock(NamedTuple):
    """The multiplier times a sum of squares of combinations of the basis."""

    multiplier: Product
    basis: list[Polynomial]

    @property
    def entries(self) -> list[tuple[int, int]]:
        """The upper triangle, by columns."""
        return [(i, j) for j in range(len(self.basis)) for i in range(j + 1)]

    def column(self, i: int, j: int) -> Polynomial:
        both = product(self.multiplier.polynomial, product(self.basis[i], self.basis[j]))
        return both if i == j else combination([both], [fmpq(2)])


def _squares(ring: Ring, block: GramBlock, upper: Sequence[fmpq]) -> list[Product] | None:
    """By completing squares, if the matrix is positive semidefinite."""
    gram, size, found = dict(zip(block.entries, upper)), len(block.basis), []
    Work.done += size**3 // 10
    for i in range(size):
        pivot, row = gram[i, i], [gram[i, j] for j in range(i, size)]
        if pivot < 0 or (pivot == 0 and any(row)):
            return None
        if pivot:
            gram.update({(j, k): gram[j, k] - row[j - i] * row[k - i] / pivot for j, k in block.entries if j > i})
            found.append((combination(block.basis[i:], [entry / pivot for entry in row]), pivot))
    return [
        (block.multiplier if base == {0: 1} else paired(block.multiplier, square(ring, base))).times(weight)
        for base, weight in found
    ]


def _rounded(
    ring: Ring,
    target: Polynomial,
    free: Sequence[Product],
    blocks: Sequence[GramBlock],
    columns: list[Polynomial],
    values: list[fmpq],
) -> list[Product] | None:
    """Correct the values until the identity is exact."""
    mending = exact_weights(columns, combination([target, *columns], [fmpq(1), *(-value for value in values)]))
    if mending is None:
        return None
    exact = (value + mending.get(place, 0) for place, value in enumerate(values))
    parts = [each.times(weight) for each, weight in zip(free, exact) if weight]
    for block in blocks:
        if (squares := _squares(ring, block, list(islice(exact, len(block.entries))))) is None:
            return None
        parts += squares
    return parts


def _simplest(value: float) -> fmpq:
    near = (Fraction(value).limit_denominator(bound) for bound in (1, 4, 12, 60, 1000))
    found = next(each for each in near if abs(each - value) < 5e-3 / each.denominator or each.denominator > 60)
    return fmpq(found.numerator, found.denominator)


def _reduced(blocks: Sequence[GramBlock], values: Iterator[float]) -> Iterator[GramBlock]:
    """In echelon form, the range of a matrix has simple fractions for entries."""
    import numpy as np
    from scipy.linalg import qr

    for block in blocks:
        gram = np.zeros((len(block.basis),) * 2)
        for i, j in block.entries:
            gram[i, j] = gram[j, i] = next(values)
        sizes, vectors = np.linalg.eigh(gram)
        span = vectors[:, sizes > _NEGLIGIBLE].T
        if len(span) == len(gram):
            yield block
        elif len(span):
            echelon = np.linalg.solve(span[:, qr(span, pivoting=True)[2][: len(span)]], span)
            yield block._replace(basis=[combination(block.basis, list(map(_simplest, row))) for row in echelon])


def decomposed(
    ring: Ring, target: Polynomial, free: Sequence[Product], blocks: list[GramBlock]
) -> list[Product] | None:
    """Products that add up to the target. Those in `free` are 0, and may have any weight."""
    largest = max(map(abs, target.values()))
    unit = fmpq(2) ** (largest.p.bit_length() - largest.q.bit_length())
    for _ in range(MAX_REDUCTIONS if blocks else 0):
        columns = [each.polynomial for each in free] + [b.column(*entry) for b in blocks for entry in b.entries]
        scales = [1.0] * len(free) + [1.0 if i == j else sqrt(0.5) for b in blocks for i, j in b.entries]
        insist(all(c.height_bits() < _MAX_BITS for each in columns for c in each.values()), "too long a number")
        floats = [{m: float(c) * scale for m, c in column.items()} for column, scale in zip(columns, scales)]
        sizes, wanted = [len(block.basis) for block in blocks], {m: float(c / unit) for m, c in target.items()}
        if (solution := minimise([0.0] * len(columns), floats, wanted, free=len(free), blocks=sizes)) is None:
            return None
        values = [x * scale for x, scale in zip(solution.x, scales)]
        smaller = list(_reduced(blocks, iter(values[len(free) :])))
        if sizes == [len(block.basis) for block in smaller]:
            tries = ([fmpq(round(value * grid), grid) * unit for value in values] for grid in _GRIDS)
            return next(filter(None, (_rounded(ring, target, free, blocks, columns, each) for each in tries)), None)
        if not (blocks := smaller):
            break
    return None
