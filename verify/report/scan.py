"""A scan in the terminal, and as one page that needs no script and no network."""

from __future__ import annotations

import re
from functools import partial
from pathlib import Path
from typing import Any

from verify.report.text import printable
from verify.run.folder import check_writable, write_folder
from verify.run.pipeline import Progress, no_progress
from verify.run.store import STORE, Store
from verify.scanner.record import ScanRecord, scan

PAGE = "index.html"
_WIDTH = 110


def publish_scan(
    path: str, root: str | None, out: str | None, jobs: int | None, progress: Progress = no_progress
) -> tuple[ScanRecord, list[str]]:
    """The record, and remarks on edited files that were kept. Only `out` is written to."""
    if not out:
        return scan(path, root, jobs, None, progress), []
    check_writable(folder := Path(out), dict.fromkeys((PAGE, STORE)))
    record = scan(path, root, jobs, store := Store(folder), progress)
    page = _page(record, store).encode()
    return record, write_folder(folder, {PAGE: page}, {STORE: store.content()})


def totals(record: ScanRecord) -> str:
    counts = ", ".join(f"{count} {outcome}" for outcome, count in record["totals"].items())
    return f"{len(record['links'])} links in {len(record['displays'])} displays: {counts}"


def reasons(link: dict[str, Any]) -> list[str]:
    """Why the link has its outcome, a line each."""
    lines = [link["reason"]] if link["reason"] else []
    if link["sides"]:
        point = ", ".join(f"{name} = {value}" for name, value in link["point"].items())
        lines.append(f"{point and f'at {point}: '}the left side is {link['sides'][0]}, the right {link['sides'][1]}")
    lines += [f"with the edit: {link['edit']}"] * bool(link["edit"])
    lines += [f"from {fact['text']} ({fact['file']}:{fact['line']})" for fact in link["facts"]]
    return lines + [f"given that {condition}" for condition in link["conditions"]]


def summary(record: ScanRecord) -> str:
    """Each suspect as a compiler would give it, the likeliest first, and then the totals."""
    lines = [f"note: {note}" for note in record["notes"]]
    for link in (record["links"][number] for number in record["suspects"]):
        first, *rest = reasons(link)
        start = max(0, link["column"] - _WIDTH // 2) if len(link["source"]) > _WIDTH else 0
        source = link["source"].replace("\t", " ")[start : start + _WIDTH]
        lines += [f"{link['file']}:{link['line']}:{link['column']}: suspect: {first}", f"  | {source}"]
        lines += [f"  | {'^':>{link['column'] - start}}", *(f"  {line}" for line in rest), ""]
    return "\n".join(map(printable, [*lines, totals(record)]))


def _page(record: ScanRecord, store: Store) -> str:
    from jinja2 import Environment, PackageLoader, StrictUndefined
    from markupsafe import Markup

    from verify.report.mathml import to_mathml

    def typeset(latex: str) -> Markup:
        if re.search(r"\\(frac|sum|prod|int|binom)", latex) and latex.count("(") == latex.count(")"):
            latex = latex.replace("(", r"\left(").replace(")", r"\right)")
        job = partial(to_mathml, r"\displaystyle " + latex, latex)
        store.put(job, shown := store.get(job) or str(job()))
        return Markup(shown)

    loader = PackageLoader("verify.report")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    page = environment.get_template("scan.html")
    return page.render(scan=record, totals=totals(record), reasons=reasons, typeset=typeset)
