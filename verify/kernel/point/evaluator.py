"""Strict evaluation of a core expression at one point and one precision.

`value` returns only if the expression has a value there. Ties are handed to exact algebra.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import lru_cache, reduce
from math import prod

from flint import arb, ctx, fmpq

from verify.kernel.algebra.context import simplify
from verify.kernel.algebra.signs import OF_SYMBOL, OF_TEST, admits
from verify.kernel.functions import numbers
from verify.kernel.functions.lowering import lower
from verify.kernel.functions.numbers import NoValue, Number, OutOfReach, Unknown
from verify.kernel.functions.record import Condition, Function, Region, Wholeness
from verify.kernel.functions.table import FUNCTIONS, function_of, regions
from verify.kernel.point.pricing import ALGEBRA_PRICE, WORK_LIMIT, algebra_size, node_price
from verify.kernel.ranges.enclose import enclose
from verify.kernel.term import core
from verify.kernel.term.expr import BINDERS, ZERO, Expr, num, substitute

# Below this precision a ball about 0 more often means rounding than a tie, so algebra is not yet worth its price.
ALGEBRA_BITS = 256
_CAN_CANCEL = frozenset(("add", "sum", "sin", "cos", "ln", "He", "integral", "derivative", "coefficient"))


class Session:
    """Counts work and remembers the values of constants. Share one among many points of the same claim."""

    def __init__(self, limit: int = WORK_LIMIT) -> None:
        self.limit = limit  # for each question
        self.work = 0
        self._simplified: dict[Expr, Expr] = {}
        self.integrals: dict[Expr, Expr | None] = {}  # closed forms, which serve every precision
        self._ceiling = limit
        self.roots: dict[tuple[int, bool], Evaluator] = {}
        self.layers: dict[tuple[Evaluator, str, Expr], Evaluator] = {}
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
            size, terms = algebra_size(expr)
            if terms <= size + 2 * ctx.prec:
                self.spend(ALGEBRA_PRICE * (size + terms))
                self._simplified[expr] = simplified(expr)
        return self._simplified.get(expr, expr)


@lru_cache(maxsize=1 << 12)
def simplified(expr: Expr) -> Expr:
    with ctx.workprec(128):
        return simplify(expr)


@lru_cache(maxsize=1 << 15)
def _function_and_domain(node: Expr) -> tuple[Function, tuple[Region, ...] | None]:
    """The domain is None if the node has a value wherever its arguments have."""
    domain = regions(node)
    return function_of(node), domain if all(region.conditions for region in domain) else None


class Evaluator(ABC):
    """Gives each name in `scope` a constant's value, and leaves the other names to `outer`.

    The caller keeps flint's precision at `bits`. The abstract methods are built on this class in their own modules.
    """

    __slots__ = ("algebra", "bits", "known", "outer", "price", "scope", "session")

    def __init__(
        self, session: Session, bits: int, algebra: bool, scope: Mapping[str, Expr | fmpq], outer: Evaluator | None
    ) -> None:
        self.session, self.bits, self.algebra, self.scope, self.outer = session, bits, algebra, scope, outer
        self.price: int = node_price(bits) if outer is None else outer.price
        self.known: dict[Expr, Number] = {}

    @abstractmethod
    def of_binder(self, node: Expr) -> Number: ...

    @abstractmethod
    def exact_form(self, node: Expr) -> Expr: ...

    @abstractmethod
    def kind(self, node: Expr) -> Wholeness: ...

    @classmethod
    def root(cls, session: Session, bits: int, algebra: bool) -> Evaluator:
        if (bits, algebra) not in session.roots:
            session.roots[bits, algebra] = cls(session, bits, algebra, {}, None)
        return session.roots[bits, algebra]

    @classmethod
    def at(cls, session: Session, point: Mapping[str, Expr], bits: int) -> Evaluator:
        """One layer for each coordinate, so that points which begin alike share what depends only on that."""
        at = cls.root(session, bits, bits >= ALGEBRA_BITS)
        coordinates = list(point.items())
        for name, value in coordinates[:-1]:
            if (inner := session.layers.get((at, name, value))) is None:
                inner = session.layers[at, name, value] = at.bind({name: value})
            at = inner
        # No other point shares the last layer, and keeping it would only burden the garbage collector.
        return at.bind(dict(coordinates[-1:])) if coordinates else at

    def bind(self, scope: Mapping[str, Expr | fmpq]) -> Evaluator:
        return type(self)(self.session, self.bits, self.algebra, scope, self)

    @property
    def constants(self) -> Evaluator:
        return self.root(self.session, self.bits, self.algebra)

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
        result = self.known[node] = self._compute(node)
        if self.algebra and op in _CAN_CANCEL and numbers.sign(result) is None:
            result = self.known[node] = self._after_algebra(node, result)
        return result

    def _compute(self, node: Expr) -> Number:
        op, args = node.op, node.args
        if op == "mul":
            return reduce(numbers.times, map(self.value, args))
        if op == "add":
            return numbers.total(map(self.value, args))
        if op == "var":
            given = self._given(node.data)
            return given if isinstance(given, fmpq) else (self if given.op == "num" else self.constants).value(given)
        if op == "if":
            return self.value(args[2] if self.holds(args[0], node.data, args[1]) else args[3])
        if op == "oo":
            raise NoValue("oo is not a real number")
        return self.of_binder(node) if op in BINDERS else self._of_function(node)

    def _of_function(self, node: Expr) -> Number:
        function, domain = _function_and_domain(node)
        values = list(map(self.value, node.args))
        if domain is not None:
            self._require_one_of(domain)
        result: Number
        if function.value is not None:
            result = function.value(self, *node.args)
        else:
            result = arb.nan() if function.ball is None else function.ball(*map(numbers.ball, values))
            if not result.is_finite():  # A ball may reach past the end of the domain.
                result = function.range(*map(numbers.interval, values)).ball()
            result = numbers.Q0 if result.is_zero() else result
        if function.cost > 2 and not isinstance(result, fmpq):
            self.spend(function.cost)
        return result

    def _require_one_of(self, domain: tuple[Region, ...]) -> None:
        reason, doubt = "", None
        for region in domain:
            try:
                if not region.when or all(map(self.meets, region.when)):
                    if not region.needs or all(map(self.meets, region.needs)):
                        return
                    reason = reason or region.outside
            except Unknown as error:
                doubt = error
        raise doubt or NoValue(reason)

    def meets(self, condition: Condition) -> bool:
        expr, test = condition
        if test in OF_TEST:
            return admits(OF_TEST[test], numbers.sign(self.value(expr)) or self.sign(expr))
        return (self.kind(expr) == "fraction") == (test == "fraction")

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
        return core.folded(substitute(node, {k: num(v) if isinstance(v, fmpq) else v for k, v in values.items()}))

    def _after_algebra(self, node: Expr, rough: Number) -> Number:
        """A better value for a node that has one, if its simplified form has."""
        simple = self.session.simplify(self.exact_form(node))
        try:
            better = self.root(self.session, self.bits, False).value(simple)
        except (Unknown, NoValue):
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
        if (node.op in FUNCTIONS and function_of(node).positive) or (node.op == "pow" and self.sign(node.args[0]) > 0):
            return 1
        if node.op == "var" and isinstance(given := self._given(node.data), Expr):
            return self.constants.sign(given)
        if node.op == "mul":
            return prod(map(self.sign, node.args))
        return None

    def _sign_by_range(self, node: Expr, against: Expr) -> int | None:
        """9^9^9^9 overflows every ball, but an interval may have one infinite end."""
        if arb.is_finite(numbers.ball(self.value(node)) - numbers.ball(self.value(against))):
            return None
        gap = enclose(self.closed(core.sub(node, against)), {})
        return 1 if gap.lo > 0 else -1 if gap.hi < 0 else None

    def holds(self, left: Expr, symbol: str, right: Expr) -> bool:
        return admits(OF_SYMBOL[symbol], self.sign(left, right))

    def integer(self, node: Expr, role: str) -> int:
        """The value of a node that must be an integer, and of a size that can be written down."""
        if (n := numbers.whole(self.value(node))) is not None:
            return n
        if self.kind(node) == "fraction":
            raise NoValue(f"{role} is not an integer")
        exact = self.session.simplify(self.exact_form(node))
        if core.is_whole(exact):
            return int(exact.data.p)
        raise Unknown(f"{role} is too large")

    def indices(self, node: Expr) -> range:
        """The values of a finite sum's or product's index."""
        if core.is_endless(node):
            raise OutOfReach(f"no method for this infinite {node.op}")
        first, last = (self.integer(limit, f"a {node.op}'s limit") for limit in node.args[1:])
        if node.data.kind == "integer":
            return range(first, last + 1)
        return range(first + (first + (node.data.kind == "odd")) % 2, last + 1, 2)
