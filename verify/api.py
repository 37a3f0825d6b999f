"""The Python interface. It takes text, LaTeX or SymPy, and never a float.

All work is done in a child process, so a crash leaves the caller alive, and the caller's limits stay as they are.
"""

from __future__ import annotations

import math
import os
import time
from collections.abc import Callable, Iterable
from decimal import Decimal
from fractions import Fraction
from functools import partial
from numbers import Integral
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from verify.errors import InputError
from verify.kernel.term.claim import Claim
from verify.kernel.term.expr import Expr, num
from verify.language.printers.text import to_text
from verify.notebook import CheckResult, ClaimResult, Quantity, ScanResult
from verify.paper.quantities import quantity
from verify.run.answer import read_claim
from verify.run.pool import Pool
from verify.run.query import Query
from verify.run.record import Record
from verify.run.status import InternalError, Stopped

if TYPE_CHECKING:
    from sympy import Basic

Stated: TypeAlias = "str | Basic"
Exact: TypeAlias = "str | int | Fraction | Decimal | Basic"
FilePath: TypeAlias = "str | os.PathLike[str]"
T = TypeVar("T")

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
    return _settle(Query(*_as_text(claim, domain, assume), None, effort), timeout)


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
    name = _exact(variable, constant=False)
    query = Query(*_as_text(claim, domain, assume), name if isinstance(name, str) else to_text(name), effort)
    return _settle(query, timeout)


def check(
    *files: FilePath,
    jobs: int | None = None,
    strict: bool = False,
    out: FilePath | None = None,
    fresh: bool = False,
    root: FilePath | None = None,
) -> CheckResult:
    """Check proof files and marked LaTeX files. With `strict`, a known erratum is a problem.

    With `out`, the reports go to that folder, and the work of an earlier run there is reused, unless `fresh`.
    """
    if not files:
        raise InputError("check needs at least one file")
    paths = [os.fspath(file) for file in files]
    return CheckResult.of(*_call(partial(_check, paths, _path(root), _path(out), _jobs(jobs), strict, fresh)))


def scan(
    paper: FilePath, *, root: FilePath | None = None, out: FilePath | None = None, jobs: int | None = None
) -> ScanResult:
    """Check a LaTeX paper that has no marks: its main file, or an archive. With `out`, a page goes to that folder."""
    return _call(partial(_scan, os.fspath(paper), _path(root), _path(out), _jobs(jobs)))


def theta(k: Exact, digits: int = 30, *, timeout: float = _SECONDS) -> Quantity:
    """The half-width of the cube in R^k that holds half of the Gaussian mass. Every digit of `value` is correct."""
    return _quantity("theta", timeout, k=k, digits=digits)


def hermite(j: Exact, theta: Exact | None = None, digits: int = 30, *, timeout: float = _SECONDS) -> Quantity:
    """The j-th Hermite coefficient of the indicator of [-theta, theta]: `exact`, and its `value` at a given theta."""
    return _quantity("hermite", timeout, j=j, digits=digits, **({} if theta is None else {"theta": theta}))


def weight(k: Exact, d: Exact, digits: int = 30, *, timeout: float = _SECONDS) -> Quantity:
    """The cube's Hermite weight up to degree d, and whether that `value` is certainly `within` Lemma 9's `bound`."""
    return _quantity("weight", timeout, k=k, d=d, digits=digits)


def resilience(k: Exact, d: Exact, *, timeout: float = _SECONDS) -> Quantity:
    """An `alpha`, rounded up, for which the cube in R^k is alpha-approximately d-resilient."""
    return _quantity("resilience", timeout, k=k, d=d)


def _check(
    files: list[str], root: str | None, out: str | None, jobs: int | None, strict: bool, fresh: bool
) -> tuple[Record, list[str]]:
    from verify.report.publish import publish
    from verify.run.pipeline import Settings
    from verify.run.sources import read_sources

    return publish(read_sources(files, root), out, Settings(jobs, strict), fresh)


def _scan(paper: str, root: str | None, out: str | None, jobs: int | None) -> ScanResult:
    from verify.report.scan import publish_scan, summary

    record, remarks = publish_scan(paper, root, out, jobs)
    suspects = tuple(record["links"][number] for number in record["suspects"])
    return ScanResult(record["exit_status"], summary(record), tuple(remarks), tuple(record["links"]), suspects, record)


def _path(path: FilePath | None) -> str | None:
    return None if path is None else os.fspath(path)


def _jobs(jobs: int | None) -> int | None:
    if jobs is not None and (isinstance(jobs, bool) or not isinstance(jobs, Integral) or not 0 < int(jobs) <= 256):
        raise InputError(f"jobs is a whole number from 1 to 256, or None for one a core; not {jobs!r}")
    return jobs


def _several(value: Any) -> list[Any]:
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def _as_text(
    claim: Stated, domain: str | Iterable[str], assume: Stated | Iterable[Stated]
) -> tuple[str, list[str], list[str]]:
    """SymPy's objects are not sent to the child, since unpickling would simplify them."""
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
    return stated[0], declarations, stated[1:]


def _exact(value: Exact, constant: bool = True) -> str | Expr:
    """A number is not turned into text, whose length is limited."""
    if isinstance(value, str):
        return value
    if type(value) is int:
        return num(value)
    from verify.language.symbolic import from_sympy

    expr = from_sympy(value)
    if constant and expr.free:
        raise InputError(f"expected a constant, not an expression in `{min(expr.free)}`")
    return expr


def _deadline(timeout: float) -> float:
    if not 0 < timeout <= 10**7:
        raise InputError("timeout is a positive number of seconds, at most 10^7")
    return time.monotonic() + timeout


def _settle(query: Query, timeout: float) -> ClaimResult:
    if not 0 < query.effort < math.inf:
        raise InputError("effort is a positive number")
    with Pool(1, deadline=_deadline(timeout)) as pool:
        return ClaimResult.of(query.ask(pool, "timeout"))


def _call(job: Callable[[], T], deadline: float = math.inf) -> T:
    try:
        with Pool(1, deadline=deadline) as pool:
            return pool.call(job)
    except Stopped as reason:
        raise RuntimeError(f"no value was reached: {reason}") from None


def _quantity(name: str, timeout: float, **arguments: Exact) -> Quantity:
    given = {key: _exact(value) for key, value in arguments.items()}
    fields = _call(partial(quantity, name, given), _deadline(timeout))
    if fields.get("agrees") is False:
        raise InternalError("two independent methods disagree on this value; please report it")
    return Quantity(name, fields)
