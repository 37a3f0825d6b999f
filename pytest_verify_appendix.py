"""The options `--verify` and `--verify-strict` for pytest.

pytest loads this module in every project that has the package installed. So it works with any pytest, and imports
nothing of `verify` unasked: the project may have a module of that name.
"""

from __future__ import annotations

from collections.abc import Iterator

import pytest

_OPTIONS = {
    "--verify": ("lenient", "check .proof and marked .tex files, one test a step"),
    "--verify-strict": ("strict", "the same, and fail on known errata too"),
}


@pytest.hookimpl(hookwrapper=True)
def pytest_load_initial_conftests(parser: pytest.Parser) -> Iterator[None]:
    """After the project's conftest.py, which keeps an option of the same name if it has one."""
    yield
    for name, (mode, summary) in _OPTIONS.items():
        if name in parser.parse_known_and_unknown_args([name, "0"])[1]:
            parser.getgroup("verify").addoption(name, action="append_const", const=mode, dest=__name__, help=summary)


def pytest_configure(config: pytest.Config) -> None:
    if modes := config.getoption(__name__, None):
        if int(pytest.__version__.partition(".")[0]) < 7:
            raise pytest.UsageError("--verify needs pytest 7 or later")
        from verify.pytest_plugin import Collection

        config.pluginmanager.register(Collection(strict="strict" in modes))
