"""The rules of proof. Each takes a goal, and returns goals that imply it, the main one last, or raises Rejected.

A rule's docstring is its mathematics. "e is S" says that e's sign lies in the set S wherever e has a value in the
domain.
"""

from collections.abc import Callable

from verify.kernel.algebra.goal import Goal
from verify.kernel.rules import algebra, analysis, chance, extremes, logic, statements, sums

RULES: dict[str, Callable[..., list[Goal]]] = {
    rule.__name__.rstrip("_"): rule
    for module in (algebra, logic, analysis, sums, statements, chance, extremes)
    for rule in module.RULES
}
