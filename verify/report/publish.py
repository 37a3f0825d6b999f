"""A run into a folder: it reuses the work that is stored there, and leaves the reports and its own store."""

from pathlib import Path

from verify.run.archive import RECORD, archive_files, planned_files
from verify.run.folder import check_writable, write_folder
from verify.run.pipeline import Progress, Settings, no_progress, run
from verify.run.record import Record
from verify.run.sources import Sources
from verify.run.store import STORE, Store


def publish(
    sources: Sources, out: str | None, settings: Settings, fresh: bool, progress: Progress = no_progress
) -> tuple[Record, list[str]]:
    """The record, and remarks on what was reused and which edited files were kept. Only `out` is written to."""
    if not out:
        return run(sources, sources.statements, settings, progress).record, []
    from verify.report.files import render_files

    check_writable(folder := Path(out), planned_files(sources))
    was_used, store = (folder / RECORD).exists(), Store(None if fresh else folder)
    done = run(sources, sources.statements, settings, progress, store)
    archive = archive_files(sources, done.record, done.certificates, done.evidence)
    reports = render_files(archive[RECORD], store)
    remarks = write_folder(folder, reports, {**archive, STORE: store.content()})
    shares = ", ".join(f"{reused} of {total} {what}" for what, (reused, total) in done.reuse.items() if total)
    return done.record, [f"reused {shares}"] * bool(was_used and shares) + remarks
