"""Core expressions in ball arithmetic, faster than the kernel and with less care. The kernel confirms what comes of it.

A ball that is not finite asks for more bits. A function's value, domain and cost come from the kernel's table.
"""

import operator
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache, partial
from typing import Any, NamedTuple

from flint import arb, ctx

from verify.kernel.functions import numbers
from verify.kernel.functions.lowering import lower
from verify.kernel.functions.numbers import NoValue, OutOfReach, Unknown
from verify.kernel.functions.record import Wholeness
from verify.kernel.functions.table import FUNCTIONS, function_of
from verify.kernel.point.evaluator import Session
from verify.kernel.point.values import PointEvaluator, value_at
from verify.kernel.ranges.interval import Interval
from verify.kernel.term.expr import BINDERS, INFINITY, ZERO, Expr, nodes, substitute, var
from verify.search.sampling.binary import NOUGHT, binary, is_of_kind, literal, magnitude

NAN = arb.nan()
Values = Mapping[str, arb]
# An exact binary number, or an expression. One that mentions other variables follows them as they move.
Value = arb | Expr
Position = Mapping[str, Value]
MOST_BITS = 20_000
# Work is counted in units of about a microsecond. One of the kernel's, in an integral or a series, is this many.
KERNEL_PRICE = 5
# The kernel's work on one function's value, and on one integral or series.
FUNCTION_WORK, BINDER_WORK = 2_000, 30_000
BINDER_BITS, BINDER_PRICE = 256, 2_000
# No precision in use makes up for an argument that has more bits than this before the point.
LONGEST_ARGUMENT = 8192
_TINY, _ONE, _HUGE = binary(1, -LONGEST_ARGUMENT), arb(1), binary(1, LONGEST_ARGUMENT)
_PLACES = tuple(var(f"x{place}") for place in range(max(each.arity for each in FUNCTIONS.values())))


class Exhausted(Exception):
    """The work allowed has been done."""


