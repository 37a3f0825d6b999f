"""One rule for all that is not followed: each macro that it may assign to is put in doubt."""

from __future__ import annotations

import re
from collections.abc import Container, Iterator

from verify.language.latex_reader.tex.definitions import DEFINERS
from verify.language.latex_reader.tex.looks import LAYOUT, prints_mathematics
from verify.language.latex_reader.tex.macros import ANY, Group, Macro, Macros, doubt
from verify.language.latex_reader.tex.tokens import Token, spell
from verify.language.latex_reader.vocabulary import STANDARD
from verify.language.names import commands

# In doubt once one of TeX's own signs has changed, so that no text can be read as TeX reads it.
EVERY_SIGN = "every sign"
# These print their arguments, each in a group, or take none.
TYPESETTERS = STANDARD | commands(
    """chapter section subsection subsubsection paragraph caption footnote item title author noindent centering par
    textsc texttt textsl textcolor color bf it em rm sc bfseries itshape fbox makebox parbox raisebox resizebox scalebox
    multicolumn multirow texorpdfstring href hyperref index subfloat subfigure hline smallskip medskip bigskip
    makeatletter makeatother maketitle appendix newline"""
)
_ASSIGNS = re.compile(
    r"(?i)def|let|code$|new|declare|provide|command|cmd|macro|(app|pre|add)to|[sg]et|read|bool|^.(cs|fp)|\w:"
)
_ONLY_SOUNDS_SO = re.compile(r"^.@?if|length|counter|font|color|page|default|bullet|target|setminus|(sub|sup|empty)set")
_BY_NAME = re.compile(r"^.(cs|SetKw|FP)|name|[Ee]nviron|bool|:c")
_DEPTH = {r"\begingroup": 1, r"\bgroup": 1, r"\endgroup": -1, r"\egroup": -1}
_IS_GLOBAL = re.compile(r"global|^.(cs)?[gx]|@[gx]def|_g")
_COMMAND = r"\\(?:[A-Za-z@]+|[^A-Za-z@])"
_ASSIGNMENT = re.compile(
    r"(\\global\s*(?:\\(?:long|protected|expandafter)\s*)*)?"
    r"(\\[A-Za-z@]+(?![A-Za-z@])(?:[a-z_]*:[A-Za-z]+)?)(?=\*?\s*(\{?)\s*"
    rf"(?:\\(?:expandafter|noexpand)\s*)?(?:\\csname(.*?)\\endcsname|({_COMMAND})|([^{{}}]+)\}}|#))"
)
_HANDED = re.compile(
    rf"(?:\s|\}}|\\(?:else|fi|expandafter)\b)*(\\csname.*?\\endcsname|{_COMMAND})?"
    r"((?:[ \t]*\n?[ \t]*(?:\*|\{(?:[^{}]|\{[^{}]*\})*\}|\[[^\]]*\]))*)"
)
_ALONE = re.compile(r"[{\[=]\s*(\\[A-Za-z@]+)\s*(?=[}\],])")
_NUMBER = r"""`\s*\\?.|"[0-9A-F]{1,5}|'[0-7]{1,6}|[0-9]{1,6}"""
_CATEGORY = re.compile(rf'\s*({_NUMBER})\s*=?\s*(\d+|\\[a-z]+|")')
_MATH_CODE = re.compile(rf"\\U?(?:math|del)code(?:num)?(?![A-Za-z@])\s*({_NUMBER})?")
_MATH_SYMBOL = re.compile(
    rf"\\DeclareMath(?:Symbol|Delimiter)\s*\{{?\s*({_COMMAND}|[^\\#])\s*\}}?"
    rf"(?:\s*(?:\{{[^{{}}]*\}}|{_COMMAND})\s*\{{(?:operators|letters)\}}\s*\{{({_NUMBER})\}})?"
)


def assigns(command: str) -> bool:
    """Whether a command's name suggests that it gives a meaning to the macro after it."""
    sounds_so = _ASSIGNS.search(command) and not _ONLY_SOUNDS_SO.search(command) and command not in TYPESETTERS
    return command in DEFINERS or bool(sounds_so)


def targets(text: str, helpers: Container[str] = ()) -> Iterator[tuple[str, bool]]:
    """Each name that the text may assign to, and whether globally. `helpers` are macros that may assign too."""
    for prefix, command, brace, built, name, word in _ASSIGNMENT.findall(text):
        if built or (brace and word and (command in helpers or _BY_NAME.search(command))):
            name = "\\" + "if" * ("bool" in command) + re.sub(rf"#+\d|{_COMMAND}\s*", ANY, (built or word).strip())
        if (assigns(command) or command in helpers) and (name or not word or word[0] == "#"):
            yield name or "\\" + ANY, bool(prefix or _IS_GLOBAL.search(command))


def _character(number: str) -> str:
    """The character that a TeX number stands for."""
    base = {'"': 16, "'": 8}.get(number[0], 10)
    return number[-1] if number[0] == "`" else chr(int(number.lstrip("\"'"), base))


def _recoded(text: str) -> Iterator[str]:
    """Each sign for which the text may choose another glyph. Another font's copy of a character is no other glyph."""
    for number in _MATH_CODE.findall(text):
        yield _character(number) if number else EVERY_SIGN
    for sign, slot in _MATH_SYMBOL.findall(text):
        if not (slot and sign.isalnum() and _character(slot) == sign):
            yield sign


