"""Weighs products against each other, until they add up to 0 although one of them is positive."""

from __future__ import annotations

from collections.abc import Iterator

from flint import fmpq

from verify.kernel.algebra.signs import GT
from verify.search.strategies.positivity.gathering import Gathering, Mean, debts
from verify.search.strategies.positivity.laurent import Ring
from verify.search.strategies.positivity.products import Product, signed_multiple, square
from verify.search.strategies.positivity.solver import cone_weights
from verify.search.work import Work

MAX_MEANS = 30
_RATIOS = (fmpq(1), fmpq(2), fmpq(1, 2))
# The row in which the weights of the positive products add up to 1. No monomial has so large an exponent.
_STRICT = 1 << 30


def _usable(ring: Ring, products: list[Product], means: list[Mean]) -> tuple[list[Product], list[Mean]]:
    """Without those that have a debt which nothing could cancel, and with the monomials that may be left over."""
    owing = [
        (each, debts(ring, each.polynomial), [(m, c < 0) for m, c in each.polynomial.items()]) for each in products
    ]
    while True:
        Work.done += len(owing) // 6
        payable = {term for *_, terms in owing for term in terms}
        payable.update((mean.monomials[1], way) for mean in means for way in (False, True))
        kept = [entry for entry in owing if payable.issuperset(entry[1])]
        kept_means = [mean for mean in means if all((m, True) in payable for m in mean.monomials[::2])]
        if len(kept) + len(kept_means) == len(owing) + len(means):
            break
        owing, means = kept, kept_means
    spare = [(signed_multiple(ring, Product({0: fmpq(1)}, GT), m), m, way) for m, way in sorted(payable)]
    return [each for each, *_ in owing] + [p for p, m, way in spare if p and (p.polynomial[m] > 0) == way], means


def _column(product: Product) -> dict[int, fmpq]:
    return {**product.polynomial, _STRICT: fmpq(product.signs == GT)}


def _squares(ring: Ring, means: list[Mean]) -> Iterator[Product]:
    for mean in means[:MAX_MEANS]:
        for ratio in (way * size for size in _RATIOS for way in (1, -1)):
            base = {mean.first: fmpq(1), mean.second: ratio}
            yield from filter(None, [signed_multiple(ring, square(ring, base), mean.common)])


def balanced(gathering: Gathering) -> list[Product] | None:
    ring = gathering.ring
    products, means = _usable(ring, gathering.products, list(gathering.means))
    if not any(each.signs == GT for each in products):
        return None
    if means:
        products += _squares(ring, means)
    weights = cone_weights(list(map(_column, products)), {_STRICT: fmpq(1)})
    return None if weights is None else [products[place].times(weight) for place, weight in weights.items()]
