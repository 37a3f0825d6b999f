"""The grammar: text in, a syntax tree with positions out. Names get their meaning in `build`."""

from __future__ import annotations

from functools import cache
from typing import NamedTuple

from lark import Lark, Token, Tree, UnexpectedCharacters, UnexpectedToken

from verify.errors import InputError
from verify.language.limits import MAX_FORMULA_CHARACTERS

Syntax = Tree[Token] | Token

# One small grammar serves formulas, declarations and grids, since its tables are built at every start.
# Pasted signs are terminals, not replaced beforehand, so that columns in errors stay true.
_GRAMMAR = r"""
items: item | items "," item
?item: phrase | KIND phrase -> kind_before | phrase KIND -> kind_after
?phrase: chain | sum IN sum -> member | chain RUN sum -> run
?chain: sum | chain SYMBOL sum -> relation
?sum: product | sum SIGN product -> binary
?product: unary | product TIMES unary -> binary
?unary: tight | tight POWER unary -> binary | SIGN unary -> signed | ROOT atom -> root | tight SUPERSCRIPT -> raised
?tight: atom | atom BANG -> factorial
?atom: NUMBER | NAME | group | NAME group -> call | NAME group group -> call | BAR sum BAR -> bars
group: OPEN items CLOSE

KIND.2: /(real|integer|even|odd)\b/
IN.2: /in\b|∈/
NAME: /[^\W\d_²³¹⁰-⁻][^\W²³¹⁰-⁻]*|∞/
NUMBER: /([0-9]+(\.(?!\.)[0-9]*)?|\.[0-9]+)([eE][-+−]?[0-9]+)?/
SYMBOL: /[<>]=?|=(?!=)|[≤≥⩽⩾≦≧]/
SIGN: /[-+−–‐‑]/
POWER.2: /\^|\*\*/
TIMES: /[*\/·⋅×∗÷∕⁄]/
SUPERSCRIPT: /⁻?[⁰¹²³⁴-⁹]+/
BANG: /!(?!=)/
OPEN: /[(\[]/
CLOSE: /[)\]]/
RUN: ".."
ROOT: "√"
BAR: "|"
%ignore /[\s\u200b\u2060\ufeff]+/
"""
_PASTED = str.maketrans(
    dict.fromkeys("≤⩽≦", "<=")
    | dict.fromkeys("≥⩾≧", ">=")
    | dict.fromkeys("−–‐‑⁻", "-")
    | dict.fromkeys("·⋅×∗", "*")
    | dict.fromkeys("÷∕⁄", "/")
    | dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"))
)
_ADVICE = {
    "==": "write `=` for equality, not `==`",
    "!=": "`!=` is not a relation here: use < or >, or write `n! = ...` with a space",
    "≠": "`≠` is not a relation here: use < or >",
    "{": "braces do not group here: use ( )",
    "\\": "LaTeX cannot be mixed with plain text here",
}


class Source(NamedTuple):
    """A piece of text, and where it starts."""

    text: str
    file: str | None = None
    line: int = 1
    column: int = 1

    def after(self, offset: int, end: int | None = None) -> Source:
        before = self.text[:offset]
        column = offset - before.rfind("\n") if "\n" in before else self.column + offset
        return Source(self.text[offset:end], self.file, self.line + before.count("\n"), column)

    def error(self, message: str, at: Syntax | int = 0) -> InputError:
        while isinstance(at, Tree):
            at = at.children[0]
        place = self.after(at if isinstance(at, int) else at.start_pos or 0)
        if self.file is None and 0 < len(self.text) <= 200:
            message = f"{message} (in `{' '.join(self.text.split())}`)"
        return InputError(message, self.file, place.line, place.column)


def sign(token: Syntax | str) -> str:
    """A token as it would be typed."""
    return str(token).translate(_PASTED)


def shape(node: Syntax) -> str:
    return node.type if isinstance(node, Token) else str(node.data)


def parts(node: Syntax) -> list[Syntax]:
    return [] if isinstance(node, Token) else node.children


def listed(items: Syntax) -> list[Syntax]:
    """The entries of a comma-separated list, or of a bracketed one."""
    if shape(items) == "group":
        items = parts(items)[1]
    found = []
    while len(parts(items)) == 2:
        items, last = parts(items)
        found.append(last)
    return [parts(items)[0], *reversed(found)]


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", lexer="basic", start="items", maybe_placeholders=False)


def read_items(source: Source) -> list[Syntax]:
    """The comma-separated entries of a text."""
    if len(source.text) > MAX_FORMULA_CHARACTERS:
        raise source.error(f"this formula is longer than {MAX_FORMULA_CHARACTERS:,} characters")
    try:
        return listed(_parser().parse(source.text))
    except UnexpectedCharacters as error:
        offset = error.pos_in_stream or 0
        rest = source.text[offset:]
        advice = _ADVICE.get(rest[:2]) or _ADVICE.get(rest[0]) or f"unexpected character {rest[0]!r}"
        raise source.error(advice, offset) from None
    except UnexpectedToken as error:
        raise _explain(source, error.token, error.expected) from None


def _explain(source: Source, token: Token, expected: set[str]) -> InputError:
    if token.type == "$END":
        unclosed = []
        for offset, character in enumerate(source.text):
            if character in "([":
                unclosed.append(offset)
            elif character in ")]":
                unclosed.pop()
        if unclosed:
            return source.error("this bracket is never closed", unclosed[-1])
        ending = "the formula ends too early" if source.text.strip() else "a formula is missing"
        return source.error(ending, len(source.text.rstrip()))
    before = source.text[: token.start_pos].rstrip()
    if token.type == "BANG" and before.endswith("!"):
        return source.error("`!!` is ambiguous: write (n!)!, or the double factorial as a product", token)
    if token.type in ("NAME", "NUMBER", "OPEN", "ROOT") and "NAME" not in expected:
        return source.error(f"an operator is missing before `{token}`: write products with `*`, as in 2*x", token)
    return source.error(f"unexpected `{token}`", token)
