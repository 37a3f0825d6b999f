"""Expands the macros in one formula, down to the commands that the reader knows."""

from __future__ import annotations

from collections.abc import Callable

from verify.language.latex_reader.tex.comments import read_mark
from verify.language.latex_reader.tex.definitions import DEFINERS
from verify.language.latex_reader.tex.files import Files
from verify.language.latex_reader.tex.macros import Macro, Macros
from verify.language.latex_reader.tex.stream import Stream
from verify.language.latex_reader.tex.tokens import Token
from verify.language.latex_reader.vocabulary import ARGUMENTS, SYNONYMS
from verify.language.limits import MAX_DISPLAY_TOKENS
from verify.language.names import commands
from verify.language.syntax import Source

# Carries a doubtful macro's name to the reader, which refuses it unless the author has bound it.
DOUBTED = "?"
# The argument of each is no part of the formula.
_HIDE_ARGUMENT = commands("label tag color textcolor phantom hphantom vphantom hspace vspace")


def with_name(token: Token, stream: Stream) -> Token:
    r"""`\begin` and `\end` as one token with their environment's name."""
    is_named = token.text in (r"\begin", r"\end") and stream.peek() == "{"
    return token.spelt(f"{token.text}{{{stream.word(token)}}}") if is_named else token


def expand_until(
    closing: str | None,
    opening: Token,
    stream: Stream,
    macros: Macros,
    files: Files | None,
    is_symbol: Callable[[Macro], bool] | None = None,
) -> list[Token]:
    """The formula that runs to `closing`, or with None to the end of the text. Its comments stay in.

    So does a macro that `is_symbol`.
    """
    tokens: list[Token] = []
    depth = 0
    while token := stream.next():
        token = with_name(token, stream)
        is_nested = token.text == "$" and depth > 0
        if not is_nested and (token.text == closing or ((closing, token.text) == ("$$", "$") and stream.accept("$"))):
            return tokens
        if token.is_comment and read_mark(token):
            raise token.error("a mark goes above its display; for one relation, write `% verify: [2] ...` there")
        if (macro := macros.get(token)) and not (is_symbol and is_symbol(macro)):
            if not macro.doubt:
                macros.expand(token, macro, stream)
                continue
            token = token.spelt(f"{DOUBTED}{token.text} {macro.doubt}")
        if token.text in DEFINERS:
            raise token.error("a macro cannot be defined inside a marked display; define it before the mark")
        if token.text == r"\input" and files:
            stream.enter(files.need(macros.name(stream.argument(token)), token), token)
            continue
        if token.text == r"\ensuremath" and _awaits_one_token(tokens):
            # In a formula it drops its braces, so `2^\ensuremath{n+1}` raises only the n.
            stream.push(stream.argument(token))
            continue
        if token.text == r"\end{document}":
            break
        depth += (token.text == "{") - (token.text == "}")
        tokens.append(token)
        if len(tokens) > MAX_DISPLAY_TOKENS:
            raise opening.error(f"this formula has more than {MAX_DISPLAY_TOKENS:,} tokens")
        _brace_arguments(token, stream, macros)
    if closing is not None:
        raise opening.error(f"this display is never closed by `{closing}`")
    return tokens


def _awaits_one_token(tokens: list[Token]) -> bool:
    last = next((token.text for token in reversed(tokens) if not token.is_comment), "")
    return last in ("^", "_", r"\sqrt")


def _brace_arguments(command: Token, stream: Stream, macros: Macros) -> None:
    r"""`\frac\a\b` takes each macro whole, before it is expanded. A plain `\sqrt` does not."""
    name = SYNONYMS.get(command.text, command.text)
    tokens: list[Token] = []
    if name in _HIDE_ARGUMENT:
        tokens += filter(None, [stream.accept("*")])
    elif name not in ARGUMENTS or (name == r"\sqrt" and stream.peek() != "[") or stream.peek() == "*":
        return
    if opening := stream.accept("["):
        tokens += [opening, *stream.until("]", opening), opening.spelt("]")]
    for _ in range(ARGUMENTS.get(name, 1)):
        if stream.peek() in ("", "}"):
            break
        first = stream.need(command)
        if first.text == "{":
            tokens += [first, *stream.until("}", first), first.spelt("}")]
        else:
            tokens += [first.spelt("{"), first, first.spelt("}")] if macros.get(first) else [first]
    # Each level of nesting reads its arguments again, so this is charged like an expansion.
    macros.spent += len(tokens) // 8
    macros.charge(0, command, stream)
    stream.push(tokens)


def expand_text(source: Source, macros: Macros) -> list[Token]:
    """A formula that stands by itself, in a mark or on the command line."""
    return expand_until(None, Token("$", source.file, source.line, source.column), Stream(source), macros, None)
