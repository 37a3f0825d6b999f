"""Gathers the facts that bear on a goal. None is proved until it is used."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations

from verify.kernel.algebra.context import Context, Hypothesis
from verify.kernel.algebra.signs import EQ, GE, GT, LE, within
from verify.kernel.proof import Rejected
from verify.kernel.term.core import add, body_at, ln, mul, neg, power, put, sub
from verify.kernel.term.expr import ONE, TWO, Expr, num, var
from verify.search.engine.draft import Draft
from verify.search.engine.shapes import factors, normalised, shown_signs, sides, subterms
from verify.search.laws import bounds, norms
from verify.search.laws.instances import Instances
from verify.search.laws.ranges import exchanged, toward
from verify.search.laws.rewriting import by_definitions, definitions, restated, rewrite, rewritten
from verify.search.laws.situation import Situation
from verify.search.laws.steps import Known, adding, by_terms, equation, product, totalled
from verify.search.laws.terms import (
    Total,
    has_root,
    is_overlap,
    likely_sign,
    limits_free,
    swapped,
    symbols,
    total_of,
    unknowns,
)

MAX_INSTANCES = 30


def remember(at: Situation, expr: Expr) -> None:
    written = (node for node in unknowns(expr) if node.op != "symbol" and not node.data.name.startswith("_"))
    at.memory.written.update(dict.fromkeys(written))


def _squared(scope: Context, known: Known) -> Iterator[Known]:
    """a >= b >= 0 gives a^2 >= b^2, which rids b of its root."""
    form = scope.form(known.expr)
    a, b = sides(form)
    if known.signs == EQ and a.op != "add" and (b.op == "add" or not has_root(b)):
        a, b = b, a
        known = Known(mul(num(-1), known.expr), EQ, known.assumed)
    if known.signs not in (EQ, GE, GT) or b.op == "add" or not (has_root(b) or has_root(a)):
        return
    if within(shown_signs(scope, b), GE) and not has_root(normalised(scope, gap := sub(power(a, TWO), power(b, TWO)))):
        parts = [product(known, known), product(known, Known(mul(TWO, b), GE))]
        yield Known(gap, EQ if known.signs == EQ else GE, partial(adding, parts))


def _without_abs(scope: Context, known: Known) -> Iterator[Known]:
    """|u| <= c gives u <= c and -u <= c."""
    a, b = sides(scope.form(known.expr))
    for u in (b.args[0], neg(b.args[0])) if b.op == "abs" and known.signs == GE else ():
        bars = Known(sub(b, u), GE, lambda draft: draft.then("cases", b.args[0], (GE, LE)))
        yield Known(sub(a, u), GE, partial(adding, [known, bars]))


def _logarithm(scope: Context, known: Known) -> Iterator[Known]:
    """A bound on a moment generating function, in logarithms."""
    a, b = sides(scope.form(known.expr))

    def proof(draft: Draft) -> Draft:
        return adding([known], Known(b, GT).assumed(draft).then("increasing", "exp", ln(a), ln(b)))

    is_bound = known.signs == GE and "add" not in (a.op, b.op) and unknowns(b) and not unknowns(a)
    has_exponential = any(node.op == "exp" for node in subterms(b))
    if is_bound and has_exponential and shown_signs(scope, a) == likely_sign(scope, b) == GT:
        yield Known(sub(ln(a), ln(b)), GE, proof)


def _potentials(at: Situation, instances: Instances, inner: Context, name: str) -> Iterator[Known]:
    """How a squared norm that mentions x(t) changes in one step of a recurrence for x."""
    equations = definitions(list(instances.schemas))
    rule = partial(by_definitions, equations)
    recurring = {left.data for _, left, right in equations if left.data in {each.data for each in symbols(right)}}
    for node in at.written if recurring else ():
        uses = {each for each in symbols(node) if each.data in recurring}
        if len(uses) == 1 and node.args[0].op == "pow" and len((use := uses.pop()).args) > 1:
            later = swapped(node, use, Expr("symbol", (add(var(name), ONE), *use.args[1:]), use.data))
            if (new := rewritten(inner, later, rule)) is not later:
                at.memory.written.update({put(later, name, end): None for end in _last(inner, name)})
                yield equation(later, new, partial(rewrite, rule, start=later))


def _last(inner: Context, name: str) -> list[Expr]:
    return [bound.end for bound in inner.bounds if bound.name == name][-1:]


def _weighted(scope: Context, term: Known, bodies: Sequence[Expr], name: str) -> Iterator[Known]:
    """A bound on one factor of a term, times the other factors."""
    own = unknowns(normalised(scope, term.expr))
    for parts in map(factors, bodies):
        rest = [part for part in parts if not set(unknowns(part)) & set(own)]
        weight = mul(*rest)
        if len(rest) < len(parts) and name in weight.free and within(shown_signs(scope, weight), GE):
            yield product(Known(weight, GE), term)


def _totalled(at: Situation, instances: Instances) -> Iterator[Known]:
    """Instances added up over the range of a sum or a maximum, and telescoped; or averaged over all outcomes."""
    scope, ranged = at.scope, dict[Total, list[Expr]]()
    for node in (node for expr in at.exprs for node in subterms(expr) if node.op in ("sum", "maximum", "expect")):
        if limits_free(node) <= scope.kinds.keys() and (node.op == "maximum" or total_of(node)) and symbols(node):
            ranged.setdefault(Total(node.args[1:]), []).append(node)
    for total, nodes in ranged.items():
        inner, name = total.enter(scope)
        bodies = [body_at(node, var(name)) for node in nodes]
        terms = instances.about(inner, bodies, name)
        terms = [term for term in terms if len(inner.form(term.expr)) > 1 or term.signs == EQ]
        terms += [new for term in terms for new in _without_abs(inner, term)]
        weighted = [new for term in terms for new in _weighted(inner, term, bodies, name)]
        terms = [term for term in terms if not within(shown_signs(inner, term.expr), term.signs)]
        if not total.limits and len(terms) == 2 and EQ not in (terms[0].signs, terms[1].signs):
            terms.append(product(*terms))
        terms += weighted
        terms += [square for term in terms for square in _squared(inner, term)]
        terms += _potentials(at, instances, inner, name) if total.limits else ()
        for term in terms:
            whole = totalled(total, name, term)
            plain = Known(normalised(scope, whole.expr), whole.signs, partial(adding, [whole]))
            own = sorted(unknowns(plain.expr), key=lambda node: len(subterms(node)))
            known = restated(scope, plain, partial(toward, list(dict.fromkeys((*at.present, *own))), True))
            if not at.memory.asides:
                words = "Add up what holds of each term" if total.limits else "Take the mean of what holds surely"
                known = known.by(partial(str, words + ", and telescope" * (known is not plain)))
            yield known


def _of_unknowns(at: Situation, present: Sequence[Expr]) -> Iterator[Known]:
    """Signs of expectations, and equations between sums."""
    scope = at.scope
    for node in present:
        if node.op == "symbol":
            continue
        if within(signs := likely_sign(scope, node), GE) and not within(shown_signs(scope, node), signs):
            overlap = Known(node, signs, partial(by_terms, node)).by(lambda: "By the union bound")
            yield overlap if is_overlap(node) else Known(node, signs)
        if found := toward(present, True, scope, node):
            yield equation(node, *found).by(lambda: "Split or reindex the sum")
        if node.op == "expect" and at.level and node in unknowns(at.expr):
            yield from bounds.of_expectation(at, node)
        if node.op == "product" and at.level:
            yield from bounds.of_product(at, node)
    if any(signs == EQ for _, signs in scope.hypotheses):
        for a, b in combinations((node for node in present if node.op == "symbol"), 2):
            if a.data == b.data and len(a.args) == len(b.args):
                gaps = [(x, y) for x, y in zip(a.args, b.args) if x is not y]
                if all(shown_signs(scope, sub(x, y)) == EQ for x, y in gaps):
                    yield equation(a, b, partial(_congruent, gaps))


def _congruent(gaps: Sequence[tuple[Expr, Expr]], draft: Draft) -> Draft:
    for old, new in gaps:
        draft = draft.then("replace", old, new)
    return draft


def _exchanges(at: Situation, present: Sequence[Expr], laws: Sequence[Known]) -> Iterator[Known]:
    nodes = dict.fromkeys((*present, *(node for law in laws for node in unknowns(normalised(at.scope, law.expr)))))
    for node in nodes:
        if (found := exchanged(at.scope, node)) and nodes.keys() & set(unknowns(found[0])) - {node}:
            yield equation(node, *found).by(lambda: "Exchange the order of summation")


def gathered(at: Situation) -> tuple[list[Known], list[Hypothesis]]:
    """The facts, and the guards that kept others out."""
    key = at.goal, min(at.level, 2)
    if key not in at.memory.facts:
        at.memory.facts[key] = _gather(at)
    found, doubts = at.memory.facts[key]
    return [known for known in found if known.hypothesis not in at.notes.barren], doubts


def _gather(at: Situation) -> tuple[list[Known], list[Hypothesis]]:
    scope, instances = at.scope, Instances(at)
    found = instances.about(scope, at.exprs)
    if at.level and found:
        again = instances.about(scope, [*at.exprs, *(normalised(scope, known.expr) for known in found)])
        earlier = {known.hypothesis for known in found}
        found += [known for known in again if known.hypothesis not in earlier][: MAX_INSTANCES - len(found)]
    for known in found:
        remember(at, known.expr)
    if any(node.op != "symbol" for node in unknowns(at.exprs[0])):
        with suppress(Rejected):
            found += _totalled(at, instances)
    stated = [*at.stated, *found]
    exprs = [*at.exprs, *(normalised(scope, known.expr) for known in found)]
    present = list(dict.fromkeys(node for expr in exprs for node in unknowns(expr)))
    laws = list(norms.facts(at, exprs))
    found += [*_of_unknowns(at, present), *_exchanges(at, present, laws), *laws]
    found += [new for known in stated for new in _squared(scope, known)]
    if "ln" in at.ops:
        found += [*(new for known in stated for new in _logarithm(scope, known)), *bounds.of_logarithms(at)]
    return found, instances.doubts
