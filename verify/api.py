"""The Python interface. It takes text, LaTeX or SymPy, and never a float."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any, TypeAlias

from verify.errors import InputError
from verify.kernel.term.claim import Claim
from verify.kernel.term.core import is_whole, lower
from verify.kernel.term.expr import Expr, num
from verify.language.names import clean_name
from verify.language.parse import parse_expression
from verify.language.text import to_text
from verify.notebook import CheckResult, ClaimResult, Coefficient, Resilience, Theta, Weight
from verify.run.answer import open_answer, prove_claim, read_claim, threshold_claim
from verify.run.backstop import Stopped, supervise
from verify.run.record import Answer
from verify.run.status import InternalError

if TYPE_CHECKING:
    from sympy import Basic

Stated: TypeAlias = "str | Basic"
Exact: TypeAlias = "str | int | Fraction | Decimal | Basic"

_SECONDS = 60.0


def prove(
    claim: Stated,
    domain: str | Iterable[str] = (),
    assume: Stated | Iterable[Stated] = (),
    *,
    effort: float = 1.0,
    timeout: float = _SECONDS,
) -> ClaimResult:
    """Prove or refute a claim: `prove("ln(1 + x) < x", "x > 0")`.

    `effort` scales the search's budget of work. After `timeout` seconds the verdict is `undecided`.
    """
    read = _claim(claim, domain, assume)
    return _settle(read, lambda: prove_claim(read, effort), effort, timeout)


def threshold(
    claim: Stated,
    variable: Stated,
    domain: str | Iterable[str] = (),
    assume: Stated | Iterable[Stated] = (),
    *,
    effort: float = 1.0,
    timeout: float = _SECONDS,
) -> ClaimResult:
    """From which value of `variable` on the claim always holds: `threshold("n! >= 10^n", "n", "integer n >= 1")`."""
    read = _claim(claim, domain, assume)
    name = clean_name(variable.strip()) if isinstance(variable, str) else to_text(_exact(variable, constant=False))
    return _settle(read, lambda: threshold_claim(read, name, effort), effort, timeout)


def check(*files: str | os.PathLike[str], jobs: int | None = None, strict: bool = False) -> CheckResult:
    """Check proof files and marked LaTeX files. Nothing is written. With `strict`, a known erratum is a problem."""
    from verify.run.pipeline import check_files

    if not files:
        raise InputError("check needs at least one file")
    return CheckResult.of(check_files([os.fspath(file) for file in files], jobs=jobs, strict=strict).record)


def theta(k: Exact, digits: int = 30, *, timeout: float = _SECONDS) -> Theta:
    """The half-width of the cube in R^k that holds half of the Gaussian mass. Every digit is correct."""
    from verify.paper.theta import theta as compute

    size, places = _exact(k), _integer(digits, "digits")
    return Theta(_compute(lambda: compute(size, places), timeout)["value"])


def hermite(j: Exact, theta: Exact | None = None, digits: int = 30, *, timeout: float = _SECONDS) -> Coefficient:
    """The j-th Hermite coefficient of the indicator of [-theta, theta]: exact, and at `theta` if that is given."""
    from verify.paper.hermite import hermite as compute

    degree, width, places = _integer(j, "j"), None if theta is None else _exact(theta), _integer(digits, "digits")
    found = _compute(lambda: compute(degree, width, places), timeout)
    return Coefficient(found["exact"], found["value"], found["latex"])


def weight(k: Exact, d: Exact, digits: int = 30, *, timeout: float = _SECONDS) -> Weight:
    """The cube's Hermite weight up to degree d, beside Lemma 9's bound."""
    from verify.paper.weight import weight as compute

    size, degree, places = _exact(k), _integer(d, "d"), _integer(digits, "digits")
    found = _compute(lambda: compute(size, degree, places), timeout)
    return Weight(found["value"], found["bound"], found["within"])


def resilience(k: Exact, d: Exact, *, timeout: float = _SECONDS) -> Resilience:
    """An alpha for which the cube in R^k is alpha-approximately d-resilient."""
    from verify.paper.resilience import resilience as compute

    size, degree = _exact(k), _integer(d, "d")
    found = _compute(lambda: compute(size, degree), timeout)
    return Resilience(found["alpha"], found["summary"])


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def _claim(claim: Stated, domain: str | Iterable[str], assume: Stated | Iterable[Stated]) -> Claim:
    declarations, stated = _several(domain), [claim, *_several(assume)]
    if not all(isinstance(entry, str) for entry in declarations):
        raise InputError('a declaration is text, such as "x in (0, 1]"; a SymPy relation belongs in `assume`')
    if symbolic := [entry for entry in stated if not isinstance(entry, str)]:
        from verify.language.symbolic import declare_symbols, relations_from_sympy

        declared = read_claim("0 = 0", declarations).declarations
        implied = declare_symbols(symbolic, declared)
        ranges = (*implied, *declared)
        relations = [None if isinstance(entry, str) else relations_from_sympy(entry, ranges) for entry in stated]
        names = [declaration.name for declaration in ranges]
        declarations = [*map(to_text, implied), *declarations]
        stated = [
            entry if read is None else to_text(Claim((), (), read), names) for entry, read in zip(stated, relations)
        ]
    return read_claim(stated[0], declarations, stated[1:])


def _exact(value: Exact, constant: bool = True) -> Expr:
    if isinstance(value, str):
        return parse_expression(value)
    if type(value) is int:
        return num(value)
    from verify.language.symbolic import from_sympy

    expr = from_sympy(value)
    if constant and expr.free:
        raise InputError(f"expected a constant, not an expression in `{min(expr.free)}`")
    return expr


def _integer(value: Exact, name: str) -> int:
    if not is_whole(expr := lower(_exact(value))):
        raise InputError(f"{name} must be a whole number of moderate size")
    return int(expr.data.p)


def _run(job: Callable[[], Any], timeout: float) -> Any:
    """In a child process, so that a crash or a runaway computation leaves the notebook alive."""
    if not 0 < timeout <= 10**7:
        raise InputError("timeout is a positive number of seconds, at most 10^7")
    (result,) = supervise(lambda: [job()], time.monotonic() + timeout)
    return result


def _settle(claim: Claim, search: Callable[[], Answer], effort: float, timeout: float) -> ClaimResult:
    if not 0 < effort < math.inf:
        raise InputError("effort is a positive number")
    try:
        return ClaimResult.of(_run(search, timeout))
    except Stopped as reason:
        answer = open_answer(claim)
        advice = f"the search was stopped: {reason}. Raise timeout, narrow the ranges, or split the claim"
        answer["stuck"] = {"region": "the whole domain", "advice": advice}
        return ClaimResult.of(answer)


def _compute(job: Callable[[], Any], timeout: float) -> Mapping[str, Any]:
    try:
        found: Mapping[str, Any] = _run(lambda: job()._asdict(), timeout)
    except Stopped as reason:
        raise RuntimeError(f"no value was reached: {reason}") from None
    if found.get("agrees") is False:
        raise InternalError("two independent methods disagree on this value; please report it")
    return found
