"""Short sequences of rules that several strategies use."""

from __future__ import annotations

from collections.abc import Callable

from verify.kernel.context import Hypothesis
from verify.kernel.core import neg, power, put, sub
from verify.kernel.expr import MINUS_ONE, Expr, Kind, fresh_name, var
from verify.kernel.proof import Rejected
from verify.kernel.signs import EQ, GE, GT, LE, LT, Signs, within

from .draft import Draft
from .samples import samples
from .shapes import End, ends, likely_signs


def keeping(draft: Draft, wanted: Callable[[Hypothesis], bool]) -> Draft:
    hypotheses = draft.scope.hypotheses
    places = tuple(place for place, hypothesis in enumerate(hypotheses) if wanted(hypothesis))
    return draft if len(places) == len(hypotheses) else draft.then("keep", places)


def within_case(draft: Draft, expr: Expr, allowed: Signs) -> Draft:
    """Split, and go on in the case where expr has these signs."""
    return draft.then("cases", expr, (7 ^ allowed, allowed))


def new_name(draft: Draft, stem: str) -> str:
    return fresh_name(stem, set(draft.scope.kinds))


def change_variable(draft: Draft, old: str, new: str, meaning: Expr, inverse: Expr, kind: Kind = "real") -> Draft:
    """Work in new = meaning, which mentions the old variable, where old = inverse."""
    sign = draft.scope.sign(draft.scope.form(meaning))
    draft = draft.then("name", new, kind, meaning)
    definition = draft.scope.hypotheses[-1]
    if within(sign, GE) or within(sign, LE):
        draft = draft.then("have", var(new), sign, side=lambda side: side.then("substitute", new, meaning))
    draft = draft.then(
        "substitute",
        old,
        inverse,
        side=lambda side: side.then("substitute", new, meaning) if side.goal.signs == EQ else side,
    )
    spent = put(definition.expr, old, inverse)
    draft = keeping(draft, lambda hypothesis: hypothesis != (spent, EQ))
    hypotheses = draft.scope.hypotheses
    if hypotheses and hypotheses[-1].expr is var(new):
        # The new variable's sign goes first, so that the other hypotheses are simplified with it.
        draft = draft.then("keep", (len(hypotheses) - 1, *range(len(hypotheses) - 1)))
    return draft


def generalise(draft: Draft, subtree: Expr, stem: str = "u") -> Draft:
    """Let a variable stand for the subtree, and keep of it only its sign and what the hypotheses say."""
    sign = draft.scope.sign(draft.scope.form(subtree))
    if within(sign, GE) or within(sign, LE):
        draft = draft.then("have", subtree, sign)
    kind: Kind = "integer" if draft.scope.is_whole(draft.scope.form(subtree)) else "real"
    draft = draft.then("name", new_name(draft, stem), kind, subtree)
    return draft.then("keep", tuple(range(len(draft.scope.hypotheses) - 1)))


def with_consequences(draft: Draft, lower: list[End], upper: list[End]) -> Draft:
    """Record that each lower end is below each upper end, before the variable between them goes."""
    for low in lower:
        for high in upper:
            gap, allowed = sub(high.at, low.at), GT if GT in (low.gap, high.gap) else GE
            if gap.free and not _shown_without(draft, gap, allowed):
                draft = draft.then("have", gap, allowed)
    return draft


def _shown_without(draft: Draft, gap: Expr, allowed: Signs) -> bool:
    scope = draft.scope
    for name in scope.kinds:
        scope = scope if name in gap.free else scope.release(name, scope.kinds[name])
    return scope.has(scope.form(gap), allowed)


def slide(draft: Draft, name: str, direction: int, start: End | None) -> Draft:
    """Apply `monotone`: the goal grows as the variable leaves `start`, which is None for infinity."""
    lower, upper = ends(draft.scope, name)
    near, far = (lower, upper) if direction == 1 else (upper, lower)
    others = [end for end in near if end != start]
    draft = with_consequences(draft, *((others, far) if direction == 1 else (far, others)))
    by_limit, strict_start = start is None, False
    if start is not None:
        values = samples(draft.scope).values(put(draft.goal.expr, name, start.at))
        by_limit = bool(values) and start.gap == GT and not any(value.is_finite() for value in values)
        strict_start = any(value > 0 for value in values) and not any(
            value.contains(0) for value in values if value.is_finite()
        )
    distance = GT if start is None else start.gap
    if draft.goal.signs == GE:
        sets = GE, distance, GE
    elif draft.goal.signs == EQ:
        sets = EQ, distance, EQ
    else:
        sets = (GT, distance, GE) if strict_start or distance == GE else (GE, distance, GT)
    return draft.then("monotone", name, direction, start and start.at, tuple(map(tuple, far)), by_limit, sets)


def divided(draft: Draft, divisor: Expr) -> Draft:
    """Divide the goal by something of one sign, and leave it normalised and facing the same way."""
    sign = likely_signs(draft.scope, divisor)
    if sign not in (LT, GT):
        raise Rejected("the divisor has no one sign")
    return draft.then("scale", power(divisor if sign == GT else neg(divisor), MINUS_ONE), GT).then("normalise", False)
