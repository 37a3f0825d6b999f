"""Weighs products against each other, until they add up to 0 although one of them is positive."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction

from flint import fmpq

from verify.kernel.algebra.signs import GT
from verify.search.strategies.positivity.gathering import Gathering, Mean, debts
from verify.search.strategies.positivity.laurent import Ring
from verify.search.strategies.positivity.products import Product, signed_multiple, square
from verify.search.strategies.positivity.solver import cone_weights, in_floats, minimise, row_scales
from verify.search.work import Work

_DENOMINATORS = (3, 20, 1000)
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


def _column(product: Product, scales: dict[int, fmpq]) -> dict[int, fmpq]:
    column = {m: c * scales[m] for m, c in product.polynomial.items()} if scales else product.polynomial
    return column | {_STRICT: max(map(abs, column.values()))} if product.signs == GT else column


def _squares(ring: Ring, products: list[Product], means: list[Mean]) -> Iterator[Product]:
    """A cone program chooses the ratios. Simple fractions near them give the squares."""
    columns = [in_floats(_column(each, {})) for each in products]
    for first, middle, second in (mean.monomials for mean in means):
        columns += [{first: 1.0, second: 1.0}, {first: 1.0, second: -1.0}, {middle: 2.0}]
    costs = [1.0] * len(products) + [1.0, 0.0, 0.0] * len(means)
    solution = minimise(costs, columns, {_STRICT: 1.0}, circles=len(means))
    weights = solution.x[len(products) :] if solution else []
    for mean, r, x, y in zip(means, weights[::3], weights[1::3], weights[2::3]):
        if abs(y) > 1e-6:
            near, far = (mean.first, mean.second) if x > 0 else (mean.second, mean.first)
            ratio = Fraction(((r - abs(x)) / (r + abs(x))) ** 0.5 if r > abs(x) else 0) * (1 if y > 0 else -1)
            for simple in sorted({ratio.limit_denominator(bound) for bound in _DENOMINATORS} - {0}):
                base = {near: fmpq(1), far: fmpq(simple.numerator, simple.denominator)}
                yield from filter(None, [signed_multiple(ring, square(ring, base), mean.common)])


def balanced(gathering: Gathering) -> list[Product] | None:
    ring = gathering.ring
    products, means = _usable(ring, gathering.products, list(gathering.means))
    if not any(each.signs == GT for each in products):
        return None
    if means:
        products += _squares(ring, products, means)
    scales = row_scales([each.polynomial for each in products])
    weights = cone_weights([_column(each, scales) for each in products], {_STRICT: fmpq(1)})
    return None if weights is None else [products[place].times(weight) for place, weight in weights.items()]
