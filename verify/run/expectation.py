"""What a proof file expects of each reading, and the problem if it does not get it."""

from verify.kernel.judge.ledger import Standing
from verify.language.statement import Step
from verify.run.plan import Reading, has_additions, is_trusted, printed_key
from verify.run.record import ProblemRecord
from verify.run.status import ESTABLISHED, FAILED, FAULTS, OPEN, UNSETTLED

_STRONGER = {"conditional": ("proved",), **dict.fromkeys(OPEN, (*ESTABLISHED, "checked"))}


def expected(step: Step, key: str) -> tuple[str, ...]:
    """The verdicts that are as expected, the usual one first. Empty if any will do."""
    amended = printed_key(step) != step.id
    if key == printed_key(step):
        if step.expect is not None and step.printed is not None:
            return (step.expect, *_STRONGER.get(step.expect, ()))
        if step.erratum is not None and step.erratum.kind == "false" and step.printed is not None:
            return ("refuted",)
        if amended and (step.erratum is not None or has_additions(step) or is_trusted(step)):
            return ()
    return ("assumed",) if is_trusted(step) else ESTABLISHED


def wants_verdict(reading: Reading) -> bool:
    """Whether it would be a problem to leave the reading unsettled."""
    verdicts = expected(reading.step, reading.key)
    return bool(verdicts) and verdicts[0] not in OPEN


def problems_of(step: Step, printed: Standing, final: Standing, strict: bool) -> list[ProblemRecord]:
    as_printed = printed.verdict.value
    verdicts = {printed_key(step): as_printed, step.id: final.verdict.value}
    problems: list[ProblemRecord] = []
    for key, verdict in verdicts.items():
        if (wanted := expected(step, key)) and verdict not in wanted:
            subject = "it" if len(verdicts) == 1 else "its amended version" if key == step.id else "as printed, it"
            status = FAILED if verdict in FAULTS or wanted[0] in FAULTS else UNSETTLED
            message = f"{subject} is {verdict}, but was expected to be {wanted[0]}"
            problems.append({"where": step.id, "status": status, "message": message})
    if final.lacking and not is_trusted(step):
        message = f"it holds only with what was added to its premises ({'; '.join(final.lacking)}); add that here too"
        problems.append({"where": step.id, "status": UNSETTLED, "message": message})
    if final.astray and step.follows is None:
        message = "the chain that starts here goes both up and down, so it says nothing of its two ends"
        problems.append({"where": step.id, "status": UNSETTLED, "message": message})
    if strict and not problems and (step.erratum is not None or as_printed in FAULTS):
        problems.append({"where": step.id, "status": FAILED, "message": "a known erratum, which --strict counts"})
    return problems
