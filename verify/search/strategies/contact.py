"""Points where the two sides touch, in one variable."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from flint import arb, ctx, fmpq

from verify.kernel.algebra.signs import EQ, GT, LT, NE
from verify.kernel.functions.derivative import derivative
from verify.kernel.ranges.enclose import enclose
from verify.kernel.ranges.interval import Interval
from verify.kernel.term.core import add, exp, mul, put, sqrt, sub
from verify.kernel.term.expr import PI, E, Expr, num, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Move, size
from verify.search.engine.scripts import slide
from verify.search.engine.shapes import normalised
from verify.search.sampling.samples import BITS
from verify.search.strategies.covers import bits_for, covering
from verify.search.strategies.near import near_end, rows_from, steady_run, stuck_at, tightest, troubled_sides

MAX_ORDER = 40
_ZERO, _TINY = 2.0**-150, 2.0**-50


def _simple_numbers(near: arb) -> Iterator[Expr]:
    shapes: list[tuple[arb, Callable[[fmpq], Expr]]] = [
        (near, num),
        (near / arb.pi(), lambda q: mul(num(q), PI)),
        (near / arb(1).exp(), lambda q: mul(num(q), E)),
        (near * near, lambda q: mul(num(1 if near > 0 else -1), sqrt(num(q)))),
        (near.log(), lambda q: exp(num(q))),
    ]
    for value, shape in shapes:
        for denominator in (1, 2, 3, 4, 5, 6, 8, 10, 12, 100, 1000) if abs(value) < 1e9 else ():
            numerator = (value * denominator + 0.5).mid().floor().fmpz()
            if abs(value - fmpq(numerator, denominator)) < 0.02 / denominator:
                yield shape(fmpq(numerator, denominator))


def _value_at(expr: Expr, name: str, point: Expr) -> Interval:
    with ctx.workprec(BITS):
        return enclose(put(expr, name, point), {})


def inside(attempt: Attempt) -> Iterator[Move]:
    """Split at an exact zero inside the range, which a sample hit or the cover stuck beside."""
    stuck = stuck_at(attempt)
    if stuck is None:
        return
    scope, name = attempt.scope, attempt.names[0]
    pairs = zip(attempt.samples.columns[name], attempt.samples.values(attempt.expr))
    places = [x for x, value in pairs if (abs(value) < _ZERO and 2.0**-8 < abs(x) < 8) or x.is_zero()][:6]
    for near in (*([stuck.ball().mid()] if stuck.is_bounded() else []), *places):
        for point in dict.fromkeys(_simple_numbers(near if abs(near) > _TINY else arb(0))):
            gap = sub(var(name), point)
            if scope.sign(scope.form(gap)) & NE == NE and abs(_value_at(attempt.expr, name, point)).hi < _ZERO:
                if not any(abs(_value_at(attempt.expr, name, add(point, num(1, n)))).hi > _ZERO for n in (7, -7)):
                    continue
                yield Move(attempt.draft.then("cases", gap, (LT, EQ, GT)), final=True)


def taylor(attempt: Attempt) -> Iterator[Move]:
    """At an end where the goal vanishes to order n, the n-th derivative has a sign that a cover can show."""
    if stuck_at(attempt) is None:
        return
    name = attempt.names[0]
    for side in troubled_sides(attempt):
        if (end := tightest(attempt.draft, name, side)) is None:
            continue
        order, expr = 0, attempt.expr
        while order < MAX_ORDER and size(expr) < 3000 and abs(_value_at(expr, name, end.at)).hi < _ZERO:
            order, expr = order + 1, normalised(attempt.scope, mul(num(side), derivative(expr, name)))
            attempt.notes.budget.spend(10)
        if order and (value := _value_at(expr, name, end.at)).is_bounded() and value.lo > _ZERO:
            yield from _expand(attempt, side, order, expr)


def _expand(attempt: Attempt, side: int, order: int, last: Expr) -> Iterator[Move]:
    name, rows = attempt.names[0], rows_from(attempt, side)
    column = attempt.samples.columns[name]
    values = attempt.samples.values(last)
    _, good = steady_run([value - values[rows[0]] / 16 for value in values], rows)
    good = min(good, sum(abs(column[row] - column[rows[0]]) <= 2 + abs(column[rows[0]]) / 2 for row in rows))
    draft = near_end(attempt, side, rows, max(good, 2), attempt.draft)
    for _ in range(order):
        draft = slide(draft, name, side, tightest(draft, name, side)).then("normalise", False)
    yield from covering(draft, 10_000, bits_for(draft.goal))
