"""Shows that an expectation exists, or that a supremum is finite."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.polynomial import write
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import EQ, GE, GT, LT
from verify.kernel.proof import Rejected
from verify.kernel.rules.algebra import powers_in
from verify.kernel.rules.chance import random_parts
from verify.kernel.term.core import add, body_at, div, mul, power, put, rebuilt, sub
from verify.kernel.term.expr import ONE, TWO, ZERO, Expr, apply, var
from verify.search.engine.binders import inside, new_index, with_body
from verify.search.engine.draft import Move
from verify.search.engine.shapes import exact, factors, grouped, linear_in, normalised, outer_nodes, subterms
from verify.search.laws import independence
from verify.search.laws.induction import induct
from verify.search.laws.instances import Instances
from verify.search.laws.ranges import peeled
from verify.search.laws.rewriting import rewrite, rewritten
from verify.search.laws.situation import Situation
from verify.search.laws.steps import Known, adding
from verify.search.laws.terms import Total, combination, symbols, unknowns


def _given(at: Situation, node: Expr) -> list[Known]:
    """What is assumed to be finite, of the node's kind."""
    found = (*at.assumed("finite"), *Instances(at).statements(at.scope, [node], "finite"))
    return [known for known in found if known.expr.args[0].op == node.op]


def exists(at: Situation) -> Iterator[Move]:
    node = at.expr.args[0]
    inner, body, name = inside(at.scope, node)
    apart = at.by_rule("integrable", unused_name(at.scope, "i"), cost=0)
    # A known term stands in a combination as max(g, g), which keeps it in one piece.
    if name not in body.free or any(part.op == "max" and part.args[0] is part.args[1] for part in outer_nodes(body)):
        yield from apart
    given = _given(at, node)
    terms = [body_at(known.expr.args[0], var(name)) for known in given]
    form, draft = inner.form(body), at.draft
    for known in given:
        known.planned(draft)
    for known, term in zip(given, terms):
        if known.expr is at.expr and known.proof:
            yield Move(known.proof(at.draft))
        elif inner.form(term) == form:
            own = known.expr.args[0]
            if node.op == "expect":
                yield Move(draft.then("dominated", own, name, None))
            else:
                yield Move(draft.then("least", node, own, name, side=lambda side: side.then("member", own, var(name))))
    if node.op == "supremum":
        yield from _bounded_above(at, inner, body, name, given)
        return

    def moves(base: Expr) -> bool:
        return name in base.free

    def as_mean(term: Expr) -> Expr:
        return Expr("expect", (put(term, name, var(node.data.name)),), node.data)

    if (bound := _constant_bound(inner, body)) is not None:
        yield from _dominated(at, inner, body, name, given, as_mean(bound))
    if (weights := combination(inner, form, [inner.form(term) for term in terms], moves)) is not None:
        parts = [mul(write(weight), apply("max", term, term)) for weight, term in zip(weights, terms) if weight]
        whole = add(*parts, write(grouped(inner.form(sub(body, add(*parts))), moves).get((), {})))
        if any(inner.form(term) != form for weight, term in zip(weights, terms) if weight):
            yield Move(draft.then("dominated", as_mean(whole), name, None))
    yield from apart
    if write(form) is not body:
        if normalised(inner, write(form)) is write(form):
            yield Move(draft.then("dominated", as_mean(write(form)), name, None))
        return
    if all(map(moves, factors(body))) and body.op != "add":
        if (spread := _spread(inner, body)) is not None:
            yield Move(draft.then("dominated", as_mean(spread), name, None))
        yield from independence.exists(at, node)
        yield from _of_long_product(at, inner, body, name)
        sure = Instances(at).about(inner, [body], name)
        for bound in _bounds(at, inner, body, name, terms, sure):
            yield from _dominated(at, inner, body, name, given, as_mean(bound))


def _spread(scope: Context, body: Expr) -> Expr | None:
    """A product that has a sum for a factor, as a sum of products."""
    for base, count in powers_in(body):
        if base.op == "sum" and base is not body and count in (1, 2):
            rest, index = normalised(scope, div(body, base)), new_index(scope, base)
            return with_body(base, mul(rest, body_at(base, var(index))), index)
    return None


def _of_long_product(at: Situation, inner: Context, body: Expr, name: str) -> Iterator[Move]:
    """A product of independent factors, or the exponential of their sum, takes them in one at a time."""
    if not (at.assumed("factorises") and any(node.op in ("exp", "product") for node in subterms(body))):
        return
    for node in unknowns(body):
        if node.op in ("sum", "product") and len(node.args[2].free) == 1:
            (length,) = node.args[2].free
            rule = partial(peeled, length, [var(length)])
            if (shorter := rewritten(inner, body, rule)) is not body:
                bound = Total().of(normalised(inner, shorter), name)
                yield Move(rewrite(rule, at.draft.then("dominated", bound, name, None)))
            elif length.count("'") < 2:
                yield from at.offer(partial(induct, at.memory, length), 0)
            return


def _constant_bound(scope: Context, term: Expr) -> Expr | None:
    span = scope.range_of(term)
    return exact(max(abs(span.lo), abs(span.hi)).ceil()) if span.is_bounded() else None


