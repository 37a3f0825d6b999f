"""Sums with no closed form are compared with a telescoping sum, as in the integral test."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.signs import GE, LT
from verify.kernel.term.core import NEGATIVE_INFINITY, add, mul, neg, power, put, sub
from verify.kernel.term.expr import HALF, INFINITY, ONE, ZERO, Expr, num, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.binders import inside, over, with_body
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import less_termwise
from verify.search.engine.shapes import outer_nodes, weight_of
from verify.search.sampling.samples import samples
from verify.search.strategies.primitives import primitive

# How many terms are kept as they are. The rest is then nearer to its integral.
HEADS = (0, 1, 4)


def telescoping(attempt: Attempt) -> Iterator[Move]:
    for node in outer_nodes(attempt.expr):
        if node.op != "sum" or node.args[1] is NEGATIVE_INFINITY or node.data.kind != "integer":
            continue
        if (weight := weight_of(attempt.form, node)) is None:
            continue
        inner, term, name = inside(attempt.scope, node)
        x, offered = var(name), 0
        attempt.notes.budget.spend(500)
        for head, running in _running_totals(inner, term, name, node.args[1]):
            later = samples(inner.assume(sub(x, add(node.args[1], num(head))), GE))
            excess = mul(weight, sub(term, sub(put(running, name, add(x, ONE)), running)))
            if all(value.is_finite() for value in later.values(excess)[:1]) and not later.refutes(excess, GE):
                for move in attempt.offer(partial(_telescope, node, weight, name, running, head), 0.2 + 0.1 * offered):
                    offered += not attempt.samples.refutes(move.draft.goal.expr, GE)
                    yield move


def _running_totals(inner: Context, term: Expr, name: str, low: Expr) -> Iterator[tuple[int, Expr]]:
    """The term's antiderivative, shifted; or with none, the total of a series that halves from the head on."""
    x, integral = var(name), primitive(inner, "integral", term, name)
    for head in HEADS:
        if integral is not None:
            yield from ((head, put(integral, name, sub(x, lag))) for lag in (ONE, ZERO, HALF))
        elif head:
            first = add(low, num(head))
            yield head, mul(num(-2), put(term, name, first), power(HALF, sub(x, first)))


def _telescope(node: Expr, weight: Expr, name: str, running: Expr, head: int, draft: Draft) -> Draft:
    """Past its head, the sum gives way to that of running(i + 1) - running(i)."""
    _, low, high = node.args
    if head:
        last = add(low, num(head - 1))
        if high is not INFINITY and draft.scope.sign(draft.scope.form(sub(high, last))) & LT:
            draft = draft.then("cases", sub(high, last), (LT, GE))
        draft, low = draft.then("divide", node, last), add(low, num(head))
    rest = over(node, low, high)
    rival = with_body(rest, sub(put(running, name, add(var(name), ONE)), running), name)
    parts = (weight, rest), (neg(weight), rival)
    draft = less_termwise(draft, parts, name, GE)
    return draft.then("antiderivative", rival, name, running).then("normalise", False)
