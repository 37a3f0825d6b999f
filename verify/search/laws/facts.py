"""Gathers the facts that bear on a goal. None is proved until it is used."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import combinations

from verify.kernel.algebra.context import Context, Hypothesis
from verify.kernel.algebra.signs import EQ, GE, GT, within
from verify.kernel.proof import Rejected
from verify.kernel.term.core import add, div, ln, mul, power, put, sub
from verify.kernel.term.expr import ONE, TWO, Expr, num, var
from verify.search.engine.draft import Draft
from verify.search.engine.shapes import exact, outer_nodes
from verify.search.laws import norms
from verify.search.laws.instances import Instances, schemas_at
from verify.search.laws.ranges import exchanged, toward
from verify.search.laws.rewriting import by_definitions, definitions, restated, rewrite, rewritten
from verify.search.laws.situation import Situation
from verify.search.laws.steps import Known, adding, equation, product, totalled
from verify.search.laws.terms import (
    Total,
    inside,
    likely_sign,
    limits_free,
    normalised,
    sides,
    sign,
    subterms,
    symbols,
    term_at,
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
    if known.signs == EQ and a.op != "add" and (b.op == "add" or not _has_root(b)):
        a, b = b, a
        known = Known(mul(num(-1), known.expr), EQ, known.assumed)
    if known.signs not in (EQ, GE, GT) or b.op == "add" or not (_has_root(b) or _has_root(a)):
        return
    if within(sign(scope, b), GE) and not _has_root(normalised(scope, gap := sub(power(a, TWO), power(b, TWO)))):
        parts = [product(known, known), product(known, Known(mul(TWO, b), GE))]
        yield Known(gap, EQ if known.signs == EQ else GE, partial(adding, parts))


def _has_root(expr: Expr) -> bool:
    powers = (node for node in outer_nodes(expr) if node.op == "pow" and node.args[1].op == "num")
    return any(node.args[1].data.q == 2 and unknowns(node) for node in powers)


def _logarithm(scope: Context, known: Known) -> Iterator[Known]:
    """A bound on a moment generating function, in logarithms."""
    a, b = sides(scope.form(known.expr))

    def proof(draft: Draft) -> Draft:
        return adding([known], Known(b, GT).assumed(draft).then("increasing", "exp", ln(a), ln(b)))

    is_bound = known.signs == GE and "add" not in (a.op, b.op) and unknowns(b) and not unknowns(a)
    if is_bound and any(node.op == "exp" for node in subterms(b)) and sign(scope, a) == likely_sign(scope, b) == GT:
        yield Known(sub(ln(a), ln(b)), GE, proof)


def _potentials(at: Situation, instances: Instances, inner: Context, name: str) -> Iterator[Known]:
    """How a squared norm that mentions x(t) changes in one step of a recurrence for x."""
    equations = definitions(list(instances.schemas))
    rule = partial(by_definitions, equations)
    recurring = {left.data for _, left, right in equations if left.data in {each.data for each in symbols(right)}}
    for node in at.written if recurring else ():
        uses = {each for each in symbols(node) if each.data in recurring}
        if len(uses) == 1 and node.args[0].op == "pow" and len((use := uses.pop()).args) > 1:
            later = _swapped(node, use, Expr("symbol", (add(var(name), ONE), *use.args[1:]), use.data))
            if (new := rewritten(inner, later, rule)) is not later:
                at.memory.written.update({put(later, name, end): None for end in _last(inner, name)})
                yield equation(later, new, partial(rewrite, rule, start=later))


def _last(inner: Context, name: str) -> list[Expr]:
    return [bound.end for bound in inner.bounds if bound.name == name][-1:]


def _swapped(expr: Expr, old: Expr, new: Expr) -> Expr:
    return new if expr is old else Expr(expr.op, tuple(_swapped(each, old, new) for each in expr.args), expr.data)


def _totalled(at: Situation, instances: Instances) -> Iterator[Known]:
    """Instances added up over the range of a sum or a maximum, and telescoped; or averaged over all outcomes."""
    scope, ranged = at.scope, dict[Total, list[Expr]]()
    for node in (node for expr in at.exprs for node in subterms(expr) if node.op in ("sum", "maximum", "expect")):
        if limits_free(node) <= scope.kinds.keys() and (node.op == "maximum" or total_of(node)) and symbols(node):
            ranged.setdefault(Total(node.args[1:]), []).append(node)
    for total, nodes in ranged.items():
        inner, name = total.enter(scope)
        bodies = [term_at(node, var(name)) for node in nodes]
        terms = instances.about(inner, bodies, name)
        terms = [term for term in terms if not within(sign(inner, term.expr), term.signs)]
        terms += [square for term in terms for square in _squared(inner, term)]
        terms += _potentials(at, instances, inner, name) if total.limits else ()
        for term in terms:
            whole = totalled(total, name, term)
            plain = Known(normalised(scope, whole.expr), whole.signs, partial(adding, [whole]))
            own = sorted(unknowns(plain.expr), key=lambda node: len(subterms(node)))
            known = restated(scope, plain, partial(toward, list(dict.fromkeys((*at.present, *own))), True))
            if not at.memory.asides:
                words = "Add these up" if total.limits else "Take expectations"
                known = known.by(partial(str, words + ", which telescopes" * (known is not plain)))
            yield known


def _of_unknowns(at: Situation, present: Sequence[Expr]) -> Iterator[Known]:
    """Signs of expectations, and equations between sums."""
    scope = at.scope
    for node in present:
        if node.op == "symbol":
            continue
        if within(signs := likely_sign(scope, node), GE) and not within(sign(scope, node), signs):
            yield Known(node, signs)
        if (found := exchanged(scope, node)) and set(unknowns(found[0])) & set(present) - {node}:
            yield equation(node, *found).by(lambda: "Exchange the order of summation")
        if found := toward(present, True, scope, node):
            yield equation(node, *found).by(lambda: "Split or reindex the sum")
        if node.op == "expect" and at.level > 1:
            yield from _chord(at, node)
        if node.op == "product" and at.level > 1:
            yield from _of_product(at, node)
    if any(signs == EQ for _, signs in scope.hypotheses):
        for a, b in combinations((node for node in present if node.op == "symbol"), 2):
            if a.data == b.data and len(a.args) == len(b.args):
                gaps = [(x, y) for x, y in zip(a.args, b.args) if x is not y]
                if all(sign(scope, sub(x, y)) == EQ for x, y in gaps):
                    yield equation(a, b, partial(_congruent, gaps))


def _congruent(gaps: Sequence[tuple[Expr, Expr]], draft: Draft) -> Draft:
    for old, new in gaps:
        draft = draft.then("replace", old, new)
    return draft


def _chord(at: Situation, node: Expr) -> Iterator[Known]:
    """exp lies below its chord, on the range of a bounded random variable."""
    inner, body, name = inside(at.scope, node)
    if len(values := symbols(body)) == 1 and any(part.op == "exp" for part in subterms(body)):
        (x,) = values
        low, high = map(exact, inner.range_of(x).ends)
        if low is not None and high is not None and low is not high:
            left, right = (_swapped(body, x, end) for end in (low, high))
            chord = div(add(mul(left, sub(high, x)), mul(right, sub(x, low))), sub(high, low))
            told = partial(at.words.about, "convexity, the chord is a bound", body)
            yield totalled(Total(), name, Known(normalised(inner, sub(chord, body)), GE)).by(told)


def _of_product(at: Situation, node: Expr) -> Iterator[Known]:
    """A bound on each factor bounds the product by a power."""
    inner, body, name = inside(at.scope, node)
    for term in Instances(at, schemas_at(at)).about(inner, [body], name):
        for way in (ONE, num(-1)):
            bound = normalised(inner, sub(body, mul(way, term.expr)))
            if name not in bound.free and bound.free and term.signs != EQ:
                yield Known(mul(way, sub(node, power(bound, Total(node.args[1:]).mass))), GE)


def gathered(at: Situation) -> tuple[list[Known], list[Hypothesis]]:
    """The facts, and the guards that kept others out."""
    key = at.goal, min(at.level, 2)
    if key not in at.memory.facts:
        at.memory.facts[key] = _gather(at)
    found, doubts = at.memory.facts[key]
    return [known for known in found if known[:2] not in at.memory.barren], doubts


def _gather(at: Situation) -> tuple[list[Known], list[Hypothesis]]:
    scope, instances = at.scope, Instances(at, schemas_at(at))
    found = instances.about(scope, at.exprs)
    if at.level and found:
        again = instances.about(scope, [*at.exprs, *(normalised(scope, known.expr) for known in found)])
        earlier = {known[:2] for known in found}
        found += [known for known in again if known[:2] not in earlier][: MAX_INSTANCES - len(found)]
    for known in found:
        remember(at, known.expr)
    if any(node.op != "symbol" for node in unknowns(at.exprs[0])):
        with suppress(Rejected):
            found += _totalled(at, instances)
    stated = [*(Known(*hypothesis) for hypothesis in at.stated), *found]
    exprs = [*at.exprs, *(normalised(scope, known.expr) for known in found)]
    present = list(dict.fromkeys(node for expr in exprs for node in unknowns(expr)))
    found += _of_unknowns(at, present)
    found += (laws := list(norms.facts(at, exprs)))
    found += [new for known in (*stated, *laws[: 8 * bool(at.level)]) for new in _squared(scope, known)]
    if any(node.op == "ln" for node in subterms(at.expr)):
        found += [new for known in stated for new in _logarithm(scope, known)]
    return found, instances.doubts
