"""Jobs on a pool of workers. A job that overruns or kills its worker costs only its own result."""

import heapq
import os
import pickle
import time
from collections.abc import Callable
from itertools import count
from math import inf
from queue import Empty, SimpleQueue
from typing import Any, Self, TypeVar

from verify.run.status import Stopped
from verify.run.worker import Job, Worker

T = TypeVar("T")
JOB_SECONDS = 120
_TICK_SECONDS = 0.25
# A new interpreter has its imports to make before its first job.
_SPAWN_SECONDS = 2


class Pool:
    """Starts the costliest job first. Callbacks run in the caller's thread, inside `drain`, and may submit more.

    Each job has `seconds`, and none runs past the `deadline` on the clock of `time.monotonic`. `tick` is called during
    a long wait.
    """

    def __init__(self, workers: int | None = None, seconds: float = inf, deadline: float = inf) -> None:
        self._size, self._seconds, self.deadline = workers or _cores(), seconds, deadline
        self.tick: Callable[[], None] = lambda: None
        self._queue: list[tuple[float, int, Job, Callable[[Any], None]]] = []
        self._serial = count()
        self._idle: list[Worker] = []
        self._busy: dict[Worker, tuple[float, Callable[[Any], None]]] = {}  # when its job is due, and the callback
        self._replies: SimpleQueue[tuple[Worker, bytes | None]] = SimpleQueue()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for worker in (*self._idle, *self._busy):
            worker.stop()

    def warm_up(self, module: str) -> None:
        """Start a worker now, which imports the module while the caller goes on."""
        self._idle.append(Worker(self._replies, module))

    def submit(self, job: Callable[[], T], then: Callable[[T | Stopped], None], cost: float = 0) -> None:
        heapq.heappush(self._queue, (-cost, next(self._serial), job, then))

    def call(self, job: Callable[[], T]) -> T:
        """What one job returns. Raises Stopped."""
        outcomes: list[T | Stopped] = []
        self.submit(job, outcomes.append)
        self.drain()
        if isinstance(outcome := outcomes[0], Stopped):
            raise outcome
        return outcome

    def drain(self) -> None:
        while self._queue or self._busy:
            while self._queue and len(self._busy) < self._size:
                self._start(*heapq.heappop(self._queue)[2:])
            first = min(self._busy, key=lambda worker: self._busy[worker][0])
            due = self._busy[first][0]
            try:
                self._receive(*self._replies.get(timeout=min(max(due - time.monotonic(), 0), _TICK_SECONDS)))
            except Empty:
                if time.monotonic() < due:
                    self.tick()
                else:
                    reason = "time ran out" if due == self.deadline else f"it ran past {self._seconds:g} s"
                    self._finish(first, Stopped(reason), is_spent=True)

    def _start(self, job: Job, then: Callable[[Any], None]) -> None:
        is_new = not self._idle
        worker = Worker(self._replies) if is_new else self._idle.pop()
        now = time.monotonic()
        due = min(now + self._seconds + (_SPAWN_SECONDS if is_new and not worker.is_forked else 0), self.deadline)
        self._busy[worker] = due, then
        worker.start(job, max(due - now, 0))

    def _receive(self, worker: Worker, reply: bytes | None) -> None:
        if worker in self._idle:
            self._idle.remove(worker)
            worker.stop()
        elif worker in self._busy and reply is None:
            self._finish(worker, Stopped("its process was killed, perhaps for want of memory"), is_spent=True)
        elif worker in self._busy and reply is not None:
            self._finish(worker, *pickle.loads(reply))

    def _finish(self, worker: Worker, outcome: object, is_spent: bool) -> None:
        _, then = self._busy.pop(worker)
        if is_spent:
            worker.stop()
        else:
            self._idle.append(worker)
        if isinstance(outcome, Exception) and not isinstance(outcome, Stopped):
            raise outcome
        then(outcome)


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
