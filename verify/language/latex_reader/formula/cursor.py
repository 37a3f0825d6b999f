"""A place in one list of atoms. The modules beside this one read their own constructs from it."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager

from verify.errors import InputError
from verify.language.latex_reader.formula.context import FormulaContext
from verify.language.latex_reader.formula.refusals import unbound, unknown
from verify.language.latex_reader.layout.atoms import Atom, Atoms, brief, show, sole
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

    @property
    def here(self) -> Atom:
        return self.atoms[self.index]

    def peek(self, ahead: int = 0) -> Atom | None:
        position = self.index + ahead
        return self.atoms[position] if 0 <= position < len(self.atoms) else None

    def text(self, ahead: int = 0) -> str:
        return atom.text if (atom := self.peek(ahead)) else ""

    def take(self) -> Atom:
        if (atom := self.peek()) is None:
            last = self.peek(-1) or self.at
            raise last.error(f"a formula is missing {'after' if self.atoms else 'at'} `{last.shown}`")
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

    def arguments(self, brackets: Atom, at: Atom | None = None) -> list[Node]:
        return [self.read(entry, at or brackets) for entry in brackets.entries]

    @contextmanager
    def binding(self, *names: str) -> Iterator[None]:
        outer, self.context = self.context, self.context.binding(*names)
        yield
        self.context = outer

    def unclear_reach(self, start: int) -> InputError:
        """The operator at `start` has taken what has been read since. It may reach over the rest of the term too."""
        head, first, rest = self.atoms[start], self.since(start + 1), brief(self.rest_of_term())
        sign = head.shown
        return head.ambiguous(f"{sign}{first} {rest}", f"{sign}[{first}] {rest}", f"{sign}[{first} {rest}]")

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
        if self.context.is_transposed(atom) and any("vector" in kind for kind in self.context.symbols.values()):
            return Node("opaque", atom, TRANSPOSE, (node,), refusal=f"`{atom.shown}` needs a vector after it")
        if show(atom.sup) in (TIMES, r"\star", r"\prime", r"\dagger", r"\top", *SIGNS):
            raise unbound(atom, atom.shown.replace(TIMES + "}", "*}"))
        inside = brackets.body if (brackets := sole(atom.sup, *BRACKETS)) else ()
        if len(inside) == 1 and not inside[0].parts and not inside[0].scripted:
            advice = "drop the brackets, or bind the notation with `read`"
            raise atom.ambiguous(atom.shown, atom._replace(sup=inside).shown, "an upper index or a derivative", advice)
        return operation("pow", node.at, node, self.read(atom.sup, atom))
