"""Every report that a run leaves in its folder, beside the record itself."""

from __future__ import annotations

import re
from pathlib import Path
from typing import Any

from markupsafe import Markup

from verify.report import plots
from verify.report.appendix import render_latex
from verify.report.pages import Draw, render_pages
from verify.run.folder import as_saved_anywhere
from verify.run.record import Record

_PLOT = re.compile(rb'<svg viewBox="[^"]*" class="plot".*?</svg>')


def render_files(record: Record, draw: Draw = plots.draw) -> dict[str, str]:
    """The text of each file, by its name. The same record gives the same bytes."""
    latex = render_latex(record)
    return render_pages(record, latex["verify.bib"], draw) | latex


def differing_reports(folder: Path, record: Any) -> list[str]:
    """The reports that the record does not give. Plots are left out: they differ with the version of matplotlib."""
    return [
        name
        for name, text in render_files(record, lambda *_: Markup()).items()
        if (folder / name).is_file()
        and _PLOT.sub(b"", as_saved_anywhere((folder / name).read_bytes())) != text.encode()
    ]
