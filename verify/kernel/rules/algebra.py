"""Rules of exact algebra and of sign arithmetic."""

from __future__ import annotations

from functools import reduce

from verify.kernel.algebra import normal, signs
from verify.kernel.algebra.context import Hypothesis, context
from verify.kernel.algebra.domain import needs, requirements
from verify.kernel.algebra.equality import stands_for, vanishes
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.polynomial import Exponent, to_exponent, write
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LT, OPPOSITE, PLUS, TIMES, Signs, within
from verify.kernel.proof import insist
from verify.kernel.rules.support import replaced, valid_signs
from verify.kernel.term.core import add, mul, neg, power, sub
from verify.kernel.term.expr import ZERO, Expr, apply


def evident_form(goal: Goal) -> Expr | None:
    """The first of these whose sign the context shows: e as written, its normal form, its factors, and 0."""
    scope, expr, allowed, _ = goal
    if scope.has_as_written(expr, allowed):
        return expr
    if scope.has(form := scope.form(expr), allowed):
        return write(form)
    if within(normal.sign_by_factors(scope, form), allowed):
        return normal.factored_expr(scope, form)
    return ZERO if within(EQ, allowed) and vanishes(scope, expr) else None


def evident(goal: Goal, form: Expr) -> list[Goal]:
    """e equals `form`, whose sign is read from its terms, its factors, one enclosure, or up to two hypotheses."""
    scope, found = goal.scope, evident_form(goal)
    if found is None and stands_for(scope, form, write(scope.form(goal.expr))):
        found = evident_form(goal._replace(expr=form))
    insist(found is not None, "the sign is not evident")
    insist(form is found or vanishes(scope, sub(goal.expr, form)), "the form is not that of the goal")
    return []


def normalise(goal: Goal, factor: bool) -> list[Goal]:
    """e may be replaced by its normal form, expanded or factored: that has a value, the same, wherever e has one."""
    form = goal.scope.form(goal.expr)
    return [goal._replace(expr=normal.factored_expr(goal.scope, form) if factor else write(form))]


def restate(goal: Goal) -> list[Goal]:
    """The hypotheses may be replaced by their normal forms, which hold on the whole domain."""
    scope = goal.scope
    hypotheses = tuple(Hypothesis(write(scope.form(expr)), allowed) for expr, allowed in scope.hypotheses)
    return [goal._replace(scope=context(scope.variables, hypotheses))]


def replace(goal: Goal, old: Expr, new: Expr) -> list[Goal]:
    """If `new` has a value and old - new is 0, `new` may stand for `old`."""
    scope = goal.scope
    goals = [*requirements(scope, new), *needs(scope, sub(old, new), EQ)]
    return [*goals, goal._replace(expr=replaced(goal.expr, old, new))]


def powers_in(expr: Expr) -> list[tuple[Expr, Exponent]]:
    """The factors of a product as it is written, each as a base and a rational exponent."""
    return [
        (f.args[0], to_exponent(f.args[1].data)) if f.op == "pow" and f.args[1].op == "num" else (f, 1)
        for f in (expr.args if expr.op == "mul" else (expr,))
    ]


def product(goal: Goal, bases: tuple[tuple[Expr, Signs], ...]) -> list[Goal]:
    """A product of rational powers has the product of their signs. A base that is not listed may have any."""
    given, found = dict(bases), GT
    valid_signs(*given.values())
    for base, count in powers_in(goal.expr):
        found = TIMES[found][signs.of_power(given.get(base, ANY), count)]
    insist(within(found, goal.signs), "the factors' signs do not give the product's")
    return [side for base, allowed in given.items() for side in needs(goal.scope, base, allowed)]


def sum_(goal: Goal, parts: tuple[tuple[Expr, Signs], ...], rest: Signs) -> list[Goal]:
    """e = p1 + ... + pn + (e - p1 - ... - pn) has the sum of these signs, if each p has a value."""
    scope, terms = goal.scope, [term for term, _ in parts]
    valid_signs(rest, *(allowed for _, allowed in parts))
    found = reduce(lambda left, part: PLUS[left][part[1]], parts, rest)
    insist(within(found, goal.signs), "the terms' signs do not give the sum's")
    goals = [*requirements(scope, *terms), *(side for term, allowed in parts for side in needs(scope, term, allowed))]
    return [*goals, Goal(scope, add(goal.expr, *map(neg, terms)), rest)]


def both(goal: Goal, first: Signs, second: Signs) -> list[Goal]:
    """If e is S and e is T, its sign lies in both."""
    valid_signs(first, second)
    insist(within(first & second, goal.signs), "the two sets leave other signs")
    return [*needs(goal.scope, goal.expr, first), goal._replace(signs=second)]


def scale(goal: Goal, factor: Expr, sign: Signs) -> list[Goal]:
    """Multiplying by a positive factor keeps the sign, and by a negative one reverses it."""
    valid_signs(sign)
    insist(sign in (LT, GT), "the factor must be positive or negative")
    scope = goal.scope
    scaled = Goal(scope, mul(factor, goal.expr), TIMES[sign][goal.signs])
    return [*requirements(scope, factor), *needs(scope, factor, sign), scaled]


def increasing(goal: Goal, function: str | Expr, a: Expr, b: Expr) -> list[Goal]:
    """If e = a - b, it has the sign of f(a) - f(b) for a strictly increasing f that has values at a and b.

    f is ln, exp, minus erfc, or a power with a positive rational exponent, for which a and b may not be negative.
    """
    scope, allowed = goal.scope, goal.signs
    goals = [*requirements(scope, a, b), *needs(scope, sub(goal.expr, sub(a, b)), EQ)]
    if isinstance(function, Expr):
        insist(function.op == "num" and function.data > 0, "the exponent must be a positive rational")
        goals += [*needs(scope, a, GE), *needs(scope, b, GE)]
        images = power(a, function), power(b, function)
    else:
        insist(function in ("ln", "exp", "erfc"), "not a monotone function")
        goals += [*needs(scope, a, GT), *needs(scope, b, GT)] if function == "ln" else []
        images, allowed = (apply(function, a), apply(function, b)), OPPOSITE[allowed] if function == "erfc" else allowed
    return [*goals, Goal(scope, sub(*images), allowed)]


def powers(goal: Goal, a: Expr, b: Expr, exponent: Expr) -> list[Goal]:
    """For a >= b >= 0 and p >= 0, a^p >= b^p; strictly if a > b and p > 0. Here e = a^p - b^p."""
    scope, allowed = goal.scope, goal.signs
    insist(allowed in (GE, GT), "bad signs")
    difference = sub(power(a, exponent), power(b, exponent))
    sides = (b, GE), (exponent, allowed), (sub(goal.expr, difference), EQ)
    goals = [*requirements(scope, a, b, exponent), *(side for pair in sides for side in needs(scope, *pair))]
    return [*goals, Goal(scope, sub(a, b), allowed)]


RULES = (evident, normalise, restate, replace, product, sum_, both, scale, increasing, powers)
