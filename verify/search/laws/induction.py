"""Induction on the length of a sum, or along a recurrence."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.polynomial import to_rational
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import GE, GT, OF_SYMBOL, within
from verify.kernel.proof import Rejected
from verify.kernel.term.core import add, body_at, mul, power, put
from verify.kernel.term.expr import ONE, ZERO, Variable, num, var
from verify.kernel.term.statements import between, compare
from verify.search.engine.draft import Draft, Move, Script
from verify.search.engine.shapes import by_powers, normalised, shown_signs, subterms, weight_of
from verify.search.laws.instances import schemas_at
from verify.search.laws.ranges import peeled
from verify.search.laws.rewriting import rewrite
from verify.search.laws.situation import Memory, Situation
from verify.search.laws.steps import Known, less
from verify.search.laws.terms import limits_free, roots, symbols, unknowns


def induct(memory: Memory, name: str, draft: Draft, onward: Script = lambda draft: draft) -> Draft:
    """Show the goal for all m up to n. The hypotheses keep speaking of n, so none is lost."""
    scope, expr, signs, _ = draft.goal
    ends = [b.end for b in scope.bounds if b.name == name and b.signs == GE and scope.is_whole(scope.form(b.end))]
    if not ends or scope.kinds[name] != "integer":
        raise Rejected("the induction has no start")
    first, own = normalised(scope, ends[0]), unused_name(scope, f"{name}'")
    memory.inductions[own] = name
    general = put(expr, name, var(own))
    symbol = next(symbol for symbol, meant in OF_SYMBOL.items() if meant == signs)
    statement = between(Variable(own, "integer"), first, var(name), compare(general, symbol, ZERO))
    tops = [node.args[2] for node in subterms(general) if node.op in ("sum", "product") and own in node.args[2].free]

    def by_induction(side: Draft) -> Draft:
        step = side.then("fix", (own,)).then("induction", own, first, var(name))
        return onward(rewrite(partial(peeled, own, [top for top in tops if top.free <= step.scope.kinds.keys()]), step))

    return draft.then("have", statement, GT, side=by_induction).then("instance", statement, (var(name),))


def _leftover(at: Situation, name: str) -> Known | None:
    """What the last terms of sums say of the step after the last. If it was dropped, it has to be put back."""
    scope, parts = at.scope, []
    for node in (each for each in unknowns(at.expr) if each.op == "sum" and name in each.args[2].free):
        last, beyond = body_at(node, node.args[2]), normalised(scope, add(node.args[2], ONE))
        looks_ahead = any(beyond in each.args for each in symbols(normalised(scope, last)))
        weight = weight_of(at.form, node) if looks_ahead else None
        if weight is not None and within(shown_signs(scope, mul(weight, last)), GE):
            parts.append(mul(weight, last))
    return Known(add(*parts), GE) if parts else None


def _scaled(at: Situation, name: str, draft: Draft) -> Draft:
    """A sum that is divided by its length is multiplied by it."""
    powers = by_powers(at.form, var(name)).items()
    count = min((count for count, part in powers if any(n.op == "sum" for m in part for n, _ in m)), default=0)
    if count < 0 and shown_signs(at.scope, var(name)) == GT:
        draft = draft.then("scale", power(var(name), num(to_rational(-count))), GT).then("normalise", False)
    return induct(at.memory, name, draft)


def natural(at: Situation) -> Iterator[Move]:
    yield from _inductions(at, is_natural=True)


def on_any_length(at: Situation) -> Iterator[Move]:
    yield from _inductions(at, is_natural=False)


def _inductions(at: Situation, is_natural: bool) -> Iterator[Move]:
    """It is natural for a recurrence, a product, a sum of partial sums, and the norm of a sum."""
    inner = [node for each in unknowns(at.expr) for node in subterms(each)]
    limits = [node.args[2] for node in inner if node.op in ("sum", "product")]
    is_cumulative = any(node.op == "product" for node in inner) or any(
        not limits_free(node) <= at.scope.kinds.keys() for node in inner if node.op == "sum"
    )
    normed = [node.args[0] for base in roots(at.expr) for node in unknowns(base) if node.op == "sum"]
    is_cumulative |= any(part.op == "sum" for body in normed for part in subterms(body))
    shifted = (each for schema in schemas_at(at) for each in symbols(schema.body))
    recurring = {s.data for s in shifted if any(a.op == "add" and any(n[0] == "?" for n in a.free) for a in s.args)}
    places = [a for node in inner if node.op == "symbol" and node.data in recurring for a in node.args]
    busy = {name for pair in at.memory.inductions.items() if pair[0] in at.scope.kinds for name in pair}
    # Under a sum or an expectation, only a recurrence calls for induction.
    is_inside = any(name not in at.words.kinds and name[0] != "#" for name in at.expr.free - busy)
    for name in dict.fromkeys(name for place in (*places, *limits) for name in sorted(place.free - busy)):
        is_recurrence, words = any(name in place.free for place in places), f"By induction on {name}"
        if at.scope.kinds.get(name) != "integer" or name[0] == "#" or (is_inside and not is_recurrence):
            continue
        if is_natural and at.signs == GE and (rest := _leftover(at, name)):
            yield from at.step(words, lambda draft: induct(at.memory, name, less([rest], draft)), 0.5)
        if is_natural == (is_cumulative or is_recurrence):
            yield from at.step(words, partial(_scaled, at, name), is_inside or not is_natural)
