"""Checks a proof by applying each step's rule to the goal that the step records. It searches for nothing."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from verify.kernel.algebra.context import Context, Hypothesis, context
from verify.kernel.algebra.domain import requirements, shown
from verify.kernel.algebra.equality import stands_for
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import EQ, GT
from verify.kernel.functions.claims import core_claim
from verify.kernel.functions.lowering import lower
from verify.kernel.proof import Proof, Rejected, Sequent, insist
from verify.kernel.rules import RULES
from verify.kernel.rules.statements import as_hypothesis
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import ONE, Expr, Variable

ROOT = "claim"
# Their arguments quote parts of the goal, which are in the core language already and must stay as they are.
_QUOTING = ("evident", "product", "keep", "absurd", "cover")


def domain_of(claim: Claim) -> Context:
    """The claim's context. A hypothesis is simplified by those before it, so it waits for any that gives it a value."""
    scope, claim = context(), core_claim(claim)
    for declaration in claim.declarations:
        scope = scope.declare(*Variable(declaration.name, declaration.kind))
    waiting = list(map(as_hypothesis, claim.conditions))
    while waiting:
        ready = next((each for each in waiting if _has_value(scope, each.expr)), None)
        waiting.remove(first := ready or waiting[0])
        for positive in () if ready else _under_logarithms(first.expr):
            scope = scope if shown(scope, positive, GT) else scope.assume(positive, GT)
        scope = scope.assume(*first)
    return scope


def _under_logarithms(expr: Expr) -> list[Expr]:
    """These are positive wherever the expression has a value. A branch or a term of a sum may not be reached."""
    if expr.op not in ("add", "mul", "pow", "exp", "ln"):
        return []
    inner = (each for argument in expr.args for each in _under_logarithms(argument))
    return [*inner, *(expr.args if expr.op == "ln" else ())]


def _has_value(scope: Context, expr: Expr) -> bool:
    try:
        return not requirements(scope, expr)
    except Rejected:
        return False


def goals_of(claim: Claim) -> list[Goal]:
    """Each relation has a value, and then, last, each one holds."""
    scope = domain_of(claim)
    relations = [as_hypothesis(relation) for relation in core_claim(claim).relations]
    sides = (r.expr.args[0] if r.expr.op == "finite" else r.expr for r in relations)
    return [*requirements(scope, *sides), *(Goal(scope, *r) for r in relations)]


def goals_of_emptiness(claim: Claim) -> list[Goal]:
    """Where the conditions all hold, 1 = 0."""
    return [Goal(domain_of(claim), ONE, EQ)]


def _core(argument: Any) -> Any:
    if type(argument) is tuple:
        return tuple(map(_core, argument))
    return lower(argument) if type(argument) is Expr else argument


def apply_rule(goal: Goal, rule: str, arguments: tuple[Any, ...], known: Mapping[str, Claim]) -> list[Goal]:
    insist(rule in RULES, f"there is no rule {rule}")
    insist(goal.converges == (rule == "converges"), f"{rule} does not apply to this kind of goal")
    if rule == "use":
        insist(arguments[0] in known, f"{arguments[0]} is not known")
        return RULES[rule](goal, known[arguments[0]], *_core(arguments[1:]))
    return RULES[rule](goal, *(arguments if rule in _QUOTING else _core(arguments)))


def _implies(recorded: Sequent, goal: Goal) -> bool:
    """Whether they are one goal, but for how its expression and its hypotheses are written."""
    scope, own = goal.scope, goal.sequent
    if recorded._replace(hypotheses=own.hypotheses, expr=own.expr) != own or goal.converges:
        return False
    return stands_for(scope, recorded.expr, goal.expr) and all(
        (new, signs) in scope.hypotheses or any(s == signs and stands_for(scope, new, e) for e, s in scope.hypotheses)
        for new, signs in recorded.hypotheses
    )


def _require_premises(goals: list[Goal], step: Proof) -> None:
    """Each goal that a step leaves is that of one of its premises."""
    recorded = [premise.goal for premise in step.premises if premise.goal is not None]
    for goal in goals:
        is_recorded = goal.sequent in recorded or any(_implies(sequent, goal) for sequent in recorded)
        insist(is_recorded, f"{step.rule} leaves a goal that is not recorded")


def check_goals(goals: list[Goal], proof: Proof, known: Mapping[str, Claim]) -> frozenset[str]:
    """Each step is checked by itself, on the goal that it records. A proof is a finite tree, so there is no circle."""
    insist(proof.rule == ROOT, "the proof is not of a claim")
    uses = set()
    for step in steps_of(proof):
        try:
            if step is not proof:
                goals = apply_rule(goal_of(step), step.rule, step.arguments, known)
            _require_premises(goals, step)
        except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError, RecursionError) as error:
            raise Rejected(f"a use of {step.rule} is malformed") from error
        if step.rule == "use":
            uses.add(step.arguments[0])
    return frozenset(uses)


def goal_of(step: Proof) -> Goal:
    if step.goal is None:
        raise Rejected(f"a use of {step.rule} records no goal")
    variables, hypotheses, expr, signs, converges = step.goal
    return Goal(context(variables, tuple(map(Hypothesis._make, hypotheses))), expr, signs, converges)


def steps_of(proof: Proof) -> Iterator[Proof]:
    """Each distinct step once, from the root, and the main line of the argument first."""
    pending, seen = [proof], set()
    while pending:
        if id(step := pending.pop()) not in seen:
            seen.add(id(step))
            insist(type(step.premises) is tuple, "a proof must be a finite tree")
            yield step
            pending += step.premises


def check_proof(claim: Claim, proof: Proof, known: Mapping[str, Claim]) -> frozenset[str]:
    """Establish the claim on its whole domain, which may be empty, and return the known claims that it rests on."""
    return check_goals(goals_of(claim), proof, known)


def check_empty(claim: Claim, proof: Proof) -> None:
    check_goals(goals_of_emptiness(claim), proof, {})
