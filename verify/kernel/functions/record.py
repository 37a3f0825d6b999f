"""The record that defines a function of the core language, and the words in which its domain is stated."""

from collections.abc import Callable, Mapping
from enum import IntEnum
from typing import Literal, NamedTuple, Protocol

from flint import acb, arb, arb_series

from verify.kernel.functions.numbers import Number
from verify.kernel.ranges.interval import Interval
from verify.kernel.term.expr import Expr

# "integer" is an integer of unknown parity; "fraction" is any real that is certainly not an integer.
Wholeness = Literal["even", "odd", "integer", "fraction"]
Condition = tuple[Expr, Literal["> 0", ">= 0", "!= 0", "integer", "fraction"]]


class Regularity(IntEnum):
    DEFINED = 0
    CONTINUOUS = 1  # relative to the whole domain
    SMOOTH = 2  # analytic on a neighbourhood


DEFINED, CONTINUOUS, SMOOTH = Regularity


class Region(NamedTuple):
    """Where `when` and `needs` hold, the function has a value, and this regularity in all arguments but those `held`.

    A proof takes the first region whose `when` is evident, and must show its `needs`. `outside` names their failure.
    The conditions of a smooth region are affine in the arguments that may move.
    """

    regularity: Regularity
    needs: tuple[Condition, ...] = ()
    outside: str = ""
    when: tuple[Condition, ...] = ()
    held: tuple[int, ...] = ()

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.when + self.needs


class At(Protocol):
    """What a function may ask about the point at which it is evaluated."""

    bits: int

    def value(self, node: Expr) -> Number: ...
    def difference(self, left: Expr, right: Expr) -> Number: ...
    def sign(self, node: Expr, against: Expr = ...) -> int: ...
    def kind(self, node: Expr) -> Wholeness: ...
    def integer(self, node: Expr, role: str) -> int: ...
    def spend(self, nodes: int) -> None: ...


class Function(NamedTuple):
    """All that the kernel knows of a function. What is left out is refused or left opaque, and never guessed."""

    # From intervals: one that contains the value at each of their points where there is one.
    range: Callable[..., Interval]
    arity: int = 1
    # From the arguments: regions whose union is exactly where the function has a value.
    domain: Callable[..., list[Region]] = lambda *_: [Region(SMOOTH)]
    # Arb's own function, if it is sound on every ball.
    ball: Callable[..., arb] | None = None
    # From an `At` and the arguments, inside the domain. Without it, `ball` or `range` serves.
    value: Callable[..., Number] | None = None
    # From the node and its arguments: the derivative in each, on smooth regions. None marks one with no formula.
    slopes: Callable[..., tuple[Expr | None, ...]] | None = None
    # From the arguments' power series, on smooth regions.
    series: Callable[..., arb_series] | None = None
    # From complex balls: the analytic continuation, which is not finite unless it is analytic on the whole ball.
    continuation: Callable[..., acb] | None = None
    # From the arguments: (a, b, its formula where a >= b, its formula where a <= b).
    pieces: Callable[..., tuple[Expr, Expr, Expr, Expr]] | None = None
    # From the arguments: the formula that the normal form writes in its place, on the whole domain.
    equals: Callable[..., Expr] | None = None
    # From the node and its arguments: conditions, and relations (e, symbol) that say "e symbol 0" where those hold.
    facts: Callable[..., tuple[tuple[Condition, ...], list[tuple[Expr, str]]]] | None = None
    # Values at arguments that are written in normal form.
    exact: Mapping[tuple[Expr, ...], Expr] = {}
    # The finite limits as the last argument u goes to -oo and to oo. A limit 0 says that it is O(exp(-|u|/2)).
    limits: tuple[Expr | None, Expr | None] = (None, None)
    # (c, s): the function has the sign of s (x - c).
    crossing: tuple[int, int] | None = None
    odd: bool = False
    positive: bool = False
    integer: bool = False
    # The arguments that the work grows with, and what one evaluation costs beside an addition, roughly.
    sizes: tuple[int, ...] = ()
    cost: int = 2


def natural(n: Expr) -> tuple[Condition, ...]:
    return (n, "integer"), (n, ">= 0")


def of_numbers(function: Callable[..., Number]) -> Callable[..., Number]:
    """A `value` that needs only the arguments' values."""
    return lambda at, *args: function(*map(at.value, args))
