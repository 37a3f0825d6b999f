"""What is left of a relation once the parts that its sides have in common are stripped."""

from __future__ import annotations

from functools import reduce

from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import BINDERS, ONE, ZERO, Expr, apply

_INCREASING = ("exp", "ln", "log", "sqrt", "mean", "sum", "maximum", "minimum", "div")
_REVERSED = str.maketrans("<>", "><")


def terms_of(side: Expr, is_added: bool = True) -> list[tuple[bool, Expr]]:
    if side.op not in ("add", "sub", "neg"):
        return [(is_added, side)]
    first = terms_of(side.args[0], is_added) if side.op != "neg" else []
    return first + terms_of(side.args[-1], is_added == (side.op == "add"))


def _factors(side: Expr) -> list[tuple[bool, Expr]]:
    return [each for part in side.args for each in _factors(part)] if side.op == "mul" else [(True, side)]


def _total(terms: list[tuple[bool, Expr]]) -> Expr:
    (is_added, first), *rest = terms or [(True, ZERO)]
    start = first if is_added else apply("neg", first)
    return reduce(lambda total, term: apply("add" if term[0] else "sub", total, term[1]), rest, start)


def _product(factors: list[tuple[bool, Expr]]) -> Expr:
    return reduce(lambda a, b: apply("mul", a, b), [factor for _, factor in factors] or [ONE])


def remainder(relation: Relation) -> Relation:
    """A hint to the reader, which takes common factors to be positive. Nothing is proved from it."""
    left, symbol, right = relation
    if left is right:
        return relation
    for parts, joined in ((terms_of, _total), (_factors, _product)):
        first, second = parts(left), parts(right)
        count = len(first)
        for part in list(first):
            if part in second:
                first.remove(part)
                second.remove(part)
        if len(first) < count:
            return remainder(Relation(joined(first), symbol, joined(second)))
    if left.op == right.op and left.args[1:] == right.args[1:] and (left.op not in BINDERS or left.data == right.data):
        if left.op == "neg":
            return remainder(Relation(left.args[0], symbol.translate(_REVERSED), right.args[0]))
        if left.op in _INCREASING or (left.op == "pow" and left.args[1].op == "num"):
            return remainder(Relation(left.args[0], symbol, right.args[0]))
    return relation
