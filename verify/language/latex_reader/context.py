"""What the names in a formula mean at one place."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from verify.kernel.term.claim import Declaration
from verify.kernel.term.expr import Definition, Expr, is_integer, nodes
from verify.language.latex_reader.application import Usage, usage_in
from verify.language.latex_reader.atoms import Atoms
from verify.language.latex_reader.bindings import Binding

_KEEPS_INTEGERS = ("add", "sub", "mul", "neg", "min", "max")


@dataclass
class Log:
    """What has been met so far in one display. `notes` tell the reader of the report how notation was taken."""

    notes: list[str] = field(default_factory=list)
    integrated: set[str] = field(default_factory=set)
    summed: set[str] = field(default_factory=set)
    epsilons: set[str] = field(default_factory=set)


class Context(NamedTuple):
    """`bound` names belong to an operator around this place; `dummies` are those of a sum, product or integral."""

    declarations: Mapping[str, Declaration]
    definitions: Mapping[str, Definition]
    log: Log
    bindings: tuple[Binding, ...] = ()
    log_base: Expr | None = None
    bound: frozenset[str] = frozenset()
    dummies: frozenset[str] = frozenset()
    depth: int = 0
    usage: Usage = Usage()
    large: str | None = None  # the variable that the mark says is large

    def of(self, formula: Atoms) -> Context:
        return self._replace(usage=usage_in(formula, *[binding.pattern for binding in self.bindings]))

    def is_variable(self, name: str | None) -> bool:
        return name in self.bound or name in self.declarations

    def knows(self, name: str) -> bool:
        return self.is_variable(name) or name in self.definitions

    def binding(self, name: str, dummy: bool = False) -> Context:
        dummies = self.dummies | {name} if dummy else self.dummies - {name}
        return self._replace(bound=self.bound | {name}, dummies=dummies)

    def is_integer(self, expr: Expr) -> bool:
        """Certainly an integer, by its form alone."""
        if expr.op in ("floor", "ceil"):
            return True
        return all(
            (node.op == "num" and node.data.q == 1)
            or node.op in _KEEPS_INTEGERS
            or (node.op == "var" and self._is_integer_variable(node.data))
            for node in nodes(expr)
        )

    def _is_integer_variable(self, name: str) -> bool:
        if name in self.bound:
            return name in self.log.summed and name not in self.log.integrated and name in self.dummies
        return is_integer(self.declarations[name].kind)
