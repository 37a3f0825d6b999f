"""Puts a claim together from its parts, and checks what only the whole can show."""

from __future__ import annotations

from collections.abc import Iterator

from verify.errors import InputError
from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import Expr, fresh_name, nodes, var
from verify.language.printers.text import names_in_use, to_text

# What the elaborator writes for the constant of an O, until the claim's own names are known.
SOME_CONSTANT = "#C"


def make_claim(
    declarations: tuple[Declaration, ...], hypotheses: tuple[Relation, ...], relations: tuple[Relation, ...]
) -> Claim:
    claim = Claim(declarations, hypotheses, relations)
    if any(SOME_CONSTANT in hypothesis.free for hypothesis in hypotheses):
        raise InputError("a hypothesis cannot hold an O; name its constant, and declare that `fixed`")
    if not claim.is_scalar:
        _check_symbols(claim)
    if not any(SOME_CONSTANT in relation.free for relation in relations):
        return claim
    name = fresh_name("C", names_in_use(claim))
    return claim._replace(relations=tuple(each.at({SOME_CONSTANT: var(name)}) for each in relations), constant=name)


def _check_symbols(claim: Claim) -> None:
    counts: dict[str, int] = {}
    for relation in (*claim.conditions, *claim.relations):
        for use in (*_uses(relation.left), *_uses(relation.right)):
            if (count := counts.setdefault(use.data.name, len(use.args))) != len(use.args):
                raise InputError(f"`{use.data.name}` is used both with {count} and with {len(use.args)} arguments")
    spaces = sorted({to_text(each.dimension) for each in claim.declarations if each.dimension is not None})
    if spaces[1:]:
        raise InputError(f"all vectors of a claim lie in one space, not in both R^{spaces[0]} and R^{spaces[1]}")


def _uses(term: Expr) -> Iterator[Expr]:
    for node in nodes(term):
        if node.op == "symbol":
            yield node
        elif node.op == "call":
            yield from _uses(node.data.body)
