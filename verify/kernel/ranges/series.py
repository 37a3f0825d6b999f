"""Taylor coefficients over a box, and the sign of a Taylor polynomial with its remainder.

flint's series hide domain errors, and read as 0 past their length. So each node's domain is checked here first, and
the length is set in one place and checked at the end.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from flint import arb, arb_poly, arb_series, ctx

from verify.kernel.functions import ranges as functions
from verify.kernel.ranges.enclose import Box, enclose, step
from verify.kernel.ranges.interval import Interval
from verify.kernel.ranges.slope import NotSmooth, is_smooth
from verify.kernel.term.expr import HALF, Expr

MAX_ORDER = 200
_0, _1 = arb(0), arb(1)
_SMOOTH_EVERYWHERE = {"exp": arb_series.exp, "sin": arb_series.sin, "cos": arb_series.cos, "atan": arb_series.atan}


@contextmanager
def _length(count: int) -> Iterator[None]:
    before = ctx.cap
    ctx.cap = count
    try:
        yield
    finally:
        ctx.cap = before


def _coefficients(series: arb_series) -> list[arb]:
    if series.prec < ctx.cap:
        raise NotSmooth("a series lost terms")
    return [series[i] for i in range(ctx.cap)]


def taylor_coefficients(
    expr: Expr, name: str, box: Box, order: int, known: dict[Expr, arb_series] | None = None
) -> list[arb]:
    """Balls for f^(i)/i!, i = 0..order, in the variable `name`, valid at each point of the box where f has a value.

    Success also shows that f is analytic along each line of the box on which it has a value somewhere.
    `known` gathers the series of subtrees, and belongs to this variable, box and order only.
    """
    done: dict[Expr, Interval] = {}
    found = {} if known is None else known

    def visit(node: Expr) -> arb_series:
        if (series := found.get(node)) is not None:
            return series
        if name not in node.free:
            series = arb_series([enclose(node, box, done).ball()])
        elif node.op == "var":
            series = arb_series([box[name].ball(), _1])
        elif node.op in ("add", "mul"):
            series = visit(node.args[0])
            for argument in node.args[1:]:
                series = series + visit(argument) if node.op == "add" else series * visit(argument)
        else:
            series = _compose(node, [visit(argument) for argument in node.args], name)
        found[node] = series
        return series

    with _length(order + 1):
        return _coefficients(visit(expr))


def _range(series: arb_series) -> Interval:
    value = series[0]
    return Interval(value, value) if value.is_exact() and value.is_finite() else Interval.around(value)


def _compose(node: Expr, args: Sequence[arb_series], name: str) -> arb_series:
    op, x = node.op, args[-1]
    if op in _SMOOTH_EVERYWHERE:
        return _SMOOTH_EVERYWHERE[op](x)
    ranges = [_range(argument) for argument in args]
    if not is_smooth(node, ranges, name):
        raise NotSmooth(f"{op} may not be smooth")
    if op == "ln":
        return x.log()
    if op == "pow":
        count = None if name in node.args[1].free else ranges[1].small_integer(1 << 62)
        if count is not None:
            return _whole_power(args[0].inv() if count < 0 else args[0], abs(count))
        if not args[0][0] > 0:
            raise NotSmooth("the exponent is too large")
        return args[0].sqrt() if node.args[1] is HALF else args[0] ** x
    if op == "loggamma":
        return _polygamma(-1, x)
    if op == "gamma":
        return _polygamma(-1, x).exp()
    if op == "binomial":
        return (_polygamma(-1, args[0] + 1) - _polygamma(-1, x + 1) - _polygamma(-1, args[0] - x + 1)).exp()
    if op in ("polygamma", "He"):
        index = ranges[0].small_integer(MAX_ORDER)
        if index is None or index < 0:
            raise NotSmooth(f"the index of {op} is not a known small integer")
        return _polygamma(index, x) if op == "polygamma" else _hermite(index, x)
    value = step(node, ranges).ball()
    if op in ("erfinv", "erfcinv"):
        forward = _erf_change(arb_series([value, _1]))
        if not forward[1] > 0:
            raise NotSmooth(f"{op} is too steep")
        return _along(forward.reversion(), x if op == "erfinv" else -x) + value
    if op == "uppergamma":
        return value - (((args[0] - 1) * x.log() - x).exp() * x.derivative()).integral()
    return value + _erf_change(x) if op == "erf" else value - _erf_change(x)


def _along(outer: arb_series, x: arb_series) -> arb_series:
    """Compose with x a series that is taken about x's constant term. flint refuses an inner series of 0."""
    change = arb_series([_0, *_coefficients(x)[1:]])
    return outer(change) if change.length() else arb_series([outer[0]])


def _erf_change(x: arb_series) -> arb_series:
    return ((-x * x).exp() * x.derivative()).integral() * (2 / arb.pi().sqrt())


def _whole_power(x: arb_series, count: int) -> arb_series:
    if count < 2:
        return x if count else arb_series([_1])
    half = _whole_power(x, count // 2)
    return half * half * x if count % 2 else half * half


def _hermite(index: int, x: arb_series) -> arb_series:
    before, current = arb_series([_0]), arb_series([_1])
    for i in range(index):
        before, current = current, x * current - i * before
    return current


def _polygamma(index: int, x: arb_series) -> arb_series:
    """Derivative number index + 1 of loggamma. Each is monotone on (0, oo), so exact ends bound it."""
    where, count = _range(x), ctx.cap
    if not (where.lo > 0 and where.is_bounded()):
        raise NotSmooth("the argument of a gamma function may not be positive")
    with _length(count + index + 1):
        left = _coefficients(arb_series([where.lo, _1]).lgamma())
        right = left if where.is_point() else _coefficients(arb_series([where.hi, _1]).lgamma())
    outer = [left[i + index + 1].union(right[i + index + 1]) * arb(i + 1).rising(index + 1) for i in range(count)]
    if index < 0:
        outer[0] = functions.loggamma(where).ball()
    return _along(arb_series(outer), x)


def stays_nonnegative(coefficients: Sequence[arb], reach: arb, strict: bool) -> bool:
    """Whether sum c_i t^i >= 0 (or > 0) for t from 0 to `reach`, which may be negative, and all c_i in their balls.

    With t = reach/(1 + s) and n the degree, (1 + s)^n times the sum is a polynomial in s >= 0. It is enough that none
    of its coefficients is negative; they are positive multiples of the Bernstein coefficients.
    """
    scaled, scale = [], _1
    for coefficient in coefficients:
        scaled.append(coefficient * scale)
        scale *= reach
    if not all(term.is_finite() for term in scaled):
        return False
    shifted = arb_poly(scaled[::-1])(arb_poly([_1, _1]))
    return all(term >= _0 for term in shifted.coeffs()) and (not strict or (scaled[0] > _0 and shifted[0] > _0))