def _ceiling(scope: Context, term: Expr, outcome: str, sure: Sequence[Known]) -> Expr | None:
    """A bound on its absolute value that is not random."""
    if outcome not in term.free:
        return apply("abs", term)
    if (bound := _constant_bound(scope, term)) is not None:
        return bound
    if term.op == "symbol":
        return _sure_bound(scope, term, outcome, sure)
    is_power = term.op == "pow" and term.args[1].op == "num" and term.args[1].data > 0
    if not is_power and term.op not in ("add", "mul", "abs", "max", "min", "exp"):
        return None
    parts = [part for each in term.args if (part := _ceiling(scope, each, outcome, sure)) is not None]
    if len(parts) < len(term.args):
        return None
    if is_power:
        return power(parts[0], term.args[1])
    return rebuilt(term, tuple(parts)) if term.op in ("mul", "exp") else add(*parts)


def _sure_bound(scope: Context, value: Expr, outcome: str, sure: Sequence[Known]) -> Expr | None:
    ends: list[Expr] = []
    sides = 0
    for known in sure:
        form = scope.form(known.expr)
        bars = [node for node in subterms(write(form)) if node.op == "abs" and value in subterms(node)]
        line = linear_in(form, bars[0] if bars else value)
        if line and outcome not in write(line.rest).free | write(line.slope).free:
            direction = scope.sign(line.slope)
            centre = normalised(scope, sub(bars[0].args[0], value)) if bars else ZERO
            if outcome not in centre.free and direction in (LT, GT)[: 1 if bars else 2]:
                ends += [apply("abs", write(line.root(scope))), apply("abs", centre)]
                sides |= LT | GT if bars or known.signs == EQ else direction
    return add(*ends) if sides == LT | GT else None


def _bounds(
    at: Situation, scope: Context, body: Expr, outcome: str, terms: Sequence[Expr], sure: Sequence[Known]
) -> Iterator[Expr]:
    """Functions that may be integrable, and at least the absolute value of a monomial."""
    basis = [scope.form(term) for term in terms]

    def is_spanned(term: Expr) -> bool:
        return combination(scope, scope.form(term), basis, lambda base: outcome in base.free) is not None

    ceilings = {part: _ceiling(scope, part, outcome, sure) for part in factors(body)}
    rest = [part for part, ceiling in ceilings.items() if ceiling is None]
    if len(rest) < len(ceilings):
        yield mul(*(apply("abs", part) if ceiling is None else ceiling for part, ceiling in ceilings.items()))
        return
    squares = [power(part, TWO) for part in ((rest[0], mul(*rest[1:])) if len(rest) > 1 else (body, ONE))]
    if all(map(is_spanned, squares)):
        sizes = [apply("abs", square.args[0]) if square.op == "pow" else ONE for square in squares]
        parts = [Known(power(sub(*sizes), TWO), GE), Known(mul(*sizes), GE)]
        Known(sub(add(*squares), apply("abs", body)), GE, partial(adding, parts)).planned(at.draft)
        yield add(*squares)
    if body.op == "pow" and body.args[1].op == "num" and 0 < body.args[1].data < 1 and is_spanned(body.args[0]):
        yield add(ONE, body.args[0])
    names = {each.data for each in symbols(body)}
    related = [term for term in terms if names & {each.data for each in symbols(term)}]
    yield from _supremum_bound(scope, body, outcome)
    if related:
        yield add(ONE, *(apply("abs", term) for term in related))
    if sure and len(terms) > len(related):
        yield add(*(apply("abs", term) for term in terms))


def _supremum_bound(scope: Context, body: Expr, outcome: str) -> Iterator[Expr]:
    """The monomial with a finite supremum in place of each factor that has one."""
    tops = [h.expr.args[0] for h in scope.hypotheses if h.expr.op == "finite" and h.expr.args[0].op == "supremum"]
    sizes = {normalised(scope, body_at(top, var(outcome))): top for top in tops}
    parts = [(part.args if part.op == "pow" else (part, ONE)) for part in factors(body)]
    found = [power(sizes.get(size := normalised(scope, apply("abs", base)), size), n) for base, n in parts]
    if any(node in tops for each in found for node in subterms(each)):
        yield mul(*found)


def _dominated(
    at: Situation, inner: Context, body: Expr, name: str, given: Sequence[Known], bound: Expr
) -> Iterator[Move]:
    """What is integrable is measurable, which is needed of an arbitrary function of a random variable."""
    try:
        list(random_parts(inner, body, name))
        measurable: tuple[Expr, ...] = ()
    except Rejected:
        measurable = tuple(known.expr.args[0] for known in given)
    yield from at.by_rule("dominated", bound, name, measurable, cost=0)


def _bounded_above(at: Situation, inner: Context, body: Expr, name: str, given: Sequence[Known]) -> Iterator[Move]:
    node, tops = at.expr.args[0], [known.expr.args[0] for known in given]
    sure = Instances(at).about(inner, [body], name)
    for bound in (_ceiling(inner, body, name, sure), add(*tops) if tops else None, mul(*tops) if tops[1:] else None):
        if bound is not None:
            yield from at.by_rule("least", node, bound, name, cost=0)
