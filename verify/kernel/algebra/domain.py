"""What must be shown for an expression to have a value, to be continuous, or to be smooth.

Inner conditions come first, so each goal is about an expression that the earlier ones have given a value.
"""

from __future__ import annotations

from functools import lru_cache

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.rewriting import index_context
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import ANY, EQ, GE, NE, OF_SYMBOL, OF_TEST, Signs
from verify.kernel.functions.record import CONTINUOUS, DEFINED, SMOOTH, Condition
from verify.kernel.functions.table import regions
from verify.kernel.proof import Rejected, insist
from verify.kernel.term.core import ENDLESS, body_at, mul, sub
from verify.kernel.term.expr import FORMS, PI, SCALAR_FORMS, STATEMENTS, ZERO, Expr, apply, is_number, var

Names = frozenset[str]


def requirements(scope: Context, *exprs: Expr, continuous: str = "", smooth: str = "") -> list[Goal]:
    """Goals that together give each expression a value on the whole domain, continuous or smooth in a variable."""
    names = frozenset(filter(None, (continuous, smooth))), frozenset(filter(None, (smooth,)))
    return list(dict.fromkeys(goal for expr in exprs for goal in _goals(scope, expr, *names)))


def shown(scope: Context, expr: Expr, allowed: Signs) -> bool:
    """Whether the context shows the sign, with no search."""
    return scope.has_as_written(expr, allowed) or scope.has(scope.form(expr), allowed)


def needs(scope: Context, expr: Expr, allowed: Signs) -> list[Goal]:
    return [] if shown(scope, expr, allowed) else [Goal(scope, expr, allowed)]


def require_whole(scope: Context, *exprs: Expr) -> None:
    if not all(scope.is_whole(scope.form(expr)) for expr in exprs):
        raise Rejected("an index or a limit is not known to be an integer")


@lru_cache(maxsize=1 << 15)
def _goals(scope: Context, expr: Expr, continuous: Names, smooth: Names) -> tuple[Goal, ...]:
    """expr is to be continuous in the first variables, and smooth in the second, which are among them."""
    if not continuous <= expr.free:
        return _goals(scope, expr, continuous & expr.free, smooth & expr.free)
    op = expr.op
    if op == "var":
        if not is_number(scope.kinds.get(expr.data, "function")):
            raise Rejected(f"{expr.data} is not declared as a number")
        return ()
    if op in ("if", "sum", "product", "integral", "derivative", "coefficient"):
        goals = _scoped(scope, expr, continuous, smooth)
    elif op in FORMS and op not in SCALAR_FORMS:
        _require_fixed(continuous, expr)
        goals = _sorted(scope, expr)
    else:
        goals = [goal for argument in expr.args for goal in _goals(scope, argument, continuous, smooth)]
        for condition, allowed in conditions(scope, expr, continuous, smooth):
            goals += needs(scope, condition, allowed)
    return tuple(dict.fromkeys(goals))


def _require_fixed(continuous: Names, *exprs: Expr) -> None:
    if any(continuous & expr.free for expr in exprs):
        raise Rejected("not known to be continuous")


def conditions(
    scope: Context, expr: Expr, continuous: Names = frozenset(), smooth: Names = frozenset()
) -> list[tuple[Expr, Signs]]:
    """What the node itself needs, if its arguments have values: that of the first region that plainly applies."""
    if expr.op in ("num", "add", "mul"):
        return []
    for region in regions(expr, SMOOTH if smooth else CONTINUOUS if continuous else DEFINED, continuous):
        if all(is_evident(scope, condition) for condition in region.when):
            require_whole(scope, *(each for each, test in region.needs if test == "integer"))
            return [as_signs(condition) for condition in region.needs if condition[1] != "integer"]
    raise Rejected("not known to be continuous")


def as_signs(condition: Condition) -> tuple[Expr, Signs]:
    expr, test = condition
    return (apply("sin", mul(PI, expr)), NE) if test == "fraction" else (expr, OF_TEST[test])


def is_evident(scope: Context, condition: Condition) -> bool:
    return scope.is_whole(scope.form(condition[0])) if condition[1] == "integer" else shown(scope, *as_signs(condition))


