"""For goals in one variable: which end gives trouble, and how far from it a sign stays the same."""

from __future__ import annotations

from flint import arb, ctx

from verify.kernel.algebra.signs import GE, GT, LE, NE, NONE, Signs
from verify.kernel.proof import Rejected
from verify.kernel.ranges.enclose import enclose
from verify.kernel.ranges.interval import Interval
from verify.kernel.term.core import neg, sub
from verify.kernel.term.expr import var
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft
from verify.search.engine.scripts import within_case
from verify.search.engine.shapes import End, ends, nice
from verify.search.sampling.samples import BITS, sign_of


def stuck_at(attempt: Attempt) -> Interval | None:
    box = attempt.notes.stuck.get(attempt.goal)
    return box.get(attempt.names[0]) if box and len(attempt.names) == 1 else None


def troubled_sides(attempt: Attempt) -> list[int]:
    """1 for the lower end and -1 for the upper, first the one nearer to where the cover stuck."""
    stuck, span = stuck_at(attempt), attempt.scope.range_of(var(attempt.names[0]))
    if stuck is None:
        return [-1, 1]
    lo, here, hi = (x.atan() for x in (span.lo, stuck.lo if stuck.lo.is_finite() else stuck.hi, span.hi))
    return [1] if not stuck.lo.is_finite() or (stuck.hi.is_finite() and here - lo < hi - here) else [-1]


def rows_from(attempt: Attempt, side: int) -> list[int]:
    """The samples' rows, from one end inward."""
    column = attempt.samples.columns[attempt.names[0]]
    distinct = {column[row].mid().man_exp(): row for row in range(len(column))}
    return sorted(distinct.values(), key=lambda row: column[row].mid(), reverse=side == -1)


def near_end(attempt: Attempt, side: int, rows: list[int], good: int, draft: Draft) -> Draft:
    """Go on with the part of the range near one end, that the first `good` rows lie in."""
    if good >= len(rows):
        return draft
    name = attempt.names[0]
    column = attempt.samples.columns[name]
    low, high = sorted((column[rows[max(good - 2, 0)]].mid(), column[rows[good - 1]].mid()))
    for bits in (3, 6, 12, 24, 60, 120):
        cut = nice(high, bits)
        with ctx.workprec(BITS):
            if cut is not None and low < enclose(cut, {}).lo:
                return within_case(draft, sub(var(name), cut), LE if side == 1 else GE)
    raise Rejected("no room for a cut")


def steady_run(values: list[arb], rows: list[int]) -> tuple[Signs, int]:
    """The first sign met along the rows, and how many rows pass before the opposite one."""
    first = NONE
    for place, row in enumerate(rows):
        sign = sign_of(values[row]) & NE
        if first and sign and sign != first:
            return first, place
        first = first or sign
    return first, len(rows)


def tightest(draft: Draft, name: str, direction: int) -> End | None:
    """The constant end that the variable leaves in this direction."""
    constant = [end for end in ends(draft.scope, name)[direction == -1] if not end.at.free]
    inward = (lambda at: at) if direction == 1 else neg
    return max(constant, key=lambda end: (draft.scope.range_of(inward(end.at)).lo, end.gap == GT), default=None)
