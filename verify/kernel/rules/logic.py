"""Rules that change the context: lemmas, cases, new variables, induction."""

from __future__ import annotations

from functools import reduce

from verify.kernel.algebra.context import Context, Hypothesis, context
from verify.kernel.algebra.domain import needs, require_whole, requirements
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import ANY, EQ, GE, Signs, union
from verify.kernel.functions.claims import core_claim
from verify.kernel.proof import insist
from verify.kernel.rules.chance import random_parts
from verify.kernel.rules.statements import as_hypothesis, of_kind
from verify.kernel.rules.support import free_of, replaced, valid_signs
from verify.kernel.term.claim import Claim
from verify.kernel.term.core import add, body_at, put, sub
from verify.kernel.term.expr import ONE, Expr, Kind, Variable, is_number, var


def have(goal: Goal, expr: Expr, allowed: Signs) -> list[Goal]:
    """What has a value and is proved may be assumed."""
    valid_signs(allowed)
    scope = goal.scope
    return [*requirements(scope, expr), Goal(scope, expr, allowed), goal.assuming(expr, allowed)]


def use(goal: Goal, claim: Claim, values: tuple[Expr | None, ...]) -> list[Goal]:
    """A known claim holds at any values that are of its variables' kinds and meet its conditions.

    A symbol's value is a function that has a value everywhere. A named symbol stands for itself, and takes None.
    """
    insist(claim.large is None and claim.constant is None, "the claim has a number that is still to be found")
    scope, claim, goals = goal.scope, core_claim(claim), []
    insist(len(values) == len(claim.declarations), "one value is needed for each variable")
    names = {declaration.name for declaration in claim.declarations}
    insist(len(names) == len(values), "a variable is declared twice")
    insist(all(part.free <= names for part in (*claim.conditions, *claim.relations)), "an undeclared variable")
    point = {}
    for (name, kind, *_), role, value in zip(claim.declarations, (each.role for each in claim.declarations), values):
        if role == "named" or value is None:
            is_declared = scope.kinds.get(name) == kind and not is_number(kind)
            insist(role == "named" and value is None and is_declared, "a named symbol stays as it is")
        else:
            is_symbol = kind in ("function", "measurable")
            goals += _of_function(scope, value, kind) if is_symbol else of_kind(scope, value, name, kind)
            point[name] = value
    for expr, allowed in (as_hypothesis(condition.at(point)) for condition in claim.conditions):
        goals += [*requirements(scope, expr), *needs(scope, expr, allowed)]
    conclusions = [as_hypothesis(relation.at(point)) for relation in claim.relations]
    goals += requirements(scope, *(conclusion.expr for conclusion in conclusions))
    return [*goals, goal._replace(scope=reduce(lambda known, new: known.assume(*new), conclusions, scope))]


def _of_function(scope: Context, value: Expr, kind: Kind) -> list[Goal]:
    kinds, name = [], ""
    while value.op == "lambda":
        kinds.append(value.data.kind)
        scope = scope.declare(name := unused_name(scope, "x", value), value.data.kind)
        value = body_at(value, var(name))
    is_random = kind == "measurable"
    insist(kinds == ["real"] * (len(kinds) - is_random) + ["outcome"] * is_random, "the function has other arguments")
    if is_random:
        list(random_parts(scope, value, name))
    return requirements(scope, value)


def cases(goal: Goal, expr: Expr, sets: tuple[Signs, ...]) -> list[Goal]:
    """If `expr` has a value and the sets hold every sign, the domain is covered by the cases `expr is S`."""
    valid_signs(*sets)
    insist(union(sets) == ANY, "the cases do not cover the domain")
    scope = goal.scope
    return [*requirements(scope, expr), *(goal.assuming(expr, allowed) for allowed in sets)]


