"""What evaluation is charged. A wrong price can only make the evaluator give up too early or too late."""

from __future__ import annotations

from math import comb, prod

from verify.kernel.algebra.polynomial import MAX_EXPANDED_POWER
from verify.kernel.term.expr import Expr, nodes

# One unit of work is about one node at low precision: two or three microseconds.
WORK_LIMIT = 1_500_000
ALGEBRA_PRICE = 8


def node_price(bits: int) -> int:
    return 1 + bits // 256 + (bits // 1024) ** 2 // 2


def algebra_size(expr: Expr) -> tuple[int, int]:
    """How many nodes there are, and roughly how many terms multiplying them out would add."""
    terms: dict[Expr, int] = {}
    size = added = 0
    for node in nodes(expr):
        parts = [terms[argument] for argument in node.args]
        count = 3 if node.op == "ln" and node.args[0].op == "num" else sum(parts) if node.op == "add" else 1
        if node.op == "mul":
            count = prod(parts)
        elif node.op == "pow" and node.args[1].op == "num" and abs(node.args[1].data) <= MAX_EXPANDED_POWER:
            degree = int(abs(node.args[1].data).floor())
            count = comb(parts[0] + degree - 1, degree)
            added += count * degree if count > 1 else 0
        terms[node] = min(count, 10**9)
        size, added = size + 1 + len(parts), added + (count if node.op == "mul" else 0)
    return size, added
