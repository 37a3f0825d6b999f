"""Final verdicts for results that use one another."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from verify.kernel.judge.verdict import Finding, Verdict
from verify.kernel.term.claim import Claim

_USABLE = (Verdict.PROVED, Verdict.CONDITIONAL, Verdict.ASSUMED)


class Standing(NamedTuple):
    """A final verdict, with the cited facts and the assumptions behind it, however indirect.

    `missing` names the direct uses that were not established, or that lead round a circle.
    """

    verdict: Verdict
    cites: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


def resolve(
    findings: Mapping[str, Finding],
    cited: Mapping[str, Claim],
    assumed: Mapping[str, Claim | None],
    rests_on: Mapping[str, Sequence[str]],
) -> dict[str, Standing]:
    """The standing of each finding, cited fact and assumed step (None for one in words).

    A proof stays `proved` if each claim that it used is the very claim that was cited or proved under that name. It is
    `conditional` if one was assumed or is conditional, or if it rests on anything by an argument in words. Otherwise it
    is `undecided`. A name that is rested on but is not in the ledger, such as a whole statement, is an assumption. A
    cited or assumed step whose own finding is a failure supports nothing.
    """
    standings: dict[str, Standing] = {}
    claims: dict[str, Claim | None] = {}
    needs: dict[str, set[str]] = {}
    names = sorted({*findings, *cited, *assumed})
    for name in names:
        finding = findings.get(name)
        if finding is not None and finding.verdict in (Verdict.REFUTED, Verdict.UNDEFINED, Verdict.VACUOUS):
            standings[name] = Standing(finding.verdict)
        elif name in cited:
            standings[name], claims[name] = Standing(Verdict.ASSUMED, cites=(name,)), cited[name]
        elif name in assumed:
            claims[name], needs[name] = assumed[name], set()
        elif finding is not None and finding.verdict is Verdict.PROVED:
            claims[name], needs[name] = finding.established, {used for used, _ in finding.uses}
        else:
            standings[name] = Standing(findings[name].verdict)
    for name in needs:
        needs[name] = needs[name].union(rests_on.get(name, ())).intersection(names)

    def stand(name: str) -> Standing:
        uses = () if name in assumed else findings[name].uses
        glue = rests_on.get(name, ())
        parents = [standings[each] for each in needs[name]]
        missing = {used for used, claim in uses if claims.get(used) != claim}
        missing.update(each for each in needs[name] if standings[each].verdict not in _USABLE)
        if missing:
            return Standing(Verdict.UNDECIDED, missing=tuple(sorted(missing)))
        cites = {fact for parent in parents for fact in parent.cites}
        assumes = {each for parent in parents for each in parent.assumes}
        assumes.update(each for each in glue if each not in needs[name])
        # An argument in words is an assumption of the step that makes it.
        if name in assumed or (glue and not assumes.issuperset(glue)):
            assumes.add(name)
        verdict = Verdict.ASSUMED if name in assumed else Verdict.CONDITIONAL if assumes else Verdict.PROVED
        return Standing(verdict, tuple(sorted(cites)), tuple(sorted(assumes)))

    # Whatever never becomes ready lies on a circle, or behind one.
    while ready := [name for name in needs if name not in standings and needs[name] <= standings.keys()]:
        standings.update((name, stand(name)) for name in ready)
    return {
        name: standings.get(name) or Standing(Verdict.UNDECIDED, missing=tuple(sorted(needs[name] - standings.keys())))
        for name in names
    }
