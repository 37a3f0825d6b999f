"""The API and the command line in the places where authors run them. Each test has an interpreter of its own."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import verify

# Every interpreter that starts, the workers too, is made like one on macOS or Windows.
SPAWN = "import multiprocessing, os\nmultiprocessing.set_start_method('spawn', force=True)\ndel os.fork\n"
SLOW = "verify.theta('10^100', 10**6, timeout=0.5)"


@pytest.fixture
def python(tmp_path):
    (tmp_path / "a.proof").write_text('lemma 1 "A"\nfor x >= 0\nclaim a: x + 1 > 0\n')
    (tmp_path / "site").mkdir()
    paths = [tmp_path / "site", Path(verify.__file__).parent.parent]

    def run(*words, script=None, spawn=False, **streams):
        (tmp_path / "site/sitecustomize.py").write_text(SPAWN * spawn)
        (tmp_path / "script.py").write_text(f"import verify\n{script}\n")
        environment = {**os.environ, "PYTHONPATH": os.pathsep.join(map(str, paths)), "PYTHONUNBUFFERED": ""}
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **streams}
        command = [sys.executable, *(words or ["script.py"])]
        return subprocess.run(command, cwd=tmp_path, env=environment, text=True, timeout=300, **streams)

    return run


def test_under_spawn_a_script_needs_no_guard_and_timeouts_hold(python):
    script = f"""
print('started', verify.check('a.proof', jobs=1).steps['lemma1.a'].verdict, verify.prove('x > 0', 'x > 1').verdict)
try:
    {SLOW}
except RuntimeError as error:
    print(error)
"""
    done = python(script=script, spawn=True)
    assert (done.stdout, done.stderr) == ("started proved proved\nno value was reached: time ran out\n", "")


def test_under_spawn_the_commands_keep_their_timeouts(python):
    done = python("-m", "verify", "theta", "10^100", "--digits", "1000000", "--timeout", "0.5", spawn=True)
    assert (done.returncode, "time ran out" in done.stderr) == (3, True)
    script = """
import signal
from verify.run.pool import Pool
if __name__ == '__main__':
    with Pool(1, 0.5) as pool:
        pool.submit(signal.pause, print)
        pool.drain()
"""
    assert python(script=script, spawn=True).stdout == "it ran past 0.5 s\n"


def test_the_callers_limits_neither_change_nor_matter(python):
    script = """
import gc, os, sys
sys.setrecursionlimit(300)
def state():
    return sys.getrecursionlimit(), sys.get_int_max_str_digits(), gc.get_threshold(), dict(os.environ)
before = state()
print(verify.check('a.proof', jobs=1).exit_status, verify.theta(10**5000, 3).value)
print(verify.prove('1' + '0' * 5000 + ' > 1').verdict, verify.prove(' + '.join(['x'] * 150) + ' > 0', 'x > 0').verdict)
print(state() == before)
"""
    assert python(script=script).stdout.split() == ["0", "152", "proved", "proved", "True"]


@pytest.mark.parametrize("pool", ["Pool", "ThreadPool"])
def test_inside_a_pool(python, pool):
    script = f"""
from multiprocessing.pool import {pool}
def both(_):
    return verify.check('a.proof', jobs=1).exit_status, verify.prove('x > 0', 'x > 1').verdict
if __name__ == '__main__':
    with {pool}(2) as pool:
        print(pool.map(both, range(2)))
"""
    assert python(script=script).stdout == "[(0, 'proved'), (0, 'proved')]\n"


def test_with_many_files_open(python):
    script = """
import resource
resource.setrlimit(resource.RLIMIT_NOFILE, (2000, resource.getrlimit(resource.RLIMIT_NOFILE)[1]))
held = [open('a.proof') for _ in range(1100)]
print(verify.check('a.proof', jobs=1).steps['lemma1.a'].verdict, verify.prove('x > 0', 'x > 1').verdict)
"""
    assert python(script=script).stdout == "proved proved\n"


COMMANDS = [["check", "a.proof", "--jobs", "1"], ["prove", "1 < 2"], ["prove", "2x", "--json"], ["--help"]]


@pytest.mark.parametrize("words", COMMANDS)
def test_a_closed_pipe(python, words):
    reading, writing = os.pipe()
    os.close(reading)
    with open(writing) as closed:
        done = python("-m", "verify", *words, stdout=closed)
    assert (done.returncode, "Error" in done.stderr) == (141, False)


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs a device that is always full")
@pytest.mark.parametrize("words", COMMANDS[:3])
def test_a_full_disk(python, words):
    with open("/dev/full", "w") as full:
        done = python("-m", "verify", *words, stdout=full)
        assert (done.returncode, "Traceback" in done.stderr, "No space left" in done.stderr) == (2, False, True)
        assert python("-m", "verify", *words, stdout=full, stderr=full).returncode == 2
