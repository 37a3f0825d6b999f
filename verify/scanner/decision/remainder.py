"""What is left of a relation once the parts that its sides have in common are stripped."""

from __future__ import annotations

from collections import Counter
from functools import reduce
from typing import TypeVar

from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import BINDERS, ZERO, Expr, apply
from verify.scanner.pieces import factors_of, product_of

T = TypeVar("T")
_INCREASING = ("exp", "ln", "log", "sqrt", "mean", "sum", "maximum", "minimum", "div")
_REVERSED = str.maketrans("<>", "><")


def _terms(side: Expr, is_added: bool = True) -> list[tuple[bool, Expr]]:
    if side.op not in ("add", "sub", "neg"):
        return [(is_added, side)]
    first = _terms(side.args[0], is_added) if side.op != "neg" else []
    return first + _terms(side.args[-1], is_added == (side.op == "add"))


def _total(terms: list[tuple[bool, Expr]]) -> Expr:
    (is_added, first), *rest = terms or [(True, ZERO)]
    start = first if is_added else apply("neg", first)
    return reduce(lambda total, term: apply("add" if term[0] else "sub", total, term[1]), rest, start)


def _without(parts: list[T], others: list[T]) -> list[T]:
    return list((Counter(parts) - Counter(others)).elements())


def remainder(relation: Relation) -> Relation:
    """A hint to the reader, which takes common factors to be positive. Nothing is proved from it."""
    left, symbol, right = relation
    if left is right:
        return relation
    a, b = _terms(left), _terms(right)
    if {*a} & {*b}:
        return remainder(Relation(_total(_without(a, b)), symbol, _total(_without(b, a))))
    u, v = factors_of(left), factors_of(right)
    if {*u} & {*v}:
        return remainder(Relation(product_of(_without(u, v)), symbol, product_of(_without(v, u))))
    if left.op == right.op and left.args[1:] == right.args[1:] and (left.op not in BINDERS or left.data == right.data):
        if left.op == "neg":
            return remainder(Relation(left.args[0], symbol.translate(_REVERSED), right.args[0]))
        if left.op in _INCREASING or (left.op == "pow" and left.args[1].op == "num"):
            return remainder(Relation(left.args[0], symbol, right.args[0]))
    return relation
