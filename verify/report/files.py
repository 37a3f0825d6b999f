"""Every report that a run leaves in its folder, beside the record itself."""

import json
import re
from functools import partial
from pathlib import Path
from typing import Any

from verify.report import plots
from verify.report.appendix import render_latex
from verify.report.pages import render_pages
from verify.report.view import View
from verify.run.folder import as_saved_anywhere
from verify.run.record import Record
from verify.run.store import Store

_PLOT = re.compile(rb'<svg viewBox="[^"]*" class="plot".*?</svg>')
# What a page holds in place of each plot, until that is drawn. The pages escape all text, so none can imitate it.
_GAP = "<!--plot-->"


def render_reports(record: Record) -> dict[str, str]:
    """The text of each file, by its name, with gaps for the plots. The same record gives the same bytes."""
    view = View(record)
    latex = render_latex(view)
    return render_pages(view, latex["verify.bib"]) | latex


def render_files(content: bytes, store: Store) -> dict[str, bytes]:
    """The finished reports on a record in JSON. Plots are stored apart, since most outlast a change of the record."""
    files: dict[str, str] = store.call(partial(_reports_on, content))
    for statement, curves in plots.curves_by_page(View(json.loads(content))).items():
        for number, curve in enumerate(curves):
            plot = store.call(partial(plots.draw, curve, f"figure{number}"))
            files[f"{statement}.html"] = files[f"{statement}.html"].replace(_GAP, plot, 1)
    return {name: text.encode() for name, text in files.items()}


def _reports_on(content: bytes) -> dict[str, str]:
    return render_reports(json.loads(content))


def differing_reports(folder: Path, record: Any) -> list[str]:
    """The reports that the record does not give. Plots are left out: they differ with the version of matplotlib."""
    return [
        name
        for name, text in render_reports(record).items()
        if (folder / name).is_file()
        and _PLOT.sub(_GAP.encode(), as_saved_anywhere((folder / name).read_bytes())) != text.encode()
    ]
