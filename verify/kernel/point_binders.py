"""Sums, products, integrals and Taylor coefficients at a point."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq

from . import point_numbers as numbers
from .core import NEGATIVE_INFINITY
from .expr import INFINITY, Expr
from .point_numbers import Q0, Q1, Number, OutOfReach

if TYPE_CHECKING:
    from .point_evaluator import Evaluator
    from .point_functions import Rule


def indices(at: Evaluator, node: Expr) -> range:
    """The values of a finite sum's or product's index."""
    first, last = (at.integer(limit, f"a {node.op}'s limit") for limit in node.args[1:])
    if node.data.kind == "integer":
        return range(first, last + 1)
    return range(first + (first + (node.data.kind == "odd")) % 2, last + 1, 2)


def _accumulate(at: Evaluator, node: Expr) -> Number:
    if INFINITY in node.args[1:] or NEGATIVE_INFINITY in node.args[1:]:
        raise OutOfReach("an infinite range")
    steps = indices(at, node)
    at.spend(2 * max(0, (steps.stop - steps.start) // steps.step))
    result: Number = Q0 if node.op == "sum" else Q1
    for i in steps:
        at.spend(1)
        term = at.bind({node.data.name: fmpq(i)}).value(node.args[0])
        result = numbers.total((result, term)) if node.op == "sum" else numbers.times(result, term)
    return result


def _later(at: Evaluator, node: Expr) -> Number:
    raise OutOfReach(f"no method for this {node.op}")


BINDER_VALUES: dict[str, Rule] = {
    "sum": _accumulate,
    "product": _accumulate,
    "integral": _later,
    "derivative": _later,
    "coefficient": _later,
}
