"""One variable. Take few integers one by one, and differentiate towards something simpler."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from flint import arb

from verify.kernel.algebra.signs import GE, GT, LE
from verify.kernel.proof import Rejected
from verify.kernel.ranges.enclose import enclose
from verify.kernel.term.core import add, put, sub
from verify.kernel.term.expr import ONE, is_integer, num, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import divided, off_edge, slide
from verify.search.engine.shapes import complexity, ends, nice
from verify.search.strategies.divisors import Slope, slopes
from verify.search.strategies.near import near_end, rows_from, steady_run, tightest, troubled_sides

MAX_ENUMERATED = 12


def rounding(attempt: Attempt) -> Iterator[Move]:
    """An integer above -1 is not negative."""
    if attempt.signs == GE and attempt.scope.is_whole(attempt.form):
        loosened = add(attempt.expr, ONE)
        if attempt.scope.has(attempt.scope.form(loosened), GT):
            yield Move(attempt.draft.then("have", loosened, GT))


def integers(attempt: Attempt) -> Iterator[Move]:
    """An integer with few values takes them one by one."""
    for name in attempt.names:
        span = attempt.scope.range_of(var(name))
        if is_integer(attempt.scope.kinds[name]) and span.is_bounded() and 0 < span.hi - span.lo < MAX_ENUMERATED:
            cost = 0.0 if len(attempt.names) == 1 else 0.05
            yield Move(attempt.draft.then("cases", sub(var(name), num(span.lo.fmpz())), (LE, GT)), cost)
            return


def halves(attempt: Attempt) -> Iterator[Move]:
    """A range with trouble at both ends is cut in two."""
    if attempt.scope.kinds[name := attempt.names[0]] != "real":
        return
    span = attempt.scope.range_of(var(name))
    for side in (1, -1):
        end = tightest(attempt.draft, name, side)
        if end is not None and enclose(put(attempt.expr, name, end.at), {}).lo > 0:
            return
    finite = [end for end in span.ends if end.is_finite()]
    inward = 1 if span.lo.is_finite() else -1
    middle = sum(finite, arb(0)) / 2 if len(finite) != 1 else finite[0] + inward * (1 + abs(finite[0]))
    if (cut := nice(middle, 8)) is not None and span.lo < enclose(cut, {}).lo < span.hi:
        yield from attempt.by_rule("cases", sub(var(name), cut), (LE, GE), cost=0.4)


def _descend(attempt: Attempt, option: Slope, side: int, draft: Draft) -> Draft:
    name, rows = attempt.names[0], rows_from(attempt, side)
    rising, good = steady_run(attempt.samples.values(option.expr), rows)
    sign, steady = steady_run(attempt.samples.values(option.divisor), rows)
    if not rising or not sign or min(good, steady) < 2:
        raise Rejected("no sign is steady near the end")
    column = attempt.samples.columns[name]
    if attempt.ops & {"sin", "cos"} and abs(column[rows[0]]) < 1e6:
        # Samples say little of a far range where the goal oscillates.
        good = min(good, max(2, sum(abs(column[row] - column[rows[0]]) < 8 for row in rows)))
    draft = near_end(attempt, side, rows, min(good, steady), draft)
    for edge in (end for group in ends(draft.scope, name) for end in group if end.gap == GE and not end.at.free):
        at_edge = [enclose(put(expr, name, edge.at), {}) for expr in (option.divisor, attempt.expr)]
        if at_edge[0].lo <= 0 <= at_edge[0].hi or not all(value.is_bounded() for value in at_edge):
            draft = off_edge(draft, sub(var(name), edge.at))
    if option.divisor is not ONE:
        draft = divided(draft, option.divisor)
    direction = 1 if rising == sign else -1
    return slide(draft, name, direction, tightest(draft, name, direction))


def descent(attempt: Attempt) -> Iterator[Move]:
    """Near the troubled end the goal over some divisor is monotone; the derivative is a simpler problem."""
    name, rank = attempt.names[0], 0
    before = complexity([attempt.expr], name)
    for option in slopes(attempt, name)[:4]:
        cost = (0.04 if option.hardness < before else 0.12 if option.hardness < before + 2 else 0.3) + 0.5 * rank
        for side in troubled_sides(attempt):
            for move in attempt.offer(partial(_descend, attempt, option, side), cost):
                rank += 1
                yield move
