"""TeX's tokens, from pylatexenc, each with its place in its file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from functools import cache
from typing import Any, NamedTuple

from pylatexenc.latexwalker import LatexWalker, LatexWalkerEndOfStream
from pylatexenc.macrospec import LatexContextDb

from verify.errors import InputError
from verify.language.syntax import Source

_NAME = re.compile(r"\\(?:[A-Za-z@]+|.)", re.DOTALL)
_PROSE = re.compile(r"[^\\%${}]*")


class Token(NamedTuple):
    """A command, a character or a comment. A `final` one is not looked up as a macro again."""

    text: str
    file: str | None
    line: int
    column: int
    spaced: bool = False
    final: bool = False
    row: int = 0
    is_dot: bool = False  # of the signs for a product, only a dot can be an inner product

    def error(self, message: str) -> InputError:
        return InputError(message, self.file, self.line, self.column)

    def spelt(self, text: str) -> Token:
        return Token(text, self.file, self.line, self.column, self.spaced, self.final, self.row)

    @property
    def place(self) -> str:
        return f"line {self.line} of {os.path.basename(self.file or 'the formula')}"

    @property
    def in_style(self) -> bool:
        return (self.file or "").endswith((".sty", ".cls"))

    @property
    def is_comment(self) -> bool:
        return self.text[0] == "%"


def joined(pieces: Iterable[str]) -> str:
    """Pieces of LaTeX side by side, with a space only where a command's name would run on."""
    out = [""]
    for piece in filter(None, pieces):
        out.append(" " + piece if piece[0].isalpha() and re.search(r"\\[A-Za-z]+$", out[-1][-40:]) else piece)
    return "".join(out)


def spell(tokens: Iterable[Token]) -> str:
    return joined(" " * token.spaced + token.text for token in tokens if not token.is_comment).strip()


@cache
def _no_specials() -> Any:
    return LatexContextDb()


class Lexer:
    """Reads one text on demand, so that prose and verbatim parts can be passed over whole."""

    def __init__(self, source: Source):
        self.source, self.position, self.end = source, 0, len(source.text)
        self._walker = LatexWalker(source.text, latex_context=_no_specials())
        self._state = self._walker.make_parsing_state()
        self._counted, self._line, self._line_start = 0, source.line, 1 - source.column

    def next(self) -> Token | None:
        text, before = self.source.text, self.position
        while True:
            try:
                found = self._walker.get_token(self.position, environments=False, parsing_state=self._state)
            except LatexWalkerEndOfStream:
                rest, self.position = text[self.position : self.end], len(text)
                return self._token("\\", len(text) - 1, False) if rest.strip() else None
            start, self.position = found.pos, found.pos + found.len
            if start >= self.end:
                return None
            if not text[start].isspace():
                break
        if found.tok == "comment":
            return self._token("%" + found.arg, start, False)
        # pylatexenc would take `$$` as one token even in `$a$$b$`, and `\leθ` as one name.
        name = _NAME.match(text, start)
        piece = name[0] if name else text[start]
        if not piece[-1].isalpha() or piece[1:] != found.arg:
            self.position = start + len(piece)
        return self._token("\\ " if piece[1:].isspace() else piece, start, start > before)

    def take(self, pattern: re.Pattern[str] = _PROSE) -> str:
        """Pass over what `pattern` matches here, without making tokens of it."""
        found = pattern.match(self.source.text, self.position, self.end)
        self.position = found.end() if found else self.position
        return found[0] if found else ""

    def _token(self, piece: str, start: int, spaced: bool) -> Token:
        text = self.source.text
        if breaks := text.count("\n", self._counted, start):
            self._line, self._line_start = self._line + breaks, text.rfind("\n", self._counted, start) + 1
        self._counted = start
        return Token(piece, self.source.file, self._line, start - self._line_start + 1, spaced)
