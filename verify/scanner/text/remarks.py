"""What the text says that gives no fact, and that may yet make a failing link true."""

from __future__ import annotations

import re

from flint import fmpq

from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import num, var
from verify.language.latex_reader.layout.atoms import show
from verify.scanner.formula.looks import stem, subjects
from verify.scanner.pieces import has_plain_log, letters_of, unknowns
from verify.scanner.question import LinkQuestion
from verify.scanner.text import wording
from verify.scanner.text.sentences import Sentence, WordedFormula

_MOST_CONSTRAINTS = 4
_SIZES = {"large": (">=", num(1000)), "small": ("<=", num(fmpq(1, 1000)))}


def _names_finite_field(worded: WordedFormula) -> bool:
    return worded.before.endswith(("over ", "in ")) and show(worded.atoms).startswith(r"\mathbb{F}_")


def _names_other_base(sentence: Sentence) -> bool:
    """For its logarithms, and neither e nor 2."""
    if not re.search(r"\bbase( is |[- ])(\d|\$|ten)|\bdecimal log", sentence.words):
        return False
    text = " ".join([sentence.words, *(show(each.atoms) for each in sentence.formulas)])
    return bool(re.search(r"\blog", text)) and not re.search(r"\b(2|two|e|natural)\b", text)


class Remarks:
    r"""`constraints`, such as `a b <= 1`, last until the topic ends. So do letters as in `x \in \{0, 1\}`."""

    def __init__(self) -> None:
        self.constraints: list[Relation] = []
        self._listed, self._described, self._changing = set[str](), set[str](), set[str]()
        self._has_other_base = self._is_modular_paragraph = self._is_modular_section = False

    def heading(self) -> None:
        self._is_modular_paragraph = self._is_modular_section = False
        self.end_topic()

    def end_paragraph(self) -> None:
        self._is_modular_paragraph = False

    def end_topic(self) -> None:
        self.constraints, self._listed = [], set()

    def read(self, sentence: Sentence) -> None:
        self._described = set()
        if wording.CONSTANTS_CHANGE.search(sentence.words):
            self._changing = {"C", "c"}
        self._has_other_base |= _names_other_base(sentence)
        if wording.MODULAR.search(sentence.words) or any(map(_names_finite_field, sentence.formulas)):
            self._is_modular_paragraph = True
            self._is_modular_section |= bool(wording.SETS_ARITHMETIC.search(sentence.words))
        for worded in (each for each in sentence.formulas if not each.formula.is_display):
            symbols, rest = subjects(worded.atoms)
            named = {stem(atom) for atom in symbols}
            if re.match(r"\\in(\\\{(?!.*\\dots)|\\mathbb\{F\}_)", show(rest)):
                self._listed |= named
            if wording.is_described_as_reason(worded):
                self._described |= named
            if size := wording.size_of(worded):
                self.constraints += [Relation(var(name), *_SIZES[size]) for name in sorted(named)]

    def applied(self, question: LinkQuestion) -> LinkQuestion:
        left, symbol, right = relation = question.relation
        names = unknowns(left) | unknowns(right)
        letters = self._described | self._listed
        is_loose = symbol != "=" and bool(names & self._changing)
        own = [each for each in self.constraints if each.free and each.free <= relation.free]
        is_modular = self._is_modular_paragraph or self._is_modular_section
        doubts = ["its arithmetic is not modular"] * is_modular
        doubts += [f"`{name}` has one value" for name in sorted(names & self._changing)]
        if is_rebased := self._has_other_base and has_plain_log(relation):
            doubts.append("a plain log is to base e or 2")
        return question._replace(
            doubts=(*question.doubts, *doubts),
            is_claimed=question.is_claimed and not (is_loose or is_rebased or is_modular),
            described=tuple(sorted(name for name in names if "(" not in name and letters & {*letters_of(name)[:1]})),
            constraints=tuple(dict.fromkeys(own))[-_MOST_CONSTRAINTS:],
        )
