"""Guesses antiderivatives and closed forms of sums. The kernel checks each guess by differentiating it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from verify.kernel.algebra import normal
from verify.kernel.algebra.context import Context
from verify.kernel.algebra.identities import without_squared_sines
from verify.kernel.algebra.polynomial import Form, minus, monomial_expr, write
from verify.kernel.functions.derivative import derivative
from verify.kernel.proof import Rejected
from verify.kernel.rules.algebra import powers_in
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import add, div, ln, mul, put, sqrt, sub
from verify.kernel.term.expr import ONE, ZERO, Expr, apply, nodes, num, var
from verify.search.engine.shapes import grouped, normalised, quotient

MAX_ROUNDS = 24
# The recurrence of a Hermite polynomial may never end, and makes each round dearer than the last.
MAX_HERMITE_ROUNDS = 8


def _change(op: str, primitive: Expr, name: str) -> Expr:
    if op == "integral":
        return derivative(primitive, name)
    return sub(put(primitive, name, add(var(name), ONE)), primitive)


def _guesses(op: str, term: Expr, name: str) -> Iterator[Expr]:
    """Functions whose change has a multiple of the term as its leading part."""
    x = var(name)
    yield term
    for node in nodes(term):
        if name not in node.free:
            continue
        if node.op == "He":
            yield replaced(term, node, apply("He", sub(node.args[0], ONE), node.args[1]))
        elif node.op in ("sin", "cos"):
            yield replaced(term, node, apply("cos" if node.op == "sin" else "sin", *node.args))
        elif node.op == "pow" and node.args[0].op == "cos" and op == "integral":
            yield mul(term, div(apply("sin", *node.args[0].args), node.args[0]))
        elif node is term and node.op == "ln" and op == "sum":
            yield apply("loggamma", *node.args)
        elif node.op == "exp" and op == "integral":
            yield div(term, derivative(node.args[0], name))
    yield mul(term, x)
    for node in nodes(term):
        if name in node.free and node.op in ("add", "var"):
            yield mul(term, node)
            yield from (ln(node), apply("atan", x)) if op == "integral" else ()
        elif name in node.free and node.op == "ln" and op == "integral":
            yield from (mul(term, node, node.args[0]), ln(node))


def _gaussian(scope: Context, term: Expr, name: str) -> Iterator[Expr]:
    """erfc of the completed square, for exp of a quadratic."""
    slope = normalised(scope, div(derivative(term, name), term))
    bend = normalised(scope, derivative(slope, name))
    if name not in bend.free and bend is not ZERO:
        yield apply("erfc", div(slope, sqrt(mul(num(-2), bend))))


def _weight(monomial: Expr, name: str) -> tuple[float, float, int]:
    degree = sum(count for base, count in powers_in(monomial) if base is var(name))
    waves = sum(count for base, count in powers_in(monomial) if base.op == "cos" and count != 1)
    return float(degree), float(waves), monomial.order


@lru_cache(maxsize=1 << 8)
def primitive(scope: Context, op: str, body: Expr, name: str) -> Expr | None:
    """`scope` holds the variable."""
    try:
        return _peeled(scope, op, body, name)
    except Rejected:
        return None


def by_polygamma(scope: Context, body: Expr, name: str) -> Expr | None:
    """For a summand c/(i + a)^p, since a polygamma function steps by such a power."""
    for base, count in normal.factors_of(scope, scope.form(body))[1].items():
        if name in base.free and count < 0 and count.denominator == 1:
            guess = apply("polygamma", num(-1 - int(count)), base)
            ratio = write(quotient(scope, scope.form(body), scope.form(_change("sum", guess, name))))
            return None if name in ratio.free else mul(ratio, guess)
    return None


def _peeled(scope: Context, op: str, body: Expr, name: str) -> Expr | None:
    """Take away the leading term's primitive until nothing is left."""
    rest, found = scope.form(body), list[Expr]()
    for _ in range(MAX_HERMITE_ROUNDS if any(node.op == "He" for node in nodes(body)) else MAX_ROUNDS):
        rest = normal.cancelled(scope, without_squared_sines(rest))
        if not rest:
            return normalised(scope, add(*found))
        if (step := _leading_step(scope, op, rest, name)) is None:
            return None
        found.append(step)
        rest = minus(rest, scope.form(_change(op, step, name)))
    return None


def _leading_step(scope: Context, op: str, rest: Form, name: str) -> Expr | None:
    """A guess that gives all the rest, or else just the leading term, or else that and lower ones."""
    groups = grouped(rest, lambda base: name in base.free)
    key = max(groups, key=lambda monomial: _weight(monomial_expr(monomial), name))
    term, partial = monomial_expr(key), None
    for guess in (*_guesses(op, term, name), *(_gaussian(scope, term, name) if op == "integral" else ())):
        try:
            change = normal.cancelled(scope, without_squared_sines(scope.form(_change(op, guess, name))))
        except Rejected:
            continue
        for target, weight in ((rest, ONE), (scope.form(term), write(groups[key]))) if change else ():
            if name not in (ratio := write(quotient(scope, target, change))).free:
                return mul(weight, ratio, guess)
        parts = grouped(change, lambda base: name in base.free)
        if partial is None and key in parts and max(parts, key=lambda m: _weight(monomial_expr(m), name)) == key:
            partial = mul(write(quotient(scope, groups[key], parts[key])), guess)
    return partial
