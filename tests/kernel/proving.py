"""Proofs written by hand, with no search."""

from verify.kernel.functions.lowering import lower
from verify.kernel.judge.checker import ROOT, apply_rule, check_proof, domain_of, goal_of, goals_of
from verify.kernel.proof import Proof, Rejected
from verify.kernel.rules.algebra import evident_form
from verify.language.parse import parse_claim, parse_expression
from verify.language.printers.text import to_text
from verify.run.certificate_json import SIGNS


def claim(text):
    """From "RELATION | DECLARATION; ... | HYPOTHESIS; ...", whose last two parts may be left out."""
    relation, *lists = text.split("|")
    return parse_claim(relation, *([part.strip() for part in parts.split(";") if part.strip()] for parts in lists))


def expr(text):
    return lower(parse_expression(text, "abijkmnstuxyz"))


def scope(text):
    return domain_of(claim(f"0 = 0 | {text}"))


def evident(goal):
    return Proof("evident", (goal.expr,), (), goal.sequent)


def follow(goal, steps, known):
    """Apply each step (rule, *arguments) to the last goal that the one before left, and call all else evident."""
    if not steps:
        return evident(goal)
    rule, *arguments = steps[0]
    try:
        goals = apply_rule(goal, rule, tuple(arguments), known)
    except Exception:
        goals = []  # The checker is the one to refuse it.
    scripts = [()] * (len(goals) - 1) + [steps[1:]]
    return Proof(rule, tuple(arguments), tuple(follow(*pair, known) for pair in zip(goals, scripts)), goal.sequent)


def proof_of(stated, *steps, tails=(), known=None):
    """`steps` prove the relation, and `tails` that a sum or integral converges."""
    *sides, main = goals_of(stated)
    proofs = [follow(goal, tails if goal.converges else (), known or {}) for goal in sides]
    return Proof(ROOT, (), (*proofs, follow(main, steps, known or {})))


def refusal(text, *steps, tails=(), known=None):
    """Why the checker refuses this proof, or None. A goal that is not evident is named."""
    stated = claim(text)
    try:
        proof = proof_of(stated, *steps, tails=tails, known=known)
        check_proof(stated, proof, known or {})
    except Rejected as error:
        return f"needs {_first_gap(proof)}" if str(error).endswith("not evident") else str(error)
    return None


def _first_gap(proof):
    if proof.rule == "evident":
        goal = goal_of(proof)
        return None if evident_form(goal) is not None else goal_text(goal)
    return next(filter(None, map(_first_gap, proof.premises)), None)


def goal_text(goal):
    return f"{to_text(goal.expr, fractions=True)} {'converges' if goal.converges else f'{SIGNS[goal.signs]} 0'}"


def accepts(text, *steps, tails=(), known=None):
    return refusal(text, *steps, tails=tails, known=known) is None
