"""Says where a search stuck, and what a user might try."""

from __future__ import annotations

from flint import arb

from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import EQ, GE, GT, NE
from verify.kernel.ranges.interval import Interval
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import BINDERS, nodes, var
from verify.language.printers.text import to_text
from verify.search.engine.draft import Notes
from verify.search.stuck import Stuck

_WORDS = {GT: "is positive", GE: "is not negative", NE: "is not zero"}


def _number(end: arb) -> str:
    return ("oo" if end > 0 else "-oo") if not end.is_finite() else end.str(6, radius=False)


def _place(name: str, span: Interval) -> str:
    low, high = map(_number, span.ends)
    if low == high:
        return f"{name} near {low}"
    return f"{name} in {'[' if span.lo.is_finite() else '('}{low}, {high}{']' if span.hi.is_finite() else ')'}"


def describe(claim: Claim, goal: Goal, notes: Notes, is_relation: bool) -> Stuck:
    names = [declaration.name for declaration in claim.declarations]
    free = [name for name in names if name in goal.expr.free]
    own = {name: goal.scope.range_of(var(name)) for name in free}
    box = next((box for stuck, box in notes.stuck.items() if stuck.expr is goal.expr), own)
    region = ", ".join(_place(name, box[name]) for name in free) or "the claim's one point"
    if not is_relation:
        words = "converges absolutely" if goal.converges else _WORDS.get(goal.signs, "has the right sign")
        need = f"{to_text(goal.expr, names, fractions=True)} {words}"
        return Stuck(region, f"A side has a value only if {need}. Narrow the ranges, or assume it.")
    if any(node.op in BINDERS for node in nodes(goal.expr)):
        return Stuck(
            region, "Bound the sum or integral term by term in a step of its own, or give the hint `induct` in a file."
        )
    if goal.signs == EQ:
        return Stuck(
            region, "The two sides have different normal forms. Write the identity as a chain of smaller ones."
        )
    if not all(box[name].is_bounded() for name in free):
        return Stuck(
            region, "Try a bounded range first, then the tail by itself, or a change of variable such as L = ln(k)."
        )
    return Stuck(
        region,
        "The sides are equal or very close there. Split the range at that place, fix a variable, or allow more time.",
    )
