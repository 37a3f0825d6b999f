"""Exact questions about a value at a point: what it is as a formula, and whether it is an integer."""

from __future__ import annotations

from functools import lru_cache

from flint import fmpq

from verify.kernel.functions import numbers
from verify.kernel.functions.derivative import derivative
from verify.kernel.functions.gaussian import hermite_polynomial
from verify.kernel.functions.numbers import Unknown
from verify.kernel.functions.record import Wholeness
from verify.kernel.functions.table import function_of
from verify.kernel.point.evaluator import Evaluator
from verify.kernel.point.gaussian import gaussian_integral
from verify.kernel.proof import Rejected
from verify.kernel.term import core
from verify.kernel.term.expr import BINDERS, FORMS, INFINITY, ONE, ZERO, Expr, num, substitute, var

MAX_UNFOLDED = 256
MAX_TERMS = 2048
MAX_DERIVATIVES = 6


def exact_form(at: Evaluator, node: Expr) -> Expr:
    """A constant equal to the node's value, with all that the numbers have settled put in."""
    done: dict[Expr, Expr] = {}

    def visit(node: Expr) -> Expr:
        if node not in done:
            at.session.spend(5)
            value = at.value(node)
            done[node] = num(value) if isinstance(value, fmpq) else build(node)
        return done[node]

    def build(node: Expr) -> Expr:
        op, args = node.op, node.args
        if op == "var":
            return exact_form(at.constants, at.closed(node))
        if op in BINDERS:
            return _unfolded(at, node)
        if op == "if":
            return visit(args[2] if at.holds(args[0], node.data, args[1]) else args[3])
        if op not in FORMS and (pieces := function_of(node).pieces) is not None:
            left, right, above, below = pieces(*args)
            if (side := numbers.sign(at.difference(left, right))) is not None:
                return visit(above if side >= 0 else below)
        if op == "He" and (degree := at.integer(args[0], "a Hermite index")) <= MAX_UNFOLDED:
            return core.polynomial_at(hermite_polynomial(degree).coeffs(), visit(args[1]))
        return core.rebuilt(node, tuple(map(visit, args)))

    return visit(node)


def _unfolded(at: Evaluator, node: Expr) -> Expr:
    """A short sum term by term, an integral in closed form, a derivative (already seen to exist) as a formula."""
    body, name = node.args[0], node.data.name
    if node.op in ("sum", "product") and not core.is_endless(node):
        parts = [exact_form(at.bind({name: fmpq(i)}), body) for i in at.indices(node)[: MAX_TERMS + 1]]
        if len(parts) <= MAX_TERMS and sum(part.op != "num" for part in parts) <= MAX_UNFOLDED:
            return core.add(*parts) if node.op == "sum" else core.mul(*parts)
    if node.op == "sum" and node.args[2] is INFINITY and (exact := _geometric(at, node)) is not None:
        return exact
    if node.op == "integral" and (exact := gaussian_integral(at.constants, at.closed(node))) is not None:
        return exact_form(at.constants, exact)
    if node.op in ("derivative", "coefficient"):
        order = 1 if node.op == "derivative" else at.integer(node.args[1], "a coefficient's index")
        place = at.closed(node.args[1]) if node.op == "derivative" else ZERO
        if order <= MAX_DERIVATIVES:
            try:
                for step in range(1, order + 1):
                    body = core.div(derivative(body, name), num(step))
                return exact_form(at.bind({name: place}), body)
            except (Rejected, numbers.NoValue):
                pass  # The formula can lack a value where the derivative has one.
    return at.closed(node)


def _geometric(at: Evaluator, node: Expr) -> Expr | None:
    """If the sum S converges and each term is r times the one before, then (1 - r) S is the first term."""
    if node.args[1] is core.NEGATIVE_INFINITY or node.data.kind != "integer":
        return None
    series, first = at.closed(node), at.integer(node.args[1], "a sum's limit")
    body, name = series.args[0], series.data.name
    head, second = (core.put(body, name, num(first + i)) for i in (0, 1))
    ratio = core.div(second, head)
    try:
        exact = exact_form(at.constants, core.div(head, core.sub(ONE, ratio)))
    except (numbers.NoValue, Unknown):
        return None
    following = core.put(body, name, core.add(var(name), ONE))
    return exact if at.session.simplify(core.sub(following, core.mul(ratio, body))) is ZERO else None


def is_identity(at: Evaluator, difference: Expr, by_signs: bool) -> bool:
    """Whether a difference, which has a value at the point, is 0 as a formula. The answer serves many points.

    Laws of powers and logarithms need signs. So with `by_signs`, a variable above 1 is written as exp(exp(t)), and one
    between 0 and 1 as exp(-exp(t)): some real t gives its value.
    """
    if at.session.simplify(difference) is ZERO:
        return True
    if not by_signs:
        return False
    shapes = []
    for name in sorted(difference.free):
        value = at.value(var(name))
        sides = numbers.sign(value), numbers.sign(numbers.minus(value, numbers.Q1))
        if sides in ((1, 1), (1, -1)):
            shapes.append((name, core.exp(core.mul(num(1 if sides[1] == 1 else -1), core.exp(var(name))))))
        elif 0 in sides:
            shapes.append((name, ZERO if sides[0] == 0 else ONE))
    return at.session.simplify(_reshaped(difference, tuple(shapes))) is ZERO


@lru_cache(maxsize=1 << 10)
def _reshaped(expr: Expr, shapes: tuple[tuple[str, Expr], ...]) -> Expr:
    return core.folded(substitute(expr, dict(shapes)))


def wholeness(at: Evaluator, node: Expr) -> Wholeness:
    value = at.value(node)
    if isinstance(value, fmpq):
        return _of_rational(value)
    rest = numbers.ball(numbers.minus(value, fmpq(value.offset.floor())) if isinstance(value, numbers.Near) else value)
    if rest.is_finite() and not rest.contains_integer():
        return "fraction"
    exact = exact_form(at, node)
    found = _by_shape(at.constants, exact)
    if found is None and at.algebra:
        simple = at.session.simplify(exact)
        found = _of_rational(simple.data) if simple.op == "num" else _by_shape(at.constants, simple)
    if found is None:
        raise Unknown("it is not known whether a value is an integer")
    return found


def _of_rational(value: fmpq) -> Wholeness:
    return "fraction" if value.q != 1 else "odd" if value.p % 2 else "even"


def _by_shape(at: Evaluator, node: Expr) -> Wholeness | None:
    """For a constant too large to write out, such as 2*floor(exp(10^6)) + 1. Never "fraction"."""
    if node.op == "num":
        return _of_rational(node.data) if core.is_whole(node) else None
    if node.op == "floor":
        return "integer"
    if node.op not in ("add", "mul", "pow", "gamma", "binomial"):
        return None
    parts = [_by_shape(at, argument) for argument in node.args]
    if None in parts:
        return None
    if node.op == "add":
        return "integer" if "integer" in parts else "odd" if parts.count("odd") % 2 else "even"
    if node.op == "mul":
        return "even" if "even" in parts else "integer" if "integer" in parts else "odd"
    if node.op == "pow":
        return parts[0] if at.sign(node.args[1]) > 0 else None
    return "even" if node.op == "gamma" and numbers.ball(at.value(node.args[0])) > 2 else "integer"
