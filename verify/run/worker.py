"""A child process that does one job at a time, and can be killed.

A call into FLINT cannot be interrupted and may abort its process. `multiprocessing` would not serve: it runs the
caller's script again, cannot start inside another pool, and takes longer to import than most proofs take.
"""

import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from importlib import import_module
from math import ceil, inf
from queue import SimpleQueue
from typing import IO, Any, NoReturn

from verify.errors import InputError
from verify.run.limits import confine_worker, describe_error, is_bloated
from verify.run.status import InternalError, Stopped

# It must pickle, and so must what it returns.
Job = Callable[[], Any]


class Worker:
    """It puts each reply in `replies`, beside itself; and None once its process has ended.

    A reply is a pickle of what the job returned or raised, and of whether the worker should now be replaced.
    """

    def __init__(self, replies: "SimpleQueue[tuple[Worker, bytes | None]]", module: str = __name__) -> None:
        """It imports the `module` before its first job."""
        self.is_forked = may_fork()
        self._requests, output, self._end = (_fork if self.is_forked else _spawn)(module)
        _Listener(output, lambda reply: replies.put((self, reply))).start()

    def start(self, job: Job, seconds: float) -> None:
        with suppress(OSError):  # The listener reports a process that has ended.
            _send(self._requests, pickle.dumps((job, seconds)))

    def stop(self) -> None:
        self._end()
        with suppress(OSError):
            self._requests.close()


class _Listener(threading.Thread):
    """Waiting in a thread works on every system, and with any number of open files."""

    def __init__(self, stream: IO[bytes], deliver: Callable[[bytes | None], None]) -> None:
        super().__init__(daemon=True)
        self._stream, self._deliver = stream, deliver

    def run(self) -> None:
        with self._stream, suppress(EOFError, OSError, pickle.UnpicklingError):
            while True:
                self._deliver(pickle.load(self._stream))
        self._deliver(None)


def _send(stream: IO[bytes], message: bytes) -> None:
    """A pickle of bytes marks where they end."""
    pickle.dump(message, stream)
    stream.flush()


def may_fork() -> bool:
    """A fork is the fastest start. It is safe on Linux, unless it would inherit a lock from a thread of the host."""
    host = sys.modules.get("multiprocessing")
    is_allowed = host is None or host.get_start_method(allow_none=True) in (None, "fork")
    is_alone = sum(not isinstance(thread, _Listener) for thread in threading.enumerate()) == 1
    return sys.platform == "linux" and is_allowed and is_alone


# The pipes to and from a child, and a function that ends it.
_Child = tuple[IO[bytes], IO[bytes], Callable[[], object]]


def _fork(module: str) -> _Child:
    from fcntl import F_DUPFD, fcntl

    (requests, to_child), (from_child, replies) = os.pipe(), os.pipe()
    if (child := os.fork()) == 0:
        os.close(to_child)
        os.close(from_child)
        # Where a standard stream is closed, a pipe takes its number.
        serve(fcntl(requests, F_DUPFD, 3), fcntl(replies, F_DUPFD, 3), module)
    os.close(requests)
    os.close(replies)

    def end() -> None:
        with suppress(ProcessLookupError, ChildProcessError):  # A host that ignores SIGCHLD keeps no ended child.
            os.kill(child, signal.SIGKILL)
            os.waitpid(child, 0)

    return open(to_child, "wb"), open(from_child, "rb"), end


def _spawn(module: str) -> _Child:
    from subprocess import PIPE, Popen

    script = f"import os, {__name__} as worker; worker.serve(os.dup(0), os.dup(1), {module!r})"
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    child = Popen([sys.executable, "-P", "-c", script], stdin=PIPE, stdout=PIPE, env=environment)
    assert child.stdin and child.stdout

    def end() -> None:
        child.kill()
        child.wait()

    return child.stdin, child.stdout, end


def serve(requests: int, replies: int, module: str) -> NoReturn:
    """The child's whole life. It ends with its parent."""
    try:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        waiting = SimpleQueue[bytes]()
        # Before the cap on memory, which the thread's stack alone may exceed.
        _Listener(os.fdopen(requests, "rb"), lambda request: waiting.put(request) if request else os._exit(0)).start()
        confine_worker()
        with suppress(Exception):  # The job that needs it will say what went wrong.
            import_module(module)
        output, at_start = os.fdopen(replies, "wb"), sys.getallocatedblocks()
        while True:
            _send(output, _reply(waiting.get(), at_start))
    finally:
        os._exit(0)


def _reply(request: bytes, objects_at_start: int) -> bytes:
    try:
        job, seconds = pickle.loads(request)
        _set_alarm(0 if seconds == inf else ceil(seconds) + 2)
        return pickle.dumps((job(), is_bloated(objects_at_start)))
    except Exception as error:
        is_for_the_user = isinstance(error, InputError | InternalError)
        return pickle.dumps((error if is_for_the_user else Stopped(describe_error(error)), True))
    finally:
        _set_alarm(0)


def _set_alarm(seconds: int) -> None:
    """Should the parent be killed during a call into FLINT, the alarm still ends this process."""
    if os.name == "posix":
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        signal.alarm(seconds)
