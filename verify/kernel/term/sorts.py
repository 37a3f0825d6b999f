"""The sort of a term: a number or a vector, which may be random; or a statement."""

from __future__ import annotations

from enum import Flag, auto
from functools import lru_cache, reduce
from operator import or_

from verify.kernel.term.expr import BINDERS, FORMS, SCALAR_FORMS, ZERO, Expr, Kind, substitute, symbols_in


class Sort(Flag):
    NUMBER = 0
    VECTOR = auto()
    RANDOM = auto()
    STATEMENT = auto()


NUMBER, VECTOR, RANDOM, STATEMENT = Sort.NUMBER, Sort.VECTOR, Sort.RANDOM, Sort.STATEMENT
_ON_STATEMENTS = ("and", "or", "implies", "forall", "indicator", "probability")
PREDICATES = ("convex", "concave", "increasing", "decreasing", "independent")
_SORTED = {
    *(FORMS.keys() - SCALAR_FORMS.keys()),
    *_ON_STATEMENTS,
    *PREDICATES,
    *("mean", "variance", "inner", "norm", "coordinate", "mapped", "transposed"),
}


class IllSorted(ValueError):
    """The message says what is wrong, in a user's words."""


@lru_cache(maxsize=1 << 14)
def is_scalar(term: Expr) -> bool:
    parts = (*term.args, term.data.body) if term.op == "call" else term.args
    return term.op not in _SORTED and all(map(is_scalar, parts))


def unfolded(call: Expr) -> Expr:
    return substitute(call.data.body, dict(zip(call.data.parameters, call.args)))


def sort_of_kind(kind: Kind) -> Sort:
    return (VECTOR if "vector" in kind else NUMBER) | (RANDOM if "random" in kind else NUMBER)


@lru_cache(maxsize=1 << 14)
def sort_of(term: Expr) -> Sort:
    """A statement is RANDOM if it speaks of each outcome, and VECTOR if it is an equation of vectors."""
    op, sorts = term.op, [sort_of(argument) for argument in term.args]
    joined = reduce(or_, sorts, NUMBER)
    if any((STATEMENT in sort) != (op in _ON_STATEMENTS) for sort in sorts):
        raise IllSorted("a relation is needed here" if op in _ON_STATEMENTS else "a relation is not a number")
    if op in BINDERS and term.data.name in symbols_in(term):
        raise IllSorted(f"{term.data.name} names a function, and cannot be an index too")
    _check_vectors(term, [VECTOR in sort for sort in sorts])
    if op == "symbol":
        return joined | sort_of_kind(term.data.kind)
    if op == "call":
        return joined if is_scalar(term.data.body) else sort_of(unfolded(term))
    if op in ("inner", "norm"):
        return joined & RANDOM if VECTOR in joined else (sorts[1] if op == "norm" else NUMBER)
    if op in ("mapped", "transposed"):
        return joined if VECTOR in joined else RANDOM
    if op in ("mean", "variance", "probability"):
        return joined & VECTOR
    if op in ("indicator", "coordinate"):
        return joined & RANDOM
    return joined | STATEMENT if op == "is" else STATEMENT if op in (*PREDICATES, "finite") else joined


def _check_vectors(term: Expr, vectors: list[bool]) -> None:
    op = term.op
    if op in ("coordinate", "transposed") and vectors != [op == "coordinate", op == "transposed"]:
        raise IllSorted("only a vector has coordinates, or can be multiplied by a transpose")
    if not any(vectors):
        return
    if op in ("add", "sub", "inner", "is", "if"):
        terms = slice(2 if op == "if" else 0, None)
        if any(vectors[: terms.start]) or not all(v or t is ZERO for v, t in zip(vectors[terms], term.args[terms])):
            raise IllSorted("a vector and a number cannot be added, compared or paired")
        if op == "is" and term.data != "=":
            raise IllSorted("vectors have no order; compare their norms")
    elif op == "mul":
        if sum(vectors) > 1:
            raise IllSorted("two vectors have no product; write inner(x, y)")
    elif op in ("implies", "mapped", "transposed"):
        if vectors[0]:
            raise IllSorted("a number is needed here, not a vector")
    elif op != "and" and (op not in ("neg", "div", "sum", "mean", "norm", "coordinate", "forall") or any(vectors[1:])):
        raise IllSorted("a number is needed here, not a vector")
