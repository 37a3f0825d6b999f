"""Limits on a process that does the work. They are backstops: the search itself counts work, not seconds."""

import atexit
import gc
import os
import sys
from contextlib import suppress

MEMORY_BYTES = 2 * 2**30
# A long sum is a deep tree, and trees are walked by recursion.
RECURSION = 10_000
# A worker whose caches hold more objects than this is replaced, so that memory does not grow with the length of a run.
_MOST_OBJECTS = 1_500_000


def prepare_interpreter() -> None:
    """For a process of our own, never for a caller's."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), RECURSION))
    sys.set_int_max_str_digits(0)
    # The search makes many small objects and few cycles.
    gc.set_threshold(200_000, 20, 100)
    # At exit the system takes the memory back faster than a last collection would.
    atexit.register(gc.freeze)
    # The work is shared out among processes; BLAS threads would only compete with them, and eat into the memory cap.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def confine_worker() -> None:
    """Cap this process's memory, and keep whatever a library prints out of the command's standard output."""
    prepare_interpreter()
    # Garbage goes with the worker that is replaced. Only a single job that makes very much of it needs a collection.
    gc.set_threshold(_MOST_OBJECTS)
    with suppress(OSError):
        os.dup2(2, 1)
    if sys.platform == "linux":
        import resource

        with open("/proc/self/statm") as sizes:
            inherited = int(sizes.read().split()[0]) * resource.getpagesize()
        soft, hard = resource.getrlimit(resource.RLIMIT_AS)
        # A worker forked from a large host, such as a notebook, keeps room to work in.
        cap = max(MEMORY_BYTES, inherited + MEMORY_BYTES // 2)
        resource.setrlimit(resource.RLIMIT_AS, (cap if soft == resource.RLIM_INFINITY else min(soft, cap), hard))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


def is_bloated(objects_at_start: int) -> bool:
    return sys.getallocatedblocks() > objects_at_start + _MOST_OBJECTS


def describe_error(error: BaseException) -> str:
    if isinstance(error, MemoryError):
        return f"it needed more than {MEMORY_BYTES // 2**30} GB of memory"
    if isinstance(error, RecursionError):
        return "an expression grew too deep"
    return f"an internal error stopped it ({type(error).__name__}: {str(error)[:200]})"
