"""Moves that simplify a goal, split it, or take a fact from it."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import combinations, islice
from math import lcm

from verify.kernel.algebra import normal
from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.polynomial import Form, minus, ordered, read, shifted, times, write
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LE, LT, NE, OF_SYMBOL, OPPOSITE, TIMES, within
from verify.kernel.term.core import add, div, is_whole, mul, neg, power, sub
from verify.kernel.term.expr import MINUS_ONE, ONE, Expr, fresh_name, num, var
from verify.kernel.term.sorts import is_scalar
from verify.search.engine.draft import Draft, Move, size
from verify.search.engine.scripts import keeping
from verify.search.engine.shapes import by_powers, grouped, linear_in, outer_nodes, quotient, weight_of
from verify.search.laws.facts import gathered, remember
from verify.search.laws.instances import Instances, schemas_at
from verify.search.laws.ranges import exchanged, toward
from verify.search.laws.rewriting import by_definitions, definitions, rewrite, rewrite_all, rewritten
from verify.search.laws.situation import Situation
from verify.search.laws.steps import Known, adding, less, product
from verify.search.laws.terms import (
    has_root,
    has_totals,
    likely_sign,
    new_index,
    normalised,
    sides,
    sign,
    term_at,
    trend,
    unknowns,
)

MAX_MULTIPLES = 5


def statement(at: Situation) -> Iterator[Move]:
    """A `for all`, an `and` or an `or` that is to be shown."""
    names, rest = list[str](), at.expr
    while rest.op in ("forall", "implies"):
        if rest.op == "forall":
            stem = "ω" if rest.data.kind == "outcome" else rest.data.name if rest.data.name[0].isalpha() else "x"
            names.append(fresh_name(stem, {*at.scope.kinds, *names}))
        rest = rest.args[-1]
    if at.expr.op == "or":
        for part in at.expr.args:
            yield Move(at.draft.then("choose", part))
        if (first := at.expr.args[0]).op == "is":
            gap, holds = sub(*first.args), OF_SYMBOL[first.data]
            if not (shown(at.scope, gap, holds) or shown(at.scope, gap, ANY ^ holds)):
                yield Move(at.draft.then("cases", gap, (holds, ANY ^ holds)))
    elif at.expr.op != "factorises":
        yield Move(at.draft.then("fix", tuple(names)))


def orient(at: Situation) -> Iterator[Move]:
    if at.signs in (LT, LE):
        yield Move(at.draft.then("scale", MINUS_ONE, LT), final=True)
    elif at.signs == NE:
        yield from (Move(at.draft.then("both", ANY, side)) for side in (GT, LT))


def eliminate(at: Situation) -> Iterator[Move]:
    """An equation that gives a variable's value is used up."""
    scope = at.scope
    for hypothesis in (each for each in scope.hypotheses if each.signs == EQ and not at.memory.asides):
        form = scope.form(hypothesis.expr)
        for name in sorted(hypothesis.expr.free, key=list(scope.kinds).index, reverse=True):
            line = linear_in(form, var(name)) if scope.kinds[name] in ("real", "integer") else None
            if line and not write(line.slope).free and name not in at.memory.inductions:
                value = write(line.root(scope))
                if scope.is_of_kind(scope.form(value), scope.kinds[name]) and name not in at.words.dimension.free:
                    draft = at.draft.then("substitute", name, value)
                    yield Move(
                        keeping(draft, lambda kept: kept.signs != EQ or bool(draft.scope.form(kept.expr))), final=True
                    )
                    return


def alternatives(at: Situation) -> Iterator[Move]:
    """An assumed `or` gives cases."""
    stated = [Known(*h) for h in at.scope.hypotheses if h.expr.op == "or" and h.signs == GT]
    for known in (*stated, *Instances(at, schemas_at(at)).statements(at.scope, at.exprs, "or")):

        def build(draft: Draft) -> Draft:
            draft = known.assumed(draft).then("either", known.expr)
            return draft.everywhere(lambda case: keeping(case, lambda kept: kept.expr is not known.expr))

        yield from at.step("Take each alternative in turn", build, 0 if known in stated else 1)
        return


