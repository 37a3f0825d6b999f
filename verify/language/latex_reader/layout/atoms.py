"""A formula as TeX sees it: a list of atoms, each a symbol, a command or a bracketed list, with its scripts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple

from verify.errors import InputError
from verify.language.latex_reader.tex.expansion import DOUBTED
from verify.language.latex_reader.tex.tokens import Token, joined
from verify.language.latex_reader.vocabulary import (
    BRACKETS,
    DIGITS,
    GAPS,
    INFIX,
    LATTICE,
    PAUSES,
    PREFIX,
    RELATIONS,
    WORD,
)
from verify.language.names import GREEK

CASES = r"\cases"
EVALUATED = ".|"


class Atom(NamedTuple):
    """`text` is the symbol, the command, or a pair of brackets such as "()".

    `parts` are the arguments or the bracketed list, and `word` is the content of an upright or italic name. An atom is
    `spaced` by a space in the source, and `parted` by one in print. It is `bare` if it ends in an unbraced digit.
    """

    text: str
    token: Token
    parts: tuple[Atoms, ...] = ()
    word: str = ""
    sub: Atoms | None = None
    sup: Atoms | None = None
    closing: str = ""
    spaced: bool = False
    parted: bool = False
    bare: bool = False

    @property
    def body(self) -> Atoms:
        return self.parts[0]

    @property
    def scripted(self) -> bool:
        return self.sub is not None or self.sup is not None

    @property
    def contents(self) -> list[Atoms]:
        return [run for run in (*self.parts, self.sub, self.sup) if run]

    @property
    def entries(self) -> list[Atoms]:
        """What stands between the commas in its brackets."""
        return split_at(self.body, ",")

    @property
    def shown(self) -> str:
        return brief([self])

    @property
    def letter(self) -> str | None:
        """The name of a Latin or Greek letter."""
        if self.text[0] == "\\":
            return self.text[1:] if self.text[1:] in GREEK else None
        return self.text if len(self.text) == 1 and self.text.isalpha() else None

    @property
    def starts_operand(self) -> bool:
        return self.text not in INFIX and self.text != "!"

    @property
    def ends_operand(self) -> bool:
        return self.text not in INFIX and self.text not in PREFIX

    def error(self, message: str) -> InputError:
        return self.token.error(message)

    def ambiguous(self, written: str, first: str, second: str, advice: str = "") -> InputError:
        advice = advice or "write the one that is meant"
        return self.error(f"`{written}` has two readings, `{first}` and `{second}`; {advice}")


Atoms = tuple[Atom, ...]


def show(atoms: Iterable[Atom]) -> str:
    """LaTeX for a message. It is the same for all spellings of one formula."""
    return joined(map(_show, atoms))


def _show(atom: Atom) -> str:
    if atom.closing:
        text = joined((atom.text.removesuffix(atom.closing), show(atom.body), atom.closing))
    elif atom.word:
        text = f"{atom.text}{{{atom.word}}}"
    elif atom.text == r"\sqrt" and len(atom.parts) == 2:
        text = rf"\sqrt[{show(atom.parts[1])}]{{{show(atom.body)}}}"
    else:
        name = atom.text[1:].partition(" ")[0] if atom.text[0] == DOUBTED and atom.text[1:] else atom.text
        text = name + "".join(f"{{{show(part)}}}" for part in atom.parts)
    scripts = (("_", atom.sub), ("^", atom.sup))
    return text + "".join(f"{sign}{{{show(script)}}}" for sign, script in scripts if script is not None)


def brief(atoms: Iterable[Atom]) -> str:
    text = show(atoms)
    return text if len(text) <= 80 else f"{text[:38]} ... {text[-38:]}"


def prose(atoms: Iterable[Atom]) -> str:
    """A remark much as it is printed."""
    return " ".join(joined(map(_as_prose, atoms)).split())


def _as_prose(atom: Atom) -> str:
    if atom.text in BRACKETS[:2] and not atom.scripted:
        return f"{atom.text[0]}{prose(atom.body)}{atom.closing}"
    return " " if atom.text in GAPS else f" {atom.word} " if atom.text == WORD and atom.word else _show(atom)


def everything(atoms: Iterable[Atom]) -> Iterator[Atom]:
    """The atoms and all that they hold."""
    pending = list(atoms)
    while pending:
        atom = pending.pop()
        yield atom
        for inner in atom.contents:
            pending += inner


def split(atoms: Sequence[Atom], separates: Callable[[Atom], bool]) -> tuple[list[Atoms], list[Atom]]:
    """The runs between separators, and the separators."""
    cuts = [index for index, atom in enumerate(atoms) if separates(atom)]
    runs = [tuple(atoms[start + 1 : end]) for start, end in zip([-1, *cuts], [*cuts, len(atoms)])]
    return runs, [atoms[index] for index in cuts]


def split_at(atoms: Sequence[Atom], *texts: str) -> list[Atoms]:
    return split(atoms, lambda atom: atom.text in texts)[0]


def sole(atoms: Atoms | None, *texts: str) -> Atom | None:
    """The atom, if there is only one, it is one of `texts`, and it has no script."""
    return atoms[0] if atoms and not atoms[1:] and atoms[0].text in texts and not atoms[0].scripted else None


def trimmed(atoms: Atoms) -> Atoms:
    """Without the gaps at both ends and the punctuation at the last."""
    start, end = 0, len(atoms)
    while end and atoms[end - 1].text in PAUSES and not atoms[end - 1].scripted:
        end -= 1
    while start < end and atoms[start].text in GAPS:
        start += 1
    return atoms[start:end]


def is_numeral(atoms: Atoms) -> bool:
    return bool(atoms) and all(atom.text in DIGITS and not atom.scripted for atom in atoms)


def is_relation(atom: Atom) -> bool:
    return atom.text in RELATIONS


def check_links(sides: Sequence[Atoms]) -> None:
    r"""Between two relations, `\wedge` may be "and"."""
    for atom in (atom for side in sides[1:-1] for atom in side if atom.text in LATTICE):
        word = "and" if LATTICE[atom.text] == "min" else "or"
        raise atom.ambiguous(atom.text, LATTICE[atom.text], word, "bracket it with its operands")


def without_gaps(atoms: Sequence[Atom]) -> Atoms:
    """Gaps beside an operator mean nothing. One between two operands stays, to be refused."""
    kept: list[Atom] = []
    gap = None
    for atom in atoms:
        if atom.text in GAPS:
            gap = atom
            continue
        if gap and kept and kept[-1].ends_operand and atom.starts_operand and WORD not in (atom.text, kept[-1].text):
            kept.append(gap)
        kept.append(atom._replace(parted=True) if gap else atom)
        gap = None
    return tuple(kept)
