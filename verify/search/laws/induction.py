"""Induction on the length of a sum, or along a recurrence."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.signs import GE, GT, OF_SYMBOL
from verify.kernel.proof import Rejected
from verify.kernel.term.core import mul, put
from verify.kernel.term.expr import ONE, ZERO, Variable, fresh_name, var
from verify.kernel.term.statements import between, compare
from verify.search.engine.draft import Draft, Move, Script
from verify.search.engine.shapes import by_powers
from verify.search.laws.instances import schemas_at
from verify.search.laws.ranges import peeled
from verify.search.laws.rewriting import rewrite
from verify.search.laws.situation import Memory, Situation
from verify.search.laws.terms import normalised, subterms, symbols, unknowns


def induct(memory: Memory, name: str, draft: Draft, onward: Script = lambda draft: draft) -> Draft:
    """Show the goal for all m up to n. The hypotheses keep speaking of n, so none is lost."""
    scope, expr, signs, _ = draft.goal
    ends = [b.end for b in scope.bounds if b.name == name and b.signs == GE and scope.is_whole(scope.form(b.end))]
    if not ends or scope.kinds[name] != "integer":
        raise Rejected("the induction has no start")
    first, own = normalised(scope, ends[0]), fresh_name(f"{name}'", set(scope.kinds))
    memory.inductions[own] = name
    general = put(expr, name, var(own))
    symbol = next(symbol for symbol, meant in OF_SYMBOL.items() if meant == signs)
    statement = between(Variable(own, "integer"), first, var(name), compare(general, symbol, ZERO))
    tops = [node.args[2] for node in subterms(general) if node.op in ("sum", "product") and own in node.args[2].free]

    def by_induction(side: Draft) -> Draft:
        step = side.then("fix", (own,)).then("induction", own, first, var(name))
        return onward(rewrite(partial(peeled, own, [top for top in tops if top.free <= step.scope.kinds.keys()]), step))

    return draft.then("have", statement, GT, side=by_induction).then("instance", statement, (var(name),))


def induction(is_natural: bool, at: Situation) -> Iterator[Move]:
    """It is natural for a recurrence, a product and partial sums. A sum over its length is first multiplied by that."""
    inner = [node for each in unknowns(at.expr) for node in subterms(each)]
    limits = [node.args[2] for node in inner if node.op in ("sum", "product")]
    is_cumulative = any(node.op == "product" for node in inner) or any(
        node.op == "sum" and not node.args[2].free <= at.scope.kinds.keys() for node in inner
    )
    shifted = (each for schema in schemas_at(at) for each in symbols(schema.body))
    recurring = {
        each.data for each in shifted if any(a.op == "add" and any(n[0] == "?" for n in a.free) for a in each.args)
    }
    places = [a for node in inner if node.op == "symbol" and node.data in recurring for a in node.args]
    for name in dict.fromkeys(name for place in (*places, *limits) for name in sorted(place.free)):
        is_new = name not in at.memory.inductions and not any(
            new in at.scope.kinds and old == name for new, old in at.memory.inductions.items()
        )
        if at.scope.kinds.get(name) == "integer" and name[0] != "#" and is_new:
            below = [
                count
                for count, part in by_powers(at.form, var(name)).items()
                if count < 0 and any(n.op == "sum" for m in part for n, _ in m)
            ]

            def build(draft: Draft) -> Draft:
                if below and at.scope.sign(at.scope.form(var(name))) == GT:
                    draft = draft.then("scale", mul(*[var(name)] * int(-min(below)), ONE), GT).then("normalise", False)
                return induct(at.memory, name, draft)

            is_recurrence = any(name in place.free for place in places) and not any(name in end.free for end in limits)
            if is_natural == (is_recurrence or is_cumulative):
                yield from at.step(f"By induction on {name}", build, 1 - is_natural)
