"""From a certificate to a finding on one version of a step, and from all the findings to the ledger's verdicts."""

from collections.abc import Mapping
from typing import Any, Literal

from verify.kernel.judge.ledger import Entry, Standing, resolve
from verify.kernel.judge.verdict import UNDECIDED, Finding, judge
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Claim
from verify.language.printers.text import to_text
from verify.language.statement import Step, Version
from verify.run.certificate_json import decode
from verify.run.plan import Plan, is_trusted, printed_key


def judged_version(version: Version, finding: Finding) -> Version:
    """What a finding is about: a step is stated with all that is in force, unless it was proved with less."""
    if finding.established is not None and finding.established.declarations == version.claim.declarations:
        return version
    return version.in_force or version


def judge_stored(version: Version, stored: Any, known: Mapping[str, Claim]) -> Finding | str:
    """The finding for a certificate as it was encoded, or why it earns none for this version."""
    try:
        claim, certificate = decode(stored)
        for stated in filter(None, (version, version.in_force)):
            if claim == stated.claim and judged_version(version, finding := judge(claim, certificate, known)) is stated:
                return finding
    except Rejected as error:
        return str(error)
    return "it was made for another claim"


def standings_of(plan: Plan, findings: Mapping[str, Finding]) -> dict[str, Standing]:
    """The ledger's verdict on each step, as printed and as amended."""
    keys = {key: step for step in plan.steps.values() for key in (printed_key(step), step.id)}
    return resolve(
        {key: _entry(step, key == step.id, findings.get(key, UNDECIDED), plan) for key, step in keys.items()}
    )


def _entry(step: Step, is_final: bool, finding: Finding, plan: Plan) -> Entry:
    links = [(is_final and link.amended) or link.printed for link in plan.chains[step.id]]
    signs = tuple(link.claim.relations[0].symbol for link in links if link)
    version, rests_on = (is_final and step.amended) or step.printed, tuple(plan.premises(step))
    trust: Literal["cited", "assumed"] = "cited" if step.role == "cited" else "assumed"
    if version is None:
        return Entry(trust=trust if is_final else None, rests_on=rests_on, chain=signs, has_formula=False)
    # A proof must show the hypotheses of what it uses. `rests on` shows nothing, so it takes over the added ones.
    trusted = [plan.steps[name] for name in rests_on if name in plan.readings and is_trusted(plan.steps[name])]
    needs = {to_text(each) for premise in trusted for each in premise.added if each not in version.claim.conditions}
    entry = Entry(finding, rests_on=rests_on, needs=frozenset(needs), chain=signs)
    words = frozenset(step.added_words)
    if not is_final:
        # A claim's formula may take its added words for granted, in how it was written.
        return entry._replace(needs=entry.needs | words) if step.role == "claim" else entry
    if not is_trusted(step):
        return entry._replace(granted=words)
    usable = version.claim if version.large is None and version.claim.constant is None else None
    return entry._replace(trust=trust, claim=usable, needs=entry.needs | words, granted=words)
