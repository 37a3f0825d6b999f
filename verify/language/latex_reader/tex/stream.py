"""The tokens still to be read: those that macros put back, then the open files, innermost first."""

from __future__ import annotations

import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path

from verify.errors import InputError
from verify.language.latex_reader.limits import MAX_INPUT_DEPTH, MAX_TOTAL_BYTES
from verify.language.latex_reader.tex.tokens import Lexer, Token, spell
from verify.language.limits import MAX_FILE_BYTES, MAX_FILES
from verify.language.syntax import Source


def _read(path: Path) -> str:
    """Bytes that are not UTF-8 do no harm in prose or comments, and are refused where a formula holds them."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", str(path)) from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(f"the file is larger than {MAX_FILE_BYTES:,} bytes", str(path))
    if b"\0" in data:
        raise InputError("the file is not UTF-8 text; save it as UTF-8", str(path))
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", data.decode("utf-8-sig", errors="replace")))


class Stream:
    """`produced` counts the tokens that macros have made since the last one came from a file."""

    def __init__(self, start: Path | Source, root: Path | None = None):
        self.root = root
        self.folder = start.parent if isinstance(start, Path) else None
        self.files = [start] if isinstance(start, Path) else []
        self.lexers = [Lexer(Source(_read(start), str(start)) if isinstance(start, Path) else start)]
        self.waiting: list[Token] = []
        self.produced = 0
        self._resumed: list[list[Token]] = [[]]
        self._size = len(self.lexers[0].source.text)

    def next(self) -> Token | None:
        while not self.waiting and self.lexers:
            if token := self.lexers[-1].next():
                self.produced = 0
                return token
            self.close_file()
        return self.waiting.pop() if self.waiting else None

    def push(self, tokens: Iterable[Token]) -> None:
        self.waiting += reversed(list(tokens))

    def take(self, pattern: re.Pattern[str] | None = None) -> str:
        """Raw text of the current file: prose, or what `pattern` matches."""
        if self.waiting or not self.lexers:
            return ""
        return self.lexers[-1].take(pattern) if pattern else self.lexers[-1].take()

    def need(self, owner: Token) -> Token:
        """The next token that is not a comment."""
        while token := self.next():
            if not token.is_comment:
                return token
        raise owner.error(f"the text ends inside `{owner.text}`")

    def peek(self) -> str:
        comments = []
        while (token := self.next()) and token.is_comment:
            comments.append(token)
        self.push([*comments, token] if token else comments)
        return token.text if token else ""

    def accept(self, text: str) -> Token | None:
        if self.peek() != text:
            return None
        while (token := self.next()) and token.is_comment:
            pass
        return token

    def argument(self, owner: Token) -> list[Token]:
        first = self.need(owner)
        if first.text == "}":
            raise owner.error(f"`{owner.text}` lacks an argument")
        return self.until("}", first) if first.text == "{" else [first]

    def optional(self) -> list[Token] | None:
        opening = self.accept("[")
        return self.until("]", opening) if opening else None

    def word(self, owner: Token) -> str:
        return spell(self.argument(owner))

    def until(self, closing: str, opening: Token) -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        while token := self.next():
            if token.text == closing and not depth:
                return tokens
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        raise opening.error(f"this `{opening.text}` is never closed")

    def find(self, names: Iterable[str], at: Token) -> Path | None:
        """The first of these files that exists. Nothing outside the paper's folder is looked at."""
        if self.folder is None:
            raise at.error(f"`{at.text}` works only in a file")
        for name in names:
            path = self.folder / name
            if name[:1] in "~|" or not Path(os.path.realpath(path)).is_relative_to(
                os.path.realpath(self.root or self.folder)
            ):
                raise at.error(f"`{name}` lies outside the paper's folder, and nothing there is read")
            if os.path.isfile(path):
                return path
        return None

    def open_file(self, path: Path, at: Token) -> None:
        if any(os.path.samefile(path, lexer.source.file or "") for lexer in self.lexers):
            names = [Path(lexer.source.file or "").name for lexer in self.lexers]
            raise at.error(f"files input each other in a circle: {' -> '.join([*names, path.name])}")
        if len(self.lexers) > MAX_INPUT_DEPTH:
            raise at.error(f"files are nested more than {MAX_INPUT_DEPTH} deep")
        if len(self.files) >= MAX_FILES:
            raise at.error(f"a paper can input files at most {MAX_FILES:,} times")
        text = _read(path)
        self._size += len(text)
        if self._size > MAX_TOTAL_BYTES:
            raise at.error(f"the paper's files hold more than {MAX_TOTAL_BYTES:,} bytes in all")
        self.files.append(path)
        self.lexers.append(Lexer(Source(text, str(path))))
        self._resumed.append(self.waiting)
        self.waiting = []

    def close_file(self) -> str:
        """Leave the current file. Returns the part of it that was not read."""
        if not self.lexers:
            return ""
        lexer, self.waiting = self.lexers.pop(), self._resumed.pop()
        return lexer.source.text[lexer.position :]
