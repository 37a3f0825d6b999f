"""Taylor coefficients at a point, where every node is smooth there.

The strict evaluator supplies each constant term and checks each domain; Arb's series supply only the higher terms.
"""

from __future__ import annotations

from functools import reduce
from operator import add, mul

from flint import arb, arb_series, ctx, fmpq

from verify.kernel.functions import numbers
from verify.kernel.functions.analytic import NotSmooth, along, coefficients, length, starting
from verify.kernel.functions.numbers import Number, OutOfReach, Unknown, ball
from verify.kernel.functions.record import SMOOTH
from verify.kernel.functions.table import function_of, regions
from verify.kernel.point.evaluator import Evaluator
from verify.kernel.ranges.series import compose
from verify.kernel.term.expr import FORMS, TWO, Expr

MAX_LENGTH = 20_000


def coefficient(at: Evaluator, body: Expr, name: str, place: Expr | fmpq, order: int) -> Number:
    """The Taylor coefficient of `body`, as a function of `name`, about the constant `place`."""
    inner = at.bind({name: place})
    value = inner.value(body)
    if order == 0:
        return value
    if order >= MAX_LENGTH:
        raise OutOfReach("a Taylor coefficient's index is too large")
    return _coefficients(inner, body, name, order + 1)[order]


def _coefficients(at: Evaluator, body: Expr, name: str, count: int) -> list[arb]:
    try:
        with length(count):
            return coefficients(_Expansion(at, name).of(body))
    except NotSmooth as error:  # The point is smooth, but a ball about it may not be.
        raise Unknown(str(error)) from None


class _Expansion:
    def __init__(self, at: Evaluator, name: str) -> None:
        self.at, self.name = at, name
        self.known: dict[Expr, arb_series] = {}

    def of(self, node: Expr) -> arb_series:
        if node not in self.known:
            value = ball(self.at.value(node))
            if not value.is_finite():
                raise Unknown("a Taylor series needs more precision")
            if self.name in node.free:
                self.at.spend(3 + ctx.cap // 8)
            self.known[node] = starting(value, self._expand(node)) if self.name in node.free else arb_series([value])
        return self.known[node]

    def _expand(self, node: Expr) -> arb_series:
        """Right in all but the constant term."""
        at, op, args = self.at, node.op, node.args
        if op == "var":
            return arb_series([0, 1])
        if op in ("add", "mul"):
            return compose(node, list(map(self.of, args)))
        if op in ("sum", "product") and not any(self.name in limit.free for limit in args[1:]):
            parts = (_Expansion(at.bind({node.data.name: fmpq(i)}), self.name).of(args[0]) for i in at.indices(node))
            return reduce(add if op == "sum" else mul, parts, arb_series([int(op == "product")]))
        if op == "if":
            if self.name in args[0].free | args[1].free:
                self.of(args[0]), self.of(args[1])
                _require_smooth(at.sign(args[0], args[1]) != 0)
            return self.of(args[2] if at.holds(args[0], node.data, args[1]) else args[3])
        if op == "derivative" and self.name not in args[0].free - {node.data.name}:
            terms = _coefficients(at.bind({node.data.name: at.closed(args[1])}), args[0], node.data.name, ctx.cap + 1)
            at.spend(ctx.cap * (1 + ctx.cap // 8))
            return along([m * term for m, term in enumerate(terms)][1:], self.of(args[1]))
        if op in FORMS:
            raise OutOfReach(f"no Taylor series is known for this {op}")
        return self._of_function(node)

    def _of_function(self, node: Expr) -> arb_series:
        # Even an argument that a piece leaves out must be smooth, or it could jump past the other, or lose its value.
        at, function, args = self.at, function_of(node), list(map(self.of, node.args))
        if node.op == "floor":
            _require_smooth(at.kind(node.args[0]) == "fraction")
            return arb_series([])
        smooth = regions(node, SMOOTH, frozenset((self.name,)))
        _require_smooth(any(all(map(at.meets, region.conditions)) for region in smooth))
        if function.pieces is not None:
            left, right, above, below = function.pieces(*node.args)
            return self.of(above if at.sign(left, right) > 0 else below)
        at.spend(ctx.cap * (2 + ctx.cap // 64) * (ctx.cap if function.cost >= 20 else 1))
        at.spend(sum(ctx.cap * at.integer(node.args[place], "an index") // 4 for place in function.sizes))
        if node.op == "pow" and node.args[1] is not TWO and numbers.sign(base := at.value(node.args[0])):
            # Taken from the value, so that (1 + x/k)^k loses nothing however large k is.
            head = ball(numbers.ln(base)) if self.name in node.args[1].free else arb(0)
            logarithm = starting(arb(1), args[0] * (1 / ball(base))).log() + head
            return starting(arb(0), args[1] * logarithm).exp() * ball(at.value(node))
        return compose(node, args)


def _require_smooth(is_smooth: bool) -> None:
    if not is_smooth:
        raise OutOfReach("a derivative is taken where the formula is not known to be smooth")
