"""Makes a step of each relation in a marked display, names it, and finds the steps that it refers to."""

from __future__ import annotations

import os
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from verify.errors import InputError
from verify.kernel.term.claim import Relation
from verify.language.claims import SOME_CONSTANT
from verify.language.declarations import declared_names
from verify.language.latex_reader.formula.remarks import Stated
from verify.language.latex_reader.formula.rows import DisplayLink, read_links
from verify.language.latex_reader.layout.cleaning import Cleaned, clean
from verify.language.latex_reader.layout.grouping import build_atoms
from verify.language.latex_reader.marks import OF_ONE_RELATION, MarksInForce
from verify.language.latex_reader.tex.document import MarkedDisplay
from verify.language.latex_reader.tex.macros import Macros
from verify.language.latex_reader.tex.tokens import spell
from verify.language.names import clean_name, identifier
from verify.language.proof_file.clauses import HINTS, Clause, ClauseBlock
from verify.language.proof_file.references import resolve
from verify.language.proof_file.scope import BlockScope
from verify.language.proof_file.steps import StepDraft, finish
from verify.language.statement import Step

_ONE_NUMBER = ("", "equation", "multline", "displaymath", "dmath")


def _with_ids(clause: Clause) -> Clause:
    """`by eq:first` names the step `eq_first`."""
    if clause.keyword not in ("by", "rests"):
        return clause
    names, *values = re.split(r"(?=\swith\s)", clause.rest.text, maxsplit=1)
    text = re.sub(r"[^\s,]+", lambda found: identifier(found[0]), names) + "".join(values)
    return clause._replace(rest=clause.rest._replace(text=text))


class Displays:
    """The steps of the displays so far."""

    def __init__(self, path: Path, statement: str):
        self.path, self.statement = path, statement
        self._drafts: list[StepDraft] = []
        self._incomplete: set[str | None] = set()
        self._taken: dict[str, int] = {}

    def add(
        self,
        display: MarkedDisplay,
        clauses: dict[int | None, list[Clause]],
        setting: MarksInForce,
        macros: Macros,
        keep: bool,
    ) -> list[InputError]:
        """Returns the faults. One costs the whole display, unless it is in a side of an assumed link."""
        head = Clause("", display.marks[0].source)
        blocks = {number: ClauseBlock(head, list(map(_with_ids, found))) for number, found in clauses.items()}
        shared = blocks.pop(None)
        setting = setting.inside(shared, macros)
        cleaned = clean(display.tokens)
        links = _links(display, cleaned, setting, shared, list(blocks.values()))
        if stray := [block for number, block in blocks.items() if number not in range(1, len(links) + 1)]:
            raise stray[0].clauses[0].error(f"this display has {len(links)} relations, counted from 1")
        if (single := shared.all(*OF_ONE_RELATION)) and len(links) > 1:
            raise single[0].error(f"say which relation this is for, as in `% verify: [2] {single[0].keyword} ...`")
        drafts: list[StepDraft] = []
        faults: dict[str, InputError] = {}
        excused: set[str] = set()
        before: str | None = None
        for number, (link, step) in enumerate(zip(links, self._blanks(display, cleaned, links)), 1):
            own, before = blocks.get(number, ClauseBlock(head)), before if link.follows else None
            # A note on the whole display goes with its first relation.
            shared.links[:] = shared.links or [own]
            block, chain = (ClauseBlock(head, shared.clauses + own.clauses), None) if len(links) == 1 else (own, shared)
            try:
                scope, notes = _scope(link, own, setting, macros), list[str]()
                draft = StepDraft(replace(step, follows=before), scope, block, chain)
                meaning = link.meaning(scope.elaborator._replace(notes=notes))
                if isinstance(meaning, Relation) and SOME_CONSTANT in meaning.free and draft.last("assumed"):
                    meaning = [link.sign.error("an assumed O may be meant only near a limit")]
                if not isinstance(meaning, Relation):
                    if block.one("repair") or not draft.last("assumed"):
                        faults |= {str(fault): fault for fault in meaning}
                        self._incomplete.add(step.chain)
                        continue
                    excused.update(map(str, meaning))
                    notes = [f"It is not read as a formula: {fault.message}." for fault in meaning]
                notes += [*link.notes, *(cleaned.remarks if number == 1 else ())]
                drafts.append(_finished(draft, meaning if isinstance(meaning, Relation) else link.written, notes))
                before = step.id
            except InputError as error:
                faults[str(error)] = error
        if keep and excused.issuperset(faults):
            self._drafts += drafts
        return list(faults.values())

    def resolved(self) -> tuple[tuple[Step, ...], list[InputError]]:
        """A step that rests on a lost one is lost too. A bad hint costs only the hints of its step."""
        drafts, errors = self._drafts, list[InputError]()
        while True:
            named: dict[str, list[Step]] = {}
            for step in (draft.step for draft in drafts):
                for name in {step.id.partition(".")[2], step.chain} - self._incomplete - {None}:
                    named.setdefault(str(name), []).append(step)
            steps, kept, bad_hints = [], [], []
            for draft in drafts:
                try:
                    step = resolve(_without_hints(draft), {self.statement: named})
                except InputError as error:
                    errors.append(error)
                    self._incomplete.add(draft.step.chain)
                    continue
                try:
                    step = resolve(draft, {self.statement: named}) if step.printed else step
                except InputError as error:
                    bad_hints.append(error)
                steps.append(step)
                kept.append(draft)
            if len(kept) == len(drafts):
                return tuple(steps), list({str(error): error for error in errors + bad_hints}.values())
            drafts = kept

    def _blanks(self, display: MarkedDisplay, cleaned: Cleaned, links: list[DisplayLink]) -> Iterator[Step]:
        """For each relation, a step with its name, the name that it shares with others if any, and its place."""
        labels = [_label(display, cleaned, link.sign.row) for link in links]
        stems = [(label, identifier(label) or self._by_line(link)) for label, link in zip(labels, links)]
        counts, seen = Counter(stems), Counter[tuple[str, str]]()
        unique = {stem: self._reserve(stem[1]) for stem in counts}
        for link, label, stem in zip(links, labels, stems):
            seen[stem] += 1
            name, group = unique[stem], None
            place = f"{label}, {self._file(link)}, line {link.sign.line}".removeprefix(", ")
            if counts[stem] > 1:
                name, group, place = self._reserve(f"{name}_{seen[stem]}"), name, f"{place}, relation {seen[stem]}"
            file, line = link.sign.file or "", link.sign.line
            yield Step(f"{self.statement}.{name}", "claim", place, file, line, None, chain=group)

    def _file(self, link: DisplayLink) -> str:
        return Path(os.path.relpath(link.sign.file or "", self.path.parent)).as_posix()

    def _by_line(self, link: DisplayLink) -> str:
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


