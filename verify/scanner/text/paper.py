"""Goes through a paper once, and makes a question of each link of each display."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path

from verify.errors import InputError
from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import Expr, nodes, var
from verify.language.latex_reader.layout.atoms import Atom, Atoms, everything, show
from verify.language.latex_reader.tex.passages import Passages, PrintedFormula, Text
from verify.language.latex_reader.tex.tokens import Token, spell
from verify.language.latex_reader.vocabulary import BRACKETS, RELATIONS
from verify.run.limits import describe_error
from verify.scanner.formula.chains import NO_LINKS, PrintedChain, cut
from verify.scanner.formula.cursor import TermContext
from verify.scanner.formula.looks import head_of, is_symbol, shown
from verify.scanner.formula.mending import UNPAIRED, Mended, mend, outer_signs, place
from verify.scanner.formula.terms import TermReader
from verify.scanner.formula.usage import LetterUsage, PaperUsage
from verify.scanner.pieces import is_piece, name_of
from verify.scanner.premises import relevant
from verify.scanner.question import LinkAnswer, LinkQuestion, Premise
from verify.scanner.text.facts import DENIES, FactScope, StatedFact, if_unchanged, is_usable, memberships
from verify.scanner.text.kinds import Kinds

_ASSUMED = re.compile(r'(?:\[(\d+)\]\s*)?assumed\s*"([^"]*)"')
_AFTERWORDS = re.compile(r"(?is)[\s,]*(where|since|because|as|for|with|provided|if|when|whenever|using)\b")
_RENEWS = re.compile(r"\b(let|fix|any|all|each|every|some|arbitrary|denote|replac\w+)( +[a-z-]+){0,3}\s*$")
_ON_AN_EVENT = re.compile(r"(?i)\W*(on|w\.(h\.)?p|with (high )?probability)\b")
_MOST_ATOMS = 1500


@dataclass
class ScannedLink:
    """It has a `question` to be decided, or its `answer` already. `facts` are the question's premises, in order."""

    sign: Token
    left: str = ""
    symbol: str = ""
    right: str = ""
    follows: bool = False
    question: LinkQuestion | None = None
    answer: LinkAnswer | None = None
    facts: list[StatedFact] = field(default_factory=list)


@dataclass
class ScannedDisplay:
    opening: Token
    latex: str
    links: list[ScannedLink]


@dataclass
class ScannedPaper:
    displays: list[ScannedDisplay]
    notes: list[str]
    texts: dict[str | None, str]


def read_paper(path: Path, root: Path | None) -> ScannedPaper:
    document = Passages(path, root)
    passages = list(document.passages())
    return ScannedPaper(list(_Reading(passages).displays()), document.notes, document.texts)


def _listed(texts: Iterable[str]) -> list[str]:
    """The letters with which a formula such as `v, w \\in S` begins."""
    found = re.match(r"((?:\\?[A-Za-z]+ , )*\\?[A-Za-z]+) (?![_^({])", " ".join(filter(str.strip, texts)) + " ")
    return found[1].split(" , ") if found else []


def _reason(error: Exception) -> str:
    """No formula may stop the rest, even by a fault of ours."""
    return error.message if isinstance(error, InputError) else describe_error(error)


