"""A certified alpha for which the cube is alpha-approximately d-resilient, by iterating Proposition 13.

The version used has a bound N in place of the norm: if ||f||_2 <= N, ||Low f||_2 <= rho <= aN and a > 1, then
tau = rho (4e ln 3k + (8e/d) ln(aN/rho))^(d/2) gives ||Low TruncHigh f||_2 <= rho/a and ||TruncHigh f - f||_1 <= 2 rho.
TruncHigh never raises the 2-norm, so N = 1 serves every step. The limit has no low part, is bounded by 1 + sum tau_i
and lies within sum 2 rho_i of the cube; scaling it into [-1, 1] moves it by at most sum tau_i.
"""

from typing import NamedTuple

from flint import arb, ctx

from verify.kernel.term.expr import Expr
from verify.paper import balls
from verify.paper.weight import MAX_DEGREE, lemma9_bound, weight_ball

DIGITS = 6
BITS = 128
MAX_STEPS = 200
# Schedules tried beside the paper's a = 4^d: a = 2^n for these n.
SHRINK_EXPONENTS = range(1, 25)


class Resilience(NamedTuple):
    """Every alpha is rounded up. `lemma10` puts the exact weight into that lemma, `lemmas9_and_10` Lemma 9's bound,
    and `lemma8` is k^-0.49; the paper claims these three for large k only. They are None where they say nothing.
    """

    alpha: str
    below_one: bool
    summary: str
    schedule: str
    paper_schedule: str
    lemma10: str | None
    lemmas9_and_10: str | None
    lemma8: str
    weight: str
    status: str = "computed"


def threshold(k: arb, d: int, a: arb, rho: arb, norm: arb) -> arb:
    """Proposition 13's tau."""
    e = arb.const_e()
    return rho * (4 * e * (3 * k).log() + 8 * e / d * (a * norm / rho).log()).sqrt() ** d


def schedule_alpha(k: arb, d: int, rho: arb, a: arb) -> arb:
    """An upper bound for the sum of tau_i + 2 rho_i, with rho_i = rho / a^(i-1).

    The base of tau_i grows by a constant at each step, so tau_(i+1) / tau_i falls: a geometric series bounds the tail.
    """
    total, tau = 2 * rho * a / (a - 1), threshold(k, d, a, rho, arb(1))
    for _ in range(MAX_STEPS):
        total, rho = total + tau, rho / a
        following = threshold(k, d, a, rho, arb(1))
        tail = following / (1 - following / tau) if following < tau else arb.pos_inf()
        if tail * 2**40 < total:
            break
        tau = following
    return (total + tail).upper()


def _lemma10(k: arb, d: int, gamma: arb) -> str | None:
    return balls.decimal(gamma ** arb("0.498") * (72 * k.log()).sqrt() ** d, DIGITS, "up") if k > 1 else None


def resilience(k: Expr, d: int) -> Resilience:
    balls.check_range("d", d, 0, MAX_DEGREE)
    balls.check_constant("k", k, 1)
    weight = balls.refine(lambda bits: weight_ball(balls.ball_of(k, bits), d), 20)
    # A power of k loses as many bits as ln k has.
    mantissa, exponent = balls.ball_of(k, BITS).upper().man_exp()
    bits = BITS + (mantissa.bit_length() + exponent).bit_length()
    with ctx.workprec(bits):
        size = balls.ball_of(k, bits)
        lemma8 = balls.decimal(size ** arb("-0.49"), DIGITS, "up")
        if d < 2:
            summary = f"The cube has no weight up to degree {d}, so it is exactly {d}-resilient."
            return Resilience("0", True, summary, "no truncation is needed", "0", None, None, lemma8, "0")
        rho = weight.sqrt().upper()
        alphas = {n: schedule_alpha(size, d, rho, arb(2) ** n) for n in (2 * d, *SHRINK_EXPONENTS)}
        best = min(alphas, key=alphas.__getitem__)
        alpha = balls.decimal(alphas[best], DIGITS, "up")
        below_one = alphas[best] < 1 - arb(10) ** -DIGITS
        if below_one:
            summary = f"The cube is {alpha}-approximately {d}-resilient, given Propositions 12 and 13."
        else:
            summary = f"alpha = {alpha} is not below 1, so it says nothing: the zero function is within 1 of the cube."
        return Resilience(
            alpha=alpha,
            below_one=below_one,
            summary=summary,
            schedule=f"each step divides the low part's norm by 2^{best}; the paper's divides it by 4^{d}",
            paper_schedule=balls.decimal(alphas[2 * d], DIGITS, "up"),
            lemma10=_lemma10(size, d, weight),
            lemmas9_and_10=_lemma10(size, d, lemma9_bound(size, d)),
            lemma8=lemma8,
            weight=balls.decimal(weight, DIGITS, "up"),
        )
