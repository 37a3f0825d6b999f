"""The command line. Each command imports what it needs, so that `prove` starts quickly."""

from __future__ import annotations

import os
import signal
import sys
import time
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from verify.cli.arguments import parse_arguments
from verify.cli.console import complain
from verify.errors import InputError
from verify.run.limits import widen_interpreter
from verify.run.status import AS_EXPECTED, BAD_INPUT, FAILED, INTERRUPTED, InternalError


def main(argv: Sequence[str] | None = None) -> int:
    started = time.monotonic()
    words = list(sys.argv[1:] if argv is None else argv)
    as_json = "--json" in words
    widen_interpreter()
    # The work is shared out among processes; BLAS threads would only compete with them, and eat into the memory cap.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    # Being told to stop unwinds like Ctrl-C, so that workers end and nothing is left half written.
    previous = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        if words == ["--version"]:
            from verify.run.provenance import own_version

            print(f"verify {own_version()}")
            return AS_EXPECTED
        options = parse_arguments(words)
        options.started = started
        status: int = getattr(import_module(f"verify.cli.{options.module}"), f"run_{options.command}")(options)
        sys.stdout.flush()
        return status
    except InputError as error:
        complain(str(error), as_json)
        return BAD_INPUT
    except InternalError as error:
        complain(f"internal error: {error}", as_json)
        return FAILED
    except KeyboardInterrupt:
        complain("interrupted", as_json)
        return INTERRUPTED
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    finally:
        signal.signal(signal.SIGTERM, previous)
