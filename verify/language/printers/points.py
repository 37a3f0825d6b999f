"""A point that gives values to sequences, vectors and random variables, as a mathematician would write it down."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

from verify.kernel.functions.claims import core_term
from verify.kernel.functions.coordinates import COORDINATE, DIMENSION, OUTCOME
from verify.kernel.functions.lowering import lower
from verify.kernel.judge.points import OUTCOMES, PARAMETER, WEIGHT, at_point
from verify.kernel.point.values import rational_at
from verify.kernel.term.claim import Claim, Declaration, Point
from verify.kernel.term.core import folded, put
from verify.kernel.term.expr import BINDERS, Expr, Variable, fresh_name, is_number, nodes, num, substitute, var
from verify.language import sets
from verify.language.printers.latex import name_to_latex, to_latex
from verify.language.printers.text import to_text

# A vector with more entries, or a random variable with more outcomes, is shown by its formula.
_MOST_ENTRIES = 16


class Shown(NamedTuple):
    text: str
    latex: str

    def then(self, words: str) -> Shown:
        return Shown(self.text + words, rf"{self.latex}\text{{{words}}}")


def _words(words: str) -> Shown:
    return Shown("", "").then(words)


def _listed(items: Sequence[Shown], brackets: str) -> Shown:
    text, latex = ", ".join(each.text for each in items), ", ".join(each.latex for each in items)
    return Shown(text.join(brackets), latex.join((r"\{", r"\}") if brackets == "{}" else brackets))


def _call(head: Shown, arguments: Sequence[Shown]) -> Shown:
    return Shown(*map(str.__add__, head, _listed(arguments, "()"))) if arguments else head


class PointPrinter:
    """The kernel's hidden variables appear under words, and the parameter of a curve under the name `parameter`."""

    def __init__(self, claim: Claim, point: Point) -> None:
        self.claim, self.point = claim, point
        self.names = {each.name for each in claim.declarations} | {claim.constant or ""}
        self.parameter = fresh_name("K", self.names)
        self.dimension = at_point(core_term(claim, var(DIMENSION.name)), point)
        self.outcomes = lower(point.get(OUTCOMES, var(OUTCOMES)))

    def entries(self) -> Iterator[tuple[Shown, Shown]]:
        """The two sides of each equation that describes the point."""
        if DIMENSION.name in self.point:
            yield _words("dimension"), self.show(self.dimension)
        if WEIGHT.name in self.point:
            yield _words("outcomes"), self.show(self.outcomes)
            yield from self._function(_words("chances"), self.point[WEIGHT.name], [self.outcomes])
        for each in sets.as_declared(self.claim).declarations:
            name, value = Shown(each.name, name_to_latex(each.name)), self.point[each.name]
            if sets.is_set(each.name, self.point):
                yield name, self._set(each.name)
            elif is_number(each.kind):
                yield name, self.show(value)
            else:
                # A random vector is a list of vectors, though its outcome is its last argument.
                yield from self._function(name, value, self._hidden_sizes(each), -1 if "random" in each.kind else 1)
        for hidden, words in ((COORDINATE, "failing coordinate"), (OUTCOME, "failing outcome")):
            if hidden.name in self.point:
                yield _words(words), self.show(self.point[hidden.name])

    def show(self, term: Expr) -> Shown:
        term = _with_plain_indices(substitute(term, {PARAMETER: var(self.parameter)}))
        return Shown(to_text(term, self.names, fractions=True), to_latex(term, self.names, fractions=True))

    def _set(self, name: str) -> Shown:
        def member(place: Expr) -> Shown:
            term = at_point(sets.member(name, place), self.point)
            value = None if term.free else rational_at(term, {})
            return self.show(term if value is None else num(value))

        if (size := lower(self.point[sets.size_name(name)])).op == "num" and size.data <= _MOST_ENTRIES:
            members = [member(num(place + 1)) for place in range(int(size.data.p))]
        else:
            members = [member(num(1)), member(num(2)), Shown("...", r"\dots"), member(size)]
        return _listed(members, "{}")

    def _hidden_sizes(self, declared: Declaration) -> list[Expr]:
        if declared.kind == "linear":
            is_matrix = any("vector" in each.kind for each in self.claim.declarations)
            return [self.dimension if is_matrix else self.outcomes] * 2
        return [self.dimension] * ("vector" in declared.kind) + [self.outcomes] * ("random" in declared.kind)

    def _function(self, head: Shown, value: Expr, sizes: list[Expr], way: int = 1) -> Iterator[tuple[Shown, Shown]]:
        """The last arguments run from 1 to the `sizes`, and are spread out as tuples. The others make a table."""
        names: list[str] = []
        body = lower(value)
        while body.op == "lambda":
            names.append(fresh_name(body.data.name.lstrip("#"), {*names, self.parameter}))
            body = put(body.args[0], body.data.name, var(names[-1]))
        if len(sizes) > len(names) or not all(size.op == "num" and size.data <= _MOST_ENTRIES for size in sizes):
            sizes = []
        written, hidden = names[: len(names) - len(sizes)], names[len(names) - len(sizes) :]
        spread = list(zip(hidden, sizes))[::way]
        rows = {
            keys: self._spread(_at(body, dict(zip(written, keys))), spread)
            for keys in product(*([*_keys(body, name), None] for name in written))
        }
        rest = rows.pop((None,) * len(written))
        listed = [key for key, *_ in rows if key is not None] if len(written) == 1 else []
        if listed[1:] and all(key is num(listed[0].data + place) for place, key in enumerate(listed)):
            first, last = self.show(listed[0]), self.show(listed[-1])
            run = Shown(f"{first.text}..{last.text}", rf"{first.latex}, \dots, {last.latex}")
            yield _call(head, [run]), _listed(list(rows.values()), "[]")
        else:
            rows = {keys: row for keys, row in rows.items() if row != rest or None not in keys}
            for keys, row in rows.items():
                arguments = [self.show(var(name) if key is None else key) for name, key in zip(written, keys)]
                yield _call(head, arguments), row.then(" elsewhere") if None in keys else row
        yield _call(head, [self.show(var(name)) for name in written]), rest.then(" elsewhere") if rows else rest

    def _spread(self, body: Expr, hidden: Sequence[tuple[str, Expr]]) -> Shown:
        if not hidden:
            return self.show(body)
        (name, size), *others = hidden
        places = range(1, int(size.data.p) + 1)
        return _listed([self._spread(_at(body, {name: num(place)}), others) for place in places], "()")


def _tested(node: Expr, name: str) -> bool:
    return node.op == "if" and node.data == "=" and node.args[0] is var(name) and node.args[1].op == "num"


def _keys(body: Expr, name: str) -> list[Expr]:
    return sorted({node.args[1] for node in nodes(body) if _tested(node, name)}, key=lambda key: key.data)


def _at(body: Expr, keys: dict[str, Expr | None]) -> Expr:
    """None stands for a value that the table does not list."""
    done: dict[Expr, Expr] = {}
    for node in nodes(body):
        name = next((name for name in keys if _tested(node, name)), None)
        args = tuple(done[each] for each in node.args)
        done[node] = Expr(node.op, args, node.data) if name is None else args[2 if args[1] is keys[name] else 3]
    return folded(substitute(done[body], {name: key for name, key in keys.items() if key is not None}))


def _with_plain_indices(term: Expr) -> Expr:
    args, data = tuple(map(_with_plain_indices, term.args)), term.data
    if term.op in BINDERS and data.name[0] in "#_":
        data = Variable(fresh_name(data.name[1:], args[0].free), data.kind)
        args = (substitute(args[0], {term.data.name: var(data.name)}), *args[1:])
    return Expr(term.op, args, data)
