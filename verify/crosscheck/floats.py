"""The float path: a claim at thousands of random points, and both sides against the rigorous path at a few of them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from flint import arb, ctx

from verify.crosscheck import elementary, sampling, wide
from verify.crosscheck.evaluate import FloatRows
from verify.crosscheck.functions import written_out
from verify.crosscheck.ranges import isolate, lowered, read_ranges
from verify.crosscheck.sampling import Samples
from verify.crosscheck.wide import Mask, Wide
from verify.kernel.point import values as point
from verify.kernel.term.claim import Claim, Relation
from verify.kernel.term.expr import BINDERS, Expr, nodes

# A step with a real variable needs this many evaluated samples; a step with a binder is not asked for many more.
ENOUGH = 1000
ROUNDS = 8
# An alarm needs a gap of this many error bounds, since the allowances for library functions are measured, not proved.
SAFETY = 4
# A tie within the bound counts as evaluated only if the bound would show a relative error of 2^RESOLUTION.
RESOLUTION = -23
COMPARED = 4
COMPARISON_WORK = 10_000


class Crosscheck(NamedTuple):
    """Counts of distinct samples. `below_threshold` of the evaluated ones lie outside the claim and judge nothing.

    `compared` counts sides that were also enclosed rigorously at a shared exact point.
    """

    evaluated: int
    unevaluable: int
    violations: int
    compared: int
    disagreements: int
    alarms: tuple[str, ...]
    below_threshold: int


class Batch(NamedTuple):
    """The points that could be evaluated, with each side's values, and which points break a relation."""

    samples: Samples
    sides: dict[Expr, Wide]
    broken: Mask

    def joined(self, other: Batch) -> Batch:
        if not len(self.broken):
            return other
        samples = {name: wide.concatenate([x, other.samples[name]]) for name, x in self.samples.items()}
        sides = {side: wide.concatenate([x, other.sides[side]]) for side, x in self.sides.items()}
        return Batch(samples, sides, np.concatenate([self.broken, other.broken]))


_NONE = Batch({}, {}, np.zeros(0, bool))


def _inside(conditions: list[Relation], scope: FloatRows) -> tuple[Mask, Mask]:
    """The rows that certainly meet the conditions, and those where one of them cannot be evaluated."""
    inside, lost = np.ones(scope.count, bool), np.zeros(scope.count, bool)
    for values in scope.variables.values():
        inside &= values.known
    for left, symbol, right in conditions:
        gap = wide.sub(scope.value(left), scope.value(right))
        lost |= inside & ~gap.known
        inside &= elementary.decide(gap, symbol)[0]
    return inside, lost


