"""Ends where one term outweighs the rest, in one variable."""

from __future__ import annotations

from collections.abc import Iterator

from flint import arb

from verify.kernel.algebra.polynomial import monomial_expr, write
from verify.kernel.algebra.signs import GE
from verify.kernel.ranges.enclose import enclose
from verify.kernel.term.core import add, mul, put
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Move
from verify.search.engine.scripts import divided
from verify.search.engine.shapes import grouped, nice
from verify.search.strategies.covers import bits_for, covering
from verify.search.strategies.near import near_end, rows_from, stuck_at, tightest, troubled_sides

_MOST_OWED = 0.97


def dominant_term(attempt: Attempt) -> Iterator[Move]:
    """Divide by the largest term. A cover may then bound the ratios, or else each is a small problem of its own."""
    groups = grouped(attempt.form, lambda base: bool(base.free))
    if stuck_at(attempt) is None or len(groups) < 2:
        return
    terms = [mul(write(weight), monomial_expr(key)) for key, weight in groups.items()]
    columns = [attempt.samples.values(term) for term in terms]
    for side in troubled_sides(attempt):
        end = tightest(attempt.draft, attempt.names[0], side)
        if end is not None and enclose(put(attempt.expr, attempt.names[0], end.at), {}).is_bounded():
            continue
        rows = [
            row for row in rows_from(attempt, side) if all(c[row].is_finite() and not c[row].is_zero() for c in columns)
        ]
        if len(rows) < 3 or not (top := max(columns, key=lambda column: column[rows[0]].mid()))[rows[0]] > 0:
            continue
        shares, good = _shares(columns, top, rows)
        leader = next(term for term, column in zip(terms, columns) if column is top)
        if good < 2:
            continue
        draft = near_end(attempt, side, rows, good if good < len(rows) else attempt.samples.count, attempt.draft)
        if leader.free and (ratios := divided(draft, leader)).goal not in attempt.notes.cover_limit:
            yield from covering(ratios, 3000, bits_for(ratios.goal))
        owed = [(term, share) for term, share in zip(terms, shares) if share > 0]
        if len(terms) > 2 and owed:
            slack = (1 - sum(share for _, share in owed)) / (2 * len(owed))
            parts = [
                (add(mul(part, leader), term), GE)
                for term, share in owed
                if (part := nice(share + slack, 16)) is not None
            ]
            yield Move(draft.then("sum", tuple(parts), attempt.signs), 0.05)


def _shares(columns: list[list[arb]], top: list[arb], rows: list[int]) -> tuple[list[arb], int]:
    """The largest share of the top term that each term takes away, over as many rows as leave some of it."""
    shares, limit = [arb(0)] * len(columns), arb(0.75)
    for good, row in enumerate(rows):
        wider = [max(share, (-column[row] / top[row]).mid()) for share, column in zip(shares, columns)]
        limit = limit if good else min(max(limit, (sum(wider, arb(1)) / 2).mid()), arb(_MOST_OWED))
        if not (top[row] > 0 and sum(wider) < limit):
            return shares, good
        shares = wider
    return shares, len(rows)
