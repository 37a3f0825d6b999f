"""Brings known claims into a goal's context, splitting the domain where one holds on only a part of it."""

from __future__ import annotations

from collections.abc import Sequence

from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.signs import ANY, within
from verify.kernel.functions.lowering import lower
from verify.kernel.proof import Rejected
from verify.kernel.rules.statements import as_hypothesis
from verify.kernel.term.core import add, mul, put
from verify.kernel.term.expr import ONE, TWO, var
from verify.search.engine.draft import Draft, Lemma, Script
from verify.search.sampling.samples import samples


def unbound(draft: Draft, lemma: Lemma) -> list[str]:
    names = (declaration.name for declaration in lemma.claim.declarations)
    return [name for name in names if not lemma.values.get(name, var(name)).free <= draft.scope.kinds.keys()]


def using(draft: Draft, lemma: Lemma, onward: Script) -> Draft:
    """Use the lemma where its conditions hold, and go on in every case."""
    scope = draft.scope
    if unbound(draft, lemma):
        return onward(draft)
    point = {d.name: lower(lemma.values.get(d.name, var(d.name))) for d in lemma.claim.declarations}
    for declaration in lemma.claim.declarations:
        value = point[declaration.name]
        if not scope.is_of_kind(scope.form(value), declaration.kind):
            undecided = [name for name in sorted(value.free) if scope.kinds[name] == "integer"]
            if not undecided:
                return onward(draft)
            return draft.then("parity", undecided[0], every=lambda case: using(case, lemma, onward))
    for condition in lemma.claim.conditions:
        expr, allowed = as_hypothesis(condition.at(point))
        if shown(scope, expr, allowed):
            continue
        seen = samples(scope).signs(expr)
        is_bound = condition.left.op == "var" and not condition.right.free
        if shown(scope, expr, ANY ^ allowed) or (seen and not seen & allowed and not is_bound):
            return onward(draft)
        if is_bound or not within(seen, allowed):
            return draft.then("cases", expr, (ANY ^ allowed, allowed), every=lambda case: using(case, lemma, onward))
    try:
        draft = draft.then("use", lemma.name, tuple(point.values()))
    except Rejected:
        return onward(draft)
    return onward(draft)


def using_all(draft: Draft, lemmas: Sequence[Lemma]) -> Draft:
    return using(draft, lemmas[0], lambda rest: using_all(rest, lemmas[1:])) if lemmas else draft


def at_index(outer: Draft, lemmas: Sequence[Lemma], index: str) -> list[Lemma]:
    """The lemmas that wait for one variable, with a sum's index for it. Even and odd indices are 2i and 2i + 1."""
    found = []
    for lemma in lemmas:
        free = [lemma.values.get(d.name, var(d.name)).free for d in lemma.claim.declarations]
        missing = frozenset[str]().union(*free) - outer.scope.kinds.keys()
        if len(missing) == 1:
            (name,) = missing
            kind = next((d.kind for d in lemma.claim.declarations if d.name == name), "integer")
            doubled = mul(TWO, var(index))
            value = {"even": doubled, "odd": add(doubled, ONE)}.get(kind, var(index))
            values = {
                d.name: put(lower(lemma.values.get(d.name, var(d.name))), name, value) for d in lemma.claim.declarations
            }
            found.append(lemma._replace(values=values))
    return found
