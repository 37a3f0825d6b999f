"""Checks on a rule's arguments, which come from a certificate and may be anything."""

from __future__ import annotations

from verify.kernel.algebra.signs import Signs
from verify.kernel.functions.lowering import lower
from verify.kernel.proof import insist
from verify.kernel.term.core import NEGATIVE_INFINITY
from verify.kernel.term.expr import BINDERS, INFINITY, STATEMENTS, Expr


def valid_signs(*sets: Signs) -> None:
    insist(all(type(signs) is Signs for signs in sets), "not a set of signs")


def valid_direction(direction: int) -> None:
    insist(type(direction) is int and direction in (1, -1), "a direction is 1 or -1")


def free_of(name: str, *exprs: Expr | None) -> None:
    insist(all(expr is None or name not in expr.free for expr in exprs), f"this may not mention {name}")


def replaced(expr: Expr, old: Expr, new: Expr) -> Expr:
    """`new` for each occurrence of `old` outside statements and the bodies of binders."""
    done = {old: new, INFINITY: INFINITY, NEGATIVE_INFINITY: NEGATIVE_INFINITY}

    def visit(node: Expr) -> Expr:
        if node not in done:
            skipped = len(node.args) if node.op in STATEMENTS else int(node.op in BINDERS)
            done[node] = Expr(node.op, (*node.args[:skipped], *map(visit, node.args[skipped:])), node.data)
        return done[node]

    return lower(visit(expr))