def _links(
    display: MarkedDisplay, cleaned: Cleaned, setting: MarksInForce, shared: ClauseBlock, own: list[ClauseBlock]
) -> list[DisplayLink]:
    """Unless the marks number its relations, a display that cannot be split into links is one that cannot be read."""
    scope, large = setting.scope, next(iter(shared.all("large")), None)
    conditions = (*scope.bounds, *scope.general, *scope.hypotheses)
    stated = Stated(scope.elaborator, conditions, large and clean_name(large.rest.text.strip()), setting.ignored)
    names = [
        name for block in own for name in declared_names([each.rest for each in block.all("for")], scope.definitions)
    ]
    try:
        atoms = build_atoms(cleaned.tokens, cleaned.remarks)
        links = read_links(atoms, setting.context(names), stated, display.environment == "multline")
    except InputError as fault:
        if own:
            raise
        return [DisplayLink(fault, fault, fault, display.opening, spell(display.tokens))]
    if not links:
        raise display.opening.error("this marked display holds no relation")
    return links


def _finished(draft: StepDraft, claimed: Relation | str, notes: list[str]) -> StepDraft:
    """An assumed link that cannot be read is a step in words."""
    repair = draft.block.one("repair")
    relations, words = (None, claimed) if isinstance(claimed, str) else ((claimed,), None)
    draft = finish(draft, relations, draft.scope.relations(repair.rest) if repair else None)
    step = replace(draft.step, notes=tuple(dict.fromkeys((*draft.step.notes, *notes))), words=words)
    return draft._replace(step=step)


def _without_hints(draft: StepDraft) -> StepDraft:
    def stripped(block: ClauseBlock) -> ClauseBlock:
        return ClauseBlock(block.head, [clause for clause in block.clauses if clause.keyword not in HINTS])

    return draft._replace(block=stripped(draft.block), chain=draft.chain and stripped(draft.chain))


def _label(display: MarkedDisplay, cleaned: Cleaned, row: int) -> str:
    """A row that has no number of its own shares the next one's."""
    if display.environment in _ONE_NUMBER:
        return next(iter(cleaned.labels.values()), "")
    while row not in cleaned.labels and row in cleaned.unnumbered:
        row += 1
    return cleaned.labels.get(row, "")


def _scope(link: DisplayLink, own: ClauseBlock, setting: MarksInForce, macros: Macros) -> BlockScope:
    """The link's own clauses count. A case's condition is a hypothesis, and its parity narrows the variable's kind."""
    if late := own.all("let", "read", "ignore", "log"):
        raise late[0].error(f"`{late[0].keyword}` holds for a whole display, so it takes no number")
    scope = setting.inside(own, macros).scope
    declarations = scope.declarations
    for name, kind in link.condition.kinds:
        declared = declarations[name]
        if declared.kind not in (kind, "integer") or kind == "real":
            raise link.sign.error(f"a case has `{name}` {kind}, but the mark has it {declared.kind}")
        declarations = {**declarations, name: declared._replace(kind=kind)}
    return scope._replace(declarations=declarations).given(*scope.elaborator.relations(*link.condition.relations))
