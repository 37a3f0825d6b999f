"""Rules of real analysis."""

from __future__ import annotations

from functools import reduce
from typing import Any

from flint import arb, ctx, fmpq

from verify.kernel.algebra.asymptotics import limit
from verify.kernel.algebra.context import Context
from verify.kernel.algebra.domain import as_signs, needs, requirements
from verify.kernel.algebra.equality import stands_for
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.polynomial import Form, monomial_expr, write
from verify.kernel.algebra.signs import EQ, GE, GT, LE, LT, OF_SYMBOL, PLUS, TIMES, Signs, within
from verify.kernel.functions.derivative import derivative
from verify.kernel.functions.table import function_of
from verify.kernel.point.values import claim_at
from verify.kernel.proof import insist
from verify.kernel.ranges.cover import check_cover, dyadic
from verify.kernel.ranges.enclose import Box
from verify.kernel.ranges.interval import INF, NEG_INF, Interval
from verify.kernel.rules.support import free_of, valid_direction, valid_signs
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.core import add, ln, mul, neg, power, put, sub
from verify.kernel.term.expr import HALF, ONE, PI, TWO, ZERO, Expr, apply, is_integer, num, var

MAX_BITS = 1 << 16
MAX_STIRLING_TERMS = 20


def cover_conditions(scope: Context) -> list[Expr]:
    """Expressions that are not negative on the domain, but for numeric bounds, which the box holds."""
    facts = [(write(form), allowed) for form, allowed in scope.facts if not _is_numeric_bound(form)]
    return [side for e, allowed in facts for side, half in ((e, GE), (neg(e), LE)) if within(allowed, half)]


def _is_numeric_bound(form: Form) -> bool:
    return [monomial_expr(monomial).op for monomial in form if monomial_expr(monomial).free] == ["var"]


def cover(
    goal: Goal, bits: int, ranges: tuple[tuple[str, Any, Any], ...], conditions: tuple[Expr, ...], tree: Any
) -> list[Goal]:
    """e is positive, or not negative, if enclosures show it on each cell of a cover of a box around the domain.

    `ranges` gives the box, with None for an infinite end. The cover may use that the conditions are not negative.
    """
    scope = goal.scope
    insist(goal.signs in (GE, GT), "a cover shows that something is positive or not negative")
    insist(type(bits) is int and 32 <= bits <= MAX_BITS, "the precision is out of range")
    box = {name: Interval(_end(lo, NEG_INF), _end(hi, INF)) for name, lo, hi in ranges}
    insist(any(_holds_domain(box, scope.box_at(p)) for p in (bits, 2 * bits)), "the box may not hold the domain")
    own = cover_conditions(scope)
    for condition in conditions:
        insist(condition in own or any(stands_for(scope, condition, e) for e in own), "a condition is no hypothesis")
    with ctx.workprec(bits):
        integers = frozenset(name for name, kind in scope.variables if is_integer(kind))
        if scope.box_at(bits) is not None:
            check_cover(goal.expr, goal.signs == GT, conditions, box, integers, tree)
    return []


def _end(data: Any, endless: arb) -> arb:
    return endless if data is None else arb(dyadic(data))


def _holds_domain(box: Box, around: Box | None) -> bool:
    return around is None or all(span.lo <= around[x].lo and around[x].hi <= span.hi for x, span in box.items())


def evaluate(goal: Goal) -> list[Goal]:
    """A constant has the sign that evaluating it shows. That reaches integrals and endless sums, unlike a cover."""
    insist(goal.signs in (GE, GT) and not goal.expr.free, "only a constant's sign can be evaluated")
    relation = Relation(goal.expr, ">" if goal.signs == GT else ">=", ZERO)
    insist(claim_at(Claim((), (), (relation,)), {}).status == "holds", "evaluation does not show the sign")
    return []


def monotone(
    goal: Goal,
    name: str,
    direction: int,
    start: Expr | None,
    far_ends: tuple[tuple[Expr, Signs], ...],
    by_limit: bool,
    sets: tuple[Signs, Signs, Signs],
) -> list[Goal]:
    """The mean value theorem: e(x) = e(start) + |x - start| * direction * e'(y), for some y strictly between.

    x lies from `start` in this direction, and no further than any far end; no end mentions x. `sets` gives the signs
    of e(start), of the distance, and of direction * e'. Hypotheses that mention x are dropped and x becomes real: e
    must be continuous on that whole range and smooth inside it. With `by_limit` the range is open at `start`, which may
    be None for infinity, and e's limit stands for e(start); the slope has one sign, so the same sum of signs holds.
    """
    scope, x, (at_start, distance, slope) = goal.scope, var(name), sets
    valid_direction(direction)
    valid_signs(*sets, *(gap for _, gap in far_ends))
    free_of(name, start, *(end for end, _ in far_ends))
    insist(slope in (EQ, GE, GT) and all(gap in (GE, GT) for gap in (distance, *(g for _, g in far_ends))), "bad signs")
    insist(distance == GT if by_limit else start is not None, "a limit needs an open end, and infinity a limit")
    insist(within(PLUS[at_start][TIMES[distance][slope]], goal.signs), "the signs do not add up to the goal's")

    def ahead(later: Expr, earlier: Expr) -> Expr:
        return sub(later, earlier) if direction == 1 else sub(earlier, later)

    goals, base = requirements(scope, x), scope.release(name, "real")
    for end, gap in far_ends:
        goals += [*requirements(scope, end), *needs(scope, ahead(end, x), gap)]
        base = base if start is None else base.assume(ahead(end, start), PLUS[distance][gap])
    closed = inside = base
    if start is not None:
        goals += [*requirements(scope, start), *needs(scope, ahead(x, start), distance)]
        closed, inside = base.assume(ahead(x, start), GT if by_limit else GE), base.assume(ahead(x, start), GT)
    for end, gap in far_ends:
        closed, inside = closed.assume(ahead(end, x), gap), inside.assume(ahead(end, x), GT)
    goals += [*requirements(closed, goal.expr, continuous=name), *requirements(inside, goal.expr, smooth=name)]
    if by_limit or start is None:
        first = limit(base, goal.expr, name, start, direction)
        goals += requirements(scope, first)
    else:
        first = put(goal.expr, name, start)
    return [*goals, Goal(base, first, at_start), Goal(inside, mul(num(direction), derivative(goal.expr, name)), slope)]


