"""Points that give values to functions and random variables, and what must be shown for one to lie in a domain.

A symbol's value is a `lambda`. The probability space has the outcomes 1 to OUTCOMES, with the chances WEIGHT.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from math import prod

from flint import fmpq

from verify.kernel.algebra.context import Context, context
from verify.kernel.algebra.domain import requirements
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.scope import unused_name
from verify.kernel.algebra.signs import GE, GT
from verify.kernel.functions.lowering import lower
from verify.kernel.point.values import compare_at, rational_at
from verify.kernel.proof import insist
from verify.kernel.rules.statements import assuming
from verify.kernel.term.claim import Claim, Declaration, Point, Relation, relation_of
from verify.kernel.term.core import body_at, folded, mul, put, sub
from verify.kernel.term.expr import (
    ONE,
    ZERO,
    Expr,
    Variable,
    applied,
    fresh_name,
    is_integer,
    is_number,
    nodes,
    num,
    substitute,
    var,
)
from verify.kernel.term.statements import between, compare

OUTCOMES, WEIGHT, PARAMETER = "#m", Variable("#P", "function"), "#K"
MOST_CASES = 4096
_TRUE = compare(ZERO, "=", ZERO)
_OPPOSITE = {"<": ">=", "<=": ">", "=": "!=", "!=": "=", ">=": "<", ">": "<="}


def has_chance(claim: Claim) -> bool:
    is_random = any(each.kind in ("measurable", "outcome") for each in claim.declarations)
    return is_random or any(node.op in ("expect", "supremum", "image") for side in claim.sides for node in nodes(side))


def at_point(term: Expr, point: Point) -> Expr:
    """A core term with the point put in."""
    return folded(substitute(_in_finite_space(term), {name: lower(value) for name, value in point.items()}))


def numbers_left(claim: Claim, point: Point) -> tuple[Claim, Point]:
    """The relations at the point, as a claim that evaluation decides. It checks the kinds of the point's numbers."""
    numbers = _numbers(claim)
    relations = (Relation(at_point(a, point), symbol, at_point(b, point)) for a, symbol, b in claim.relations)
    return Claim(numbers, (), tuple(relations)), {each.name: point[each.name] for each in numbers}


def goals_at(claim: Claim, point: Point, scope: Context | None = None) -> list[Goal]:
    """What evaluation leaves to be proved, for the point to meet the conditions of a core claim."""
    scope = scope or context()
    names = {each.name for each in claim.declarations} | ({OUTCOMES, WEIGHT.name} if has_chance(claim) else set())
    insist(set(point) == names, "a point must give a value to each variable, and to nothing else")
    insist(all(value.free <= scope.kinds.keys() - {claim.constant} for value in point.values()), "a value is not fixed")
    numbers = {each.name for each in _numbers(claim)}
    goals = []
    for name, value in point.items():
        inner, body = scope, lower(value)
        while body.op == "lambda" and name not in numbers:
            parameter = unused_name(inner, "x")
            inner, body = inner.declare(parameter, "real"), body_at(body, var(parameter))
        goals += requirements(inner, body)
    statements = [each.statement for each in claim.conditions]
    for statement in (*statements, *_of_chance(claim)):
        goals += [Goal(scope, left, GT) for left in _undecided(at_point(statement, point), point)]
    return goals


def goals_along(claim: Claim, curve: Point) -> list[Goal]:
    """For each integer K >= 1 the curve's point meets the conditions, and fails for each constant from 0 to K.

    A variable that the constant may depend on stays put, and one that is large is at least K.
    """
    k = var(PARAMETER)
    scope = context().declare(PARAMETER, "integer").assume(sub(k, ONE), GE)
    if claim.constant is not None:
        constant = var(claim.constant)
        scope = scope.declare(claim.constant, "real").assume(constant, GT).assume(sub(k, constant), GE)
    goals = goals_at(claim, curve, scope)
    insist(not any(curve[each.name].free for each in claim.declarations if each.role == "fixed"), "a fixed value moves")
    for name, kind, *_ in _numbers(claim):
        insist(scope.is_of_kind(scope.form(lower(curve[name])), kind), f"{name} is not known to be {kind}")
    if claim.large is not None:
        goals.append(Goal(scope, compare(lower(curve[claim.large]), ">=", k), GT))
    insist(not any(relation.is_statement for relation in claim.relations), "a curve must break a plain relation")
    failures = tuple(compare(left, _OPPOSITE[symbol], right) for left, symbol, right in claim.relations)
    return [*goals, Goal(scope, at_point(Expr("or", failures) if failures[1:] else failures[0], curve), GT)]


def _numbers(claim: Claim) -> tuple[Declaration, ...]:
    kinds = [(each.name, "integer" if each.kind == "outcome" else each.kind) for each in claim.declarations]
    numbers = [Declaration(name, kind) for name, kind in kinds if is_number(kind)]
    return (*numbers, Declaration(OUTCOMES, "integer")) if has_chance(claim) else tuple(numbers)


