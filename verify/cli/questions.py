"""The commands that answer one question under --timeout: a claim, a quantity of the paper, or a step at a point."""

import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

from verify.cli.console import print_json
from verify.report.plain import Rows, answer_rows, evaluation_rows, field_rows, table
from verify.run.pool import Pool
from verify.run.query import Query
from verify.run.status import AS_EXPECTED, FAILED, UNSETTLED, status_of

# An effort of 1 is sized to end within this many seconds.
_SECONDS_PER_EFFORT = 20
# Kept back from --timeout, for the interpreter to start and to exit.
_RESERVE_SECONDS = 0.15


def run_claim(options: Namespace) -> int:
    variable, effort = getattr(options, "variable", None), options.timeout / _SECONDS_PER_EFFORT
    query = Query(options.claim, options.declarations, options.assumptions, variable, effort)
    with _worker(options) as pool:
        answer = query.ask(pool, "--timeout")
    _print(answer, answer_rows(answer), options)
    return status_of(answer["verdict"])


def run_quantity(options: Namespace) -> int:
    from verify.paper.quantities import quantity

    texts = {
        name: str(text)
        for name in ("k", "j", "d", "theta", "digits")
        if (text := getattr(options, name, None)) is not None
    }
    with _worker(options) as pool:
        fields = pool.call(partial(quantity, options.command, texts))
    _print(fields, field_rows(fields), options)
    return FAILED if fields.get("agrees") is False else AS_EXPECTED


def run_eval(options: Namespace) -> int:
    from verify.run.evaluation import evaluate

    with _worker(options) as pool:
        result = pool.call(partial(evaluate, options.files, options.root, options.step, options.values))
    _print(result, evaluation_rows(result), options)
    return FAILED if not result["as_expected"] else UNSETTLED if result["status"] == "unknown" else AS_EXPECTED


def _print(result: Any, rows: Rows, options: Namespace) -> None:
    if options.json:
        print_json(result)
    else:
        print(table(rows))


@contextmanager
def _worker(options: Namespace) -> Iterator[Pool]:
    """The command's worker, for as long as --timeout allows. A terminal is shown the seconds."""
    shown = False

    def tick() -> None:
        nonlocal shown
        elapsed = time.monotonic() - options.started
        if elapsed > 0.5 and sys.stderr.isatty():
            print(f"\rworking: {elapsed:.0f} s of at most {options.timeout:g} s", end="", file=sys.stderr, flush=True)
            shown = True

    pool: Pool = options.worker
    pool.deadline, pool.tick = options.started + options.timeout - _RESERVE_SECONDS, tick
    try:
        yield pool
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
