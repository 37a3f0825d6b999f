"""From the language that claims are written in to the core language."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from verify.kernel.term.core import add, div, exp, ln, mul, neg, power, sqrt, sub
from verify.kernel.term.expr import HALF, ONE, PI, TWO, Expr, apply, num, substitute


def _sinh(x: Expr) -> Expr:
    return mul(HALF, sub(exp(x), exp(neg(x))))


def _cosh(x: Expr) -> Expr:
    return mul(HALF, add(exp(x), exp(neg(x))))


def _tanh(x: Expr) -> Expr:
    return sub(ONE, div(TWO, add(exp(mul(TWO, x)), ONE)))


def _pairwise(op: str) -> Callable[..., Expr]:
    def build(first: Expr, *rest: Expr) -> Expr:
        return apply(op, first, build(*rest)) if rest else first

    return build


_MEANING: dict[str, Callable[..., Expr]] = {
    "add": add,
    "mul": mul,
    "pow": power,
    "neg": neg,
    "sub": sub,
    "div": div,
    "sqrt": sqrt,
    "min": _pairwise("min"),
    "max": _pairwise("max"),
    "root": lambda x, n: power(x, div(ONE, n)),
    "log": lambda x, base: div(ln(x), ln(base)),
    "ceil": lambda x: neg(apply("floor", neg(x))),
    "factorial": lambda x: apply("gamma", add(x, ONE)),
    "normal_pdf": lambda x: div(exp(mul(num(-1, 2), power(x, TWO))), sqrt(mul(TWO, PI))),
    "normal_cdf": lambda x: mul(HALF, apply("erfc", neg(div(x, sqrt(TWO))))),
    "hermite": lambda n, x: mul(power(TWO, mul(HALF, n)), apply("He", n, mul(sqrt(TWO), x))),
    "tan": lambda x: div(apply("sin", x), apply("cos", x)),
    "cot": lambda x: div(apply("cos", x), apply("sin", x)),
    "sec": lambda x: div(ONE, apply("cos", x)),
    "csc": lambda x: div(ONE, apply("sin", x)),
    "sinh": _sinh,
    "cosh": _cosh,
    "tanh": _tanh,
    "coth": lambda x: div(ONE, _tanh(x)),
    "sech": lambda x: div(ONE, _cosh(x)),
    "csch": lambda x: div(ONE, _sinh(x)),
}


@lru_cache(maxsize=1 << 16)
def lower(expr: Expr) -> Expr:
    """The same function in the core language. A use of a definition means its body with the arguments put in."""
    if not expr.args and expr.op != "call":
        return expr
    args = tuple(map(lower, expr.args))
    if expr.op == "call":
        return lower(substitute(lower(expr.data.body), dict(zip(expr.data.parameters, args))))
    return _MEANING[expr.op](*args) if expr.op in _MEANING else Expr(expr.op, args, expr.data)
