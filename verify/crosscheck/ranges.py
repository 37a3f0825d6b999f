"""Where to look for a claim's points: each variable's ends, read from the declarations and the hypotheses.

These only guide the sampler. Every sample is still tested against the conditions as written.
"""

from __future__ import annotations

from typing import Literal, NamedTuple

from verify.crosscheck.evaluate import FloatRows
from verify.crosscheck.functions import written_out
from verify.kernel.term import core
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import ONE, Expr, Kind, nodes

# How far a variable may go. free: any size. short: it sets the length of a sum or a recurrence. order: it sets a
# Taylor coefficient's order. near: it shapes an integral.
Reach = Literal["free", "short", "order", "near"]


class Range(NamedTuple):
    name: str
    kind: Kind
    reach: Reach
    lower: tuple[Expr, ...]
    upper: tuple[Expr, ...]
    exact: Expr | None


def lowered(relation: Relation) -> Relation:
    return Relation(written_out(relation.left), relation.symbol, written_out(relation.right))


def _is_negative(expr: Expr, probe: FloatRows) -> bool:
    value = probe.value(expr)
    return bool(value.negative.sum() > value.positive.sum())


def isolate(relation: Relation, name: str, probe: FloatRows) -> tuple[Expr, bool] | None:
    """An end for `name`, and whether it is a lower one. A factor's sign is guessed from its values in `probe`."""
    side, symbol, end = relation
    above = symbol.startswith(">")
    if name in end.free:
        side, end, above = end, side, not above
    while side.op != "var":
        moving = [part for part in side.args if name in part.free]
        rest = [part for part in side.args if name not in part.free]
        if len(moving) != 1 or name in end.free:
            return None
        if side.op == "add":
            end = core.sub(end, core.add(*rest))
        elif side.op == "mul":
            end, above = core.div(end, core.mul(*rest)), above != _is_negative(core.mul(*rest), probe)
        elif side.op == "pow" and moving[0] is side.args[0]:
            end, above = core.power(end, core.div(ONE, rest[0])), above != _is_negative(rest[0], probe)
        elif side.op == "pow":
            end, above = core.div(core.ln(end), core.ln(rest[0])), above != _is_negative(core.ln(rest[0]), probe)
        elif side.op in ("ln", "exp"):
            end = core.exp(end) if side.op == "ln" else core.ln(end)
        elif side.op != "floor":
            return None
        side = moving[0]
    return None if name in end.free else (end, above)


def _driving(expr: Expr) -> set[str]:
    """The variables outside every logarithm."""
    return {expr.data} if expr.op == "var" else set().union(*map(_driving, () if expr.op == "ln" else expr.args))


def _reaches(relations: list[Relation]) -> dict[str, Reach]:
    """The variables that must stay small, because the work grows with them."""
    found: dict[Reach, set[str]] = {"near": set(), "short": set(), "order": set()}
    for node in (node for relation in relations for node in nodes(relation.statement)):
        if node.op in ("sum", "product"):
            inside = {inner.op for inner in nodes(node.args[0])}
            found["order" if "coefficient" in inside else "short"] |= _driving(node.args[1]) | _driving(node.args[2])
        elif node.op == "coefficient":
            found["order"] |= _driving(node.args[1])
        elif node.op in ("He", "polygamma"):
            found["short"] |= _driving(node.args[0])
        elif node.op == "integral":
            found["near"] |= node.free
    found["order"] |= found["near"] & found["short"]
    return {name: reach for reach, names in found.items() for name in names}  # the last, and strictest, wins


def read_ranges(claim: Claim, conditions: list[Relation], probe: FloatRows) -> list[Range]:
    """A condition bounds the last variable that it mentions, so that the end is known when that one is drawn."""
    reaches = _reaches([*conditions, *map(lowered, claim.relations)])
    ranges, earlier = [], set[str]()
    for declaration in claim.declarations:
        name = declaration.name
        earlier.add(name)
        ends: dict[bool, list[Expr]] = {True: [], False: []}
        exact = None
        for condition in conditions:
            ready = name in condition.free and condition.free <= earlier and condition.symbol != "!="
            if ready and (found := isolate(condition, name, probe)) is not None:
                if condition.symbol == "=":
                    exact = found[0]
                else:
                    ends[found[1]].append(found[0])
        reach = reaches.get(name, "free")
        ranges.append(Range(name, declaration.kind, reach, tuple(ends[True]), tuple(ends[False]), exact))
    return ranges
