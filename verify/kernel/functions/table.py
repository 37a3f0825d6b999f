"""Every function of the core language. A walk over a tree handles its own forms, and looks all else up here."""

from __future__ import annotations

from functools import lru_cache

from verify.kernel.algebra.signs import OF_TEST, of_number, within
from verify.kernel.functions import circular, counts, gamma, gaussian, piecewise, powers, zeta
from verify.kernel.functions.record import DEFINED, Condition, Function, Region, Regularity
from verify.kernel.proof import Rejected
from verify.kernel.term.core import is_whole
from verify.kernel.term.expr import Expr

_FAMILIES = (powers, piecewise, circular, gaussian, gamma, zeta, counts)
FUNCTIONS: dict[str, Function] = {op: function for family in _FAMILIES for op, function in family.FUNCTIONS.items()}


def function_of(node: Expr) -> Function:
    function = FUNCTIONS.get(node.op)
    if function is None or function.arity != len(node.args):
        raise Rejected(f"{node.op} with {len(node.args)} arguments is not a known function")
    return function


@lru_cache(maxsize=1 << 15)
def regions(node: Expr, regularity: Regularity = DEFINED, moving: frozenset[str] = frozenset()) -> tuple[Region, ...]:
    """The parts of the domain where the node's function has this regularity in these variables.

    Conditions on rational numbers are settled here, and a region that then asks nothing is given alone.
    """
    found = []
    for region in function_of(node).domain(*node.args):
        is_held = regularity == DEFINED or all(moving.isdisjoint(node.args[place].free) for place in region.held)
        if region.regularity >= regularity and is_held and False not in map(_truth, region.when):
            when, needs = (tuple(each for each in part if not _truth(each)) for part in (region.when, region.needs))
            found.append(region._replace(when=when, needs=needs))
    return next(((region,) for region in found if not region.conditions), tuple(found))


def _truth(condition: Condition) -> bool | None:
    expr, test = condition
    if expr.op != "num":
        return None
    return within(of_number(expr.data), OF_TEST[test]) if test in OF_TEST else is_whole(expr) == (test == "integer")
