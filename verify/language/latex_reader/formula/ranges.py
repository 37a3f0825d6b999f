"""Reads what an index runs over: under a sum, a product or a maximum, and after "for all"."""

from __future__ import annotations

from typing import NamedTuple

from verify.language import sets
from verify.language.latex_reader.formula.context import FormulaContext
from verify.language.latex_reader.formula.cursor import Cursor
from verify.language.latex_reader.layout.atoms import (
    Atom,
    Atoms,
    brief,
    everything,
    is_relation,
    show,
    sole,
    split,
    split_at,
)
from verify.language.latex_reader.vocabulary import BREAK, RANGED, RELATIONS, WORD
from verify.language.printers.text import to_text
from verify.language.syntax import Node, Source
from verify.language.text_reader.parser import read_one

_PARITIES = {"odd": "odd", "even": "even", "is odd": "odd", "is even": "even"}


class IndexRange(NamedTuple):
    """`limits` are the first and the last value, or a set. A range such as `0 < x < 1` need not be one of integers."""

    name: str
    kind: str
    limits: tuple[Node, ...]
    shows_integers: bool = True


def read_ranges(head: Atom, reader: Cursor) -> list[IndexRange]:
    r"""One for each index, as `\sum_{i,j=1}^n` has two."""
    first, *others = split_at(head.sub or (), ",")
    if others and reader.context.only_name(first) and not any(atom.text == WORD for atom in head.sub or ()):
        later = read_ranges(head._replace(sub=(head.sub or ())[len(first) + 1 :]), reader)
        shared = split(others[-1], lambda atom: is_relation(atom) or atom.text == r"\in")[1]
        if not shared:
            return [read_range(head._replace(sub=first), reader), *later]
        return [later[0]._replace(name=reader.context.only_name(first)), *later]
    return [read_range(head, reader)]


def read_range(head: Atom, reader: Cursor) -> IndexRange:
    context, below = reader.context, head.sub or ()
    usage = rf"write the range as `{head.text}_{{i=a}}^{{b}}` or `{head.text}_{{a \le i \le b}}`, or bind it"
    if head.sup is None and (found := listed_range(below, head, reader) or _implied(below, head, reader)):
        return found
    is_stacked = len(below) == 1 and below[0].text == r"\substack"
    lines = split_at(below[0].body, BREAK) if is_stacked else split_at(below, ",")
    words = [atom.word for line in lines for atom in line if atom.text == WORD and atom.word in _PARITIES]
    lines = [tuple(atom for atom in line if not (atom.text == WORD and atom.word in _PARITIES)) for line in lines]
    sides, signs = split(lines[0], is_relation)
    symbols, kind = [sign.text for sign in signs], _PARITIES[words[0]] if words else "integer"
    listed = listed_range(lines[0], head, reader) if head.sup is None else None
    name = listed.name if listed else context.only_name(sides[len(sides) == 3])
    restated = [context.only_name(line) for line in lines[1:]]
    if not name or len(words) > 1 or restated not in ([], [name] * len(words)) or any(s.scripted for s in signs):
        raise head.error(usage)
    if listed and len(listed.limits) == 2:
        return listed._replace(kind=kind)
    if symbols == ["="] and head.sup is not None:
        return IndexRange(name, kind, (reader.limit(sides[1], head), reader.limit(head.sup, head)))
    if symbols in ([r"\ge"], [">"]) and head.sup is None:
        lower = _integer_end(RELATIONS[symbols[0]], reader.read(sides[1], head))
        return IndexRange(name, kind, (lower, Node("name", head, "oo")), False)
    if len(symbols) == 2 and {*symbols} <= {"<", r"\le"} and head.sup is None:
        lower, upper = reader.read(sides[0], head), reader.limit(sides[2], head)
        first, last = (RELATIONS[symbol] for symbol in symbols)
        return IndexRange(name, kind, (_integer_end(first.replace("<", ">"), lower), _integer_end(last, upper)), False)
    raise head.error(usage)


