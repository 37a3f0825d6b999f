"""Exact integrals of polynomials times Gaussians, between exact limits and across the jumps of indicators.

Quadrature can never show that two integrals are equal. Here each integrand is a sum of terms c p(x) exp(-a x^2), with p
and a rational. For a > 0, p = q' - 2 a x q + r for a polynomial q and a number r, so an antiderivative is
c (q(x) exp(-a x^2) + r sqrt(pi/a) erf(sqrt(a) x)/2).
"""

from __future__ import annotations

from functools import cmp_to_key, lru_cache, reduce
from itertools import pairwise

from flint import fmpq, fmpq_poly

from verify.kernel.functions.gaussian import hermite_polynomial
from verify.kernel.functions.numbers import Q0, NoValue, whole
from verify.kernel.point.evaluator import Evaluator
from verify.kernel.term import core
from verify.kernel.term.expr import HALF, INFINITY, ONE, PI, ZERO, Expr, apply, nodes, num, var

# (c, a) -> p. The rational a is kept as a node, since hashing an fmpq is slow.
Terms = dict[tuple[Expr, Expr], fmpq_poly]

MAX_DEGREE = 512
MAX_TERMS = 32
_X = fmpq_poly([0, 1])
_ENDLESS = {INFINITY: 1, core.NEGATIVE_INFINITY: -1}


class _OtherShape(Exception):
    pass


def gaussian_integral(at: Evaluator, node: Expr) -> Expr | None:
    """A constant equal to this constant integral, or None if it has another shape."""
    if node not in at.session.integrals:
        at.session.integrals[node] = _closed_form(at, node)
    return at.session.integrals[node]


def _closed_form(at: Evaluator, node: Expr) -> Expr | None:
    (body, lower, upper), name = node.args, node.data.name

    def order(first: Expr, second: Expr) -> int:
        if first in _ENDLESS or second in _ENDLESS:
            return _ENDLESS.get(first, 0) - _ENDLESS.get(second, 0)
        return at.sign(first, second)

    for limit in (lower, upper):
        if limit not in _ENDLESS:
            at.value(limit)
    try:
        jumps, direction = _jumps(body, name), order(upper, lower)
        if direction == 0:
            return None
        ends = [lower, upper] if direction > 0 else [upper, lower]
        inside = [jump for jump in jumps if order(ends[0], jump) < 0 < order(ends[1], jump)]
        cuts = [ends[0], *sorted(inside, key=cmp_to_key(order)), ends[1]]
        parts = []
        for start, stop in pairwise(cuts):
            if order(start, stop) != 0:
                terms = _Reader(at, name, _within(start, stop)).terms(body)
                parts += [core.mul(c, _between(p, a.data, start, stop)) for (c, a), p in terms.items() if p.length()]
    except (_OtherShape, NoValue):  # A constant with no value may lie in a branch that is never taken.
        return None
    for cut in cuts:
        if cut not in _ENDLESS:
            at.bind({name: cut}).value(body)
    return core.mul(num(1 if direction > 0 else -1), core.add(*parts))


def _jumps(body: Expr, name: str) -> list[Expr]:
    """Constants between which no condition changes: each must compare x or |x| with a constant."""
    x, jumps = var(name), []
    for node in nodes(body):
        if node.op == "if" and name in node.args[0].free | node.args[1].free:
            moving, level = node.args[:2] if name in node.args[0].free else node.args[1::-1]
            if level.free or moving not in (x, apply("abs", x)):
                raise _OtherShape
            jumps += [level] if moving is x else [level, core.neg(level)]
    return jumps


def _within(start: Expr, stop: Expr) -> Expr:
    if start in _ENDLESS:
        return ZERO if stop in _ENDLESS else core.sub(stop, core.add(ONE, apply("abs", stop)))
    if stop in _ENDLESS:
        return core.add(start, ONE, apply("abs", start))
    return core.mul(HALF, core.add(start, stop))


