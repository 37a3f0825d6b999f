"""Puts a goal in another form: without its quantifiers, by the equations that hold, with its sums aligned."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.polynomial import write
from verify.kernel.algebra.signs import ANY, EQ, GE, OF_SYMBOL, within
from verify.kernel.term.core import sub
from verify.kernel.term.expr import Expr, var
from verify.search.engine.draft import Move
from verify.search.engine.scripts import unquantified, without
from verify.search.engine.shapes import linear_in, normalised, outer_nodes, shown_signs
from verify.search.laws.facts import remember
from verify.search.laws.instances import schemas_at
from verify.search.laws.ranges import exchanged, toward
from verify.search.laws.rewriting import by_definitions, definitions, rewrite, rewrite_all, rewritten
from verify.search.laws.situation import Situation
from verify.search.laws.terms import has_totals, likely_sign, unknowns


def statement(at: Situation) -> Iterator[Move]:
    """A `for all`, an `and` or an `or` that is to be shown."""
    yield from map(Move, unquantified(at.draft))
    if at.expr.op == "or" and (first := at.expr.args[0]).op == "is":
        gap, holds = sub(*first.args), OF_SYMBOL[first.data]
        if not (shown(at.scope, gap, holds) or shown(at.scope, gap, ANY ^ holds)):
            yield Move(at.draft.then("cases", gap, (holds, ANY ^ holds)))


def eliminate(at: Situation) -> Iterator[Move]:
    """An equation that gives a variable's value is used up."""
    scope = at.scope
    for hypothesis in (each for each in scope.hypotheses if each.signs == EQ and not at.memory.asides):
        form = scope.form(hypothesis.expr)
        for name in sorted(hypothesis.expr.free, key=list(scope.kinds).index, reverse=True):
            line = linear_in(form, var(name)) if scope.kinds[name] in ("real", "integer") else None
            if line and not write(line.slope).free and name not in at.memory.inductions:
                value = write(line.root(scope))
                if scope.is_of_kind(scope.form(value), scope.kinds[name]) and name not in at.words.dimension.free:
                    draft = at.draft.then("substitute", name, value)
                    spent = (h for h in draft.scope.hypotheses if h.signs == EQ and not draft.scope.form(h.expr))
                    yield Move(without(draft, *spent), final=True)
                    return


def _is_natural(exponent: Expr) -> bool:
    return exponent.op == "num" and exponent.data > 0 and exponent.data.q == 1


def inform(at: Situation) -> Iterator[Move]:
    """Record the signs that the normal form needs, and then pass to it."""
    draft = at.draft
    for expr in (at.expr, *(hypothesis.expr for hypothesis in at.stated)):
        remember(at, expr)
        for node in outer_nodes(expr) if expr is at.expr or not at.memory.asides else ():
            is_curved = node.op in ("ln", "abs") or (node.op == "pow" and not _is_natural(node.args[1]))
            if is_curved and has_totals(base := node.args[0]):
                signs = likely_sign(draft.scope, base)
                is_known = within(shown_signs(draft.scope, base), signs) or (base, signs) in draft.scope.hypotheses
                if within(signs, GE) and not is_known and (base, signs) not in at.notes.barren and base is not at.expr:
                    draft = draft.then("have", base, signs)
                    at.notes.side_conditions.add(draft.frames[-1].sides[-1].goal)
    if normalised(draft.scope, at.expr) is not at.expr:
        draft = draft.then("normalise", False)
    if draft.frames:
        yield Move(draft, final=True)


def by_equations(at: Situation) -> Iterator[Move]:
    if equations := definitions(schemas_at(at)):
        rule = partial(by_definitions, equations)
        if any(rewritten(at.scope, expr, rule) is not expr for expr in at.exprs):
            for node in at.written:
                remember(at, rewritten(at.scope, node, rule))
            yield from at.step("Put in what the equations give", partial(rewrite_all, rule))


def align(at: Situation) -> Iterator[Move]:
    """Give sums one range, so that they cancel or can be compared."""
    targets = list(dict.fromkeys((*(n for e in at.exprs[1:] for n in unknowns(e)), *outer_nodes(at.expr))))
    seen = {at.expr}
    for order in (targets, targets[::-1]):
        for is_exact in (True, False):
            rule = partial(toward, order, is_exact)
            if (new := rewritten(at.scope, at.expr, rule)) not in seen:
                seen.add(new)
                cost = 0.5 + len(seen) // 3 / 2
                yield from at.step("Shift or split the sums, to give them one range", partial(rewrite, rule), cost)
    for node in unknowns(at.expr):
        if (found := exchanged(at.scope, node)) and found[0] is not node:
            rule = partial(lambda wanted, scope, own: exchanged(scope, own) if own is wanted else None, node)
            yield from at.step("Exchange the order of summation", partial(rewrite, rule), 1)