def _judge(left: Wide, symbol: str, right: Wide) -> tuple[Mask, Mask]:
    """The rows where the relation is really tested, and those where it fails."""
    gap = wide.sub(left, right)
    true, false = elementary.decide(gap._replace(radius=SAFETY * gap.radius), symbol)
    size = np.maximum(wide.log2_size(left), wide.log2_size(right))
    # Where the sides are 0, as an odd function's integral is, the error is taken as absolute. Underflow is not that.
    signed = left.positive | left.negative | right.positive | right.negative
    size = np.where(left.zero | right.zero | ~signed, np.maximum(size, 0), size)
    sharp = (wide.log2_error(gap) < size + RESOLUTION) & (gap.scale > -wide.MAX_SCALE // 2)
    return true | false | sharp, false


def _evaluate(claim: Claim, samples: Samples, count: int) -> Batch:
    scope = FloatRows(samples, count)
    # The sides are kept as they were stated, so that the rigorous path gives them its own meaning.
    sides = {side: scope.column(written_out(side)) for left, _, right in claim.relations for side in (left, right)}
    tested, broken = np.ones(count, bool), np.zeros(count, bool)
    for left, symbol, right in claim.relations:
        usable, false = _judge(sides[left], symbol, sides[right])
        tested, broken = tested & usable, broken | false
    tested |= broken
    return Batch(sampling.take(samples, tested), {side: x.take(tested) for side, x in sides.items()}, broken[tested])


def _sample(claim: Claim, conditions: list[Relation], wanted: int, rng: np.random.Generator) -> tuple[Batch, int]:
    """About `wanted` distinct points, and how many more could not be evaluated.

    Where few can, later rounds look near the good ones.
    """
    ranges = read_ranges(claim, conditions, _probe(claim))
    good, seen = _NONE, np.zeros(0, np.int64)
    found, met, success = 0, 0, 1.0
    for _ in range(ROUNDS if ranges else 1):
        count = min(int((wanted - found) / success * 1.05) + 50, 2 * wanted) if ranges else 1
        parents = sampling.take(good.samples, rng.integers(found, size=count)) if found and success < 0.4 else None
        drawn = sampling.draw(ranges, count, rng, parents)
        inside, lost = _inside(conditions, drawn)
        keys = sampling.fingerprints(drawn.variables)
        first = np.unique(np.concatenate([seen, keys]), return_index=True)[1] - len(seen)
        new = np.sort(first[first >= 0])
        seen, rows = np.concatenate([seen, keys[new]]), new[inside[new]]
        if len(rows):
            good = good.joined(_evaluate(claim, sampling.take(drawn.variables, rows), len(rows)))
        met += len(rows) + int(lost[new].sum())
        success, found = max((len(good.broken) - found) / count, 0.01), len(good.broken)
        is_used_up = found and len(new) < count / 8
        if is_used_up or found >= (wanted if wanted <= ENOUGH else max(0.9 * wanted, ENOUGH)):
            break
    return good, met - found


def _probe(claim: Claim) -> FloatRows:
    return FloatRows({declaration.name: wide.rational(3) for declaration in claim.declarations}, 1)


def _without_thresholds(claim: Claim, conditions: list[Relation]) -> list[Relation]:
    """The conditions, less each constant lower bound that is past 2^32 or past floats altogether."""
    probe = _probe(claim)

    def is_threshold(condition: Relation) -> bool:
        found = isolate(condition, min(condition.free), probe) if len(condition.free) == 1 else None
        if found is None or not found[1]:
            return False
        end = probe.value(found[0])
        return bool(not end.known[0] or end.scale[0] > 32)

    return [condition for condition in conditions if not is_threshold(condition)]


def _describe(samples: Samples, row: int) -> str:
    return ", ".join(f"{name} = {_show(_ball(x, row))}" for name, x in samples.items()) or "its one point"


def _show(x: arb) -> str:
    return str(x.mid().str(12, radius=False))


def _ball(value: Wide, row: int) -> arb:
    return arb(float(value.mantissa[row]), SAFETY * float(value.radius[row])) * arb((1, int(value.scale[row])))


def _compare(batch: Batch, points: int) -> Iterator[str | None]:
    """For each side and shared point that both paths can evaluate: None if they agree, else what each found."""
    exact_point = cache(partial(sampling.exact_point, batch.samples))
    for side, values in batch.sides.items():
        if written_out(side).op in ("num", "var"):
            continue
        # The rows are in random order. A side that may be 0 would cost the rigorous path its whole precision budget.
        sharp = np.abs(values.mantissa) * 2.0**RESOLUTION > values.radius
        for row in map(int, np.flatnonzero(sharp)[: points if side.free else 1]):
            try:
                rigorous = point.value_at(side, exact_point(row), 14, point.Session(COMPARISON_WORK))
            except (point.NoValue, point.Unknown):
                continue
            if (ball := _ball(values, row)) < rigorous.lo or ball > rigorous.hi:
                where = _describe(batch.samples, row)
                yield f"a side is {_show(ball)} in floats but {_show(rigorous.lo)} in Arb at {where}"
            else:
                yield None


@np.errstate(all="ignore")
def crosscheck(claim: Claim, samples: int = 4000, seed: int = 0, holds: bool = True) -> Crosscheck:
    """Evaluate the claim in floats at about `samples` distinct points of its domain.

    With `holds`, a point where it fails beyond the error bound raises an alarm. A side on which the two paths disagree
    always does. If too few points can be evaluated from a huge threshold on, points below it are used for that test.
    """
    rng = np.random.default_rng(seed)
    parts = (node for relation in claim.relations for node in nodes(lowered(relation).statement))
    costly = any(node.op in BINDERS and node.free for node in parts)
    has_real = any(declaration.kind == "real" for declaration in claim.declarations)
    wanted = min(samples, ENOUGH if has_real else ENOUGH // 2) if costly else samples
    # A symbol is drawn as a constant, which must lie in its range too.
    conditions = list(map(lowered, (*(end for each in claim.declarations for end in each.range), *claim.hypotheses)))
    judged, lost = _sample(claim, conditions, wanted, rng)
    below, lost_below = _NONE, 0
    if len(judged.broken) < min(wanted, ENOUGH) and (wider := _without_thresholds(claim, conditions)) != conditions:
        below, lost_below = _sample(claim, wider, wanted, rng)
    with ctx.workprec(64):
        outcomes = [outcome for batch in (judged, below) for outcome in _compare(batch, 2 if costly else COMPARED)]
        disagreements, violations = list(filter(None, outcomes)), int(judged.broken.sum())
        alarms = disagreements[:1]
        if holds and violations:
            where = _describe(judged.samples, int(judged.broken.argmax()))
            alarms.append(f"it fails in floats, beyond the error bound, at {violations} samples, such as {where}")
    return Crosscheck(
        evaluated=len(judged.broken) + len(below.broken),
        unevaluable=lost + lost_below,
        violations=violations,
        compared=len(outcomes),
        disagreements=len(disagreements),
        alarms=tuple(alarms),
        below_threshold=len(below.broken),
    )
