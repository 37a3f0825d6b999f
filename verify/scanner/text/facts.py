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
from verify.scanner.formula.cursor import TermContext
from verify.scanner.formula.terms import TermReader
from verify.scanner.pieces import is_piece, is_vague, name_of, shows, unknowns, written

Reach = Literal["block", "paragraph", "sentence"]
_STATEMENTS = re.compile(r"(?i)theo|thm|lem|prop|cor|claim|fact|conj|obs|restat")
# These environments only lay out their text. Any other keeps its facts to itself.
_LAYOUTS = re.compile(r"(?i)document|item|enum|descr|list|center|flush|equation|small|size|page|quot|text|append|box")
_DOUBTS = re.compile(
    r"\b(show|prove|claim|want|need|suffic\w+|enough|whether|not|cannot|unless|iff|only|equivalent\w*|or|either"
    r"|would|might|could|wish|goal|probability|event|instead|example|e\.g|verify|check|contradict\w*|remains"
    r"|no|never|\w+n't|false|fails?|set of)\b|\$ +impl"
)
# Words after a formula that take it back.
DENIES = re.compile(
    r"(?i)\s*((is|are) (false|impossible|not)|does ?n|cannot|never|fails|implies|would|mod(ulo)?\b|for some|or\b)"
)
_QUALIFIES = re.compile(r"(?i)[\s,]*(if|when|whenever|provided|unless|as long as|with (high )?probability)\b")
_SUPPOSES = re.compile(r"\b(if|when|whenever|case|for|while|until|at)\b")
_ASSUMES = re.compile(r"\b(suppos\w+|assum\w+|consider\w*|tak\w+|choos\w+|pick\w*|setting|plugging)\b")
_INTRODUCES = re.compile(r"\b(let|define[ds]?|defining|denote[ds]?|set|put|write|where|fix)\b")
_STATES = re.compile(r"\b(since|because|as|recall|note|have|given|with|know|satisf\w+|such|get|obtain|so|thus|hence)\b")
_TURNS = re.compile(
    r"\b(otherwise|case|conversely|contradict\w*|absurd|impossible|other hand|else|now suppose|now assume|if)\b"
)
_BRANCHES = re.compile(
    r"\b(otherwise|case|conversely|contradict\w*|absurd|impossible|else|suppos\w+|assum(e|ing)|if)\b"
)
_IN_HYPOTHESIS = re.compile(r"\b(if|when|whenever|case|for|with|and|that|satisfying)\b[^$,]*$")
_CONCLUDES = re.compile(r"\b(then|we have|it holds|there (is|are|exists?))\b")
_ASSERTS = re.compile(r"(?<!that )(?<!which )\b(so|gives|yields|satisfies|obeys)\b[^$]*$")
_MOST_FACTS = 80


class StatedFact(NamedTuple):
    """`doubts` are the guesses that went into reading it. One that `defines` holds for all values of its arguments."""

    relation: Relation
    at: Token
    doubts: tuple[str, ...] = ()
    defines: bool = False
    is_whole: bool = False

    def given(self, doubt: str) -> StatedFact:
        return self if doubt in self.doubts else self._replace(doubts=(*self.doubts, doubt))


@dataclass
class _Block:
    """`branch` has the places of the facts stated since a case or a supposition began."""

    name: str
    facts: list[tuple[StatedFact, Reach]] = field(default_factory=list)
    has_concluded: bool = False
    branch: set[Token] | None = None


