"""Says where a search stuck, and what a user might try."""

from __future__ import annotations

from flint import arb

from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import EQ, GE, GT, LE, NE, within
from verify.kernel.ranges.enclose import Box
from verify.kernel.ranges.interval import Interval
from verify.kernel.term.claim import Claim
from verify.kernel.term.core import sub
from verify.kernel.term.expr import BINDERS, nodes, var
from verify.language.printers.text import to_text
from verify.search.engine.draft import Notes
from verify.search.engine.shapes import exact
from verify.search.sampling.samples import samples, sign_of
from verify.search.stuck import Stuck

_READABLE = 1e30
_WORDS = {GT: "is positive", GE: "is not negative", NE: "is not zero"}


def _number(end: arb, outward: int) -> str:
    """An end that is too large or too small to read moves outward."""
    if not abs(end) < _READABLE:
        return ("oo" if outward > 0 else "-oo") if end * outward > 0 else f"{-outward * _READABLE:.0e}"
    if abs(end) < 1 / _READABLE:
        return f"{outward / _READABLE:.0e}" if end * outward > 0 else "0"
    return f"{float(end):.6g}"


def _place(name: str, span: Interval) -> str:
    low, high = map(_number, span.ends, (-1, 1))
    if low == high:
        return f"{name} near {low}"
    return f"{name} in {'(' if low == '-oo' else '['}{low}, {high}{')' if high == 'oo' else ']'}"


def _is_met(goal: Goal, box: Box) -> bool:
    """Whether a point of the box is known to meet the hypotheses."""
    scope = goal.scope
    for name, span in box.items():
        for end, allowed in zip(map(exact, span.ends), (GE, LE)):
            scope = scope if end is None else scope.assume(sub(var(name), end), allowed)
    return samples(scope).count > 0


def describe(claim: Claim, goal: Goal, notes: Notes, is_relation: bool) -> Stuck:
    names = [declaration.name for declaration in claim.declarations]
    free = [name for name in names if name in goal.expr.free]
    own = {name: goal.scope.range_of(var(name)) for name in free}
    box = next((box for stuck, box in notes.stuck.items() if stuck.expr is goal.expr and _is_met(goal, box)), own)
    region = ", ".join(_place(name, box[name]) for name in free) or "the claim's one point"
    if not is_relation:
        words = "converges absolutely" if goal.converges else _WORDS.get(goal.signs, "has the right sign")
        need = f"{to_text(goal.expr, names, fractions=True)} {words}"
        return Stuck(region, f"A side has a value only if {need}. Narrow the ranges, or assume it.")
    seen = [sign for sign in map(sign_of, samples(goal.scope).values(goal.expr)) if sign]
    has_held = seen and all(within(sign, goal.signs) for sign in seen)
    held = f" It held at each of the {len(seen)} sample points that could be decided." if has_held else ""
    return Stuck(region, _remedy(goal, all(box[name].is_bounded() for name in free)) + held)


def _remedy(goal: Goal, is_bounded: bool) -> str:
    if any(node.op in BINDERS for node in nodes(goal.expr)):
        return "Bound the sum or integral term by term in a step of its own, or give the hint `induct` in a file."
    if goal.signs == EQ:
        return "The two sides have different normal forms. Write the identity as a chain of smaller ones."
    if not is_bounded:
        return "Try a bounded range first, then the tail by itself, or a change of variable such as L = ln(k)."
    return "Intervals do not part the sides there. Split the range at that place, fix a variable, or allow more time."
