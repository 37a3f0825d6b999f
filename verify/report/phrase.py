"""Sentences that mix words and formulas, so that the terminal, HTML and LaTeX all say the same thing."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from typing import NamedTuple

from verify.report.text import printable
from verify.run.record import Formula, RelationRecord


class Link(NamedTuple):
    """`target` is the id of a statement or a step, or # and an anchor of the index."""

    target: str
    label: str


Phrase = list[str | Formula | Link]

_SYMBOLS = {"<=": r"\le", ">=": r"\ge"}
_GROUP = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)"
# A power such as 4^(i - 2) or 2^O(n), or a subscript on one or two letters, as in H_J.
_SCRIPT = re.compile(
    rf"(?<=[\w)\]])\^([OΩΘ]?{_GROUP}|\d+(?:\.\d+)?|\w\b)"
    rf"|(?:(?<=(?<![\w./])[^\W\d_])|(?<=(?<![\w./])[A-Z][a-z]))_({_GROUP}|[^\W_](?!\w|\.\w))"
)


def join(parts: Iterable[Phrase | Formula | Link | str], separator: str = ", ", last: str | None = None) -> Phrase:
    """The non-empty parts in a row. `last` replaces the final separator."""
    kept: list[Phrase] = [part if isinstance(part, list) else [part] for part in parts if part]
    joined: Phrase = []
    for index, part in enumerate(kept):
        if index:
            joined.append(last if last is not None and index == len(kept) - 1 else separator)
        joined.extend(part)
    return joined


def plain(phrase: Phrase) -> str:
    words = (
        part["text"] if isinstance(part, dict) else part if isinstance(part, str) else part.label for part in phrase
    )
    return printable("".join(words))


def with_scripts(text: str, escape: Callable[[str], str], raised: str, lowered: str) -> str:
    """Escaped prose, with its powers and subscripts put into the two patterns. Text that holds LaTeX is left alone."""
    pieces = [text] if "$" in text or "\\" in text else _SCRIPT.split(text)
    written = [escape(pieces[0])]
    for power, subscript, rest in zip(pieces[1::3], pieces[2::3], pieces[3::3]):
        script = power or subscript
        inner = with_scripts(script[1:-1] if script[0] == "(" else script, escape, raised, lowered)
        written += [(raised if power else lowered) % inner, escape(rest)]
    return "".join(written)


def lines_of(relations: list[RelationRecord]) -> list[Formula]:
    """The pieces between which a display may break: `a`, `<= b`, `<= c`. A new chain follows a comma."""
    pieces: list[Formula] = []
    for index, relation in enumerate(relations):
        left, symbol, right = relation["left"], relation["symbol"], relation["right"]
        if not index or relations[index - 1]["right"] != left:
            if pieces:
                pieces[-1] = Formula(text=pieces[-1]["text"] + ",", latex=pieces[-1]["latex"] + r",\quad")
            pieces.append(left)
        latex = f"{{}}{_SYMBOLS.get(symbol, symbol)} {right['latex']}"
        pieces.append(Formula(text=f"{symbol} {right['text']}", latex=latex))
    return pieces
