"""Gives a syntax tree its meaning: looks names up, counts arguments, and makes expression trees."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import NamedTuple, cast

from verify.errors import InputError
from verify.kernel.functions.lowering import ARITY
from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import INFINITY, Definition, Expr, Kind, Variable, apply, num, var
from verify.language.limits import MAX_DEPTH, TOO_DEEP, check_extent, read_decimal
from verify.language.names import CONSTANTS, FORMS, FUNCTIONS, clean_name
from verify.language.syntax import Source, Syntax, listed, parts, shape, sign

MINUS_INFINITY = apply("neg", INFINITY)
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "pow", "**": "pow"}
_USAGE = {
    "Sum": "Sum(f, (i, a, b))",
    "Product": "Product(f, (i, a, b))",
    "Integral": "Integral(f, (x, a, b))",
    "Derivative": "Derivative(f, x), Derivative(f, x = point) or Derivative(f, (x, order)) with an order from 1 to 20",
    "Coefficient": "Coefficient(f, (z, n))",
    "Piecewise": "Piecewise((a, condition), (b, True))",
}


def name_of(node: Syntax) -> str | None:
    return clean_name(str(node)) if shape(node) == "NAME" else None


def suggestion(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, sorted(known), n=1)
    return f"; did you mean `{close[0]}`?" if close else ""


def links(node: Syntax) -> tuple[list[Syntax], list[str]]:
    """The sides and symbols of a chain of relations."""
    sides, symbols = [], []
    while shape(node) == "relation":
        node, symbol, right = parts(node)
        sides.append(right)
        symbols.append(sign(symbol))
    return [node, *reversed(sides)], symbols[::-1]


class Builder(NamedTuple):
    """The names in scope. In a definition's body (`open`), any other name is a variable of its surroundings."""

    source: Source
    variables: frozenset[str]
    definitions: Mapping[str, Definition]
    open: bool = False
    constant: bool = False
    later: frozenset[str] = frozenset()
    log_base: Expr | None = None

    def expression(self, node: Syntax, infinite: bool = False) -> Expr:
        expr = self._limit(node, 0) if infinite else self._build(node, 0)
        try:
            return check_extent(expr)
        except InputError as error:
            raise self.source.error(error.message, node) from None

    def relations(self, node: Syntax) -> tuple[Relation, ...]:
        if shape(node) == "member":
            subject = self.expression(parts(node)[0])
            lower, upper, lower_open, upper_open = self.interval(parts(node)[2])
            ends = ((">" if lower_open else ">=", lower), ("<" if upper_open else "<=", upper))
            if found := tuple(Relation(subject, symbol, end) for symbol, end in ends if end is not None):
                return found
        sides, symbols = links(node)
        if not symbols:
            raise self.source.error("expected a relation: two sides joined by <, <=, =, >= or >", node)
        exprs = [self.expression(side) for side in sides]
        return tuple(map(Relation, exprs, symbols, exprs[1:]))

    def interval(self, node: Syntax) -> tuple[Expr | None, Expr | None, bool, bool]:
        if shape(node) != "group" or len(listed(node)) != 2:
            raise self.source.error("expected an interval, such as (0, 1] or [1, oo)", node)
        lower, upper = self.end(listed(node)[0], MINUS_INFINITY), self.end(listed(node)[1], INFINITY)
        return lower, upper, lower is not None and parts(node)[0] == "(", upper is not None and parts(node)[2] == ")"

    def end(self, node: Syntax, unbounded: Expr | None) -> Expr | None:
        """An end of a range; None if it is the infinity that belongs on that side."""
        end = self.expression(node, infinite=True)
        if end is unbounded:
            return None
        if end in (INFINITY, MINUS_INFINITY):
            raise self.source.error("a range cannot start at oo or end at -oo", node)
        return end

    def new_name(self, node: Syntax) -> str:
        name = name_of(node)
        if name is None or name == "oo":
            raise self.source.error("expected the name of a variable", node)
        return name

    def _limit(self, node: Syntax, depth: int) -> Expr:
        if name_of(node) == "oo":
            return INFINITY
        if shape(node) == "signed" and name_of(parts(node)[1]) == "oo":
            return MINUS_INFINITY if sign(parts(node)[0]) == "-" else INFINITY
        return self._build(node, depth)

    def _build(self, node: Syntax, depth: int) -> Expr:
        # Brackets count here and not in the finished tree, so there is room for a pair at every second level.
        if depth > MAX_DEPTH * 3 // 2:
            raise self.source.error(TOO_DEEP, node)
        depth += 1
        match shape(node), parts(node):
            case "NUMBER", _:
                return self._number(node)
            case "NAME", _:
                return self._name(node)
            case "binary", [left, operator, right]:
                return apply(_OPERATORS[sign(operator)], self._build(left, depth), self._build(right, depth))
            case "signed", [operator, operand]:
                inner = self._build(operand, depth)
                return apply("neg", inner) if sign(operator) == "-" else inner
            case "raised", [base, exponent]:
                size = self._number(exponent)
                return apply("pow", self._build(base, depth), apply("neg", size) if "-" in sign(exponent) else size)
            case "factorial", [operand, _]:
                return apply("factorial", self._build(operand, depth))
            case "root", [_, operand]:
                return apply("sqrt", self._build(operand, depth))
            case "bars", [_, operand, _]:
                return apply("abs", self._build(operand, depth))
            case "group", _:
                if len(entries := self._entries(node, "()", "[]")) > 1:
                    raise self.source.error("expected one expression in these brackets, not a list", node)
                return self._build(entries[0], depth)
            case "call", [head, *groups]:
                return self._call(head, groups, depth)
            case "relation", [_, symbol, _]:
                raise self.source.error("expected an expression here, not a relation", symbol)
        raise self.source.error("expected an expression", node)

    def _number(self, node: Syntax) -> Expr:
        try:
            return num(read_decimal(sign(node).lstrip("-")))
        except InputError as error:
            raise self.source.error(error.message, node) from None

    def _entries(self, group: Syntax, *allowed: str) -> list[Syntax]:
        opening, _, closing = parts(group)
        if f"{opening}{closing}" not in allowed:
            raise self.source.error(f"expected {' or '.join(allowed)} here, not {opening}{closing}", group)
        return listed(group)

    def _name(self, node: Syntax) -> Expr:
        name = clean_name(str(node))
        if name in self.variables:
            return var(name)
        if name in self.later:
            raise self.source.error(f"a range may mention only earlier variables, and `{name}` is not one", node)
        if name in self.definitions and not (self.open and self.definitions[name].written):
            return self._use(node, self.definitions[name], [], 0)
        if name == "oo":
            raise self.source.error("`oo` can only end a range, a sum or an integral", node)
        if name in CONSTANTS:
            return CONSTANTS[name]
        if self.open:
            return var(name)
        if name in FUNCTIONS or name in FORMS:
            raise self.source.error(f"`{name}` is not declared; as a function it needs brackets: {name}(...)", node)
        advice = suggestion(name, {*self.variables, *self.definitions, *CONSTANTS})
        if self.constant:
            raise self.source.error(f"a number is needed here, and `{name}` is not one{advice}", node)
        raise self.source.error(f"`{name}` is not declared{advice or f'; give its range, such as `{name} > 0`'}", node)

    def _call(self, head: Syntax, groups: list[Syntax], depth: int) -> Expr:
        name = clean_name(str(head))
        definition = self.definitions.get(name)
        if definition is not None and (definition.written or name not in self.variables):
            return self._use(head, definition, groups, depth)
        if name in self.variables or name in CONSTANTS:
            what = "declared as a variable" if name in self.variables else "a constant"
            others = [other for other, op in FUNCTIONS.items() if op == FUNCTIONS.get(name) and other != name]
            advice = f", or {others[0]}(...) for the function" if others else ""
            raise self.source.error(f"`{name}` is {what}: write {name}*(...) for a product{advice}", head)
        if name not in FUNCTIONS and name not in FORMS:
            advice = suggestion(name, {*FUNCTIONS, *FORMS, *self.definitions})
            raise self.source.error(f"`{name}` is not a known function{advice}", head)
        if len(groups) > 1:
            raise self.source.error("an operator is missing: write products with `*`", groups[1])
        entries = self._entries(groups[0], "()")
        if name in FORMS:
            form = self._piecewise(entries, depth + 1) if name == "Piecewise" else self._bind(name, entries, depth + 1)
            if form is None:
                raise self.source.error(f"write {_USAGE[name]}", head)
            return form
        if name == "log" and len(entries) == 1 and self.log_base is not None:
            return apply("log", self._build(entries[0], depth + 1), self.log_base)
        op = "log" if name == "log" and len(entries) == 2 else FUNCTIONS[name]
        wanted = ARITY[op]
        if len(entries) < 2 if wanted is None else len(entries) != wanted:
            raise self._miscounted(head, wanted, len(entries))
        return Expr(op, tuple([self._build(entry, depth + 1) for entry in entries]))

    def _miscounted(self, head: Syntax, wanted: int | None, given: int) -> InputError:
        count = {None: "2 or more arguments", 0: "no arguments", 1: "1 argument"}.get(wanted, f"{wanted} arguments")
        return self.source.error(f"`{head}` takes {count}, not {given}", head)

    def _use(self, head: Syntax, definition: Definition, groups: list[Syntax], depth: int) -> Expr:
        """`f(a, b)`, or `f(a, b)[k = 2]` to set a variable that f otherwise takes from its surroundings."""
        settings = self._entries(groups[-1], "[]") if groups and parts(groups[-1])[0] == "[" else []
        written = [entry for group in groups[: len(groups) - bool(settings)] for entry in self._entries(group, "()")]
        if len(written) != definition.written or len(groups) - bool(settings) > 1:
            raise self._miscounted(head, definition.written, len(written))
        values = dict(zip(definition.parameters, [self._build(entry, depth + 1) for entry in written]))
        for setting in settings:
            sides, symbols = links(setting)
            name = name_of(sides[0])
            if symbols != ["="] or name not in definition.parameters or name in values:
                raise self.source.error(f"expected `name = value` for a variable that `{head}` depends on", setting)
            values[name] = self._build(sides[1], depth + 1)
        for name in definition.parameters:
            if name not in values and name not in self.variables and not self.open:
                raise self.source.error(f"`{head}` depends on `{name}`, which is not declared before it", head)
        return Expr("call", tuple(values.get(name, var(name)) for name in definition.parameters), definition)

    def _bind(self, form: str, entries: list[Syntax], depth: int) -> Expr | None:
        if len(entries) < 2:
            return None
        if len(entries) > MAX_DEPTH:
            raise self.source.error(TOO_DEEP, entries[-1])
        if form == "Derivative":
            return self._derivative(entries, depth)
        body, *inner, outer = entries
        if shape(outer) != "group":
            return None
        index, *limits = self._entries(outer, "()")
        kind = "integer" if form in ("Sum", "Product") else "real"
        if shape(index) == "kind_before" and kind == "integer" and parts(index)[0] != "real":
            kind, index = str(parts(index)[0]), parts(index)[1]
        if len(limits) != (1 if form == "Coefficient" else 2):
            return None
        bound = Variable(self.new_name(index), cast(Kind, kind))
        inside = self._replace(variables=self.variables | {bound.name})
        # As in SymPy, the last range is the outermost.
        term = inside._bind(form, [body, *inner], depth + 1) if inner else inside._build(body, depth + 1)
        read = self._limit if form in ("Sum", "Integral") else self._build
        return None if term is None else Expr(form.lower(), (term, *[read(end, depth + 1) for end in limits]), bound)

    def _derivative(self, entries: list[Syntax], depth: int) -> Expr | None:
        body, *rest = entries
        if len(rest) == 1 and shape(rest[0]) == "group":
            rest = self._entries(rest[0], "()")
        order = str(rest[1]) if len(rest) == 2 else "1"
        sides, symbols = links(rest[0])
        if len(rest) > 2 or symbols not in ([], ["="]) or order not in map(str, range(1, 21)):
            return None
        bound = Variable(self.new_name(sides[0]))
        expr = self._replace(variables=self.variables | {bound.name})._build(body, depth + 1)
        for _ in range(int(order) - 1):
            expr = Expr("derivative", (expr, var(bound.name)), bound)
        return Expr("derivative", (expr, self._build(sides[-1], depth + 1)), bound)

    def _piecewise(self, entries: list[Syntax], depth: int) -> Expr | None:
        branches = [self._entries(entry, "()") if shape(entry) == "group" else [] for entry in entries]
        if len(branches) < 2 or any(len(branch) != 2 for branch in branches) or name_of(branches[-1][1]) != "True":
            return None
        otherwise = self._build(branches[-1][0], depth + 1)
        for value, condition in reversed(branches[:-1]):
            sides, symbols = links(condition)
            if not symbols:
                return None
            exprs = [self._build(side, depth + 1) for side in sides]
            taken = self._build(value, depth + 1)
            for left, symbol, right in reversed(list(zip(exprs, symbols, exprs[1:]))):
                taken = Expr("if", (left, right, taken, otherwise), symbol)
            otherwise = taken
        return otherwise
