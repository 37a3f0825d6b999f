"""Changes of variable."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from math import lcm

from verify.kernel.algebra.polynomial import atom, constant, minus, monomial_expr, read
from verify.kernel.algebra.signs import GE, GT
from verify.kernel.term.core import add, div, exp, ln, mul, power, put, sub
from verify.kernel.term.expr import HALF, ONE, TWO, Expr, Kind, apply, num, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import change_variable, new_name
from verify.search.engine.shapes import atoms, ends, subterms


def _changed(name: str, stem: str, meaning: Expr, inverse: Expr, draft: Draft, kind: Kind = "real") -> Draft:
    """`inverse` is written in the old variable's name, which stands for the new one there."""
    new = new_name(draft, stem)
    return change_variable(draft, name, new, meaning, put(inverse, name, var(new)), kind)


def _users(attempt: Attempt, x: Expr) -> list[Expr]:
    return [node for node in subterms(attempt.expr) if x in node.args]


def logarithm(attempt: Attempt) -> Iterator[Move]:
    """A variable that occurs under ln, and otherwise only in powers, gives way to its logarithm."""
    scope = attempt.scope
    for x in map(var, attempt.names):
        if ln(x) in (users := _users(attempt, x)) and scope.has(atom(x), GT):
            is_vast = not abs(scope.range_of(ln(x))).hi <= 20
            is_nested = any(node.op in ("ln", "pow") for node in _users(attempt, ln(x)))
            is_tied = any(x.free < h.expr.free and ln(x) not in subterms(h.expr) for h in scope.hypotheses)
            cost = 0.6 if is_tied else 0.0 if len(users) == 1 else 0.3 if is_vast and is_nested else 1.2
            yield from attempt.offer(partial(_changed, x.data, "L", ln(x), exp(x)), cost)


def _substitutions(attempt: Attempt, name: str) -> Iterator[tuple[Expr, Expr, float]]:
    """A function of the variable, its inverse, and the cost."""
    scope, x, users = attempt.scope, var(name), _users(attempt, var(name))
    degree = lcm(*(int(node.args[1].data.q) for node in users if node.op == "pow" and node.args[1].op == "num"))
    if 1 < degree <= 6 and scope.has(atom(x), GE):
        yield power(x, num(1, degree)), power(x, num(degree)), 0.6
    if any(node.op in ("sin", "cos") for node in _users(attempt, mul(HALF, x))):
        yield mul(HALF, x), mul(TWO, x), 0.6
    if apply("LambertW", x) in users:
        yield apply("LambertW", x), mul(x, exp(x)), 0.6
    if users == [exp(x)]:
        yield exp(x), ln(x), 0.6
    if not scope.range_of(x).is_bounded() and scope.range_of(x).lo > 0:
        yield div(ONE, x), div(ONE, x), 1.0
    earlier = map(var, attempt.names[: attempt.names.index(name)])
    yield from ((div(x, other), mul(x, other), 1.0) for other in earlier if scope.has(atom(other), GT))
    yield from ((sub(x, end.at), add(x, end.at), 1.0) for end in ends(scope, name)[0] if end.at.free)


def others(attempt: Attempt) -> Iterator[Move]:
    """Roots, reciprocals, exponentials, ratios and distances from an end, as new variables."""
    for name in attempt.names:
        for meaning, inverse, cost in _substitutions(attempt, name):
            yield from attempt.offer(partial(_changed, name, "t", meaning, inverse), cost)


def difference(attempt: Attempt) -> Iterator[Move]:
    """With (n - k)! and a power of n - k in the goal, induction on k may hold n - k still."""
    scope = attempt.scope
    bases = atoms(attempt.form) if len(attempt.names) > 1 else []
    moving = [(base.op, minus(form, constant(form.get((), 0)))) for base in bases for form in map(read, base.args[:1])]
    for op, gap in moving:
        terms = {int(c): monomial_expr(monomial) for monomial, c in gap.items() if abs(c) == 1}
        is_plain = len(gap) == len(terms) == 2 and all(term.op == "var" for term in terms.values())
        if op == "loggamma" and is_plain and ("ln", gap) in moving and scope.is_whole(gap):
            n, k = terms[1], terms[-1]
            yield from attempt.offer(partial(_changed, n.data, "m", sub(n, k), add(n, k), kind="integer"), 0.1)


def roots(attempt: Attempt) -> Iterator[Move]:
    """Where there is nothing but many powers of the variables, their roots become the variables."""
    powers = [(base, count) for monomial in attempt.form for base, count in monomial if base.free]
    orders = {n: lcm(*(count.denominator for base, count in powers if base.data == n)) for n in attempt.names}

    def build(draft: Draft) -> Draft:
        for name, order in (pair for pair in orders.items() if pair[1] > 1):
            draft = _changed(name, "r", power(var(name), num(1, order)), power(var(name), num(order)), draft)
        return draft

    if len(attempt.form) > 4 and all(base.op == "var" for base, _ in powers) and max(orders.values()) > 1:
        yield from attempt.offer(build, 0.05)
