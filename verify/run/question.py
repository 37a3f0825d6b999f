"""One claim, asked under a wall clock. Only the child process loads the language, the search and the kernel."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from verify.run.status import Stopped

if TYPE_CHECKING:
    from verify.run.record import AnswerRecord


class Question(NamedTuple):
    """With a `variable`, it asks for a threshold in that variable."""

    claim: str
    declarations: Sequence[str]
    assumptions: Sequence[str]
    variable: str | None
    effort: float

    def answers(self) -> Iterator[AnswerRecord]:
        """First how the claim was read, so that this is shown even if the search has to be stopped."""
        from verify.run.answer import open_answer, prove_claim, read_claim, threshold_claim

        claim = read_claim(self.claim, self.declarations, self.assumptions)
        yield open_answer(claim)
        if self.variable is None:
            yield prove_claim(claim, self.effort)
        else:
            yield threshold_claim(claim, self.variable, self.effort)

    def last(self, answers: Iterable[AnswerRecord], option: str) -> AnswerRecord:
        """The last of the answers to arrive. `option` is the caller's name for the timeout."""
        answer: AnswerRecord = {
            "claim": {"text": self.claim, "latex": ""},
            "domain": [],
            "hypotheses": [],
            "verdict": "undecided",
            "explanation": [],
        }
        try:
            for message in answers:
                answer = message
        except Stopped as reason:
            if answer["verdict"] == "undecided":
                advice = f"the search was stopped: {reason}. Raise {option}, narrow the ranges, or split the claim"
                answer["stuck"] = {"region": "the whole domain", "advice": advice}
        return answer
