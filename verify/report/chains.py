"""A statement's steps in displays, as a paper sets them: each chain in one, with a line for each link."""

from itertools import groupby, takewhile
from typing import NamedTuple

from verify.report.evidence import additions, domain
from verify.report.phrase import Phrase, join, lines_of
from verify.report.view import View
from verify.run.record import Formula, StatementRecord, StepRecord


class Line(NamedTuple):
    step: StepRecord
    start: Formula | None  # the left side, unless the line before ends with it
    rest: list[Formula]
    conditions: Phrase  # those that no earlier line of the display has


class Display(NamedTuple):
    place: str
    lines: list[Line]


def displays(statement: StatementRecord, role: str, view: View) -> list[Display]:
    steps = [step for step in statement["steps"] if step["role"] == role]
    found = []
    for _, group in groupby(steps, lambda step: step["chain"] or step["id"]):
        links = list(group)
        places = [view.link(step["id"], statement).label.split(", ") for step in links]
        shared = [parts[0] for parts in takewhile(lambda parts: len(set(parts)) == 1, zip(*places))]
        found.append(Display(", ".join(shared or places[0]), _lines(links)))
    return found


def change(step: StepRecord) -> Phrase:
    """What heads a step's amended version. Beside a replacement that was written by hand, it is only an example."""
    erratum = step["erratum"]
    repair = "From the corrected line" if step["chain"] and not erratum else "Corrected"
    repair = "This formula alone, corrected" if erratum and erratum["replacement"] else repair
    added: Phrase = [", and with " if step["repaired"] else "With ", *additions(step), " added"]
    return [repair if step["repaired"] else "", *(added if step["added"] else [])]


def _lines(links: list[StepRecord]) -> list[Line]:
    lines, seen, end = [], list[object](), None
    for step in links:
        if (version := step["printed"]) is None:
            lines.append(Line(step, None, [], []))
            continue
        start, *rest = lines_of(version["relations"]) or [version["formula"]]
        conditions = domain(version)[::2]
        new = join(one for one in conditions if one not in seen)
        lines.append(Line(step, None if start == end else start, rest, new))
        seen += conditions
        end = version["relations"][-1]["right"] if version["relations"] else None
    return lines
