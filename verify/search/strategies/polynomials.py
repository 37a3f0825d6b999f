"""Polynomials in several variables that touch zero: completed squares, and the variables taken in order."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import accumulate, pairwise, permutations

from flint import fmpq_mpoly_ctx

from verify.kernel.algebra.polynomial import atom, write
from verify.kernel.algebra.signs import EQ, GE, GT, LE, LT
from verify.kernel.term.core import add, mul, power, sub
from verify.kernel.term.expr import TWO, Expr, num, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import change_variable, new_name
from verify.search.engine.shapes import atoms, by_powers

MAX_ORDERED = 4


def _is_polynomial(attempt: Attempt) -> bool:
    powers = [(base, count) for monomial in attempt.form for base, count in monomial if base.free]
    return all(base.op == "var" and count > 0 and count % 1 == 0 for base, count in powers)


def complete_square(attempt: Attempt) -> Iterator[Move]:
    """4a (a y^2 + b y + c) is (2a y + b)^2 + 4ac - b^2, where y is a power of a variable and a is positive."""
    for name in attempt.names if _is_polynomial(attempt) else ():
        parts = by_powers(attempt.form, var(name))
        top = max(parts)
        if top % 2 or not parts.keys() <= {top, top // 2, 0} or top // 2 not in parts:
            continue
        a, b, c = (write(parts.get(degree, {})) for degree in (top, top // 2, 0))
        if attempt.samples.refutes(a, GE) or attempt.samples.refutes(sub(mul(num(4), a, c), power(b, TWO)), GE):
            continue
        square = power(add(mul(TWO, a, power(var(name), num(int(top // 2)))), b), TWO)
        yield from attempt.offer(partial(_less_square, a, square), 0.1)
        return


def _less_square(a: Expr, square: Expr, draft: Draft) -> Draft:
    """Where `a` may vanish, its variables are split at 0 until it cannot, or is gone."""
    scope = draft.scope
    if scope.has(scope.form(a), GT) or not (unsure := [n for n in sorted(a.free) if scope.sign(atom(var(n))) & EQ]):
        return draft.then("scale", mul(num(4), a), GT).then("sum", ((square, GE),), draft.goal.signs)
    onward = partial(_less_square, a, square)
    return onward(draft.then("cases", var(unsure[0]), (LT, GE), side=onward).then("cases", var(unsure[0]), (LE, GT)))


def in_order(attempt: Attempt) -> Iterator[Move]:
    """In each order of non-negative variables, write each as the one before plus a gap. No term may be negative."""
    scope, names = attempt.scope, attempt.names
    if attempt.signs != GE or len(names) > MAX_ORDERED or not _is_polynomial(attempt):
        return
    if any(base.op != "var" for base in atoms(attempt.form)) or not all(scope.has(atom(var(n)), GE) for n in names):
        return
    ring = fmpq_mpoly_ctx.get(("x", len(names)))
    polynomial = ring.from_dict({tuple(int(dict(m).get(var(n), 0)) for n in names): c for m, c in attempt.form.items()})
    attempt.notes.budget.spend(len(attempt.form) * len(names))
    if all(min(polynomial.compose(*sums).coeffs()) > 0 for sums in permutations(accumulate(ring.gens()))):
        yield from attempt.offer(partial(_sort, names[:1], names[1:], 0), 0.05)


def _sort(rising: list[str], rest: list[str], place: int, draft: Draft) -> Draft:
    """Insertion sort, by cases: the next variable is known to be no less than those before `place`."""
    if not rest:
        return _by_gaps(rising, draft)
    inserted = partial(_sort, [*rising[:place], rest[0], *rising[place:]], rest[1:], 0)
    if place == len(rising):
        return inserted(draft)
    later = draft.then("cases", sub(var(rest[0]), var(rising[place])), (LE, GE), side=inserted)
    return _sort(rising, rest, place + 1, later)


def _by_gaps(rising: list[str], draft: Draft) -> Draft:
    for lower_name, name in reversed(list(pairwise(rising))):
        gap = new_name(draft, "t")
        draft = change_variable(draft, name, gap, sub(var(name), var(lower_name)), add(var(lower_name), var(gap)))
        draft = draft.then("normalise", False)
    return draft
