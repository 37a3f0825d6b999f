"""Branch and bound, as a move."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf

from flint import ctx

from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.polynomial import write
from verify.kernel.algebra.signs import GT
from verify.kernel.rules.analysis import MAX_BITS, cover_conditions
from verify.kernel.term.expr import BINDERS, is_integer, nodes, var
from verify.search.cover.bisection import find_cover
from verify.search.engine.attempt import Attempt
from verify.search.engine.draft import Draft, Move
from verify.search.engine.shapes import subterms
from verify.search.sampling.binary import to_dyadic


def bits_for(goal: Goal) -> int:
    """Enough for a margin as small as the last digit of the longest number in sight."""
    exprs = (goal.expr, *(write(form) for form, _ in goal.scope.facts))
    longest = max((node.data.height_bits() for expr in exprs for node in nodes(expr) if node.op == "num"), default=0)
    return min(64 * ((96 + longest * 5 // 4 + 63) // 64), MAX_BITS)


def covering(draft: Draft, limit: int, bits: int) -> Iterator[Move]:
    """The draft with its last goal closed by a cover, if one is found."""
    scope, goal, budget, notes = draft.scope, draft.goal, draft.budget, draft.notes
    if (box := scope.box_at(bits)) is None:
        yield Move(draft.closed("cover", bits, (), (), ()))
        return
    integers = frozenset(name for name, kind in scope.variables if is_integer(kind))
    conditions = tuple(cover_conditions(scope))
    limit = min(limit, budget.left)
    with ctx.workprec(bits):
        found = find_cover(goal.expr, goal.signs == GT, conditions, box, integers, limit)
    notes.cover_limit[goal] = limit if found.work >= limit else inf
    if found.cover is not None:
        budget.left -= min(found.work, budget.left // 2)
        ranges = tuple((x, *(to_dyadic(end) if end.is_finite() else None for end in box[x].ends)) for x in box)
        yield Move(draft.closed("cover", bits, ranges, conditions, found.cover))
        return
    if found.stuck is not None:
        notes.stuck[goal] = found.stuck
    budget.spend(found.work)


def quick(attempt: Attempt) -> Iterator[Move]:
    binders = [node for node in subterms(attempt.expr) if node.op in BINDERS]
    if any(node.free for node in binders):
        return
    if binders and not attempt.names and attempt.goal not in attempt.notes.cover_limit:
        attempt.notes.budget.spend(3000)
        yield from attempt.by_rule("evaluate", cost=0)
    bits = bits_for(attempt.goal)
    if not attempt.names:
        if attempt.goal not in attempt.notes.cover_limit:
            for more in (1, 4, 32):
                yield from covering(attempt.draft, 1000, min(bits * more, MAX_BITS))
        return
    # In several variables a cover seldom succeeds late, and seldom at all on an endless range.
    depth = attempt.notes.full_depth
    is_box = all(attempt.scope.range_of(var(name)).is_bounded() for name in attempt.names)
    limit = int(depth * (12_000 if len(attempt.names) == 1 else 1200 if is_box or depth >= 1 else 0))
    if attempt.notes.cover_limit.get(attempt.goal, 0) * 2 < limit:
        yield from covering(attempt.draft, limit, bits)


def thorough(attempt: Attempt) -> Iterator[Move]:
    """Much more work on a cover that ran out of it, or more precision on one that stopped short."""
    tried = attempt.notes.cover_limit.get(attempt.goal)
    if tried is None or attempt.depth < max(1.5, attempt.notes.full_depth - 1) or not attempt.names:
        return
    limit = int(8000 * attempt.depth**2)
    if tried * 2 < limit:
        yield from covering(attempt.draft, limit, bits_for(attempt.goal))
    elif tried == inf and len(attempt.names) == 1:
        yield from covering(attempt.draft, limit, min(4 * bits_for(attempt.goal), MAX_BITS))