def inform(at: Situation) -> Iterator[Move]:
    """Record the signs that the normal form needs, and then pass to it."""
    draft = at.draft
    for expr in (at.expr, *(hypothesis.expr for hypothesis in at.stated)):
        remember(at, expr)
        for node in outer_nodes(expr) if expr is at.expr or not at.memory.asides else ():
            is_curved = node.op in ("ln", "abs") or (node.op == "pow" and node.args[1] not in (num(2), ONE))
            if is_curved and has_totals(base := node.args[0]):
                if node.op == "pow" and node.args[1].op == "num" and node.args[1].data > 0 and node.args[1].data.q == 1:
                    continue
                signs = likely_sign(draft.scope, base)
                is_known = within(sign(draft.scope, base), signs) or (base, signs) in draft.scope.hypotheses
                if within(signs, GE) and not is_known and (base, signs) not in at.memory.barren and base is not at.expr:
                    draft = draft.then("have", base, signs)
                    at.notes.side_conditions.add(draft.frames[-1].sides[-1].goal)
    if write(draft.scope.form(at.expr)) is not at.expr:
        draft = draft.then("normalise", False)
    if draft.frames:
        yield Move(draft, final=True)


def by_equations(at: Situation) -> Iterator[Move]:
    if equations := definitions(schemas_at(at)):
        rule = partial(by_definitions, equations)
        if any(rewritten(at.scope, expr, rule) is not expr for expr in at.exprs):
            for node in at.written:
                remember(at, rewritten(at.scope, node, rule))
            yield from at.step("Put in what the equations give", partial(rewrite_all, rule))


def events(at: Situation) -> Iterator[Move]:
    """An indicator is 1 or 0."""
    for node in outer_nodes(at.expr):
        if node.op == "if" and not is_scalar(at.expr):
            holds = OF_SYMBOL[node.data]
            yield Move(at.draft.then("cases", sub(*node.args[:2]), (holds, ANY ^ holds)), final=True)
            return


def _attain(node: Expr, name: str, draft: Draft) -> Draft:
    return draft.then("attained", node, name).then("replace", node, term_at(node, var(name)))


def extremes(at: Situation) -> Iterator[Move]:
    """A maximum that should be small is one of its terms. A supremum is small if each value is."""
    scope = at.scope
    attained = {h.expr.args[0] for h in at.stated if h.signs == EQ and h.expr.op == "add"}
    wanted = [(at.expr, at.signs), *((expr, OPPOSITE[h.signs]) for expr, h in zip(at.exprs[1:], at.stated))]
    for expr, signs in wanted:
        for node in (each for each in unknowns(expr) if each.op == "maximum" and each is not expr):
            is_harmless = signs != EQ and within(TIMES[trend(scope, expr, node)][signs], GE)
            if not is_harmless and not any(normalised(scope, each) is node for each in attained):
                name = new_index(scope, node)
                yield from at.step(
                    "Take an index at which the extreme is attained", partial(_attain, node, name), 0, True
                )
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


def complete_square(at: Situation) -> Iterator[Move]:
    """A quadratic form in the entries of vectors, or in other values, gives up a square."""
    nodes = unknowns(at.expr)
    if at.signs == GE and len(nodes) > 1 and all(sum(n for b, n in m if b in nodes) == 2 for m in at.form):
        for node in nodes:
            parts = by_powers(at.form, node)
            if parts.keys() - {0} == {1, 2} and sign(at.scope, lead := write(parts[2])) == GT:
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
    if weight is not None and (direction := sign(scope, weight)) in (LT, GT):
        factor = div(ONE, weight if direction == GT else neg(weight))
        undo = partial(_undo, at, "exp", *sides(scope.form(mul(factor, at.expr))))
        cost = any(base.op != "ln" for base, _ in held)
        yield from at.step("Exponentiate both sides", lambda draft: undo(draft.then("scale", factor, GT)), cost)


