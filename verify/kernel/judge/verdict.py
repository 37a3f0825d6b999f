"""The one place where a certificate becomes a verdict."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from types import MappingProxyType
from typing import NamedTuple

from flint import fmpq

from verify.kernel.functions.claims import core_claim, core_term
from verify.kernel.functions.coordinates import DIMENSION
from verify.kernel.functions.lowering import lower
from verify.kernel.judge.certificate import Certificate
from verify.kernel.judge.checker import ROOT, check_empty, check_goals, check_proof, steps_of
from verify.kernel.judge.points import OUTCOMES, WEIGHT, goals_along, goals_at, numbers_left
from verify.kernel.point.values import Outcome, claim_at, compare_at
from verify.kernel.proof import Proof, Rejected, insist
from verify.kernel.ranges.interval import Interval
from verify.kernel.term.claim import Claim, Declaration, Point, Relation
from verify.kernel.term.core import sub
from verify.kernel.term.expr import Expr, is_number, nodes, num, var

# A real variable's threshold is a decimal with this many significant digits.
THRESHOLD_DIGITS = 15
NOTHING_KNOWN: Mapping[str, Claim] = MappingProxyType({})
# `end _PASSED[symbol] x` says that `x symbol end` fails.
_PASSED = {">=": ">", ">": ">="}


class Verdict(Enum):
    PROVED = "proved"
    CONDITIONAL = "conditional"
    CHECKED = "checked"
    REFUTED = "refuted"
    UNDEFINED = "undefined"
    VACUOUS = "vacuous"
    UNDECIDED = "undecided"
    ASSUMED = "assumed"

    def __bool__(self) -> bool:
        raise TypeError("a verdict has no truth value; compare it with Verdict.PROVED")

    def __str__(self) -> str:
        return self.value


class Failure(NamedTuple):
    """A point of the domain where a claim fails or, with a `reason`, has no value.

    A curve is a point with a free parameter, and has no sides.
    """

    point: Point
    relation: int
    left: Interval | None
    right: Interval | None
    reason: str | None = None
    tie: bool = False


class Threshold(NamedTuple):
    variable: str
    value: Expr
    least: bool


class Finding(NamedTuple):
    """What one certificate shows. `established` holds provided that the claims in `uses` do; the ledger checks those.

    Beside a threshold, `failure` lies below it.
    """

    verdict: Verdict
    established: Claim | None = None
    uses: tuple[tuple[str, Claim], ...] = ()
    failure: Failure | None = None
    threshold: Threshold | None = None
    points: int = 0
    constant: Expr | None = None


UNDECIDED = Finding(Verdict.UNDECIDED)


def judge(claim: Claim, certificate: Certificate, known: Mapping[str, Claim] = NOTHING_KNOWN) -> Finding:
    """The verdict that the certificate earns for the claim. Raises Rejected if it earns none."""
    _check_names(claim)
    kind, proof, point, constant = certificate.kind, certificate.proof, certificate.point, certificate.constant
    if kind in ("proof", "threshold") and claim.constant is not None:
        fixed = {each.name for each in claim.declarations if each.role == "fixed"}
        if constant is None or not _is_plain(lower(constant), fixed):
            raise Rejected("a constant is needed, which mentions only fixed variables and no expectation")
        return judge(claim.with_constant(constant), certificate, known)._replace(constant=constant)
    if kind == "proof":
        return _proved(claim._replace(large=None), certificate, known)
    if kind == "threshold":
        insist(certificate.variable == claim.large, f"the claim is not made for large {certificate.variable} only")
        return _from_threshold(claim, certificate, known)
    if kind == "empty" and proof is not None:
        check_empty(claim, proof)
        return Finding(Verdict.VACUOUS)
    _refuse_named(claim)
    if kind == "curve" and proof is not None and point is not None:
        insist(not any(point[name].free for name in _fixed_spaces(claim) & point.keys()), "a fixed value moves")
        with _malformed_point():
            check_goals(goals_along(core_claim(claim), point), proof, {})
        return Finding(Verdict.REFUTED, failure=Failure(point, len(claim.relations) - 1, None, None))
    insist(claim.constant is None, "a point shows nothing about an unknown constant")
    if kind in ("counterexample", "no value") and point is not None:
        failure = failure_at(claim, point, certificate.meets)
        if (failure.reason is None) != (kind == "counterexample"):
            raise Rejected("the point shows another fault than the certificate names")
        # One failure says nothing against "for large k", unless k plays no part in it.
        if claim.large is not None and _matters(claim.large, claim):
            return Finding(Verdict.UNDECIDED, failure=failure)
        return Finding(Verdict.REFUTED if failure.reason is None else Verdict.UNDEFINED, failure=failure)
    if kind == "points" and certificate.points:
        for each in certificate.points:
            insist(_outcome(claim, each).status == "holds", "the claim is not shown to hold at a listed point")
        return Finding(Verdict.CHECKED, points=len({frozenset(each.items()) for each in certificate.points}))
    raise Rejected("the certificate is incomplete")


def failure_at(claim: Claim, point: Point, meets: Proof | None = None) -> Failure:
    """How the claim goes wrong at a point of its domain. Raises Rejected unless it certainly does."""
    _refuse_named(claim)
    status, index, comparison = _outcome(claim, point, meets)
    if status not in ("fails", "undefined") or index is None:
        raise Rejected("the claim is not shown to fail at the witness")
    if status == "undefined":
        return Failure(point, index, None, None, comparison.reason or "a side has no value")
    return Failure(point, index, comparison.left, comparison.right, tie=comparison.tie)


def last_place(value: fmpq) -> fmpq:
    """One unit of the last digit, when `value` is written with THRESHOLD_DIGITS significant digits."""
    exponent = len(str(abs(value.p))) - len(str(value.q))
    if value != 0 and abs(value) < fmpq(10) ** exponent:
        exponent -= 1
    return fmpq(10) ** (exponent + 1 - THRESHOLD_DIGITS)


def _is_plain(constant: Expr, fixed: set[str]) -> bool:
    """It depends on no outcome or dimension, and writing it assumes nothing to be finite."""
    return constant.free <= fixed and not any(node.op in ("expect", "supremum") for node in nodes(constant))


def _refuse_named(claim: Claim) -> None:
    insist(all(each.role != "named" for each in claim.declarations), "no point gives a named symbol its meaning")


def _fixed_spaces(claim: Claim) -> frozenset[str]:
    """The variables that make up the spaces on which the fixed symbols live."""
    kinds = " ".join(each.kind for each in claim.declarations if each.role == "fixed")
    dimension = core_term(claim, var(DIMENSION.name)).free if "vector" in kinds or "linear" in kinds else frozenset()
    return dimension | ({OUTCOMES, WEIGHT.name} if "random" in kinds or "linear" in kinds else set())


def _keeps_dimension(claim: Claim, known: Claim, name: str, proof: Proof) -> bool:
    """Whether the proof uses a known claim about a named vector only in that vector's own dimension."""
    kinds = " ".join(each.kind for each in known.declarations if each.role == "named")
    if "vector" not in kinds and not ("linear" in kinds and any("vector" in d.kind for d in known.declarations)):
        return True
    dimension = core_term(known, var(DIMENSION.name))
    for rule, arguments, *_ in steps_of(proof):
        if rule in ("induction", "monotone", "concave") and arguments[0] in dimension.free:
            return False
        values = zip(core_claim(known).declarations, arguments[1]) if (rule, *arguments[:1]) == ("use", name) else ()
        if any(each.name in dimension.free and value is not var(each.name) for each, value in values):
            return False
    is_declared = dimension.free <= {each.name for each in core_claim(claim).declarations}
    return is_declared and core_term(claim, var(DIMENSION.name)) is dimension


