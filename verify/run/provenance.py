"""What identifies a run: the versions, the digest and the certificates' hash."""

import json
import platform
import tomllib
from collections.abc import Mapping, Sequence
from hashlib import sha256
from importlib import metadata
from pathlib import Path
from typing import Any

from verify.run.record import (
    FORMAT,
    AssumptionRecord,
    AuthorsWordRecord,
    StatementRecord,
    StepRecord,
    VersionRecord,
    versions_of,
)

_LIBRARIES = ("python-flint", "sympy", "mpmath", "numpy", "scipy")


def own_version() -> str:
    """A wheel, which holds the proof files, has metadata. A checkout may have none, or that of an older install."""
    package = Path(__file__).resolve().parent.parent
    if (package / "proofs").is_dir():
        return metadata.version("verify-appendix")
    return str(tomllib.loads((package.parent / "pyproject.toml").read_text("utf-8"))["project"]["version"])


def library_versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"python": platform.python_version(), "verify": own_version(), **libraries}


def fingerprint(data: Any) -> str:
    return sha256(json.dumps(data, sort_keys=True, separators=(",", ":")).encode()).hexdigest()


def digest(
    statements: Sequence[StatementRecord],
    assumptions: Mapping[str, AssumptionRecord],
    words: Sequence[AuthorsWordRecord],
) -> str:
    """A hash of what was claimed, on what ranges, given what, and with what verdict; and of nothing else."""
    taken = [[each["kind"], each["text"]] for each in words if each["kind"] != "skipped"]
    return fingerprint({"format": FORMAT, **claims_and_verdicts(statements, assumptions), "authors_word": taken})


def claims_and_verdicts(
    statements: Sequence[StatementRecord], assumptions: Mapping[str, AssumptionRecord]
) -> dict[str, Any]:
    """The part of the digest that format 1 has too."""
    return {
        "statements": {each["id"]: _statement(each) for each in statements},
        "assumptions": {name: [each["kind"], each["words"], each["reason"]] for name, each in assumptions.items()},
    }


def _statement(statement: StatementRecord) -> list[Any]:
    results = [statement["as_printed"], statement["added"], statement["verdict"], statement["proof"]]
    steps = {step["id"]: _step(step) for step in statement["steps"]}
    return [*results, statement["assumes"], statement["cites"], steps]


def _step(step: StepRecord) -> list[Any]:
    definitions = [[each["head"]["text"], each["body"]["text"]] for each in step["definitions"]]
    versions = [_version(each) for each in versions_of(step)]
    stated = [step["role"], step["words"], step["added"], step["as_printed"], step["final"], definitions, versions]
    return stated + [each["text"] for each in step.get("setting", ())]


def _version(version: VersionRecord) -> list[Any]:
    return [
        [each["text"] for each in (*version["domain"], *version["hypotheses"], version["formula"])],
        version["large"],
        None if version["threshold"] is None else version["threshold"]["value"],
        version["verdict"],
        version["assumes"],
        version["cites"],
    ]
