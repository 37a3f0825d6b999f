"""Turns a step's hints into the opening of its proof."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from verify.kernel.algebra.signs import ANY, LT
from verify.kernel.functions.derivative import derivative
from verify.kernel.functions.lowering import lower
from verify.kernel.proof import Rejected
from verify.kernel.rules.statements import as_hypothesis
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import is_integer, var
from verify.language.hint import Hint
from verify.search.engine.draft import Draft, Lemma
from verify.search.engine.lemmas import using
from verify.search.engine.scripts import change_variable, generalise, slide
from verify.search.engine.shapes import ends, isolate
from verify.search.sampling.samples import samples


def lemmas_of(hints: Sequence[Hint], known: Mapping[str, Claim]) -> list[Lemma]:
    return [
        Lemma(hint.name, known[hint.name], dict(hint.values))
        for hint in hints
        if hint.kind == "by" and hint.name in known
    ]


def opening(draft: Draft, hints: Sequence[Hint]) -> Draft:
    """Apply the hints in order. One that does not apply is passed over."""
    if not hints:
        return draft
    hint, rest = _next(hints, draft.notes.known)

    def onward(later: Draft) -> Draft:
        return opening(later, rest)

    try:
        if hint.kind == "by":
            lemmas = lemmas_of([hint], draft.notes.known)
            return using(draft, lemmas[0], onward) if lemmas else onward(draft)
        if hint.relation is not None:
            expr, allowed = as_hypothesis(hint.relation)
            if hint.kind == "cases":
                return draft.then("cases", expr, (ANY ^ allowed, allowed), every=onward)
            return onward(draft.then("have", expr, allowed))
        return onward(_rename(draft, hint) if hint.kind == "name" else _along(draft, hint))
    except Rejected:
        return onward(draft)


def _next(hints: Sequence[Hint], known: Mapping[str, Claim]) -> tuple[Hint, list[Hint]]:
    """Among neighbouring lemmas those with hypotheses go last, since the others may supply them."""
    run = 0
    while run < len(hints) and hints[run].kind == "by":
        run += 1

    def demands(place: int) -> int:
        claim = known.get(hints[place].name)
        return sum(h.left.op != "var" for h in claim.hypotheses) if claim else 0

    first = min(range(run), key=demands, default=0)
    return hints[first], [hint for place, hint in enumerate(hints) if place != first]


def _rename(draft: Draft, hint: Hint) -> Draft:
    assert hint.expr is not None
    meaning, kinds = lower(hint.expr), draft.scope.kinds
    for old in sorted(
        meaning.free & kinds.keys(), key=lambda name: (is_integer(kinds[name]), -list(kinds).index(name))
    ):
        if (inverse := isolate(meaning, var(hint.name), old)) is not None:
            whole = draft.scope.is_whole(draft.scope.form(meaning))
            return change_variable(draft, old, hint.name, meaning, inverse, "integer" if whole else "real")
    return generalise(draft, meaning, hint.name)


def _along(draft: Draft, hint: Hint) -> Draft:
    if hint.name not in draft.goal.expr.free:
        return draft
    lower_ends, upper_ends = ends(draft.scope, hint.name)
    if hint.kind == "induct":
        if not lower_ends:
            return draft
        return draft.then("induction", hint.name, lower_ends[0].at, upper_ends[0].at if upper_ends else None)
    falling = samples(draft.scope).signs(derivative(draft.goal.expr, hint.name)) & LT
    return slide(draft, hint.name, -1 if falling else 1, next(reversed(upper_ends if falling else lower_ends), None))
