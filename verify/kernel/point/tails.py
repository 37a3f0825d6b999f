"""Bounds for what an integral or a sum gathers beyond a cut T >= 1.

A function is compared with c (x/T)^p exp(r (x - T)). That family is closed under products and powers, and its tails
are known. A finite bound also proves absolute convergence.
"""

from functools import reduce
from typing import NamedTuple

from flint import arb

from verify.kernel.functions import powers
from verify.kernel.functions.derivative import derivative
from verify.kernel.functions.gaussian import hermite_polynomial
from verify.kernel.functions.numbers import NoValue, OutOfReach
from verify.kernel.functions.piecewise import floor, maximum
from verify.kernel.point.integrand import Doubt, Integrand
from verify.kernel.proof import Rejected
from verify.kernel.ranges.enclose import enclose
from verify.kernel.ranges.interval import INF, WHOLE, Interval, negated
from verify.kernel.term import core
from verify.kernel.term.expr import TWO, Expr, apply, var

MAX_DOUBLINGS = 48
_ZERO, _ONE = Interval.of(0), Interval.of(1)


class Growth(NamedTuple):
    """At each x >= T, |f(x)| = c (x/T)^p exp(r (x - T)) for some c in `size`, p in `power` and r in `rate`."""

    size: Interval
    power: Interval = _ZERO
    rate: Interval = _ZERO


def cut_tail(function: Integrand, start: arb, reach: int) -> tuple[arb, Interval]:
    """A cut past `start`, and what lies beyond it: as little as the precision can use, or `reach` can afford.

    The cut is an integer. For a sum, its own term is not in the tail.
    """
    base = (floor(Interval(start, start)) + _ONE).hi if start > 0 else arb(0)
    best: tuple[arb, Interval] | None = None
    target = arb(0)
    for doublings in range(MAX_DOUBLINGS):
        if best is not None and 2**doublings > reach:
            break
        cut = (base + 2**doublings).upper()
        tail = _tail(function, cut)
        if tail.is_bounded():
            if best is None:
                target = (abs(tail).hi * arb((1, -function.at.bits))).upper()
            best = cut, tail
            if abs(tail).hi <= target:
                break
    if best is None:
        raise OutOfReach("no bound was found for an infinite tail")
    return best


def _tail(function: Integrand, cut: arb) -> Interval:
    try:
        formula = function.formula(Interval(cut, INF))
    except Doubt:
        return WHOLE
    if formula is None:
        return WHOLE
    function.at.spend(30 * function.size)
    ray = _Ray(function, cut)
    size, power, rate = ray.growth(formula)
    if size.lo > 0 and rate.lo >= 0 and (power.lo >= -1 or (rate.lo > 0 and power.lo.is_finite())):
        raise NoValue("an integral or a sum does not converge absolutely")
    return reduce(Interval.__add__, map(ray.tail, formula.args if formula.op == "add" else (formula,)))


class _Ray:
    """Analytic formulas on [cut, oo)."""

    def __init__(self, function: Integrand, cut: arb) -> None:
        self.function, self.cut = function, Interval(cut, cut)
        self.box = function.box(Interval(cut, INF))
        self.known: dict[Expr, Growth] = {}

    def tail(self, node: Expr) -> Interval:
        """The majorant decreases, so its integral bounds the sum over n > T too."""
        span = enclose(node, self.box)
        if span.lo.is_zero() and span.hi.is_zero():
            return _ZERO
        size, power, rate = self.growth(node)
        # (x/T)^p <= exp(p (x - T)/T) for p >= 0.
        decay = -(rate + maximum(power, _ZERO) / self.cut)
        steepness = -(power + _ONE)
        most, least = INF, arb(0)
        if decay.lo > 0:
            most = (size / decay).hi
        if rate.hi <= 0 and steepness.lo > 0:
            area = size * self.cut / steepness
            most = min(most, area.hi)
            if rate.lo >= 0:  # A sum over n > T misses at most the first term of the integral from T.
                least = max(least, (area - Interval(size.lo, size.lo)).lo if self.function.on_integers else area.lo)
        if size.lo > 0:  # The function is continuous and never 0, so it keeps its sign.
            span = enclose(node, self.function.box(self.cut))
        if span.lo >= 0 or span.hi <= 0:
            if span.hi > 0:
                return Interval(least, most)
            if span.lo < 0:
                return -Interval(least, most)
        return Interval(negated(most), most)

    def growth(self, node: Expr) -> Growth:
        if node not in self.known:
            self.known[node] = self._growth(node)
        return self.known[node]

    def _growth(self, node: Expr) -> Growth:
        op, args, name = node.op, node.args, self.function.name
        span = enclose(node, self.box)
        if name not in node.free or (span.is_bounded() and (span.lo > 0 or span.hi < 0)):
            return Growth(abs(span))
        if op == "var":
            return Growth(self.cut, _ONE)
        if op == "mul":
            return reduce(_product, map(self.growth, args))
        if op == "add":
            return _sum(list(map(self.growth, args)))
        if op == "pow" and name not in args[1].free:
            base, exponent = self.growth(args[0]), enclose(args[1], self.box)
            return Growth(abs(powers.power(base.size, exponent)), base.power * exponent, base.rate * exponent)
        if op == "He":
            return self.growth(core.polynomial_at(hermite_polynomial(int(args[0].data.p)).coeffs(), args[1]))
        if op == "erfc" and enclose(args[0], self.box).lo >= 0:
            above = self.growth(core.exp(core.neg(core.power(args[0], TWO))))  # erfc(y) <= exp(-y^2) for y >= 0
            return above._replace(size=above.size.hull(_ZERO))
        if op == "exp":
            return self._by_slope(node, args[0])
        if op == "pow":
            return self._by_slope(node, core.mul(args[1], core.ln(args[0])))
        if op == "gamma":
            return self._by_slope(node, apply("loggamma", args[0]))
        return self._by_slope(node, core.ln(node)) if span.lo > 0 else Growth(abs(span))

    def _by_slope(self, node: Expr, logarithm: Expr) -> Growth:
        """By the mean value theorem, r lies in the range of (ln f)', or else p lies in that of x (ln f)'."""
        name = self.function.name
        size = abs(enclose(node, self.function.box(self.cut)))
        try:
            slope = derivative(logarithm, name)
        except Rejected:
            return Growth(abs(enclose(node, self.box)))
        rate = self._range(slope)
        if rate.lo > 0 or rate.hi < 0:
            return Growth(size, _ZERO, rate)
        return Growth(size, self._range(core.mul(var(name), slope)))

    def _range(self, expr: Expr) -> Interval:
        plain = enclose(expr, self.box)
        return plain.meet(enclose(self.function.at.session.simplify(expr), self.box)) or plain


def _product(first: Growth, second: Growth) -> Growth:
    return Growth(first.size * second.size, first.power + second.power, first.rate + second.rate)


def _sum(terms: list[Growth]) -> Growth:
    """Above by the triangle inequality; below by a term that outweighs all the others, if there is one."""
    size = reduce(Interval.__add__, (term.size for term in terms)).hull(_ZERO)
    power = reduce(maximum, (term.power for term in terms))
    rate = reduce(maximum, (term.rate for term in terms))
    for index, term in enumerate(terms):
        others = terms[:index] + terms[index + 1 :]
        if all(term.power.lo >= other.power.hi and term.rate.lo >= other.rate.hi for other in others):
            least = reduce(Interval.__sub__, (other.size for other in others), term.size).lo
            if least > 0:
                return Growth(Interval(least, size.hi), term.power, term.rate)
    return Growth(size, power, rate)
