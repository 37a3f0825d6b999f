"""Finds the instances of a schema that speak of the terms at hand, by matching modulo arithmetic."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.polynomial import minus, scaled, times, write
from verify.kernel.proof import Rejected
from verify.kernel.term.core import mul, neg, sub
from verify.kernel.term.expr import Expr, Variable, substitute, var
from verify.search.engine.shapes import by_powers, grouped, normalised, quotient, root_in, subterms
from verify.search.laws.schemas import Schema, Values, filled
from verify.search.laws.terms import is_unknown, symbols

MAX_ASSIGNMENTS = 80
_BOUND = var("?")
# A term that holds a schema's variables, and the value that it should take.
Clue = tuple[Expr, Expr]


def _arguments(node: Expr) -> list[tuple[object, Expr]]:
    """Its arguments, each with a label that tells which others it may be matched with."""
    if node.op == "symbol":
        return [((node.data, len(node.args), place), each) for place, each in enumerate(node.args)]
    if node.op == "image":
        return [("outcome", node.args[1])]
    if node.op == "if":
        return [("if", sub(*node.args[:2])), ("if", neg(sub(*node.args[:2])))]
    if node.op == "pow" and node.args[0].op == "exp":
        return [("exp", mul(node.args[1], node.args[0].args[0]))]
    if node.op in ("sum", "product", "maximum"):
        return [((node.op, place), node.args[place]) for place in (1, 2)]
    if node.op == "pow" and node.args[1].op != "num":
        return [("base", node.args[0]), ("exponent", node.args[1])]
    return [(node.op, node.args[0])] if node.op in ("exp", "abs", "ln") else []


def _unbound(scope: Context, expr: Expr) -> Expr:
    """With one name for all the variables that are bound around it."""
    bound = {name: _BOUND for name in expr.free - scope.kinds.keys() if name[0] != "?"}
    return substitute(expr, bound)


class Matcher:
    """The arguments of the functions in some expressions."""

    def __init__(self, scope: Context, exprs: Iterable[Expr]) -> None:
        self.scope = scope
        self.arguments: dict[object, dict[Expr, None]] = {}
        for label, argument in (pair for expr in exprs for node in subterms(expr) for pair in _arguments(node)):
            self.arguments.setdefault(label, {})[_unbound(scope, argument)] = None

    def clues(self, schema: Schema) -> list[Clue]:
        """The arguments of symbols tell most. Other functions are asked only about the remaining variables."""
        names = {each.name for each in schema.variables}
        rest = names.difference(*(each.free for each in symbols(schema.body)))
        found: dict[Clue, None] = {}
        for node in subterms(schema.body):
            wanted = names if node.op == "symbol" else rest
            for label, pattern in _arguments(node) if wanted & node.free else ():
                for value in self.arguments.get(label, ()) if wanted & pattern.free else ():
                    with suppress(Rejected):
                        found.update(dict.fromkeys(self._compared(_unbound(self.scope, pattern), value, names)))
        return list(found)

    def _compared(self, pattern: Expr, value: Expr, names: set[str]) -> Iterator[Clue]:
        if pattern.op == "var" and "?" not in value.free:
            yield pattern, value
            return
        own = subterms(normalised(self.scope, pattern))

        def is_rigid(base: Expr) -> bool:
            return "?" in base.free or (is_unknown(base) and base in own and not names & base.free)

        ours, theirs = (grouped(self.scope.form(each), is_rigid) for each in (pattern, value))
        if theirs.keys() - {()} <= ours.keys():
            pairs = ((write(part), write(theirs.get(key, {}))) for key, part in ours.items())
            yield from (pair for pair in pairs if names & pair[0].free)

    def assignments(self, schema: Schema, guessing: bool = True) -> list[Values]:
        return list(islice(self._extended(schema, self.clues(schema), {}, guessing), MAX_ASSIGNMENTS))

    def _extended(self, schema: Schema, clues: Sequence[Clue], values: Values, guessing: bool) -> Iterator[Values]:
        waiting = [each for each in schema.variables if each.name not in values]
        if not waiting:
            yield values
        names = {each.name for each in waiting}
        for is_guess in (False, True)[: 1 + guessing]:
            for variable in waiting:
                own = [clue for clue in clues if clue[0].free & names == {variable.name}]
                found = [self._solved(filled(pattern, values), value, variable.name) for pattern, value in own]
                if is_guess or (guessing and found):
                    found += self._guesses(schema, variable, values, is_guess or schema.is_cited)
                options = [each for each in dict.fromkeys(found) if each is not None and self._fits(each, variable)]
                if options:
                    for option in options:
                        yield from self._extended(schema, clues, {**values, variable.name: option}, guessing)
                    return

    def _solved(self, pattern: Expr, value: Expr, name: str) -> Expr | None:
        try:
            return value if pattern.op == "var" else root_in(self.scope, self.scope.form(sub(pattern, value)), name)
        except Rejected:
            return None

    def _fits(self, value: Expr, variable: Variable) -> bool:
        scope = self.scope
        if not value.free <= scope.kinds.keys():
            return False
        is_outcome = value.op == "var" and scope.kinds[value.data] == "outcome"
        if is_outcome or variable.kind == "outcome":
            return is_outcome and variable.kind == "outcome"
        return scope.is_of_kind(scope.form(value), variable.kind)

    def _guesses(self, schema: Schema, variable: Variable, values: Values, by_name: bool) -> list[Expr | None]:
        """The variable of the same name, or the value that makes a quadratic bound best."""
        name, scope = variable.name, self.scope
        found: list[Expr | None] = [value for own, value in schema.defaults if own == name and by_name]
        if variable.kind == "real" and schema.body.op == "is" and len(values) + 1 == len(schema.variables):
            with suppress(Rejected):
                sides = [filled(side, values) for side in schema.body.args]
                for bound in (sub(*sides), *self._tail_exponents(sides)):
                    parts = by_powers(scope.form(bound), var(name))
                    if parts.keys() - {0} == {1, 2}:
                        found.append(write(quotient(scope, scaled(parts[1], -1), scaled(parts[2], 2))))
        return found

    def _tail_exponents(self, sides: Sequence[Expr]) -> Iterator[Expr]:
        """Chernoff's bound: E exp(su) <= B(s) bounds the chance of u >= t by exp(ln B(s) - st)."""
        scope = self.scope
        for mean, bound in (sides, sides[::-1]):
            if mean.op == "expect" and mean.args[0].op == bound.op == "exp":
                exponent = scope.form(_unbound(scope, mean.args[0].args[0]))
                for gap in map(scope.form, self.arguments.get("if", ())):
                    ours, theirs = (grouped(each, lambda base: "?" in base.free) for each in (exponent, gap))
                    if key := next((key for key in ours if key and key in theirs), None):
                        level = minus(exponent, times(quotient(scope, ours[key], theirs[key]), gap))
                        if "?" not in write(level).free:
                            yield sub(bound.args[0], write(level))