def reach(use: Token, macros: Macros) -> dict[str, Macro]:
    """The macro and all that it may call."""
    reached, pending = {}, [use]
    for token in pending:
        if token.text not in reached and (macro := macros.get(token)):
            reached[token.text] = macro
            pending += macro.body
    macros.spent += len(pending) // 64
    return reached


def doubt_macro(use: Token, ahead: str, macros: Macros, everywhere: bool = False, lasting: bool = False) -> None:
    """One of the paper's macros is not run. A name that it builds may come from any word that it is handed."""
    reached = reach(use, macros)
    found = list(targets(text := " ".join(spell(macro.body) for macro in reached.values())))
    own = " ".join(spell(macro.body) for macro in reached.values() if macro.body and not macro.body[0].in_style)
    found = [(name, wide) for name, wide in found if name not in LAYOUT or name in own]
    found += [(sign, True) for sign in _recoded(own)]
    if any(ANY in name for name, _ in found) and (handed := _HANDED.match(ahead)):
        words = re.findall(r"(?<![\\\w])\w+", handed[2]) or [*re.split("[^A-Za-z]", ahead[handed.end() :])[0]]
        words = [*words, *re.findall(r"\{([A-Za-z]+)\}", text)] or [ANY]
        helpers = [name for name, macro in reached.items() if macro.arity or macro.doubt]
        built = [(name.replace(ANY, word), wide) for name, wide in targets(text, helpers) for word in words]
        # A part and a word that happen to spell `\le` were not meant to.
        found += [(name, wide) for name, wide in built if name not in STANDARD or name[1:] in words]
        found = [(name, wide) for name, wide in found if ANY not in name or (words == [ANY] and name[2:])]
        found += [(name, True) for name in (handed[1], *_ALONE.findall(handed[2])) if name in macros.table]
        found += [(handed[1], True)] if own and handed[1] in STANDARD | LAYOUT else []
    for name, wide in dict.fromkeys(found):
        macros.set(name, doubt(use), wide or everywhere, lasting)


def doubt_groups(use: Token, macros: Macros) -> None:
    """A macro that is not run may open a group, or close one and so undo what was defined in it."""
    tokens = [use, *(token for macro in reach(use, macros).values() for token in macro.body)]
    depth, group = sum(_DEPTH.get(token.text, 0) for token in tokens), macros.groups[-1]
    if depth > 0 and not (group.is_math or macros.unsure or use.in_style):
        macros.groups.append(Group(r"\begingroup", None, False, False, use, {}))
    elif depth < 0 and group.name in (r"\begingroup", "{") and not use.in_style:
        for name in list(group.replaced):
            macros.set(name, doubt(use))


def _adds_to_displays(use: Token, ahead: str) -> bool:
    handed = _HANDED.match(ahead.lstrip(" ="))
    text = handed[2] if handed and not use.in_style else ""
    return prints_mathematics(text) and not any(targets(text))


def doubt_command(use: Token, ahead: str, macros: Macros, everywhere: bool) -> None:
    """A command that is not known, outside a formula, may assign to a macro that it is handed."""
    if coded := _MATH_CODE.match(use.text + ahead):
        # A style undoes its changes, unless it makes them outside any group.
        for sign in () if use.in_style and macros.groups[1:] else _recoded(coded[0]):
            macros.set(sign, doubt(use), everywhere)
    elif declared := _MATH_SYMBOL.match(use.text + ahead):
        # A publisher's class gives LaTeX's own commands other fonts.
        is_restyled = (use.file or "").endswith(".cls") and declared[1][0] == "\\"
        for sign in () if is_restyled else _recoded(declared[0]):
            macros.set(sign, doubt(use), everywhere=True)
    elif use.text == r"\catcode" and (code := _CATEGORY.match(ahead)):
        character, category = _character(code[1]), code[2]
        if category == {"^": "7", "_": "8"}.get(character, "11" if character.isalpha() else "12"):
            macros.set(character, Macro((use.spelt(character)._replace(final=True),)))
        # A style undoes its changes, unless it makes a character active outside any group.
        elif not use.in_style or (category in ("13", r"\active") and not macros.groups[1:]):
            is_syntax = character in "\\{}%$#" or category in ("0", "1", "2", "14")
            macros.set(EVERY_SIGN if is_syntax else character, doubt(use), everywhere)
    elif use.text == r"\globaldefs" or (use.text == r"\everydisplay" and _adds_to_displays(use, ahead)):
        macros.set(EVERY_SIGN, doubt(use), everywhere=True)
    elif use.text in (r"\docsvlist", r"\dolistloop"):
        doubt_macro(use.spelt(r"\do"), ahead, macros)
    elif handed := _HANDED.match(ahead):
        shown = [*_ALONE.findall(handed[2]), *[handed[1]] * bool(handed[2] or use.text == r"\foreach")]
        if use.text == r"\tikzmath":
            shown += re.findall(rf"({_COMMAND})\s*=", ahead)
        names = [name for name in shown if name in macros.table and not macros.table[name].arity]
        names += [name for name, _ in targets(f"{use.text} {handed[1] or ''}{handed[2]}") if assigns(use.text)][:1]
        if use.text in DEFINERS and handed[1]:  # after `\expandafter`, the target is what this macro stands for
            names += reach(use.spelt(handed[1]), macros)
        # Pictures assign to short names such as `\x`, and do so locally.
        is_global = _IS_GLOBAL.search(use.text) or (assigns(use.text) and not use.text.startswith(r"\pgfmath"))
        for name in set(names) - STANDARD if use.in_style else names:
            macros.set(name, doubt(use), bool(is_global or everywhere), lasting="store in" in handed[2])
