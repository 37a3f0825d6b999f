"""The goal as written: a shared part becomes a variable, or ln, exp and powers give way to their tangent bounds."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from verify.kernel.algebra.context import Hypothesis
from verify.kernel.algebra.equality import vanishes
from verify.kernel.algebra.signs import EQ, GE, LT, NE
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import add, div, exp, ln, mul, neg, power, sqrt, sub
from verify.kernel.term.expr import ONE, TWO, Expr, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move, size
from verify.search.engine.scripts import generalise, new_name, only
from verify.search.engine.shapes import is_opaque, likely_signs, outer_nodes, written_weight

MAX_SIZE = 150
# Upper bounds on ln(u), each touching it at 1.
_ABOVE_LN: tuple[Callable[[Expr], Expr], ...] = (lambda u: sub(u, ONE), lambda u: mul(TWO, sub(sqrt(u), ONE)))


class _Bound(NamedTuple):
    """The goal holds `weight` times gap(*arguments), both not negative."""

    weight: Expr
    gap: Callable[..., Expr]
    arguments: tuple[Expr, ...]

    @property
    def term(self) -> Expr:
        return mul(self.weight, self.gap(*self.arguments))


def _applies(attempt: Attempt) -> bool:
    return size(attempt.expr) < MAX_SIZE and not is_opaque(attempt.expr)


def shared_part(attempt: Attempt) -> Iterator[Move]:
    """Several variables that occur only within one subtree become one."""
    hole = var(new_name(attempt.draft, "u"))
    parts = [node for node in outer_nodes(attempt.expr)[:-1] if len(node.free) > 1] if _applies(attempt) else []
    for part in parts:
        rest = replaced(attempt.expr, part, hole)
        if rest.free.isdisjoint(part.free) and sum(hole in node.args for node in outer_nodes(rest)) > 1:
            yield from attempt.offer(partial(generalise, subtree=part), 0.1)
            return


def _weight(attempt: Attempt, node: Expr) -> Expr | None:
    """What the node is multiplied by, if it enters the goal linearly and that looks to have one sign."""
    weight = written_weight(attempt.expr, node, new_name(attempt.draft, "u"))
    if weight is None or any(other.op == node.op != "pow" and other.free for other in outer_nodes(weight)):
        return None
    return None if attempt.samples.signs(weight) & NE == NE else weight


def _gap(op: str, above_ln: Callable[[Expr], Expr], is_upper: bool, u: Expr, n: Expr = ONE) -> Expr:
    """The distance between ln(u), exp(u) or u^n and its upper or lower bound."""
    if op == "exp":
        return sub(exp(u), add(ONE, u))
    logarithm = above_ln(u) if is_upper else neg(above_ln(div(ONE, u)))
    value, bound = (ln(u), logarithm) if op == "ln" else (power(u, n), exp(mul(n, logarithm)))
    return sub(bound, value) if is_upper else sub(value, bound)


def _bounds(attempt: Attempt, above_ln: Callable[[Expr], Expr], op: str) -> Iterator[_Bound]:
    for node in outer_nodes(attempt.expr):
        is_hard = len(attempt.names) > 1 or size(node) > 15
        if node.op == op and all(part.free for part in node.args) and is_hard:
            if (weight := _weight(attempt, node)) is None:
                continue
            is_upper = bool(attempt.samples.signs(weight) & LT)
            if not (is_upper and op == "exp"):
                yield _Bound(neg(weight) if is_upper else weight, partial(_gap, op, above_ln, is_upper), node.args)


def _in_general(bound: _Bound, draft: Draft) -> Draft:
    """Prove the gap's sign for variables in place of the arguments, of which only the signs are kept."""
    names = []
    for part in bound.arguments:
        draft = draft.then("name", name := new_name(draft, "u"), "real", part)
        names.append(name)

    def undo(later: Draft) -> Draft:
        for name, part in reversed(list(zip(names, bound.arguments))):
            later = later.then("substitute", name, part)
        return later

    signs = []
    for name, part in zip(names, bound.arguments):
        if (sign := likely_signs(draft.scope, part)) & NE != NE:
            draft = draft.then("have", var(name), sign, side=undo)
            signs.append(Hypothesis(var(name), sign))
    general = bound.gap(*map(var, names))
    return undo(draft.then("sum", ((general, GE),), EQ, side=lambda side: only(side, signs)))


def below_tangent(u: Expr, draft: Draft) -> Draft:
    """The goal is u - 1 - ln(u) >= 0."""
    return _in_general(_Bound(ONE, partial(_gap, "ln", _ABOVE_LN[0], True), (u,)), draft)


def _less_gaps(bounds: list[_Bound], draft: Draft) -> Draft:
    stated = len(draft.scope.hypotheses)
    for bound in bounds:
        draft = draft.then("have", bound.gap(*bound.arguments), GE, side=partial(_in_general, bound))
    draft = draft.then("sum", tuple((bound.term, GE) for bound in bounds), draft.goal.signs)
    return only(draft, draft.scope.hypotheses[:stated])


def tangents(attempt: Attempt) -> Iterator[Move]:
    if not _applies(attempt):
        return
    line, root = _ABOVE_LN
    for above_ln, op in ((line, "pow"), (line, "ln"), (root, "ln"), (line, "exp")):
        bounds = list(_bounds(attempt, above_ln, op))
        rest = sub(attempt.expr, add(*(bound.term for bound in bounds)))
        if bounds and not attempt.samples.refutes(rest, GE):
            # A goal that is just the bound is worth trying first. Otherwise the bound seldom makes it simpler.
            is_all = not attempt.samples.signs(rest) & NE and vanishes(attempt.scope, rest)
            yield from attempt.offer(partial(_less_gaps, bounds), 0.4 if is_all else 1.1)
