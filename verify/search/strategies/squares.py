"""A polynomial in atoms, times a positive one if need be, as a sum of squares times products of the hypotheses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations

from flint import fmpq

from verify.kernel.algebra.signs import EQ, GT, LT, NE, within
from verify.kernel.proof import Rejected, insist
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import evidently
from verify.search.strategies.positivity import laws
from verify.search.strategies.positivity.bases import Generators, layout
from verify.search.strategies.positivity.gram import GramBlock, decomposed
from verify.search.strategies.positivity.laurent import Polynomial, Ring, product
from verify.search.strategies.positivity.products import Product, oriented, paired, signed_multiple
from verify.search.strategies.positivity.refutation import add_up

MAX_TERMS = 200
MAX_SOURCES = 8
MAX_PAIRED = 4


def _sources(ring: Ring) -> list[Product]:
    """The facts, without denominators, and the products of a few."""
    facts = [next(laws.cleared(ring, known), known) for known in laws.hypotheses(ring)]
    facts += laws.definitions(ring)
    facts = [known for known in facts if any(known.polynomial) and known.signs != NE]
    found = [oriented(known).times(fmpq(1), ring.denominator(known.polynomial)) for known in facts]
    insist(len(found) <= MAX_SOURCES, "too many hypotheses")
    bounds = [each for each in found if each.signs != EQ]
    return found + [paired(*pair) for pair in combinations(bounds, 2) if len(bounds) <= MAX_PAIRED]


def _lift(generators: Generators, target: Polynomial) -> Polynomial:
    """The sum of the generators' sizes, or else of their squares. 1 joins them unless the target is homogeneous."""
    is_signed, sign = generators.signed == generators.all, generators.ring.sign
    terms = {m if is_signed else 2 * m: fmpq(-1 if is_signed and sign(m) & LT else 1) for m in generators.all}
    return terms if len(set(map(generators.degree, target))) == 1 else terms | {0: fmpq(1)}


def _scaled_sum(ring: Ring, factor: Polynomial, parts: Sequence[Product], draft: Draft) -> Draft:
    """Where the factor may vanish, one of its atoms does, and that case is left."""
    if not any(within(ring.sign(m), NE) for m in factor):
        draft = draft.then("cases", ring.atoms[min(ring.support(factor))], (EQ, NE))
    return add_up(ring, parts, draft.then("scale", ring.expr(factor), GT)).everywhere(evidently)


def _by_squares(draft: Draft, lifts: int) -> Draft:
    ring = Ring(draft.scope)
    plain = ring.polynomial(draft.scope.form(draft.goal.expr))
    factor = {ring.denominator(plain): fmpq(1)}
    options: list[Sequence[Product]] = [()]
    with suppress(Rejected):
        options += filter(None, [_sources(ring)])
    for sources in options:
        with suppress(Rejected):
            generators = Generators(ring, [product(plain, factor), *(each.polynomial for each in sources)])
            lifted = factor
            for _ in range(0 if sources else lifts):
                lifted = product(lifted, _lift(generators, product(plain, factor)))
            target = product(plain, lifted)
            free, blocks = layout(generators, target, sources, 2 * lifts if sources else 0)
            if draft.goal.signs == GT:
                spare = (signed_multiple(ring, Product({0: fmpq(1)}, GT), m) for m in {0: None} | target)
                blocks += [GramBlock(each, [{0: fmpq(1)}]) for each in spare if each and each.signs == GT]
            draft.budget.spend(0)
            if parts := decomposed(ring, target, free, blocks):
                return _scaled_sum(ring, lifted, parts, draft)
    raise Rejected("no sum of squares was found")


def sum_of_squares(attempt: Attempt) -> Iterator[Move]:
    powers = [(base, count) for monomial in attempt.form for base, count in monomial]
    is_algebraic = all(base.op == "var" or (base.op in ("add", "num") and count > 0) for base, count in powers)
    if is_algebraic and len(attempt.form) <= MAX_TERMS:
        for lifts, depth in enumerate((0.8, 0.8, 2.0)):
            if attempt.depth >= depth:
                yield from attempt.once(partial(_by_squares, lifts=lifts), ("squares", lifts))
