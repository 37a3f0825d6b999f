"""A failure as the record shows it, for a claim of any sort."""

from __future__ import annotations

from typing import TYPE_CHECKING

from verify.kernel.algebra.context import simplify
from verify.kernel.functions.claims import core_claim
from verify.kernel.functions.lowering import lower
from verify.kernel.judge.points import at_point
from verify.kernel.judge.verdict import Failure
from verify.kernel.point.values import rational_at
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import Expr, var
from verify.language.printers.decimals import short_fraction, told_apart
from verify.run.formulas import conclusion, formula, sides

if TYPE_CHECKING:
    from verify.run.record import Sides


def failure_sides(claim: Claim, failure: Failure) -> Sides:
    """A curve's sides are formulas in its parameter."""
    relation, point = claim.relations[failure.relation], failure.point
    is_curve = failure.left is None and failure.reason is None
    digits = told_apart(failure.left, failure.right, failure.tie)
    if claim.is_scalar and not is_curve:
        return sides(relation, point, *digits, failure.reason)
    from verify.language.printers.points import PointPrinter

    core, printer = core_claim(claim).relations[failure.relation], PointPrinter(claim, point)
    left, right = (at_point(lower(side), point) for side in (core.left, core.right))
    entries, reason = list(printer.entries()), failure.reason or ""
    values = {name.text: value.text for name, value in entries}
    latex = [f"{name.latex} = {value.latex}" for name, value in entries]
    shown: list[str | None]
    if is_curve:
        k, shown = printer.parameter, [printer.show(simplify(side)).text for side in (left, right)]
        if any(value.free for value in point.values()):
            values[k] = "1, 2, 3, ..."
            latex.append(rf"{formula(var(k), claim)['latex']} = 1, 2, 3, \dots")
            reason = f"it fails for every {k}" + (f" >= {claim.constant}" if claim.constant else "")
        reason += f"{'; ' * bool(reason)}no constant {claim.constant} will do" if claim.constant else ""
    else:
        shown = [text and (_exact(side) or text) for side, text in zip((left, right), digits)]
    return {
        "point": values,
        "point_latex": r",\ ".join(latex),
        "relation": conclusion(claim._replace(relations=(relation,))),
        "left": shown[0],
        "right": shown[1],
        "reason": reason,
    }


def _exact(side: Expr) -> str | None:
    return None if (value := rational_at(side, {})) is None else short_fraction(value)
