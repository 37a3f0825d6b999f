import signal
import time
from functools import partial

import pytest

from verify.errors import InputError
from verify.run import isolation
from verify.run.question import Question
from verify.run.status import Stopped


@pytest.fixture(params=["fork", "spawn"])
def isolated(request, monkeypatch):
    monkeypatch.setattr(isolation, "may_fork", lambda: request.param == "fork")
    return lambda job, seconds=60: isolation.isolated(job, time.monotonic() + seconds)


def test_messages_of_any_size_arrive(isolated):
    assert list(isolated(partial(list, [{"a": 1}, "x" * 300_000]))) == [{"a": 1}, "x" * 300_000]


def test_what_came_before_a_crash_is_kept(isolated):
    messages = isolated(partial(map, eval, ["'read'", f"__import__('signal').raise_signal({signal.SIGKILL:d})"]))
    assert next(messages) == "read"
    with pytest.raises(Stopped, match="killed"):
        next(messages)


def test_a_job_that_hangs_is_ended(isolated):
    with pytest.raises(Stopped, match="time ran out"):
        list(isolated(signal.pause, 0.3))


def test_bad_input_keeps_its_place(isolated):
    with pytest.raises(InputError, match="operator is missing") as caught:
        list(isolated(Question("2x > 0", ["x > 0"], [], None, 1).answers))
    assert caught.value.column == 2


def test_what_a_job_prints_is_no_message(isolated):
    assert list(isolated(partial(map, eval, ["print('noise', flush=True) or 1"]))) == [1]
