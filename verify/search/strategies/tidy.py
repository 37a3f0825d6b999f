"""Keeps the context small and plain: no equations, no idle hypotheses, bounds in place of what hides them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress

from verify.kernel.algebra import normal
from verify.kernel.algebra.context import Context, Hypothesis, context
from verify.kernel.algebra.polynomial import Form, monomial_expr, read, to_rational, write
from verify.kernel.algebra.signs import GE, GT, LT, TIMES
from verify.kernel.proof import Rejected
from verify.kernel.term.core import div, exp, ln, mul, power, sub
from verify.kernel.term.expr import Expr, num, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move, size
from verify.search.engine.scripts import (
    change_variable,
    from_hypothesis,
    in_logarithms,
    keeping,
    new_name,
    only,
    with_consequences,
    without,
)
from verify.search.engine.shapes import as_bound, atoms, ends, is_opaque, linear_in, linked, normalised, quotient
from verify.search.sampling.samples import samples

MAX_UNWRAPPED = 60
_VAST = 50_000


def contradiction(attempt: Attempt) -> Iterator[Move]:
    """With no sample in the domain, try to show that there is no point in it."""
    if attempt.samples.count == 0 and _come_down(attempt.draft) is None:
        for hypothesis in reversed(attempt.scope.hypotheses):
            draft = attempt.draft.then("absurd", *hypothesis)
            if samples(draft.scope).count:
                yield Move(draft, 0.05)


def forget(attempt: Attempt) -> Iterator[Move]:
    """A hypothesis that is no bound, in one variable, hides the range's ends. The goal may hold without it."""
    if curved := [h for h, (form, _) in zip(attempt.scope.hypotheses, attempt.scope.facts) if not _is_plain(form)]:
        yield from attempt.offer(lambda draft: without(draft, *curved), 0.2)


def hypotheses(attempt: Attempt) -> Iterator[Move]:
    for step in (_substitute, _unwrap, _eliminate, _come_down):
        with suppress(Rejected):
            if (draft := step(attempt.draft)) is not None and draft.frames and attempt.goal not in draft.holes():
                yield Move(draft, final=True)


def without_idle(attempt: Attempt) -> Iterator[Move]:
    """Dropping them loses nothing, unless they contradict each other."""
    if (draft := _drop_idle(attempt.draft)).frames:
        yield Move(draft)
        # Only if that fails are samples drawn. One sample shows that there is no contradiction, and ends the search.
        yield Move(draft, final=attempt.samples.count > 0)


def _drop_idle(draft: Draft) -> Draft:
    scope, forms = draft.scope, dict(zip(draft.scope.hypotheses, draft.scope.facts))
    names = {hypothesis: write(form).free for hypothesis, (form, _) in forms.items()}
    tied = linked(draft.goal.expr.free, scope.hypotheses, lambda hypothesis: hypothesis.expr.free)
    kept = [h for h, (form, _) in forms.items() if (h in tied and names[h]) or _relates_constants(form)]
    bounds = [h for h in kept if len(names[h]) == 1 and _is_plain(forms[h][0])]
    for bound in bounds:
        rivals = tuple(h for h in bounds if h != bound and h in kept and names[h] == names[bound])
        if rivals and context(scope.variables, rivals).has(*forms[bound]):
            kept.remove(bound)
    return only(draft, kept)


def _relates_constants(form: Form) -> bool:
    return not write(form).free and any(base.op in ("sum", "integral", "coefficient") for base in atoms(form))


def _is_plain(form: Form) -> bool:
    """Whether it is linear in the variables."""
    moving = ([(base.op, count) for base, count in monomial if base.free] for monomial in form)
    return all(part in ([], [("var", 1)]) for part in moving)


def _substitute(draft: Draft) -> Draft | None:
    """A variable that is pinned to one value goes, by choice one that the goal lacks."""
    scope = draft.scope
    for name in sorted(scope.kinds, key=lambda name: name not in draft.goal.expr.free)[::-1]:
        if any(name in h.expr.free for h in scope.hypotheses):
            lower, upper = ends(scope, name)
            for low in lower:
                if any(low.at is high.at for high in upper):
                    return draft.then("substitute", name, low.at)
    return None


