"""Follows a chain by its lines as they are written."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import combinations

from verify.kernel.algebra.signs import EQ, GE, GT, PLUS, Signs
from verify.kernel.term.core import add, mul, neg, sub
from verify.kernel.term.expr import Expr, nodes, num
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Move
from verify.search.engine.scripts import keeping
from verify.search.engine.shapes import Terms, written_terms


def _shared(rest: Terms, link: Expr) -> int:
    return sum(bool(term.args) and rest.get(term) == weight for term, weight in written_terms(link).items())


def join(attempt: Attempt) -> Iterator[Move]:
    """Two lemmas that meet in a line which nothing else mentions become one."""
    lemmas = attempt.notes.lemma_facts
    links = [h for h in attempt.scope.hypotheses if h.expr in lemmas and h.signs in (EQ, GE, GT)]
    for first, second in combinations(links, 2):
        ours, theirs = written_terms(first.expr), written_terms(second.expr)
        shared = [term for term in ours if term in theirs and term.args]
        if not shared or len({ours[term] / theirs[term] for term in shared}) != 1:
            continue
        ratio = -ours[shared[0]] / theirs[shared[0]]
        mentions = (attempt.expr, *(h.expr for h in links if h not in (first, second)))
        if any(term in nodes(expr) for term in shared for expr in mentions) or (
            ratio < 0 and EQ not in (first.signs, second.signs)
        ):
            continue
        turn = -1 if ratio < 0 and second.signs != EQ else 1
        parts = (mul(num(turn), first.expr), first.signs), (mul(num(turn * ratio), second.expr), second.signs)
        joined = add(
            *(mul(num(weight), term) for term, weight in written_terms(add(*(part for part, _ in parts))).items())
        )
        lemmas.add(joined)
        draft = attempt.draft.then(
            "have", joined, PLUS[first.signs][second.signs], side=lambda d: d.then("sum", parts, EQ)
        )
        yield Move(keeping(draft, lambda kept: kept not in (first, second)))
        return


def follow(attempt: Attempt) -> Iterator[Move]:
    """Take away, one by one, the hypotheses that start where the rest of the goal does, until nothing is left."""
    links: list[tuple[Expr, Signs, Expr]] = []
    for expr, allowed in attempt.scope.hypotheses:
        if allowed in (EQ, GE, GT) and (allowed == EQ or attempt.signs != EQ):
            links += [(turned, allowed, expr) for turned in ((expr, neg(expr)) if allowed == EQ else (expr,))]
    rest, parts = written_terms(attempt.expr), []
    while rest and links:
        link, allowed, source = max(links, key=lambda option: _shared(rest, option[0]))
        if not _shared(rest, link):
            return
        links = [option for option in links if option[2] is not source]
        parts.append((link, allowed))
        rest = written_terms(sub(add(*(mul(num(weight), term) for term, weight in rest.items())), link))
    if not rest:
        yield from attempt.by_rule("sum", tuple(parts), EQ, cost=0)