class BallEvaluator:
    """Evaluates at flint's current precision, and counts the work. Raises NoValue, OutOfReach or Exhausted."""

    def __init__(self, allowance: int = 0, most_terms: int = 200) -> None:
        self.allowance, self.most_terms = allowance, most_terms
        self._latest: dict[tuple[_Program, int], list[Any]] = {}  # the slots of each program's last run at a precision
        # The running totals of each sum or product, so that moving only its upper limit costs only the new terms.
        self._totals: dict[tuple[Expr, int], tuple[object, list[arb]]] = {}
        self._hermite: dict[int, list[arb]] = {}  # at each precision, He_0, He_1, ... at the last argument

    def spend(self, work: int) -> None:
        self.allowance -= work
        if self.allowance < 0:
            raise Exhausted

    def __call__(self, exprs: tuple[Expr, ...], values: Values) -> list[arb]:
        """A search moves one variable at a time, so only what depends on a changed one is evaluated again."""
        program, bits = _program(exprs), ctx.prec
        self.spend(3 + program.price + program.price * bits * bits // 400_000)
        if (slots := self._latest.get((program, bits))) is None:
            slots = [self, values, *[NAN] * len(program.steps)]
            self._latest[program, bits] = _run([step for step in program.steps if not step.free], slots)
        changed = tuple([name for name, slot in program.variables if slots[slot] is not values.get(name)])
        slots = self._latest[program, bits] = _run(program.steps_after(changed), [self, values, *slots[2:]])
        return [slots[index] for index in program.outputs]

    def number(self, value: Value, position: Position, bits: int = 128) -> arb | None:
        """A value as a binary number: exact if it is an integer that can be written out, else right to `bits` bits."""
        if isinstance(value, arb):
            return value
        with ctx.workprec(bits + 64), suppress(NoValue, OutOfReach):
            while ctx.prec <= MOST_BITS:
                ball = self((lower(value),), self.resolve(sorted(value.free), position, {}))[0]
                if ball.is_finite() and ball.rel_accuracy_bits() >= bits:
                    return ball.mid()
                if ball.contains(0) and ball.rad() < 2.0**-500:
                    return NOUGHT
                ctx.prec *= 3
        return None

    def resolve(self, names: Iterable[str], position: Position, known: dict[str, arb], *waiting: str) -> Values:
        """Adds to `known` the balls of these variables, and of those that they follow."""
        for name in names:
            if name in waiting or name not in position:
                raise OutOfReach(f"{name} has no place")
            if name not in known:
                if isinstance(x := position[name], Expr):
                    x = self((lower(x),), self.resolve(sorted(x.free), position, known, name, *waiting))[0]
                known[name] = x
        return known

    def hermite(self, index: arb, x: arb) -> arb:
        """The recurrence goes on where it stopped, so that a sum over the index costs one step a term."""
        known = self._hermite.get(ctx.prec)
        if known is None or not (known[1] is x or known[1] == x):
            known = self._hermite[ctx.prec] = [_ONE, x]
        if not (index.is_integer() and NOUGHT <= index < len(known) + 64):
            return NAN
        for n in range(len(known) - 1, degree := int(index.fmpz())):
            known.append(x * known[-1] - n * known[-2])
        return known[degree]

    def in_kernel(self, op: str, arguments: tuple[arb, ...]) -> arb:
        """Slower than Arb's function, but tells a point outside the domain from a lack of precision."""
        if not all(map(arb.is_finite, arguments)):
            return NAN
        node, session = Expr(op, _PLACES[: len(arguments)]), Session(FUNCTION_WORK)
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

    def branch_or_binder(self, values: Values, node: Expr) -> arb:
        if node.op == "if":
            left, right = self(node.args[:2], values)
            if not (left.is_finite() and right.is_finite()):
                return NAN
            symbol = "<" if left < right else ">" if left > right else "="
            return self((node.args[2 if symbol in node.data else 3],), values)[0]
        if node.op in ("sum", "product"):
            low, high = self(node.args[1:], values)
            if low.is_finite() and high.is_finite():
                return self._term_by_term(node, low, high, values)
        return self._binder(node, values)

    def _term_by_term(self, node: Expr, low: arb, high: arb, values: Values) -> arb:
        empty = arb(int(node.op == "product"))
        if high < low:
            return empty
        if not (low.contains_integer() and high.contains_integer()):
            raise NoValue("a limit is not an integer")
        if not high - low < self.most_terms or max(magnitude(low), magnitude(high)) > 60:
            raise OutOfReach("there are too many terms")
        combine = operator.mul if node.op == "product" else operator.add
        first, last = _nearest(low), _nearest(high)
        others = [values[name] for name in sorted(node.args[0].free - {node.data.name})]
        setting = (first, [(x.mid(), x.rad()) for x in others])
        kept = self._totals.get((node, ctx.prec))
        totals = kept[1] if kept is not None and kept[0] == setting else [empty]
        self._totals[node, ctx.prec] = (setting, totals)
        inner, (name, kind), body = dict(values), node.data, node.args[:1]
        for index in range(first + len(totals) - 1, last + 1):
            inner[name] = arb(index)
            counted = kind == "integer" or index % 2 == (kind == "odd")
            totals.append(combine(totals[-1], self(body, inner)[0]) if counted else totals[-1])
        return totals[max(0, last - first + 1)]

    def _binder(self, node: Expr, values: Values) -> arb:
        """A constant one is not charged for, since one slow series would use up the work meant for every point."""
        # A small parameter makes an endless range slow to converge, and a finite one no harder.
        is_proper = node.op == "integral" and INFINITY not in nodes(node)
        bits, least = (4 * BINDER_BITS, -100) if is_proper else (BINDER_BITS, -20)
        parameters = {name: values[name] for name in node.free}
        if not parameters:
            value, _ = kernel_value(node, BINDER_BITS // 8)
        elif ctx.prec <= bits and all(abs(x) < self.most_terms and magnitude(x) > least for x in parameters.values()):
            self.spend(BINDER_PRICE)
            value, work = kernel_value(substitute(node, {k: literal(x) for k, x in parameters.items()}), ctx.prec // 4)
            self.spend(KERNEL_PRICE * work)
        else:
            raise OutOfReach("the kernel would take too long")
        if value is None:
            raise OutOfReach("the kernel finds no value")
        return value.ball()


@lru_cache(maxsize=1 << 12)
def kernel_value(constant: Expr, digits: int) -> tuple[Interval | None, int]:
    """With the work that it took, which is charged each time so that no result depends on this cache."""
    session = Session(BINDER_WORK)
    try:
        return value_at(constant, {}, digits, session), session.work
    except Unknown:
        return None, session.work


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


class _Instruction(NamedTuple):
    slot: int
    operation: Callable[..., arb]
    inputs: Callable[[list[Any]], Any]  # picks its arguments from the slots
    free: frozenset[str]


class _Program:
    """Straight-line code that evaluates each distinct subtree once."""

    # The first two slots hold the evaluator and the variables' values.
    EVALUATOR, VALUES = 0, 1

    def __init__(self, exprs: tuple[Expr, ...]) -> None:
        self.steps: list[_Instruction] = []
        self.price = 0
        self._slots: dict[Expr, int] = {}
        self._affected: dict[tuple[str, ...], list[_Instruction]] = {}
        self.outputs = [self._slot(expr) for expr in exprs]
        names = sorted({name for expr in exprs for name in expr.free})
        self.variables = [(name, self._slot(var(name))) for name in names]

    def steps_after(self, changed: tuple[str, ...]) -> list[_Instruction]:
        if changed not in self._affected:
            self._affected[changed] = [step for step in self.steps if not step.free.isdisjoint(changed)]
        return self._affected[changed]

    def _slot(self, node: Expr) -> int:
        if node not in self._slots:
            self._slots[node] = self._compile(node)
            self.price += _PRICES.get(node.op, 1) if node.free else 0
        return self._slots[node]

    def _compile(self, node: Expr) -> int:
        op, free = node.op, node.free
        if op == "num":
            return self._emit(partial(arb, node.data.p if node.data.q == 1 else node.data), free)  # no integer rounds
        if op == "var":
            return self._emit(operator.itemgetter(node.data), free, self.VALUES)
        if op == "if" or op in BINDERS:
            return self._emit(partial(BallEvaluator.branch_or_binder, node=node), free, self.EVALUATOR, self.VALUES)
        inputs = list(map(self._slot, node.args))
        if op in ("add", "mul"):
            total = inputs[0]
            for slot in inputs[1:]:
                total = self._emit(_ARITHMETIC[op], free, total, slot)
            return total
        if op in _ARITHMETIC:
            return self._emit(_ARITHMETIC[op], free, *inputs)
        return self._emit(_function(node), free, self.EVALUATOR, *inputs)

    def _emit(self, operation: Callable[..., arb], free: frozenset[str], *inputs: int) -> int:
        # With one index, itemgetter would not give a sequence.
        places = inputs if len(inputs) > 1 else [slice(inputs[0], inputs[0] + 1) if inputs else slice(0)]
        self.steps.append(_Instruction(len(self.steps) + 2, operation, operator.itemgetter(*places), free))
        return self.steps[-1].slot


_program = lru_cache(maxsize=1 << 12)(_Program)


def _run(steps: list[_Instruction], slots: list[Any]) -> list[Any]:
    for slot, operation, inputs, _ in steps:
        slots[slot] = operation(*inputs(slots))
    return slots


def operation_of(node: Expr) -> Callable[..., arb]:
    """A node's function on balls, for callers that count no work."""
    return _ARITHMETIC.get(node.op) or partial(_function(node), BallEvaluator(10**6))


def _function(node: Expr) -> Callable[..., arb]:
    """From an evaluator and the arguments: Arb's value, or where that gives up, the kernel's."""
    op, ball = node.op, function_of(node).ball or _QUICK.get(node.op)

    def value(evaluator: BallEvaluator, *arguments: arb) -> arb:
        result = evaluator.hermite(*arguments) if op == "He" else NAN if ball is None else ball(*arguments)
        result = result if result.is_finite() else evaluator.in_kernel(op, arguments)
        if result.rel_accuracy_bits() <= 0 and any(abs(x) > _HUGE for x in arguments):
            raise OutOfReach("an argument is too large")
        return result

    return value


def _nearest(x: arb) -> int:
    return int((x.mid() + 0.5).mid().floor().unique_fmpz() or 0)


def _power(base: arb, exponent: arb) -> arb:
    if base > NOUGHT:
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


def _binomial(top: arb, bottom: arb) -> arb:
    return top.bin(int(bottom.fmpz())) if bottom.is_integer() and 0 <= bottom <= 64 and top >= bottom else NAN


# Arb's functions that the kernel does not trust on every ball. Where one gives up, the kernel's value is taken.
_QUICK: dict[str, Callable[..., arb]] = {"gamma": arb.gamma, "loggamma": arb.lgamma, "binomial": _binomial}
_PRICES = {op: each.cost * (2 if op in (*_QUICK, "He") else 1) for op, each in FUNCTIONS.items()}
_ARITHMETIC: dict[str, Callable[..., arb]] = {
    "oo": arb.pos_inf,
    "add": operator.add,
    "mul": operator.mul,
    "pow": _power,
    "exp": arb.exp,
    "floor": _floor,
}
