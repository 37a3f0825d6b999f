"""Walks through a paper as TeX would, and finds its marks and its displays."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from difflib import SequenceMatcher
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from verify.errors import InputError
from verify.language.latex_reader.tex.expansion import expand_until, with_name
from verify.language.latex_reader.tex.macros import DEFINERS, Macro, Macros
from verify.language.latex_reader.tex.stream import Stream
from verify.language.latex_reader.tex.tokens import Token
from verify.language.latex_reader.vocabulary import commands
from verify.language.statement import AuthorsWord
from verify.language.syntax import Source

_DISPLAYS = "equation|align|gather|multline|eqnarray|flalign|alignat|displaymath|dmath|IEEEeqnarray"
_DISPLAY = re.compile(rf"\\begin\s*\{{({_DISPLAYS})\*?\}}|(?<!\\)\\\[|\$\$")
_VERBATIM = re.compile(r"\\begin\{([BL]?[Vv]erbatim|lstlisting|minted|comment|alltt|filecontents)\*?\}")
_INLINE_VERBATIM = {
    r"\verb": re.compile(r"\*?(\S).*?\1"),
    r"\lstinline": re.compile(r"(?:\[.*?\])?(?:\{.*?\}|(\S).*?\1)"),
    r"\url": re.compile(r"\{[^{}\n]*\}"),
    r"\href": re.compile(r"\{[^{}\n]*\}"),
}
_MARK = re.compile(r"%+\s*verify(\s+all)?\s*(?::|$)", re.IGNORECASE)
_INPUTS = commands("input include subfile import subimport InputIfFileExists")
_TEXS_OWN_FILES = ("glyphtounicode", "epsf", "xy", "xypic", "pdfcolor", "amssym", "amssym.def")
_STRUCTURE = DEFINERS | _INPUTS | commands("begin end [ ] iffalse iftrue else fi begingroup endgroup") | {"$"}
_LOW_LEVEL = re.compile(r"\\(.*@.*|if(?!f$|false$|true$).*|csname|expandafter|futurelet|loop)")


class Mark(NamedTuple):
    """What follows the colon of a `% verify:` comment. One that is `general` says `% verify all:`."""

    source: Source
    general: bool


class Display(NamedTuple):
    environment: str
    opening: Token
    tokens: list[Token]
    marks: list[Mark]


def read_mark(comment: Token) -> Mark | None:
    if found := _MARK.match(comment.text):
        source = Source(comment.text[found.end() :], comment.file, comment.line, comment.column + found.end())
        return Mark(source, bool(found[1]))
    words = re.match(r"%+[\s!]*([^\W\d]{4,9})\b([\s-]*\w*\s*:)?(.*)", comment.text)
    like = words and SequenceMatcher(None, words[1].lower(), "verify").ratio() > 0.8
    if words and like and (words[2] or re.search(r"[<>=≤≥]|\bin\s*[(\[]|\b(large \w|\w real)\s*$", words[3])):
        raise comment.error("this comment looks like a mark; write `% verify:` or `% verify all:`, or reword it")
    return None


class Document:
    """Iterating gives each marked display and each `% verify all:`, while `macros` is as it is at that place.

    It also gives each fault, as an `InputError`. A display that a fault may have touched is not given.
    Nothing outside `root` is read. `skipped`, `files`, `notes` and `unmarked` are complete when the walk has ended.
    """

    def __init__(self, path: Path, root: Path | None = None):
        self.stream, self.macros = Stream(path, root), Macros()
        self.skipped: list[AuthorsWord] = []
        self.unmarked = 0
        self.notes: list[str] = []
        self._marks: list[Mark] = []
        self._flags: dict[str, bool | None] = {r"\iftrue": True, r"\iffalse": False}
        self._decided: list[bool] = []
        self._dollars = ""
        self._previous = ""

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(self.stream.files))

    def __iter__(self) -> Iterator[Display | Mark | InputError]:
        try:
            yield from self._walk()
        except InputError as error:
            yield error

    def _walk(self) -> Iterator[Display | Mark]:
        while True:
            if prose := self.stream.take():
                self._prose(prose)
            if (token := self.stream.next()) is None:
                break
            if token.is_comment:
                if general := self._comment(token):
                    yield general
                continue
            token = with_name(token, self.stream)
            if not self._macro(token):
                if token.text != "$" and not _DISPLAY.fullmatch(token.text):
                    self._command(token)
                elif display := self._display(token):
                    yield display
            self._previous = token.text
        self._no_marks("the paper ends")

    def _prose(self, text: str) -> None:
        if self._dollars == "$" and "\n\n" in text:
            self._dollars = ""
        if words := text.strip(" \t\n\u00a0\u200b\ufeff"):
            self._no_marks("text comes")
            self._previous = words[-1]

    def _no_marks(self, what: str) -> None:
        if self._marks:
            raise self._marks[0].source.error(f"a mark goes directly above a display, but here {what} first")

    def _comment(self, comment: Token) -> Mark | None:
        mark = read_mark(comment)
        if mark is None:
            if self._marks and _DISPLAY.search(comment.text):
                self._no_marks("a commented-out display comes")
        elif self._dollars == "$$":
            raise comment.error("a mark goes above its display, not inside it")
        elif not mark.general:
            self._marks.append(mark)
            self._dollars = ""
        return mark if mark and mark.general else None

    def _macro(self, token: Token) -> bool:
        """In prose, only a macro that can open a display, define something or hide its argument is expanded."""
        if (macro := self.macros.get(token)) is None:
            return False
        reached = self._reach(token, macro)
        names = {part.text for each in reached for part in each.body}
        if macro.doubt or any(map(_LOW_LEVEL.fullmatch, names)):
            self._doubt_what_it_defines(token, reached)
            return False
        is_environment = token.text.startswith((r"\begin{", r"\end{"))
        sets_flag = any(self._flag_set_by(name) for name in names)
        if not (is_environment or sets_flag or macro.drops_an_argument or names & _STRUCTURE):
            return False
        if token.text.startswith(r"\begin{"):
            self.macros.open(token.text[6:])
        elif is_environment:
            self.stream.push([token._replace(final=True)])
        self.macros.expand(token, macro, self.stream)
        return True

    def _reach(self, use: Token, macro: Macro) -> list[Macro]:
        """The macro and all that it may call."""
        reached, seen = [macro], {use.text}
        for each in reached:
            self.macros.spent += len(each.body) // 8
            for token in each.body:
                if token.text not in seen and (inner := self.macros.get(token)):
                    seen.add(token.text)
                    reached.append(inner)
        self.macros.charge(0, use, self.stream)
        return reached

    def _doubt_what_it_defines(self, use: Token, reached: list[Macro]) -> None:
        doubted = Macro(doubt=f"may be redefined by `{use.text}` on line {use.line}, which cannot be followed")
        for macro in reached:
            texts = [token.text for token in macro.body if token.text not in ("{", "*")]
            for definer, name in pairwise(texts):
                if definer in DEFINERS and name[0] == "\\":
                    self.macros.set(name, doubted, use)

    def _display(self, token: Token) -> Display | None:
        if token.text == "$":
            if self._dollars == "$" or self.stream.peek() != "$":
                self._no_marks("a formula in the text comes")
                self._dollars = {"": "$", "$": ""}.get(self._dollars, "$$")
                return None
            self.stream.accept("$")
            if self._dollars:
                self._dollars = ""
                return None
            token = token.spelt("$$")
        environment = token.text[7:-1].removesuffix("*")
        if not self._marks:
            self.unmarked += 1
            self._dollars = "$$" if token.text == "$$" else ""
            if token.text != "$$":
                self.macros.open(token.text.removeprefix(r"\begin"))
            return None
        if environment in ("alignat", "IEEEeqnarray"):
            self.stream.argument(token)
        closing = {r"\[": r"\]", "$$": "$$"}.get(token.text, r"\end" + token.text[6:])
        tokens = expand_until(closing, token, self.stream, self.macros)
        for comment in tokens:
            if comment.is_comment and read_mark(comment):
                raise comment.error("a mark goes above its display; for one relation, write `% verify: [2] ...` there")
        marks, self._marks = self._marks, []
        return Display(environment, token, tokens, marks)

    def _command(self, token: Token) -> None:
        text, stream, macros = token.text, self.stream, self.macros
        if text in DEFINERS:
            macros.define(token, stream, self._previous == r"\global")
        elif text in ("{", r"\bgroup", r"\begingroup"):
            is_argument = text == "{" and (self._previous in ("}", "]", "*") or self._previous[:1] == "\\")
            macros.open("{", certain=not is_argument)
        elif text in ("}", r"\egroup", r"\endgroup", r"\]"):
            macros.close(r"\[" if text == r"\]" else "{", token)
        elif _VERBATIM.fullmatch(text):
            self._no_marks("verbatim text comes")
            if not stream.take(re.compile(rf"(?s).*?\\end\s*{re.escape(text[6:])}")) and not stream.waiting:
                raise token.error(f"`{text}` is never closed")
        elif text in _INLINE_VERBATIM:
            self._no_marks("text comes")
            stream.take(_INLINE_VERBATIM[text])
        elif text == r"\end{document}" or (text == r"\endinput" and not macros.undecided and not macros.in_argument):
            self._note_marks(stream.close_file(), f"after {text}", token)
        elif text.startswith(r"\begin{"):
            macros.open(text[6:])
        elif text.startswith(r"\end{"):
            self._no_marks(f"{text} comes")
            macros.close(text[4:], token)
        elif text == r"\label":
            stream.argument(token)
        elif text in _INPUTS:
            self._input(token)
        elif text in (r"\usepackage", r"\RequirePackage"):
            self._packages(token)
        elif text[0] != "\\" or text == r"\(":
            self._no_marks("text comes")
        else:
            self._conditional(token)

    def _note_marks(self, skipped: str, where: str, at: Token) -> None:
        if re.search(r"(?im)^\s*%+\s*verify\s*:", skipped):
            self.notes.append(f"Marks {where} ({_name(at)}) are not read, since TeX skips that text.")

    def _input(self, token: Token) -> None:
        self._no_marks(f"{token.text} comes")
        stream = self.stream
        name = "" if token.text != r"\input" else stream.take(re.compile(r"\s*[^\s{}\\%]+")).strip()
        name = name or stream.word(token)
        if token.text.endswith("import"):
            here = os.path.relpath(Path(token.file or "").parent, stream.folder) if token.text[1] == "s" else ""
            name = os.path.join(here, name, stream.word(token))
        name = name.strip('"')
        if path := stream.find((f"{name}.tex", name), token):
            stream.open_file(path, token)
        elif self.macros.undecided or self.macros.in_argument or token.text == r"\InputIfFileExists":
            self.notes.append(f"The file {name}, which {_name(token)} may input, is not in the paper's folder.")
        elif name.removesuffix(".tex") not in _TEXS_OWN_FILES:
            raise token.error(f"there is no file `{name}` in the paper's folder")

    def _packages(self, token: Token) -> None:
        """A package in the paper's folder is the author's own, and may hold her macros."""
        self.stream.optional()
        first, _, others = self.stream.word(token).partition(",")
        if others:
            self.stream.push([token, token.spelt("{"), token.spelt(others), token.spelt("}")])
        try:
            path = self.stream.find((f"{first.strip()}.sty",), token)
        except InputError:
            self.notes.append(f"The package {first.strip()} lies outside the paper's folder, and is not read.")
            return
        if path and path not in self.stream.files:
            self.stream.open_file(path, token)

    def _flag_set_by(self, name: str) -> str | None:
        flag = r"\if" + re.sub("(true|false)$", "", name[1:])
        return flag if name.endswith(("true", "false")) and flag in self._flags else None

    def _opens_conditional(self, token: Token) -> bool:
        r"""`\iff` is an arrow, and `\ifthenelse{...}` and its like have no `\fi`."""
        if token.text in self._flags:
            return True
        named = token.text.startswith(r"\if") and token.text != r"\iff" and not self.macros.get(token)
        return named and self.stream.peek() != "{"

    def _conditional(self, token: Token) -> None:
        if token.text == r"\newif":
            self._flags[self.stream.word(token)] = False
        elif flag := self._flag_set_by(token.text):
            certain = not self.macros.undecided and self.macros.at_top
            self._flags[flag] = token.text.endswith("true") if certain else None
        elif self._opens_conditional(token):
            outcome = self._flags.get(token.text)
            if outcome is not False or self._skip(token) == r"\else":
                self._decided.append(outcome is not None)
                self.macros.undecided += outcome is None
        elif token.text == r"\else" and self._decided and self._decided[-1]:
            self._skip(token)
            self._decided.pop()
        elif token.text == r"\fi" and self._decided:
            self.macros.undecided -= not self._decided.pop()

    def _skip(self, start: Token) -> str:
        r"""Pass over the branch that TeX does not take. Returns the `\else` or `\fi` that ends it."""
        self._no_marks("text that TeX skips comes")
        depth, comments = 0, list[str]()
        while token := self.stream.next():
            if token.text in (r"\else", r"\fi") and not depth:
                self._note_marks("\n".join(comments), f"after {start.text}", start)
                return token.text
            comments += [token.text] * token.is_comment
            depth += self._opens_conditional(token) - (token.text == r"\fi")
            self.stream.take()
        raise start.error(f"`{start.text}` is never closed by `\\fi`")


def _name(token: Token) -> str:
    return f"line {token.line} of {Path(token.file or '').name}"
