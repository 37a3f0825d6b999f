"""Runs the compiled grammar: text in, syntax trees out."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Callable, Collection, Iterator
from functools import cache
from typing import Any, NamedTuple

from verify.errors import InputError
from verify.language.limits import MAX_FORMULA_CHARACTERS
from verify.language.syntax import Node, Source
from verify.language.text_reader.nodes import branch, leaf

_ADVICE = {
    "==": "write `=` for equality, not `==`",
    "!=": "write `a != b` or `n! = b`, with a space to tell which",
    '"': "words in quotes stand alone, with no formula or other text beside them",
    "{": "braces do not group here: use ( )",
    "\\": "LaTeX cannot be mixed with plain text here",
}


class _Position(NamedTuple):
    source: Source
    offset: int

    def error(self, message: str) -> InputError:
        return self.source.error(message, self.offset)


@cache
def _tables() -> dict[str, Any]:
    with open(os.path.join(os.path.dirname(__file__), "grammar.json"), "rb") as file:
        tables: dict[str, Any] = json.load(file)
    return tables | {"lexer": re.compile("|".join([*tables["terminals"], r"(?P<END>\Z)", "(?P<STRAY>.)"]))}


def _tokens(source: Source) -> Iterator[tuple[str, re.Match[str]]]:
    for found in _tables()["lexer"].finditer(source.text):
        if found.lastgroup == "STRAY":
            pair = source.text[found.start() : found.end() + 1]
            advice = _ADVICE.get(pair) or _ADVICE.get(found[0]) or f"unexpected character {found[0]!r}"
            raise source.error(advice, found.start())
        if found.lastgroup != "SPACE":
            yield "$END" if found.lastgroup == "END" else str(found.lastgroup), found


def read_items(source: Source, reduce: Callable[[str, list[Any]], Any] = branch) -> list[Node]:
    """The comma-separated entries of a text, by the usual LR loop. It does not recurse, so no nesting overflows it."""
    if len(source.text) > MAX_FORMULA_CHARACTERS:
        raise source.error(f"this formula is longer than {MAX_FORMULA_CHARACTERS:,} characters")
    actions, rules, accept = (_tables()[name] for name in ("states", "rules", "accept"))
    states = [0]
    values: list[Any] = []
    for terminal, token in _tokens(source):
        if terminal in ("AND", "OR") and "NAME" in actions[states[-1]]:  # where a term begins, they are names
            terminal = "NAME"
        while (action := actions[states[-1]].get(terminal)) is not None and action < 0:
            origin, length, label = rules[-1 - action]
            if label is not None:
                values[-length:] = [reduce(label, values[-length:])]
            states[-length:] = [actions[states[-1 - length]][origin]]
        if action is None and not (terminal == "$END" and states[-1] in accept):
            raise _explain(source, terminal, token, actions[states[-1]])
        states.append(action)
        values.append(leaf(terminal, token[0], _Position(source, token.start())))
    return list(values[0])


def read_one(source: Source) -> Node:
    first, *rest = read_items(source)
    if rest:
        raise rest[0].error("expected one expression, not a list")
    return first


def _explain(source: Source, terminal: str, token: re.Match[str], expected: Collection[str]) -> InputError:
    if terminal == "$END":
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
    before = source.text[: token.start()].rstrip()
    if terminal == "BANG" and before.endswith("!"):
        return source.error("`!!` is ambiguous: write (n!)!, or the double factorial as a product", token.start())
    if terminal in ("NAME", "NUMBER", "OPEN", "ROOT") and "NAME" not in expected:
        return source.error(
            f"an operator is missing before `{token[0]}`: write products with `*`, as in 2*x", token.start()
        )
    return source.error(f"unexpected `{token[0]}`", token.start())
