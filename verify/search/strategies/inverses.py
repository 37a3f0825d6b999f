"""A bound on Lambert's W is a bound on its inverse."""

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


def lambert(attempt: Attempt) -> Iterator[Move]:
    scope = attempt.scope
    for base in atoms(attempt.form):
        if base.op == "LambertW" and base.free and (line := linear_in(attempt.form, base)):
            bound, slope = write(line.root(scope)), write(line.slope)
            if (sign := likely_signs(scope, slope)) in (LT, GT) and not attempt.samples.refutes(bound, GT):
                yield from attempt.offer(
                    partial(_invert, slope, *((base, bound) if sign == GT else (bound, base))), 0.1
                )


def _invert(slope: Expr, larger: Expr, smaller: Expr, draft: Draft) -> Draft:
    """u + ln(u) increases, and at u = W(x) it is ln(x). Were the goal false, the logarithms would be reversed too."""
    allowed, logs = draft.goal.signs, (ln(smaller), ln(larger))
    images = normalised(draft.scope, sub(add(larger, logs[1]), add(smaller, logs[0])))
    draft = divided(draft, slope).then("have", images, allowed)
    draft = draft.then("cases", sub(larger, smaller), (allowed, ANY ^ allowed))
    draft = draft.then("have", sub(*logs), GE, side=lambda side: side.then("increasing", "exp", *logs))
    return draft.then("sum", ((images, allowed), (sub(*logs), GE)), GE)
