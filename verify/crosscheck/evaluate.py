"""Expressions that are written out, evaluated at many samples at once."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, reduce

from verify.crosscheck import elementary, quadrature, special, sums, taylor, wide
from verify.crosscheck.functions import FUNCTIONS
from verify.crosscheck.rows import Rows
from verify.crosscheck.wide import Wide
from verify.kernel.term import core
from verify.kernel.term.expr import HALF, MINUS_ONE, Expr, num

MAX_WHOLE_POWER = 16
# A difference below 2^CANCELLED of its terms is evaluated again in a form that does not cancel.
CANCELLED = -8


class FloatRows(Rows):
    def compute(self, expr: Expr) -> Wide:
        return _evaluate(self, expr) if expr.free else _constant(expr)

    def log_size(self, expr: Expr) -> Wide:
        """ln |expr|, accurate also where expr is nearly 1, as in (1 - c/k)^k."""
        if expr not in self.logarithms:
            self.logarithms[expr] = self._log_size(expr)
        return self.logarithms[expr]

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
            return self.value(core.add(expr, MINUS_ONE))
        value = self.value(expr)
        plain = wide.sub(value, wide.ONE)
        if expr.op not in ("exp", "pow", "mul"):
            return plain
        return wide.where(value.positive, wide.tighter(plain, elementary.expm1(self.log_size(expr))), plain)


@lru_cache(maxsize=1 << 12)
def _constant(expr: Expr) -> Wide:
    return _evaluate(FloatRows({}, 1), expr)


def _evaluate(scope: FloatRows, expr: Expr) -> Wide:
    if expr.op in _RULES:
        return _RULES[expr.op](scope, expr)
    return FUNCTIONS[expr.op].value(*map(scope.value, expr.args))


def _add(scope: FloatRows, expr: Expr) -> Wide:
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


def _mul(scope: FloatRows, expr: Expr) -> Wide:
    if expr.args[0] is MINUS_ONE:
        return wide.neg(wide.mul(*map(scope.value, expr.args[1:])))
    return wide.mul(*map(scope.value, sorted(expr.args, key=lambda factor: bool(factor.free))))


def _power(scope: FloatRows, expr: Expr) -> Wide:
    base, exponent = expr.args
    if core.is_whole(exponent) and abs(exponent.data) <= MAX_WHOLE_POWER:
        return elementary.whole_power(scope.value(base), int(exponent.data.p))
    if exponent is HALF:
        return elementary.sqrt(scope.value(base))
    return elementary.power(scope.value(base), scope.value(exponent), scope.log_size(base))


def _ln(scope: FloatRows, expr: Expr) -> Wide:
    argument = expr.args[0]
    if argument.op == "exp":
        return scope.log_size(argument)
    positive = scope.value(argument).positive
    return scope.log_size(argument) if positive.all() else wide.where(positive, scope.log_size(argument), wide.UNKNOWN)


def _erfinv(scope: FloatRows, expr: Expr) -> Wide:
    argument = scope.value(expr.args[0])
    plain = FUNCTIONS["erfinv"].value(argument)
    if not (argument.floats()[0] > 0.999).any():
        return plain
    return wide.tighter(plain, special.erfcinv(wide.neg(scope.excess(expr.args[0]))))


def _branch(scope: FloatRows, expr: Expr) -> Wide:
    left, right, then, otherwise = expr.args
    true, false = elementary.decide(wide.sub(scope.value(left), scope.value(right)), expr.data)
    result = wide.where(true, scope.value(then), wide.UNKNOWN) if true.any() else wide.UNKNOWN
    return wide.where(false, scope.value(otherwise), result) if false.any() else result


_RULES: dict[str, Callable[[FloatRows, Expr], Wide]] = {
    "num": lambda _, expr: wide.rational(int(expr.data.p), int(expr.data.q)),
    "oo": lambda *_: wide.UNKNOWN,
    "var": lambda scope, expr: scope.variables[expr.data],
    "add": _add,
    "mul": _mul,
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
