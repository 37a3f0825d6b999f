"""The facts in force at one place of a walk through the paper. One that may have lapsed stays, but as unsure."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from itertools import dropwhile

from verify.kernel.term.expr import Expr
from verify.language.latex_reader.tex.tokens import Token
from verify.scanner.text import wording
from verify.scanner.text.facts import StatedFact
from verify.scanner.text.sentences import WordedFormula
from verify.scanner.text.wording import Reach

THEOREMS = re.compile(r"(?i)(?!.*proof).*(theo|thm|lem|prop|cor|claim|fact|conj|obs|restat)")
_LISTS = re.compile(r"(?i)item|enum|descr|list")
# A proof that names its theorem may be that of any.
_NAMES_THEOREM = re.compile(r"\[([^$]*§|((proof )?of|theorem|lemma|proposition|corollary)\b)")
_MAY_NAME_THEOREM = re.compile(
    r"(\[(?!(proof|sketch| )*\])|(\(|\(?(proof )?of |.*\bprove )(theorem|lemma|propos|coroll))"
)
_MOST_FACTS = 80


@dataclass
class _Block:
    """An environment, or the text around all of them. `inherited` are the hypotheses of a proof's theorem.

    `branch` has the places of the facts stated since a case, an item or a supposition began.
    `chosen` has, for each letter that was given a meaning, the places of the facts stated before that.
    """

    name: str
    inherited: frozenset[Token] = frozenset()
    facts: list[tuple[StatedFact, Reach]] = field(default_factory=list)
    branch: set[Token] | None = None
    chosen: dict[Expr, set[Token]] = field(default_factory=dict)
    open_lists: int = 0
    has_concluded: bool = False
    has_claimed: bool = False

    @property
    def is_theorem(self) -> bool:
        return bool(THEOREMS.match(self.name))

    def doubt(self, is_affected: Callable[[StatedFact], bool]) -> None:
        self.facts = [
            (fact.unsure if fact.is_sure and is_affected(fact) else fact, reach) for fact, reach in self.facts
        ]

    def doubt_from(self, has_lapsed: Callable[[StatedFact], bool]) -> None:
        """What was found after a fact may rest on it. Hypotheses and notation do not."""
        later = {fact.at for fact in dropwhile(lambda fact: not has_lapsed(fact), (fact for fact, _ in self.facts))}
        later = set() if self.is_theorem else later - self.inherited
        self.doubt(lambda fact: has_lapsed(fact) or (fact.at in later and not fact.is_notation))

    def drop(self, *reaches: Reach) -> None:
        self.facts = [each for each in self.facts if each[1] not in reaches]

    def start_branch(self) -> None:
        """What was found in one branch need not hold in the next."""
        self.doubt(lambda fact: fact.at in (self.branch or ()))
        self.branch = set()


class FactScope:
    def __init__(self) -> None:
        self._blocks = [_Block("")]
        self._last_theorem = _Block("")
        # The places of the facts that are sure only in their own sentence.
        self._passing: set[Token] = set()
        self.renewed: list[Expr] = []

    @property
    def facts(self) -> list[StatedFact]:
        return [fact for block in self._blocks for fact, _ in block.facts][-_MOST_FACTS:]

    def introduces(self, worded: WordedFormula) -> bool:
        return wording.introduces(worded) or self._blocks[-1].name.lower().startswith("def")

    def begin(self, name: str) -> None:
        block = self._blocks[-1]
        if _LISTS.search(name):
            block.open_lists += 1
            return
        # A theorem or an example may use the letters afresh, and a proof may be of what was just said.
        self._blocks[0].doubt(lambda _: True)
        block.doubt(lambda fact: fact.at not in block.inherited)
        hypotheses = self._last_theorem.facts if re.search("(?i)proof|pf", name) else []
        self._blocks.append(_Block(name, frozenset(fact.at for fact, _ in hypotheses), hypotheses))
        # An environment such as `proofof` takes its theorem as an argument.
        self._blocks[-1].doubt(lambda _: bool(re.search("(?i)(proof|pf).", name.rstrip("*"))))
        self._last_theorem, self._passing = _Block(""), set()

    def end(self, name: str) -> None:
        block = self._blocks[-1]
        if _LISTS.search(name) and block.open_lists:
            block.open_lists -= 1
            block.start_branch()
        elif block.name == name and self._blocks[1:]:
            self._blocks.pop()
            self._last_theorem = block if block.is_theorem else _Block("")

    def heading(self) -> None:
        self._blocks[-1].facts, self._last_theorem = [], _Block("")

    def end_paragraph(self) -> None:
        """Or an item. The subject may change with no other sign, though a proof keeps its notation."""
        block = self._blocks[-1]
        block.drop("paragraph")
        if block.open_lists:
            block.start_branch()
        elif not block.is_theorem:
            block.doubt(lambda fact: fact.at not in block.inherited and not (block.name and fact.is_notation))

    def start_sentence(self, words: str) -> None:
        block = self._blocks[-1]
        block.doubt(lambda fact: fact.at in self._passing)
        self._passing = set()
        self._last_theorem.doubt(lambda _: True)
        if re.fullmatch(r"(theorem|lemma|proposition|corollary) [\d.]+", words):
            self.heading()
        elif block.name and _NAMES_THEOREM.match(words):
            block.facts = []
        elif _MAY_NAME_THEOREM.match(words):
            block.doubt(lambda _: True)
        elif wording.CHANGES_SETTING.match(words):
            block.doubt(lambda fact: not (fact.is_setting or fact.is_notation))

    def read(self, words: str) -> None:
        """The words of a sentence up to its next formula."""
        block = self._blocks[-1]
        if wording.ENDS_ASSUMPTION.search(words):
            block.drop("paragraph", "sentence")
        if wording.BRANCHES.search(words) and not block.is_theorem:
            block.start_branch()
        if wording.TURNS_AROUND.search(words):
            block.doubt(lambda _: True)
        if wording.STARTS_AFRESH.search(words):
            block.doubt(lambda fact: fact.at not in block.inherited)
        if wording.ENDS_CONDITION.search(words):
            block.doubt(lambda fact: fact.at in self._passing)
        block.has_concluded |= bool(wording.CONCLUDES.search(words))

    def end_sentence(self, words: str) -> None:
        block = self._blocks[-1]
        block.drop("sentence")
        block.has_claimed |= not wording.only_sets_up(words)

    def forget(self, subject: Expr) -> None:
        """It has a new meaning. What was found under its last one may rest on that, and not show it."""
        self.renewed.append(subject)
        inner = self._blocks[-1]
        if (earlier := inner.chosen.get(subject)) is not None:
            inner.doubt(lambda fact: not (fact.at in earlier or fact.is_setting or fact.is_notation))
        inner.chosen[subject] = {fact.at for fact, _ in inner.facts}
        for block in self._blocks:
            block.doubt_from(lambda fact: fact.mentions(subject))
            block.facts = [each for each in block.facts if not each[0].mentions(subject)]

    def distrust(self, subject: Expr) -> None:
        """It may have a new meaning."""
        self.renewed.append(subject)
        for block in self._blocks:
            block.doubt_from(lambda fact: fact.shows(subject))

    def cited(self, fact: StatedFact, since: int, is_near: bool) -> StatedFact:
        """Out of its scope, only notation that this sentence cites is sure. `since` counts the earlier renewals."""
        is_kept = is_near and fact.is_notation and not any(map(fact.mentions, {*self.renewed[since:]}))
        return fact if is_kept or fact in self.facts else fact.unsure

    def add(self, facts: Iterable[StatedFact], worded: WordedFormula) -> list[StatedFact]:
        """What a formula says, as far as its sentence bears it out. Returns the facts that may be cited."""
        block, reach = self._blocks[-1], self._reach(worded)
        if reach is None:
            return []
        is_plain, is_explanation = wording.is_plain(worded), "where" in worded.before
        may_conclude = block.is_theorem and (block.has_claimed or wording.may_conclude(worded))
        added = []
        is_setting = block.is_theorem or bool(re.search(r"\b(let|fix)\b", worded.before))
        for fact in (fact._replace(is_setting=is_setting) for fact in facts):
            explains_letter = is_explanation and fact.defines
            is_solved_for = fact.defines and bool(fact.relation.left.args) and wording.may_be_solved_for(worded)
            added.append(
                fact if is_plain and not is_solved_for and (explains_letter or not may_conclude) else fact.unsure
            )
            if wording.is_under_condition(worded):
                self._doubt_value(fact.relation.left)
            if wording.is_under_condition(worded) or (is_explanation and not fact.defines):
                self._passing.add(fact.at)
        # What follows from a passing assumption passes with it.
        is_passing = (
            reach == "block" and not self.introduces(worded) and any(each != "block" for _, each in block.facts)
        )
        block.facts += [(fact, "paragraph" if is_passing else reach) for fact in added]
        del block.facts[:-_MOST_FACTS]
        if block.branch is not None:
            block.branch |= {fact.at for fact in added}
        return added if reach == "block" else []

    def _doubt_value(self, subject: Expr) -> None:
        """A condition on a letter may set it free of the value that it had."""
        for block in self._blocks:
            block.doubt_from(lambda fact: fact.relation[:2] == (subject, "="))

    def _reach(self, worded: WordedFormula) -> Reach | None:
        block = self._blocks[-1]
        if not block.is_theorem:
            return wording.reach_in_text(worded)
        return "block" if wording.is_hypothesis(worded, block.has_concluded) else None
