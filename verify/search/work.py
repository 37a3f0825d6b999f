"""Counts work, in units of roughly ten microseconds, so that a verdict is the same on every machine."""

from __future__ import annotations

from verify.kernel.algebra.context import context
from verify.kernel.algebra.polynomial import factorisation, monomial_product, read, written_term
from verify.kernel.point.evaluator import simplified
from verify.search.sampling.balls import kernel_value

# The work of a search with effort 1.
UNITS = 1_000_000


class OutOfWork(Exception):
    """The budget is spent."""


class Work:
    """What the samples have cost. They are shared, so they belong to no one budget."""

    done = 0


def _work_so_far() -> int:
    """The kernel keeps no accounts, but its caches know how many terms were multiplied and written."""
    counts = monomial_product.cache_info(), written_term.cache_info()
    return Work.done + sum(count.hits + count.misses for count in counts)


class Budget:
    def __init__(self, units: int) -> None:
        # Work that an earlier search left in a cache would not be counted again.
        for cache in (context, factorisation, monomial_product, read, simplified, kernel_value):
            cache.cache_clear()
        self.renew(units)

    def renew(self, units: int) -> None:
        self.left, self._counted = units, _work_so_far()

    def spend(self, units: int) -> None:
        """Pay these units, and for the algebra and the samples since the last payment."""
        before, self._counted = self._counted, _work_so_far()
        self.left -= units + self._counted - before
        if self.left < 0:
            raise OutOfWork
