"""Strict evaluation of a core expression at one point and one precision.

`value` returns only if the expression has a value there. Ties are handed to exact algebra.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

from flint import arb, ctx, fmpq

from verify.kernel.algebra.normal import simplify
from verify.kernel.functions.lowering import lower
from verify.kernel.point import algebra as point_algebra
from verify.kernel.point import numbers
from verify.kernel.point.binders import BINDER_VALUES
from verify.kernel.point.functions import FUNCTION_VALUES
from verify.kernel.point.numbers import Number, OutOfReach, Unknown
from verify.kernel.proof import Rejected
from verify.kernel.ranges.enclose import enclose
from verify.kernel.ranges.interval import precision
from verify.kernel.term import core
from verify.kernel.term.expr import INFINITY, ZERO, Expr, num, substitute

# Below this precision a ball about 0 more often means rounding than a tie, so algebra is not yet worth its price.
ALGEBRA_BITS = 256
# One unit of work is about one node at low precision: two or three microseconds.
WORK_LIMIT = 1_500_000
ALGEBRA_PRICE = 8

_VALUES = {**FUNCTION_VALUES, **BINDER_VALUES}
_CAN_CANCEL = frozenset(("add", "sum", "sin", "cos", "ln", "He", "integral", "derivative", "coefficient"))
ACCEPTED_SIGNS = {"<": (-1,), "<=": (-1, 0), "=": (0,), ">=": (0, 1), ">": (1,)}


class Session:
    """Counts work and remembers the values of constants. Share one among many points of the same claim."""

    def __init__(self, limit: int = WORK_LIMIT) -> None:
        self.limit = limit  # for each question
        self.work = 0
        self._simplified: dict[Expr, Expr] = {}
        self.integrals: dict[Expr, Expr | None] = {}  # closed forms, which serve every precision
        self._ceiling = limit
        self._constants: dict[tuple[int, bool], Evaluator] = {}
        self._coordinates: dict[tuple[Evaluator, str, Expr], Evaluator] = {}
        self.met: set[tuple[object, ...]] = set()  # conditions that were seen to hold, each with its variables' values

    def begin_question(self) -> None:
        self._ceiling = self.work + self.limit

    def spend(self, work: int) -> None:
        """Pay for work before doing it. Work that is refused is not counted."""
        if self.work + work > self._ceiling:
            raise OutOfReach("the evaluation needs more work than is allowed")
        self.work += work

    @property
    def remaining(self) -> int:
        return self._ceiling - self.work

    def simplify(self, expr: Expr) -> Expr:
        """Equal to expr wherever that has a value. Long expansions wait until more digits have been tried."""
        if expr.args and expr not in self._simplified:
            size, terms = point_algebra.algebra_size(expr)
            if terms <= size + 2 * ctx.prec:
                self.spend(ALGEBRA_PRICE * (size + terms))
                self._simplified[expr] = _simplify(expr)
        return self._simplified.get(expr, expr)

    def constants(self, bits: int, algebra: bool) -> Evaluator:
        if (bits, algebra) not in self._constants:
            self._constants[bits, algebra] = Evaluator(self, bits, algebra, {}, None)
        return self._constants[bits, algebra]

    def evaluator(self, point: Mapping[str, Expr], bits: int) -> Evaluator:
        """One layer for each coordinate, so that points which begin alike share what depends only on that."""
        at = self.constants(bits, bits >= ALGEBRA_BITS)
        coordinates = list(point.items())
        for name, value in coordinates[:-1]:
            if (inner := self._coordinates.get((at, name, value))) is None:
                inner = self._coordinates[at, name, value] = at.bind({name: value})
            at = inner
        # No other point shares the last layer, and keeping it would only burden the garbage collector.
        return at.bind(dict(coordinates[-1:])) if coordinates else at


@lru_cache(maxsize=1 << 12)
def _simplify(expr: Expr) -> Expr:
    try:
        with precision(128):
            return simplify(expr)
    except Rejected:
        return expr


def node_price(bits: int) -> int:
    return 1 + bits // 256 + (bits // 1024) ** 2 // 2


class Evaluator:
    """Gives each name in `scope` a constant's value, and leaves the other names to `outer`.

    The caller keeps flint's precision at `bits`.
    """

    __slots__ = ("algebra", "bits", "known", "outer", "price", "scope", "session")

    def __init__(
        self, session: Session, bits: int, algebra: bool, scope: Mapping[str, Expr | fmpq], outer: Evaluator | None
    ) -> None:
        self.session, self.bits, self.algebra, self.scope, self.outer = session, bits, algebra, scope, outer
        self.price = node_price(bits)
        self.known: dict[Expr, Number] = {}

    def bind(self, scope: Mapping[str, Expr | fmpq]) -> Evaluator:
        return Evaluator(self.session, self.bits, self.algebra, scope, self)

    @property
    def constants(self) -> Evaluator:
        return self.session.constants(self.bits, self.algebra)

    def spend(self, nodes: int) -> None:
        self.session.spend(nodes * self.price)

    def value(self, node: Expr) -> Number:
        op = node.op
        if op == "num":
            rational: fmpq = node.data
            return rational
        if (result := self.known.get(node)) is not None:
            return result
        owner = self
        while owner.outer is not None and node.free.isdisjoint(owner.scope):
            owner = owner.outer
        if owner is not self:
            result = self.known[node] = owner.value(node)
            return result
        self.session.work += self.price
        if op == "var":
            given = self._given(node.data)
            result = given if isinstance(given, fmpq) else self.constants.value(given)
        else:
            result = _VALUES[op](self, node)
        self.known[node] = result
        if self.algebra and op in _CAN_CANCEL and numbers.sign(result) is None:
            result = self.known[node] = self._after_algebra(node, result)
        return result

    def _given(self, name: str) -> Expr | fmpq:
        if name in self.scope:
            given = self.scope[name]
            return given if isinstance(given, fmpq) else lower(given)
        if self.outer is None:
            raise OutOfReach(f"the point gives no value to {name}")
        return self.outer._given(name)

    def closed(self, node: Expr) -> Expr:
        """The node with the point put in."""
        values = {name: self._given(name) for name in node.free}
        return lower(substitute(node, {k: num(v) if isinstance(v, fmpq) else v for k, v in values.items()}))

    def _after_algebra(self, node: Expr, rough: Number) -> Number:
        """A better value for a node that has one, if its simplified form has."""
        simple = self.session.simplify(point_algebra.exact_form(self, node))
        try:
            better = self.session.constants(self.bits, False).value(simple)
        except (Unknown, numbers.NoValue):
            return rough
        return rough if numbers.sign(better) is None else better

    def difference(self, left: Expr, right: Expr) -> Number:
        gap = numbers.minus(self.value(left), self.value(right))
        if numbers.sign(gap) is None:
            if left is right:
                return numbers.Q0
            if self.algebra:
                return self.value(Expr("add", (left, core.neg(right))))
        return gap

    def sign(self, node: Expr, against: Expr = ZERO) -> int:
        """The sign of node - against."""
        if node is ZERO and against is not ZERO:
            return -self.sign(against)
        side = numbers.sign(self.value(node) if against is ZERO else self.difference(node, against))
        if side is None and against is ZERO:
            side = self._sign_by_shape(node)
        if side is None and self.algebra:
            side = self._sign_by_range(node, against)
        if side is None:
            raise Unknown("two values are too close to tell apart")
        return side

    def _sign_by_shape(self, node: Expr) -> int | None:
        """exp(-exp(10^6)) is below every ball's radius, but is positive all the same."""
        if node.op == "exp" or (node.op == "pow" and self.sign(node.args[0]) > 0) or node.op == "erfc":
            return 1
        if node.op == "var" and isinstance(given := self._given(node.data), Expr):
            return self.constants.sign(given)
        if node.op == "mul":
            side = 1
            for factor in node.args:
                side *= self.sign(factor)
            return side
        return None

    def _sign_by_range(self, node: Expr, against: Expr) -> int | None:
        """9^9^9^9 overflows every ball, but an interval may have one infinite end."""
        if arb.is_finite(numbers.ball(self.value(node)) - numbers.ball(self.value(against))):
            return None
        gap = enclose(self.closed(core.sub(node, against)), {})
        return 1 if gap.lo > 0 else -1 if gap.hi < 0 else None

    def holds(self, left: Expr, symbol: str, right: Expr) -> bool:
        return self.sign(left, right) in ACCEPTED_SIGNS[symbol]

    def kind(self, node: Expr) -> point_algebra.Wholeness:
        return point_algebra.wholeness(self, node)

    def integer(self, node: Expr, role: str) -> int:
        """The value of a node that must be an integer, and of a size that can be written down."""
        if (n := numbers.whole(self.value(node))) is not None:
            return n
        if self.kind(node) == "fraction":
            raise numbers.NoValue(f"{role} is not an integer")
        exact = self.session.simplify(point_algebra.exact_form(self, node))
        if core.is_whole(exact):
            return int(exact.data.p)
        raise Unknown(f"{role} is too large")

    def indices(self, node: Expr) -> range:
        """The values of a finite sum's or product's index."""
        if not {INFINITY, core.NEGATIVE_INFINITY}.isdisjoint(node.args[1:]):
            raise OutOfReach(f"no method for this infinite {node.op}")
        first, last = (self.integer(limit, f"a {node.op}'s limit") for limit in node.args[1:])
        if node.data.kind == "integer":
            return range(first, last + 1)
        return range(first + (first + (node.data.kind == "odd")) % 2, last + 1, 2)
