"""From a formula's tokens to atoms. What `check` would ask the author to rewrite is rewritten here, or made opaque."""

from __future__ import annotations

import re
from collections.abc import Mapping, Set
from typing import NamedTuple

from verify.errors import InputError
from verify.language.latex_reader.layout.atoms import Atom, Atoms
from verify.language.latex_reader.layout.cleaning import CLOSES, OPENS, TEXT, clean
from verify.language.latex_reader.layout.grouping import build_atoms
from verify.language.latex_reader.tex.expansion import DOUBTED
from verify.language.latex_reader.tex.passages import PrintedFormula
from verify.language.latex_reader.tex.stream import Stream
from verify.language.latex_reader.tex.tokens import Token, spell
from verify.language.latex_reader.vocabulary import (
    ACCENTS,
    BREAK,
    CONNECTIVES,
    OTHER_RELATIONS,
    RELATIONS,
    SILENT,
    SIZES,
    STANDARD,
    SYNONYMS,
    WIDE,
    WORD,
)
from verify.language.names import commands
from verify.language.syntax import Source
from verify.run.limits import describe_error

# What stands in this font is one opaque piece, which may be a matrix.
SEALED = r"\mathtt"
UNPAIRED, _MOST_UNPAIRED = r"\square", 8
SIGNS_OF_LINKS = frozenset((*RELATIONS, *OTHER_RELATIONS))
_DEFINING = commands("coloneqq eqqcolon coloneq triangleq doteq") | {"≔"}
_BEFORE_BRACES = (
    STANDARD | SIGNS_OF_LINKS | CONNECTIVES | commands("sup inf Pr in langle rangle to mid quad circ { } |")
)
_OVER = commands("overset stackrel underset")
# Above a sign, this is a reason for it. Anything else may change its meaning.
_REASON = re.compile(r"(?is)(?!.*(\?|law|dist|event|asymp|prob))(.*(\(|ref|[a-z]{5}))")
_ANGLES = {"<": r"\langle", ">": r"\rangle"}
_DROPPED = commands("leanok nonumber hline centering noindent em boldmath mathpunct middle")
_WITH_ARGUMENT = commands("cite citep citet footnote index marginpar")
_OPENING, _CLOSING = ("{", "(", "[", r"\{", r"\begin{cases}"), ("}", ")", "]", r"\}", r"\end{cases}")


class Mended(NamedTuple):
    """The signs at the places in `defining` define a side, and those in `qualified` have something written above.

    A formula with a `fault` has no atoms.
    """

    atoms: Atoms = ()
    labels: Mapping[int, str] = {}
    defining: Set[tuple[int, int]] = frozenset()
    qualified: Set[tuple[int, int]] = frozenset()
    fault: str = ""

    def is_defining(self, sign: Atom) -> bool:
        return place(sign.token) in self.defining

    def is_qualified(self, sign: Atom) -> bool:
        return place(sign.token) in self.qualified


def place(token: Token) -> tuple[int, int]:
    return token.line, token.column


def fault_of(error: Exception) -> str:
    """No formula may stop the rest, even by a fault of ours."""
    return error.message if isinstance(error, InputError) else describe_error(error)


def mend(formula: PrintedFormula) -> Mended:
    if formula.fault:
        return Mended(fault=formula.fault)
    defining: set[tuple[int, int]] = set()
    qualified: set[tuple[int, int]] = set()
    try:
        cleaned = clean(_before_cleaning(formula.tokens, defining, qualified))
        return Mended(_grouped(_after_cleaning(cleaned.tokens)), cleaned.labels, defining, qualified)
    except Exception as error:
        return Mended(fault=fault_of(error))


def _grouped(tokens: list[Token]) -> Atoms:
    """A bar with no partner means "given". Any other such bracket spoils only the side that it stands in."""
    for _ in range(_MOST_UNPAIRED):
        try:
            return build_atoms(tokens, [])
        except InputError as error:
            found = re.fullmatch(r"this `([^{}]|\\.+)` (closes nothing|is never closed)", error.message)
            places = [at for at, each in enumerate(tokens) if found and place(each) == (error.line, error.column)]
            if not found or not (places := [at for at in places if tokens[at].text.endswith(found[1])]):
                raise
            tokens[places[0]] = tokens[places[0]].spelt(r"\mid" if found[1] == "|" else UNPAIRED)
    return build_atoms(tokens, [])


def outer_signs(tokens: list[Token]) -> list[Token]:
    """The relations of a formula that cannot be mended."""
    depth, signs = 0, []
    for token in tokens:
        text = SYNONYMS.get(token.text, token.text)
        depth = max(0, depth + (text in _OPENING) - (text in _CLOSING)) if text != BREAK else 0
        signs += [token] * (text in SIGNS_OF_LINKS and not depth)
    return signs


