"""Sums and integrals: align their ranges and compare terms, or find a closed form."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import combinations, product

from verify.kernel.algebra import normal
from verify.kernel.algebra.asymptotics import limit
from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.polynomial import rational_value
from verify.kernel.algebra.rewriting import index_context
from verify.kernel.algebra.signs import EQ, GE, GT, LT, NE, Signs, within
from verify.kernel.proof import Rejected
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import ENDLESS, add, body_at, div, is_endless, mul, neg, power, put, sub
from verify.kernel.term.expr import INFINITY, ONE, ZERO, Expr, apply, nodes, num, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.binders import finite_sums, inside, over
from verify.search.engine.draft import Draft, Move
from verify.search.engine.lemmas import at_index, using_all
from verify.search.engine.scripts import less_termwise, new_name
from verify.search.engine.shapes import normalised, outer_nodes, root_in, subterms, weight_of
from verify.search.strategies.primitives import by_polygamma, primitive

_RANGED = ("sum", "integral")


def congruence(attempt: Attempt) -> Iterator[Move]:
    """Two calls of one function on sums that look equal become one."""
    holders = [n for n in outer_nodes(attempt.expr) if n.op == "abs" and any(m.op in _RANGED for m in nodes(n))]
    for first, second in combinations(holders, 2):
        for other in (second.args[0], neg(second.args[0])):
            if within(attempt.samples.signs(sub(first.args[0], other)), EQ):
                yield from attempt.by_rule("replace", first.args[0], other, cost=0)


def _breakpoints(attempt: Attempt, node: Expr) -> list[Expr]:
    """Where an integrand passes from one case to another."""
    name = new_name(attempt.draft, "i")
    inner, found = attempt.scope.declare(name, "real"), []
    for part in nodes(body_at(node, var(name))):
        if name in part.free and part.op in ("if", "abs", "min", "max"):
            gap = part.args[0] if part.op == "abs" else sub(*part.args[:2])
            folded = [n for n in nodes(gap) if n.op == "abs" and name in n.free]
            for turn in (ONE, num(-1)):
                plain = replaced(gap, folded[0], mul(turn, folded[0].args[0])) if folded else gap
                found.append(root_in(inner, inner.form(plain), name))
    return [point for point in dict.fromkeys(reversed(found)) if point is not None]


def _is_inside(attempt: Attempt, node: Expr, at: Expr) -> bool:
    scope, (_, low, high) = attempt.scope, node.args
    gaps = [scope.form(sub(b, a)) for a, b in ((low, at), (at, high)) if a not in ENDLESS and b not in ENDLESS]
    return at not in ENDLESS and all(gap and scope.has(gap, GE) for gap in gaps)


def compare_terms(attempt: Attempt, parts: tuple[tuple[Expr, Expr], ...], allowed: Signs, draft: Draft) -> Draft:
    name = new_name(draft, "i")
    with_lemmas = partial(using_all, lemmas=at_index(draft, attempt.notes.lemmas, name))
    return less_termwise(draft, parts, name, allowed, with_lemmas).then("normalise", False)


def _closed_form(node: Expr, draft: Draft) -> Draft:
    name = new_name(draft, "i")
    inner = index_context(draft.scope, node, name, closed=False)
    term = body_at(node, var(name))
    found = primitive(inner, node.op, term, name)
    # A polygamma function's value at 1 can cancel one of these.
    has_constant = any(part.op in ("EulerGamma", "zeta", "pi") for part in subterms(draft.goal.expr))
    if found is None and node.op == "sum" and has_constant:
        found = by_polygamma(inner, term, name)
    draft.budget.spend(1000)
    if found is None:
        raise Rejected("no closed form")
    return draft.then("antiderivative", node, name, found)


def _alignments(attempt: Attempt, node: Expr, other: Expr) -> Iterator[Move]:
    """Moves that give `node` a range, or a part of one, like the other's."""
    scope = attempt.scope
    (_, low, high), (_, start, stop) = node.args, other.args
    if node.op == "sum" and not is_endless(node) and not is_endless(other):
        if not scope.form(sub(sub(high, low), sub(stop, start))):
            for direction, shift in ((1, sub(low, start)), (-1, add(low, stop))):
                if direction == -1 or scope.form(shift):
                    yield from attempt.by_rule("reindex", node, direction, shift, cost=0.2)
        elif rational_value(scope.form(sub(sub(high, low), mul(num(2), sub(stop, start))))) is not None or any(
            part.op == "floor" for part in nodes(stop)
        ):
            yield from attempt.by_rule("interleave", node, cost=0.1)
    # A sum may also be cut just before its first term.
    probe = node if node.op == "integral" or low in ENDLESS else over(node, sub(low, ONE), high)
    cuts = [stop]
    if start not in ENDLESS:
        cuts.append(sub(start, ONE) if node.op == "sum" else start)
    for at in cuts:
        if _is_inside(attempt, probe, at):
            yield from attempt.by_rule("divide", node, at, cost=0.05)


