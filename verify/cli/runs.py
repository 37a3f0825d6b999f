"""The commands that check files: `all`, `check`, `show`, `errata` and `thresholds`."""

import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from verify.cli.console import print_json, remark
from verify.language.statement import Step
from verify.report import extracts, terminal
from verify.report.progress import progress
from verify.report.publish import publish
from verify.run.pipeline import Settings, run
from verify.run.plan import has_additions
from verify.run.record import Record
from verify.run.sources import Sources, read_sources

_PROGRESS = partial(progress, label="checking")


def run_all(options: Namespace) -> int:
    from verify.paper.studies import CURVES, STUDIES

    return _check(read_sources(), options.out or "reports", options, studies=STUDIES, curves=CURVES)


def run_check(options: Namespace) -> int:
    return _check(read_sources(options.files, options.root), options.out, options)


def run_show(options: Namespace) -> int:
    sources = read_sources(options.files, options.root)
    record = run(sources, [sources.statement(options.id)], _settings(options), _PROGRESS).record
    statement = record["statements"][0]
    return _print(record, statement, partial(terminal.print_statement, statement, full=options.full), options)


def run_errata(options: Namespace) -> int:
    # The paper's mistakes are all marked, or `all` would fail. Another file's may be anywhere.
    record = _extract(options, lambda step: bool(options.files or step.erratum))
    return _print(record, {"errata": extracts.errata(record)}, terminal.print_errata, options)


def run_thresholds(options: Namespace) -> int:
    def matters(step: Step) -> bool:
        # A statement's threshold is never shown without what was added to it.
        amends = step.role == "claim" and (has_additions(step) or step.repaired)
        return amends or any(each and each.large for each in (step.printed, step.amended))

    record = _extract(options, matters)
    return _print(record, {"thresholds": extracts.thresholds(record)}, terminal.print_thresholds, options)


def _print(record: Record, part: Mapping[str, object], show: Callable[[Record], None], options: Namespace) -> int:
    """A part of the record as JSON, or else on the terminal. Gives the exit status."""
    if options.json:
        print_json({**part, "problems": record["problems"]})
    else:
        show(record)
    return record["exit_status"]


def _check(sources: Sources, folder: str | None, options: Namespace, **computations: Any) -> int:
    settings = _settings(options, strict=options.strict, **computations)
    record, remarks = publish(sources, folder, settings, options.fresh, _PROGRESS)
    _print(record, record, partial(terminal.print_summary, folder=folder or None), options)
    for each in remarks:
        remark(each, sys.stderr if options.json else sys.stdout)
    return record["exit_status"]


def _extract(options: Namespace, matters: Callable[[Step], bool]) -> Record:
    """A record of just the steps that matter. Its verdicts on whole statements are partial, and are not shown."""
    sources = read_sources(options.files, options.root)
    parts = [replace(statement, steps=tuple(filter(matters, statement.steps))) for statement in sources.statements]
    wanted = [part for part in parts if part.steps]
    return run(sources, wanted, _settings(options, sample_all=False), _PROGRESS).record


def _settings(options: Namespace, **others: Any) -> Settings:
    return Settings(jobs=options.jobs, job_seconds=options.step_timeout, **others)
