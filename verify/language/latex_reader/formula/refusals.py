"""What to tell an author whose notation has no known meaning."""

from __future__ import annotations

from verify.errors import InputError
from verify.language.latex_reader.layout.atoms import Atom
from verify.language.latex_reader.tex.expansion import DOUBTED
from verify.language.latex_reader.vocabulary import ACCENTS, ADVICE, DIGITS, FUNCTION_COMMANDS, RELATIONS


def unbound(atom: Atom, written: str) -> InputError:
    return atom.error(f"`{written}` has no known meaning; {_how_to_bind(written)}")


def _how_to_bind(written: str) -> str:
    return f"say what it stands for with `% verify: read ${written}$ as ...`"


def unknown(atom: Atom) -> InputError:
    text, written = atom.text, atom.shown
    if text[0] == DOUBTED and text[1:]:
        name, _, doubt = text[1:].partition(" ")
        return atom.error(f"`{name}` {doubt}; {_how_to_bind(written)}")
    if text in ADVICE:
        return atom.error(f"`{text}` {ADVICE[text]}")
    if text.startswith((r"\begin{", r"\end{")):
        return atom.error(f"`{text}` is not an environment that can be read in a formula")
    if atom.parts or atom.word or text in ACCENTS or atom.letter or text in DIGITS or text == "'":
        return unbound(atom, written)
    if text[0] == "\\" and text[1:].isalpha() and text not in (*RELATIONS, r"\cdot", *FUNCTION_COMMANDS):
        return atom.error(f"`{text}` is an unknown macro; define it with \\newcommand, or {_how_to_bind(written)}")
    return atom.error(f"`{written}` is not expected here")
