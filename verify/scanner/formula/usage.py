"""How a document uses its letters: as numbers or as functions. It settles what one formula leaves open."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from verify.language.latex_reader.layout.atoms import Atom, Atoms, everything, show
from verify.language.latex_reader.vocabulary import ACCENTS, BRACKETS, DIGITS
from verify.scanner.formula.looks import head_of, holds_arguments, is_index_like, is_symbol, is_transpose, subjects


def runs(atoms: Atoms, is_arithmetic: bool = True) -> Iterator[tuple[Atoms, bool]]:
    """Each list of atoms in a formula, outside subscripts; and whether it is more than an argument or an index."""
    yield atoms, is_arithmetic
    for atom in atoms:
        for part in () if atom.text in ACCENTS else atom.parts:
            yield from runs(part, is_arithmetic and not (atom.text in BRACKETS and holds_arguments(atom)))
        if atom.sup:
            yield from runs(atom.sup, is_arithmetic and not is_symbol(atom))


class LetterUsage:
    """How often each head stands as a `plain` operand, or is plainly `applied`."""

    def __init__(self, *formulas: Atoms) -> None:
        self.plain, self.applied = Counter[str](), Counter[str]()
        # The heads that stand with no upper index, and the signs that follow a digit.
        self.bases, self.multiplied = set[str](), set[str]()
        # The heads with an upper index, such as 0 or 1, which nobody writes for a power.
        self.indexed = set[str]()
        for formula in formulas:
            self._add(formula)

    def _add(self, formula: Atoms) -> None:
        for run, is_arithmetic in runs(formula):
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


def _is_iterate(subject: Atom, rest: Atoms) -> bool:
    r"""As in "let w^t be", `w^t \in S`, `w^{t+1} = w^t - g` and `e^t = w^t - v`."""
    is_timed = bool(re.fullmatch(r"[ijkt]([+-]1)?", show(subject.sup or ())))
    recurs = any(
        atom.sup and (head_of(atom) == head_of(subject) or show(atom.sup) == show(subject.sup or ()))
        for atom in rest
        if is_symbol(atom)
    )
    return is_timed and (not rest or rest[0].text == r"\in" or (rest[0].text == "=" and recurs))


class PaperUsage(LetterUsage):
    """`variables` are the symbols that it names in the text, gives a value or a range, or uses as an index."""

    def __init__(self, *formulas: Atoms) -> None:
        super().__init__(*formulas)
        self.variables = set[str]()
        # Whether it says that [n] is {0, ..., n - 1} or the like.
        self.counts_from_zero = any(re.match(r"\[\w\]=\\\{0", show(f[:3])) for f in formulas if f and f[0].text == "[]")
        # Whether it says that [x] is the integer part.
        self.has_integer_part = False
        for formula in formulas:
            named, rest = subjects(formula)
            self.indexed.update(head_of(atom) for atom in named if _is_iterate(atom, rest))
            if not rest or rest[0].text in ("=", r"\in"):
                self.variables.update(atom.text for atom in named if not atom.scripted)
            self.variables.update(each.text for atom in everything(formula) for each in atom.sub or ())
