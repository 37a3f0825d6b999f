"""Every report that a run leaves in its folder, beside the record itself."""

from __future__ import annotations

from verify.report.appendix import render_latex
from verify.report.pages import render_pages
from verify.run.record import Record


def render_files(record: Record) -> dict[str, str]:
    """The text of each file, by its name. The same record gives the same bytes."""
    return render_pages(record) | render_latex(record)
