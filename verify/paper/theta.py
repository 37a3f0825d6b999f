"""theta_k, the half-width of the cube in R^k that has Gaussian measure 1/2."""

from typing import NamedTuple

from flint import arb

from verify.kernel.term.expr import Expr
from verify.paper import balls, second_opinion

SECOND_OPINION_DIGITS = 100
DEEP = 10**12


class Theta(NamedTuple):
    value: str
    digits: int
    checked_digits: int
    agrees: bool


def theta_ball(k: arb) -> arb:
    """The solution of erf(theta / sqrt 2)^k = 1/2. Taking 1 - 2^(-1/k) by expm1 keeps every digit at any k."""
    if k.log() > DEEP:
        # 1 - e^-x lies between x e^-x and x.
        depth = k.log() - arb.const_log2().log() + arb(0, (1 / k).upper())
        return (2 * _squared_inverse(depth)).sqrt()
    return arb(2).sqrt() * (-(-arb.const_log2() / k).expm1()).erfcinv()


def _squared_inverse(depth: arb) -> arb:
    """The s with erfc(sqrt s) = e^-depth, for a depth past the reach of Arb's expm1 and erfcinv.

    It is the fixed point of s -> depth + ln(e^s erfc(sqrt s)), and lies within ln(depth) of depth. Each image of a ball
    that holds it holds it too, and is narrower by a factor of about depth.
    """
    square = depth + arb(0, depth.log().upper())
    while True:
        image = depth + (square.hypgeom_u(0.5, 0.5) / arb.pi().sqrt()).log()
        if not image.rad() < square.rad() / 2:
            return square
        square = image


def theta(k: Expr, digits: int = 30) -> Theta:
    """theta_k to `digits` correct digits, and whether mpmath finds the same first hundred."""
    balls.check_range("the number of digits", digits, 1, balls.MAX_DIGITS)
    balls.check_constant("k", k, 1)
    checked = SECOND_OPINION_DIGITS
    ball = balls.refine(lambda bits: theta_ball(balls.ball_of(k, bits)), max(digits, checked + 10))
    log_2k = balls.refine(lambda bits: (2 * balls.ball_of(k, bits)).log(), checked + 20)
    agrees = second_opinion.confirms_theta(
        balls.decimal(log_2k, checked + 20), balls.decimal(ball, checked + 10), checked
    )
    return Theta(balls.decimal(ball, digits), digits, checked, agrees)
