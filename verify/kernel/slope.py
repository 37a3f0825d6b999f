"""Bounds on an expression's difference quotients in one variable, over a box that may be unbounded."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import lru_cache

from . import core
from .enclose import Box, enclose
from .expr import MINUS_ONE, ONE, PI, TWO, ZERO, Expr, apply
from .interval import Interval
from .proof import Rejected

_ZERO, _ONE = Interval.of(0), Interval.of(1)


class NotSmooth(Rejected):
    """Some subtree may have a hole, a pole, a jump or a kink in the cell."""


def is_smooth(node: Expr, args: Sequence[Interval], name: str) -> bool:
    """Whether the operator is certainly analytic, on these intervals, in each argument that mentions the variable."""
    x = args[-1]
    if node.op in ("add", "mul", "exp", "sin", "cos", "atan", "erf", "erfc"):
        return True
    if node.op in ("ln", "gamma", "loggamma"):
        return x.lo > 0
    if node.op == "erfinv":
        return x.lo > -1 and x.hi < 1
    if node.op == "erfcinv":
        return x.lo > 0 and x.hi < 2
    if node.op == "pow":
        whole = name not in node.args[1].free and x.is_point() and x.lo.is_integer()
        return args[0].lo > 0 or (whole and (x.lo >= 0 or args[0].hi < 0))
    if node.op == "binomial":
        return args[0].lo > -1 and x.lo > -1 and (args[0] - x).lo > -1
    if node.op in ("polygamma", "uppergamma", "He") and name not in node.args[0].free:
        return node.op == "He" or x.lo > 0
    return False


def _gaussian(x: Expr, sign: Expr) -> Expr:
    """2/sqrt(pi) exp(-x^2) for the sign 1, and its reciprocal for -1."""
    scale = core.power(core.div(TWO, core.sqrt(PI)), sign)
    return core.mul(scale, core.exp(core.mul(MINUS_ONE, sign, core.power(x, TWO))))


def _digamma(*terms: Expr) -> Expr:
    return apply("polygamma", ZERO, core.add(*terms))


# From a node and its arguments, the derivative in each argument; None where `is_smooth` lets none vary.
_PARTIALS: dict[str, Callable[..., tuple[Expr | None, ...]]] = {
    "exp": lambda f, x: (f,),
    "ln": lambda f, x: (core.div(ONE, x),),
    "sin": lambda f, x: (apply("cos", x),),
    "cos": lambda f, x: (core.neg(apply("sin", x)),),
    "atan": lambda f, x: (core.div(ONE, core.add(ONE, core.power(x, TWO))),),
    "erf": lambda f, x: (_gaussian(x, ONE),),
    "erfc": lambda f, x: (core.neg(_gaussian(x, ONE)),),
    "erfinv": lambda f, x: (_gaussian(f, MINUS_ONE),),
    "erfcinv": lambda f, x: (core.neg(_gaussian(f, MINUS_ONE)),),
    "gamma": lambda f, x: (core.mul(f, _digamma(x)),),
    "loggamma": lambda f, x: (_digamma(x),),
    "pow": lambda f, x, y: (core.mul(y, core.power(x, core.sub(y, ONE))), core.mul(f, core.ln(x))),
    "polygamma": lambda f, n, x: (None, apply("polygamma", core.add(n, ONE), x)),
    "uppergamma": lambda f, a, x: (None, core.neg(core.mul(core.power(x, core.sub(a, ONE)), core.exp(core.neg(x))))),
    "He": lambda f, n, x: (None, core.mul(n, apply("He", core.sub(n, ONE), x))),
    "binomial": lambda f, n, r: (
        core.mul(f, core.sub(_digamma(n, ONE), _digamma(n, core.neg(r), ONE))),
        core.mul(f, core.sub(_digamma(n, core.neg(r), ONE), _digamma(r, ONE))),
    ),
}


@lru_cache(maxsize=1 << 12)
def _partials(node: Expr) -> tuple[Expr | None, ...]:
    return _PARTIALS[node.op](node, *node.args)


def slope(expr: Expr, name: str, box: Box, done: dict[Expr, Interval]) -> Interval:
    """An interval that contains (f(p) - f(q)) / (p - q), for all points of the box that differ only in `name`.

    Success also shows that f has a value at q if it has one at p. `done` is as for `enclose`. Each node's quotient is
    its arguments' quotients times partial derivatives at points between, by the mean value theorem.
    """
    slopes: dict[Expr, Interval] = {}

    def visit(node: Expr) -> Interval:
        if node.op == "var":
            return _ONE
        if (total := slopes.get(node)) is not None:
            return total
        if node.op not in _PARTIALS and node.op not in ("add", "mul"):
            raise NotSmooth(f"{node.op} may not be continuous")
        if node.op in _PARTIALS and not _obeys_mean_value(node, [enclose(a, box, done) for a in node.args], name):
            raise NotSmooth(f"{node.op} may leave its domain")
        for index, argument in enumerate(node.args):
            if name in argument.free:
                term = visit(argument)
                if node.op == "mul":
                    for factor in node.args[:index] + node.args[index + 1 :]:
                        term = _times(term, enclose(factor, box, done))
                elif node.op != "add":
                    partial = _partials(node)[index]
                    assert partial is not None
                    term = _times(term, enclose(partial, box, done))
                total = term if total is None else total + term
        assert total is not None
        slopes[node] = total
        return total

    return visit(expr) if name in expr.free else _ZERO


def _times(first: Interval, second: Interval) -> Interval:
    return second if first is _ONE else first * second


def _obeys_mean_value(node: Expr, args: Sequence[Interval], name: str) -> bool:
    """A root is not smooth at 0, but it is continuous there, and that is enough."""
    is_root = node.op == "pow" and name not in node.args[1].free and args[0].lo >= 0 and args[1].lo > 0
    return is_root or is_smooth(node, args, name)
