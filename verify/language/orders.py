"""What a relation with terms O(B) says, as a relation that holds for some constant."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, reduce

from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import ONE, TWO, ZERO, Expr, apply, var
from verify.kernel.term.sorts import VECTOR, is_scalar, sort_of
from verify.language.claims import SOME_CONSTANT
from verify.language.syntax import Node, operation

_USAGE = "this O has no clear meaning; write `= B + O(D)`, `<= B + O(D)` or `>= B - O(D)`"


def relation(left: Node, symbol: str, right: Node, meaning: Callable[[Node], Expr]) -> Relation:
    """With `=`, the O's on the right bound the difference of the other terms, and the O's on the left."""
    (first, given), (second, allowed) = _split(left), _split(right)
    if not allowed:
        raise left.error("an O on the left needs one on the right, as in `O(x) = O(y)`")
    sizes = [meaning(size) for _, size in allowed]
    size = _total([_size(each) for each in sizes]) if sizes[1:] else sizes[0]
    bound = var(SOME_CONSTANT) if size is ONE else apply("mul", var(SOME_CONSTANT), size)
    start, end = (None if part is None else meaning(part) for part in (first, second))
    if symbol == "=" or (symbol == "<=" and first is None and second is None):
        gap = end if start is None else start if end is None else apply("sub", start, end)
        parts = [*([] if gap is None else [gap]), *(meaning(size) for _, size in given)]
        return Relation(_total([_size(each) for each in parts]), "<=", bound)
    sign = {"<": "add", ">": "sub"}.get(symbol[0])
    if given or start is None or any(op != sign for op, _ in allowed):
        raise right.error(_USAGE)
    if end is None:
        return Relation(start, symbol, bound if sign == "add" else apply("sub", ZERO, bound))
    return Relation(start, symbol, apply(allowed[0][0], end, bound))


def has_order(side: Node) -> bool:
    return bool(_split(side)[1])


def _split(side: Node) -> tuple[Node | None, list[tuple[str, Node]]]:
    """A sum without its terms O(B), and each such B with its sign."""
    terms, rest = [], side
    while rest.matches("operation", "add", "sub"):
        terms.append((rest.text, rest.parts[1]))
        rest = rest.parts[0]
    is_negated = rest.matches("operation", "neg") and _is_order(rest.parts[0])
    terms.append(("sub", rest.parts[0]) if is_negated else ("add", rest))
    main: Node | None = None
    found = []
    for op, term in reversed(terms):
        if _is_order(term):
            found.append((op, term.parts[0]))
        elif main is None:
            main = term if op == "add" else operation("neg", term.at, term)
        else:
            main = operation(op, main.at, main, term)
    return main, found


def _is_order(term: Node) -> bool:
    return term.matches("call", "O") and len(term.parts) == 1


def _size(term: Expr) -> Expr:
    return apply("norm", term, TWO) if not is_scalar(term) and VECTOR in sort_of(term) else apply("abs", term)


def _total(terms: list[Expr]) -> Expr:
    return reduce(partial(apply, "add"), terms)
