"""Piecewise polynomials on the Gaussian line, with rigorous Hermite coefficients and norms.

Cuts and coefficients are balls. Each function here raises ArithmeticError if the working precision cannot tell two
cuts or two roots apart.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import pairwise
from typing import Literal, NamedTuple

from flint import acb_poly, arb, arb_poly, ctx

from verify.kernel.functions.gaussian import hermite_polynomial
from verify.paper.coefficients import density

Parity = Literal["even", "odd"] | None
# None is an infinite end.
End = arb | None


class Piecewise(NamedTuple):
    """`pieces[i]` holds between `cuts[i-1]` and `cuts[i]`. A stated parity makes half of the coefficients exactly 0."""

    cuts: tuple[arb, ...]
    pieces: tuple[arb_poly, ...]
    parity: Parity = None

    def spans(self) -> Iterator[tuple[End, End, arb_poly]]:
        return zip((None, *self.cuts), (*self.cuts, None), self.pieces)

    def piece_at(self, x: arb) -> arb_poly:
        if any(cut.overlaps(x) for cut in self.cuts):
            raise ArithmeticError("the point is too near a cut")
        return self.pieces[sum(cut < x for cut in self.cuts)]

    def basis(self, d: int) -> list[arb_poly]:
        """He_n / sqrt(n!) for each degree n up to d at which the function's coefficient may be non-zero."""
        degrees = range(self.parity == "odd", d + 1, 2 if self.parity else 1)
        return [arb_poly(hermite_polynomial(n)) * arb.fac_ui(n).rsqrt() for n in degrees]

    def minus(self, polynomial: arb_poly) -> Piecewise:
        return Piecewise(self.cuts, tuple(piece - polynomial for piece in self.pieces))


def step_function(cuts: Sequence[arb], heights: Sequence[int], parity: Parity = None) -> Piecewise:
    return Piecewise(tuple(cuts), tuple(arb_poly([height]) for height in heights), parity)


def combination(basis: Sequence[arb_poly], coefficients: Sequence[arb]) -> arb_poly:
    return sum((member * c for member, c in zip(basis, coefficients)), arb_poly())


def _upper_moments(start: End, count: int) -> list[arb]:
    """The integrals of x^n phi(x) from `start` to infinity, for n < count."""
    if start is None:
        return [arb(0)] * count
    edge = density(start)
    moments = [(start / arb(2).sqrt()).erfc() / 2, edge]
    for n in range(2, count):
        edge *= start
        moments.append(edge + (n - 1) * moments[n - 2])
    return moments[:count]


def moments(lower: End, upper: End, count: int) -> list[arb]:
    """The integrals of x^n phi(x) over a span. A span on the left is mirrored, so that a far tail keeps its digits."""
    if lower is None and upper is None:
        return [left + right for left, right in zip(moments(None, arb(0), count), moments(arb(0), None, count))]
    if upper is not None and (lower is None or upper < 0):
        near, far = _upper_moments(-upper, count), _upper_moments(None if lower is None else -lower, count)
        return [(-1) ** n * (first - second) for n, (first, second) in enumerate(zip(near, far))]
    return [first - second for first, second in zip(_upper_moments(lower, count), _upper_moments(upper, count))]


def _dot(polynomial: arb_poly, values: Sequence[arb]) -> arb:
    return sum((coefficient * values[n] for n, coefficient in enumerate(polynomial.coeffs())), arb(0))


def integral(polynomial: arb_poly, lower: End, upper: End) -> arb:
    return _dot(polynomial, moments(lower, upper, polynomial.length()))


def inner_products(f: Piecewise, polynomials: Sequence[arb_poly]) -> list[arb]:
    count = max(polynomial.length() for polynomial in polynomials)
    totals = [arb(0)] * count
    for lower, upper, piece in f.spans():
        if piece.length():
            span = moments(lower, upper, count + piece.length() - 1)
            totals = [total + _dot(piece, span[n:]) for n, total in enumerate(totals)]
    return [_dot(polynomial, totals) for polynomial in polynomials]


def low_part(f: Piecewise, d: int) -> tuple[arb_poly, arb]:
    """Low_d f and its 2-norm."""
    coefficients = inner_products(f, basis := f.basis(d))
    return combination(basis, coefficients), sum((c * c for c in coefficients), arb(0)).nonnegative_part().sqrt()


def ordered(points: Sequence[arb]) -> list[arb]:
    result = sorted(points, key=arb.mid)
    if not all(left < right for left, right in pairwise(result)):
        raise ArithmeticError("two cuts are too close to order")
    return result


def real_roots(polynomial: arb_poly) -> list[arb]:
    """Disjoint balls that hold every real root. One that holds none does no harm where this is used."""
    if polynomial.degree() < 1:
        return []
    # The solver starts on the unit circle and works to an absolute tolerance, so the roots are scaled to about 1.
    *lower, leading = polynomial.coeffs()
    sizes = [abs(c / leading).upper().root(len(lower) - n).mid() for n, c in enumerate(lower) if not c.is_zero()]
    scale = max(sizes, default=arb(1))
    try:
        scaled = acb_poly([c * scale ** (n - len(lower)) / leading for n, c in enumerate([*lower, leading])])
        roots = scaled.roots(tol=arb(2) ** -(ctx.prec // 2), maxprec=4 * ctx.prec)
    except ValueError as error:
        raise ArithmeticError("the roots are too close to isolate") from error
    return ordered([root.real * scale for root in roots if root.imag.contains(0)])


def clipped(points: Sequence[arb], lower: End, upper: End) -> list[arb]:
    inside = [x for x in points if not (lower is not None and x < lower) and not (upper is not None and x > upper)]
    inside = inside if lower is None else [x.max(lower) for x in inside]
    return inside if upper is None else [x.min(upper) for x in inside]


def norm_1(f: Piecewise) -> arb:
    total = arb(0)
    for lower, upper, piece in f.spans():
        for start, stop in pairwise([lower, *clipped(real_roots(piece), lower, upper), upper]):
            total += abs(integral(piece, start, stop))
    return total


def norm_2(f: Piecewise) -> arb:
    return sum((integral(piece * piece, lower, upper) for lower, upper, piece in f.spans()), arb(0)).sqrt()


def norm_sup(f: Piecewise) -> arb:
    heights = []
    for lower, upper, piece in f.spans():
        ends = [end for end in (lower, upper) if end is not None]
        if len(ends) < 2 and piece.degree() > 0:
            return arb.pos_inf()
        candidates = ends + clipped(real_roots(piece.derivative()), lower, upper)
        heights += [abs(piece(x)) for x in candidates or [arb(0)]]
    return reduce(arb.max, heights)


def between(cuts: Sequence[arb]) -> list[arb]:
    """An exact point in each of the spans that the cuts make."""
    if not cuts:
        return [arb(0)]
    middles = [(left + right) / 2 for left, right in pairwise(cuts)]
    return [x.mid() for x in (cuts[0] - abs(cuts[0]) - 1, *middles, cuts[-1] + abs(cuts[-1]) + 1)]
