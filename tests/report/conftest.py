import copy
import json
from pathlib import Path

import pytest

from verify import check
from verify.report.files import render_files
from verify.run.store import Store


@pytest.fixture(scope="session")
def sample_record():
    return check(Path(__file__).with_name("sample.proof"), jobs=1).data


@pytest.fixture
def record(sample_record):
    """A copy that a test may change."""
    return copy.deepcopy(sample_record)


@pytest.fixture(scope="session")
def files(sample_record):
    rendered = render_files(json.dumps(sample_record).encode(), Store(None))
    return {name: content.decode() for name, content in rendered.items()}


@pytest.fixture
def folder(files, tmp_path):
    for name, text in files.items():
        (tmp_path / name).write_text(text, encoding="utf-8")
    return tmp_path


@pytest.fixture
def steps(record):
    return {step["id"].partition(".")[2]: step for step in record["statements"][0]["steps"]}
