"""The commands that compute a value: `theta`, `hermite`, `weight`, `resilience` and `eval`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

from verify.cli.console import complain, print_json, within_timeout
from verify.paper import quantities
from verify.report.plain import print_evaluation, print_fields
from verify.run.isolation import Job
from verify.run.status import AS_EXPECTED, FAILED, UNSETTLED, Stopped


def run_theta(options: Namespace) -> int:
    return _compute(partial(quantities.theta, options.k, str(options.digits)), options)


def run_hermite(options: Namespace) -> int:
    return _compute(partial(quantities.hermite, options.j, options.theta, str(options.digits)), options)


def run_weight(options: Namespace) -> int:
    return _compute(partial(quantities.weight, options.k, options.d, str(options.digits)), options)


def run_resilience(options: Namespace) -> int:
    return _compute(partial(quantities.resilience, options.k, options.d), options)


def run_eval(options: Namespace) -> int:
    def status(result: Mapping[str, Any]) -> int:
        return FAILED if not result["as_expected"] else UNSETTLED if result["status"] == "unknown" else AS_EXPECTED

    return _compute(partial(_evaluate, options), options, print_evaluation, status)


def _evaluate(options: Namespace) -> Iterator[Mapping[str, Any]]:
    from verify.run.evaluation import evaluate_step
    from verify.run.sources import read_sources

    yield evaluate_step(read_sources(options.files, options.root).step(options.step), options.values)


def _agreement(result: Mapping[str, Any]) -> int:
    return FAILED if result.get("agrees") is False else AS_EXPECTED


def _compute(
    compute: Job,
    options: Namespace,
    show: Callable[[Any], None] = print_fields,
    status: Callable[[Mapping[str, Any]], int] = _agreement,
) -> int:
    try:
        (result,) = within_timeout(compute, options)
    except Stopped as reason:
        complain(f"no value was reached: {reason}. Ask for less, or raise --timeout", options.json)
        return UNSETTLED
    (print_json if options.json else show)(result)
    return status(result)
