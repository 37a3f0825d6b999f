"""Each function on the float path. Nothing is taken from the kernel's table, so a slip in either raises an alarm."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache, partial, reduce
from typing import NamedTuple

import numpy as np

from verify.crosscheck import elementary, special, wide
from verify.crosscheck.wide import Wide
from verify.kernel.term.core import add, div, exp, ln, mul, neg, power, rebuilt, sqrt, sub
from verify.kernel.term.expr import HALF, MINUS_ONE, ONE, PI, TWO, ZERO, Expr, apply, num, substitute


class Float(NamedTuple):
    """The value, and the derivative in the last argument, from the node and its arguments."""

    value: Callable[..., Wide]
    slope: Callable[..., Expr] | None = None


def _gaussian(u: Expr) -> Expr:
    return div(mul(TWO, exp(neg(power(u, TWO)))), sqrt(PI))


def _inverse_root(sign: int, u: Expr) -> Expr:
    return div(ONE, sqrt(add(ONE, mul(num(sign), power(u, TWO)))))


FUNCTIONS = {
    "pi": Float(lambda: wide.rounded(np.pi)),
    "e": Float(lambda: wide.rounded(np.e)),
    "EulerGamma": Float(lambda: wide.rounded(np.euler_gamma)),
    "exp": Float(elementary.exp),
    "abs": Float(wide.absolute),
    "floor": Float(elementary.floor),
    "min": Float(elementary.minimum),
    "max": Float(elementary.maximum),
    "sin": Float(elementary.sin, lambda _, u: apply("cos", u)),
    "cos": Float(elementary.cos, lambda _, u: neg(apply("sin", u))),
    "asin": Float(partial(elementary.like_identity, np.arcsin), lambda _, u: _inverse_root(-1, u)),
    "acos": Float(lambda x: elementary.monotone(np.arccos, x, 2), lambda _, u: neg(_inverse_root(-1, u))),
    "atan": Float(partial(elementary.like_identity, np.arctan), lambda _, u: div(ONE, add(power(u, TWO), ONE))),
    "asinh": Float(partial(elementary.like_identity, np.arcsinh), lambda _, u: _inverse_root(1, u)),
    "acosh": Float(lambda x: elementary.monotone(np.arccosh, x, 4), lambda _, u: div(ONE, sqrt(sub(mul(u, u), ONE)))),
    "atanh": Float(partial(elementary.like_identity, np.arctanh), lambda _, u: div(ONE, sub(ONE, mul(u, u)))),
    "LambertW": Float(special.lambert_w, lambda w, u: div(ONE, add(u, exp(w)))),
    "zeta": Float(special.zeta),
    "erf": Float(special.erf, lambda _, u: _gaussian(u)),
    "erfc": Float(special.erfc, lambda _, u: neg(_gaussian(u))),
    "erfinv": Float(special.erfinv, lambda node, _: div(ONE, _gaussian(node))),
    "erfcinv": Float(special.erfcinv, lambda node, _: div(MINUS_ONE, _gaussian(node))),
    "gamma": Float(special.gamma, lambda node, u: mul(node, apply("polygamma", ZERO, u))),
    "loggamma": Float(special.loggamma, lambda _, u: apply("polygamma", ZERO, u)),
    "polygamma": Float(special.polygamma, lambda _, n, u: apply("polygamma", add(n, ONE), u)),
    "uppergamma": Float(special.uppergamma, lambda _, a, u: neg(mul(power(u, sub(a, ONE)), exp(neg(u))))),
    "binomial": Float(special.binomial),
    "He": Float(special.hermite, lambda _, n, u: mul(n, apply("He", apply("max", sub(n, ONE), ZERO), u))),
    "count_indices": Float(lambda k, d: special.binomial(wide.add(k, d), d)),
    "count_support": Float(special.count_support),
}
# These are evaluated through other functions.
FORMULAS: dict[str, Callable[..., Expr]] = {
    "neg": neg,
    "sub": sub,
    "div": div,
    "sqrt": sqrt,
    "root": lambda x, n: power(x, power(n, MINUS_ONE)),
    "log": lambda x, base: div(ln(x), ln(base)),
    "log2": lambda x: apply("log", x, TWO),
    "log10": lambda x: apply("log", x, num(10)),
    "xlogy": lambda x, y: Expr("if", (x, ZERO, ZERO, mul(x, ln(y))), "="),
    "ceil": lambda x: neg(apply("floor", neg(x))),
    "factorial": lambda x: apply("gamma", add(x, ONE)),
    "normal_pdf": lambda x: div(exp(mul(num(-1, 2), x, x)), sqrt(mul(TWO, PI))),
    "normal_cdf": lambda x: mul(HALF, apply("erfc", mul(MINUS_ONE, x, sqrt(HALF)))),
    "hermite": lambda n, x: mul(power(sqrt(TWO), n), apply("He", n, mul(sqrt(TWO), x))),
    "tan": lambda x: div(apply("sin", x), apply("cos", x)),
    "cot": lambda x: div(apply("cos", x), apply("sin", x)),
    "sinh": lambda x: mul(HALF, exp(neg(x)), sub(exp(mul(TWO, x)), ONE)),
    "cosh": lambda x: mul(HALF, add(exp(x), exp(neg(x)))),
    "tanh": lambda x: div(apply("sinh", x), apply("cosh", x)),
    "sec": lambda x: div(ONE, apply("cos", x)),
    "csc": lambda x: div(ONE, apply("sin", x)),
    "coth": lambda x: div(ONE, apply("tanh", x)),
    "sech": lambda x: div(ONE, apply("cosh", x)),
    "csch": lambda x: div(ONE, apply("sinh", x)),
}


@lru_cache(maxsize=1 << 14)
def written_out(expr: Expr) -> Expr:
    """The expression with its definitions and the formulas above put in."""
    args = tuple(map(written_out, expr.args))
    if expr.op == "call":
        return written_out(substitute(expr.data.body, dict(zip(expr.data.parameters, args))))
    if expr.op in ("min", "max"):
        return reduce(partial(apply, expr.op), args)
    return written_out(FORMULAS[expr.op](*args)) if expr.op in FORMULAS else rebuilt(expr, args)