def parity(goal: Goal, name: str) -> list[Goal]:
    """An integer is even or odd."""
    scope = goal.scope
    insist(scope.kinds.get(name) == "integer", f"{name} is not an integer")
    kinds: tuple[Kind, ...] = ("even", "odd")
    splits = (tuple(Variable(name, kind) if old.name == name else old for old in scope.variables) for kind in kinds)
    return [goal._replace(scope=context(variables, scope.hypotheses)) for variables in splits]


def keep(goal: Goal, hypotheses: tuple[tuple[Expr, Signs], ...]) -> list[Goal]:
    """Dropping or reordering hypotheses loses no point of the domain."""
    scope = goal.scope
    insist(all(kept in scope.hypotheses for kept in hypotheses), "there is no such hypothesis")
    own = tuple(scope.hypotheses[scope.hypotheses.index(kept)] for kept in hypotheses)
    return [goal._replace(scope=context(scope.variables, own))]


def remark(goal: Goal, words: str) -> list[Goal]:
    """Nothing changes. The words name, for a reader, the argument that follows."""
    insist(type(words) is str, "a remark is text")
    return [goal]


def absurd(goal: Goal, expr: Expr, allowed: Signs) -> list[Goal]:
    """If the other hypotheses rule this one out, the domain is empty."""
    scope = goal.scope
    insist((expr, allowed) in scope.hypotheses, "there is no such hypothesis")
    others = tuple(other for other in scope.hypotheses if other != (expr, allowed))
    return [Goal(context(scope.variables, others), expr, ANY ^ allowed)]


def name_(goal: Goal, name: str, kind: Kind, expr: Expr) -> list[Goal]:
    """An expression with a value of some kind may be given a new name, which then stands for it."""
    scope = goal.scope
    insist(kind in ("real", "integer", "even", "odd"), "not a variable")
    goals = requirements(scope, expr)
    insist(scope.is_of_kind(scope.form(expr), kind), f"{name} is not known to be {kind}")
    hypotheses = tuple(Hypothesis(replaced(old, expr, var(name)), allowed) for old, allowed in scope.hypotheses)
    named = context(scope.declare(name, kind).variables, hypotheses).assume(sub(var(name), expr), EQ)
    return [*goals, Goal(named, replaced(goal.expr, expr, var(name)), goal.signs)]


def substitute(goal: Goal, name: str, value: Expr) -> list[Goal]:
    """If x - value is 0, the value may stand for x in the goal and in the hypotheses."""
    scope = goal.scope
    goals = [*requirements(scope, var(name), value), *needs(scope, sub(var(name), value), EQ)]
    hypotheses = tuple(Hypothesis(put(expr, name, value), allowed) for expr, allowed in scope.hypotheses)
    return [*goals, Goal(context(scope.variables, hypotheses), put(goal.expr, name, value), goal.signs)]


def induction(goal: Goal, name: str, first: Expr, last: Expr | None) -> list[Goal]:
    """For an integer n with first <= n <= last, where `first` is an integer and neither end mentions n.

    If e has a value at each integer of that range, is S at `first`, and is S at n + 1 whenever it is at n, then e is S.
    Hypotheses that mention n are dropped, since they need not hold at the smaller integers.
    """
    scope, n = goal.scope, var(name)
    free_of(name, first, last)
    goals = [*requirements(scope, n, first), *needs(scope, sub(n, first), GE)]
    require_whole(scope, n, first)
    base = scope.release(name, "integer")
    if last is None:
        whole = step = base.assume(sub(n, first), GE)
    else:
        goals += [*requirements(scope, last), *needs(scope, sub(last, n), GE)]
        base = base.assume(sub(last, first), GE)
        whole, step = (base.assume(sub(n, first), GE).assume(sub(last, top), GE) for top in (n, add(n, ONE)))
    return [
        *goals,
        *requirements(whole, goal.expr),
        Goal(base, put(goal.expr, name, first), goal.signs),
        Goal(step.assume(goal.expr, goal.signs), put(goal.expr, name, add(n, ONE)), goal.signs),
    ]


RULES = (have, use, cases, parity, keep, remark, absurd, name_, substitute, induction)
