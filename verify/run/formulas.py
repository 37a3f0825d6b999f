"""Trees as the record shows them. Every formula is printed from the tree that was evaluated."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import TYPE_CHECKING

from verify.kernel.functions.lowering import lower
from verify.kernel.judge.verdict import Threshold
from verify.kernel.term.claim import Claim, Declaration, Point, Relation
from verify.kernel.term.expr import BINDERS, ZERO, Definition, Expr, substitute, var
from verify.language.printers.decimals import short_fraction
from verify.language.printers.latex import to_latex
from verify.language.printers.text import to_text
from verify.language.sets import as_declared

if TYPE_CHECKING:
    from verify.run.record import DefinitionRecord, Formula, PointText, Sides, ThresholdRecord

# A threshold of more characters than this is stated by its logarithm.
_SHORT = 20
# From about ln = 10^6 on, it is stated by ln ln.
_LONG_LOGARITHM = 14
NO_CLAIM = Claim((), (), ())
Tree = Expr | Relation | Declaration | Claim


def formula(tree: Tree, within: Claim) -> Formula:
    """A part of the claim `within`, whose variables decide what a name such as `e` means."""
    return _formula(tree, [declaration.name for declaration in within.declarations])


def _formula(tree: Tree, names: Iterable[str]) -> Formula:
    text, latex = _printed(tree, tuple(names))
    return {"text": text, "latex": latex}


@lru_cache(maxsize=1 << 12)
def _printed(tree: Tree, names: tuple[str, ...]) -> tuple[str, str]:
    """The steps of a proof repeat their ranges, their definitions and each other's sides."""
    return to_text(tree, names), to_latex(tree, names)


def conclusion(claim: Claim) -> Formula:
    return formula(Claim((), (), claim.relations, constant=claim.constant), claim)


def in_notation(relations: Iterable[Relation], within: Claim, notations: Mapping[str, str]) -> str:
    """LaTeX for the relations, with the given notations for variables and functions."""

    def rewritten(expr: Expr, bound: frozenset[str] = frozenset()) -> Expr:
        if expr.op == "var" and expr.data in bound:
            return expr
        if expr.op in BINDERS:
            bound |= {expr.data.name}
        written = expr.data.written if expr.op == "call" else len(expr.args)
        args = (*(rewritten(each, bound) for each in expr.args[:written]), *expr.args[written:])
        name = expr.data if expr.op == "var" else expr.data.name if expr.op == "symbol" else expr.op
        if name not in notations or (name == expr.op and name in names):
            return Expr(expr.op, args, expr.data)
        places = [f"#{index + 1}" for index in range(written)]
        latex = notations[name] + (f"({', '.join(places)})" if expr.op == "symbol" and places else "")
        return Expr("call", args, Definition(name, tuple(places), written, ZERO, latex))

    names = [declaration.name for declaration in within.declarations]
    shown = tuple(Relation(rewritten(left), symbol, rewritten(right)) for left, symbol, right in relations)
    return to_latex(Claim((), (), shown), names)


def ranges(claim: Claim) -> list[Formula]:
    return [formula(declaration, claim) for declaration in as_declared(claim).declarations]


def hypotheses(claim: Claim) -> list[Formula]:
    return [formula(hypothesis, claim) for hypothesis in as_declared(claim).hypotheses]


def point_text(point: Point) -> PointText:
    return {name: to_text(point[name], list(point), fractions=True) for name in sorted(point)}


def sides(relation: Relation, point: Point, left: str | None, right: str | None, reason: str | None) -> Sides:
    def exact(side: Expr, digits: str | None) -> str | None:
        if digits is None:
            return None
        if "oo" in digits:  # No ball holds the value, so its formula says more.
            return to_text(substitute(side, point))
        value = lower(substitute(side, point))
        return (short_fraction(value.data) if value.op == "num" else None) or digits

    return {
        "point": point_text(point),
        "point_latex": r",\ ".join(
            to_latex(Relation(var(name), "=", point[name]), list(point), fractions=True) for name in sorted(point)
        ),
        "relation": _formula(relation, list(point)),
        "left": exact(relation.left, left),
        "right": exact(relation.right, right),
        "reason": reason or "",
    }


def threshold_record(claim: Claim, threshold: Threshold) -> ThresholdRecord:
    from verify.language.printers.thresholds import describe

    digits, ln, lnln = describe(claim, threshold)
    # An exact number of thousands of digits gives way to its logarithm, which is rounded up.
    value = digits or (f"exp({ln})" if threshold.value.op == "num" else to_text(threshold.value))
    name = formula(var(threshold.variable), claim)
    if lnln is not None and ("(" in lnln or float(lnln) >= _LONG_LOGARITHM):
        text, latex = f"ln(ln({name['text']})) >= {lnln}", rf"\ln\ln {name['latex']} \ge {_decimal_latex(lnln)}"
    elif ln is not None and (digits is None or len(digits) > _SHORT):
        text, latex = f"ln({name['text']}) >= {ln}", rf"\ln {name['latex']} \ge {_decimal_latex(ln)}"
    else:
        shown = to_latex(threshold.value) if digits is None else _decimal_latex(digits)
        text, latex = f"{name['text']} >= {value}", rf"{name['latex']} \ge {shown}"
    return {
        "variable": threshold.variable,
        "value": value,
        # `least` speaks of the last digit, and an expression has none.
        "least": threshold.least and digits is not None,
        "ln": ln,
        "lnln": lnln,
        "condition": {"text": text, "latex": latex},
    }


def _decimal_latex(number: str) -> str:
    if number.startswith("exp("):
        return rf"\exp({_decimal_latex(number[4:-1])})"
    mantissa, _, exponent = number.partition("e")
    return rf"{mantissa} \cdot 10^{{{int(exponent)}}}" if exponent else mantissa


def definition_record(definition: Definition) -> DefinitionRecord:
    head = Expr("call", tuple(map(var, definition.parameters)), definition)
    names = definition.parameters
    return {"name": definition.name, "head": _formula(head, names), "body": _formula(definition.body, names)}
