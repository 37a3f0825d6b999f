"""Replaces parts of a goal by equal ones, also under sums, expectations and linear maps."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.polynomial import rational_value
from verify.kernel.algebra.signs import EQ, GE, LE
from verify.kernel.rules.statements import parts_of
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import neg, sub
from verify.kernel.term.expr import BINDERS, ONE, STATEMENTS, Expr
from verify.kernel.term.sorts import is_scalar
from verify.search.engine.binders import inside, with_body
from verify.search.engine.draft import Draft, Script
from verify.search.engine.scripts import without
from verify.search.engine.shapes import normalised
from verify.search.laws.matching import Matcher
from verify.search.laws.ranges import Change
from verify.search.laws.schemas import Schema, filled
from verify.search.laws.steps import Known, adding, equation
from verify.search.laws.terms import symbols

MAX_PASSES = 5
# Gives a term that equals the node, and the opening of the proof that their difference is 0.
Rule = Callable[[Context, Expr], Change]


def _changes(scope: Context, expr: Expr, rule: Rule) -> Iterator[tuple[Expr, Expr, Script]]:
    """The outermost parts that the rule changes, outside binders, with their new values and the proofs."""
    if (is_scalar(expr) and expr.op not in BINDERS) or expr.op in STATEMENTS:
        return
    if (expr.op == "symbol" or expr.op in BINDERS) and (found := rule(scope, expr)):
        yield expr, *found
    elif expr.op in ("sum", "expect", "image", "maximum", "supremum"):
        inner, body, name = inside(scope, expr)
        if (new := _once(inner, body, rule)) is not body:
            node = with_body(expr, new, name)
            yield expr, node, partial(_congruent, expr, node, rule)
    elif expr.op not in BINDERS:
        for argument in expr.args:
            yield from _changes(scope, argument, rule)


def _once(scope: Context, expr: Expr, rule: Rule) -> Expr:
    for old, new, _ in list(_changes(scope, expr, rule)):
        expr = replaced(expr, old, new)
    return expr


def rewritten(scope: Context, expr: Expr, rule: Rule) -> Expr:
    for _ in range(MAX_PASSES):
        expr, old = _once(scope, expr, rule), expr
        if expr is old:
            break
    return expr


def _congruent(old: Expr, new: Expr, rule: Rule, draft: Draft) -> Draft:
    inner, body, name = inside(draft.scope, old)
    terms = partial(_replacing, list(_changes(inner, body, rule)))
    if old.op == "sum":
        return draft.then("termwise", ((ONE, old), (neg(ONE), new)), name, EQ, side=terms)
    if old.op in ("expect", "image"):
        gap = with_body(old, sub(body, _once(inner, body, rule)), name)
        return draft.then("positive", gap, name, EQ, side=terms)
    return draft.then("both", GE, LE)


def _replacing(changes: list[tuple[Expr, Expr, Script]], draft: Draft) -> Draft:
    for old, new, proof in changes:
        if draft.goal.expr is sub(old, new):
            return proof(draft)
        if replaced(draft.goal.expr, old, new) is not draft.goal.expr:
            equation(old, new, proof).planned(draft)
            draft = draft.then("replace", old, new)
    return draft


def rewrite(rule: Rule, draft: Draft, start: Expr | None = None) -> Draft:
    """Apply the rule to the goal, or to the part `start` of it, until nothing changes."""
    expr = draft.goal.expr if start is None else start
    for _ in range(MAX_PASSES):
        if not (changes := list(_changes(draft.scope, expr, rule))):
            break
        draft, expr = _replacing(changes, draft), _once(draft.scope, expr, rule)
    return draft


def restated(scope: Context, known: Known, rule: Rule) -> Known:
    """The fact, rewritten."""
    new = rewritten(scope, known.expr, rule)

    def proof(draft: Draft) -> Draft:
        return rewrite(rule, adding([known], draft), known.expr)

    return known if new is known.expr else Known(new, known.signs, proof)


def rewrite_all(rule: Rule, draft: Draft) -> Draft:
    """Rewrite the hypotheses too."""
    for old in draft.scope.hypotheses:
        new = restated(draft.scope, Known(*old), rule)
        if new.expr is not old.expr and draft.scope.form(new.expr):
            draft = without(new.assumed(draft), old)
    return rewrite(rule, draft)


def definitions(schemas: list[Schema]) -> list[tuple[Schema, Expr, Expr]]:
    """The equations that have on one side, the left if possible, a symbol's value or an image."""
    found = []
    for schema in schemas:
        if schema.body.op == "is" and schema.body.data == "=":
            for left, right in (schema.body.args, schema.body.args[::-1]):
                is_settled = {each.name for each in schema.variables} <= left.free
                if left.op in ("symbol", "image") and is_settled and left not in symbols(right):
                    found.append((schema, left, right))
                    break
    return found


def by_definitions(equations: list[tuple[Schema, Expr, Expr]], scope: Context, node: Expr) -> Change:
    """A recurrence for x(t + 1) is used on x(n + 1), and not on x(n)."""
    for schema, left, right in equations:
        if left.op != node.op or (node.op == "symbol" and left.data != node.data):
            continue
        recurs = any(each.data == node.data for each in symbols(right))
        for values in Matcher(scope, [node]).assignments(schema._replace(body=left), guessing=False):
            if normalised(scope, filled(left, values)) is not normalised(scope, node):
                continue
            if recurs and any(_offset(scope, each) < 0 for each in values.values()):
                continue
            guards = [part for guard in schema.guards for part in parts_of(filled(guard, values))]
            if all(expr.op in STATEMENTS or shown(scope, expr, signs) for expr, signs in guards):
                return filled(right, values), partial(schema.apply, values)
    return None


def _offset(scope: Context, value: Expr) -> int:
    form = scope.form(value)
    return 0 if rational_value(form) is not None else int(form.get((), 0) > 0) - int(form.get((), 0) < 0)
