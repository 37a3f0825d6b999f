"""Cuts the text into sentences, so that each formula is seen with the words before and after it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from verify.language.latex_reader.layout.atoms import Atoms
from verify.language.latex_reader.tex.comments import Mark
from verify.language.latex_reader.tex.passages import Passages, PrintedFormula, Text
from verify.language.latex_reader.tex.tokens import Token, spell
from verify.scanner.formula.mending import Mended, mend

PARAGRAPH = Text("prose", "\n\n")
# In the words of a sentence, these stand for a formula and for a reference.
FORMULA, REFERENCE = "$", "§"
_DISPLAY = "\0"
_LAYOUTS = re.compile(
    r"(?i)(?!.*(theo|thm|lem|prop|cor))(.*(document|center|flush|equation|small|size|page|text|append|box))"
)
# A full stop; a capital after a display; or a word that starts a sentence after a title or the like.
_ENDS = re.compile(
    rf"""(\n) (?![ ]?{_DISPLAY})
    | (?<!\.[a-z]) (?<!\b[Ee]q) (?<!\bcf) (?<!resp) (?<!following) \. (?=\s|$)
    | (?<=\?) [ ]
    | (?<={_DISPLAY}) [ ] (?=[A-Z])
    | (?<!:) (?<!following\.) [ ] (?=(?:Let|Fix|Define|Suppose|Assume|If|For|Since|Note|We|Then|Hence|Thus)\b)""",
    re.VERBOSE,
)
_LAST_STOP = re.compile(r"([.,])(\s|\\([,;! \\]|q?quad|nonumber|notag|qedhere|enspace))*$")
_MOST_CHARACTERS, _MOST_CITED = 600, 4


class WordedFormula(NamedTuple):
    """`before` and `after` are the rest of its sentence, in small letters. `cited` are the latest references.

    An aside stands in braces, as a footnote does, or where TeX may print nothing.
    """

    formula: PrintedFormula
    mended: Mended
    cited: tuple[str, ...] = ()
    is_aside: bool = False
    before: str = ""
    after: str = ""

    @property
    def atoms(self) -> Atoms:
        return self.mended.atoms


class Sentence(NamedTuple):
    words: str
    formulas: list[WordedFormula]


class PaperText(Passages):
    def __init__(self, path: Path, root: Path | None) -> None:
        super().__init__(path, root)
        self.asides: set[Token] = set()

    def _read_formula(self, opening: Token, marks: list[Mark] | None = None) -> None:
        if self.macros.unsure or any(group.name == "{" for group in self.macros.groups):
            self.asides.add(opening)
        super()._read_formula(opening, marks)


def sentences(text: PaperText) -> Iterator[Sentence | Text]:
    """Between them stand the ends of paragraphs, the headings, and the environments that do more than lay out."""
    words, formulas, cited = list[str](), list[WordedFormula](), list[str]()
    for passage in text.passages():
        if isinstance(passage, PrintedFormula):
            is_aside = passage.opening in text.asides
            formulas.append(WordedFormula(passage, mend(passage), tuple(cited[-_MOST_CITED:]), is_aside))
            last = _LAST_STOP.search(spell(passage.tokens[-4:]))
            words.append(f" {_DISPLAY if passage.is_display else FORMULA} {last[1] if last else ''} ")
            cited = [] if passage.is_display else cited
        elif passage.kind == "prose" and passage != PARAGRAPH:
            words.append(_spaced(passage.text.replace(FORMULA, "").replace(_DISPLAY, "")))
        elif passage.kind == "reference":
            words.append(REFERENCE)
            cited.append(passage.text)
        elif passage.kind in ("heading", "prose") or not _LAYOUTS.match(passage.text):
            yield from _cut("".join(words), iter(formulas))
            yield passage
            words, formulas = [], []
    yield from _cut("".join(words), iter(formulas))


def _spaced(prose: str) -> str:
    """With a line break only where a paragraph ends."""
    return re.sub(r"[\s~]+", lambda space: "\n" if space[0].count("\n") > 1 else " ", prose)


def _cut(text: str, formulas: Iterator[WordedFormula]) -> Iterator[Sentence | Text]:
    for part in filter(None, _ENDS.split(re.sub(" +", " ", text))):
        if words := " ".join(part.replace(_DISPLAY, FORMULA).lower().split()):
            places = [found.start() for found in re.finditer(re.escape(FORMULA), words)]
            around = [
                (words[max(at - _MOST_CHARACTERS, 0) : at], words[at + 1 : at + _MOST_CHARACTERS]) for at in places
            ]
            yield Sentence(words, [next(formulas)._replace(before=before, after=after) for before, after in around])
        elif part == "\n":
            yield PARAGRAPH
