"""From a model in floats to an exact point."""

from __future__ import annotations

import math
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction

from verify.kernel.algebra.context import context, simplify
from verify.kernel.judge.points import OUTCOMES, WEIGHT, at_point
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Point
from verify.kernel.term.core import add, folded, mul, sqrt, sub
from verify.kernel.term.expr import ONE, ZERO, Expr, Variable, fresh_name, num, substitute, var
from verify.kernel.term.statements import function
from verify.search.engine.shapes import isolate, root_in
from verify.search.finite.formulas import PARAMETERS, PLACE
from verify.search.finite.model import Cell, Model, fraction
from verify.search.finite.problem import FiniteProblem

_UNKNOWN = "#u"


def rational(x: float) -> Expr:
    return num(*(fraction(x) or Fraction(x).limit_denominator(10**9)).as_integer_ratio())


def parameters(problem: FiniteProblem, written: int, hidden: int) -> list[Variable]:
    names = ["i", "j", "l"][:written] + [f"i{place}" for place in range(4, written + 1)]
    return [Variable(fresh_name(name, {*problem.declared})) for name in names + ["k", "w"][:hidden]]


def exact_point(model: Model) -> Point:
    """A cell that is no short fraction gets its value from the equation that it solves."""
    for name in model.problem.numbers:
        model.value(name)
    values = {cell: rational(x) for cell, x in model.cells.items()}
    unknown = {cell for cell, x in model.cells.items() if fraction(x) is None}
    for instance in list(model.instances()) * 2 if unknown else ():
        model.read = {}
        if instance.comparison.data == "=" and instance.is_met(model) and len(left := unknown & {*model.read}) == 1:
            unknown.remove(cell := left.pop())
            equation = substitute(sub(*instance.comparison.args), {k: rational(x) for k, x in instance.bound.items()})
            root = _root(at_point(equation, _point(model, {**values, cell: var(_UNKNOWN)})), model.cells[cell])
            values[cell] = values[cell] if root is None else root
    return _point(model, values)


def _root(expr: Expr, near: float) -> Expr | None:
    if (square := fraction(near * near, 1000)) is not None:
        return mul(num(1 if near > 0 else -1), sqrt(num(*square.as_integer_ratio())))
    scope = context().declare(_UNKNOWN, "real")
    with suppress(Rejected):
        root = root_in(scope, scope.form(expr), _UNKNOWN)
        root = isolate(expr, ZERO, _UNKNOWN) if root is None else root
        return None if root is None or root.free else simplify(root)
    return None


def _point(model: Model, values: dict[Cell, Expr]) -> Point:
    point = {name: values[name,] for name in model.problem.numbers}
    if model.problem.has_chance:
        outcomes = range(1, model.shape.sizes[OUTCOMES] + 1)
        chances = {(float(j),): rational(math.prod(a / (a + b) for a, b in model.odds(j))) for j in outcomes}
        point[WEIGHT.name] = function(names := parameters(model.problem, 0, 1), _table(chances, names))
    return closed(point | {name: _function(model, name, values) for name in model.problem.symbols})


def closed(point: Point) -> Point:
    """With no value mentioning another variable."""
    for _ in range(len(point).bit_length()):
        point = {name: folded(substitute(x, point)) if x.free else x for name, x in point.items()}
    return point


def _function(model: Model, name: str, values: dict[Cell, Expr]) -> Expr:
    count, hidden = model.problem.symbols[name]
    names, formula = parameters(model.problem, count, hidden), model.shape.formulas.get(name)
    own = {cell[1:]: value for cell, value in values.items() if cell[0] == name}
    entries = {key: value for key, value in own.items() if not isinstance(key[0], str)}
    rest = None if entries else rational(next(iter(model.plain_values((name,))), 0.0))
    if name in model.problem.independent and entries:
        outcomes = range(1, model.shape.sizes[OUTCOMES] + 1)
        rest = next(iter(entries.values())) if count else None
        entries = {
            (*key[:-1], float(j)): value
            for key, value in entries.items()
            for j in outcomes
            if model.face((name, *key[:count]), j) == key[-1]
        }
    if formula is not None:
        owner = model.shape.primitives.get(name, name)
        given = {f"#{place}": var(each.name) for place, each in enumerate(names)}
        given[PLACE] = add(*(mul(own.get((place,), ONE), x) for place, x in list(given.items())[:count]))
        for each in formula.free & PARAMETERS:
            table = {cell[2:]: x for cell, x in values.items() if cell[:2] == (owner, each)}
            given[each] = _table(table, names[count:])
        if all(any(cell[:2] == (owner, each) for cell in values) for each in formula.free & PARAMETERS):
            rest = _tidy(folded(substitute(formula, given)))
    return function(names, _table(entries, names, rest, count if entries else 0))


def _tidy(term: Expr) -> Expr:
    """Without the parts that a parameter 0 has switched off."""
    if term.op == "add":
        return add(*map(_tidy, term.args))
    return ZERO if term.op == "mul" and term.args[0] is ZERO else term


def _table(entries: dict[Cell, Expr], names: Sequence[Variable], rest: Expr | None = None, depth: int = 0) -> Expr:
    """Cases on each argument in turn. The first `depth` arguments end in `rest`; the others, in their last case."""
    if not entries:
        return ZERO if rest is None else rest
    if not names:
        return entries[()]
    rows = {
        key: _table({each[1:]: x for each, x in entries.items() if each[0] == key}, names[1:], rest, depth - 1)
        for key in sorted({each[0] for each in entries})
    }
    table = last = rest if rest is not None and depth > 0 else rows[max(rows)]
    for key, row in reversed(rows.items()):
        if row is not last or table is not last:
            table = Expr("if", (var(names[0].name), rational(key), row, table), "=")
    return table
