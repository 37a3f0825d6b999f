"""Turns a paper into one statement. What cannot be read becomes one of its errors, and the rest is kept."""

from __future__ import annotations

import os
from pathlib import Path
from typing import NamedTuple

from verify.errors import InputError
from verify.language.claims import definitions_in
from verify.language.latex_reader.displays import Displays
from verify.language.latex_reader.marks import GENERAL, MarksInForce, read_clauses
from verify.language.latex_reader.tex.comments import Mark
from verify.language.latex_reader.tex.document import Document, MarkedDisplay
from verify.language.latex_reader.tex.macros import Macros
from verify.language.proof_file.clauses import Clause, ClauseBlock
from verify.language.statement import Statement, UncheckedMark


class LatexPaper(NamedTuple):
    statement: Statement
    files: tuple[Path, ...]


def read_paper(
    path: str | os.PathLike[str], root: Path | None = None, statement_id: str = "paper", is_copy: bool = False
) -> LatexPaper:
    """With `is_copy`, the root is where a run stored the files that it read."""
    path = Path(path)
    document, setting, displays = Document(path, root, is_copy), MarksInForce(), Displays(path, statement_id)
    errors: list[InputError] = []
    words: list[UncheckedMark] = []
    broken: Mark | None = None
    for found in document:
        if isinstance(found, InputError):
            errors.append(found)
            continue
        try:
            marks = found.marks if isinstance(found, MarkedDisplay) else [found]
            clauses = read_clauses([mark.source for mark in marks], setting.scope.declarations)
            words += [_taken_on_trust(clause) for clause in clauses[None] if clause.keyword in ("read", "ignore")]
            if isinstance(found, Mark):
                setting = _with_general(found, clauses, setting, document.macros)
                continue
            faults = displays.add(found, clauses, setting, document.macros, keep=broken is None)
        except InputError as error:
            faults = [error]
        errors += _behind(broken, found, faults) if broken else faults
        if faults and isinstance(found, Mark):
            broken = broken or found
    steps, unresolved = displays.resolved()
    if not steps and not errors + unresolved:
        advice = "put a comment such as `% verify: x > 0` above each one to check, or use `verify scan`"
        advice += "".join(f"\n{word.file}:{word.line}: {word.text}" for word in document.skipped)
        raise InputError(f"no display is marked, out of {len(document.unmarked)}; {advice}", str(path))
    statement = Statement(
        statement_id,
        "section",
        "",
        path.name,
        str(path),
        notes=tuple(document.notes),
        definitions=definitions_in(claim for step in steps for claim in step.claims),
        steps=steps,
        unmarked=tuple(document.unmarked),
        authors_word=(*words, *document.skipped),
        errors=(*errors, *unresolved),
    )
    return LatexPaper(statement, document.files)


def _taken_on_trust(clause: Clause) -> UncheckedMark:
    text = " ".join((clause.keyword, *clause.rest.text.split()))
    return UncheckedMark(
        "read" if clause.keyword == "read" else "ignore", clause.rest.file or "", clause.rest.line, text
    )


def _behind(broken: Mark, found: Mark | MarkedDisplay, faults: list[InputError]) -> list[InputError]:
    """A lost `% verify all:` may hold a hypothesis or a meaning for any later display, so none of them is checked."""
    mark = f"the `% verify all:` on line {broken.source.line} of {Path(broken.source.file or '').name}"
    if isinstance(found, MarkedDisplay) and not faults:
        return [found.opening.error(f"this display is not checked, since {mark} cannot be read")]
    return [InputError(f"{fault.message} (perhaps since {mark} cannot be read)", *fault.args[1:]) for fault in faults]


def _with_general(
    mark: Mark, clauses: dict[int | None, list[Clause]], setting: MarksInForce, macros: Macros
) -> MarksInForce:
    if len(clauses) > 1 or any(clause.keyword not in GENERAL for clause in clauses[None]):
        raise mark.source.error(f"`% verify all:` takes only declarations and {', '.join(GENERAL[1:])}")
    setting = setting.inside(ClauseBlock(Clause("", mark.source), clauses[None]), macros)
    return setting._replace(scope=setting.scope.file_wide())
