"""Points of a context, and expressions' values there. They steer the search, and prove nothing."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache, partial, reduce
from operator import add, mul
from random import Random

from flint import arb, ctx

from verify.kernel.algebra.context import Context, context
from verify.kernel.algebra.signs import EQ, GE, GT, LE, LT, NONE, OF_SYMBOL, Signs, union, within
from verify.kernel.functions.numbers import NoValue, OutOfReach
from verify.kernel.functions.table import FUNCTIONS, function_of
from verify.kernel.ranges.enclose import enclose
from verify.kernel.term.core import sub
from verify.kernel.term.expr import BINDERS, Expr, is_integer, nodes
from verify.kernel.term.sorts import is_scalar
from verify.search.sampling.balls import BINDER_PRICE, NAN, BallEvaluator, Exhausted, operation_of
from verify.search.sampling.binary import NOUGHT
from verify.search.work import Work

BITS = 256
_NEAR = (0, 1e-12, 1e-6, 1e-3, 0.01, 0.03, 0.0625, 0.125, 0.1875, 0.25, 0.3125, 0.375, 0.4375)
# A level numbers both a distance from the one end of an unbounded range, and a fraction of a bounded range.
_MODERATE = (0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.3, 1.7, 2.2, 3, 4, 5.5, 7, 10, 14, 20, 30, 50, 100, 200, 500)
_FAR = [2**n for n in (10, 12, 14, 17, 20, 30, 50, 100, 230, 700, 3000, 30_000)]
_DISTANCES = [arb(x) for x in (*_NEAR[:6], *_MODERATE, *_FAR)]
_FRACTIONS = (*_NEAR, 0.5, *(1 - x for x in reversed(_NEAR)))
_LEVELS = len(_DISTANCES)
# Levels at the lower end; at the distances 1/1000, 1, 3, 100, 2^20 and 2^100; and at the upper end, or 50 out.
_END, _CLOSE, _UNIT, _FEW, _MANY, _LARGE, _HUGE, _TOP = 0, 3, 11, 15, 24, 31, 34, 23
# The level of one variable, and that of all the others.
_CORNERS = ((_TOP, _END), (_END, _TOP), (_END, _UNIT), (_HUGE, _UNIT))
# Each variable goes through the levels in steps of another size, prime to their number.
_STRIDES = (1, 7, 11, 17, 23, 29, 31)
_ENOUGH = 8
_MOST_TERMS = 8


def sign_of(value: arb) -> Signs:
    """One sign, or none if the ball does not tell."""
    return GT if value > NOUGHT else LT if value < NOUGHT else EQ if value.is_zero() else NONE


class Samples:
    """Columns of values, one row a point."""

    def __init__(self, columns: dict[str, list[arb]], count: int) -> None:
        self.columns, self.count = columns, count
        self._values: dict[Expr, list[arb]] = {}
        self._signs: dict[Expr, Signs] = {}

    def values(self, expr: Expr) -> list[arb]:
        if expr not in self._values:
            with ctx.workprec(BITS):
                self._values[expr] = self._compute(expr)
        return self._values[expr]

    def signs(self, expr: Expr) -> Signs:
        """The signs that were seen."""
        if expr not in self._signs:
            self._signs[expr] = union({*map(sign_of, self.values(expr))})
        return self._signs[expr]

    def touches_zero(self, expr: Expr) -> bool:
        return any(value.is_finite() and not sign_of(value) & (LT | GT) for value in self.values(expr))

    def refutes(self, expr: Expr, allowed: Signs) -> bool:
        return not within(self.signs(expr), allowed)

    def rows_where(self, expr: Expr, allowed: Signs, rows: Iterable[int]) -> list[int]:
        """Those of the rows at which the expression may have an allowed sign."""
        values = self.values(expr)

        def may_hold(x: arb) -> bool:
            if sign := sign_of(x):
                return within(sign, allowed)
            return (bool(allowed & EQ) and x.rad() < 2.0**-100) or _is_unwieldy(expr)

        return [row for row in rows if may_hold(values[row])]

    def where(self, rows: list[int]) -> Samples:
        return Samples({name: [column[row] for row in rows] for name, column in self.columns.items()}, len(rows))

    def _column(self, expr: Expr) -> list[arb]:
        if (column := self._values.get(expr)) is None:
            column = self._values[expr] = self._compute(expr)
        return column

    def _compute(self, expr: Expr) -> list[arb]:
        op = expr.op
        if op == "var":
            return self.columns[expr.data]
        if not is_scalar(expr):
            return [NAN] * self.count
        Work.done += 1 + self.count * (1 if op in ("num", "add", "mul") else 6) // 40
        if not expr.free and not _is_unwieldy(expr):
            return [arb(expr.data) if op == "num" else _constant(expr)] * self.count
        if op in ("sum", "product"):
            return self._short_sums(expr)
        if op == "integral" and not any(map(_is_rough, nodes(expr.args[0]))):
            return self._integrals(expr)
        if op in BINDERS:
            return [NAN] * self.count
        if op == "if":
            gaps, then, otherwise = (self._column(part) for part in (sub(*expr.args[:2]), *expr.args[2:]))
            signs = map(sign_of, gaps)
            return [(a if s & OF_SYMBOL[expr.data] else b) if s else NAN for s, a, b in zip(signs, then, otherwise)]
        args = [self._column(argument) for argument in expr.args]
        if op in ("add", "mul"):
            return reduce(lambda left, right: list(map(add if op == "add" else mul, left, right)), args)
        if (ball := function_of(expr).ball) is not None:
            return list(map(ball, *args))
        careful = partial(_or_nan, operation_of(expr))
        if op == "pow":  # Arb's own gives up only near 0.
            return [x if x.is_finite() else careful(*pair) for x, pair in zip(map(pow, *args), zip(*args))]
        return list(map(careful, *args))

    def _short_sums(self, expr: Expr) -> list[arb]:
        # The allowance is too small for an integral among the terms.
        evaluate, names = BallEvaluator(most_terms=_MOST_TERMS), sorted(expr.free)

        def total(row: int) -> arb:
            evaluate.allowance = BINDER_PRICE
            return evaluate((expr,), {name: self.columns[name][row] for name in names})[0]

        Work.done += self.count
        return [_or_nan(total, row) for row in range(self.count)]

    def _integrals(self, expr: Expr) -> list[arb]:
        """Two Gauss rules, with a multiple of their gap for a radius."""
        lows, highs = map(self._column, expr.args[1:])
        rules = [[arb.legendre_p_root(order, k, weight=True) for k in range(order)] for order in (6, 12)]
        points = [x for rule in rules for x, _ in rule]
        terms = self.where([row for row in range(self.count) for _ in points])
        terms.columns[expr.data.name] = [(a + b + x * (b - a)) / 2 for a, b in zip(lows, highs) for x in points]
        values, results = iter(terms._column(expr.args[0])), []
        for low, high in zip(lows, highs):
            coarse, fine = (sum((w * next(values) for _, w in rule), arb(0)) * (high - low) / 2 for rule in rules)
            agree = abs(fine - coarse) <= abs(fine) / 100 and high - low < 50
            results.append(fine + arb(0, 4 * abs(fine - coarse).upper()) if agree else NAN)
        return results


def _is_rough(node: Expr) -> bool:
    """Whether a Gauss rule of low order would miss a kink, a jump or a wave."""
    function = FUNCTIONS.get(node.op)
    return node.op in (*BINDERS, "if") or bool(function and (function.pieces or function.integer or function.sizes))


@lru_cache(maxsize=1 << 12)
def _constant(expr: Expr) -> arb:
    return span.ball() if (span := enclose(expr, {})).is_bounded() else NAN


def _or_nan(function: Callable[..., arb], *arguments: object) -> arb:
    try:
        return function(*arguments)
    except (NoValue, OutOfReach, Exhausted):
        return NAN


def _at_level(lo: arb | None, hi: arb | None, level: int, whole: bool) -> arb:
    """A value between the ends. Over all levels the values crowd at each end and reach very far."""
    if lo is not None and hi is not None:
        # In a wide range, every third level stays at a moderate distance from the lower end.
        distance = _DISTANCES[min(level + 5, _LEVELS - 1)] * (1 + abs(lo))
        if level % 3 == 1 and hi - lo > 64 and distance < hi - lo:
            return (lo + distance).mid()
        # Steps of 7 visit every fraction, and keep neighbouring levels apart.
        fraction = _FRACTIONS[level * 7 % len(_FRACTIONS)]
        return lo if fraction == 0 else hi if fraction == 1 else (lo + (hi - lo) * fraction).mid()
    if (end := hi if lo is None else lo) is None:
        return _DISTANCES[min(level | 1, _LEVELS - 1)] * (1 if level % 2 else -1) if level else arb(0)
    if whole and level <= _UNIT + 1:
        distance = arb(level // 2)
    else:
        distance = _DISTANCES[level] * (abs(end) if abs(end) > 8 and level >= _CLOSE else 1)
    return (end + distance if hi is None else end - distance).mid() if level else end


def _rounded(value: arb, kind: str, upper: arb | None) -> arb:
    whole = value.mid().ceil() if not value.contains_integer() else (value.mid() + 0.5).floor()
    if kind != "integer" and (whole / 2).is_integer() != (kind == "even"):
        whole += 1
    return whole - (1 if kind == "integer" else 2) if upper is not None and whole > upper else whole


@lru_cache
def _levels(place: int, places: int, count: int) -> list[int]:
    """For one of several variables: every level once; each variable alone at an extreme; then random rows."""
    random, stride = Random(place), _STRIDES[place % len(_STRIDES)]
    levels = [_END] + [(row * stride + 5 * place) % _LEVELS for row in range(1, _LEVELS)]
    levels += [alone if chosen == place else rest for chosen in range(places) for alone, rest in _CORNERS]
    special, moderate = (_END, _END, _TOP, _CLOSE, _UNIT, _FEW, _MANY, _LARGE), range(_CLOSE + 1, _MANY + 2)
    levels += [random.choice(random.choice((special, moderate))) for _ in range(count)]
    return levels[:count]


def _draw(scope: Context, count: int) -> Samples:
    Work.done += count * len(scope.variables) // 2
    drawn, box = Samples({}, count), scope.box or {}
    constrained = frozenset[str]().union(*(hypothesis.expr.free for hypothesis in scope.hypotheses))
    for place, (name, kind) in enumerate(scope.variables):
        bounds = [(b.end, b.signs) for b in scope.bounds if b.name == name and b.end.free <= drawn.columns.keys()]
        lows = _ends(box[name].lo, [end for end, signs in bounds if within(signs, GE)], drawn, LT)
        highs = _ends(box[name].hi, [end for end, signs in bounds if within(signs, LE)], drawn, GT)
        levels = _levels(place if len(constrained) > 1 or name not in constrained else 0, len(scope.variables), count)
        open_ends = [(drawn.values(end), signs) for end, signs in bounds if kind == "real" and signs in (LT, GT)]

        def value(row: int) -> arb:
            x = _at_level(lows[row], highs[row], levels[row], is_integer(kind))
            for column, side in open_ends:
                x = _inside(x, column[row], side)
            return x if kind == "real" else _rounded(x, kind, highs[row])

        # Between constant ends, rows of one level have one value.
        keys = range(count) if any(end.free for end, _ in bounds) else levels
        row_of = dict(zip(keys, range(count)))
        values = {key: value(row) for key, row in row_of.items()}
        drawn.columns[name] = [values[key] for key in keys]
    rows = [row for row in range(count) if all(column[row].is_finite() for column in drawn.columns.values())]
    for expr, allowed in scope.hypotheses:
        rows = drawn.rows_where(expr, allowed, rows)
    return drawn.where(rows)


def _inside(value: arb, open_end: arb, side: Signs) -> arb:
    """A value on an open end moves just off it."""
    if sign_of(value - open_end) & (LT | GT):
        return value
    return (open_end + (1 if side == GT else -1) * (abs(open_end) / 2**60 + arb(2) ** -200)).mid()


def _ends(fixed: arb, bounds: list[Expr], drawn: Samples, outwards: Signs) -> list[arb | None]:
    """For each row, the tightest end on one side."""
    ends = [fixed if fixed.is_finite() else None] * drawn.count
    for bound in bounds:
        ends = [
            new if new.is_finite() and (old is None or sign_of(new - old) != outwards) else old
            for old, new in zip(ends, drawn.values(bound))
        ]
    return ends


@lru_cache(maxsize=1 << 12)
def _is_unwieldy(expr: Expr) -> bool:
    """Whether samples cannot be expected to evaluate it, so that it is taken to hold."""
    is_count = expr.op in FUNCTIONS and FUNCTIONS[expr.op].integer and bool(FUNCTIONS[expr.op].sizes)
    return expr.op in BINDERS or not is_scalar(expr) or is_count or any(map(_is_unwieldy, expr.args))


@lru_cache(maxsize=1 << 10)
def samples(scope: Context) -> Samples:
    if scope.box is None:
        return Samples({name: [] for name in scope.kinds}, 0)
    if scope.hypotheses and (earlier := context(scope.variables, scope.hypotheses[:-1])).bounds == scope.bounds:
        drawn, (expr, allowed) = samples(earlier), scope.hypotheses[-1]
        if not drawn.refutes(expr, allowed):
            rows = drawn.rows_where(expr, allowed, range(drawn.count))
            if len(rows) >= drawn.count * 0.9:
                return drawn if len(rows) == drawn.count else drawn.where(rows)
    with ctx.workprec(BITS):
        drawn = _draw(scope, _LEVELS if len(scope.variables) < 2 else _LEVELS + 20 + 4 * len(scope.variables))
        return drawn if drawn.count >= _ENOUGH or any(h.signs == EQ for h in scope.hypotheses) else _draw(scope, 300)
