"""Takes a monotone function off both sides, or hides what is inside it, before anything is multiplied out."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations

from verify.kernel.algebra.polynomial import monomial_expr
from verify.kernel.algebra.signs import EQ, GE, GT, LE, LT, NE, within
from verify.kernel.proof import Rejected
from verify.kernel.term.core import ln, mul, neg, sub
from verify.kernel.term.expr import ONE, TWO, ZERO, Expr, num
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import evidently, exponentiated, generalise
from verify.search.engine.shapes import likely_signs, nice, outer_nodes, vast_powers, written_terms
from verify.search.sampling.samples import samples

MAX_NAMED = 4


def _gap(a: Expr, b: Expr) -> Expr:
    """Doubled, so that a sum stays a subtree and can be named."""
    return sub(mul(TWO, a), mul(TWO, b))


def _named(parts: Sequence[Expr], draft: Draft) -> Draft:
    """Variables stand for the parts. All that is kept is how they compare with each other and with a few numbers."""
    from verify.search.strategies.linear import Effort, from_hypotheses

    drawn, prove = samples(draft.scope), partial(from_hypotheses, effort=Effort.QUICK)
    edges = [nice(draft.scope.range_of(part).ends[side]) for part in parts for side in (0, 1)]
    marks = dict.fromkeys((*parts, ONE, ZERO, *(edge for edge in edges if edge is not None)))
    for a, b in combinations(marks, 2):
        for sign in (GT, LT, GE, LE) if a.free else ():
            with suppress(Rejected):
                if not drawn.refutes(_gap(a, b), sign):
                    draft = draft.then("have", _gap(a, b), sign, side=prove)
                    break
    for part in parts:
        draft = draft if part.op == "var" else generalise(draft, part)
    return draft


def name_bases(attempt: Attempt) -> Iterator[Move]:
    if vast_powers(attempt.expr):
        powers = [node for node in reversed(outer_nodes(attempt.expr)) if node.op == "pow" and node.args[0].free]
        bases = list(dict.fromkeys(node.args[0] for node in powers))
        yield from attempt.offer(partial(_named, bases[:MAX_NAMED]), 0)


def _leaving(inner: Expr, draft: Draft) -> Draft:
    """Go on with the goal, written as `inner`."""
    return draft.then("sum", ((inner, draft.goal.signs),), EQ)


def _peeled(a: Expr, b: Expr, draft: Draft) -> Draft:
    """The goal is a - b, which are one function of arguments that differ in one place."""
    scope, (u, v) = draft.scope, next(pair for pair in zip(a.args, b.args) if pair[0] is not pair[1])
    if a.op in ("ln", "exp"):
        return _leaving(sub(u, v), draft.then("increasing", "exp" if a.op == "ln" else "ln", a, b))
    if a.op == "pow" and a.args[0] is b.args[0]:
        return draft.then("increasing", "ln", a, b)
    if a.op == "pow" and all(within(likely_signs(scope, base), GE) for base in (u, v)):
        exponent = a.args[1]
        if within(likely_signs(scope, exponent), GE):
            return draft.then("powers", u, v, exponent)
        return _leaving(mul(neg(exponent), sub(ln(v), ln(u))), draft.then("increasing", "ln", a, b))
    if "var" == u.op == v.op or (order := likely_signs(scope, sub(u, v))) & NE == NE or len(a.free | b.free) < 2:
        raise Rejected("naming the arguments would not help")
    return _named([part for part in (u, v) if part.free], draft.then("have", _gap(u, v), order))


def peel(attempt: Attempt) -> Iterator[Move]:
    terms = sorted(written_terms(attempt.expr).items(), key=lambda term: -term[1])
    if len(terms) == 2 and terms[0][1] == -terms[1][1] and attempt.expr not in attempt.notes.images:
        (a, weight), (b, _) = terms
        differences = sum(u is not v for u, v in zip(a.args, b.args))
        if a.op == b.op not in ("add", "mul", "var") and a.data is None is b.data and differences == 1:
            yield from attempt.offer(lambda draft: _peeled(a, b, draft.then("scale", num(1 / weight), GT)), 0)


def lone_logarithm(attempt: Attempt) -> Iterator[Move]:
    """ln(u) >= v may be plain to see as u >= exp(v)."""
    logarithms = [m for m in attempt.form if monomial_expr(m).op == "ln" and monomial_expr(m).free]
    if len(logarithms) == 1 and any(node.op == "exp" for node in outer_nodes(monomial_expr(logarithms[0]))):
        draft = evidently(exponentiated(attempt.draft, num(1 / abs(attempt.form[logarithms[0]]))))
        if draft.last is None:
            yield Move(draft)
