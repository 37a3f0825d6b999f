"""A constraint such as abc = 1 or a + b + c = 1 is used without breaking the symmetry of its variables."""

from __future__ import annotations

from collections.abc import Iterator
from fractions import Fraction
from functools import reduce
from math import lcm

from verify.kernel.algebra import normal
from verify.kernel.algebra.context import Context, Hypothesis
from verify.kernel.algebra.polynomial import (
    Exponent,
    Form,
    minus,
    monomial_expr,
    read,
    scaled,
    to_rational,
    total,
    write,
)
from verify.kernel.algebra.signs import EQ, GE, GT, LT, NE
from verify.kernel.functions.derivative import derivative
from verify.kernel.proof import insist
from verify.kernel.term.core import add, div, mul, neg, power, put, sub
from verify.kernel.term.expr import Expr, num, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import in_logarithms, without
from verify.search.engine.shapes import atoms, is_opaque, linear_in, normalised, root_in

MAX_TERMS = 40


def _constraints(attempt: Attempt) -> list[Hypothesis]:
    """The one hypothesis on all the goal's variables, if there is such a one."""
    ties = [h for h in attempt.scope.hypotheses if h.expr.free == attempt.expr.free and h.signs != NE]
    return ties if len(ties) == 1 and not is_opaque(attempt.expr) else []


def _by_degree(form: Form) -> dict[Exponent, Form]:
    """The homogeneous parts, if it is made of variables."""
    parts: dict[Exponent, Form] = {}
    for monomial, coefficient in form.items():
        parts.setdefault(sum(count for base, count in monomial if base.free), {})[monomial] = coefficient
    return parts if all(base.op == "var" for base in atoms(form) if base.free) else {}


def _homogeneous(equation: Hypothesis, high: Form, low: Form, step: Fraction, draft: Draft) -> Draft:
    """The equation is high = low, whose degrees differ by `step`. So any term may be multiplied by high/low."""
    scope, a, b = draft.scope, write(high), write(low)
    parts = _by_degree(scope.form(draft.goal.expr))
    insist(len(parts) > 1, "it is homogeneous already, or no polynomial")
    counts = {degree: (max(parts) - degree) / step for degree in parts}
    if (order := lcm(*(count.denominator for count in counts.values()))) > 1:
        insist(len(high) == len(low) == 1, "only an equation of two monomials has roots as simple")
        a, b = (power(side, num(1, order)) for side in (a, b))
        roots = Hypothesis(sub(a, b), EQ)
        draft = draft.then("have", *roots, side=lambda side: side.then("increasing", num(order), a, b))
        draft = without(draft, equation)
        return _homogeneous(roots, scope.form(a), scope.form(b), step / order, draft)
    top, terms = int(max(counts.values())), [(write(parts[degree]), int(count)) for degree, count in counts.items()]
    cofactor = add(*(mul(part, power(a, num(j)), power(b, num(top - 1 - j))) for part, k in terms for j in range(k)))
    multiple = mul(cofactor, gap := sub(b, a))

    def vanishing(side: Draft) -> Draft:
        return side.then("product", ((gap, EQ),)) if side.goal.expr is multiple else side

    draft = draft.then("scale", power(b, num(top)), GT).then("sum", ((multiple, EQ),), draft.goal.signs, side=vanishing)
    return without(draft.then("normalise", False), equation)


def _numerator(draft: Draft) -> Draft:
    """Clear the denominators. That they are positive is left to be shown, with the equation's help."""
    scope = draft.scope
    for base, count in normal.factors_of(scope, scope.form(draft.goal.expr))[1].items():
        if count < 0:
            is_turned = base.op == "add" and not scope.has(read(base), GE) and read(base).get((), 0) < 0
            draft = draft.then("scale", power(neg(base) if is_turned else base, num(-to_rational(count))), GT)
    return draft.then("normalise", True)


def homogenise(attempt: Attempt) -> Iterator[Move]:
    """A homogeneous inequality needs no equation to fix its scale."""
    for equation in _constraints(attempt):
        scope, sides = attempt.scope, _by_degree(attempt.scope.form(equation.expr))
        is_rational = all(b.op in ("var", "add") and n % 1 == 0 for m in attempt.form for b, n in m if b.free)
        if equation.signs == EQ and len(sides) == 2 and is_rational:
            high, low, step = sides[max(sides)], scaled(sides[min(sides)], -1), Fraction(max(sides) - min(sides))
            high, low = (scaled(side, -1 if scope.has(low, LT) else 1) for side in (high, low))
            if scope.has(low, GT):
                yield from attempt.offer(lambda draft: _homogeneous(equation, high, low, step, _numerator(draft)), 0)


def _at(expr: Expr, value: Expr) -> Expr:
    """With the value for every variable."""
    return reduce(lambda found, name: put(found, name, value), sorted(expr.free), expr)


def _separated(form: Form, names: list[str]) -> list[Expr] | None:
    """Its part in each variable, if no term holds two."""
    if any(len(monomial_expr(monomial).free) > 1 for monomial in form):
        return None
    return [write({m: c for m, c in form.items() if name in monomial_expr(m).free}) for name in names]


def _in_one_variable(scope: Context, tie: Hypothesis, term: Form) -> Form:
    """Given a + b + c = 1, a term in a + b is one in c."""
    expr = write(term)
    for name in sorted(expr.free) if len(expr.free) > 1 and tie.signs == EQ else ():
        root = root_in(scope, scope.form(tie.expr), name)
        if root is not None and len(write(found := scope.form(put(expr, name, root))).free) == 1:
            return found
    return term


def _centre(scope: Context, tie: Expr, name: str) -> Expr | None:
    """The value that all the variables have when they are equal."""
    line = linear_in(scope.form(_at(tie, var(name))), var(name), any_power=True)
    return line and normalised(scope, power(write(line.root(scope)), num(1 / to_rational(line.power))))


def tangent_line(attempt: Attempt) -> Iterator[Move]:
    """Less a Lagrange multiple of the constraint, each variable's part may be least where the variables are equal."""
    scope, names = attempt.scope, attempt.names
    for tie in _constraints(attempt) if attempt.signs == GE and len(attempt.form) <= MAX_TERMS else ():
        form = total(_in_one_variable(scope, tie, {m: c}) for m, c in attempt.form.items())
        draft, terms = attempt.draft, _separated(form, names)
        if not terms or (centre := _centre(scope, tie.expr, names[0])) is None:
            continue
        if not _separated(scope.form(tie.expr), names) and (logarithm := in_logarithms(draft, tie)):
            draft, tie = logarithm, logarithm.scope.hypotheses[-1]
        if shares := _separated(scope.form(tie.expr), names):
            slope = normalised(scope, _at(div(*(derivative(part[0], names[0]) for part in (terms, shares))), centre))
            gaps = [sub(term, mul(slope, share)) for term, share in zip(terms, shares)]
            parts = [*(sub(gap, _at(gap, centre)) for gap in gaps), mul(slope, tie.expr)]
            signed = (*((part, GE) for part in parts), (write(minus(attempt.form, form)), EQ))
            yield from attempt.offer(lambda _: draft.then("sum", signed, GE), 0.1)
