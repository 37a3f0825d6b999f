"""The author's macros: their definitions, their scopes and their expansion.

Where it is not certain what TeX would do, a macro gets a `doubt`, and a marked display that uses it is refused.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from verify.language.latex_reader.tex.looks import BUILT_IN, LAYOUT, keeps_its_role
from verify.language.latex_reader.tex.stream import Stream
from verify.language.latex_reader.tex.tokens import Token, spell
from verify.language.limits import MAX_EXPANSION, MAX_TOTAL_EXPANSION
from verify.language.names import commands
from verify.language.syntax import Source

# In the name of a macro or a file, this stands for a part that is not known.
ANY = "…"
# LaTeX cannot run unless these keep their jobs, and a display of several rows gives `\\` a meaning of its own.
_FIXED = commands(
    r"begin end input include subfile usepackage RequirePackage documentclass newcommand renewcommand relax protect \ "
)


class Macro(NamedTuple):
    """With a `default`, the first argument is optional. A `paired` macro takes a star or a size first.

    With a `closing`, the one argument runs to that command. `origin` is the command that defined it, or may have.
    """

    body: tuple[Token, ...] = ()
    arity: int = 0
    default: tuple[Token, ...] | None = None
    paired: bool = False
    closing: str = ""
    doubt: str = ""
    origin: Token | None = None

    @property
    def is_typesetting(self) -> bool:
        """Whether it is a style's low-level code, which we trust to change only how things look."""
        is_low_level = any("@" in token.text for token in self.body) or bool(self.doubt and not self.body)
        return is_low_level and self.origin is not None and self.origin.in_style


class Group(NamedTuple):
    """Braces that may be an argument have an `owner`, which may run them once, never or, if `deferred`, at any time."""

    name: str
    owner: Token | None
    deferred: bool
    is_math: bool
    condition: Token | None
    replaced: dict[str, Macro | None]


def doubt(cause: Token, body: tuple[Token, ...] = ()) -> Macro:
    reason = f"may be changed by `{cause.text}` on {cause.place}, which cannot be followed"
    return Macro(body, doubt=reason, origin=cause)


