"""The commands that check files: `all`, `check`, `show`, `errata` and `thresholds`. None reads an earlier run."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from verify.cli.console import print_json, remark
from verify.language.statement import Statement, Step
from verify.report import extracts, terminal
from verify.report.progress import progress
from verify.run.archive import archive_files, planned_files
from verify.run.folder import check_writable, write_folder
from verify.run.pipeline import Run, Settings, run
from verify.run.plan import has_additions
from verify.run.record import Record
from verify.run.sources import Sources, read_sources


def run_all(options: Namespace) -> int:
    return _check(read_sources(), Path(options.out or "reports"), options)


def run_check(options: Namespace) -> int:
    return _check(read_sources(options.files), Path(options.out) if options.out else None, options)


def run_show(options: Namespace) -> int:
    sources = read_sources(options.files)
    record = _run(sources, [sources.statement(options.id)], options, Settings()).record
    if options.json:
        print_json({**record["statements"][0], "problems": record["problems"]})
    else:
        terminal.print_statement(record["statements"][0], record)
    return record["exit_status"]


def run_errata(options: Namespace) -> int:
    # The paper's mistakes are all marked, or `all` would fail. Another file's may be anywhere.
    record = _extract(options, lambda step: bool(options.files or step.erratum))
    if options.json:
        print_json({"errata": extracts.errata(record), "problems": record["problems"]})
    else:
        terminal.print_errata(record)
    return record["exit_status"]


def run_thresholds(options: Namespace) -> int:
    def matters(step: Step) -> bool:
        # A statement's threshold is never shown without what was added to it.
        amends = step.role == "claim" and (has_additions(step) or step.repaired)
        return amends or any(each and each.large for each in (step.printed, step.amended))

    record = _extract(options, matters)
    if options.json:
        print_json({"thresholds": extracts.thresholds(record), "problems": record["problems"]})
    else:
        terminal.print_thresholds(record)
    return record["exit_status"]


def _check(sources: Sources, folder: Path | None, options: Namespace) -> int:
    if folder is not None:
        check_writable(folder, planned_files(sources))
    done = _run(sources, sources.statements, options, Settings(strict=options.strict, studies=sources.is_paper))
    remarks = []
    if folder is not None:
        from verify.report.files import render_files

        pages = {name: text.encode() for name, text in render_files(done.record).items()}
        remarks = write_folder(folder, pages, archive_files(*done))
    if options.json:
        print_json(done.record)
    else:
        terminal.print_summary(done.record, folder)
    for each in remarks:
        remark(each)
    return done.record["exit_status"]


def _extract(options: Namespace, matters: Callable[[Step], bool]) -> Record:
    """A record of just the steps that matter. Its verdicts on whole statements are partial, and are not shown."""
    sources = read_sources(options.files)
    parts = [replace(statement, steps=tuple(filter(matters, statement.steps))) for statement in sources.statements]
    wanted = [part for part in parts if part.steps]
    return _run(sources, wanted, options, Settings(sample_all=False)).record


def _run(sources: Sources, wanted: Sequence[Statement], options: Namespace, settings: Settings) -> Run:
    settings = settings._replace(jobs=options.jobs, job_seconds=options.step_timeout)
    return run(sources, wanted, settings, partial(progress, label="checking"))
