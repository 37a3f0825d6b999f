"""Tells a slip from a step that uses a fact from elsewhere. A counterexample alone is no evidence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import islice

from verify.kernel.judge.verdict import Failure
from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import Expr, nodes
from verify.language.printers.text import to_text
from verify.scan.claims import Reading
from verify.scan.facts import is_single
from verify.scan.pieces import HIDDEN, is_piece, stated, unknowns, written
from verify.scan.question import Answer, Question
from verify.scan.remainder import remainder
from verify.scan.trials import Trial, trial
from verify.search.edits import Edit, wider_edits

_EDITS_TRIED, _EFFORT = 500, 0.02
DEBUG: list = []


def suspicion(question: Question, failed: Sequence[tuple[Reading, Trial]]) -> Answer | None:
    """`failed` are the readings of the link, none of which holds."""
    if not question.is_claimed:
        return None
    for reading, tried in failed:
        if reading.way.is_binary:
            continue
        left, symbol, right = reading.relation
        first, second = unknowns(left), unknowns(right)
        is_closed = first == second
        if 2 * len(first & second) < len(first | second):
            continue
        edit, tight = _edit(reading, tried)
        share = len(tried.failing) / len(tried.points)
        a, b = (unknowns(side) for side in remainder(reading.relation)[::2])
        DEBUG.append(dict(sym=symbol, closed=is_closed, core=a == b, sub=a <= b or b <= a, step=question.is_step, share=round(share, 1), edit=edit and edit.kind, tight=tight, eq=len(reading.way.equations), n=len(first | second), doubts=len(question.doubts), rem=stated(remainder(reading.relation))[:170]))
        if not (edit or is_closed):
            continue
        if failure := tried.failure():
            return _answer(reading, failure, edit, 0.5)
    return None


def _edit(reading: Reading, tried: Trial) -> tuple[Edit | None, bool]:
    for edit in islice(wider_edits(reading.relation), _EDITS_TRIED):
        if (values := tried.fits(edit.relation)) is not None:
            tight = all(abs(a - b) <= 1e-9 * abs(a) for a, b in values)
            return edit, tight
    return None, False


def _answer(reading: Reading, failure: Failure, edit: Edit | None, likelihood: float) -> Answer:
    return Answer("suspect")
