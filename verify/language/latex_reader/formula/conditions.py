"""Reads conditions, such as "if j \\ge 2 is even", and the formulas that hold them: cases and indicators."""

from __future__ import annotations

from typing import NamedTuple, cast

from verify.kernel.term.expr import Kind
from verify.language.latex_reader.formula.cursor import Cursor
from verify.language.latex_reader.formula.ranges import listed_range
from verify.language.latex_reader.layout.atoms import (
    Atom,
    Atoms,
    brief,
    check_links,
    everything,
    is_relation,
    show,
    sole,
    split,
    split_at,
    trimmed,
    without_gaps,
)
from verify.language.latex_reader.vocabulary import BRACKETS, BREAK, GAPS, LATTICE, RELATIONS, UNEQUAL, WORD
from verify.language.names import KINDS
from verify.language.syntax import Node, operation

_FILLERS = frozenset(("if", "for", "all", "every", "any", "each", "when", "whenever", "provided", "that", "is", "an"))
_JOINERS = frozenset(("and", "given", "with"))
_SETS: dict[str, Kind] = {r"\mathbb{R}": "real", r"\mathbb{Z}": "integer", r"\mathbb{N}": "integer"}
_CONNECTIVES = {
    **dict.fromkeys((",", "and", r"\land", r"\wedge", r"\cap"), "and"),
    **dict.fromkeys(("or", r"\lor", r"\vee", r"\cup"), "or"),
}
_OTHERWISE = ("otherwise", "else", "elsewhere")


class Condition(NamedTuple):
    relations: tuple[Node, ...] = ()
    kinds: tuple[tuple[str, Kind], ...] = ()


def _word_by_word(atoms: Atoms) -> Atoms:
    words: list[Atom] = []
    for atom in atoms:
        if atom.text == WORD and atom.word and not atom.scripted:
            words += [atom._replace(word=word) for word in atom.word.replace(",", " and ").strip("().;").split()]
        else:
            words.append(atom)
    return tuple(words)


def read_condition(atoms: Atoms, at: Atom, reader: Cursor) -> Condition:
    relations: list[Node] = []
    kinds: list[tuple[str, Kind]] = []
    words = [atom for atom in _word_by_word(trimmed(atoms)) if atom.word not in _FILLERS and atom.text != r"\forall"]
    items = split(words, lambda atom: atom.text in (",", ";", *GAPS) or atom.word in _JOINERS)[0]
    for item in [tuple(words)] if any(atom.text == r"\dots" for atom in words) else items:
        named = [cast(Kind, atom.word) for atom in item if atom.word in KINDS]
        item = tuple(atom for atom in item if atom.word not in KINDS)
        subject, *member = split_at(item, r"\in")
        if (listed := listed_range(item, at, reader)) and listed.limits[1:] and listed.name in reader.context.variables:
            subject, ends = item[:1], Node("group", at, "[]", listed.limits)
            relations.append(Node("member", at, "", (reader.read(subject, at), ends)))
            named.append("integer")
        elif len(member) == 1 and show(member[0]) in _SETS:
            named.append(_SETS[show(member[0])])
        elif item and not (named and len(item) == 1):
            relations.append(_relation(item, at, reader))
        if named:
            sides = split(subject, is_relation)[0]
            name = reader.context.only_name(sides[len(sides) == 3])
            if name not in reader.context.variables:
                raise at.error(f"`{named[0]}` needs a declared variable")
            kinds += [(name, kind) for kind in named]
    if not relations and not kinds:
        raise at.error("a condition is missing here")
    return Condition(tuple(relations), tuple(kinds))


def _is_sign(atom: Atom) -> bool:
    return is_relation(atom) or atom.text in UNEQUAL


def _is_event(atoms: Atoms) -> bool:
    """Whether this is one pair of brackets around relations."""
    return bool(sole(atoms, *BRACKETS)) and any(_is_sign(atom) or atom.text == r"\in" for atom in everything(atoms))


def _joiner(atom: Atom) -> str | None:
    return None if atom.scripted else _CONNECTIVES.get(atom.word.strip() if atom.text == WORD else atom.text)


