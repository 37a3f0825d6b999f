"""The factors of a product as written, and the signs to ask of them."""

from __future__ import annotations

from verify.kernel.algebra import normal, signs
from verify.kernel.algebra.context import Context
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.polynomial import Form, scaled
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LE, NE, TIMES, Signs, within
from verify.kernel.rules.algebra import powers_in
from verify.kernel.term.expr import Expr
from verify.search.engine.shapes import likely_signs
from verify.search.sampling.samples import samples


def factor_signs(goal: Goal) -> tuple[tuple[Expr, Signs], ...] | None:
    """The weakest likely signs of the factors that give the goal's."""
    scope, expr, wanted, _ = goal
    factors = powers_in(expr)
    stated = [
        next((h.signs for h in scope.hypotheses if h.expr is base and h.signs != NE), None) for base, _ in factors
    ]
    sets, found = dict[Expr, Signs](), GT
    for (base, count), allowed in zip(factors, stated):
        if allowed is None and (EQ in stated or (count % 2 == 0 and wanted == GE)):
            allowed = ANY
        elif allowed is None or (allowed & EQ and not wanted & EQ):
            allowed = likely_signs(scope, base)
            if allowed & NE == NE and not samples(scope).signs(base) & NE:
                allowed = GE
            if count % 2 == 0 and not (within(allowed, GE) or within(allowed, LE)):
                allowed = NE
            else:
                allowed = allowed | EQ if wanted & EQ or count < 0 else allowed & NE
        sets[base] = allowed & sets.get(base, ANY)
        found = TIMES[found][signs.of_power(allowed, count)]
    return tuple(sets.items()) if within(found, wanted) else None


def as_difference(scope: Context, first: Form, second: Form) -> tuple[Expr, Expr] | None:
    """(a, b), both factored and likely not negative, with first + second = a - b."""
    drawn = samples(scope)
    for top, bottom in ((first, second), (second, first)):
        a, b = (normal.factored_expr(scope, part) for part in (top, scaled(bottom, -1)))
        if within(drawn.signs(a), GE) and within(drawn.signs(b), GE):
            return a, b
    return None
