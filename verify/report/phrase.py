"""Sentences that mix words and formulas, so that the terminal, HTML and LaTeX all say the same thing."""

from __future__ import annotations

from collections.abc import Iterable

from verify.report.text import printable
from verify.run.record import Formula, RelationRecord

Phrase = list[str | Formula]

_SYMBOLS = {"<=": r"\le", ">=": r"\ge"}


def join(parts: Iterable[Phrase | Formula | str], separator: str = ", ", last: str | None = None) -> Phrase:
    """The non-empty parts in a row. `last` replaces the final separator."""
    kept: list[Phrase] = [part if isinstance(part, list) else [part] for part in parts if part]
    joined: Phrase = []
    for index, part in enumerate(kept):
        if index:
            joined.append(last if last is not None and index == len(kept) - 1 else separator)
        joined.extend(part)
    return joined


def plain(phrase: Phrase) -> str:
    return printable("".join(part if isinstance(part, str) else part["text"] for part in phrase))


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
