"""Values, relations and claims at one exact point, with the precision raised until the answer is certain."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from flint import ctx, fmpq

from verify.kernel.algebra.signs import OF_SYMBOL, admits
from verify.kernel.functions import numbers
from verify.kernel.functions.lowering import lower
from verify.kernel.functions.numbers import NoValue, OutOfReach, Unknown
from verify.kernel.point.algebra import exact_form, is_identity, wholeness
from verify.kernel.point.evaluator import Evaluator, Session
from verify.kernel.point.pricing import WORK_LIMIT, node_price
from verify.kernel.ranges.interval import Interval
from verify.kernel.term import core
from verify.kernel.term.claim import Claim, Declaration, Point, Relation
from verify.kernel.term.expr import Expr

__all__ = ["NoValue", "Session", "Unknown", "claim_at", "compare_at", "examine", "rational_at", "value_at"]

FIRST_BITS = 64
MAX_BITS = 16_384


class PointEvaluator(Evaluator):
    __slots__ = ()
    exact_form = exact_form
    kind = wholeness

    def of_binder(self, node: Expr) -> numbers.Number:
        from verify.kernel.point.binders import BINDER_VALUES  # Most claims have no binder, and start sooner.

        if node.op not in BINDER_VALUES:
            raise OutOfReach(f"a {node.op} cannot be evaluated")
        return BINDER_VALUES[node.op](self, node)


class Comparison(NamedTuple):
    """`tie` says that the sides are exactly equal. `gap` encloses left - right, often far better than they do."""

    truth: Literal["holds", "fails", "undefined", "unknown"]
    left: Interval | None = None
    right: Interval | None = None
    tie: bool = False
    reason: str = ""
    gap: Interval | None = None


class Outcome(NamedTuple):
    """`index` numbers the relation that `comparison` is about; it is None if that is a condition or a kind.

    If all relations hold, the comparison is the last one's.
    """

    status: Literal["holds", "fails", "undefined", "outside", "unknown"]
    index: int | None  # type: ignore[assignment]
    comparison: Comparison


def value_at(expr: Expr, point: Point, digits: int = 20, session: Session | None = None) -> Interval:
    """A bounded enclosure, as tight as `digits` asks if that can be reached. Raises NoValue or Unknown."""
    wanted = digits * 10 // 3 + 8
    session = session or Session(WORK_LIMIT + 200 * node_price(wanted))
    best, reason = None, "the value is too large or too ill-conditioned to enclose"
    with _Site(point, session, max(MAX_BITS, 4 * wanted)) as site:
        for at in site.ladder(wanted + 32):
            try:
                value = at.value(lower(expr))
            except Unknown as error:
                reason = error.reason
                if isinstance(error, OutOfReach):
                    break
                continue
            if isinstance(value, fmpq) or numbers.ball(value).is_finite():
                best = numbers.interval(value)
                if isinstance(value, fmpq) or numbers.ball(value).rel_accuracy_bits() >= wanted:
                    break
    if best is None:
        raise Unknown(reason)
    return best


def rational_at(expr: Expr, point: Point) -> fmpq | None:
    """The value, if plain evaluation shows it to be a rational of moderate size."""
    with _Site(point, Session(), FIRST_BITS) as site:
        try:
            value = next(site.ladder()).value(lower(expr))
        except (NoValue, Unknown):
            return None
    return value if isinstance(value, fmpq) else None


def compare_at(
    relation: Relation, point: Point, max_bits: int = MAX_BITS, session: Session | None = None
) -> Comparison:
    with _Site(point, session or Session(), max_bits) as site:
        return site.compare(relation)


def claim_at(claim: Claim, point: Point, max_bits: int = MAX_BITS, session: Session | None = None) -> Outcome:
    """Checks the kinds, then the conditions, then the relations."""
    return examine(claim, point, max_bits, session or Session())[0]


def examine(claim: Claim, point: Point, max_bits: int, session: Session) -> tuple[Outcome, list[Comparison]]:
    """The outcome, and the comparison of each relation that was reached."""
    with _Site(point, session, max_bits) as site:
        for declaration in claim.declarations:
            if (key := (declaration.kind, point.get(declaration.name))) not in session.met:
                if (comparison := site.check_kind(declaration)).truth != "holds":
                    return Outcome("unknown" if comparison.truth == "unknown" else "outside", None, comparison), []
                session.met.add(key)
        doubt = None
        for condition, names in _conditions(claim):
            if (instance := (condition, *map(point.get, names))) not in session.met:
                if (comparison := site.compare(condition, enclosed=False)).truth == "holds":
                    session.met.add(instance)
                elif comparison.truth == "unknown":
                    doubt = doubt or comparison
                else:
                    return Outcome("outside", None, comparison), []
        if doubt is not None:
            return Outcome("unknown", None, doubt), []
        outcome, comparisons = Outcome("holds", None, _HOLDS), []
        for index, relation in enumerate(claim.relations):
            comparisons.append(comparison := site.compare(relation))
            if comparison.truth in ("fails", "undefined"):
                return Outcome(comparison.truth, index, comparison), comparisons
            if outcome.status == "holds":
                outcome = Outcome(comparison.truth, index, comparison)
        return outcome, comparisons


@lru_cache(maxsize=1 << 8)
def _conditions(claim: Claim) -> list[tuple[Relation, list[str]]]:
    return [(condition, sorted(condition.free)) for condition in claim.conditions]


_HOLDS, _UNKNOWN = Comparison("holds"), Comparison("unknown")


class _Site:
    """One question about one point. It has an evaluator for each precision, and restores flint's when it is left."""

    def __init__(self, point: Point, session: Session, max_bits: int) -> None:
        self.point, self.session, self.max_bits = point, session, max_bits
        self.evaluators: dict[int, Evaluator] = {}

    def __enter__(self) -> _Site:
        self.bits_before = ctx.prec
        self.session.begin_question()
        return self

    def __exit__(self, *_: object) -> None:
        ctx.prec = self.bits_before

    def ladder(self, bits: int = FIRST_BITS) -> Iterator[Evaluator]:
        while True:
            ctx.prec = bits
            if bits not in self.evaluators:
                self.evaluators[bits] = PointEvaluator.at(self.session, self.point, bits)
            yield self.evaluators[bits]
            if bits >= self.max_bits:
                return
            bits = min(4 * bits if bits < MAX_BITS else 2 * bits, self.max_bits)

    def check_kind(self, declaration: Declaration) -> Comparison:
        name, kind = declaration.name, declaration.kind
        if name not in self.point or self.point[name].free:
            return Comparison("fails", reason=f"the point gives no constant for {name}")
        value, reason = lower(self.point[name]), f"it is not known whether {name} is {kind}"
        for at in self.ladder():
            try:
                at.value(value)
                found = "real" if kind == "real" else at.kind(value)
            except NoValue as error:
                return Comparison("fails", reason=f"{name} has no value: {error.reason}")
            except OutOfReach:
                break
            except Unknown:
                continue
            if found == kind or (kind == "integer" and found != "fraction"):
                return _HOLDS
            if found != "integer":
                return Comparison("fails", reason=f"{name} is not {'an integer' if kind == 'integer' else kind}")
        return Comparison("unknown", reason=reason)

    def compare(self, relation: Relation, enclosed: bool = True) -> Comparison:
        left, right, formula = _core_sides(relation)
        unknown = _UNKNOWN
        for at in self.ladder():
            sides = None
            try:
                sides = _both_values(at, left, right)
                gap = numbers.minus(*sides)
                if (side := numbers.sign(gap)) is None:
                    side = numbers.sign(gap := at.difference(left, right))
                if side is None and not enclosed and relation.symbol == ">=" and _is_ceiling(at, left, right):
                    return _HOLDS
                if side is None:
                    # Two cheap reasons for a tie: a variable at the end of its range, and an identity.
                    tie = left.op == "var" and at.closed(left) is at.closed(right)
                    tie = tie or (enclosed and is_identity(at, formula, relation.symbol == "="))
                    side = 0 if tie else at.sign(left, right)
            except NoValue as error:
                return Comparison("undefined", reason=error.reason)
            except Unknown as error:
                if sides is not None:
                    unknown = Comparison("unknown", *map(numbers.interval, sides))  # type: ignore[arg-type]
                unknown = unknown._replace(reason=error.reason)
                if isinstance(error, OutOfReach):
                    break
                continue
            holds = admits(OF_SYMBOL[relation.symbol], side)
            if holds and not enclosed:
                return _HOLDS
            enclosures = numbers.interval(sides[0]), numbers.interval(sides[1])
            difference = numbers.interval(gap if side else numbers.Q0)
            return Comparison("holds" if holds else "fails", *enclosures, side == 0, "", difference)
        return unknown


@lru_cache(maxsize=1 << 12)
def _core_sides(relation: Relation) -> tuple[Expr, Expr, Expr]:
    left, right = lower(relation.left), lower(relation.right)
    return left, right, core.sub(left, right)


def _is_ceiling(at: Evaluator, left: Expr, right: Expr) -> bool:
    """ceil(x) >= x, also where no ball holds x."""
    return at.closed(left) is lower(Expr("ceil", (at.closed(right),)))


def _both_values(at: Evaluator, left: Expr, right: Expr) -> tuple[numbers.Number, numbers.Number]:
    try:
        first = at.value(left)
    except Unknown:
        at.value(right)  # A side with no value settles the matter, whatever the other is.
        raise
    return first, at.value(right)
