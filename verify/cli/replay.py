"""`replay`. It has a module to itself so that the search is never imported."""

from argparse import Namespace
from pathlib import Path

from verify.cli.console import print_json
from verify.report.plain import print_fields, printable
from verify.run.replay import replay


def run_replay(options: Namespace) -> int:
    result = replay(Path(options.folder), options.jobs, options.step_timeout)
    if options.json:
        print_json(result)
        return result["exit_status"]
    fields: dict[str, object] = {"verdict": result["verdict"]}
    if result["verdict"] == "confirmed":
        fields["steps"] = ", ".join(f"{count} {verdict}" for verdict, count in result["steps"].items())
        fields["certificates"] = result["certificates"]
        fields["digest"] = result["digest"]
    print_fields(fields)
    for problem in result["problems"]:
        print(printable(problem))
    return result["exit_status"]
