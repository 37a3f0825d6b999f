"""What must be shown for an expression to have a value, to be continuous, or to be smooth.

Inner conditions come first, so each goal is about an expression that the earlier ones have given a value.
"""

from __future__ import annotations

from functools import lru_cache

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.identities import index_context
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, NE, OF_SYMBOL, Signs
from verify.kernel.proof import Rejected
from verify.kernel.term.core import NEGATIVE_INFINITY, add, mul, put, sub
from verify.kernel.term.expr import INFINITY, ONE, PI, TWO, ZERO, Expr, apply, fresh_name, var

Moving = frozenset[str]
_ENTIRE = frozenset(("num", "pi", "e", "add", "mul", "exp", "sin", "cos", "atan", "erf", "erfc"))


def requirements(scope: Context, *exprs: Expr, continuous: str = "", smooth: str = "") -> list[Goal]:
    """Goals that together give each expression a value on the whole domain, continuous or smooth in a variable."""
    moving, gliding = frozenset(filter(None, (continuous, smooth))), frozenset(filter(None, (smooth,)))
    return list(dict.fromkeys(goal for expr in exprs for goal in _goals(scope, expr, moving, gliding)))


def shown(scope: Context, expr: Expr, allowed: Signs) -> bool:
    """Whether the context shows the sign at a glance."""
    return scope.has_as_written(expr, allowed) or scope.has(scope.form(expr), allowed)


def needs(scope: Context, expr: Expr, allowed: Signs) -> list[Goal]:
    return [] if shown(scope, expr, allowed) else [Goal(scope, expr, allowed)]


def require_whole(scope: Context, *exprs: Expr) -> None:
    if not all(scope.is_whole(scope.form(expr)) for expr in exprs):
        raise Rejected("an index or a limit is not known to be an integer")


@lru_cache(maxsize=1 << 15)
def _goals(scope: Context, expr: Expr, moving: Moving, smooth: Moving) -> tuple[Goal, ...]:
    """`moving` holds the variables in which expr is to be continuous; `smooth`, those in which it is to be smooth."""
    if not moving <= expr.free:
        return _goals(scope, expr, moving & expr.free, smooth & expr.free)
    op = expr.op
    if op == "var":
        if expr.data not in scope.kinds:
            raise Rejected(f"{expr.data} is not declared")
        return ()
    if op in ("if", "sum", "product", "integral", "derivative", "coefficient"):
        goals = _scoped(scope, expr, moving, smooth)
    else:
        goals = [goal for argument in expr.args for goal in _goals(scope, argument, moving, smooth)]
        for condition, allowed in conditions(scope, expr, moving, smooth):
            goals += needs(scope, condition, allowed)
    return tuple(dict.fromkeys(goals))


def _hold_still(moving: Moving, *exprs: Expr) -> None:
    if any(moving & expr.free for expr in exprs):
        raise Rejected("not known to be continuous")


def conditions(
    scope: Context, expr: Expr, moving: Moving = frozenset(), smooth: Moving = frozenset()
) -> list[tuple[Expr, Signs]]:
    op, args = expr.op, expr.args
    if op in _ENTIRE:
        return []
    if op == "pow":
        return _power_conditions(scope, args[0], args[1], moving, smooth)
    if op in ("ln", "loggamma"):
        return [(args[0], GT)]
    if op in ("abs", "min", "max"):
        return [(args[0] if op == "abs" else sub(*args), NE)] if smooth else []
    if op == "gamma":
        negative = not smooth and scope.range_of(args[0]).hi <= 0
        return [(apply("sin", mul(PI, args[0])), NE) if negative else (args[0], GT)]
    if op in ("erfinv", "erfcinv"):
        y = args[0] if op == "erfcinv" else sub(ONE, args[0])
        return [(y, GT), (sub(TWO, y), GT)]
    if op in ("polygamma", "He", "uppergamma"):
        _hold_still(moving, args[0])
        if op == "uppergamma":
            return [(args[1], GE if not smooth and shown(scope, args[0], GT) else GT)]
        require_whole(scope, args[0])
        return [(args[0], GE), (args[1], GT if op == "polygamma" else ANY)]
    _hold_still(moving, expr)
    if op == "floor":
        return []
    if op == "binomial":
        n, r = args
        if scope.is_whole(scope.form(r)):
            return [] if scope.is_whole(scope.form(n)) and shown(scope, n, GE) else [(r, GE)]
        return [(add(x, ONE), GT) for x in (n, r, sub(n, r))]
    if op in ("count_indices", "count_support"):
        require_whole(scope, *args)
        return [(argument, GT if place == 3 else GE) for place, argument in enumerate(args)]
    raise Rejected(f"{op} has no real value")


