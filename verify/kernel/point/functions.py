"""Each core function at a point: first its domain, then its value."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from flint import arb, fmpq, fmpz

from verify.kernel.functions import ranges as functions
from verify.kernel.point import numbers
from verify.kernel.point.counts import count_indices, count_support
from verify.kernel.point.numbers import Q0, Q1, Near, NoValue, Number, OutOfReach, ball
from verify.kernel.term import core
from verify.kernel.term.expr import MINUS_ONE, ONE, TWO, Expr, num

if TYPE_CHECKING:
    from verify.kernel.point.evaluator import Evaluator

Rule = Callable[["Evaluator", Expr], Number]

# Arb's time for the rarer special functions grows with their parameters, and cannot be interrupted.
MAX_PARAMETER = 10**5
SPECIAL_PRICE = 6


def _require(condition: bool, reason: str) -> None:
    if not condition:
        raise NoValue(reason)


def _infinity(at: Evaluator, node: Expr) -> Number:
    raise NoValue("oo is not a real number")


def _product(at: Evaluator, node: Expr) -> Number:
    result = at.value(node.args[0])
    for factor in node.args[1:]:
        result = numbers.times(result, at.value(factor))
    return result


def _power(at: Evaluator, node: Expr) -> Number:
    base, exponent = node.args
    x, y = at.value(base), at.value(exponent)
    if (n := numbers.whole(y)) is not None:
        _require(n >= 0 or at.sign(base) != 0, "division by zero")
        return numbers.whole_power(x, n)
    side = at.sign(base)
    if side > 0:
        return numbers.positive_power(x, y)
    if side == 0:
        _require(at.sign(exponent) >= 0, "0 to a negative power")
        return Q0 if at.sign(exponent) > 0 else Q1
    kind = at.kind(exponent)
    _require(kind != "fraction", "a root or fractional power of a negative number")
    size = numbers.positive_power(numbers.negative(x), y)
    return size if kind == "even" else numbers.negative(size) if kind == "odd" else ball(size).union(-ball(size))


def _ln(at: Evaluator, node: Expr) -> Number:
    _require(at.sign(node.args[0]) > 0, "the logarithm of a number that is not positive")
    return numbers.ln(at.value(node.args[0]))


def _absolute(at: Evaluator, node: Expr) -> Number:
    x = at.value(node.args[0])
    side = numbers.sign(x)
    if side is None:
        return arb(0).union(ball(x).abs_upper())
    return x if side >= 0 else numbers.negative(x)


def _extreme(at: Evaluator, node: Expr) -> Number:
    x, y = map(at.value, node.args)
    side = numbers.sign(at.difference(*node.args))
    if side is None:
        return ball(x).union(ball(y))
    return x if (side > 0) == (node.op == "max") else y


def _floor(at: Evaluator, node: Expr) -> Number:
    x = at.value(node.args[0])
    if isinstance(x, fmpq):
        return fmpq(x.floor())
    rough = ball(x)
    if isinstance(x, Near) and abs(x.rest) < fmpq(1, 4):
        nearest = (x.offset + numbers.Q_HALF).floor()
    elif rough.rad() < fmpq(1, 8) and abs(rough) < arb((1, at.bits)):
        nearest = (rough.mid() + numbers.Q_HALF).mid().floor().mid().fmpz()
    else:
        return rough - arb(numbers.Q_HALF, numbers.Q_HALF)
    if abs(ball(numbers.minus(x, fmpq(nearest)))) < 1:
        side = numbers.sign(at.difference(node.args[0], num(nearest)))
        if side is not None:
            return fmpq(nearest - 1 if side < 0 else nearest)
    return rough - arb(numbers.Q_HALF, numbers.Q_HALF)


def _if(at: Evaluator, node: Expr) -> Number:
    left, right, then, otherwise = node.args
    return at.value(then if at.holds(left, node.data, right) else otherwise)


def _everywhere(function: Callable[[Number], Number], price: int = 0) -> Rule:
    def rule(at: Evaluator, node: Expr) -> Number:
        x = at.value(node.args[0])
        at.session.work += price * at.price
        return function(x)

    return rule


def _odd(function: Callable[[arb], arb]) -> Rule:
    return _everywhere(lambda x: Q0 if numbers.sign(x) == 0 else function(ball(x)))


def _erfinv(at: Evaluator, node: Expr) -> Number:
    x = node.args[0]
    _require(at.sign(x, ONE) < 0 < at.sign(x, MINUS_ONE), "erfinv outside (-1, 1)")
    at.spend(2 * SPECIAL_PRICE)
    return numbers.erfinv(at.value(x))


def _erfcinv(at: Evaluator, node: Expr) -> Number:
    _require(at.sign(node.args[0], TWO) < 0 < at.sign(node.args[0]), "erfcinv outside (0, 2)")
    at.spend(2 * SPECIAL_PRICE)
    x = at.value(node.args[0])
    return ball(x).erfcinv() if ball(x) < numbers.Q_HALF else numbers.erfinv(numbers.minus(Q1, x))


def _gamma(at: Evaluator, node: Expr) -> Number:
    x = node.args[0]
    _require(at.sign(x) > 0 or at.kind(x) == "fraction", "gamma or a factorial at a pole")
    at.spend(SPECIAL_PRICE)
    return numbers.gamma(at.value(x))


def _loggamma(at: Evaluator, node: Expr) -> Number:
    _require(at.sign(node.args[0]) > 0, "loggamma of a number that is not positive")
    at.spend(SPECIAL_PRICE)
    x = at.value(node.args[0])
    return Q0 if numbers.whole(x) in (1, 2) else numbers.loggamma(x)


def _natural(at: Evaluator, node: Expr, role: str) -> int:
    _require(at.sign(node) >= 0, f"{role} is negative")
    return at.integer(node, role)


def _polygamma(at: Evaluator, node: Expr) -> Number:
    _require(at.sign(node.args[1]) > 0, "polygamma of a number that is not positive")
    n, x = _natural(at, node.args[0], "polygamma's order"), ball(at.value(node.args[1]))
    if n > MAX_PARAMETER:
        raise OutOfReach("polygamma's order is too large")
    at.spend(10 * SPECIAL_PRICE + n)
    return x.digamma() if n == 0 else (-1) ** (n + 1) * arb.fac_ui(n) * arb(n + 1).zeta(x)


def _uppergamma(at: Evaluator, node: Expr) -> Number:
    a, x = map(at.value, node.args)
    side = at.sign(node.args[1])
    _require(side > 0 or (side == 0 and at.sign(node.args[0]) > 0), "uppergamma(a, x) needs x > 0, or x = 0 < a")
    if side == 0:
        return numbers.gamma(a)
    if not abs(ball(a)) < MAX_PARAMETER:
        raise OutOfReach("uppergamma's first argument is too large")
    at.spend(10 * SPECIAL_PRICE)
    if ball(a).is_exact():
        return ball(x).gamma_upper(ball(a))
    # Arb may call gamma on an inexact first argument, and that can miss near gamma's minimum.
    return functions.uppergamma(numbers.interval(a), numbers.interval(x)).ball()


def _binomial(at: Evaluator, node: Expr) -> Number:
    top, bottom = node.args
    n, r = at.value(top), at.value(bottom)
    size, count = numbers.whole(n), numbers.whole(r)
    if size is not None and count is not None and size >= 0:
        count = min(count, size - count)
        if count < 0:
            return Q0
        if count * size.bit_length() <= numbers.exact_bits() or size <= numbers.exact_bits():
            return fmpq(fmpz(size - count + 1).rising(count) // fmpz(1).rising(count))
    if count is not None and 0 <= count <= at.bits:
        return _falling_quotient(at, n, count)
    rest = core.sub(top, bottom)
    if all(at.sign(part, MINUS_ONE) > 0 for part in (top, bottom, rest)):
        at.spend(3 * SPECIAL_PRICE)
        if count is not None and count < MAX_PARAMETER and ball(n) > 2**32:
            return ball(n).bin(count)  # The three logarithms below would cancel.
        logs = [numbers.loggamma(numbers.total((at.value(part), Q1))) for part in (top, bottom, rest)]
        return (logs[0] - logs[1] - logs[2]).exp()
    _require(at.kind(bottom) != "fraction", "a binomial coefficient outside its domain")
    if at.sign(top) >= 0 and at.kind(top) != "fraction":
        return Q0
    return _falling_quotient(at, n, _natural(at, bottom, "a binomial coefficient's lower argument"))


def _falling_quotient(at: Evaluator, n: Number, count: int) -> Number:
    at.spend(2 * count)
    result: Number = Q1
    for i in range(count):
        result = numbers.times(numbers.times(result, numbers.minus(n, fmpq(i))), fmpq(1, i + 1))
    return result


def hermite_value(degree: int, x: Number) -> Number:
    if isinstance(x, fmpq) and degree * x.height_bits() <= numbers.exact_bits() and degree <= 512:
        return fmpq(functions.hermite_polynomial(degree)(x))
    if degree < 2:
        return x if degree else Q1
    if degree % 2 and numbers.sign(x) == 0:
        return Q0
    root = arb(2).sqrt()  # Arb's polynomial is the physicists'.
    return (ball(x) / root).hermite_h(degree) / root**degree


def _hermite(at: Evaluator, node: Expr) -> Number:
    x, degree = at.value(node.args[1]), _natural(at, node.args[0], "a Hermite index")
    at.spend(4 + degree // 16)
    return hermite_value(degree, x)


def _count(at: Evaluator, node: Expr) -> Number:
    sizes = [_natural(at, argument, "a count's argument") for argument in node.args]
    if node.op == "count_indices":
        return fmpq(count_indices(at.session.spend, *sizes))
    _require(sizes[3] >= 1, "a count's step is 0")
    return fmpq(count_support(at.session.spend, *sizes))


FUNCTION_VALUES: dict[str, Rule] = {
    "pi": lambda at, node: arb.pi(),
    "e": lambda at, node: arb.const_e(),
    "oo": _infinity,
    "add": lambda at, node: numbers.total(map(at.value, node.args)),
    "mul": _product,
    "pow": _power,
    "exp": _everywhere(numbers.exp),
    "ln": _ln,
    "abs": _absolute,
    "min": _extreme,
    "max": _extreme,
    "floor": _floor,
    "if": _if,
    "sin": _odd(arb.sin),
    "cos": _everywhere(numbers.cos),
    "atan": _odd(arb.atan),
    "erf": _everywhere(numbers.erf, SPECIAL_PRICE),
    "erfc": _everywhere(numbers.erfc, SPECIAL_PRICE),
    "erfinv": _erfinv,
    "erfcinv": _erfcinv,
    "gamma": _gamma,
    "loggamma": _loggamma,
    "polygamma": _polygamma,
    "uppergamma": _uppergamma,
    "binomial": _binomial,
    "He": _hermite,
    "count_indices": _count,
    "count_support": _count,
}
