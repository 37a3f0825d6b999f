"""The node of the syntax tree for each token and each rule of the grammar."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

from verify.language.names import FORMS, clean_name
from verify.language.syntax import Form, Node, Place, links, operation

_PASTED = str.maketrans(
    dict.fromkeys("≤⩽≦", "<=")
    | dict.fromkeys("≥⩾≧", ">=")
    | {"≠": "!="}
    | dict.fromkeys("−–‐‑⁻", "-")
    | dict.fromkeys("·⋅×∗", "*")
    | dict.fromkeys("÷∕⁄", "/")
    | dict(zip("⁰¹²³⁴⁵⁶⁷⁸⁹", "0123456789"))
)
_OPERATORS = {"+": "add", "-": "sub", "*": "mul", "/": "div", "^": "pow", "**": "pow"}
_EXTREMES = {"Max": "maximum", "max": "maximum", "Min": "minimum", "min": "minimum"}
_NO_OPERATOR = "an operator is missing: write products with `*`"
_USAGE = {
    **{name: f"{name}(f, (i, a, b))" for name in _EXTREMES},
    "Sum": "Sum(f, (i, a, b))",
    "Product": "Product(f, (i, a, b))",
    "Integral": "Integral(f, (x, a, b))",
    "Derivative": "Derivative(f, x), Derivative(f, x = point) or Derivative(f, (x, order)) with an order from 1 to 20",
    "Coefficient": "Coefficient(f, (z, n))",
    "Piecewise": "Piecewise((a, condition), (b, True))",
}


def sign(text: str) -> str:
    """A sign as it would be typed."""
    return text.translate(_PASTED)


def leaf(terminal: str, text: str, at: Place) -> Node:
    if terminal == "NAME":
        return Node("name", at, clean_name(text))
    return Node("number" if terminal == "NUMBER" else "sign", at, sign(text))


def branch(rule: str, children: list[Any]) -> Node | list[Node]:
    """The rules for `items` give a list, and any other a node."""
    if rule == "items":
        items: list[Node] = children[0] if children[1:] else []
        if items and items[-1].form == "for all":
            return [items[-1]._replace(parts=(*items[-1].parts, children[-1]))]
        items.append(children[-1])
        return items
    if rule == "for_all":
        said, _, declared = children
        return [Node("for all", said[0].at, "", (Node("connective", said[0].at, "and", tuple(said)), declared))]
    at = children[0].at
    match rule, children:
        case "binary", [left, operator, right]:
            return operation(_OPERATORS[operator.text], at, left, right)
        case "signed", [operator, operand]:
            return operation("neg", at, operand) if operator.text == "-" else Node("group", at, "()", (operand,))
        case "raised", [base, exponent]:
            size = Node("number", exponent.at, exponent.text.lstrip("-"))
            return operation("pow", at, base, operation("neg", at, size) if "-" in exponent.text else size)
        case "factorial", [operand, _]:
            return operation("factorial", at, operand)
        case "root" | "bars", [_, operand, *_]:
            return operation("sqrt" if rule == "root" else "abs", at, operand)
        case "group", [opening, entries, closing]:
            return Node("group", at, opening.text + closing.text, tuple(entries))
        case "call", [head, *groups]:
            is_extreme = head.text in _EXTREMES and len(_entries(groups[0].parts[-1])) in (2, 3)
            return _special(head, groups) if head.text in FORMS or is_extreme else _call(head, groups)
        case "connective", [left, word, right]:
            earlier = left.parts if left.matches("connective", word.text) else (left,)
            return Node("connective", at, word.text, (*earlier, right))
        case ("sort_before" | "kind_before", [word, item]) | ("kind_after", [item, word]):
            return Node(cast(Form, rule.replace("_", " ")), at, word.text, (item,))
        case "relation", [left, symbol, right]:
            return Node("relation", at, symbol.text, (left, right))
        case "member" | "run", [left, _, right]:
            return Node("member" if rule == "member" else "run", at, "", (left, right))
    raise ValueError(f"no node for the rule {rule}")


def _entries(node: Node) -> tuple[Node, ...]:
    """What stands in round brackets; nothing if the node is not that."""
    return node.parts if node.matches("group", "()") else ()


def _setting(node: Node) -> Node:
    sides, symbols = links(node)
    if symbols != ["="] or sides[0].name is None:
        raise node.error("expected `name = value` here; a product needs `*`, and a function's arguments ( )")
    return Node("setting", node.at, sides[0].text, (sides[1],))


def _call(head: Node, groups: list[Node]) -> Node:
    """`f(a, b)`, or `f(a, b)[k = 2]` to set a variable that f otherwise takes from its surroundings.

    `x(t)(i)` is a coordinate.
    """
    settings = groups.pop().parts if groups[-1].text == "[]" else ()
    if groups[1:]:
        if len(_entries(groups[1])) != 1:
            raise groups[1].error(_NO_OPERATOR)
        return Node("operation", head.at, "coordinate", (_call(head, groups[:1]), groups[1]), refusal=_NO_OPERATOR)
    if groups and groups[0].text != "()":
        raise groups[0].error(f"expected () here, not {groups[0].text}")
    return head._replace(form="call", parts=(*(groups[0].parts if groups else ()), *map(_setting, settings)))


def _special(head: Node, groups: list[Node]) -> Node:
    if groups[1:] and groups[1].text != "[]":
        raise groups[1].error(_NO_OPERATOR)
    entries = _call(head, groups).parts
    read = {"Derivative": _derivative, "Piecewise": _piecewise}.get(head.text, _ranged)
    if len(entries) < 2 or entries[-1].form == "setting" or (node := read(head, entries)) is None:
        raise head.error(f"write {_USAGE[head.text]}")
    return node


def _ranged(head: Node, entries: Sequence[Node]) -> Node | None:
    """As in SymPy, the last range is the outermost."""
    body, *ranges = entries
    for limits in map(_entries, ranges):
        is_set = len(limits) == 2 and limits[1].form == "name" and head.text != "Integral"
        if len(limits) != (2 if head.text == "Coefficient" or is_set else 3):
            return None
        body = Node("binder", head.at, _EXTREMES.get(head.text, head.text.lower()), (limits[0], body, *limits[1:]))
    return body


def _derivative(head: Node, entries: Sequence[Node]) -> Node | None:
    body, *rest = entries
    where, *orders = (len(rest) == 1 and _entries(rest[0])) or rest
    order = ",".join(each.text if each.form == "number" else "?" for each in orders) or "1"
    sides, symbols = links(where)
    if symbols not in ([], ["="]) or order not in map(str, range(1, 21)):
        return None
    for point in (*sides[:1] * (int(order) - 1), sides[-1]):
        body = Node("binder", head.at, "derivative", (sides[0], body, point))
    return body


def _piecewise(head: Node, entries: Sequence[Node]) -> Node | None:
    branches = list(map(_entries, entries))
    if any(len(branch) != 2 for branch in branches) or branches[-1][1].name != "True":
        return None
    node = branches.pop()[0]
    for value, condition in reversed(branches):
        if condition.form != "relation":
            return None
        node = Node("if", head.at, "", (value, node, condition))
    return node
