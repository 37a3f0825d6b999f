"""Reads proof files, and the files that they use, into statements. A file is data: nothing in it runs."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from verify.errors import InputError
from verify.kernel.functions.lowering import ARITY
from verify.kernel.term.expr import Definition
from verify.language.claims import definitions_in
from verify.language.limits import MAX_FILES
from verify.language.names import clean_name
from verify.language.notation import check_notation
from verify.language.proof_file.clauses import ID, STRING, Clause, Outline, read_outline, read_text, unquote
from verify.language.proof_file.references import Targets, name_steps, resolve
from verify.language.proof_file.scope import NAME, BlockScope, read_definitions
from verify.language.proof_file.steps import read_drafts
from verify.language.statement import Legend, Statement
from verify.language.syntax import blamed_on


class _Loaded(NamedTuple):
    """A statement, with what it offers to the files that use it."""

    statement: Statement
    own: dict[str, Definition]
    scope: BlockScope
    targets: Targets


def read_proof_files(paths: Iterable[str | os.PathLike[str]]) -> tuple[Statement, ...]:
    """The statements in `paths` and those that they use, each after everything that it uses."""
    outlines: dict[str, Outline] = {}
    for path in {os.path.realpath(path): Path(path) for path in paths}.values():
        _open(path, outlines)
    loaded: dict[str, _Loaded] = {}
    for root in list(outlines):
        trail = [root]
        while trail and root not in loaded:
            outline = outlines[trail[-1]]
            name, clause = next(((name, clause) for name, clause in _uses(outline) if name not in loaded), ("", None))
            if clause is None:
                loaded[trail.pop()] = _load(outline, loaded)
                continue
            if name in trail:
                raise clause.error(f"`uses` runs in a circle: {' -> '.join([*trail[trail.index(name) :], name])}")
            if name not in outlines:
                _open_beside(name, clause, outlines)
            trail.append(name)
    return tuple(entry.statement for entry in loaded.values())


def _open(path: Path, outlines: dict[str, Outline]) -> Outline:
    outline = read_outline(read_text(path), str(path))
    if outline.id in outlines:
        raise outline.top.head.error(f"`{outline.id}` is also the id of {outlines[outline.id].top.head.rest.file}")
    if len(outlines) >= MAX_FILES:
        raise InputError(f"a run reads at most {MAX_FILES:,} files", str(path))
    outlines[outline.id] = outline
    return outline


def _open_beside(name: str, clause: Clause, outlines: dict[str, Outline]) -> None:
    path = Path(clause.rest.file or "").with_name(f"{name}.proof")
    if not os.path.isfile(path):
        raise clause.error(f"`{name}` is not among the files given, and there is no {path.name} beside this one")
    if (found := _open(path, outlines).id) != name:
        raise clause.error(f"{path.name} holds `{found}`, not `{name}`")


def _uses(outline: Outline) -> Iterator[tuple[str, Clause]]:
    for clause in outline.top.all("uses"):
        for name in re.findall(ID, clause.match(rf"({ID}(?:\s*,\s*{ID})*)", "uses ID, ID")[1]):
            yield name, clause


def _inherited(used: list[_Loaded]) -> BlockScope:
    """A used file's own definition wins over one that it inherits. Two of equal rank that differ are a clash."""
    definitions: dict[str, Definition] = {}
    clashes = {name: owners for entry in used for name, owners in entry.scope.clashes.items()}
    for direct in (False, True):
        owners: dict[str, str] = {}
        for entry in used:
            for name, definition in (entry.own if direct else entry.scope.definitions).items():
                if name not in owners:
                    owners[name], definitions[name] = entry.statement.id, definition
                    if direct:
                        clashes.pop(name, None)
                elif definitions[name] != definition:
                    clashes[name] = f"{owners[name]} and {entry.statement.id}"
    named = {name: each for entry in used for name, each in entry.scope.named().items()}
    return BlockScope(definitions, clashes, named)


def _load(outline: Outline, loaded: dict[str, _Loaded]) -> _Loaded:
    top = outline.top
    used = {name: loaded[name] for name, _ in _uses(outline)}
    scope, own = read_definitions(outline.lets, _inherited(list(used.values())), top)
    drafts = list(read_drafts(outline, scope))
    targets = {name: steps for entry in used.values() for name, steps in entry.targets.items()}
    targets[outline.id] = name_steps(drafts)
    steps = tuple(resolve(draft, targets) for draft in drafts)
    count, lead = top.word("printed", "[0-9]{1,9}", "printed COUNT"), top.word("lead", "[0-9]{1,9}", "lead POSITION")
    definitions = definitions_in((claim for step in steps for claim in step.claims), own.values())
    names = {name for each in (scope, *(draft.scope for draft in drafts)) for name in each.declarations}
    symbols = {each.name: each for each in (_symbol(clause, names, scope) for clause in top.all("symbol"))}
    for entry in used.values():
        inherited = {each.name for each in definitions if each in entry.statement.definitions} - names
        inherited = (inherited | entry.scope.named().keys()) - symbols.keys()
        symbols |= {each.name: each for each in entry.statement.symbols if each.name in inherited}
    statement = Statement(
        outline.id,
        outline.kind,
        outline.number,
        outline.title,
        file=top.head.rest.file or "",
        place=top.string("place") or "",
        says=top.string("says") or "",
        ours=top.word("ours", "", "`ours` alone on its line") is not None,
        uses=tuple(used),
        notes=tuple(clause.string() for clause in top.all("note")),
        printed_relations=int(count) if count else None,
        definitions=definitions,
        steps=steps,
        lead=int(lead) if lead else None,
        symbols=tuple(symbols.values()),
    )
    return _Loaded(statement, own, scope, targets)


def _symbol(clause: Clause, variables: set[str], scope: BlockScope) -> Legend:
    usage = 'symbol NAME "meaning", and then shown "LaTeX" on the same line if you wish'
    found = clause.match(rf"({NAME})\s*({STRING})(?:\s*shown\s*({STRING}))?", usage)
    name, notation = clean_name(found[1]), found[3] and unquote(found[3])
    if name not in variables and name not in scope.definitions and not ARITY.get(name):
        raise clause.error(f"`{name}` is not a variable, a definition or a function of this file")
    if notation is not None:
        if name not in variables and name in scope.definitions:
            raise clause.error("a definition takes its `shown` after its `let`")
        with blamed_on(clause):
            check_notation(notation, 0 if name in variables else ARITY[name] or 0)
    return Legend(name, unquote(found[2]), notation)
