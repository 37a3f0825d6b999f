"""A formula for a count of multi-indices holds if it obeys Pascal's recurrence: induction in which two sizes move."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.signs import GT
from verify.kernel.term.core import add, put
from verify.kernel.term.expr import ONE, STATEMENTS, ZERO, Expr, Variable, var
from verify.kernel.term.statements import compare, for_all
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import new_name, without_statements
from verify.search.engine.shapes import outer_nodes


def double_induction(attempt: Attempt) -> Iterator[Move]:
    for node in outer_nodes(attempt.expr) if attempt.depth == attempt.notes.full_depth else ():
        is_count = node.op in ("count_indices", "count_support") and all(size.op == "var" for size in node.args[:2])
        if is_count and len(node.free) == 2:
            yield from attempt.offer(partial(_induct, node), 0.1)


def _induct(node: Expr, draft: Draft) -> Draft:
    """The outer induction, on k, carries the claim for all d. The inner one is on d."""
    (k, d), gap, new = node.args[:2], draft.goal.expr, Variable(new_name(draft, "d"), "integer")
    moving = var(new.name)
    statement = for_all(new, [compare(moving, ">=", ZERO)], compare(put(gap, d.data, moving), "=", ZERO))
    count = put(node, d.data, moving)

    def outer(case: Draft) -> Draft:
        if case.goal.expr.op not in STATEMENTS:
            return case
        case = case.then("fix", (new.name,))
        if (statement, GT) not in case.scope.hypotheses:
            return case.then("fact", put(count, k.data, ZERO), 0)
        case = case.then(
            "induction", new.name, ZERO, None, side=lambda base: base.then("fact", put(node, d.data, ZERO), 1)
        )
        earlier = add(moving, ONE) if node.op == "count_indices" else moving
        return case.then("instance", statement, (earlier,)).then("fact", count, 2)

    def prove(side: Draft) -> Draft:
        return side.then("induction", k.data, ZERO, None).everywhere(outer)

    draft = draft.then("have", statement, GT, side=prove).then("instance", statement, (d,))
    return draft.everywhere(without_statements)
