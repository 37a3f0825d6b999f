"""Taylor coefficients at a point, where every node is smooth there.

The strict evaluator supplies each constant term and checks each domain; Arb's series supply only the higher terms.
"""

from __future__ import annotations

from functools import reduce
from operator import add, mul
from typing import TYPE_CHECKING

from flint import arb, arb_series, ctx, fmpq, fmpz

from verify.kernel.point import numbers
from verify.kernel.point.functions import hermite_value
from verify.kernel.point.numbers import Number, OutOfReach, Unknown, ball
from verify.kernel.term.expr import Expr

if TYPE_CHECKING:
    from verify.kernel.point.evaluator import Evaluator

MAX_LENGTH = 20_000
_PLAIN = ("sin", "cos", "atan", "erf", "erfc")


def coefficient(at: Evaluator, body: Expr, name: str, place: Expr | fmpq, order: int) -> Number:
    """The Taylor coefficient of `body`, as a function of `name`, about the constant `place`."""
    inner = at.bind({name: place})
    value = inner.value(body)
    if order == 0:
        return value
    if order >= MAX_LENGTH:
        raise OutOfReach("a Taylor coefficient's index is too large")
    return _coefficients(inner, body, name, order + 1)[order]


def _coefficients(at: Evaluator, body: Expr, name: str, length: int) -> list[arb]:
    cap, ctx.cap = ctx.cap, length
    try:
        series = _Expansion(at, name, length).of(body)
    finally:
        ctx.cap = cap
    if series.prec < length:  # Past its precision, a series reads as exactly 0.
        raise OutOfReach("a Taylor series lost terms")
    return [series[i] for i in range(length)]


