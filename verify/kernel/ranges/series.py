"""Taylor coefficients over a box, and the sign of a Taylor polynomial with its remainder."""

from __future__ import annotations

from collections.abc import Sequence
from functools import reduce
from operator import add, mul

from flint import arb, arb_poly, arb_series

from verify.kernel.functions.analytic import NotSmooth, coefficients, length
from verify.kernel.functions.table import function_of
from verify.kernel.ranges.enclose import Box, enclose
from verify.kernel.ranges.interval import Interval
from verify.kernel.ranges.slope import require_smooth
from verify.kernel.term.expr import Expr

MAX_ORDER = 200
_0, _1 = arb(0), arb(1)


def compose(node: Expr, args: Sequence[arb_series]) -> arb_series:
    """The node's series from its arguments'. flint hides domain errors, so the caller shows that it is smooth."""
    if node.op in ("add", "mul"):
        return reduce(add if node.op == "add" else mul, args)
    if (series := function_of(node).series) is None:
        raise NotSmooth(f"no Taylor series is known for {node.op}")
    return series(*args)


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
        if node not in found:
            if name not in node.free:
                found[node] = arb_series([enclose(node, box, done).ball()])
            elif node.op == "var":
                found[node] = arb_series([box[name].ball(), _1])
            else:
                found[node] = compose(node, [visit(argument) for argument in node.args])
        return found[node]

    require_smooth(expr, name, box, done)
    with length(order + 1):
        return coefficients(visit(expr))


def stays_nonnegative(terms: Sequence[arb], reach: arb, strict: bool) -> bool:
    """Whether sum c_i t^i >= 0 (or > 0) for t from 0 to `reach`, which may be negative, and all c_i in their balls.

    With t = reach/(1 + s) and n the degree, (1 + s)^n times the sum is a polynomial in s >= 0. It is enough that none
    of its coefficients is negative; they are positive multiples of the Bernstein coefficients.
    """
    scaled, scale = [], _1
    for coefficient in terms:
        scaled.append(coefficient * scale)
        scale *= reach
    if not all(term.is_finite() for term in scaled):
        return False
    shifted = arb_poly(scaled[::-1])(arb_poly([_1, _1]))
    return all(term >= _0 for term in shifted.coeffs()) and (not strict or (scaled[0] > _0 and shifted[0] > _0))
