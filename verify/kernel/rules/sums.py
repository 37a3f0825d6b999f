"""Rules for sums and integrals. Most replace one, in the goal, by something equal to it."""

from __future__ import annotations

from verify.kernel.algebra.asymptotics import limit
from verify.kernel.algebra.context import Context
from verify.kernel.algebra.domain import needs, require_whole, requirements
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.rewriting import index_context
from verify.kernel.algebra.signs import EQ, GE, GT, Signs
from verify.kernel.functions.derivative import derivative
from verify.kernel.proof import insist
from verify.kernel.rules.support import free_of, replaced, valid_direction, valid_signs
from verify.kernel.term.core import ENDLESS, NEGATIVE_INFINITY, add, body_at, is_endless, mul, neg, put, sub
from verify.kernel.term.expr import INFINITY, ONE, Expr, Variable, apply, num, var


def _unpack(scope: Context, node: Expr, *ops: str) -> tuple[Expr, Expr, Expr]:
    insist(node.op in ops and node.data.kind in ("integer", "real"), "not a plain sum or integral")
    insist(node.free <= scope.kinds.keys(), "an undeclared variable")
    body, low, high = node.args
    insist(low is not INFINITY and high is not NEGATIVE_INFINITY, "an infinite limit on the wrong side")
    return body, low, high


def _inside(scope: Context, node: Expr, name: str) -> Context:
    return index_context(scope, node, name, closed=False)


def _in_order(scope: Context, op: str, low: Expr, high: Expr, allowed: Signs = GE) -> list[Goal]:
    """That the range's length, or its number of terms, has these signs."""
    if low is NEGATIVE_INFINITY or high is INFINITY:
        return []
    return needs(scope, sub(high, low) if op == "integral" else add(sub(high, low), ONE), allowed)


def termwise(goal: Goal, parts: tuple[tuple[Expr, Expr], ...], name: str, allowed: Signs) -> list[Goal]:
    """For sums, or integrals, over one range: c1 S1 + ... + cn Sn has the sign of c1 f1 + ... + cn fn on that range.

    An integral's limits must be in order, and a strict sign needs a range that is not empty. The result is assumed.
    """
    scope, first = goal.scope, parts[0][1]
    valid_signs(allowed)
    insist(allowed in (EQ, GE, GT), "bad signs")
    _, low, high = _unpack(scope, first, "sum", "integral")
    combined = add(*(mul(weight, node) for weight, node in parts))
    goals = requirements(scope, combined)
    for _, node in parts:
        for own, common in zip(_unpack(scope, node, first.op)[1:], (low, high)):
            if own is not common:
                insist(own not in ENDLESS and common not in ENDLESS, "the limits differ")
                goals += needs(scope, sub(own, common), EQ)
    if first.op == "integral" or allowed == GT:
        goals += _in_order(scope, first.op, low, high, GT if allowed == GT else GE)
    terms = add(*(mul(weight, body_at(node, var(name))) for weight, node in parts))
    return [*goals, Goal(_inside(scope, first, name), terms, allowed), goal.assuming(combined, allowed)]


def reindex(goal: Goal, node: Expr, direction: int, shift: Expr) -> list[Goal]:
    """i -> direction * i + shift, for an integer shift, maps a finite range of integers onto another."""
    scope = goal.scope
    valid_direction(direction)
    _, low, high = _unpack(scope, node, "sum")
    insist(not is_endless(node), "the sum must be finite")
    goals = requirements(scope, shift)
    require_whole(scope, shift)
    index = Variable("_" * (1 + max(map(len, scope.kinds), default=0)), "integer")
    limits = (sub(low, shift), sub(high, shift)) if direction == 1 else (sub(shift, high), sub(shift, low))
    moved = Expr("sum", (body_at(node, add(mul(num(direction), var(index.name)), shift)), *limits), index)
    return [*goals, goal._replace(expr=replaced(goal.expr, node, moved))]


def divide(goal: Goal, node: Expr, at: Expr) -> list[Goal]:
    """A range may be cut in two, the first part ending at `at`, if neither part has a negative length."""
    scope = goal.scope
    body, low, high = _unpack(scope, node, "sum", "product", "integral")
    goals, resume = requirements(scope, at), at
    if node.op != "integral":
        require_whole(scope, at)
        resume = add(at, ONE)
    goals += [*_in_order(scope, node.op, low, at), *_in_order(scope, node.op, resume, high)]
    parts = Expr(node.op, (body, low, at), node.data), Expr(node.op, (body, resume, high), node.data)
    return [*goals, goal._replace(expr=replaced(goal.expr, node, mul(*parts) if node.op == "product" else add(*parts)))]


