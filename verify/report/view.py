"""A record as a reader meets it: steps by their places, statements by name, and trust by kind."""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from verify.report import extracts
from verify.report.evidence import is_ours, trusted
from verify.report.phrase import Link, Phrase, join
from verify.report.text import capital, count
from verify.run.record import Record, StatementRecord, steps_of

# The kinds of trust, each with what one such item is called.
TRUST = {
    "Cited formulas": "cited formula",
    "Results quoted from elsewhere": "quoted result",
    "Assumed formulas": "assumed formula",
    "Steps in words": "step in words",
    "Our own words, unrefereed": "unrefereed argument",
}
_CITED, _QUOTED, _FORMULA, _WORDS, _OURS = TRUST
_LEADING = 6


class View:
    """A record may hold only part of a run, as for `show`. Whatever it lacks goes by its id."""

    def __init__(self, record: Record) -> None:
        self.record = record
        self.statements = {statement["id"]: statement for statement in record["statements"]}
        self.steps = {step["id"]: step for step in steps_of(record["statements"])}
        self.homes = {step["id"]: statement for statement in record["statements"] for step in statement["steps"]}
        self.errata = extracts.errata(record)
        with_result = [one for one in record["statements"] if one["verdict"] and not is_latex(one)]
        # The statements that are counted: a paper's numbered ones, or all that a user's files hold.
        self.results = [one for one in with_result if not record["paper"] or (one["number"] and not one["ours"])]
        chosen = sorted((one for one in with_result if "lead" in one), key=lambda one: one["lead"])
        self.leading = chosen or self.results[:_LEADING]

    def link(self, identifier: str, within: StatementRecord | None = None) -> Link:
        if identifier in self.statements:
            return Link(identifier, self.statements[identifier]["name"])
        step, assumption = self.steps.get(identifier), self.record["assumptions"].get(identifier)
        if (step and step["role"] == "cited") or (assumption and assumption["kind"] == "cited"):
            return Link(identifier, capital(identifier.rpartition(".")[2].replace("_", " ")))
        if step is None:
            return Link(identifier, identifier)
        home, place = self.homes[identifier], step["place"]
        if place in ("", home["place"]):
            place = ", ".join(filter(None, (place, f"step {identifier.partition('.')[2].replace('_', ' ')}")))
        named = home is within or home["name"] in place or is_latex(home) or home["kind"] == "section"
        return Link(identifier, place if named else f"{home['name']}, {place}")

    def links(self, identifiers: Iterable[str], within: StatementRecord | None = None) -> Phrase:
        """Steps that share a place are numbered, or the list would seem to repeat itself."""
        found = [self.link(name, within) for name in dict.fromkeys(identifiers)]
        labels = [one.label for one in found]
        numbered = (
            Link(target, f"{label} ({labels[: index + 1].count(label)})" if labels.count(label) > 1 else label)
            for index, (target, label) in enumerate(found)
        )
        return join(numbered, "; ")

    def linked(self, words: str) -> Phrase:
        """A sentence from the record, with each id of a step in it made a link."""
        return [self.link(part) if part in self.steps else part for part in re.split(r"(\w+\.\w+)", words)]

    def trust(self, identifiers: Iterable[str]) -> dict[str, list[str]]:
        """Assumptions by their kind."""
        groups: dict[str, list[str]] = {kind: [] for kind in TRUST}
        for identifier in identifiers:
            groups[self._kind(identifier)].append(identifier)
        return {kind: group for kind, group in groups.items() if group}

    def _kind(self, identifier: str) -> str:
        step, assumption = self.steps.get(identifier), self.record["assumptions"][identifier]
        if assumption["kind"] == "cited":
            return _CITED
        if step and step["source"]:
            return _QUOTED
        if assumption["formula"]:
            return _FORMULA
        return _OURS if step and is_ours(step, self.homes[identifier]) else _WORDS

    def trust_tally(self, identifiers: Iterable[str]) -> list[str]:
        nouns = {TRUST[kind]: len(group) for kind, group in self.trust(identifiers).items()}
        return [count(number, noun, "steps in words" if "words" in noun else "") for noun, number in nouns.items()]

    def given(self, owner: Mapping[str, Any], within: StatementRecord | None = None) -> Phrase:
        """What a result takes on trust: by name where that is short, and else by kind."""
        identifiers = trusted(owner)
        named = len(identifiers) <= (1 if owner["assumes"] else 3)
        parts = [self.link(name, within) for name in identifiers] if named else self.trust_tally(identifiers)
        return join(parts, last=" and ")

    def verdict(self, version: Mapping[str, Any], words: str) -> Phrase:
        """A version's verdict in the given `words`, unless it is conditional; and from where on it holds."""
        start: Phrase = [" for ", version["threshold"]["condition"]] if version["threshold"] else []
        if version["verdict"] == "conditional":
            return ["proved, given ", *self.given(version), *start]
        return [words, *start]

    def by_statement(self, identifiers: list[str]) -> Phrase:
        """'13, in Lemmas 9 and 10'."""
        homes = {self.record["assumptions"][name]["statement"] for name in identifiers}
        statements = (statement for name, statement in self.statements.items() if name in homes)
        return [f"{len(identifiers)}, in ", *names(statements, 40)]


def is_latex(statement: StatementRecord) -> bool:
    """A LaTeX paper is many separate claims, and has no printed proof apart from them."""
    return statement["file"].lower().endswith(".tex")


def _short_name(statement: StatementRecord) -> str:
    """An unnumbered section is best known by its place, if it has just one."""
    place = statement["place"]
    return place if statement["kind"] == "section" and place and "," not in place else statement["name"]


def names(statements: Iterable[StatementRecord], limit: int = 12) -> Phrase:
    """'Lemmas 8 and 9 and Fact 30', with a link to each."""
    distinct = list({one["id"]: one for one in statements}.values())
    groups: dict[str, list[StatementRecord]] = {}
    for one in distinct[:limit]:
        numbered = one["name"] == f"{capital(one['kind'])} {one['number']}"
        groups.setdefault(one["kind"] if numbered else "", []).append(one)
    parts: list[Phrase] = []
    for kind, group in groups.items():
        if kind and len(group) > 1:
            plural = kind[:-1] + "ies" if kind.endswith("y") else kind + "s"
            numbers = (Link(one["id"], one["number"]) for one in group)
            parts.append([f"{capital(plural)} ", *join(numbers, last=" and ")])
        else:
            parts += [[Link(one["id"], _short_name(one))] for one in group]
    return join([*parts, f"{len(distinct) - limit} more" if len(distinct) > limit else ""], last=" and ")
