"""The facts that one formula states."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import ONE, ZERO, Expr
from verify.language.latex_reader.layout.atoms import Atoms, show
from verify.language.latex_reader.tex.tokens import Token
from verify.language.latex_reader.vocabulary import RELATIONS
from verify.scanner.formula.chains import PrintedChain
from verify.scanner.formula.cursor import TermContext
from verify.scanner.formula.mending import Mended
from verify.scanner.formula.terms import read_side
from verify.scanner.pieces import CHANCE, is_piece, is_vague, letters_of, name_of, stated
from verify.scanner.question import Premise

_WHOLES = (*CHANCE, "norm", "inner", "sum", "abs")


class StatedFact(NamedTuple):
    """`doubts` are the guesses in its reading. One that `defines` holds for all values of its arguments.

    One that is not `is_sure` may be hedged, or may have lapsed. A proof that uses it has it as a condition.
    One that `is_setting` is a hypothesis or follows "let", and so was not found along the way.
    """

    relation: Relation
    at: Token
    doubts: tuple[str, ...] = ()
    defines: bool = False
    is_whole: bool = False
    is_sure: bool = True
    is_setting: bool = False

    @property
    def unsure(self) -> StatedFact:
        return self._replace(is_sure=False)

    @property
    def is_notation(self) -> bool:
        """It names a formula. To give a letter a number may be to start a special case."""
        return self.defines and bool(self.relation.right.free)

    def given(self, doubt: str) -> StatedFact:
        return self if doubt in self.doubts else self._replace(doubts=(*self.doubts, doubt))

    @property
    def premise(self) -> Premise:
        fact = self if self.is_sure else self.given(f"`{stated(self.relation)}` holds here")
        return Premise(self.relation, fact.doubts, self.defines, self.is_whole)

    def shows(self, subject: Expr) -> bool:
        """Whether the piece is written in it, with any arguments. The parameters of a definition do not count."""
        is_parameter = self.defines and subject in self.relation.left.args
        return not is_parameter and name_of(subject) in _written_in(self.relation)

    def mentions(self, subject: Expr) -> bool:
        return subject in self.relation[::2] if subject.op == "symbol" else self.shows(subject)


@lru_cache(maxsize=1 << 10)
def _written_in(relation: Relation) -> frozenset[str]:
    return relation.free.union(*map(letters_of, relation.free))


def facts_of(chain: PrintedChain, mended: Mended, context: TermContext, introduces: bool = False) -> list[StatedFact]:
    """A chain gives its links, and what it says of its first side."""
    parts, signs = chain.parts()
    if chain.supposed or chain.fault or any(map(mended.is_qualified, signs)):
        return []
    sides, facts = [read_side(part, context) for part in parts], list[StatedFact]()
    (first, doubts), symbol = sides[0], "="
    for (left, before), sign, (right, after), atoms in zip(sides, signs, sides[1:], parts[1:]):
        if isinstance(left, str) or isinstance(first, str):
            break
        if sign.text == r"\in" and len(atoms) == 1 and is_piece(left):
            facts += _memberships(left, atoms, sign.token, context)
        if isinstance(right, str) or sign.text not in RELATIONS or sign.scripted:
            break
        own, doubts = RELATIONS[sign.text], (*doubts, *after)
        defines = own == "=" and sign is signs[0] and (introduces or mended.is_defining(sign))
        facts.append(StatedFact(Relation(left, own, right), sign.token, (*before, *after, *chain.doubts), defines))
        symbol = own if symbol == "=" else symbol if own in ("=", symbol) or own[0] == symbol[:1] else ""
        if symbol and sign is signs[-1] and sign is not signs[0]:
            facts.append(StatedFact(Relation(first, symbol, right), sign.token, (*doubts, *chain.doubts)))
    return facts


def _memberships(subject: Expr, members: Atoms, at: Token, context: TermContext) -> Iterator[StatedFact]:
    """What `subject \\in members` says of a number."""
    text, first = show(members), members[0]
    if first.text in ("()", "(]", "[)", "[]") and not first.scripted and len(ends := first.entries) == 2:
        for atoms, bracket, symbol in zip(ends, first.text, "><"):
            end, doubts = read_side(atoms, context)
            if isinstance(end, Expr) and r"\infty" not in show(atoms):
                yield StatedFact(Relation(subject, symbol + "=" * (bracket in "[]"), end), at, doubts)
    elif re.fullmatch(r"\\math\w+\{[NZR]\}([_^]\{(\+|\\cdot|>0|\\ge0)\})?", text):
        is_signed = "N" in text or (first.scripted and "cdot" not in text)
        if is_signed:
            # A curly N is as often a net or a neighbourhood.
            bound, is_sure = Relation(subject, ">" if ">" in text else ">=", ZERO), text.startswith(r"\mathb")
            yield StatedFact(bound, at, is_whole="R" not in text, is_sure=is_sure)
    elif first.text == "[]" and len(first.body) == 1 and not first.scripted:
        yield StatedFact(Relation(subject, ">=", ONE), at, is_whole=True, is_sure=not context.document.counts_from_zero)


def is_usable(relation: Relation) -> bool:
    """It bounds one term, or gives its value. An assignment such as `t = t + 1` does neither."""
    left, symbol, right = relation
    is_assignment = symbol == "=" and left.op == "var" and left.data in right.free
    is_void = left is right or is_vague(left) or is_vague(right)
    return (is_single(left) or is_single(right)) and not (is_assignment or is_void)


def is_single(term: Expr) -> bool:
    if term.op == "pow" and not term.args[1].free:
        return is_single(term.args[0])
    return term.op in _WHOLES or (is_piece(term) and bool(name_of(term)))
