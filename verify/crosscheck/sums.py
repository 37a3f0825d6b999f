"""Sums and products whose limits differ from sample to sample. All terms of all samples form one flat array."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from verify.crosscheck import elementary, wide
from verify.crosscheck.rows import Rows
from verify.crosscheck.wide import Integers, Mask, Wide
from verify.kernel.term.core import NEGATIVE_INFINITY
from verify.kernel.term.expr import INFINITY, MINUS_ONE, ZERO, Expr

# The samples with the longest sums are given up until the rest fit.
MAX_TERMS = 200_000
SERIES_TERMS = 64
SLOWEST_DECAY = 0.9


class TermRows(NamedTuple):
    """A scope with a row for each term. `positions` counts the terms of each owner from 0."""

    scope: Rows
    owners: Integers
    positions: Integers
    usable: Mask


def is_finite(expr: Expr) -> bool:
    return expr.args[1] is not NEGATIVE_INFINITY and expr.args[2] is not INFINITY


def expand(scope: Rows, expr: Expr) -> TermRows:
    """The terms in order, counted from the finite limit if the other is infinite."""
    _, lower, upper = expr.args
    direction = -1 if lower is NEGATIVE_INFINITY else 1
    first = scope.column(lower if direction > 0 else upper).whole()
    stride = 1 if expr.data.kind == "integer" else 2
    if stride == 2:
        first = first + direction * ((first + (expr.data.kind == "odd")) % 2)
    if is_finite(expr):
        lengths = np.maximum(np.floor((scope.column(upper).whole() - first) / stride) + 1, 0)
    else:
        lengths = np.full(scope.count, float(SERIES_TERMS))
    usable = (lengths <= MAX_TERMS) & (np.abs(first) < 2**52)
    counts = np.where(usable, lengths, 0).astype(np.int64)
    if counts.sum() > MAX_TERMS:
        order = np.argsort(counts, kind="stable")
        usable[order[np.cumsum(counts[order]) > MAX_TERMS]] = False
        counts *= usable
    owners = np.repeat(np.arange(scope.count), counts)
    positions = np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners]
    index = wide.of(first[owners] + direction * stride * positions)
    return TermRows(scope.inner(expr.data.name, index, owners), owners, positions, usable)


def _add_up(terms: TermRows, values: Wide, finite: bool) -> Wide:
    count = len(terms.usable)
    result = wide.total_by_owner(values, terms.owners, count)
    if not finite:
        # The tail is estimated, not bounded: from the decay between the last two blocks, each twice the one before.
        blocks = (terms.positions >= SERIES_TERMS // 2, terms.positions // (SERIES_TERMS // 4) == 1)
        last, before = (
            wide.total_by_owner(wide.ceiling_of(values.take(rows)), terms.owners[rows], count) for rows in blocks
        )
        decay = np.where(last.zero, 0, wide.div(last, before).floats()[0])
        factor = np.where(decay < SLOWEST_DECAY, 4 / (1 - decay), np.nan)
        result = wide.widen(result, wide.mul(last, wide.of(factor)))
    return wide.where(terms.usable, result, wide.UNKNOWN)


def total(scope: Rows, expr: Expr) -> Wide:
    body, lower, upper = expr.args
    if lower is NEGATIVE_INFINITY and upper is INFINITY:
        from_zero = Expr("sum", (body, ZERO, upper), expr.data)
        return wide.add(total(scope, from_zero), total(scope, Expr("sum", (body, lower, MINUS_ONE), expr.data)))
    terms = expand(scope, expr)
    if not terms.scope.count:
        return wide.where(terms.usable, wide.ZERO, wide.UNKNOWN)
    return _add_up(terms, terms.scope.column(body), is_finite(expr))


def product(scope: Rows, expr: Expr) -> Wide:
    terms = expand(scope, expr)
    if not terms.scope.count:
        return wide.where(terms.usable, wide.ONE, wide.UNKNOWN)
    factors = terms.scope.column(expr.args[0])
    logarithms = wide.where(factors.zero, wide.ZERO, terms.scope.log_size(expr.args[0]))
    size = elementary.exp(_add_up(terms, logarithms, is_finite(expr)))
    zeros, negatives = (np.bincount(terms.owners, rows, scope.count) for rows in (factors.zero, factors.negative))
    return wide.mul(size, wide.of((zeros == 0) * (1.0 - 2 * (negatives % 2))))
