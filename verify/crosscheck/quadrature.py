"""Adaptive Gauss-Legendre quadrature, for all samples at once.

The range is cut wherever the integrand switches branch. A panel's error is estimated by the size of its interpolant's
last Legendre coefficients, which is generous: the rule is exact to twice that degree.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.polynomial import legendre

from verify.crosscheck import wide
from verify.crosscheck.rows import Rows
from verify.crosscheck.wide import ULP, Floats, Integers, Mask, Wide
from verify.kernel.term import core
from verify.kernel.term.expr import INFINITY, ONE, ZERO, Expr, nodes

ORDER = 40
NODES, WEIGHTS = legendre.leggauss(ORDER)
LAST_COEFFICIENTS = (legendre.legvander(NODES, ORDER - 1) * WEIGHTS[:, None] * (np.arange(ORDER) + 0.5))[:, -4:]
DEPTH = 6
MAX_PANELS = 10_000
# This many panels' nodes fit in the processor's cache.
CHUNK = 300
# As powers of two, against the integral of |f|: where halving stops, and where the estimate is no longer believed.
TOLERANCE, CREDIBLE = -28, -12


class Panels(NamedTuple):
    """Ranges of t. With `direction` 0, x is t; else x is anchor + direction * 4t / (1 - t), for t in [0, 1)."""

    owners: Integers
    start: Floats
    stop: Floats
    anchor: Floats
    direction: Floats


def _is_affine(expr: Expr, name: str) -> bool:
    moving = [argument for argument in expr.args if name in argument.free]
    linear = expr.op == "add" or (expr.op == "mul" and len(moving) == 1)
    return name not in expr.free or expr.op == "var" or (linear and all(_is_affine(part, name) for part in moving))


def _without_abs(expr: Expr, name: str) -> list[Expr]:
    """The expression with each sign for each absolute value."""
    if name not in expr.free or expr.op not in ("abs", "add", "mul"):
        return [expr]
    if expr.op == "abs":
        return [signed for inner in _without_abs(expr.args[0], name) for signed in (inner, core.neg(inner))]
    join = core.add if expr.op == "add" else core.mul
    first, rest = _without_abs(expr.args[0], name), _without_abs(join(*expr.args[1:]), name)
    return [join(left, right) for left in first for right in rest]


def _switches(body: Expr, name: str) -> list[Expr] | None:
    """Affine functions whose roots hold every jump and corner of the integrand; None if there are none such."""
    found: list[Expr] = []
    for node in nodes(body):
        if name in node.free and node.op == "floor":
            return None
        if node.op in ("if", "min", "max", "abs"):
            gap = node.args[0] if node.op == "abs" else core.sub(node.args[0], node.args[1])
            if name in gap.free:
                found += _without_abs(gap, name) if gap.free <= body.free else [node]
    return found if all(_is_affine(switch, name) for switch in found) else None


def _limit(scope: Rows, expr: Expr) -> tuple[Floats, Floats]:
    if expr is INFINITY or expr is core.NEGATIVE_INFINITY:
        return np.full(scope.count, np.inf if expr is INFINITY else -np.inf), np.zeros(scope.count)
    value, error = scope.column(expr).floats()
    return np.where(np.isfinite(value), value, np.nan), error


def _root(scope: Rows, switch: Expr, name: str) -> tuple[Floats, Floats]:
    at_zero, at_one = (scope.value(core.put(switch, name, point)) for point in (ZERO, ONE))
    slope = wide.sub(at_zero, at_one)
    return scope.spread(wide.where(slope.zero, wide.ZERO, wide.div(at_zero, slope))).floats()


def _first_panels(cuts: Floats) -> Panels:
    """One panel between each two distinct neighbours in a row of `cuts`."""
    owners, column = np.nonzero(cuts[:, 1:] > cuts[:, :-1])
    left, right = cuts[owners, column], cuts[owners, column + 1]
    direction = np.isinf(right) * 1.0 - np.isinf(left)
    finite = direction == 0
    anchor = np.where(direction > 0, left, right)
    return Panels(owners, np.where(finite, left, 0), np.where(finite, right, 1), anchor, direction)


def _place(panels: Panels, t: Floats) -> Floats:
    direction = panels.direction[:, None]
    return np.where(direction == 0, t, panels.anchor[:, None] + direction * 4 * t / (1 - t))


def _in_support(scope: Rows, expr: Expr, panels: Panels) -> Panels:
    """Drop the panels on which an indicator makes the integrand 0. No switch lies inside one, so its middle tells."""
    body, name = expr.args[0], expr.data.name
    middles = _place(panels, (panels.start + panels.stop)[:, None] / 2)[:, 0]
    inner, kept = scope.inner(name, wide.of(middles), panels.owners), np.ones(len(middles), bool)
    for factor in body.args if body.op == "mul" else (body,):
        if factor.op == "if" and not any(name in branch.free for branch in factor.args[2:]):
            kept &= ~inner.value(factor).zero
    return _select(panels, kept)


def _select(panels: Panels, rows: Integers | Mask | slice) -> Panels:
    return Panels(panels.owners[rows], *(field[rows] for field in panels[1:]))


def _estimate(scope: Rows, expr: Expr, panels: Panels, drift: Floats) -> tuple[Wide, Wide, Wide]:
    """For each panel: the integral with its rounding error, the truncation error, and the integral of |f|."""
    start, stop, direction = panels.start[:, None], panels.stop[:, None], panels.direction[:, None]
    half = (stop - start) / 2
    t = start + half * (NODES + 1)
    x = _place(panels, t)
    stretch = np.where(direction == 0, 1, 4 / (1 - t) ** 2)
    error = drift[panels.owners, None] + 2 * ULP * (np.abs(x) + (np.abs(start) + np.abs(stop)) * stretch)
    inner = scope.inner(expr.data.name, wide.of(x.ravel(), error.ravel()), np.repeat(panels.owners, ORDER))
    values = inner.column(expr.args[0])
    scales = values.scale.reshape(-1, ORDER)
    top = scales.max(axis=1)
    unit = wide.unit_below(scales, top[:, None]) * stretch
    heights, radii = values.mantissa.reshape(-1, ORDER) * unit, values.radius.reshape(-1, ORDER) * unit
    # einsum, since a matrix product would start BLAS threads inside each worker process.
    area, mass, noise = (np.einsum("pn,n->p", rows, WEIGHTS) for rows in (heights, np.abs(heights), radii))
    truncation = 2 * np.abs(np.einsum("pn,nc->pc", heights, LAST_COEFFICIENTS)).sum(axis=1)
    width, none = wide.of(half[:, 0], drift[panels.owners] + ULP * half[:, 0]), np.zeros(1)
    return (
        wide.mul(wide.normalise(area, noise + 1024 * ULP * mass, top), width),
        wide.mul(wide.normalise(truncation, none, top), width),
        wide.mul(wide.normalise(mass + noise * 2.0**-TOLERANCE, none, top), width),
    )


def _halves(panels: Panels, rows: Integers) -> Panels:
    owners, start, stop, anchor, direction = _select(panels, rows)
    middle = (start + stop) / 2
    starts, stops = np.concatenate([start, middle]), np.concatenate([middle, stop])
    return Panels(np.tile(owners, 2), starts, stops, np.tile(anchor, 2), np.tile(direction, 2))


def _adapt(scope: Rows, expr: Expr, panels: Panels, drift: Floats) -> Wide:
    result, settled = wide.ZERO, wide.ZERO
    for depth in range(DEPTH + 1):
        if not len(panels.owners):
            break
        chunks = (_select(panels, slice(first, first + CHUNK)) for first in range(0, len(panels.owners), CHUNK))
        estimates = zip(*(_estimate(scope, expr, chunk, drift) for chunk in chunks))
        area, truncation, mass = (wide.concatenate(list(parts)) for parts in estimates)
        whole = wide.add(settled, wide.total_by_owner(mass, panels.owners, scope.count))
        share = truncation.scale - whole.scale[panels.owners]
        split = (share > TOLERANCE) & area.known & ~truncation.zero & whole.known[panels.owners] & (depth < DEPTH)
        split &= 2 * np.cumsum(split) <= MAX_PANELS
        area = wide.where((share <= CREDIBLE) | truncation.zero, wide.widen(area, truncation), wide.UNKNOWN)
        owners = panels.owners[~split]
        result = wide.add(result, wide.total_by_owner(area.take(~split), owners, scope.count))
        settled = wide.add(settled, wide.total_by_owner(mass.take(~split), owners, scope.count))
        panels = _halves(panels, np.flatnonzero(split))
    return result


def integral(scope: Rows, expr: Expr) -> Wide:
    body, name = expr.args[0], expr.data.name
    switches = _switches(body, name)
    if switches is None:
        return wide.UNKNOWN
    marks = [_limit(scope, limit) for limit in expr.args[1:]] + [_root(scope, switch, name) for switch in switches]
    (lower, _), (upper, _) = marks[:2]
    cuts = np.stack([value for value, _ in marks] + [np.where(np.isinf(upper - lower), 0, lower)], axis=1)
    drift = np.sum([error for _, error in marks], axis=0)
    cuts = np.sort(np.clip(cuts, np.minimum(lower, upper)[:, None], np.maximum(lower, upper)[:, None]), axis=1)
    # Limits that coincide only within their error may hide a sliver that no panel covers.
    usable = ~np.isnan(cuts).any(axis=1) & np.isfinite(drift) & ((lower != upper) | (drift == 0))
    usable &= np.cumsum(usable * (cuts[:, 1:] > cuts[:, :-1]).sum(axis=1)) <= MAX_PANELS
    panels = _in_support(scope, expr, _first_panels(np.where(usable[:, None], cuts, 0)))
    result = _adapt(scope, expr, panels, drift)
    return wide.where(usable, wide.where(lower <= upper, result, wide.neg(result)), wide.UNKNOWN)