class _Reader:
    """Reads the integrand on the open piece about `sample`. Without a sample, it must be one formula everywhere."""

    def __init__(self, at: Evaluator, name: str, sample: Expr | None) -> None:
        self.at, self.name, self.sample = at, name, sample

    def terms(self, node: Expr) -> Terms:
        result = self._terms(node)
        degree = max((p.degree() for p in result.values()), default=0)
        if len(result) > MAX_TERMS or degree > MAX_DEGREE:
            raise _OtherShape
        self.at.session.spend(4 + degree // 4)
        return result

    def _terms(self, node: Expr) -> Terms:
        op, args = node.op, node.args
        if not node.free:
            value = self.at.value(node)
            return {(ONE, ZERO): fmpq_poly([value])} if isinstance(value, fmpq) else {(node, ZERO): fmpq_poly([1])}
        if op == "var":
            return {(ONE, ZERO): _X}
        if op == "add":
            return _gathered([item for argument in args for item in self.terms(argument).items()])
        if op == "mul":
            return reduce(self._product, map(self.terms, args))
        if op == "if" and self.sample is not None:
            holds = self.at.bind({self.name: self.sample}).holds(args[0], node.data, args[1])
            return self.terms(args[2 if holds else 3])
        if op == "pow":
            return reduce(self._product, [self.terms(args[0])] * self._small(args[1]), {(ONE, ZERO): fmpq_poly([1])})
        if op == "He" and (inner := self._polynomial(args[1])).degree() <= 1:
            return {(ONE, ZERO): fmpq_poly(hermite_polynomial(self._small(args[0])))(inner)}
        if op == "exp" and (square := self._polynomial(args[0])) == square[2] * _X**2 and square[2] <= 0:
            return {(ONE, num(-square[2])): fmpq_poly([1])}
        if op == "derivative" and args[1] is var(self.name) and args[0].free <= {node.data.name}:
            terms = _Reader(self.at, node.data.name, None).terms(args[0])
            return {(c, a): p.derivative() - 2 * a.data * _X * p for (c, a), p in terms.items()}
        raise _OtherShape

    def _small(self, node: Expr) -> int:
        count = None if node.free else whole(self.at.value(node))
        if count is None or not 0 <= count <= MAX_DEGREE:
            raise _OtherShape
        return count

    def _polynomial(self, node: Expr) -> fmpq_poly:
        terms = self.terms(node)
        if list(terms) != [(ONE, ZERO)]:
            raise _OtherShape
        return terms[ONE, ZERO]

    def _product(self, first: Terms, second: Terms) -> Terms:
        pairs = [(left, right) for left in first.items() for right in second.items()]
        if len(pairs) > MAX_TERMS or any(p.degree() + q.degree() > MAX_DEGREE for (_, p), (_, q) in pairs):
            raise _OtherShape
        self.at.session.spend(4 * len(pairs))
        return _gathered([((_times(c, d), _plus(a, b)), p * q) for ((c, a), p), ((d, b), q) in pairs])


_times, _plus = lru_cache(maxsize=1 << 10)(core.mul), lru_cache(maxsize=1 << 10)(core.add)


def _gathered(items: list[tuple[tuple[Expr, Expr], fmpq_poly]]) -> Terms:
    result: Terms = {}
    for key, p in items:
        result[key] = result[key] + p if key in result else p
    return result


def _between(p: fmpq_poly, a: fmpq, start: Expr, stop: Expr) -> Expr:
    """The integral of p(x) exp(-a x^2)."""
    if a == 0:
        if start in _ENDLESS or stop in _ENDLESS:
            raise _OtherShape
        return core.sub(_at(p.integral(), stop), _at(p.integral(), start))
    terms = [Q0] * (p.degree() + 2)
    for n in range(p.degree(), 0, -1):
        terms[n - 1] = ((n + 1) * terms[n + 1] - p[n]) / (2 * a)
    q, r = fmpq_poly(terms), p[0] - terms[1]

    def edge(x: Expr) -> Expr:
        if x in _ENDLESS or not q.length():
            return ZERO
        return core.mul(_at(q, x), core.exp(core.mul(num(-a), core.power(x, num(2)))))

    def mass(x: Expr) -> Expr:
        return num(_ENDLESS[x]) if x in _ENDLESS else apply("erf", core.mul(core.sqrt(num(a)), x))

    edges = core.sub(edge(stop), edge(start))
    if r == 0:
        return edges
    return core.add(edges, core.mul(num(r / 2), core.sqrt(core.div(PI, num(a))), core.sub(mass(stop), mass(start))))


def _at(p: fmpq_poly, x: Expr) -> Expr:
    if x.op == "num" and p.degree() * x.data.height_bits() <= core.FOLD_BITS:
        return num(p(x.data))
    return core.polynomial_at(p.coeffs(), x)
