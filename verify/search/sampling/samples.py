"""Points of a context, and expressions' values there. They steer the search, and prove nothing."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, reduce
from operator import add, mul

from flint import arb

from verify.kernel.algebra.context import Context, context
from verify.kernel.algebra.signs import EQ, GE, GT, LE, LT, NONE, OF_SYMBOL, Signs, union, within
from verify.kernel.ranges.enclose import enclose, step
from verify.kernel.ranges.interval import Interval, precision
from verify.kernel.term.core import sub
from verify.kernel.term.expr import BINDERS, Expr, is_integer, nodes
from verify.search.work import Work

BITS = 256
_NAN = arb.nan()
_NEAR = (0, 1e-12, 1e-6, 1e-3, 0.01, 0.03, 0.0625, 0.125, 0.1875, 0.25, 0.3125, 0.375, 0.4375)
_FRACTIONS = (*_NEAR, 0.5, *(1 - x for x in reversed(_NEAR)))
_OFFSETS = (*_NEAR[:6], 0.1, 0.2, 0.35, 0.5, 0.75, 1, 1.3, 1.7, 2.2, 3, 4, 5.5, 7, 10, 14, 20, 30, 50, 100, 200, 500)
_FAR = tuple(arb(2) ** n for n in (10, 12, 14, 17, 20, 30, 50, 100, 230, 700, 3000, 30_000))
_LADDER = (*map(arb, _OFFSETS), *_FAR)
_ROWS = len(_LADDER)
_ENOUGH = 8
# On a bounded range this rung is the upper end, and on an unbounded one it is far out.
_TOP = 23
_CORNERS = ((_TOP, 0), (0, _TOP), (0, 11), (34, 11))
_MOST_TERMS = 8

_UNARY: dict[str, Callable[[arb], arb]] = {
    "exp": arb.exp,
    "ln": arb.log,
    "abs": abs,
    "floor": arb.floor,
    "sin": arb.sin,
    "cos": arb.cos,
    "atan": arb.atan,
    "erf": arb.erf,
    "erfc": arb.erfc,
    "erfinv": arb.erfinv,
    "erfcinv": arb.erfcinv,
    "gamma": arb.gamma,
    "loggamma": arb.lgamma,
}


def sign_of(value: arb) -> Signs:
    """One sign, or none if the ball does not tell."""
    return GT if value > 0 else LT if value < 0 else EQ if value.is_zero() else NONE


class Samples:
    """Columns of values, one row a point."""

    def __init__(self, columns: dict[str, list[arb]], count: int) -> None:
        self.columns, self.count = columns, count
        self._values: dict[Expr, list[arb]] = {}

    def values(self, expr: Expr) -> list[arb]:
        with precision(BITS):
            return self._column(expr)

    def signs(self, expr: Expr) -> Signs:
        """The signs that were seen."""
        return union(map(sign_of, self.values(expr)))

    def touches_zero(self, expr: Expr) -> bool:
        return any(value.is_finite() and not sign_of(value) & (LT | GT) for value in self.values(expr))

    def refutes(self, expr: Expr, allowed: Signs) -> bool:
        return not within(self.signs(expr), allowed)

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
        Work.done += 1 + self.count * (1 if op in ("num", "add", "mul") else 6) // 40
        if not expr.free and not _is_unwieldy(expr):
            return [_ball(enclose(expr, {})) if op != "num" else arb(expr.data)] * self.count
        if op in ("sum", "product"):
            return self._short_sums(expr)
        if op == "integral" and not any(map(_is_rough, nodes(expr.args[0]))):
            return self._integrals(expr)
        if op in BINDERS:
            return [_NAN] * self.count
        if op == "if":
            gaps, then, otherwise = (self._column(part) for part in (sub(*expr.args[:2]), *expr.args[2:]))
            signs = map(sign_of, gaps)
            return [(a if s & OF_SYMBOL[expr.data] else b) if s else _NAN for s, a, b in zip(signs, then, otherwise)]
        args = [self._column(argument) for argument in expr.args]
        if op in ("add", "mul"):
            return reduce(lambda left, right: list(map(add if op == "add" else mul, left, right)), args)
        if op in _UNARY:
            return list(map(_UNARY[op], args[0]))
        if op == "pow":
            return list(map(_power, *args))
        if op in ("min", "max"):
            return list(map(arb.min if op == "min" else arb.max, *args))
        return [_special(expr, row) for row in zip(*args)]

    def _short_sums(self, expr: Expr) -> list[arb]:
        body, name = expr.args[0], expr.data.name
        owners, indices, results = [], [], [_NAN] * self.count
        for row, (low, high) in enumerate(zip(*map(self._column, expr.args[1:]))):
            if high - low < _MOST_TERMS and low.is_integer() and high.is_integer() and abs(low) < 1000:
                results[row] = arb(expr.op == "product")
                for index in range(int(low.fmpz()), int(max(high, low - 1).fmpz()) + 1):
                    if index % 2 != {"even": 1, "odd": 0}.get(expr.data.kind):
                        owners.append(row)
                        indices.append(arb(index))
        terms = self.where(owners)
        terms.columns[name] = indices
        for row, term in zip(owners, terms._column(body)):
            results[row] = results[row] + term if expr.op == "sum" else results[row] * term
        return results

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
            results.append(fine + arb(0, 4 * abs(fine - coarse).upper()) if agree else _NAN)
        return results


def _is_rough(node: Expr) -> bool:
    return node.op in BINDERS or node.op in ("if", "abs", "min", "max", "floor", "He")


def _ball(interval: Interval) -> arb:
    return interval.ball() if interval.is_bounded() else _NAN


def _power(base: arb, exponent: arb) -> arb:
    if base.is_zero() and exponent > 0:
        return base
    return base**exponent


def _special(expr: Expr, args: tuple[arb, ...]) -> arb:
    if not all(value.is_finite() for value in args) or (expr.op == "He" and not args[0] < 100):
        return _NAN
    return _ball(step(expr, [Interval.around(value) for value in args]))


def _pick(lo: arb | None, hi: arb | None, rung: int, whole: bool) -> arb:
    """A value between the ends. Over all rungs the values crowd at each end and reach very far."""
    offset = _LADDER[rung]
    if lo is None and hi is None:
        return _LADDER[min(rung // 2 * 2 + 1, _ROWS - 1)] * (1 if rung % 2 else -1) if rung else arb(0)
    if lo is None or hi is None:
        end = lo if lo is not None else hi
        assert end is not None
        stride = offset * (abs(end) if abs(end) > 8 and rung > 2 else 1) if not whole or rung > 12 else arb(rung // 2)
        return (end + stride if lo is not None else end - stride).mid() if rung else end
    width = hi - lo
    if width > 64 and rung % 3 == 1 and (stride := _LADDER[min(rung + 5, _ROWS - 1)] * (1 + abs(lo))) < width:
        return (lo + stride).mid()
    fraction = _FRACTIONS[rung * 7 % len(_FRACTIONS)]
    return lo if fraction == 0 else hi if fraction == 1 else (lo + width * fraction).mid()


def _rounded(value: arb, kind: str, upper: arb | None) -> arb:
    whole = value.mid().ceil() if not value.contains_integer() else (value.mid() + 0.5).floor()
    if kind != "integer" and (whole / 2).is_integer() != (kind == "even"):
        whole += 1
    return whole - (1 if kind == "integer" else 2) if upper is not None and whole > upper else whole


def _rungs(place: int, places: int, count: int) -> list[int]:
    """The whole ladder in an order that depends on the place; each variable alone at an extreme; then mixed rows."""
    stride = (1, 7, 11, 17, 23, 29, 31)[place % 7]
    rungs, state = [(row * stride + 5 * place * bool(row)) % _ROWS for row in range(_ROWS)], 12345 + 977 * place
    for chosen in range(places if count > _ROWS else 0):
        rungs += [extreme if chosen == place else rest for extreme, rest in _CORNERS]
    while len(rungs) < count:
        state = (state * 1103515245 + 12345) % 2**31
        draw = state >> 8
        rungs.append((0, 0, _TOP, 3, 11, 15, 24, 31)[draw // 4 % 8] if draw % 2 else 4 + draw // 4 % 22)
    return rungs[:count]


def _draw(scope: Context, count: int) -> Samples:
    Work.done += count * len(scope.variables) // 2
    drawn, box = Samples({}, count), scope.box or {}
    constrained = frozenset[str]().union(*(hypothesis.expr.free for hypothesis in scope.hypotheses))
    for place, (name, kind) in enumerate(scope.variables):
        ends: list[list[arb | None]] = [[end if end.is_finite() else None] * count for end in box[name].ends]
        for bound in scope.bounds:
            if bound.name == name and bound.end.free <= drawn.columns.keys():
                for side, half, outer in ((0, GE, LT), (1, LE, GT)):
                    if within(bound.signs, half):
                        ends[side] = [_tighter(*pair, outer) for pair in zip(ends[side], drawn.values(bound.end))]
        rungs = _rungs(place if len(constrained) > 1 or name not in constrained else 0, len(scope.variables), count)
        column = [_pick(lo, hi, rung, is_integer(kind)) for lo, hi, rung in zip(*ends, rungs)]
        for bound in scope.bounds if kind == "real" else ():
            if bound.name == name and bound.signs in (LT, GT) and bound.end.free <= drawn.columns.keys():
                column = [_inside(x, end, bound.signs) for x, end in zip(column, drawn.values(bound.end))]
        drawn.columns[name] = column if kind == "real" else [_rounded(x, kind, hi) for x, hi in zip(column, ends[1])]
    rows = [row for row in range(count) if all(column[row].is_finite() for column in drawn.columns.values())]
    for expr, allowed in scope.hypotheses:
        values = drawn.values(expr)
        rows = [row for row in rows if _may_hold(values[row], allowed, expr)]
    return drawn.where(rows)


def _inside(value: arb, open_end: arb, side: Signs) -> arb:
    """A value on an open end moves just off it."""
    if sign_of(value - open_end) & (LT | GT):
        return value
    return (open_end + (1 if side == GT else -1) * (abs(open_end) / 2**60 + arb(2) ** -200)).mid()


def _tighter(old: arb | None, new: arb, outer: Signs) -> arb | None:
    if not new.is_finite():
        return old
    return new if old is None or sign_of(new - old) != outer else old


def _may_hold(value: arb, allowed: Signs, expr: Expr) -> bool:
    if sign := sign_of(value):
        return within(sign, allowed)
    return (bool(allowed & EQ) and value.rad() < 2.0**-100) or _is_unwieldy(expr)


@lru_cache(maxsize=1 << 12)
def _is_unwieldy(expr: Expr) -> bool:
    """Whether samples cannot be expected to evaluate it, so that it is taken to hold."""
    return expr.op in BINDERS or expr.op.startswith("count") or any(map(_is_unwieldy, expr.args))


@lru_cache(maxsize=1 << 10)
def samples(scope: Context) -> Samples:
    if scope.box is None:
        return Samples({name: [] for name in scope.kinds}, 0)
    if scope.hypotheses and (earlier := context(scope.variables, scope.hypotheses[:-1])).bounds == scope.bounds:
        drawn, (expr, allowed) = samples(earlier), scope.hypotheses[-1]
        if not drawn.refutes(expr, allowed):
            rows = [row for row, value in enumerate(drawn.values(expr)) if _may_hold(value, allowed, expr)]
            if len(rows) >= drawn.count * 0.9:
                return drawn if len(rows) == drawn.count else drawn.where(rows)
    with precision(BITS):
        drawn = _draw(scope, _ROWS if len(scope.variables) < 2 else _ROWS + 20 + 4 * len(scope.variables))
        return drawn if drawn.count >= _ENOUGH or any(h.signs == EQ for h in scope.hypotheses) else _draw(scope, 300)
