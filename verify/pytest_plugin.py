"""`pytest --verify` collects proof files and marked LaTeX files as tests, one a step."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import pytest

from verify.api import check
from verify.errors import InputError
from verify.language.latex_reader.tex.document import Document
from verify.language.statement import Step
from verify.notebook import CheckResult
from verify.run.folder import written_files
from verify.run.sources import read_sources


class _Survey(NamedTuple):
    """A fault counts as a mark, since it may hide one."""

    is_marked: bool
    files: frozenset[Path]


def _survey(paper: Path) -> _Survey:
    try:
        document = Document(paper)
        found = list(document)
    except InputError:
        return _Survey(True, frozenset())
    return _Survey(bool(found or document.skipped), frozenset(file.resolve() for file in document.files))


def _is_tex(path: Path) -> bool:
    return path.suffix.lower() == ".tex"


class Collection:
    """The hook, and what the tests of one session share."""

    def __init__(self, strict: bool) -> None:
        self.strict = strict
        self.results: dict[Path, CheckResult | InputError] = {}
        self._survey, self._written = cache(_survey), cache(written_files)

    def pytest_collect_file(self, file_path: Path, parent: pytest.Collector) -> CheckedFile | None:
        if file_path.suffix.lower() not in (".proof", ".tex"):
            return None
        folders = [folder for folder in file_path.parents if folder.is_relative_to(parent.config.rootpath)]
        main = self._main(file_path, folders) if _is_tex(file_path) else file_path
        if not parent.session.isinitpath(file_path):
            # A folder of reports holds a copy of every file that was checked.
            if any(file_path.relative_to(folder).as_posix() in self._written(folder) for folder in folders):
                return None
            if _is_tex(main) and not self._survey(main).is_marked:
                return None
            if main != file_path and any(map(parent.session.isinitpath, (main, *main.parents))):
                return None
        return CheckedFile.from_parent(parent, path=file_path, main=main, collection=self)

    def _main(self, path: Path, folders: list[Path]) -> Path:
        """A file that another inputs is checked with that one, whose macros it needs."""
        papers = [each for folder in folders for each in sorted(folder.iterdir()) if _is_tex(each) and each.is_file()]
        readers = [paper for paper in papers if path.resolve() in self._survey(paper).files]
        return max(readers, key=lambda paper: len(self._survey(paper).files), default=path)


class CheckedFile(pytest.File):
    def __init__(self, *, main: Path, collection: Collection, **options: Any) -> None:
        super().__init__(**options)
        self.main, self.collection = main, collection

    def collect(self) -> Iterator[pytest.Item]:
        try:
            statements = read_sources([self.main]).statements
        except InputError as error:
            raise self.CollectError(str(error)) from None
        for statement in statements:
            if not Path(statement.file).samefile(self.main):
                continue
            for number, fault in enumerate(statement.errors, 1):
                yield Remark.from_parent(self, name=f"unread{number}", text=str(fault), fails=True)
            for number, word in enumerate((each for each in statement.authors_word if each.kind == "skipped"), 1):
                text = f"{word.file}:{word.line}: {word.text}"
                yield Remark.from_parent(self, name=f"skipped{number}", text=text, fails=False)
            for step in statement.steps:
                if self.path == self.main or Path(step.file).samefile(self.path):
                    yield StepTest.from_parent(self, name=step.id, step=step, file=self)


class Remark(pytest.Item):
    """What gave no step: a display that could not be read, or a mark that was skipped."""

    def __init__(self, *, text: str, fails: bool, **options: Any) -> None:
        super().__init__(**options)
        self.text, self.fails = text, fails

    def runtest(self) -> None:
        if self.fails:
            pytest.fail(self.text, pytrace=False)
        pytest.skip(self.text)

    def reportinfo(self) -> tuple[Path, int, str]:
        return self.path, 0, self.name


class StepTest(pytest.Item):
    def __init__(self, *, step: Step, file: CheckedFile, **options: Any) -> None:
        super().__init__(**options)
        self.step, self.main, self.collection = step, file.main, file.collection
        # The proof files of one folder are checked in one run, since they may use each other.
        self.batch = self.main if _is_tex(self.main) else self.main.parent

    def _result(self) -> CheckResult | InputError:
        results = self.collection.results
        if self.batch not in results:
            tests = [item for item in self.session.items if isinstance(item, StepTest) and item.batch == self.batch]
            try:
                paths = sorted({test.main for test in (self, *tests)})
                results[self.batch] = check(*paths, strict=self.collection.strict)
            except InputError as error:
                results[self.batch] = error
        return results[self.batch]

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
