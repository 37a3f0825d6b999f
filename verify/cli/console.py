"""What every command prints in the same way."""

from __future__ import annotations

import sys
import time
from argparse import Namespace
from collections.abc import Iterator
from typing import Any, TextIO

from verify.run.isolation import Job, isolated

# Kept back from --timeout, for the interpreter to start and to exit.
_RESERVE_SECONDS = 0.15


def print_json(data: Any) -> None:
    import json

    print(json.dumps(data, indent=2))


def remark(message: str, stream: TextIO) -> None:
    from verify.report.text import printable

    print("verify: " + "\n".join(map(printable, message.split("\n"))), file=stream)


def complain(message: str, as_json: bool) -> None:
    remark(message, sys.stderr)
    if as_json:
        print_json({"error": message})


def within_timeout(job: Job, options: Namespace) -> Iterator[Any]:
    """Run the job under --timeout, counting the seconds on a terminal. Raises Stopped."""
    shown = False

    def tick() -> None:
        nonlocal shown
        elapsed = time.monotonic() - options.started
        if elapsed > 0.5 and sys.stderr.isatty():
            print(f"\rworking: {elapsed:.0f} s of at most {options.timeout:g} s", end="", file=sys.stderr, flush=True)
            shown = True

    try:
        yield from isolated(job, options.started + options.timeout - _RESERVE_SECONDS, tick)
    finally:
        if shown:
            print("\r\x1b[K", end="", file=sys.stderr, flush=True)
