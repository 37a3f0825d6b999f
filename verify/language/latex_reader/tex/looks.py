"""Tells a new meaning that only changes how a formula looks from one that may change what it says."""

from __future__ import annotations

import re

from verify.language.latex_reader.vocabulary import SILENT, STANDARD
from verify.language.names import commands

_REFERENCES = commands("ref eqref cref Cref")
# The reader needs these by name, so no definition of them is followed.
BUILT_IN = commands("left right label tag ref eqref nonumber notag qed qedhere small normalsize")
_SPACES = commands(", ; quad qquad")
LAYOUT = BUILT_IN | SILENT | _SPACES | _REFERENCES
LAYOUT |= commands("textbf textit textrm emph mbox newline color hspace vspace")

_TAKE_NOTHING = SILENT | _SPACES | commands("nonumber notag")
_UNSEEN = SILENT | commands("bgroup egroup aftergroup hfill square blacksquare Box") | {*"{}$~"}
_SETTINGS = re.compile(
    r"#\d|\\(?:begin|end|[hv]space|color|\w*counter|\w*length)\*?\s*(?:\\\w+|\{[^{}]*\})+"
    r"|(?:=|plus|minus)?\s*[-+]?[0-9.]+\s*(?:pt|ex|em|mm|cm|mu|\\\w*skip|\\p@)"
)


def keeps_its_role(name: str, arity: int, body: list[str]) -> bool:
    """Whether a layout command still takes what it took, and prints what it printed. `body` has no macros left."""
    if name in _REFERENCES:
        return not _REFERENCES.isdisjoint(body) and {*"+-/<=>^"}.isdisjoint(body)
    shown = "".join(text for text in body if text not in _UNSEEN)
    if arity:
        return name in (r"\label", r"\tag") and arity == 1 and shown in ("", name + "#1")
    is_passed_on = shown in (name, r"\m" + name[1:]) and body[-1] == shown
    return is_passed_on or (not shown and name in _TAKE_NOTHING | {r"\left", r"\right"})


def prints_mathematics(latex: str) -> bool:
    """Whether the text holds a character or a command of a formula, outside lengths and the names of environments."""
    pieces = re.findall(r"\\[A-Za-z@]+|\\.|\S", _SETTINGS.sub(" ", latex))
    return any(piece not in LAYOUT and (piece in STANDARD or piece.isalnum() or piece in "+-/(") for piece in pieces)
