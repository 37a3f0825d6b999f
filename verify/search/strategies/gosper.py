"""Sums of hypergeometric terms, whose neighbours have a rational ratio: Gosper's algorithm, and recurrences by it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from verify.kernel.algebra import normal
from verify.kernel.algebra.context import Context
from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.polynomial import Form, expanded, minus, rational_value, read, scaled, times, write
from verify.kernel.algebra.rewriting import index_context
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LE
from verify.kernel.proof import Rejected, insist
from verify.kernel.term.core import add, body_at, div, mul, neg, power, put, sub
from verify.kernel.term.expr import MINUS_ONE, ONE, STATEMENTS, ZERO, Expr, is_integer, nodes, num, var
from verify.kernel.term.statements import compare
from verify.search.engine.attempt import Attempt
from verify.search.engine.binders import finite_sums, over
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import less_multiple, less_termwise, new_name, within_case, without_statements
from verify.search.engine.shapes import by_powers, ends, grouped, linear_in, quotient

MAX_DEGREE = 8


class Term(NamedTuple):
    """polynomial(i) * core(i), where core(i + 1)/core(i) = above(i)/below(i), a ratio of polynomials."""

    polynomial: Form
    core: Expr
    above: Form
    below: Form


def _is_polynomial(expr: Expr, name: str) -> bool:
    powers = (factor for monomial in read(expr) for factor in monomial if name in factor[0].free)
    return all(base.op == "var" and count in range(MAX_DEGREE) for base, count in powers)


def hypergeometric(scope: Context, node: Expr, name: str) -> Term:
    """The sum's term, with `name` for its index."""
    inner, i = index_context(scope, node, name), var(name)
    scale, factors = normal.factors_of(inner, inner.form(body_at(node, i)))
    insist(scale != 0, "there are no terms")
    moving = {base: count for base, count in factors.items() if name in base.free}
    plain = {base: n for base, n in moving.items() if n in range(MAX_DEGREE) and _is_polynomial(base, name)}
    core = mul(*(write(expanded({base: count})) for base, count in moving.items() if base not in plain))
    before_last = inner.assume(sub(node.args[2], i), GT)
    weight, parts = normal.factors_of(before_last, before_last.form(div(put(core, name, add(i, ONE)), core)))
    insist(
        all(name not in base.free or (n.denominator == 1 and _is_polynomial(base, name)) for base, n in parts.items()),
        "the ratio of neighbours is not rational",
    )
    below = {base: -count for base, count in parts.items() if count < 0 and name in base.free}
    above = scaled(expanded({base: count for base, count in parts.items() if base not in below}), weight)
    constant = expanded({base: count for base, count in factors.items() if base not in moving})
    return Term(scaled(times(constant, expanded(plain)), scale), core, above, expanded(below))


def _gosper(scope: Context, term: Term, name: str) -> tuple[Expr, Form]:
    """G and a polynomial r of low degree, such that the term is G(i + 1) - G(i) + r(i) core(i)."""
    i, rest, found = var(name), term.polynomial, []
    earlier = put(write(term.below), name, sub(i, ONE))
    for degree in reversed(range(int(max(by_powers(rest, i))) + 2)):
        now, later = (power(at, num(degree)) if degree else ONE for at in (i, add(i, ONE)))
        change = scope.form(sub(mul(write(term.above), later), mul(earlier, now)))
        theirs = {count: part for count, part in by_powers(change, i).items() if normal.cancelled(scope, part)}
        if theirs and (ours := by_powers(rest, i).get(max(theirs))):
            weight = quotient(scope, ours, theirs[max(theirs)])
            found.append(mul(normal.factored_expr(scope, weight), now))
            rest = normal.cancelled(scope, minus(rest, times(weight, change)))
    return mul(add(*found), earlier, term.core) if found else ZERO, rest


def _telescope(weights: dict[Expr, Expr], draft: Draft) -> Draft:
    """On their common range, less its last index, the sums telescope, or leave a sum with a plainer term."""
    scope, first, name = draft.scope, next(iter(weights)), new_name(draft, "i")
    low, high = (
        pick((node.args[side] for node in weights), key=lambda end: _offset(scope, end, first.args[side]))
        for side, pick in ((1, max), (2, min))
    )
    i, index = var(name), first.data._replace(name=name)
    body = add(*(mul(weight, body_at(node, i)) for node, weight in weights.items()))
    term = hypergeometric(scope, Expr("sum", (body, low, high), index), name)
    running, rest = _gosper(scope.declare(*index), term, name)
    insist(running is not ZERO and name not in write(rest).free, "the terms do not telescope")
    if not shown(scope, sub(high, low), GE):
        draft = within_case(draft, sub(high, low), GE)
    high, parts = sub(high, ONE), []
    for node, weight in weights.items():
        if node.args[1] is not low:
            draft, node = draft.then("divide", node, sub(low, ONE)), over(node, add(sub(low, ONE), ONE), node.args[2])
        draft = draft.then("divide", node, high)
        parts.append((weight, over(node, node.args[1], high)))
    steps = Expr("sum", (sub(put(running, name, add(i, ONE)), running), low, high), index)
    parts += [(MINUS_ONE, steps), (neg(write(rest)), Expr("sum", (term.core, low, high), index))][: 1 + bool(rest)]
    draft = less_termwise(draft, tuple(parts), name, EQ)
    return draft.then("antiderivative", steps, name, running).then("normalise", False)