def concave(goal: Goal, name: str, low: Expr, high: Expr, sets: tuple[Signs, Signs, Signs]) -> list[Goal]:
    """For low <= x <= high, e(x) = a weighted mean of e(low) and e(high), plus (x - low)(high - x)(-e''(y))/2.

    y is strictly between the ends, which do not mention x. `sets` gives the signs of e at both ends, of x's distance
    from each, and of -e''. As in `monotone`, e must be continuous on the whole range and smooth inside it.
    """
    scope, x, (at_ends, distance, bend) = goal.scope, var(name), sets
    valid_signs(*sets)
    free_of(name, low, high)
    insist(all(allowed in (GE, GT) for allowed in sets), "bad signs")
    insist(within(PLUS[at_ends][TIMES[distance][bend]], goal.signs), "the signs do not add up to the goal's")
    gaps = sub(x, low), sub(high, x)
    base = scope.release(name, "real").assume(sub(high, low), distance)
    closed, inside = (base.assume(gaps[0], allowed).assume(gaps[1], allowed) for allowed in (GE, GT))
    return [
        *requirements(scope, x, low, high),
        *(side for gap in gaps for side in needs(scope, gap, distance)),
        *requirements(closed, goal.expr, continuous=name),
        *requirements(inside, goal.expr, smooth=name),
        *(Goal(base, put(goal.expr, name, end), at_ends) for end in (low, high)),
        Goal(inside, neg(derivative(derivative(goal.expr, name), name)), bend),
    ]


def floor(goal: Goal, expr: Expr) -> list[Goal]:
    """floor(u) <= u < floor(u) + 1."""
    part = sub(expr, apply("floor", expr))
    return [*requirements(goal.scope, expr), goal.assuming(part, GE).assuming(sub(ONE, part), GT)]


def fact(goal: Goal, node: Expr, index: int) -> list[Goal]:
    """A fact in a function's record holds where its conditions do."""
    scope, facts = goal.scope, function_of(node).facts
    conditions, relations = ((), []) if facts is None else facts(node, *node.args)
    insist(type(index) is int and 0 <= index < len(relations), "the function has no such fact")
    goals = [side for condition in conditions for side in needs(scope, *as_signs(condition))]
    expr, symbol = relations[index]
    return [*requirements(scope, node), *goals, goal.assuming(expr, OF_SYMBOL[symbol])]


def stirling_remainder(at: Expr, terms: int, derivatives: int) -> Expr:
    x = var("x")
    series = [mul(sub(x, HALF), ln(x)), neg(x), mul(HALF, ln(mul(TWO, PI)))]
    for k in range(1, terms + 1):
        series.append(mul(num(fmpq.bernoulli(2 * k) / (2 * k * (2 * k - 1))), power(x, num(1 - 2 * k))))
    return put(reduce(derivative, "x" * derivatives, sub(apply("loggamma", x), add(*series))), "x", at)


def stirling(goal: Goal, at: Expr, terms: int, derivatives: int) -> list[Goal]:
    """For x > 0, let R be loggamma(x) less (x - 1/2) ln x - x + ln(2 pi)/2 and n terms B_2k / (2k (2k - 1) x^(2k - 1)).

    Then R's m-th derivative has the sign (-1)^(n + m). By Binet's first formula, R is the Laplace transform of
    (t/2 coth(t/2) less its first n + 1 Taylor terms) / t^2, and coth's partial fractions give that the sign (-1)^n.
    """
    insist(all(type(n) is int and 0 <= n <= MAX_STIRLING_TERMS for n in (terms, derivatives)), "too many terms")
    scope = goal.scope
    bounded = scope.assume(stirling_remainder(at, terms, derivatives), LT if (terms + derivatives) % 2 else GT)
    return [*requirements(scope, at), *needs(scope, at, GT), goal._replace(scope=bounded)]


RULES = (cover, evaluate, monotone, concave, floor, fact, stirling)
