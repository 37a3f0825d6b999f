"""Rules that move the limits of sums: shifting, reversing, splitting, exchanging, and taking off the last term."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import pairwise

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.polynomial import rational_value
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import EQ, GE
from verify.kernel.term.core import add, body_at, mul, neg, sub
from verify.kernel.term.expr import ONE, ZERO, Expr, Variable, fresh_name, num, var
from verify.search.engine.binders import inside, over
from verify.search.engine.draft import Draft, Script
from verify.search.engine.shapes import normalised, root_in
from verify.search.laws.steps import Known, adding, equation
from verify.search.laws.terms import Total, limits_free, repeated_factors, symbols, total_of

Change = tuple[Expr, Script] | None


def in_order(scope: Context, *ends: Expr) -> bool:
    return all(shown(scope, sub(b, a), GE) for a, b in pairwise(ends))


def _outermost(scope: Context, a: Expr, b: Expr) -> tuple[Expr, Expr] | None:
    return (a, b) if in_order(scope, a, b) else (b, a) if in_order(scope, b, a) else None


def _cut(whole: Expr, low: Expr, high: Expr) -> tuple[Known, Expr]:
    """That the sum is its part between two limits, plus a rest; and that rest."""
    first, last = whole.args[1:]
    rest = add(over(whole, first, sub(low, ONE)), over(whole, add(high, ONE), last))

    def proof(draft: Draft) -> Draft:
        if draft.scope.form(sub(last, high)):
            draft = draft.then("divide", whole, high)
        head = over(whole, first, high) if draft.scope.form(sub(last, high)) else whole
        return draft.then("divide", head, sub(low, ONE)) if draft.scope.form(sub(low, first)) else draft

    return equation(whole, add(over(whole, low, high), rest), proof), rest


def moved(scope: Context, node: Expr, direction: int, shift: Expr, low: Expr, high: Expr) -> Change:
    """The sum in the index j with i = direction * j + shift, from `low` to `high`, plus what that leaves out."""
    name = unused_name(scope, "j")
    first, last = node.args[1:]
    ends = (sub(first, shift), sub(last, shift)) if direction == 1 else (sub(shift, last), sub(shift, first))
    first, last = (normalised(scope, end) for end in ends)
    body = body_at(node, add(mul(num(direction), var(name)), shift))
    own = Expr("sum", (body, first, last), Variable(name, "integer"))
    steps = [equation(node, own, lambda draft: draft.then("reindex", node, direction, shift))]
    if (first, last) == (low, high):
        return own, steps[0].proof or (lambda draft: draft)
    lows, highs = _outermost(scope, first, low), _outermost(scope, last, high)
    if not (lows and highs and in_order(scope, low, add(high, ONE)) and in_order(scope, first, add(last, ONE))):
        return None
    whole = over(own, lows[0], highs[1])
    (ours, spare), (theirs, extra) = _cut(whole, first, last), _cut(whole, low, high)
    steps += [theirs, Known(neg(ours.expr), EQ, lambda draft: ours.assumed(draft))]
    return sub(add(over(own, low, high), extra), spare), partial(adding, steps)


def _shifts(scope: Context, node: Expr, target: Expr) -> Iterator[tuple[int, Expr]]:
    """The changes of index that could make a symbol's argument in the node what it is in the target."""
    j, i = var("?j"), var("?i")
    for ours in symbols(body_at(node, i)):
        for theirs in (each for each in symbols(body_at(target, j)) if each.data == ours.data):
            for a, b in zip(ours.args, theirs.args):
                if "?i" in a.free and (at := root_in(scope, scope.form(sub(a, b)), "?i")) is not None:
                    for direction in (1, -1):
                        shift = normalised(scope, sub(at, mul(num(direction), j)))
                        if shift.free <= scope.kinds.keys() and scope.is_whole(scope.form(shift)):
                            yield direction, shift


def toward(targets: Sequence[Expr], is_exact: bool, scope: Context, node: Expr) -> Change:
    """Give a sum the range of an earlier target. If `is_exact`, that must have the same terms after a shift."""
    if node.op != "sum" or node not in targets or not total_of(node):
        return None
    for target in (each for each in targets[: targets.index(node)] if each.op == "sum" and total_of(each)):
        inner, body, name = inside(scope, target)
        for direction, shift in dict.fromkeys((*_shifts(scope, node, target), *(() if is_exact else [(1, ZERO)]))):
            if (direction, shift, *node.args[1:]) == (1, ZERO, *target.args[1:]):
                continue
            term = body_at(node, add(mul(num(direction), var(name)), shift))
            fits = not is_exact or not inner.form(sub(term, body))
            if fits and (found := moved(scope, node, direction, shift, *target.args[1:])):
                return found
    return None


def peeled(name: str, tops: Sequence[Expr], scope: Context, node: Expr) -> Change:
    """A sum or a product that ends a little beyond one of `tops` gives up its last terms."""
    if node.op in ("sum", "product") and node.data.kind == "integer" and name in node.args[2].free:
        _, low, high = node.args
        gaps = [(gap, top) for top in tops if (gap := rational_value(scope.form(sub(high, top)))) and 0 < gap < 4]
        if gaps and in_order(scope, sub(low, ONE), top := max(gaps, key=lambda pair: pair[0])[1]):
            count = int(max(gap for gap, _ in gaps))
            last = [body_at(node, add(top, num(step + 1))) for step in range(count)]
            parts = (add if node.op == "sum" else mul)(over(node, low, top), *last)
            return parts, lambda draft: draft.then("divide", node, top)
    return None


def exchanged(scope: Context, node: Expr, wanted: Total | None = None) -> Change:
    """A sum whose term has a sum for a factor, with that one outside."""
    if node.op != "sum" or not total_of(node) or total_of(node) == wanted:
        return None
    parts = repeated_factors(node.args[0])
    for part in parts:
        is_sum = part.op == "sum" and total_of(part) and wanted in (None, total_of(part))
        if is_sum and node.data.name not in limits_free(part):
            parts.remove(part)
            index = Variable(fresh_name("j", {*scope.kinds, node.data.name}), "integer")
            body = mul(*parts, body_at(part, var(index.name)))
            nested = Expr("sum", (Expr("sum", (body, *part.args[1:]), index), *node.args[1:]), node.data)
            swapped = Expr("sum", (Expr("sum", (body, *node.args[1:]), node.data), *part.args[1:]), index)
            return normalised(scope, swapped), lambda draft: draft.then("exchange", nested)
    return None
