"""From a certificate to a finding, for one version of a step."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from verify.kernel.judge.verdict import Finding, judge
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Claim
from verify.language.statement import Version
from verify.run.certificate_json import decode


def judged_version(version: Version, finding: Finding) -> Version:
    """What a finding is about: a step is stated with all that is in force, unless it was proved with less."""
    if finding.established is not None and finding.established.declarations == version.claim.declarations:
        return version
    return version.in_force or version


def judge_stored(version: Version, stored: Any, known: Mapping[str, Claim]) -> Finding:
    """The finding for a certificate as it was encoded. Raises Rejected if it earns none for this version."""
    claim, certificate = decode(stored)
    for stated in filter(None, (version, version.in_force)):
        if claim == stated.claim:
            finding = judge(claim, certificate, known)
            if judged_version(version, finding) is stated:
                return finding
    raise Rejected("it was made for another claim")
