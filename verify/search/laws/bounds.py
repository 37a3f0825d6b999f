"""Classical bounds on an expectation, a product or a logarithm, each from an inequality between numbers."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.polynomial import monomial_expr, write
from verify.kernel.algebra.signs import EQ, GE, GT, LE, within
from verify.kernel.term.core import add, div, ln, mul, neg, power, sub
from verify.kernel.term.expr import HALF, MINUS_ONE, ONE, TWO, ZERO, Expr
from verify.search.engine.binders import inside
from verify.search.engine.shapes import exact, grouped, normalised, outer_nodes, shown_signs
from verify.search.laws.instances import Instances
from verify.search.laws.situation import Situation
from verify.search.laws.steps import Known, totalled
from verify.search.laws.terms import Total, swapped, symbols, unknowns
from verify.search.strategies.tangents import below_tangent


def _of_exponential(scope: Context, body: Expr) -> Iterator[tuple[str, Expr]]:
    """On a bounded range, exp lies below its chord. It lies below a parabola as far as 1."""
    if len(values := symbols(body)) == 1:
        low, high = map(exact, scope.range_of(x := values[0]).ends)
        if low is not None and high is not None and low is not high:
            left, right = (swapped(body, x, end) for end in (low, high))
            chord = div(add(mul(left, sub(high, x)), mul(right, sub(x, low))), sub(high, low))
            yield "convexity, the chord is a bound", chord
    u = normalised(scope, ln(body))
    if within(shown_signs(scope, sub(u, ONE)), LE):
        yield "Taylor's bound", add(ONE, u, mul(HALF if within(shown_signs(scope, u), LE) else ONE, u, u))


def _of_event(scope: Context, body: Expr, outcome: str) -> Iterator[tuple[str, Expr]]:
    """The indicator of y >= t is at most y^2/t^2."""
    gap = scope.form(body.args[0] if body.data[0] == ">" else neg(body.args[0]))
    level = neg(write(grouped(gap, lambda base: outcome in base.free).get((), {})))
    if body.data != "=" and body.args[2:] == (ONE, ZERO) and shown_signs(scope, level) == GT:
        yield "Chebyshev's inequality", power(div(add(write(gap), level), level), TWO)


def of_expectation(at: Situation, node: Expr) -> Iterator[Known]:
    inner, body, name = inside(at.scope, node)
    base = body.args[0] if body.op == "pow" else body
    found = list(_of_exponential(inner, body)) if base.op == "exp" else []
    if body.op == "if" and at.assumed("factorises"):
        found += _of_event(inner, body, name)
    for law, bound in found:
        yield totalled(Total(), name, Known(sub(bound, body), GE)).by(partial(at.words.about, law, body))


def of_product(at: Situation, node: Expr) -> Iterator[Known]:
    """A bound on each factor bounds the product by a power."""
    inner, body, name = inside(at.scope, node)
    for term in Instances(at).about(inner, [body], name):
        for way in (ONE, MINUS_ONE):
            bound = normalised(inner, sub(body, mul(way, term.expr)))
            gap = normalised(at.scope, mul(way, sub(node, power(bound, Total(node.args[1:]).mass))))
            is_uniform = bound.free and name not in bound.free
            if is_uniform and term.signs != EQ and not at.memory.asides and at.scope.form(sub(gap, at.expr)):
                yield Known(gap, GE)


def of_logarithms(at: Situation) -> Iterator[Known]:
    """ln u <= u - 1, for each quotient u of unknowns in the goal whose logarithm is there too."""
    present = set(outer_nodes(at.expr))
    for monomial in at.form:
        u = monomial_expr(tuple(factor for factor in monomial if unknowns(factor[0])))
        if u.op == "mul" and shown_signs(at.scope, u) == GT:
            logarithms = {node for node in outer_nodes(normalised(at.scope, ln(u))) if node.op == "ln"}
            if logarithms and logarithms <= present:
                yield Known(sub(sub(u, ONE), ln(u)), GE, partial(below_tangent, u))
