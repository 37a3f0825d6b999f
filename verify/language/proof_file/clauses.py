"""Splits a proof file into clauses, and groups the clauses into blocks."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from verify.errors import InputError
from verify.language.limits import MAX_FILE_BYTES
from verify.language.names import suggestion
from verify.language.syntax import Source

ID = r"[A-Za-z0-9_]+"
STRING = r'"(?:[^"]|"")*+"|“[^”]*+”'
ROLES = ("claim", "step", "support", "cited")
HINTS = ("by", "have", "cases", "name", "monotone", "induct")
_NUMBERED = ("theorem", "proposition", "lemma", "corollary", "fact", "claim", "definition", "remark", "equation")
_OF_FILE = ("place", "says", "uses", "printed", "ours", "lead", "symbol")
_OF_EITHER = ("for", "given", "note")
_OF_CHAIN = ("at", "large", "setting", "add", "assumed", "source", "explicit", "expect", "rests", "grid", *HINTS)
_OF_STEP = ("erratum", "severity", "cause", "quote", "effect", "repair", "replacement")
_KEYWORDS = (*ROLES, *_OF_FILE, *_OF_EITHER, *_OF_CHAIN, *_OF_STEP, "let", "shown", "chain", "from")
_OPERATORS = "+-*/^<>=≤≥⩽⩾−–·⋅×"
_HOW_TO_GO_ON = (
    "to continue a formula, end the line before with the operator; a link starts with its id, as in [3] <= x"
)
_PIECE = re.compile(rf'{STRING}|#[^\n]*|[^"“#\n()\[\]]+|.', re.DOTALL)


class Clause(NamedTuple):
    """`keyword` is "[" for a link of a chain. `rest` is what follows it."""

    keyword: str
    rest: Source

    def error(self, message: str) -> InputError:
        return InputError(message, self.rest.file, self.rest.line, max(self.rest.column - len(self.keyword), 1))

    def match(self, pattern: str, usage: str) -> re.Match[str]:
        if found := re.fullmatch(rf"\s*(?:{pattern})\s*", self.rest.text, re.DOTALL):
            return found
        raise self.error(f"write {usage}")

    def part(self, found: re.Match[str], group: int) -> Source:
        return self.rest.after(*found.span(group))

    @property
    def is_in_words(self) -> bool:
        return self.rest.text.lstrip().startswith(('"', "“"))

    def string(self) -> str:
        return unquote(self.match(f"({STRING})", f'{self.keyword} "...", with "" for a quote inside')[1])


@dataclass
class ClauseBlock:
    """The clause that opens a file, a step, a chain or a link, with the clauses that belong to it."""

    head: Clause
    clauses: list[Clause] = field(default_factory=list)
    links: list[ClauseBlock] = field(default_factory=list)

    def all(self, *keywords: str) -> list[Clause]:
        return [clause for clause in self.clauses if clause.keyword in keywords]

    def one(self, keyword: str) -> Clause | None:
        found = self.all(keyword)
        if len(found) > 1:
            raise found[1].error(f"`{keyword}` stands twice here; the first is on line {found[0].rest.line}")
        return found[0] if found else None

    def string(self, keyword: str) -> str | None:
        clause = self.one(keyword)
        return clause.string() if clause else None

    def word(self, keyword: str, pattern: str, usage: str) -> str | None:
        clause = self.one(keyword)
        return clause.match(f"({pattern})", usage)[1] if clause else None


class Outline(NamedTuple):
    """A file before its formulas are read. `top` holds the header and the file-wide clauses."""

    id: str
    kind: str
    number: str
    title: str
    top: ClauseBlock
    lets: list[ClauseBlock]
    blocks: list[ClauseBlock]


def unquote(string: str) -> str:
    return " ".join(string[1:-1].replace('""', '"').split())


def read_text(path: Path, errors: str = "strict") -> str:
    """A UTF-8 file within the size limit, with plain line ends. `errors` is as in `bytes.decode`."""
    try:
        with path.open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise InputError(f"the file is larger than {MAX_FILE_BYTES:,} bytes", str(path))
        text = data.decode("utf-8-sig", errors)
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", str(path)) from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise InputError("the file is not UTF-8; save it as UTF-8", str(path), line) from None
    if "\0" in text:
        raise InputError("the file is not UTF-8 text; save it as UTF-8", str(path))
    return unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text))


def _logical_lines(text: str, file: str) -> Iterator[Source]:
    """Each clause's text, with comments blanked so that positions stay true."""
    pieces: list[str] = []
    brackets: list[int] = []
    line, last = 1, ""
    for found in _PIECE.finditer(text + "\n"):
        piece = found[0]
        if piece in ('"', "“"):
            raise Source(text, file).error("this quote is never closed", found.start())
        if piece == "\n" and not brackets and not (last and last in _OPERATORS + ","):
            whole = "".join(pieces)
            if last:
                yield Source(whole, file, line)
            pieces, line, last = [], line + whole.count("\n") + 1, ""
            continue
        if piece in ("(", "["):
            brackets.append(found.start())
        elif piece in (")", "]") and brackets:
            brackets.pop()
        pieces.append(" " * len(piece) if piece[0] == "#" else piece)
        last = pieces[-1].rstrip()[-1:] or last
    if brackets:
        raise Source(text, file).error("this bracket is never closed", brackets[0])
    if last:
        raise Source(text, file).error("the file ends in the middle of a formula", len(text.rstrip()))


