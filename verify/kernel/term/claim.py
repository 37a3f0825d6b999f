"""Claims as the user states them: variables with their ranges, hypotheses, and relations."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from verify.kernel.term.expr import STATEMENTS, ZERO, Expr, Kind, is_number, substitute, var
from verify.kernel.term.sorts import PREDICATES, is_scalar
from verify.kernel.term.statements import compare

# An exact value, with no free variable, for each variable of a claim. A symbol's is a `lambda`.
Point = Mapping[str, Expr]


class Relation(NamedTuple):
    left: Expr
    symbol: str
    right: Expr

    @property
    def free(self) -> frozenset[str]:
        return self.left.free | self.right.free

    @property
    def is_statement(self) -> bool:
        return self == asserted(self.left) and (self.left.op in STATEMENTS or self.left.op in PREDICATES)

    @property
    def statement(self) -> Expr:
        return self.left if self.is_statement else compare(*self)

    def at(self, values: Mapping[str, Expr]) -> Relation:
        return Relation(substitute(self.left, values), self.symbol, substitute(self.right, values))


def relation_of(statement: Expr) -> Relation:
    """The inverse of `Relation.statement`."""
    if statement.op == "is":
        return Relation(statement.args[0], statement.data, statement.args[1])
    return asserted(statement)


def asserted(statement: Expr) -> Relation:
    """A statement, such as a `for all`, as a relation: its value is 1 where it is true."""
    return Relation(statement, ">", ZERO)


class Declaration(NamedTuple):
    """A variable and its range. An end is None where there is none, and may mention earlier variables.

    A claim's constant may depend on a `fixed` variable. A `named` symbol is one particular function, of which only the
    claims that mention it tell anything. `dimension` is a vector's.
    """

    name: str
    kind: Kind = "real"
    lower: Expr | None = None
    upper: Expr | None = None
    lower_open: bool = False
    upper_open: bool = False
    role: Literal["any", "fixed", "named"] = "any"
    dimension: Expr | None = None

    @property
    def range(self) -> tuple[Relation, ...]:
        """For a symbol, these hold of each of its values."""
        ends = ((self.lower, ">" if self.lower_open else ">="), (self.upper, "<" if self.upper_open else "<="))
        return tuple(Relation(var(self.name), symbol, end) for end, symbol in ends if end is not None)

    @property
    def bounds(self) -> tuple[Relation, ...]:
        return self.range if is_number(self.kind) else ()

    @property
    def ends(self) -> frozenset[str]:
        """The variables that its range or its dimension mentions."""
        return frozenset[str]().union(*(e.free for e in (self.lower, self.upper, self.dimension) if e is not None))


class Claim(NamedTuple):
    """At every point of the declared ranges that meets the hypotheses, each relation has a value and holds.

    A point meets a condition if the condition has a value and holds there, so their order means nothing. With `large`,
    it is claimed from some threshold of that variable on. With `constant`, it is claimed for some positive value of
    that name, which depends on the fixed variables alone. `is_core` marks what `core_claim` has made.
    """

    declarations: tuple[Declaration, ...]
    hypotheses: tuple[Relation, ...]
    relations: tuple[Relation, ...]
    large: str | None = None
    constant: str | None = None
    is_core: bool = False

    @property
    def is_scalar(self) -> bool:
        """Whether it speaks only of numbers, through formulas that can be evaluated at any point."""
        return all(is_number(each.kind) for each in self.declarations) and all(map(is_scalar, self.sides))

    @property
    def sides(self) -> list[Expr]:
        """Of its conditions and its relations."""
        return [side for each in (*self.conditions, *self.relations) for side in (each.left, each.right)]

    @property
    def conditions(self) -> tuple[Relation, ...]:
        return (*(bound for declaration in self.declarations for bound in declaration.bounds), *self.hypotheses)

    def given(self, *hypotheses: Relation) -> Claim:
        return self._replace(hypotheses=(*self.hypotheses, *hypotheses))

    def with_constant(self, value: Expr) -> Claim:
        """The claim that this constant is positive, and will do."""
        relations = (relation.at({self.constant or "": value}) for relation in self.relations)
        return self._replace(relations=(Relation(value, ">", ZERO), *relations), constant=None)

    def starting_at(self, name: str, threshold: Expr) -> Claim:
        """The claim from a threshold on."""
        return self._replace(hypotheses=(Relation(var(name), ">=", threshold), *self.hypotheses), large=None)
