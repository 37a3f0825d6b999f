"""Turns the blocks of a proof file into steps."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, NamedTuple, cast

from verify.kernel.functions.lowering import lower
from verify.kernel.term.claim import Relation
from verify.kernel.term.core import is_whole
from verify.kernel.term.expr import Expr, is_number, num
from verify.language.limits import MAX_GRID_VALUES
from verify.language.names import clean_name
from verify.language.printers.text import to_text
from verify.language.proof_file.clauses import HINTS, ID, STRING, Clause, ClauseBlock, Outline, unquote
from verify.language.proof_file.scope import NAME, BlockScope
from verify.language.statement import Role, Setting, StatedErratum, Step, Version
from verify.language.syntax import Source, blamed_on
from verify.language.text_reader.parser import as_typed, read_items

VERDICTS = ("proved", "conditional", "checked", "refuted", "undefined", "vacuous", "undecided", "assumed")
_SYMBOL = r"([<>]=?|=|[≤≥⩽⩾≦≧])"


class StepDraft(NamedTuple):
    """A step that still lacks its hints and what it rests on, since these may name later steps."""

    step: Step
    scope: BlockScope
    block: ClauseBlock
    chain: ClauseBlock | None

    def clauses(self, *keywords: str) -> list[Clause]:
        return (self.chain.all(*keywords) if self.chain else []) + self.block.all(*keywords)

    def last(self, keyword: str) -> Clause | None:
        """A link's own clause wins over its chain's."""
        return self.block.one(keyword) or (self.chain.one(keyword) if self.chain else None)

    def is_own(self, clause: Clause) -> bool:
        return clause in self.block.clauses


def variables_of(version: Version | None) -> frozenset[str]:
    return frozenset(declaration.name for declaration in version.claim.declarations) if version else frozenset()


def read_drafts(outline: Outline, scope: BlockScope) -> Iterator[StepDraft]:
    place = outline.top.string("place") or ""
    for block in outline.blocks:
        if block.head.keyword == "chain":
            yield from _chain(outline.id, place, block, scope.inside(block))
        else:
            yield _single(outline.id, place, block, scope.inside(block))


def _blank(name: str, role: str, place: str, head: Clause) -> Step:
    return Step(name, cast(Role, role), place, head.rest.file or "", head.rest.line, None)


def _single(statement: str, place: str, block: ClauseBlock, scope: BlockScope) -> StepDraft:
    head = block.head
    usage = f'{head.keyword} ID: RELATION, or {head.keyword} ID: "words"'
    found = head.match(rf"({ID})\s*:\s*(?:({STRING})|(.*))", usage)
    draft = StepDraft(_blank(f"{statement}.{found[1]}", head.keyword, place, head), scope, block, None)
    repair = block.one("repair")
    if not found[2]:
        return finish(draft, scope.relations(head.part(found, 3)), scope.relations(repair.rest) if repair else None)
    if stray := block.all("repair", "grid", *HINTS):
        raise stray[0].error(f"`{stray[0].keyword}` needs a formula, and this step is in words")
    if head.keyword in ("step", "support") and not block.one("assumed"):
        raise head.error('a step in words needs its reason: assumed "..."')
    return finish(draft._replace(step=replace(draft.step, words=_words(unquote(found[2]), draft))), None, None)


def _words(words: str, draft: StepDraft) -> str:
    """A step in words has no claim to carry its own conditions, so they join its text."""
    conditions = [
        f"{'for large' if clause.keyword == 'large' else clause.keyword} {' '.join(clause.rest.text.split())}"
        for clause in draft.block.all("for", "given", "large")
    ]
    return f"{words} ({'; '.join(conditions)})" if conditions else words


def _chain(statement: str, place: str, chain: ClauseBlock, scope: BlockScope) -> Iterator[StepDraft]:
    name, where = chain.head.match(rf"({ID})\s*({STRING})?", 'chain NAME "place"').groups()
    place = chain.string("at") or (unquote(where) if where else place)
    start = chain.one("from")
    if start is None or not chain.links:
        raise chain.head.error("a chain needs `from EXPRESSION` and then its links, such as [1] <= EXPRESSION")
    previous = start.rest
    mended: Source | None = None
    before: str | None = None
    for position, link in enumerate(chain.links, 1):
        found = link.head.match(rf"({ID})\s*\]\s*{_SYMBOL}(.*)", "[ID] <= EXPRESSION, with any of <, <=, =, >=, >")
        inner, line = scope.inside(link), link.head.part(found, 3)
        printed = inner.link(previous, as_typed(found[2]), line)
        repaired = inner.link(mended, as_typed(found[2]), line) if mended else None
        left, previous, mended = mended or previous, line, None
        if repair := link.one("repair"):
            change = repair.match(f"{_SYMBOL}(.*)", "repair <= EXPRESSION, which replaces this line of the chain")
            repaired = inner.link(left, as_typed(change[1]), repair.part(change, 2))
            if inner.link(left, "=", repair.part(change, 2)) != inner.link(left, "=", line):
                if position == len(chain.links):
                    raise repair.error("a repair keeps a chain's two ends, so its last line cannot change")
                mended = repair.part(change, 2)
        blank = _blank(f"{statement}.{found[1]}", "step", f"{place}, relation {position}".lstrip(", "), link.head)
        draft = StepDraft(replace(blank, chain=name, follows=before), inner, link, chain)
        before = blank.id
        yield finish(draft, (printed,), (repaired,) if repaired else None)


def _variable(clause: Clause, text: str, scope: BlockScope) -> str:
    name = clean_name(text.strip())
    if name not in scope.declarations or not is_number(scope.declarations[name].kind):
        raise clause.error(f"`large` takes one declared variable, not `{name}`")
    return name


def _additions(draft: StepDraft) -> tuple[tuple[Relation, ...], str | None, tuple[str, ...]]:
    relations: list[Relation] = []
    words, large = [], None
    for clause in draft.clauses("add"):
        if found := re.fullmatch(rf"\s*large\s+({NAME})\s*", clause.rest.text):
            large = _one_large(large, _variable(clause, found[1], draft.scope), clause)
        elif clause.is_in_words:
            words.append(clause.string())
        else:
            relations += draft.scope.conditions(clause.rest)
    return tuple(dict.fromkeys(relations)), large, tuple(words)


def _setting(draft: StepDraft, in_words: bool) -> Iterator[tuple[Setting, Clause]]:
    usage = 'setting RELATION from "place", with `large k` or "words" for the relation if you wish'
    for clause in draft.clauses("setting"):
        found = clause.match(rf'(?:large\s+({NAME})|({STRING})|([^"“]*))\s+from\s*({STRING})', usage)
        place = unquote(found[4])
        if found[1]:
            yield Setting(place, large=_variable(clause, found[1], draft.scope)), clause
        elif not found[2]:
            yield from ((Setting(place, each), clause) for each in draft.scope.conditions(clause.part(found, 3)))
        elif in_words:
            yield Setting(place, words=unquote(found[2])), clause
        else:
            raise clause.error("no point can be shown to meet words, so a formula's setting is a relation")


def _one_large(first: str | None, second: str | None, clause: Clause) -> str | None:
    if first and second and first != second:
        raise clause.error(f"only one variable can be large, not both `{first}` and `{second}`")
    return first or second


def _version(
    scope: BlockScope, relations: tuple[Relation, ...], added: tuple[Relation, ...], large: str | None, trusted: bool
) -> Version:
    """A claim that does not depend on k is the same for large k as for all k. Trust covers no more than was said."""
    own, whole = (
        Version(claim._replace(large=large if any(entry.name == large for entry in claim.declarations) else None))
        for claim in (scope.claim(relations, added), scope.claim(relations, added, whole=True))
    )
    return whole if trusted or own == whole else replace(own, in_force=whole)


def finish(
    draft: StepDraft, relations: tuple[Relation, ...] | None, repaired: tuple[Relation, ...] | None
) -> StepDraft:
    step, scope, block, chain = draft
    large = None
    for clause in draft.clauses("large"):
        large = _one_large(large, _variable(clause, clause.rest.text, scope), clause)
    setting = dict(_setting(draft, relations is None))
    for each, clause in setting.items():
        large = _one_large(large, each.large, clause)
    # A setting that only says where a range comes from is not repeated as a hypothesis.
    scope = scope.given(*(each.relation for each in setting if each.relation and each.relation not in scope.bounds))
    added, added_large, added_words = _additions(draft)
    printed = amended = None
    if relations is not None:
        trusted = step.role == "cited" or draft.last("assumed") is not None
        either_large = _one_large(large, added_large, block.head)
        with blamed_on(block.head):
            printed = _version(scope, relations, (), large, trusted)
            if repaired or added or added_large or added_words:
                amended = _version(scope, repaired or relations, added, either_large, trusted)
                added_large = added_large and (amended.in_force or amended).large
        # To add `large k` changes nothing where nothing depends on k.
        amended = amended if repaired or added or added_large or added_words else None
    strings = {key: found.string() for key in ("assumed", "source", "explicit") if (found := draft.last(key))}
    if step.role == "cited" and not strings.get("source"):
        raise block.head.error('a cited fact needs its source: source "..."')
    expecting = block if block.one("expect") else chain or block
    notes = draft.clauses("note") if chain and block is chain.links[0] else block.all("note")
    step = replace(
        step,
        place=block.string("at") or step.place,
        printed=printed,
        amended=amended,
        repaired=repaired is not None,
        added=added,
        added_large=added_large,
        added_words=added_words,
        assumed=strings.get("assumed"),
        source=strings.get("source"),
        explicit=strings.get("explicit"),
        notes=tuple(clause.string() for clause in notes),
        setting=tuple(setting),
        erratum=_erratum(block),
        expect=expecting.word("expect", "|".join(VERDICTS), f"expect and one of {', '.join(VERDICTS)}"),
        grid=_grid(draft, variables_of(printed) | variables_of(amended)),
    )
    return draft._replace(step=step)


def _erratum(block: ClauseBlock) -> StatedErratum | None:
    clause = block.one("erratum")
    if clause is None:
        for stray in block.all("severity", "cause", "quote", "effect", "replacement"):
            raise stray.error(f"`{stray.keyword}` belongs to an erratum, and this step has no `erratum`")
        return None
    found = clause.match(rf"(false|hypothesis|typo)\s*({STRING})", 'erratum false|hypothesis|typo "what is wrong"')
    kind = cast(Literal["false", "hypothesis", "typo"], found[1])
    cause = block.one("cause")
    if cause and (rank := block.one("severity")):
        raise rank.error("an erratum with a `cause` has the severity of that cause")
    severity = block.word("severity", "statement|proof|typo", "severity statement, proof or typo")
    effect, replacement, quote = map(block.string, ("effect", "replacement", "quote"))
    return StatedErratum(kind, unquote(found[2]), effect or "", replacement, severity, quote, cause and cause.rest.text)


def _grid(draft: StepDraft, variables: frozenset[str]) -> dict[str, tuple[Expr, ...]]:
    grid = {}
    for clause in draft.clauses("grid"):
        found = clause.match(rf"({NAME})\s*=(.*)", "grid NAME = VALUE, VALUE, FIRST..LAST")
        name = clean_name(found[1])
        if name in variables:
            grid[name] = _grid_values(clause.part(found, 2), draft.scope)
        elif draft.is_own(clause) or name not in draft.scope.declarations:
            raise clause.error(f"`{name}` is not a variable of this step")
    return grid


def _grid_values(source: Source, scope: BlockScope) -> tuple[Expr, ...]:
    expression = scope.elaborator.expression
    values: list[Expr] = []
    for item in read_items(scope.vetted(source)):
        if item.form == "run":
            first, last = (lower(expression(end)) for end in item.parts)
            if not (is_whole(first) and is_whole(last) and first.data <= last.data):
                raise item.error("a run goes from an integer up to an integer, as in 2..10")
            values += map(num, range(int(first.data.p), int(last.data.p) + 1)[: MAX_GRID_VALUES + 1])
        else:
            values.append(expression(item))
            if values[-1].free:
                raise item.error(f"a grid value is a constant, and `{to_text(values[-1])}` is not")
        if len(values) > MAX_GRID_VALUES:
            raise item.error(f"a grid has at most {MAX_GRID_VALUES:,} values for one variable")
    return tuple(dict.fromkeys(values))
