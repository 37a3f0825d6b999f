"""The coefficients, theta_k and the cube's weight in floats, by formulas that the rigorous code does not use.

Each returns values with error bounds. That code has Lemma 27, an inverse error function and series arithmetic; here
are quadrature of the definition, bisection, and Cauchy's integral formula.
"""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray
from scipy import special

from verify.crosscheck.wide import ULP, Floats

LN2 = np.log(2)


def coefficients(j: int, theta: Floats) -> tuple[Floats, Floats]:
    """c_j by Gauss-Legendre quadrature of its definition; the error is the change from a rule of half the order."""

    def rule(order: int) -> tuple[Floats, Floats]:
        nodes, weights = special.roots_legendre(order)
        x = theta[:, None] * nodes
        terms = special.eval_hermitenorm(j, x) * np.exp(-x * x / 2 - special.gammaln(j + 1) / 2) * weights
        scale = theta / np.sqrt(2 * np.pi)
        return terms.sum(axis=1) * scale, np.abs(terms).sum(axis=1) * scale

    (coarse, _), (fine, mass) = rule(64), rule(128)
    return fine, np.abs(fine - coarse) + 256 * (j + 8) * ULP * mass


def theta(log_k: Floats) -> tuple[Floats, Floats]:
    """Bisection on ln k + ln(-ln Pr[|x| <= theta]) = ln ln 2."""
    low, high = np.full_like(log_k, 0.5), np.sqrt(2 * log_k) + 1
    for _ in range(64):
        middle = (low + high) / 2
        log_tail = LN2 + special.log_ndtr(-middle)
        tail = np.exp(np.maximum(log_tail, -50))
        too_small = log_k + log_tail + np.log(-np.log1p(-tail) / tail) > np.log(LN2)
        low, high = np.where(too_small, middle, low), np.where(too_small, high, middle)
    return low, high - low + 64 * ULP * high


def _over_argument(values: NDArray[np.complex128], x: NDArray[np.complex128], slope: float) -> NDArray[np.complex128]:
    """f(x) / x, for a function that starts x + slope * x^2."""
    small = np.abs(x) < 1e-9
    return np.where(small, 1 + slope * x, values / np.where(small, 1, x))


def log_weight(log_k: float, d: int) -> tuple[float, float]:
    """ln W(k, d) for d >= 2, from the values of the cube's generating function on a circle.

    By Mehler's formula the series G of the c_j^2 has G'(z) = (e^(-t/(1+z)) - e^(-t/(1-z))) / (pi sqrt(1 - z^2)), with
    t = theta^2, and the cube's is (G(z) / G(0))^k - 1. No Hermite polynomial is evaluated. The circle passes near the
    saddle point, so that little cancels, and everything is scaled by e^-size to stay in range.
    """
    t, d = float(theta(np.array([log_k]))[0][0]) ** 2, d - d % 2
    radii = np.geomspace(min(d / t, 0.5) / 2, d / (d + 1), 400)
    radius = float(radii[np.argmin(-t / (1 + radii) - d * np.log(radii))])
    points = 1 << (64 * d).bit_length()
    orders = np.arange(points)
    z = radius * np.exp(2j * np.pi * orders / points)
    peak = t / (1 + radius)
    slope = (np.exp(peak - t / (1 + z)) - np.exp(peak - t / (1 - z))) / (np.pi * np.sqrt(1 - z * z))
    scaled = np.fft.ifft(np.fft.fft(z * slope) / np.maximum(orders, 1)) * 4 ** np.exp(-log_k)
    size = log_k - peak
    growth = scaled * np.exp(-peak)  # G(z) / G(0) - 1
    scaled = scaled * _over_argument(special.log1p(growth), growth, -0.5)
    exponent = scaled * np.exp(size)
    scaled = scaled * _over_argument(special.expm1(exponent), exponent, 0.5)
    factors = radius ** (d - orders[2 : d + 1 : 2])
    total = float(np.sum(np.fft.fft(scaled).real[2 : d + 1 : 2] * factors)) / points
    rounding = 256 * ULP * (t + d) * float(np.abs(scaled).max() * factors.sum()) / total
    return float(np.log(total) + size - d * np.log(radius)), rounding + 256 * ULP * t