def _undo(at: Situation, function: str, a: Expr, b: Expr, draft: Draft) -> Draft:
    for side in (a, b) if function == "ln" else ():
        draft = draft if shown(draft.scope, side, GT) else draft.then("have", side, GT)
    draft = draft.then("increasing", function, a, b).then("normalise", False)
    at.memory.undone.add(draft.goal.expr)
    return draft


def arguments(at: Situation) -> Iterator[Move]:
    """Two values of one function are compared by their arguments."""
    held = [node for node in outer_nodes(at.expr) if node.op not in ("add", "mul", "abs") and len(node.args) in (1, 2)]
    held = [
        node
        for node in held
        if (node.op == "symbol" or node not in unknowns(node)) and any(n.op != "symbol" for n in unknowns(node.args[0]))
    ]
    for first, second in combinations(held, 2):
        if (first.op, first.data, first.args[1:]) == (second.op, second.data, second.args[1:]):
            gap = normalised(at.scope, sub(first.args[0], second.args[0]))
            if gap is not at.expr and at.scope.sign(at.scope.form(gap)) & NE == NE:
                for known in (Known(gap, EQ),) if at.signs == EQ else (Known(gap, at.signs), Known(neg(gap), at.signs)):
                    yield from at.offer(partial(_with_argument, known, first, second), 1)
            return


def _with_argument(known: Known, first: Expr, second: Expr, draft: Draft) -> Draft:
    return draft.then("replace", first.args[0], second.args[0]) if known.signs == EQ else known.assumed(draft)


def merge(at: Situation) -> Iterator[Move]:
    """Sums that have the same terms, after a shift or a reversal, become one."""
    rule = partial(toward, list(unknowns(at.expr)), True)
    if rewritten(at.scope, at.expr, rule) is not at.expr:
        yield from at.step("Split or reindex the sum", partial(rewrite, rule))


def align(at: Situation) -> Iterator[Move]:
    """Give sums one range, so that they cancel or can be compared."""
    targets = list(dict.fromkeys((*(n for e in at.exprs[1:] for n in unknowns(e)), *outer_nodes(at.expr))))
    seen = {at.expr}
    for order in (targets, targets[::-1]):
        for is_exact in (True, False):
            rule = partial(toward, order, is_exact)
            if (new := rewritten(at.scope, at.expr, rule)) not in seen:
                seen.add(new)
                yield from at.step(
                    "Shift or split the sums, to give them one range", partial(rewrite, rule), 0.5 + len(seen) // 3 / 2
                )
    for node in unknowns(at.expr):
        if (found := exchanged(at.scope, node)) and found[0] is not node:
            rule = partial(lambda wanted, scope, own: exchanged(scope, own) if own is wanted else None, node)
            yield from at.step("Exchange the order of summation", partial(rewrite, rule), 1)


def _ratios(at: Situation, form: Form) -> Iterator[Form]:
    """The multiples of a fact that cancel one of the goal's unknowns, or its other terms, or one of those."""
    ours, theirs = (grouped(each, lambda base: not is_scalar(base)) for each in (at.form, form))
    yield from (quotient(at.scope, ours[key], theirs[key]) for key in theirs if key in ours)
    for node in unknowns(write(form)):
        own, line = linear_in(form, node), linear_in(at.form, node)
        if own and line and unknowns(write(line.slope)) and not unknowns(write(own.slope)):
            yield quotient(at.scope, line.slope, own.slope)
    if () in ours and () in theirs and len(ours[()]) * len(theirs[()]) in range(2, 17):
        for m in ordered(ours[()]):
            for n in ordered(theirs[()]):
                yield quotient(at.scope, {m: ours[()][m]}, {n: theirs[()][n]})