def _power_conditions(scope: Context, base: Expr, n: Expr, moving: Moving, smooth: Moving) -> list[tuple[Expr, Signs]]:
    if shown(scope, base, GT):
        return []
    if moving & n.free:
        return [(base, GT)]
    if scope.is_whole(scope.form(n)):
        return [] if shown(scope, n, GE) else [(base, NE)]
    return [(base, GE if not smooth and shown(scope, n, GE) else GT)]


def _scoped(scope: Context, expr: Expr, moving: Moving, smooth: Moving) -> list[Goal]:
    op, args = expr.op, expr.args
    if op == "if":
        _hold_still(moving, *args[:2])
        gap, holds = sub(*args[:2]), OF_SYMBOL[expr.data]
        goals = requirements(scope, gap)
        for branch, allowed in ((args[2], holds), (args[3], ANY ^ holds)):
            if not shown(scope, gap, ANY ^ allowed):
                goals += _goals(scope.assume(gap, allowed), branch, moving, smooth)
        return goals
    name = fresh_name("i", set(scope.kinds) | expr.free)
    body = put(args[0], expr.data.name, var(name))
    if op in ("derivative", "coefficient"):
        place = args[1] if op == "derivative" else ZERO
        goals = list(_goals(scope, args[1], moving, smooth))
        if op == "coefficient":
            _hold_still(moving, expr)
            require_whole(scope, args[1])
            goals += needs(scope, args[1], GE)
        return goals + _smooth_at(scope, body, name, place, moving)
    limits = [limit for limit, end in zip(args[1:], (NEGATIVE_INFINITY, INFINITY)) if limit is not end]
    endless = len(limits) < 2
    _hold_still(moving, *((body,) if op == "integral" else (expr,) if endless else limits))
    goals = [goal for limit in limits for goal in _goals(scope, limit, moving, smooth)]
    if op != "integral":
        require_whole(scope, *limits)
        if op == "product" and (endless or moving):
            raise Rejected("no rule covers this product")
        goals += _goals(index_context(scope, expr, name), body, moving, smooth)
    else:
        inner = index_context(scope, expr, name)
        if not endless and not shown(scope, sub(args[2], args[1]), GE):
            goals += _integrable(
                index_context(scope, Expr(op, (args[0], args[2], args[1]), expr.data), name), body, name
            )
        goals += _integrable(inner, body, name)
        goals += [goal for end in limits if smooth & end.free for goal in _smooth_at(scope, body, name, end)]
    return [*goals, Goal(scope, expr, ANY, converges=True)] if endless else goals


def _smooth_at(scope: Context, body: Expr, name: str, place: Expr, also_in: Moving = frozenset()) -> list[Goal]:
    inner = scope.declare(name, "real").assume(sub(var(name), place), EQ)
    return list(_goals(inner, body, also_in | {name}, also_in | {name}))


def _integrable(scope: Context, body: Expr, name: str) -> list[Goal]:
    """Bounded and measurable on closed ranges: continuous pieces, joined by cases, sums and products."""
    if body.op in ("add", "mul", "if"):
        return [goal for part in body.args for goal in _integrable(scope, part, name)]
    return requirements(scope, body, continuous=name)