def power_signs(attempt: Attempt) -> Iterator[Move]:
    """The laws of powers need the base's sign. A power of 0 vanishes, but for a sum's first or last term."""
    scope = attempt.scope
    for node in finite_sums(attempt.form):
        for part in subterms(attempt.expr):
            if part.op != "pow" or not part.args[1].free or not (base := part.args[0]).free <= scope.kinds.keys():
                continue
            if base is ZERO and node.data.name in part.free:
                for end, at in ((node.args[1], node.args[1]), (node.args[2], sub(node.args[2], ONE))):
                    if not scope.form(put(part.args[1], node.data.name, end)):
                        yield from attempt.by_rule("divide", node, at, cost=0.02)
            elif base.free and scope.sign(scope.form(base)) not in (LT, EQ, GT):
                yield Move(attempt.draft.then("cases", base, (LT, EQ, GT)), 0.02)
                return


def sums(attempt: Attempt) -> Iterator[Move]:
    ranged = [node for node in outer_nodes(attempt.expr) if node.op in (*_RANGED, "product")]
    weights = {n: weight for n in ranged if n.op in _RANGED and (weight := weight_of(attempt.form, n)) is not None}
    for limits in dict.fromkeys((node.op, *node.args[1:]) for node in weights):
        parts = tuple((weight, node) for node, weight in weights.items() if (node.op, *node.args[1:]) == limits)
        for allowed in (EQ,) if attempt.signs == EQ else (GE, GT) if attempt.signs == GT else (GE,):
            yield from attempt.offer(partial(compare_terms, attempt, parts, allowed), 0.05 if len(parts) > 1 else 0.3)
    in_facts = [n for h in attempt.scope.hypotheses for n in outer_nodes(normalised(attempt.scope, h.expr)) if n.args]
    for node, other in product(ranged, (*ranged, *in_facts)):
        if node is not other and node.op == other.op and (other in ranged or other.args[0] is node.args[0]):
            yield from _alignments(attempt, node, other)
    for node in ranged:
        toll = 0.3 if node in in_facts else 0
        if node.op == "integral":
            for at in _breakpoints(attempt, node):
                if _is_inside(attempt, node, at):
                    yield Move(attempt.draft.then("divide", node, at), 0.03 + toll)
                    break
        if node.op != "product":
            yield from attempt.offer(partial(_closed_form, node), 0.05 + toll)
        if node.op == "sum" and not is_endless(node):
            length = sub(node.args[2], node.args[1])
            if attempt.scope.sign(attempt.scope.form(length)) & NE == NE:
                yield Move(attempt.draft.then("cases", length, (LT, GE)), 0.1)
    for node, weight in weights.items():
        if attempt.signs != EQ and node.op == "sum" and node.args[1] not in ENDLESS:
            yield from _majorants(attempt, node, weight)


