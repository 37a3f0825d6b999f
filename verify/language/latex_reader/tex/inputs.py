"""The commands that make TeX read another file: inputs, imports, subfiles, packages and classes."""

from __future__ import annotations

import os
import re

from verify.errors import InputError
from verify.language.latex_reader.tex.files import Files
from verify.language.latex_reader.tex.macros import ANY, Macros, doubt
from verify.language.latex_reader.tex.stream import Stream
from verify.language.latex_reader.tex.tokens import Token
from verify.language.latex_reader.vocabulary import FUNCTION_COMMANDS, STANDARD
from verify.language.names import commands
from verify.language.syntax import Source

_IMPORTS = commands("import subimport inputfrom subinputfrom includefrom subincludefrom")
_STYLES = commands("usepackage RequirePackage RequirePackageWithOptions documentclass LoadClass LoadClassWithOptions")
_END_OF_STYLE = r"\end of style"
INPUTS = commands("input include includeonly subfile subfileinclude InputIfFileExists") | _IMPORTS | _STYLES
INPUTS |= {_END_OF_STYLE, r"\@input", r"\@@input"}
_TEXS_OWN_FILES = ("glyphtounicode", "epsf", "xy", "xypic", "pdfcolor", "amssym", "amssym.def")
# Each package gives these a meaning of its own, without asking whether they have one.
_OVERWRITES = {
    "amsmath": (FUNCTION_COMMANDS & STANDARD) | commands("frac binom"),
    "braket": commands("set Set bra ket braket"),
    "commath": commands("abs norm set eval dif del cbr sbr od pd"),
    "physics": commands(
        "abs norm qty order eval dd dv pdv var Re Im tr Tr rank erf Res ev div grad curl op ip bra ket"
    ),
}
_FIGURE_TYPE = re.compile(r"\.(pgf|tikz|pgfplots|pdf_t|pstex_t|(pdf|eps|ps)_tex|pic|bbl)\b")
_FIGURE = re.compile(r"(?i)(?<![a-z])(sub|wrap)?(fig(ure)?|plot|tikz|picture|img|image|graphic|table)s?(?![a-z])")
_PREAMBLE = re.compile(r"(?:%.*\n|[^%])*?(?=\\begin\s*\{document\})")


class Inputs:
    """`passed` holds each text that TeX is known to skip, with the reason."""

    def __init__(self, stream: Stream, macros: Macros, files: Files):
        self.stream, self.macros, self.files = stream, macros, files
        self.notes: list[str] = []
        self.passed: list[tuple[Source, str]] = []
        self.in_preamble = False
        self._depths: list[int] = []
        self._only: list[str] | None = None

    def follow(self, token: Token) -> None:
        stream, folders = self.stream, self.files.imports.get(token.file, ())
        if token.text == _END_OF_STYLE:
            # A conditional that seems to be left open was misread.
            del self.macros.conditions[self._depths.pop() :]
        elif token.text == r"\includeonly":
            self._only = [ANY] if self.macros.unsure else re.split(r"\s*,\s*", self._name(token).replace(".tex", ""))
        elif token.text == r"\documentclass" and any(group.name == "{document}" for group in self.macros.groups):
            stream.take(_PREAMBLE)
        elif token.text in _STYLES:
            self._style(token, folders)
        else:
            if token.text in _IMPORTS:
                stream.accept("*")
                folders = (os.path.join(*folders[: token.text.startswith(r"\sub")], self._name(token)), *folders)
            name = stream.take(re.compile(r"\s*[^\s{}\\%]+")).strip().strip('"') or self._name(token)
            if "include" in token.text and self._only is not None and name.removesuffix(".tex") not in self._only:
                if ANY not in "".join(self._only):
                    source = self.files.read_aside(self.files.find(name, folders))
                    self.passed += [(source, "in a file that `\\includeonly` leaves out")] if source else []
                    return
                self.macros.conditions.append(token.spelt(r"\includeonly"))
                stream.push([token.spelt(r"\fi")])
            if token.text.startswith(r"\subfile"):
                folder, name = os.path.split(os.path.join(*folders[:1], name))
                folders = (folder, *folders)
                self.macros.open(r"\begingroup")
                stream.push([token.spelt(r"\endgroup")])
            self._input(token, name, folders)

    def _name(self, token: Token) -> str:
        return self.macros.name(self.stream.argument(token)).replace('"', "")

    def _input(self, token: Token, name: str, folders: tuple[str, ...], only_preamble: bool = False) -> None:
        path = self.files.find(name, folders)
        surroundings = " ".join([name, *(each.name for each in self.macros.groups)])
        is_figure = _FIGURE_TYPE.search(name) or (_FIGURE.search(surroundings) and not self.in_preamble)
        may_lack = self.macros.unsure or token.text in (r"\InputIfFileExists", r"\@input") or token.in_style
        if not path and name.removesuffix(".tex") in _TEXS_OWN_FILES:
            return
        try:
            is_aside = is_figure or (may_lack and not path)
            source = self.files.read_aside(path) if is_aside else self.files.need(name, token, folders)
        except InputError:
            self.unread(token)
            raise
        if source is None:
            self.notes.append(f"The file {name}, which {token.place} may input, is missing or large, and is not read.")
            if not is_figure and not token.in_style and "@" not in token.text and re.search(rf"{ANY}|\.\./", name):
                self.unread(token)
            return
        preamble = _PREAMBLE.match(source.text) if only_preamble else None
        self.files.imports[source.file] = folders
        self.stream.enter(source._replace(text=preamble[0]) if preamble else source, token)

    def _style(self, token: Token, folders: tuple[str, ...]) -> None:
        """A package or a class among the paper's files is the author's own, and may hold her macros."""
        options = self.macros.name(self.stream.optional() or ())
        name, _, others = (part.strip() for part in self._name(token).partition(","))
        self.stream.push(map(token.spelt, (token.text, "{", *others, "}") if others else ()))
        self.in_preamble |= token.text == r"\documentclass"
        file = name + (".cls" if "class" in token.text.lower() else ".sty")
        package = "amsmath" if name == "mathtools" else name
        overwritten = frozenset() if package in self.macros.packages else _OVERWRITES.get(package, frozenset())
        self.macros.packages.add(package)
        for taken in overwritten & {*self.macros.table, r"\div"}:
            self.macros.set(taken, doubt(token))
        if file == "subfiles.cls":
            self._input(token, os.path.basename(options), (os.path.dirname(options),), only_preamble=True)
        elif (path := self.files.find(file, folders)) and os.path.normpath(path) not in self.files.texts:
            self._depths.append(len(self.macros.conditions))
            self.stream.push([token.spelt(_END_OF_STYLE)])
            self._input(token, file, folders)
        elif not path and not token.in_style and re.search(rf"{ANY}|\.\./|^/", name):
            self.notes.append(f"The file {file} ({token.place}) is missing or outside the root, and is not read.")
            self.unread(token)

    def unread(self, token: Token) -> None:
        """A file that cannot be read may change any macro."""
        self.macros.unread = token
        self.macros.set("\\" + ANY, doubt(token))
