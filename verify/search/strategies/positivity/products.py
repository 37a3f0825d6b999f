"""Facts, and the products of facts and monomials that are not negative."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from flint import fmpq

from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LT, NE, NONE, Signs
from verify.kernel.term.expr import Expr
from verify.search.engine.draft import Script
from verify.search.strategies.positivity.laurent import Polynomial, Ring, product

_ONE = fmpq(1)


@dataclass(eq=False)
class Fact:
    """`expr`, which is `polynomial`, has one of these signs. `derive` makes it a hypothesis, if that is needed."""

    expr: Expr
    signs: Signs
    polynomial: Polynomial
    derive: Script | None = None


class Product(NamedTuple):
    """weight * monomial * facts, which is `polynomial`. Its signs are EQ, GE or GT."""

    polynomial: Polynomial
    signs: Signs
    facts: tuple[Fact, ...] = ()
    monomial: int = 0
    weight: fmpq = _ONE

    def times(self, weight: fmpq, monomial: int = 0, is_strict: bool = True) -> Product:
        polynomial = {m + monomial: c * weight for m, c in self.polynomial.items()}
        signs = GE if self.signs == GT and not is_strict else self.signs
        return Product(polynomial, signs, self.facts, self.monomial + monomial, self.weight * weight)


def oriented(fact: Fact) -> Product:
    """The fact or its opposite, or its square if it may have either sign."""
    if fact.signs & NE == NE:
        return Product(product(fact.polynomial, fact.polynomial), GE if fact.signs & EQ else GT, (fact, fact))
    plain = Product(fact.polynomial, fact.signs, (fact,))
    return plain.times(-_ONE)._replace(signs=fact.signs ^ NE) if fact.signs & LT else plain


def paired(first: Product, second: Product) -> Product:
    polynomial, signs = product(first.polynomial, second.polynomial), GT if first.signs == second.signs == GT else GE
    return Product(
        polynomial, signs, first.facts + second.facts, first.monomial + second.monomial, first.weight * second.weight
    )


def signed_multiple(ring: Ring, source: Product, monomial: int) -> Product | None:
    """The source times the monomial or its opposite, whichever is not negative."""
    sign = ring.sign(monomial)
    if sign in (NONE, EQ) or (sign & NE == NE and source.signs != EQ):
        return None
    return source.times(_ONE if sign & GT else -_ONE, monomial, not sign & EQ)


def fact(ring: Ring, expr: Expr, signs: Signs, proof: Script | None = None) -> Fact:
    derive = proof and (lambda draft: draft.then("have", expr, signs, side=proof))
    return Fact(expr, signs, ring.polynomial(ring.scope.form(expr)), derive)


def square(ring: Ring, base: Polynomial) -> Product:
    return oriented(Fact(ring.expr(base), ANY, base))
