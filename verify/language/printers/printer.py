"""What the text printer and the LaTeX printer share: claims, declarations and statements, as a reader sees them."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import ClassVar, Self

from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import Definition, Expr, nodes, var
from verify.language.names import NAMED_CONSTANTS
from verify.language.printers.surface import surface
from verify.language.sets import as_declared, is_set, over_set

Printable = Expr | Relation | Declaration | Claim | Definition

CONNECTIVES = ("and", "or", "implies")


class Printer(ABC):
    """`names` hide the constants and functions that are spelt so. With `fractions`, 0.5 prints as 1/2.

    `forms` has the spelling of each sign and phrase that the methods here put together, with %s for its parts.
    """

    forms: ClassVar[Mapping[str, str]]

    def __init__(self, names: frozenset[str], fractions: bool):
        self.names, self.fractions = names, fractions

    @abstractmethod
    def show(self, expr: Expr) -> str:
        """An expression that is in its `surface` form."""

    @abstractmethod
    def name(self, name: str) -> str: ...

    @abstractmethod
    def bracket(self, shown: str, /) -> str: ...

    @abstractmethod
    def unbounded(self, declared: Declaration, words: str) -> str:
        """A variable with no range. `words` give its role and its kind."""

    def having(self, *names: str) -> Self:
        return type(self)(self.names.union(names), self.fractions)

    def form(self, form: str, *parts: str) -> str:
        return self.forms[form] % parts

    def listed(self, exprs: Iterable[Expr]) -> str:
        return ", ".join([self.show(expr) for expr in exprs])

    def side(self, expr: Expr) -> str:
        return _side(type(self), self.names, self.fractions, expr)

    def print(self, item: Printable) -> str:
        match item:
            case Expr():
                return self.side(item)
            case Definition():
                use = Expr("call", tuple(map(var, item.parameters)), item)
                return self.relations([Relation(use, "=", item.body)])
            case Relation():
                return self.relations([item])
            case Declaration():
                return self.declaration(item)
        claim = as_declared(item)
        phrases = {
            "for some": claim.constant and self.name(claim.constant),
            "for": self.form("next variable").join(map(self.declaration, claim.declarations)),
            "given": self.relations(claim.hypotheses),
        }
        return self.relations(claim.relations) + "".join(self.form(key, part) for key, part in phrases.items() if part)

    def relations(self, relations: Sequence[Relation]) -> str:
        """A relation that starts from the side at which the one before it ends continues its chain."""
        chains: list[str] = []
        end = None
        for relation in relations:
            left, symbol, right = relation
            if relation.is_statement:
                is_enclosed = left.op == "forall" and len(relations) > 1
                chains.append(self.form("among others", self.side(left)) if is_enclosed else self.side(left))
                end = None
            else:
                start = chains.pop() if left is end else self.side(left)
                chains.append(self.compared(start, symbol, self.side(right)))
                end = right
        return self.form("next chain").join(chains)

    def compared(self, left: str, symbol: str, right: str) -> str:
        return f"{left} {self.forms.get(symbol, symbol)} {right}"

    def declaration(self, declared: Declaration) -> str:
        name, kind, lower, upper, lower_open, upper_open, role, dimension = declared
        words = " ".join(word for word in (role, kind) if word not in ("any", "real"))
        if is_set(name, self.names):
            return self.form("kind", "set", self.name(name))
        if dimension is not None:
            size = self.side(dimension)
            shown = self.form("in space", self.name(name), self.form("size", size) if dimension.args else size)
        elif lower is not None and upper is not None:
            ends = "[("[lower_open], self.side(lower), self.side(upper), "])"[upper_open]
            shown = self.form("in interval", self.name(name), *ends)
        elif not (shown := self.relations(declared.range)):
            return self.unbounded(declared, words)
        return self.form("kind", words, shown) if words else shown

    def shared(self, expr: Expr) -> str | None:
        """Statements, symbols, and each operator that has a row in `forms`."""
        op, args = expr.op, expr.args
        if op == "forall":
            declared, body = quantified(expr)
            inside = self.having(*(each[0] for each in declared))
            ranges = self.form("next variable").join(map(inside._range, declared))
            return inside.show(body) + (ranges and self.form("for all", ranges))
        if op == "is":
            return self.compared(self.show(args[0]), expr.data, self.show(args[1]))
        if op in CONNECTIVES:
            parts = [
                self.bracket(self.show(part)) if part.op in (*CONNECTIVES, "forall") else self.show(part)
                for part in args
            ]
            return self.form("connective", op).join(parts)
        if op == "lambda":
            return self._function(expr)
        if op == "symbol":
            return self.applied(self.name(expr.data.name), written_arguments(expr))
        return self.form(op, self.listed(args)) if op in self.forms else None

    def applied(self, head: str, arguments: Sequence[Expr]) -> str:
        return head + self.bracket(self.listed(arguments)) if arguments else head

    def _range(self, variable: Declaration | tuple[str, str]) -> str:
        if isinstance(variable, Declaration):
            return self.declaration(variable)
        return self.form("in set", *map(self.name, variable))

    def _function(self, body: Expr) -> str:
        """The name of the symbol that a `lambda` only passes its arguments to, or else its body."""
        parameters = []
        while body.op == "lambda":
            parameters.append(var(body.data.name))
            body = body.args[0]
        return self.name(body.data.name) if body.op == "symbol" and list(body.args) == parameters else self.show(body)


@lru_cache(maxsize=1 << 12)  # A record shows each side in several places.
def _side(printer: type[Printer], names: frozenset[str], fractions: bool, expr: Expr) -> str:
    return printer(names, fractions).show(surface(expr, fractions))


@lru_cache(maxsize=1 << 12)
def names_in_use(item: Printable) -> frozenset[str]:
    """The variables and definitions that hide a constant or a function of the same name."""
    match item:
        case Expr():
            return item.free | {node.data.name for node in nodes(item) if node.op == "call"}
        case Definition():
            return names_in_use(item.body) | {item.name, *item.parameters}
        case Relation():
            return names_in_use(item.left) | names_in_use(item.right)
        case Declaration():
            return frozenset((item.name,)).union(*map(names_in_use, item.range))
    return frozenset[str]().union(*map(names_in_use, (*item.declarations, *item.hypotheses, *item.relations)))


def settings(call: Expr, shown: Container[int]) -> list[tuple[str, Expr]]:
    """A definition's arguments, but for those at the places `shown` and those that are just their own variable."""
    hidden = [pair for place, pair in enumerate(zip(call.data.parameters, call.args)) if place not in shown]
    return [(name, value) for name, value in hidden if value not in (var(name), NAMED_CONSTANTS.get(name))]


