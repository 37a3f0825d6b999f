"""Sums, integrals and expectations: what is under the sign, and the same on another range."""

from __future__ import annotations

from verify.kernel.algebra.context import Context
from verify.kernel.algebra.polynomial import Form
from verify.kernel.algebra.rewriting import index_context
from verify.kernel.algebra.scope import unused_name
from verify.kernel.term.core import body_at, is_endless
from verify.kernel.term.expr import Expr, var
from verify.search.engine.shapes import atoms, weight_of


def over(node: Expr, low: Expr, high: Expr) -> Expr:
    """The sum or integral on another range."""
    return Expr(node.op, (node.args[0], low, high), node.data)


def with_body(node: Expr, body: Expr, name: str) -> Expr:
    """The same sum or integral of another function, whose variable is `name`."""
    return Expr(node.op, (body, *node.args[1:]), node.data._replace(name=name))


def letter_for(binder: Expr, otherwise: str) -> str:
    """A name for its variable that a reader can be shown."""
    if binder.data.kind == "outcome":
        return "ω"
    name: str = binder.data.name
    return name if name[0].isalpha() else otherwise


def new_index(scope: Context, binder: Expr) -> str:
    return unused_name(scope, letter_for(binder, "i"))


def inside(scope: Context, binder: Expr) -> tuple[Context, Expr, str]:
    """The context of the binder's body, the body, and the name of its variable there."""
    name = new_index(scope, binder)
    inner = scope.declare(name, "outcome") if binder.data.kind == "outcome" else index_context(scope, binder, name)
    return inner, body_at(binder, var(name)), name


def finite_sums(form: Form) -> dict[Expr, Expr]:
    """The finite sums in which the form is linear, with their weights."""
    found = [base for base in atoms(form) if base.op == "sum" and not is_endless(base)]
    return {base: weight for base in found if (weight := weight_of(form, base)) is not None}
