"""Builders for the core language, which has num, var, oo, add, mul, if, the binders, and the table's functions.

They fold rational arithmetic, and never drop a subtree that might lack a value.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import lru_cache

from flint import fmpq, fmpz

from verify.kernel.term.expr import HALF, INFINITY, MINUS_ONE, ONE, ZERO, E, Expr, apply, num, substitute

# A power of rationals is folded only while the result stays below this many bits.
FOLD_BITS = 20_000


def _gathered(op: str, parts: tuple[Expr, ...], neutral: Expr) -> tuple[Expr, list[Expr]]:
    """The sum, or the product, of the rationals among the operands; and the other operands."""
    rational, rest = neutral, []
    for part in parts:
        for operand in part.args if part.op == op else (part,):
            if operand.op != "num":
                rest.append(operand)
            elif rational is neutral:
                rational = operand
            else:
                rational = num(rational.data + operand.data if op == "add" else rational.data * operand.data)
    return rational, rest


def add(*terms: Expr) -> Expr:
    constant, rest = _gathered("add", terms, ZERO)
    if constant is not ZERO or not rest:
        rest.append(constant)
    return rest[0] if len(rest) == 1 else Expr("add", tuple(rest))


def mul(*factors: Expr) -> Expr:
    constant, rest = _gathered("mul", factors, ONE)
    if constant is not ONE or not rest:
        rest.insert(0, constant)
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


_ARITHMETIC: dict[str, Callable[..., Expr]] = {"add": add, "mul": mul, "pow": power}


def rebuilt(node: Expr, args: tuple[Expr, ...]) -> Expr:
    """The node with other arguments."""
    return _ARITHMETIC[node.op](*args) if node.op in _ARITHMETIC else Expr(node.op, args, node.data)


@lru_cache(maxsize=1 << 16)
def folded(expr: Expr) -> Expr:
    return rebuilt(expr, tuple(map(folded, expr.args)))


def put(expr: Expr, name: str, value: Expr) -> Expr:
    """A core expression with the core expression `value` for the variable `name`."""
    return folded(substitute(expr, {name: value}))


def body_at(binder: Expr, value: Expr) -> Expr:
    """The body of a sum, an integral or the like, with `value` for the variable that it binds."""
    return put(binder.args[0], binder.data.name, value)


def polynomial_at(coefficients: Iterable[fmpz | fmpq], x: Expr) -> Expr:
    return add(*(mul(num(c), power(x, num(n))) for n, c in enumerate(coefficients) if c))


def is_endless(binder: Expr) -> bool:
    return any(limit in ENDLESS for limit in binder.args[1:])


NEGATIVE_INFINITY = neg(INFINITY)
ENDLESS = (NEGATIVE_INFINITY, INFINITY)
