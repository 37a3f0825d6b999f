"""Definition 11's TruncHigh, run on a step function of one variable. The iterates are piecewise polynomials."""

from typing import NamedTuple

from flint import arb, arb_poly

from verify.paper import piecewise
from verify.paper.piecewise import Piecewise
from verify.paper.resilience import threshold


class Iterate(NamedTuple):
    function: Piecewise
    low: arb_poly
    low_norm: arb
    sup: arb


class Truncation(NamedTuple):
    """One application. `cut` is the outermost point where |Low f| = tau; `moved` is ||TruncHigh f - f||_1."""

    before: Iterate
    after: Iterate
    tau: arb
    cut: arb
    moved: arb


def start(f: Piecewise, d: int) -> Iterate:
    return Iterate(f, *piecewise.low_part(f, d), piecewise.norm_sup(f))


def trunc_high(before: Iterate, d: int, tau: arb) -> Truncation:
    """High f has no low part, so the result's is minus that of the removed tails. That form does not cancel."""
    f, low, zero = before.function, before.low, arb_poly()
    crossings = piecewise.real_roots(low - tau) + piecewise.real_roots(low + tau)
    cuts = tuple(piecewise.ordered([*f.cuts, *crossings]))
    spans = []  # the result, minus what is removed, and the change, on each span
    for x in piecewise.between(cuts):
        piece, size = f.piece_at(x), abs(low(x))
        if not (size < tau or size > tau):
            raise ArithmeticError("|Low f| is too near tau")
        spans.append((piece - low, zero, low) if size < tau else (zero, low - piece, piece))
    result, removed, change = (Piecewise(cuts, pieces, f.parity) for pieces in zip(*spans))
    after = Iterate(result, *piecewise.low_part(removed, d), piecewise.norm_sup(result))
    return Truncation(
        before, after, tau, max(map(abs, crossings), key=arb.mid, default=arb(0)), piecewise.norm_1(change)
    )


def on_paper_schedule(f: Piecewise, d: int, count: int) -> list[tuple[Truncation, arb]]:
    """The first steps of equation (2) at k = 1, each with its rho. Proposition 13's a is 4^d."""
    iterate, steps, a = start(f, d), [], arb(4) ** d
    rho = iterate.low_norm
    for _ in range(count):
        step = trunc_high(iterate, d, threshold(arb(1), d, a, rho, piecewise.norm_2(iterate.function)))
        steps.append((step, rho))
        iterate, rho = step.after, rho / a
    return steps


def with_fixed_tau(f: Piecewise, d: int, tau: arb, count: int) -> list[Truncation]:
    steps = [trunc_high(start(f, d), d, tau)]
    while len(steps) < count:
        steps.append(trunc_high(steps[-1].after, d, tau))
    return steps
