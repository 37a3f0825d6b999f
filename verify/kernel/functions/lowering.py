"""From the language that claims are written in to the core language, which has fewer functions."""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

from verify.kernel.functions.coordinates import MEANINGS, lower_symbol
from verify.kernel.functions.table import FUNCTIONS, function_of
from verify.kernel.term.core import add, div, exp, folded, ln, mul, neg, power, rebuilt, sqrt, sub
from verify.kernel.term.expr import FORMS, HALF, ONE, PI, SCALAR_FORMS, TWO, ZERO, Expr, apply, num, substitute
from verify.kernel.term.sorts import is_scalar, unfolded


def _sinh(x: Expr) -> Expr:
    return mul(HALF, sub(exp(x), exp(neg(x))))


def _cosh(x: Expr) -> Expr:
    return mul(HALF, add(exp(x), exp(neg(x))))


def _tanh(x: Expr) -> Expr:
    return sub(ONE, div(TWO, add(exp(mul(TWO, x)), ONE)))


# A function that a formula defines, with the same values on the same domain, needs no other record.
ABBREVIATIONS: dict[str, Callable[..., Expr]] = {
    "neg": neg,
    "sub": sub,
    "div": div,
    "sqrt": sqrt,
    "root": lambda x, n: power(x, div(ONE, n)),
    "log": lambda x, base: div(ln(x), ln(base)),
    "log2": lambda x: div(ln(x), ln(TWO)),
    "log10": lambda x: div(ln(x), ln(num(10))),
    "xlogy": lambda x, y: Expr("if", (x, ZERO, ZERO if y is x else mul(ZERO, y), mul(x, ln(y))), "="),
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
    "acosh": lambda x: ln(add(x, mul(sqrt(sub(x, ONE)), sqrt(add(x, ONE))))),
    "atanh": lambda x: mul(HALF, sub(ln(add(x, ONE)), ln(sub(ONE, x)))),
}
# Each operator's number of arguments; None is two or more. docs/language.md gives each one's meaning.
ARITY: dict[str, int | None] = {
    **SCALAR_FORMS,
    **{name: function.arity for name, function in FUNCTIONS.items()},
    **{name: formula.__code__.co_argcount for name, formula in ABBREVIATIONS.items()},
    **dict.fromkeys(("min", "max")),
}


@lru_cache(maxsize=1 << 16)
def lower(expr: Expr) -> Expr:
    """The same function in the core language. A use of a definition means its body with the arguments put in."""
    if expr.op == "call" and not is_scalar(expr.data.body):  # A mean or a norm must see what its argument depends on.
        return lower(unfolded(expr))
    op, args = expr.op, tuple(map(lower, expr.args))
    if op == "call":
        return lower(substitute(lower(expr.data.body), dict(zip(expr.data.parameters, args))))
    if op in ABBREVIATIONS and len(args) == ARITY[op]:
        return ABBREVIATIONS[op](*args)
    if op in ("min", "max") and len(args) > 2:
        return apply(op, args[0], lower(Expr(op, args[1:])))
    if op in MEANINGS:
        return folded(MEANINGS[op](*args))
    if op == "symbol":
        return lower_symbol(expr.data, args)
    if op == "minimum":
        return neg(Expr("maximum", (neg(args[0]), *args[1:]), expr.data))
    if op not in FORMS:
        function_of(expr)
    return rebuilt(expr, args)
