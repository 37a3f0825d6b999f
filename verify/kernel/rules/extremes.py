"""Rules for the maximum over a finite range, and for the supremum over all outcomes."""

from __future__ import annotations

from verify.kernel.algebra.domain import needs, requirements
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.rewriting import index_context
from verify.kernel.algebra.signs import EQ, GE, GT
from verify.kernel.proof import insist
from verify.kernel.rules.chance import at_outcome, finite
from verify.kernel.rules.statements import of_kind
from verify.kernel.term.core import body_at, sub
from verify.kernel.term.expr import Expr, var


def member(goal: Goal, node: Expr, at: Expr) -> list[Goal]:
    """A maximum is at least each term of its range, and a finite supremum at least each value."""
    scope = goal.scope
    insist(node.op in ("maximum", "supremum"), "not a maximum or a supremum")
    goals = [*requirements(scope, node), *of_kind(scope, at, *node.data)]
    if node.op == "supremum":
        goals += needs(scope, finite(node), GT)
    else:
        goals += [*needs(scope, sub(at, node.args[1]), GE), *needs(scope, sub(node.args[2], at), GE)]
    return [*goals, goal.assuming(sub(node, body_at(node, at)), GE)]


def attained(goal: Goal, node: Expr, name: str) -> list[Goal]:
    """A maximum is one of its terms. `name` becomes that term's index."""
    insist(node.op == "maximum", "not a maximum")
    inner = index_context(goal.scope, node, name)
    equation = sub(node, body_at(node, var(name)))
    return [*requirements(goal.scope, node), goal._replace(scope=inner.assume(equation, EQ))]


def least(goal: Goal, node: Expr, bound: Expr, name: str) -> list[Goal]:
    """If no value exceeds a bound, the supremum is finite and does not exceed it."""
    scope = goal.scope
    below = Goal(scope.declare(name, "outcome"), sub(bound, at_outcome(node, name, "supremum")), GE)
    bounded = scope.assume(finite(node), GT).assume(sub(bound, node), GE)
    return [*requirements(scope, node, bound), below, goal._replace(scope=bounded)]


RULES = (member, attained, least)
