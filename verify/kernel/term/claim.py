"""Claims as the user states them: variables with their ranges, hypotheses, and relations."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from verify.kernel.term.expr import Expr, Kind, substitute, var

# An exact value, with no free variable, for each variable of a claim.
Point = Mapping[str, Expr]


class Relation(NamedTuple):
    left: Expr
    symbol: str
    right: Expr

    @property
    def free(self) -> frozenset[str]:
        return self.left.free | self.right.free

    def at(self, values: Mapping[str, Expr]) -> Relation:
        return Relation(substitute(self.left, values), self.symbol, substitute(self.right, values))


class Declaration(NamedTuple):
    """A variable and its range. An end is None where there is none, and may mention earlier variables."""

    name: str
    kind: Kind = "real"
    lower: Expr | None = None
    upper: Expr | None = None
    lower_open: bool = False
    upper_open: bool = False

    @property
    def bounds(self) -> tuple[Relation, ...]:
        ends = ((self.lower, ">" if self.lower_open else ">="), (self.upper, "<" if self.upper_open else "<="))
        return tuple(Relation(var(self.name), symbol, end) for end, symbol in ends if end is not None)


class Claim(NamedTuple):
    """At every point of the declared ranges that meets the hypotheses, each relation has a value and holds.

    A point meets a condition if the condition has a value and holds there, so their order means nothing.
    """

    declarations: tuple[Declaration, ...]
    hypotheses: tuple[Relation, ...]
    relations: tuple[Relation, ...]

    @property
    def conditions(self) -> tuple[Relation, ...]:
        return (*(bound for declaration in self.declarations for bound in declaration.bounds), *self.hypotheses)

    def given(self, *hypotheses: Relation) -> Claim:
        return self._replace(hypotheses=(*self.hypotheses, *hypotheses))

    def starting_at(self, name: str, threshold: Expr) -> Claim:
        """The claim from a threshold on."""
        return self._replace(hypotheses=(Relation(var(name), ">=", threshold), *self.hypotheses))
