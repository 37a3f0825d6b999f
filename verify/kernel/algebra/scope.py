"""What the normal form asks of a context, whose own answers rest on the normal forms of smaller things."""

from __future__ import annotations

from typing import Protocol, Self

from verify.kernel.algebra.polynomial import Form
from verify.kernel.algebra.signs import Signs
from verify.kernel.ranges.interval import Interval
from verify.kernel.term.expr import Expr, Kind, fresh_name


class Scope(Protocol):
    kinds: dict[str, Kind]

    def declare(self, name: str, kind: Kind) -> Self: ...
    def assume(self, expr: Expr, allowed: Signs) -> Self: ...
    def form(self, expr: Expr) -> Form: ...
    def range_of(self, expr: Expr) -> Interval: ...
    def sign(self, form: Form) -> Signs: ...
    def has(self, form: Form, allowed: Signs) -> bool: ...
    def is_whole(self, form: Form) -> bool: ...
    def is_of_kind(self, form: Form, kind: Kind) -> bool: ...


def unused_name(scope: Scope, stem: str, *terms: Expr) -> str:
    """A name that is not declared, and not free in the terms."""
    return fresh_name(stem, set(scope.kinds).union(*(term.free for term in terms)))
