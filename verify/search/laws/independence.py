"""The expectation of a product of independent factors is the product of their expectations."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import EQ, GT, NE
from verify.kernel.proof import Rejected
from verify.kernel.rules.chance import random_parts
from verify.kernel.term.core import add, body_at, mul, sub
from verify.kernel.term.expr import Expr, var
from verify.search.engine.binders import inside, with_body
from verify.search.engine.draft import Draft, Move
from verify.search.engine.shapes import factors, normalised
from verify.search.laws.ranges import Change, in_order
from verify.search.laws.rewriting import rewrite, rewrite_all, rewritten
from verify.search.laws.situation import Situation
from verify.search.laws.steps import Known, adding, but_one, equation
from verify.search.laws.terms import symbols, total_of


def _statements(scope: Context) -> list[Expr]:
    return [expr for expr, signs in scope.hypotheses if expr.op == "factorises" and signs == GT]


def _are_apart(scope: Context, statement: Expr, f: Expr, g: Expr, outcome: str) -> bool:
    families = {each.data for each in symbols(statement)}
    try:
        pairs = [
            (both, left, right)
            for around, left in random_parts(scope, f, outcome)
            for both, right in random_parts(around, g, outcome)
        ]
    except Rejected:
        return False
    return all(
        {left.data, right.data} <= families
        and (left.data != right.data or any(shown(both, sub(a, b), NE) for a, b in zip(left.args[:-1], right.args)))
        for both, left, right in pairs
    )


def _of_product(scope: Context, node: Expr) -> Change:
    inner, body, name = inside(scope, node)
    parts = factors(body)
    for statement in _statements(scope) if len(parts) > 1 and all(name in part.free for part in parts) else ():
        own = [parts[0]]
        for _ in parts:
            own += [p for p in parts if p not in own and not _are_apart(inner, statement, mul(*own), p, name)]
        if rest := [part for part in parts if part not in own]:
            first, second = (with_body(node, mul(*each), name) for each in (own, rest))
            return mul(first, second), lambda draft: draft.then("independent", statement, first, second, name)
    return None


def _off_diagonal(scope: Context, node: Expr) -> Change:
    """In a sum over j of E f(j) g(i), every term factorises but the one with j = i."""
    inner, body, name = inside(scope, node)
    low, high = node.args[1:]
    if not any(part.op == "expect" for part in factors(body)):
        return None
    for at in dict.fromkeys(each.args[0] for each in symbols(body) if each.args[1:]):
        if not (at.free <= scope.kinds.keys() and in_order(scope, low, at, high)):
            continue
        apart = rewritten(inner.assume(sub(var(name), at), GT), body, factorised)
        if apart is not body and rewritten(inner, body, factorised) is body:
            gaps = with_body(node, sub(body, apart), name)
            diagonal = equation(
                gaps, body_at(gaps, at), partial(but_one, gaps, at, EQ, terms=partial(rewrite, factorised))
            )
            return add(with_body(node, apart, name), body_at(gaps, at)), partial(adding, [diagonal])
    return None


def factorised(scope: Context, node: Expr) -> Change:
    if node.op == "expect":
        return _of_product(scope, node)
    return _off_diagonal(scope, node) if node.op == "sum" and total_of(node) else None


def factorise(at: Situation) -> Iterator[Move]:
    def build(draft: Draft) -> Draft:
        for hypothesis in at.stated:
            if rewritten(at.scope, plain := normalised(at.scope, hypothesis.expr), factorised) is not plain:
                draft = Known(plain, hypothesis.signs).assumed(draft)
        return rewrite_all(factorised, draft)

    if _statements(at.scope) and rewritten(at.scope, at.expr, factorised) is not at.expr:
        yield from at.step("By independence, the expectation of a product is the product of the expectations", build)


def exists(at: Situation, node: Expr) -> Iterator[Move]:
    """The rule that factorises an expectation shows that it exists."""
    if found := _of_product(at.scope, node):
        name = unused_name(at.scope, "ω")
        draft = found[1](at.draft)
        joint = next(h.expr.args[0] for h in reversed(draft.scope.hypotheses) if h.expr.op == "finite")
        yield Move(draft.then("dominated", joint, name, None))