def _clause(source: Source) -> Clause:
    found = re.match(r"\s*(\[|[^\W\d]+)", source.text)
    if found is None:
        start = len(source.text) - len(source.text.lstrip())
        raise source.error(
            _HOW_TO_GO_ON if source.text[start] in _OPERATORS else "a clause starts with a keyword", start
        )
    return Clause(found[1], source.after(found.end()))


def _header(clause: Clause) -> tuple[str, str, str, str]:
    usage = 'a header first, such as lemma 3 "Title" or result my_bound "Title"'
    kind = clause.keyword.lower()
    if kind not in (*_NUMBERED, "section", "result"):
        raise clause.error(f"write {usage}")
    label, title = clause.match(rf"({ID}(?:\.{ID})*)\s*({STRING})", usage).groups()
    name = ((kind if kind in _NUMBERED else "") + label).replace(".", "_")
    if name.lower() == "index" or len(name) > 100:
        raise clause.error("a statement's id names its page, so it cannot be `index` or longer than 100 characters")
    return name, kind, label if kind in _NUMBERED else "", unquote(title)


def read_outline(text: str, file: str) -> Outline:
    clauses = map(_clause, _logical_lines(text, file))
    if (header := next(clauses, None)) is None:
        raise InputError('the file is empty; it starts with a header such as lemma 3 "Title"', file)
    outline = Outline(*_header(header), ClauseBlock(header), [], [])
    current: ClauseBlock | None = outline.top
    for clause in clauses:
        keyword = clause.keyword
        if keyword in (*ROLES, "chain"):
            outline.blocks.append(current := ClauseBlock(clause))
        elif keyword == "[":
            if not outline.blocks or outline.blocks[-1].head.keyword != "chain":
                raise clause.error('a link needs `chain NAME "place"` and `from EXPRESSION` before it')
            outline.blocks[-1].links.append(current := ClauseBlock(clause))
        elif keyword == "let":
            outline.lets.append(ClauseBlock(clause))
            current = None if outline.blocks else current
        elif keyword == "shown" and outline.lets:
            outline.lets[-1].clauses.append(clause)
        elif keyword in _OF_FILE:
            outline.top.clauses.append(clause)
        else:
            _owner(clause, current, outline).clauses.append(clause)
    return outline


def _owner(clause: Clause, current: ClauseBlock | None, outline: Outline) -> ClauseBlock:
    keyword = clause.keyword
    if keyword not in _KEYWORDS:
        if keyword in (*_NUMBERED, "section", "result"):
            raise clause.error("a file holds one statement; start another file, and name this one in its `uses`")
        raise clause.error(f"`{keyword}` is not a clause{suggestion(keyword, _KEYWORDS)}")
    if current is None and keyword == "note":
        return outline.top
    if current is None:
        raise clause.error(f"`{keyword}` belongs to no step, since the `let` before it ended the last one")
    if current is outline.top:
        allowed: tuple[str, ...] = _OF_EITHER
    else:
        allowed = (*_OF_EITHER, *_OF_CHAIN, *(("from",) if current.head.keyword == "chain" else _OF_STEP))
    if keyword not in allowed:
        owner = {"from": "a chain, before its links", "shown": "a `let`"}.get(keyword, "a step or a link, below it")
        raise clause.error(f"`{keyword}` belongs to {owner}")
    return current
