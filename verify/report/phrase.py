"""Sentences that mix words and formulas, so that the terminal, HTML and LaTeX all say the same thing."""

import re
import unicodedata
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
# In turn: a power, as in 4^(i - 2) or 2ⁱ; a subscript, as in H_J or f₀; and a letter that is no word.
_MATHEMATICS = re.compile(
    rf"((?<=[\w)\]])\^(?:[OΩΘ]?{_GROUP}|\d+(?:\.\d+)?|\w\b)|[⁰¹²³⁴-⁹⁺⁻ⁿⁱᵈᵏʲˢ]+)"
    rf"|((?:(?<=(?<![\w./])[^\W\d_])|(?<=(?<![\w./])[A-Z][a-z]))_(?:{_GROUP}|[^\W_](?!\w|\.\w))|[₀-₉₊₋ᵢⱼₖₙ]+)"
    r"|(?<![^\W\d])(?<![.'’])(?<!Appendix )([b-zB-HJ-Zα-ω])(?![A-Za-zÀ-ӿ0-9]|\.\w|_\w\w|\w*\.(?:tex|proof))"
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


def typeset(text: str, escape: Callable[[str], str], patterns: tuple[str, str, str]) -> str:
    """Escaped prose, with each power, subscript and variable in its pattern. Text that holds LaTeX is left alone."""
    pieces = [text] if "$" in text or "\\" in text else _MATHEMATICS.split(text)
    written = []
    for index, piece in enumerate(pieces):
        if index % 4 in (1, 2) and piece:
            inner = piece[1:] if piece[0] in "^_" else unicodedata.normalize("NFKC", piece)
            inner = inner[1:-1] if inner[0] == "(" else inner
            written.append(patterns[index % 4 - 1] % typeset(inner, escape, patterns))
        elif piece:
            written.append(patterns[2] % escape(piece) if index % 4 else escape(piece))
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
