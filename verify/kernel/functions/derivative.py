"""Symbolic derivatives of core expressions. A result has a value, and is right, wherever `domain` finds it smooth."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from verify.kernel.proof import Rejected
from verify.kernel.term.core import NEGATIVE_INFINITY, add, div, exp, ln, mul, neg, power, put, sqrt, sub
from verify.kernel.term.expr import HALF, INFINITY, MINUS_ONE, ONE, PI, TWO, ZERO, Expr, apply, num


def _bell(x: Expr) -> Expr:
    return mul(TWO, power(PI, num(-1, 2)), exp(neg(power(x, TWO))))


# The derivative in the last argument, from the node and its arguments.
_SLOPES: dict[str, Callable[..., Expr]] = {
    "exp": lambda node, x: node,
    "ln": lambda node, x: power(x, MINUS_ONE),
    "abs": lambda node, x: div(x, node),
    "sin": lambda node, x: apply("cos", x),
    "cos": lambda node, x: neg(apply("sin", x)),
    "atan": lambda node, x: power(add(power(x, TWO), ONE), MINUS_ONE),
    "erf": lambda node, x: _bell(x),
    "erfc": lambda node, x: neg(_bell(x)),
    "erfinv": lambda node, x: mul(HALF, sqrt(PI), exp(power(node, TWO))),
    "erfcinv": lambda node, x: mul(num(-1, 2), sqrt(PI), exp(power(node, TWO))),
    "gamma": lambda node, x: mul(node, apply("polygamma", ZERO, x)),
    "loggamma": lambda node, x: apply("polygamma", ZERO, x),
    "polygamma": lambda node, n, x: apply("polygamma", add(n, ONE), x),
    "uppergamma": lambda node, a, x: neg(mul(power(x, sub(a, ONE)), exp(neg(x)))),
    "He": lambda node, n, x: sub(mul(x, node), apply("He", add(n, ONE), x)),
}


def _product(*factors: Expr) -> Expr:
    return ZERO if ZERO in factors else mul(*factors)


@lru_cache(maxsize=1 << 16)
def derivative(expr: Expr, name: str) -> Expr:
    if name not in expr.free:
        return ZERO
    op, args = expr.op, expr.args
    fixed = [name not in argument.free for argument in args]
    if op == "var":
        return ONE
    if op == "add":
        return add(*(derivative(term, name) for term in args))
    if op == "mul":
        return add(*(_product(*args[:i], derivative(f, name), *args[i + 1 :]) for i, f in enumerate(args)))
    if op == "pow":
        return _power_rule(expr, name)
    if op in _SLOPES and all(fixed[:-1]):
        return _product(_SLOPES[op](expr, *args), derivative(args[-1], name))
    if op in ("min", "max"):
        spread = mul(num(1 if op == "max" else -1), apply("abs", sub(*args)))
        return derivative(mul(HALF, add(*args, spread)), name)
    if op == "if" and all(fixed[:2]):
        return Expr("if", (*args[:2], derivative(args[2], name), derivative(args[3], name)), expr.data)
    if op == "sum" and all(fixed[1:]) and args[1] is not NEGATIVE_INFINITY and args[2] is not INFINITY:
        return Expr("sum", (derivative(args[0], name), *args[1:]), expr.data)
    if op == "integral" and (fixed[0] or name == expr.data.name):
        ends = zip(args[1:], (MINUS_ONE, ONE))
        return add(*(_product(sign, put(args[0], expr.data.name, end), derivative(end, name)) for end, sign in ends))
    if op == "derivative":
        return derivative(put(derivative(args[0], expr.data.name), expr.data.name, args[1]), name)
    raise Rejected(f"no formula for the derivative of {op} in {name}")


def _power_rule(expr: Expr, name: str) -> Expr:
    base, exponent = expr.args
    if name in exponent.free:
        return _product(expr, derivative(mul(exponent, ln(base)), name))
    slope = _product(exponent, power(base, sub(exponent, ONE)), derivative(base, name))
    # With exponent 0 the usual formula would have no value at base 0.
    return slope if exponent.op == "num" else Expr("if", (exponent, ZERO, ZERO, slope), "=")
