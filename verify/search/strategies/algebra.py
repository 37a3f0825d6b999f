"""Moves of algebra: factors, logarithms, squares, and sums of parts."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from flint import arb, fmpq

from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.polynomial import Form, monomial_expr, ordered, write
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LE, LT, NE, within
from verify.kernel.rules.algebra import powers_in
from verify.kernel.term.core import add, mul
from verify.kernel.term.expr import MINUS_ONE, ZERO, Expr, nodes, num
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Move, size
from verify.search.engine.products import as_difference, factor_signs
from verify.search.engine.scripts import exponentiated
from verify.search.engine.shapes import atoms, by_powers, grouped, likely_signs, nice, term_expr, vast_powers


def orient(attempt: Attempt) -> Iterator[Move]:
    """Any other goal becomes one that something is positive, not negative, or zero."""
    if attempt.signs in (LT, LE):
        turned = attempt.draft.then("scale", MINUS_ONE, LT)
        # A normal form has no written structure to lose.
        is_normal = not vast_powers(attempt.expr) and write(attempt.form) is attempt.expr
        yield Move(turned.then("normalise", False) if is_normal else turned, final=True)
    elif attempt.signs == NE and (seen := attempt.samples.signs(attempt.expr)) != NE:
        for side in (seen,) if seen else (GT, LT):
            yield Move(attempt.draft.then("both", ANY, side))
    elif attempt.signs == NE:
        factored = attempt.draft.then("normalise", True)
        if factored.goal.expr.op in ("mul", "pow"):
            yield Move(factored.then("product", tuple((base, NE) for base, _ in powers_in(factored.goal.expr))))


def normalise(attempt: Attempt) -> Iterator[Move]:
    if write(attempt.form) is not attempt.expr:
        draft = attempt.draft.then("normalise", False)
        yield Move(draft, final=draft.scope.form(draft.goal.expr) == attempt.form)


def written_product(attempt: Attempt) -> Iterator[Move]:
    """A product as it stands, before expanding hides its factors."""
    moving = [(base, count) for base, count in powers_in(attempt.expr) if base.op != "num"]
    stated = any(h.expr is base for h in attempt.scope.hypotheses for base, _ in moving)
    compound = len(moving) > 1 or any(count != 1 for _, count in moving)
    has_sum = any(base.op == "add" for base, _ in moving)
    if has_sum and (stated or (compound and attempt.signs != EQ)) and (sets := factor_signs(attempt.goal)):
        yield Move(attempt.draft.then("product", sets))


def product(attempt: Attempt) -> Iterator[Move]:
    factored = attempt.draft.then("normalise", True)
    parts = [(base, count) for base, count in powers_in(factored.goal.expr) if base.op != "num"]
    if len(parts) == 1 and parts[0][1] == 1:
        return
    if sets := factor_signs(factored.goal):
        yield Move(factored.then("product", sets), final=True)
        return
    changing = [base for base, count in parts if count % 2 == 1 and likely_signs(attempt.scope, base) & NE == NE]
    if changing:
        yield Move(attempt.draft.then("cases", min(changing, key=size), (LT, EQ, GT)), 0.2)


def zero_factor(attempt: Attempt) -> Iterator[Move]:
    factored = attempt.draft.then("normalise", True)
    parts = powers_in(factored.goal.expr)
    vanishing = [base for base, _ in parts if base.op != "num" and within(attempt.samples.signs(base), EQ)]
    if len(vanishing) == 1 and any(base.free and base is not vanishing[0] for base, _ in parts):
        yield Move(factored.then("product", ((vanishing[0], EQ),)))


def both_ways(attempt: Attempt) -> Iterator[Move]:
    yield Move(attempt.draft.then("both", LE, GE), 0.8)


def _is_variable_power(base: Expr) -> bool:
    return base.op == "exp" and bool(base.free) and any(node.op in ("ln", "loggamma") for node in nodes(base))


def logarithms(attempt: Attempt) -> Iterator[Move]:
    """Two products of powers are compared by their logarithms."""
    form = attempt.form
    powers = any(map(_is_variable_power, atoms(form)))
    groups = grouped(form, _is_variable_power if powers else lambda base: base.op == "exp" and bool(base.free))
    if len(groups) == 2:
        first, second = ({m + n: c for n, c in part.items()} for m, part in groups.items())
    elif len(form) == 2 and any(base.free and count % 1 for monomial in form for base, count in monomial):
        first, second = ({monomial: form[monomial]} for monomial in ordered(form))
    else:
        return
    first, second = (attempt.scope.form(write(part)) for part in (first, second))
    if (sides := as_difference(attempt.scope, first, second)) is None:
        return
    for side in sides:
        for base, _ in powers_in(side):
            if base.free and attempt.samples.signs(base) & EQ:
                yield Move(attempt.draft.then("cases", base, (LT, EQ, GT)), 0.1)
                return
    plain = not powers and len(attempt.names) == 1
    buries_a_sum = any(base.op == "sum" for base in atoms(form))
    cost = 1.1 if plain or buries_a_sum else 0 if powers else 0.5
    yield from attempt.by_rule("increasing", "ln", *sides, cost=cost)


def exponentiate(attempt: Attempt) -> Iterator[Move]:
    """A sum of logarithms with small coefficients is the logarithm of a quotient."""
    moving = {m: c for m, c in attempt.form.items() if monomial_expr(m).free}
    if moving and all(monomial_expr(m).op == "ln" for m in moving):
        unit = min(abs(c) for c in moving.values())
        if all((c / unit).height_bits() <= 3 for c in moving.values()):
            yield from attempt.offer(partial(exponentiated, factor=num(1 / unit)), 0.1)


def square(attempt: Attempt) -> Iterator[Move]:
    """a sqrt(u) + b, with parts of opposite signs, is compared by squares; a cube root by cubes."""
    for base in atoms(attempt.form):
        parts = by_powers(attempt.form, base)
        fractions = {count % 1 for count in parts} - {0}
        if not base.free or base.op == "exp" or len(fractions) != 1 or (degree := min(fractions).denominator) > 4:
            continue
        rooted = {m: c for m, c in attempt.form.items() if dict(m).get(base, 0) % 1}
        rest = {m: c for m, c in attempt.form.items() if m not in rooted}
        if rest and (sides := as_difference(attempt.scope, rooted, rest)):
            yield from attempt.by_rule("increasing", num(degree), *sides, cost=0.25)
        elif rest:
            changing = [write(part) for part in (rest, rooted) if attempt.samples.signs(write(part)) & NE == NE]
            if changing:
                yield from attempt.by_rule("cases", changing[0], (LT, GE), cost=0.5)
            elif attempt.signs == GE or attempt.samples.signs(write(rest)) == GT:
                yield from attempt.by_rule("sum", ((write(rest), attempt.signs),), GE, cost=0.3)


def regroup(attempt: Attempt) -> Iterator[Move]:
    """Split the sum into two parts that both look non-negative."""
    form, tried = attempt.form, {attempt.expr, ZERO}
    parts: list[Form] = [{m: c for m, c in form.items() if name in monomial_expr(m).free} for name in attempt.names]
    parts += [{m: c for m, c in form.items() if monomial_expr(m).free <= {name}} for name in attempt.names]
    for base in atoms(form):
        if base.free and base.op != "var":
            parts.append({m: c for m, c in form.items() if base in dict(m)})
    if len(attempt.names) > 1 and len(form) <= 12:
        parts += [{m: form[m]} for m in ordered(form) if m and shown(attempt.scope, term_expr(m, form[m]), GE)]
    for part in map(write, parts):
        if part in tried or attempt.samples.refutes(part, GE):
            continue
        tried.add(part)
        strict = attempt.signs == GT and not attempt.samples.touches_zero(part)
        pieces = ((part, GT if strict else GE),), GE if strict else attempt.signs
        yield from attempt.by_rule("sum", *pieces, cost=0.5)


def share_out(attempt: Attempt) -> Iterator[Move]:
    """Cover each negative term by a share of one positive term."""
    form, drawn = attempt.form, attempt.samples
    terms = [term_expr(monomial, form[monomial]) for monomial in ordered(form)]
    debts = [term for term in terms if drawn.signs(term) & LT]
    if not 3 <= len(terms) <= 12:
        return
    spare = {term: fmpq(1) for term in terms if term not in debts}
    parts = []
    for debt in debts:
        offers = []
        for term in spare:
            ratios = [-d / t for d, t in zip(drawn.values(debt), drawn.values(term)) if d < 0]
            worst = max((ratio.mid() for ratio in ratios if ratio.is_finite()), default=arb(2))
            share = nice(max(worst * 1.125, arb(1) / 64)) if worst < 0.9 else None
            if share is not None and share.data <= spare[term]:
                offers.append((share.data, term))
        if not offers:
            return
        taken, term = min(offers, key=lambda offer: offer[0])
        spare[term] -= taken
        parts.append((add(mul(num(taken), term), debt), GE))
    yield from attempt.by_rule("sum", tuple(parts), attempt.signs, cost=0.8)
