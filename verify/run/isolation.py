"""One job in a child process, which is killed at a deadline.

A call into FLINT cannot be interrupted and may abort its process, and the work needs limits of its own. The pool is not
used for this: importing it costs more than most proofs do, and it cannot start in every host.
"""

from __future__ import annotations

import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial
from typing import IO, Any, NoReturn

from verify.errors import InputError
from verify.run.limits import confine_worker, describe_error
from verify.run.status import InternalError, Stopped

# It must pickle, and so must what it yields.
Job = Callable[[], Iterable[Any]]
# The child's output, and a function that kills it.
_Child = tuple[IO[bytes], Callable[[], None]]
_TICK_SECONDS = 0.25
_NEVER = float("inf")


def isolated(job: Job, deadline: float = _NEVER, tick: Callable[[], None] = lambda: None) -> Iterator[Any]:
    """What the job yields, as it arrives. `deadline` is on the clock of `time.monotonic`. Raises Stopped."""
    ended = threading.Event()

    def keep_time() -> None:
        while not ended.wait(min(deadline - time.monotonic(), _TICK_SECONDS)):
            if time.monotonic() >= deadline:
                return kill()
            tick()

    with _start(job, deadline) as (output, kill):
        clock = threading.Thread(target=keep_time, daemon=True)
        clock.start()
        try:
            while (message := pickle.load(output)) is not None:
                if isinstance(message, Exception):
                    raise message
                yield message
        except (EOFError, pickle.UnpicklingError):
            late = time.monotonic() >= deadline
            raise Stopped("time ran out" if late else "its process was killed, perhaps for want of memory") from None
        finally:
            ended.set()
            clock.join()
            kill()


def may_fork() -> bool:
    """A fork is the fastest start. It is safe on Linux, unless the host has chosen another start method."""
    host = sys.modules.get("multiprocessing")
    return sys.platform == "linux" and (host is None or host.get_start_method(allow_none=True) in (None, "fork"))


def _start(job: Job, deadline: float) -> AbstractContextManager[_Child]:
    # A fork would inherit the locks that other threads hold, and a pool's ban on its workers having children.
    host = sys.modules.get("multiprocessing")
    is_alone = threading.active_count() == 1 and not (host and host.current_process().daemon)
    return (_forked if may_fork() and is_alone else _spawned)(job, deadline)


@contextmanager
def _forked(job: Job, deadline: float) -> Iterator[_Child]:
    reading, writing = os.pipe()
    if (child := os.fork()) == 0:
        os.close(reading)
        _serve(writing, job, deadline)
    os.close(writing)
    with open(reading, "rb") as output:
        try:
            yield output, partial(os.kill, child, signal.SIGKILL)
        finally:
            os.waitpid(child, 0)


@contextmanager
def _spawned(job: Job, deadline: float) -> Iterator[_Child]:
    """A new interpreter. Unlike one from `multiprocessing`, it does not run the caller's script again."""
    from subprocess import PIPE, Popen

    request = pickle.dumps((job, deadline))
    command = [sys.executable, "-P", "-c", f"from {__name__} import _serve_request; _serve_request()"]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    with Popen(command, stdin=PIPE, stdout=PIPE, env=environment) as child:
        assert child.stdin and child.stdout
        with suppress(BrokenPipeError), child.stdin:
            child.stdin.write(request)
        yield child.stdout, child.kill


def _serve_request() -> NoReturn:
    _serve(os.dup(1), *pickle.load(sys.stdin.buffer))


def _serve(pipe: int, job: Job, deadline: float) -> NoReturn:
    def send(message: object) -> None:
        output.write(pickle.dumps(message))
        output.flush()

    try:
        output = os.fdopen(pipe, "wb")
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        if deadline < _NEVER and os.name == "posix":
            # Should the parent be killed outright, the alarm still ends this process.
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(max(int(deadline - time.monotonic()), 0) + 2)
        confine_worker()
        for message in job():
            send(message)
        send(None)
    except (InputError, InternalError) as error:
        send(error)
    except Exception as error:
        send(Stopped(describe_error(error)))
    finally:
        os._exit(0)
