"""What an atom or a script is, as far as its looks alone can tell."""

from __future__ import annotations

import re
from collections.abc import Sequence

from verify.language.latex_reader.layout.atoms import Atom, Atoms, everything, is_numeral, show, sole, split_at
from verify.language.latex_reader.vocabulary import (
    ACCENTS,
    DIGITS,
    EXTREMES,
    GAPS,
    LOOSE_FUNCTIONS,
    RANGED,
    RELATIONS,
    SIGNS,
    TIMES,
    TRANSPOSES,
    WORD,
)
from verify.language.names import commands

BINDING = RANGED | {r"\int": "integral", r"\sup": "maximum", r"\inf": "minimum"}
NAMED_FUNCTIONS = LOOSE_FUNCTIONS | commands("erf erfc lg")
PREFIXES = commands("nabla partial det dim deg ker Re Im #")
EXPECTATIONS = {
    **dict.fromkeys((r"\mathbb{E}", r"\mathbf{E}", r"\mathrm{E}", r"\mathsf{E}", "E"), "mean"),
    **dict.fromkeys((r"\mathbb{P}", r"\mathbf{P}", r"\mathrm{P}", r"\mathsf{P}", "P", r"\Pr"), "probability"),
    **dict.fromkeys((r"\mathrm{Pr}", r"\mathbf{Pr}", r"\mathrm{Prob}"), "probability"),
    **dict.fromkeys((r"\mathrm{Var}", r"\mathbf{Var}", r"\mathbb{V}"), "variance"),
    **dict.fromkeys((r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}", r"\mathrm{1}"), "indicator"),
}
# These may bind less tightly than +.
LOOSE_INFIX = commands(
    """cup cap setminus mod bmod pmod oplus pm mp to rightarrow mapsto leftarrow gets mid | dots vdots ddots in notin
    sim parallel land lor colon longrightarrow xrightarrow backslash"""
) | {",", ";", ":", "|", *RELATIONS}
_AFTER_SUBJECTS = LOOSE_INFIX - {",", r"\dots"} | {*GAPS, "."}
# These part the arguments of a symbol.
SEPARATORS = (",", ";", r"\mid", "|", r"\|")
_LETTERLIKE = commands("hbar imath jmath Re Im aleph wp varkappa mathit")
_OPERANDS = NAMED_FUNCTIONS | PREFIXES | commands("min max Pr infty") | DIGITS | {"'"}


def is_symbol(atom: Atom) -> bool:
    return bool(atom.letter) or atom.text in ACCENTS or atom.text == WORD or atom.text in _LETTERLIKE


def stem(atom: Atom) -> str:
    return show([atom._replace(sub=None, sup=None)]) if atom.parts or atom.word else atom.text


def is_capital(atom: Atom) -> bool:
    """Latin or Greek, in any font."""
    return is_symbol(atom) and bool(re.fullmatch(r"(\\\w+\{)*([A-Z]|\\[A-Z][a-z]+)\}*", stem(atom)))


def head_of(atom: Atom) -> str:
    """`f` and `f_t` may be of different sorts, but `f_s` and `f_t` are not."""
    return stem(atom) + "_" * (atom.sub is not None)


def command_of(atom: Atom) -> str:
    return "\\" + atom.word if atom.text == WORD else atom.text


def letters(atoms: Sequence[Atom]) -> set[str]:
    return {atom.text for atom in everything(atoms) if atom.letter}


def shown(atoms: Sequence[Atom]) -> set[str]:
    """Its letters and its words."""
    return letters(atoms).union(*(atom.word.replace("-", " ").split() for atom in everything(atoms)))


def subjects(atoms: Atoms) -> tuple[list[Atom], Atoms]:
    r"""The symbols that a formula such as `v, w \in S` is about, and the rest of it."""
    end = next((at for at, atom in enumerate(atoms) if atom.text in _AFTER_SUBJECTS), len(atoms))
    entries = [entry for entry in split_at(atoms[:end], ",") if entry and entry[0].text != r"\dots"]
    are_symbols = all(len(entry) == 1 and is_symbol(entry[0]) for entry in entries)
    return [entry[0] for entry in entries if are_symbols], atoms[end:]


def is_binder(atom: Atom) -> bool:
    return (command := command_of(atom)) in BINDING and (atom.sub is not None or command not in EXTREMES)


def is_differential(atom: Atom) -> bool:
    return stem(atom) in ("d", r"\partial", r"\mathrm{d}")


def is_known(atom: Atom) -> bool:
    """Any other atom may be an operator between its neighbours."""
    if atom.text in (*SIGNS, TIMES, "/", "!", "."):
        return not atom.scripted
    return atom.text in _OPERANDS or is_symbol(atom) or bool(atom.parts) or is_binder(atom)


def holds_arguments(brackets: Atom) -> bool:
    """A product would not need these brackets."""
    body = [atom for atom in brackets.body if atom.text != "'"]
    is_one = len(body) == 1 and is_symbol(body[0]) and (body[0].sup is None or not is_numeral(body[0].sup))
    is_list = any(atom.text in (*SEPARATORS, *RELATIONS, r"\in") for atom in body)
    return (is_one and not brackets.parted) or is_list or all(atom.text in DIGITS for atom in body)


def is_transpose(script: Atoms | None) -> bool:
    """A plain T may be a power."""
    return script is not None and len(script) == 1 and stem(script[0]) in (*TRANSPOSES, r"\dagger")


def is_index_like(script: Atoms) -> bool:
    """As in t, t + 1 or t_0."""
    is_shifted = len(script) > 2 and script[1].text in SIGNS and is_numeral(script[2:])
    return bool(script) and is_symbol(script[0]) and script[0].sup is None and (len(script) == 1 or is_shifted)


def is_label(script: Atoms) -> bool:
    """A script that is part of a name, such as a star or a word."""
    return all(not (is_symbol(atom) or atom.parts or atom.text in DIGITS) or len(atom.word) > 1 for atom in script)


def is_decoration(script: Atoms) -> bool:
    """A superscript that is no exponent."""
    brackets = sole(script, "()", "[]")
    is_index = brackets is not None and (is_index_like(brackets.body) or holds_arguments(brackets))
    return is_index or is_label(script) or any(atom.text == "," for atom in script)
