"""Slips of the pen: the relations that differ from a given one by one small edit, and the first that is provable."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Literal, NamedTuple

from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.verdict import Verdict, judge
from verify.kernel.point.values import claim_at
from verify.kernel.term.claim import Claim, Point, Relation
from verify.kernel.term.expr import BINDERS, ONE, TWO, Expr, apply, nodes, num
from verify.search.settle import settle

Kind = Literal["strictness", "constant", "sign", "factor", "exponent", "index", "direction"]
_EDITS_TRIED, _SEARCHES, _EFFORT = 300, 12, 0.05
_BITS = 256


class Edit(NamedTuple):
    kind: Kind
    relation: Relation


def small_edits(relation: Relation) -> Iterator[Edit]:
    """Each edit once, the likelier slips first, and those of the right side before those of the left."""
    seen = {relation}
    for edit in _edits(relation):
        if edit.relation not in seen:
            seen.add(edit.relation)
            yield edit


def wider_edits(relation: Relation) -> Iterator[Edit]:
    """The small edits, and then those that bring in a sign, a power, or a number or a name from the relation."""
    yield from small_edits(relation)
    left, symbol, right = relation
    parts = dict.fromkeys(node for side in (left, right) for node in nodes(side))
    leaves = [part for part in parts if part.op in ("var", "num") and part.free <= relation.free and part is not ONE]
    changes: dict[Kind, Callable[[Expr], Iterator[Expr]]] = {
        "sign": _negations,
        "exponent": _powers,
        "constant": partial(_other_numbers, leaves),
        "factor": partial(_other_factors, list(dict.fromkeys((TWO, *leaves)))),
    }
    for kind, change in changes.items():
        yield from (Edit(kind, Relation(left, symbol, side)) for side in _somewhere(right, change))
        yield from (Edit(kind, Relation(side, symbol, right)) for side in _somewhere(left, change))


def provable_edit(claim: Claim, witness: Point) -> Edit | None:
    """An edit of the claim's one relation that the kernel proves on the whole domain, from no other fact."""
    (relation,), witnesses, searches = claim.relations, [witness], 0
    for edit in islice(small_edits(relation), _EDITS_TRIED):
        edited = claim._replace(relations=(edit.relation,))
        if edit.relation.left is edit.relation.right:  # true, and no help
            continue
        if any(claim_at(edited, point, _BITS).status in ("fails", "undefined") for point in witnesses):
            continue
        found = settle(edited, effort=_EFFORT)
        if isinstance(found, Certificate):
            if judge(edited, found).verdict is Verdict.PROVED:
                return edit
            witnesses += [] if found.point is None else [found.point]
        if (searches := searches + 1) == _SEARCHES:
            break
    return None


def _edits(relation: Relation) -> Iterator[Edit]:
    left, symbol, right = relation
    if symbol in ("<", ">"):
        yield Edit("strictness", Relation(left, symbol + "=", right))
    for kind, change in _CHANGES.items():
        yield from (Edit(kind, Relation(left, symbol, side)) for side in _somewhere(right, change))
        yield from (Edit(kind, Relation(side, symbol, right)) for side in _somewhere(left, change))
    yield Edit("sign", Relation(left, symbol, right.args[0] if right.op == "neg" else apply("neg", right)))
    for side in (apply("mul", TWO, right), apply("div", right, TWO)):
        yield Edit("factor", Relation(left, symbol, side))
    for other in ("<=", ">=") if symbol == "=" else (symbol.translate(str.maketrans("<>", "><")),):
        yield Edit("direction", Relation(left, other, right))


def _somewhere(expr: Expr, change: Callable[[Expr], Iterator[Expr]]) -> Iterator[Expr]:
    """The expression with one node changed. A definition's unwritten arguments are not on the page, and stay."""
    yield from change(expr)
    for index, argument in enumerate(expr.args[: expr.data.written if expr.op == "call" else None]):
        if not (expr.op == "pow" and index == 1 and argument.op == "num"):
            yield from (_with(expr, index, changed) for changed in _somewhere(argument, change))


