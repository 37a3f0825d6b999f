"""How a document uses its letters: as numbers, as functions, as matrices. It settles what one formula leaves open."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from verify.language.latex_reader.layout.atoms import Atom, Atoms, show, split_at
from verify.language.latex_reader.vocabulary import ACCENTS, BRACKETS, DIGITS, NORM, RELATIONS
from verify.language.names import commands
from verify.scanner.formula.looks import (
    command_of,
    head_of,
    holds_arguments,
    is_index_like,
    is_symbol,
    is_transpose,
    letters,
    stem,
)

_OF_MATRICES = commands("det tr Tr trace rank ker")
_BETWEEN_MATRICES = commands("succ succeq prec preceq otimes")
_OF_COMPLEX_NUMBERS = commands("Re Im Arg")


def _runs(atoms: Atoms, is_arithmetic: bool = True) -> Iterator[tuple[Atoms, bool]]:
    yield atoms, is_arithmetic
    for atom in atoms:
        for part in () if atom.text in ACCENTS else atom.parts:
            yield from _runs(part, is_arithmetic and not (atom.text in BRACKETS and holds_arguments(atom)))
        if atom.sup:
            yield from _runs(atom.sup, is_arithmetic and not is_symbol(atom))


def _alone(*runs: Atoms) -> Iterator[str]:
    """The heads of those runs that are one symbol."""
    return (head_of(run[0]) for run in runs if len(run) == 1 and is_symbol(run[0]))


class LetterUsage:
    """How often each head stands as a `plain` operand, or is plainly `applied`."""

    def __init__(self, *formulas: Atoms) -> None:
        self.plain, self.applied = Counter[str](), Counter[str]()
        # The heads that stand with no upper index, and the signs that follow a digit.
        self.bases, self.multiplied = set[str](), set[str]()
        # The heads with an upper 0 or 1, which nobody writes for a power.
        self.indexed = set[str]()
        for formula in formulas:
            self._add(formula)

    def _add(self, formula: Atoms) -> None:
        for run, is_arithmetic in _runs(formula):
            for atom, after in zip(run, (*run[1:], None)):
                if atom.text in DIGITS and after is not None:
                    self.multiplied.add(after.text)
                if not is_symbol(atom) or is_transpose(atom.sup):
                    continue
                head, power = head_of(atom), show(atom.sup) if atom.sup else ""
                if power in ("0", "1") and head != "e":
                    self.indexed.add(head)
                if after is not None and after.text in BRACKETS:
                    self.applied[head] += holds_arguments(after)
                elif is_arithmetic and (after is None or after.text != "'") and len(formula) > 1:
                    self.plain[head] += 1
                    if not atom.sup or not (is_index_like(atom.sup) or power in ("0", "1", r"\cdot", r"\star")):
                        self.bases.add(head)


class PaperUsage(LetterUsage):
    """Besides, the heads that are somewhere used as no real number is.

    The `matrices` are transposed, have a trace or the like; the `vectors` have a norm or an inner product.
    """

    def __init__(self, *formulas: Atoms) -> None:
        self.matrices, self.vectors, self.complex, self.barred = set[str](), set[str](), set[str](), set[str]()
        self.has_imaginary_unit = self.has_variable_e = False
        super().__init__(*formulas)

    def _add(self, formula: Atoms) -> None:
        super()._add(formula)
        if formula and formula[0].text == "e" and not formula[0].scripted:
            self.has_variable_e |= len(formula) == 1 or formula[1].text in (*RELATIONS, r"\in")
        atoms = [each for run, _ in _runs(formula) for each in zip(run, (*run[1:], None))]
        indices = letters([each for atom, _ in atoms for each in atom.sub or ()])
        self.has_variable_e |= "e" in indices
        for atom, after in atoms:
            self._note(atom, indices)
            if after is not None:
                self._note_pair(atom, after)

    def _note(self, atom: Atom, indices: set[str]) -> None:
        if is_symbol(atom) and is_transpose(atom.sup):
            self.matrices.add(stem(atom))
        elif atom.text in (NORM, r"\langle\rangle"):
            self.vectors.update(_alone(*split_at(atom.body, ",", "-")))
        elif atom.text in (r"\bar", r"\overline"):
            self.barred.update(_alone(atom.body))
        elif atom.text == r"\mathbb":
            self.has_imaginary_unit |= show(atom.body) == "C"
        elif atom.sup and stem(atom) in ("e", r"\mathrm{e}") and "i" not in indices:
            exponent = letters(atom.sup)
            self.has_imaginary_unit |= "i" in exponent and len(exponent) > 1

    def _note_pair(self, atom: Atom, after: Atom) -> None:
        operand = after.body if after.text in BRACKETS else (after,)
        if command_of(atom) in _OF_MATRICES:
            self.matrices.update(stem(each) for each in operand if is_symbol(each))
        elif command_of(atom) in _OF_COMPLEX_NUMBERS:
            self.complex.update(_alone(operand))
        elif atom.text in _BETWEEN_MATRICES or after.text in _BETWEEN_MATRICES:
            self.matrices.update(stem(each) for each in (atom, after) if is_symbol(each))
