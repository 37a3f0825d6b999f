"""Takes away what two sides have in common: a factor, a root, a logarithm, a square."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations
from math import lcm

from verify.kernel.algebra import normal
from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.polynomial import read, write
from verify.kernel.algebra.signs import EQ, GE, GT, LT, NE, OPPOSITE, within
from verify.kernel.term.core import add, div, mul, neg, power, sub
from verify.kernel.term.expr import ONE, Expr, num
from verify.search.engine.draft import Draft, Move
from verify.search.engine.shapes import by_powers, normalised, outer_nodes, shown_signs, sides, weight_of
from verify.search.laws.situation import Situation
from verify.search.laws.steps import Known, less, product
from verify.search.laws.terms import is_unknown, likely_sign, unknowns


def complete_square(at: Situation) -> Iterator[Move]:
    """A quadratic form in the entries of vectors, or in other values, gives up a square."""
    nodes = unknowns(at.expr)
    if at.signs == GE and len(nodes) > 1 and all(sum(n for b, n in m if b in nodes) == 2 for m in at.form):
        for node in nodes:
            parts = by_powers(at.form, node)
            if parts.keys() - {0} == {1, 2} and shown_signs(at.scope, lead := write(parts[2])) == GT:
                square = Known(power(add(mul(num(2), lead, node), write(parts[1])), num(2)), GE)
                yield from at.offer(partial(less, [product(Known(div(num(1, 4), lead), GT), square)]), 0)
                return


def signed_factors(at: Situation) -> Iterator[Move]:
    """Factors of known sign go."""
    scope = at.scope
    coefficient, parts = normal.factors_of(scope, at.form)
    signed = [base for base in parts if within(scope.sign(read(base)), GT if at.signs == GT else GE)]
    if at.signs != EQ and any(unknowns(base) for base in signed) and len(parts) == len(signed) + 1:
        (last,) = parts.keys() - set(signed)
        if parts[last] == 1:
            signs = [(base, scope.sign(read(base))) for base in signed]
            signs.append((last, at.signs if coefficient > 0 else OPPOSITE[at.signs]))
            yield from at.offer(lambda draft: draft.then("normalise", True).then("product", tuple(signs)), 0)


def monotone_context(at: Situation) -> Iterator[Move]:
    """Undo a root, a logarithm or an exponential that holds sums or expectations."""
    scope, (a, b) = at.scope, sides(at.form)
    held = [(base, count) for m in at.form for base, count in m if any(n.op != "symbol" for n in unknowns(base))]
    rooted = [factor for monomial in at.form for factor in monomial] if len(at.form) == 2 else held
    degree = lcm(*(count.denominator for base, count in rooted if base.op != "exp" and base.free))
    if 1 < degree <= 4 and b.op != "add" and (a.op == "add" or within(likely_sign(scope, a), GE)):

        def build(draft: Draft) -> Draft:
            if not within(likely_sign(scope, b), GE):
                draft = draft.then("cases", b, (LT, GE))
            return draft.then("increasing", num(degree), a, b)

        yield from at.step("Raise both sides to a power", build, a.op == "add" or degree > 2)
    if at.expr in at.memory.undone:
        return
    is_product = any(base.op == "exp" for base, _ in held) and "add" not in (a.op, b.op)
    if is_product and likely_sign(scope, a) == likely_sign(scope, b) == GT:
        yield from at.step("Take logarithms", partial(_undo, at, "ln", a, b))
    weight = next((weight_of(at.form, base) for base, _ in held if base.op == "ln"), None)
    if weight is not None and (direction := shown_signs(scope, weight)) in (LT, GT):
        factor = div(ONE, weight if direction == GT else neg(weight))
        undo = partial(_undo, at, "exp", *sides(scope.form(mul(factor, at.expr))))
        cost = any(base.op != "ln" for base, _ in held)
        yield from at.step("Exponentiate both sides", lambda draft: undo(draft.then("scale", factor, GT)), cost)


def at_no_cost(at: Situation) -> Iterator[Move]:
    yield from (move for move in monotone_context(at) if not move.cost)


def _undo(at: Situation, function: str, a: Expr, b: Expr, draft: Draft) -> Draft:
    for side in (a, b) if function == "ln" else ():
        draft = draft if shown(draft.scope, side, GT) else draft.then("have", side, GT)
    draft = draft.then("increasing", function, a, b).then("normalise", False)
    at.memory.undone.add(draft.goal.expr)
    return draft


def arguments(at: Situation) -> Iterator[Move]:
    """Two values of one function are compared by their arguments."""
    held = [node for node in outer_nodes(at.expr) if node.op not in ("add", "mul", "abs") and len(node.args) in (1, 2)]
    held = [node for node in held if node.op == "symbol" or not is_unknown(node)]
    held = [node for node in held if any(each.op != "symbol" for each in unknowns(node.args[0]))]
    for first, second in combinations(held, 2):
        if (first.op, first.data, first.args[1:]) == (second.op, second.data, second.args[1:]):
            gap = normalised(at.scope, sub(first.args[0], second.args[0]))
            if gap is not at.expr and at.scope.sign(at.scope.form(gap)) & NE == NE:
                for known in (Known(gap, EQ),) if at.signs == EQ else (Known(gap, at.signs), Known(neg(gap), at.signs)):
                    yield from at.offer(partial(_with_argument, known, first, second), 1)
            return


def _with_argument(known: Known, first: Expr, second: Expr, draft: Draft) -> Draft:
    return draft.then("replace", first.args[0], second.args[0]) if known.signs == EQ else known.assumed(draft)
