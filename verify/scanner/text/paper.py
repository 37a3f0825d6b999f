"""Goes through a paper once, and makes a question of each link of each display."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import reduce
from itertools import pairwise, starmap, takewhile
from pathlib import Path

from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import Expr, nodes, var
from verify.language.latex_reader.layout.atoms import Atom, Atoms, everything, is_relation, show, sole, split
from verify.language.latex_reader.tex.passages import PrintedFormula, Text
from verify.language.latex_reader.tex.tokens import Token, spell
from verify.language.latex_reader.vocabulary import BRACKETS, RELATIONS, SIGNS, TIMES
from verify.language.names import commands
from verify.scanner.formula.chains import NO_LINKS, PrintedChain, cut, is_hedged
from verify.scanner.formula.cursor import Grouping, TermContext
from verify.scanner.formula.looks import head_of, is_symbol, letters, shown, stem, subjects
from verify.scanner.formula.mending import fault_of, outer_signs
from verify.scanner.formula.terms import read_side
from verify.scanner.formula.usage import LetterUsage, PaperUsage
from verify.scanner.pieces import is_piece, name_of
from verify.scanner.premises import held_fixed, neighbours, relevant
from verify.scanner.question import LinkAnswer, LinkQuestion
from verify.scanner.text import wording
from verify.scanner.text.facts import StatedFact, facts_of, is_usable
from verify.scanner.text.kinds import LetterKinds
from verify.scanner.text.remarks import Remarks
from verify.scanner.text.scope import THEOREMS, FactScope
from verify.scanner.text.sentences import FORMULA, REFERENCE, PaperText, Sentence, WordedFormula, sentences

_ASSUMED = re.compile(r'(?:\[(\d+)\]\s*)?assumed\s*"([^"]*)"')
_QUANTIFIES = re.compile(r"\\forall$|.*\b(for|all|any|each|every)$")
_ASSIGNING = commands("gets leftarrow mapsto to rightarrow")
_MOST_AFTERWORDS = 12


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
    document = PaperText(path, root)
    displays = _PaperWalk(list(sentences(document))).displays()
    return ScannedPaper(list(displays), document.notes, document.texts)


def _unread(formula: PrintedFormula, reason: str) -> list[ScannedLink]:
    signs = outer_signs(formula.tokens) if formula.tokens else [formula.opening]
    return [ScannedLink(sign, symbol=sign.text, answer=LinkAnswer("unread", reason)) for sign in signs]


def _are_one_formula(first: WordedFormula, second: WordedFormula) -> bool:
    """Whether they may be: no word parts them, and an operator stands at the joint."""
    joint = (*first.atoms[-1:], *second.atoms[:1])
    return first.after.startswith(" " + FORMULA) and any(atom.text in (*SIGNS, TIMES) for atom in joint)


def _names_integer_part(worded: WordedFormula) -> bool:
    return bool(sole(worded.atoms, "[]") and wording.INTEGER_PART.search(worded.before + worded.after))


def _letters_renewed(worded: WordedFormula) -> Iterator[Atom]:
    """Those that the formula, or the words around it, may give a new meaning."""
    atoms = worded.atoms
    ranges = [atoms[at:] for at, atom in enumerate(atoms, 1) if _QUANTIFIES.match(atom.word or atom.text)]
    if worded.formula.is_display:
        ranges += [tuple(chain.atoms) for chain in cut(atoms) if chain.given]
    elif show(subjects(atoms)[1][:1]) == r"\in" or wording.renews(worded):
        ranges.append(atoms)
    for each in ranges:
        sides = split(each, is_relation)[0]
        # The letter is w in `-1 < w < 1` and in `|w| < 1`.
        start = sides[1] if len(sides) == 3 else bars.body if (bars := sole(sides[0], "||")) else ()
        yield from (*subjects(each)[0], *subjects(start)[0])


def _letters_defined(worded: WordedFormula) -> Iterator[Atom]:
    r"""Also where that gives no fact: `m := O(k)`, `let (m, n) = (1, 2)`, `k + 1 =: m`."""
    for chain in cut(worded.atoms):
        sides, signs = chain.parts()
        for at, sign in enumerate(signs):
            is_let = not at and sign.text in ("=", r"\equiv") and wording.introduces(worded)
            if is_let or worded.mended.is_defining(sign):
                names = (
                    subjects(tuple_.body if (tuple_ := sole(side, "()")) else side)[0] for side in sides[at : at + 2]
                )
                yield from next(filter(None, names), ())


def _conditions_of(claim: PrintedChain, chains: list[PrintedChain]) -> list[PrintedChain]:
    """Those that are surely its own: no other claim stands between, or before them in their row."""
    at = next(at for at, chain in enumerate(chains) if chain is claim)
    row = [chain for chain in chains[:at] if chain.atoms[0].token.row == claim.atoms[0].token.row]
    return [*takewhile(lambda chain: chain.given, row), *takewhile(lambda chain: chain.given, chains[at + 1 :])]


class _PaperWalk:
    def __init__(self, text: list[Sentence | Text]) -> None:
        formulas = [worded for each in text if isinstance(each, Sentence) for worded in each.formulas]
        self._text, self._scope, self._remarks = text, FactScope(), Remarks()
        self._usage, self._kinds = PaperUsage(*(each.atoms for each in formulas)), LetterKinds(formulas)
        self._usage.has_integer_part = any(map(_names_integer_part, formulas))
        self._labelled: dict[str, tuple[list[StatedFact], int]] = {}
        self._seen: set[str] = set()
        self._hidden: dict[str, frozenset[str]] = {}
        # What this sentence has said since its last display that is no fact, such as `p + q = 1`.
        self._constraints: list[Relation] = []

    def displays(self) -> Iterator[ScannedDisplay]:
        scope = self._scope
        for each in self._text:
            if isinstance(each, Sentence):
                yield from self._sentence(each)
            elif each.kind == "heading":
                self._hidden = {}
                scope.heading()
                self._remarks.heading()
            elif each.kind == "prose":
                scope.end_paragraph()
                self._remarks.end_paragraph()
            else:
                (scope.begin if each.kind == "begin" else scope.end)(each.text)
                if each.kind == "begin" and THEOREMS.match(each.text):
                    self._remarks.end_topic()

    def _sentence(self, sentence: Sentence) -> Iterator[ScannedDisplay]:
        """What a sentence says of a letter holds in all of it, since "for all x" may come last."""
        scope, runs, self._constraints = self._scope, sentence.words.split(FORMULA), []
        scope.start_sentence(sentence.words)
        self._remarks.read(sentence)
        for worded in sentence.formulas:
            self._kinds.note(worded)
            self._distrust(_letters_renewed(worded), worded)
        for at, worded in enumerate(sentence.formulas):
            scope.read(runs[at])
            formula = worded.formula
            if formula.is_display:
                try:
                    links = self._links(sentence, at)
                except Exception as error:
                    links = _unread(formula, fault_of(error))
                yield ScannedDisplay(formula.opening, spell(formula.tokens), links)
            elif len(formula.tokens) > 1:
                with suppress(Exception):
                    self._state(worded, cut(worded.atoms))
            elif worded.atoms and re.search(r"\b(let|fix) $", worded.before):
                scope.forget(var(worded.atoms[0].text))
            if len(formula.tokens) > 1:
                self._seen |= {head_of(atom) for atom in everything(worded.atoms) if is_symbol(atom)}
        scope.read(runs[-1])
        scope.end_sentence(sentence.words)

    def _context(self, worded: WordedFormula) -> TermContext:
        return TermContext(self._usage, LetterUsage(worded.atoms), [], self._hidden)

    def _distrust(self, symbols: Iterable[Atom], worded: WordedFormula) -> None:
        for atom in symbols:
            subject = read_side((atom,), self._context(worded))[0] if atom.scripted else var(stem(atom))
            if isinstance(subject, Expr) and is_piece(subject):
                self._scope.distrust(subject)

    def _facts(
        self, chain: PrintedChain, worded: WordedFormula, context: TermContext, introduces: bool = False
    ) -> list[StatedFact]:
        facts = facts_of(chain, worded.mended, context, introduces)
        self._constraints += (others := [fact.relation for fact in facts if not is_usable(fact.relation)])
        if chain.given or not worded.formula.is_display:
            self._remarks.constraints += others
        return [fact for fact in facts if is_usable(fact.relation)]

    def _state(self, worded: WordedFormula, chains: list[PrintedChain]) -> list[StatedFact]:
        """Puts what a formula says in scope. One with conditions of its own holds only under those."""
        named, rest = subjects(worded.atoms)
        for atom in named if rest else ():
            if rest[0].text in _ASSIGNING or (rest[0].text == "=" and show([atom]) in letters(rest)):
                self._scope.distrust(var(stem(atom)))
        self._distrust((atom for atom in _letters_defined(worded) if not atom.scripted), worded)
        if not chains:
            return []
        context, stated = self._context(worded), []
        for chain in (chain for chain in chains if not chain.given):
            facts = self._facts(chain, worded, context, self._scope.introduces(worded))
            if facts and is_piece(facts[0].relation.left):
                self._introduce(facts[0], chain, worded)
            stated += facts
        has_condition = any(re.match(r"(?i)\W*(if|when|for|provided)", atom.word) for atom in worded.atoms)
        if has_condition and any(chain.given for chain in chains):
            return []
        return self._scope.add([fact.unsure for fact in stated] if is_hedged(worded.atoms, chains) else stated, worded)

    def _introduce(self, fact: StatedFact, chain: PrintedChain, worded: WordedFormula) -> None:
        """The first fact of a chain may give its left side a new meaning."""
        subject, symbol, value = fact.relation
        is_value = symbol == "=" and subject.op == "var"
        if fact.defines or is_value or re.search(r"\b(let|fix|any|all|each|every) $", worded.before):
            self._scope.forget(subject)
        if fact.defines and subject.op == "symbol" and all(each.op == "var" for each in subject.args):
            self._scope.distrust(subject)
        if is_value:
            indices = value.free.union(*(shown(atom.sub or ()) for atom in everything(chain.atoms[2:])))
            is_closed = any(node.op in ("sum", "product", "maximum") for node in nodes(value))
            self._hidden[name_of(subject)] = frozenset() if is_closed else indices

    def _afterwords(self, display: WordedFormula, later: Sequence[WordedFormula]) -> Iterator[StatedFact]:
        """What the rest of a display's sentence says for it, as in "where c = 2"."""
        runs = display.after.split(FORMULA)
        for count, worded in enumerate(later, 1):
            between = FORMULA.join(runs[:count])
            is_named = "where" in runs[0]
            if not wording.explains(between, worded) or (worded.formula.is_display and not is_named):
                return
            chains = cut(worded.atoms)
            is_sure = wording.explains_plainly(between, worded) and not is_hedged(worded.atoms, chains)
            for chain in chains:
                facts = self._facts(chain, worded, self._context(worded), is_named)
                yield from (f if is_sure else f.unsure for f in facts if f.defines or not worded.formula.is_display)
            if worded.formula.is_display:
                return

    def _links(self, sentence: Sentence, at: int) -> list[ScannedLink]:
        worded, *later = sentence.formulas[at : at + _MOST_AFTERWORDS]
        if worded.mended.fault:
            return _unread(worded.formula, worded.mended.fault)
        chains, context = cut(worded.atoms, "multline" in worded.formula.opening.text), self._context(worded)
        if any(starmap(_are_one_formula, pairwise(sentence.formulas[max(at - 1, 0) : at + 2]))):
            for chain in chains:
                chain.doubts.append("the formula next to the display is no part of it")
        facts, words = self._scope.facts, " ".join(atom.word for atom in worded.atoms)
        own = re.findall(r"(?:ref\{|\()([^(){}]+)", words)
        for label in (*worded.cited, *own):
            cited, since = self._labelled.get(label, ([], 0))
            is_near = label in own or label in worded.cited[::-1][: worded.before.count(REFERENCE)]
            facts += [self._scope.cited(fact, since, is_near) for fact in cited]
        facts += self._afterwords(worded, later)
        given = [(chain, fact) for chain in chains if chain.given for fact in self._facts(chain, worded, context)]
        links: list[ScannedLink] = []
        for chain in (chain for chain in chains if not chain.given):
            rows = range(chain.atoms[0].token.row, chain.atoms[-1].token.row + 1)
            sure = [each for each in _conditions_of(chain, chains) if not each.is_hedged]
            beside = [fact if each in sure else fact.unsure for each, fact in given if fact.at.row in rows]
            links += self._chain(chain, worded, context, facts, beside)
        stated, self._constraints = self._state(worded, chains), []
        for row, label in worded.mended.labels.items():
            own = [fact for fact in stated if fact.at.row == row or len(worded.mended.labels) == 1]
            self._labelled[label] = own, len(self._scope.renewed)
        for number, reason in (found for mark in worded.formula.marks for found in _ASSUMED.findall(mark.source.text)):
            for link in links[int(number) - 1 : int(number)] if number else links:
                link.question, link.answer = None, LinkAnswer("open", f"assumed: {reason}", is_assumed=True)
        return links

    def _chain(
        self,
        chain: PrintedChain,
        worded: WordedFormula,
        context: TermContext,
        facts: list[StatedFact],
        beside: list[StatedFact],
    ) -> Iterator[ScannedLink]:
        parts, signs = chain.parts()
        sides = [read_side(part, context) for part in parts]
        is_step = len(signs) > 1 and all(each.text in RELATIONS for each in signs)
        is_claimed = not (chain.supposed or wording.is_inexact(worded))
        is_claimed &= is_step or not wording.may_be_condition(worded)
        for at, sign in enumerate(signs):
            if sign.text in NO_LINKS:
                continue
            (left, before), (right, after) = sides[at : at + 2]
            link = ScannedLink(sign.token, show(parts[at]), show([sign]), show(parts[at + 1]), at > 0)
            if isinstance(left, str) or isinstance(right, str) or chain.fault:
                reason = next(each for each in (left, right, chain.fault) if isinstance(each, str))
                link.answer = LinkAnswer("unread", reason)
            elif sign.text not in RELATIONS or sign.scripted:
                link.answer = LinkAnswer("unread", f"`{link.symbol}` is not a relation that can be checked")
            elif worded.mended.is_defining(sign) or (not at and self._defines(worded, parts[0], sign, left, right)):
                link.answer = LinkAnswer("definition")
            else:
                relation = Relation(left, RELATIONS[sign.text], right)
                rows = range(sign.token.row, max(atom.token.row for atom in parts[at + 1]) + 1)
                # A bound beside another row may be a condition of that row alone.
                near = [
                    f if f.at.row in rows else f.unsure for f in beside if f.at.row in rows or f.relation.symbol != "="
                ]
                link.facts = relevant(relation, [*facts, *near])
                asked = LinkQuestion(relation, doubts=(*before, *after, *chain.doubts), is_step=is_step)
                is_ambiguous = any(isinstance(each, Grouping) for each in {*before} ^ {*after})
                asked = asked._replace(is_claimed=is_claimed and not (is_ambiguous or worded.mended.is_qualified(sign)))
                link.question = self._remarks.applied(self._completed(asked, link.facts, [*facts, *near]))
            yield link

    def _completed(self, question: LinkQuestion, chosen: list[StatedFact], facts: list[StatedFact]) -> LinkQuestion:
        """With its premises, and with what is known of its letters."""
        relation, kinds = question.relation, self._kinds
        is_constrained = any(
            s == "=" and frozenset() < a.free | b.free <= relation.free for a, s, b in self._constraints
        )
        names = relation.free.union(*(fact.relation.free for fact in chosen))
        doubts = (*question.doubts, *kinds.doubts(relation), *held_fixed(relation, facts))
        return question._replace(
            premises=tuple(reduce(StatedFact.given, kinds.doubts(fact.relation), fact).premise for fact in chosen),
            doubts=tuple(dict.fromkeys(map(str, doubts))),
            matrices=tuple(sorted(filter(kinds.is_matrix, names))),
            is_claimed=question.is_claimed and not (is_constrained or kinds.is_complex(relation)),
            neighbours=neighbours(chosen, [*(fact.relation for fact in facts if fact.is_sure), *self._constraints]),
        )

    def _defines(self, worded: WordedFormula, atoms: Atoms, sign: Atom, left: Expr, right: Expr) -> bool:
        is_short = all(atom.text in (*BRACKETS, "'") for atom in atoms[1:]) or len(atoms) < 4
        is_name = is_short and is_piece(left) and is_symbol(atoms[0]) and name_of(left) not in right.free
        return sign.text == "=" and is_name and (self._scope.introduces(worded) or head_of(atoms[0]) not in self._seen)
