"""Core expressions in ball arithmetic, faster than the kernel and with less care. The kernel confirms what comes of it.

A ball that is not finite asks for more bits. A function's value, domain and cost come from the kernel's table.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import lru_cache, partial, reduce

from flint import arb, ctx

from verify.kernel.functions import numbers
from verify.kernel.functions.numbers import NoValue, OutOfReach, Unknown
from verify.kernel.functions.record import Function, Wholeness
from verify.kernel.functions.table import FUNCTIONS, function_of
from verify.kernel.point.evaluator import Session
from verify.kernel.point.values import PointEvaluator, value_at
from verify.kernel.term.expr import BINDERS, ZERO, Expr, nodes, substitute, var
from verify.search.sampling.binary import binary, is_of_kind, literal, magnitude

NAN = arb.nan()
Values = Mapping[str, arb]
# Work is counted in units of about a microsecond. One of the kernel's, in an integral or a series, is this many.
KERNEL_PRICE = 5
# The kernel's work on one function's value, and on one integral or series.
FUNCTION_WORK, BINDER_WORK = 2_000, 30_000
BINDER_BITS, BINDER_PRICE = 256, 2_000
# No precision in use makes up for an argument that has more bits than this before the point.
LONGEST_ARGUMENT = 8192
_TINY, _HUGE = binary(1, -LONGEST_ARGUMENT), binary(1, LONGEST_ARGUMENT)


class Exhausted(Exception):
    """The work allowed has been done."""


class BallEvaluator:
    """Evaluates at flint's current precision, and counts the work. Raises NoValue, OutOfReach or Exhausted."""

    def __init__(self, allowance: int = 0, most_terms: int = 200) -> None:
        self.allowance, self.most_terms = allowance, most_terms
        self._programs: dict[tuple[Expr, ...], _Program] = {}
        self._constants: dict[Expr, arb | None] = {}
        # The running totals of each sum or product, so that moving only its upper limit costs only the new terms.
        self._totals: dict[tuple[Expr, int], tuple[object, list[arb]]] = {}

    def spend(self, work: int) -> None:
        self.allowance -= work
        if self.allowance < 0:
            raise Exhausted

    def __call__(self, exprs: tuple[Expr, ...], values: Values) -> list[arb]:
        program = self._programs.get(exprs) or self._programs.setdefault(exprs, _Program(exprs, self.operation))
        bits = ctx.prec
        self.spend(3 + program.price + program.price * bits * bits // 400_000)
        if bits not in program.constants:
            program.constants[bits] = self._run(program.constant_steps, [NAN] * len(program.slots), {})
        slots = self._run(program.steps, program.constants[bits].copy(), values)
        return [slots[index] for index in program.outputs]

    def operation(self, node: Expr) -> Callable[..., arb]:
        """A node's operator, as a function of its arguments' balls."""
        return _ARITHMETIC.get(node.op) or partial(self._function, node.op, function_of(node))

    def _run(self, steps: list[_Step], slots: list[arb], values: Values) -> list[arb]:
        for slot, node, operation, inputs in steps:
            if operation is not None:
                slots[slot] = operation(*[slots[index] for index in inputs])
            elif node.op == "var":
                slots[slot] = values[node.data]
            elif node.op == "num":
                slots[slot] = arb(node.data.p if node.data.q == 1 else node.data)  # An integer is not rounded.
            else:
                slots[slot] = self._branch_or_binder(node, values)
        return slots

    def _function(self, op: str, function: Function, *arguments: arb) -> arb:
        value = NAN if function.ball is None else function.ball(*arguments)
        if not value.is_finite() and all(map(arb.is_finite, arguments)):
            value = self._in_kernel(op, arguments)
        if value.rel_accuracy_bits() <= 0 and any(abs(x) > _HUGE for x in arguments):
            raise OutOfReach("an argument is too large")
        return value

    def _in_kernel(self, op: str, arguments: tuple[arb, ...]) -> arb:
        """Slower than Arb's function, but tells a point outside the domain from a lack of precision."""
        node, session = _applied(op, len(arguments)), Session(FUNCTION_WORK)
        at = _AtBalls(session, ctx.prec, False, {}, None)
        for place, x in zip(node.args, arguments):
            at.known[place] = x.fmpq() if x.is_exact() and (x.is_zero() or _TINY < abs(x) < _HUGE) else x
        try:
            return numbers.ball(at.value(node))
        except OutOfReach:
            raise
        except Unknown:
            return NAN
        finally:
            self.spend(session.work)

    def _branch_or_binder(self, node: Expr, values: Values) -> arb:
        if node.op == "if":
            left, right = self(node.args[:2], values)
            if not (left.is_finite() and right.is_finite()):
                return NAN
            symbol = "<" if left < right else ">" if left > right else "="
            return self((node.args[2 if symbol in node.data else 3],), values)[0]
        if node.op in ("sum", "product"):
            lower, upper = self(node.args[1:], values)
            if lower.is_finite() and upper.is_finite():
                return self._term_by_term(node, lower, upper, values)
        return self._binder(node, values) if node.free else self._constant_binder(node)

    def _term_by_term(self, node: Expr, lower: arb, upper: arb, values: Values) -> arb:
        empty = arb(int(node.op == "product"))
        if upper < lower:
            return empty
        if not (lower.contains_integer() and upper.contains_integer()):
            raise NoValue("a limit is not an integer")
        if not upper - lower < self.most_terms or max(magnitude(lower), magnitude(upper)) > 60:
            raise OutOfReach("there are too many terms")
        combine = operator.mul if node.op == "product" else operator.add
        first, last = _nearest(lower), _nearest(upper)
        others = [values[name] for name in sorted(node.args[0].free - {node.data.name})]
        setting = (first, [(x.mid(), x.rad()) for x in others])
        kept = self._totals.get((node, ctx.prec))
        totals = kept[1] if kept is not None and kept[0] == setting else [empty]
        self._totals[node, ctx.prec] = (setting, totals)
        inner = dict(values)
        for index in map(arb, range(first + len(totals) - 1, last + 1)):
            inner[node.data.name] = index
            counted = is_of_kind(index, node.data.kind)
            totals.append(combine(totals[-1], self(node.args[:1], inner)[0]) if counted else totals[-1])
        return totals[max(0, last - first + 1)]

    def _constant_binder(self, node: Expr) -> arb:
        """Evaluated once and not charged for, since one slow series would use up the work meant for every point."""
        if node not in self._constants:
            try:
                self._constants[node] = value_at(node, {}, BINDER_BITS // 8, Session(BINDER_WORK)).ball()
            except Unknown:
                self._constants[node] = None
        if (value := self._constants[node]) is None:
            raise OutOfReach("the kernel finds no value")
        return value

    def _binder(self, node: Expr, values: Values) -> arb:
        # A small parameter makes an endless range slow to converge, and a finite one no harder.
        is_proper = node.op == "integral" and all(part.op != "oo" for part in nodes(node))
        bits, least = (4 * BINDER_BITS, -100) if is_proper else (BINDER_BITS, -20)
        parameters = {name: values[name] for name in node.free}
        if ctx.prec > bits or not all(abs(x) < self.most_terms and magnitude(x) > least for x in parameters.values()):
            raise OutOfReach("the kernel would take too long")
        self.spend(BINDER_PRICE)
        constant, session = substitute(node, {name: literal(x) for name, x in parameters.items()}), Session(BINDER_WORK)
        try:
            return value_at(constant, {}, ctx.prec // 4, session).ball()
        except Unknown as error:
            raise OutOfReach(error.reason) from None
        finally:
            self.spend(KERNEL_PRICE * session.work)


class _AtBalls(PointEvaluator):
    """The kernel's evaluator, for variables of which only balls are known, so that no question goes to algebra."""

    def sign(self, node: Expr, against: Expr = ZERO) -> int:
        if (side := numbers.sign(self.difference(node, against))) is None:
            raise Unknown("the ball holds 0")
        return side

    def kind(self, node: Expr) -> Wholeness:
        value = self.value(node)
        if (x := numbers.ball(value) if (n := numbers.whole(value)) is None else arb(n)).is_integer():
            return "even" if is_of_kind(x, "even") else "odd"
        if x.contains_integer():
            raise Unknown("the ball holds an integer")
        return "fraction"


# A slot to fill, with its node, and the operation and its arguments' slots if the node is a plain operator.
_Step = tuple[int, Expr, Callable[..., arb] | None, tuple[int, ...]]


class _Program:
    """Straight-line code that evaluates each distinct subtree once, and constants once for each precision."""

    def __init__(self, exprs: tuple[Expr, ...], operation: Callable[[Expr], Callable[..., arb]]) -> None:
        self.steps: list[_Step] = []
        self.constant_steps: list[_Step] = []
        self.constants: dict[int, list[arb]] = {}
        self.slots: dict[Expr, int] = {}
        self._operation = operation
        self.outputs = [self._slot(expr) for expr in exprs]
        self.price = sum(FUNCTIONS[node.op].cost if node.op in FUNCTIONS else 1 for _, node, _, _ in self.steps)

    def _slot(self, node: Expr) -> int:
        if node not in self.slots:
            is_plain = node.op not in BINDERS and node.op not in ("num", "var", "if")
            inputs = tuple(map(self._slot, node.args)) if is_plain else ()
            self.slots[node] = len(self.slots)
            step = (self.slots[node], node, self._operation(node) if is_plain else None, inputs)
            (self.steps if node.free else self.constant_steps).append(step)
        return self.slots[node]


@lru_cache
def _applied(op: str, arity: int) -> Expr:
    return Expr(op, tuple(var(f"x{place}") for place in range(arity)))


def _nearest(x: arb) -> int:
    return int((x.mid() + 0.5).mid().floor().unique_fmpz() or 0)


def _power(base: arb, exponent: arb) -> arb:
    if base > 0:
        return base**exponent
    if not (base.is_finite() and exponent.is_finite()):
        return NAN
    if (base < 0 and not exponent.contains_integer()) or (base.is_zero() and exponent < 0):
        raise NoValue("a power outside its domain")
    if base < 0:
        return (-base) ** exponent * (1 if is_of_kind(exponent, "even") else -1) if exponent.is_integer() else NAN
    if exponent > 0:
        return base if base.is_zero() else arb(0, (base.abs_upper() ** exponent).upper())
    return arb(1) if exponent.is_zero() else NAN


def _floor(x: arb) -> arb:
    # A ball this narrow around an integer is almost surely that integer.
    if not x.is_exact() and x.contains_integer() and x.rad() < binary(1, -ctx.prec * 3 // 4) and x.is_finite():
        return arb(_nearest(x))
    return x.floor()


_ARITHMETIC: dict[str, Callable[..., arb]] = {
    "oo": arb.pos_inf,
    "add": lambda *terms: reduce(operator.add, terms),
    "mul": lambda *factors: reduce(operator.mul, factors),
    "pow": _power,
    "exp": arb.exp,
    "floor": _floor,
}
