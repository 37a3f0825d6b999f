"""A function of one variable, prepared for integration or summation: where it has a value, and where it is analytic."""

from __future__ import annotations

from typing import TYPE_CHECKING

from flint import fmpq

from verify.kernel.functions.derivative import derivative
from verify.kernel.point import numbers
from verify.kernel.point.numbers import NoValue, OutOfReach
from verify.kernel.proof import Rejected
from verify.kernel.ranges.enclose import decide, enclose
from verify.kernel.ranges.interval import Interval
from verify.kernel.term import core
from verify.kernel.term.expr import BINDERS, PI, ZERO, Expr, apply, nodes, num, var

if TYPE_CHECKING:
    from verify.kernel.point.evaluator import Evaluator

MAX_UNFOLDED = 256
_ANALYTIC = frozenset(("add", "mul", "exp", "sin", "cos", "atan", "erf", "erfc"))
_ANALYTIC_IF_POSITIVE = frozenset(("ln", "gamma", "loggamma"))


class Doubt(Exception):
    """The function may lack a value somewhere on the piece."""


class Integrand:
    """`body` is the function with each irrational constant replaced by a name, which `constants` encloses.

    With `on_integers` it agrees with the given function at integers only.
    """

    def __init__(self, at: Evaluator, body: Expr, name: str, on_integers: bool = False) -> None:
        self.at, self.name, self.on_integers = at, name, on_integers
        self.constants: dict[str, Interval] = {}
        self._frozen: dict[Expr, Expr] = {}
        try:
            self.body = self._freeze(body)
        except NoValue as error:  # It may lie in a branch that is never taken.
            raise OutOfReach(f"a part of the integrand or summand has no value: {error.reason}") from None
        self.size = sum(1 for _ in nodes(self.body))

    def box(self, piece: Interval) -> dict[str, Interval]:
        return {**self.constants, self.name: piece}

    def _freeze(self, node: Expr) -> Expr:
        if node not in self._frozen:
            self.at.spend(3)
            self._frozen[node] = self._rebuild(node) if node.free else self._constant(node)
        return self._frozen[node]

    def _constant(self, node: Expr) -> Expr:
        value = self.at.value(node)
        if isinstance(value, fmpq):
            return num(value)
        label = f"{self.name}#{len(self.constants)}"
        self.constants[label] = numbers.interval(value)
        return var(label)

    def _rebuild(self, node: Expr) -> Expr:
        op, args = node.op, node.args
        if op in BINDERS:
            return self._freeze(self._unfold(node))
        if op == "if" and not args[0].free | args[1].free:
            return self._freeze(args[2] if self.at.holds(args[0], node.data, args[1]) else args[3])
        parts = tuple(map(self._freeze, args))
        if op == "binomial" and core.is_whole(parts[1]) and 0 < parts[1].data <= MAX_UNFOLDED:
            steps = range(int(parts[1].data.p))
            return core.mul(*[core.div(core.sub(parts[0], num(i)), num(i + 1)) for i in steps])
        if op == "pow" and self._alternates(args[0], parts[1]):
            size = core.power(self._freeze(core.neg(args[0])), parts[1])
            return core.mul(apply("cos", core.mul(self._freeze(PI), parts[1])), size)
        return Expr(op, parts, node.data)

    def _alternates(self, base: Expr, exponent: Expr) -> bool:
        """A negative constant, to a polynomial in the index with integer coefficients."""
        whole = all(n.op in ("add", "mul") or core.is_whole(n) or n is var(self.name) for n in nodes(exponent))
        return self.on_integers and whole and not base.free and self.at.sign(base) < 0

    def _unfold(self, node: Expr) -> Expr:
        body, name = node.args[0], node.data.name
        if node.op in ("sum", "product") and not node.args[1].free | node.args[2].free:
            steps = self.at.indices(node)
            if not steps[MAX_UNFOLDED:]:
                return (core.add if node.op == "sum" else core.mul)(*[core.put(body, name, num(i)) for i in steps])
        if node.op == "derivative":
            body = self._unfold(body) if body.op == "derivative" else body
            if all(name not in part.free or _smooth_where_defined(part, name) for part in nodes(body)):
                try:
                    # The zero term keeps the domains of the body and of the place.
                    slope = core.add(derivative(body, name), core.mul(ZERO, body, var(name)))
                    return core.put(slope, name, node.args[1])
                except Rejected:
                    pass
        raise OutOfReach(f"no method for this {node.op} inside an integral or an infinite sum")

    def formula(self, piece: Interval) -> Expr | None:
        """An expression that is analytic on the piece and equals the function there. Raises Doubt.

        None says that the function has a value on the whole piece, but may jump or have a corner.
        """
        self.at.spend(6 * self.size)
        box, ranges = self.box(piece), dict[Expr, Interval]()
        done: dict[Expr, Expr | None] = {}

        def visit(node: Expr) -> Expr | None:
            if not node.args:
                return node
            if node not in done:
                spans = [enclose(argument, box, ranges) for argument in node.args]
                if node.op == "if":
                    visit(node.args[0]), visit(node.args[1])
                    truth = decide(spans[0], node.data, spans[1])
                    if truth is None:
                        visit(node.args[2]), visit(node.args[3])
                    done[node] = None if truth is None else visit(node.args[2 if truth else 3])
                else:
                    done[node] = _branch(node, [visit(argument) for argument in node.args], spans)
            return done[node]

        return visit(self.body)


def _smooth_where_defined(node: Expr, name: str) -> bool:
    if node.op == "pow":
        return core.is_whole(node.args[1]) or (node.args[0].op == "num" and node.args[0].data > 0)
    if node.op == "He":
        return name not in node.args[0].free
    return node.op in _ANALYTIC or node.op in ("var", "ln")


def _branch(node: Expr, parts: list[Expr | None], spans: list[Interval]) -> Expr | None:
    """One node of `formula`, given its arguments' formulas and ranges."""
    op, first = node.op, spans[0]
    if op == "abs":
        return parts[0] if parts[0] is None or first.lo >= 0 else core.neg(parts[0]) if first.hi <= 0 else None
    if op in ("min", "max"):
        order = 0 if first.hi <= spans[1].lo else 1 if spans[1].hi <= first.lo else None
        return None if order is None else parts[order if op == "min" else 1 - order]
    if op == "floor":
        level = enclose(apply("floor", var("x")), {"x": first}).small_integer(2**62)
        return None if level is None else num(level)
    if op == "pow":
        whole = core.is_whole(node.args[1])
        if not (first.lo > 0 or (whole and (node.args[1].data >= 0 or first.hi < 0))):
            if first.lo >= 0 and spans[1].lo > 0:
                return None
            raise Doubt
    elif op in _ANALYTIC_IF_POSITIVE:
        if not first.lo > 0:
            raise Doubt
    elif op == "He":
        if not (core.is_whole(node.args[0]) and 0 <= node.args[0].data <= 10 * MAX_UNFOLDED):
            raise OutOfReach("a Hermite index inside an integral or an infinite sum must be a small constant")
    elif op not in _ANALYTIC:
        raise OutOfReach(f"no method for {op} inside an integral or an infinite sum")
    smooth = tuple(part for part in parts if part is not None)
    return Expr(op, smooth) if len(smooth) == len(parts) else None
