"""What the search hands to the kernel, and how the kernel refuses it."""

from __future__ import annotations

from typing import Any, NamedTuple


class Rejected(Exception):
    """A certificate does not establish its claim."""


class Proof(NamedTuple):
    """A rule's name, its arguments, and a proof of each goal that it leaves, in order.

    An argument is an Expr, a string, an int, a bool, None, or a plain tuple of these.
    """

    rule: str
    arguments: tuple[Any, ...] = ()
    premises: tuple[Proof, ...] = ()
