"""Replaying a folder of format 1. Today's kernel cannot read its certificates, so its proof files are checked anew."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from verify.errors import InputError
from verify.run.archive import COPIES, EVIDENCE, RECORD
from verify.run.folder import edited_files, written_files
from verify.run.pipeline import Settings, run
from verify.run.provenance import claims_and_verdicts, fingerprint
from verify.run.record import versions_of
from verify.run.replay import Change, Refusal, Replay, confirmed, listed_files, load
from verify.run.sources import read_files
from verify.run.status import ESTABLISHED, FAILED, FAULTS, OPEN, gravest

# The verdicts that need a certificate, each with the kinds that can earn it.
_EARNED_BY = {
    **dict.fromkeys(ESTABLISHED, ("proof", "threshold")),
    **{"refuted": ("counterexample",), "undefined": ("no value",), "vacuous": ("empty",), "checked": ("points",)},
}


def replay_by_search(folder: Path, stored: Any, jobs: int | None, job_seconds: float) -> Replay:
    """Raises Refusal unless the folder is as it was written."""
    listed, edited = written_files(folder), edited_files(folder)
    if changed := [name for name in edited if name in (RECORD, EVIDENCE) or "/" in name]:
        raise Refusal(*(f"{name} was changed after it was written" for name in changed))
    load(folder, EVIDENCE)
    paths = [folder / COPIES / name for name in listed_files(stored)]
    if missing := [name for name in listed if "/" in name and not (folder / name).is_file()]:
        raise Refusal(*(f"{name} is missing" for name in missing))
    try:
        result = confirmed(stored, _certificates(folder, stored))
        before = _parts(stored)
    except (LookupError, TypeError, ValueError, AttributeError):
        raise Refusal(f"{RECORD} is damaged") from None
    problems = list(result.problems)
    try:
        sources = read_files(paths, False, folder / COPIES, is_copy=True)
        after = _parts(run(sources, sources.statements, Settings(jobs, False, job_seconds, sample_all=False)).record)
    except InputError as error:
        after = {}
        problems.append(f"the proof files are refused today: {error}")
    # Only the manifest can tell a formula that is read differently today from one that was edited.
    steps = [name for name, (_, part) in before.items() if "steps" not in part]
    if not listed and any(name not in after or after[name][0][0] != before[name][0][0] for name in steps):
        raise Refusal(f"{COPIES}/ does not say what {RECORD} records", *problems)
    if any(path.suffix.lower() == ".tex" for path in paths):
        problems.append("the copy has only the TeX files that were read then; check the paper itself again")
    changes = [change for name in before for change in _changes(name, before[name], after.get(name))]
    fallen = [FAILED for change in changes if change["was"] in ESTABLISHED and change["now"] in FAULTS]
    status = gravest([result.exit_status, *fallen])
    return result._replace(searched=True, changes=changes, edited=edited, problems=problems, exit_status=status)


def _certificates(folder: Path, stored: Any) -> dict[str, Any]:
    """Checks that the record agrees with its digest, with its certificates and with itself."""
    hashed = {"format": 1, **claims_and_verdicts(stored["statements"], stored["assumptions"])}
    if fingerprint(hashed) != stored["digest"]:
        raise Refusal(f"{RECORD} does not match its digest")
    certificates: dict[str, Any] = {}
    for statement in stored["statements"]:
        if steps := [step for step in statement["steps"] if step["printed"]]:
            certificates |= load(folder, f"certificates/{statement['id']}.json")
        for step in steps:
            final = step["amended"] or step["printed"]
            keys = [f"{step['id']} as printed", step["id"]] if step["amended"] else [step["id"]]
            for key, version in zip(keys, (step["printed"], final)):
                kinds = _EARNED_BY.get(version["verdict"])
                if kinds and (certificates[key] or {}).get("kind") not in kinds:
                    raise Refusal(f"{key} is recorded as {version['verdict']}, which its certificate cannot show")
            shown = step["printed"] if step["repaired"] else final
            threshold = shown["threshold"] and shown["threshold"]["value"]
            parts = [step["printed"]["verdict"], shown["verdict"], final["verdict"], step["printed"]["witness"]]
            if [step[key] for key in ("as_printed", "verdict", "final", "witness", "threshold")] != [*parts, threshold]:
                raise Refusal(f"the record of {step['id']} contradicts itself")
    if fingerprint(certificates) != stored["certificate_hash"]:
        raise Refusal(f"the certificates do not match their hash in {RECORD}")
    return certificates


def _parts(record: Any) -> dict[str, tuple[Any, Mapping[str, Any]]]:
    """Each statement and each step, by its id, with how it was read."""
    parts: dict[str, tuple[Any, Mapping[str, Any]]] = {}
    for statement in record["statements"]:
        steps = {step["id"]: (_as_read(step), step) for step in statement["steps"]}
        parts |= {statement["id"]: ([read for read, _ in steps.values()], statement), **steps}
    return parts


def _as_read(step: Any) -> tuple[list[str], set[str]]:
    """What the step says, and its setting."""
    versions = versions_of(step)
    setting = [each for one in versions for each in (*one["domain"], *one["hypotheses"])]
    setting += [one["body"] for one in step["definitions"]]
    return [step["words"], *(one["formula"]["text"] for one in versions)], {each["text"] for each in setting}


def _changes(name: str, before: tuple[Any, Any], after: tuple[Any, Any] | None) -> Iterator[Change]:
    (old_reading, old), (reading, new) = before, after or (None, {})
    for key in ("as_printed", "verdict", "final", "threshold"):
        was, now = old.get(key), new.get(key)
        if was is None or (was == now and (reading == old_reading or "steps" in old)):
            continue
        if reading == old_reading and was == "proved" and now in FAULTS and not old["cites"]:
            raise Refusal(f"{name} is recorded as proved, but is {now}")
        change: Change = {"id": name, "key": key, "change": "withdrawn", "was": was, "now": now}
        if was == now:
            change["change"] = "read differently"
        elif was == "proved" and now == "conditional" and old["cites"] and old["added"] == new["added"]:
            change["change"] = "renamed"
        elif now is not None and (key == "threshold" or was in OPEN or (was, now) == ("conditional", "proved")):
            change["change"] = "replaced"
        yield change
