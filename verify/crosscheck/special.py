"""Special functions on wide floats. Each allowance in ulps is for SciPy's own error; tests hold it against Arb."""

from __future__ import annotations

import numpy as np
from scipy import special

from verify.crosscheck import elementary, wide
from verify.crosscheck.elementary import exp, linear_near_zero, ln, monotone
from verify.crosscheck.wide import ONE, ULP, UNKNOWN, Mask, Wide, add, mul, sub, where

ROOT_PI = float(np.sqrt(np.pi))
MAX_HERMITE = 2000
MAX_RECURRENCE = 30


def erf(x: Wide) -> Wide:
    return linear_near_zero(x, 2 / ROOT_PI, monotone(special.erf, x, 8))


def erfc(x: Wide) -> Wide:
    size = wide.absolute(x)
    tail = mul(monotone(special.erfcx, size, 16, 1e-290), exp(wide.neg(mul(size, size))))
    below = x.mantissa < 0
    return where(below, sub(wide.TWO, tail), tail) if below.any() else tail


def erfcinv(y: Wide) -> Wide:
    return monotone(lambda log_y: -special.ndtri_exp(log_y - elementary.LN2) / np.sqrt(2), ln(y), 8192, 0.01)


def erfinv(x: Wide) -> Wide:
    return linear_near_zero(x, ROOT_PI / 2, monotone(special.erfinv, x, 16))


def lambert_w(x: Wide) -> Wide:
    """Near -1/e SciPy's error is that of moving x by a few ulps."""
    moved = mul(x, wide.rounded(1.0, 8))
    return linear_near_zero(
        x, 1, monotone(lambda at: np.where(at > -1 / np.e, special.lambertw(at).real, np.nan), moved, 16)
    )


def zeta(s: Wide) -> Wide:
    """It is monotone on [-2, 1) and on (1, oo)."""
    low, high = s.ends()
    return where((low > 1) | ((low >= -2) & (high < 1)), monotone(special.zeta, s, 64, 0.1), UNKNOWN)


def _log_abs_gamma(x: Wide) -> Wide:
    low, high = x.ends()
    value, error = x.floats()
    height = special.gammaln(value)
    # |digamma| is at most |ln x| + 1/x for x > 0, and is largest at an end between two poles.
    slope = np.log1p(high) + 1 / low + 1
    if (low <= 0).any():
        between_poles = (np.floor(low) == np.floor(high)) & (np.floor(low) != low)
        steepest = np.maximum(np.abs(special.digamma(low)), np.abs(special.digamma(high)))
        slope = np.where(low > 0, slope, np.where(between_poles, steepest, np.nan))
    result = wide.of(height, error * slope + 16 * ULP * (np.abs(height) + 1 + np.maximum(-value, 0)))
    if (np.abs(x.scale) < 200).all():
        return result
    stirling = wide.widen(sub(mul(sub(x, wide.HALF), ln(x)), x), ONE)
    return where(x.scale >= 200, stirling, where(x.scale <= -200, wide.widen(wide.neg(ln(x)), x), result))


def loggamma(x: Wide) -> Wide:
    return where(x.positive, _log_abs_gamma(x), UNKNOWN)


def gamma(x: Wide) -> Wide:
    size = exp(_log_abs_gamma(x))
    return size if x.positive.all() else where(x.negative & (np.floor(x.floats()[0]) % 2 == 1), wide.neg(size), size)


def polygamma(order: Wide, x: Wide) -> Wide:
    n = order.whole()
    valid = (n >= 0) & (n <= 100)
    n = np.where(valid, n, 0)
    result = monotone(lambda at: special.polygamma(n, at), x, 512, 1e-280)
    return where(valid & x.positive, wide.widen(result, wide.of(16 * ULP * (n == 0))), UNKNOWN)


def uppergamma(a: Wide, x: Wide) -> Wide:
    """SciPy covers a > 0 and a = 0; below that, Gamma(a, x) = (Gamma(a + 1, x) - x^a e^-x) / a."""
    steps = np.maximum(np.ceil(-a.floats()[0]), 0)
    steps = np.where(steps <= MAX_RECURRENCE, steps, 0)
    start = add(a, wide.of(steps))
    (a_low, a_high), (x_low, x_high) = start.ends(), x.ends()
    low, high = special.gammaincc(a_low, x_high), special.gammaincc(a_high, x_low)
    share = wide.of((low + high) / 2, np.abs(high - low) / 2 + high * 1e-11 + 1e-290)
    result = where(start.zero, monotone(special.exp1, x, 256, 1e-280), mul(share, gamma(start)))
    for step in range(1, int(steps.max()) + 1):
        lowered = sub(start, wide.of(step))
        result = where(steps >= step, wide.div(sub(result, exp(sub(mul(lowered, ln(x)), x))), lowered), result)
    return result


