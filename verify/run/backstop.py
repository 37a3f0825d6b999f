"""One job in a child process, under a wall clock.

A call into FLINT cannot be interrupted and may abort its process, so the clock must be outside it. This is a bare fork
because importing `multiprocessing` costs more than most proofs do.
"""

from __future__ import annotations

import marshal
import os
import select
import signal
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NoReturn

from verify.errors import InputError
from verify.run.limits import confine_worker, describe_error

TICK_SECONDS = 0.25


class Stopped(Exception):
    """The job ran out of time or memory, or crashed. The message says which."""


def supervise(
    job: Callable[[], Iterable[Any]], deadline: float, tick: Callable[[], None] = lambda: None
) -> Iterator[Any]:
    """What the job yields (plain data), as it arrives. `deadline` is on the clock of `time.monotonic`."""
    if not hasattr(os, "fork"):
        yield from job()
        return
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        os.close(reading)
        _serve(job, writing, deadline)
    os.close(writing)
    try:
        while True:
            size = int.from_bytes(_read(reading, 8, deadline, tick))
            kind, content = marshal.loads(_read(reading, size, deadline, tick))
            if kind == "done":
                return
            if kind == "refused":
                raise InputError(*content)
            if kind == "failed":
                raise Stopped(content)
            yield content
    finally:
        os.close(reading)
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)


def _read(pipe: int, size: int, deadline: float, tick: Callable[[], None]) -> bytes:
    data = b""
    while len(data) < size:
        if (left := deadline - time.monotonic()) <= 0:
            raise Stopped("time ran out")
        if not select.select([pipe], [], [], min(left, TICK_SECONDS))[0]:
            tick()
        elif chunk := os.read(pipe, size - len(data)):
            data += chunk
        else:
            raise Stopped("its process was killed, most likely for want of memory")
    return data


def _serve(job: Callable[[], Iterable[Any]], pipe: int, deadline: float) -> NoReturn:
    def send(kind: str, content: Any) -> None:
        data = marshal.dumps((kind, content))
        stream.write(len(data).to_bytes(8) + data)
        stream.flush()

    try:
        stream = os.fdopen(pipe, "wb")
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        # Should the parent be killed outright, the alarm still ends this process.
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(max(int(deadline - time.monotonic()), 0) + 2)
        confine_worker()
        for message in job():
            send("message", message)
        send("done", None)
    except InputError as error:
        send("refused", error.args)
    except Exception as error:
        send("failed", describe_error(error))
    finally:
        os._exit(0)
