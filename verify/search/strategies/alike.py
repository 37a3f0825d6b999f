"""Two sides that are written alike are compared where they differ, before the normal form mixes them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from verify.kernel.algebra.signs import EQ, GE, Signs
from verify.kernel.term.core import add, mul, neg, sub
from verify.kernel.term.expr import Expr, num
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.shapes import factors, written_terms


def _sides(expr: Expr) -> tuple[Sequence[Expr], Sequence[Expr]] | None:
    """The factors of a and of b, if the expression is a - b."""
    terms = expr.args if expr.op == "add" else ()
    taken = [term for term in terms if term.op == "mul" and term.args[0].op == "num" and term.args[0].data < 0]
    if len(terms) != 2 or len(taken) != 1:
        return None
    added = terms[1] if terms[0] is taken[0] else terms[0]
    return factors(added), factors(neg(taken[0]))


def _is_rigid(factor: Expr) -> bool:
    """A sum, or a power that expanding would scatter."""
    return factor.op == "sum" or (factor.op == "pow" and bool(factor.args[1].free and factor.args[0].free))


def _outline(expr: Expr) -> tuple[object, ...] | None:
    """The outermost function, if it has more than a variable inside it."""
    if expr.op in ("add", "mul") or not expr.free or not expr.args or not expr.args[0].args:
        return None
    return expr.op, *expr.args[1:]


def _pairs(attempt: Attempt, ours: Sequence[Expr], theirs: Sequence[Expr]) -> list[tuple[Expr, Expr]] | None:
    """The two products factor against factor: equal ones, then powers with one exponent and sums, then all the rest."""
    pairs, left, right = [], list(ours), list(theirs)

    def same_kind(a: Expr, b: Expr) -> bool:
        if _is_rigid(a):
            return a.op == b.op and not attempt.scope.form(sub(a.args[-1], b.args[-1]))
        return len(attempt.names) > 1 and _outline(a) is not None and _outline(a) == _outline(b)

    for matches in (lambda a, b: a is b, same_kind):
        for a in list(left):
            if (b := next((b for b in right if matches(a, b)), None)) is not None:
                pairs.append((a, b))
                left.remove(a)
                right.remove(b)
    if not any(_is_rigid(a) or (a is not b and _outline(a)) for a, b in pairs):
        return None
    return [*pairs, (mul(*left), mul(*right))] if attempt.scope.form(sub(mul(*left), mul(*right))) else pairs


def _telescoped(pairs: list[tuple[Expr, Expr]], draft: Draft) -> Draft:
    """a1 a2 - b1 b2 = (a1 - b1) a2 + b1 (a2 - b2), and so on."""
    parts: list[tuple[Expr, Signs]] = []
    for place, (a, b) in enumerate(pairs):
        if a is not b:
            others = (*(b for _, b in pairs[:place]), *(a for a, _ in pairs[place + 1 :]))
            parts.append((mul(*others, sub(a, b)), GE if parts else draft.goal.signs))
    return draft.then("sum", tuple(parts), EQ)


def factor_by_factor(attempt: Attempt) -> Iterator[Move]:
    sides = _sides(attempt.expr)
    pairs = sides and _pairs(attempt, *sides)
    if not pairs:
        return
    if len(pairs) > 1:
        if not any(attempt.samples.refutes(sub(a, b), GE) for a, b in pairs):
            yield from attempt.offer(partial(_telescoped, pairs), 0)
    elif (a := pairs[0][0]).op == "pow" and a.args[1] is not pairs[0][1].args[1]:
        yield from attempt.by_rule("powers", a.args[0], pairs[0][1].args[0], a.args[1], cost=0)


def term_by_term(attempt: Attempt) -> Iterator[Move]:
    """Terms of opposite signs that hold the same functions are compared in pairs, and the others together."""
    groups: dict[frozenset[object], list[Expr]] = {}
    for term, weight in written_terms(attempt.expr).items():
        outlines = filter(None, map(_outline, factors(term)))
        groups.setdefault(frozenset(outlines), []).append(mul(num(weight), term))
    parts = [add(*terms) for outline, terms in groups.items() if outline and len(terms) == 2]
    rest = [term for outline, terms in groups.items() if not outline or len(terms) != 2 for term in terms]
    parts += [add(*rest)] if rest else []
    if len(parts) > 1 and not any(attempt.samples.refutes(part, GE) for part in parts):
        strict = next((part for part in parts if not attempt.samples.touches_zero(part)), parts[0])
        signed = tuple((part, attempt.signs if part is strict else GE) for part in parts)
        yield from attempt.by_rule("sum", signed, EQ, cost=0.05)