def _is_integer(x: Wide) -> Mask:
    return np.equal(x.radius, 0) & ((x.scale > 53) | ~np.isnan(x.whole()))


def _gamma_quotient(n: Wide, r: Wide) -> Wide:
    rest = sub(n, r)
    below = gamma(add(r, ONE))
    result = wide.div(gamma(add(n, ONE)), mul(below, gamma(add(rest, ONE))))
    if (n.scale < 16).all():
        return result
    # The quotient loses n ln n ulps. For 0 <= r <= n/2: ln(n!/(n-r)!) = r ln n - r(r-1)/2n +- (r+1)^3/n^2.
    inverse = wide.reciprocal(n)
    falling = sub(mul(r, ln(n)), mul(r, sub(r, ONE), wide.HALF, inverse))
    falling = wide.widen(falling, mul(elementary.whole_power(add(r, ONE), 3), inverse, inverse))
    applies = ~r.negative & sub(rest, r).positive & (n.scale >= 16)
    return where(applies, wide.tighter(result, wide.div(exp(falling), below)), result)


def binomial(n: Wide, r: Wide) -> Wide:
    whole = _is_integer(n) & _is_integer(r)
    reflect = whole & n.negative & ~r.negative
    if reflect.any():
        n = where(reflect, sub(sub(r, n), ONE), n)
    result = _gamma_quotient(n, r)
    count = result.whole()
    result = where(whole & ~np.isnan(count), wide.of(count), result)
    result = where(whole & ~n.negative & (r.negative | sub(n, r).negative), wide.ZERO, result)
    return where(reflect, mul(result, elementary.alternating(r)), result) if reflect.any() else result


def count_support(k: Wide, d: Wide, t: Wide, s: Wide) -> Wide:
    return mul(binomial(k, t), binomial(wide.of(d.whole() // s.whole()), t))


def hermite(index: Wide, x: Wide) -> Wide:
    """He_n(x) by the recurrence of h_n = He_n / sqrt(n!), with a power of two taken out of a large x.

    With M the largest of |h_0|, ..., |h_n|, moving x by r moves h_n by at most M (e^(r sqrt n) - 1). The recurrence is
    stable, and its rounding is allowed 8 (n + 1)^1.5 ulps of M.
    """
    n, mantissa, radius, scale = np.broadcast_arrays(index.whole(), *x)
    valid = (n >= 0) & (n <= MAX_HERMITE) & (scale < wide.MAX_SCALE // MAX_HERMITE)
    degree = np.where(valid, n, 0).astype(np.int64)
    taken = np.maximum(scale - 8, 0)
    at, error = Wide(mantissa, radius, scale - taken).floats()
    order = np.argsort(degree.astype(np.int16), kind="stable")
    starts = np.searchsorted(degree[order], np.arange(degree.max(initial=0)), side="right")
    at, damping = at[order], wide.unit_below(-2 * taken[order], np.zeros(1, np.int64))
    before, now, peak, shift = np.zeros(len(at)), np.ones(len(at)), np.ones(len(at)), np.zeros(len(at), np.int64)
    for j, start in enumerate(starts):
        rows = slice(start, None)
        after = (at[rows] * now[rows] - j**0.5 * damping[rows] * before[rows]) / (j + 1) ** 0.5
        before[rows], now[rows] = now[rows], after
        np.maximum(peak[rows], np.abs(after), out=peak[rows])
        if j % 64 == 63:
            gained = np.frexp(peak[rows])[1]
            shift[rows] += gained
            for values in (before, now, peak):
                values[rows] = np.ldexp(values[rows], -gained)
    back = np.empty_like(order)
    back[order] = np.arange(len(order))
    bound = peak[back] * (np.expm1(np.sqrt(degree) * error) + 8 * ULP * (degree + 1) ** 1.5)
    result = wide.normalise(now[back], bound, shift[back] + taken * degree)
    result = mul(result, exp(wide.rounded(special.gammaln(np.arange(len(starts) + 1) + 1) / 2, 8)).take(degree))
    return where(valid, where(x.zero & (degree % 2 == 1), wide.ZERO, result), UNKNOWN)
