"""A progress bar on standard error: live on a terminal, a few plain lines when piped."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count

_PLAIN_LINES = 4


@contextmanager
def progress(total: int, label: str) -> Iterator[Callable[[], None]]:
    """Yields a function to call as each piece of work ends."""
    if not sys.stderr.isatty():
        counter = count(1)
        yield lambda: _print_milestone(next(counter), total, label)
        return
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

    columns = (label, BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    # No refresh thread: the caller forks workers, and a thread could hold a lock across the fork.
    with Progress(*columns, console=Console(stderr=True), transient=True, auto_refresh=False) as bar:
        task = bar.add_task(label, total=total)
        yield lambda: bar.update(task, advance=1, refresh=True)


def _print_milestone(done: int, total: int, label: str) -> None:
    if done * _PLAIN_LINES // total > (done - 1) * _PLAIN_LINES // total:
        print(f"{label}: {done}/{total}", file=sys.stderr, flush=True)
