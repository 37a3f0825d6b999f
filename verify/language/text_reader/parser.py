"""Text in, syntax trees out, by precedence climbing."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from verify.errors import InputError
from verify.language.limits import MAX_FORMULA_CHARACTERS, TOO_DEEP
from verify.language.names import clean_name
from verify.language.syntax import Form, Node, Source, operation
from verify.language.text_reader.calls import call

# The first that fits is taken. Pasted signs are tokens, not replaced beforehand, so that columns in errors stay true.
TOKENS = {
    "FOR_ALL": r"for\s+all\b|∀",
    "SORT": r"(fixed|named|function|vector|random|linear|set)(?=\s+[^\W\d])"
    r"(?!\s+(in\b|(real|integer|even|odd)\s*(,|$)))",
    "KIND": r"(real|integer|even|odd)\b",
    "AND": r"and\b",
    "OR": r"or\b",
    "IN": r"in\b|∈",
    "POWER": r"\^|\*\*",
    "NUMBER": r"([0-9]+(\.(?!\.)[0-9]*)?|\.[0-9]+)([eE][-+−]?[0-9]+)?",
    "NAME": r"[^\W\d_²³¹⁰-⁻][^\W²³¹⁰-⁻]*|∞",
    "SUPERSCRIPT": "⁻?[⁰¹²³⁴-⁹]+",
    "SYMBOL": r"[<>]=?|=(?!=)|(?<=\s)!=|[≤≥⩽⩾≦≧≠]",
    "RUN": r"\.\.",
    "TIMES": "[*/·⋅×∗÷∕⁄]",
    "SIGN": "[-+−–‐‑]",
    "BANG": "!(?!=)",
    "OPEN": r"[(\[]",
    "CLOSE": r"[)\]]",
    "BAR": r"\|",
    "COMMA": ",",
    "ROOT": "√",
}
_AS_TYPED = {"<=": "≤⩽≦", ">=": "≥⩾≧", "!=": "≠", "-": "−–‐‑⁻", "*": "·⋅×∗", "/": "÷∕⁄"}
_PASTED = {ord(pasted): typed for typed, signs in _AS_TYPED.items() for pasted in signs}
_DIGITS = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789", "⁻")

_RUN, _OR, _AND, _MEMBER, _CHAIN, _SUM, _PRODUCT, _OPERAND = range(8)
# For each operator: its form, how tightly it holds, and how tightly its left and its right operand must.
_INFIX: dict[str, tuple[Form, int, int, int]] = {
    "RUN": ("run", _RUN, _CHAIN, _SUM),
    "OR": ("connective", _OR, _OR, _AND),
    "AND": ("connective", _AND, _AND, _MEMBER),
    "IN": ("member", _MEMBER, _SUM, _SUM),
    "SYMBOL": ("relation", _CHAIN, _CHAIN, _SUM),
    "SIGN": ("operation", _SUM, _SUM, _PRODUCT),
    "TIMES": ("operation", _PRODUCT, _PRODUCT, _OPERAND),
}
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div"}
_ADVICE = {
    "==": "write `=` for equality, not `==`",
    "!=": "write `a != b` or `n! = b`, with a space to tell which",
    '"': "words in quotes stand alone, with no formula or other text beside them",
    "{": "braces do not group here: use ( )",
    "\\": "LaTeX cannot be mixed with plain text here",
}


@cache
def _lexer(is_ascii: bool) -> re.Pattern[str]:
    tokens = "|".join(f"(?P<{kind}>{pattern})" for kind, pattern in TOKENS.items())
    pattern = f"[\\s\u200b\u2060\ufeff]*+(?:{tokens}|(?P<END>\\Z)|(?P<STRAY>.))"
    # Sets of wide characters are slow to compile, so for a text that has none, one narrow character stands for them.
    return re.compile("".join(each if each.isascii() else "\x80" for each in pattern) if is_ascii else pattern)


def as_typed(signs: str) -> str:
    return signs.translate(_PASTED)


@lru_cache  # A line of a chain is read for two links.
def read_items(source: Source) -> tuple[Node, ...]:
    """The comma-separated entries of a text."""
    if len(source.text) > MAX_FORMULA_CHARACTERS:
        raise source.error(f"this formula is longer than {MAX_FORMULA_CHARACTERS:,} characters")
    parser = _TextParser(source)
    try:
        return parser.items("END")
    except RecursionError:
        raise source.error(TOO_DEEP, parser.offset) from None


def read_one(source: Source) -> Node:
    first, *rest = read_items(source)
    if rest:
        raise rest[0].error("expected one expression, not a list")
    return first


class _Position(NamedTuple):
    source: Source
    offset: int

    def error(self, message: str) -> InputError:
        return self.source.error(message, self.offset)


class _TextParser:
    """`kind`, `text` and `offset` are those of the next token. `unclosed` are the brackets that are open there."""

    def __init__(self, source: Source):
        self.source, self.tokens = source, _lexer(source.text.isascii()).finditer(source.text)
        self.kind, self.text, self.offset = "", "", 0
        self.unclosed: list[_Position] = []
        self.take()

    def take(self) -> str:
        taken, found = self.text, next(self.tokens)
        self.kind = kind = found.lastgroup or ""
        self.text, self.offset = found[kind], found.start(kind)
        if kind == "STRAY":
            advice = _ADVICE.get(self.source.text[self.offset : self.offset + 2]) or _ADVICE.get(self.text)
            raise self.source.error(advice or f"unexpected character {self.text!r}", self.offset)
        return taken

    def items(self, end: str) -> tuple[Node, ...]:
        """A `for all` covers all the entries before it, and those after it are its declarations."""
        items = [self.item()]
        while self.kind in ("COMMA", "FOR_ALL"):
            separator, item, at = self.take(), self.item(), items[0].at
            if separator != ",":
                items = [Node("for all", at, "", (Node("connective", at, "and", tuple(items)), item))]
            elif items[0].form == "for all":
                items = [items[0]._replace(parts=(*items[0].parts, item))]
            else:
                items.append(item)
        self.expect(end)
        return tuple(items)

    def item(self) -> Node:
        at = _Position(self.source, self.offset)
        if self.kind == "SORT":
            return Node("sort before", at, self.take(), (self.item(),))
        if self.kind == "KIND":
            return Node("kind before", at, self.take(), (self.phrase(_RUN),))
        phrase = self.phrase(_RUN)
        return Node("kind after", at, self.take(), (phrase,)) if self.kind == "KIND" else phrase

    def phrase(self, at_least: int) -> Node:
        left, holds = self.operand(), _OPERAND
        while self.kind in _INFIX:
            form, level, left_level, right_level = _INFIX[self.kind]
            if level < at_least or holds < left_level:
                break
            sign, right = as_typed(self.take()), self.phrase(right_level)
            earlier = left.parts if left.matches("connective", sign) else (left,)
            left, holds = Node(form, left.at, _OPERATORS.get(sign, sign), (*earlier, right)), level
        return left

    def operand(self, is_atom: bool = False) -> Node:
        """With any sign before it and any factorial and power after it, unless it `is_atom`, as under a root."""
        kind, at = self.kind, _Position(self.source, self.offset)
        if kind == "SIGN" and not is_atom:
            sign, signed = self.take(), self.operand()
            return Node("group", at, "()", (signed,)) if sign == "+" else operation("neg", at, signed)
        if kind == "ROOT" and not is_atom:
            self.take()
            return operation("sqrt", at, self.operand(is_atom=True))
        if kind == "NUMBER":
            node = Node("number", at, as_typed(self.take()))
        elif kind in ("NAME", "AND", "OR"):  # Where a term begins, `and` and `or` are names.
            node = Node("name", at, clean_name(self.take()))
            if self.kind == "OPEN":
                first = self.group()
                node = call(node, [first, self.group()] if self.kind == "OPEN" else [first])
        elif kind == "OPEN":
            node = self.group()
        elif kind == "BAR":
            self.take()
            node = operation("abs", at, self.phrase(_SUM))
            self.expect("BAR")
            self.take()
        else:
            raise self.unexpected()
        return node if is_atom else self.raised(node)

    def raised(self, node: Node) -> Node:
        if self.kind == "BANG":
            self.take()
            node = operation("factorial", node.at, node)
        if self.kind == "POWER":
            self.take()
            return operation("pow", node.at, node, self.operand())
        if self.kind == "SUPERSCRIPT":
            size = Node("number", _Position(self.source, self.offset), self.text.translate(_DIGITS))
            return operation("pow", node.at, node, operation("neg", node.at, size) if "⁻" in self.take() else size)
        return node

    def group(self) -> Node:
        self.unclosed.append(_Position(self.source, self.offset))
        opening, entries = self.take(), self.items("CLOSE")
        return Node("group", self.unclosed.pop(), opening + self.take(), entries)

    def expect(self, kind: str) -> None:
        """What must follow an operand here, if no operator does."""
        if self.kind in ("NAME", "NUMBER", "OPEN", "ROOT"):
            advice = "write products with `*`, as in 2*x"
            raise self.source.error(f"an operator is missing before `{self.text}`: {advice}", self.offset)
        if self.kind != kind:
            raise self.unexpected()

    def unexpected(self) -> InputError:
        source, before = self.source, self.source.text[: self.offset].rstrip()
        if self.kind == "END" and self.unclosed:
            return self.unclosed[-1].error("this bracket is never closed")
        if self.kind == "END":
            return source.error("the formula ends too early" if before else "a formula is missing", len(before))
        if self.kind == "BANG" and before.endswith("!"):
            return source.error("`!!` is ambiguous: write (n!)!, or the double factorial as a product", self.offset)
        return source.error(f"unexpected `{self.text}`", self.offset)
