"""One claim, asked under a wall clock. Only the child process loads the language, the search and the kernel."""

from typing import TYPE_CHECKING, NamedTuple

from verify.run.pool import Pool
from verify.run.status import Stopped

if TYPE_CHECKING:
    from verify.run.record import AnswerRecord


class Query(NamedTuple):
    """With a `variable`, it asks for a threshold in that variable."""

    claim: str
    declarations: list[str]
    assumptions: list[str]
    variable: str | None
    effort: float

    def ask(self, pool: Pool, option: str) -> "AnswerRecord":
        """How the claim was read is shown even if the search is stopped. `option` is the timeout's name."""
        answer: AnswerRecord = {
            "claim": {"text": self.claim, "latex": ""},
            "domain": [],
            "hypotheses": [],
            "verdict": "undecided",
            "explanation": [],
        }
        try:
            answer = pool.call(self.as_read)
            return pool.call(self.settled)
        except Stopped as reason:
            advice = f"the search was stopped: {reason}. Raise {option}, narrow the ranges, or split the claim"
            return {**answer, "stuck": {"region": "the whole domain", "advice": advice}}

    def as_read(self) -> "AnswerRecord":
        from verify.run.answer import open_answer, read_claim

        return open_answer(read_claim(self.claim, self.declarations, self.assumptions))

    def settled(self) -> "AnswerRecord":
        from verify.run.answer import answer, read_claim

        return answer(read_claim(self.claim, self.declarations, self.assumptions), self.variable, self.effort)
