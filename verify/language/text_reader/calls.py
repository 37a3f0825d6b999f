"""Reads what is written as a call: a function's value, a definition's use, or a form such as `Sum(f, (i, a, b))`."""

from __future__ import annotations

from collections.abc import Sequence

from verify.language.names import FORMS
from verify.language.syntax import Node, links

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


def call(head: Node, groups: list[Node]) -> Node:
    is_extreme = head.text in _EXTREMES and len(_entries(groups[0].parts[-1])) in (2, 3)
    return _special(head, groups) if head.text in FORMS or is_extreme else _call(head, groups)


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
    return Node("call", head.at, head.text, (*(groups[0].parts if groups else ()), *map(_setting, settings)))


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
