"""Sums, products, integrals and Taylor coefficients at a point."""

from __future__ import annotations

from collections.abc import Callable

from flint import arb, fmpq

from verify.kernel.functions import numbers
from verify.kernel.functions.numbers import Q0, Q1, NoValue, Number, OutOfReach
from verify.kernel.point.evaluator import Evaluator
from verify.kernel.point.gaussian import gaussian_integral
from verify.kernel.point.integrand import Integrand
from verify.kernel.point.quadrature import integral
from verify.kernel.point.series import coefficient
from verify.kernel.point.tails import cut_tail
from verify.kernel.term import core
from verify.kernel.term.core import body_at
from verify.kernel.term.expr import INFINITY, TWO, Expr, apply, num, var


def _terms(at: Evaluator, op: str, body: Expr, name: str, steps: range) -> Number:
    at.spend(2 * max(0, (steps.stop - steps.start) // steps.step))
    result: Number = Q0 if op == "sum" else Q1
    for i in steps:
        at.spend(1)
        term = at.bind({name: fmpq(i)}).value(body)
        result = numbers.total((result, term)) if op == "sum" else numbers.times(result, term)
    return result


def _sum_or_product(at: Evaluator, node: Expr) -> Number:
    if node.op == "product" or (node.args[1] is not core.NEGATIVE_INFINITY and node.args[2] is not INFINITY):
        return _terms(at, node.op, node.args[0], node.data.name, at.indices(node))
    if node.free:
        return at.constants.value(at.closed(node))
    (body, lower, upper), (name, kind) = node.args, node.data
    if lower is upper:
        raise OutOfReach("a sum's limits are both infinite")
    if lower is not core.NEGATIVE_INFINITY:
        return _series(at, body, name, kind, at.integer(lower, "a sum's limit"))
    last = -1 if upper is INFINITY else at.integer(upper, "a sum's limit")
    left = _series(at, core.put(body, name, core.neg(var(name))), name, kind, -last)
    return numbers.total((left, _series(at, body, name, kind, 0))) if upper is INFINITY else left


def _series(at: Evaluator, body: Expr, name: str, kind: str, first: int) -> Number:
    """The sum from `first` to infinity."""
    if kind != "integer":
        offset = int(kind == "odd")
        body, first = core.put(body, name, core.add(core.mul(TWO, var(name)), num(offset))), (first - offset + 1) // 2
    at.bind({name: fmpq(first)}).value(body)
    cut, tail = cut_tail(Integrand(at, body, name, on_integers=True), arb(first), 8 * at.bits)
    head = _terms(at, "sum", body, name, range(first, int(cut.fmpz()) + 1))
    return head if tail.is_point() and tail.lo.is_zero() else numbers.total((head, tail.ball()))


def _maximum(at: Evaluator, node: Expr) -> Number:
    if not (indices := at.indices(node)):
        raise NoValue("a maximum has no term")
    at.spend(8 * (indices.stop - indices.start))
    terms = [body_at(node, num(i)) for i in indices]
    while terms[1:]:
        terms = [apply("max", *terms[i : i + 2]) if terms[i + 1 :] else terms[i] for i in range(0, len(terms), 2)]
    return at.value(terms[0])


def _integral(at: Evaluator, node: Expr) -> Number:
    if node.free:  # As a constant it is remembered from point to point.
        return at.constants.value(at.closed(node))
    if (exact := gaussian_integral(at, node)) is not None:
        return at.value(exact)
    return integral(at, node.args[0], node.data.name, node.args[1], node.args[2])


def _derivative(at: Evaluator, node: Expr) -> Number:
    at.value(node.args[1])
    return coefficient(at, node.args[0], node.data.name, at.closed(node.args[1]), 1)


def _coefficient(at: Evaluator, node: Expr) -> Number:
    if at.sign(node.args[1]) < 0:
        raise NoValue("a Taylor coefficient's index is negative")
    return coefficient(at, node.args[0], node.data.name, Q0, at.integer(node.args[1], "a Taylor coefficient's index"))


BINDER_VALUES: dict[str, Callable[[Evaluator, Expr], Number]] = {
    "sum": _sum_or_product,
    "product": _sum_or_product,
    "maximum": _maximum,
    "integral": _integral,
    "derivative": _derivative,
    "coefficient": _coefficient,
}
