"""One variable. Covers settle all but the points of contact and the ends; these moves settle those."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from flint import arb, fmpq

from verify.kernel.core import exp, mul, neg, put, sqrt, sub
from verify.kernel.enclose import enclose
from verify.kernel.expr import ONE, PI, E, Expr, nodes, num, var
from verify.kernel.interval import Interval, precision
from verify.kernel.polynomial import monomial_expr, ordered
from verify.kernel.proof import Rejected
from verify.kernel.signs import EQ, GE, GT, LE, LT, NE, Signs

from ..attempt import Attempt
from ..divisors import Slope, slopes
from ..draft import Draft, Move
from ..samples import BITS, sign_of
from ..scripts import divided, slide, within_case
from ..shapes import End, complexity, ends, nice, term_expr
from .covers import bits_for, covering

MAX_ENUMERATED = 12


def _stuck_at(attempt: Attempt) -> Interval | None:
    box = attempt.notes.stuck.get(attempt.goal)
    return box.get(attempt.names[0]) if box and len(attempt.names) == 1 else None


def _troubled_sides(attempt: Attempt) -> list[int]:
    """1 for the lower end and -1 for the upper, first the one nearer to where the cover stuck."""
    stuck, span = _stuck_at(attempt), attempt.scope.range_of(var(attempt.names[0]))
    if stuck is None:
        return [-1, 1]
    lo, here, hi = (x.atan() for x in (span.lo, stuck.lo if stuck.lo.is_finite() else stuck.hi, span.hi))
    return [1] if not stuck.lo.is_finite() or (stuck.hi.is_finite() and here - lo < hi - here) else [-1]


def _simple_numbers(near: arb) -> Iterator[Expr]:
    shapes = (
        (near, num),
        (near / arb.pi(), lambda q: mul(num(q), PI)),
        (near / arb(1).exp(), lambda q: mul(num(q), E)),
    )
    shapes += (
        (near * near, lambda q: mul(num(1 if near > 0 else -1), sqrt(num(q)))),
        (near.log(), lambda q: exp(num(q))),
    )
    for value, shape in shapes:
        for denominator in (1, 2, 3, 4, 5, 6, 8, 10, 12, 100, 1000) if abs(value) < 1e9 else ():
            numerator = (value * denominator + 0.5).mid().floor().fmpz()
            if abs(value - fmpq(numerator, denominator)) < 0.02 / denominator:
                yield shape(fmpq(numerator, denominator))


def contact_inside(attempt: Attempt) -> Iterator[Move]:
    """Where the cover stuck beside an exact zero inside the range, split there."""
    stuck = _stuck_at(attempt)
    if stuck is None or not stuck.is_bounded():
        return
    scope, name = attempt.scope, attempt.names[0]
    for point in dict.fromkeys(_simple_numbers(stuck.ball().mid())):
        gap = sub(var(name), point)
        with precision(BITS):
            value = enclose(put(attempt.expr, name, point), {})
        if scope.sign(scope.form(gap)) & NE == NE and abs(value).hi < 2.0**-150:
            yield Move(attempt.draft.then("cases", gap, (LT, EQ, GT)), final=True)


def integers(attempt: Attempt) -> Iterator[Move]:
    """An integer with few values takes them one by one."""
    for name in attempt.names:
        span = attempt.scope.range_of(var(name))
        if attempt.scope.kinds[name] != "real" and span.is_bounded() and 0 < span.hi - span.lo < MAX_ENUMERATED:
            cost = 0.0 if len(attempt.names) == 1 else 0.05
            yield Move(attempt.draft.then("cases", sub(var(name), num(span.lo.fmpz())), (LE, GT)), cost)
            return


def _rows(attempt: Attempt, side: int) -> list[int]:
    """The samples' rows, from one end inward."""
    column = attempt.samples.columns[attempt.names[0]]
    distinct = {column[row].mid().man_exp(): row for row in range(len(column))}
    return sorted(distinct.values(), key=lambda row: column[row].mid(), reverse=side == -1)


def _near(attempt: Attempt, side: int, rows: list[int], good: int, draft: Draft) -> Draft:
    """Go on with the part of the range near one end, that the first `good` rows lie in."""
    if good >= len(rows):
        return draft
    name = attempt.names[0]
    column = attempt.samples.columns[name]
    low, high = sorted((column[rows[max(good - 2, 0)]].mid(), column[rows[good - 1]].mid()))
    for bits in (3, 6, 12, 24, 60, 120):
        cut = nice(high, bits)
        with precision(BITS):
            if cut is not None and low < enclose(cut, {}).lo:
                return within_case(draft, sub(var(name), cut), LE if side == 1 else GE)
    raise Rejected("no room for a cut")