def _weight(outcome: Expr) -> Expr:
    return Expr("symbol", (outcome,), WEIGHT)


def _of_chance(claim: Claim) -> Iterator[Expr]:
    """The chances are positive and add up to 1, and each outcome that the point names is one of theirs."""
    if has_chance(claim):
        j, last = Variable("j", "integer"), var(OUTCOMES)
        yield between(j, ONE, last, compare(_weight(var("j")), ">", ZERO))
        yield compare(Expr("sum", (_weight(var("j")), ONE, last), j), "=", ONE)
        for outcome in (var(each.name) for each in claim.declarations if each.kind == "outcome"):
            yield from (compare(outcome, ">=", ONE), compare(outcome, "<=", last))


@lru_cache(maxsize=1 << 12)
def _in_finite_space(term: Expr) -> Expr:
    """Expectations become sums, and linear maps matrices."""
    op, args = term.op, tuple(map(_in_finite_space, term.args))
    if op == "finite":
        return _TRUE
    if op not in ("expect", "supremum", "image", "forall") or term.data.kind != "outcome":
        return Expr(op, args, term.data)
    j = Variable(fresh_name("#j", term.free), "integer")
    body, limits = put(args[0], term.data.name, var(j.name)), (ONE, var(OUTCOMES))
    if op == "forall":
        return between(j, *limits, body)
    if op == "supremum":
        return Expr("maximum", (body, *limits), j)
    weight = _weight(var(j.name))
    if op == "image":
        weight = Expr("symbol", (*args[2].args, args[1], var(j.name)), args[2].data)
    return Expr("sum", (mul(weight, body), *limits), j)


def _undecided(statement: Expr, point: Point) -> list[Expr]:
    """Statements that imply this one; none if evaluation shows it."""
    op, args = statement.op, statement.args
    if statement.free:
        return [statement]
    if op == "is":
        return [] if _truth(statement) == "holds" else [statement]
    if op == "factorises":
        return [] if _factorise(args, point) else [statement]
    if op in ("and", "or"):
        left = [_undecided(part, point) for part in args]
        return [each for part in left for each in part] if op == "and" else [statement] if all(left) else []
    if op == "implies":
        return [] if args[0].op == "is" and _truth(args[0]) == "fails" else _undecided(args[1], point) and [statement]
    if op == "forall" and (values := _few_values(statement)) is not None:
        return [each for i in values for each in _undecided(body_at(statement, num(i)), point)]
    return [statement]


def _truth(comparison: Expr) -> str:
    return compare_at(relation_of(comparison), {}).truth


def _few_values(universal: Expr) -> list[int] | None:
    """Integers among which are all that meet the statement's guards."""
    (name, kind), body = universal.data, universal.args[0]
    scope = context().declare(name, kind)
    while body.op == "implies":
        scope, body = assuming(scope, body.args[0]), body.args[1]
    if scope.box is None:
        return []
    span = scope.box[name]
    if not is_integer(kind) or not abs(span).hi < MOST_CASES:
        return None
    integers = range(int(span.lo.fmpz()), int(span.hi.fmpz()) + 1)
    return [i for i in integers if scope.is_of_kind(scope.form(num(i)), kind)]


def _factorise(families: tuple[Expr, ...], point: Point) -> bool:
    """Whether the joint law of all the families' members is the product of their own laws."""
    count = rational_at(point[OUTCOMES], {})
    listed = [member for family in families for member in _members(family)]
    members = [member for member in listed if member is not None]
    if count is None or count > MOST_CASES or members != listed:
        return False
    joint: dict[tuple[object, ...], fmpq] = defaultdict(fmpq)
    laws: list[dict[object, fmpq]] = [defaultdict(fmpq) for _ in members]
    for j in range(1, int(count.p) + 1):
        weight, *values = (rational_at(applied(each, (num(j),)), {}) for each in (lower(point[WEIGHT.name]), *members))
        if weight is None or None in values:
            return False
        joint[tuple(values)] += weight
        for law, value in zip(laws, values):
            law[value] += weight
    # The products over all combinations add up to 1 as well, so none that is missing here has a chance.
    return all(chance == prod(law[x] for law, x in zip(laws, values)) for values, chance in joint.items())


def _members(family: Expr) -> list[Expr | None]:
    """A table's random variables: those that it lists, and twice the one that stands at all other indices.

    Only a constant is independent of itself, and then so are all its other copies. None marks what is no table.
    """
    if family.data.kind == "outcome":
        return [family]
    index, body = var(family.data.name), family.args[0]
    tests = {node for node in nodes(body) if node.op == "if" and node.data == "=" and node.args[0] is index}
    keys = {test.args[1] for test in tests}
    is_table = all(key.op == "num" for key in keys) and all(
        index not in (node.args[1:] if node in tests else node.args) for node in nodes(family)
    )
    if not is_table:
        return [None]
    beyond = max((key.data for key in keys), default=fmpq(0))
    indices = (*keys, num(beyond + 1), num(beyond + 2))
    return [member for key in indices for member in _members(body_at(family, key))]
