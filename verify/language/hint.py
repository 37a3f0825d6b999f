"""A hint to the search. A wrong one can lose a proof, never make one."""

from typing import Literal, NamedTuple

from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import Expr


class Hint(NamedTuple):
    """Hints apply in the order written.

    by ID [with x = EXPR, ...]   use that step (`name` is its full id), at the values in `values`
    have RELATION                prove this first, then use it
    cases RELATION               prove the claim where this holds and where it fails
    name t = EXPR                work in the new variable t (`name`, `expr`); later hints may mention it
    monotone x                   try the sign of the derivative in x first
    induct n                     try induction on n first
    """

    kind: Literal["by", "have", "cases", "name", "monotone", "induct"]
    name: str = ""
    expr: Expr | None = None
    relation: Relation | None = None
    values: tuple[tuple[str, Expr], ...] = ()
