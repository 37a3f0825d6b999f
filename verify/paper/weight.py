"""W(k, d), the cube's Hermite weight up to degree d.

The cube's coefficient at J != 0 is 2 c_{J_1} ... c_{J_k}, and c_0^k = 1/2. So with g(z) the sum of (c_j / c_0)^2 z^j
over j >= 1, the weight at degree n is the coefficient of z^n in (1 + g(z))^k.
"""

from collections.abc import Iterator
from math import prod
from typing import NamedTuple

from flint import arb, arb_series, ctx

from verify.errors import InputError
from verify.kernel.term.expr import Expr
from verify.paper import balls
from verify.paper.coefficients import coefficient_by_quadrature, even_squares
from verify.paper.theta import theta_ball

MAX_DEGREE = 10_000
RATIO_DIGITS = 6
# The series' size, in digits times degree, that one call may ask for.
MAX_SIZE = 10**7


class Weight(NamedTuple):
    """`bound` is Lemma 9's, `ratio` is bound / value, and `within` says that value <= bound is certain."""

    value: str
    bound: str
    ratio: str | None
    within: bool


def weight_ball(k: arb, d: int) -> arb:
    if d < 2:
        return arb(0)
    scale = (2 * arb.const_log2() / k).exp()
    terms = [arb(1), *(scale * square for square in even_squares(d, theta_ball(k)))]  # a series in z^2
    # flint cuts every series at the global `cap`, and reads 0 past the cut.
    cap, ctx.cap = ctx.cap, len(terms)
    try:
        power = (arb_series(terms, prec=len(terms)).log() * k).exp()
    finally:
        ctx.cap = cap
    return sum(power.coeffs()[1:], arb(0)) if power.prec == len(terms) else arb.nan()


def lemma9_bound(k: arb, d: int) -> arb:
    return 20 * d * (3 * k.log()) ** d / k


def weight(k: Expr, d: int, digits: int = 30) -> Weight:
    balls.check_range("d", d, 0, MAX_DEGREE)
    balls.check_range("the number of digits", digits, 1, balls.MAX_DIGITS)
    if d * digits > MAX_SIZE:
        raise InputError(f"that is too much work: d times the number of digits may be at most {MAX_SIZE:,}")
    balls.check_constant("k", k, 1)
    value = balls.refine(lambda bits: weight_ball(balls.ball_of(k, bits), d), digits)
    bound = balls.refine(lambda bits: lemma9_bound(balls.ball_of(k, bits), d), digits)
    with ctx.workprec(2 * balls.GUARD_BITS):
        ratio = None if value.is_zero() else balls.decimal(bound / value, RATIO_DIGITS)
    return Weight(balls.decimal(value, digits), balls.decimal(bound, digits), ratio, value <= bound)


def multi_indices(k: int, d: int) -> Iterator[tuple[int, ...]]:
    """Every J in N^k with |J| <= d."""
    if k == 0:
        yield ()
        return
    for first in range(d + 1):
        for rest in multi_indices(k - 1, d - first):
            yield (first, *rest)


def weight_by_brute_force(k: int, d: int) -> arb:
    """The definition: one square for each multi-index, with each c_j, odd ones too, by quadrature."""
    theta = theta_ball(arb(k))
    interval = [coefficient_by_quadrature(j, theta) for j in range(d + 1)]
    total = arb(0)
    for index in multi_indices(k, d):
        cube = 2 * prod((interval[j] for j in index), start=arb(1)) - int(not any(index))
        total += cube * cube
    return total
