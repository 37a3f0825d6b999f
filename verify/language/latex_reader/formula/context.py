"""What the parser must know to cut a formula into factors: which names are taken, and which take arguments."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from verify.kernel.term.claim import Declaration
from verify.kernel.term.expr import Definition, Kind, is_number
from verify.language.latex_reader.formula.application import Usage, usage_in
from verify.language.latex_reader.formula.bindings import Binding
from verify.language.latex_reader.layout.atoms import Atom, Atoms, everything
from verify.language.latex_reader.vocabulary import DIGITS, WORD


@dataclass
class Sightings:
    """What has been met so far in one display. `notes` tell the reader of the report how notation was taken."""

    notes: list[str] = field(default_factory=list)
    integrated: set[str] = field(default_factory=set)
    summed: set[str] = field(default_factory=set)
    epsilons: set[str] = field(default_factory=set)
    typefaces: dict[str, str] = field(default_factory=dict)


class FormulaContext(NamedTuple):
    """`bound` names belong to an operator around this place."""

    variables: frozenset[str]
    definitions: Mapping[str, Definition]
    log: Sightings
    bindings: tuple[Binding, ...] = ()
    declarations: Mapping[str, Declaration] = {}
    bound: frozenset[str] = frozenset()
    depth: int = 0
    usage: Usage = Usage()
    formula: Atoms = ()

    @property
    def symbols(self) -> dict[str, Kind]:
        """The declared functions, vectors, random variables and linear maps."""
        return {name: each.kind for name, each in self.declarations.items() if not is_number(each.kind)}

    def of(self, formula: Atoms) -> FormulaContext:
        return self._replace(usage=usage_in(formula, *[each.pattern for each in self.bindings]), formula=formula)

    def is_variable(self, name: str | None) -> bool:
        return name in self.bound or name in self.variables

    def knows(self, name: str) -> bool:
        return self.is_variable(name) or name in self.definitions

    def binding(self, *names: str) -> FormulaContext:
        return self._replace(bound=self.bound.union(names))


def stem_of(atom: Atom, context: FormulaContext) -> str | None:
    """A name without its subscript. An upright single letter is not the italic one."""
    if atom.text == r"\mathit" or (atom.text == WORD and len(atom.word) > 1):
        return atom.word or None
    if atom.letter in ("epsilon", "varepsilon"):
        context.log.epsilons.add(atom.letter)
        if len(context.log.epsilons) > 1 and not context.knows("varepsilon"):
            raise atom.error("both `\\epsilon` and `\\varepsilon` are used; declare `epsilon` and `varepsilon`")
        if not any(name.startswith("varepsilon") for name in (*context.variables, *context.definitions)):
            return "epsilon"
    return atom.letter


def name_of(atom: Atom, context: FormulaContext) -> str | None:
    r"""`\theta_k` is `theta_k`. None if the atom is no name, or its subscript is more than letters and digits."""
    stem = stem_of(atom, context)
    if stem is None or atom.sub is None:
        return stem
    pieces = [
        "" if each.scripted else each.word or each.letter or (each.text if each.text in DIGITS else "")
        for each in atom.sub
    ]
    if len(atom.sub) == 1 and atom.sub[0].text in (r"\min", r"\max") and not atom.sub[0].scripted:
        pieces = [atom.sub[0].text[1:]]
    return f"{stem}_{''.join(pieces)}" if pieces and all(map(str.isalnum, pieces)) else None


def only_name(atoms: Atoms, context: FormulaContext) -> str | None:
    return name_of(atoms[0], context) if len(atoms) == 1 and atoms[0].sup is None else None


def names_shown(atoms: Iterable[Atom], context: FormulaContext) -> frozenset[str]:
    return frozenset(name for atom in everything(atoms) for name in (atom.letter, name_of(atom, context)) if name)
