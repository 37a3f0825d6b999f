"""Chooses what to divide a sum by before differentiating, so that a logarithm, an erfc or an exponential goes."""

from __future__ import annotations

from typing import NamedTuple

from verify.kernel.algebra import normal
from verify.kernel.algebra.polynomial import Form, monomial_expr, ordered, write
from verify.kernel.functions.derivative import derivative
from verify.kernel.proof import Rejected
from verify.kernel.term.core import div
from verify.kernel.term.expr import ONE, Expr
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import size
from verify.search.engine.shapes import atoms, by_powers, complexity, grouped, open_factors


class Slope(NamedTuple):
    """The derivative of the goal over the divisor, the factors of it whose signs are open, and how hard those look."""

    divisor: Expr
    expr: Expr
    factors: list[Expr]
    hardness: float


def divisors(attempt: Attempt, name: str) -> list[Expr]:
    form = attempt.form
    found: list[Form] = []
    for base in sorted(atoms(form), key=lambda base: -size(base)):
        if name in base.free and base.op != "exp":
            parts = by_powers(form, base)
            found.append(parts[max(parts)])
    groups = grouped(form, lambda base: base.op == "exp" and name in base.free)
    if 1 < len(groups) <= 4:
        for key, part in groups.items():
            found += [{key + monomial: c for monomial, c in part.items()}, {key: form[ordered(form)[0]] ** 0}]
    if len(form) <= 3:
        found += [{monomial: form[monomial]} for monomial in ordered(form)]
    return list(dict.fromkeys(_moving_part(attempt, part, name) for part in found))


def _moving_part(attempt: Attempt, form: Form, name: str) -> Expr:
    _, factors = normal.factors_of(attempt.scope, attempt.scope.form(write(form)))
    return monomial_expr(tuple((base, count) for base, count in factors.items() if name in base.free))


def slope(attempt: Attempt, name: str, divisor: Expr = ONE) -> Slope | None:
    try:
        expr = derivative(div(attempt.expr, divisor), name)
        attempt.notes.budget.spend(10 + size(expr))
        factors = open_factors(attempt.scope, attempt.scope.form(expr))
    except Rejected:
        return None
    return Slope(divisor, expr, factors, complexity(factors, name))


def slopes(attempt: Attempt, name: str) -> list[Slope]:
    """The easiest first."""
    plain = slope(attempt, name)
    if plain is None or not plain.factors:
        return [plain] if plain else []
    found = [plain, *filter(None, (slope(attempt, name, d) for d in divisors(attempt, name) if d is not ONE))]
    return sorted(found, key=lambda option: option.hardness + (option.divisor is not ONE) / 2)
