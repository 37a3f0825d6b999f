"""One claim on its own, with no hints and no cited facts."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from verify.errors import InputError
from verify.kernel.judge.verdict import Verdict
from verify.kernel.term.claim import Claim
from verify.language.claims import with_variables_declared
from verify.language.names import clean_name
from verify.run.attempt import attempt
from verify.run.formulas import conclusion, formula, hypotheses, ranges, threshold_record
from verify.run.witnesses import failure_sides

if TYPE_CHECKING:
    from verify.run.record import AnswerRecord


def read_claim(text: str, declarations: Sequence[str] = (), assumptions: Sequence[str] = ()) -> Claim:
    """Each part is LaTeX if it holds a backslash, a dollar sign or a brace, and else text."""
    if any(sign in part for part in (text, *declarations, *assumptions) for sign in "\\${"):
        from verify.language.latex_reader.claims import is_latex, parse_latex_claim
        from verify.language.syntax import Source

        return parse_latex_claim(text, declarations, assumptions, as_text=not is_latex(Source(text)))
    from verify.language.parse import parse_claim

    return with_variables_declared(parse_claim(text, declarations, assumptions))


def open_answer(claim: Claim) -> AnswerRecord:
    """What can be said before any search: how the claim was read."""
    return {
        "claim": conclusion(claim),
        "domain": ranges(claim),
        "hypotheses": hypotheses(claim),
        "verdict": "undecided",
        "explanation": [],
    }


def answer(claim: Claim, variable: str | None = None, effort: float = 1.0) -> AnswerRecord:
    """With a `variable`, the claim is for its large values."""
    name = None if variable is None else clean_name(variable.strip())
    if name is not None and all(declaration.name != name for declaration in claim.declarations):
        raise InputError(f"a threshold in `{name}` needs that variable declared, for example as `{name} >= 1`")
    result = attempt(claim if name is None else claim._replace(large=name), effort)
    record, finding = open_answer(claim), result.finding
    record["verdict"], record["explanation"] = finding.verdict.value, result.explanation
    if finding.failure is not None and finding.verdict in (Verdict.REFUTED, Verdict.UNDEFINED):
        record["sides"] = failure_sides(claim, finding.failure)
        record["witness"] = record["sides"]["point"]
    elif finding.failure is not None:
        record["fails_at"] = failure_sides(claim, finding.failure)
    if finding.threshold is not None:
        detail = threshold_record(claim, finding.threshold)
        record["threshold"], record["least"], record["threshold_detail"] = detail["value"], detail["least"], detail
    if finding.constant is not None:
        record["constant"] = formula(finding.constant, claim)["text"]
    if result.stuck is not None:
        record["stuck"] = result.stuck
    return record