def _ratio(attempt: Attempt, node: Expr, way: Expr) -> Expr | None:
    """The next term in this direction over the present one, if no factorial is left in that."""
    inner, term, name = inside(attempt.scope, over(node, add(node.args[1], ONE), node.args[2]))
    ratio = normal.factored_expr(inner, inner.form(div(put(term, name, add(var(name), way)), term)))
    has_factorial = any(part.op in ("loggamma", "gamma") for part in nodes(ratio))
    return None if has_factorial else put(ratio, name, var(node.data.name))


def _majorants(attempt: Attempt, node: Expr, weight: Expr) -> Iterator[Move]:
    """Compare the sum with a constant or geometric one that starts with its first term, or ends with its last."""
    i, (body, low, high) = var(node.data.name), node.args
    first = put(body, node.data.name, low)
    bodies = [mul(first, power(num(1, n), sub(i, low))) for n in (2, 4, 1)]
    bodies += [] if high is INFINITY else [put(body, node.data.name, high)]
    if any(part.op == "loggamma" for part in nodes(body)):
        # The ratio of factorials is monotone, so it is largest at one end.
        for end, way in ((low, ONE), (high, num(-1)))[: 1 + (high is not INFINITY)]:
            ratio = _ratio(attempt, node, way)
            step = [] if ratio is None else [put(ratio, node.data.name, end)]
            bodies[:0] = [mul(put(body, node.data.name, end), power(r, mul(way, sub(i, end)))) for r in step]
    for rival in bodies:
        other = Expr("sum", (rival, low, high), node.data)
        if attempt.scope.form(sub(node, other)):
            parts = (weight, node), (neg(weight), other)
            yield from attempt.offer(partial(compare_terms, attempt, parts, GE), 0.5)


def convergence(attempt: Attempt) -> Iterator[Move]:
    """A tail is nothing beyond a breakpoint, or has a closed form, or is at most its integral, or a power."""
    node, scope = attempt.expr, attempt.scope
    name = new_name(attempt.draft, "i")
    x, inner = var(name), index_context(scope, node, name, closed=False)
    term = body_at(node, x)
    found = primitive(inner, node.op, term, name)
    if found is None and node.op == "sum" and (integral := primitive(inner, "integral", term, name)) is not None:
        found = put(integral, name, sub(x, ONE))
    breakpoints = _breakpoints(attempt, node)
    sides = []
    for end, other, endless, way in zip(node.args[1:], node.args[:0:-1], ENDLESS, (-1, 1)):
        if end is not endless:
            continue
        outermost = [p for p in breakpoints if all(shown(scope, mul(num(way), sub(p, q)), GE) for q in breakpoints)]
        tails = [(point, ZERO) for point in outermost]
        far = num(way) if other in ENDLESS else add(mul(num(way), apply("abs", other)), num(way))
        with suppress(Rejected):
            if found is not None:
                left = sub(limit(scope.declare(name, "real"), found, name, None, -way), found)
                tails += [(far, left), (far, neg(left))]
        with suppress(Rejected):
            if way == 1 and node.op == "sum" and found is None and (ratio := _ratio(attempt, node, ONE)) is not None:
                # The ratio test, for a ratio like c/i.
                c = limit(scope.declare(name, "real"), mul(x, put(ratio, node.data.name, x)), name, None, -1)
                tails.append((add(far, mul(num(4), apply("abs", c))), mul(num(2), apply("abs", term))))
        for cut, scale in ((1, 2), (32, 1), (32, 1 << 20)):
            tails += [(mul(num(cut), far), mul(num(scale), power(mul(num(way), x), p))) for p in (num(-1), num(-1, 8))]
        sides.append(tails)
    for rank in range(max(map(len, sides))):
        chosen = tuple(tails[min(rank, len(tails) - 1)] for tails in sides)
        yield from attempt.by_rule("converges", name, chosen, cost=0.05 * rank)
