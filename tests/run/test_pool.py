import signal
import sys
import time
from functools import partial

import pytest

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
