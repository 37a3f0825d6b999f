"""Follows hints to the letter: each cited step is used once, in order, at the values that are written."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import product

from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, within
from verify.kernel.functions.claims import core_claim, core_term
from verify.kernel.functions.coordinates import OUTCOME, closure, hidden_parameters
from verify.kernel.proof import Rejected
from verify.kernel.rules.statements import as_hypothesis, parts_of
from verify.kernel.term.claim import Claim
from verify.kernel.term.core import sub
from verify.kernel.term.expr import STATEMENTS, Expr, is_number, var
from verify.kernel.term.sorts import is_scalar
from verify.kernel.term.statements import compare, for_all
from verify.search.engine.draft import Draft, Lemma, Move
from verify.search.engine.scripts import evidently, keeping, named, new_name
from verify.search.engine.shapes import linked, normalised, outer_nodes
from verify.search.laws.closing import solve_numbers
from verify.search.laws.schemas import as_function, assumed, filled
from verify.search.laws.situation import Memory, Situation
from verify.search.laws.terms import has_totals, likely_sign, symbols, unknowns
from verify.search.strategies.linear import Effort, from_hypotheses


def values_of(claim: Claim, lemma: Lemma) -> dict[str, Expr] | None:
    """Each variable has the given value, or stands for its namesake. None if one is left to be matched."""
    core, kinds = core_claim(lemma.claim), {each.name: each.kind for each in claim.declarations}
    sides = (side for each in (*core.relations, *core.hypotheses) for side in (each.left, each.right))
    uses = {use.data.name: use for side in sides for use in symbols(side)}
    point = {}
    for name, kind, *_ in (each for each in lemma.claim.declarations if each.role != "named"):
        if "vector" in kind or kind == "linear":
            return None
        if name in lemma.values:
            point[name] = closure(core_term(claim, lemma.values[name]), hidden_parameters(kind))
        elif name in kinds and is_number(kind) and is_number(kinds[name]):
            point[name] = var(name)
        elif kinds.get(name) == kind and name in uses:
            point[name] = as_function(uses[name].data, kind, len(uses[name].args))
        else:
            return None
    return point if lemma.claim.large is None and lemma.claim.constant is None else None


def using(memory: Memory, lemma: Lemma, draft: Draft) -> Draft:
    """A step is passed over where one of its conditions plainly fails. A sure one is taken for all outcomes."""
    core, scope = core_claim(lemma.claim), draft.scope
    renaming = memory.renaming(scope)
    point = {name: filled(value, renaming) for name, value in (values_of(memory.claim, lemma) or {}).items()}
    for expr, signs in (as_hypothesis(each.at(point)) for each in core.conditions):
        if expr.op not in STATEMENTS and shown(scope, expr, ANY ^ signs):
            raise Rejected("the step does not apply here")

    def use(outcome: str, draft: Draft) -> Draft:
        whole = point | {OUTCOME.name: var(outcome)}
        return draft.then("use", lemma.name, tuple(whole.get(each.name) for each in core.declarations))

    if all(each.kind != "outcome" for each in core.declarations):
        return use("", draft)
    if OUTCOME.name in draft.goal.expr.free:
        return use(OUTCOME.name, draft)
    name = unused_name(scope, "ω")
    for relation in (each.at(point) for each in core.relations):
        statement = for_all(OUTCOME, (), filled(compare(*relation), {}))
        draft = draft.then("have", statement, GT, side=lambda side: use(name, side.then("fix", (name,))))
    return draft


def conjunction(claim: Claim) -> Expr | None:
    """The claim's relations as one statement, if there are several, so that an induction carries them all."""
    parts = tuple(filled(compare(*relation), {}) for relation in core_claim(claim).relations)
    return Expr("and", parts) if parts[1:] else None


def as_written(at: Situation) -> Iterator[Move]:
    """Norms and expectations become numbers before the normal form can take them apart."""
    if at.expr.op in STATEMENTS or at.expr in unknowns(at.expr) or at.memory.asides > 2:
        return
    if (done := evidently(_opened(at.draft, at_indices=True))).last is None:
        yield Move(done)
    if unknowns(at.expr) and not has_totals(at.expr):
        yield from at.offer(lambda draft: _combined(keeping(draft, lambda kept: is_scalar(kept.expr))), 0)
    if (opened := _opened(at.draft, at_indices=False)).frames or at.stated:
        draft = _named(opened)
        yield from at.offer(lambda _: _combined(draft), 0)
        if is_scalar(draft.goal.expr) and solve_numbers(at.memory, draft.goal, at.level):
            yield Move(draft)


def _combined(draft: Draft) -> Draft:
    return from_hypotheses(draft, effort=Effort.QUICK, splits=2)


def _opened(draft: Draft, at_indices: bool) -> Draft:
    """With the parts of each assumed `and`, and with what holds surely taken at the goal's outcome and indices."""
    scope, uses = draft.scope, [node for node in unknowns(draft.goal.expr) if at_indices and node.op == "symbol"]
    outcomes = [var(name) for name in sorted(draft.goal.expr.free) if scope.kinds[name] == "outcome"]
    indices = [each for use in uses for each in use.args if each not in outcomes and scope.is_whole(scope.form(each))]
    for expr, signs in scope.hypotheses:
        if signs == GT and expr.op == "and":
            draft = draft.then("instance", expr, ())
    for schema in (each for each in assumed(scope) if each.body.op == "is"):
        names = [each.name for each in schema.variables]
        options = [outcomes if each.kind == "outcome" else dict.fromkeys(indices) for each in schema.variables]
        for values in (dict(zip(names, choice)) for choice in product(*options) if outcomes in options):
            if all(shown(scope, *part) for guard in schema.guards for part in parts_of(filled(guard, values))):
                draft = schema.apply(values, draft)
    return draft


def _named(draft: Draft) -> Draft:
    scope, goal = draft.scope, draft.goal.expr
    rest = [h for h in scope.hypotheses if h.expr.op not in STATEMENTS and not is_scalar(h.expr)]
    forms = {node: normalised(scope, node) for expr in (goal, *(h.expr for h in rest)) for node in unknowns(expr)}
    reach = {forms[node] for node in unknowns(goal)} or set(forms.values())
    near = linked(reach, rest, lambda hypothesis: map(forms.__getitem__, unknowns(hypothesis.expr)))
    reach |= {forms[node] for hypothesis in near for node in unknowns(hypothesis.expr)}
    draft = keeping(draft, lambda kept: kept in near or kept not in rest)
    first: dict[Expr, Expr] = {}
    nodes = [node for node in forms if forms[node] in reach]
    for node in nodes:
        if (twin := first.setdefault(forms[node], node)) is not node:
            draft = draft.then("have", sub(node, twin), EQ)
        elif node.op == "expect" and within(likely_sign(scope, node), GE):
            draft = draft.then("have", node, GE)
    exprs = [goal, *(h.expr for h in draft.scope.hypotheses if h.expr.op not in STATEMENTS and h.expr not in nodes)]
    for node in sorted(nodes, key=lambda node: -len(unknowns(node))):
        around = {each for expr in exprs for each in outer_nodes(expr) if node in each.args}
        # A norm is one number, if its expectation is met nowhere else.
        if len(around) == 1 and (root := around.pop()).op == "pow" and root.args[0] is node and _is_root(root):
            draft, node = draft.then("have", root, GE), root
        draft = named(draft, new_name(draft, "u"), node)
    return keeping(draft, lambda kept: is_scalar(kept.expr))


def _is_root(power: Expr) -> bool:
    return power.args[1].op != "num" or power.args[1].data.q > 1
