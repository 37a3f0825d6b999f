"""Separates the words at the end of a row from its formula. A reason is set aside; a condition never is."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from verify.errors import InputError
from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import is_integer
from verify.language.elaborate import Elaborator
from verify.language.latex_reader.formula import bindings
from verify.language.latex_reader.formula.chance import operator_of
from verify.language.latex_reader.formula.conditions import read_condition
from verify.language.latex_reader.formula.context import FormulaContext
from verify.language.latex_reader.formula.expressions import ExpressionParser
from verify.language.latex_reader.formula.functions import function_of
from verify.language.latex_reader.layout.atoms import Atom, Atoms, everything, is_relation, prose, trimmed
from verify.language.latex_reader.vocabulary import GAPS, PAUSES, WIDE, WORD
from verify.language.syntax import Node

_LINKS = re.compile(r"(?i)[,;]? ?(and|so|hence|thus|therefore|and so|and hence|and thus),?")
_REASON = re.compile(r"(?i)[(\[,;\s]*(by|since|because|using|from|via|see|cf)\b")
_CONDITION = re.compile(r"(?i)\b(if|iff|for|when|whenever|where|provided|unless|assuming|given|except|or)\b|\\forall")
_DOUBTFUL = re.compile(
    r"(?i)\b(only|large|small|even|odd|positive|negative|integer|some|not|false|fails|wrong|as|on|with|times|plus"
    r"|minus|up to|eventually|almost|hundred|thousand|million|billion|percent)\b|[<>=$]"
)
_LARGE = re.compile(
    r"(?:for|if|when|whenever|provided(?: that)?|once) (?:all |any |every )?"
    r"(?:(?:sufficiently large|large enough|large) (\S+)|(\S+) (?:is )?(?:sufficiently large|large enough|large))"
)
_MIRRORED = {"<": ">", "<=": ">=", "=": "=", ">=": "<=", ">": "<", "!=": "!="}


class Stated(NamedTuple):
    """What the marks say: the conditions that a display may repeat, and the text to pass over."""

    names: Elaborator
    conditions: Sequence[Relation] = ()
    large: str | None = None
    ignored: Sequence[Atoms] = ()


def _is_words(row: Sequence[Atom], index: int, context: FormulaContext) -> bool:
    atom = row[index]
    if bindings.find(context.bindings, row, index) or operator_of(atom, context):
        return False
    if atom.text in ("()", "[]") and atom.body and not atom.scripted:
        follows_gap = index > 0 and row[index - 1].text in GAPS
        has_relation = any(is_relation(each) or each.text == r"\in" for each in atom.body)
        return _is_words(atom.body, 0, context) or (follows_gap and has_relation)
    if atom.text != WORD or not atom.word or atom.scripted:
        return atom.text == r"\forall"
    after = next((each for each in row[index + 1 : index + 3] if each.text != "&"), None)
    starts_side = after is not None and not index and (after.text == "[]" or is_relation(after))
    if atom.word.isidentifier() and after and (after.text == "()" or starts_side):
        return bool(_REASON.match(atom.word) or _CONDITION.match(atom.word))
    return not (len(atom.word) == 1 or context.knows(context.name_of(atom)) or function_of(atom, context))


def without_remarks(row: Atoms, context: FormulaContext, stated: Stated) -> Atoms:
    kept: list[Atom] = []
    passed_over = [bindings.Binding(pattern, Node("opaque", pattern[0])) for pattern in stated.ignored]
    index = 0
    while index < len(row):
        atom = row[index]
        if (match := bindings.find(passed_over, row, index)) and match.power is None:
            end = index + len(match.binding.pattern)
            context.note(f"The mark says to ignore “{prose(row[index:end])}”.")
            kept.append(Atom(WIDE, atom.token))
            index = end
            continue
        if match := bindings.find(context.bindings, row, index):
            kept += row[index : index + len(match.binding.pattern)]
            index += len(match.binding.pattern)
            continue
        if atom.text == WORD and not atom.scripted and _LINKS.fullmatch(atom.word):
            kept += [Atom(";", atom.token), Atom(WIDE, atom.token)]
        elif _is_words(row, index, context) and not _awaits_operand(kept):
            set_off = not kept or kept[-1].text in PAUSES
            _check_remark(trimmed(row[index:]), set_off, context, stated)
            break
        else:
            kept.append(atom)
        index += 1
    return tuple(kept)


def _awaits_operand(kept: list[Atom]) -> bool:
    last = next((atom for atom in reversed(kept) if atom.text not in PAUSES), None)
    return last is not None and not last.ends_operand


def _check_remark(tail: Atoms, set_off: bool, context: FormulaContext, stated: Stated) -> None:
    words, head = prose(tail), tail[0]
    # What follows a bracketed reason, or starts with an operator, may be more of the formula.
    goes_on = len(tail) > 1 and (bool(head.closing) or not (tail[1].starts_operand or tail[1].text in (*GAPS, ",")))
    is_reason = _REASON.match(words) is not None and not goes_on
    runs_on = any(gap.text in GAPS and any(map(is_relation, tail[at:])) for at, gap in enumerate(tail[:200]))
    is_aside = _is_plain(tail) and (set_off or words[0] in "([") and not _DOUBTFUL.search(words)
    if (is_reason or is_aside) and not _CONDITION.search(words) and not runs_on:
        context.note(f"The remark “{words}” is not checked.")
    elif not _is_stated(tail, context, stated):
        raise head.error(
            f"“{words[:80]}” has two readings, as a part of the claim and as a remark; if it is a condition, state the "
            "same in the mark, or add `ignore $...$` there with this text"
        )


def _is_plain(tail: Atoms) -> bool:
    """Whether it holds only words, brackets and reference numbers."""
    if tail[-1].text.isdigit() or any(atom.text == WORD and not atom.word for atom in tail):
        return False
    return all(atom.text in (WORD, "()", "[]", *PAUSES) or atom.text.isdigit() for atom in everything(tail))


def _is_stated(tail: Atoms, context: FormulaContext, stated: Stated) -> bool:
    inside = tail[0].body if len(tail) == 1 and tail[0].text in ("()", "[]") else tail
    if large := _LARGE.fullmatch(prose(inside).strip("().,; ")):
        named = [context.name_of(atom) for atom in inside if prose([atom]) in large.groups()]
        return stated.large is not None and stated.large in (*named, *large.groups())
    try:
        condition = read_condition(inside, tail[0], ExpressionParser((), tail[0], context))
        relations = stated.names.relations(*condition.relations)
    except InputError:
        return False
    known = {*stated.conditions, *(Relation(right, _MIRRORED[sign], left) for left, sign, right in stated.conditions)}
    kinds = [(wanted, stated.names.variables[name]) for name, wanted in condition.kinds]
    kinds_agree = all(wanted == kind or (wanted == "integer" and is_integer(kind)) for wanted, kind in kinds)
    return kinds_agree and known.issuperset(relations)
