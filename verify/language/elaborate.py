"""Gives a syntax tree its meaning: looks names up, binds variables, counts arguments, and makes expressions.

A new construct is one form in `syntax` and one case in `Elaborator._build`.
"""

from __future__ import annotations

from collections.abc import Callable, Container, Iterable, Mapping, Sequence
from itertools import repeat
from typing import NamedTuple

from verify.errors import InputError
from verify.kernel.functions.lowering import ARITY
from verify.kernel.term.claim import Declaration, Relation, asserted
from verify.kernel.term.expr import (
    BINDERS,
    INFINITY,
    ONE,
    Definition,
    Expr,
    Kind,
    Variable,
    apply,
    is_integer,
    is_number,
    nodes,
    num,
    substitute,
    var,
)
from verify.kernel.term.sorts import NUMBER, STATEMENT, Sort, is_scalar, sort_of
from verify.kernel.term.statements import compare, for_all
from verify.language import orders, sets, symbols
from verify.language.declarations import MINUS_INFINITY, declarations_of
from verify.language.limits import MAX_DEPTH, TOO_DEEP, check_extent, read_decimal
from verify.language.names import CONSTANTS, FORMS, FUNCTIONS, NAMED_CONSTANTS, suggestion
from verify.language.printers.text import to_text
from verify.language.symbols import OPERATORS, PREDICATES
from verify.language.syntax import Node, blamed_on, links, new_name

_KEEPS_INTEGERS = ("add", "sub", "mul", "neg", "min", "max")


