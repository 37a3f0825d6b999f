"""What the search hands to the kernel, and how the kernel refuses it."""

from __future__ import annotations

from typing import Any, NamedTuple

from verify.kernel.algebra.signs import Signs
from verify.kernel.term.expr import Expr, Variable


class Rejected(Exception):
    """A certificate does not establish its claim."""


def insist(condition: bool, reason: str) -> None:
    if not condition:
        raise Rejected(reason)


class Sequent(NamedTuple):
    """A `Goal` as plain data, with its context written out."""

    variables: tuple[Variable, ...]
    hypotheses: tuple[tuple[Expr, Signs], ...]
    expr: Expr
    signs: Signs
    converges: bool = False


class Proof(NamedTuple):
    """A rule's name, its arguments, proofs of the goals that it leaves, and the goal that it proves.

    An argument is an Expr, a Signs, a string, an int, a bool, None, or a plain tuple of these. The root of a proof has
    no goal: it stands for the claim.
    """

    rule: str
    arguments: tuple[Any, ...] = ()
    premises: tuple[Proof, ...] = ()
    goal: Sequent | None = None
