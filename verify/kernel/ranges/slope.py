"""First and second derivatives over a box, which may be unbounded, where they certainly exist."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from verify.kernel.algebra.signs import OF_TEST, of_interval, within
from verify.kernel.functions.analytic import NotSmooth
from verify.kernel.functions.derivative import derivative
from verify.kernel.functions.record import CONTINUOUS, SMOOTH, Condition, Regularity
from verify.kernel.functions.table import function_of, regions
from verify.kernel.proof import Rejected
from verify.kernel.ranges.enclose import Box, enclose
from verify.kernel.ranges.interval import Interval, ceiling_of
from verify.kernel.term.expr import FORMS, Expr


def _holds(condition: Condition, box: Box, done: dict[Expr, Interval], closure: bool) -> bool:
    x, test = enclose(condition[0], box, done), condition[1]
    if test in ("integer", "fraction"):
        return x.is_point() and x.lo.is_integer() if test == "integer" else ceiling_of(x.lo) > x.hi
    return within(of_interval(x), OF_TEST[">= 0" if closure and test == "> 0" else test])


def is_regular(
    node: Expr, regularity: Regularity, name: str, box: Box, done: dict[Expr, Interval], closure: bool = False
) -> bool:
    """Whether the box certainly lies in one region of that regularity in `name`; with `closure`, or on its edge."""
    found = regions(node, regularity, frozenset((name,)))
    return any(all(_holds(condition, box, done, closure) for condition in region.conditions) for region in found)


@lru_cache(maxsize=1 << 14)
def _restricted(expr: Expr, name: str) -> tuple[Expr, ...]:
    """The subtrees that mention the variable, and whose function is not smooth everywhere."""
    if name not in expr.free or expr.op == "var":
        return ()
    inner = dict.fromkeys(node for argument in expr.args for node in _restricted(argument, name))
    if expr.op in ("add", "mul"):
        return tuple(inner)
    if expr.op in FORMS or function_of(expr).series is None:
        raise NotSmooth(f"{expr.op} has no one formula")
    is_entire = any(not region.conditions for region in regions(expr, SMOOTH, frozenset((name,))))
    return tuple(inner) if is_entire else (*inner, expr)


def require_smooth(expr: Expr, name: str, box: Box, done: dict[Expr, Interval], edges: bool = False) -> None:
    """On each line of the box along `name`, expr has no value or is analytic throughout. `done` is as for `enclose`.

    With `edges`, a function's one moving argument may reach an edge where it is only continuous, as a root's does 0.
    """
    for node in _restricted(expr, name):
        closure = edges and sum(name in argument.free for argument in node.args) == 1
        if not is_regular(node, SMOOTH, name, box, done) and not (
            closure
            and is_regular(node, CONTINUOUS, name, box, done)
            and is_regular(node, SMOOTH, name, box, done, True)
        ):
            raise NotSmooth(f"{node.op} may not be smooth")


def partial(expr: Expr, name: str) -> Expr:
    """The derivative's formula, which means something only where `require_smooth` passes."""
    try:
        return derivative(expr, name)
    except Rejected as error:
        raise NotSmooth(str(error)) from None


def slope(expr: Expr, name: str, box: Box, done: dict[Expr, Interval]) -> Interval:
    """Contains (f(p) - f(q)) / (p - q) for all points of the box that differ only in `name`, if f has a value at one.

    A node's quotient is its arguments' quotients times its partial derivatives at points strictly between, by the mean
    value theorem. So the chain rule bounds it, even if a root has no derivative at an end.
    """
    require_smooth(expr, name, box, done, edges=True)
    return enclose(partial(expr, name), box, done)


def is_concave(expr: Expr, name: str, box: Box, done: dict[Expr, Interval]) -> bool:
    require_smooth(expr, name, box, done)
    return enclose(partial(partial(expr, name), name), box, done).hi <= 0


def is_convex(expr: Expr, names: Sequence[str], box: Box, done: dict[Expr, Interval]) -> bool:
    """The Hessian in these variables is positive definite on the box, if each pivot of its L D L^T is positive."""
    for name in names:
        require_smooth(expr, name, box, done)
    lower: list[list[Interval]] = []
    pivots: list[Interval] = []
    for i, name in enumerate(names):
        *entries, pivot = (enclose(partial(partial(expr, name), other), box, done) for other in names[: i + 1])
        for j in range(i):
            for k in range(j):
                entries[j] -= entries[k] * lower[j][k]
            pivot -= abs(entries[j]) * abs(entries[j]) / pivots[j]
        if not pivot.lo > 0:
            return False
        lower.append([entry / earlier for entry, earlier in zip(entries, pivots)])
        pivots.append(pivot)
    return True