class Elaborator(NamedTuple):
    """The names in scope. In a definition's body (`open`), any other name is a variable of its surroundings.

    `bound` variables belong to an operator around this place, and `hiding` are the indices among them that have the
    name of a declared variable. `notes` receives what the reader of a report should know of how LaTeX was taken.
    """

    variables: Mapping[str, Kind] = {}
    definitions: Mapping[str, Definition] = {}
    log_base: Node | None = None
    open: bool = False
    constant: bool = False
    later: frozenset[str] = frozenset()
    bound: frozenset[str] = frozenset()
    hiding: frozenset[str] = frozenset()
    notes: list[str] | None = None

    def having(self, names: Iterable[str], kind: Kind = "real") -> Elaborator:
        return self._replace(variables={**self.variables, **dict.fromkeys(names, kind)})

    def awaiting(self, later: frozenset[str]) -> Elaborator:
        """`e in [1, e]` would read as a range that mentions itself, so a later name hides a constant too."""
        return self._replace(variables={n: kind for n, kind in self.variables.items() if n not in later}, later=later)

    def number(self, node: Node, depth: int = 0) -> Expr:
        if _sort(expr := self.expression(node, depth), node) != NUMBER:
            raise node.error("a plain number is needed here")
        return expr

    def expression(self, node: Node, depth: int = 0) -> Expr:
        expr = self._build(node, depth)
        with blamed_on(node):
            expr = symbols.with_sorts_passed(check_extent(expr))
        if STATEMENT in _sort(expr, node):
            raise node.error("expected an expression here, not a statement")
        return expr

    def relations(self, *chains: Node, depth: int = 0) -> tuple[Relation, ...]:
        """Each link of each chain."""
        return tuple(relation for chain in chains for relation in self._links(chain, depth))

    def _links(self, chain: Node, depth: int) -> list[Relation]:
        if depth > MAX_DEPTH:
            raise chain.error(TOO_DEEP)
        if chain.matches("connective", "and") or (chain.text == "()" and len(chain.parts) == 1):
            return list(self.relations(*chain.parts, depth=depth + 1))
        if chain.form in ("connective", "for all") or (chain.form == "call" and self._is_built_in(chain, PREDICATES)):
            _sort(statement := self._compound(chain, depth + 3), chain)
            return [asserted(statement)]
        return self._comparisons(chain, depth)

    def statement(self, node: Node, depth: int) -> Expr:
        return _conjunction(self._links(node, depth))

    def _compound(self, node: Node, depth: int) -> Expr:
        if node.form == "call":
            return symbols.predicate(self, node, depth)
        if node.form == "connective":
            return Expr("or", tuple(self.statement(part, depth) for part in node.parts))
        return self.for_all(node.parts[1:], lambda inner: inner.relations(node.parts[0], depth=depth))

    def for_all(self, items: Sequence[Node], body: Callable[[Elaborator], Sequence[Relation]]) -> Expr:
        """`items` declare the variables, and `body` reads what is said of them."""
        items, runs_through = symbols.over_sets(items, self.variables)
        declared, inner = declarations_of([items], self), self
        for each in declared:
            if not is_number(each.kind) or each.role != "any":
                raise items[0].error(f"`for all` ranges over numbers; declare `{each.name}` with the claim's variables")
            inner = inner._binding([each.name], each.kind)
        statement = _conjunction(body(inner))
        for each in reversed(declared):
            if each.name in runs_through:
                statement = sets.running_through(runs_through[each.name], each.name, statement)
            statement = for_all(Variable(each.name, each.kind), [compare(*end) for end in each.range], statement)
        _sort(statement, items[0])
        return statement

    def _is_built_in(self, call: Node, names: Container[str]) -> bool:
        """An author's own name hides one of ours."""
        return call.text in names and call.text not in self.variables and call.text not in self.definitions

    def _comparisons(self, chain: Node, depth: int) -> list[Relation]:
        if chain.form == "member":
            subject = self.expression(chain.parts[0], depth)
            if ends := Declaration("", "real", *self.interval(chain.parts[1], depth)).range:
                return [_well_sorted(end._replace(left=subject), chain) for end in ends]
        sides, signs = links(chain)
        if not signs:
            raise chain.error("expected a relation: two sides joined by <, <=, =, >= or >")
        if not self._has_orders(*sides):
            exprs = [self.expression(side, depth) for side in sides]
            return [_well_sorted(each, chain) for each in map(Relation, exprs, signs, exprs[1:])]
        if depth:
            raise chain.error("an O cannot stand inside brackets, an event, an `and`, an `or` or a `for all`")
        return list(map(self.link, sides, signs, sides[1:]))

    def _has_orders(self, *sides: Node) -> bool:
        return "O" not in self.variables and "O" not in self.definitions and any(map(orders.has_order, sides))

    def link(self, left: Node, symbol: str, right: Node) -> Relation:
        """Either side may hold terms O(B)."""
        if self._has_orders(left, right):
            return _well_sorted(orders.relation(left, symbol, right, self.expression), left)
        return _well_sorted(Relation(self.expression(left), symbol, self.expression(right)), left)

    def interval(self, node: Node, depth: int = 0) -> tuple[Expr | None, Expr | None, bool, bool]:
        if node.form != "group" or len(node.parts) != 2:
            raise node.error("expected an interval, such as (0, 1] or [1, oo)")
        lower, upper = self.end(node.parts[0], MINUS_INFINITY, depth), self.end(node.parts[1], INFINITY, depth)
        return lower, upper, lower is not None and node.text[0] == "(", upper is not None and node.text[1] == ")"

    def end(self, node: Node, unbounded: Expr, depth: int = 0) -> Expr | None:
        """An end of a range; None if it is the infinity that belongs on that side."""
        if (infinity := _infinity(node)) is None:
            return self.number(node, depth)
        if infinity is not unbounded:
            raise node.error("a range cannot start at oo or end at -oo")
        return None

    def _build(self, node: Node, depth: int) -> Expr:
        # Brackets count here and not in the finished tree, so there is room for a pair at every second level.
        if depth > MAX_DEPTH * 3 // 2:
            raise node.error(TOO_DEEP)
        depth += 1
        match node.form, node.parts:
            case "number", _:
                with blamed_on(node):
                    return num(read_decimal(node.text))
            case "name", _:
                return self._name(node)
            case "call", _:
                return self._call(node, depth + 1)
            case "operation", _ if node.text in symbols.OPERATIONS:
                return symbols.operator(self, node.text, node, depth)
            case "operation", _:
                return self._apply(node.text, node, depth)
            case "binder", _:
                return self._bind(node, depth + 1)
            case "integer end", [bound]:
                return self._integer_end(node.text, self._build(bound, depth))
            case "if", [then, otherwise, *conditions]:
                expr, rest = self._build(then, depth), self._build(otherwise, depth)
                for condition in reversed(self.relations(*conditions, depth=depth + 3)):
                    left, symbol, right = condition
                    if condition.is_statement:
                        raise node.error("a condition here is a plain relation")
                    branches, symbol = ((rest, expr), "=") if symbol == "!=" else ((expr, rest), symbol)
                    expr = Expr("if", (left, right, *branches), symbol)
                return expr
            case "at", [body, *settings]:
                values = self._settings(settings, depth)
                return substitute(self._binding(values)._build(body, depth), values)
            case "between", [body, lower, upper]:
                expr = self._binding([lower.text])._build(body, depth)
                return apply("sub", *[substitute(expr, self._settings([end], depth)) for end in (upper, lower)])
            case "shown", settings:
                return self._use(node, self.definitions[node.text], self._settings(settings, depth))
            case "read", [meaning, *settings]:
                return self._read(node, meaning, self._settings(settings, depth), depth)
            case "log base", [base, inside]:
                return self._replace(log_base=base)._build(inside, depth)
            case "after sum", [term]:
                if node.text not in (expr := self._build(term, depth)).free:
                    return expr
            case "group", [inside] if node.text in ("()", "[]"):
                return self._build(inside, depth)
            case "group", _:
                raise node.error("expected one expression in ( ) or [ ] here, not a list or an interval")
            case "relation" | "connective" | "for all", _:
                raise node.error("expected an expression here, not a relation")
        raise node.error(node.refusal or "expected an expression")

    def _note(self, note: str) -> None:
        if self.notes is not None:
            self.notes.append(note)

    def _name(self, node: Node) -> Expr:
        name = node.text
        if not is_number(self.variables.get(name, "real")):
            return self._symbol(node, 0)
        if name in self.variables:
            if name not in self.bound:
                self._check_indices(node, {name})
            return var(name)
        if name in self.later:
            raise node.error(f"a range may mention only earlier variables, and `{name}` is not one")
        if name in self.definitions and not (self.open and self.definitions[name].written):
            return self._call(node, 0)
        if name == "oo":
            raise node.error("`oo` can only end a range, a sum or an integral")
        # In print, an italic E is never Euler's number.
        if name in CONSTANTS and not (node.latex and name == "E") and not (self.open and name in NAMED_CONSTANTS):
            return CONSTANTS[name]
        if self.open:
            return var(name)
        if not node.latex and (name in FUNCTIONS or name in FORMS):
            raise node.error(f"`{name}` is not declared; as a function it needs brackets: {name}(...)")
        advice = suggestion(name, {*self.variables, *self.definitions, *(() if node.latex else CONSTANTS)})
        if self.constant:
            raise node.error(f"a number is needed here, and `{name}` is not one{advice}")
        advice = advice or f"; give its range, such as `{name} > 0`{node.latex and ', or bind it'}"
        raise node.error(node.refusal or f"`{name}` is not declared{advice}")

    def _symbol(self, node: Node, depth: int) -> Expr:
        if sets.is_set(name := node.text, self.variables):
            raise node.error(f"`{name}` is a set: write Sum(..., (i, {name})), `for all i in {name}` or |{name}|")
        return symbols.use(node, self.variables[name], tuple(self._build(part, depth) for part in node.parts))

    def _call(self, node: Node, depth: int) -> Expr:
        """What is written as an application is never taken for a product."""
        name, definition = node.text, self.definitions.get(node.text)
        if not is_number(self.variables.get(name, "real")):
            return self._symbol(node, depth)
        if self._is_built_in(node, OPERATORS):
            return symbols.operator(self, OPERATORS[name], node, depth)
        if self._is_built_in(node, (*PREDICATES, "O")):
            what = "a whole term of a claim's side" if name == "O" else "a hypothesis, or a claim by itself"
            raise node.error(node.refusal or f"`{name}(...)` can only be {what}")
        is_scalar = name in self.variables or (name in CONSTANTS and definition is None)
        if definition is not None and (definition.written or not (is_scalar or node.refusal)):
            arguments = [part for part in node.parts if part.form != "setting"]
            if len(arguments) != definition.written:
                raise _miscounted(node, definition.written, len(arguments))
            settings = [Node("setting", part.at, name, (part,)) for name, part in zip(definition.parameters, arguments)]
            return self._use(node, definition, self._settings([*settings, *node.parts[len(arguments) :]], depth))
        if node.refusal and (is_scalar or definition):
            raise node.error(node.refusal)
        if is_scalar:
            what = "declared as a variable" if name in self.variables else "a constant"
            others = [other for other, op in FUNCTIONS.items() if op == FUNCTIONS.get(name) and other != name]
            advice = f", or {others[0]}(...) for the function" if others else ""
            raise node.error(f"`{name}` is {what}: write {name}*(...) for a product{advice}")
        if node.latex:
            raise node.error(f"`{name}` is not a known function; define it with `let {name}(x) = ...`, or bind it")
        if name not in FUNCTIONS:
            advice = suggestion(name, {*FUNCTIONS, *FORMS, *self.definitions})
            raise node.error(f"`{name}` is not a known function{advice}")
        return self._apply("log" if name == "log" else FUNCTIONS[name], node, depth)

    def _apply(self, op: str, node: Node, depth: int) -> Expr:
        if op == "abs" and len(node.parts) == 1 and sets.is_set(node.parts[0].name, self.variables):
            return var(sets.size_name(node.parts[0].text))
        arguments = list(map(self._build, node.parts, repeat(depth)))
        if op == "log" and len(arguments) == 1:
            if self.log_base is not None:
                return apply("log", *arguments, Elaborator().expression(self.log_base))
            op = "ln"
            if node.latex:
                self._note("\\log is read as the natural logarithm.")
        if len(arguments) < 2 if ARITY[op] is None else len(arguments) != ARITY[op]:
            raise _miscounted(node, ARITY[op], len(arguments))
        return apply(op, *arguments)

    def _settings(self, settings: Sequence[Node], depth: int) -> dict[str, Expr]:
        values = {}
        for setting in settings:
            if setting.text in values:
                raise setting.error(f"`{setting.text}` has a value already")
            values[setting.text] = self._build(setting.parts[0], depth + 1)
        return values

    def _use(self, node: Node, definition: Definition, values: Mapping[str, Expr]) -> Expr:
        """A parameter that is given no value is the variable of that name."""
        if stray := sorted(values.keys() - set(definition.parameters)):
            raise node.error(f"expected `name = value` for a variable that `{node.text}` depends on, not `{stray[0]}`")
        if not self.open:
            values = {name: value for name, value in NAMED_CONSTANTS.items() if name not in self.variables} | {**values}
        taken = set(definition.parameters) - values.keys()
        if (missing := sorted(taken - self.variables.keys())) and not self.open:
            raise node.error(f"`{node.text}` depends on `{missing[0]}`, which is not declared before it")
        self._check_indices(node, taken)
        for name, kind in (each.data for each in symbols.uses(definition.body)):
            if self.variables.get(name) != kind:
                raise node.error(f"`{node.text}` depends on `{kind} {name}`, which is not declared so here")
        for name in (name for name in taken if not is_number(self.variables.get(name, "real"))):
            values = {**values, name: symbols.use(node._replace(text=name), self.variables[name], ())}
        return Expr("call", tuple(values.get(name, var(name)) for name in definition.parameters), definition)

    def _read(self, node: Node, meaning: Node, arguments: Mapping[str, Expr], depth: int) -> Expr:
        expr = self.having(arguments).expression(meaning, depth)
        self._check_indices(node, expr.free - arguments.keys())
        expr = substitute(expr, arguments)
        self._note(f"{node.latex} is read as {to_text(expr, self.variables.keys() - self.bound)}.")
        return expr

    def _check_indices(self, node: Node, depends: Container[str]) -> None:
        r"""In `\sum_i x_i`, a fixed `x_i` would be a silent constant. The reverse slip would silently vary."""
        for name in sorted(self.bound) if node.latex else ():
            if name in node.shows and name not in depends:
                fault = f"`{node.latex}` shows `{name}`, which varies here, but does not depend on it"
                raise node.error(f"{fault}; define it as a function of `{name}` with `let`")
            if name in depends and name not in node.shows and name in self.hiding:
                readings = f"`at the declared {name}` and `at the running {name}`"
                raise node.error(f"`{node.latex}` has two readings, {readings}; rename the latter")

    def _binding(self, names: Iterable[str], kind: Kind = "real", running: bool = False) -> Elaborator:
        new = frozenset(names)
        hidden = new & (self.hiding | (self.variables.keys() - self.bound)) if running else frozenset()
        return self.having(new, kind)._replace(bound=self.bound | new, hiding=(self.hiding - new) | hidden)

    def _bind(self, node: Node, depth: int) -> Expr:
        op, (index, body, *limits) = node.text, node.parts
        kind: Kind = "integer" if op in ("sum", "product", "maximum", "minimum") else "real"
        if index.form == "kind before" and kind == "integer":
            if index.text not in BINDERS[op]:
                raise index.error(f"the index of a {op} cannot be {index.text}")
            kind, index = index.text, index.parts[0]
        bound = Variable(new_name(index), kind)
        parts = [self._binding([bound.name], kind, running=len(limits) == 2 or kind != "real")._build(body, depth)]
        if kind != "real" and len(limits) == 1:
            if kind != "integer" or not sets.is_set(name := limits[0].name or "", self.variables):
                raise limits[0].error("write a range as (i, a, b), or as (i, S) after `set S`")
            return Expr(op, (sets.running_through(name, bound.name, parts[0]), ONE, var(sets.size_name(name))), bound)
        for limit in limits:
            if (infinity := _infinity(limit)) is not None and op in ("product", "maximum", "minimum"):
                raise limit.error(f"an infinite {op} cannot be checked")
            parts.append(infinity if infinity is not None and len(limits) == 2 else self._build(limit, depth))
        return Expr(op, tuple(parts), bound)

    def is_whole(self, expr: Expr) -> bool:
        return expr.op in ("floor", "ceil") or all(
            (part.op == "num" and part.data.q == 1)
            or part.op in _KEEPS_INTEGERS
            or (part.op == "var" and is_integer(self.variables.get(part.data, "real")))
            for part in nodes(expr)
        )

    def _integer_end(self, symbol: str, bound: Expr) -> Expr:
        whole = bound if self.is_whole(bound) else apply("floor" if symbol in (">", "<=") else "ceil", bound)
        return whole if "=" in symbol else apply("add" if symbol == ">" else "sub", whole, ONE)


def _sort(expr: Expr, node: Node) -> Sort:
    if is_scalar(expr):
        return NUMBER
    with blamed_on(node):
        return sort_of(expr)


def _conjunction(relations: Sequence[Relation]) -> Expr:
    parts = tuple(each.statement for each in relations)
    return Expr("and", parts) if parts[1:] else parts[0]


def _well_sorted(relation: Relation, node: Node) -> Relation:
    if not (is_scalar(relation.left) and is_scalar(relation.right)):
        _sort(compare(*relation), node)
    return relation


def _infinity(node: Node) -> Expr | None:
    """The value of `oo`, `+oo` or `-oo`."""
    signed = (node.matches("operation", "neg") or node.matches("group", "()")) and len(node.parts) == 1
    if (node.parts[0] if signed else node).name != "oo":
        return None
    return MINUS_INFINITY if node.text == "neg" else INFINITY


def _miscounted(node: Node, wanted: int | None, given: int) -> InputError:
    count = {None: "2 or more arguments", 0: "no arguments", 1: "1 argument"}.get(wanted, f"{wanted} arguments")
    return node.error(f"`{node.latex or node.text}` takes {count}, not {given}")
