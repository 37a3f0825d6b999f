"""Displays that TeX stores, and prints later with the meanings that their macros have by then."""

from __future__ import annotations

import re
from collections.abc import Iterable
from itertools import dropwhile

from verify.language.latex_reader.tex.macros import Group, Macros
from verify.language.latex_reader.tex.tokens import Token, spell

# What stands in these is printed elsewhere, outside any group.
MOVED_ENVIRONMENTS = ("toappendix", "textAtEnd")
_STORING_COMMAND = re.compile(r"\\(afterpage|AtEnd|.*(app|add)to)")
_KEEPS_BODY = re.compile(r"(?s)(?:(?!\\BODY).)*\\\w*(def|let|(app|add)to|write|toks)(?:(?!\n\n).)*\\BODY")

_Meaning = tuple[str, int, str] | None


def _meaning(name: str, macros: Macros) -> _Meaning:
    macro = macros.get(Token(name, None, 1, 1))
    return macro and (spell([*macro.body, *(macro.default or ())]), macro.arity, macro.doubt)


class StoredDisplays:
    """`changed` gives, for the opening of a stored display, a macro in it that has another meaning at a later place."""

    def __init__(self) -> None:
        self.changed: dict[Token, str] = {}
        self._environments = {*MOVED_ENVIRONMENTS, "appendixproof", "proofE", "proofEnd"}
        self._users: dict[tuple[str, _Meaning], list[Token]] = {}
        self._compared = -1

    def note_environment(self, name: str, definition: str) -> None:
        r"""One from `\NewEnviron` stores its text if it assigns `\BODY` to something."""
        if _KEEPS_BODY.match(definition):
            self._environments.add(name)

    def groups(self, macros: Macros) -> list[Group]:
        """The open groups that are stored along with the text here. There are none if TeX prints it at once."""
        return list(dropwhile(lambda group: not self._stores(group, macros), macros.groups))

    def _stores(self, group: Group, macros: Macros) -> bool:
        name = group.name[1:-1]
        is_moved = name in self._environments or (name == "proof" and "apxproof" in macros.packages)
        return is_moved or bool(group.deferred and group.owner and _STORING_COMMAND.match(group.owner.text))

    def add(self, opening: Token, names: Iterable[str], macros: Macros) -> None:
        own = {name for group in self.groups(macros) for name in group.replaced}
        for name in sorted({*names} - own):
            self._users.setdefault((name, _meaning(name, macros)), []).append(opening)

    def compare(self, macros: Macros) -> None:
        if self._users and self._compared != macros.changes and not self.groups(macros):
            self._compared = macros.changes
            for name, meaning in [key for key in self._users if _meaning(key[0], macros) != key[1]]:
                self.changed |= dict.fromkeys(self._users.pop((name, meaning)), name)
