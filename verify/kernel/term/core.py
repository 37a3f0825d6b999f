"""The core language: fewer operators, with the same values on the same domains.

`lower` unfolds definitions and leaves only num, var, pi, e, oo, add, mul, pow, exp, ln, abs, floor, min, max (two
arguments each), gamma, loggamma, polygamma, uppergamma, binomial, erf, erfc, erfinv, erfcinv, sin, cos, atan, He, the
two counts, if, and the binders. The builders below fold rational arithmetic and never drop a subtree that might lack a
value.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from flint import fmpq

from verify.kernel.term.expr import HALF, MINUS_ONE, ONE, PI, TWO, E, Expr, apply, num, substitute

# A power of rationals is folded only while the result stays below this many bits.
FOLD_BITS = 20_000


def _flatten(op: str, parts: tuple[Expr, ...]) -> list[Expr]:
    return [inner for part in parts for inner in (part.args if part.op == op else (part,))]


def add(*terms: Expr) -> Expr:
    flat = _flatten("add", terms)
    constant = sum((term.data for term in flat if term.op == "num"), fmpq(0))
    rest = [term for term in flat if term.op != "num"]
    if constant != 0 or not rest:
        rest.append(num(constant))
    return rest[0] if len(rest) == 1 else Expr("add", tuple(rest))


def mul(*factors: Expr) -> Expr:
    constant, rest = fmpq(1), []
    for factor in _flatten("mul", factors):
        if factor.op == "num":
            constant *= factor.data
        else:
            rest.append(factor)
    if constant != 1 or not rest:
        rest.insert(0, num(constant))
    return rest[0] if len(rest) == 1 else Expr("mul", tuple(rest))


def power(base: Expr, exponent: Expr) -> Expr:
    if exponent is ONE:
        return base
    if base is E:
        return apply("exp", exponent)
    if base.op == "num" and is_whole(exponent) and (base.data != 0 or exponent.data >= 0):
        count = int(exponent.data.p)
        if abs(count) * base.data.height_bits() <= FOLD_BITS:
            return num(base.data**count)
    return Expr("pow", (base, exponent))


def is_whole(expr: Expr) -> bool:
    return expr.op == "num" and bool(expr.data.q == 1)


def neg(expr: Expr) -> Expr:
    return mul(MINUS_ONE, expr)


def sub(left: Expr, right: Expr) -> Expr:
    return add(left, neg(right))


def div(top: Expr, bottom: Expr) -> Expr:
    return mul(top, power(bottom, MINUS_ONE))


def exp(expr: Expr) -> Expr:
    return apply("exp", expr)


def ln(expr: Expr) -> Expr:
    return apply("ln", expr)


def sqrt(expr: Expr) -> Expr:
    return power(expr, HALF)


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


def put(expr: Expr, name: str, value: Expr) -> Expr:
    """A core expression with `value` for the variable `name`."""
    return lower(substitute(expr, {name: value}))


NEGATIVE_INFINITY = neg(Expr("oo"))