def _with(expr: Expr, index: int, argument: Expr) -> Expr:
    args = (*expr.args[:index], argument, *expr.args[index + 1 :])
    if expr.op in ("mul", "div", "pow") and len(args) == 2 and args[1] is ONE:
        return args[0]
    return args[1] if expr.op == "mul" and len(args) == 2 and args[0] is ONE else Expr(expr.op, args, expr.data)


def _constants(expr: Expr) -> Iterator[Expr]:
    if expr.op == "num":
        values = (expr.data + 1, expr.data - 1, 2 * expr.data, expr.data / 2)
        yield from (num(value) for value in values if value > 0 and value.q <= expr.data.q)


def _signs(expr: Expr) -> Iterator[Expr]:
    if expr.op in ("add", "sub") and len(expr.args) == 2:
        yield Expr("sub" if expr.op == "add" else "add", expr.args)
    elif expr.op == "neg":
        yield expr.args[0]


def _factors(expr: Expr) -> Iterator[Expr]:
    if expr.op in ("mul", "div") and len(expr.args) == 2:
        yield from expr.args[: 2 if expr.op == "mul" else 1]


def _exponents(expr: Expr) -> Iterator[Expr]:
    if expr.op == "pow":
        yield from (_with(expr, 1, shifted) for shifted in _off_by_one(expr.args[1]))
    elif expr.op == "var":
        yield apply("pow", expr, TWO)


def _indices(expr: Expr) -> Iterator[Expr]:
    """The limits of a sum, and the arguments that count something."""
    counting = expr.op in ("factorial", "binomial", "He", "hermite", "call")
    written = expr.data.written if expr.op == "call" else len(expr.args)
    for index in range(expr.op in BINDERS, written) if counting or expr.op in BINDERS else ():
        if expr.args[index].op != "oo":
            yield from (_with(expr, index, shifted) for shifted in _off_by_one(expr.args[index]))


def _negations(expr: Expr) -> Iterator[Expr]:
    if expr.op in ("sub", "div"):
        yield Expr(expr.op, expr.args[::-1])
    if expr.op not in ("neg", "is", "and", "or", "oo"):
        yield apply("neg", expr)


def _powers(expr: Expr) -> Iterator[Expr]:
    if expr.op in ("pow", "sqrt"):
        yield expr.args[0]
    if expr.op in ("symbol", "norm", "abs", "sum", "mean", "var"):
        yield from (apply("pow", expr, TWO), apply("sqrt", expr))


def _other_numbers(leaves: list[Expr], expr: Expr) -> Iterator[Expr]:
    if expr.op == "num":
        yield from (leaf for leaf in leaves if leaf is not expr and leaf.op == "num")
    elif expr.op == "div" and expr.args[1].op == "num":
        yield expr.args[0]


def _other_factors(leaves: list[Expr], expr: Expr) -> Iterator[Expr]:
    yield from (leaf for leaf in leaves if expr is ONE)
    for leaf in () if expr.op in ("mul", "div", "neg", "is", "and", "or", "oo") else leaves:
        yield from (apply("mul", leaf, expr), apply("div", expr, leaf) if leaf is not expr else ONE)


def _off_by_one(expr: Expr) -> list[Expr]:
    if expr.op == "num":
        return [num(value) for value in (expr.data + 1, expr.data - 1) if value >= 0]
    if expr.op in ("add", "sub") and expr.args[1:] == (ONE,):
        return [expr.args[0]]
    return [apply("add", expr, ONE), apply("sub", expr, ONE)]


_CHANGES: dict[Kind, Callable[[Expr], Iterator[Expr]]] = {
    "constant": _constants,
    "sign": _signs,
    "factor": _factors,
    "exponent": _exponents,
    "index": _indices,
}