class Macros:
    r"""`conditions` has an entry for each open conditional: None if its outcome is known, and else its first token.

    `unread` inputs a file that TeX reads and we cannot. `copies` gives the names that `\let` gave to a macro.
    `cut_short` gives each file's `\endinput` that TeX may or may not obey.
    `consulted` has the names that were looked up, and `changes` counts the times that a name got another meaning.
    """

    def __init__(self) -> None:
        self.table: dict[str, Macro] = {}
        self.groups = [Group("", None, False, False, None, {})]
        self.conditions: list[Token | None] = []
        self.unread: Token | None = None
        self.copies: dict[str, list[str]] = {}
        self.cut_short: dict[str | None, Token] = {}
        self.packages: set[str] = set()
        self.consulted: set[str] = set()
        self.spent = self.changes = 0
        self._lasting: dict[str, Macro] = {}

    def get(self, token: Token) -> Macro | None:
        name = re.sub(r"^\\(?:begin|(end))\{(.*)\}", r"\\\1\2", token.text) if token.text[-1] == "}" else token.text
        self.consulted.add(name)
        return None if token.final else self._lasting.get(name) or self.table.get(name)

    @property
    def undecided(self) -> Token | None:
        return next(filter(None, reversed(self.conditions)), None)

    @property
    def unsure(self) -> Token | None:
        """The command that decides whether TeX runs the text here at all, if that is not known."""
        return self.undecided or next((group.owner for group in self.groups if group.owner), None)

    def open(self, name: str, owner: Token | None = None, deferred: bool = False, is_math: bool = False) -> None:
        if name == "{" and self.groups[-1].deferred:
            owner, deferred = self.groups[-1].owner, True
        self.groups.append(Group(name, owner, deferred, is_math, self.undecided, {}))

    def close(self, name: str) -> None:
        """End the innermost group of this name, and any that were left open inside it."""
        while any(group.name == name for group in reversed(self.groups)):
            group = self.groups.pop()
            self.changes += len(group.replaced)
            cause = group.owner or (group.condition != self.undecided and (group.condition or self.undecided))
            for command, earlier in group.replaced.items():
                inner = self.table.pop(command)
                if earlier is not None:
                    self.table[command] = earlier
                if cause:
                    self.set(command, doubt(cause, inner.body))
            if group.name == name:
                return

    def set(self, name: str, macro: Macro, everywhere: bool = False, lasting: bool = False) -> None:
        """A `lasting` doubt outlives any later definition. A macro in doubt keeps each body that it may have."""
        if ANY in name:
            for each in list(filter(re.compile(re.escape(name).replace(ANY, "[^@]*")).fullmatch, self.table)):
                self.set(each, macro._replace(body=()), everywhere, lasting)
            return
        group, known = self.groups[-1], self.table.get(name)
        cause = self.unsure if everywhere or group.deferred else self.undecided
        if name in _FIXED:
            return
        if name in BUILT_IN or (name in LAYOUT and (cause or macro.doubt)):
            body = [token.text for token in self.unfolded(macro)]
            if macro.is_typesetting or (not macro.doubt and keeps_its_role(name, macro.arity, body)):
                return
            macro = doubt(macro.origin or Token(name, None, 1, 1))
        if cause and not macro.doubt:
            macro = doubt(cause, macro.body)
        if macro.doubt and known:
            macro = macro._replace(body=tuple({id(token): token for token in known.body + macro.body}.values()))
        if lasting or group.deferred:
            self._lasting[name] = macro
        for outer in self.groups if everywhere else ():
            outer.replaced.pop(name, None)
        if not everywhere:
            group.replaced.setdefault(name, known)
        self.table[name], self.changes = macro, self.changes + 1

    def unfolded(self, macro: Macro, depth: int = 3) -> list[Token]:
        """The body, with the macros in it that take no argument replaced by theirs."""
        tokens: list[Token] = []
        for token in macro.body:
            inner = self.get(token) if depth and self.spent <= MAX_TOTAL_EXPANSION else None
            tokens += self.unfolded(inner, depth - 1) if inner and not (inner.doubt or inner.arity) else [token]
        self.spent += len(macro.body)
        return tokens

    def expand(self, use: Token, macro: Macro, stream: Stream) -> None:
        """Put the macro's body back on the stream. Its tokens take the place of the use, where errors will point."""
        if macro.paired and not stream.accept("*"):
            stream.optional()
        arguments = [stream.delimited(macro.closing, use)] if macro.closing else []
        if macro.default is not None:
            given = stream.optional()
            arguments.append([_moved(token, use) for token in macro.default] if given is None else given)
        arguments += [stream.argument(use) for _ in range(macro.arity - len(arguments))]
        tokens = []
        for piece in _filled(macro.body, arguments, use):
            self.charge(len(piece), use, stream)
            tokens += piece
        self.charge(1, use, stream)
        stream.push([first._replace(spaced=use.spaced) for first in tokens[:1]] + tokens[1:])
        if tokens and tokens[0].text == r"\@ifstar":
            test = stream.need(use)
            starred, plain = stream.argument(test), stream.argument(test)
            stream.push(starred if stream.accept("*") else plain)

    def name(self, tokens: Iterable[Token]) -> str:
        """The name of a file or a macro that these tokens expand to."""
        stream, letters = Stream(Source("")), []
        stream.push(tokens)
        while token := stream.next():
            if (macro := self.get(token)) and not macro.doubt:
                self.expand(token, macro, stream)
            elif not token.is_comment:
                letters.append(token.spelt(ANY) if token.text[1:] else token)
        return re.sub("#+[1-9]", ANY, spell(letters))

    def charge(self, count: int, use: Token, stream: Stream) -> None:
        stream.produced += count
        self.spent += count
        if stream.produced > MAX_EXPANSION:
            raise use.error(f"`{use.text}` expands to more than {MAX_EXPANSION:,} tokens; is it recursive?")
        if self.spent > MAX_TOTAL_EXPANSION:
            raise use.error(f"the paper's macros expand to more than {MAX_TOTAL_EXPANSION:,} tokens in all")


def _moved(token: Token, use: Token) -> Token:
    return token if token.is_comment else Token(token.text, use.file, use.line, use.column, token.spaced, token.final)


def _filled(body: tuple[Token, ...], arguments: list[list[Token]], use: Token) -> Iterator[list[Token]]:
    remaining = iter(body)
    for token in remaining:
        if token.text == "#":
            token = next(remaining, token)
            if re.fullmatch("[1-9]", token.text) and int(token.text) <= len(arguments):
                yield arguments[int(token.text) - 1]
                continue
            if token.text != "#":
                yield [use.spelt("#")]
        yield [_moved(token, use)]
