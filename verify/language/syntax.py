"""Runs the compiled grammar: text in, a syntax tree with positions out. Names get their meaning in `build`."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Collection, Iterator
from functools import cache
from typing import Any, NamedTuple

from verify.errors import InputError
from verify.language.limits import MAX_FORMULA_CHARACTERS


class Token(str):
    type: str
    offset: int


class Tree(NamedTuple):
    rule: str
    children: list[Syntax]


Syntax = Tree | Token

_PASTED = str.maketrans(
    dict.fromkeys("≤⩽≦", "<=")
    | dict.fromkeys("≥⩾≧", ">=")
    | dict.fromkeys("−–‐‑⁻", "-")
    | dict.fromkeys("·⋅×∗", "*")
    | dict.fromkeys("÷∕⁄", "/")
    | dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"))
)
_ADVICE = {
    "==": "write `=` for equality, not `==`",
    "!=": "`!=` is not a relation here: use < or >, or write `n! = ...` with a space",
    "≠": "`≠` is not a relation here: use < or >",
    '"': "words in quotes stand alone, with no formula or other text beside them",
    "{": "braces do not group here: use ( )",
    "\\": "LaTeX cannot be mixed with plain text here",
}


class Source(NamedTuple):
    """A piece of text, and where it starts."""

    text: str
    file: str | None = None
    line: int = 1
    column: int = 1

    def after(self, offset: int, end: int | None = None) -> Source:
        before = self.text[:offset]
        column = offset - before.rfind("\n") if "\n" in before else self.column + offset
        return Source(self.text[offset:end], self.file, self.line + before.count("\n"), column)

    def error(self, message: str, at: Syntax | int = 0) -> InputError:
        while isinstance(at, Tree):
            at = at.children[0]
        place = self.after(at if isinstance(at, int) else at.offset)
        if self.file is None and 0 < len(self.text) <= 200:
            message = f"{message} (in `{' '.join(self.text.split())}`)"
        return InputError(message, self.file, place.line, place.column)


def sign(token: Syntax | str) -> str:
    """A token as it would be typed."""
    return str(token).translate(_PASTED)


def shape(node: Syntax) -> str:
    return node.type if isinstance(node, Token) else node.rule


def parts(node: Syntax) -> list[Syntax]:
    return [] if isinstance(node, Token) else node.children


def listed(items: Syntax) -> list[Syntax]:
    """The entries of a comma-separated list, or of a bracketed one."""
    if shape(items) == "group":
        items = parts(items)[1]
    found = []
    while len(parts(items)) == 3:
        items, _, last = parts(items)
        found.append(last)
    return [parts(items)[0], *reversed(found)]


@cache
def _tables() -> dict[str, Any]:
    with open(os.path.join(os.path.dirname(__file__), "grammar.json"), "rb") as file:
        tables: dict[str, Any] = json.load(file)
    return tables | {"lexer": re.compile("|".join([*tables["terminals"], r"(?P<END>\Z)", "(?P<STRAY>.)"]))}


def _tokens(source: Source) -> Iterator[Token]:
    for found in _tables()["lexer"].finditer(source.text):
        if found.lastgroup == "STRAY":
            pair = source.text[found.start() : found.end() + 1]
            advice = _ADVICE.get(pair) or _ADVICE.get(found[0]) or f"unexpected character {found[0]!r}"
            raise source.error(advice, found.start())
        if found.lastgroup != "SPACE":
            token = Token(found[0])
            token.type, token.offset = "$END" if found.lastgroup == "END" else found.lastgroup, found.start()
            yield token


def read_tree(source: Source) -> Syntax:
    """The usual LR loop. It does not recurse, so no nesting can overflow it."""
    if len(source.text) > MAX_FORMULA_CHARACTERS:
        raise source.error(f"this formula is longer than {MAX_FORMULA_CHARACTERS:,} characters")
    actions, rules, accept = (_tables()[name] for name in ("states", "rules", "accept"))
    states = [0]
    values: list[Syntax] = []
    for token in _tokens(source):
        while (action := actions[states[-1]].get(token.type)) is not None and action < 0:
            origin, length, label = rules[-1 - action]
            if label is not None:
                values[-length:] = [Tree(label, values[-length:])]
            states[-length:] = [actions[states[-1 - length]][origin]]
        if action is None and not (token.type == "$END" and states[-1] in accept):
            raise _explain(source, token, actions[states[-1]])
        states.append(action)
        values.append(token)
    return values[0]


def read_items(source: Source) -> list[Syntax]:
    """The comma-separated entries of a text."""
    return listed(read_tree(source))


def _explain(source: Source, token: Token, expected: Collection[str]) -> InputError:
    if token.type == "$END":
        unclosed = []
        for offset, character in enumerate(source.text):
            if character in "([":
                unclosed.append(offset)
            elif character in ")]":
                unclosed.pop()
        if unclosed:
            return source.error("this bracket is never closed", unclosed[-1])
        ending = "the formula ends too early" if source.text.strip() else "a formula is missing"
        return source.error(ending, len(source.text.rstrip()))
    before = source.text[: token.offset].rstrip()
    if token.type == "BANG" and before.endswith("!"):
        return source.error("`!!` is ambiguous: write (n!)!, or the double factorial as a product", token)
    if token.type in ("NAME", "NUMBER", "OPEN", "ROOT") and "NAME" not in expected:
        return source.error(f"an operator is missing before `{token}`: write products with `*`, as in 2*x", token)
    return source.error(f"unexpected `{token}`", token)
