"""`prove` and `threshold`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Iterator
from importlib import import_module
from typing import TYPE_CHECKING

from verify.cli.console import print_json, within_timeout
from verify.run.question import Question
from verify.run.status import status_of

if TYPE_CHECKING:
    from verify.run.record import AnswerRecord

# An effort of 1 is sized to end within this many seconds.
SECONDS_PER_EFFORT = 20


def run_prove(options: Namespace) -> int:
    return _settle(options, None)


def run_threshold(options: Namespace) -> int:
    return _settle(options, options.variable)


def _settle(options: Namespace, variable: str | None) -> int:
    effort = options.timeout / SECONDS_PER_EFFORT
    question = Question(options.claim, options.declarations, options.assumptions, variable, effort)

    def answers() -> Iterator[AnswerRecord]:
        for each in within_timeout(question.answers, options):
            if not options.json:
                import_module("verify.report.plain")  # while the child searches, it takes no time
            yield each

    answer = question.last(answers(), "--timeout")
    if options.json:
        print_json(answer)
    else:
        from verify.report.plain import print_answer

        print_answer(answer)
    return status_of(answer["verdict"])
