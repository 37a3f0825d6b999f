"""The same walk through a paper, for a reader who wants all of it: each formula, the prose, and what encloses them."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple

from verify.errors import InputError
from verify.language.latex_reader.tex.comments import Mark
from verify.language.latex_reader.tex.document import Document
from verify.language.latex_reader.tex.inputs import Inputs
from verify.language.latex_reader.tex.macros import Macro, Macros
from verify.language.latex_reader.tex.tokens import Token
from verify.language.names import commands

_HEADINGS = commands("part chapter section subsection subsubsection paragraph")
_REFERENCES = commands("eqref ref cref Cref autoref")
_DRAWING = commands("mathpalette mathchoice ooalign kern mkern raisebox rlap llap vcenter tikz rotatebox reflectbox")


class PrintedFormula(NamedTuple):
    """With a `fault`, its macros could not be expanded, and are left in."""

    opening: Token
    tokens: list[Token]
    marks: list[Mark]
    fault: str = ""

    @property
    def is_display(self) -> bool:
        return self.opening.text not in ("$", r"\(")


class Text(NamedTuple):
    """Words; the name of an environment that begins or ends; a heading's command; or the label of a reference."""

    kind: Literal["prose", "begin", "end", "heading", "reference"]
    text: str


def _is_drawn(macro: Macro) -> bool:
    """It builds a sign out of boxes."""
    return any(token.text in _DRAWING for token in macro.body)


class _HopefulInputs(Inputs):
    def unread(self, token: Token) -> None:
        """A missing file is reported, and taken to redefine nothing."""


class Passages(Document):
    def __init__(self, path: Path, root: Path | None = None):
        super().__init__(path, root)
        self._inputs = _HopefulInputs(self.stream, self.macros, self._files)
        self.notes, self.texts = self._inputs.notes, self._files.texts
        self._passed: list[PrintedFormula | Text] = []

    def passages(self) -> Iterator[PrintedFormula | Text]:
        """Faults go to `notes`."""
        self.notes += [str(found) for found in self if isinstance(found, InputError)]
        yield from self._passed

    @property
    def _is_in_text(self) -> bool:
        return not self.macros.groups[-1].is_math and not self._inputs.in_preamble

    def _prose(self, text: str) -> None:
        super()._prose(text)
        if text and self._is_in_text:
            self._passed.append(Text("prose", text))

    def _token(self, token: Token) -> None:
        text = token.text
        if self._is_in_text and not token.final:
            if text.startswith((r"\begin{", r"\end{")):
                self._passed.append(Text("begin" if text[1] == "b" else "end", text[text.index("{") + 1 : -1]))
            elif text in _HEADINGS:
                self._passed.append(Text("heading", text))
            elif text in _REFERENCES and self.stream.peek() == "{":
                return self._passed.append(Text("reference", self.stream.word(token)))
            elif text in (r"\item", r"\par"):
                self._passed.append(Text("prose", "\n\n"))
            elif text == r"\%":
                self._passed.append(Text("prose", " percent "))
            elif text == r"\(":
                self._read_formula(token)
        return super()._token(token)

    def _formula(self, token: Token) -> None:
        depth, was_in_text, marks, self._marks = len(self.macros.groups), self._is_in_text, self._marks, []
        super()._formula(token)
        if was_in_text and len(self.macros.groups) > depth:
            if token.text.startswith(r"\begin") and self._passed and self._passed[-1][0] == "begin":
                self._passed.pop()
            self._read_formula(token.spelt("$$") if self.macros.groups[-1].name == "$$" else token, marks)

    def _read_formula(self, opening: Token, marks: list[Mark] | None = None) -> None:
        spent = self.macros.spent
        try:
            tokens = self._expanded(opening, self.macros, _is_drawn)
            # A long paper may expand more than a short one; only what fails counts against the limit.
            self.macros.spent = spent
            self._passed.append(PrintedFormula(opening, tokens, marks or []))
        except InputError as error:
            tokens = []
            with suppress(InputError):
                tokens = self._expanded(opening, Macros())
            self._passed.append(PrintedFormula(opening, tokens, marks or [], error.message))
