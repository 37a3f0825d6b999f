"""Checks a proof by applying its rules, from the claim's own goals down. It searches for nothing."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from verify.kernel.algebra.context import Context, context
from verify.kernel.algebra.domain import requirements
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import EQ
from verify.kernel.functions.lowering import lower
from verify.kernel.proof import Proof, Rejected
from verify.kernel.rules import RULES
from verify.kernel.rules.logic import as_hypothesis
from verify.kernel.rules.support import insist
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import ONE, Expr, Variable

ROOT = "claim"


def domain_of(claim: Claim) -> Context:
    """The claim's context. A hypothesis is simplified by those before it, so it waits for any that gives it a value."""
    scope = context()
    for declaration in claim.declarations:
        scope = scope.declare(*Variable(declaration.name, declaration.kind))
    waiting = list(map(as_hypothesis, claim.conditions))
    while waiting:
        waiting.remove(first := next((each for each in waiting if _has_value(scope, each.expr)), waiting[0]))
        scope = scope.assume(*first)
    return scope


def _has_value(scope: Context, expr: Expr) -> bool:
    try:
        return not requirements(scope, expr)
    except Rejected:
        return False


def goals_of(claim: Claim) -> list[Goal]:
    """Each relation has a value, and then, last, each one holds."""
    scope = domain_of(claim)
    relations = [as_hypothesis(relation) for relation in claim.relations]
    return [*requirements(scope, *(r.expr for r in relations)), *(Goal(scope, *r) for r in relations)]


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
    return RULES[rule](goal, *(arguments if rule == "cover" else _core(arguments)))


def _check(goals: list[Goal], proof: Proof, known: Mapping[str, Claim]) -> frozenset[str]:
    insist(proof.rule == ROOT and len(proof.premises) == len(goals), "the proof is not of this claim")
    pending, uses = list(zip(goals, proof.premises)), set()
    # A proof is a finite tree, so a pair seen before is checked, or will be, with no circle.
    seen: set[tuple[Goal, int]] = set()
    while pending:
        goal, step = pending.pop()
        if (goal, id(step)) in seen:
            continue
        seen.add((goal, id(step)))
        try:
            left = apply_rule(goal, step.rule, step.arguments, known)
        except (TypeError, ValueError, AttributeError, LookupError, ArithmeticError, RecursionError) as error:
            raise Rejected(f"the arguments of {step.rule} are malformed") from error
        insist(type(step.premises) is tuple, "a proof must be a finite tree")
        insist(len(left) == len(step.premises), f"{step.rule} leaves {len(left)} goals, not {len(step.premises)}")
        pending += zip(left, step.premises)
        if step.rule == "use":
            uses.add(step.arguments[0])
    return frozenset(uses)


def check_proof(claim: Claim, proof: Proof, known: Mapping[str, Claim]) -> frozenset[str]:
    """Establish the claim on its whole domain, which may be empty, and return the known claims that it rests on."""
    return _check(goals_of(claim), proof, known)


def check_empty(claim: Claim, proof: Proof) -> None:
    _check(goals_of_emptiness(claim), proof, {})
