"""Walks through a paper as TeX would, and finds its marks and its displays."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from verify.errors import InputError
from verify.language.latex_reader.tex import doubts
from verify.language.latex_reader.tex.comments import Mark, is_reminder, read_mark, skipped_marks
from verify.language.latex_reader.tex.definitions import DEFINERS, define
from verify.language.latex_reader.tex.expansion import expand_until, with_name
from verify.language.latex_reader.tex.files import Files
from verify.language.latex_reader.tex.inputs import INPUTS, Inputs
from verify.language.latex_reader.tex.looks import prints_mathematics
from verify.language.latex_reader.tex.macros import ANY, Macro, Macros, doubt
from verify.language.latex_reader.tex.stored import MOVED_ENVIRONMENTS, StoredDisplays
from verify.language.latex_reader.tex.stream import Stream
from verify.language.latex_reader.tex.tokens import Token, spell
from verify.language.limits import MAX_EXPANSION, MAX_TOTAL_EXPANSION
from verify.language.names import commands
from verify.language.statement import UncheckedMark
from verify.language.syntax import Source

_DISPLAYS = "equation|align|gather|multline|eqnarray|flalign|alignat|displaymath|dmath|IEEEeqnarray"
_DISPLAY = re.compile(rf"\\begin\s*\{{({_DISPLAYS})\*?\}}|(?<!\\)\\\[|\$\$")
_VERBATIM = re.compile(r"[BL]?[Vv]erbatim|lstlisting|minted|comment|alltt|filecontents")
_INLINE_VERBATIM = {
    r"\verb": re.compile(r"\*?(\S).*?\1"),
    r"\Verb": re.compile(r"\*?(?:\[.*?\])?([^\s{]).*?\1"),
    r"\lstinline": re.compile(r"(?:\[.*?\])?(?:\{.*?\}|(\S).*?\1)"),
    r"\url": re.compile(r"\{[^{}\n]*\}"),
    r"\nolinkurl": re.compile(r"\{[^{}\n]*\}"),
    r"\href": re.compile(r"\{[^{}\n]*\}"),
}
# Each makes an environment that TeX skips, or one that it may run, with or without a group.
_HIDERS = commands("excludecomment excludeversion lstnewenvironment DefineVerbatimEnvironment")
_SHOWERS = commands("includecomment specialcomment includeversion NewEnviron")
_TABLE = re.compile(r"(?i)tabular|tabbing|tblr|longtable|tabu\b")
_ROW_ENDS = ("\\\\", r"\tabularnewline")
_OPENS = {"{": "{", r"\bgroup": "{", r"\begingroup": r"\begingroup", r"\(": "$"}
_CLOSES = {"}": "{", r"\egroup": "{", r"\endgroup": r"\begingroup", r"\)": "$", r"\]": r"\["}
_CLOSINGS = {r"\[": r"\]", r"\(": r"\)", "$": "$", "$$": "$$"}
_PRINT_AT_ONCE = doubts.TYPESETTERS - commands("title author index texorpdfstring")
_PREFIXES = commands("global long outer protected unless expandafter relax")
_STRUCTURE = DEFINERS | INPUTS | commands("begin end [ ] iffalse iftrue else fi begingroup endgroup") | {"$"}
_INPUTS_ANY = INPUTS - {r"\@input"}
_LOW_LEVEL = re.compile(r"\\(.*@.*|futurelet|loop)")
_HOOK = re.compile(r"\\(At[A-Z]|After|Before|AddToHook|every|after|for.*(list|loop)|.*@|[iI]f)")
# `\iff` is an arrow, and the others take their branches as arguments.
_CONDITIONAL = re.compile(r"\\if(?!f$|thenelse|def(?!ined)|undef|cs(?!name)|str|bool|toggle|blank|num.|dim.)")
_LONE_GROUP = re.compile(r"\s*\{(?:[^{}]|\{[^{}]*\})*\}\s*[^\s{]")


class MarkedDisplay(NamedTuple):
    environment: str
    opening: Token
    tokens: list[Token]
    marks: list[Mark]


def _is_handed(macro: Token, owner: Token | None) -> bool:
    """Whether the macro may be an argument, without braces, of a command that calls it later or never."""
    return bool(owner and owner.line == macro.line and _HOOK.match(owner.text))


def _is_deferred(owner: Token) -> bool:
    """Whether the command may keep its argument, and run it at any later time."""
    return owner.text not in _PRINT_AT_ONCE and not re.match(r"\\(@?[iI]f|begin\{|Input)", owner.text)


class Document:
    """Iterating gives each marked display and each `% verify all:`, while `macros` is as it is at that place.

    It also gives each fault, as an `InputError`. A display that a fault may have touched is not given.
    Nothing outside `root` is read. `skipped`, `files`, `notes` and `unmarked` are complete when the walk has ended.
    """

    def __init__(self, path: Path, root: Path | None = None, is_copy: bool = False):
        self._files = Files(path, root, is_copy)
        self.stream, self.macros = Stream(self._files.read(path)), Macros()
        self._inputs = Inputs(self.stream, self.macros, self._files)
        self.skipped: list[UncheckedMark] = []
        self.unmarked: list[tuple[str, int]] = []
        self.notes = self._inputs.notes
        self._found: list[MarkedDisplay | Mark | InputError] = []
        self._marks: list[Mark] = []
        self._read: set[tuple[str | None, int]] = set()
        # The paper's own environments that TeX skips, or may skip.
        self._hidden = dict.fromkeys(MOVED_ENVIRONMENTS, False)
        self._stored, self._arguments = StoredDisplays(), (path, root, is_copy)
        self._changed_later: dict[Token, str] | None = None
        self._prefixes: list[str] = []
        self._called_later: set[str] = set()
        # For the text here and in each open brace: the command that braces would be an argument of.
        self._owners: list[Token | None] = [None]

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(dict.fromkeys(self._files.paths))

    def __iter__(self) -> Iterator[MarkedDisplay | Mark | InputError]:
        while self.macros.spent <= MAX_TOTAL_EXPANSION:
            self._prose(self.stream.take())
            if (token := self.stream.next()) is None:
                break
            try:
                self._comment(token) if token.is_comment else self._token(token := with_name(token, self.stream))
            except InputError as error:
                self._fault(error, token)
            if not token.is_comment and token.text != r"\end{document}":  # which prints what is stored, and then closes
                self._stored.compare(self.macros)
            yield from self._found
            self._found.clear()
        else:
            reason = "the rest of the paper is not read, since its macros or nesting take too long"
            yield InputError(reason, str(self.files[0]))
        self._no_marks("the paper ends")
        yield from self._found
        self.skipped += skipped_marks(self._files, self._inputs.passed, self._read)

    def _fault(self, error: InputError, token: Token) -> None:
        """A command that finds `}` for its argument was handed to another, to be called later."""
        if self.stream.peek() == "}" and error.message.endswith("lacks an argument"):
            return doubts.doubt_macro(token, self.stream.ahead(), self.macros, lasting=self.macros.groups[-1].deferred)
        if token.in_style:
            self.notes.append(f"The style cannot be followed at {token.place}: {error.message}.")
        else:
            self._found.append(error)
        if token.text not in INPUTS and not self.macros.groups[-1].is_math:
            self._inputs.unread(token)
        if self.stream.produced > MAX_EXPANSION:
            self.stream.waiting, self.stream.produced = [], 0
        return None

    def _prose(self, text: str) -> None:
        self._brackets(text)
        if "\n\n" in text.replace(" ", ""):
            self._owners[-1] = None
            while (name := self.macros.groups[-1].name) in ("$", "$$", r"\["):
                self.macros.close(name)
        if words := text.strip(" \t\n\u00a0\u200b\ufeff"):
            self._no_marks("text comes")
            if not re.fullmatch(r"(?s)\*|\d*\s*=|\*?\[.*|.*\]", words):
                self._owners[-1] = None
        # Each cell of a table is a group.
        if ("&" in text or text in _ROW_ENDS) and _TABLE.search(name := self.macros.groups[-1].name):
            self.macros.close(name)
            self.macros.open(name)

    def _brackets(self, text: str) -> None:
        r"""An optional argument, as in `\item[...]`, may be run in a group or not at all, like one in braces."""
        owner, group, stays_open = self._owners[-1], self.macros.groups[-1], text.rfind("[") > text.rfind("]")
        if group.name == "[" and not stays_open and re.search(r"[]&]|\\\\|\n *\n", text):
            self.macros.close("[")
        elif owner and stays_open and group.name != "[" and not group.is_math and re.match(r"[\s*]*(<.*>)?\[", text):
            self.macros.open("[", owner, group.deferred or _is_deferred(owner))

    def _no_marks(self, what: str) -> None:
        """A reminder above no display is only listed, and a misspelt mark has its fault already."""
        for source in [mark.source for mark in self._marks if not mark.misspelt]:
            if not is_reminder(source.text):
                self._found.append(source.error(f"a mark goes directly above a display, but here {what} first"))
            else:
                self._read.discard((source.file, source.line))
        self._marks = []

    def _comment(self, comment: Token) -> None:
        if mark := read_mark(comment):
            self._read.add((comment.file, comment.line))
            if mark.misspelt:
                advice = "write `% verify:` or `% verify all:`, or reword it"
                self._found.append(comment.error(f"this comment looks like a mark; {advice}"))
            (self._found if mark.general else self._marks).append(mark)
        elif self._marks and _DISPLAY.search(comment.text):
            self._no_marks("a commented-out display comes")

    def _token(self, token: Token) -> None:
        self.macros.spent += (len(self.macros.groups) + len(self.macros.conditions)) // 32
        if (group := self.macros.groups[-1]).deferred and group.owner and _HOOK.match(group.owner.text):
            self._called_later.add(token.text)
        if token.text in _PREFIXES:
            self._prefixes.append(token.text)
        elif (token.text[0] != "\\" and token.text not in "{}$") or token.text in _ROW_ENDS:
            self._prose(token.text)
        elif not self._expands(token):
            owner, self._owners[-1] = self._owners[-1], None
            self._command(token, owner)
            self._prefixes = []

    def _expands(self, token: Token) -> bool:
        """A macro is run where that may matter and can be followed."""
        macros, text = self.macros, token.text
        if not (reached := doubts.reach(token, macros)) or reached[text].doubt or _is_handed(token, self._owners[-1]):
            return False
        names = {part.text for macro in reached.values() for part in macro.body}
        if text.startswith(r"\begin{") and (names - reached.keys()) & {r"\comment", r"\verbatim"}:
            self._hidden[text[7:-1]] = True
            return False
        is_obscure = any(reached[name].doubt if name in reached else _LOW_LEVEL.fullmatch(name) for name in names)
        is_kept = text[-1] == "}" and (_DISPLAY.fullmatch(text) or _VERBATIM.search(text) or text[-10:] == "{document}")
        is_delayed = self._prefixes[-1:] == [r"\expandafter"] and reached[text].arity
        if (is_obscure and not names & _INPUTS_ANY) or is_kept or is_delayed or (text in names and macros.unsure):
            return False
        is_idle = macros.groups[-1].is_math or text in names or (self._marks and not reached[text].arity)
        if is_idle and not (text[-1] == "}" or names & _STRUCTURE or any(map(doubts.assigns, names))):
            return False
        if text.startswith(r"\begin{"):
            macros.open(text[6:])
        elif text.startswith(r"\end{"):
            self.stream.push([token._replace(final=True)])
        macros.expand(token, reached[text], self.stream)
        return True

    def _command(self, token: Token, owner: Token | None) -> None:
        text, stream, macros, everywhere = token.text, self.stream, self.macros, r"\global" in self._prefixes
        group = macros.groups[-1]
        in_math = group.is_math
        if in_math and self._is_bracket(token):
            return
        if text == "$" or _DISPLAY.fullmatch(text):
            self._formula(token)
        elif text in (r"\bgroup", r"\egroup", r"\endgroup") and group.owner and group.name != "[":
            return
        elif text in _OPENS:
            self._owners[-1:] = [owner, None] if text == "{" else [None]
            owner = None if text != "{" or not owner or owner.text in _PRINT_AT_ONCE else owner
            deferred = bool(owner and not in_math and _is_deferred(owner))
            macros.open(_OPENS[text], owner, deferred, in_math or text == r"\(")
        elif text in _CLOSES:
            if in_math:
                self._no_marks("the end of a formula comes")
            macros.close(_CLOSES[text])
            del self._owners[max(len(self._owners) - (text == "}"), 1) :]
        elif text.startswith((r"\begin{", r"\end{")):
            self._environment(token)
        elif text in (r"\else", r"\fi") or self._opens_conditional(token):
            self._conditional(token)
            self._owners[-1] = owner
        elif (macro := macros.get(token)) and (macro.body or not macro.doubt):
            self._owners[-1] = token
            doubts.doubt_macro(token, stream.ahead(), macros, everywhere, _is_handed(token, owner))
            doubts.doubt_groups(token, macros)
            if any(part.text in _INPUTS_ANY and not part.in_style for part in macro.body):
                self.notes.append(f"A file that `{text}` on {token.place} may input is not read.")
                self._inputs.unread(token)
        elif text in DEFINERS and (stream.peek() == r"\csname" or r"\expandafter" not in self._prefixes):
            use, macro = define(token, stream, macros, everywhere)
            # LaTeX may call its own macros at any time.
            if "@" in use.text or use.text == "~" or text.startswith(r"\renew"):
                self._doubt_for_good(spell(macro.body), use)
            if use.text in self._called_later and not use.in_style:
                doubts.doubt_macro(use, "", macros, everywhere=True, lasting=True)
        elif text in INPUTS:
            self._no_marks(f"{text} comes")
            self._inputs.follow(token)
            self._owners[-1] = token if text == r"\InputIfFileExists" else None
        elif text == r"\endinput" and macros.unsure:
            macros.cut_short[token.file] = token
        elif text == r"\endinput":
            self._end_file(token)
        elif text in _INLINE_VERBATIM:
            self._no_marks("text comes")
            stream.take(_INLINE_VERBATIM[text])
        elif text in (r"\label", r"\string", r"\meaning", r"\pdfstringdefDisableCommands"):
            stream.argument(token)
        elif text in _HIDERS | _SHOWERS:
            self._hidden[environment := stream.word(token)] = text in _HIDERS and not macros.unsure
            self._stored.note_environment(environment, stream.ahead())
            self._owners[-1] = token
        elif text in (r"\csname", r"\csuse", r"\@nameuse"):
            name = stream.until(r"\endcsname", token) if text == r"\csname" else stream.argument(token)
            self._owners[-1] = named = token.spelt("\\" + macros.name(name))
            doubts.doubt_macro(named, stream.ahead(), macros, everywhere)
            doubts.doubt_groups(named, macros)
        elif text == r"\ExplSyntaxOn":
            for target, _ in doubts.targets(stream.take(re.compile(r"(?s).*?(\\ExplSyntaxOff|\Z)"))):
                macros.set(target.replace(ANY, "@"), doubt(token), everywhere=True, lasting=True)
        else:
            self._owners[-1] = token
            if text not in doubts.TYPESETTERS and (not in_math or re.search("def$|(app|pre)to$|code$|@", text)):
                doubts.doubt_command(token, stream.ahead(), macros, everywhere)
                # The command that is being changed is not run, and the braces after it are not its argument.
                is_patched = re.search("(app|pre|add)to|patch", text) and stream.peek() in doubts.TYPESETTERS
                if is_patched or (doubts.assigns(text) and stream.peek() in (r"\[", r"\]", r"\(", r"\)")):
                    stream.need(token)

    def _is_bracket(self, token: Token) -> bool:
        r"""Many papers make `\(` stand for `\left(`. It then opens no formula."""
        macro = self.macros.get(token) if token.text in (r"\(", r"\)", r"\[", r"\]") else None
        return macro is not None and any(part.text == token.text[1] for part in macro.body)

    def _doubt_for_good(self, text: str, cause: Token) -> None:
        for target, everywhere in doubts.targets(text):
            if ANY not in target and (everywhere or target in self.macros.table):
                self.macros.set(target, doubt(cause), everywhere=True, lasting=True)

    def _end_file(self, at: Token, depth: int = -1) -> None:
        """As in TeX, the rest of the line is still read."""
        for lexer in self.stream.lexers[depth:]:
            lexer.end = lexer.source.text.find("\n", lexer.position - 1) + 1 or lexer.end
            self._inputs.passed.append((lexer.source.after(lexer.end), f"after `{at.text}`"))

    def _environment(self, token: Token) -> None:
        stream, macros, name = self.stream, self.macros, token.text[token.text.index("{") :]
        if token.text.startswith(r"\end"):
            self._no_marks(f"{token.text} comes")
            doubts.doubt_macro(token, "", macros)
            if name != "{document}" or not macros.undecided:
                macros.close(name)
            if name == "{document}" and not macros.undecided:
                self._end_file(token, 0 if len(macros.groups) == 1 else -1)
        elif self._hidden.get(name[1:-1], _VERBATIM.fullmatch(name.strip("{*}"))):
            self._no_marks("verbatim text comes")
            text = stream.take(re.compile(rf"(?s).*?\\end\s*{re.escape(name)}"))
            self._inputs.passed.append((Source(text, token.file, token.line), f"in a `{name[1:-1]}` environment"))
            if not text and not stream.waiting:
                raise token.error(f"`{token.text}` is never closed")
        else:
            macros.open(name, token if name[1:-1] in self._hidden else None, is_math=macros.groups[-1].is_math)
            self._inputs.in_preamble &= name != "{document}"
            self._owners[-1] = None if name == "{document}" else token
            doubts.doubt_macro(token, stream.ahead(), macros)

    def _formula(self, token: Token) -> None:
        """A marked display is read on a fork. The walk then goes through it as through any other."""
        macros, innermost = self.macros, self.macros.groups[-1].name
        if token.text == "$" and innermost != "$" and (second := self.stream.accept("$")):
            # `$ $` is an empty formula in the text.
            if second.spaced and innermost != "$$":
                return self._no_marks("a formula in the text comes")
            token = token.spelt("$$")
        if token.text == "$" or token.text == innermost == "$$":
            self._no_marks("a formula in the text comes")
            return macros.close(innermost) if token.text == innermost else macros.open("$", is_math=True)
        macros.open(token.text.removeprefix(r"\begin"), is_math=True)
        doubts.doubt_macro(token, "", macros)
        if self._stored.groups(macros):
            self._note_stored(token)
        marks, self._marks = self._marks, []
        self.unmarked += [] if marks else [(token.file or "", token.line)]
        if marks and not any(mark.misspelt for mark in marks):
            tokens = self._expanded(token, self.macros)
            self._found.append(MarkedDisplay(token.text[7:-1].removesuffix("*"), token, tokens, marks))
        return None

    def _note_stored(self, opening: Token) -> None:
        """What becomes of its macros is learnt from one more walk through the whole paper."""
        if self._changed_later is None:
            rehearsal = Document(*self._arguments)
            rehearsal._changed_later = {}
            list(rehearsal)
            self._changed_later = rehearsal._stored.changed
        self.macros.consulted.clear()
        with suppress(InputError):
            self._expanded(opening, self.macros)
        self._stored.add(opening, self.macros.consulted, self.macros)

    def _expanded(
        self, opening: Token, macros: Macros, is_symbol: Callable[[Macro], bool] | None = None
    ) -> list[Token]:
        """The formula that starts here."""
        fork, closing = self.stream.fork(), _CLOSINGS.get(opening.text, r"\end" + opening.text[6:])
        if changed := (self._changed_later or {}).get(opening):
            raise opening.error(f"this display is stored, and `{changed}` may have another meaning where it is printed")
        if signs := macros.table.get(doubts.EVERY_SIGN):
            raise opening.error(f"the signs in this display {signs.doubt}")
        for end in (opening, opening.spelt(closing)):
            macro = macros.get(end) or Macro()
            if macro.origin and not macro.is_typesetting and prints_mathematics(spell(macros.unfolded(macro))):
                raise opening.error(f"`{end.text}` {doubt(macro.origin).doubt}, and may print a part of this formula")
        if "alignat" in opening.text or "IEEE" in opening.text:
            fork.argument(opening)
        return expand_until(closing, opening, fork, macros, self._files, is_symbol)

    def _opens_conditional(self, token: Token) -> bool:
        if (macro := self.macros.get(token)) and (macro.body or not macro.doubt):
            is_flag = all(each.final or macro.doubt for each in macro.body)
            return is_flag and bool(macro.body) and all(_CONDITIONAL.match(each.text) for each in macro.body)
        if macro and macro.origin and "bool" in macro.origin.text and token.text.startswith(r"\if"):
            return True
        if not _CONDITIONAL.match(token.text):
            return False
        # A command that takes its branches as arguments has more than one.
        is_primitive = token.text in (r"\iftrue", r"\iffalse", r"\ifx")
        return is_primitive or self.stream.peek() != "{" or bool(_LONE_GROUP.match(self.stream.ahead()))

    def _conditional(self, token: Token) -> None:
        """Both branches of an undecided conditional are walked."""
        conditions = self.macros.conditions
        if token.text == r"\else" and conditions[-1:] == [None]:
            self._skip(token)
            conditions.pop()
        elif token.text == r"\else":
            conditions += [] if conditions else [token]
        elif token.text == r"\fi":
            del conditions[-1:]
        elif token.text not in (r"\iftrue", r"\iffalse"):
            conditions.append(token)
            for _ in range({r"\ifx": 2, r"\ifdefined": 1}.get(token.text, 0)):
                self.stream.need(token)
        elif (token.text == r"\iftrue") != (r"\unless" in self._prefixes) or self._skip(token) == r"\else":
            conditions.append(None)

    def _skip(self, start: Token) -> str:
        r"""Pass over the branch that TeX does not take. Returns the `\else` or `\fi` that ends it."""
        self._no_marks("text that TeX skips comes")
        depth, lexer, offset = 0, self.stream.lexers[-1], self.stream.lexers[-1].position
        while token := self.stream.next(within_file=True):
            if token.text in (r"\else", r"\fi") and not depth:
                text = Source(lexer.source.text[offset : lexer.position], start.file, start.line)
                self._inputs.passed.append((text, f"in the branch that TeX skips from line {start.line}"))
                return token.text
            depth += self._opens_conditional(token) - (token.text == r"\fi")
            self.stream.take()
        raise start.error(f"`{start.text}` is never closed by `\\fi`")
