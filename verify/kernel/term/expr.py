"""Expression trees. Equal trees are one object, so `is`, `==` and hashing cost nothing.

Nothing is simplified on construction: `x/x` stays a quotient, and keeps its hole at 0.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple, get_args
from weakref import WeakValueDictionary
from zlib import crc32

from flint import fmpq, fmpz

NumberKind = Literal["real", "integer", "even", "odd"]
# A `measurable` function's last argument is an outcome.
CoreKind = Literal[NumberKind, "outcome", "function", "measurable"]
VectorKind = Literal["vector", "vector function", "random vector", "random vector function"]
Kind = Literal[CoreKind, VectorKind, "random", "random function", "linear"]


def is_integer(kind: Kind) -> bool:
    return kind in ("integer", "even", "odd")


def is_number(kind: Kind) -> bool:
    return kind == "real" or is_integer(kind)


class Variable(NamedTuple):
    name: str
    kind: Kind = "real"


class Definition(NamedTuple):
    """A named expression. `body` has no free variable outside `parameters`, but may hold symbols.

    The first `written` parameters are written at each use; the others are variables that the body takes from its
    surroundings. `latex` is the author's notation, with #1, #2, ... for the written arguments.
    """

    name: str
    parameters: tuple[str, ...]
    written: int
    body: Expr
    latex: str | None = None


# The operators that are not functions, with their number of arguments; None is two or more. Any other operator names
# a function, and has only the meaning that `kernel.functions` gives it.
SCALAR_FORMS: dict[str, int | None] = {
    **dict.fromkeys(("num", "var", "oo"), 0),
    **dict.fromkeys(("add", "mul"), None),
    "if": 4,  # (left, right, then, otherwise); data is the relation's symbol
    **dict.fromkeys(("sum", "product", "integral"), 3),  # (body, lower, upper)
    "derivative": 2,  # (body, the point at which it is taken)
    "coefficient": 2,  # (body, n): the n-th Taylor coefficient at 0
}
STATEMENTS: dict[str, int | None] = {
    "is": 2,  # data is the relation's symbol
    "implies": 2,
    **dict.fromkeys(("and", "or"), None),
    "forall": 1,
    "finite": 1,  # of an expectation or a supremum
    "factorises": -1,  # these families of random variables are independent
}
FORMS: dict[str, int | None] = {
    **SCALAR_FORMS,
    **STATEMENTS,
    "symbol": -1,  # any number of arguments; data is the uninterpreted function, as a Variable
    **dict.fromkeys(("lambda", "expect", "supremum"), 1),
    **dict.fromkeys(("maximum", "minimum"), 3),  # (body, lower, upper)
    "image": 3,  # (body, the outcome at which it is taken, a number that stands for the linear map)
}
# A binder's data is the Variable that it binds in its first argument. These are the kinds that it may have.
BINDERS: dict[str, tuple[Kind, ...]] = {
    **dict.fromkeys(("sum", "product"), ("integer", "even", "odd")),
    **dict.fromkeys(("maximum", "minimum"), ("integer",)),
    **dict.fromkeys(("integral", "derivative", "coefficient"), ("real",)),
    **dict.fromkeys(("expect", "supremum", "image"), ("outcome",)),
    "lambda": ("real", "outcome"),
    "forall": ("real", "integer", "even", "odd", "outcome"),
}
_OF_SYMBOLS = [kind for kind in get_args(Kind) if kind not in BINDERS["forall"]]
SYMBOLS = ("<", "<=", "=", ">=", ">")
# No variable has this in its name, so a key that has it is no variable's.
RESERVED = "\0"

_NO_NAMES = frozenset[str]()
_interned: WeakValueDictionary[tuple[Any, ...], Expr] = WeakValueDictionary()


class Expr:
    """A node. `data` is a rational ("num"), a name ("var"), a Definition ("call"), a Variable or a symbol.

    `order` sorts nodes the same way in every process.
    """

    __slots__ = ("__weakref__", "args", "data", "free", "op", "order")
    op: str
    args: tuple[Expr, ...]
    data: Any
    free: frozenset[str]
    order: int

    def __new__(cls, op: str, args: tuple[Expr, ...] = (), data: Any = None) -> Expr:
        # Hashing an fmpq is slow.
        key = (op, args, (data.p, data.q) if type(data) is fmpq else data)
        if (node := _interned.get(key)) is not None:
            return node
        if not _is_well_formed(op, args, data):
            raise ValueError(f"malformed expression: {op} with {len(args)} arguments")
        node = object.__new__(cls)
        node.op, node.args, node.data = op, args, data
        node.free = _free_names(op, args, data)
        node.order = hash((_tag(op, data), *[argument.order for argument in args]))
        _interned[key] = node
        return node

    def __reduce__(self) -> tuple[Any, ...]:
        return Expr, (self.op, self.args, self.data)

    def __repr__(self) -> str:
        if self.op in ("num", "var"):
            return str(self.data)
        label = "" if self.data is None else f"[{self.data[0] if isinstance(self.data, tuple) else self.data}]"
        return f"{self.op}{label}({', '.join(map(repr, self.args))})" if self.args else self.op + label

    def __bool__(self) -> bool:
        raise TypeError("an expression has no truth value")


def _is_well_formed(op: str, args: tuple[Expr, ...], data: Any) -> bool:
    arity = FORMS.get(op, -1)
    if not {Expr}.issuperset(map(type, args)) or (len(args) < 2 if arity is None else arity not in (-1, len(args))):
        return False
    if op == "call":
        is_filled = type(data) is Definition and len(args) == len(data.parameters) == len(set(data.parameters))
        return is_filled and data.body.free - set(data.parameters) <= symbols_in(data.body)
    if op in BINDERS or op == "symbol":
        return type(data) is Variable and _is_name(data.name) and data.kind in BINDERS.get(op, _OF_SYMBOLS)
    if op in ("if", "is"):
        return data in SYMBOLS or (op, data) == ("is", "!=")
    return type(data) is fmpq if op == "num" else _is_name(data) if op == "var" else data is None


def _is_name(name: Any) -> bool:
    return type(name) is str and RESERVED not in name


def _free_names(op: str, args: tuple[Expr, ...], data: Any) -> frozenset[str]:
    free = _NO_NAMES
    if op in BINDERS:
        free, args = args[0].free - {data.name}, args[1:]
    elif op in ("var", "symbol"):
        free = frozenset((data if op == "var" else data.name,))
    elif op == "call":
        free = data.body.free - set(data.parameters)
    for argument in args:
        # Most nodes then share one set.
        free = argument.free if free <= argument.free else free | argument.free
    return free


def _tag(op: str, data: Any) -> int:
    if op == "num":
        return hash((abs(data.p), data.q, data.p < 0))  # Python gives -1 and -2 one hash.
    return crc32(f"{op} {data[0] if isinstance(data, tuple) else data}".encode())


def num(value: int | fmpz | fmpq, denominator: int | fmpz = 1) -> Expr:
    return _fraction(value.numerator, value.denominator * denominator)


@lru_cache(maxsize=1 << 12)
def _fraction(top: int | fmpz, bottom: int | fmpz) -> Expr:
    return Expr("num", (), fmpq(top, bottom))


def var(name: str) -> Expr:
    return Expr("var", (), name)


def apply(op: str, *args: Expr) -> Expr:
    return Expr(op, args)


ZERO, ONE, TWO, HALF, MINUS_ONE = num(0), num(1), num(2), num(1, 2), num(-1)
PI, E, INFINITY = Expr("pi"), Expr("e"), Expr("oo")


def nodes(expr: Expr) -> Iterator[Expr]:
    """Each distinct subtree once, children before parents. Definitions stay folded."""
    seen: set[Expr] = set()
    stack = [(expr, False)]
    while stack:
        node, finished = stack.pop()
        if finished:
            yield node
        elif node not in seen:
            seen.add(node)
            stack.append((node, True))
            stack.extend((argument, False) for argument in reversed(node.args))


def symbols_in(expr: Expr) -> set[str]:
    """The names of its uninterpreted functions, with those inside definitions."""
    own = {node.data.name for node in nodes(expr) if node.op == "symbol"}
    return own.union(*(node.data.body.free - set(node.data.parameters) for node in nodes(expr) if node.op == "call"))


def fresh_name(stem: str, taken: frozenset[str] | set[str]) -> str:
    name, count = stem, 0
    while name in taken:
        count += 1
        name = f"{stem}_{count}"
    return name


def substitute(expr: Expr, values: Mapping[str, Expr]) -> Expr:
    """Replace free variables all at once, renaming any bound variable that would capture one.

    A symbol's value is a `lambda`, and may be put only into a term with no folded definition.
    """
    done: dict[Expr, Expr] = {}

    def visit(node: Expr) -> Expr:
        if node.free.isdisjoint(values):
            return node
        if node not in done:
            if node.op == "var":
                done[node] = values[node.data]
            elif node.op == "symbol" and node.data.name in values:
                done[node] = applied(values[node.data.name], tuple(map(visit, node.args)))
            elif node.op in BINDERS:
                body, bound = node.args[0], node.data
                inner = {name: values[name] for name in body.free if name in values and name != bound.name}
                incoming = frozenset[str]().union(*[value.free for value in inner.values()])
                if bound.name in incoming:
                    bound = Variable(fresh_name(bound.name, incoming | body.free), bound.kind)
                    inner[node.data.name] = var(bound.name)
                done[node] = Expr(node.op, (substitute(body, inner), *map(visit, node.args[1:])), bound)
            else:
                done[node] = Expr(node.op, tuple(map(visit, node.args)), node.data)
        return done[node]

    return visit(expr)


def applied(function: Expr, arguments: tuple[Expr, ...]) -> Expr:
    """The body of a `lambda`, with an argument for each of its parameters."""
    names = []
    while function.op == "lambda":
        names.append(function.data.name)
        function = function.args[0]
    return substitute(function, dict(zip(names, arguments, strict=True)))
