"""Places where a claim's form suggests that it may fail, and that no descent would lead to."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import islice, product

from flint import arb, ctx

from verify.kernel.functions.table import FUNCTIONS, regions
from verify.kernel.term import core
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import HALF, PI, TWO, ZERO, Expr, apply, is_integer, nodes, num
from verify.search.sampling.axis import Axis, parts
from verify.search.sampling.balls import Position
from verify.search.sampling.binary import power_of_ten
from verify.search.witness.exact import convergents

MOST_CORNERS = 1024


def corners(_: Claim, axes: list[Axis]) -> Iterator[Position]:
    """With many variables the margin is often least at a corner of the box."""
    sides = [[end for _, symbol, end in axis.bounds if "=" in symbol and not end.free] for axis in axes]
    if len(sides) >= 3 and all(len(ends) == 2 for ends in sides):
        for corner in islice(product(*sides), MOST_CORNERS):
            yield {axis.name: end for axis, end in zip(axes, corner)}


def quarter_turns(claim: Claim, axes: list[Axis]) -> Iterator[Position]:
    """The numerators of the convergents of pi/2, where a sine or cosine is all but 0 or 1."""
    angles = [node for node in parts(claim.relations) if node.op in ("sin", "cos")]
    for axis in axes:
        if is_integer(axis.kind) and any(axis.name in angle.free for angle in angles):
            with ctx.workprec(512):
                quarter = (arb.pi() / 2).mid().fmpq()
            yield from ({axis.name: num(p)} for p, _ in islice(convergents(quarter), 80))


def towers(claim: Claim, axes: list[Axis]) -> Iterator[Position]:
    """Towers of powers, for a variable under two logarithms."""
    arguments = [node.args[0] for node in parts(claim.relations) if node.op == "ln"]
    inner = [node for argument in arguments for node in nodes(argument) if node.op == "ln"]
    for axis in (axis for axis in axes if any(axis.name in node.free for node in inner)):
        for height, places in product((2, 3, 4), (1, 3, 7, 30)):
            tower = power_of_ten(places)
            for _ in range(height):
                tower = apply("exp", tower) if axis.kind == "real" else apply("pow", TWO, tower)
            yield {axis.name: tower}


def _may_vanish(node: Expr) -> bool:
    """Whether a function may have a zero that the simple values miss."""
    function = FUNCTIONS.get(node.op)
    return bool(function and node.free and not function.positive and node.op not in ("pow", "abs"))


def features(claim: Claim) -> list[Relation]:
    """For each subexpression whose zeros matter, a relation that is tightest or fails at them."""
    vital: list[Expr] = []
    others: list[Expr] = []
    for node in (node for node in parts(claim.hypotheses + claim.relations) if node.free):
        if node.op == "pow" and core.is_whole(node.args[1]):
            (vital if node.args[1].data < 0 else others).append(core.power(node.args[0], TWO))
        elif node.op == "pow":
            vital.append(node.args[0])
        elif node.op == "if":
            others.append(core.power(core.sub(*node.args[:2]), TWO))
        elif node.op in FUNCTIONS and (pieces := FUNCTIONS[node.op].pieces):
            others.append(core.power(core.sub(*pieces(*node.args)[:2]), TWO))
        elif node.op in FUNCTIONS:
            for expr, test in (need for region in regions(node) for need in region.needs):
                if test == "fraction":  # poles at the integers from 0 down
                    others.append(core.power(apply("sin", core.mul(PI, apply("min", expr, HALF))), TWO))
                elif test != "integer":
                    vital.append(core.power(expr, TWO) if test == "!= 0" else expr)
    names = {declaration.name for declaration in claim.declarations}
    kept = [each for each in dict.fromkeys(vital + others) if each.free and each.free <= names]
    return [
        Relation(each, ">", ZERO) for each in kept if any(node.op == "add" or _may_vanish(node) for node in nodes(each))
    ]
