"""Reads named functions, expectations and events. An expectation has a second argument, which names its law."""

from __future__ import annotations

from functools import reduce

from verify.kernel.term.expr import TWO, ZERO, E, Expr, apply
from verify.kernel.term.statements import compare
from verify.language.latex_reader.layout.atoms import (
    Atom,
    Atoms,
    brief,
    is_numeral,
    is_relation,
    show,
    sole,
    split,
    split_at,
)
from verify.language.latex_reader.vocabulary import BRACKETS, GROUP, LATTICE, RELATIONS, SIGNS, TIMES, UNEQUAL
from verify.language.names import FUNCTIONS
from verify.scanner.formula.cursor import Grouping, TermCursor
from verify.scanner.formula.looks import (
    EXPECTATIONS,
    LOOSE_INFIX,
    NAMED_FUNCTIONS,
    command_of,
    is_binder,
    is_known,
    stem,
)
from verify.scanner.pieces import HIDDEN, piece

COMPARISONS = RELATIONS | dict.fromkeys(UNEQUAL, "!=")
_JOINING = LOOSE_INFIX - RELATIONS.keys() | {*LATTICE, r"\forall", r"\exists"}


def read_extreme(reader: TermCursor, head: Atom) -> Expr:
    entries = (last := reader.take()).entries
    if len(entries) < 2 or any(each.text in (r"\dots", ":", r"\mid", "|") for each in last.body):
        return reader.opaque((head, last))
    return reader.raised(apply(command_of(head)[1:], *map(reader.read, entries)), last)


def read_function(reader: TermCursor, head: Atom) -> Expr:
    start, name = reader.index - 1, command_of(head)[1:]
    if reader.text() in (*BRACKETS, GROUP):
        last = reader.take()
        argument = reader.read(last.body)
        if last.sup is not None:
            reader.doubt(Grouping(f"the power in `{brief((head, last))}` is that of the function's value"))
    else:
        last, argument = head._replace(sub=None, sup=None), _loose_argument(reader, name)
    if (head.sup is not None and not is_numeral(head.sup)) or (head.sub is not None and name != "log"):
        return reader.opaque(reader.since(start))
    if name == "lg" and not head.sub:
        reader.doubt(r"`\lg` is to base 2")
    if name in ("log", "lg"):
        value = apply("log", argument, reader.read(head.sub) if head.sub else TWO if name == "lg" else E)
    else:
        value = apply(FUNCTIONS[name], argument)
    return reader.raised(reader.raised(value, head._replace(sub=None)), last)


def _loose_argument(reader: TermCursor, name: str) -> Expr:
    """One factor, with those that are written close to it. After a number, one more is taken for granted."""
    start, argument = reader.index - 1, reader.factor()
    if argument.op == "num" and reader.runs_on():
        argument = apply("mul", argument, reader.factor())
    while reader.runs_on() and not reader.next.spaced:
        argument = apply("mul", argument, reader.factor())
        reader.doubt(f"`{brief(reader.since(start))}` is one value of {name}")
    if reader.text() not in ("", TIMES, *SIGNS):
        after = reader.atoms[reader.index + (reader.text() == "/" and bool(reader.text(1)))]
        if command_of(after) not in NAMED_FUNCTIONS and not is_binder(after):
            reader.doubt(Grouping(f"the argument of `{brief(reader.since(start))}` ends there"))
    return argument


def read_expectation(reader: TermCursor, head: Atom) -> Expr | None:
    """Or a probability, a variance or an indicator."""
    start, is_bare = reader.index - 1, bool(head.letter)
    if (op := EXPECTATIONS.get(stem(head))) is None:
        return None
    if op == "indicator" and head.sub and reader.text() not in BRACKETS:
        return apply(op, read_event(reader, head.sub))
    if reader.text() in BRACKETS:
        last = reader.next
        if is_bare and not (last.text == "[]" if op == "mean" else any(map(is_relation, last.body))):
            return None
        inside = reader.take().body
        # In `E[X - Y]^2` the brackets may be there for the power alone.
        only_groups = last.text != "[]" or last.sub or any(atom.text in SIGNS or is_binder(atom) for atom in inside)
        if last.scripted and only_groups and op == "mean":
            reader.doubt(Grouping(f"the script in `{brief((head, last))}` is that of the expectation"))
    elif op == "mean" and not is_bare and reader.text() and reader.next.starts_operand:
        reader.index = reader.term_end(start)
        last, inside = head._replace(sub=None, sup=None), reader.since(start + 1)
    else:
        return None
    body, *given = split_at(inside, "|", r"\mid")
    if not body or (op == "indicator" and (given or head.scripted)):
        return reader.opaque(reader.since(start))
    if op == "indicator":
        return reader.raised(apply(op, read_event(reader, body)), last)
    law = [Atom(" ", head.token, sub=head.sub, sup=head.sup)] * head.scripted
    law += [atom for part in given for atom in (Atom("|", head.token), *part)]
    under = piece(show(law) + HIDDEN + "law", reader.indices(law).values())
    return reader.raised(apply(op, read_event(reader, body) if op == "probability" else reader.read(body), under), last)


def compares(atom: Atom) -> bool:
    return atom.text in COMPARISONS


def read_event(reader: TermCursor, atoms: Atoms) -> Expr:
    """An event that is no chain of relations is that some opaque quantity is positive."""
    if (brackets := sole(atoms, *BRACKETS)) and brackets.body:
        return read_event(reader, brackets.body)
    sides, signs = split(atoms, compares)
    is_joined = any(atom.text in _JOINING or " " in atom.word for atom in atoms)
    if is_joined or not (signs and all(sides) and all(is_known(atom) or compares(atom) for atom in atoms)):
        # A density may exceed 1, and so may a mutual information.
        if not signs and (any(atom.text == ";" for atom in atoms) or (atoms and (atoms[0].letter or "").islower())):
            reader.doubt(f"`{brief(atoms)}` is an event")
        return compare(reader.opaque(atoms, HIDDEN + "event"), ">", ZERO)
    values = list(map(reader.read, sides))
    parts = [compare(left, COMPARISONS[sign.text], right) for left, sign, right in zip(values, signs, values[1:])]
    return reduce(lambda first, second: apply("and", first, second), parts)
