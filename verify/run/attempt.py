"""One search, with the kernel's judgement of what it found."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from verify.errors import InputError
from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.verdict import NOTHING_KNOWN, UNDECIDED, Finding, judge
from verify.kernel.point.values import claim_at
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Claim, Point
from verify.run.limits import describe_error

if TYPE_CHECKING:
    from verify.language.hint import Hint
    from verify.run.record import StuckRecord


class Settlement(NamedTuple):
    certificate: Certificate | None = None
    finding: Finding = UNDECIDED
    stuck: StuckRecord | None = None
    ended_early: bool = False

    @property
    def explanation(self) -> list[str]:
        if self.certificate is None or self.certificate.proof is None:
            return []
        from verify.search.engine.explain import explain

        return explain(self.certificate.proof)


def attempt(
    claim: Claim,
    effort: float,
    hints: Sequence[Hint] = (),
    known: Mapping[str, Claim] = NOTHING_KNOWN,
    trusted: bool = False,
) -> Settlement:
    """A `trusted` claim is only hunted for a witness.

    Never raises, except on bad input: a search that crashes or errs leaves the claim undecided.
    """
    from verify.search.settle import is_plain, refute, settle

    try:
        if trusted:
            if claim.large is not None or (witness := refute(claim)) is None:
                return Settlement()
            return Settlement(witness, judge(claim, witness))
        if claim.large is None or not is_plain(claim):
            found = settle(claim, hints, known, effort)
        else:
            from verify.search.threshold.least import find_threshold

            found = find_threshold(claim, claim.large, hints, known, effort)
        if isinstance(found, Certificate):
            return Settlement(found, judge(claim, found, known))
        failing = Settlement() if found.fails_at is None or not is_plain(claim) else attempt_at(claim, found.fails_at)
        return failing._replace(stuck={"region": found.region, "advice": found.advice})
    except InputError:
        raise
    except Rejected as error:
        return stopped(f"the kernel refused what the search found ({error})")
    except Exception as error:
        return stopped(describe_error(error))


def attempt_at(claim: Claim, point: Point) -> Settlement:
    """What a failing point shows. Raises Rejected unless the claim goes wrong there."""
    undefined = claim_at(claim, point).status == "undefined"
    certificate = Certificate("no value" if undefined else "counterexample", point=point)
    return Settlement(certificate, judge(claim, certificate))


def stopped(reason: str) -> Settlement:
    advice = f"the search ended early: {reason}. Narrow the ranges, or split the claim"
    return Settlement(stuck={"region": "the whole domain", "advice": advice}, ended_early=True)
