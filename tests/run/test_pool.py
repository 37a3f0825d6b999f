import os
import signal
import subprocess
import sys
import time
from functools import partial

import pytest

from verify.errors import InputError
from verify.run import worker
from verify.run.pool import Pool
from verify.run.query import Query
from verify.run.status import Stopped

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="memory is capped only on Linux")


@pytest.fixture(params=["fork", "spawn"])
def pool(request, monkeypatch):
    monkeypatch.setattr(worker, "may_fork", lambda: request.param == "fork")
    with Pool(1, 60) as pool:
        yield pool


def outcomes(*jobs, **limits):
    found = {}
    with Pool(1, **limits) as pool:
        for index, job in enumerate(jobs):
            pool.submit(job, partial(found.__setitem__, index))
        pool.drain()
    return [found[index] for index in range(len(jobs))]


def test_jobs_and_results_of_any_size_arrive(pool):
    assert pool.call(partial(list, [{"a": 1}, "x" * 300_000])) == [{"a": 1}, "x" * 300_000]


@pytest.mark.parametrize(("module", "is_loaded"), [("verify.is_missing", False), ("colorsys", True)])
def test_a_worker_can_start_on_its_imports(pool, module, is_loaded):
    pool.warm_up(module)
    assert pool.call(partial(eval, f"{module!r} in __import__('sys').modules")) == is_loaded


def test_a_crash_costs_only_its_own_job(pool):
    with pytest.raises(Stopped, match="killed"):
        pool.call(partial(signal.raise_signal, signal.SIGKILL))
    assert pool.call(partial(abs, -1)) == 1


def test_bad_input_keeps_its_place(pool):
    with pytest.raises(InputError, match="operator is missing") as caught:
        Query("2x > 0", ["x > 0"], [], None, 1).ask(pool, "timeout")
    assert caught.value.column == 2


def test_what_a_job_prints_is_no_result(pool):
    assert pool.call(partial(print, "noise", flush=True)) is None


def test_a_worker_leaves_ctrl_c_to_its_parent(pool):
    assert pool.call(partial(signal.raise_signal, signal.SIGINT)) is None


def test_a_job_that_overruns_costs_only_itself():
    late, prompt = outcomes(signal.pause, partial(abs, -1), seconds=1)
    assert "ran past" in str(late)
    assert prompt == 1


def test_no_job_runs_past_the_deadline():
    assert str(*outcomes(signal.pause, deadline=time.monotonic() + 0.3)) == "time ran out"


@linux_only
def test_a_worker_has_a_memory_cap():
    greedy, modest = outcomes(partial(bytes, 2**36), partial(abs, -1))
    assert "memory" in str(greedy)
    assert modest == 1


def test_a_worker_is_kept_until_its_caches_are_large(monkeypatch):
    assert len(set(outcomes(os.getpid, os.getpid))) == 1
    monkeypatch.setattr(worker, "is_bloated", lambda _: True)
    assert len(set(outcomes(os.getpid, os.getpid))) == 2


def test_workers_end_with_a_parent_that_is_killed():
    script = """
import os, signal
from verify.run.pool import Pool
pool = Pool(2)
pool.submit(signal.pause, print)
pool.submit(os.getpid, lambda _: signal.raise_signal(signal.SIGKILL))
pool.drain()
"""
    # The pipe of standard error closes only once every worker has ended.
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, timeout=60).returncode == -signal.SIGKILL


@linux_only
@pytest.mark.parametrize("setting", ["ulimit -s 3000000 2>&-", "exec >&-", "exec >&- 2>&-", "exec <&- >&- 2>&-"])
def test_a_worker_starts_with_a_large_stack_or_with_closed_streams(setting):
    script = "import os; from verify.run.pool import Pool; assert Pool(1).call(os.getpid)"
    assert subprocess.run(["sh", "-c", f'{setting}; "$@"', "sh", sys.executable, "-c", script]).returncode == 0


@linux_only
def test_a_host_may_ignore_its_children():
    script = "import signal, verify; signal.signal(signal.SIGCHLD, signal.SIG_IGN); print(verify.prove('1<2').verdict)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "proved\n"


def test_a_pipe_that_cannot_be_read_ends_the_job(monkeypatch):
    def unreadable(_):
        raise OSError

    monkeypatch.setattr(worker, "may_fork", lambda: False)
    monkeypatch.setattr(worker.pickle, "load", unreadable)
    assert "killed" in str(*outcomes(os.getpid, seconds=1))


def test_the_costliest_job_starts_first():
    started = {}
    with Pool(1) as pool:
        for cost in (1, 5, 3, 4):
            pool.submit(time.monotonic_ns, partial(started.__setitem__, cost), cost)
        pool.drain()
    assert sorted(started, key=started.get) == [5, 4, 3, 1]
