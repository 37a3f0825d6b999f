"""A bound on an inverse function, erfcinv or Lambert's W, is a bound on the function that it inverts."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.polynomial import write
from verify.kernel.algebra.signs import ANY, GE, GT, LT
from verify.kernel.term.core import add, ln, sub
from verify.kernel.term.expr import Expr
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import divided
from verify.search.engine.shapes import atoms, likely_signs, linear_in, normalised


def _comparisons(attempt: Attempt, op: str) -> Iterator[tuple[Expr, Expr, Expr]]:
    """(c, a, b), where the goal is |c| (a - b), and a or b is a value of the function."""
    for base in atoms(attempt.form):
        if base.op == op and (line := linear_in(attempt.form, base)):
            bound, slope = write(line.root(attempt.scope)), write(line.slope)
            if (sign := likely_signs(attempt.scope, slope)) in (LT, GT):
                yield (slope, base, bound) if sign == GT else (slope, bound, base)


def erfc(attempt: Attempt) -> Iterator[Move]:
    for slope, larger, smaller in _comparisons(attempt, "erfcinv"):
        yield Move(divided(attempt.draft, slope).then("increasing", "erfc", larger, smaller))


def lambert(attempt: Attempt) -> Iterator[Move]:
    for slope, larger, smaller in _comparisons(attempt, "LambertW"):
        if not any(attempt.samples.refutes(side, GT) for side in (larger, smaller) if side.op != "LambertW"):
            yield from attempt.offer(partial(_invert, slope, larger, smaller), 0.1)


def _invert(slope: Expr, larger: Expr, smaller: Expr, draft: Draft) -> Draft:
    """u + ln(u) increases, and at u = W(x) it is ln(x). Were the goal false, the logarithms would be reversed too."""
    allowed, logs = draft.goal.signs, (ln(smaller), ln(larger))
    images = normalised(draft.scope, sub(add(larger, logs[1]), add(smaller, logs[0])))
    draft = divided(draft, slope).then("have", images, allowed)
    draft = draft.then("cases", sub(larger, smaller), (allowed, ANY ^ allowed))
    draft = draft.then("have", sub(*logs), GE, side=lambda side: side.then("increasing", "exp", *logs))
    return draft.then("sum", ((images, allowed), (sub(*logs), GE)), GE)