def dominant_term(attempt: Attempt) -> Iterator[Move]:
    """Where one term outweighs the rest near an end, their ratios to it can be enclosed."""
    if len(attempt.names) != 1 or _stuck_at(attempt) is None or len(attempt.form) < 2:
        return
    monomials = ordered(attempt.form)
    columns = [attempt.samples.values(term_expr(m, attempt.form[m])) for m in monomials]
    for side in _troubled_sides(attempt):
        rows = [
            row for row in _rows(attempt, side) if all(c[row].is_finite() and not c[row].is_zero() for c in columns)
        ]
        if len(rows) < 3:
            continue
        top = max(range(len(columns)), key=lambda place: columns[place][rows[0]].mid())  # noqa: B023
        good = 0
        for row in rows:
            if not sum(abs(column[row]) for column in columns) < 1.75 * columns[top][row]:
                break
            good += 1
        divisor = monomial_expr(tuple(factor for factor in monomials[top] if factor[0].free))
        if good >= 2 and divisor is not ONE:
            draft = divided(_near(attempt, side, rows, good, attempt.draft), divisor)
            if draft.goal not in attempt.notes.cover_limit:
                yield from covering(draft, attempt.notes, 3000, bits_for(draft.goal))


def _steady(values: list[arb], rows: list[int]) -> tuple[Signs, int]:
    """The first sign met along the rows, and how many rows pass before the opposite one."""
    first = 0
    for place, row in enumerate(rows):
        sign = sign_of(values[row]) & NE
        if first and sign and sign != first:
            return first, place
        first = first or sign
    return first, len(rows)


def _descend(attempt: Attempt, option: Slope, side: int, draft: Draft) -> Draft:
    name, rows = attempt.names[0], _rows(attempt, side)
    rising, good = _steady(attempt.samples.values(option.expr), rows)
    sign, steady = _steady(attempt.samples.values(option.divisor), rows)
    if not rising or not sign or min(good, steady) < 2:
        raise Rejected("no sign is steady near the end")
    column = attempt.samples.columns[name]
    if any(node.op in ("sin", "cos") for node in nodes(attempt.expr)) and abs(column[rows[0]]) < 1e6:
        # Samples say little of a far range where the goal oscillates.
        good = min(good, max(2, sum(abs(column[row] - column[rows[0]]) < 8 for row in rows)))
    draft = _near(attempt, side, rows, min(good, steady), draft)
    for edge in (end for group in ends(draft.scope, name) for end in group if end.gap == GE and not end.at.free):
        at_edge = [enclose(put(expr, name, edge.at), {}) for expr in (option.divisor, attempt.expr)]
        if at_edge[0].lo <= 0 <= at_edge[0].hi or not all(value.is_bounded() for value in at_edge):
            draft = draft.then(
                "cases", sub(var(name), edge.at), (EQ, draft.scope.sign(draft.scope.form(sub(var(name), edge.at))) & NE)
            )
    if option.divisor is not ONE:
        draft = divided(draft, option.divisor)
    direction = 1 if rising == sign else -1
    return slide(draft, name, direction, tightest(draft, name, direction))


def tightest(draft: Draft, name: str, direction: int) -> End | None:
    """The constant end that the variable leaves in this direction."""
    constant = [end for end in ends(draft.scope, name)[direction == -1] if not end.at.free]
    inward = (lambda at: at) if direction == 1 else neg
    return max(constant, key=lambda end: (draft.scope.range_of(inward(end.at)).lo, end.gap == GT), default=None)


def descent(attempt: Attempt) -> Iterator[Move]:
    """Near the troubled end the goal over some divisor is monotone; the derivative is a simpler problem."""
    if len(attempt.names) != 1:
        return
    name = attempt.names[0]
    before = complexity([attempt.expr], name)
    rank = 0
    for option in slopes(attempt, name)[:4]:
        cost = (0.04 if option.hardness < before else 0.12 if option.hardness < before + 2 else 0.3) + 0.5 * rank
        for side in _troubled_sides(attempt):
            for move in attempt.offer(partial(_descend, attempt, option, side), cost):
                rank += 1
                yield move
