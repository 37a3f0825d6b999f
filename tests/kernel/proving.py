"""Proofs written by hand, with no search."""

from verify.kernel.checker import ROOT, apply_rule, check_proof, domain_of, goals_of
from verify.kernel.core import lower
from verify.kernel.goal import CONVERGES
from verify.kernel.proof import Proof, Rejected
from verify.language.parse import parse_claim, parse_expression


def claim(text):
    """From "RELATION | DECLARATION; ... | HYPOTHESIS; ...", whose last two parts may be left out."""
    relation, *lists = text.split("|")
    return parse_claim(relation, *([part.strip() for part in parts.split(";") if part.strip()] for parts in lists))


def expr(text):
    return lower(parse_expression(text, "abijkmnstuxyz"))


def scope(text):
    return domain_of(claim(f"0 = 0 | {text}"))[0]


def follow(goal, steps, known):
    """Apply each step (rule, *arguments) to the last goal that the one before left, and call all else evident.

    A list before a step holds the steps for that step's last goal but one.
    """
    if not steps:
        return Proof("evident")
    side, steps = (steps[0], steps[1:]) if isinstance(steps[0], list) else ([], steps)
    rule, *arguments = steps[0]
    goals = apply_rule(goal, rule, tuple(arguments), known)
    scripts = [*[[]] * len(goals), side, steps[1:]][2:]
    return Proof(rule, tuple(arguments), tuple(follow(*pair, known) for pair in zip(goals, scripts)))


def proof_of(stated, *steps, tails=(), known=None):
    """`steps` prove the relation, and `tails` that a sum or integral converges."""
    *sides, main = goals_of(stated)
    proofs = [follow(goal, list(tails) if goal.signs == CONVERGES else [], known or {}) for goal in sides]
    return Proof(ROOT, (), (*proofs, follow(main, list(steps), known or {})))


def accepts(text, *steps, tails=(), known=None):
    stated = claim(text)
    try:
        check_proof(stated, proof_of(stated, *steps, tails=tails, known=known), known or {})
    except Rejected:
        return False
    return True
