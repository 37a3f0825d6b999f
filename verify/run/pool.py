"""Picklable jobs on a pool of processes. A job that overruns or kills its worker costs only its own result."""

from __future__ import annotations

import heapq
import multiprocessing
import os
import threading
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, field
from itertools import count
from typing import Any, TypeVar

from pebble import ProcessExpired, ProcessPool

from verify.errors import InputError
from verify.run.isolation import may_fork
from verify.run.limits import confine_worker, describe_error
from verify.run.status import Stopped

T = TypeVar("T")
JOB_SECONDS = 120
# A worker is then replaced, so that its caches do not grow with the length of a run.
_JOBS_PER_WORKER = 120


@dataclass(order=True)
class _Job:
    rank: tuple[float, int]
    work: Callable[[], Any] = field(compare=False)
    then: Callable[[Any], None] = field(compare=False)
    retried: bool = field(compare=False, default=False)


class Pool:
    """Starts the costliest job first. Callbacks run in the caller's thread, inside `drain`, and may submit more."""

    def __init__(self, workers: int | None = None, seconds: float = JOB_SECONDS) -> None:
        self._workers = workers or _cores()
        self._seconds = seconds
        self._queue: list[_Job] = []
        self._running: dict[Future[Any], _Job] = {}
        self._serial = count()
        self._processes: ProcessPool | None = None

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def submit(self, work: Callable[[], T], then: Callable[[T | Stopped], None], cost: float = 0) -> None:
        heapq.heappush(self._queue, _Job((-cost, next(self._serial)), work, then))

    def drain(self) -> None:
        while self._queue or self._running:
            # A short line of started jobs keeps the workers busy, yet lets a costly latecomer overtake the rest.
            while self._queue and len(self._running) < 2 * self._workers:
                job = heapq.heappop(self._queue)
                self._running[self._active().schedule(job.work, timeout=self._seconds)] = job
            for future in wait(self._running, return_when=FIRST_COMPLETED).done:
                self._finish(future, self._running.pop(future))

    def _finish(self, future: Future[Any], job: _Job) -> None:
        error = future.exception()
        if error is None:
            job.then(future.result())
        elif isinstance(error, InputError):
            raise error
        elif isinstance(error, BrokenProcessPool) and not job.retried:
            job.retried = True
            heapq.heappush(self._queue, job)
        elif isinstance(error, TimeoutError):
            job.then(Stopped(f"it ran past {self._seconds:g} s"))
        elif isinstance(error, ProcessExpired | BrokenProcessPool):
            job.then(Stopped("its worker was killed"))
        else:
            job.then(Stopped(describe_error(error)))

    def _active(self) -> ProcessPool:
        if self._processes is None or not self._processes.active:
            self._stop()
            context: Any = multiprocessing.get_context("fork" if may_fork() else "spawn")
            self._processes = ProcessPool(self._workers, _JOBS_PER_WORKER, initializer=_start_worker, context=context)
        return self._processes

    def _stop(self) -> None:
        if self._processes is not None:
            self._processes.stop()  # type: ignore[no-untyped-call]
            self._processes.join()
            self._processes = None


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _start_worker() -> None:
    def follow_parent() -> None:
        if (parent := multiprocessing.parent_process()) is not None:
            parent.join()
            os._exit(1)

    threading.Thread(target=follow_parent, daemon=True).start()
    confine_worker()
