"""The command that checks a paper with no marks: `scan`."""

from __future__ import annotations

import sys
from argparse import Namespace
from functools import partial

from verify.cli.console import print_json, remark
from verify.report.progress import progress
from verify.report.scan import publish_scan, summary


def run_scan(options: Namespace) -> int:
    shown = partial(progress, label="scanning")
    record, remarks = publish_scan(options.paper, options.root, options.out, options.jobs, shown)
    for each in remarks:
        remark(each, sys.stderr)
    if options.json:
        print_json(record)
    else:
        print(summary(record))
    return record["exit_status"]
