"""The tokens still to be read: those that macros put back, then the open files, innermost first."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable
from copy import copy
from itertools import accumulate

from verify.language.latex_reader.tex.tokens import Lexer, Token, spell
from verify.language.limits import MAX_INPUT_DEPTH
from verify.language.syntax import Source

_LOOK_AHEAD = 300


class Stream:
    """`produced` counts the tokens that macros have made since the last one came from a file."""

    def __init__(self, start: Source):
        self.lexers = [Lexer(start)]
        self.waiting: list[Token] = []
        self.produced = 0
        self._resumed: list[list[Token]] = []

    def next(self, within_file: bool = False) -> Token | None:
        while not self.waiting:
            if token := self.lexers[-1].next():
                self.produced = 0
                return token
            if within_file or not self._resumed:
                return None
            self.lexers.pop()
            self.waiting = self._resumed.pop()
        return self.waiting.pop()

    def push(self, tokens: Iterable[Token]) -> None:
        self.waiting += reversed(list(tokens))

    def take(self, pattern: re.Pattern[str] | None = None) -> str:
        """Raw text of the current file: prose, or what `pattern` matches."""
        if self.waiting:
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
        if self.peek() == "}":
            raise owner.error(f"`{owner.text}` lacks an argument")
        first = self.need(owner)
        return self.until("}", first) if first.text == "{" else [first]

    def optional(self) -> list[Token] | None:
        opening = self.accept("[")
        return self.delimited("]", opening) if opening else None

    def delimited(self, closing: str, opening: Token) -> list[Token]:
        """An argument that runs to `closing`. TeX takes off a pair of braces around all of it."""
        tokens = self.until(closing, opening)
        depths = list(accumulate((token.text == "{") - (token.text == "}") for token in tokens))
        return tokens[1:-1] if len(tokens) > 1 and 0 not in depths[:-1] else tokens

    def word(self, owner: Token) -> str:
        return spell(self.argument(owner))

    def until(self, closing: str, opening: Token) -> list[Token]:
        tokens: list[Token] = []
        depth = 0
        while token := self.next(within_file=True):
            if token.text == closing and not depth:
                return tokens
            depth += (token.text == "{") - (token.text == "}")
            tokens.append(token)
        raise opening.error(f"this `{opening.text}` is never closed")

    def ahead(self) -> str:
        """The start of what comes next, as text without comments."""
        lexer = self.lexers[-1]
        raw = lexer.source.text[lexer.position : lexer.position + _LOOK_AHEAD]
        return spell(self.waiting[:-_LOOK_AHEAD:-1]) + " " + re.sub(r"(?<!\\)%.*\n?", "", raw)

    def fork(self) -> Stream:
        """A stream that reads on from here, and leaves this one where it is."""
        other = copy(self)
        other.lexers, other.waiting = list(map(copy, self.lexers)), list(self.waiting)
        other._resumed = list(map(list, self._resumed))
        return other

    def enter(self, source: Source, at: Token) -> None:
        names = [lexer.source.file or "" for lexer in self.lexers]
        if source.file in names:
            circle = " -> ".join(map(os.path.basename, [*names, source.file]))
            raise at.error(f"files input each other in a circle: {circle}")
        if len(names) > MAX_INPUT_DEPTH:
            raise at.error(f"files are nested more than {MAX_INPUT_DEPTH} deep")
        self.lexers.append(Lexer(source))
        self._resumed.append(self.waiting)
        self.waiting = []