def _eliminate(draft: Draft) -> Draft | None:
    """A variable that the goal lacks, and that only has bounds, leaves just their consequences."""
    scope = draft.scope
    for name in reversed(scope.kinds):
        holders = [form for form, _ in scope.facts if name in write(form).free]
        if holders and name not in draft.goal.expr.free and all(as_bound(scope, form, name) for form in holders):
            draft = with_consequences(draft, *ends(scope, name))
            return keeping(draft, lambda hypothesis: name not in hypothesis.expr.free)
    return None


def _come_down(draft: Draft) -> Draft | None:
    """A variable too large to sample gives way to its logarithm."""
    for name in sorted(draft.goal.expr.free):
        towers = [end.at for end in ends(draft.scope, name)[0] if not end.at.free and end.at.op == "exp"]
        if any(draft.scope.range_of(at.args[0]).lo > _VAST for at in towers) and not is_opaque(draft.goal.expr):
            new = new_name(draft, "L")
            return change_variable(draft, name, new, ln(var(name)), exp(var(new)))
    return None


def _unwrap(draft: Draft) -> Draft | None:
    """Replace one hypothesis by a simpler one that says the same."""
    scope, left_alone = draft.scope, draft.notes.lemma_facts | draft.notes.mere_signs
    for hypothesis, (fact, _) in zip(scope.hypotheses, scope.facts):
        if hypothesis.expr in left_alone or is_opaque(hypothesis.expr) or size(hypothesis.expr) > MAX_UNWRAPPED:
            continue
        if all(monomial_expr(m).op == "var" for m in fact if monomial_expr(m).free):
            continue
        others = context(scope.variables, tuple(h for h in scope.hypotheses if h != hypothesis))
        form = others.form(hypothesis.expr)
        names = write(form).free
        if names and _is_plain(form) and not _is_plain(fact):
            # Read after the others, it is a plain bound.
            return only(draft, (*others.hypotheses, hypothesis))
        is_bound = _is_plain(form) or (len(names) > 1 and any(as_bound(others, form, name) for name in names))
        if is_bound and len(form) > 1:
            continue
        if others.has(form, hypothesis.signs):
            return without(draft, hypothesis)
        simpler = _without_factors(draft, others, hypothesis, form)
        simpler = simpler or _without_function(draft, others, hypothesis, form)
        if simpler is None and len(form) == 2 and all(base.op == "exp" for base in atoms(form) if base.free):
            simpler = in_logarithms(draft, hypothesis)
        if simpler is not None and simpler.scope is not scope:
            return without(simpler, hypothesis)
    return None


def _without_factors(draft: Draft, others: Context, hypothesis: Hypothesis, form: Form) -> Draft | None:
    _, factors = normal.factors_of(others, form)
    moving = [base for base in factors if base.free]
    undecided = [base for base in moving if others.sign(read(base)) not in (LT, GT)]
    if len(factors) < 2 or len(undecided) != 1 or factors[undecided[0]] != 1:
        return None
    cofactor = normal.factored_expr(others, quotient(others, form, read(undecided[0])))
    if (sign := others.sign(others.form(cofactor))) not in (LT, GT):
        return None
    allowed = TIMES[sign][hypothesis.signs]
    return draft.then("have", undecided[0], allowed, side=lambda side: from_hypothesis(side, hypothesis, cofactor))


def _without_function(draft: Draft, others: Context, hypothesis: Hypothesis, form: Form) -> Draft | None:
    """a f(u) + b, with f one of ln, exp and a power, becomes u less a constant."""
    moving = [base for base in atoms(form) if base.free]
    parts = linear_in(form, moving[0], any_power=True) if len(moving) == 1 else None
    if parts is None or (direction := others.sign(parts.slope)) not in (LT, GT):
        return None
    base, count = moving[0], num(to_rational(parts.power))
    level_form = parts.root(others)
    level = write(level_form)
    function: Expr | str = count
    if base.op == "ln" and parts.power == 1:
        inner, end, function = base.args[0], exp(level), "ln"
    elif base.op == "exp" and others.has(level_form, GT):
        inner, end, function = mul(count, base.args[0]), ln(level), "exp"
    elif parts.power > 0 and parts.power != 1 and others.has(read(base), GE) and others.has(level_form, GE):
        inner, end = base, power(level, div(num(1), count))
    else:
        return None

    end = normalised(others, end)

    def derive(side: Draft) -> Draft:
        return from_hypothesis(side.then("increasing", function, inner, end), hypothesis, write(parts.slope))

    return draft.then("have", sub(inner, end), TIMES[direction][hypothesis.signs], side=derive)
