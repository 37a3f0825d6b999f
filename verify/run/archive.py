"""The layout of a run's folder: what is kept beside the pages so that the run can be replayed."""

import json
from collections.abc import Mapping
from typing import Any

from verify.run.plan import readings_of
from verify.run.record import Evidence, Record
from verify.run.sources import Sources

RECORD = "report.json"
EVIDENCE = "evidence.json"
COPIES = "proofs"


def certificate_files(sources: Sources) -> dict[str, list[str]]:
    """One file for each statement that has a formula, with the keys of its readings."""
    return {
        f"certificates/{statement.id}.json": keys
        for statement in sources.statements
        if (keys := [reading.key for step in statement.steps for reading in readings_of(step)])
    }


def planned_files(sources: Sources) -> dict[str, bytes | None]:
    """What a run will write, as far as that is known beforehand; None where the content is not."""
    pages = [f"{name}.html" for name in ("index", *(statement.id for statement in sources.statements))]
    unknown = dict.fromkeys((RECORD, EVIDENCE, "appendix.tex", *pages, *certificate_files(sources)))
    return {**unknown, **_copies(sources)}


def archive_files(
    sources: Sources, record: Record, certificates: Mapping[str, Any], evidence: Evidence
) -> dict[str, bytes]:
    files = {
        name: _json({key: certificates[key] for key in keys}, separators=(",", ":"))
        for name, keys in certificate_files(sources).items()
    }
    return {**_copies(sources), **files, EVIDENCE: _json(evidence), RECORD: _json(record, indent=1)}


def _copies(sources: Sources) -> dict[str, bytes]:
    return {f"{COPIES}/{name}": content for name, content in sources.copies.items()}


def _json(data: Any, **layout: Any) -> bytes:
    return json.dumps(data, **layout).encode() + b"\n"
