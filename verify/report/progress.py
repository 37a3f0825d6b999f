"""A progress bar on standard error: live on a terminal, a few plain lines when piped."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Protocol

from verify.report.text import printable

_PLAIN_LINES = 4


class Advance(Protocol):
    def __call__(self, steps: int = 1, /) -> None: ...


@contextmanager
def progress(total: int, label: str) -> Iterator[Advance]:
    """Yields a function to call as each piece of work ends."""
    if not sys.stderr.isatty():
        yield _plain(total, printable(label))
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

    columns = (TextColumn("{task.description}", markup=False), BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    # No refresh thread: the caller forks workers, and a thread could hold a lock across the fork.
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(printable(label), total=total)
        yield lambda steps=1: bar.update(task, advance=steps, refresh=True)


def _plain(total: int, label: str) -> Advance:
    done = 0

    def advance(steps: int = 1, /) -> None:
        nonlocal done
        before, done = done, done + steps
        if total and done * _PLAIN_LINES // total > before * _PLAIN_LINES // total:
            print(f"{label}: {done}/{total}", file=sys.stderr, flush=True)

    return advance
