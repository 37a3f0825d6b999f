"""Takes the layout out of a formula's tokens, and gives each sign one spelling."""

from __future__ import annotations

import re
import unicodedata
from typing import NamedTuple

from verify.language.latex_reader.tex.stream import Stream
from verify.language.latex_reader.tex.tokens import Token, spell
from verify.language.latex_reader.vocabulary import BREAK, SILENT, SIZES, SYNONYMS, THIN_SPACES, WIDE
from verify.language.limits import MAX_NESTING, TOO_NESTED
from verify.language.syntax import Source

# A run of words is one token that starts with this.
TEXT = "\\text "
# A bar that is known to open or to close has one of these before it.
OPENS, CLOSES = r"\left", r"\right"

_LAYOUT = re.compile(r"\\(begin|end)\{(split|aligned|alignedat|gathered|multlined)\}")
_CASES = re.compile(r"\\(begin|end)\{d?cases\}")
_LENGTH = re.compile(r"[-+]?[0-9.]*\s*(pt|ex|em|mm|cm|in|mu|\\[a-z]+(skip|amount)|\\jot)")
_DELIMITER = re.compile(r"(\\left|\\right)?\\?\||[()\[\]]|\\[{}]|\\[lr](floor|ceil|angle)")
_BINOMIAL = re.compile(r"\s*(\\[dt]?binom|\{([^{}]|\{[^{}]*\})*\\choose)")
_SCRIPTS = {"<super>": "^", "<sub>": "_"}


class Cleaned(NamedTuple):
    """`labels` and `unnumbered` are by row. `remarks` says what was left out, beyond layout."""

    tokens: list[Token]
    labels: dict[int, str]
    unnumbered: set[int]
    remarks: list[str]


def clean(tokens: list[Token]) -> Cleaned:
    cleaner = _Cleaner(Cleaned([], {}, set(), []))
    cleaner.run([token for token in tokens if not token.is_comment], 0)
    return cleaner.result._replace(tokens=[token for token in cleaner.result.tokens if token.text])


def _script_of(text: str) -> str | None:
    return _SCRIPTS.get(unicodedata.decomposition(text).partition(" ")[0]) if len(text) == 1 else None


