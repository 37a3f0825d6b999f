"""Splits a goal into cases: by an event, an alternative, a corner, the place of a maximum, a guard."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from verify.kernel.algebra.polynomial import write
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LE, LT, NE, OF_SYMBOL, OPPOSITE, TIMES, within
from verify.kernel.term.core import body_at, is_whole, neg, sub
from verify.kernel.term.expr import Expr, var
from verify.kernel.term.sorts import is_scalar
from verify.search.engine.binders import new_index
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import without
from verify.search.engine.shapes import linear_in, normalised, outer_nodes, shown_signs
from verify.search.laws.facts import gathered
from verify.search.laws.instances import Instances
from verify.search.laws.situation import Situation
from verify.search.laws.steps import Known, adding, product
from verify.search.laws.terms import trend, unknowns


def alternatives(at: Situation) -> Iterator[Move]:
    """An assumed `or` gives cases."""
    stated = at.assumed("or")
    for known in (*stated, *Instances(at).statements(at.scope, at.exprs, "or")):

        def build(draft: Draft) -> Draft:
            draft = known.assumed(draft).then("either", known.expr)
            return draft.everywhere(lambda case: without(case, known.hypothesis))

        yield from at.step("Take each alternative in turn", build, 0 if known in stated else 1)
        return


def events(at: Situation) -> Iterator[Move]:
    """An indicator is 1 or 0."""
    for node in outer_nodes(at.expr):
        if node.op == "if" and not is_scalar(at.expr):
            holds = OF_SYMBOL[node.data]
            yield Move(at.draft.then("cases", sub(*node.args[:2]), (holds, ANY ^ holds)), final=True)
            return


def _attain(node: Expr, draft: Draft) -> Draft:
    name = new_index(draft.scope, node)
    return draft.then("attained", node, name).then("replace", node, body_at(node, var(name)))


def extremes(at: Situation) -> Iterator[Move]:
    """A maximum that should be small is one of its terms. A supremum is small if each value is."""
    scope = at.scope
    attained = {h.expr.args[0] for h in at.stated if h.signs == EQ and h.expr.op == "add"}
    wanted = [(at.expr, at.signs), *((expr, OPPOSITE[h.signs]) for expr, h in zip(at.exprs[1:], at.stated))]
    for expr, signs in wanted:
        for node in (each for each in unknowns(expr) if each.op == "maximum" and each is not expr):
            is_harmless = signs != EQ and within(TIMES[trend(scope, expr, node)][signs], GE)
            if not is_harmless and not any(normalised(scope, each) is node for each in attained):
                yield from at.step("Take an index at which the extreme is attained", partial(_attain, node), 0, True)
                return
    for node in (each for each in unknowns(at.expr) if each.op == "supremum"):
        if at.signs == GE and (line := linear_in(at.form, node)) and scope.sign(line.slope) == LT:
            bound, name = write(line.root(scope)), new_index(scope, node)

            def build(draft: Draft) -> Draft:
                gap = Known(sub(bound, node), GE, lambda side: side.then("least", node, bound, name))
                return adding([product(Known(neg(write(line.slope)), GT), gap)], draft)

            yield from at.step("Bound the value at each outcome", build)


def corners(at: Situation) -> Iterator[Move]:
    """abs, min or max of sums or expectations is one thing or another."""
    for node in outer_nodes(at.expr):
        if node.op in ("abs", "min", "max") and any(each.op != "symbol" for each in unknowns(node)):
            gap = node.args[0] if node.op == "abs" else sub(*node.args)
            yield Move(at.draft.then("cases", gap, (GE, LE)), final=node.op == "abs")
            return


def open_guards(at: Situation) -> Iterator[Move]:
    """Where an instance may lie outside its range, that is a case of its own."""
    for expr, signs in list(dict.fromkeys(gathered(at)[1]))[:2]:
        yield from at.by_rule("cases", expr, (signs, ANY ^ signs), cost=2)


def degenerate(at: Situation) -> Iterator[Move]:
    """A sum may be empty, and what is under a root may be 0."""
    scope = at.scope
    for node in outer_nodes(at.expr):
        gap = sub(node.args[2], node.args[1]) if node.op == "sum" and unknowns(node) else None
        if gap is not None and scope.sign(scope.form(gap)) & NE == NE:
            yield from at.by_rule("cases", gap, (LT, GE), cost=1)
            return
    for node in outer_nodes(at.expr):
        is_root = node.op == "pow" and not is_whole(node.args[1])
        if is_root and unknowns(base := node.args[0]) and shown_signs(scope, base) == GE:
            yield from at.by_rule("cases", base, (LE, GT), cost=1)
            return
