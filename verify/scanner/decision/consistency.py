"""Whether the facts around a link can hold together. If not, a letter has two meanings or a fact has lapsed."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress

from verify.kernel.proof import Rejected
from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import ZERO, Expr
from verify.kernel.term.sorts import IllSorted
from verify.scanner.decision.sorting import coarse
from verify.scanner.decision.trials import trial
from verify.scanner.pieces import rewritten, sealed


def can_hold(relations: Sequence[Relation]) -> bool:
    """Whether a point is found that meets them all, with each opaque term and each sum as a number of its own."""
    pending = [Relation(_as_number(left), symbol, _as_number(right)) for left, symbol, right in relations]
    kept: list[Relation] = []
    while pending:
        left, symbol, right = relation = pending.pop(0)
        if symbol == "=" and left.op == "var" and left.data not in right.free:
            # No point that is drawn meets an equation, so it is put into the rest.
            kept, pending = ([each.at({left.data: right}) for each in group] for group in (kept, pending))
        else:
            kept.append(relation)
    names = sorted(frozenset[str]().union(*(each.free for each in kept)))
    claim = Claim(tuple(Declaration(name, "real") for name in names), tuple(kept), (Relation(ZERO, "=", ZERO),))
    with suppress(Rejected, IllSorted):
        return bool(trial(claim).points)
    return False


def _as_number(term: Expr) -> Expr:
    return rewritten(coarse(term), lambda part: sealed(part, ()) if part.op in ("symbol", "transpose") else None)
