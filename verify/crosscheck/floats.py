"""The float path: a claim at thousands of random points, and both sides against the rigorous path at a few of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from flint import arb

from verify.crosscheck import elementary, sampling, wide
from verify.crosscheck.evaluate import Scope
from verify.crosscheck.functions import written_out
from verify.crosscheck.ranges import isolate, lowered, read_ranges
from verify.crosscheck.sampling import Samples
from verify.crosscheck.wide import Mask, Wide
from verify.kernel.point import values as point
from verify.kernel.ranges.interval import precision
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
    has_real: bool
    alarms: tuple[str, ...]
    below_threshold: int = 0

    @property
    def alarm(self) -> bool:
        return bool(self.alarms)


class Batch(NamedTuple):
    """The points of one round that could be evaluated, with each side's values, and which points break a relation."""

    samples: Samples
    sides: dict[Expr, Wide]
    broken: Mask
    unevaluable: int


def _inside(conditions: list[Relation], scope: Scope) -> tuple[Mask, Mask]:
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


def _evaluate(relations: list[Relation], samples: Samples, count: int, lost: int) -> Batch:
    scope = Scope(samples, count)
    # The sides are kept as they were stated, so that the rigorous path gives them its own meaning.
    sides = {
        side: scope.column(written_out(side)) for relation in relations for side in (relation.left, relation.right)
    }
    tested, broken = np.ones(count, bool), np.zeros(count, bool)
    for left, symbol, right in relations:
        usable, false = _judge(sides[left], symbol, sides[right])
        tested, broken = tested & usable, broken | false
    tested |= broken
    sides = {side: values.take(tested) for side, values in sides.items()}
    return Batch(sampling.take(samples, tested), sides, broken[tested], lost + count - int(tested.sum()))


def _batches(claim: Claim, conditions: list[Relation], wanted: int, rng: np.random.Generator) -> Iterator[Batch]:
    """Draw until `wanted` distinct points are evaluated. Where few are, later rounds look near the good ones."""
    relations = list(claim.relations)
    ranges = read_ranges(claim, conditions, _probe(claim))
    seen, good = np.zeros(0, np.int64), list[Samples]()
    found, success = 0, 1.0
    for _ in range(ROUNDS if ranges else 1):
        count = min(int((wanted - found) / success * 1.05) + 50, 2 * wanted) if ranges else 1
        parents = None
        if found and success < 0.4:
            rows = rng.integers(found, size=count)
            parents = {name: wide.concatenate([part[name] for part in good]).take(rows) for name in good[0]}
        drawn = sampling.draw(ranges, count, rng, parents)
        samples, (inside, lost) = drawn.variables, _inside(conditions, drawn)
        everyone = sampling.fingerprints(samples)
        first = np.unique(np.concatenate([seen, everyone]), return_index=True)[1] - len(seen)
        new = np.sort(first[first >= 0])
        seen = np.concatenate([seen, everyone[new]])
        rows = new[inside[new]]
        if len(rows):
            batch = _evaluate(relations, sampling.take(samples, rows), len(rows), int(lost[new].sum()))
        else:
            batch = Batch({}, {}, np.zeros(0, bool), int(lost[new].sum()))
        yield batch
        good += [batch.samples] if len(batch.broken) else []
        found, success = found + len(batch.broken), max(len(batch.broken) / count, 0.01)
        is_used_up = found and len(new) < count / 8
        if is_used_up or found >= (wanted if wanted <= ENOUGH else max(0.9 * wanted, ENOUGH)):
            return


def _probe(claim: Claim) -> Scope:
    return Scope({declaration.name: wide.rational(3) for declaration in claim.declarations}, 1)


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


def _show(value: Wide, row: int) -> str:
    with precision(64):
        return str(_ball(value, row).mid().str(12, radius=False))


def _describe(samples: Samples, row: int) -> str:
    return ", ".join(f"{name} = {_show(values, row)}" for name, values in samples.items()) or "its one point"


def _ball(value: Wide, row: int) -> arb:
    return arb(float(value.mantissa[row]), SAFETY * float(value.radius[row])) * arb((1, int(value.scale[row])))


def _compare(batch: Batch, points: int) -> Iterator[str | None]:
    """For each side and shared point that both paths can evaluate: None if they agree, else what each found."""
    for side, values in batch.sides.items():
        if written_out(side).op in ("num", "var"):
            continue
        # The rows are in random order. A side that may be 0 would cost the rigorous path its whole precision budget.
        sharp = np.abs(values.mantissa) * 2.0**RESOLUTION > values.radius
        for row in map(int, np.flatnonzero(sharp)[: points if side.free else 1]):
            try:
                rigorous = point.value_at(
                    side, sampling.exact_point(batch.samples, row), 14, point.Session(COMPARISON_WORK)
                )
            except (point.NoValue, point.Unknown):
                continue
            with precision(64):
                ball = _ball(values, row)
                apart = ball < rigorous.lo or ball > rigorous.hi
                found = (
                    f"{_show(values, row)} in floats but {rigorous.lo.str(12, radius=False)} in Arb" if apart else ""
                )
            yield f"a side is {found} at {_describe(batch.samples, row)}" if apart else None


def crosscheck(claim: Claim, samples: int = 4000, seed: int = 0, holds: bool = True) -> Crosscheck:
    """Evaluate the claim in floats at about `samples` distinct points of its domain.

    With `holds`, a point where it fails beyond the error bound raises an alarm. A side on which the two paths disagree
    always does. If too few points can be evaluated from a huge threshold on, points below it are used for that test.
    """
    with np.errstate(all="ignore"):
        return _crosscheck(claim, samples, np.random.default_rng(seed), holds)


def _crosscheck(claim: Claim, samples: int, rng: np.random.Generator, holds: bool) -> Crosscheck:
    sides = [side for relation in map(lowered, claim.relations) for side in (relation.left, relation.right)]
    costly = any(node.op in BINDERS and node.free for side in sides for node in nodes(side))
    has_real = any(declaration.kind == "real" for declaration in claim.declarations)
    wanted = min(samples, ENOUGH if has_real else ENOUGH // 2) if costly else samples
    # A symbol is drawn as a constant, which must lie in its range too.
    conditions = list(map(lowered, (*(end for each in claim.declarations for end in each.range), *claim.hypotheses)))
    judged = list(_batches(claim, conditions, wanted, rng))
    evaluated = sum(len(batch.broken) for batch in judged)
    below: list[Batch] = []
    if evaluated < min(wanted, ENOUGH) and (wider := _without_thresholds(claim, conditions)) != conditions:
        below = list(_batches(claim, wider, wanted, rng))
    outside = sum(len(batch.broken) for batch in below)

    firsts = [next((batch for batch in batches if len(batch.broken)), None) for batches in (judged, below)]
    outcomes = [outcome for batch in firsts if batch for outcome in _compare(batch, 2 if costly else COMPARED)]
    disagreements = [outcome for outcome in outcomes if outcome is not None]
    violations = sum(int(batch.broken.sum()) for batch in judged)
    alarms = disagreements[:1]
    if holds and violations:
        batch = next(batch for batch in judged if batch.broken.any())
        where = _describe(batch.samples, int(batch.broken.argmax()))
        alarms.append(f"it fails in floats, beyond the error bound, at {violations} samples, such as {where}")
    return Crosscheck(
        evaluated=evaluated + outside,
        unevaluable=sum(batch.unevaluable for batch in judged + below),
        violations=violations,
        compared=len(outcomes),
        disagreements=len(disagreements),
        has_real=has_real,
        alarms=tuple(alarms),
        below_threshold=outside,
    )
