"""A sum or an integral gives way to one with a plainer term: by closed forms within it, or by a tangent line."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial

from verify.kernel.algebra import normal
from verify.kernel.algebra.asymptotics import limit
from verify.kernel.algebra.context import Context
from verify.kernel.algebra.polynomial import monomial_expr, write
from verify.kernel.algebra.rewriting import index_context
from verify.kernel.algebra.signs import EQ, GE, GT, NE, Signs
from verify.kernel.functions.derivative import derivative
from verify.kernel.proof import Rejected
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import add, div, exp, is_endless, mul, neg, put, sub
from verify.kernel.term.expr import ONE, Expr, fresh_name, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.binders import finite_sums, inside, with_body
from verify.search.engine.draft import Move
from verify.search.engine.shapes import atoms, outer_nodes, written_weight
from verify.search.sampling.samples import samples
from verify.search.strategies.primitives import primitive
from verify.search.strategies.sums import compare_terms

_Rivals = Callable[[Context, Expr, str, Expr], Iterator[Expr]]


def _in_place_of(
    attempt: Attempt, node: Expr, name: str, term: Expr, allowed: Signs, cost: float, factor: Expr = ONE
) -> Iterator[Move]:
    if (weight := written_weight(attempt.expr, node, name)) is not None:
        parts = (weight, node), (neg(mul(weight, factor)), with_body(node, term, name))
        yield from attempt.offer(partial(compare_terms, attempt, parts, allowed), cost)


def _total(scope: Context, node: Expr, name: str, term: Expr, endless: bool = False) -> Expr | None:
    """The closed form of the term over the node's range, or with `endless` on to infinity, if that converges."""
    if (found := primitive(index_context(scope, node, name, closed=False), node.op, term, name)) is None:
        return None
    last = put(found, name, add(node.args[2], ONE) if node.op == "sum" else node.args[2])
    with suppress(Rejected):
        last = limit(scope.declare(name, "real"), found, name, None, -1) if endless else last
    return sub(last, put(found, name, node.args[1]))


def _evaluated(scope: Context, expr: Expr) -> Expr:
    for node in outer_nodes(expr):
        if node.op == "sum" and not is_endless(node):
            inner, term, name = inside(scope, node)
            if (total := _total(scope, node, name, _evaluated(inner, term))) is not None:
                expr = replaced(expr, node, total)
    return expr


def simplify(attempt: Attempt) -> Iterator[Move]:
    """Sums within a term are evaluated. A factor comes out if that rids the term of the upper limit, for induction."""
    for node in finite_sums(attempt.form):
        inner, term, name = inside(attempt.scope, node)
        if (closed := _evaluated(inner, term)) is not term:
            yield from _in_place_of(attempt, node, name, closed, EQ, 0.05)
        elif attempt.signs != EQ and term.free & node.args[2].free:
            factors = normal.factors_of(inner, inner.form(term))[1].items()
            factor = monomial_expr(tuple((base, count) for base, count in factors if name not in base.free))
            rest = write(normal.cancelled(inner, inner.form(div(term, factor))))
            if rest.free.isdisjoint(node.args[2].free):
                yield from _in_place_of(attempt, node, name, rest, EQ, 0.02, factor)


def _tangent_terms(scope: Context, node: Expr, name: str, term: Expr) -> Iterator[Expr]:
    """The tangents of ln at 1, for a product's logarithm; and of a root or ln at its argument's mean (Jensen)."""
    inner, hole = index_context(scope, node, name), fresh_name("u", {name, *scope.kinds})
    parts = [part for part in outer_nodes(term) if name in part.free]
    if any(part.op == "ln" for part in parts) and all(base.op in ("ln", "var") for base in atoms(inner.form(term))):
        yield from (sub(exp(term), ONE), sub(ONE, exp(neg(term))))
    for part in parts:
        u, is_curved = (part.args[0], True) if part.op == "ln" else (part, False)
        while u.op == "pow" and u.args[1].op == "num":
            u, is_curved = u.args[0], is_curved or u.args[1].data.q != 1
        weight = written_weight(term, part, hole) if is_curved else None
        if weight is None or not (weight.free | part.free) - {name}:
            continue
        curve = replaced(part, u, var(hole))
        moment, mass = (_total(scope, node, name, each, node.op == "sum") for each in (mul(weight, u), weight))
        if moment is not None and mass is not None:
            mean = normal.factored_expr(scope, scope.form(div(moment, mass)))
            line = put(add(curve, mul(derivative(curve, hole), sub(u, var(hole)))), hole, mean)
            yield replaced(term, part, line)


def _end_terms(scope: Context, node: Expr, name: str, term: Expr) -> Iterator[Expr]:
    """One part of an integrand that holds a parameter gives way to its value at an end, or to its chord."""
    _, low, high = node.args
    for part in outer_nodes(term) if node.op == "integral" and term.free - {name} else ():
        if name in part.free and part.op in ("exp", "ln", "sin", "cos", "pow"):
            first, last = (put(part, name, end) for end in (low, high))
            chord = add(first, div(mul(sub(last, first), sub(var(name), low)), sub(high, low)))
            yield from (replaced(term, part, bound) for bound in (first, last, chord))


def _bounded(rivals: _Rivals, cost: float, attempt: Attempt) -> Iterator[Move]:
    for node in outer_nodes(attempt.expr):
        if node.op in ("sum", "integral") and node.data.kind in ("integer", "real") and not is_endless(node):
            inner, term, name = inside(attempt.scope, node)
            if (weight := written_weight(attempt.expr, node, name)) is None:
                continue
            for rival in rivals(attempt.scope, node, name, term):
                if samples(inner).signs(mul(weight, sub(term, rival))) & NE == GT:
                    yield from _in_place_of(attempt, node, name, rival, GE, cost)


by_tangent = partial(_bounded, _tangent_terms, 0.15)
by_ends = partial(_bounded, _end_terms, 0.3)
