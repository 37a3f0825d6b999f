"""The author's macros: their definitions, their scopes and their expansion.

Where it is not certain what TeX would do, a macro gets a `doubt`, and a marked display that uses it is refused.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from verify.language.latex_reader.limits import MAX_EXPANSION, MAX_TOTAL_EXPANSION
from verify.language.latex_reader.tex.stream import Stream
from verify.language.latex_reader.tex.tokens import Token, spell
from verify.language.latex_reader.vocabulary import STANDARD, commands

_LIKE_NEWCOMMAND = commands("newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd")
_LIKE_DEF = commands("def gdef edef xdef")
_WITH_SIGNATURE = commands("NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand ProvideDocumentCommand")
_LIKE_LET = commands("let NewCommandCopy RenewCommandCopy DeclareCommandCopy LetLtxMacro")
_ENVIRONMENTS = commands("newenvironment renewenvironment")
_OPAQUE = commands("DeclareMathSymbol DeclarePairedDelimiterX DeclarePairedDelimiterXPP newcommandx renewcommandx")
DEFINERS = _LIKE_NEWCOMMAND | _LIKE_DEF | _WITH_SIGNATURE | _LIKE_LET | _ENVIRONMENTS | _OPAQUE
DEFINERS |= commands("DeclareMathOperator DeclarePairedDelimiter")
# Styles redefine these in low-level TeX, and never to change what a formula says.
_FIXED = commands("begin end input include label tag eqref ref left right nonumber notag qed qedhere small normalsize")


class Macro(NamedTuple):
    """With a `default`, the first argument is optional. A `paired` macro takes a star or a size first."""

    body: tuple[Token, ...] = ()
    arity: int = 0
    default: tuple[Token, ...] | None = None
    paired: bool = False
    doubt: str = ""

    @property
    def drops_an_argument(self) -> bool:
        used = {after.text for token, after in zip(self.body, self.body[1:]) if token.text == "#"}
        return len(used) < self.arity


class _Group(NamedTuple):
    name: str
    certain: bool
    replaced: dict[str, Macro | None]


def _where(token: Token) -> str:
    return f"line {token.line}" + (f" of {token.file}" if token.file else "")


class Macros:
    """`undecided` counts the open conditionals whose outcome is not known."""

    def __init__(self) -> None:
        self.table: dict[str, Macro] = {}
        self.undecided = 0
        self.spent = 0
        self._groups: list[_Group] = []
        self._open: dict[str, int] = {}

    def get(self, token: Token) -> Macro | None:
        return None if token.final else self.table.get(token.text)

    @property
    def in_argument(self) -> bool:
        return bool(self._groups) and not self._groups[-1].certain

    @property
    def at_top(self) -> bool:
        return len(self._groups) <= self._open.get("{document}", 0)

    def open(self, name: str, certain: bool = True) -> None:
        """Braces that may be an argument are not `certain` to be a group: what is defined in them may outlive them."""
        self._groups.append(_Group(name, certain, {}))
        self._open[name] = self._open.get(name, 0) + 1

    def close(self, name: str, at: Token) -> None:
        while self._open.get(name):
            group = self._groups.pop()
            self._open[group.name] -= 1
            for command, earlier in group.replaced.items():
                inner = self.table.pop(command, None)
                if earlier is not None:
                    self.table[command] = earlier
                if not group.certain and inner is not None:
                    doubt = f"is defined inside the braces that end on {_where(at)}, which may not be in force here"
                    self.set(command, Macro(doubt=doubt), at)
            if group.name == name:
                return

    def set(self, name: str, macro: Macro, at: Token, everywhere: bool = False) -> None:
        if name in _FIXED:
            return
        if self.undecided or (everywhere and self.in_argument):
            macro = macro._replace(doubt=f"is defined on {_where(at)} under a condition that cannot be followed")
        if everywhere:
            for group in self._groups:
                group.replaced.pop(name, None)
        elif self._groups:
            self._groups[-1].replaced.setdefault(name, self.table.get(name))
        self.table[name] = macro

    def define(self, definer: Token, stream: Stream, everywhere: bool = False) -> None:
        kind = definer.text
        stream.accept("*")
        if kind in _ENVIRONMENTS:
            environment, start = stream.word(definer), _newcommand(definer, stream)
            self.set(rf"\begin{{{environment}}}", start, definer)
            self.set(rf"\end{{{environment}}}", Macro(_body(definer, stream)), definer)
            return
        name = stream.word(definer)
        unreadable = f"is defined on {_where(definer)} in a way that cannot be followed"
        if name == r"\csname":
            name, stray = "\\" + spell(stream.until(r"\endcsname", definer)), True
        else:
            stray = name == r"\expandafter"
        if stray or kind in _OPAQUE:
            macro = Macro(doubt=unreadable)
        elif kind in _LIKE_LET:
            stream.accept("=")
            other = stream.need(definer) if kind == r"\let" else next(iter(stream.argument(definer)), definer)
            macro = self.get(other) or Macro((other._replace(final=True),))
        elif kind in _LIKE_DEF:
            macro = self._def(definer, stream, unreadable)
        elif kind in _WITH_SIGNATURE:
            signature = stream.word(definer).replace(" ", "")
            macro = Macro(_body(definer, stream), len(signature), doubt=unreadable if signature.strip("m") else "")
        elif kind == r"\DeclareMathOperator":
            opening = (definer.spelt(r"\operatorname"), definer.spelt("{"))
            macro = Macro((*opening, *_body(definer, stream), definer.spelt("}")))
        elif kind == r"\DeclarePairedDelimiter":
            left, right = _body(definer, stream), _body(definer, stream)
            middle = map(definer.spelt, ("#", "1", r"\right"))
            macro = Macro((definer.spelt(r"\left"), *left, *middle, *right), 1, paired=True)
        else:
            macro = _newcommand(definer, stream)
        known = self.table.get(name)
        if kind.lower().startswith(r"\provide") and (known is not None or name in STANDARD):
            return
        if kind == r"\newcommand" and known and spell(known.body) not in (spell(macro.body), r"\relax", r"\undefined"):
            macro = Macro(doubt=f"is defined a second time by \\newcommand on {_where(definer)}")
        self.set(name, macro, definer, everywhere or kind in (r"\gdef", r"\xdef"))

    def _def(self, definer: Token, stream: Stream, unreadable: str) -> Macro:
        parameters = []
        while (token := stream.need(definer)).text != "{":
            parameters.append(token)
        body = tuple(stream.until("}", token))
        count = len(parameters) // 2
        plain = spell(parameters) == "".join(f"#{index + 1}" for index in range(count))
        # \edef fixes the meaning of the macros in its body at once, which is not imitated.
        early = definer.text in (r"\edef", r"\xdef") and any(self.get(token) for token in body)
        return Macro(body, count, doubt="" if plain and not early else unreadable)

    def expand(self, use: Token, macro: Macro, stream: Stream) -> None:
        """Put the macro's body back on the stream. Its tokens take the place of the use, where errors will point."""
        if macro.paired and not stream.accept("*"):
            stream.optional()
        arguments = []
        if macro.default is not None:
            given = stream.optional()
            arguments.append([_moved(token, use) for token in macro.default] if given is None else given)
        arguments += [stream.argument(use) for _ in range(macro.arity - len(arguments))]
        tokens = []
        for piece in _filled(macro.body, arguments, use):
            self.charge(len(piece), use, stream)
            tokens += piece
        self.charge(1, use, stream)
        if tokens:
            tokens[0] = tokens[0]._replace(spaced=use.spaced)
        stream.push(tokens)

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


def _body(definer: Token, stream: Stream) -> tuple[Token, ...]:
    return tuple(stream.argument(definer))


def _newcommand(definer: Token, stream: Stream) -> Macro:
    count = spell(stream.optional() or ()) or "0"
    if not re.fullmatch("[0-9]", count):
        raise definer.error(f"a macro takes from 0 to 9 arguments, not `{count}`")
    default = stream.optional()
    return Macro(_body(definer, stream), int(count), None if default is None else tuple(default))
