"""Rigorous integrals of constant expressions.

The range is cut into pieces on which the integrand is analytic, which Arb integrates, and slivers about its jumps and
corners, which are bounded by width times range.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from operator import add, mul

from flint import acb, arb, fmpq

from verify.kernel.functions import numbers
from verify.kernel.functions.numbers import Number, OutOfReach, Unknown
from verify.kernel.functions.table import function_of
from verify.kernel.point.evaluator import Evaluator
from verify.kernel.point.integrand import Doubt, Integrand
from verify.kernel.point.tails import cut_tail
from verify.kernel.ranges.enclose import enclose
from verify.kernel.ranges.interval import Interval, negated
from verify.kernel.term import core
from verify.kernel.term.expr import INFINITY, ZERO, Expr, nodes, var

MAX_BITS = 4096
_NAN = acb(arb.nan())


def integral(at: Evaluator, body: Expr, name: str, lower: Expr, upper: Expr) -> Number:
    """The body has no free variable but `name`, and the limits have none."""
    if at.bits > MAX_BITS or (lower is upper and lower in core.ENDLESS):
        raise OutOfReach("an integral cannot be enclosed more tightly")
    if lower is INFINITY or upper is core.NEGATIVE_INFINITY:
        return numbers.negative(integral(at, body, name, upper, lower))
    if lower is core.NEGATIVE_INFINITY:
        middle = ZERO if upper is INFINITY else upper
        left = integral(at, core.put(body, name, core.neg(var(name))), name, core.neg(middle), INFINITY)
        return numbers.total((left, integral(at, body, name, middle, upper))) if upper is INFINITY else left
    for limit in (lower, upper):
        if limit is not INFINITY:
            at.value(limit), at.bind({name: limit}).value(body)
    if upper is not INFINITY and (side := at.sign(upper, lower)) <= 0:
        return numbers.negative(integral(at, body, name, upper, lower)) if side else numbers.Q0
    function, start = Integrand(at, body, name), numbers.interval(at.value(lower))
    if upper is INFINITY:
        cut, tail = cut_tail(function, _bounded(start).hi, 2**40)
        end = Interval(cut, cut)
    else:
        end, tail = numbers.interval(at.value(upper)), Interval.of(0)
    # The limits are known only as intervals: integrate over the outer range, and allow for the excess at each end.
    outer, inner = _bounded(Interval(start.lo, end.hi)), (start.hi, end.lo)
    result = tail.ball()
    for piece, formula in _pieces(function, outer, lambda place: _probe(at, body, name, place, inner)):
        result += _sliver(function, piece) if formula is None else _analytic(function, formula, piece)
    return result - _sliver(function, start).union(arb(0)) - _sliver(function, end).union(arb(0))


def _bounded(span: Interval) -> Interval:
    if not span.is_bounded():
        raise Unknown("an integral's limit needs more precision")
    return span


def _probe(at: Evaluator, body: Expr, name: str, place: arb, inside: tuple[arb, arb]) -> None:
    """Raises NoValue if the integrand has none at a simple rational near `place`. The float only picks the point."""
    if abs(place) < 2**60:
        for guess in (Fraction(float(place)).limit_denominator(10**4), Fraction(float(place) + 1e-9)):
            point = fmpq(guess.numerator, guess.denominator)
            if inside[0] <= point and inside[1] >= point:
                at.bind({name: point}).value(body)


def _sliver(function: Integrand, piece: Interval) -> arb:
    if piece.is_point():
        return arb(0)
    return (piece.hi - piece.lo) * enclose(function.body, function.box(piece)).ball()


def _likely_jumps(function: Integrand, span: Interval) -> list[arb]:
    """Points just either side of each constant that something is compared with. Any cuts would be correct."""
    cuts, slack = [], Interval.around(arb(1, arb((1, 8 - function.at.bits))))
    for node in nodes(function.body):
        for side in node.args[:2] if node.op in ("if", "min", "max") else ():
            if function.name not in side.free:
                level = enclose(side, function.constants) * slack
                cuts += [level.lo, level.hi, negated(level.lo), negated(level.hi)]
    return [span.lo, *sorted(cut for cut in cuts if span.lo < cut < span.hi), span.hi]


def _pieces(
    function: Integrand, span: Interval, probe: Callable[[arb], None]
) -> Iterator[tuple[Interval, Expr | None]]:
    """Adjacent pieces that cover the span, each with its formula, or None for a sliver."""
    depth_limit = function.at.bits * 3 // 4
    stack = [(Interval(lo, hi), 0) for lo, hi in pairwise(_likely_jumps(function, span))][::-1]
    pending: tuple[Interval, Expr] | None = None
    for _ in range(64 * depth_limit):
        if not stack:
            break
        piece, depth = stack.pop()
        middle = ((piece.lo + piece.hi) / 2).mid()
        thin = depth >= depth_limit or piece.hi - piece.lo <= abs(middle) * arb((1, -depth_limit))
        thin = thin or not piece.lo < middle < piece.hi
        try:
            formula = function.formula(piece)
        except Doubt:
            if thin:
                probe(middle)
                raise Unknown("the integrand may lack a value inside its range") from None
            formula = None
        if formula is None and not thin:
            stack += [(Interval(middle, piece.hi), depth + 1), (Interval(piece.lo, middle), depth + 1)]
        elif pending is not None and pending[1] is formula:
            pending = pending[0].hull(piece), pending[1]
        else:
            if pending is not None:
                yield pending
            pending = None if formula is None else (piece, formula)
            if formula is None:
                yield piece, None
    if stack:
        raise OutOfReach("the integrand has too many jumps or corners")
    if pending is not None:
        yield pending


def _analytic(function: Integrand, formula: Expr, piece: Interval) -> arb:
    at, span = function.at, enclose(formula, function.box(piece))
    if span.is_point():
        return (piece.hi - piece.lo) * span.lo
    program = list(nodes(formula))
    fixed = {n: acb(enclose(n, function.constants).ball()) for n in program if function.name not in n.free}
    program = [node for node in program if node not in fixed]

    def evaluate(z: acb, _analytic: bool) -> acb:
        at.session.work += len(program) * at.price
        values = dict(fixed)
        for node in program:
            value = values[node] = _complex(node, [values[a] for a in node.args]) if node.args else z
            if not value.is_finite():  # Arb can turn nan back into a number.
                return _NAN
        return values[formula]

    # The tolerance only steers the work; Arb's result is an enclosure whatever it is.
    samples = [(piece.lo + (piece.hi - piece.lo) * fmpq(i, 7)).mid() for i in range(8)]
    heights = [height.abs_upper() for x in samples if (height := evaluate(acb(x), False)).is_finite()]
    tolerance = (max(heights, default=arb(1)) * min(arb(1), (piece.hi - piece.lo).upper()) / 2**at.bits).upper()
    limit = min(100 * at.bits, at.session.remaining // (at.price * max(1, len(program))))
    at.spend(100 * len(program))
    result: arb = acb.integral(evaluate, piece.lo, piece.hi, abs_tol=tolerance, eval_limit=max(1, limit)).real
    return result


def _complex(node: Expr, args: list[acb]) -> acb:
    """Not finite unless the function is analytic on the whole ball."""
    if node.op in ("add", "mul"):
        return reduce(add if node.op == "add" else mul, args)
    continuation = function_of(node).continuation
    return _NAN if continuation is None else continuation(*args)
