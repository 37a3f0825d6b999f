"""Derivatives and Taylor coefficients, by arithmetic on truncated power series of wide floats."""

from __future__ import annotations

from functools import reduce

import numpy as np

from verify.crosscheck import elementary, sums, wide
from verify.crosscheck.functions import FUNCTIONS
from verify.crosscheck.rows import Rows
from verify.crosscheck.wide import ONE, UNKNOWN, ZERO, Wide
from verify.kernel.term import core
from verify.kernel.term import expr as tree
from verify.kernel.term.expr import Expr, apply

MAX_ORDER = 20
# The coefficients from order 0 on. The object ZERO itself marks one that is 0 in every row, and is skipped.
Series = list[Wide]


def _times(x: Wide, y: Wide) -> Wide:
    return ZERO if x is ZERO or y is ZERO else wide.mul(x, y)


def _convolve(left: Series, right: Series, n: int) -> Wide:
    return reduce(wide.add, (_times(left[i], right[n - i]) for i in range(n + 1)))


def _multiply(left: Series, right: Series) -> Series:
    return [_convolve(left, right, n) for n in range(len(left))]


def _differentiate(series: Series) -> Series:
    return [_times(term, wide.rational(n)) for n, term in enumerate(series) if n]


def _integrate(rate: Series) -> Series:
    """The coefficients from order 1 on."""
    return [_times(term, wide.rational(1, n + 1)) for n, term in enumerate(rate)]


def _relative_rate(series: Series) -> Series:
    """f' / f."""
    inverse = wide.reciprocal(series[0])
    rate: Series = []
    for n, term in enumerate(_differentiate(series)):
        rate.append(_times(wide.sub(term, _convolve([*rate, ZERO], series, n)), inverse))
    return rate


def _tidy(term: Wide) -> Wide:
    return ZERO if term.zero.all() else term


