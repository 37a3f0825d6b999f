"""Removes what is defined by cases (abs, min, max, floor, powers of 0), and gives the normal form signs it lacks."""

from __future__ import annotations

from collections.abc import Iterator

from verify.kernel.algebra import normal
from verify.kernel.algebra.context import Context
from verify.kernel.algebra.polynomial import read, write
from verify.kernel.algebra.signs import ANY, EQ, GE, GT, LE, LT, OF_SYMBOL, Signs, within
from verify.kernel.term.core import add, mul, sub
from verify.kernel.term.expr import MINUS_ONE, ONE, TWO, Expr, nodes
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import generalise
from verify.search.engine.shapes import OPAQUE, is_opaque, likely_signs, normalised, open_factors, outer_nodes


def _decide(attempt: Attempt, expr: Expr, sets: tuple[Signs, ...]) -> Iterator[Move]:
    """Prove the sign if it looks fixed, and else split on it."""
    if any(h.expr is expr and h.signs in sets for h in attempt.scope.hypotheses):
        return
    likely = likely_signs(attempt.scope, expr)
    for allowed in sets if not is_opaque(expr) or likely in (LT, GT) else ():
        if within(likely, allowed):
            attempt.notes.mere_signs.add(expr)
            yield Move(attempt.draft.then("have", expr, allowed))
            break
    yield Move(attempt.draft.then("cases", expr, sets), final=True)


def _deciding_part(scope: Context, expr: Expr) -> Expr:
    """The one factor whose sign is not strict, if there is just one."""
    _, factors = normal.factors_of(scope, scope.form(expr))
    undecided = [base for base in factors if scope.sign(read(base)) not in (LT, GT)]
    return undecided[0] if len(undecided) == 1 else expr


def inform(attempt: Attempt) -> Iterator[Move]:
    """A logarithm or a root of a product splits once its factors' signs are known."""
    scope = attempt.scope
    for node in outer_nodes(attempt.expr):
        is_root = node.op == "pow" and node.args[1].op == "num" and node.args[1].data.q != 1
        if not (node.free and (is_root or node.op == "ln")):
            continue
        if bases := open_factors(scope, form := scope.form(node.args[0])):
            splits = is_root or len(bases) > 1 or len(form) == 1 or len(read(bases[0])) != len(form)
            likely = likely_signs(scope, bases[0]) if splits else ANY
            if likely in (LT, GT) and (bases[0], likely) not in scope.hypotheses:
                attempt.notes.mere_signs.add(bases[0])
                yield Move(attempt.draft.then("have", bases[0], likely))
                return


def split(attempt: Attempt) -> Iterator[Move]:
    scope = attempt.scope
    in_facts = [node for form, _ in scope.facts for node in outer_nodes(write(form)) if node.op in ("abs", "pow")]
    for node in (*outer_nodes(attempt.expr), *in_facts):
        op, args = node.op, node.args
        if op not in ("abs", "min", "max", "if", "pow", "gamma", "binomial", "floor") or not _survives(attempt, node):
            continue
        if op in ("abs", "min", "max"):
            yield from _decide(attempt, args[0] if op == "abs" else sub(*args), (GE, LE))
        elif op == "if":
            holds = OF_SYMBOL[node.data]
            yield from _decide(attempt, sub(*args[:2]), (LT, EQ, GT) if holds == EQ else (holds, ANY ^ holds))
        elif op == "pow" and args[0] is MINUS_ONE:
            for name in sorted(node.free):
                if scope.kinds[name] == "integer":
                    yield Move(attempt.draft.then("parity", name))
                    break
        elif op == "pow":
            part = _deciding_part(scope, args[0]) if scope.form(args[0]) else args[1]
            yield from _decide(attempt, part, (GT, EQ, LT))
        elif op == "gamma":
            yield from _decide(attempt, args[0], (GT, LE))
        elif op == "binomial":
            for part in (add(args[0], ONE), add(args[1], ONE), add(sub(*args), ONE)):
                if not any(scope.has(scope.form(part), case) for case in (GT, LE)):
                    yield from _decide(attempt, part, (GT, LE))
                    break
        elif not any(other.op in OPAQUE and node in nodes(other) for other in outer_nodes(attempt.expr)):
            whole = [name for name in sorted(node.free) if scope.kinds[name] == "integer"]
            if whole and scope.is_whole(scope.form(mul(TWO, args[0]))):
                yield Move(attempt.draft.then("parity", whole[0]))
            yield from attempt.offer(lambda draft: _name_floor(draft, node), 0)


def _survives(attempt: Attempt, node: Expr) -> bool:
    """Whether the normal form leaves the node as it is."""
    if node.op == "pow" and node.args[1].op == "num":
        return False
    return normalised(attempt.scope, node) is node


def _name_floor(draft: Draft, node: Expr) -> Draft:
    return generalise(draft.then("restate").then("floor", node.args[0]), node)
