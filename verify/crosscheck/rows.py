"""A set of samples, and the values that have been computed at them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping

import numpy as np

from verify.crosscheck.wide import Integers, Wide
from verify.kernel.term.expr import Expr


class Rows(ABC):
    """`count` samples, with a value in each for every variable. It remembers what it has evaluated.

    A binder makes inner rows, one for each term or node; `owners` gives the outer row of each.
    """

    def __init__(self, variables: Mapping[str, Wide], count: int, outer: tuple[Rows, Integers] | None = None):
        self.variables, self.count, self.outer = variables, count, outer
        self._values: dict[Expr, Wide] = {}
        self.logarithms: dict[Expr, Wide] = {}

    def inner(self, name: str, values: Wide, owners: Integers) -> Rows:
        return type(self)({name: values}, len(owners), (self, owners))

    def fixing(self, name: str, value: Wide) -> Rows:
        return self.inner(name, value, np.arange(self.count))

    def column(self, expr: Expr) -> Wide:
        """The value, one entry for each row even if it is constant."""
        return self.spread(self.value(expr))

    def spread(self, value: Wide) -> Wide:
        return value if len(value.mantissa) == self.count else value.take(np.zeros(self.count, np.int64))

    def value(self, expr: Expr) -> Wide:
        if expr not in self._values:
            if self.outer is not None and expr.free and expr.free.isdisjoint(self.variables):
                value = self.outer[0].value(expr)
                self._values[expr] = value if len(value.mantissa) == 1 else value.take(self.outer[1])
            else:
                self._values[expr] = self.compute(expr)
        return self._values[expr]

    @abstractmethod
    def compute(self, expr: Expr) -> Wide: ...

    @abstractmethod
    def log_size(self, expr: Expr) -> Wide: ...
