"""What the parser must know to cut a formula into factors: which names are taken, and which take arguments."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from verify.kernel.term.claim import Declaration
from verify.kernel.term.expr import Definition, Kind, is_integer, is_number
from verify.language.latex_reader.formula.bindings import Binding
from verify.language.latex_reader.layout.atoms import Atom, Atoms, everything, is_numeral, show, sole
from verify.language.latex_reader.vocabulary import ACCENTS, BOLD, BRACKETS, DIGITS, EXTREMES, SIGNS, TRANSPOSES, WORD
from verify.language.names import FUNCTION_LETTERS


@dataclass
class Sightings:
    """What has been met so far in one display. `notes` tell the reader of the report how notation was taken."""

    notes: list[str] = field(default_factory=list)
    integrated: set[str] = field(default_factory=set)
    summed: set[str] = field(default_factory=set)
    epsilons: set[str] = field(default_factory=set)
    typefaces: dict[str, str] = field(default_factory=dict)


class FormulaContext(NamedTuple):
    """`bound` names belong to an operator around this place.

    In the `formula`, the `plain` symbols stand somewhere as numbers, and the `applied` ones plainly take arguments.
    """

    variables: frozenset[str]
    definitions: Mapping[str, Definition]
    log: Sightings
    bindings: tuple[Binding, ...] = ()
    declarations: Mapping[str, Declaration] = {}
    bound: frozenset[str] = frozenset()
    depth: int = 0
    formula: Atoms = ()
    plain: frozenset[str] = frozenset()
    applied: frozenset[str] = frozenset()

    @property
    def symbols(self) -> dict[str, Kind]:
        """The declared functions, vectors, random variables and linear maps."""
        return {name: each.kind for name, each in self.declarations.items() if not is_number(each.kind)}

    def of(self, formula: Atoms) -> FormulaContext:
        runs = [formula, *(each.pattern for each in self.bindings)]
        runs += [run for outer in runs for atom in everything(outer) for run in atom.contents]
        plain, applied = set(), set()
        for run in runs:
            for atom, after in zip(run, (*run[1:], None)):
                if (symbol := _as_symbol(atom)) is None:
                    continue
                if after is None or after.text not in (*BRACKETS, "'"):
                    plain.add(symbol)
                elif after.text in BRACKETS and _holds_arguments(after):
                    applied.add(symbol)
        return self._replace(formula=formula, plain=frozenset(plain), applied=frozenset(applied))

    def binding(self, *names: str) -> FormulaContext:
        return self._replace(bound=self.bound.union(names))

    def note(self, note: str) -> None:
        self.log.notes.append(note)

    def is_variable(self, name: str | None) -> bool:
        return name in self.bound or name in self.variables

    def knows(self, name: str | None) -> bool:
        return self.is_variable(name) or name in self.definitions

    def integer_declared(self, name: str) -> Declaration | None:
        return found if (found := self.declarations.get(name)) and is_integer(found.kind) else None

    def stem_of(self, atom: Atom) -> str:
        """A name without its subscript, or else nothing. An upright single letter is not the italic one."""
        if atom.text == r"\mathit" or (atom.text == WORD and len(atom.word) > 1):
            return atom.word
        if atom.letter in ("epsilon", "varepsilon"):
            self.log.epsilons.add(atom.letter)
            if len(self.log.epsilons) > 1 and not self.knows("varepsilon"):
                raise atom.error("both `\\epsilon` and `\\varepsilon` are used; declare `epsilon` and `varepsilon`")
            if not any(name.startswith("varepsilon") for name in (*self.variables, *self.definitions)):
                return "epsilon"
        return atom.letter or ""

    def name_of(self, atom: Atom) -> str:
        r"""`\theta_k` is `theta_k`. Nothing if it is no name, or its subscript is more than letters and digits."""
        stem = self.stem_of(atom)
        if not stem or atom.sub is None:
            return stem
        if extreme := sole(atom.sub, *EXTREMES):
            return f"{stem}_{extreme.text[1:]}"
        pieces = [each.word or each.letter or (each.text if each.text in DIGITS else "") for each in atom.sub]
        is_plain = pieces and all(map(str.isalnum, pieces)) and not any(each.scripted for each in atom.sub)
        return f"{stem}_{''.join(pieces)}" if is_plain else ""

    def only_name(self, atoms: Atoms) -> str:
        return self.name_of(atoms[0]) if len(atoms) == 1 and atoms[0].sup is None else ""

    def names_shown(self, atoms: Iterable[Atom]) -> frozenset[str]:
        return frozenset(name for atom in everything(atoms) for name in (atom.letter, self.name_of(atom)) if name)

    def symbol_of(self, atom: Atom) -> str:
        """The declared symbol that the atom shows, if any. A declared `a_1` is not a term of the sequence `a`."""
        if atom.text in BOLD and len(atom.body) == 1 and not atom.body[0].scripted:
            return name if self._is_vector_or_map(name := self.stem_of(atom.body[0])) else ""
        name = self.name_of(atom) if self.knows(self.name_of(atom)) else self.stem_of(atom)
        return name if name in self.symbols and name not in self.bound else ""

    def _is_vector_or_map(self, name: str) -> bool:
        return self.symbols.get(name) == "linear" or "vector" in self.symbols.get(name, "")

    def is_transposed(self, atom: Atom) -> bool:
        if (written := show(atom.sup or ())) == "T":
            return self._is_vector_or_map(self.symbol_of(atom)) or not self.knows("T")
        return written in TRANSPOSES

    def looks_applied(self, head: Atom, brackets: Atom) -> bool:
        """Tells `f(x)` from `d(x+1)` by their looks: a product has only the brackets that it needs."""
        symbol, body = _as_symbol(head), brackets.body
        if symbol is None:
            return brackets.text == "()" and _is_one_symbol(body) and any(atom.letter for atom in everything([head]))
        if _holds_arguments(brackets) or symbol in self.applied:
            return True
        if symbol in self.plain:
            return False
        if head.letter in FUNCTION_LETTERS or (head.text == WORD and len(head.word) > 1):
            return True
        needed = brackets.scripted or any(atom.text in SIGNS for atom in body[1:])
        return not (needed or brackets.parted or head.sup is not None)


def _as_symbol(atom: Atom) -> str | None:
    is_symbol = atom.letter or atom.word or atom.text in (*ACCENTS, "'") or (atom.text[1:].isalpha() and not atom.parts)
    return show([atom._replace(sup=None)]) if is_symbol else None


def _is_one_symbol(atoms: Atoms) -> bool:
    return len(atoms) == 1 and atoms[0].sup is None and _as_symbol(atoms[0]) is not None


def _holds_arguments(brackets: Atom) -> bool:
    body = brackets.body
    return _is_one_symbol(body) or is_numeral(body) or any(atom.text in (",", ";") for atom in body)
