"""Rules for expectations.

The integral is linear on the integrable functions, so it extends to a linear functional on all functions of an
outcome. `expect` is any such extension. Linearity therefore needs no side condition, and the normal form applies it;
order and independence hold only of what is shown to be integrable.
"""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.domain import needs, requirements
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.linearity import has_fixed_range
from verify.kernel.algebra.rewriting import index_context
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import EQ, GE, GT, NE, Signs
from verify.kernel.proof import Rejected, insist
from verify.kernel.rules.support import valid_signs
from verify.kernel.term.core import add, body_at, mul, power, sub
from verify.kernel.term.expr import FORMS, TWO, Expr, Variable, apply, var

_OVER_INDICES = ("sum", "product", "maximum")


def finite(node: Expr) -> Expr:
    return Expr("finite", (node,))


def at_outcome(node: Expr, name: str, *ops: str) -> Expr:
    insist(node.op in (ops or ("expect",)), "not an expectation")
    return body_at(node, var(name))


def _exists(scope: Context, *nodes: Expr) -> list[Goal]:
    return [*requirements(scope, *nodes), *(goal for node in nodes for goal in needs(scope, finite(node), GT))]


def _subject(goal: Goal) -> Expr:
    insist(goal.signs == GT and goal.expr.op == "finite", "the goal is not that an expectation exists")
    return goal.expr.args[0]


def random_parts(
    scope: Context, term: Expr, outcome: str, known: tuple[Expr, ...] = ()
) -> Iterator[tuple[Context, Expr]]:
    """The random variables that the term is a Borel function of, each in the context of the indices around it."""
    op, args = term.op, term.args
    if outcome not in term.free or term in known:
        return
    if op == "symbol" and term.data.kind == "measurable" and not any(outcome in index.free for index in args[:-1]):
        yield scope, term
    elif op == "image" and outcome not in args[2].free | (args[0].free - {term.data.name}):
        list(random_parts(scope, at_outcome(term, outcome, "image"), outcome, known))
        yield scope, term
    elif op in _OVER_INDICES and outcome not in args[1].free | args[2].free:
        index = unused_name(scope, "i", term)
        yield from random_parts(index_context(scope, term, index), body_at(term, var(index)), outcome, known)
    elif op in ("add", "mul", "if") or op not in FORMS:
        yield from (part for argument in args for part in random_parts(scope, argument, outcome, known))
    else:
        raise Rejected("not known to be measurable")


def positive(goal: Goal, node: Expr, name: str, allowed: Signs) -> list[Goal]:
    """An expectation that exists has the sign that its argument has at every outcome. The result is assumed.

    What is 0 at every outcome has the expectation 0, and the image 0 under a linear map.
    """
    scope = goal.scope
    valid_signs(allowed)
    insist(allowed in (EQ, GE, GT), "bad signs")
    body = at_outcome(node, name, *(("expect", "image") if allowed == EQ else ("expect",)))
    goals = requirements(scope, node) if allowed == EQ else _exists(scope, node)
    return [*goals, Goal(scope.declare(name, "outcome"), body, allowed), goal.assuming(node, allowed)]


def integrable(goal: Goal, name: str) -> list[Goal]:
    """Constants are integrable, and so are multiples, finite sums, maxima and absolute values of what is."""
    scope, node = goal.scope, _subject(goal)
    insist(node.op == "expect", "not an expectation")
    body, outcome = node.args[0], node.data.name
    parts = [part for part in body.args if outcome in part.free]
    if outcome not in body.free:
        return []
    if body.op == "mul" and len(parts) < len(body.args):
        parts = [mul(*parts)]
    elif body.op in ("sum", "maximum"):
        insist(has_fixed_range(body, outcome) and name != outcome, "the range must be finite, and not random")
        scope, parts = index_context(scope, body, name), [body_at(body, var(name))]
    else:
        insist(body.op in ("add", "abs", "min", "max"), "this need not be integrable")
    return [each for part in parts for each in needs(scope, finite(Expr("expect", (part,), node.data)), GT)]


def dominated(goal: Goal, bound: Expr, name: str, known: tuple[Expr, ...] | None) -> list[Goal]:
    """A measurable function is integrable if an integrable one is at least its absolute value.

    The integrands of the `known` expectations are measurable. With None, the function is the bound itself.
    """
    scope, inner = goal.scope, goal.scope.declare(name, "outcome")
    body, top = at_outcome(_subject(goal), name), at_outcome(bound, name)
    if known is None:
        return [*_exists(scope, bound), Goal(inner, sub(top, body), EQ)]
    list(random_parts(inner, body, name, tuple(at_outcome(each, name) for each in known)))
    return [*_exists(scope, bound, *known), Goal(inner, sub(top, apply("abs", body)), GE)]


def independent(goal: Goal, statement: Expr, first: Expr, second: Expr, name: str) -> list[Goal]:
    """E fg exists and is E f E g, if those exist and f and g depend on disjoint members of independent families."""
    scope, inner = goal.scope, goal.scope.declare(name, "outcome")
    insist(statement.op == "factorises" and (statement, GT) in scope.hypotheses, "there is no such hypothesis")
    families = set(map(_family, statement.args))
    f, g = at_outcome(first, name), at_outcome(second, name)
    goals = _exists(scope, first, second)
    for around, left in random_parts(inner, f, name):
        for both, right in random_parts(around, g, name):
            insist({(each.data, len(each.args)) for each in (left, right)} <= families, "not known to be independent")
            if left.data == right.data:
                gaps = (power(sub(*pair), TWO) for pair in zip(left.args[:-1], right.args[:-1]))
                goals += needs(both, sub(left.args[0], right.args[0]) if len(left.args) == 2 else add(*gaps), NE)
    joint = Expr("expect", (mul(f, g),), Variable(name, "outcome"))
    return [*goals, goal.assuming(finite(joint), GT).assuming(sub(joint, mul(first, second)), EQ)]


def _family(member: Expr) -> tuple[Variable, int] | None:
    """The symbol whose values, at all indices, the function lists."""
    names = []
    while member.op == "lambda":
        names.append(member.data.name)
        member = member.args[0]
    is_plain = member.op == "symbol" and member.args == tuple(map(var, names)) and len(set(names)) == len(names)
    return (member.data, len(names)) if is_plain and member.data.kind == "measurable" else None


RULES = (positive, integrable, dominated, independent)
