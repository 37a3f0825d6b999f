"""What the text states, and how far each statement reaches. A fact in doubt is dropped."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import ONE, ZERO, Expr
from verify.language.latex_reader.layout.atoms import Atoms, show, split_at
from verify.language.latex_reader.tex.tokens import Token
from verify.scanner.pieces import is_piece, is_vague, name_of, shows
from verify.scanner.terms import Setting, read_term

Reach = Literal["block", "paragraph", "sentence"]
_STATEMENTS = re.compile(r"(?i)theo|thm|lem|prop|cor|claim|fact|conj|obs")
_BLOCKS = re.compile(_STATEMENTS.pattern + "|proof|pf|def|exam|exer|rem|algo|figure|table|sol|prob|assum")
_DOUBTS = re.compile(
    r"\b(show|prove|claim|want|need|suffic\w+|enough|whether|not|cannot|unless|iff|only|equivalent\w*|or|either"
    r"|would|might|could|wish|goal|probability|event|instead|example|e\.g|verify|check|contradict\w*|remains)\b"
)
_SUPPOSES = re.compile(r"\b(if|when|whenever|case|for|while|until|at)\b")
_ASSUMES = re.compile(r"\b(suppos\w+|assum\w+|consider\w*|tak\w+|choos\w+|pick\w*|setting|plugging)\b")
_INTRODUCES = re.compile(r"\b(let|define[ds]?|defining|denote[ds]?|set|put|write|where|fix)\b")
_STATES = re.compile(r"\b(since|because|as|recall|note|have|given|with|know|satisf\w+|such|get|obtain|so|thus|hence)\b")
_TURNS = re.compile(r"\b(otherwise|case|conversely|contradict\w*|other hand|else|now suppose|now assume|if)\b")
_CONCLUDES = re.compile(r"\b(then|we have|it holds|there (is|are|exists?))\b")
_MOST_FACTS = 80


class Fact(NamedTuple):
    """`doubts` are the guesses that went into reading it. One that `defines` holds for all values of its arguments."""

    relation: Relation
    at: Token
    doubts: tuple[str, ...] = ()
    defines: bool = False
    is_whole: bool = False


@dataclass
class _Block:
    name: str
    facts: list[tuple[Fact, Reach]] = field(default_factory=list)
    has_concluded: bool = False


class Scope:
    """The facts in force at one place of a walk through the paper."""

    def __init__(self) -> None:
        self._blocks = [_Block("")]
        self._hypotheses: list[tuple[Fact, Reach]] = []
        self.sentence = ""

    @property
    def facts(self) -> list[Fact]:
        return [fact for block in self._blocks for fact, _ in block.facts][-_MOST_FACTS:]

    @property
    def introduces(self) -> bool:
        return bool(_INTRODUCES.search(self.sentence[-80:])) or self._blocks[-1].name.lower().startswith("def")

    @property
    def supposes(self) -> bool:
        """Whether a formula here may be a condition, and not a claim."""
        cues = (_SUPPOSES, _ASSUMES, re.compile(r"\b(such that|satisf\w+|solv\w+|condition|equation|constraint)"))
        clause = re.split(r"\b(?:then|have|get|obtain|gives|yields)\b|\$ *[,:](?! *and)", self.sentence)[-1]
        return any(cue.search(clause[-60:]) for cue in cues)

    @property
    def is_asymptotic(self) -> bool:
        return bool(re.search(r"sufficiently|(large|small) enough|for (large|small)|approximat", self.sentence))

    def begin(self, name: str) -> None:
        if _BLOCKS.search(name):
            is_proof = bool(re.search("(?i)proof|pf", name))
            self.end_sentence()
            self._blocks.append(_Block(name, self._hypotheses if is_proof else []))
            self._hypotheses = []

    def end(self, name: str) -> None:
        if self._blocks[-1].name == name and self._blocks[1:]:
            block = self._blocks.pop()
            self.sentence, self._hypotheses = "", block.facts if _STATEMENTS.search(name) else []

    def heading(self) -> None:
        self._blocks[-1].facts, self._hypotheses, self.sentence = [], [], ""

    def refer(self) -> None:
        """A proof that names its statement may be that of any."""
        if self.sentence.lstrip().startswith("[") and "$" not in self.sentence and self._blocks[1:]:
            self._blocks[-1].facts = []

    def read(self, prose: str) -> None:
        for part in re.split(r"((?<!\be\.g)(?<!\bi\.e)[.?](?=\s|$)|\n\s*\n)", prose):
            if part in (".", "?") or (part.isspace() and part.count("\n") > 1):
                self.end_sentence()
                self._drop("paragraph" if part.isspace() else "sentence")
            else:
                self.sentence += part.lower()
                if re.match(r"\s*\[(proof )?of\b", self.sentence):
                    self.refer()
                if _TURNS.search(part.lower()):
                    self._drop("paragraph")
                    self._drop("sentence")
                self._blocks[-1].has_concluded |= bool(_CONCLUDES.search(part.lower()))

    def end_sentence(self) -> None:
        self._drop("sentence")
        self.sentence = ""

    def _drop(self, reach: Reach) -> None:
        self._blocks[-1].facts = [each for each in self._blocks[-1].facts if each[1] != reach]

    def reach(self, is_display: bool) -> Reach | None:
        """How far a formula that stands here holds. What a statement concludes is no fact for its proof."""
        block, sentence = self._blocks[-1], self.sentence
        if _DOUBTS.search(sentence):
            return None
        if _STATEMENTS.search(block.name) and "proof" not in block.name.lower():
            if re.search(r"\b(where|let|define)\b[^,]*$", sentence) and not is_display:
                return "block"
            is_assumed = any(cue.search(sentence) for cue in (_SUPPOSES, _ASSUMES, _INTRODUCES))
            is_assumed = is_assumed and (not is_display or self.introduces)
            return "block" if is_assumed and not block.has_concluded else None
        if _SUPPOSES.search(re.sub(r"\bfor (all|any|each|every)\b", "", sentence)):
            return "sentence"
        if _ASSUMES.search(sentence) or re.search(r"\bfor\b", sentence):
            return "paragraph"
        return "block" if is_display or _INTRODUCES.search(sentence) or _STATES.search(sentence) else None

    def forget(self, subject: Expr) -> None:
        """The letter has a new meaning."""
        for block in self._blocks:
            block.facts = [each for each in block.facts if not _mentions(each[0], subject)]

    def add(self, facts: Iterable[Fact], reach: Reach) -> None:
        """What follows from a passing assumption passes with it."""
        block = self._blocks[-1]
        if reach == "block" and not self.introduces and any(each != "block" for _, each in block.facts):
            reach = "paragraph"
        block.facts += [(fact, reach) for fact in facts if not any(map(is_vague, fact.relation[::2]))]
        del block.facts[:-_MOST_FACTS]


def _mentions(fact: Fact, subject: Expr) -> bool:
    relation = fact.relation
    if subject.op == "symbol" or (fact.defines and subject in relation.left.args):
        return subject in relation[::2]
    return any(name == subject.data or shows(name, subject.data) for name in relation.free)


def memberships(subject: Expr, members: Atoms, at: Token, setting: Setting) -> Iterator[Fact]:
    """What `subject \\in members` says of a number."""
    text, first = show(members), members[0]
    if not is_piece(subject) or len(members) > 1:
        return
    if first.text in ("()", "(]", "[)", "[]") and not first.scripted and len(ends := split_at(first.body, ",")) == 2:
        for end, bracket, symbol in zip(ends, first.text, "><"):
            if r"\infty" not in show(end):
                yield Fact(Relation(subject, symbol + "=" * (bracket in "[]"), read_term(end, setting)), at)
    elif re.fullmatch(r"\\math\w+\{[NZR]\}([_^]\{(\+|\\cdot|>0|\\ge0)\})?", text):
        is_signed = "N" in text or (first.scripted and "cdot" not in text)
        if is_signed:
            yield Fact(Relation(subject, ">" if ">" in text else ">=", ZERO), at, is_whole="R" not in text)
    elif first.text == "[]" and len(first.body) == 1 and not first.scripted:
        yield Fact(Relation(subject, ">=", ONE), at, is_whole=True)


def is_usable(relation: Relation) -> bool:
    """It bounds one term, or gives its value."""
    return any(is_single(side) for side in relation[::2]) and relation.left is not relation.right


def is_single(term: Expr) -> bool:
    if term.op in ("abs", "pow") and (term.op == "abs" or not term.args[1].free):
        return is_single(term.args[0]) or term.op == "abs"
    return (is_piece(term) and bool(name_of(term))) or term.op in (
        "mean",
        "probability",
        "variance",
        "norm",
        "inner",
        "sum",
    )
