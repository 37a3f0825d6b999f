"""Lemma 5's duality in one dimension: E_d(f), the least L1 distance from a step function to a polynomial of degree d.

A linear program proposes a polynomial p and the witness g = sign(f - p). Newton's method refines both. Only `certify`
is trusted, and it is sound for any p and any g with values -1 and 1.
"""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from flint import arb, arb_mat, arb_poly

from verify.paper import piecewise
from verify.paper.coefficients import density
from verify.paper.piecewise import Piecewise, combination

CELL = 1 / 64
NEWTON_STEPS = 12
CONVERGED_BITS = 120


class DualPair(NamedTuple):
    """p by its coefficients, and g: it is `first` far left, and flips where p crosses f and at f's `jumps`."""

    coefficients: list[arb]
    crossings: list[arb]
    jumps: list[arb]
    first: int

    def witness(self) -> Piecewise:
        cuts = piecewise.ordered(self.crossings + self.jumps)
        return piecewise.step_function(cuts, [self.first * (-1) ** n for n in range(len(cuts) + 1)])


class DistanceBounds(NamedTuple):
    """lower <= E_d(f) <= upper. `leftover` is the witness's ||Low_d g||_2, which `lower` allows for."""

    lower: arb
    upper: arb
    leftover: arb
    sign_changes: int


def _basis(f: Piecewise, d: int) -> list[arb_poly]:
    """Hermite polynomials in x sqrt 2. Times phi they are orthogonal on the line, which conditions the program well."""
    return [member(arb_poly([0, arb(2).sqrt()])) for member in f.basis(d)]


def propose(f: Piecewise, d: int) -> DualPair:
    """Maximise <f, g> over |g| <= 1 with no low moments, on a grid. The multipliers are p."""
    from scipy.optimize import linprog

    reach = int((np.sqrt(2 * d) + 4) / CELL)
    x = (np.arange(-reach, reach) + 0.5) * CELL
    spans = np.searchsorted([float(cut) for cut in f.cuts], x)
    heights, weights = np.array([float(piece[0]) for piece in f.pieces])[spans], np.exp(-x * x / 2)
    rows = np.array([np.polyval([float(c) for c in reversed(member.coeffs())], x) for member in _basis(f, d)])
    solution = linprog(
        -heights * weights, A_eq=rows * weights, b_eq=np.zeros(len(rows)), bounds=(-1, 1), options={"presolve": False}
    )
    if not solution.success:
        raise ArithmeticError(f"the linear program failed: {solution.message}")
    coefficients = -solution.eqlin.marginals
    above = heights > np.einsum("n,nx->x", coefficients, rows)
    flips = np.flatnonzero(above[1:] != above[:-1])
    crossings = [arb(float(x[i]) + CELL / 2) for i in flips if spans[i] == spans[i + 1]]
    jumps = [f.cuts[spans[i]] for i in flips if spans[i] != spans[i + 1]]
    return DualPair([arb(float(c)) for c in coefficients], crossings, jumps, 1 if above[0] else -1)


def refine(f: Piecewise, d: int, candidate: DualPair) -> DualPair:
    """Newton's method for the optimum: g has no low moments, and p equals f at each crossing."""
    basis = _basis(f, d)
    size = len(basis)
    for _ in range(NEWTON_STEPS):
        g, p, crossings = candidate.witness(), combination(basis, candidate.coefficients), candidate.crossings
        residual = piecewise.inner_products(g, basis) + [(p - f.piece_at(t))(t) for t in crossings]
        if all(abs(entry) < arb(2) ** -CONVERGED_BITS for entry in residual):
            break
        jacobian, slope = arb_mat(len(residual), len(residual)), p.derivative()
        for i, t in enumerate(crossings, size):
            jacobian[i, i] = slope(t)
            pull = 2 * candidate.first * (-1) ** sum(cut < t for cut in g.cuts) * density(t)
            for n, member in enumerate(basis):
                jacobian[i, n] = value = member(t)
                jacobian[n, i] = pull * value
        step = jacobian.solve(arb_mat([[entry] for entry in residual]), algorithm="approx").entries()
        moved = [(old - change).mid() for old, change in zip(candidate.coefficients + crossings, step)]
        candidate = candidate._replace(coefficients=moved[:size], crossings=moved[size:])
    return candidate


def certify(f: Piecewise, d: int, p: arb_poly, g: Piecewise) -> DistanceBounds:
    """Above: ||f - p||_1. Below: any q of degree d has ||f - q||_1 >= <f, g> - ||q||_2 ||Low_d g||_2.

    A q that beats 0 has ||q||_1 <= 2 ||f||_1, and Fact 24 with Holder's inequality gives ||q||_2 <= 3^d ||q||_1.
    """
    correlation = arb(0)
    for lower, upper, height in f.spans():
        for start, stop in pairwise([lower, *piecewise.clipped(g.cuts, lower, upper), upper]):
            correlation += piecewise.integral(height * _height_on(g, start, stop), start, stop)
    leftover = piecewise.low_part(g, d)[1]
    lower_bound = correlation - 2 * piecewise.norm_1(f) * arb(3) ** d * leftover
    return DistanceBounds(lower_bound.lower(), piecewise.norm_1(f.minus(p)).upper(), leftover.upper(), len(g.cuts))


def _height_on(g: Piecewise, start: arb | None, stop: arb | None) -> arb:
    """g on a span with no cut inside. On a sliver between two cuts that may coincide it is anything in [-1, 1]."""
    if start is not None and stop is not None and not start < stop:
        return arb(0, 1)
    inside = piecewise.between([end for end in (start, stop) if end is not None])[start is not None]
    return g.piece_at(inside)[0]


def distance_to_polynomials(f: Piecewise, d: int) -> DistanceBounds:
    candidate = refine(f, d, propose(f, d))
    return certify(f, d, combination(_basis(f, d), candidate.coefficients), candidate.witness())
