"""Tells a slip from a step that uses a fact from elsewhere. A counterexample alone is no evidence."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from verify.kernel.judge.points import OUTCOMES, WEIGHT
from verify.kernel.judge.verdict import Failure
from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import ONE, TWO, ZERO, Expr, apply, nodes, num, symbols_in, var
from verify.kernel.term.sorts import IllSorted
from verify.language.names import commands
from verify.language.printers.decimals import told_apart
from verify.language.printers.text import to_text
from verify.scanner.decision.claims import LinkReading, Supposition
from verify.scanner.decision.remainder import remainder
from verify.scanner.decision.trials import FloatTrial, trial
from verify.scanner.pieces import CHANCE, stated, unknowns, written
from verify.scanner.question import LinkAnswer, LinkQuestion, Premise
from verify.search.edits import Edit, small_edits, wider_edits

_EDITS_TRIED, _EDITS_SEARCHED, _EFFORT = 400, 2, 0.015
_TIE = 1e-9
_MOSTLY, _NEAR, _MOST_ROUNDING = 0.85, 0.5, 0.02
_COUNTS = {*"dkmntKNT"}
_SMALL = {"p", *commands("delta epsilon varepsilon eta")}


class _Repair(NamedTuple):
    """`gap` is the mean relative distance of the edited sides. A sharp edit makes them meet at some point."""

    edit: Edit
    gap: float
    is_sharp: bool
    is_proved: bool = False


def suspicion(question: LinkQuestion, failed: Sequence[tuple[LinkReading, FloatTrial]]) -> LinkAnswer | None:
    """`failed` are the readings of the link, none of which holds. The last has the most facts put in."""
    if not question.is_claimed:
        return None
    for reading, tried in [each for each in failed if not each[0].way.is_binary][::-1][:3]:
        left, symbol, right = reading.relation
        if _is_rounded(reading.relation, tried):
            return None
        first, second = unknowns(left), unknowns(right)
        a, b = (unknowns(side) for side in remainder(reading.relation)[::2])
        is_closed, share = first == second, len(tried.failing) / len(tried.points)
        # What is left may just state a fact about a term that only one side has.
        is_balanced = a == b or (is_closed and share > _MOSTLY) or (bool(a and b) and (a <= b or b <= a))
        if 2 * len(first & second) < len(first | second) or not is_balanced:
            continue
        if _may_be_meant(question, reading):
            return None
        repair = _repair(tried, is_closed)
        gap = repair.gap if repair else 1
        is_plain = is_closed and a == b and _is_elementary(remainder(reading.relation))
        is_repaired = repair is not None and (gap < _NEAR or repair.is_sharp or (a == b and is_closed))
        is_hopeless = is_plain and (question.is_step or not first) and (symbol == "=" or share == 1)
        if (is_repaired or is_hopeless) and (failure := tried.failure()):
            evidence = (gap < _NEAR) + (gap < _TIE) + is_closed + is_plain + share + question.is_step
            return _answer(reading, failure, repair, evidence / (6 + len(reading.readings) / 2))
    return None


def _may_be_meant(question: LinkQuestion, reading: LinkReading) -> bool:
    """What is left of it is only about terms that words describe; or it holds under the constraints and the customs."""
    left, _, right = remainder(question.relation)
    if frozenset() < unknowns(left) | unknowns(right) <= {*question.described}:
        return True
    # No point that is drawn meets an equation such as `p + q = 1`.
    if any(s == "=" and len(a.free | b.free) > 1 and not (a.free and b.free) for a, s, b in question.constraints):
        return True
    constraints = (Premise(each) for each in question.constraints if each.symbol != "=")
    with suppress(Rejected, IllSorted):
        reading = LinkReading(question._replace(premises=(*question.premises, *constraints)), reading.way)
        return trial(reading.claim([*reading.facts, *reading.guesses, *_customs(reading, question.described)])).holds
    return False


def _customs(reading: LinkReading, described: Sequence[str]) -> Iterator[Supposition]:
    """The ranges that authors leave unsaid, unless the text gives that end. A small number that was chosen is tiny."""
    bounds = [each.relation for each in reading.facts]
    for name in sorted(reading.relation.free):
        letter = var(name)
        ends = {(s[0] == ">") == (a is letter) for a, s, b in bounds if letter in (a, b) and ZERO not in (a, b)}
        if name in _COUNTS:
            yield Supposition(Relation(letter, ">=", ZERO if True in ends else TWO), is_whole=True)
        elif name in _SMALL and False not in ends:
            yield Supposition(Relation(letter, "<=", apply("div", ONE, num(100) if name in described else TWO)))


def _is_rounded(relation: Relation, tried: FloatTrial) -> bool:
    """An equation holds to the last digit of a decimal in it."""
    for side in relation[::2] if relation.symbol == "=" else ():
        for number in (part for part in nodes(side) if part.op == "num" and part.data.q > 1):
            unit = 10.0 ** -next((count for count in range(40) if 10**count % int(number.data.q) == 0), 40)
            is_whole_side = number is (side.args[0] if side.op == "neg" else side)
            share = min(unit / float(number.data), _MOST_ROUNDING)
            if all(abs(a - b) < (unit if is_whole_side else share * abs(a)) for a, b in tried.values):
                return True
    return False


def _is_elementary(relation: Relation) -> bool:
    """It has no chance and no extreme, and takes no function at two arguments that are unknown themselves."""
    parts = {node for side in relation[::2] for node in nodes(side)}
    if any(part.op in ("maximum", "minimum", *CHANCE) for part in parts):
        return False
    nested = [part.data for part in parts if part.op == "symbol" and any(map(symbols_in, part.args))]
    return len({*nested}) == len(nested)


def _empties_sum(relation: Relation) -> bool:
    return any(part.op == "sum" and part.args[2].op == "neg" for side in relation[::2] for part in nodes(side))


def _repair(tried: FloatTrial, is_closed: bool) -> _Repair | None:
    """The edit that brings the sides closest, among those that are proved, or else sharp.

    Unless both sides have the same terms, an edit that drops or adds one may only undo the use of a fact about it.
    """
    relation, fitting = tried.claim.relations[0], list[tuple[float, int, _Repair]]()
    small = {*small_edits(relation)}
    # A series or an integral is slow to evaluate, above all once an edit has made it diverge.
    is_slow = any(part.op in ("oo", "integral") for side in relation[::2] for part in nodes(side))
    for place, edit in enumerate(islice(wider_edits(relation), _EDITS_TRIED // (10 if is_slow else 1))):
        is_kept = is_closed or all(unknowns(a) == unknowns(b) for a, b in zip(edit.relation[::2], relation[::2]))
        if is_kept and not _empties_sum(edit.relation) and (edit.relation.symbol == "=") == (relation.symbol == "="):
            values = tried.fits(edit.relation) or []
            if any(a or b for a, b in values):
                gaps = [abs(a - b) / (abs(a) + abs(b)) for a, b in values if a or b]
                gap = sum(gaps) / len(gaps)
                is_sharp = gap < _TIE or (min(gaps) < _TIE and edit.kind in ("constant", "exponent"))
                # There are so many of the wider edits that one of them loosens almost any inequality enough.
                if edit in small or is_sharp or gap < _NEAR / 4:
                    fitting.append((gap + _NEAR * (edit.kind == "direction"), place, _Repair(edit, gap, is_sharp)))
                if gap < _TIE:
                    break
    best = [repair for *_, repair in sorted(fitting)[:_EDITS_SEARCHED]]
    for repair in best:
        if trial(tried.claim._replace(relations=(repair.edit.relation,))).is_proved(_EFFORT):
            return repair._replace(is_proved=True)
    return next((repair for repair in best if repair.is_sharp), None)


def _answer(reading: LinkReading, failure: Failure, repair: _Repair | None, likelihood: float) -> LinkAnswer:
    point = [(_label(name), _value(value)) for name, value in sorted(failure.point.items())]
    sides = [side or "" for side in told_apart(failure.left, failure.right, failure.tie)]
    used = [*reading.way.equations, *(each.premise for each in reading.facts if each.premise is not None)]
    reason, repaired = "it fails, and both sides have the same terms", ""
    # Making a side negative repairs almost any inequality, and is no advice.
    if repair and repair.gap < 1 - _TIE:
        holds = "is proved" if repair.is_proved else "holds at each point tried"
        reason, repaired = f"it fails, but {holds} after one change of {repair.edit.kind}", stated(repair.edit.relation)
    return LinkAnswer("suspect", reason, used, reading.readings, point, sides, repaired, round(likelihood, 2))


def _label(name: str) -> str:
    hidden = {
        OUTCOMES: "the number of outcomes",
        WEIGHT.name: "their chances",
        "#d": "the dimension",
        "#k": "the entry",
    }
    return hidden.get(name) or written(var(name))


def _value(value: Expr) -> str:
    """A function is given as a table, with a level of braces for each argument."""
    while value.op == "lambda":
        value = value.args[0]
    entries, index = [], value.args[:1]
    while value.op == "if" and value.args[:1] == index:
        _, key, entry, value = value.args
        entries.append(f"{_value(key)}: {_value(entry)}")
    return "{" + ", ".join([*entries, f"else: {_value(value)}"]) + "}" if entries else to_text(value, fractions=True)