def _offset(scope: Context, end: Expr, other: Expr) -> int:
    if (gap := rational_value(scope.form(sub(end, other)))) is None:
        raise Rejected("the ranges differ by more than a constant")
    return int(gap)


def telescope(attempt: Attempt) -> Iterator[Move]:
    """Sums of factorials and powers, taken together."""
    weights = finite_sums(attempt.form)
    if weights and any(part.op in ("loggamma", "exp") for node in weights for part in nodes(node.args[0])):
        yield from attempt.offer(partial(_telescope, weights), 0.05)


def _coefficients(scope: Context, value: Expr, name: str, order: int) -> list[Expr]:
    """The c_j with value(n + 1) = c_0 value(n) + ... Order 2 is for a Hermite polynomial, and is Cramer's rule."""
    later, *earlier = (scope.form(put(value, name, add(var(name), num(1 - j)))) for j in range(order + 1))
    if order == 1:
        return [normal.factored_expr(scope, quotient(scope, later, earlier[0]) if later else {})]
    rows = [grouped(form, lambda base: base.op == "He") for form in (later, *earlier)]
    keys = list(dict.fromkeys(key for row in rows for key in row))
    insist(len(keys) == order, "no recurrence of this order")

    def minor(i: int, j: int) -> Form:
        return minus(*(times(rows[i].get(a, {}), rows[j].get(b, {})) for a, b in (keys, keys[::-1])))

    return [normal.factored_expr(scope, quotient(scope, top, minor(1, 2))) for top in (minor(0, 2), minor(1, 0))]


def by_recurrence(node: Expr, value: Expr, name: str, first: Expr, draft: Draft) -> Draft:
    """Assume node = value. The sum obeys the value's recurrence, since the terms then telescope (Wilf, Zeilberger)."""
    scope, n = draft.scope, var(name)
    degrees = [scope.form(part.args[0]) for part in nodes(value) if part.op == "He" and name in part.free]
    # Two neighbours are carried for a Hermite polynomial: those that the normal form can relate to the next.
    shifts = (0,) if not degrees else (0, -1) if degrees[0].get((), 0) > 0 else (1, 0)
    order, start, (newest, *older) = len(shifts), sub(first, num(shifts[-1])), (add(n, num(j)) for j in shifts)
    gaps = [put(sub(node, value), name, at) for at in (newest, *older)]
    equations = tuple(compare(gap, "=", ZERO) for gap in gaps)
    statement = Expr("and", equations) if order > 1 else equations[0]

    def step(case: Draft) -> Draft:
        if case.goal.expr.op not in STATEMENTS:
            return case
        if (statement, GT) not in case.scope.hypotheses:
            return case.then("fix", ())
        return without_statements(case.then("instance", statement, ())).then("fix", ())

    def advance(case: Draft) -> Draft:
        later = case.scope.form(put(gaps[0], name, add(n, ONE)))
        if case.goal.signs != EQ or case.scope.form(case.goal.expr) != later:
            return case
        facts = case.scope.hypotheses[-order:]
        for fact, multiple in zip(facts, _coefficients(case.scope, put(value, name, newest), name, order)):
            case = less_multiple(case, fact, multiple, ANY)
        return _telescope(finite_sums(case.scope.form(case.goal.expr)), case)

    def induct(side: Draft) -> Draft:
        return side.then("induction", name, start, None).everywhere(step).everywhere(advance)

    if shifts[-1]:
        draft = draft.then("cases", sub(n, first), (LE, GT))
    return without_statements(draft.then("have", statement, GT, side=induct).then("instance", statement, ()))


def recurrence(attempt: Attempt) -> Iterator[Move]:
    """An identity between a sum and a closed form, in an integer that moves both its range and its terms."""
    weights = finite_sums(attempt.form)
    for node in weights if len(weights) == 1 and attempt.signs == EQ else ():
        if (line := linear_in(attempt.form, node)) is None:
            continue
        value = normal.factored_expr(attempt.scope, line.root(attempt.scope))
        for name in sorted(node.args[0].free & node.args[2].free):
            for first in ends(attempt.scope, name)[0] if is_integer(attempt.scope.kinds[name]) else ():
                yield from attempt.offer(partial(by_recurrence, node, value, name, first.at), 0.2)
