"""Compares sums term by term, and expectations outcome by outcome.

A function of sums or expectations is first replaced by its tangent at their values. That one step is Jensen's
inequality, Hölder's by way of Young's, and the log-sum inequality.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.polynomial import monomial_expr, write
from verify.kernel.algebra.signs import EQ, GE, GT, LE, within
from verify.kernel.proof import insist
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import add, body_at, div, folded, is_whole, mul, power, sub
from verify.kernel.term.expr import MINUS_ONE, ONE, ZERO, Expr, Variable, num, var
from verify.kernel.term.statements import chords, function
from verify.search.engine.binders import with_body
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import new_name
from verify.search.engine.shapes import factors, linear_in, normalised, outer_nodes, quotient, subterms
from verify.search.laws.facts import gathered
from verify.search.laws.ranges import exchanged
from verify.search.laws.rewriting import rewrite, rewritten
from verify.search.laws.situation import Situation
from verify.search.laws.steps import by_terms, less_total
from verify.search.laws.terms import (
    Total,
    has_totals,
    is_overlap,
    repeated_factors,
    slope,
    symbols,
    total_of,
    totals_in,
    trend,
    unknowns,
)

Parts = dict[Expr, Expr]


def _term(total: Total, name: str, node: Expr) -> Expr | None:
    """What the node is the total of. The normal form keeps sums outside expectations."""
    if total_of(node) == total:
        return body_at(node, var(name))
    if node.op == "sum" and total_of(node) and not total.limits:
        parts = repeated_factors(node.args[0])
        for place, part in enumerate(parts):
            if (term := _term(total, name, part)) is not None:
                return with_body(node, mul(*parts[:place], *parts[place + 1 :], term), node.data.name)
    return None


def _linear(scope: Context, expr: Expr, terms: Parts) -> Parts:
    """The weight of each total. In a product of several, the others count as constants."""
    weights: Parts = {}
    for monomial, coefficient in scope.form(expr).items():
        node = next((base for base, count in monomial if base in terms and count >= 1 and count % 1 == 0), None)
        if node is not None:
            weight = normalised(scope, mul(num(coefficient), monomial_expr(monomial), power(node, MINUS_ONE)))
            weights[node] = add(weights.get(node, ZERO), weight)
    return weights


def _shape(scope: Context, node: Expr) -> tuple[Expr, str] | None:
    """The function that the node is a value of, if that is assumed to be convex or concave."""
    f = function([Variable("#x")], Expr("symbol", (var("#x"),), node.data))
    held = (symbol for symbol in ("<=", ">=") if (folded(chords(f, symbol)), GT) in scope.hypotheses)
    return next(((f, symbol) for symbol in held), None) if len(node.args) == 1 else None


def _tangent(draft: Draft, terms: Parts) -> tuple[Draft, Parts]:
    expr = draft.goal.expr
    for node in unknowns(expr):
        if node.op == "symbol" and terms.keys() & unknowns(node) and (shape := _shape(draft.scope, node)):
            draft = draft.then("tangent", *shape, node.args[0], name := new_name(draft, "slope"))
            expr = replaced(expr, node, mul(var(name), node.args[0]))
    return draft, {node: normalised(draft.scope, slope(expr, node)) for node in terms}


def _compare(total: Total, is_curved: bool, density: Expr | None, draft: Draft) -> Draft:
    """What is not under the sign is shared among the terms: equally, or by a density whose total is 1."""
    if total.limits and (swapped := rewrite(partial(exchanged, wanted=total), draft)) is not draft:
        draft = swapped.then("normalise", False)
    scope, expr = draft.scope, draft.goal.expr
    name = total.enter(scope)[1]
    terms = {node: term for node in outer_nodes(expr) if (term := _term(total, name, node)) is not None}
    draft, weights = _tangent(draft, terms) if is_curved else (draft, _linear(scope, expr, terms))
    insist(bool(weights), "nothing is under the sign")
    scope = draft.scope
    rest = scope.form(sub(expr, add(*(mul(weight, node) for node, weight in weights.items()))))
    parts = [(weight, terms[node]) for node, weight in weights.items()]
    if rest and density is not None:
        parts.append((write(rest), density))
    elif rest:
        share = write(quotient(scope, rest, scope.form(total.mass)))
        is_divided = any(node.op == "pow" and node.args[0].free & total.mass.free for node in outer_nodes(share))
        if scope.has(scope.form(total.mass), GT) or not is_divided:
            parts.append((share, total.one_like(next((t for t in terms.values() if symbols(t)), ONE))))
    return less_total(draft, total, parts, name)


def _densities(at: Situation, total: Total) -> Iterator[Expr]:
    """Terms whose total is known to be 1."""
    name = total.enter(at.scope)[1]
    for known in (*at.stated, *gathered(at)[0]) if total.limits else ():
        nodes = unknowns(normalised(at.scope, known.expr))
        line = linear_in(at.scope.form(known.expr), nodes[0]) if known.signs == EQ and len(nodes) == 1 else None
        if line and line.rest and (term := _term(total, name, nodes[0])) is not None:
            yield div(term, write(line.root(at.scope)))


def _law(at: Situation, total: Total) -> str:
    """The name that a reader would give to the comparison."""
    if total.limits:
        has_vector = any("vector" in at.words.kinds.get(each.data.name, "") for each in symbols(at.expr))
        is_entry = has_vector and total.limits == (ONE, at.words.dimension)
        return "Compare entry by entry" if is_entry else "Compare term by term"
    averaged = [node.args[0] for node in subterms(at.expr) if node.op == "expect"]
    events = [body for body in averaged if all(part.op == "if" for part in factors(body))]
    moments = [node for body in averaged if body not in events for node in subterms(body)]
    is_tail = () in at.form or any(at.form[m] < 0 for m in at.form for base, _ in m if set(base.args) & set(events))
    if at.signs == EQ or not events or any(node.op == "if" for node in moments) or not is_tail:
        return "Compare at each outcome, and take expectations"
    if not moments:
        is_union = len(events) > 2 or "maximum" in at.ops
        return "By the union bound" if is_union else "Compare the events"
    if any(node.op == "exp" for node in moments):
        return "By Chernoff's bound"
    return f"By {'Chebyshev' if any(node.args[1:] == (num(2),) for node in moments) else 'Markov'}'s inequality"


def _curvature(at: Situation, nodes: list[Expr]) -> str:
    around = [node for node in outer_nodes(at.expr) if node not in nodes and set(unknowns(node)) & set(nodes)]
    curved = [node for node in around if node.op not in ("add", "mul")]
    if len({each for node in curved for each in unknowns(node) if each in nodes}) > 1:
        has_only_roots = all(node.op == "pow" and not is_whole(node.args[1]) for node in curved)
        return "By Hölder's inequality" if has_only_roots else "By convexity, from the tangent plane"
    name = "the square"
    if curved and curved[0].op == "pow":
        count = curved[0].args[1]
        name = {num(2): name, num(1, 2): "the square root"}.get(count, f"the power {at.words.term(count)}")
    elif curved:
        name = curved[0].data.name if curved[0].op == "symbol" else curved[0].op
    return f"By Jensen's inequality for {name}"


def as_written(at: Situation) -> Iterator[Move]:
    if total_of(at.expr) and symbols(at.expr):
        yield from at.step("By the union bound" * is_overlap(at.expr), partial(by_terms, at.expr))


def _toll(at: Situation, total: Total, nodes: list[Expr], expr: Expr) -> int:
    """Going under the same sign again seldom helps, nor does sharing out other sums."""
    scope, own = at.scope, at.words.kinds.keys() | {"#k", "#w", "#d"}
    if total.limits:
        entered = {n for n in scope.kinds.keys() - own if (sub(total.limits[1], var(n)), GE) in scope.hypotheses}
        entered -= at.memory.inductions.keys()
    else:
        entered = {name for name, kind in scope.variables if kind == "outcome"}
    is_again = bool(entered) and not any(entered & node.free for node in nodes)
    others = [node for node in unknowns(expr) if node not in nodes and node.op in ("sum", "product")]
    is_step = any(at.memory.inductions.keys() & end.free for end in total.limits)
    return is_again + is_step + any(not node.free & entered or node.op == "product" for node in others if total.limits)


def term_by_term(at: Situation) -> Iterator[Move]:
    scope = at.scope
    if any(node.op == "abs" and has_totals(node) for node in outer_nodes(at.expr)):
        return
    for total in totals_in([at.expr]):
        name, expr = total.enter(scope)[1], at.expr
        if total.limits:
            expr = normalised(scope, rewritten(scope, expr, partial(exchanged, wanted=total)))
        nodes = [node for node in outer_nodes(expr) if _term(total, name, node) is not None]
        is_curved = any(linear_in(scope.form(expr), node) is None for node in nodes)
        is_curved |= any(sum(base in nodes for base, _ in monomial) > 1 for monomial in scope.form(expr))
        toll = _toll(at, total, nodes, expr)
        for density in (*_densities(at, total), None) if toll <= at.depth else ():
            if is_curved and at.signs != EQ:
                yield from at.step(_curvature(at, nodes), partial(_compare, total, True, density), toll)
            yield from at.step(_law(at, total), partial(_compare, total, False, density), toll)


def supporting_line(at: Situation) -> Iterator[Move]:
    """Jensen's inequality for a few values."""
    for node in unknowns(at.expr):
        shape = _shape(at.scope, node) if node.op == "symbol" else None
        if shape and within(trend(at.scope, at.expr, node), LE if shape[1] == "<=" else GE):
            words, arguments = f"By Jensen's inequality for {node.data.name}", (*shape, node.args[0])
            yield from at.step(words, lambda draft: draft.then("tangent", *arguments, new_name(draft, "slope")), 1)
            return


def under_image(at: Situation) -> Iterator[Move]:
    """A linear map takes what is 0 at every outcome to 0."""
    images = [node for node in unknowns(at.expr) if node.op == "image"]
    if at.signs == EQ and len({node.args[1:] for node in images}) == 1:
        name = Total().enter(at.scope)[1]
        weights = _linear(at.scope, at.expr, dict.fromkeys(images, ONE))
        body = add(*(mul(weight, body_at(node, var(name))) for node, weight in weights.items()))
        node = with_body(images[0], body, name)

        def by_linearity(draft: Draft) -> Draft:
            return draft.then("positive", node, name, EQ).then("sum", ((node, EQ),), EQ)

        yield from at.step("By linearity", by_linearity)
