"""Tells marks from other comments, and accounts for every mark that was not read."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator
from difflib import SequenceMatcher
from typing import NamedTuple

from verify.language.latex_reader.tex.files import Files
from verify.language.latex_reader.tex.tokens import Token
from verify.language.names import GREEK
from verify.language.statement import UncheckedMark
from verify.language.syntax import Source

_MARK = re.compile(r"%+\s*verify(\s+all)?\s*(?::|$)", re.IGNORECASE)
_NEAR_MARK = re.compile(r"%+[\s!\\@#]*([^\W\d_]{4,9}?)([\s_-]*al+)?\b\s*(?:\[\d+\]\s*)?([:：]|$)?", re.IGNORECASE)
_CLAUSE = re.compile(r'[<>=≤≥]|\\[lg]eq?\b|\bin\s*[(\[]|\$ as |(large|integer|base) \w\s*$|\w real\s*$|assumed "')
_CLAUSE_WORDS = {*GREEK, *re.split(" ", "real integer even odd in oo for given let large read as assumed log base")}
_COMMENT = re.compile(r"(?m)^(?:[^%\\\n]|\\.)*(%.*)")
_INPUT = re.compile(r"(?m)^[^%\n]*?\\(?:input|include|subfile|(?:sub)?import\*?\{([^{}]*)\})\s*\{([^{}\n]*)\}")


class Mark(NamedTuple):
    """What follows the colon of a `% verify:` comment. One that is `general` says `% verify all:`."""

    source: Source
    general: bool
    misspelt: bool


def _near(comment: str) -> re.Match[str] | None:
    near = _NEAR_MARK.match(comment)
    return near if near and SequenceMatcher(None, near[1].lower(), "verify").ratio() > 0.8 else None


def read_mark(comment: Token) -> Mark | None:
    """`% verfiy: x > 0` and `% verify x > 0` are misspelt marks. `% verify that x > 0` is a sentence."""
    if not (found := (exact := _MARK.match(comment.text)) or _near(comment.text)):
        return None
    rest = Source(comment.text[found.end() :], comment.file, comment.line, comment.column + found.end())
    words = re.findall(r"(?<![\\\w])[^\W\d]{2,}(?![\w(])", re.sub(r'".*"|\$.*\$', "", rest.text))
    if exact or found[3] is not None or (_CLAUSE.search(rest.text) and _CLAUSE_WORDS.issuperset(words)):
        return Mark(rest, bool(found[1 if exact else 2]), not exact)
    return None


def is_reminder(text: str) -> bool:
    """Whether what follows `% verify:` is nothing, or a sentence such as `is this right?`."""
    return not text.strip() or (len(text.split()) > 2 and not _CLAUSE.search(text))


def skipped_marks(
    files: Files, passed: list[tuple[Source, str]], read: Container[tuple[str | None, int]]
) -> Iterator[UncheckedMark]:
    """Whatever kept the walk from a mark, it is listed. `passed` gives the reason for each text known to be skipped."""
    reasons: dict[tuple[str | None, int], str] = {}
    for part, reason in passed:
        reasons |= {(part.file, part.line + offset): reason for offset in range(part.text.count("\n") + 1)}
        for folder, name in _INPUT.findall(part.text):
            path = files.find(name, (folder, *files.imports.get(part.file, ())))
            if path not in files.paths and (source := files.read_aside(path)):
                passed.append((source, reason))
    for file, text in files.texts.items():
        for line, found in enumerate(map(_COMMENT.match, text.split("\n")), 1):
            if found and (file, line) not in read and _near(comment := found[1].strip()):
                if read_mark(Token(comment, file, line, 1)):
                    reason = reasons.get((file, line), "in a definition or an argument, or above no display")
                    yield UncheckedMark("skipped", file or "", line, f"`{comment}` stands {reason}")
                elif _CLAUSE.search(comment) or ":" in comment:
                    yield UncheckedMark("skipped", file or "", line, f"`{comment}` is taken for a remark, not a mark")
