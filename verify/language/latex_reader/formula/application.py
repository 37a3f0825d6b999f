"""Tells `f(x)` from `d(x+1)` by their looks: a product has only the brackets that it needs."""

from __future__ import annotations

from typing import NamedTuple

from verify.language.latex_reader.layout.atoms import Atom, Atoms, everything, is_numeral, show
from verify.language.latex_reader.vocabulary import ACCENTS, BRACKETS, SIGNS, WORD
from verify.language.names import FUNCTION_LETTERS


class Usage(NamedTuple):
    """The symbols that stand somewhere as plain numbers, and those that are somewhere plainly applied."""

    plain: frozenset[str] = frozenset()
    applied: frozenset[str] = frozenset()


def _symbol(atom: Atom) -> str | None:
    is_symbol = atom.letter or atom.word or atom.text in (*ACCENTS, "'") or (atom.text[1:].isalpha() and not atom.parts)
    return show([atom._replace(sup=None)]) if is_symbol else None


def _is_one_symbol(atoms: Atoms) -> bool:
    return len(atoms) == 1 and atoms[0].sup is None and _symbol(atoms[0]) is not None


def _holds_arguments(brackets: Atom) -> bool:
    body = brackets.body
    return _is_one_symbol(body) or is_numeral(body) or any(atom.text in (",", ";") for atom in body)


def usage_in(*formulas: Atoms) -> Usage:
    inner = [
        run for atoms in formulas for atom in everything(atoms) for run in (*atom.parts, atom.sub, atom.sup) if run
    ]
    plain, applied = set(), set()
    for run in (*formulas, *inner):
        for atom, after in zip(run, (*run[1:], None)):
            if (symbol := _symbol(atom)) is None:
                continue
            if after is None or after.text not in (*BRACKETS, "'"):
                plain.add(symbol)
            elif after.text in BRACKETS and _holds_arguments(after):
                applied.add(symbol)
    return Usage(frozenset(plain), frozenset(applied))


def looks_applied(head: Atom, brackets: Atom, usage: Usage) -> bool:
    """Whether the brackets may hold the arguments of what ends in `head`."""
    symbol, body = _symbol(head), brackets.body
    if symbol is None:
        return brackets.text == "()" and _is_one_symbol(body) and any(atom.letter for atom in everything([head]))
    if _holds_arguments(brackets) or symbol in usage.applied:
        return True
    if symbol in usage.plain:
        return False
    if head.letter in FUNCTION_LETTERS or (head.text == WORD and len(head.word) > 1):
        return True
    needed = brackets.scripted or any(atom.text in SIGNS for atom in body[1:])
    return not (needed or brackets.parted or head.sup is not None)
