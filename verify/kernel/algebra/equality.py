"""When one way of writing an expression may stand for another, so that no proof depends on how terms are arranged."""

from __future__ import annotations

from verify.kernel.algebra import normal
from verify.kernel.algebra.context import Context
from verify.kernel.algebra.domain import conditions, requirements
from verify.kernel.algebra.identities import without_squared_sines
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import GE, GT, NE, within
from verify.kernel.proof import Rejected
from verify.kernel.term.core import ENDLESS, body_at, is_whole, sub
from verify.kernel.term.expr import BINDERS, STATEMENTS, ZERO, Expr, var

# A node of these kinds may have a value although one of its arguments has none.
_LAZY = {*BINDERS, *STATEMENTS, "if"}


def vanishes(scope: Context, expr: Expr) -> bool:
    """Whether exact algebra shows it to be 0 wherever it has a value."""
    return bool(normal.factors_of(scope, without_squared_sines(scope.form(expr)))[0] == 0)


def stands_for(scope: Context, new: Expr, old: Expr) -> bool:
    """Whether `new` has a value, the same as `old`, at each point of the domain where `old` has one."""
    if new is old or old in ENDLESS:
        return new is old
    parts, valued = _parts(old, {}), scope
    for part in parts:
        if part.op == "ln":
            valued = valued.assume(part.args[0], GT)
        elif part.op == "pow" and (n := part.args[1]).op == "num" and (n.data < 0 or not is_whole(n)):
            valued = valued.assume(part.args[0], NE if is_whole(n) else GT if n.data < 0 else GE)
    try:
        return any(vanishes(known, sub(new, old)) for known in (scope, valued)) and all(
            node in parts or any(_alike(scope, node, part) for part in parts) or _meets_conditions(valued, node)
            for node in _parts(new, {})
        )
    except Rejected:
        return False


def _parts(expr: Expr, found: dict[Expr, None]) -> dict[Expr, None]:
    """The subtrees that have a value wherever the expression has one, children first."""
    if expr not in found:
        is_random = expr.op == "symbol" and expr.data.kind == "measurable"
        for argument in () if expr.op in _LAZY else expr.args[:-1] if is_random else expr.args:
            _parts(argument, found)
        found[expr] = None
    return found


def _alike(scope: Context, new: Expr, old: Expr) -> bool:
    """Whether they are one function of arguments that stand for each other. Arithmetic is left to its conditions."""
    if (new.op, new.data) != (old.op, old.data) or new.op in ("add", "mul", *STATEMENTS):
        return False
    if len(new.args) != len(old.args):
        return False
    pairs = list(zip(new.args, old.args))
    if new.op in BINDERS:
        name = unused_name(scope, "i", new, old)
        scope = scope.declare(name, new.data.kind)
        pairs[0] = body_at(new, var(name)), body_at(old, var(name))
    return all(stands_for(scope, *pair) for pair in pairs)


def _meets_conditions(scope: Context, node: Expr) -> bool:
    """Whether the node has a value, given that its parts have."""
    if node.op == "symbol":
        numbers = node.args[: len(node.args) - (node.data.kind == "measurable")]
        at_zero = Expr("symbol", (*(ZERO for _ in numbers), *node.args[len(numbers) :]), node.data)
        return not requirements(scope, at_zero)
    if node.op in _LAZY or not node.args:
        return not requirements(scope, node)
    return all(within(normal.sign_by_factors(scope, scope.form(e)), signs) for e, signs in conditions(scope, node))
