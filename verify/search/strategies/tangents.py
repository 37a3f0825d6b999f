"""Several variables, in the goal as written: a shared part becomes a variable, or ln and exp give way to tangents."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial

from verify.kernel.core import add, div, mul, neg, sqrt, sub
from verify.kernel.derivative import derivative
from verify.kernel.expr import ONE, TWO, Expr, var
from verify.kernel.rules.support import replaced
from verify.kernel.signs import GE, LT, NE

from ..attempt import Attempt
from ..draft import Draft, Move, size
from ..scripts import generalise, new_name
from ..shapes import is_opaque, outer_nodes

MAX_SIZE = 150
# Upper bounds on ln(u), each touching it at 1.
_ABOVE_LN: tuple[Callable[[Expr], Expr], ...] = (lambda u: sub(u, ONE), lambda u: mul(TWO, sub(sqrt(u), ONE)))


def _applies(attempt: Attempt) -> bool:
    return len(attempt.names) > 1 and size(attempt.expr) < MAX_SIZE and not is_opaque(attempt.expr)


def shared_part(attempt: Attempt) -> Iterator[Move]:
    """Several variables that occur only within one subtree become one."""
    hole = var(new_name(attempt.draft, "u"))
    parts = [node for node in outer_nodes(attempt.expr)[:-1] if len(node.free) > 1] if _applies(attempt) else []
    for part in parts:
        rest = replaced(attempt.expr, part, hole)
        if rest.free.isdisjoint(part.free) and sum(hole in node.args for node in outer_nodes(rest)) > 1:
            yield from attempt.offer(partial(generalise, subtree=part), 0.1)
            return


def _gaps(attempt: Attempt, above_ln: Callable[[Expr], Expr], op: str) -> list[tuple[Expr, Expr, Expr]]:
    """For each call that enters the goal linearly: its argument, its weight's size, and its gap from the safe bound."""
    hole, found = new_name(attempt.draft, "u"), []
    for node in outer_nodes(attempt.expr):
        if node.op != op or not node.free:
            continue
        u, weight = node.args[0], derivative(replaced(attempt.expr, node, var(hole)), hole)
        if hole in weight.free or any(other.op == op and other.free for other in outer_nodes(weight)):
            continue
        seen = attempt.samples.signs(weight) & NE
        if seen == NE or (op == "exp" and seen == LT):
            continue
        if op == "exp":
            found.append((u, weight, sub(node, add(ONE, u))))
        elif seen == LT:
            found.append((u, neg(weight), sub(above_ln(u), node)))
        else:
            found.append((u, weight, add(node, above_ln(div(ONE, u)))))
    return found


def _less_gaps(gaps: list[tuple[Expr, Expr, Expr]], draft: Draft) -> Draft:
    stated = len(draft.scope.hypotheses)
    for u, _, gap in gaps:
        draft = draft.then("have", gap, GE, side=partial(generalise, subtree=u) if u.args else None)
    draft = draft.then("sum", tuple((mul(weight, gap), GE) for _, weight, gap in gaps), draft.goal.signs)
    return draft.then("keep", tuple(range(stated)))


def tangents(attempt: Attempt) -> Iterator[Move]:
    if attempt.depth < 0.7 or not _applies(attempt):
        return
    for above_ln, op in (*((bound, "ln") for bound in _ABOVE_LN), (_ABOVE_LN[0], "exp")):
        gaps = _gaps(attempt, above_ln, op)
        rest = sub(attempt.expr, add(*(mul(weight, gap) for _, weight, gap in gaps)))
        if gaps and not attempt.samples.refutes(rest, GE):
            yield from attempt.offer(partial(_less_gaps, gaps), 0.7)
