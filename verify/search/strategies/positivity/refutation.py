"""Turns products that cannot add up to 0, and do, into steps of the kernel."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import partial

from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.signs import ANY, EQ, GT, LT, NE, Signs, of_number, within
from verify.kernel.rules.algebra import powers_in
from verify.kernel.term.core import add, mul, power
from verify.kernel.term.expr import HALF, ONE, ZERO, Expr, num
from verify.search.engine.draft import Draft
from verify.search.engine.scripts import evidently, without
from verify.search.strategies.positivity.laurent import Ring, combination
from verify.search.strategies.positivity.products import Fact, Product


def as_factor(expr: Expr) -> Expr:
    """As a sum, so that it stays one factor of a product."""
    return add(mul(HALF, expr), mul(HALF, expr)) if expr.op in ("mul", "pow") else expr


def _term(ring: Ring, part: Product) -> tuple[Expr, tuple[tuple[Expr, Signs], ...]]:
    """The product as written, and the signs of its factors."""
    signs = {ring.atoms[place]: ring.atom_signs[place] for place in ring.powers(part.monomial)}
    factors = Counter(as_factor(fact.expr) for fact in part.facts)
    for fact in part.facts:
        signs[as_factor(fact.expr)] = signs.get(as_factor(fact.expr), ANY) & fact.signs
    term = mul(num(part.weight), ring.monomial_expr(part.monomial), *(power(e, num(n)) for e, n in factors.items()))
    bases = {b: signs.get(b, of_number(b.data) if b.op == "num" else GT) for b, _ in powers_in(term)}
    return term, tuple((base, sign) for base, sign in bases.items() if sign != ANY)


def add_up(ring: Ring, parts: Sequence[Product], draft: Draft) -> Draft:
    """The goal is the sum of the parts."""
    for fact in dict.fromkeys(fact for part in parts for fact in part.facts):
        is_stated = (fact.expr, fact.signs) in draft.scope.hypotheses
        if fact.derive and not is_stated and not shown(ring.scope, fact.expr, fact.signs):
            draft = fact.derive(draft)
    stated = [(*_term(ring, part), part.signs) for part in parts if all(fact.expr is not ZERO for fact in part.facts)]
    factors = {(term, signs): bases for term, bases, signs in stated}

    def by_factors(side: Draft) -> Draft:
        bases = factors.get((side.goal.expr, side.goal.signs))
        return side if bases is None else side.then("product", bases)

    return draft.then("sum", tuple((term, signs) for term, _, signs in stated), EQ).everywhere(by_factors)


def conclude(ring: Ring, denials: Sequence[Fact], parts: Sequence[Product], draft: Draft) -> Draft:
    """The parts add up to 0. If the denial is only multiplied by terms, the others add up to a multiple of the goal.

    The last of `denials` is the goal's opposite, and the others follow from it.
    """
    denial = denials[-1]
    own = [part for part in parts if any(each in denials for each in part.facts)]
    is_direct = denial.signs != EQ and all(part.facts == (denial,) for part in own)
    if not (is_direct and any(within(ring.sign(part.monomial), NE) for part in own)):
        return _refute(ring, denial, parts, draft)
    unit = 1 / abs(own[0].weight)
    factor = ring.expr(combination([{part.monomial: part.weight} for part in own], [-unit] * len(own)))
    if factor is not ONE:
        draft = draft.then("scale", factor, GT if denial.signs & LT else LT)
    return add_up(ring, [part.times(unit) for part in parts if part not in own], draft).everywhere(evidently)


def _refute(ring: Ring, denial: Fact, parts: Sequence[Product], draft: Draft) -> Draft:
    """Rule out the denial, which the goal is then without."""

    def absurd(case: Draft) -> Draft:
        return case.then("have", ZERO, GT, side=partial(add_up, ring, parts)).then("absurd", ZERO, GT)

    def undenied(side: Draft) -> Draft:
        """What is left says that something has a value, and is shown better where there are samples."""
        return evidently(without(side, (denial.expr, denial.signs)))

    split = draft.then("cases", denial.expr, (denial.signs, ANY ^ denial.signs), side=absurd)
    return split.everywhere(evidently).everywhere(undenied)
