"""What a proof file expects of each reading, and the problem if it does not get it."""

from __future__ import annotations

from verify.language.statement import Step
from verify.run.plan import Reading, has_additions, printed_key
from verify.run.record import Problem
from verify.run.status import ESTABLISHED, FAILED, FAULTS, UNSETTLED

_OPEN = ("checked", "undecided")


def expected(step: Step, key: str) -> tuple[str, ...]:
    """The verdicts that are as expected, the usual one first. Empty if any will do."""
    amended = printed_key(step) != step.id
    if key == printed_key(step):
        if step.expect is not None:
            return (step.expect, *ESTABLISHED, "checked") if step.expect in _OPEN else (step.expect,)
        if step.erratum is not None and step.erratum.kind == "false" and step.printed is not None:
            return ("refuted",)
        if amended and (step.erratum is not None or has_additions(step) or step.assumed is not None):
            return ()
    if step.printed is None or step.assumed is not None or step.role == "cited":
        return ("assumed", "conditional")
    return ESTABLISHED


def wants_verdict(reading: Reading) -> bool:
    """Whether it would be a problem to leave the reading unsettled."""
    verdicts = expected(reading.step, reading.key)
    return bool(verdicts) and verdicts[0] not in _OPEN


def problems_of(step: Step, as_printed: str, final: str, strict: bool) -> list[Problem]:
    verdicts = {printed_key(step): as_printed, step.id: final}
    problems: list[Problem] = []
    for key, verdict in verdicts.items():
        if (wanted := expected(step, key)) and verdict not in wanted:
            subject = "it" if len(verdicts) == 1 else "its amended version" if key == step.id else "as printed, it"
            status = FAILED if verdict in FAULTS or wanted[0] in FAULTS else UNSETTLED
            message = f"{subject} is {verdict}, but was expected to be {wanted[0]}"
            problems.append({"where": step.id, "status": status, "message": message})
    if strict and not problems and (step.erratum is not None or as_printed in FAULTS):
        problems.append({"where": step.id, "status": FAILED, "message": "a known erratum, which --strict counts"})
    return problems
