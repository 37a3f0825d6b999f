"""Rewrites a core tree as a person would write it, with the same values on the same domain.

A tree that the parser could have made is left as it is, so that it prints as it was typed.
"""

from __future__ import annotations

from functools import lru_cache, partial, reduce

from flint import fmpq, fmpz

from verify.kernel.term.expr import HALF, ONE, Expr, apply, nodes, num


def decimal_places(value: fmpq) -> int | None:
    """How many places the exact decimal has, or None if it never ends."""
    denominator = int(value.q)
    twos = (denominator & -denominator).bit_length() - 1
    odd = denominator >> twos
    # 5^n has between 2.32 n and 2.33 n + 1 bits, which leaves two candidates for n.
    guess = (odd.bit_length() - 1) * 1_000_000_000 // 2_321_928_095
    return next((max(twos, fives) for fives in (guess, guess + 1) if fmpz(5) ** fives == odd), None)


def decimal_parts(value: fmpq) -> tuple[str, int]:
    """A non-negative terminating decimal as a mantissa and a power of ten, which is 0 unless the number is tiny."""
    if value.q == 1 or not (places := decimal_places(value)):
        return str(value.p), 0
    digits = str((value * fmpz(10) ** places).p)
    if places - len(digits) > 5:
        return f"{digits[0]}.{digits[1:]}".rstrip("."), len(digits) - 1 - places
    digits = digits.rjust(places + 1, "0")
    return f"{digits[:-places]}.{digits[-places:]}", 0


def _is_core_only(node: Expr) -> bool:
    if node.op == "num":
        return bool(node.data < 0) or (node.data.q != 1 and decimal_places(node.data) is None)
    return node.op in ("add", "mul") and len(node.args) > 2


@lru_cache(maxsize=1 << 12)
def surface(expr: Expr, fractions: bool = False) -> Expr:
    """With `fractions`, even a terminating decimal becomes a quotient of integers."""
    order = list(nodes(expr))
    if not fractions and not any(map(_is_core_only, order)):
        return expr
    done: dict[Expr, Expr] = {}
    for node in order:
        if node.op == "add":
            done[node] = reduce(_plus, [done[term] for term in node.args])
        elif node.op in ("num", "mul") or _is_reciprocal(node):
            done[node] = _quotient(node.args if node.op == "mul" else (node,), done)
        elif node.op == "pow" and node.args[1] is HALF:
            done[node] = apply("sqrt", done[node.args[0]])
        else:
            done[node] = Expr(node.op, tuple(done[argument] for argument in node.args), node.data)
    return done[expr]


def _is_reciprocal(node: Expr) -> bool:
    return node.op == "pow" and node.args[1].op == "num" and bool(node.args[1].data < 0)


def _without_minus(expr: Expr) -> Expr | None:
    if expr.op == "neg":
        return expr.args[0]
    if expr.op in ("mul", "div") and (first := _without_minus(expr.args[0])) is not None:
        return apply(expr.op, first, expr.args[1])
    return None


def _plus(total: Expr, term: Expr) -> Expr:
    size = _without_minus(term)
    return apply("add", total, term) if size is None else apply("sub", total, size)


def _quotient(factors: tuple[Expr, ...], done: dict[Expr, Expr]) -> Expr:
    constant = fmpq(1)
    top, bottom = [], []
    for factor in factors:
        if factor.op == "num":
            constant *= factor.data
        elif _is_reciprocal(factor):
            base, exponent = done[factor.args[0]], num(-factor.args[1].data)
            power = apply("sqrt", base) if exponent is HALF else apply("pow", base, _quotient((exponent,), done))
            bottom.append(base if exponent is ONE else power)
        else:
            top.append(done[factor])
    if abs(constant.p) != 1 or not top:
        top.insert(0, num(abs(constant.p)))
    if constant.q != 1:
        bottom.insert(0, num(constant.q))
    if constant < 0:
        top[0] = apply("neg", top[0])
    products = [reduce(partial(apply, "mul"), side) for side in (top, bottom) if side]
    return apply("div", *products) if bottom else products[0]