def read_event(atoms: Atoms, at: Atom, reader: Cursor) -> Node:
    r"""Relations joined by "and" or by "or". Between two relations with no brackets, `\vee` is still a maximum."""
    atoms = trimmed(atoms)
    if _is_event(atoms):
        return read_event(atoms[0].body, at, reader)
    parts, joiners = split(atoms, lambda atom: _joiner(atom) is not None)
    if not all(map(_is_event, parts)):
        parts, joiners = split(atoms, lambda atom: _joiner(atom) is not None and atom.text not in LATTICE)
    if len(words := {_joiner(atom) for atom in joiners}) > 1:
        raise joiners[0].error(f"`{brief(atoms)}` mixes `and` with `or`; add brackets")
    if joiners:
        return Node("connective", at, words.pop() or "", tuple(read_event(part, at, reader) for part in parts))
    return _relation(atoms, at, reader)


def _relation(atoms: Atoms, at: Atom, reader: Cursor) -> Node:
    """A chain, or the membership of an interval."""
    subject, *member = split_at(atoms, r"\in")
    if len(member) == 1:
        node = reader.read(subject, at)
        if (interval := sole(member[0], "()", "(]", "[)", "[]")) is None:
            raise at.error(f"expected an interval, such as (0, 1], not `{brief(member[0])}`")
        ends = tuple(reader.limit(end, at) for end in interval.entries)
        return Node("member", at, "", (node, Node("group", interval, interval.text, ends)))
    sides, signs = split(atoms, _is_sign)
    if not signs or any(sign.scripted for sign in signs):
        raise (atoms[0] if atoms else at).error(f"expected a relation, not `{brief(atoms)}`")
    check_links(sides)
    chain = reader.read(sides[0], signs[0])
    for sign, side in zip(signs, sides[1:]):
        chain = Node("relation", chain.at, RELATIONS.get(sign.text, "!="), (chain, reader.read(side, sign)))
    return chain


def read_branches(cases: Atom, reader: Cursor) -> list[tuple[Node, Condition | None]]:
    """Each value with its condition; None is "otherwise"."""
    branches: list[tuple[Node, Condition | None]] = []
    for row in filter(None, split_at(cases.body, BREAK)):
        cells = split_at(row, "&")
        if len(cells) != 2 or (branches and branches[-1][1] is None):
            raise row[0].error(r"write each case as `value & \text{if } condition`, with any `otherwise` last")
        words = [atom.word for atom in _word_by_word(trimmed(cells[1]))]
        condition = None if len(words) == 1 and words[0] in _OTHERWISE else read_condition(cells[1], row[0], reader)
        branches.append((reader.read(without_gaps(trimmed(cells[0])), row[0]), condition))
    if not branches:
        raise cases.error("there are no cases here")
    return branches


def _choose(condition: Condition, then: Node, otherwise: Node, at: Atom) -> Node:
    if condition.kinds:
        raise at.error("a condition on parity works only where the cases are a whole side and have no `otherwise`")
    return Node("if", at, "", (then, otherwise, *condition.relations))


def read_cases(cases: Atom, reader: Cursor) -> Node:
    *branches, (node, last) = read_branches(cases, reader)
    if last is not None:
        raise cases.error(r"inside a formula, the last case must be `\text{otherwise}`")
    for value, condition in reversed(branches):
        node = _choose(condition or Condition(), value, node, cases)
    return node


def read_indicator(reader: Cursor) -> Node | None:
    head = reader.here
    if show([head._replace(sub=None)]) not in (r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}"):
        return None
    if head.sub is None and reader.text(1) not in BRACKETS:
        return None
    reader.take()
    last = reader.take() if head.sub is None else head._replace(sub=None)
    inside = head.sub or last.body
    if brackets := sole(inside, *BRACKETS):
        inside = brackets.body
    if head.sub is not None and reader.text() == "()":
        raise head.error(r"write an indicator with its condition alone, as in `\mathbb{1}\{x \le 1\}`")
    if reader.context.symbols:
        return reader.raised(operation("indicator", head, read_event(inside, head, reader)), last)
    one, zero = Node("number", head, "1"), Node("number", head, "0")
    return reader.raised(_choose(read_condition(inside, head, reader), one, zero, head), last)
