"""Symbolic derivatives of core expressions. A result has a value, and is right, wherever `domain` finds it smooth."""

from __future__ import annotations

from functools import lru_cache

from verify.kernel.functions.table import function_of
from verify.kernel.proof import Rejected
from verify.kernel.term.core import add, body_at, is_endless, ln, mul, put
from verify.kernel.term.expr import FORMS, MINUS_ONE, ONE, ZERO, Expr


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
    if op == "pow" and not fixed[1]:
        return _product(expr, derivative(mul(args[1], ln(args[0])), name))
    if op not in FORMS and (slopes := function_of(expr).slopes) is not None:
        terms = [(slope, argument) for slope, argument in zip(slopes(expr, *args), args) if name in argument.free]
        known = [_product(slope, derivative(argument, name)) for slope, argument in terms if slope is not None]
        if len(known) == len(terms):
            return add(*known)
    if op == "if" and all(fixed[:2]):
        return Expr("if", (*args[:2], derivative(args[2], name), derivative(args[3], name)), expr.data)
    if op == "sum" and all(fixed[1:]) and not is_endless(expr):
        return Expr("sum", (derivative(args[0], name), *args[1:]), expr.data)
    if op == "integral" and (fixed[0] or name == expr.data.name):
        ends = zip(args[1:], (MINUS_ONE, ONE))
        return add(*(_product(sign, body_at(expr, end), derivative(end, name)) for end, sign in ends))
    if op == "derivative":
        return derivative(put(derivative(args[0], expr.data.name), expr.data.name, args[1]), name)
    raise Rejected(f"no formula for the derivative of {op} in {name}")
