"""An author's notation, such as `\\|f\\|_2` or `h_{#1}(#2)`, and what she says that it stands for."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from verify.kernel.term.expr import Definition
from verify.language.latex_reader.layout.atoms import Atom, Atoms, everything, is_relation, show
from verify.language.latex_reader.layout.cleaning import clean
from verify.language.latex_reader.layout.grouping import build_atoms
from verify.language.latex_reader.tex.expansion import expand_text
from verify.language.latex_reader.tex.macros import Macros
from verify.language.latex_reader.tex.tokens import Token
from verify.language.latex_reader.vocabulary import BIG_OPERATORS, DIGITS, GAPS, SIGNS, TIMES
from verify.language.syntax import Node, Source

Arguments = dict[int, Atoms]
# Stands for `#` in a meaning, so that an argument is a name and columns in errors stay true.
SLOT = "þ"


class Binding(NamedTuple):
    """`meaning` is a definition with this notation, or a tree in which `SLOT` and a digit name each argument."""

    pattern: Atoms
    meaning: Definition | Node


class Match(NamedTuple):
    """`power` is an exponent on the notation that is not part of it."""

    binding: Binding
    arguments: Arguments
    power: Atoms | None


def _slot(atom: Atom) -> int | None:
    return int(atom.text[1]) if atom.text[0] == "#" and atom.text[1:] else None


def slots(pattern: Atoms) -> set[int]:
    return {slot for atom in everything(pattern) if (slot := _slot(atom))}


def read_pattern(source: Source, macros: Macros) -> Atoms:
    tokens: list[Token] = []
    for token in expand_text(source, macros):
        if tokens and tokens[-1].text == "#" and token.text in DIGITS - {"0"}:
            tokens[-1] = tokens[-1].spelt("#" + token.text)
        else:
            tokens.append(token)
    pattern = build_atoms(clean(tokens).tokens, [])
    if not pattern:
        raise source.error("the notation is empty")
    return pattern


def objection(pattern: Atoms) -> str | None:
    """Why this notation cannot be found safely inside a formula."""
    if any(is_relation(atom) or atom.text in (*SIGNS, TIMES, "/", *GAPS) for atom in pattern):
        return "a notation must stand as one factor, with no operator outside its brackets"
    if any(_slot(atom) for atom in pattern):
        return "an argument such as #1 must stand inside brackets, braces or a script"
    if any(end.text in DIGITS and not end.scripted for end in (pattern[0], pattern[-1])):
        return "a notation cannot start or end with a digit"
    return None


def find(bindings: Iterable[Binding], atoms: Sequence[Atom], start: int) -> Match | None:
    """The longest notation at `start`; of equal ones, that with the fewest arguments, and then the latest."""
    best: tuple[tuple[int, bool, int], Match] | None = None
    for binding in bindings:
        pattern, arguments = binding.pattern, Arguments()
        if pattern[0].text != atoms[start].text or len(found := atoms[start : start + len(pattern)]) < len(pattern):
            continue
        power = found[-1].sup if pattern[-1].sup is None else None
        last = found[-1] if power is None else found[-1]._replace(sup=None)
        if _lists_match(pattern, (*found[:-1], last), arguments):
            rank = len(pattern), power is None, -len(arguments)
            if best is None or rank >= best[0]:
                best = rank, Match(binding, arguments, power)
    return best[1] if best else None


def holds_together(pattern: Atoms) -> bool:
    """Whether an exponent after the notation raises all of it, as after `f(x)` or `x'` and not after `n k`."""
    return pattern[0].text not in BIG_OPERATORS and all(atom.closing or atom.text == "'" for atom in pattern[1:])


def _lists_match(pattern: Atoms | None, atoms: Atoms | None, arguments: Arguments) -> bool:
    if pattern is None or atoms is None:
        return pattern is atoms
    position = 0
    for index, wanted in enumerate(pattern):
        if position == len(atoms):
            return False
        if (slot := _slot(wanted)) is None or wanted.scripted:
            if not _atoms_match(wanted, atoms[position], arguments):
                return False
            position += 1
            continue
        end = len(atoms)
        if index + 1 < len(pattern):
            end = next((at for at in range(position + 1, end) if atoms[at].text == pattern[index + 1].text), end)
        taken = atoms[position:end]
        # In `f(2#1)` or `f(n - #1)`, an argument with operators of its own would be grouped differently.
        neighbours = (*pattern[max(index - 1, 0) : index], *pattern[index + 1 : index + 2])
        fenced = all(is_relation(each) or each.text in (",", ";", ":", "|", r"\|", r"\mid") for each in neighbours)
        is_one = len(taken) == 1 or (fenced and all(each.text != "," for each in taken))
        if not is_one or show(arguments.setdefault(slot, taken)) != show(taken):
            return False
        position = end
    return position == len(atoms)


def _atoms_match(wanted: Atom, atom: Atom, arguments: Arguments) -> bool:
    if (wanted.text, wanted.word, len(wanted.parts)) != (atom.text, atom.word, len(atom.parts)):
        return False
    pairs = (*zip(wanted.parts, atom.parts), (wanted.sub, atom.sub), (wanted.sup, atom.sup))
    return all(_lists_match(pattern, found, arguments) for pattern, found in pairs)
