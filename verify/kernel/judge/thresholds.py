"""Comparing thresholds, which may be too large for any ball."""

from __future__ import annotations

from collections.abc import Mapping

from verify.kernel.functions.lowering import lower
from verify.kernel.judge.verdict import Threshold
from verify.kernel.point.values import compare_at
from verify.kernel.term.claim import Relation
from verify.kernel.term.core import ln
from verify.kernel.term.expr import ZERO, Expr


def binding(thresholds: Mapping[str, Threshold]) -> list[str]:
    """Thresholds that together imply all the others. One is left out only if it is shown to be at most another."""
    kept: list[str] = []
    for name, threshold in thresholds.items():
        if not any(_implies(thresholds[other], threshold) for other in kept):
            kept = [*(other for other in kept if not _implies(threshold, thresholds[other])), name]
    return kept


def _implies(high: Threshold, low: Threshold) -> bool:
    return high.variable == low.variable and _at_most(lower(low.value), lower(high.value))


def _at_most(low: Expr, high: Expr) -> bool:
    """True only if low <= high is shown. ln keeps order, and undoes an exponential."""
    truth = "holds" if low is high else compare_at(Relation(low, "<=", high), {}).truth
    if truth != "unknown" or "exp" not in (low.op, high.op):
        return truth == "holds"
    if high.op == "exp" and compare_at(Relation(low, "<=", ZERO), {}).truth == "holds":
        return True
    return _at_most(*(side.args[0] if side.op == "exp" else ln(side) for side in (low, high)))