class _Cleaner:
    def __init__(self, result: Cleaned):
        self.result = result
        self._row = self._inside = self._spaces = 0
        self._lefts: list[tuple[int, str]] = []

    def run(self, tokens: list[Token], depth: int) -> None:
        if depth > MAX_NESTING and tokens:
            raise tokens[0].error(TOO_NESTED)
        stream = Stream(Source(""))
        stream.push(tokens)
        while token := stream.next():
            if not self._layout(token, stream):
                self._content(token, stream, depth)

    @property
    def _last(self) -> str:
        return self.result.tokens[-1].text if self.result.tokens else ""

    def _emit(self, token: Token, text: str) -> None:
        out = self.result.tokens
        # Two thin spaces in a row part two formulas as a \quad does.
        if self._spaces > 1:
            out.append(token.spelt(WIDE))
        elif self._spaces:
            out.append(token.spelt(r"\,"))
        self._spaces = 0
        is_dot = token.text in (r"\cdot", "·", "⋅")
        out.append(Token(text, token.file, token.line, token.column, token.spaced, row=self._row, is_dot=is_dot))

    def _layout(self, token: Token, stream: Stream) -> bool:
        text = SYNONYMS.get(token.text, token.text)
        if text in THIN_SPACES:
            self._spaces += 1
        elif text == r"\label":
            stream.optional()
            self.result.labels.setdefault(self._row, stream.word(token))
        elif text in (r"\nonumber", r"\notag"):
            self.result.unnumbered.add(self._row)
        elif text == r"\tag":
            stream.accept("*")
            if " " in (words := stream.word(token)):
                self.result.remarks.append(f"The tag “{words}” is not checked.")
        elif text in (r"\color", r"\textcolor", r"\vphantom", r"\vspace"):
            stream.accept("*")
            stream.optional()
            stream.argument(token)
        elif text in (r"\hspace", r"\phantom", r"\hphantom"):
            stream.accept("*")
            stream.argument(token)
            self._emit(token, WIDE)
        elif text in (r"\displaybreak", r"\allowdisplaybreaks", r"\MoveEqLeft", r"\smash"):
            stream.optional()
        elif text in (r"\shoveleft", r"\shoveright"):
            _skip_option(stream, _LENGTH)
        elif found := _LAYOUT.fullmatch(text):
            self._environment(token, found, stream)
        elif text == r"\!" and self._last == "(" and _BINOMIAL.match(stream.ahead()):
            self._emit(token, text)  # the double bracket of a multiset coefficient
        elif text == BREAK:
            self._break(token, stream)
        else:
            return text in SILENT
        return True

    def _environment(self, token: Token, found: re.Match[str], stream: Stream) -> None:
        if found[1] == "begin":
            _skip_option(stream, re.compile("[tbc]"))
            if found[2] == "alignedat":
                stream.argument(token)
            elif found[2] == "multlined":
                _skip_option(stream, _LENGTH)
        self._inside += 1 if found[1] == "begin" else -1
        self._emit(token, WIDE)

    def _break(self, token: Token, stream: Stream) -> None:
        if star := stream.accept("*"):
            stream.push([star] * star.spaced)
        _skip_option(stream, _LENGTH)
        self._emit(token, BREAK)
        self._row += not self._inside

    def _content(self, token: Token, stream: Stream, depth: int) -> None:
        text = SYNONYMS.get(token.text, token.text)
        if text in (r"\left", r"\right", r"\mleft", r"\mright"):
            self._paired(token, stream)
        elif text in SIZES or (text[:-1] in SIZES and text[-1] in "lrm"):
            side = "" if text in SIZES else text[-1]
            delimiter = stream.argument(token)
            if len(delimiter) != 1:
                raise token.error(f"`{text}` needs a bracket after it")
            if delimiter[0].text != ".":
                self._delimiter(delimiter[0]._replace(spaced=token.spaced), {"l": OPENS, "r": CLOSES}.get(side, ""))
        elif text in ("|", r"\|"):
            self._delimiter(token, "")
        elif text == r"\text":
            self._text(token, stream.argument(token), depth)
        elif text in (r"\resizebox", r"\scalebox"):
            stream.accept("*")
            width = stream.word(token)
            height = spell(stream.optional() or ()) if text == r"\scalebox" else stream.word(token)
            if width.startswith("-") or height.startswith("-"):
                self._emit(token, r"\reflectbox")  # a mirrored sign is another sign
            self._text(token, stream.argument(token), depth)
        elif text == r"\because":
            self._emit(token, TEXT + "because")
        elif text in (r"\intertext", r"\shortintertext"):
            self._emit(token, WIDE)
            self._emit(token, TEXT + stream.word(token))
            self._emit(token, BREAK)
        elif text in (r"\eqref", r"\ref", r"\cref", r"\Cref"):
            self._emit(token, f"{TEXT}({stream.word(token)})")
        elif found := _CASES.fullmatch(text):
            self._inside += 1 if found[1] == "begin" else -1
            self._emit(token, rf"\{found[1]}{{cases}}")
        elif script := _script_of(text):
            self._pasted_script(token, script, stream)
        elif (text, stream.peek()) in ((":", "="), ("=", ":"), ("<", "="), (">", "=")):
            stream.next()
            self._emit(token, {"<": r"\le", ">": r"\ge"}.get(text, "="))
        else:
            if token.text == r"\operatorname":
                stream.accept("*")
            self._inside += (text == "{") - (text == "}")
            self._emit(token, text)
            self._unbrace_delimiter()

    def _unbrace_delimiter(self) -> None:
        r"""`{\rVert}` only changes the spacing, and still closes what was opened outside the braces."""
        out = self.result.tokens
        before, opening, inside, closing = ("", "", "", *[token.text for token in out[-4:]])[-4:]
        if (opening, closing) == ("{", "}") and _DELIMITER.fullmatch(inside) and before not in ("^", "_"):
            out[-3], out[-1] = out[-3].spelt(""), out[-1].spelt("")

    def _delimiter(self, token: Token, side: str) -> None:
        text = SYNONYMS.get(token.text, token.text)
        if text in ("|", r"\|"):
            text = (side or {r"\l": OPENS, r"\r": CLOSES}.get(token.text[:2], "")) + text
        self._emit(token, text)

    def _paired(self, token: Token, stream: Stream) -> None:
        r"""An invisible bracket only lets a line break, except in `\left. ... \right|`."""
        out, delimiter = self.result.tokens, stream.need(token)._replace(spaced=token.spaced)
        side = OPENS if token.text.endswith("left") else CLOSES
        if side == CLOSES and not self._lefts:
            raise token.error("this `\\right` has no `\\left`")
        if delimiter.text == ".":
            self._emit(token, "")
        else:
            self._delimiter(delimiter, side)
        if side == OPENS:
            self._lefts.append((len(out) - 1, delimiter.text))
            return
        start, opening = self._lefts.pop()
        if opening == "." and out[-1].text == CLOSES + "|" and stream.peek() in ("_", "^"):
            out[start] = out[start].spelt(OPENS + ".")

    def _text(self, owner: Token, inside: list[Token], depth: int) -> None:
        """Words stay together. Formulas among them join the formula around."""
        parts: list[list[Token]] = [[]]
        for token in inside:
            if token.text in ("$", r"\(", r"\)"):
                parts.append([])
            else:
                parts[-1].append(token)
        if len(parts) > 1 and self._last in ("^", "_"):
            self._emit(owner, "{")
            self._text(owner, inside, depth)
            self._emit(owner, "}")
            return
        for index, part in enumerate(parts):
            if index % 2:
                self.run(part, depth + 1)
            elif words := " ".join(re.sub(r"~|\\[ ,;:!]|\\q?quad|\{\}", " ", spell(part)).split()):
                self._emit(owner, words if words in (",", ".", ";") else TEXT + words.replace(r"\_", "_"))
            elif part:
                self._spaces += 1

    def _pasted_script(self, first: Token, script: str, stream: Stream) -> None:
        run = [first]
        while _script_of(stream.peek()) == script:
            run.append(stream.need(first))
        letters = [token.spelt(unicodedata.normalize("NFKC", token.text)) for token in run]
        stream.push([first.spelt(script), first.spelt("{"), *letters, first.spelt("}")])


def _skip_option(stream: Stream, pattern: re.Pattern[str]) -> None:
    """A bracket that holds anything else belongs to the formula."""
    if stream.peek() == "[":
        ahead = stream.waiting[:-25:-1]
        end = next((index for index, token in enumerate(ahead) if token.text == "]"), 0)
        if pattern.fullmatch(spell(ahead[1:end])):
            stream.optional()
