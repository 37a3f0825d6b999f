"""`prove` and `threshold`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING

from verify.cli.console import print_json, within_timeout
from verify.run.backstop import Stopped
from verify.run.status import status_of

if TYPE_CHECKING:
    from verify.run.record import Answer

# An effort of 1 is sized to end within this many seconds.
SECONDS_PER_EFFORT = 20


def run_prove(options: Namespace) -> int:
    return _settle(options, None)


def run_threshold(options: Namespace) -> int:
    return _settle(options, options.variable.strip())


def _settle(options: Namespace, variable: str | None) -> int:
    def job() -> Iterator[Answer]:
        from verify.run.answer import open_answer, prove_claim, read_claim, threshold_claim

        claim = read_claim(options.claim, options.declarations, options.assumptions)
        # Sent first, so that what was read is shown even if the search has to be stopped.
        yield open_answer(claim)
        effort = options.timeout / SECONDS_PER_EFFORT
        yield prove_claim(claim, effort) if variable is None else threshold_claim(claim, variable, effort)

    answer: Answer = {
        "claim": {"text": options.claim, "latex": ""},
        "domain": [],
        "hypotheses": [],
        "verdict": "undecided",
        "explanation": [],
    }
    try:
        for message in within_timeout(job, options):
            answer = message
    except Stopped as reason:
        if answer["verdict"] == "undecided":
            advice = f"the search was stopped: {reason}. Raise --timeout, narrow the ranges, or split the claim"
            answer["stuck"] = {"region": "the whole domain", "advice": advice}
    if options.json:
        print_json(answer)
    else:
        from verify.report.plain import print_answer

        print_answer(answer)
    return status_of(answer["verdict"])
