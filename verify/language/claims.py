"""Puts a claim together from its parts, and checks what only the whole can show."""

from __future__ import annotations

from collections.abc import Iterable

from verify.errors import InputError
from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import Definition, Expr, fresh_name, is_number, nodes, var
from verify.language.printers.printer import names_in_use, quantified
from verify.language.printers.text import to_text
from verify.language.sets import orderings
from verify.language.symbols import uses

# What the elaborator writes for the constant of an O, until the claim's own names are known.
SOME_CONSTANT = "#C"
NO_O_HERE = "a hypothesis or a hint cannot hold an O; name its constant, and declare that `fixed`"


def make_claim(
    declarations: tuple[Declaration, ...], hypotheses: tuple[Relation, ...], relations: tuple[Relation, ...]
) -> Claim:
    claim = Claim(declarations, (*hypotheses, *orderings(declarations)), relations)
    if any(SOME_CONSTANT in hypothesis.free for hypothesis in hypotheses):
        raise InputError(NO_O_HERE)
    if not all(is_number(each.kind) for each in declarations):
        _check_symbols(claim)
    if not any(SOME_CONSTANT in relation.free for relation in relations):
        return claim
    name = fresh_name("C", names_in_use(claim))
    return claim._replace(relations=tuple(each.at({SOME_CONSTANT: var(name)}) for each in relations), constant=name)


def with_variables_declared(claim: Claim) -> Claim:
    """A claim that is one `for all`, with those variables among its own, so that a witness can give them values."""
    if len(claim.relations) != 1 or not claim.relations[0].is_statement:
        return claim
    found, body = quantified(claim.relations[0].left)
    taken = names_in_use(claim)
    new = {each.name: each for each in found if isinstance(each, Declaration) and each.name not in taken}
    parts = body.args if body.op == "and" else (body,)
    if len(new) < len(found) or any(part.op != "is" for part in parts):
        return claim
    relations = tuple(Relation(part.args[0], part.data, part.args[1]) for part in parts)
    return claim._replace(declarations=(*claim.declarations, *new.values()), relations=relations)


def definitions_in(claims: Iterable[Claim], own: Iterable[Definition] = ()) -> tuple[Definition, ...]:
    """The `own` definitions and those that the claims use, at any depth, each after those that it uses."""
    found: dict[Definition, None] = {}

    def visit(expr: Expr) -> None:
        for node in nodes(expr):
            if node.op == "call" and node.data not in found:
                visit(node.data.body)
                found[node.data] = None

    for definition in own:
        visit(definition.body)
        found[definition] = None
    for side in dict.fromkeys(side for claim in claims for side in claim.sides):
        visit(side)
    return tuple(found)


def _check_symbols(claim: Claim) -> None:
    counts: dict[str, int] = {}
    for use in uses(*claim.sides):
        if (count := counts.setdefault(use.data.name, len(use.args))) != len(use.args):
            raise InputError(f"`{use.data.name}` is used both with {count} and with {len(use.args)} arguments")
    spaces = sorted({to_text(each.dimension) for each in claim.declarations if each.dimension is not None})
    if spaces[1:]:
        raise InputError(f"all vectors of a claim lie in one space, not in both R^{spaces[0]} and R^{spaces[1]}")
