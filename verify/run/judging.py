"""From a certificate to a finding, for a claim that may be made only for large values of one variable."""

from __future__ import annotations

from collections.abc import Mapping

from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.verdict import NOTHING_KNOWN, Finding, Verdict, judge
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Claim


def judge_version(
    claim: Claim, large: str | None, certificate: Certificate, known: Mapping[str, Claim] = NOTHING_KNOWN
) -> Finding:
    """Raises Rejected if the certificate earns no verdict."""
    if certificate.kind == "threshold" and certificate.variable != large:
        raise Rejected(f"the claim is not made for large {certificate.variable} only")
    finding = judge(claim, certificate, known)
    # One failure says nothing against "for large k", unless k plays no part in it.
    if large is not None and finding.verdict in (Verdict.REFUTED, Verdict.UNDEFINED) and _matters(large, claim):
        return Finding(Verdict.UNDECIDED, failure=finding.failure)
    return finding


def _matters(name: str, claim: Claim) -> bool:
    """Whether raising the variable could move a point out of the domain, or change a relation there."""
    others = [bound for each in claim.declarations if each.name != name for bound in each.bounds]
    capped = any(each.name == name and each.upper is not None for each in claim.declarations)
    return capped or any(name in each.free for each in (*others, *claim.hypotheses, *claim.relations))
