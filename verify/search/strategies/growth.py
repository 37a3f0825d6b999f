"""Factorials and other things that grow with an integer: Stirling's series, and induction."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.polynomial import constant, minus, monomial_expr, read, write
from verify.kernel.algebra.signs import GE, GT, LE, within
from verify.kernel.proof import Rejected
from verify.kernel.rules.analysis import stirling_remainder
from verify.kernel.term.core import add, mul, sub
from verify.kernel.term.expr import BINDERS, Expr, is_integer, nodes, num, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move, size
from verify.search.engine.scripts import change_variable, less_multiple, new_name, within_case
from verify.search.engine.shapes import atoms, ends, likely_signs, linear_in, nice, outer_nodes, subterms
from verify.search.sampling.samples import samples

_GAMMAS = ("loggamma", "polygamma")


def _bound_one(draft: Draft, base: Expr, terms: int, shift: int) -> Draft:
    """Replace one loggamma or polygamma by its series, cut off on the safe side."""
    scope = draft.scope
    parts = linear_in(scope.form(draft.goal.expr), base)
    if parts is None:
        raise Rejected("the goal is not linear in it")
    weight, order = write(parts.slope), 0 if base.op == "loggamma" else int(base.args[0].data.p) + 1
    sign = likely_signs(scope, weight)
    if not (within(sign, GE) or within(sign, LE)):
        raise Rejected("its weight has no one sign")
    terms += (terms + order + within(sign, LE)) % 2
    places = [at for n in (shift, shift - 1, shift + 1) if scope.has(scope.form(at := add(base.args[-1], num(n))), GT)]
    if not places:
        raise Rejected("the argument is not known to be positive")
    at = min(places, key=lambda at: _logarithms(draft, mul(weight, stirling_remainder(at, terms, order))))
    draft = draft.then("stirling", at, terms, order)
    return less_multiple(draft, draft.scope.hypotheses[-1], weight, sign)


def _logarithms(draft: Draft, removed: Expr) -> tuple[int, int]:
    form = draft.scope.form(sub(draft.goal.expr, removed))
    return sum(base.op == "ln" and bool(base.free) for base in atoms(form)), len(form)


def _bound_all(bases: list[Expr], terms: int, shift: int, draft: Draft) -> Draft:
    for base in bases:
        draft = _bound_one(draft, base, terms, shift)
    return draft


def _holds(draft: Draft) -> bool:
    return not samples(draft.scope).refutes(draft.goal.expr, draft.goal.signs)


def stirling(attempt: Attempt) -> Iterator[Move]:
    """Bound every gamma function by Stirling's series: everywhere, or in one variable far enough out."""
    scope = attempt.scope
    bases = [b for b in atoms(attempt.form) if b.free and b.op in _GAMMAS and not any(n.free for n in b.args[:-1])]
    growing = [base for base in bases if not scope.range_of(base.args[-1]).is_bounded()]
    if not growing or attempt.depth < 0.2:
        return
    offered = 0
    for terms, shift in ((0, 0), (1, 0), (2, 0), (1, 2), (3, 0), (3, 4), (5, 0)):
        for move in attempt.offer(partial(_bound_all, growing, terms, shift), 0.2 + 0.6 * offered):
            if _holds(move.draft):
                offered += 1
                yield move
            elif len(attempt.names) == 1 and not shift and (cut := _last_failure(attempt, move.draft)) is not None:
                offered += 1
                yield from attempt.offer(
                    lambda draft: _bound_all(growing, terms, 0, within_case(draft, cut, GE)),
                    move.cost,
                )
        if 0.2 + 0.6 * offered > attempt.depth:
            return


def _last_failure(attempt: Attempt, bounded: Draft) -> Expr | None:
    """x - c for a moderate c beyond which the bounded goal looks true."""
    name = attempt.names[0]
    pairs = zip(attempt.samples.columns[name], attempt.samples.values(bounded.goal.expr))
    last = max((x.mid() for x, value in pairs if value < 0), default=None)
    cut = nice(2 * abs(last) + 1) if last is not None and last < 1e4 else None
    return None if cut is None else sub(Expr("var", (), name), cut)


def difference(attempt: Attempt) -> Iterator[Move]:
    """With (n - k)! and a power of n - k in the goal, induction on k may hold n - k still."""
    scope = attempt.scope
    bases = atoms(attempt.form) if len(attempt.names) > 1 else []
    moving = [(base.op, minus(form, constant(form.get((), 0)))) for base in bases for form in map(read, base.args[:1])]
    for op, gap in moving:
        terms = {int(c): monomial_expr(monomial) for monomial, c in gap.items() if abs(c) == 1}
        is_plain = len(gap) == len(terms) == 2 and all(term.op == "var" for term in terms.values())
        if op == "loggamma" and is_plain and ("ln", gap) in moving and scope.is_whole(gap):
            yield from attempt.offer(partial(_by_difference, terms[1], terms[-1]), 0.1)


def _by_difference(n: Expr, k: Expr, draft: Draft) -> Draft:
    name = new_name(draft, "m")
    return change_variable(draft, n.data, name, sub(n, k), add(var(name), k), "integer")


def induction(attempt: Attempt) -> Iterator[Move]:
    """On an integer that counts terms, factors or a power."""
    scope = attempt.scope
    for name in attempt.names:
        counted = [
            node
            for node in subterms(attempt.expr)
            if name in node.free and node.op in (*_GAMMAS, *BINDERS, "exp", "pow", "He")
        ]
        counted = [node for node in counted if node.op != "pow" or name in node.args[1].free]
        if not is_integer(scope.kinds[name]) or not counted:
            continue
        cost = 0.3 if any(node.op in (*_GAMMAS, *BINDERS, "He") for node in counted) else 0.8
        lower, upper = ends(scope, name)
        for first in lower:
            yield from attempt.offer(partial(_induct, name, first.at, upper[0].at if upper else None), cost)


def _induct(name: str, first: Expr, last: Expr | None, draft: Draft) -> Draft:
    """The step is left as the difference of neighbours where no sum is involved, so it needs no hypothesis."""
    if any(
        name in h.expr.free and size(h.expr) > 12 and h.expr.op != "var" and _is_inductive(h.expr, draft)
        for h in draft.scope.hypotheses
    ):
        raise Rejected("already within an induction")
    draft = draft.then("induction", name, first, last)
    for node in outer_nodes(draft.goal.expr):
        # The hypotheses on the variable are gone, and the recurrence of a gamma function needs this one.
        if node.op == "loggamma" and not shown(draft.scope, node.args[0], GT):
            draft = draft.then("have", node.args[0], GT)
    return draft


def _is_inductive(hypothesis: Expr, draft: Draft) -> bool:
    return any(node.op in (*_GAMMAS, *BINDERS, "exp") for node in nodes(hypothesis))
