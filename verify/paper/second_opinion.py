"""mpmath's own value of theta_k. It shares no code and no inverse function with Arb."""

import mpmath

NEWTON_STEPS = 40
# Past this argument mpmath's erfc overflows on the way; Tricomi's U gives the same function, scaled.
LARGE = 10**6


def confirms_theta(log_2k: str, value: str, digits: int) -> bool:
    """Whether `value` is theta_k to `digits` digits. The dimension comes as ln(2k), which is moderate and never 0."""
    with mpmath.workdps(digits + 25):
        log_k = mpmath.mpf(log_2k) - mpmath.ln2
        return bool(abs(_theta(log_k) / mpmath.mpf(value) - 1) < mpmath.mpf(10) ** -(digits + 1))


def _theta(log_k: mpmath.mpf) -> mpmath.mpf:
    """Newton's method on ln erfc(x) = ln(1 - 2^(-1/k)). The left side is concave, so it converges from the right."""
    if log_k > mpmath.mp.prec:
        target = mpmath.ln(mpmath.ln2) - log_k
    else:
        target = mpmath.ln(-mpmath.expm1(-mpmath.ln2 * mpmath.exp(-log_k)))
    x = mpmath.sqrt(-target)
    for _ in range(NEWTON_STEPS):
        scaled = _scaled_erfc(x)
        step = (mpmath.ln(scaled) - x * x - target) * scaled * mpmath.sqrt(mpmath.pi) / 2
        x += step
        if abs(step) < x * mpmath.eps * 2**20:
            break
    return x * mpmath.sqrt(2)


def _scaled_erfc(x: mpmath.mpf) -> mpmath.mpf:
    """exp(x^2) erfc(x)."""
    if x > LARGE:
        return mpmath.hyperu(0.5, 0.5, x * x) / mpmath.sqrt(mpmath.pi)
    return mpmath.erfc(x) * mpmath.exp(x * x)
