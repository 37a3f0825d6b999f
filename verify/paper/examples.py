"""The step functions on which TruncHigh and the duality are run."""

from flint import arb

from verify.paper.piecewise import Piecewise, step_function
from verify.paper.theta import theta_ball

# Enough for the duality at degree 25, which loses 3^25 to the witness's leftover moments.
BITS = 320


def interval() -> Piecewise:
    """Cube_1."""
    theta = theta_ball(arb(1))
    return step_function([-theta, theta], [-1, 1, -1], "even")


def sign() -> Piecewise:
    return step_function([arb(0)], [-1, 1], "odd")


def shifted_sign() -> Piecewise:
    return step_function([arb(1) / 2], [-1, 1])


FUNCTIONS = {"Cube_1": interval, "sign(x)": sign, "sign(x - 1/2)": shifted_sign}
