"""The form in which a study reports: a table of text, and whether all of its checks agreed."""

from collections.abc import Sequence
from typing import Any

from flint import arb, ctx

from verify.paper import balls

Study = dict[str, Any]
# A row's cells, and whether its checks agreed.
Row = tuple[Sequence[object], bool]


def study(title: str, statement: str, method: str, columns: Sequence[str], rows: Sequence[Row]) -> Study:
    return {
        "title": title,
        "statement": statement,
        "method": method,
        "status": "computed",
        "columns": [*columns, "agrees"],
        "rows": [[*map(str, cells), "yes" if agrees else "NO"] for cells, agrees in rows],
        "agrees": all(agrees for _, agrees in rows),
    }


def show(ball: arb, digits: int = 12) -> str:
    """Correct digits, or an upper bound for a number too small to have any."""
    if ball.is_zero() or ball.rel_accuracy_bits() > 8:
        return balls.decimal(ball, digits)
    with ctx.workprec(64):
        return f"below {balls.decimal(abs(ball).upper().max(arb(10) ** -(10**12)), 2, 'up')}"


def within(ball: arb, value: float, error: float) -> bool:
    """Whether a float and its error bound meet the ball. Both must be sharp enough to show a relative error of 1e-6."""
    return bool(ball.is_finite() and error < 1e-7 and ball.rad() < 1e-12 and abs(ball - value).lower() <= error)
