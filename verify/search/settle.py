"""Settles one claim, by alternating the hunt for a witness with the search for a proof, cheapest first."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.verdict import NOTHING_KNOWN
from verify.kernel.point.values import claim_at
from verify.kernel.term.claim import Claim
from verify.language.hint import Hint
from verify.search.prover import Prover, find_emptiness
from verify.search.stuck import NO_POINT, Stuck
from verify.search.witness.hunt import COARSE, THOROUGH, Hunt, witness_at

# The shares of the effort that the three tries at a proof get.
QUICK, STEADY, LAST = 0.02, 0.15, 0.8


def settle(
    claim: Claim, hints: Sequence[Hint] = (), known: Mapping[str, Claim] = NOTHING_KNOWN, effort: float = 1.0
) -> Certificate | Stuck:
    """A certificate for `verdict.judge`, or where the search stuck. Effort 1.0 is at most about 15 s of work."""
    if not is_plain(claim):
        from verify.search.finite import settle as finite

        return finite.settle(claim, hints, known, effort)
    if certificate := _by_value(claim):
        return certificate
    hunt = Hunt(claim)
    if witness := hunt.simple():
        return witness
    point = hunt.domain_point()
    if point is None:
        if not isinstance(empty := find_emptiness(claim, effort * STEADY), Stuck):
            return Certificate("empty", empty)
        point = hunt.domain_point(int(effort * THOROUGH))
    if point is None:
        if witness := hunt.coarse():
            return witness
        if not isinstance(empty := find_emptiness(claim, effort * LAST), Stuck):
            return Certificate("empty", empty)
        return NO_POINT
    prover = Prover(claim, hints, known)
    outcome = prover.find(min(QUICK, effort * LAST))
    for search, work, share in ((hunt.coarse, COARSE, STEADY), (hunt.thorough, int(effort * THOROUGH), LAST)):
        if not isinstance(outcome, Stuck):
            break
        if witness := search(work):
            return witness
        if effort * share > QUICK:
            outcome = prover.find(effort * share)
    return outcome if isinstance(outcome, Stuck) else Certificate("proof", outcome, point)


def refute(claim: Claim) -> Certificate | None:
    """The whole hunt for a witness, with no search for a proof."""
    if not is_plain(claim):
        from verify.search.finite import settle as finite

        return finite.refute(claim)
    if not claim.declarations:
        return witness_at(claim, {})
    hunt = Hunt(claim)
    return hunt.simple() or hunt.coarse() or hunt.thorough()


def is_plain(claim: Claim) -> bool:
    return claim.is_scalar and claim.constant is None


def _by_value(claim: Claim) -> Certificate | None:
    """A claim with no variable may need only evaluating."""
    status = "unknown" if claim.declarations else claim_at(claim, {}).status
    if status in ("fails", "undefined"):
        return Certificate("counterexample" if status == "fails" else "no value", point={})
    return Certificate("proof", point={}) if status == "holds" else None