def _matters(name: str, claim: Claim) -> bool:
    """Whether raising the variable could move a point out of the domain, or change a relation there."""
    bounds = any(name in each.ends or (each.name == name and each.upper is not None) for each in claim.declarations)
    return bounds or any(name in each.free for each in (*claim.hypotheses, *claim.relations))


def _proved(claim: Claim, certificate: Certificate, known: Mapping[str, Claim]) -> Finding:
    proof, point = certificate.proof, certificate.point
    if proof is None and not claim.declarations and claim.is_scalar:
        insist(_outcome(claim, {}).status == "holds", "the claim is not shown to hold")
        return Finding(Verdict.PROVED, claim)
    if proof is None or point is None:
        raise Rejected("a proof needs a derivation and a point of the domain")
    inside = _outcome(claim, point, certificate.meets, with_relations=False).status == "holds"
    insist(inside, "the domain is not shown to have a point")
    used = check_proof(claim, proof, known)
    named = {each[:2] for name in used for each in known[name].declarations if each.role == "named"}
    insist(
        named <= {each[:2] for each in claim.declarations if each.role == "named"}, "a named symbol is taken for any"
    )
    insist(all(_keeps_dimension(claim, known[name], name, proof) for name in used), "a named vector changes dimension")
    return Finding(Verdict.PROVED, claim, tuple((name, known[name]) for name in sorted(used)))


