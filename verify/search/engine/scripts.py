"""Short sequences of rules that several strategies use."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from flint import fmpq

from verify.kernel.algebra.context import Hypothesis
from verify.kernel.algebra.polynomial import times
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LE, LT, NE, TIMES, Signs, within
from verify.kernel.proof import Rejected
from verify.kernel.rules.algebra import evident_form
from verify.kernel.term.core import ln, mul, neg, power, put, sub
from verify.kernel.term.expr import MINUS_ONE, STATEMENTS, Expr, Kind, fresh_name, var
from verify.search.engine.binders import letter_for
from verify.search.engine.draft import Draft, Script
from verify.search.engine.products import as_difference, factor_signs
from verify.search.engine.shapes import End, ends, grouped, likely_signs, normalised, shown_signs, sides
from verify.search.sampling.samples import samples


def only(draft: Draft, hypotheses: Iterable[Hypothesis]) -> Draft:
    """Go on with just these hypotheses, in this order."""
    kept = tuple(map(tuple, hypotheses))
    return draft if kept == draft.scope.hypotheses else draft.then("keep", kept)


def keeping(draft: Draft, wanted: Callable[[Hypothesis], bool]) -> Draft:
    return only(draft, filter(wanted, draft.scope.hypotheses))


def without(draft: Draft, *hypotheses: tuple[Expr, Signs]) -> Draft:
    return keeping(draft, lambda kept: kept not in hypotheses)


def without_statements(draft: Draft) -> Draft:
    return keeping(draft, lambda hypothesis: hypothesis.expr.op not in STATEMENTS)


def within_case(draft: Draft, expr: Expr, allowed: Signs) -> Draft:
    """Split, and go on in the case where expr has these signs."""
    return draft.then("cases", expr, (ANY ^ allowed, allowed))


def off_edge(draft: Draft, gap: Expr) -> Draft:
    """The case where the gap, which has one sign, is 0 is set apart."""
    return draft.then("cases", gap, (EQ, draft.scope.sign(draft.scope.form(gap)) & NE))


def from_hypothesis(draft: Draft, hypothesis: Hypothesis, factor: Expr) -> Draft:
    """The goal times the factor, which has one sign, is the hypothesis."""
    return draft.then("scale", factor, likely_signs(draft.scope, factor)).then("sum", (tuple(hypothesis),), EQ)


def less_multiple(draft: Draft, hypothesis: Hypothesis, multiple: Expr, sign: Signs, tidy: bool = True) -> Draft:
    """Subtract the multiple of the hypothesis, which is then spent."""
    wanted, term, part = draft.goal.signs, mul(multiple, hypothesis.expr), TIMES[sign][hypothesis.signs]
    part = GE if wanted != GT and part == GT else part

    def by_factors(side: Draft) -> Draft:
        sets = factor_signs(side.goal) if side.goal.expr is term and term is not hypothesis.expr else None
        return side.then("product", sets) if sets else side

    draft = draft.then("sum", ((term, part),), GE if part == GT else wanted, side=by_factors)
    return without(draft.then("normalise", False) if tidy else draft, hypothesis)


def less_termwise(
    draft: Draft, parts: tuple[tuple[Expr, Expr], ...], name: str, allowed: Signs, terms: Script | None = None
) -> Draft:
    """Settle a combination of sums term by term, and take it from the goal. `terms` opens the proof for one term."""
    draft = draft.then("termwise", parts, name, allowed, side=terms)
    fact = draft.scope.hypotheses[-1]
    draft = draft.then("sum", (tuple(fact),), GE if allowed == GT else draft.goal.signs)
    return without(draft, fact)


def in_logarithms(draft: Draft, hypothesis: Hypothesis) -> Draft | None:
    """Add the logarithm of a hypothesis that compares two positive products."""
    scope = draft.scope
    form = scope.form(hypothesis.expr)
    groups = grouped(form, lambda base: base.op == "exp" and bool(base.free))
    parts = [{m: c} for m, c in form.items()] if len(form) == 2 else [times({m: fmpq(1)}, c) for m, c in groups.items()]
    pair = as_difference(scope, *parts) if len(parts) == 2 and hypothesis.signs != NE else None
    if pair is None or not all(shown_signs(scope, side) == GT for side in pair):
        return None
    logs = ln(pair[0]), ln(pair[1])

    def derive(side: Draft) -> Draft:
        return side.then("increasing", "exp", *logs).then("sum", (tuple(hypothesis),), EQ)

    derived = draft.then("have", normalised(scope, sub(*logs)), hypothesis.signs, side=derive)
    return None if derived.scope is scope else derived


def new_name(draft: Draft, stem: str) -> str:
    return unused_name(draft.scope, stem)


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
    draft = without(draft, (put(definition.expr, old, inverse), EQ))
    hypotheses = draft.scope.hypotheses
    if hypotheses and hypotheses[-1].expr is var(new):
        # The new variable's sign goes first, so that the other hypotheses are simplified with it.
        draft = only(draft, (hypotheses[-1], *hypotheses[:-1]))
    return draft


def named(draft: Draft, name: str, part: Expr, kind: Kind = "real") -> Draft:
    """Let a variable stand for the part, and forget that it does."""
    draft = draft.then("name", name, kind, part)
    return only(draft, draft.scope.hypotheses[:-1])


def generalise(draft: Draft, subtree: Expr, stem: str = "u") -> Draft:
    """Let a variable stand for the subtree, and keep of it only its sign and what the hypotheses say."""
    sign = shown_signs(draft.scope, subtree)
    if within(sign, GE) or within(sign, LE):
        draft = draft.then("have", subtree, sign)
    kind: Kind = "integer" if draft.scope.is_whole(draft.scope.form(subtree)) else "real"
    return named(draft, new_name(draft, stem), subtree, kind)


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


def exponentiated(draft: Draft, factor: Expr) -> Draft:
    """Multiply by the positive factor, and compare the exponentials of the two sides."""
    draft = draft.then("scale", factor, GT)
    return draft.then("increasing", "exp", *sides(draft.scope.form(draft.goal.expr)))


def unquantified(draft: Draft) -> Iterator[Draft]:
    """The ways to open the proof of an `or`, a `for all` or an `and`."""
    names, rest = list[str](), draft.goal.expr
    if rest.op == "or":
        yield from (draft.then("choose", part) for part in rest.args)
    elif rest.op != "factorises":
        while rest.op in ("forall", "implies"):
            if rest.op == "forall":
                names.append(fresh_name(letter_for(rest, "x"), {*draft.scope.kinds, *names}))
            rest = rest.args[-1]
        yield draft.then("fix", tuple(names))


def evidently(draft: Draft) -> Draft:
    form = None if draft.goal.converges else evident_form(draft.goal)
    return draft if form is None else draft.closed("evident", form)
