"""Polynomials in atoms that are cheap to multiply: a monomial is one integer, which packs its exponents."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction

from flint import fmpq

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.polynomial import Form, power_expr, read
from verify.kernel.algebra.signs import GE, GT, NE, NONE, TIMES, Signs, of_power, within
from verify.kernel.proof import insist
from verify.kernel.term.core import add, mul
from verify.kernel.term.expr import Expr, num
from verify.search.work import Work

Polynomial = dict[int, fmpq]

# Exponents are counted in this many parts of 1.
UNIT = 10080
_WIDTH = 32
_HALF = 1 << _WIDTH - 1
_MAX_EXPONENT = 1000


def product(left: Polynomial, right: Polynomial) -> Polynomial:
    Work.done += len(left) * len(right) // 8
    result: Polynomial = {}
    for m, a in left.items():
        for n, b in right.items():
            result[m + n] = result.get(m + n, 0) + a * b
    return {m: c for m, c in result.items() if c}


def combination(polynomials: Sequence[Polynomial], weights: Sequence[fmpq]) -> Polynomial:
    result: Polynomial = {}
    for polynomial, weight in zip(polynomials, weights):
        for m, c in polynomial.items() if weight else ():
            result[m] = result.get(m, 0) + weight * c
    return {m: c for m, c in result.items() if c}


class Ring:
    """The atoms met so far, and their signs. Unlike a normal form it applies no law: a sum may be an atom."""

    def __init__(self, scope: Context) -> None:
        self.scope = scope
        self.places: dict[Expr, int] = {}
        self.atoms: list[Expr] = []
        self.atom_signs: list[Signs] = []
        self._powers: dict[int, dict[int, int]] = {}
        self._signs: dict[int, Signs] = {}

    def polynomial(self, form: Form) -> Polynomial:
        return {sum(self.monomial(*factor) for factor in m): c for m, c in form.items()}

    def monomial(self, base: Expr, count: int | Fraction = 1) -> int:
        insist(UNIT % count.denominator == 0 and -_MAX_EXPONENT < count < _MAX_EXPONENT, "an unwieldy exponent")
        if base not in self.places:
            self.places[base] = len(self.atoms)
            self.atoms.append(base)
            self.atom_signs.append(self.scope.sign(read(base)))
        place = self.places[base]
        # The power has a value.
        if count < 0:
            self.atom_signs[place] &= NE
        if count.denominator != 1:
            self.atom_signs[place] &= GE
        return int(count * UNIT) << _WIDTH * place

    def powers(self, monomial: int) -> dict[int, int]:
        """The exponent, in units, at the place of each atom that occurs."""
        if (found := self._powers.get(monomial)) is None:
            found = self._powers[monomial] = {}
            while monomial:
                place = ((monomial & -monomial).bit_length() - 1) // _WIDTH
                found[place] = ((monomial >> _WIDTH * place) + _HALF) % (2 * _HALF) - _HALF
                monomial -= found[place] << _WIDTH * place
        return found

    def support(self, polynomial: Polynomial) -> set[int]:
        """The places of its atoms."""
        return {place for monomial in polynomial for place in self.powers(monomial)}

    def denominator(self, polynomial: Polynomial) -> int:
        """The least monomial that clears those of its denominators that are positive."""
        places = [place for place in self.support(polynomial) if self.atom_signs[place] == GT]
        return self.packed({a: max(0, *(-self.powers(m).get(a, 0) for m in polynomial)) for a in places})

    def packed(self, powers: dict[int, int]) -> int:
        return sum(count << _WIDTH * place for place, count in powers.items())

    def sign(self, monomial: int) -> Signs:
        """No sign at all, if it may lack a value."""
        if (found := self._signs.get(monomial)) is None:
            found = GT
            for place, count in self.powers(monomial).items():
                sign = self.atom_signs[place]
                if (count < 0 and not within(sign, NE)) or (count % UNIT and not within(sign, GE)):
                    sign = NONE
                found = TIMES[found][of_power(sign, 1 if count % UNIT else count // UNIT)]
            self._signs[monomial] = found
        return found

    def monomial_expr(self, monomial: int) -> Expr:
        powers = self.powers(monomial).items()
        return mul(*(power_expr(self.atoms[place], Fraction(count, UNIT)) for place, count in powers))

    def expr(self, polynomial: Polynomial) -> Expr:
        return add(*(mul(num(c), self.monomial_expr(m)) for m, c in polynomial.items()))
