"""Trees to SymPy, unevaluated, for comparisons with it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import sympy

from verify.kernel.functions.lowering import ABBREVIATIONS
from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import BINDERS, Expr, substitute
from verify.language.symbolic import CLASSES, RANGED, RELATIONS


def to_sympy(item: Expr | Relation, symbols: Mapping[str, Any] | None = None, *, evaluate: bool = False) -> Any:
    """Variables are real symbols unless `symbols` has them. With `evaluate`, SymPy may simplify holes away."""
    if isinstance(item, Relation):
        left, right = (to_sympy(side, symbols, evaluate=evaluate) for side in (item.left, item.right))
        return RELATIONS[item.symbol](left, right, evaluate=False)
    known = symbols or {}
    done: dict[Expr, Any] = {}

    def visit(node: Expr) -> Any:
        if node not in done:
            done[node] = convert(node)
        return done[node]

    def convert(node: Expr) -> Any:
        op = node.op
        if op == "num":
            return sympy.Rational(int(node.data.p), int(node.data.q))
        if op == "var":
            return known.get(node.data, sympy.Symbol(node.data, real=True))
        if not node.args and op != "call":
            return sympy.oo if op == "oo" else CLASSES[op]
        if op == "call":
            return visit(substitute(node.data.body, dict(zip(node.data.parameters, node.args))))
        if op in ABBREVIATIONS and op not in CLASSES:
            return visit(ABBREVIATIONS[op](*node.args))
        if op in BINDERS:
            return _binder_to_sympy(node, known, evaluate)
        return _apply_in_sympy(node, [visit(argument) for argument in node.args], evaluate)

    return visit(item)


def _apply_in_sympy(node: Expr, args: list[Any], evaluate: bool) -> Any:
    def make(op: str, *parts: Any) -> Any:
        return CLASSES[op](*parts, evaluate=evaluate)

    first, last = args[0], args[-1]
    match node.op:
        case "count_indices":
            return make("binomial", make("add", first, last), last)
        case "count_support":
            k, d, t, s = args
            return make("mul", make("binomial", k, t), make("binomial", make("floor", d / s), t))
        case "if":
            condition = RELATIONS[node.data](first, args[1], evaluate=False)
            return sympy.Piecewise((args[2], condition), (last, True), evaluate=evaluate)
    return make(node.op, *args)


def _binder_to_sympy(node: Expr, known: Mapping[str, Any], evaluate: bool) -> Any:
    name, kind = node.data
    index = sympy.Symbol(name, **{"real" if kind == "real" else "integer": True})
    limits = [to_sympy(limit, known, evaluate=evaluate) for limit in node.args[1:]]
    value = index
    if kind in ("even", "odd"):
        offset = int(kind == "odd")
        value = 2 * index + offset
        limits = [sympy.ceiling((limits[0] - offset) / 2), sympy.floor((limits[1] - offset) / 2)]
    body = to_sympy(node.args[0], {**known, name: value}, evaluate=evaluate)
    if node.op == "derivative":
        slope = sympy.Derivative(body, index)
        return slope if limits[0] == index else sympy.Subs(slope, index, limits[0])
    if node.op == "coefficient":
        return sympy.Subs(sympy.Derivative(body, (index, limits[0])), index, 0) / sympy.factorial(limits[0])
    start, end = limits
    # SymPy gives a backward range minus the sum of the gap, where ours is empty.
    if node.op != "integral" and end != sympy.oo and start != -sympy.oo and not (end - start + 1).is_nonnegative:
        end = sympy.Max(end, start - 1)
    return RANGED[node.op](body, (index, start, end))
