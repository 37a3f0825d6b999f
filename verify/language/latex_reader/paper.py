"""Turns a paper into one statement, with a step for each relation in a marked display."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from verify.errors import InputError
from verify.language.clauses import Block, Clause
from verify.language.latex_reader.cleaning import Cleaned, clean
from verify.language.latex_reader.grouping import build_atoms
from verify.language.latex_reader.marks import GENERAL, OF_ONE_RELATION, Setting, read_clauses
from verify.language.latex_reader.rows import Link, read_links
from verify.language.latex_reader.tex.document import Display, Document, Mark
from verify.language.latex_reader.tex.macros import Macros
from verify.language.names import clean_name, identifier
from verify.language.proof_file import definitions_shown
from verify.language.references import resolve
from verify.language.scope import Scope
from verify.language.statement import Statement, Step
from verify.language.steps import Draft, finish

_ONE_NUMBER = ("", "equation", "multline", "displaymath", "dmath")


class Paper(NamedTuple):
    statement: Statement
    files: tuple[Path, ...]


def files_read(path: str | os.PathLike[str], root: Path | None = None) -> tuple[Path, ...]:
    """The paper and each file that it inputs."""
    document = Document(Path(path), root)
    for _ in document:
        pass
    return document.files


def read_paper(path: str | os.PathLike[str], root: Path | None = None, statement_id: str = "paper") -> Paper:
    path = Path(path)
    document, setting = Document(path, root), Setting()
    steps = _Steps(path, statement_id)
    for found in document:
        if isinstance(found, InputError):
            raise found
        if isinstance(found, Mark):
            setting = _with_general(found, setting, document.macros)
        else:
            steps.add(found, setting, document.macros)
    if not steps.drafts:
        advice = "put a comment such as `% verify: x > 0` above each one to check"
        raise InputError(f"no display is marked, out of {document.unmarked}; {advice}", str(path))
    resolved = tuple(resolve(draft, {steps.statement: steps.named}) for draft in steps.drafts)
    statement = Statement(
        steps.statement,
        "section",
        "",
        path.name,
        str(path),
        notes=tuple(document.notes),
        definitions=definitions_shown(resolved, ()),
        steps=resolved,
        unchecked_displays=document.unmarked,
        authors_word=tuple(document.skipped),
    )
    return Paper(statement, document.files)


def _with_general(mark: Mark, setting: Setting, macros: Macros) -> Setting:
    clauses = read_clauses([mark.source], setting.scope.declarations)
    if len(clauses) > 1 or any(clause.keyword not in GENERAL for clause in clauses[None]):
        raise mark.source.error(f"`% verify all:` takes only declarations and {', '.join(GENERAL[1:])}")
    setting = setting.inside(Block(Clause("", mark.source), clauses[None]), macros)
    scope = setting.scope
    return setting._replace(scope=scope._replace(general=(*scope.general, *scope.hypotheses), hypotheses=()))


def _with_ids(clause: Clause) -> Clause:
    """`by eq:first` names the step `eq_first`."""
    if clause.keyword not in ("by", "rests"):
        return clause
    names, *values = re.split(r"(?=\swith\s)", clause.rest.text, maxsplit=1)
    text = re.sub(r"[^\s,]+", lambda found: identifier(found[0]), names) + "".join(values)
    return clause._replace(rest=clause.rest._replace(text=text))


class _Steps:
    """`named` gives the steps behind each name that a hint may use: a step's own, or a label's."""

    def __init__(self, path: Path, statement: str):
        self.path, self.statement = path, statement
        self.drafts: list[Draft] = []
        self.named: dict[str, list[Step]] = {}
        self._taken: dict[str, int] = {}

    def add(self, display: Display, setting: Setting, macros: Macros) -> None:
        clauses = read_clauses([mark.source for mark in display.marks], setting.scope.declarations)
        head = Clause("", display.marks[0].source)
        shared = Block(head, list(map(_with_ids, clauses.pop(None))))
        setting = setting.inside(shared, macros)
        cleaned = clean(display.tokens)
        links = _links(display, cleaned, setting, next(iter(shared.all("large")), None))
        if stray := [found for number, found in clauses.items() if number not in range(1, len(links) + 1)]:
            raise stray[0][0].error(f"this display has {len(links)} relations, counted from 1")
        if (single := shared.all(*OF_ONE_RELATION)) and len(links) > 1:
            raise single[0].error(f"say which relation this is for, as in `% verify: [2] {single[0].keyword} ...`")
        for number, (link, (name, group, place)) in enumerate(zip(links, self._names(display, cleaned, links)), 1):
            own = Block(head, list(map(_with_ids, clauses.get(number, []))))
            if late := own.all("let", "read", "ignore", "log"):
                raise late[0].error(f"`{late[0].keyword}` holds for a whole display, so it takes no number")
            scope = _in_case(link, setting.inside(own, macros).scope)
            block, chain = (Block(head, shared.clauses + own.clauses), None) if len(links) == 1 else (own, shared)
            step = Step(f"{self.statement}.{name}", "claim", place, link.sign.file or "", link.sign.line, None)
            # A note on the whole display goes with its first relation.
            shared.links[:] = shared.links or [own]
            repair = block.one("repair")
            draft = Draft(replace(step, chain=group), scope, block, chain)
            draft = finish(draft, (link.relation,), scope.relations(repair.rest) if repair else None)
            notes = (*draft.step.notes, *link.notes, *(cleaned.remarks if number == 1 else ()))
            draft = draft._replace(step=replace(draft.step, notes=tuple(dict.fromkeys(notes))))
            self.drafts.append(draft)
            for key in filter(None, (name, group)):
                self.named.setdefault(key, []).append(draft.step)

    def _names(self, display: Display, cleaned: Cleaned, links: list[Link]) -> Iterator[tuple[str, str | None, str]]:
        """For each relation: its name, the name that it shares with others if any, and its place in words."""
        labels = [_label(display, cleaned, link.sign.row) for link in links]
        stems = [(label, identifier(label) or self._by_line(link)) for label, link in zip(labels, links)]
        counts, seen = Counter(stems), Counter[tuple[str, str]]()
        unique = {stem: self._reserve(stem[1]) for stem in counts}
        for link, label, stem in zip(links, labels, stems):
            seen[stem] += 1
            place = f"{self._file(link)}, line {link.sign.line}"
            if counts[stem] == 1:
                yield unique[stem], None, f"{label}, {place}" if label else place
            else:
                name = self._reserve(f"{unique[stem]}_{seen[stem]}")
                yield name, unique[stem], f"{label}, {place}, relation {seen[stem]}".removeprefix(", ")

    def _file(self, link: Link) -> str:
        return Path(os.path.relpath(link.sign.file or "", self.path.parent)).as_posix()

    def _by_line(self, link: Link) -> str:
        file = "" if link.sign.file == str(self.path) else self._file(link).removesuffix(".tex")
        return identifier(f"{file} line{link.sign.line}")

    def _reserve(self, wanted: str) -> str:
        """Names may become file names, so they must differ in more than case."""
        name = wanted
        while name.lower() in self._taken:
            self._taken[wanted.lower()] += 1
            name = f"{wanted}_again{self._taken[wanted.lower()]}"
        self._taken[name.lower()] = 0
        return name


def _links(display: Display, cleaned: Cleaned, setting: Setting, large: Clause | None) -> list[Link]:
    scope = setting.scope
    bounds = [bound for declaration in scope.declarations.values() for bound in declaration.bounds]
    stated = (*bounds, *scope.general, *scope.hypotheses)
    atoms = build_atoms(cleaned.tokens, cleaned.remarks)
    context = setting.context()._replace(large=large and clean_name(large.rest.text.strip()))
    links = read_links(atoms, context, display.environment == "multline", setting.ignored, stated)
    if not links:
        raise display.opening.error("this marked display holds no relation")
    return links


def _label(display: Display, cleaned: Cleaned, row: int) -> str:
    """A row that has no number of its own shares the next one's."""
    if display.environment in _ONE_NUMBER:
        return next(iter(cleaned.labels.values()), "")
    while row not in cleaned.labels and row in cleaned.unnumbered:
        row += 1
    return cleaned.labels.get(row, "")


def _in_case(link: Link, scope: Scope) -> Scope:
    """The scope of one case: its condition is a hypothesis, and its parity narrows the variable's kind."""
    declarations = scope.declarations
    for name, kind in link.condition.kinds:
        declared = declarations[name]
        if declared.kind not in (kind, "integer") or kind == "real":
            raise link.sign.error(f"a case has `{name}` {kind}, but the mark has it {declared.kind}")
        declarations = {**declarations, name: declared._replace(kind=kind)}
    return scope._replace(declarations=declarations, hypotheses=(*scope.hypotheses, *link.condition.relations))