def _integer_end(symbol: str, bound: Node) -> Node:
    return bound if bound.name == "oo" else Node("integer end", bound.at, symbol, (bound,))


def listed_range(atoms: Atoms, at: Atom, reader: Cursor) -> IndexRange | None:
    r"""`i \in [n]`, `i \in S`, `i = 1, \dots, n` or `i \in \{1, 2, \dots, n\}`."""
    context, values = reader.context, atoms[2:]
    name = context.only_name(atoms[:1])
    if not name or not values or atoms[1].text not in ("=", r"\in") or atoms[1].scripted:
        return None
    if atoms[1].text == r"\in":
        if sets.is_set(group := context.only_name(values), context.variables):
            return IndexRange(name, "integer", (Node("name", at, group),))
        if not sole(values, "[]", r"\{\}"):
            return None
        if values[0].text == "[]":
            if len(split_at(values[0].body, ",", ":")) > 1:
                return None
            context.note(f"{brief(values)} is read as the integers from 1 to {brief(values[0].body)}.")
            return IndexRange(name, "integer", (Node("number", at, "1"), reader.read(values[0].body, at)))
        values = values[0].body
    *first, dots, last = [(), *split_at(values, ",")]
    shown = list(map(show, first[1:]))
    counts_up = len(shown) == 2 and all(map(str.isdecimal, shown)) and int(shown[0]) + 1 == int(shown[1])
    if show(dots) != r"\dots" or not (len(shown) == 1 or counts_up):
        return None
    return IndexRange(name, "integer", (reader.read(first[1], at), reader.read(last, at)))


def indexed_by(name: str, atoms: Atoms, context: FormulaContext) -> list[str]:
    """The symbols that have this name in a subscript, or in an upper index."""
    found = []
    for atom in everything(atoms):
        upper = atom.sup if atom.sup and atom.sup[0].text == "()" else ()
        if name in context.names_shown((*(atom.sub or ()), *upper)) and (symbol := context.symbol_of(atom)):
            found.append(symbol)
    return found


def _implied(below: Atoms, head: Atom, reader: Cursor) -> IndexRange | None:
    """An index alone has its declared range, or the one that it has elsewhere here, or runs over coordinates."""
    context = reader.context
    if not (name := context.only_name(below)):
        return None
    written = {
        (show(atom.sub), show(atom.sup or ())): atom
        for atom in everything(context.formula)
        if atom.text in RANGED and atom.sub and len(atom.sub) > 1 and name in context.names_shown(atom.sub)
    }
    declared = context.integer_declared(name)
    vectors = [context.declarations[each] for each in indexed_by(name, reader.rest_of_term(), context)]
    spaces = [each.dimension for each in vectors if "function" not in each.kind and each.dimension is not None]
    if declared and declared.lower is not None and declared.upper is not None:
        lower, upper = (read_one(Source(to_text(end, context.variables))) for end in (declared.lower, declared.upper))
        signs = ">" if declared.lower_open else ">=", "<" if declared.upper_open else "<="
        found = IndexRange(name, declared.kind, (_integer_end(signs[0], lower), _integer_end(signs[1], upper)))
    elif len(written) == 1 and not any(atom.text == "," for other in written.values() for atom in other.sub or ()):
        found = read_range(written.popitem()[1], reader)
    elif spaces and not written:
        size = read_one(Source(to_text(spaces[0], context.variables)))
        found = IndexRange(name, "integer", (Node("number", head, "1"), size))
    else:
        written_out, declaration = f"{head.text}_{{{name}=a}}^{{b}}", f"integer {name} in [1, n]"
        raise head.error(f"write the range as `{written_out}`, or declare it, as in `{declaration}`")
    context.note(f"{head.shown} shows no range; the formula as read has the one that was taken.")
    return found if found.name == name else None
