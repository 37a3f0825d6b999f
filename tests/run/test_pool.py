import os
import signal
import sys
import time
from functools import partial

import pytest

from verify.errors import InputError
from verify.run.backstop import Stopped, supervise
from verify.run.pool import Pool

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="memory is capped only on Linux")


def outcomes(*works, seconds=60):
    found = {}
    with Pool(1, seconds) as pool:
        for index, work in enumerate(works):
            pool.submit(work, partial(found.__setitem__, index))
        pool.drain()
    return [found[index] for index in range(len(works))]


def test_a_job_that_overruns_costs_only_itself():
    late, prompt = outcomes(signal.pause, partial(abs, -1), seconds=1)
    assert "ran past" in str(late)
    assert prompt == 1


@linux_only
def test_a_worker_has_a_memory_cap():
    greedy, modest = outcomes(partial(bytes, 2**36), partial(abs, -1))
    assert "memory" in str(greedy)
    assert modest == 1


def test_the_costliest_job_starts_first():
    started = {}
    with Pool(1) as pool:
        for cost in (1, 5, 3, 4):
            pool.submit(time.monotonic_ns, partial(started.__setitem__, cost), cost)
        pool.drain()
    assert sorted(started, key=started.get) == [5, 4, 3, 1]


def supervised(job, seconds=60):
    return supervise(job, time.monotonic() + seconds)


def test_the_backstop_passes_on_messages_of_any_size():
    assert list(supervised(lambda: [{"a": 1}, "x" * 300_000])) == [{"a": 1}, "x" * 300_000]


def test_the_backstop_keeps_what_came_before_a_crash():
    def job():
        yield "read"
        os.kill(os.getpid(), signal.SIGKILL)

    messages = supervised(job)
    assert next(messages) == "read"
    with pytest.raises(Stopped, match="killed"):
        next(messages)


def test_the_backstop_ends_a_job_that_hangs():
    with pytest.raises(Stopped, match="time ran out"):
        list(supervised(signal.pause, 0.1))


def test_the_backstop_passes_on_bad_input():
    def job():
        raise InputError("no good", "a.proof", 3, 4)

    with pytest.raises(InputError, match=r"a\.proof:3:4: no good"):
        list(supervised(job))
