from pathlib import Path

import pytest

import verify
from verify.cli import main


@pytest.fixture(scope="session")
def lemma():
    return Path(__file__).with_name("lemma1.proof")


@pytest.fixture(scope="session")
def reports(lemma, tmp_path_factory):
    """A finished run's folder. Copy it before changing it."""
    folder = tmp_path_factory.mktemp("run") / "reports"
    assert main(["check", str(lemma), "--out", str(folder), "--json"]) == 0
    return folder


@pytest.fixture(scope="session")
def released():
    """A folder that version 0.1.0 wrote. Copy it before changing it."""
    return Path(__file__).with_name("written_by_0.1.0")


@pytest.fixture
def check(tmp_path):
    """Checks the body of a proof file, and gives the record with its steps by their local ids."""

    def run(body, **settings):
        path = tmp_path / "lemma2.proof"
        path.write_text(f'lemma 2 "A test"\n{body}\n')
        record = verify.check(path, **{"jobs": 1, **settings}).data
        return record, {step["id"].removeprefix("lemma2."): step for step in record["statements"][-1]["steps"]}

    return run
