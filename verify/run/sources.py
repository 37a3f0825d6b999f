"""The files of a run, and the statements in them."""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from itertools import chain, count
from pathlib import Path
from typing import TypeVar

from verify.errors import InputError
from verify.language.names import identifier
from verify.language.proof_file import read_proof_files
from verify.language.statement import Statement, Step
from verify.paper.source import paper_files

T = TypeVar("T")


@dataclass(frozen=True)
class Sources:
    """`copies` holds every file that was read, by its path from `root`. `named` are those that were asked for.

    With `reaches_up`, a paper reads files above its own folder.
    """

    statements: tuple[Statement, ...]
    root: Path
    copies: Mapping[str, bytes]
    named: tuple[str, ...]
    is_paper: bool
    reaches_up: bool = False

    @property
    def steps(self) -> dict[str, Step]:
        return {step.id: step for statement in self.statements for step in statement.steps}

    def statement(self, name: str) -> Statement:
        return _look_up(name, {statement.id: statement for statement in self.statements}, "statement")

    def step(self, name: str) -> Step:
        return _look_up(name, self.steps, "step")

    def relative(self, file: str) -> str:
        return _relative(file, self.root)


def read_sources(files: Iterable[str | Path] = (), root: str | Path | None = None) -> Sources:
    """Read the files, or with none the paper's. A TeX file may input nothing outside `root`."""
    paths = list({os.path.abspath(file): Path(file) for file in files}.values())
    return read_files(paths or paper_files(), not paths, Path(root) if root else None)


def read_files(paths: Sequence[Path], is_paper: bool, root: Path | None = None, is_copy: bool = False) -> Sources:
    papers = [path for path in paths if path.suffix.lower() == ".tex"]
    statements = list(read_proof_files([path for path in paths if path not in papers]))
    opened = [*paths, *(Path(statement.file) for statement in statements)]
    above: list[Path] = []
    for path, statement_id in _paper_ids(papers, statements).items():
        from verify.language.latex_reader import read_paper

        paper = read_paper(path, root, statement_id, is_copy)
        statements.append(paper.statement)
        opened += paper.files
        # The copy must hold each folder that a path such as `../paper/a` passes through.
        turns = [up for file in paper.files for up in file.parents if up.name == ".." and path.parent in up.parents]
        above += [up / path.name for up in turns if not up.resolve().is_relative_to(path.parent.resolve())]
        above += [file for file in paper.files if _relative(file, path.parent).startswith("../")]
    _check_ids(statements)
    if is_paper:
        statements.sort(key=_place_in_paper)
    folder = _common_folder([*opened, *above])
    try:
        copies = {_relative(path, folder): path.resolve().read_bytes() for path in opened}
    except OSError as error:
        raise InputError(f"cannot read the file: {error.strerror}", error.filename) from None
    named = tuple(_relative(path, folder) for path in paths)
    return Sources(tuple(statements), folder, copies, named, is_paper, bool(above))


def _paper_ids(papers: Sequence[Path], others: Iterable[Statement]) -> dict[Path, str]:
    """A paper is named after its file. Where that is not enough, its folder and then a number are added."""
    taken = {"index", *(statement.id.lower() for statement in others)}
    stems = {path: identifier(path.stem) or "paper" for path in papers}
    counts = Counter(stem.lower() for stem in stems.values())
    ids = {}
    for path, stem in sorted(stems.items(), key=lambda item: os.path.abspath(item[0])):
        if counts[stem.lower()] > 1:
            stem = identifier(f"{_relative(path.parent, _common_folder(papers))} {stem}")
        stem += "_tex" * (stem.lower() in taken and counts[stem.lower()] <= 1)
        ids[path] = next(name for name in chain([stem], (f"{stem}_{n}" for n in count(2))) if name.lower() not in taken)
        taken.add(ids[path].lower())
    return {path: ids[path] for path in papers}


def _common_folder(files: Iterable[Path]) -> Path:
    return Path(os.path.commonpath([os.path.dirname(os.path.abspath(path)) for path in files]))


def _relative(file: str | Path, root: Path) -> str:
    return Path(os.path.relpath(file, root)).as_posix()


def _place_in_paper(statement: Statement) -> tuple[int, int, str]:
    numbered = statement.number.isdigit() and statement.id == statement.kind + statement.number
    return (0, int(statement.number), "") if numbered and not statement.ours else (1 + statement.ours, 0, statement.id)


def _check_ids(statements: Sequence[Statement]) -> None:
    """An id names a page, also on a file system that ignores case."""
    counts = Counter(statement.id.lower() for statement in statements)
    for statement in statements:
        if counts[statement.id.lower()] > 1:
            raise InputError(f"two statements have the id `{statement.id}`", statement.file)
        if statement.id.lower() == "index" or not re.fullmatch(r"\w[\w.-]*", statement.id):
            raise InputError(f"`{statement.id}` cannot name a statement's page; choose another name", statement.file)


def _loosely(name: str) -> str:
    """`Lemma B.2` finds `lemmaB_2`."""
    return name.lower().replace(" ", "").replace(".", "_")


def _look_up(name: str, table: Mapping[str, T], what: str) -> T:
    if name in table:
        return table[name]
    if len(alike := [each for each in table if _loosely(each) == _loosely(name)]) == 1:
        return table[alike[0]]
    near = [each for each in table if each.startswith(f"{name}.")] or get_close_matches(name, table, 5, 0.3)
    raise InputError(f"there is no {what} `{name}`" + (f"; the nearest are {', '.join(near)}" if near else ""))