class FactScope:
    """The facts in force at one place of a walk through the paper."""

    def __init__(self) -> None:
        self._blocks = [_Block("")]
        self._hypotheses: list[tuple[StatedFact, Reach]] = []
        self._latest: list[StatedFact] = []
        self.forgotten: list[Expr] = []
        self.sentence = ""

    @property
    def facts(self) -> list[StatedFact]:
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
        if _STATEMENTS.search(name) or not _LAYOUTS.search(name):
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
        if prose.strip() not in ("", "$"):
            self._reconsider(prose)
        for part in re.split(r"((?<!\be\.g)(?<!\bi\.e)(?<!following)[.?](?=\s|$)|\n\s*\n)", prose):
            if part in (".", "?") or (part.isspace() and part.count("\n") > 1):
                if re.fullmatch(r"\s*(theorem|lemma|proposition|corollary) [\d.]+", self.sentence):
                    self.heading()
                self.end_sentence()
                self._drop("paragraph" if part.isspace() else "sentence")
            else:
                self.sentence += part.lower()
                if re.match(r"\s*\[((proof )?of|theorem|lemma|proposition|corollary)\b", self.sentence):
                    self.refer()
                if _TURNS.search(part.lower()):
                    self._drop("paragraph")
                    self._drop("sentence")
                if _BRANCHES.search(part.lower()) and not self._is_in_statement:
                    self._branch()
                self._blocks[-1].has_concluded |= bool(_CONCLUDES.search(part.lower()))

    @property
    def _is_in_statement(self) -> bool:
        name = self._blocks[-1].name
        return bool(_STATEMENTS.search(name)) and "proof" not in name.lower()

    def _reconsider(self, prose: str) -> None:
        """The words after a formula may take it back, or give it a condition."""
        block, latest, self._latest = self._blocks[-1], self._latest, []
        if DENIES.match(prose):
            block.facts = [each for each in block.facts if each[0] not in latest]
        elif self.sentence.strip() and _QUALIFIES.match(prose):
            doubt = "the side conditions of its facts hold"
            block.facts = [(fact.given(doubt) if fact in latest else fact, reach) for fact, reach in block.facts]

    def _branch(self) -> None:
        """What was found under one supposition need not hold under the next."""
        block = self._blocks[-1]
        block.facts = [
            (fact.given("what an earlier case found holds here") if fact.at in (block.branch or ()) else fact, reach)
            for fact, reach in block.facts
        ]
        block.branch = set()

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
        if self._is_in_statement:
            if re.search(r"\b(where|let|define)\b[^,]*$", sentence) and not is_display:
                return "block"
            if _ASSERTS.search(sentence) and not re.search(r"\b(suppose|assume|assuming|if)\b", sentence):
                return None
            sentence = re.sub(r"\b(assumptions?|(the|a) set)\b", "", sentence)
            is_assumed = any(cue.search(sentence) for cue in (_ASSUMES, _INTRODUCES))
            is_assumed = is_assumed or bool(_SUPPOSES.search(sentence) and _IN_HYPOTHESIS.search(sentence))
            is_assumed = is_assumed and (not is_display or self.introduces)
            return "block" if is_assumed and not block.has_concluded else None
        if _SUPPOSES.search(re.sub(r"\bfor (all|any|each|every)\b", "", sentence)):
            return "sentence"
        if _ASSUMES.search(sentence) or re.search(r"\bfor\b", sentence):
            return "paragraph"
        return "block" if is_display or _INTRODUCES.search(sentence) or _STATES.search(sentence) else None

    def forget(self, subject: Expr) -> None:
        """The letter has a new meaning."""
        self.forgotten.append(subject)
        for block in self._blocks:
            block.facts = [each for each in block.facts if not _mentions(each[0], subject)]

    def distrust(self, subject: Expr) -> None:
        """The letter may have a new meaning."""
        for block in self._blocks:
            block.facts = [(if_unchanged(fact, subject), reach) for fact, reach in block.facts]

    def cited(self, fact: StatedFact, since: int) -> StatedFact:
        """Out of its scope, only a definition is sure to hold. `since` counts the letters forgotten before it."""
        if fact in self.facts or (
            fact.defines and not any(_mentions(fact, each) for each in {*self.forgotten[since:]})
        ):
            return fact
        return fact.given("the display that is cited holds here")

    def add(self, facts: Iterable[StatedFact], reach: Reach) -> None:
        """What follows from a passing assumption passes with it."""
        block = self._blocks[-1]
        if reach == "block" and not self.introduces and any(each != "block" for _, each in block.facts):
            reach = "paragraph"
        self._latest = [fact for fact in facts if not any(map(is_vague, fact.relation[::2]))]
        block.facts += [(fact, reach) for fact in self._latest]
        del block.facts[:-_MOST_FACTS]
        if block.branch is not None:
            block.branch |= {fact.at for fact in self._latest}


def if_unchanged(fact: StatedFact, subject: Expr) -> StatedFact:
    is_about = any(name_of(subject) in unknowns(side) for side in fact.relation[::2])
    return fact.given(f"`{written(subject)}` keeps its meaning") if is_about else fact


def _mentions(fact: StatedFact, subject: Expr) -> bool:
    relation = fact.relation
    if subject.op == "symbol" or (fact.defines and subject in relation.left.args):
        return subject in relation[::2]
    return any(name == subject.data or shows(name, subject.data) for name in relation.free)


def memberships(subject: Expr, members: Atoms, at: Token, context: TermContext) -> Iterator[StatedFact]:
    """What `subject \\in members` says of a number."""
    text, first = show(members), members[0]
    if not is_piece(subject) or len(members) > 1:
        return
    if first.text in ("()", "(]", "[)", "[]") and not first.scripted and len(ends := split_at(first.body, ",")) == 2:
        for end, bracket, symbol in zip(ends, first.text, "><"):
            if r"\infty" not in show(end):
                yield StatedFact(
                    Relation(subject, symbol + "=" * (bracket in "[]"), TermReader(end, context).whole()), at
                )
    elif re.fullmatch(r"\\math\w+\{[NZR]\}([_^]\{(\+|\\cdot|>0|\\ge0)\})?", text):
        is_signed = "N" in text or (first.scripted and "cdot" not in text)
        if is_signed:
            yield StatedFact(Relation(subject, ">" if ">" in text else ">=", ZERO), at, is_whole="R" not in text)
    elif first.text == "[]" and len(first.body) == 1 and not first.scripted:
        yield StatedFact(Relation(subject, ">=", ONE), at, is_whole=True)


def is_usable(relation: Relation) -> bool:
    """It bounds one term, or gives its value. An assignment such as `t = t + 1` does neither."""
    if relation.symbol == "=" and relation.left.op == "var" and relation.left.data in relation.right.free:
        return False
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
