"""A place in one list of atoms. The modules beside this one read their own constructs from it."""

from __future__ import annotations

from abc import ABC, abstractmethod

from verify.language.latex_reader.formula.context import FormulaContext
from verify.language.latex_reader.formula.refusals import unbound, unknown
from verify.language.latex_reader.layout.atoms import Atom, Atoms, ambiguous, brief, show
from verify.language.latex_reader.vocabulary import BRACKETS, SIGNS, TIMES
from verify.language.syntax import Node, operation

# The text of a node for a transposed vector, which waits for the factor after it.
TRANSPOSE = "transpose"


class Cursor(ABC):
    """`reaching` holds the sums and products whose terms have no brackets: where each starts, by its index."""

    def __init__(self, atoms: Atoms, at: Atom, context: FormulaContext):
        self.atoms, self.at, self.context, self.index = atoms, at, context, 0
        self.reaching: dict[str, int] = {}

    @abstractmethod
    def whole(self) -> Node: ...

    @abstractmethod
    def signed_term(self) -> Node: ...

    @abstractmethod
    def factor(self, tight: bool = False) -> Node:
        """`tight`: it stands after `/` or a function's name, which take one factor only."""

    @abstractmethod
    def is_transposed(self, atom: Atom) -> bool: ...

    def peek(self, ahead: int = 0) -> Atom | None:
        position = self.index + ahead
        return self.atoms[position] if 0 <= position < len(self.atoms) else None

    def text(self, ahead: int = 0) -> str:
        return atom.text if (atom := self.peek(ahead)) else ""

    def take(self) -> Atom:
        if (atom := self.peek()) is None:
            last = self.peek(-1) or self.at
            raise last.error(f"a formula is missing {'after' if self.atoms else 'at'} `{brief([last])}`")
        self.index += 1
        return atom

    def since(self, start: int) -> str:
        return brief(self.atoms[start : self.index])

    def rest_of_term(self) -> Atoms:
        ends = (at for at in range(self.index, len(self.atoms)) if self.atoms[at].text in SIGNS)
        return self.atoms[self.index : next(ends, len(self.atoms))]

    def read(self, atoms: Atoms, at: Atom, context: FormulaContext | None = None) -> Node:
        """`at` is blamed if there are no atoms."""
        return type(self)(atoms, at, context or self.context).whole()

    def limit(self, atoms: Atoms, at: Atom) -> Node:
        """An end of a range, which may be infinite."""
        if len(atoms) > 2 or show(atoms) not in (r"\infty", r"+\infty", r"-\infty"):
            return self.read(atoms, at)
        infinity = Node("name", atoms[0], "oo")
        return operation("neg", atoms[0], infinity) if atoms[0].text == "-" else infinity

    def raised(self, node: Node, atom: Atom) -> Node:
        """With the atom's exponent, if it has one. Any subscript has been used or is refused."""
        if atom.sub is not None:
            raise unknown(atom)
        if atom.sup is None:
            return node
        if self.is_transposed(atom):
            return Node("opaque", atom, TRANSPOSE, (node,), refusal=f"`{brief([atom])}` needs a vector after it")
        if show(atom.sup) in (TIMES, r"\star", r"\prime", r"\dagger", r"\top", *SIGNS):
            raise unbound(atom, brief([atom]).replace(TIMES + "}", "*}"))
        if len(atom.sup) == 1 and atom.sup[0].text in BRACKETS and not atom.sup[0].scripted:
            inside = atom.sup[0].body
            if len(inside) == 1 and not inside[0].parts and not inside[0].scripted:
                plain = brief([atom._replace(sup=inside)])
                advice = "drop the brackets, or bind the notation with `read`"
                raise ambiguous(atom, brief([atom]), plain, "an upper index or a derivative", advice)
        return operation("pow", node.at, node, self.read(atom.sup, atom))
