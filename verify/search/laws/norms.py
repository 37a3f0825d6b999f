"""The Cauchy-Schwarz and triangle inequalities, for sums and expectations alike."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import combinations
from typing import NamedTuple

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.normal import factors_of
from verify.kernel.algebra.polynomial import write
from verify.kernel.algebra.signs import ANY, GE, GT, LE, LT, within
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import add, body_at, mul, neg, power, put, sqrt, sub
from verify.kernel.term.expr import HALF, MINUS_ONE, ONE, STATEMENTS, TWO, ZERO, Expr, Variable, apply, num, var
from verify.kernel.term.sorts import is_scalar
from verify.kernel.term.statements import compare, for_all
from verify.search.engine.draft import Draft
from verify.search.engine.scripts import keeping, new_name
from verify.search.engine.shapes import factors, normalised, shown_signs
from verify.search.laws.ranges import exchanged
from verify.search.laws.situation import Situation
from verify.search.laws.steps import Known, adding, by_terms, less_total, product
from verify.search.laws.terms import Total, combination, roots, total_of, unknowns

MAX_VECTORS = 7
MAX_TRIANGLES = 8


class Space(NamedTuple):
    """Functions of `name`, with the total of a product for their inner product."""

    total: Total
    name: str

    def inner(self, u: Expr, v: Expr) -> Expr:
        return self.total.of(mul(u, v), self.name)

    def square(self, u: Expr) -> Expr:
        """An indicator is its own square."""
        is_event = all(part.op == "if" and set(part.args[2:]) == {ZERO, ONE} for part in factors(u))
        if u is ONE:
            return self.total.mass
        return self.total.of(u if is_event else power(u, TWO), self.name)

    def norm(self, u: Expr) -> Known:
        return Known(sqrt(self.square(u)), GE)

    def cauchy_schwarz(self, u: Expr, v: Expr) -> Known:
        gap = sub(mul(self.norm(u).expr, self.norm(v).expr), self.inner(u, v))
        return Known(gap, GE, partial(self._cauchy_schwarz, u, v))

    def _cauchy_schwarz(self, u: Expr, v: Expr, draft: Draft) -> Draft:
        """If |u| = a, |v| = b and <u, v> = ab + e for an e > 0, the square of su - tv has a negative total.

        Here s = (a + b) b + e and t = (a + b) a + e.
        """
        gap, (length_u, length_v) = draft.goal.expr, (self.norm(u), self.norm(v))

        def absurd(draft: Draft) -> Draft:
            named = []
            for stem, value in zip("abe", (length_u, length_v, product(Known(MINUS_ONE, LT), Known(gap, LT)))):
                # The name is given to x/2 + x/2, so that it replaces nothing.
                draft = draft.then("name", name := new_name(draft, stem), "real", add(*[mul(HALF, value.expr)] * 2))
                equation = Known(*draft.scope.hypotheses[-1])
                named.append((var(name), equation))
                draft = Known(var(name), value.signs, partial(adding, [equation, value])).assumed(draft)
            (a, of_a), (b, of_b), (e, of_e) = named
            s, t = (add(mul(add(a, b), x), e) for x in (b, a))
            mixed = add(mul(s, s, self.square(u)), mul(num(-2), s, t, self.inner(u, v)), mul(t, t, self.square(v)))
            parts = [
                Known(mixed, GE, partial(self._of_square, u, v, s, t)),
                _times(add(mul(s, s, add(a, length_u.expr)), mul(num(-2), s, t, b)), of_a),
                _times(add(mul(t, t, add(b, length_v.expr)), mul(num(-2), s, t, length_u.expr)), of_b),
                _times(mul(num(-2), s, t), of_e),
            ]
            low = normalised(draft.scope, sub(power(sub(mul(s, a), mul(t, b)), TWO), mul(TWO, s, t, e)))
            draft = Known(low, GE, partial(adding, parts)).assumed(draft)
            return keeping(draft, lambda kept: kept.expr.free <= low.free).then("absurd", low, GE)

        draft = _bare(draft)
        for square in (self.square(w) for w in (u, v) if w is not ONE):
            draft = Known(square, GE, partial(by_terms, square)).assumed(draft)
        return draft.then("cases", gap, (LT, GE), side=absurd)

    def _of_square(self, u: Expr, v: Expr, s: Expr, t: Expr, draft: Draft) -> Draft:
        """The goal is the total of (su - tv)^2. It is shown for any s and t, which keeps the terms small."""
        x, y = (Variable(new_name(draft, stem)) for stem in "st")
        p, q = var(x.name), var(y.name)
        mixed = add(mul(p, p, self.square(u)), mul(num(-2), p, q, self.inner(u, v)), mul(q, q, self.square(v)))
        statement = for_all(x, (), for_all(y, (), compare(mixed, ">=", ZERO)))
        spread = self.total.of(power(sub(mul(p, u), mul(q, v)), TWO), self.name)

        def proof(side: Draft) -> Draft:
            side = _bare(side).then("fix", (x.name, y.name))
            is_plain = not side.scope.form(sub(mixed, spread))
            if is_plain:
                return adding([Known(spread, GE, partial(by_terms, spread))], side)
            bodies = (ONE if w is ONE else self.square(w).args[0] for w in (u, v))
            parts = [*zip((mul(p, p), mul(q, q)), bodies), (mul(num(-2), p, q), mul(u, v))]
            name = new_name(side, self.name)
            return less_total(side, self.total, [(c, put(f, self.name, var(name))) for c, f in parts], name)

        return draft.then("have", statement, GT, side=proof).then("instance", statement, (s, t))

    def triangle(self, w: Expr, parts: Sequence[tuple[Expr, Expr]]) -> Known:
        """For w = a1 u1 + a2 u2 + ..., by squaring."""
        lengths = add(*(mul(apply("abs", a), self.norm(u).expr) for a, u in parts))

        def cross(a: Expr, u: Expr, b: Expr, v: Expr) -> Known:
            size = apply("abs", mul(a, b))

            def proof(draft: Draft) -> Draft:
                def case(draft: Draft) -> Draft:
                    turned = v if within(shown_signs(draft.scope, mul(a, b)), GE) else neg(v)
                    return adding([product(Known(mul(TWO, size), GE), self.cauchy_schwarz(u, turned))], draft)

                is_signed = any(within(shown_signs(draft.scope, mul(a, b)), half) for half in (GE, LE))
                return case(draft) if is_signed else draft.then("cases", mul(a, b), (GE, LE), every=case)

            lengths = mul(TWO, apply("abs", a), apply("abs", b), self.norm(u).expr, self.norm(v).expr)
            return Known(sub(lengths, mul(TWO, a, b, self.inner(u, v))), GE, proof)

        def proof(draft: Draft) -> Draft:
            draft = draft.then("increasing", TWO, lengths, self.norm(w).expr)
            return adding([cross(*first, *second) for first, second in combinations(parts, 2)], draft)

        return Known(sub(lengths, self.norm(w).expr), GE, proof)


def _bare(draft: Draft) -> Draft:
    return keeping(draft, lambda kept: kept.expr.op in STATEMENTS or is_scalar(kept.expr))


def _times(weight: Expr, equation: Known) -> Known:
    return product(Known(weight, ANY), equation)


def facts(at: Situation, exprs: Sequence[Expr]) -> Iterator[Known]:
    """Those that speak only of sums and expectations that are present."""
    nodes = [node for node in (*at.written, *(node for expr in exprs for node in unknowns(expr))) if total_of(node)]
    for total in dict.fromkeys(Total(tuple(normalised(at.scope, end) for end in node.args[1:])) for node in nodes):
        inner, name = total.enter(at.scope)
        own = [node for node in nodes if tuple(normalised(at.scope, end) for end in node.args[1:]) == total.limits]
        yield from _in_space(at, Space(total, name), inner, [body_at(node, var(name)) for node in own], exprs)


def _in_space(
    at: Situation, space: Space, inner: Context, bodies: list[Expr], exprs: Sequence[Expr]
) -> Iterator[Known]:
    scope, name, present = at.scope, space.name, {node for expr in exprs for node in unknowns(expr)}

    def is_present(node: Expr) -> bool:
        return all(
            each in present or bool((other := exchanged(scope, each)) and present.issuperset(unknowns(other[0])))
            for each in unknowns(normalised(scope, node))
        )

    squared = [body.args[0] for body in bodies if body.op == "pow" and body.args[1] is TWO]
    rooted = dict.fromkeys(base for expr in exprs for base in roots(expr))
    squared[:0] = [u for base in rooted if base.op == "add" for u in _under_root(space, inner, base)]
    halves = [part for body in bodies if len(factors(body)) == 2 for part in factors(body) if name in part.free]
    halves += [body for body in bodies if body.op == "abs"]
    found = {frozenset(factors_of(inner, inner.form(u))[1].items()): u for u in (*squared, *halves)}
    vectors = [u for u in found.values() if is_present(space.square(u))][:MAX_VECTORS]
    for u in vectors:
        if len(scope.form(space.square(u))) > 1:
            yield Known(space.square(u), GE, partial(by_terms, space.square(u)))
    # Independence tells of a second moment that is not written.
    sizes = dict.fromkeys((*vectors, *(body for body in bodies if body.op == "abs" and at.assumed("factorises"))))
    for u, v in (*combinations(vectors, 2), *((u, ONE) for u in sizes if at.level)):
        if is_present(space.inner(u, v)):
            yield from _of_pair(at, space, u, v)
    normed = [u for u in vectors if rooted.keys() & roots(normalised(scope, space.norm(u).expr))]
    yield from _triangles(at, space, inner, normed)


def _of_pair(at: Situation, space: Space, u: Expr, v: Expr) -> Iterator[Known]:
    law = partial(at.words.about, "the Cauchy–Schwarz inequality", u, v, entry=space.name)
    square = partial(at.words.about, "completing the square", u, v, entry=space.name)
    both = [space.cauchy_schwarz(turned, v) for turned in (u, neg(u))]
    yield from (known.by(law) for known in both)
    if not roots(at.expr):
        gap = sub(mul(space.square(u), space.square(v)), power(space.inner(u, v), TWO))
        yield Known(gap, GE, partial(adding, [product(*both)])).by(law)
    for gap in (space.square(sub(u, turned)) for turned in (v, neg(v)) if v is not ONE):
        yield Known(gap, GE, partial(by_terms, gap)).by(square)


def _under_root(space: Space, inner: Context, base: Expr) -> Iterator[Expr]:
    """The vector whose squared norm this is, up to a factor."""
    body = base
    for node in unknowns(base):
        if total_of(node) != space.total:
            return
        body = replaced(body, node, body_at(node, var(space.name)))
    moving = [pair for pair in factors_of(inner, inner.form(body))[1].items() if space.name in pair[0].free]
    if len(moving) == 1 and moving[0][1] == 2:
        yield moving[0][0]


def _triangles(at: Situation, space: Space, inner: Context, normed: list[Expr]) -> Iterator[Known]:
    count = 0
    for w in normed:
        others, spanning = [u for u in normed if u is not w], list[set[Expr]]()
        for chosen in (each for size in (2, 3, 4) for each in combinations(others, size)):
            if count < MAX_TRIANGLES and not any(smaller <= set(chosen) for smaller in spanning):
                basis = [inner.form(u) for u in chosen]
                weights = combination(inner, inner.form(w), basis, lambda base: space.name in base.free)
                parts = [(write(weight), u) for weight, u in zip(weights or (), chosen) if weight]
                if len(parts) == len(chosen) and not inner.form(sub(w, add(*(mul(*part) for part in parts)))):
                    spanning.append(set(chosen))
                    count += 1
                    told = partial(at.words.about, "the triangle inequality", *chosen, entry=space.name)
                    yield space.triangle(w, parts).by(told)
