"""The hypotheses as facts, and what is known of an atom by its definition."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial, reduce

from flint import fmpq

from verify.kernel.algebra.context import Hypothesis
from verify.kernel.algebra.polynomial import read
from verify.kernel.algebra.signs import EQ, GE, GT, LE, NE
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import add, neg, sub
from verify.kernel.term.expr import ONE, ZERO, Expr, num
from verify.search.engine.draft import Draft, Script
from verify.search.engine.scripts import only
from verify.search.engine.shapes import expanded_size
from verify.search.strategies.positivity.laurent import Polynomial, Ring, product
from verify.search.strategies.positivity.products import Fact, Product, fact, oriented
from verify.search.strategies.positivity.refutation import add_up

MAX_CLEARED_TERMS = 60
_BOUND_BITS = 14


def hypotheses(ring: Ring) -> Iterator[Fact]:
    """Without the signs of single atoms, which the ring knows."""
    for expr, signs in ring.scope.hypotheses:
        found = fact(ring, expr, signs)
        is_sign = len(found.polynomial) <= 1 and len(ring.support(found.polynomial)) <= 1
        if not is_sign or ring.scope.is_whole(ring.scope.form(expr)):
            yield found
            yield from _without_abs(ring, found)


def _by_cases(expr: Expr, draft: Draft) -> Draft:
    return draft.then("cases", expr, (GE, LE))


def _without_abs(ring: Ring, known: Fact) -> Iterator[Fact]:
    """|u| <= c gives u <= c and -u <= c, which can be multiplied by other facts."""
    bars = [ring.atoms[place] for place in ring.support(known.polynomial) if ring.atoms[place].op == "abs"]
    if len(bars) == 1 and known.signs in (GE, GT):
        terms = {m: c for m, c in known.polynomial.items() if ring.places[bars[0]] in ring.powers(m)}
        if terms.keys() == {ring.monomial(bars[0])} and all(c < 0 for c in terms.values()):

            def proof(draft: Draft) -> Draft:
                return _by_cases(bars[0].args[0], draft.then("sum", ((known.expr, known.signs),), GE))

            for value in (bars[0].args[0], neg(bars[0].args[0])):
                yield fact(ring, replaced(ring.expr(known.polynomial), bars[0], value), known.signs, proof)


def _identity(monomial: int, value: Polynomial) -> Fact:
    """The normal form applies it unasked."""
    return Fact(ZERO, EQ, {**value, monomial: fmpq(-1)})


def definitions(ring: Ring) -> Iterator[Fact]:
    """The atoms that these bring in get their turn too."""
    for atom in ring.atoms:
        op, args = atom.op, atom.args
        if op in ("add", "mul", "num"):
            yield _identity(ring.monomial(atom), ring.polynomial(read(atom)))
        elif op == "abs":
            inner = ring.polynomial(read(args[0]))
            yield _identity(ring.monomial(atom, 2), product(inner, inner))
            yield from (fact(ring, side(atom, args[0]), GE, partial(_by_cases, args[0])) for side in (sub, add))
        elif op in ("min", "max"):
            proof = partial(_by_cases, sub(*args))
            yield from (fact(ring, sub(atom, side), GE if op == "max" else LE, proof) for side in args)
        elif op == "floor":
            part = sub(args[0], atom)
            for bound in (fact(ring, part, GE), fact(ring, sub(ONE, part), GT)):
                bound.derive = partial(lambda inner, draft: draft.then("floor", inner), args[0])
                yield bound
        elif op in ("exp", "ln"):
            ring.polynomial(read(args[0]))


def cleared(ring: Ring, known: Fact) -> Iterator[Fact]:
    """A fact that has sums for denominators, multiplied out."""
    monomial = ring.denominator(known.polynomial)
    if known.signs != NE and known.expr is not ZERO and any(ring.atoms[a].op == "add" for a in ring.powers(monomial)):
        source = oriented(known).times(fmpq(1), monomial)
        expr = ring.expr(source.polynomial)
        if expanded_size(expr) <= MAX_CLEARED_TERMS:
            yield fact(ring, expr, source.signs, partial(add_up, ring, [source]))


def _above_minus_one(proof: Script, draft: Draft) -> Draft:
    loosened = Hypothesis(add(draft.goal.expr, ONE), GT)
    return only(draft.then("have", *loosened, side=proof), [loosened])


def rounded(ring: Ring, known: Fact) -> Iterator[Fact]:
    """If a fact, cleared of denominators, bounds an integer, the bound moves in to the next integer."""
    scope, places = ring.scope, ring.support(known.polynomial)
    if known.signs == NE or known.expr is ZERO or not all(scope.is_whole(read(ring.atoms[a])) for a in places):
        return
    for way in () if not places else (1, -1) if known.signs == EQ else (1,):
        source = oriented(known).times(fmpq(way), ring.denominator(known.polynomial))
        unit = reduce(fmpq.gcd, (c for m, c in source.polynomial.items() if m), fmpq(0)) or fmpq(1)
        source = source.times(1 / unit)
        offset = source.polynomial.get(0, fmpq(0))
        whole = ring.expr({m: c for m, c in source.polynomial.items() if m})
        bound = offset.ceil() - 1 if source.signs == GT else offset.floor()
        if bound != offset and scope.is_whole(scope.form(whole)):
            room = [Product({}, GT, weight=bound + 1 - offset)] * (bound + 1 != offset)
            proof = partial(_above_minus_one, partial(add_up, ring, [source, *room]))
            yield fact(ring, add(whole, num(bound)), GE, proof)


def ranges(ring: Ring, facts: Sequence[Fact]) -> Iterator[Fact]:
    """Rational bounds on the constants, and on bounded functions."""
    parts: dict[int, None] = {}
    for monomial in (m for each in facts for m in each.polynomial):
        powers = ring.powers(monomial)
        parts[ring.packed({place: n for place, n in powers.items() if not ring.atoms[place].free})] = None
    parts |= {ring.monomial(a): None for a in ring.atoms if a.op in ("sin", "cos", "erfc", "exp", "ln", "atan")}
    for monomial in filter(None, parts):
        expr = ring.monomial_expr(monomial)
        for end, way in zip(ring.scope.range_of(expr).ends, (1, -1)):
            if end.is_finite() and 2.0**-40 < abs(end) < 2.0**40:
                mantissa, exponent = end.mid().man_exp()
                spare = max(abs(mantissa).bit_length() - _BOUND_BITS, 0)
                bound = way * (way * mantissa >> spare) * fmpq(2) ** int(exponent + spare)
                yield Fact(sub(expr, num(bound)), GE if way == 1 else LE, {monomial: fmpq(1), 0: -bound})
