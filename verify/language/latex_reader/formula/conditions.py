"""Reads conditions, such as "if j \\ge 2 is even", and the formulas that hold them: cases and indicators."""

from __future__ import annotations

from typing import NamedTuple, cast

from verify.kernel.term.expr import Kind
from verify.language.latex_reader.formula.context import only_name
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
    split,
    split_at,
    without_gaps,
)
from verify.language.latex_reader.vocabulary import (
    BRACKETS,
    BREAK,
    GAPS,
    LATTICE,
    PUNCTUATION,
    RELATIONS,
    UNEQUAL,
    WORD,
)
from verify.language.syntax import Node

_FILLERS = frozenset(("if", "for", "all", "every", "any", "each", "when", "whenever", "provided", "that", "is", "an"))
_JOINERS = frozenset(("and", "given", "with"))
_KINDS = ("real", "integer", "even", "odd")
_SETS: dict[str, Kind] = {r"\mathbb{R}": "real", r"\mathbb{Z}": "integer", r"\mathbb{N}": "integer"}
_CONNECTIVES = {
    **dict.fromkeys((",", "and", r"\land", r"\wedge", r"\cap"), "and"),
    **dict.fromkeys(("or", r"\lor", r"\vee", r"\cup"), "or"),
}
_OTHERWISE = ("otherwise", "else", "elsewhere")


class Condition(NamedTuple):
    relations: tuple[Node, ...] = ()
    kinds: tuple[tuple[str, Kind], ...] = ()


def trimmed(atoms: Atoms) -> Atoms:
    """Without the gaps at both ends and the punctuation at the last."""
    start, end = 0, len(atoms)
    while end and atoms[end - 1].text in (*GAPS, *PUNCTUATION) and not atoms[end - 1].scripted:
        end -= 1
    while start < end and atoms[start].text in GAPS:
        start += 1
    return atoms[start:end]


def _word_by_word(atoms: Atoms) -> Atoms:
    return tuple(
        each
        for atom in atoms
        for each in (
            [atom._replace(word=word) for word in atom.word.replace(",", " and ").strip("().;").split()]
            if atom.text == WORD and atom.word and not atom.scripted
            else [atom]
        )
    )


def read_condition(atoms: Atoms, at: Atom, reader: Cursor) -> Condition:
    relations: list[Node] = []
    kinds: list[tuple[str, Kind]] = []
    words = [atom for atom in _word_by_word(trimmed(atoms)) if atom.word not in _FILLERS and atom.text != r"\forall"]
    items = split(words, lambda atom: atom.text in (",", ";", *GAPS) or atom.word in _JOINERS)[0]
    for item in [tuple(words)] if any(atom.text == r"\dots" for atom in words) else items:
        named = [cast(Kind, atom.word) for atom in item if atom.word in _KINDS]
        item = tuple(atom for atom in item if atom.word not in _KINDS)
        subject, *member = split_at(item, r"\in")
        if (listed := listed_range(item, at, reader)) and listed.limits[1:] and listed.name in reader.context.variables:
            relations.append(
                Node("member", at, "", (reader.read(item[:1], at), Node("group", at, "[]", listed.limits)))
            )
            named.append("integer")
            subject = item[:1]
        elif len(member) == 1 and show(member[0]) in _SETS:
            named.append(_SETS[show(member[0])])
        elif len(member) == 1:
            relations.append(Node("member", at, "", (reader.read(subject, at), _interval(member[0], at, reader))))
        elif item and not (named and len(item) == 1):
            relations.append(_chain(item, at, reader))
        if named:
            sides = split(subject, is_relation)[0]
            name = only_name(sides[len(sides) == 3], reader.context)
            if name is None or name not in reader.context.variables:
                raise at.error(f"`{named[0]}` needs a declared variable")
            kinds += [(name, kind) for kind in named]
    if not relations and not kinds:
        raise at.error("a condition is missing here")
    return Condition(tuple(relations), tuple(kinds))


def _is_sign(atom: Atom) -> bool:
    return is_relation(atom) or atom.text in UNEQUAL


def _is_event(atoms: Atoms) -> bool:
    """Whether this is one pair of brackets around relations."""
    is_enclosed = len(atoms) == 1 and atoms[0].text in BRACKETS and not atoms[0].scripted
    return any(_is_sign(atom) or atom.text == r"\in" for atom in everything(atoms)) and is_enclosed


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
    subject, *member = split_at(atoms, r"\in")
    if len(member) == 1:
        return Node("member", at, "", (reader.read(subject, at), _interval(member[0], at, reader)))
    return _chain(atoms, at, reader)


def _chain(atoms: Atoms, at: Atom, reader: Cursor) -> Node:
    sides, signs = split(atoms, _is_sign)
    if not signs or any(sign.scripted for sign in signs):
        raise (atoms[0] if atoms else at).error(f"expected a relation, not `{brief(atoms)}`")
    check_links(sides)
    chain = reader.read(sides[0], signs[0])
    for sign, side in zip(signs, sides[1:]):
        chain = Node("relation", chain.at, RELATIONS.get(sign.text, "!="), (chain, reader.read(side, sign)))
    return chain


def _interval(atoms: Atoms, at: Atom, reader: Cursor) -> Node:
    if len(atoms) != 1 or atoms[0].text not in ("()", "(]", "[)", "[]") or atoms[0].scripted:
        raise at.error(f"expected an interval, such as (0, 1], not `{brief(atoms)}`")
    return Node("group", atoms[0], atoms[0].text, tuple(reader.limit(end, at) for end in split_at(atoms[0].body, ",")))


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
    head = reader.atoms[reader.index]
    if head.text not in (r"\mathbb", r"\mathbf") or head.sup is not None:
        return None
    if show(head.body) != "1" and (head.text, show(head.body)) != (r"\mathbb", "I"):
        return None
    if head.sub is None and reader.text(1) not in BRACKETS:
        return None
    reader.take()
    last = reader.take() if head.sub is None else head._replace(sub=None)
    inside = head.sub or last.body
    if len(inside) == 1 and inside[0].text in BRACKETS and not inside[0].scripted:
        inside = inside[0].body
    if head.sub is not None and reader.text() == "()":
        raise head.error(r"write an indicator with its condition alone, as in `\mathbb{1}\{x \le 1\}`")
    if reader.context.symbols:
        return reader.raised(Node("operation", head, "indicator", (read_event(inside, head, reader),)), last)
    one, zero = Node("number", head, "1"), Node("number", head, "0")
    return reader.raised(_choose(read_condition(inside, head, reader), one, zero, head), last)
