"""One link as a job sees it, and what the job finds. Neither has a place, so both outlast an edit elsewhere."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal, NamedTuple

from verify.kernel.term.claim import Relation

Outcome = Literal["proved", "conditional", "suspect", "open", "definition", "unread"]


class Premise(NamedTuple):
    """`is_whole`: its left side is an integer."""

    relation: Relation
    doubts: tuple[str, ...] = ()
    defines: bool = False
    is_whole: bool = False


class LinkQuestion(NamedTuple):
    """`doubts` are the guesses in its reading. The `matrices` are used as such somewhere in the paper.

    A link `is_step` of a longer chain. One that is not `is_claimed` may be a condition, or an equation to be solved.
    `neighbours` are all that is surely said of the premises' terms, which must not contradict them.
    Two more only keep it from being a suspect: its terms that are `described` in words, and `constraints` on several.
    """

    relation: Relation
    premises: tuple[Premise, ...] = ()
    doubts: tuple[str, ...] = ()
    matrices: tuple[str, ...] = ()
    is_step: bool = False
    is_claimed: bool = True
    neighbours: tuple[Relation, ...] = ()
    described: tuple[str, ...] = ()
    constraints: tuple[Relation, ...] = ()


class LinkAnswer(NamedTuple):
    """`used` numbers the premises. A suspect has a `point`, its two `sides` there, and a `likelihood` from 0 to 1."""

    outcome: Outcome
    reason: str = ""
    used: Sequence[int] = ()
    conditions: Sequence[str] = ()
    point: Sequence[Sequence[str]] = ()
    sides: Sequence[str] = ()
    edit: str = ""
    likelihood: float = 0
    mark: str = ""
    is_assumed: bool = False
