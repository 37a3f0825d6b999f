"""How a document uses its letters: as numbers, as functions, as matrices. It settles what one formula leaves open."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from verify.language.latex_reader.layout.atoms import Atom, Atoms, is_numeral, show
from verify.language.latex_reader.vocabulary import ACCENTS, BRACKETS, DIGITS, SIGNS, WORD, commands

TRANSPOSES = frozenset((r"\top", r"\intercal", r"\mathsf{T}", r"\mathrm{T}", r"\dagger"))
_LETTERLIKE = commands("hbar imath jmath Re Im aleph wp varkappa varpi varsigma varrho vartheta mathit")


def is_symbol(atom: Atom) -> bool:
    return bool(atom.letter) or atom.text in ACCENTS or atom.text == WORD or atom.text in _LETTERLIKE


def stem(atom: Atom) -> str:
    return show([atom._replace(sub=None, sup=None)]) if atom.parts or atom.word else atom.text


def head_of(atom: Atom) -> str:
    """`f` and `f_t` may be of different sorts, but `f_s` and `f_t` are not."""
    return stem(atom) + "_" * (atom.sub is not None)


def is_index_like(script: Atoms) -> bool:
    """As in t, t + 1 or t_0."""
    is_shifted = len(script) > 2 and script[1].text in SIGNS and is_numeral(script[2:])
    return bool(script) and is_symbol(script[0]) and script[0].sup is None and (len(script) == 1 or is_shifted)


def holds_arguments(brackets: Atom) -> bool:
    """A product would not need these brackets."""
    body = [atom for atom in brackets.body if atom.text != "'"]
    is_one = len(body) == 1 and is_symbol(body[0]) and (body[0].sup is None or not is_numeral(body[0].sup))
    is_list = any(atom.text in (",", ";", "|", r"\|", r"\mid", "=", "<", ">", r"\le", r"\ge", r"\in") for atom in body)
    return (is_one and not brackets.parted) or is_list or not body or all(atom.text in DIGITS for atom in body)


def _runs(atoms: Atoms, is_arithmetic: bool = True) -> Iterator[tuple[Atoms, bool]]:
    yield atoms, is_arithmetic
    for atom in atoms:
        for part in () if atom.text in ACCENTS else atom.parts:
            yield from _runs(part, is_arithmetic and not (atom.text in BRACKETS and holds_arguments(atom)))
        if atom.sup:
            yield from _runs(atom.sup, is_arithmetic and not is_symbol(atom))


class LetterUsage:
    """How often each head stands as a `plain` operand, is plainly `applied`, or is `transposed`."""

    def __init__(self, *formulas: Atoms) -> None:
        self.plain, self.applied, self.transposed = Counter[str](), Counter[str](), Counter[str]()
        # The heads that stand with no upper index, and the signs that follow a digit.
        self.bases, self.multiplied = set[str](), set[str]()
        # The heads with an upper 0 or 1, which nobody writes for a power.
        self.indexed = set[str]()
        for formula in formulas:
            self.add(formula)

    def add(self, formula: Atoms) -> None:
        for run, is_arithmetic in _runs(formula):
            for atom, after in zip(run, (*run[1:], None)):
                if atom.text in DIGITS and after is not None:
                    self.multiplied.add(after.text)
                if not is_symbol(atom):
                    continue
                head, power = head_of(atom), show(atom.sup or ())
                if power in ("0", "1") and head != "e":
                    self.indexed.add(head)
                if power in TRANSPOSES:
                    self.transposed[stem(atom)] += 1
                elif after is not None and after.text in BRACKETS:
                    self.applied[head] += holds_arguments(after)
                elif is_arithmetic and (after is None or after.text != "'") and len(formula) > 1:
                    self.plain[head] += 1
                    if not atom.sup or not (is_index_like(atom.sup) or power in ("0", "1", r"\cdot", r"\star")):
                        self.bases.add(head)
