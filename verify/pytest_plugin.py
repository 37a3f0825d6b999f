"""`pytest --verify` collects proof files and marked LaTeX files as tests, one a step.

pytest loads this module in every project that has the package installed, so the checker is imported only on request.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pytest

from verify.errors import InputError

if TYPE_CHECKING:
    from verify.language.statement import Step
    from verify.notebook import CheckResult

_MARK = re.compile(rb"%+\s*verify(\s+all)?\s*(:|$)", re.IGNORECASE | re.MULTILINE)
_RESULTS = pytest.StashKey["dict[Path, CheckResult | InputError]"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("verify")
    group.addoption("--verify", action="store_true", help="check .proof and marked .tex files, one test a step")
    group.addoption("--verify-strict", action="store_true", help="the same, and fail on known errata too")


def _enabled(config: pytest.Config) -> bool:
    return bool(config.getoption("verify") or config.getoption("verify_strict"))


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> CheckedFile | None:
    if not _enabled(parent.config) or file_path.suffix not in (".proof", ".tex"):
        return None
    if not parent.session.isinitpath(file_path):
        folders = [folder for folder in file_path.parents if folder.is_relative_to(parent.config.rootpath)]
        # A folder of reports holds a copy of every file that was checked.
        if any((folder / "report.json").is_file() and (folder / "certificates").is_dir() for folder in folders):
            return None
        if file_path.suffix == ".tex" and not _is_marked_paper(file_path, folders):
            return None
    return CheckedFile.from_parent(parent, path=file_path)


def _parts(paper: Path) -> set[Path]:
    """The paper and the files that it inputs."""
    from verify.language.latex_reader import files_read

    try:
        return {paper.resolve(), *(Path(part).resolve() for part in files_read(paper))}
    except InputError:
        return {paper.resolve()}


def _is_marked_paper(path: Path, folders: list[Path]) -> bool:
    """A file that another inputs is checked with that one, whose macros it needs."""
    if not any(_MARK.search(part.read_bytes()) for part in _parts(path)):
        return False
    others = [other for folder in folders for other in folder.glob("*.tex") if other != path and other.is_file()]
    return not any(path.resolve() in _parts(other) for other in others)


class CheckedFile(pytest.File):
    def collect(self) -> Iterator[StepTest]:
        from verify.run.sources import read_sources

        try:
            statements = read_sources([self.path]).statements
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for statement in statements:
            if self.path.suffix == ".tex" or Path(statement.file).samefile(self.path):
                for step in statement.steps:
                    yield StepTest.from_parent(self, name=step.id, step=step)


def _batch(path: Path) -> Path:
    """The proof files of one folder are checked in one run, since they may use each other."""
    return path if path.suffix == ".tex" else path.parent


class StepTest(pytest.Item):
    def __init__(self, *, step: Step, **options: Any) -> None:
        super().__init__(**options)
        self.step = step

    def _result(self) -> CheckResult | InputError:
        from verify.api import check

        results, batch = self.config.stash.setdefault(_RESULTS, {}), _batch(self.path)
        if batch not in results:
            selected = {item.path for item in self.session.items if isinstance(item, StepTest)}
            paths = sorted(path for path in selected | {self.path} if _batch(path) == batch)
            try:
                results[batch] = check(*paths, strict=self.config.getoption("verify_strict"))
            except InputError as error:
                results[batch] = error
        return results[batch]

    def runtest(self) -> None:
        if isinstance(result := self._result(), InputError):
            pytest.fail(str(result), pytrace=False)
        step, places = result.steps[self.step.id], (self.step.id, self.step.id.partition(".")[0])
        problems = [problem["message"] for problem in result.data["problems"] if problem["where"] in places]
        if problems or not step.as_expected:
            printed = step.data["printed"]
            stated = printed["formula"]["text"] if printed else step.data["words"]
            lines = [f"{self.step.file}:{self.step.line}: {stated}", step.summary, *problems]
            pytest.fail("\n".join(lines), pytrace=False)
        if step.final == "assumed":
            pytest.skip(f"assumed: {self.step.assumed or self.step.source or self.step.words}")

    def reportinfo(self) -> tuple[Path, int, str]:
        return Path(self.step.file), self.step.line - 1, self.name
