"""The commands that compute a value: `theta`, `hermite`, `weight`, `resilience` and `eval`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Mapping
from typing import Any

from verify.cli.console import complain, print_json, within_timeout
from verify.errors import InputError
from verify.kernel.term.core import is_whole, lower
from verify.language.parse import parse_expression
from verify.report.plain import print_evaluation, print_fields
from verify.run.backstop import Stopped
from verify.run.status import AS_EXPECTED, FAILED, UNSETTLED


def run_theta(options: Namespace) -> int:
    from verify.paper.theta import theta

    return _compute(lambda: theta(parse_expression(options.k), options.digits)._asdict(), options)


def run_hermite(options: Namespace) -> int:
    from verify.paper.hermite import hermite

    def compute() -> dict[str, Any]:
        theta = None if options.theta is None else parse_expression(options.theta)
        return hermite(_integer(options.j, "J"), theta, options.digits)._asdict()

    return _compute(compute, options)


def run_weight(options: Namespace) -> int:
    from verify.paper.weight import weight

    return _compute(
        lambda: weight(parse_expression(options.k), _integer(options.d, "D"), options.digits)._asdict(), options
    )


def run_resilience(options: Namespace) -> int:
    from verify.paper.resilience import resilience

    return _compute(lambda: resilience(parse_expression(options.k), _integer(options.d, "D"))._asdict(), options)


def run_eval(options: Namespace) -> int:
    from verify.run.evaluation import evaluate_step
    from verify.run.sources import read_sources

    def compute() -> Mapping[str, Any]:
        return evaluate_step(read_sources(options.files).step(options.step), options.values)

    def status(result: Mapping[str, Any]) -> int:
        return FAILED if not result["as_expected"] else UNSETTLED if result["status"] == "unknown" else AS_EXPECTED

    return _compute(compute, options, print_evaluation, status)


def _integer(text: str, name: str) -> int:
    value = lower(parse_expression(text))
    if not is_whole(value):
        raise InputError(f"{name} must be a whole number of moderate size, not {text}")
    return int(value.data.p)


def _agreement(result: Mapping[str, Any]) -> int:
    return FAILED if result.get("agrees") is False else AS_EXPECTED


def _compute(
    compute: Callable[[], Mapping[str, Any]],
    options: Namespace,
    show: Callable[[Any], None] = print_fields,
    status: Callable[[Mapping[str, Any]], int] = _agreement,
) -> int:
    try:
        (result,) = within_timeout(lambda: [compute()], options)
    except Stopped as reason:
        complain(f"no value was reached: {reason}. Ask for less, or raise --timeout", options.json)
        return UNSETTLED
    (print_json if options.json else show)(result)
    return status(result)
