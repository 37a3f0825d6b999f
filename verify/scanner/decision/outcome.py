"""Finds one link's outcome. Every reading is sampled before any is searched, and the plainest goes first."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress

from verify.kernel.proof import Rejected
from verify.kernel.term.sorts import IllSorted
from verify.scanner.decision.claims import LinkReading, Supposition, Way
from verify.scanner.decision.consistency import can_hold
from verify.scanner.decision.marks import mark_for
from verify.scanner.decision.remainder import remainder
from verify.scanner.decision.slips import suspicion
from verify.scanner.decision.sorting import coarse
from verify.scanner.decision.trials import FloatTrial, trial
from verify.scanner.pieces import has_plain_log, is_vague, stated
from verify.scanner.premises import unfolded
from verify.scanner.question import LinkAnswer, LinkQuestion

_EFFORT, _SMALL_EFFORT = 0.03, 0.006
_MOST_SEARCHES = 2


def decide(question: LinkQuestion) -> LinkAnswer:
    # A trial draws random points, so one that an earlier link had used could give another answer.
    trial.cache_clear()
    left, _, right = question.relation
    if is_vague(left) or is_vague(right):
        return LinkAnswer("open", "a side holds an O, an infinity or a sign with two values, and is no one number")
    failed: list[tuple[LinkReading, FloatTrial]] = []
    searches, mark = 0, ""
    for way in _ways(question):
        with suppress(Rejected, IllSorted):
            reading = LinkReading(question, way)
            if any(map(is_vague, reading.relation[::2])):
                continue
            assumptions = [*reading.facts, *reading.guesses]
            if not (tried := trial(reading.claim(assumptions))).points:
                tried = trial(reading.claim(assumptions := reading.facts))
            if not way.is_coarse:
                mark = mark or mark_for(tried.claim)
            if tried.failing:
                failed += [(reading, tried)] * (not way.is_coarse)
            elif tried.points or not tried.claim.relations[0].free:
                if answer := _proved(question, reading, assumptions):
                    return answer
                if (searches := searches + 1) == _MOST_SEARCHES:
                    break
    needs = f"needs {stated(remainder(question.relation))}"
    if searches:
        return LinkAnswer("open", f"{needs}, which holds at each point tried, but was not proved", mark=mark)
    return (suspicion(question, failed) or LinkAnswer("open", needs))._replace(mark=mark)


def _ways(question: LinkQuestion) -> Iterator[Way]:
    """No equation; each that speaks of one side only; then all of them."""
    left, _, right = question.relation
    equations = [at for at, each in enumerate(question.premises) if each.relation.symbol == "="]
    changes = {at: [unfolded(side, question.premises[at]) is not side for side in (left, right)] for at in equations}
    lopsided = [at for at in equations if sum(changes[at]) == 1]
    choices = [(), *((at,) for at in lopsided), tuple(lopsided), tuple(equations)]
    for chosen in dict.fromkeys(choices):
        if coarse(left) is not left or coarse(right) is not right:
            yield Way(chosen, is_coarse=True)
        yield Way(chosen)
        if not chosen and has_plain_log(question.relation):
            yield Way(chosen, is_binary=True)


def _proved(question: LinkQuestion, reading: LinkReading, assumptions: Sequence[Supposition]) -> LinkAnswer | None:
    """From as few assumptions as will do. Guesses and doubtful facts are given up first."""

    def suffices(kept: Sequence[Supposition], effort: float) -> bool:
        return (tried := trial(reading.claim(kept))).holds and tried.is_proved(effort)

    kept: Sequence[Supposition] = ()
    if not (assumptions and suffices(kept, _SMALL_EFFORT)):
        if not trial(reading.claim(kept := assumptions)).is_proved(_EFFORT):
            return None
        facts = [each for each in assumptions if each.premise is not None]
        if facts and len(facts) < len(kept) and suffices(facts, _SMALL_EFFORT):
            kept = facts
        fewer = list(kept)
        for each in sorted(kept[:-11:-1], key=lambda each: _is_sure(question, each)):
            if trial(reading.claim(rest := [other for other in fewer if other is not each])).holds:
                fewer = rest
        # No sum that is sampled has a negative length, so the points cannot tell if a sign of its limit is needed.
        with_limits = [each for each in kept if each in fewer or each.relation.free <= reading.whole]
        choices = (
            list(each) for each in dict.fromkeys((tuple(fewer), tuple(with_limits))) if 0 < len(each) < len(kept)
        )
        kept = next((each for each in choices if suffices(each, _SMALL_EFFORT)), kept)
    used = [each.premise for each in kept if each.premise is not None]
    conditions = [each.condition if each.premise is None else each.reading for each in kept]
    conditions += [*reading.readings, *(doubt for at in used for doubt in question.premises[at].doubts)]
    rests_on = [question.premises[at].relation for at in (*reading.way.equations, *used)]
    if rests_on and not can_hold([*dict.fromkeys((*rests_on, *question.neighbours))]):
        conditions += [
            f"`{stated(each)}` holds here, though the facts around it may contradict it" for each in rests_on
        ]
    if not reading.way.is_binary and _depends_on_base(question, reading, kept):
        conditions.append("a plain log is natural")
    listed = list(dict.fromkeys(filter(None, conditions)))
    mark = mark_for(reading.claim(kept)) if not reading.way.is_coarse else ""
    return LinkAnswer("conditional" if listed else "proved", "", (*reading.way.equations, *used), listed, mark=mark)


def _is_sure(question: LinkQuestion, assumption: Supposition) -> bool:
    return assumption.premise is not None and not question.premises[assumption.premise].doubts


def _depends_on_base(question: LinkQuestion, reading: LinkReading, kept: Sequence[Supposition]) -> bool:
    binary = LinkReading(question, reading.way._replace(is_binary=True))
    if binary.relation == reading.relation or binary.relation.free != reading.relation.free:
        return binary.relation != reading.relation and not reading.way.is_coarse
    return trial(reading.claim(kept)).fits(binary.relation) is None
