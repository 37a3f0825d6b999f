"""`replay`. It has a module to itself so that the search is not imported."""

from argparse import Namespace
from itertools import groupby
from operator import itemgetter
from pathlib import Path

from verify.cli.console import print_json
from verify.errors import InputError
from verify.report.files import differing_reports
from verify.report.plain import field_rows, table
from verify.report.text import printable
from verify.run.archive import RECORD
from verify.run.folder import edited_files
from verify.run.replay import Refusal, Replay, load, replay
from verify.run.status import FAILED
from verify.run.store import STORE

_HERS_TO_EDIT = {"appendix.tex", "verify.bib"}


def run_replay(options: Namespace) -> int:
    folder = Path(options.folder)
    if not (folder / RECORD).is_file():
        raise InputError(f"there is no {RECORD} here; name a folder that `all` or `check --out` wrote", str(folder))
    try:
        stored = load(folder, RECORD)
        if stored.get("format") == 1:
            from verify.run.earlier_format import replay_by_search

            result = replay_by_search(folder, stored, options.jobs, options.step_timeout)
        else:
            result = replay(folder, stored, options.jobs, options.step_timeout)
            # No verdict and no page rests on the store.
            edited = {*edited_files(folder), *differing_reports(folder, stored)} - {STORE}
            result = result._replace(edited=sorted(edited))
    except Refusal as refusal:
        result = Replay(problems=refusal.args)
    if result.verdict == "confirmed" and not set(result.edited) <= _HERS_TO_EDIT:
        reason = "the record is what its certificates show, but the edited reports may say something else"
        result = result._replace(verdict="rejected", problems=[reason, *result.problems], exit_status=FAILED)
    if options.json:
        print_json(result._asdict())
    else:
        _print(result)
    return result.exit_status


def _print(result: Replay) -> None:
    fields: dict[str, object] = {"verdict": result.verdict}
    if result.searched:
        fields["method"] = "an earlier version wrote this folder, so its stored proof files were searched again"
    if result.verdict == "confirmed":
        fields["steps as recorded"] = ", ".join(f"{count} {verdict}" for verdict, count in result.steps.items())
        fields["certificates"] = None if result.searched else result.certificates
        fields["digest"] = result.digest
    print(table(field_rows(fields)))
    lines = [f"{name} was edited, and is not confirmed" for name in result.edited]
    for (name, change, was, now), keys in groupby(result.changes, itemgetter("id", "change", "was", "now")):
        where = ", ".join(each["key"] for each in keys)
        fate = f"is still {was}" if was == now else f"was {was}, and is now {now or 'none'}"
        lines.append(f"{change}: {name} {fate} ({where})")
    for line in (*lines, *result.problems):
        print(printable(line))
