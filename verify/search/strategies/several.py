"""Several variables: move to a face of the domain, one variable at a time, or split it into regions."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import islice, pairwise, product

from verify.kernel.algebra.polynomial import monomial_expr, read
from verify.kernel.algebra.signs import EQ, GE, GT, LE, LT, NE, within
from verify.kernel.functions.derivative import derivative
from verify.kernel.term.core import mul, put, sub
from verify.kernel.term.expr import ONE, Expr, is_integer, nodes, num, substitute, var
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import divided, off_edge, slide, with_consequences
from verify.search.engine.shapes import End, atoms, complexity, ends, linear_in, nice, normalised, root_in, subterms
from verify.search.strategies.divisors import Slope, slope, slopes


def _slides(attempt: Attempt, name: str, option: Slope, cost: float) -> Iterator[Move]:
    drawn = attempt.samples
    rising, sign = drawn.signs(option.expr) & NE, drawn.signs(option.divisor)
    if rising == NE or sign & NE == NE:
        return
    if sign & EQ:
        yield from attempt.by_rule("cases", option.divisor, (LT, EQ, GT), cost=cost)
        return
    direction = 1 if (rising or GT) == sign else -1
    starts = ends(attempt.scope, name)[direction == -1]

    def build(start: End | None, draft: Draft) -> Draft:
        return slide(draft if option.divisor is ONE else divided(draft, option.divisor), name, direction, start)

    for start in sorted(starts, key=lambda end: len(end.at.free)) or (None,):
        yield from attempt.offer(partial(build, start), cost)
    for first, second in pairwise(starts):
        if drawn.signs(gap := sub(first.at, second.at)) & NE == NE:
            yield from attempt.by_rule("cases", gap, (LE, GE), cost=cost + 0.2)
            break
    if attempt.scope.kinds[name] == "real" and len(starts) == 1 and starts[0].gap == GE:
        yield from attempt.offer(partial(off_edge, gap=sub(var(name), starts[0].at)), cost + 0.9)


def evident_slope(attempt: Attempt) -> Iterator[Move]:
    """A derivative whose sign the context shows removes a variable at no risk."""
    for name in sorted(attempt.names, key=lambda name: sum(name in node.free for node in subterms(attempt.expr)))[:3]:
        if (option := slope(attempt, name)) and not option.factors:
            yield from islice(_slides(attempt, name, option, 0.02), 1)
            return


def incomplete_gamma(attempt: Attempt) -> Iterator[Move]:
    """Differentiate it away in the goal as written, where a power x^a still has a value at x = 0."""
    for node in subterms(attempt.expr):
        if node.op == "uppergamma" and node.args[0].free and node.args[1].op == "var":
            name = node.args[1].data
            if name in attempt.names and (option := slope(attempt, name)) and node not in nodes(option.expr):
                yield from _slides(attempt, name, option, 0.1)


def _steady(attempt: Attempt, options: Iterable[tuple[str, Slope]]) -> list[tuple[str, Slope]]:
    """Those that look to have one sign, the easiest first."""
    steady = (pair for pair in options if attempt.samples.signs(pair[1].expr) & NE != NE)
    return sorted(steady, key=lambda pair: pair[1].hardness)


def monotonicity(attempt: Attempt) -> Iterator[Move]:
    plain = [(name, option) for name in attempt.names if (option := slope(attempt, name))]
    for rank, (name, option) in enumerate(_steady(attempt, plain)):
        harder = option.hardness > complexity([attempt.expr], name)
        yield from _slides(attempt, name, option, (0.3 if harder else 0.15 if option.factors else 0.02) + 0.15 * rank)
    scaled = ((name, option) for name, _ in plain for option in slopes(attempt, name)[:3] if option.divisor is not ONE)
    for rank, (name, option) in enumerate(_steady(attempt, scaled) if attempt.depth >= 0.4 else ()):
        yield from _slides(attempt, name, option, 0.4 + 0.2 * rank)


def constant_along(attempt: Attempt) -> Iterator[Move]:
    """An identity holds if it holds at one value of a variable and its derivative vanishes."""
    for name in attempt.names:
        option = slope(attempt, name) if attempt.scope.kinds[name] == "real" else None
        if option and not attempt.scope.form(option.expr):
            lower, upper = ends(attempt.scope, name)
            for direction, start in (*((1, end) for end in lower), *((-1, end) for end in upper)):
                yield from attempt.offer(partial(slide, name=name, direction=direction, start=start), 0.3)
            if not lower and not upper:
                yield from attempt.by_rule("cases", var(name), (LE, GE), cost=0.3)


def turning_points(attempt: Attempt) -> Iterator[Move]:
    """Split where a derivative changes sign, if that place has a formula."""
    options = [(name, option) for name in attempt.names for option in slopes(attempt, name)[:3]]
    seen = set()
    for name, option in sorted(options, key=lambda pair: pair[1].hardness or 5):
        changing = [factor for factor in option.factors if attempt.samples.signs(factor) & NE == NE]
        for factor in (_without_logarithms(attempt, factor) for factor in changing):
            solvable = name not in factor.free or root_in(attempt.scope, read(factor), name) is not None
            moving = [node for node in nodes(factor) if name in node.free and node.op in ("ln", "exp", "pow")]
            if (solvable or (len(moving) == 1 and len(read(factor)) <= 3)) and factor not in seen:
                seen.add(factor)
                cost = 0.15 * len(seen) + (0 if solvable else 0.3)
                yield from attempt.by_rule("cases", factor, (LE, GE), cost=cost)


def contacts(attempt: Attempt) -> Iterator[Move]:
    """Split where the goal is stationary in a variable, at 0 or at a small multiple of a logarithm of the others."""
    drawn = attempt.samples
    for name in attempt.names if len(attempt.names) == 2 else ():
        logs = [base for base in atoms(attempt.form) if base.op == "ln" and base.free and name not in base.free]
        if not 0 < len(logs) <= 2 or not any(base.op == "ln" and name in base.free for base in atoms(attempt.form)):
            continue
        change, unit = derivative(attempt.expr, name), sub(*logs) if logs[1:] else logs[0]
        for point in (mul(num(n), unit) for n in (1, -1, 2, -2, 0)):
            gap, there = sub(var(name), point), put(change, name, point)
            if drawn.signs(gap) & NE == NE and not drawn.signs(there) & NE and drawn.touches_zero(there):
                yield Move(attempt.draft.then("cases", gap, (LE, GE)))
                return


def _without_logarithms(attempt: Attempt, factor: Expr) -> Expr:
    """ln(a) - ln(b) changes sign where a - b does, and so does digamma(a) - digamma(b)."""
    form = read(factor)
    plus, minus = ([monomial_expr(monomial) for monomial in form if form[monomial] == way] for way in (1, -1))
    ops = {term.op for term in plus + minus}
    if plus and minus and len(plus + minus) == len(form) and ops in ({"ln"}, {"polygamma"}):
        a, b = (mul(*(term.args[-1] for term in terms)) for terms in (plus, minus))
        return normalised(attempt.scope, sub(a, b))
    return factor


def _bend(name: str, low: End, high: End, draft: Draft) -> Draft:
    draft = with_consequences(draft, *ends(draft.scope, name))
    distance = GT if low.gap == high.gap == GT else GE
    sets = (GE, distance, GE) if draft.goal.signs == GE else (GE, GT, GT) if distance == GT else (GT, GE, GE)
    return draft.then("concave", name, low.at, high.at, sets)


def linearity(attempt: Attempt) -> Iterator[Move]:
    """A goal that is linear in a variable with two ends, and whose slope has no one sign, is least at one of them."""
    for name in attempt.names:
        parts = linear_in(attempt.form, var(name))
        if parts and attempt.scope.sign(parts.slope) & NE == NE:
            lower, upper = ends(attempt.scope, name)
            if len(lower) == len(upper) == 1:
                yield from attempt.offer(partial(_bend, name, lower[0], upper[0]), 0.05)


def concavity(attempt: Attempt) -> Iterator[Move]:
    """A concave function is least at an end."""
    for name in attempt.names:
        lower, upper = ends(attempt.scope, name)
        option = slope(attempt, name) if lower and upper else None
        if option and within(attempt.samples.signs(derivative(option.expr, name)), LE):
            for low, high in product(lower, upper):
                yield from attempt.offer(partial(_bend, name, low, high), 0.3)


def regions(attempt: Attempt) -> Iterator[Move]:
    """Split along a diagonal, after an integer's first value, or between the near and the far."""
    scope = attempt.scope
    for name in attempt.names:
        x, span = var(name), scope.range_of(var(name))
        earlier = attempt.names[: attempt.names.index(name)]
        cuts = [(sub(x, var(other)), 1.0) for other in earlier if _meets(attempt, name, other)]
        if is_integer(scope.kinds[name]) and (first := nice(span.lo, 62)) is not None:
            cuts.append((sub(x, first), 0.5))
        if len(attempt.names) > 1 and not span.is_bounded():
            far = nice(4 * abs(span.lo) + 1) if span.lo.is_finite() else num(0)
            cuts += [] if far is None else [(sub(x, far), 1.5)]
        for gap, cost in cuts:
            if scope.sign(scope.form(gap)) & GT and scope.sign(scope.form(gap)) & LE:
                yield from attempt.by_rule("cases", gap, (LE, GT), cost=cost)


def _meets(attempt: Attempt, name: str, other: str) -> bool:
    """Whether the goal looks tight, or symmetric, where the two variables are equal."""

    swapped = substitute(attempt.expr, {name: var(other), other: var(name)})
    tests = put(attempt.expr, name, var(other)), sub(attempt.expr, swapped)
    return any(within(attempt.samples.signs(test), EQ) for test in tests)