def _scoped(scope: Context, expr: Expr, continuous: Names, smooth: Names) -> list[Goal]:
    op, args = expr.op, expr.args
    if op == "if":
        _require_fixed(continuous, *args[:2])
        gap, holds = sub(*args[:2]), OF_SYMBOL[expr.data]
        goals = requirements(scope, gap)
        for branch, allowed in ((args[2], holds), (args[3], ANY ^ holds)):
            if not shown(scope, gap, ANY ^ allowed):
                goals += _goals(scope.assume(gap, allowed), branch, continuous, smooth)
        return goals
    name = unused_name(scope, "i", expr)
    body = body_at(expr, var(name))
    if op in ("derivative", "coefficient"):
        place = args[1] if op == "derivative" else ZERO
        goals = list(_goals(scope, args[1], continuous, smooth))
        if op == "coefficient":
            _require_fixed(continuous, expr)
            require_whole(scope, args[1])
            goals += needs(scope, args[1], GE)
        return goals + _smooth_at(scope, body, name, place, continuous)
    limits = [limit for limit, end in zip(args[1:], ENDLESS) if limit is not end]
    endless = len(limits) < 2
    _require_fixed(continuous, *((body,) if op == "integral" else (expr,) if endless else limits))
    goals = [goal for limit in limits for goal in _goals(scope, limit, continuous, smooth)]
    if op != "integral":
        require_whole(scope, *limits)
        if op == "product" and (endless or continuous):
            raise Rejected("no rule covers this product")
        goals += _goals(index_context(scope, expr, name), body, continuous, smooth)
    else:
        inner = index_context(scope, expr, name)
        if not endless and not shown(scope, sub(args[2], args[1]), GE):
            reversal = Expr(op, (args[0], args[2], args[1]), expr.data)
            goals += _integrable(index_context(scope, reversal, name), body, name)
        goals += _integrable(inner, body, name)
        goals += [goal for end in limits if smooth & end.free for goal in _smooth_at(scope, body, name, end)]
    return [*goals, Goal(scope, expr, ANY, converges=True)] if endless else goals


def require_outcome(scope: Context, expr: Expr) -> None:
    insist(expr.op == "var" and scope.kinds.get(expr.data) == "outcome", "not an outcome")


def _sorted(scope: Context, expr: Expr) -> list[Goal]:
    """A symbol has a value at all numbers, and a statement always. The others need one for their body throughout."""
    op, args = expr.op, expr.args
    insist(expr.free <= scope.kinds.keys(), "a name is not declared")
    if op in STATEMENTS:
        return []
    if op == "symbol":
        insist(scope.kinds[expr.data.name] == expr.data.kind, f"{expr.data.name} is not declared as a function")
        if expr.data.kind == "measurable":
            require_outcome(scope, args[-1])
        return requirements(scope, *(args[:-1] if expr.data.kind == "measurable" else args))
    insist(op in ("maximum", "expect", "supremum", "image"), f"{op} has no real value")
    name = unused_name(scope, "i")
    body = body_at(expr, var(name))
    if op == "maximum":
        goals = [*requirements(scope, *args[1:]), *needs(scope, sub(args[2], args[1]), GE)]
        require_whole(scope, *args[1:])
        return goals + requirements(index_context(scope, expr, name), body)
    if op == "image":
        require_outcome(scope, args[1])
    return [*requirements(scope, *args[2:]), *requirements(scope.declare(name, "outcome"), body)]


def _smooth_at(scope: Context, body: Expr, name: str, place: Expr, also_in: Names = frozenset()) -> list[Goal]:
    inner = scope.declare(name, "real").assume(sub(var(name), place), EQ)
    return list(_goals(inner, body, also_in | {name}, also_in | {name}))


def _integrable(scope: Context, body: Expr, name: str) -> list[Goal]:
    """Bounded and measurable on closed ranges: continuous pieces, joined by cases, sums and products."""
    if body.op in ("add", "mul", "if"):
        return [goal for part in body.args for goal in _integrable(scope, part, name)]
    return requirements(scope, body, continuous=name)
