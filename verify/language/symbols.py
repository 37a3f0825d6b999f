"""The elaborator's cases for uninterpreted symbols, and for what is said of vectors and random variables."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Protocol, Self

from verify.kernel.term.expr import INFINITY, TWO, Definition, Expr, Kind, Variable, apply, nodes, var
from verify.kernel.term.sorts import VECTOR, is_scalar, sort_of, unfolded
from verify.kernel.term.statements import function
from verify.language import sets
from verify.language.syntax import Node, new_name, operation

# Each name's operator.
OPERATORS = {
    "norm": "norm",
    "inner": "inner",
    "Expect": "mean",
    "Var": "variance",
    "Prob": "probability",
    "Indicator": "indicator",
    "transpose": "transposed",
}
# LaTeX has two more. A `dot` is an inner product between vectors, and else a product.
OPERATIONS = (*OPERATORS.values(), "dot", "coordinate")
_USAGE = {
    "norm": "norm(x) or norm(x, p)",
    "inner": "inner(x, y)",
    "mean": "Expect(X)",
    "variance": "Var(X)",
    "probability": "Prob(X > t)",
    "indicator": "Indicator(X > t)",
    "transposed": "transpose(A(x)), for the transpose of A applied to x",
}
PREDICATES = ("convex", "concave", "increasing", "decreasing", "independent", "finite")


class Elaborating(Protocol):
    """What this module and `declarations` ask of the elaborator, which calls them."""

    @property
    def variables(self) -> Mapping[str, Kind]: ...
    @property
    def definitions(self) -> Mapping[str, Definition]: ...
    def having(self, names: Iterable[str], kind: Kind = ...) -> Self: ...
    def awaiting(self, later: frozenset[str]) -> Self: ...
    def expression(self, node: Node, depth: int = ...) -> Expr: ...
    def number(self, node: Node, depth: int = ...) -> Expr: ...
    def statement(self, node: Node, depth: int) -> Expr: ...
    def is_whole(self, expr: Expr) -> bool: ...
    def end(self, node: Node, unbounded: Expr) -> Expr | None: ...
    def interval(self, node: Node) -> tuple[Expr | None, Expr | None, bool, bool]: ...


def use(node: Node, kind: Kind, arguments: tuple[Expr, ...]) -> Expr:
    """A symbol with the arguments written after it. A vector's is a coordinate, and a linear map's last its operand."""
    name, symbol = node.text, Variable(node.text, kind)
    if not arguments and ("function" in kind or kind == "linear"):
        raise node.error(f"`{name}` is declared as {kind}, and needs its arguments: {name}(...)")
    if kind == "linear":
        if node.latex and VECTOR not in (sort := sort_of(arguments[-1])) and (node.refusal or not sort):
            raise node.error(node.refusal or f"`{node.latex}` is applied to a plain number; add brackets")
        return apply("mapped", Expr("symbol", arguments[:-1], symbol), arguments[-1])
    if "function" in kind or not arguments:
        return Expr("symbol", arguments, symbol)
    if "vector" not in kind or arguments[1:]:
        raise node.error(f"`{name}` is declared as {kind}: write {name}*(...), or declare it `{kind} function`")
    return apply("coordinate", Expr("symbol", (), symbol), *arguments)


@lru_cache(maxsize=1 << 12)
def uses(*terms: Expr) -> tuple[Expr, ...]:
    """Each use of a symbol, with those inside definitions."""
    parts = [node for term in terms if not is_scalar(term) for node in nodes(term) if node.op in ("symbol", "call")]
    return tuple(use for node in parts for use in (uses(node.data.body) if node.op == "call" else [node]))


def with_sorts_passed(term: Expr) -> Expr:
    """Writes out each definition that is given a vector, or that could average a random argument.

    A folded definition takes numbers: its `Expect(Y)` would treat Y as a constant.
    """
    if is_scalar(term):
        return term
    term = Expr(term.op, tuple(map(with_sorts_passed, term.args)), term.data)
    if term.op == "call":
        sorts = list(map(sort_of, term.args))
        if any(VECTOR in sort for sort in sorts) or (any(sorts) and not is_scalar(term.data.body)):
            return with_sorts_passed(unfolded(term))
    return term


def operator(names: Elaborating, op: str, node: Node, depth: int) -> Expr:
    parts = node.parts
    if op in _USAGE and len(parts) not in {"norm": (1, 2), "inner": (2,)}.get(op, (1,)):
        raise node.error(f"write {_USAGE[op]}")
    if op in ("probability", "indicator"):
        return apply(op, _event(names.statement(parts[0], depth), node))
    operands = [names.expression(part, depth) for part in parts[: 1 if op == "norm" else 2]]
    are_vectors = all(VECTOR in sort_of(each) for each in operands)
    if node.latex and op in ("norm", "inner") and not (are_vectors if node.refusal else any(map(sort_of, operands))):
        raise node.error(f"`{node.latex}` is for vectors; declare `vector x`, or `vector function x` for x_t")
    if op == "coordinate" and node.refusal and VECTOR not in sort_of(operands[0]):
        raise parts[1].error(node.refusal)
    if op == "norm":
        order = TWO if not parts[1:] else INFINITY if parts[1].name == "oo" else names.number(parts[1], depth)
        return apply(op, *operands, order)
    if op == "transposed":
        if operands[0].op != "mapped":
            raise node.error(f"write {_USAGE[op]}")
        return apply(op, *operands[0].args)
    return apply(op if op != "dot" else "inner" if are_vectors else "mul", *operands)


def over_sets(items: Sequence[Node], declared: Container[str]) -> tuple[list[Node], dict[str, str]]:
    """Turns each `i in S` of a `for all` into `integer i in [1, |S|]`, and tells which set each such name has."""
    found: list[Node] = []
    runs_through: dict[str, str] = {}
    current = None
    for item in reversed(items):
        phrase = item.parts[0] if item.matches("kind before", "integer") else item
        if phrase.form == "member" and sets.is_set(phrase.parts[1].name, declared):
            phrase, current = phrase.parts
        elif item.form != "name":
            current = None
        if current is not None:
            runs_through[new_name(phrase)] = current.text
            ends = Node("group", item.at, "[]", (Node("number", item.at, "1"), operation("abs", item.at, current)))
            item = Node("kind before", item.at, "integer", (Node("member", item.at, "", (phrase, ends)),))
        found.insert(0, item)
    return found, runs_through


def _event(statement: Expr, node: Node) -> Expr:
    if statement.op not in ("is", "and", "or"):
        raise node.error("an event is made of relations, `and` and `or`")
    for part in () if statement.op == "is" else statement.args:
        _event(part, node)
    return statement


def predicate(names: Elaborating, node: Node, depth: int) -> Expr:
    name = node.text
    if name == "independent":
        return apply(name, *(_family(names, part, ("random", "random function")) for part in node.parts))
    if node.parts[1:]:
        raise node.error(f"`{name}` takes one argument")
    if name != "finite":
        return apply(name, _family(names, node.parts[0], ("function",)))
    subject = names.expression(node.parts[0], depth)
    is_supremum = subject.op == "norm" and subject.args[1] is INFINITY
    if subject.op not in ("mean", "variance", "probability") and not is_supremum:
        raise node.error("write finite(Expect(...)) or finite(norm(X, oo))")
    return apply(name, subject)


def _family(names: Elaborating, node: Node, kinds: tuple[Kind, ...]) -> Expr:
    """A symbol that is named without its argument."""
    kind = names.variables.get(node.name or "")
    if kind is None or kind not in kinds:
        raise node.error(f"expected the name of something declared as {' or '.join(kinds)}")
    return as_function(Variable(node.text, kind), ["#1"] if "function" in kind else [])


def as_function(symbol: Variable, parameters: Sequence[str]) -> Expr:
    return function(map(Variable, parameters), Expr("symbol", tuple(map(var, parameters)), symbol))
