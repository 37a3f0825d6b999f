"""The command line. Each command imports what it needs, so that `prove` starts quickly."""

import os
import signal
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from io import TextIOWrapper

from verify.cli.console import complain, remark
from verify.errors import InputError
from verify.run.limits import prepare_interpreter
from verify.run.pool import Pool
from verify.run.status import AS_EXPECTED, BAD_INPUT, FAILED, INTERRUPTED, UNSETTLED, InternalError, Stopped

# What a shell reports for a program that SIGPIPE ended.
_PIPE_CLOSED = 141


def main(argv: Sequence[str] | None = None) -> int:
    # Being told to stop unwinds like Ctrl-C, so that workers end and nothing is left half written.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        try:
            return _run(list(sys.argv[1:] if argv is None else argv))
        finally:
            print(end="", flush=True)
    except OSError as error:
        if not isinstance(error, BrokenPipeError):
            with suppress(OSError):
                remark(f"could not finish: {error}", sys.stderr)
        # Python flushes both streams once more as it exits.
        for stream in (1, 2):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream)
        return _PIPE_CLOSED if isinstance(error, BrokenPipeError) else BAD_INPUT
    finally:
        signal.signal(signal.SIGTERM, previous)


def _run(words: list[str]) -> int:
    started, as_json = time.monotonic(), "--json" in words
    prepare_interpreter()
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        if words == ["--version"]:
            from verify.run.provenance import own_version

            print(f"verify {own_version()}")
            return AS_EXPECTED
        with Pool(1) as worker:
            if words[:1] == ["prove"]:
                worker.warm_up("verify.run.answer")  # loading it is most of the time of a small proof
            from verify.cli.arguments import parse_arguments

            options = parse_arguments(words)
            options.started, options.worker = started, worker
            module, function = options.handler.split(".")
            status: int = getattr(import_module(f"verify.cli.{module}"), function)(options)
            return status
    except InputError as error:
        complain(str(error), as_json)
        return BAD_INPUT
    except InternalError as error:
        complain(f"internal error: {error}", as_json)
        return FAILED
    except Stopped as reason:
        complain(f"no value was reached: {reason}. Ask for less, or raise --timeout", as_json)
        return UNSETTLED
    except KeyboardInterrupt:
        complain("interrupted", as_json)
        return INTERRUPTED
