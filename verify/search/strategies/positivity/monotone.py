"""Facts that tie ln, exp and powers to their arguments: they increase, and ln lies below its tangents."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, islice, permutations
from typing import NamedTuple

from verify.kernel.algebra.polynomial import read
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, Signs, within
from verify.kernel.term.core import div, ln, mul, power, sub
from verify.kernel.term.expr import HALF, ONE, Expr, apply, num
from verify.search.engine.draft import Draft, Script, size
from verify.search.engine.shapes import atoms, normalised
from verify.search.sampling.samples import samples
from verify.search.strategies.positivity.laurent import UNIT, Ring
from verify.search.strategies.positivity.products import Fact, fact
from verify.search.strategies.tangents import below_tangent

MAX_TERMS = 8
MAX_COMPARISONS = 16
MAX_QUOTIENTS = 3
# The proof that an expression has these signs, if the facts give one at once.
Prover = Callable[[Expr, Signs, Sequence[Fact]], Script | None]


class _Comparison(NamedTuple):
    """a - b has the sign of f(a) - f(b), for the kernel's increasing function f."""

    function: str | Expr
    a: Expr
    b: Expr

    @property
    def images(self) -> Expr:
        f, a, b = self
        if isinstance(f, Expr):
            return sub(power(a, f), power(b, f))
        return sub(apply(f, b), apply(f, a)) if f == "erfc" else sub(apply(f, a), apply(f, b))


def _has_known_logarithm(ring: Ring, expr: Expr) -> bool:
    moving = [base for base in atoms(ring.scope.form(ln(expr))) if base.free]
    return bool(moving) and all(base in ring.places for base in moving)


def _positive_terms(ring: Ring, facts: Sequence[Fact]) -> list[Expr]:
    """The terms, and the arguments of ln, whose logarithms are made of atoms that occur."""
    if not any(atom.op in ("ln", "exp") and atom.free for atom in ring.atoms):
        return []
    terms = {m: abs(c) for each in reversed(facts) for m, c in each.polynomial.items() if ring.sign(m) == GT}
    found = [atom.args[0] for atom in ring.atoms if atom.op == "ln" and ring.scope.has(read(atom.args[0]), GT)]
    found += [ring.expr({m: c}) for m, c in reversed(terms.items())]
    found += [atom for atom in ring.atoms if atom.op == "exp"]
    return list(islice((term for term in dict.fromkeys(found) if _has_known_logarithm(ring, term)), MAX_TERMS))


def _comparisons(ring: Ring, facts: Sequence[Fact]) -> Iterator[_Comparison]:
    for each in facts:
        if len(each.polynomial) == 2 and all(ring.sign(m) == GT for m in each.polynomial):
            sides = [ring.expr({m: abs(c)}) for m, c in each.polynomial.items()]
            if each.signs != EQ and _has_known_logarithm(ring, div(*sides)):
                yield _Comparison("ln", *sides)
    yield from (_Comparison("ln", a, b) for a, b in combinations([*_positive_terms(ring, facts), ONE], 2))
    powers = {pair: None for each in facts for m in each.polynomial for pair in ring.powers(m).items()}
    bases = {(ring.atoms[a], abs(n)): None for a, n in powers if ring.atoms[a].op != "exp" and ring.atoms[a].free}
    for (a, p), (b, q) in combinations(bases, 2):
        if p == q != UNIT and all(within(ring.atom_signs[ring.places[base]], GE) for base in (a, b)):
            yield _Comparison(num(p, UNIT), a, b)
    yield from (
        _Comparison("erfc", a.args[0], b.args[0]) for a, b in combinations(ring.atoms, 2) if a.op == b.op == "erfc"
    )


def _carried(comparison: _Comparison, is_forward: bool, proof: Script, draft: Draft) -> Draft:
    """Prove one of the two differences from the other, which `proof` proves."""
    gap, signs = sub(comparison.a, comparison.b), draft.goal.signs
    if not is_forward:
        draft = draft.then("have", comparison.images, signs, side=proof)
        return draft.then("increasing", *comparison)
    # The kernel's rule runs from the images back to the arguments. So the opposite sign of the images is ruled out.
    opposite = ANY ^ signs

    def absurd(case: Draft) -> Draft:
        reversal = case.then("have", gap, opposite, side=lambda side: side.then("increasing", *comparison))
        return reversal.then("absurd", gap, opposite)

    return draft.then("have", gap, signs, side=proof).then("cases", draft.goal.expr, (opposite, signs), side=absurd)


def compared(ring: Ring, facts: Sequence[Fact], prove: Prover) -> list[Fact]:
    """Where the facts order two arguments, they order the values, and the other way round. Inner ones go first."""
    drawn, found = samples(ring.scope), list[Fact]()
    options = dict.fromkeys(c for f, a, b in _comparisons(ring, facts) for c in ((f, a, b), (f, b, a)))
    plausible = [_Comparison(*c) for c in options if not drawn.refutes(sub(*c[1:]), GE)]
    for comparison in sorted(plausible[: 2 * MAX_COMPARISONS], key=lambda c: size(c.a) + size(c.b))[:MAX_COMPARISONS]:
        sides, known = (sub(comparison.a, comparison.b), comparison.images), [*facts[1:], *found]
        for is_forward, (source, target) in ((True, sides), (False, sides[::-1])):
            if weak := prove(source, GE, known):
                strict = prove(source, GT, known)
                proof = partial(_carried, comparison, is_forward, strict or weak)
                found.append(fact(ring, target, GT if strict else GE, proof))
                break
    return found


def tangents(ring: Ring, facts: Sequence[Fact]) -> Iterator[Fact]:
    """ln(u) <= u - 1, for a term, its half and its reciprocal, and for quotients of the first few terms."""
    terms = _positive_terms(ring, facts)
    places = [u for term in terms for u in (term, mul(HALF, term), div(ONE, term))]
    places += [u for a, b in permutations(terms[:MAX_QUOTIENTS], 2) for u in (div(a, b), mul(HALF, div(a, b)))]
    for u in dict.fromkeys(normalised(ring.scope, u) for u in places):
        if u.free:
            yield fact(ring, sub(sub(u, ONE), ln(u)), GE, partial(below_tangent, u))
