"""Factorials and other things that grow with an integer: Stirling's series, and induction."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.polynomial import write
from verify.kernel.algebra.signs import GE, GT, LE, NE, within
from verify.kernel.proof import Rejected, insist
from verify.kernel.rules.analysis import MAX_STIRLING_TERMS, stirling_remainder
from verify.kernel.term.core import add, mul, sub
from verify.kernel.term.expr import BINDERS, Expr, is_integer, num, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move, size
from verify.search.engine.scripts import less_multiple, within_case
from verify.search.engine.shapes import atoms, ends, likely_signs, linear_in, nice, outer_nodes, subterms
from verify.search.sampling.samples import samples

_GAMMAS = ("loggamma", "polygamma")
_COUNTING = (*_GAMMAS, *BINDERS, "He")


def _bound_one(draft: Draft, base: Expr, terms: int, shift: int) -> Draft:
    """Replace one loggamma or polygamma by its series, cut off on the safe side."""
    scope = draft.scope
    parts = linear_in(scope.form(draft.goal.expr), base)
    if parts is None:
        raise Rejected("the goal is not linear in it")
    is_low = base.op == "loggamma" or (base.args[0].op == "num" and base.args[0].data < MAX_STIRLING_TERMS)
    insist(is_low, "the kernel has no series for this derivative")
    weight, order = write(parts.slope), 0 if base.op == "loggamma" else int(base.args[0].data.p) + 1
    sign = likely_signs(scope, weight)
    insist(sign & NE != NE, "its weight has no one sign")
    terms += (terms + order + within(sign, LE)) % 2
    places = [at for n in (shift, shift - 1, shift + 1) if scope.has(scope.form(at := add(base.args[-1], num(n))), GT)]
    insist(bool(places), "the argument is not known to be positive")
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


def stirling(attempt: Attempt) -> Iterator[Move]:
    """Bound every gamma function by Stirling's series: everywhere, or in one variable far enough out."""
    scope = attempt.scope
    bases = [b for b in atoms(attempt.form) if b.free and b.op in _GAMMAS and not any(n.free for n in b.args[:-1])]
    growing = [base for base in bases if not scope.range_of(base.args[-1]).is_bounded()]
    if not growing:
        return
    offered = 0
    for terms, shift in ((0, 0), (1, 0), (2, 0), (1, 2), (3, 0), (3, 4), (5, 0)):
        for move in attempt.offer(partial(_bound_all, growing, terms, shift), 0.2 + 0.6 * offered):
            if not samples(move.draft.scope).refutes(move.draft.goal.expr, move.draft.goal.signs):
                offered += 1
                yield move
            elif len(attempt.names) == 1 and not shift and (cut := _last_failure(attempt, move.draft)) is not None:
                offered += 1
                yield from attempt.offer(lambda d: _bound_all(growing, terms, 0, within_case(d, cut, GE)), move.cost)
        if 0.2 + 0.6 * offered > attempt.depth:
            return


def _last_failure(attempt: Attempt, bounded: Draft) -> Expr | None:
    """x - c for a moderate c beyond which the bounded goal looks true."""
    name = attempt.names[0]
    pairs = zip(attempt.samples.columns[name], attempt.samples.values(bounded.goal.expr))
    last = max((x.mid() for x, value in pairs if value < 0), default=None)
    cut = nice(2 * abs(last) + 1) if last is not None and last < 1e4 else None
    return None if cut is None else sub(var(name), cut)


def induction(attempt: Attempt) -> Iterator[Move]:
    """On an integer that counts terms, factors or a power."""
    scope = attempt.scope
    for name in attempt.names:
        powers = [node for node in subterms(attempt.expr) if node.op == "pow" and name in node.args[1].free]
        counted = powers + [n for n in subterms(attempt.expr) if name in n.free and n.op in (*_COUNTING, "exp")]
        if not is_integer(scope.kinds[name]) or not counted:
            continue
        cost = 0.3 if any(node.op in _COUNTING for node in counted) else 0.8
        lower, upper = ends(scope, name)
        for first in lower:
            yield from attempt.offer(partial(_induct, name, first.at, upper[0].at if upper else None), cost)


def _induct(name: str, first: Expr, last: Expr | None, draft: Draft) -> Draft:
    """The step is left as the difference of neighbours where no sum is involved, so it needs no hypothesis."""
    large = (h.expr for h in draft.scope.hypotheses if name in h.expr.free and size(h.expr) > 12)
    ops = {node.op for expr in large for node in subterms(expr)}
    insist(ops.isdisjoint((*_GAMMAS, *BINDERS, "exp")), "already within an induction")
    draft = draft.then("induction", name, first, last)
    for node in outer_nodes(draft.goal.expr):
        # The hypotheses on the variable are gone, and the recurrence of a gamma function needs this one.
        if node.op == "loggamma" and not shown(draft.scope, node.args[0], GT):
            draft = draft.then("have", node.args[0], GT)
    return draft