def _before_cleaning(
    tokens: list[Token], defining: set[tuple[int, int]], qualified: set[tuple[int, int]]
) -> list[Token]:
    stream, out = Stream(Source("")), list[Token]()
    stream.push(token for token in tokens if not token.is_comment)
    while token := stream.next():
        text, last = token.text, out[-1].text if out else ""
        if text in _DEFINING or (text, stream.peek()) in ((":", "="), ("=", ":")):
            defining.add(place(token))
            out.append(token.spelt("=") if text in _DEFINING else token)
        elif text in _OVER:
            above, base = stream.argument(token), [each for each in stream.argument(token) if each.text not in SILENT]
            if len(signs := outer_signs([each for each in base if each.text not in "{}"])) == 1 and len(base) < 4:
                is_defining = re.search(r"(?i)def|triangle|Delta", label := spell(above))
                if is_defining or not _REASON.match(label):
                    (defining if is_defining else qualified).add(place(signs[0]))
                out += signs
            else:
                stream.push(_sealed(token, [*above, token.spelt(";"), *base]))
        elif text in _ANGLES and (last in (r"\left", r"\right") or last.rstrip("lr") in SIZES):
            out.append(token.spelt(_ANGLES[text]))
        elif text == "|" and stream.peek() == "|" and not stream.waiting[-1].spaced and last not in (OPENS, CLOSES):
            out.append(stream.need(token).spelt(r"\|"))
        elif text == r"\textbf" and stream.peek() == "{" and [each.text for each in stream.waiting[-3:-2]] == ["}"]:
            out.append(token.spelt(r"\mathbf"))
        elif text == r"\not":
            out.append(stream.need(token).spelt(r"\ne"))
        elif text == "#":
            out += _quoted(token, stream)
        elif text in _WITH_ARGUMENT:
            stream.optional()
            stream.argument(token)
        elif text == r"\tag":
            stream.accept("*")
            opening, closing = map(token.spelt, (WIDE, r"\text", "{", "(")), map(token.spelt, ")}")
            stream.push([*opening, *stream.argument(token), *closing])
        elif text == r"\middle" and stream.peek() in ("|", r"\|", r"\vert", r"\Vert"):
            out.append(stream.need(token).spelt(r"\mid"))
        elif text not in _DROPPED:
            out.append(token.spelt(text[1:].partition(" ")[0]) if text[0] == DOUBTED and text[1:] else token)
            if text[0] == DOUBTED and text[1:] and out[-1].text in STANDARD:
                out[-1] = token.spelt(out[-1].text + "?")
    return out


def _quoted(opening: Token, stream: Stream) -> list[Token]:
    """TeX prints no `#`. Preprocessors put a pair of them around a name from a program."""
    ahead = "".join(token.text[0] for token in stream.waiting[:-30:-1])
    if not re.match(r"[A-Za-z][A-Za-z.]+#", ahead):
        return []
    return [opening.spelt(r"\text"), opening.spelt("{"), *stream.until("#", opening), opening.spelt("}")]


def _holds_font(ahead: list[Token]) -> bool:
    """Of two fonts, the inner one counts."""
    return len(ahead) > 1 and ahead[0].text == "{" and (ahead[1].text in (*ACCENTS, WORD) or TEXT in ahead[1].text)


def _sealed(at: Token, inside: list[Token]) -> list[Token]:
    return [at.spelt(SEALED), at.spelt("{"), *inside, at.spelt("}")]


def _after_cleaning(tokens: list[Token]) -> list[Token]:
    """An unknown environment is sealed, and so is an unknown command with its arguments."""
    stream, out = Stream(Source("")), list[Token]()
    stream.push(tokens)
    while token := stream.next():
        text = token.text
        if text.startswith(r"\begin{") and text != r"\begin{cases}":
            out += [*_sealed(token, [token.spelt("\\" + text[7:-1])])[:-1]]
        elif text.startswith(r"\end{") and text != r"\end{cases}":
            out.append(token.spelt("}"))
        elif text[0] == "\\" and text[1:].rstrip("?").isalpha() and text not in _BEFORE_BRACES and stream.peek() == "{":
            inside = [token]
            while stream.peek() == "{":
                inside += [token.spelt("("), *_after_cleaning(stream.argument(token)), token.spelt(")")]
            out += _sealed(token, inside)
        elif text == WORD and _holds_font(stream.waiting[:-3:-1]):
            stream.push(stream.argument(token))
        elif text in ("^", "_") and stream.peek() in (r"\,", WIDE):
            stream.next()
            stream.push([token])
        elif text == r"\," and stream.peek() in ("^", "_"):
            continue
        else:
            out.append(token)
    return out
