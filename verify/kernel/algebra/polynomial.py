"""Forms: sums of rational multiples of monomials, each a product of atoms to rational powers.

An atom is any core expression. Wherever a form is used, each atom has a value, an atom with a negative exponent is not
zero, and one with a fractional exponent is not negative. Every operation here keeps that true, and under it
a^p * a^q = a^(p + q). Forms are never mutated once built.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import cached_property, lru_cache
from itertools import chain, product
from math import floor, lcm
from operator import itemgetter

from flint import fmpq, fmpq_mpoly_ctx, fmpz

from verify.kernel.proof import Rejected
from verify.kernel.term.core import FOLD_BITS, add, exp, mul
from verify.kernel.term.expr import MINUS_ONE, E, Expr, num

Exponent = int | Fraction
Monomial = tuple[tuple[Expr, Exponent], ...]
Form = dict[Monomial, fmpq]
Factors = dict[Expr, Exponent]

MAX_EXPANDED_POWER = 64
MAX_PRODUCTS = 20_000
MAX_FACTORED_DEGREE = 48
MAX_FACTORED_TERMS = 400
_ZERO, _ONE = fmpq(0), fmpq(1)
_SMALL_PRIMES = fmpz.primorial_ui(fmpz(4000))


def constant(value: int | fmpz | fmpq) -> Form:
    return {(): fmpq(value)} if value != 0 else {}


def atom(expr: Expr) -> Form:
    return {((expr, 1),): _ONE}


def rational_value(form: Form) -> fmpq | None:
    return _ZERO if not form else form.get(()) if len(form) == 1 else None


class _Ratio(Fraction):
    """A fraction that is hashed once, since monomials are keys."""

    @cached_property
    def _hash(self) -> int:
        return super().__hash__()

    def __hash__(self) -> int:  # type: ignore[override]
        return self._hash


@lru_cache(maxsize=1 << 10)
def _exponent(top: int | fmpz, bottom: int | fmpz) -> Exponent:
    return int(top) if bottom == 1 else _Ratio(int(top), int(bottom))


def to_exponent(value: fmpq | Exponent) -> Exponent:
    return _exponent(value.numerator, value.denominator)


def to_rational(exponent: Exponent) -> fmpq:
    return fmpq(exponent.numerator, exponent.denominator)


class _Sum(Form):
    """A form that remembers how it is written."""

    written: Expr | None = None


def _summed(terms: Iterable[tuple[Monomial, fmpq]]) -> Form:
    result = _Sum()
    for monomial, coefficient in terms:
        earlier = result.get(monomial)
        result[monomial] = coefficient if earlier is None else earlier + coefficient
    return result if all(result.values()) else _Sum({monomial: c for monomial, c in result.items() if c})


def total(forms: Iterable[Form]) -> Form:
    return _summed(chain.from_iterable(map(dict.items, forms)))


def scaled(form: Form, factor: int | fmpq) -> Form:
    return {monomial: coefficient * factor for monomial, coefficient in form.items()} if factor != 0 else {}


def minus(left: Form, right: Form) -> Form:
    return total((left, scaled(right, -1)))


def shifted(form: Form, offset: int | fmpq) -> Form:
    return total((form, constant(offset)))


def times(left: Form, right: Form) -> Form:
    if len(left) * len(right) > MAX_PRODUCTS:
        raise Rejected("a product has too many terms to expand")
    pairs = product(left.items(), right.items())
    return _summed((term, a * b * c) for (m, a), (n, b) in pairs for term, c in monomial_product(m, n).items())


@lru_cache(maxsize=1 << 14)
def monomial_product(left: Monomial, right: Monomial) -> Form:
    if not left or not right:
        return {left or right: _ONE}
    factors = dict(left)
    for base, exponent in right:
        factors[base] = factors[base] + exponent if base in factors else exponent
    return expanded(factors)


def natural_power(form: Form, count: int) -> Form:
    result = constant(1)
    for _ in range(count):
        result = times(result, form)
    return result


def expanded(factors: Mapping[Expr, Exponent]) -> Form:
    """A product of powers as a form: whole powers of numbers, sums and products are multiplied out."""
    kept, coefficient, pending = [], _ONE, []
    for base, exponent in factors.items():
        op, whole = base.op, 0
        # A first power always folds: left as an atom, `write` would merge it with other numbers into a new atom.
        if op == "num" and max(exponent, -exponent) <= max(1, FOLD_BITS // base.data.height_bits()):
            whole = floor(exponent)
            coefficient *= base.data**whole
        elif op in ("add", "mul") and 1 <= exponent <= MAX_EXPANDED_POWER:
            whole = floor(exponent)
            pending.append(natural_power(read(base), whole))
        elif op == "abs" and 2 <= exponent <= MAX_EXPANDED_POWER:
            whole = exponent // 2 * 2
            pending.append(natural_power(read(base.args[0]), whole))
        elif op == "pow" and base.args[0] is MINUS_ONE and exponent.denominator == 1:
            whole = exponent // 2 * 2
        if rest := exponent - whole if whole else exponent:
            kept.append((base, rest if type(rest) is int else to_exponent(rest)))
    kept.sort(key=lambda factor: factor[0].order)
    result = {tuple(kept): coefficient}
    for form in pending:
        result = times(result, form)
    return result


def power_expr(base: Expr, exponent: Exponent) -> Expr:
    if exponent == 1:
        return base
    return exp(num(to_rational(exponent))) if base is E else Expr("pow", (base, num(to_rational(exponent))))


@lru_cache(maxsize=1 << 16)
def monomial_expr(monomial: Monomial) -> Expr:
    return mul(*(power_expr(base, exponent) for base, exponent in monomial))


def _place(monomial: Monomial) -> tuple[bool, int]:
    return not monomial, monomial_expr(monomial).order


def ordered(form: Form) -> list[Monomial]:
    return sorted(form, key=_place)


def write(form: Form) -> Expr:
    if type(form) is _Sum and form.written is not None:
        return form.written
    terms = sorted((written_term(monomial, c.p, c.q) for monomial, c in form.items()), key=itemgetter(0))
    expr = add(*map(itemgetter(1), terms))
    if type(form) is _Sum:
        form.written = expr
    return expr


@lru_cache(maxsize=1 << 16)
def written_term(monomial: Monomial, top: fmpz, bottom: fmpz) -> tuple[tuple[bool, int], Expr]:
    return _place(monomial), mul(num(top, bottom), monomial_expr(monomial))


@lru_cache(maxsize=1 << 16)
def read(expr: Expr) -> Form:
    """The inverse of `write`, for expressions that it wrote."""
    terms = []
    for term in expr.args if expr.op == "add" else (expr,):
        coefficient, powers = _ONE, Factors()
        for factor in term.args if term.op == "mul" else (term,):
            base, exponent = factor, _ONE
            if factor.op == "num":
                coefficient *= factor.data
                continue
            if factor.op in ("pow", "exp") and factor.args[-1].op == "num":
                base, exponent = factor.args[0] if factor.op == "pow" else E, factor.args[-1].data
            powers[base] = to_exponent(exponent + to_rational(powers[base]) if base in powers else exponent)
        terms.append((tuple((base, count) for base, count in powers.items() if count), coefficient))
    return _summed(terms)


@lru_cache(maxsize=1 << 12)
def _primes(n: fmpz) -> tuple[tuple[Expr, int], ...]:
    smooth = n if n.bit_length() <= 64 else n.gcd(_SMALL_PRIMES)
    found = []
    for prime, _ in smooth.factor():
        count = 0
        while n % prime == 0:
            n, count = n // prime, count + 1
        found.append((num(prime), count))
    # What is left must split here as it would by itself, or equal roots would have different normal forms.
    return (*found, *(_primes(n) if found else ((num(n), 1),) if n != 1 else ()))


def prime_factors(positive: fmpq) -> Factors:
    """Its factorisation, in which one large cofactor above and one below may stay whole."""
    return {**dict(_primes(positive.p)), **{prime: -count for prime, count in _primes(positive.q)}}


def factored(form: Form) -> tuple[fmpq, Factors]:
    """The form as a rational times a product of powers, over a common denominator. Zero gives (0, {})."""
    coefficient, factors = factorisation(write(form))
    return coefficient, dict(factors)


@lru_cache(maxsize=1 << 14)
def factorisation(expr: Expr) -> tuple[fmpq, Monomial]:
    form = read(expr)
    factors: Factors = {}
    for _ in range(8):
        terms = [(dict(monomial), coefficient) for monomial, coefficient in form.items()]
        bases = {base: None for powers, _ in terms for base in powers}
        common = {base: low for base in bases if (low := min(powers.get(base, 0) for powers, _ in terms))}
        if not common:
            break
        for base, low in common.items():
            factors[base] = factors.get(base, 0) + low
            for powers, _ in terms:
                powers[base] = powers.get(base, 0) - low
        form = total(scaled(expanded(powers), coefficient) for powers, coefficient in terms)
    if (coefficient := rational_value(form)) is None:
        coefficient, parts = _irreducibles(form)
        for part, count in parts:
            lead = part[ordered(part)[0]]
            base = write(scaled(part, 1 / lead))
            coefficient *= lead**count
            factors[base] = factors.get(base, 0) + count
    return coefficient, tuple((base, count) for base, count in factors.items() if count and coefficient != 0)


def _irreducibles(form: Form) -> tuple[fmpq, list[tuple[Form, int]]]:
    """Factor with each fractional power as a generator of its own, and then each part again in roots of the atoms."""
    content, coarse = _factored_by(form, {})
    parts = []
    for part, count in coarse:
        degrees: dict[Expr, int] = {}
        for base, exponent in chain.from_iterable(part):
            if base.op in ("var", "e", "ln"):
                degrees[base] = lcm(degrees.get(base, 1), exponent.denominator)
        unit, finer = _factored_by(part, degrees) if 1 < max(degrees.values(), default=1) <= 4 else (_ONE, [(part, 1)])
        content *= unit**count
        parts += [(piece, count * inner) for piece, inner in finer]
    return content, parts


def _factored_by(form: Form, roots: Mapping[Expr, int]) -> tuple[fmpq, list[tuple[Form, int]]]:
    exponents = [exponent for monomial in form for _, exponent in monomial]
    if len(form) > MAX_FACTORED_TERMS or not 0 <= min(exponents) <= max(exponents) <= MAX_FACTORED_DEGREE:
        return _ONE, [(form, 1)]
    terms = []
    for monomial, coefficient in form.items():
        powers: dict[tuple[Expr, Exponent], int] = {}
        for base, exponent in monomial:
            unit = _exponent(1, roots.get(base, 1))
            powers[base, unit], rest = divmod(exponent, unit)
            if rest:
                powers[base, to_exponent(rest)] = 1
        terms.append((powers, coefficient))
    generators = list({generator: None for powers, _ in terms for generator in powers})
    ring = fmpq_mpoly_ctx.get(("x", len(generators)))
    entries: dict[tuple[int, ...], fmpq] = {}
    for powers, coefficient in terms:
        degrees = tuple(powers.get(generator, 0) for generator in generators)
        entries[degrees] = entries.get(degrees, _ZERO) + coefficient
    polynomial = ring.from_dict(entries)
    content, parts = polynomial.factor()
    if len(parts) == 1 and parts[0][1] == 1:
        return _ONE, [(form, 1)]

    def term(degrees: Iterable[int | fmpz]) -> Form:
        factors: Factors = {}
        for (base, unit), degree in zip(generators, degrees):
            factors[base] = factors.get(base, 0) + unit * int(degree)
        return expanded(factors)

    return content, [(total(scaled(term(degrees), c) for degrees, c in part.terms()), int(n)) for part, n in parts]
