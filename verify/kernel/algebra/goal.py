"""What a rule is asked to establish."""

from __future__ import annotations

from typing import NamedTuple

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.signs import Signs
from verify.kernel.proof import Sequent
from verify.kernel.term.expr import Expr


class Goal(NamedTuple):
    """At each point of the context's domain where `expr` has a value, its sign is one of `signs`.

    That it has a value is asked separately, by the goals that `domain.requirements` lists. With `converges`, the goal
    is instead that `expr`, a sum or integral to infinity, converges absolutely on the whole domain.
    """

    scope: Context
    expr: Expr
    signs: Signs
    converges: bool = False

    def assuming(self, expr: Expr, allowed: Signs) -> Goal:
        return self._replace(scope=self.scope.assume(expr, allowed))

    @property
    def sequent(self) -> Sequent:
        return Sequent(self.scope.variables, self.scope.hypotheses, self.expr, self.signs, self.converges)