class Expansion:
    """Series in the variable `name`, about the value that it has in `scope`."""

    def __init__(self, scope: Rows, name: str):
        self.scope, self.name = scope, name
        self._known: dict[Expr, Series] = {}

    def series(self, expr: Expr, order: int) -> Series:
        if len(self._known.get(expr, ())) <= order:
            self._known[expr] = [_tidy(self.scope.value(expr)), *self._higher(expr, order)]
        return self._known[expr][: order + 1]

    def _higher(self, expr: Expr, order: int) -> Series:
        """The coefficients of orders 1 to `order`."""
        if order == 0 or self.name not in expr.free:
            return [ZERO] * order
        if expr.op == "var":
            return [ONE] + [ZERO] * (order - 1)
        if expr.op == "add":
            return [reduce(wide.add, terms) for terms in zip(*(self.series(part, order)[1:] for part in expr.args))]
        if expr.op == "mul":
            return reduce(_multiply, (self.series(part, order) for part in expr.args))[1:]
        if expr.op == "exp":
            return self._exponential(expr, _differentiate(self.series(expr.args[0], order)))
        if expr.op == "ln":
            return _integrate(_relative_rate(self.series(expr.args[0], order)))
        if expr.op == "pow":
            return self._power(expr, order)
        if expr.op in tree.BINDERS:
            return self._binder(expr, order)
        if expr.op in ("if", "abs", "min", "max"):
            return self._branch(expr, order)
        if expr.op == "floor":
            above = wide.sub(self.scope.value(expr.args[0]), self.scope.value(expr)).positive
            return [wide.where(above, ZERO, UNKNOWN)] * order
        slope = FUNCTIONS[expr.op].slope
        if slope is None or any(self.name in part.free for part in expr.args[:-1]):
            return [UNKNOWN] * order
        return self._chain(slope(expr, *expr.args), expr.args[-1], order)

    def _chain(self, slope: Expr, inner: Expr, order: int) -> Series:
        return _integrate(_multiply(self.series(slope, order - 1), _differentiate(self.series(inner, order))))

    def _exponential(self, expr: Expr, rate: Series) -> Series:
        """Solve f' = f * rate."""
        result = [self.scope.value(expr)]
        for n in range(len(rate)):
            result.append(_times(_convolve(rate, result, n), wide.rational(1, n + 1)))
        return result[1:]

    def _power(self, expr: Expr, order: int) -> Series:
        base, exponent = expr.args
        if self.name in exponent.free:
            return self._exponential(expr, _differentiate(self.series(core.mul(exponent, core.ln(base)), order)))
        series, value = self.series(base, order), self.scope.value(base)
        apart, result = value.positive | value.negative, [UNKNOWN] * order
        if apart.any():
            result = self._exponential(expr, [_times(self.scope.value(exponent), t) for t in _relative_rate(series)])
        if apart.all():
            return result
        # Where the base may vanish, only a natural power has a series: multiply it out.
        wanted, power = self.scope.value(exponent).whole(), [ONE] + [ZERO] * order
        if series[0] is ZERO and series[1] is ONE and all(term is ZERO for term in series[2:]):
            return [_tidy(wide.of(np.where(wanted >= 0, wanted == n, np.nan))) for n in range(1, order + 1)]
        result = [wide.where(value.zero & (wanted > order), ZERO, term) for term in result]
        for count in range(int(wanted[wanted <= MAX_ORDER].max(initial=-1)) + 1):
            if (rows := wanted == count).any():
                result = [wide.where(rows, new, old) for new, old in zip(power[1:], result)]
            power = _multiply(power, series)
        return list(map(_tidy, result))

    def _branch(self, expr: Expr, order: int) -> Series:
        if expr.op == "abs":
            expr = apply("max", expr.args[0], core.neg(expr.args[0]))
        left, right = expr.args[:2]
        symbol = expr.data or {"min": "<", "max": ">"}[expr.op]
        gap = wide.sub(self.scope.value(left), self.scope.value(right))
        true, false = elementary.decide(gap, symbol)
        if self.name in left.free | right.free:
            true, false = true & ~gap.zero, false & ~gap.zero
        pairs = zip(*(self.series(part, order)[1:] for part in expr.args[-2:]))
        return [wide.where(true, then, wide.where(false, otherwise, UNKNOWN)) for then, otherwise in pairs]

    def _binder(self, expr: Expr, order: int) -> Series:
        body, bound = expr.args[0], expr.data.name
        in_body = bound != self.name and self.name in body.free
        in_limits = any(self.name in part.free for part in expr.args[1:])
        if expr.op == "sum" and sums.is_finite(expr) and not in_limits:
            terms = sums.expand(self.scope, expr)
            series = Expansion(terms.scope, self.name).series(body, order)[1:] if terms.scope.count else [ZERO] * order
            return [
                term if term is ZERO else wide.total_by_owner(term, terms.owners, self.scope.count) for term in series
            ]
        if expr.op == "integral" and not in_body:
            lower, upper = (
                self._chain(core.put(body, bound, end), end, order) if self.name in end.free else [ZERO] * order
                for end in expr.args[1:]
            )
            return [wide.sub(top, bottom) for top, bottom in zip(upper, lower)]
        if expr.op == "derivative" and not in_body and expr.args[1] is tree.var(self.name):
            return _differentiate(self.series(core.put(body, bound, expr.args[1]), order + 1))[1:]
        return [UNKNOWN] * order


def _expand(scope: Rows, expr: Expr, at: Wide, order: int) -> Series:
    return Expansion(scope.fixing(expr.data.name, at), expr.data.name).series(expr.args[0], order)


def derivative(scope: Rows, expr: Expr) -> Wide:
    height, slope = _expand(scope, expr, scope.value(expr.args[1]), 1)
    return wide.where(height.known, slope, UNKNOWN)


def _maclaurin(scope: Rows, expr: Expr, order: int) -> Series:
    """The body's series, taken once for a whole sum if only the order depends on that sum's index."""
    if scope.outer is not None and (expr.args[0].free - {expr.data.name}).isdisjoint(scope.variables):
        return [term.take(scope.outer[1]) for term in _maclaurin(scope.outer[0], expr, order)]
    return _expand(scope, expr, ZERO, order)


def coefficient(scope: Rows, expr: Expr) -> Wide:
    wanted = scope.value(expr.args[1]).whole()
    series = _maclaurin(scope, expr, int(np.max(wanted[wanted <= MAX_ORDER], initial=0)))
    result = UNKNOWN
    for n, term in enumerate(series):
        result = wide.where((wanted == n) & series[0].known, term, result)
    return result
