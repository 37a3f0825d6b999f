"""Quick evaluation of core expressions at a point, for the search alone. The kernel confirms whatever comes of it."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping
from functools import reduce

from flint import arb, ctx

from verify.kernel.point import values as point
from verify.kernel.term.expr import BINDERS, Expr, nodes, substitute
from verify.search.witness.exact import literal
from verify.search.witness.numbers import binary, is_of_kind, magnitude, parts

NAN = arb("nan")
Values = Mapping[str, arb]
# Work is counted in units of about a microsecond. These are the prices at low precision.
PRICES = {
    **dict.fromkeys(("pow", "exp", "ln", "sin", "cos", "atan", "floor"), 2),
    **dict.fromkeys(("gamma", "loggamma", "erf", "erfc", "binomial"), 8),
    **dict.fromkeys(("erfinv", "erfcinv"), 25),
    **dict.fromkeys(("uppergamma", "polygamma"), 80),
}
# Integrals, infinite sums and the like are left to the kernel, whose unit of work is KERNEL_PRICE of ours.
KERNEL_PRICE, KERNEL_WORK = 5, 30_000
KERNEL_BITS = 256


class Exhausted(Exception):
    """The work allowed has been done."""


class Hole(Exception):
    """The expression has no value at this point."""


class Unreachable(Exception):
    """No precision would give a value at a fair price."""


class Evaluator:
    """Evaluates at flint's current precision and counts the work. A ball that is not finite asks for more bits."""

    def __init__(self) -> None:
        self.allowance = 0
        self.most_terms = 200
        self._programs: dict[tuple[Expr, ...], _Program] = {}
        self._constants: dict[Expr, arb | None] = {}
        # The running totals of each sum or product, so that moving only its upper limit costs only the new terms.
        self._partials: dict[tuple[Expr, int], tuple[object, list[arb]]] = {}

    def spend(self, work: int) -> None:
        self.allowance -= work
        if self.allowance < 0:
            raise Exhausted

    def __call__(self, exprs: tuple[Expr, ...], values: Values) -> list[arb]:
        program = self._programs.get(exprs) or self._programs.setdefault(exprs, _Program(exprs))
        bits = ctx.prec
        self.spend(3 + program.price + program.price * bits * bits // 400_000)
        if bits not in program.constants:
            program.constants[bits] = self._run(program.constant_steps, [NAN] * program.size, {})
        slots = self._run(program.steps, program.constants[bits].copy(), values)
        return [slots[index] for index in program.outputs]

    def _run(self, steps: list[_Step], slots: list[arb], values: Values) -> list[arb]:
        for slot, node, function, inputs in steps:
            if function is not None:
                slots[slot] = function(*[slots[index] for index in inputs])
            elif node.op == "var":
                slots[slot] = values[node.data]
            else:
                slots[slot] = self._special(node, values)
        return slots

    def _special(self, node: Expr, values: Values) -> arb:
        if node.op == "num":
            return arb(node.data.p) if node.data.q == 1 else arb(node.data)
        if node.op == "if":
            left, right = self(node.args[:2], values)
            if not (left.is_finite() and right.is_finite()):
                return NAN
            symbol = "<" if left < right else ">" if left > right else "="
            return self((node.args[2 if symbol in node.data else 3],), values)[0]
        if node.op == "He":
            order, x = self(node.args, values)
            self.spend(_order(order) * (1 + ctx.prec // 512))
            return _hermite(_order(order), x)
        if node.op in ("sum", "product"):
            lower, upper = self(node.args[1:], values)
            if lower.is_finite() and upper.is_finite():
                return self._series(node, lower, upper, values)
        return self._by_kernel(node, values)

    def _series(self, node: Expr, lower: arb, upper: arb, values: Values) -> arb:
        total = arb(int(node.op == "product"))
        if upper < lower:
            return total
        if not (lower.contains_integer() and upper.contains_integer()):
            raise Hole
        if not upper - lower < self.most_terms or max(magnitude(lower), magnitude(upper)) > 60:
            raise Unreachable
        combine = operator.mul if node.op == "product" else operator.add
        first, last = _nearest(lower), _nearest(upper)
        others = [values[name] for name in sorted(node.args[0].free - {node.data.name})]
        setting = (first, [(x.mid(), x.rad()) for x in others])
        kept = self._partials.get((node, ctx.prec))
        totals = kept[1] if kept is not None and kept[0] == setting else [total]
        self._partials[node, ctx.prec] = (setting, totals)
        inner = dict(values)
        for index in map(arb, range(first + len(totals) - 1, last + 1)):
            inner[node.data.name] = index
            counted = is_of_kind(index, node.data.kind)
            totals.append(combine(totals[-1], self(node.args[:1], inner)[0]) if counted else totals[-1])
        return totals[max(0, last - first + 1)]

    def _is_modest(self, x: arb, least_magnitude: int) -> bool:
        return x.is_finite() and abs(x) < self.most_terms and magnitude(x) > least_magnitude

    def _constant(self, node: Expr) -> arb:
        """Evaluated once and not charged for, since one slow series would use up the work meant for every point."""
        if node not in self._constants:
            try:
                self._constants[node] = _kernel_value(node, KERNEL_BITS // 8, point.Session(KERNEL_WORK))
            except Unreachable:
                self._constants[node] = None
        if (value := self._constants[node]) is None:
            raise Unreachable
        return value

    def _by_kernel(self, node: Expr, values: Values) -> arb:
        if not node.free:
            return self._constant(node)
        # A small parameter makes an endless range slow to converge, and a finite one no harder.
        is_finite = all(part.op != "oo" for part in nodes(node))
        bits, least = (4 * KERNEL_BITS, -100) if is_finite and node.op == "integral" else (KERNEL_BITS, -20)
        if ctx.prec > bits or not all(self._is_modest(values[name], least) for name in node.free):
            raise Unreachable
        self.spend(2_000)
        constant = substitute(node, {name: literal(values[name].mid()) for name in node.free})
        session = point.Session(KERNEL_WORK)
        try:
            return _kernel_value(constant, ctx.prec // 4, session)
        finally:
            self.spend(KERNEL_PRICE * session.work)


def _kernel_value(constant: Expr, digits: int, session: point.Session) -> arb:
    try:
        return point.value_at(constant, {}, digits, session).ball()
    except point.NoValue:
        raise Hole from None
    except point.Unknown:
        raise Unreachable from None


_Step = tuple[int, Expr, Callable[..., arb] | None, tuple[int, ...]]


class _Program:
    """Straight-line code that evaluates each distinct subtree once, and constants once for each precision."""

    def __init__(self, exprs: tuple[Expr, ...]) -> None:
        self.steps: list[_Step] = []
        self.constant_steps: list[_Step] = []
        self.constants: dict[int, list[arb]] = {}
        self._slots: dict[Expr, int] = {}
        self.outputs = [self._slot(expr) for expr in exprs]
        self.size = len(self._slots)
        self.price = sum(PRICES.get(node.op, 1) for _, node, _, _ in self.steps)

    def _slot(self, node: Expr) -> int:
        if node not in self._slots:
            function = None if node.op in BINDERS else _FUNCTIONS.get(node.op)
            inputs = () if function is None else tuple(map(self._slot, node.args))
            self._slots[node] = len(self._slots)
            (self.steps if node.free else self.constant_steps).append((self._slots[node], node, function, inputs))
        return self._slots[node]


def _nearest(x: arb) -> int:
    return int((x.mid() + 0.5).mid().floor().unique_fmpz() or 0)


def _power(base: arb, exponent: arb) -> arb:
    if base > 0:
        return base**exponent
    if not (base.is_finite() and exponent.is_finite()):
        return NAN
    if base < 0:
        if exponent.is_integer():
            return (-base) ** exponent * (1 if is_of_kind(exponent, "even") else -1)
        if not exponent.contains_integer():
            raise Hole
        return NAN
    if exponent.is_zero():
        return arb(1)
    if base.is_zero() and exponent < 0:
        raise Hole
    if exponent > 0:
        return base if base.is_zero() else arb(0, (base.abs_upper() ** exponent).upper())
    return NAN


def _on_positives(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    def checked(x: arb) -> arb:
        if x <= 0:
            raise Hole
        return function(x)

    return checked


def _inside(low: int, high: int, function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    def checked(x: arb) -> arb:
        if x <= low or x >= high:
            raise Hole
        return _modest(function)(x) if low < x < high else NAN

    return checked


def _modest(function: Callable[..., arb]) -> Callable[..., arb]:
    """Arb's special functions are slow at astronomical arguments, and then give no digits."""

    def checked(*arguments: arb) -> arb:
        if not all(x.is_finite() for x in arguments):
            return NAN
        if any(abs(magnitude(x)) > 1 << 24 for x in arguments):
            raise Unreachable
        return function(*arguments)

    return checked


def _floor(x: arb) -> arb:
    if not x.is_finite():
        return NAN
    # A ball this narrow around an integer is almost surely that integer.
    if not x.is_exact() and x.contains_integer() and x.rad() < binary(1, -ctx.prec * 3 // 4):
        return arb(_nearest(x))
    return x.floor()


def _gamma(x: arb) -> arb:
    if x.is_integer() and x <= 0:
        raise Hole
    return x.gamma()


def _binomial(n: arb, r: arb) -> arb:
    if r.is_integer():
        if n.is_integer() and n >= 0 and (r < 0 or r > n):
            return arb(0)
        if 0 <= r < 1000:
            return n.bin(_nearest(r))
    if n <= -1 or r <= -1 or n - r <= -1:
        raise Unreachable if r.contains_integer() else Hole
    return (n + 1).gamma() * (r + 1).rgamma() * (n - r + 1).rgamma()


def _order(n: arb) -> int:
    if n < 0 or not n.contains_integer():
        raise Hole
    if not n < 2000:
        raise Unreachable
    return _nearest(n)


def _hermite(order: int, x: arb) -> arb:
    previous, present = arb(0), arb(1)
    for n in range(order):
        previous, present = present, x * present - n * previous
    return present


def _polygamma(n: arb, x: arb) -> arb:
    order = _order(n)
    if x <= 0:
        raise Hole
    return x.digamma() if order == 0 else (-1) ** (order + 1) * arb.fac_ui(order) * arb(order + 1).zeta(x)


def _upper_gamma(a: arb, x: arb) -> arb:
    if x < 0 or (x.is_zero() and a <= 0):
        raise Hole
    if abs(a) > 10_000 or min(magnitude(a), magnitude(x)) < -64 or ctx.prec > 512:
        raise Unreachable
    return x.gamma_upper(a)


def _periodic(function: Callable[[arb], arb]) -> Callable[[arb], arb]:
    def checked(x: arb) -> arb:
        if x.is_finite() and parts(x)[1] > 2000:
            raise Unreachable
        return function(x)

    return checked


_FUNCTIONS: dict[str, Callable[..., arb]] = {
    "pi": arb.pi,
    "e": arb.const_e,
    "oo": arb.pos_inf,
    "add": lambda *terms: reduce(operator.add, terms),
    "mul": lambda *factors: reduce(operator.mul, factors),
    "pow": _power,
    "exp": arb.exp,
    "ln": _on_positives(arb.log),
    "abs": abs,
    "floor": _floor,
    "min": arb.min,
    "max": arb.max,
    "sin": _periodic(arb.sin),
    "cos": _periodic(arb.cos),
    "atan": arb.atan,
    "gamma": _modest(_gamma),
    "loggamma": _on_positives(arb.lgamma),
    "erf": _modest(arb.erf),
    "erfc": _modest(arb.erfc),
    "erfinv": _inside(-1, 1, arb.erfinv),
    "erfcinv": _inside(0, 2, arb.erfcinv),
    "binomial": _modest(_binomial),
    "polygamma": _modest(_polygamma),
    "uppergamma": _modest(_upper_gamma),
    "count_indices": _modest(lambda k, d: _binomial(k + d, d)),
}