def _from_threshold(claim: Claim, certificate: Certificate, known: Mapping[str, Claim]) -> Finding:
    """The claim holds from the threshold on. It is least if the claim fails just below, or the range starts there."""
    declared = [each for each in claim.declarations if each.name == certificate.variable]
    value, below = certificate.threshold, certificate.below
    if not declared or value is None or value.free:
        raise Rejected("a threshold needs a variable of the claim and a constant")
    declaration, name = declared[0], declared[0].name
    finding = _proved(claim.starting_at(name, value), certificate, known)
    step = _step_below(declaration, value)
    failure = None if below is None else failure_at(claim, below)
    if below is None:
        least = _starts_range(claim, declaration, value, step)
    elif not _holds(below[name], "<", value):
        raise Rejected("the witness does not lie below the threshold")
    else:
        least = step is not None and _holds(below[name], ">=", sub(value, step))
    return finding._replace(failure=failure, threshold=Threshold(name, value, least))


def _step_below(declaration: Declaration, value: Expr) -> Expr | None:
    """The distance to the next smaller threshold that could be written; None if `value` is not written that way."""
    if value.op != "num":
        return None
    if declaration.kind == "real":
        unit = last_place(value.data)
        return num(unit) if (value.data / unit).q == 1 else None
    step, remainder = {"integer": (1, 0), "even": (2, 0), "odd": (2, 1)}[declaration.kind]
    return num(step) if value.data.q == 1 and value.data.p % step == remainder else None


def _starts_range(claim: Claim, declaration: Declaration, value: Expr, step: Expr | None) -> bool:
    """Whether the threshold is where a condition `variable >= constant` starts: for integers, its first value."""
    for left, symbol, end in claim.conditions:
        if left is not var(declaration.name) or symbol not in (">", ">=") or end.free:
            continue
        if declaration.kind == "real" or lower(value).op != "num":
            if lower(end) is lower(value):
                return True
        elif step is not None and _holds(value, symbol, end) and _holds(end, _PASSED[symbol], sub(value, step)):
            return True
    return False


def _holds(left: Expr, symbol: str, right: Expr) -> bool:
    return compare_at(Relation(left, symbol, right), {}).truth == "holds"


def _outcome(claim: Claim, point: Point, meets: Proof | None = None, with_relations: bool = True) -> Outcome:
    if claim.is_scalar:
        is_whole = set(point) == {each.name for each in claim.declarations}
        is_constant = not any(value.free for value in point.values())
        insist(is_whole and is_constant, "a point must give a constant to each variable, and to nothing else")
    else:
        with _malformed_point():
            check_goals(goals_at(core_claim(claim), point), meets or Proof(ROOT), {})
            claim, point = numbers_left(core_claim(claim), point)
    return claim_at(claim if with_relations else claim._replace(relations=()), point)


@contextmanager
def _malformed_point() -> Iterator[None]:
    try:
        yield
    except (ValueError, AttributeError, LookupError) as error:
        raise Rejected("a value of the point is not of its variable's sort") from error


def _check_names(claim: Claim) -> None:
    names = {declaration.name for declaration in claim.declarations}
    stray = [each.free - names for each in claim.conditions] + [each.ends - names for each in claim.declarations]
    stray += [each.free - names - {claim.constant} for each in claim.relations]
    if len(names - {claim.constant}) < len(claim.declarations) or any(stray):
        raise Rejected("each variable of a claim must be declared once")
    insist(not any(each.role == "named" and is_number(each.kind) for each in claim.declarations), "a number is named")
