"""A function of one variable, prepared for integration or summation: where it has a value, and where it is analytic."""

from __future__ import annotations

from flint import fmpq

from verify.kernel.functions import numbers
from verify.kernel.functions.derivative import derivative
from verify.kernel.functions.numbers import NoValue, OutOfReach
from verify.kernel.functions.record import DEFINED, SMOOTH
from verify.kernel.functions.table import function_of, regions
from verify.kernel.point.evaluator import Evaluator
from verify.kernel.proof import Rejected
from verify.kernel.ranges.enclose import decide, enclose
from verify.kernel.ranges.interval import Interval
from verify.kernel.ranges.slope import is_regular
from verify.kernel.term import core
from verify.kernel.term.expr import BINDERS, FORMS, PI, ZERO, Expr, apply, nodes, num, var

MAX_UNFOLDED = 256
MAX_INDEX = 2560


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
            if node not in done:
                done[node] = branch(node) if node.op == "if" else combine(node) if node.args else node
            return done[node]

        def branch(node: Expr) -> Expr | None:
            left, right, then, otherwise = node.args
            visit(left), visit(right)
            if (truth := decide(enclose(left, box, ranges), node.data, enclose(right, box, ranges))) is None:
                visit(then), visit(otherwise)
            return None if truth is None else visit(then if truth else otherwise)

        def combine(node: Expr) -> Expr | None:
            parts = [visit(argument) for argument in node.args]
            if node.op == "floor":
                level = enclose(node, box, ranges).small_integer(2**62)
                return None if level is None else num(level)
            if node.op not in ("add", "mul"):
                if (function := function_of(node)).pieces is not None:
                    left, right, above, below = function.pieces(*node.args)
                    a, b = enclose(left, box, ranges), enclose(right, box, ranges)
                    return visit(above) if a.lo >= b.hi else visit(below) if a.hi <= b.lo else None
                sizes = (node.args[place] for place in function.sizes)
                if function.continuation is None or not all(n.op == "num" and n.data <= MAX_INDEX for n in sizes):
                    raise OutOfReach(f"no method for this {node.op} inside an integral or an infinite sum")
                if not is_regular(node, SMOOTH, self.name, box, ranges):
                    if is_regular(node, DEFINED, self.name, box, ranges):
                        return None
                    raise Doubt
            smooth = tuple(part for part in parts if part is not None)
            return Expr(node.op, smooth) if len(smooth) == len(parts) else None

        return visit(self.body)


def _smooth_where_defined(node: Expr, name: str) -> bool:
    if node.op in FORMS:
        return node.op in ("var", "add", "mul")
    return regions(node, SMOOTH, frozenset((name,))) == regions(node)
