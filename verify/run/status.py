"""Exit statuses, and the ways in which work can end without a result."""

from collections.abc import Iterable

AS_EXPECTED, FAILED, BAD_INPUT, UNSETTLED, INTERRUPTED = 0, 1, 2, 3, 130
# Input that could not be read comes first: the run has not seen all that it was given.
GRAVEST_FIRST = (BAD_INPUT, FAILED, UNSETTLED, AS_EXPECTED)

ESTABLISHED = ("proved", "conditional")
FAULTS = ("refuted", "undefined", "vacuous")
OPEN = ("checked", "undecided")


class InternalError(Exception):
    """Two independent paths contradict each other, so no result of the run can be trusted."""


class Stopped(Exception):
    """A job ran out of time or memory, or crashed. The message says which."""


def status_of(verdict: str) -> int:
    """The status for a claim that was expected to be proved."""
    return AS_EXPECTED if verdict in ESTABLISHED else FAILED if verdict in FAULTS else UNSETTLED


def gravest(statuses: Iterable[int]) -> int:
    return min(statuses, key=GRAVEST_FIRST.index, default=AS_EXPECTED)
