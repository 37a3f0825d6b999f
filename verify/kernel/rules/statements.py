"""Rules that use a statement, or prove one. A statement is a hypothesis or a goal with the sign GT."""

from __future__ import annotations

from collections.abc import Iterator
from functools import reduce

from verify.kernel.algebra.context import Context, Hypothesis
from verify.kernel.algebra.domain import needs, require_outcome, requirements
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import GT, OF_SYMBOL
from verify.kernel.functions.lowering import lower
from verify.kernel.proof import insist
from verify.kernel.term.claim import Relation, relation_of
from verify.kernel.term.core import add, body_at, folded, mul, sub
from verify.kernel.term.expr import STATEMENTS, Expr, Kind, Variable, applied, var
from verify.kernel.term.statements import chords, compare, for_all


def as_hypothesis(relation: Relation) -> Hypothesis:
    """The larger side minus the smaller. It has a value just where both sides have one."""
    left, right = lower(relation.left), lower(relation.right)
    if relation.symbol.startswith("<"):
        return Hypothesis(sub(right, left), OF_SYMBOL[relation.symbol.replace("<", ">")])
    return Hypothesis(sub(left, right), OF_SYMBOL[relation.symbol])


def parts_of(statement: Expr) -> Iterator[Hypothesis]:
    """Signs that together say the same as the statement."""
    insist(statement.op in STATEMENTS, "not a statement")
    if statement.op == "and":
        yield from (each for part in statement.args for each in parts_of(part))
    elif statement.op == "is":
        yield as_hypothesis(relation_of(statement))
    else:
        yield Hypothesis(statement, GT)


def assuming(scope: Context, statement: Expr) -> Context:
    return reduce(lambda known, part: known.assume(*part), parts_of(statement), scope)


def showing(scope: Context, statement: Expr) -> list[Goal]:
    return [goal for e, signs in parts_of(statement) for goal in (*requirements(scope, e), *needs(scope, e, signs))]


def of_kind(scope: Context, value: Expr, name: str, kind: Kind) -> list[Goal]:
    """That the term has a value of this kind: a number, or an outcome."""
    if kind == "outcome":
        require_outcome(scope, value)
        return []
    goals = requirements(scope, value)
    insist(scope.is_of_kind(scope.form(value), kind), f"{name} must be {kind}")
    return goals


def instance(goal: Goal, statement: Expr, values: tuple[Expr, ...]) -> list[Goal]:
    """What is assumed for all values holds for those that are of the right kinds and meet its guards."""
    scope, rest = goal.scope, list(values)
    goals: list[Goal] = []
    insist((statement, GT) in scope.hypotheses, "there is no such hypothesis")
    while statement.op == "implies" or (statement.op == "forall" and rest):
        if statement.op == "implies":
            goals, statement = goals + showing(scope, statement.args[0]), statement.args[1]
        else:
            goals += of_kind(scope, value := rest.pop(0), *statement.data)
            statement = body_at(statement, value)
    insist(not rest, "there are more values than variables")
    return [*goals, goal._replace(scope=assuming(scope, statement))]


def fix(goal: Goal, names: tuple[str, ...]) -> list[Goal]:
    """A statement holds for all values if it holds for new variables, about which only its guards are assumed."""
    scope, statement, rest = goal.scope, goal.expr, list(names)
    insist(goal.signs == GT, "a statement is to be shown true")
    while statement.op == "implies" or (statement.op == "forall" and rest):
        if statement.op == "implies":
            scope, statement = assuming(scope, statement.args[0]), statement.args[1]
        else:
            scope = scope.declare(name := rest.pop(0), statement.data.kind)
            statement = body_at(statement, var(name))
    parts = list(parts_of(statement))
    return [*requirements(scope, *(part.expr for part in parts)), *(Goal(scope, *part) for part in parts)]


def either(goal: Goal, statement: Expr) -> list[Goal]:
    """If one of several statements holds, they are the cases."""
    insist(statement.op == "or" and (statement, GT) in goal.scope.hypotheses, "there is no such hypothesis")
    return [goal._replace(scope=assuming(goal.scope, part)) for part in statement.args]


def choose(goal: Goal, part: Expr) -> list[Goal]:
    """One of several statements holds if this one does."""
    insist(goal.signs == GT and goal.expr.op == "or" and part in goal.expr.args, "this is not one of the alternatives")
    return [Goal(goal.scope, part, GT)]


def tangent(goal: Goal, f: Expr, symbol: str, at: Expr, name: str) -> list[Goal]:
    """A convex function on the whole line lies above some line through each point of its graph; a concave one, below.

    `symbol` is "<=" for convex and ">=" for concave, and `name` becomes the line's slope.
    """
    scope = goal.scope
    insist(symbol in ("<=", ">="), "a function is convex or concave")
    goals = [*requirements(scope, at), *showing(scope, folded(chords(f, symbol)))]
    scope = scope.declare(name, "real")
    y = Variable(unused_name(scope, "y"))
    line = add(applied(f, (at,)), mul(var(name), sub(var(y.name), at)))
    supports = for_all(y, (), compare(line, symbol, applied(f, (var(y.name),))))
    return [*goals, goal._replace(scope=scope.assume(folded(supports), GT))]


RULES = (instance, fix, either, choose, tangent)
