"""Final verdicts: for steps that use one another, and for statements that are made of steps."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Literal, NamedTuple

from verify.kernel.judge.verdict import UNDECIDED, Finding, Verdict
from verify.kernel.term.claim import Claim

_FAULTS = (Verdict.REFUTED, Verdict.UNDEFINED, Verdict.VACUOUS)
_USABLE = (Verdict.ASSUMED, Verdict.CONDITIONAL, Verdict.PROVED)
_WEAKEST_FIRST = (*_FAULTS, Verdict.UNDECIDED, Verdict.CHECKED, *_USABLE)


class Entry(NamedTuple):
    """One version of one step. With `trust` it is not proved; `claim` is then what others may use, if anything.

    A proviso is a hypothesis that no claim holds, such as one in words. The step is true only under those that it
    `needs`, and is stated under those that are `granted`. A formula inherits the needs of its premises; an argument in
    words is assumed to meet them. `chain` has the relation signs of the chain that the step is in.
    """

    finding: Finding = UNDECIDED
    trust: Literal["cited", "assumed"] | None = None
    claim: Claim | None = None
    rests_on: tuple[str, ...] = ()
    needs: frozenset[str] = frozenset()
    granted: frozenset[str] = frozenset()
    chain: tuple[str, ...] = ()
    has_formula: bool = True


class Standing(NamedTuple):
    """A verdict under the `provisos`, with the cited facts and the assumptions behind it, however indirect.

    `lacking` are the provisos that were not granted. `missing` names the direct premises that support nothing, or that
    lead round a circle. A link of a chain whose directions disagree is `astray`, and supports nothing.
    """

    verdict: Verdict
    cites: tuple[str, ...] = ()
    assumes: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    provisos: tuple[str, ...] = ()
    lacking: tuple[str, ...] = ()
    astray: bool = False

    @property
    def as_stated(self) -> Standing:
        """The standing under no more provisos than were granted."""
        return Standing(Verdict.UNDECIDED, astray=self.astray) if self.lacking else self


def resolve(entries: Mapping[str, Entry]) -> dict[str, Standing]:
    """The standing of each entry.

    A proof is `proved` if each claim that it used is the very claim that was proved under that name, and all that it
    rests on is proved. It is `conditional` if any of these is cited, assumed or conditional; a name that is rested on
    and has no entry is assumed. What is taken on trust is `assumed`. Either is `undecided` if a premise falls.
    """
    standings: dict[str, Standing] = {}
    premises: dict[str, set[str]] = {}
    for name, entry in entries.items():
        verdict = entry.finding.verdict
        # No point can be shown to meet a proviso, so none is a witness against a step that is granted one.
        if entry.granted and verdict in (Verdict.REFUTED, Verdict.UNDEFINED):
            verdict = Verdict.UNDECIDED
        if verdict in _FAULTS or (entry.trust is None and verdict is not Verdict.PROVED):
            standings[name] = Standing(verdict, astray=_disagree(entry.chain))
        else:
            premises[name] = {*entry.rests_on, *(used for used, _ in _uses(entry))} & entries.keys()
    while ready := [name for name in premises if name not in standings and premises[name] <= standings.keys()]:
        standings.update([(name, _standing(entries[name], premises[name], entries, standings)) for name in ready])
    # Whatever never became ready lies on a circle, or behind one.
    circling = {name: sorted(premises[name] - standings.keys()) for name in premises if name not in standings}
    return standings | {name: Standing(Verdict.UNDECIDED, missing=tuple(names)) for name, names in circling.items()}


def together(parts: Mapping[str, Standing], complete: bool = True) -> Standing | None:
    """The standing of a statement: that of its weakest part. It is not `complete` if a part could not be read."""
    verdicts = [part.verdict for part in parts.values()]
    if not complete or any(part.astray for part in parts.values()):
        verdicts.append(Verdict.UNDECIDED)
    if not verdicts:
        return None
    cites = {name for part in parts.values() for name in part.cites} - parts.keys()
    assumes = {name for part in parts.values() for name in part.assumes} - parts.keys()
    return Standing(min(verdicts, key=_WEAKEST_FIRST.index), tuple(sorted(cites)), tuple(sorted(assumes)))


def _uses(entry: Entry) -> tuple[tuple[str, Claim], ...]:
    return () if entry.trust else entry.finding.uses


def _offered(entry: Entry) -> Claim | None:
    return entry.claim if entry.trust else entry.finding.established


def _disagree(signs: Iterable[str]) -> bool:
    return {sign[0] for sign in signs} >= {"<", ">"}


def _standing(
    entry: Entry, premises: set[str], entries: Mapping[str, Entry], standings: Mapping[str, Standing]
) -> Standing:
    astray = _disagree(entry.chain)
    missing = {name for name, claim in _uses(entry) if name not in entries or _offered(entries[name]) != claim}
    missing.update(name for name in premises if standings[name].verdict not in _USABLE or standings[name].astray)
    if missing:
        return Standing(Verdict.UNDECIDED, missing=tuple(sorted(missing)), astray=astray)
    cites = {name for name in premises if entries[name].trust == "cited"}
    assumes = {name for name in premises if entries[name].trust == "assumed"} | (set(entry.rests_on) - premises)
    provisos = set(entry.needs)
    for name in premises:
        cites.update(standings[name].cites)
        assumes.update(standings[name].assumes)
        provisos.update(standings[name].provisos if entry.has_formula else ())
    verdict = Verdict.ASSUMED if entry.trust else Verdict.CONDITIONAL if cites or assumes else Verdict.PROVED
    return Standing(
        verdict,
        tuple(sorted(cites)),
        tuple(sorted(assumes)),
        provisos=tuple(sorted(provisos)),
        lacking=tuple(sorted(provisos - entry.granted)),
        astray=astray,
    )
