"""Formulas for a symbol that is needed at too many places for a table: stock ones, and those that hypotheses suggest.

A formula's arguments are #0, #1, ..., and #x is a combination of the written ones. Its parameters are #a, #b and #c,
and a positive #p.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from verify.kernel.algebra.context import simplify
from verify.kernel.rules.support import replaced
from verify.kernel.term.core import add, div, folded, mul, neg, power, put, sqrt, sub
from verify.kernel.term.expr import ONE, TWO, ZERO, Expr, Variable, apply, is_integer, nodes, num, substitute, var
from verify.search.engine.shapes import isolate
from verify.search.finite.floats import ends_of

PLACE, POSITIVE = "#x", "#p"
PARAMETERS = frozenset(("#a", "#b", "#c", POSITIVE))
_X, _A, _B, _C, _P, _FIRST, _UNKNOWN = map(var, (PLACE, "#a", "#b", "#c", POSITIVE, "#0", "#u"))
_SIZE = apply("abs", _X)
CONSTANT = _A
SMOOTH = (
    add(mul(_B, power(_X, TWO)), _A),
    add(mul(_B, _X), _A),
    mul(_B, power(_P, _X)),
    add(mul(_B, power(sub(_X, _C), TWO)), _A),
    mul(_B, power(_X, num(3))),
)
STOCK = (
    CONSTANT,
    *SMOOTH,
    div(_B, add(_SIZE, _P)),
    add(mul(_B, _SIZE), _A),
    mul(_B, power(_P, _SIZE)),
    Expr("if", (_X, _C, _A, _B), "<="),
    mul(_B, apply("max", sub(_X, _C), ZERO)),
    div(_B, sqrt(apply("max", _SIZE, ONE))),
    mul(_B, sqrt(_SIZE)),
)


def tight_value(comparison: Expr, unknown: Expr) -> Expr | None:
    """The value of a variable or of a symbol's use that makes the sides equal, but for a sign under an `abs`."""
    gap = sub(*(side.args[0] if side.op == "abs" else side for side in comparison.args))
    gap = replaced(gap, unknown, _UNKNOWN)
    return isolate(gap, ZERO, _UNKNOWN.data) if _UNKNOWN.data in gap.free else None


def suggested(name: str, statement: Expr, universals: Mapping[str, Expr]) -> Iterator[Expr]:
    """What makes a `for all` tight: the symbol's own value, or the solution of a linear recurrence of order 1."""
    if statement.op == "forall":
        yield from suggested(name, statement.args[0], {**universals, statement.data.name: statement})
    elif statement.op in ("implies", "and"):
        for part in statement.args[statement.op == "implies" :]:
            yield from suggested(name, part, universals)
    elif statement.op == "is":
        uses = [node for node in nodes(statement) if node.op == "symbol" and node.data.name == name]
        if uses and uses[0].args and len(indices := uses[0].args[0].free & universals.keys()) == 1:
            solution = _solution(statement, uses, universals[min(indices)])
            others = {each.data: var(f"#{place}") for place, each in enumerate(uses[0].args) if each.op == "var"}
            if solution is not None and (solution := substitute(solution, others)).free.isdisjoint((name, *universals)):
                yield folded(solution)


def _solution(comparison: Expr, uses: list[Expr], universal: Expr) -> Expr | None:
    (index, kind), start = universal.data, ends_of(universal)[0]
    shifts = {use: simplify(sub(use.args[0], var(index))) for use in uses}
    if any(each.op != "num" for each in shifts.values()) or len({use.args[1:] for use in uses}) > 1:
        return None
    first, *later = sorted(uses, key=lambda use: shifts[use].data)
    if (value := tight_value(comparison, (later or [first])[-1])) is None:
        return None
    place = sub(_FIRST, shifts[first])
    if not later and start is None:
        return put(value, index, place)
    if start is None:
        return None
    if not later and universal.args[0].args[0].data == ">":
        return Expr("if", (place, start, put(value, index, place), _A), ">")
    if not later:
        return put(value, index, apply("max", place, start))
    if not is_integer(kind) or shifts[later[-1]].data - shifts[first].data != 1:
        return None
    step, at_one = (folded(replaced(value, first, each)) for each in (ZERO, ONE))
    place = apply("max", place, start)
    return _unrolled(simplify(sub(at_one, step)), simplify(step), universal.data, start, place)


def _unrolled(rate: Expr, step: Expr, index: Variable, start: Expr, place: Expr) -> Expr | None:
    """u(place), where u(t + 1) = rate * u(t) + step."""
    count, last = sub(place, start), sub(apply("floor", place), ONE)
    if index.name in rate.free:
        return mul(_A, Expr("product", (rate, start, last), index)) if step is ZERO else None
    if index.name in step.free:
        damping = ONE if rate is ONE else power(rate, sub(last, var(index.name)))
        forced = Expr("sum", (mul(damping, step), start, last), index)
        return add(_A if rate is ONE else mul(_A, power(rate, count)), forced)
    if rate is ONE:
        return add(_A, mul(step, count))
    return add(mul(_A, power(rate, count)), div(step, add(ONE, neg(rate))))
