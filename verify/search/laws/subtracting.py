"""Takes a multiple of a fact from the goal, so that one unknown gives way to its bound."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from itertools import islice

from verify.kernel.algebra import normal
from verify.kernel.algebra.polynomial import Form, minus, ordered, shifted, times, write
from verify.kernel.algebra.signs import EQ, GE, LT, TIMES, within
from verify.kernel.term.core import add
from verify.kernel.term.expr import MINUS_ONE, Expr
from verify.kernel.term.sorts import is_scalar
from verify.search.engine.draft import Move, size
from verify.search.engine.shapes import grouped, linear_in, quotient, shown_signs
from verify.search.laws.facts import gathered
from verify.search.laws.situation import Situation
from verify.search.laws.steps import Known, adding, less, product
from verify.search.laws.terms import has_root, has_totals, unknowns

MAX_MULTIPLES = 5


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


def _is_worth_taking(at: Situation, known: Known) -> bool:
    if has_totals(known.expr) != has_totals(at.expr) and not set(unknowns(known.expr)) & set(unknowns(at.expr)):
        return False
    is_news = len(at.scope.form(known.expr)) > 1 and not within(shown_signs(at.scope, known.expr), known.signs)
    return is_news or known.proof is None


def from_root(at: Situation) -> Iterator[Move]:
    """Before anything is compared term by term, the best multiple may rid the goal of a root."""
    if has_root(at.expr):
        yield from subtract(at, 1)


def subtract(at: Situation, most: int = MAX_MULTIPLES) -> Iterator[Move]:
    """Take away a multiple of a fact, the one that leaves least first. Bounding one unknown by another is cheap."""
    scope, options = at.scope, dict[Expr, tuple[float, bool, Known]]()
    facts = [known for known in (*at.stated, *gathered(at)[0]) if _is_worth_taking(at, known)]
    joined = list(_together(at, [known for known in facts if has_totals(known.expr)]))
    has_events = "if" in at.ops
    for known in (*joined, *facts):
        form = scope.form(known.expr)
        ratios = list(_ratios(at, form))
        if known.signs == EQ and has_totals(known.expr) and known in (*joined, *at.stated):
            ratios += [shifted(ratio, way) for ratio in ratios[-1:] or [{}] for way in (1, -1)]
        for ratio in ratios if len(form) > 1 else ():
            weight = normal.factored_expr(scope, ratio)
            signs = shown_signs(scope, weight)
            if within(TIMES[signs][known.signs], EQ if at.signs == EQ else GE):
                rest = write(normal.cancelled(scope, minus(at.form, times(ratio, form))))
                is_bound = bool(set(unknowns(at.expr)) - set(unknowns(rest)))
                count = len(unknowns(rest)) + len(scope.form(rest)) / 4 + size(rest) / 200
                if known in joined:
                    count += -2 if has_events else 1
                if is_bound or has_totals(known.expr):
                    options.setdefault(rest, (count - is_bound, is_bound, product(Known(weight, signs), known)))
    ranked = sorted(options, key=lambda rest: options[rest][0])
    plausible = (rest for rest in ranked if not at.memory.is_false(at.goal._replace(expr=rest)))
    for rank, rest in enumerate(islice(plausible, most if at.depth >= 1 else 1)):
        _, is_bound, multiple = options[rest]
        yield from at.offer(partial(less, [multiple]), 0.5 if is_bound and not rank else 1 + rank // 2 / 2)
