"""Both sides of a step at one point."""

from collections.abc import Sequence
from typing import Literal

from verify.errors import InputError
from verify.kernel.point.values import NoValue, Unknown, claim_at, compare_at, value_at
from verify.kernel.term.claim import Point, Relation
from verify.kernel.term.expr import Expr
from verify.language.names import clean_name
from verify.language.parse import parse_expression
from verify.language.printers.decimals import decimal
from verify.language.statement import Step, Version
from verify.run.expectation import expected
from verify.run.formulas import hypotheses, point_text, ranges, sides
from verify.run.plan import printed_key
from verify.run.record import EvaluatedRelation, EvaluatedVersion, Evaluation
from verify.run.sources import read_sources
from verify.run.status import FAULTS

_DIGITS = 20


def evaluate(files: Sequence[str], root: str | None, step_id: str, assignments: Sequence[str]) -> Evaluation:
    step = read_sources(files, root).step(step_id)
    if step.printed is None:
        raise InputError(f"{step.id} is in words, so it has no sides to evaluate")
    versions: dict[Literal["printed", "amended"], Version] = {"printed": step.printed}
    if step.amended is not None and step.amended != step.printed:
        versions["amended"] = step.amended
    if not all(version.claim.is_scalar and version.claim.constant is None for version in versions.values()):
        raise InputError(f"{step.id} holds a function, a vector, a random variable or an O; eval takes only numbers")
    point = _read_point(assignments)
    # A step is stated with all that is in force, but a point need give only the variables of its formula.
    in_force = {label: each.in_force for label, each in versions.items() if each.in_force}
    widest = versions | {label: each for label, each in in_force.items() if each.claim.is_scalar}
    names = list(dict.fromkeys(name for version in widest.values() for name in _names(version)))
    if not _is_given(step.printed, point) or not point.keys() <= set(names):
        wanted = " ".join(f"{name}=..." for name in names)
        raise InputError(f"{step.id} takes {wanted}" if names else f"{step.id} has no variable")
    versions |= {label: each for label, each in widest.items() if _is_given(each, point)}
    evaluated = [_version(label, each, point) for label, each in versions.items() if _is_given(each, point)]
    # A version that lacks some of what is in force may fail with no surprise.
    complete = [each for each in evaluated if not versions[each["version"]].in_force]
    first = evaluated[0]["relations"][0]
    return {
        "step": step.id,
        "point": point_text(point),
        "status": evaluated[0]["status"],
        "left": first["left"],
        "right": first["right"],
        "versions": evaluated,
        "as_expected": not any(_is_surprise(step, each) for each in complete),
    }


def _is_surprise(step: Step, version: EvaluatedVersion) -> bool:
    verdicts = expected(step, printed_key(step) if version["version"] == "printed" else step.id)
    should_hold = version["large"] is None and bool(verdicts) and verdicts[0] not in FAULTS
    return should_hold and not step.added_words and version["status"] in ("fails", "undefined")


def _names(version: Version) -> list[str]:
    return [declaration.name for declaration in version.claim.declarations]


def _is_given(version: Version, point: Point) -> bool:
    return point.keys() >= set(_names(version))


def _read_point(assignments: Sequence[str]) -> Point:
    point: dict[str, Expr] = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals or (name := clean_name(name.strip())) in point:
            raise InputError(f"give each variable once, as in i=2; `{assignment}` does not")
        point[name] = parse_expression(value)
    return point


def _version(label: Literal["printed", "amended"], version: Version, point: Point) -> EvaluatedVersion:
    claim, point = version.claim, {name: point[name] for name in _names(version)}
    return {
        "version": label,
        "status": claim_at(claim, point).status,
        "large": version.large,
        "domain": [*ranges(claim), *hypotheses(claim)],
        "relations": [_relation(relation, point) for relation in claim.relations],
    }


def _relation(relation: Relation, point: Point) -> EvaluatedRelation:
    def digits(side: Expr) -> str | None:
        try:
            return decimal(value_at(side, point, _DIGITS), _DIGITS)
        except (NoValue, Unknown):
            return None

    comparison = compare_at(relation, point)
    shown = sides(relation, point, digits(relation.left), digits(relation.right), comparison.reason)
    return {**shown, "truth": comparison.truth}
