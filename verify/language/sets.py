"""Finite sets of integers. `set S` declares a size |S| and a function S, whose values, rounded down, list the set."""

from __future__ import annotations

from collections.abc import Container

from verify.kernel.term.claim import Claim, Declaration, Relation, asserted
from verify.kernel.term.expr import BINDERS, ONE, TWO, ZERO, Expr, Variable, apply, substitute, var
from verify.kernel.term.statements import between, compare


def size_name(name: str) -> str:
    return f"|{name}|"


def is_set(name: str | None, declared: Container[str]) -> bool:
    return name is not None and size_name(name) in declared


def declare(name: str) -> tuple[Declaration, Declaration]:
    return Declaration(size_name(name), "integer", ZERO), Declaration(name, "function")


def member(name: str, place: Expr) -> Expr:
    return apply("floor", Expr("symbol", (place,), Variable(name, "function")))


def running_through(name: str, index: str, body: Expr) -> Expr:
    """The body, with the index turned from a member of the set into its place in the list."""
    return substitute(body, {index: member(name, var(index))})


def orderings(declarations: tuple[Declaration, ...]) -> tuple[Relation, ...]:
    """Each set is listed in increasing order, so no member counts twice."""
    return tuple(_ordering(each.name.strip("|")) for each in declarations if each.name[0] == "|")


def _ordering(name: str) -> Relation:
    before, here = member(name, apply("sub", var("#j"), ONE)), member(name, var("#j"))
    return asserted(between(Variable("#j", "integer"), TWO, var(size_name(name)), compare(before, "<", here)))


def as_declared(claim: Claim) -> Claim:
    """Without the sizes and orderings that the word `set` implies."""
    declarations = tuple(each for each in claim.declarations if each.name[0] != "|")
    implied = orderings(claim.declarations)
    return claim._replace(declarations=declarations, hypotheses=tuple(h for h in claim.hypotheses if h not in implied))


def over_set(index: str, body: Expr, lower: Expr | None, upper: Expr | None) -> tuple[str, Expr] | None:
    """Undoes `running_through`: the set that the index runs through, if it does, and the body as it was written."""
    if lower is not ONE or upper is None or upper.op != "var" or upper.data[0] != "|":
        return None
    name = upper.data.strip("|")

    def marked(term: Expr) -> Expr:
        if index not in term.free or term is member(name, var(index)):
            return var("#member") if index in term.free else term
        kept = term.op in BINDERS and term.data.name == index
        return Expr(term.op, (*term.args[:kept], *map(marked, term.args[kept:])), term.data)

    body = marked(body)
    return None if index in body.free else (name, substitute(body, {"#member": var(index)}))