class _Reading:
    def __init__(self, passages: list[PrintedFormula | Text]) -> None:
        self._passages, self._scope = passages, FactScope()
        self._mended: dict[int, Mended | str] = {}
        self._labelled: dict[str, tuple[list[StatedFact], int]] = {}
        self._seen: set[str] = set()
        self._hidden: dict[str, frozenset[str]] = {}
        self._cited: list[str] = []
        self._kinds = Kinds()
        # The letters of each equation in this sentence that is no fact, such as `p + q = 1`.
        self._constraints: list[frozenset[str]] = []
        for index, passage in enumerate(passages):
            if isinstance(passage, PrintedFormula) and (passage.is_display or len(passage.tokens) > 1):
                self._mended[index] = self._mend(passage)
        self._usage = PaperUsage(*(each.atoms for each in self._mended.values() if not isinstance(each, str)))

    @staticmethod
    def _mend(formula: PrintedFormula) -> Mended | str:
        try:
            return formula.fault or mend(formula.tokens)
        except Exception as error:
            return _reason(error)

    def displays(self) -> Iterator[ScannedDisplay]:
        scope = self._scope
        for index, passage in enumerate(self._passages):
            if isinstance(passage, Text):
                self._text(passage)
                continue
            mended = self._mended.get(index, "")
            if not passage.is_display and _RENEWS.search(scope.sentence):
                for name in _listed(token.text for token in passage.tokens):
                    scope.distrust(var(name))
            if passage.is_display:
                try:
                    links = self._links(index, passage, mended)
                except Exception as error:
                    links = self._links(index, passage, _reason(error))
                yield ScannedDisplay(passage.opening, spell(passage.tokens), links)
                self._cited = []
            elif not isinstance(mended, str):
                with suppress(Exception):
                    self._state(mended, cut(mended.atoms), False)
            elif len(passage.tokens) == 1 and re.search(r"\b(let|fix)\s*$", scope.sentence):
                scope.forget(Expr("var", (), passage.tokens[0].text))
            if len(passage.tokens) == 1:
                self._kinds.letter(passage.tokens[0].text)
            if not isinstance(mended, str):
                self._kinds.formula(mended.atoms)
                self._seen |= {head_of(atom) for atom in everything(mended.atoms) if is_symbol(atom)}
            scope.read(" $ . " if re.search(r"\.(\s|\\[a-z,; ]+)*$", spell(passage.tokens[-4:])) else " $ ")

    def _text(self, passage: Text) -> None:
        scope = self._scope
        if passage.kind == "reference":
            self._cited = [*self._cited[-3:], passage.text]
            scope.refer()
        elif passage.kind == "heading":
            self._hidden = {}
            scope.heading()
        else:
            {"prose": scope.read, "begin": scope.begin, "end": scope.end}[passage.kind](passage.text)
            self._kinds.prose(passage.text)
        if "$" not in scope.sentence:
            self._constraints = []

    def _sides(self, sides: list[Atoms], usage: LetterUsage) -> list[tuple[Expr | str, tuple[str, ...]]]:
        """Each side, or why it cannot be read; and the guesses that went into it."""
        found: list[tuple[Expr | str, tuple[str, ...]]] = []
        for side in sides:
            context = TermContext(self._usage, usage, [], self._hidden)
            try:
                if sum(1 for _ in everything(side)) > _MOST_ATOMS:
                    raise InputError(f"a side has more than {_MOST_ATOMS:,} symbols")
                if any(atom.text == UNPAIRED for atom in everything(side)):
                    raise InputError("a bracket has no partner")
                found.append((TermReader(side, context).whole(), tuple(context.doubts)))
            except InputError as error:
                found.append((error.message, ()))
        return found

    def _facts(
        self, chain: PrintedChain, mended: Mended, usage: LetterUsage, introduces: bool = False
    ) -> list[StatedFact]:
        """A chain gives its links, and what it says of its first side."""
        parts, signs = chain.parts()
        if chain.supposed or chain.fault or any(place(sign.token) in mended.qualified for sign in signs):
            return []
        sides, facts = self._sides(parts, usage), list[StatedFact]()
        first, symbol, doubts = sides[0][0], "=", sides[0][1]
        for (left, before), sign, (right, after), atoms in zip(sides, signs, sides[1:], parts[1:]):
            if isinstance(left, str) or isinstance(first, str):
                break
            if sign.text == r"\in" and atoms:
                with suppress(InputError):
                    facts += memberships(left, atoms, sign.token, TermContext(self._usage, usage, [], {}))
            if isinstance(right, str) or sign.text not in RELATIONS or sign.scripted:
                break
            own, doubts = RELATIONS[sign.text], (*doubts, *after)
            defines = own == "=" and sign is signs[0] and (introduces or place(sign.token) in mended.defining)
            facts.append(StatedFact(Relation(left, own, right), sign.token, (*before, *after), defines))
            symbol = own if symbol == "=" else symbol if own in ("=", symbol) or own[0] == symbol[:1] else ""
            if symbol and sign is signs[-1] and sign is not signs[0]:
                facts.append(StatedFact(Relation(first, symbol, right), sign.token, doubts))
        self._constraints += [f.relation.free for f in facts if f.relation.symbol == "=" and not is_usable(f.relation)]
        return [fact for fact in facts if is_usable(fact.relation)]

    def _state(self, mended: Mended, chains: list[PrintedChain], is_display: bool) -> list[StatedFact]:
        """Puts what a formula says in scope. One with conditions of its own holds only under those."""
        scope, usage = self._scope, LetterUsage(mended.atoms) if chains else self._usage
        reach, stated = scope.reach(is_display), []
        is_restricted = any(chain.given for chain in chains) and any(
            re.match(r"(?i)\W*(if|when|for|provided)", atom.word) for atom in mended.atoms
        )
        for chain in chains:
            facts = [] if chain.given else self._facts(chain, mended, usage, scope.introduces)
            if facts and is_piece(subject := facts[0].relation.left):
                is_new = facts[0].defines or re.search(r"\b(let|fix|any|all|each|every)\s*$", scope.sentence)
                if is_new or (facts[0].relation.symbol == "=" and subject.op == "var"):
                    scope.forget(subject)
                if facts[0].defines and "(" in name_of(subject) and all(each.op == "var" for each in subject.args):
                    scope.distrust(subject)
                if facts[0].relation.symbol == "=" and subject.op == "var":
                    indices = {each for atom in everything(chain.atoms[2:]) for each in shown(atom.sub or ())}
                    indices |= facts[0].relation.right.free
                    is_closed = any(node.op in ("sum", "product", "maximum") for node in nodes(facts[0].relation.right))
                    self._hidden[name_of(subject)] = frozenset(() if is_closed else indices)
            if any(each.given for each in chains) or any(_ON_AN_EVENT.match(atom.word) for atom in mended.atoms):
                facts = [fact.given("the side conditions of its facts hold") for fact in facts]
            stated += [] if is_restricted else facts
        if reach:
            scope.add(stated, reach)
        return stated if reach == "block" else []

    def _afterwords(self, index: int) -> list[StatedFact]:
        """What the rest of a display's sentence says, as in "where c = 2"."""
        following = self._passages[index + 1 : index + 30]
        if not (following and isinstance(first := following[0], Text) and _AFTERWORDS.match(first.text)):
            return []
        facts: list[StatedFact] = []
        for offset, passage in enumerate(following, index + 1):
            if isinstance(passage, Text):
                if facts and DENIES.match(passage.text):
                    facts.pop()
                if passage.kind not in ("prose", "reference") or re.search(
                    r"\.(\s|$)|\n\s*\n|\b(not|or|then|which|so|hence|thus|we)\b", passage.text
                ):
                    break
            elif passage.is_display:
                break
            elif not isinstance(mended := self._mended.get(offset, ""), str):
                is_named = "where" in first.text
                facts += [
                    f
                    for each in cut(mended.atoms)
                    for f in self._facts(each, mended, LetterUsage(mended.atoms), is_named)
                ]
        return facts

    def _links(self, index: int, formula: PrintedFormula, mended: Mended | str) -> list[ScannedLink]:
        if isinstance(mended, str):
            signs = outer_signs(formula.tokens) if formula.tokens else [formula.opening]
            return [ScannedLink(sign, symbol=sign.text, answer=LinkAnswer("unread", mended)) for sign in signs]
        chains, usage = cut(mended.atoms, "multline" in formula.opening.text), LetterUsage(mended.atoms)
        facts = self._scope.facts
        for label in (*self._cited, *re.findall(r"(?:ref\{|\()([^(){}]+)", " ".join(a.word for a in mended.atoms))):
            cited, since = self._labelled.get(label, ([], 0))
            facts += [self._scope.cited(fact, since) for fact in cited]
        for at in (at for at, atom in enumerate(mended.atoms, 1) if atom.text == r"\forall"):
            for name in _listed(show([atom]) for atom in mended.atoms[at:]):
                facts = [if_unchanged(fact, var(name)) for fact in facts]
        facts += self._afterwords(index)
        beside = [fact for chain in chains if chain.given for fact in self._facts(chain, mended, usage)]
        links: list[ScannedLink] = []
        for chain in (chain for chain in chains if not chain.given):
            rows = range(chain.atoms[0].token.row, chain.atoms[-1].token.row + 1)
            links += self._chain(chain, mended, usage, facts, [fact for fact in beside if fact.at.row in rows])
        stated, self._constraints = self._state(mended, chains, True), []
        for row, label in mended.labels.items():
            own = [fact for fact in stated if fact.at.row == row or len(mended.labels) == 1]
            self._labelled[label] = own, len(self._scope.forgotten)
        for number, reason in (found for mark in formula.marks for found in _ASSUMED.findall(mark.source.text)):
            for link in links[int(number) - 1 : int(number)] if number else links:
                link.question, link.answer = None, LinkAnswer("open", f"assumed: {reason}", is_assumed=True)
        return links

    def _chain(
        self, chain: PrintedChain, mended: Mended, usage: LetterUsage, facts: list[StatedFact], beside: list[StatedFact]
    ) -> Iterator[ScannedLink]:
        parts, signs = chain.parts()
        sides = self._sides(parts, usage)
        for at, sign in enumerate(signs):
            if sign.text in NO_LINKS:
                continue
            (left, before), (right, after) = sides[at : at + 2]
            link = ScannedLink(sign.token, show(parts[at]), show([sign]), show(parts[at + 1]), at > 0)
            if isinstance(left, str) or isinstance(right, str) or chain.fault:
                link.answer = LinkAnswer(
                    "unread", next(each for each in (left, right, chain.fault) if isinstance(each, str))
                )
            elif sign.text not in RELATIONS or sign.scripted:
                link.answer = LinkAnswer("unread", f"`{link.symbol}` is not a relation that can be checked")
            elif place(sign.token) in mended.defining or (not at and self._defines(parts[0], sign, left, right)):
                link.answer = LinkAnswer("definition")
            else:
                relation = Relation(left, RELATIONS[sign.text], right)
                rows = range(sign.token.row, max(atom.token.row for atom in parts[at + 1]) + 1)
                near = [fact for fact in beside if fact.at.row in rows or fact.relation.symbol != "="]
                link.facts = relevant(relation, [*facts, *near])
                premises = tuple(Premise(f.relation, f.doubts, f.defines, f.is_whole) for f in link.facts)
                names = relation.free.union(*(each.relation.free for each in premises))
                is_step = len(signs) > 1 and all(each.text in RELATIONS for each in signs)
                is_claimed = not (chain.supposed or self._scope.is_asymptotic or place(sign.token) in mended.qualified)
                is_constrained = any(each and each <= relation.free for each in self._constraints)
                is_claimed = is_claimed and not is_constrained and not self._kinds.is_complex(relation)
                link.question = LinkQuestion(
                    relation,
                    premises,
                    tuple(dict.fromkeys((*before, *after, *self._kinds.doubts(relation)))),
                    tuple(sorted(filter(self._is_transposed, names))),
                    is_step,
                    is_claimed and (is_step or not self._scope.supposes),
                )
            yield link

    def _is_transposed(self, name: str) -> bool:
        return "".join(takewhile(lambda letter: letter not in "_^('‹", name)) in self._usage.matrices

    def _defines(self, atoms: Atoms, sign: Atom, left: Expr, right: Expr) -> bool:
        is_short = all(atom.text in (*BRACKETS, "'") for atom in atoms[1:]) or len(atoms) < 4
        if (
            sign.text != "="
            or not is_short
            or not is_piece(left)
            or not is_symbol(atoms[0])
            or name_of(left) in right.free
        ):
            return False
        return self._scope.introduces or head_of(atoms[0]) not in self._seen
