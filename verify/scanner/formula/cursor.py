"""A place in one list of atoms. The modules beside this one read their own constructs from it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from verify.errors import InputError
from verify.kernel.term.expr import ZERO, Expr, apply
from verify.language.latex_reader.layout.atoms import Atom, Atoms, brief, everything, show
from verify.language.latex_reader.vocabulary import BRACKETS, DIGITS, GAPS, SIGNS, WORD
from verify.scanner.formula.looks import (
    EXPECTATIONS,
    NAMED_FUNCTIONS,
    PREFIXES,
    command_of,
    is_decoration,
    is_symbol,
    is_transpose,
    shown,
    stem,
)
from verify.scanner.formula.usage import LetterUsage, PaperUsage
from verify.scanner.pieces import HIDDEN, VAGUE, piece


class Grouping(str):
    """A doubt about how far an operand or a range reaches, as in `1/2n`. The other reading is about as likely."""


class TermContext(NamedTuple):
    """`bound` gives what each letter stands for under a binder, and `hidden` the letters in a name's definition.

    `doubts` collects each reading that was a guess.
    """

    document: PaperUsage
    display: LetterUsage
    doubts: list[str]
    hidden: Mapping[str, frozenset[str]]
    bound: Mapping[str, Expr] = {}


def _with_words(atoms: Sequence[Atom]) -> Atoms:
    """Three letters run together before a bracket are a name, and so are five anywhere."""
    out: list[Atom] = []
    run: list[Atom] = []
    for atom, after in zip(atoms, (*atoms[1:], None)):
        run.append(atom)
        is_letter = len(atom.text) == 1 and atom.text.isalpha()
        if is_letter and not atom.scripted and after and len(after.text) == 1 and after.letter and not after.spaced:
            continue
        word = "".join(each.text for each in run)
        is_applied = after is not None and after.text in BRACKETS
        if len(run) > 4 or (is_applied and (len(run) > 2 or word in ("ln", "Pr", "tr", "KL", "TV"))):
            run = [run[0]._replace(text=WORD, word=word, sub=atom.sub, sup=atom.sup)]
        out += run
        run = []
    return tuple(out)


class TermCursor(ABC):
    def __init__(self, atoms: Sequence[Atom], context: TermContext) -> None:
        self.atoms = _with_words([atom for atom in atoms if atom.text not in GAPS])
        self.context, self.index = context, 0
        if not self.atoms:
            raise InputError("a side or an argument is empty")

    @abstractmethod
    def whole(self) -> Expr: ...

    @abstractmethod
    def factor(self) -> Expr: ...

    def text(self, ahead: int = 0) -> str:
        return self.atoms[self.index + ahead].text if self.index + ahead < len(self.atoms) else ""

    @property
    def next(self) -> Atom:
        if not self.text():
            raise InputError(f"something is missing after `{brief(self.atoms)}`")
        return self.atoms[self.index]

    def take(self) -> Atom:
        atom = self.next
        self.index += 1
        return atom

    def since(self, start: int) -> Atoms:
        return self.atoms[start : self.index]

    def read(self, atoms: Sequence[Atom], bound: Mapping[str, Expr] | None = None) -> Expr:
        context = self.context._replace(bound={**self.context.bound, **bound}) if bound else self.context
        return type(self)(atoms, context).whole()

    def doubt(self, reading: str) -> None:
        self.context.doubts.append(reading)

    def indices(self, atoms: Sequence[Atom]) -> dict[str, Expr]:
        """The bound letters that the atoms depend on, with their meanings."""
        found = shown(atoms) if self.context.bound else set()
        found = found.union(*(self.context.hidden.get(each, ()) for each in found))
        return {each: self.context.bound[each] for each in sorted(found & self.context.bound.keys())}

    def opaque(self, atoms: Sequence[Atom], mark: str = "") -> Expr:
        """One piece, which depends on each bound letter that it shows."""
        indices, name = self.indices(atoms), show(atoms)
        if any(atom.text in (r"\pm", r"\mp") for atom in everything(atoms)):
            mark += VAGUE
        name = f"({name})" if any(atom.text in SIGNS for atom in atoms) else name
        return piece(HIDDEN.join([name + mark, *indices]), indices.values())

    def opaque_until(self, start: int, end: int) -> Expr:
        self.index = end
        return self.opaque(self.since(start))

    def term_end(self, start: int) -> int:
        atoms = self.atoms
        ends = (at for at in range(start + 1, len(atoms)) if atoms[at].text in SIGNS and atoms[at - 1].ends_operand)
        return next(ends, len(atoms))

    def operand_end(self, start: int) -> int:
        """An operator reaches to the end of its operand's arguments, or else of the term."""
        end = self.term_end(start)
        ends = (at + 1 for at in range(start + 1, end) if self.atoms[at].text in BRACKETS)
        return next(ends, end) if self.atoms[start].text in PREFIXES else end

    def runs_on(self) -> bool:
        """Whether the next atom may belong with the last, as in `1/2n` and `\\ln 2n`."""
        if not self.text() or (atom := self.next).parted or stem(atom) in EXPECTATIONS:
            return False
        return (is_symbol(atom) and command_of(atom) not in NAMED_FUNCTIONS) or atom.text == r"\sqrt"

    def is_transposed(self, atom: Atom) -> bool:
        is_followed = bool(self.text()) and self.next.starts_operand
        nucleus = (atom, *(each for part in atom.parts for each in part))
        is_number = atom.text == "e" or any(each.text in DIGITS or each.text == r"\frac" for each in nucleus)
        return is_transpose(atom.sup) or (is_followed and not is_number and show(atom.sup or ()) == "T")

    def raised(self, value: Expr, atom: Atom) -> Expr:
        """With the scripts of brackets, which are the atom."""
        if atom.sub is not None:
            if show(atom.sub) != "+":
                return self.decorated(value, atom)
            value = apply("max", value, ZERO)
        if not atom.sup:
            return value
        if self.is_transposed(atom):
            return apply("transpose", value)
        if is_decoration(atom.sup):
            return self.decorated(value, atom._replace(sub=None))
        return apply("pow", value, self.read(atom.sup))

    def decorated(self, value: Expr, atom: Atom) -> Expr:
        """A script may bind a letter of the value, so the value is not looked into."""
        inside = {name for name, meaning in self.context.bound.items() if meaning.free & value.free}
        indices = sorted(inside.union(self.indices([atom])))
        name = HIDDEN.join([show([atom]), str(value.order), *indices])
        return piece(name, (self.context.bound[each] for each in indices))
