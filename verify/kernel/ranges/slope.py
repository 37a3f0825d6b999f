"""First and second derivatives over a box, which may be unbounded, where they certainly exist."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache

from verify.kernel.functions.derivative import derivative
from verify.kernel.proof import Rejected
from verify.kernel.ranges.enclose import Box, enclose
from verify.kernel.ranges.interval import Interval
from verify.kernel.term import core
from verify.kernel.term.expr import BINDERS, ONE, ZERO, Expr, apply, fresh_name, var

_ALWAYS_SMOOTH = frozenset(("add", "mul", "exp", "sin", "cos", "atan", "erf", "erfc"))
_SOMEWHERE_SMOOTH = _ALWAYS_SMOOTH | {"ln", "gamma", "loggamma", "polygamma", "uppergamma", "erfinv", "erfcinv"}


class NotSmooth(Rejected):
    """Some subtree may have a hole, a pole, a jump or a kink in the cell."""


def is_smooth(node: Expr, args: Sequence[Interval], name: str) -> bool:
    """Whether the operator is certainly analytic, on these intervals, in each argument that mentions the variable."""
    x = args[-1]
    if node.op in _ALWAYS_SMOOTH:
        return True
    if node.op in ("ln", "gamma", "loggamma"):
        return x.lo > 0
    if node.op == "erfinv":
        return x.lo > -1 and x.hi < 1
    if node.op == "erfcinv":
        return x.lo > 0 and x.hi < 2
    if node.op == "pow":
        whole = name not in node.args[1].free and x.is_point() and x.lo.is_integer()
        return args[0].lo > 0 or (whole and (x.lo >= 0 or args[0].hi < 0))
    if node.op == "binomial":
        return args[0].lo > -1 and x.lo > -1 and (args[0] - x).lo > -1
    if node.op in ("polygamma", "uppergamma", "He") and name not in node.args[0].free:
        return node.op == "He" or x.lo > 0
    return False


def _digamma(*terms: Expr) -> Expr:
    return apply("polygamma", ZERO, core.add(*terms))


def _outer_slope(node: Expr, index: int) -> Expr:
    """The operator's derivative in one argument.

    `derivative` has no formula for a binomial coefficient, and its forms for a power and for He enclose less tightly.
    """
    op, first, last = node.op, node.args[0], node.args[-1]
    if op == "add":
        return ONE
    if op == "mul":
        return core.mul(*node.args[:index], *node.args[index + 1 :])
    if op == "pow":
        return core.mul(node, core.ln(first)) if index else core.mul(last, core.power(first, core.sub(last, ONE)))
    if op == "binomial":
        rest = _digamma(first, core.neg(last), ONE)
        return core.mul(node, core.sub(rest, _digamma(last, ONE)) if index else core.sub(_digamma(first, ONE), rest))
    if op == "He" and index:
        return core.mul(first, apply("He", core.sub(first, ONE), last))
    if index < len(node.args) - 1 or op not in _SOMEWHERE_SMOOTH:
        raise NotSmooth(f"{op} has no derivative here")
    place = fresh_name("t", node.free)
    return core.put(derivative(apply(op, *node.args[:-1], var(place)), place), place, last)


@lru_cache(maxsize=1 << 14)
def partial(expr: Expr, name: str) -> Expr:
    """The chain rule's formula for the derivative. It means something only where `require_smooth` passes."""
    if name not in expr.free:
        return ZERO
    if expr.op == "var":
        return ONE
    moving = [(index, argument) for index, argument in enumerate(expr.args) if name in argument.free]
    return core.add(*[core.mul(_outer_slope(expr, index), partial(argument, name)) for index, argument in moving])


@lru_cache(maxsize=1 << 14)
def _restricted(expr: Expr, name: str) -> tuple[Expr, ...]:
    """The subtrees that mention the variable, and whose operator is not smooth everywhere."""
    if name not in expr.free or expr.op == "var":
        return ()
    if expr.op in BINDERS:
        return (expr,)
    inner = dict.fromkeys(node for argument in expr.args for node in _restricted(argument, name))
    return tuple(inner) if expr.op in _ALWAYS_SMOOTH else (*inner, expr)


def require_smooth(expr: Expr, name: str, box: Box, done: dict[Expr, Interval], roots: bool = False) -> None:
    """On each line of the box along `name`, expr has no value or is analytic throughout. `done` is as for `enclose`.

    With `roots`, a positive power's base may reach 0, where the power is only continuous.
    """
    for node in _restricted(expr, name):
        args = [enclose(argument, box, done) for argument in node.args]
        is_root = node.op == "pow" and name not in node.args[1].free and args[0].lo >= 0 and args[1].lo > 0
        if not (roots and is_root) and not is_smooth(node, args, name):
            raise NotSmooth(f"{node.op} may not be smooth")


def slope(expr: Expr, name: str, box: Box, done: dict[Expr, Interval]) -> Interval:
    """Contains (f(p) - f(q)) / (p - q) for all points of the box that differ only in `name`, if f has a value at one.

    A node's quotient is its arguments' quotients times its partial derivatives at points strictly between, by the mean
    value theorem. So the chain rule bounds it, even if a root has no derivative at an end.
    """
    require_smooth(expr, name, box, done, roots=True)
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