def _together(at: Situation, facts: list[Known]) -> Iterator[Known]:
    """Bounds of one shape added up, as for a union bound; and the difference of two totals that are equal."""
    alike: dict[object, list[Known]] = {}
    for known in facts:
        rest = grouped(at.scope.form(known.expr), lambda base: not is_scalar(base)).get((), {})
        if rest and known.signs in (GE, EQ):
            alike.setdefault((known.signs, frozenset(rest)), []).append(known)
    for parts in (parts for parts in alike.values() if len(parts) > 1):
        if parts[0].signs == EQ:
            parts = [parts[0], product(Known(MINUS_ONE, LT), parts[1])]
        yield Known(add(*(part.expr for part in parts)), parts[0].signs, partial(adding, parts))


def subtract(is_early: bool, at: Situation) -> Iterator[Move]:
    """Take away a multiple of a fact, the one that leaves least first. Bounding one unknown by another is cheap.

    Early, before anything is compared term by term, that is done only where it rids the goal of a root.
    """
    if is_early and not has_root(at.expr):
        return
    scope, options = at.scope, dict[Expr, tuple[float, bool, Known]]()
    stated = [Known(*hypothesis) for hypothesis in at.stated]
    facts = [*stated, *gathered(at)[0]]
    facts = [
        k for k in facts if has_totals(k.expr) == has_totals(at.expr) or set(unknowns(k.expr)) & set(unknowns(at.expr))
    ]
    facts = [
        k
        for k in facts
        if (len(scope.form(k.expr)) > 1 and not within(sign(scope, k.expr), k.signs)) or k.proof is None
    ]
    joined = list(_together(at, [known for known in facts if has_totals(known.expr)]))
    for known in (*joined, *facts):
        form = scope.form(known.expr)
        ratios = list(_ratios(at, form))
        if known.signs == EQ and has_totals(known.expr) and known in (*joined, *stated):
            ratios += [shifted(ratio, way) for ratio in ratios[-1:] or [{}] for way in (1, -1)]
        for ratio in ratios if len(form) > 1 else ():
            weight = normal.factored_expr(scope, ratio)
            signs = sign(scope, weight)
            if within(TIMES[signs][known.signs], EQ if at.signs == EQ else GE):
                rest = write(normal.cancelled(scope, minus(at.form, times(ratio, form))))
                is_bound = bool(set(unknowns(at.expr)) - set(unknowns(rest)))
                count = len(unknowns(rest)) + len(scope.form(rest)) / 4 + size(rest) / 200 - 2 * (known in joined)
                if is_bound or has_totals(known.expr):
                    options.setdefault(rest, (count - is_bound, is_bound, product(Known(weight, signs), known)))
    ranked = sorted(options, key=lambda rest: options[rest][0])
    plausible = (rest for rest in ranked if not at.memory.is_false(at.goal._replace(expr=rest)))
    for rank, (_, is_bound, multiple) in enumerate(
        map(options.__getitem__, islice(plausible, 1 if is_early or at.depth < 1 else MAX_MULTIPLES))
    ):
        yield from at.offer(partial(less, [multiple]), 0.5 if is_bound and not rank else 1 + rank // 2 / 2)


def open_guards(at: Situation) -> Iterator[Move]:
    """Where an instance may lie outside its range, that is a case of its own."""
    for expr, signs in list(dict.fromkeys(gathered(at)[1]))[:2]:
        yield from at.offer(lambda draft: draft.then("cases", expr, (signs, ANY ^ signs)), 2)


def degenerate(at: Situation) -> Iterator[Move]:
    """A sum may be empty, and what is under a root may be 0."""
    scope = at.scope
    for node in outer_nodes(at.expr):
        if node.op == "sum" and unknowns(node) and scope.sign(scope.form(gap := sub(*node.args[:0:-1]))) & NE == NE:
            yield from at.offer(lambda draft: draft.then("cases", gap, (LT, GE)), 1)
            return
    for node in outer_nodes(at.expr):
        is_root = node.op == "pow" and not is_whole(node.args[1])
        if is_root and unknowns(base := node.args[0]) and sign(scope, base) == GE:
            yield from at.offer(lambda draft: draft.then("cases", base, (LE, GT)), 1)
            return


def both_ways(at: Situation) -> Iterator[Move]:
    if at.signs == EQ:
        yield from at.offer(lambda draft: draft.then("both", LE, GE), 1)