def quantified(statement: Expr) -> tuple[list[Declaration | tuple[str, str]], Expr]:
    """The variables of a `for all`, each with its range or its set, and what is said of them. Hidden ones go."""
    declarations: list[Declaration | tuple[str, str]] = []
    while statement.op == "forall":
        declared, statement = Declaration(*statement.data), statement.args[0]
        while statement.op == "implies" and (narrowed := _narrowed(declared, statement.args[0])):
            declared, statement = narrowed, statement.args[1]
        if found := over_set(declared.name, statement, declared.lower, declared.upper):
            declarations.append((declared.name, found[0]))
            statement = found[1]
        elif declared.kind != "outcome" and declared.name != "#k":
            declarations.append(declared)
    return declarations, statement


def _narrowed(declared: Declaration, guard: Expr) -> Declaration | None:
    if guard.op != "is" or guard.args[0] is not var(declared.name) or declared.name in guard.args[1].free:
        return None
    if guard.data in (">", ">=") and declared.lower is None:
        return declared._replace(lower=guard.args[1], lower_open=guard.data == ">")
    if guard.data in ("<", "<=") and declared.upper is None:
        return declared._replace(upper=guard.args[1], upper_open=guard.data == "<")
    return None


def written_arguments(symbol: Expr) -> tuple[Expr, ...]:
    return symbol.args[:-1] if symbol.data.kind == "measurable" else symbol.args
