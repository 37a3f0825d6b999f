"""Builds atoms from cleaned tokens: pairs brackets and bars, and gives commands their arguments and scripts."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from verify.language.latex_reader.layout.atoms import (
    CASES,
    EVALUATED,
    Atom,
    Atoms,
    brief,
    is_numeral,
    is_relation,
    prose,
    show,
    without_gaps,
)
from verify.language.latex_reader.layout.cleaning import CLOSES, OPENS, TEXT
from verify.language.latex_reader.tex.tokens import Token
from verify.language.latex_reader.vocabulary import (
    ARGUMENTS,
    DIGITS,
    GAPS,
    GROUP,
    LATTICE,
    PUNCTUATION,
    SIGNS,
    TIMES,
    WORD,
)
from verify.language.limits import MAX_NESTING, TOO_NESTED

_BARS = ("|", r"\|")
_CLOSERS = {
    **dict.fromkeys("([", (")", "]")),
    **{OPENS + bar: (CLOSES + bar,) for bar in _BARS},
    **{bar: (bar,) for bar in _BARS},
    OPENS + ".": (CLOSES + "|",),
    r"\{": (r"\}",),
    r"\lfloor": (r"\rfloor",),
    r"\lceil": (r"\rceil",),
    r"\langle": (r"\rangle",),
}
_CLOSING = {closer for closers in _CLOSERS.values() for closer in closers} - {*_BARS}
_FONTS = {r"\rm": WORD, r"\it": r"\mathit", r"\bf": r"\mathbf", r"\cal": r"\mathcal", r"\sf": r"\mathsf"}
_FRACTIONS = {r"\over": r"\frac", r"\choose": r"\binom"}
_NEEDS_BRACES = "`\\over` and `\\choose` need braces around them, as in `{n \\choose k}`"
_ENDS = ("}", r"\end{cases}")


@dataclass
class _Open:
    """A bracket that is not closed yet, and the atoms after it."""

    bracket: Atom | None
    atoms: list[Atom] = field(default_factory=list)

    @property
    def text(self) -> str:
        return self.bracket.text if self.bracket else ""


def build_atoms(tokens: list[Token], remarks: list[str]) -> Atoms:
    """Gaps stay in at the outermost level, where they may part two relations."""
    return _AtomBuilder(tokens, remarks).sequence(None, "")


class _AtomBuilder:
    def __init__(self, tokens: list[Token], remarks: list[str]):
        self._tokens, self._remarks, self._depth = tokens[::-1], remarks, 0

    def _peek(self) -> str:
        return self._tokens[-1].text if self._tokens else ""

    def _deeper(self, at: Token | None, levels: int = 1) -> None:
        self._depth += levels
        if self._depth > MAX_NESTING and at:
            raise at.error(TOO_NESTED)

    def sequence(self, opening: Token | None, end: str) -> Atoms:
        self._deeper(opening)
        stack, parted = [_Open(None)], False
        while (text := self._peek()) and not (text in _ENDS or (text == end and stack[-1].text not in ("(", "["))):
            token = self._tokens.pop()
            if text != r"\,":
                self._add(Atom(text, token, spaced=token.spaced, parted=parted), stack)
            parted = text == r"\,"
        self._release_bars(stack)
        if bracket := stack[-1].bracket:
            raise bracket.error(f"this `{bracket.text.removeprefix(OPENS)}` is never closed")
        if text != end:
            raise opening.error(f"this `{opening.text}` is never closed") if opening else self._stray(self._tokens[-1])
        del self._tokens[-1:]
        self._deeper(None, -1)
        return _with_fraction(_checked_bars(stack[0].atoms))

    @staticmethod
    def _stray(token: Token) -> Exception:
        return token.error(f"this `{token.text.removeprefix(CLOSES)}` closes nothing")

    def _add(self, atom: Atom, stack: list[_Open]) -> None:
        text, atoms = atom.text, stack[-1].atoms
        after_operand = bool(atoms) and atoms[-1].ends_operand
        if text in ("^", "_", "'"):
            self._script(atom, atoms)
        elif text in _BARS and stack[-1].text == text and after_operand:
            self._close(atom, stack)
        elif text in ("|", CLOSES + "|") and self._peek() in ("_", "^") and stack[-1].text[-1:] not in ("|", "."):
            atoms.append(atom._replace(text="|"))
        elif text in _CLOSERS:
            self._deeper(atom.token)
            stack.append(_Open(atom))
        elif text in _CLOSING:
            if not (text == CLOSES + stack[-1].text and atoms):
                self._release_bars(stack)
                if text not in _CLOSERS.get(stack[-1].text, ()):
                    raise self._stray(atom.token)
            self._close(atom, stack)
        elif text in _FONTS:
            inside = self.sequence(atom.token, "}")
            self._tokens.append(atom.token.spelt("}"))
            atoms.append(_named(atom._replace(text=_FONTS[text], parts=(inside,))))
        else:
            self._append(self._nucleus(atom), atoms)

    def _close(self, closer: Atom, stack: list[_Open]) -> None:
        inner = stack.pop()
        assert inner.bracket is not None
        self._deeper(None, -1)
        closing, body = closer.text.removeprefix(CLOSES), without_gaps(_checked_bars(inner.atoms))
        if any(atom.text in _FRACTIONS for atom in inner.atoms):
            raise inner.bracket.error(_NEEDS_BRACES)
        text = EVALUATED if inner.text == OPENS + "." else inner.text.removeprefix(OPENS) + closing
        stack[-1].atoms.append(inner.bracket._replace(text=text, parts=(body,), closing=closing))

    def _release_bars(self, stack: list[_Open]) -> None:
        r"""A bar with no partner is a symbol, as in `\Pr[A|B]`, which the author may have bound."""
        while stack[-1].text in _BARS and (bar := stack[-1].bracket):
            inner = stack.pop()
            self._deeper(None, -1)
            stack[-1].atoms += [bar, *inner.atoms]

    def _append(self, atom: Atom, atoms: list[Atom]) -> None:
        """Braces do not print. They are kept only where a reader of the source might take them for brackets."""
        if atom.text != GROUP:
            atoms.append(atom)
            return
        body, scripted = atom.body, self._peek() in ("^", "_", "'")
        if scripted:
            simple = len(body) == 1 and body[0].sup is None
            kept = not (simple or is_numeral(body))
        else:
            has_operator = any(each.text in (*SIGNS, *LATTICE, TIMES, "/") for each in body)
            has_operator = has_operator or (self._peek() == "!" and any(each.text not in DIGITS for each in body))
            kept = len(body) > 1 and has_operator and not any(map(is_relation, body))
        if kept:
            atoms.append(atom._replace(parts=(without_gaps(body),)))
        elif len(body) == 1 and body[0].text == "," and atoms and atoms[-1].text in DIGITS and self._peek() in DIGITS:
            self._tokens.append(atom.token.spelt(r"\,"))
        elif body:
            atoms += [body[0]._replace(spaced=atom.spaced or body[0].text in DIGITS, parted=atom.parted), *body[1:]]
            if self._peek() in DIGITS:
                self._tokens[-1] = self._tokens[-1]._replace(spaced=True)

    def _nucleus(self, atom: Atom) -> Atom:
        text, token = atom.text, atom.token
        if text == "{":
            return atom._replace(text=GROUP, parts=(self.sequence(token, "}"),), closing="}")
        if text == r"\begin{cases}":
            return atom._replace(text=CASES, parts=(self.sequence(token, r"\end{cases}"),))
        if text.startswith(TEXT):
            return atom._replace(text=WORD, word=text.removeprefix(TEXT))
        if text not in ARGUMENTS:
            return atom
        index = [self.sequence(self._tokens.pop(), "]")] if text == r"\sqrt" and self._peek() == "[" else []
        arguments = [self._argument(atom) for _ in range(ARGUMENTS[text])]
        atom = atom._replace(parts=(*[part for part, _ in arguments], *index), bare=arguments[-1][1])
        if text == r"\overset":
            return self._annotated(atom)
        if text in (r"\underbrace", r"\overbrace"):
            if self._peek() == ("_" if text == r"\underbrace" else "^"):
                self._tokens.pop()
                self._remarks.append(f"The brace's label “{prose(self._argument(atom)[0])}” is not checked.")
            return atom._replace(text=GROUP, closing="}")
        return _named(atom)

    def _annotated(self, atom: Atom) -> Atom:
        """A relation may carry its reason above it. Any other sign there may change its meaning."""
        label, base = atom.parts
        is_reason = len(label) == 1 and (label[0].text == "()" or len(label[0].word) > 1)
        if not (is_reason and len(base) == 1 and is_relation(base[0])):
            return atom
        self._remarks.append(f"The remark “{prose(label)}” is not checked.")
        return base[0]

    def _argument(self, owner: Atom) -> tuple[Atoms, bool]:
        """One argument, and whether it is a digit without braces."""
        text = self._peek()
        if not text or text in (*_ENDS, *_CLOSERS, *_CLOSING, *GAPS, "^", "_", r"\,"):
            raise owner.error(f"`{owner.text}` needs an argument in braces")
        token = self._tokens.pop()
        if text == "{":
            inside = self.sequence(token, "}")
            return inside if owner.text == r"\substack" else without_gaps(inside), False
        self._deeper(token)
        atom = self._nucleus(Atom(text, token))
        self._deeper(None, -1)
        return (atom,), text in DIGITS or atom.bare

    def _script(self, sign: Atom, atoms: list[Atom]) -> None:
        if not atoms or atoms[-1].text in GAPS:
            raise sign.error(f"`{sign.text}` has nothing before it")
        base = atoms[-1]
        if sign.text == "'":
            atoms.append(sign)
            return
        if (base.sup if sign.text == "^" else base.sub) is not None:
            raise sign.error(f"`{sign.text}` stands twice on `{show([base])}`; add braces or brackets")
        script, bare = self._argument(sign)
        ahead = "".join(" " * token.spaced + token.text for token in self._tokens[:-3:-1])
        if bare and script[0].text in DIGITS and (more := re.match(r"\.?[0-9]", ahead)):
            start, digit = show([base]) + sign.text, script[0].text
            readings = f"{start}{{{digit}{more[0]}}}", rf"{start}{{{digit}}}\cdot {more[0]}"
            raise sign.ambiguous(start + digit + more[0], *readings)
        atoms[-1] = base._replace(sup=script, bare=bare) if sign.text == "^" else base._replace(sub=script, bare=bare)


def _named(atom: Atom) -> Atom:
    r"""`\mathrm{He}` is one word, not two letters."""
    if atom.text in (WORD, r"\mathit") and atom.body:
        plain = [each.text.replace(r"\_", "_") for each in atom.body if not each.scripted and not each.parts]
        if len(plain) == len(atom.body) and all(len(text) == 1 and (text.isalnum() or text == "_") for text in plain):
            word = "".join(" " * each.parted + text for each, text in zip(atom.body, plain))
            return atom._replace(parts=(), word=word.strip())
    return atom


def _with_fraction(atoms: list[Atom]) -> Atoms:
    found = [index for index, atom in enumerate(atoms) if atom.text in _FRACTIONS]
    if not found:
        return tuple(atoms)
    sign = atoms[found[0]]
    if len(found) > 1:
        raise atoms[found[1]].error(_NEEDS_BRACES)
    halves = without_gaps(atoms[: found[0]]), without_gaps(atoms[found[0] + 1 :])
    return (sign._replace(text=_FRACTIONS[sign.text], parts=halves),)


def _checked_bars(atoms: list[Atom]) -> list[Atom]:
    """Plain bars are paired from the left. Refuse where they could as well be nested."""
    earlier = None
    for index, atom in enumerate(atoms):
        if is_relation(atom) or atom.text in (*GAPS, *PUNCTUATION[:2]):
            earlier = None
        elif atom.text == "||" and atom.token.text == "|":
            between: list[Atom] = atoms[earlier + 1 : index] if earlier is not None else []
            if between and between[-1].ends_operand and (between[0].starts_operand or atom.body[0].text in SIGNS):
                first = atoms[index - len(between) - 1]
                a, b, c = brief(first.body), brief(between), brief(atom.body)
                readings = f"abs({a}) {b} abs({c})", f"abs({a} abs({b}) {c})"
                raise first.ambiguous(f"|{a}|{b}|{c}|", *readings, "write `\\left|` and `\\right|`")
            earlier = None if atom.scripted else index
    return atoms
