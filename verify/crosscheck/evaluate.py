"""Core expression trees, evaluated at many samples at once."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import lru_cache, reduce

import numpy as np

from verify.crosscheck import elementary, quadrature, special, sums, taylor, wide
from verify.crosscheck.wide import Integers, Wide
from verify.kernel.term import core
from verify.kernel.term.expr import HALF, Expr, num

FUNCTIONS: dict[str, Callable[..., Wide]] = {
    "exp": elementary.exp,
    "abs": wide.absolute,
    "floor": elementary.floor,
    "min": elementary.minimum,
    "max": elementary.maximum,
    "sin": elementary.sin,
    "cos": elementary.cos,
    "atan": elementary.atan,
    "erf": special.erf,
    "erfc": special.erfc,
    "erfcinv": special.erfcinv,
    "gamma": special.gamma,
    "loggamma": special.loggamma,
    "polygamma": special.polygamma,
    "uppergamma": special.uppergamma,
    "binomial": special.binomial,
    "He": special.hermite,
    "count_indices": special.count_indices,
    "count_support": special.count_support,
}
CONSTANTS = {"pi": wide.rounded(np.pi), "e": wide.rounded(np.e), "oo": wide.UNKNOWN}
MAX_WHOLE_POWER = 16
# A difference below 2^CANCELLED of its terms is evaluated again in a form that does not cancel.
CANCELLED = -8


class Scope:
    """`count` samples, with a value in each for every variable. It remembers what it has evaluated.

    A binder makes an inner scope, with a row for each term or node; `owners` gives the outer row of each.
    """

    def __init__(self, variables: Mapping[str, Wide], count: int, outer: tuple[Scope, Integers] | None = None):
        self.variables, self.count, self.outer = variables, count, outer
        self._values: dict[Expr, Wide] = {}
        self._logarithms: dict[Expr, Wide] = {}

    def inner(self, name: str, values: Wide, owners: Integers) -> Scope:
        return Scope({name: values}, len(owners), (self, owners))

    def fixing(self, name: str, value: Wide) -> Scope:
        return self.inner(name, value, np.arange(self.count))

    def column(self, expr: Expr) -> Wide:
        """The value, with one entry for each row even if it is constant."""
        return self.spread(self.value(expr))

    def spread(self, value: Wide) -> Wide:
        return value if len(value.mantissa) == self.count else value.take(np.zeros(self.count, np.int64))

    def value(self, expr: Expr) -> Wide:
        if expr not in self._values:
            if not expr.free:
                self._values[expr] = _constant(expr)
            elif self.outer is not None and expr.free.isdisjoint(self.variables):
                value = self.outer[0].value(expr)
                self._values[expr] = value if len(value.mantissa) == 1 else value.take(self.outer[1])
            else:
                self._values[expr] = self.compute(expr)
        return self._values[expr]

    def compute(self, expr: Expr) -> Wide:
        if expr.op in FUNCTIONS:
            return FUNCTIONS[expr.op](*map(self.value, expr.args))
        return _RULES[expr.op](self, expr)

    def log_size(self, expr: Expr) -> Wide:
        """ln |expr|, accurate also where expr is nearly 1, as in (1 - c/k)^k."""
        if expr not in self._logarithms:
            self._logarithms[expr] = self._log_size(expr)
        return self._logarithms[expr]

    def _log_size(self, expr: Expr) -> Wide:
        if expr.op == "exp":
            return self.value(expr.args[0])
        result = elementary.ln(wide.absolute(self.value(expr)))
        if expr.op in ("pow", "mul") and not (result.known & (result.scale >= CANCELLED)).all():
            if expr.op == "mul":
                return wide.tighter(result, reduce(wide.add, map(self.log_size, expr.args)))
            return wide.tighter(result, wide.mul(self.value(expr.args[1]), self.log_size(expr.args[0])))
        if expr.op in ("add", "erf") and (result.scale < CANCELLED).any():
            return wide.tighter(result, elementary.log1p(self.excess(expr)))
        return result

    def excess(self, expr: Expr) -> Wide:
        """expr - 1, without cancellation where its shape allows."""
        if expr.op == "erf":
            return wide.neg(special.erfc(self.value(expr.args[0])))
        if expr.op == "add":
            return self.value(core.add(expr, num(-1)))
        value = self.value(expr)
        plain = wide.sub(value, wide.ONE)
        if expr.op not in ("exp", "pow", "mul"):
            return plain
        return wide.where(value.positive, wide.tighter(plain, elementary.expm1(self.log_size(expr))), plain)


@lru_cache(maxsize=1 << 12)
def _constant(expr: Expr) -> Wide:
    if expr.op == "num":
        return wide.rational(int(expr.data.p), int(expr.data.q))
    return CONSTANTS[expr.op] if expr.op in CONSTANTS else Scope({}, 1).compute(expr)


def _add(scope: Scope, expr: Expr) -> Wide:
    total = reduce(wide.add, map(scope.value, expr.args))
    *terms, last = expr.args
    if last.op != "num" or not (total.scale < scope.value(last).scale + CANCELLED).any():
        return total
    # c + t is -c (t/-c - 1), which `excess` keeps when t/-c is a power, an exponential or erf.
    for position, term in enumerate(terms):
        unit = core.mul(num(-1 / last.data), term) if last.data != 0 else last
        if unit.op in ("exp", "pow", "erf"):
            others = map(scope.value, terms[:position] + terms[position + 1 :])
            pair = wide.mul(wide.neg(scope.value(last)), scope.excess(unit))
            total = wide.tighter(total, reduce(wide.add, others, pair))
    return total


def _power(scope: Scope, expr: Expr) -> Wide:
    base, exponent = expr.args
    if core.is_whole(exponent) and abs(exponent.data) <= MAX_WHOLE_POWER:
        return elementary.whole_power(scope.value(base), int(exponent.data.p))
    if exponent is HALF:
        return elementary.sqrt(scope.value(base))
    return elementary.power(scope.value(base), scope.value(exponent), scope.log_size(base))


def _ln(scope: Scope, expr: Expr) -> Wide:
    argument = expr.args[0]
    if argument.op == "exp":
        return scope.log_size(argument)
    positive = scope.value(argument).positive
    return scope.log_size(argument) if positive.all() else wide.where(positive, scope.log_size(argument), wide.UNKNOWN)


def _erfinv(scope: Scope, expr: Expr) -> Wide:
    argument = scope.value(expr.args[0])
    plain = special.erfinv(argument)
    if not (argument.floats()[0] > 0.999).any():
        return plain
    return wide.tighter(plain, special.erfcinv(wide.neg(scope.excess(expr.args[0]))))


def _branch(scope: Scope, expr: Expr) -> Wide:
    left, right, then, otherwise = expr.args
    true, false = elementary.decide(wide.sub(scope.value(left), scope.value(right)), expr.data)
    result = wide.where(true, scope.value(then), wide.UNKNOWN) if true.any() else wide.UNKNOWN
    return wide.where(false, scope.value(otherwise), result) if false.any() else result


_RULES: dict[str, Callable[[Scope, Expr], Wide]] = {
    "var": lambda scope, expr: scope.variables[expr.data],
    "add": _add,
    "mul": lambda scope, expr: reduce(wide.mul, map(scope.value, expr.args)),
    "pow": _power,
    "ln": _ln,
    "erfinv": _erfinv,
    "if": _branch,
    "sum": sums.total,
    "product": sums.product,
    "integral": quadrature.integral,
    "derivative": taylor.derivative,
    "coefficient": taylor.coefficient,
}
