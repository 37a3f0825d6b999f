"""Reads the definitions that can be followed."""

from __future__ import annotations

import re

from verify.language.latex_reader.tex.macros import ANY, Macro, Macros, doubt
from verify.language.latex_reader.tex.stream import Stream
from verify.language.latex_reader.tex.tokens import Token, spell
from verify.language.latex_reader.vocabulary import STANDARD
from verify.language.names import commands

_LIKE_NEWCOMMAND = commands("newcommand renewcommand providecommand DeclareRobustCommand newrobustcmd renewrobustcmd")
_BY_NAME = commands("csdef csgdef @namedef newenvironment renewenvironment")
_LIKE_DEF = commands("def gdef edef xdef csdef csgdef @namedef")
_WITH_SIGNATURE = commands("NewDocumentCommand RenewDocumentCommand DeclareDocumentCommand ProvideDocumentCommand")
_LIKE_LET = commands("let NewCommandCopy RenewCommandCopy DeclareCommandCopy LetLtxMacro")
_ROBUST = _WITH_SIGNATURE | commands("DeclareRobustCommand DeclareMathOperator DeclarePairedDelimiter")
_OF_CHARACTERS = commands("newunicodechar DeclareUnicodeCharacter")
DEFINERS = _LIKE_NEWCOMMAND | _LIKE_DEF | _BY_NAME | _LIKE_LET | _ROBUST | _OF_CHARACTERS | {r"\newif"}
# LaTeX has these, so `\providecommand` leaves them as they are.
_TAKEN = STANDARD | commands("a b c d H i j k l L o O P r S t u v AA Re Im Pr arg deg det dim gcd ker lg sp sb")
_NO_MEANING = commands("relax undefined @undefined")


def define(definer: Token, stream: Stream, macros: Macros, everywhere: bool) -> tuple[Token, Macro]:
    """Carry out the definition that starts here. Returns the name and, if that was not known, its meaning."""
    kind, everywhere = definer.text, everywhere or definer.text.endswith(("gdef", "xdef"))
    stream.accept("*" if kind not in _LIKE_DEF else "")
    target = [stream.need(definer)] if kind == r"\let" else stream.argument(definer)
    if kind in _BY_NAME or spell(target) == r"\csname":
        letters = target if kind in _BY_NAME else stream.until(r"\endcsname", definer)
        target = [definer.spelt("\\" + macros.name(letters))]
    elif kind == r"\DeclareUnicodeCharacter" and re.fullmatch("[0-9A-Fa-f]{2,5}", code := spell(target)):
        target = [definer.spelt(chr(int(code, 16)))]
    if re.fullmatch("[A-Za-z]+", name := spell(target) or "~") and kind not in (r"\let", *_LIKE_DEF):
        macros.set("\\" + name, doubt(definer), everywhere)
    use = definer.spelt(name)
    macro, known = _meaning(name, definer, stream, macros)._replace(origin=definer), macros.get(use)
    is_free = not known or spell(known.body) in _NO_MEANING or (known.doubt and not known.body)
    if kind.lower().startswith(r"\provide"):
        if name in _TAKEN or not is_free or (known and known.doubt):
            return use, Macro()
        macro = doubt(macros.unread, macro.body) if macros.unread else macro
    if kind == r"\newcommand" and known and not is_free and spell(known.body) != spell(macro.body):
        macro = macro._replace(doubt=f"is defined a second time by \\newcommand on {definer.place}")
    if known and definer.file in macros.cut_short and spell(known.body) != spell(macro.body):
        macro = doubt(macros.cut_short[definer.file], macro.body)
    macro = doubt(definer) if ANY in name else macro
    # A robust macro keeps its text in an inner one, which its copies share.
    if kind in _ROBUST or (known and None not in (known.default, macro.default)):
        for copy in macros.copies.get(name, ()):
            macros.set(copy, doubt(definer), everywhere)
    # Any other character is a macro only while it is active, and then it is in doubt.
    if (name[0] in "\\~" or kind in _OF_CHARACTERS) and not (ANY in name and kind.startswith(r"\new")):
        macros.set(name, macro, everywhere)
    for value in ("true", "false") if kind == r"\newif" else ():
        macros.set(f"\\{name[3:]}{value}", Macro(tuple(map(definer.spelt, (r"\let", name, rf"\if{value}")))))
    return use, Macro() if known else macro


def _meaning(name: str, definer: Token, stream: Stream, macros: Macros) -> Macro:
    kind = definer.text
    if kind == r"\newif":
        return Macro((definer.spelt(r"\iffalse")._replace(final=True),))
    if kind in _LIKE_LET:
        stream.accept("=")
        other = stream.need(definer) if kind == r"\let" else next(iter(stream.argument(definer)), definer)
        macros.copies[name] = macros.copies.setdefault(other.text, []) if kind == r"\let" else []
        macros.copies[name].append(name)
        return macros.get(other) or Macro((other._replace(final=True),))
    if kind in _LIKE_DEF:
        parameters = []
        while (token := stream.need(definer)).text != "{":
            parameters.append(token)
        body, count = tuple(stream.until("}", token)), len(parameters) // 2
        if re.fullmatch(r"#1\s*\\(?!par|relax)([A-Za-z]+|\])", spell(parameters)) and kind == r"\def":
            return Macro(body, 1, closing=parameters[-1].text)
        plain = spell(parameters) == "".join(f"#{index + 1}" for index in range(count))
        # \edef fixes the meaning of the macros in its body at once, which is not imitated.
        early = kind in (r"\edef", r"\xdef") and any(
            macros.get(each) or (each.text[1:] and each.text not in STANDARD) for each in body
        )
        return Macro(body, count) if plain and not early else doubt(definer, body)
    if kind in _WITH_SIGNATURE:
        signature, body = stream.word(definer).replace(" ", ""), _body(definer, stream)
        return doubt(definer, body) if signature.strip("m") else Macro(body, len(signature))
    if kind in _OF_CHARACTERS:
        return Macro(tuple(token._replace(final=token.text == name) for token in _body(definer, stream)))
    if kind == r"\DeclareMathOperator":
        return Macro((*map(definer.spelt, (r"\operatorname", "{")), *_body(definer, stream), definer.spelt("}")))
    if kind == r"\DeclarePairedDelimiter":
        left, right = _body(definer, stream), _body(definer, stream)
        body = (definer.spelt(r"\left"), *left, *map(definer.spelt, ("#", "1", r"\right")), *right)
        return Macro(body, 1, paired=True)
    digit, default, body = spell(stream.optional() or ()) or "0", stream.optional(), _body(definer, stream)
    if kind.endswith("environment"):
        macros.set(rf"\end{name[1:]}".replace(ANY, "@"), Macro(_body(definer, stream), origin=definer))
    if not re.fullmatch("[0-9]", digit):
        return doubt(definer, body)
    return Macro(body, int(digit), None if default is None else tuple(default))


def _body(definer: Token, stream: Stream) -> tuple[Token, ...]:
    return tuple(stream.argument(definer))