class _Expansion:
    def __init__(self, at: Evaluator, name: str, length: int) -> None:
        self.at, self.name, self.length = at, name, length
        self.known: dict[Expr, arb_series] = {}

    def of(self, node: Expr) -> arb_series:
        if node not in self.known:
            value = ball(self.at.value(node))
            if not value.is_finite():
                raise Unknown("a Taylor series needs more precision")
            if self.name in node.free:
                self.at.spend(3 + self.length // 8)
                self.known[node] = self._expand(node, value)
            else:
                self.known[node] = self._series([value])
        return self.known[node]

    def _series(self, coefficients: list[arb]) -> arb_series:
        return arb_series(coefficients, prec=self.length)

    def _starting(self, head: arb, series: arb_series) -> arb_series:
        if series.prec < self.length:
            raise OutOfReach("a Taylor series lost terms")
        return self._series([head, *series.coeffs()[1:]])

    def _logarithm(self, node: Expr) -> arb_series:
        """ln(f/f(0)), where f(0) is not 0."""
        inverse = self._series([1 / ball(self.at.value(node))])
        return self._starting(arb(1), self.of(node) * inverse).log()

    def _scaled_exp(self, value: arb, exponent: arb_series) -> arb_series:
        """The series with this constant term whose logarithm has the other terms of `exponent`."""
        return self._series([value]) * self._starting(arb(0), exponent).exp()

    def _strict_sign(self, node: Expr, *against: Expr) -> int:
        if (side := self.at.sign(node, *against)) == 0:
            raise OutOfReach("a derivative is taken where the formula is not known to be smooth")
        return side

    def _expand(self, node: Expr, value: arb) -> arb_series:
        op, args = node.op, node.args
        if op == "var":
            return self._series([value, arb(1)])
        if op == "add":
            return self._starting(value, reduce(add, map(self.of, args)))
        if op == "mul":
            return reduce(mul, map(self.of, args))
        if op == "pow":
            return self._power(node, value)
        if op in ("sum", "product") and not any(self.name in limit.free for limit in args[1:]):
            scopes = (self.at.bind({node.data.name: fmpq(i)}) for i in self.at.indices(node))
            parts = (_Expansion(scope, self.name, self.length).of(args[0]) for scope in scopes)
            empty = self._series([arb(int(op == "product"))])
            return self._starting(value, reduce(add if op == "sum" else mul, parts, empty))
        if op == "abs":
            return self.of(args[0]) * self._strict_sign(args[0])
        if op in ("min", "max"):
            # The argument that loses here must be smooth too, or it could jump past the other, or lose its value.
            return [*map(self.of, args)][(self._strict_sign(*args) > 0) == (op == "min")]
        if op == "if":
            if self.name in args[0].free | args[1].free:
                self.of(args[0]), self.of(args[1]), self._strict_sign(args[0], args[1])
            return self.of(args[2] if self.at.holds(args[0], node.data, args[1]) else args[3])
        if op == "floor" and self.at.kind(args[0]) == "fraction":
            self.of(args[0])
            return self._series([value])
        self.at.spend(self.length * (2 + self.length // 64))
        return self._starting(value, self._function(node, value))

    def _power(self, node: Expr, value: arb) -> arb_series:
        base, exponent = node.args
        constant = self.name not in exponent.free
        count = numbers.whole(self.at.value(exponent)) if constant else None
        if count is not None and count >= 0 and (count <= 2 or not numbers.sign(self.at.value(base))):
            result, factor = self._series([arb(1)]), self.of(base)
            for digit in f"{count:b}":
                self.at.spend(1 + self.length // 16)
                result = result * result * factor if digit == "1" else result * result
            return result
        side = self._strict_sign(base)
        self.at.spend(self.length * (2 + self.length // 64))
        logarithm = self._logarithm(base)
        if not constant:
            if side < 0:
                raise OutOfReach("a negative number to a varying power has no derivative")
            logarithm = self._starting(ball(numbers.ln(self.at.value(base))), logarithm)
        return self._scaled_exp(value, self.of(exponent) * logarithm)

    def _function(self, node: Expr, value: arb) -> arb_series:
        """Right in all but the constant term."""
        op, args = node.op, node.args
        if op == "exp":
            return self._scaled_exp(value, self.of(args[0]))
        if op == "ln":
            return self._logarithm(args[0])
        if op in _PLAIN:
            plain: arb_series = getattr(self.of(args[0]), op)()
            return plain
        if op in ("gamma", "loggamma") and ball(self.at.value(args[0])) > 0:
            x = self.of(args[0])  # Shifted, since Arb can miss near gamma's minimum.
            logarithm = (x + 2).lgamma() - self._logarithm(args[0]) - (x + 1).log()
            return logarithm if op == "loggamma" else self._scaled_exp(value, logarithm)
        if op in ("erfinv", "erfcinv"):
            # y' = +-(sqrt(pi)/2) exp(y^2) x', and each pass gets one more term right.
            slope = self.of(args[0]).derivative() * (arb.pi().sqrt() / (2 if op == "erfinv" else -2))
            inverse = self._series([value])
            for _ in range(self.length - 1):
                self.at.spend(self.length * (2 + self.length // 64))
                inverse = self._starting(value, ((inverse * inverse).exp() * slope).integral())
            return inverse
        if op == "He" and self.name not in args[0].free:
            n, x0 = self.at.integer(args[0], "a Hermite index"), self.at.value(args[1])
            orders = range(min(n + 1, self.length))
            self.at.spend(len(orders) * n // 4)
            return self._composed([ball(hermite_value(n - m, x0)) * fmpz.bin_uiui(n, m) for m in orders], args[1])
        if op == "derivative" and self.name not in args[0].free - {node.data.name}:
            inner = self.at.bind({node.data.name: self.at.closed(args[1])})
            terms = _coefficients(inner, args[0], node.data.name, self.length + 1)
            return self._composed([m * term for m, term in enumerate(terms)][1:], args[1])
        raise OutOfReach(f"no Taylor series is known for {op} here")

    def _composed(self, outer: list[arb], argument: Expr) -> arb_series:
        """`outer` holds the Taylor coefficients about the argument's value."""
        step, result = self._starting(arb(0), self.of(argument)), self._series([])
        for term in reversed(outer):
            self.at.spend(1 + self.length // 8)
            result = result * step + self._series([term])
        return result
