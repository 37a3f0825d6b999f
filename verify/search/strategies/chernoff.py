"""Sums of binomial or Poisson terms: the binomial theorem, the exponential series, and Chernoff's method for a tail."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import NamedTuple

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.polynomial import write
from verify.kernel.algebra.signs import ANY, EQ, GE, GT
from verify.kernel.proof import Rejected, insist
from verify.kernel.rules.sums import reindex
from verify.kernel.term.core import add, div, exp, mul, neg, power, put, sub
from verify.kernel.term.expr import ONE, ZERO, Expr, Variable, apply, var
from verify.kernel.term.statements import compare, for_all
from verify.search.engine.attempt import Attempt
from verify.search.engine.binders import finite_sums, over
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import (
    less_multiple,
    less_termwise,
    new_name,
    only,
    slide,
    within_case,
    without_statements,
)
from verify.search.engine.shapes import End, linear_in, normalised, outer_nodes, quotient, written_weight
from verify.search.strategies.gosper import by_recurrence, hypergeometric


class Series(NamedTuple):
    """The terms binomial(trials, j) rate^j or, with no `trials`, rate^j/j!."""

    trials: Expr | None
    rate: Expr

    def term(self, j: Expr) -> Expr:
        if self.trials is None:
            return div(power(self.rate, j), apply("gamma", add(j, ONE)))
        return mul(apply("binomial", self.trials, j), power(self.rate, j))

    def up_to(self, last: Expr, name: str) -> Expr:
        return Expr("sum", (self.term(var(name)), ZERO, last), Variable(name, "integer"))

    def total(self) -> Expr:
        return exp(self.rate) if self.trials is None else power(add(ONE, self.rate), self.trials)


def _recognised(scope: Context, node: Expr, name: str) -> tuple[Series, Expr]:
    """The series, and the shift s for which the sum's term at i is a multiple of the series' term at i + s."""
    term, i = hypergeometric(scope, node, name), var(name)
    above, below = linear_in(term.above, i), linear_in(term.below, i)
    if below is None or name in write(term.polynomial).free or (above is None and name in write(term.above).free):
        raise Rejected("neither binomial nor Poisson terms")
    shift = normalised(scope, sub(neg(write(below.root(scope))), ONE))
    if above is None:
        return Series(None, write(quotient(scope, term.above, below.slope))), shift
    trials = normalised(scope, add(write(above.root(scope)), shift))
    return Series(trials, neg(write(quotient(scope, above.slope, below.slope)))), shift


def _summed(draft: Draft, series: Series, last: Expr, name: str) -> Draft:
    """Assume that the series up to `last` equals its total, or is below it. That is proved in new variables."""
    n, y = Variable(new_name(draft, "N"), "integer"), Variable(new_name(draft, "y"))
    general = Series(None if series.trials is None else var(n.name), var(y.name))
    node = general.up_to(var(n.name), name)
    relation = compare(general.total(), ">=" if series.trials is None else "=", node)
    statement = for_all(n, [compare(var(n.name), ">=", ZERO)], for_all(y, [compare(general.rate, ">", ZERO)], relation))

    def prove(side: Draft) -> Draft:
        side = only(side, ()).then("fix", (n.name, y.name))
        if series.trials is not None:
            return by_recurrence(node, general.total(), n.name, ZERO, side)
        side = side.then("divide", node, ZERO)
        return slide(side.then("scale", exp(neg(general.rate)), GT), y.name, 1, End(ZERO, GE))

    draft = draft.then("have", statement, GT, side=prove).then("instance", statement, (last, series.rate))
    return draft.everywhere(without_statements)


def _against(node: Expr, weight: Expr, shift: Expr, series: Series, anchor: int, tight: bool, draft: Draft) -> Draft:
    """Compare the sum, moved by the shift, with the multiple of the series that has the same first or last term."""
    name, outer = new_name(draft, "i"), draft.scope
    if shift is not ZERO:
        draft = draft.then("reindex", node, 1, neg(shift))
        node = reindex(Goal(outer, node, ANY), node, 1, neg(shift))[-1].expr
    body, low, high = node.args
    at, last = node.args[anchor], high if series.trials is None else series.trials
    for edge in () if tight else (at,) if series.trials is None else (at, sub(last, at)):
        if outer.form(edge) and not shown(draft.scope, edge, GT):
            draft = within_case(draft, edge, GT)
    scope = draft.scope
    multiple = normalised(scope, div(mul(neg(weight), put(body, node.data.name, at)), series.term(at)))
    draft = _summed(draft, series, last, name)
    fact, whole = draft.scope.hypotheses[-1], series.up_to(last, name)
    draft = less_multiple(draft, fact, multiple, ANY if fact.signs == EQ else GT, tidy=False)
    before, rest = over(whole, ZERO, sub(low, ONE)), over(whole, add(sub(low, ONE), ONE), last)
    draft = draft.then("divide", whole, before.args[2]).then("divide", rest, high)
    parts = (weight, node), (multiple, over(rest, rest.args[1], high))
    draft = less_termwise(draft, parts, name, EQ if tight else GE)
    for tail in (before, over(whole, add(high, ONE), last)):
        if draft.goal.signs != EQ and normalised(scope, sub(*tail.args[1:])).free:
            draft = less_termwise(draft, ((multiple, tail),), name, GE)
    return draft.then("normalise", False)


def _rivals(scope: Context, node: Expr, series: Series, shift: Expr) -> Iterator[tuple[Expr, Series, int]]:
    """The series with its rate tilted, so that its mean is at an end of the range; or one that starts with the sum."""
    trials, (_, low, high) = series.trials, node.args
    for anchor in (1, 2):
        k = add(node.args[anchor], shift)
        if normalised(scope, k).free and (trials is None or scope.form(sub(trials, k))):
            for rate in (k,) if trials is None else (div(k, trials), div(k, sub(trials, k))):
                yield shift, Series(trials, rate), anchor
    if scope.form(start := add(low, shift)):
        yield neg(low), Series(None if trials is None else sub(trials, start), series.rate), 1
    elif trials is not None and scope.form(sub(add(high, shift), trials)):
        yield shift, Series(add(high, shift), mul(series.rate, trials)), 1


def series_terms(attempt: Attempt) -> Iterator[Move]:
    scope, weights = attempt.scope, finite_sums(attempt.form)
    for node, weight in weights.items() if len(weights) == 1 else ():
        with suppress(Rejected):
            series, shift = _recognised(scope, node, new_name(attempt.draft, "i"))
            insist(not attempt.samples.refutes(series.rate, GT), "the terms alternate")
            yield from attempt.offer(partial(_against, node, weight, shift, series, 1, True), 0.05)
            for rival in _rivals(scope, node, series, shift) if attempt.signs != EQ else ():
                yield from attempt.offer(partial(_against, node, weight, *rival, False), 0.1)


def one_term(attempt: Attempt) -> Iterator[Move]:
    """A binomial coefficient is at most a whole series: at the rate of the powers beside it, or at the best rate."""
    scope, index = attempt.scope, Variable(new_name(attempt.draft, "i"), "integer")
    for node in outer_nodes(attempt.expr):
        if node.op != "binomial" or (k := node.args[1]).op != "var":
            continue
        trials, weight = node.args[0], written_weight(attempt.expr, node, index.name)
        if weight is not None and not attempt.samples.signs(weight) & GT:
            alone = Expr("sum", (apply("binomial", trials, var(index.name)), k, k), index)
            for rate in (normalised(scope, div(put(weight, k.data, add(k, ONE)), weight)), div(k, sub(trials, k))):
                yield from attempt.offer(partial(_against, alone, weight, ZERO, Series(trials, rate), 1, False), 0.6)