def interleave(goal: Goal, node: Expr) -> list[Goal]:
    """A sum is its terms of even index plus those of odd index."""
    _unpack(goal.scope, node, "sum")
    even, odd = (Expr("sum", node.args, node.data._replace(kind=kind)) for kind in ("even", "odd"))
    return [goal._replace(expr=replaced(goal.expr, node, add(even, odd)))]


def exchange(goal: Goal, node: Expr) -> list[Goal]:
    """Two finite sums may change places, if neither's limits mention the other's index. The equation is assumed."""
    scope = goal.scope
    inner, *outer_limits = _unpack(scope, node, "sum")
    insist(inner.op == "sum" and inner.data.name != node.data.name, "not a sum of sums")
    insist(not is_endless(node) and not is_endless(inner), "the sums must be finite")
    free_of(node.data.name, *inner.args[1:])
    free_of(inner.data.name, *outer_limits)
    swapped = Expr("sum", (Expr("sum", (inner.args[0], *outer_limits), node.data), *inner.args[1:]), inner.data)
    return [*requirements(scope, node, swapped), goal.assuming(sub(node, swapped), EQ)]


def antiderivative(goal: Goal, node: Expr, name: str, primitive: Expr) -> list[Goal]:
    """If F' = f, the integral of f is F(b) - F(a); if F(i + 1) - F(i) = f(i), the sum is F(b + 1) - F(a).

    The limits are in order. F has a value on the whole closed range; for an integral it is continuous there and smooth
    inside. At an infinite end F is smooth, and its limit stands for its value.
    """
    scope, x = goal.scope, var(name)
    _, low, high = _unpack(scope, node, "sum", "integral")
    inside = _inside(scope, node, name)
    if node.op == "sum":
        high = high if high is INFINITY else add(high, ONE)
        change = sub(put(primitive, name, add(x, ONE)), primitive)
    else:
        change = derivative(primitive, name)
    goals = _in_order(scope, node.op, low, node.args[2])
    if node.op == "sum" and not is_endless(node):
        goals += requirements(index_context(scope, Expr("sum", (ONE, low, high), node.data), name), primitive)
    else:
        span = Expr("integral", (ONE, low, high), Variable(name))
        goals += requirements(index_context(scope, span, name), primitive, continuous=name)
        goals += requirements(_inside(scope, span, name), primitive, smooth=name)

    def at_end(end: Expr, side: int) -> Expr:
        if end in ENDLESS:
            return limit(scope.declare(name, "real"), primitive, name, None, side)
        return put(primitive, name, end)

    ends = at_end(high, -1), at_end(low, 1)
    goals += requirements(scope, *(value for value, end in zip(ends, (high, low)) if end in ENDLESS))
    matches = Goal(inside, sub(change, body_at(node, x)), EQ)
    return [*goals, matches, goal._replace(expr=replaced(goal.expr, node, sub(*ends)))]


def converges(goal: Goal, name: str, tails: tuple[tuple[Expr, Expr], ...]) -> list[Goal]:
    """Each infinite end has a cut c and a T >= 0 beyond c that falls, outward, by at least |f|.

    For a sum that is |f(i)| <= T(i) - T(next i), for an integral |f| <= |T'|; so the tail is bounded by a value of T.
    """
    scope, node, x = goal.scope, goal.expr, var(name)
    insist(node.op in ("sum", "integral"), "not a sum or an integral")
    directions = [way for end, endless, way in zip(node.args[1:], ENDLESS, (-1, 1)) if end is endless]
    insist(len(tails) == len(directions), "one tail is needed for each infinite end")
    goals = []
    for (cut, bound), direction in zip(tails, directions):
        beyond = scope.declare(name, "real" if node.op == "integral" else "integer")
        beyond = beyond.assume(mul(num(direction), sub(x, cut)), GT)
        if node.op == "integral":
            fall = neg(mul(num(direction), derivative(bound, name)))
        else:
            fall = sub(bound, put(bound, name, add(x, num(direction))))
        goals += [*requirements(scope, cut), *requirements(beyond, bound, smooth=name if node.op == "integral" else "")]
        goals += [] if node.data.kind in ("integer", "real") else [Goal(beyond, fall, GE)]
        goals += [Goal(beyond, bound, GE), Goal(beyond, sub(fall, apply("abs", body_at(node, x))), GE)]
    return goals


RULES = (termwise, reindex, divide, interleave, exchange, antiderivative, converges)
