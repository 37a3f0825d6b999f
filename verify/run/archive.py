"""The layout of a run's folder: what is kept beside the pages so that the run can be replayed."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from verify.language.statement import Statement
from verify.run.plan import Plan, printed_key
from verify.run.record import Record
from verify.run.result import Evidence, Result
from verify.run.sources import Sources

RECORD = "report.json"
EVIDENCE = "evidence.json"
COPIES = "proofs"


def certificate_files(plan: Plan) -> dict[str, list[str]]:
    """One file for each statement that has a formula, with the keys of its readings."""
    files = {f"certificates/{statement.id}.json": _keys(statement, plan) for statement in plan.wanted}
    return {name: keys for name, keys in files.items() if keys}


def _keys(statement: Statement, plan: Plan) -> list[str]:
    keys = dict.fromkeys(key for step in statement.steps for key in (printed_key(step), step.id))
    return [key for key in keys if key in plan.readings]


def planned_files(sources: Sources) -> dict[str, bytes | None]:
    """What a run will write, as far as that is known beforehand; None where the content is not."""
    pages = [f"{name}.html" for name in ("index", *(statement.id for statement in sources.statements))]
    certificates = certificate_files(Plan(sources.statements, sources.statements))
    return {**dict.fromkeys((RECORD, EVIDENCE, "appendix.tex", *pages, *certificates)), **_copies(sources)}


def archive_files(
    record: Record, sources: Sources, plan: Plan, results: Mapping[str, Result], evidence: Evidence
) -> dict[str, bytes]:
    certificates = {
        name: _json({key: results[key].certificate for key in keys}, separators=(",", ":"))
        for name, keys in certificate_files(plan).items()
    }
    return {**_copies(sources), **certificates, EVIDENCE: _json(evidence), RECORD: _json(record, indent=1)}


def _copies(sources: Sources) -> dict[str, bytes]:
    return {f"{COPIES}/{name}": content for name, content in sources.copies.items()}


def _json(data: Any, **layout: Any) -> bytes:
    return json.dumps(data, **layout).encode() + b"\n"
