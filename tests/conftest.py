import json
from typing import NamedTuple

import pytest

from verify.cli import main


class Ran(NamedTuple):
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    """The tests leave the user's cache alone."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture
def cli(capfd):
    """Runs a command line in this process."""

    def run(*words):
        capfd.readouterr()
        return Ran(main([str(word) for word in words]), *capfd.readouterr())

    return run
