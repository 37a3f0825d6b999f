"""Reads sums, products, extremes and integrals. One over a set runs through its members, numbered from 1."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple

from verify.kernel.term.expr import INFINITY, ONE, Expr, Variable, apply, symbols_in, var
from verify.language.latex_reader.layout.atoms import Atom, Atoms, everything, show, split
from verify.language.latex_reader.vocabulary import SIGNS, TIMES, WORD, commands
from verify.scanner.formula.usage import stem
from verify.scanner.pieces import HIDDEN, SIZE, SLOT, WEIGHT, piece

if TYPE_CHECKING:
    from verify.scanner.formula.terms import Reader

_OPERATORS = {r"\sum": "sum", r"\prod": "product", r"\int": "integral"}
_OPERATORS |= dict.fromkeys(commands("max sup"), "maximum") | dict.fromkeys(commands("min inf"), "minimum")
_COUNTERS = (*"ijklmn", r"\ell")
_RANGING = commands("in le ge ne neq sim notin subset subseteq") | {"=", "<", ">", ":"}


class _Range(NamedTuple):
    name: str
    low: Expr
    high: Expr
    meanings: dict[str, Expr]


def _command(atom: Atom) -> str:
    return "\\" + atom.word if atom.text == WORD else atom.text


def is_binder(atom: Atom) -> bool:
    return _command(atom) in _OPERATORS and (atom.sub is not None or _command(atom) not in (r"\min", r"\max"))


def size_of(reader: Reader, members: Atoms) -> Expr | None:
    """The number of members, if this looks like a set."""
    is_set = len(members) == 1 and members[0].text in (r"\mathcal", r"\mathscr", r"\{\}")
    return reader.opaque(members, SIZE) if is_set else None


def read_binder(reader: Reader, head: Atom) -> Expr:
    op, start = _OPERATORS[_command(head)], reader.index
    if op == "integral":
        return _integral(reader, head)
    end = reader.term_end(start) if reader.text() else start
    span = _range(reader, head, reader.atoms[start:end])
    end = _reach(reader, op, start, end, {*span.meanings} if span else _letters(head.sub or ()))
    reader.index = end
    if span is None or end == start or (start > 1 and reader.atoms[start - 2].text == r"\arg"):
        return reader.opaque(reader.atoms[start - 1 : end])
    body = reader.read(reader.atoms[start:end], span.meanings)
    # A series of unknown terms is read through its partial sums.
    high = var(r"\infty" + SIZE) if span.high is INFINITY and (symbols_in(body) or op != "sum") else span.high
    return Expr(op, (body, span.low, high), Variable(span.name, "integer"))


def _letters(atoms: Sequence[Atom]) -> set[str]:
    return {atom.text for atom in everything(atoms) if atom.letter}


def _reach(reader: Reader, op: str, start: int, end: int, indices: set[str]) -> int:
    """It takes in the later terms that show its index, and leaves out the later factors that are plainly apart."""
    atoms = reader.atoms
    for at in range(start + 1, end):
        is_apart = atoms[at].text == TIMES and op != "sum" and not indices & _letters(atoms[at:end])
        is_again = is_binder(atoms[at]) and indices & _letters((atoms[at].sub or ())[:1])
        inside = [atom for atom in everything(atoms[at : at + 1]) if is_binder(atom)]
        if op == "product" and atoms[at].parts and any(indices & _letters(atom.sub or ()) for atom in inside):
            reader.doubt(f"`{show(atoms[start - 1 : start])}` ends before `{show(atoms[at : at + 1])}`")
            return at - (atoms[at - 1].text == TIMES)
        if is_apart or (atoms[at].text == "/" and at + 1 < end and is_binder(atoms[at + 1])):
            return at
        if is_again:
            return at - (atoms[at - 1].text == TIMES)
    reached = end
    while end < len(atoms):
        term = atoms[end : (end := reader.term_end(end))]
        if any(is_binder(atom) and (not atom.sub or indices & _letters(atom.sub)) for atom in everything(term)):
            break
        if indices & {atom.text for atom in everything(term) if not atom.sub}:
            reached = end
            reader.doubt(f"`{show(atoms[start - 1 : start])}` reaches over `{show(term)}`")
    return reached


def _fresh(reader: Reader, letter: str) -> str:
    """A bound name is never that of a free letter, nor of an enclosing binder."""
    depth = sum(HIDDEN in name for meaning in reader.context.bound.values() for name in meaning.free)
    return f"{letter}{HIDDEN}{depth}"


def _range(reader: Reader, head: Atom, body: Atoms) -> _Range | None:
    below = head.sub or ()
    sides, signs = split(below, lambda atom: atom.text in _RANGING)
    texts = [sign.text for sign in signs]
    is_sum = _command(head) in (r"\sum", r"\prod")
    is_listed = texts == ["="] and head.sup and not any(atom.text == "," for atom in below)
    is_between = len(texts) == 2 and {*texts} <= {r"\le", "<"} and not head.sup and (is_sum or show(sides[0]) == "1")
    letter = sides[1] if is_between else sides[0]
    if len(letter) == 1 and letter[0].letter and not letter[0].scripted and all(sides):
        ends: tuple[Expr, Expr] | None = None
        if is_listed:
            ends = reader.read(sides[1]), _limit(reader, head.sup or ())
        elif is_between:
            if not is_sum and letter[0].text not in _COUNTERS:
                reader.doubt(f"{letter[0].text} is an integer in `{show([head])}`")
            low, high = reader.read(sides[0]), _limit(reader, sides[2])
            ends = (
                apply("add", low, ONE) if texts[0] == "<" else low,
                apply("sub", high, ONE) if texts[1] == "<" and high is not INFINITY else high,
            )
        elif texts == [r"\ge"] and is_sum and not head.sup:
            ends = reader.read(sides[1]), INFINITY
        elif texts == [r"\in"] and len(sides[1]) == 1 and sides[1][0].text == "[]" and len(sides[1][0].body) == 1:
            ends = None if sides[1][0].scripted else (ONE, reader.read(sides[1][0].body))
        if ends:
            index = _fresh(reader, letter[0].text)
            return _Range(index, *ends, {letter[0].text: var(index)})
    if not below:
        found = {each for atom in everything(body) for each in _letters(atom.sub or ())}
        return _members(reader, sorted(found), head) if len(found) == 1 else None
    is_simple = len(letter) == 1 and bool(letter[0].letter) and not letter[0].scripted
    own = _letters(letter if texts[:1] in ([r"\in"], []) else below)
    if not own:
        return None
    if is_simple and texts == [r"\in"] and not head.sup and not own & _letters(sides[1]):
        index, size = _fresh(reader, letter[0].text), reader.opaque(sides[1], SIZE)
        member = piece(f"{SLOT}{HIDDEN}{size.order}", (var(index), *size.args))
        return _Range(index, ONE, size, {letter[0].text: member})
    return _members(reader, sorted(own), head)


def _members(reader: Reader, own: list[str], head: Atom) -> _Range:
    """The set is known only by how it is written. Each of its letters may vary with the member."""
    limits = head._replace(text=r"\#", word="")
    size, index = reader.opaque([limits], HIDDEN + "".join(own) + SIZE), _fresh(reader, own[0])
    meanings = {each: piece(f"{each}{HIDDEN}{size.order}", (var(index), *size.args)) for each in own}
    return _Range(index, ONE, size, meanings)


def _limit(reader: Reader, atoms: Atoms) -> Expr:
    text = show(atoms).removeprefix("+")
    if text in (r"\infty", r"-\infty"):
        return apply("neg", INFINITY) if text[0] == "-" else INFINITY
    return reader.read(atoms)


def _integral(reader: Reader, head: Atom) -> Expr:
    """One of a formula is the kernel's. Any other is read as a sum with weights, for the laws that they share."""
    atoms, start = reader.atoms, reader.index
    marks = [at for at in range(start, len(atoms) - 1) if stem(atoms[at]) in ("d", r"\mathrm{d}", r"\partial")]
    marks = [at for at in marks if not atoms[at].scripted and atoms[at + 1].text not in SIGNS]
    inner = [at for at in range(start, marks[0] if marks else len(atoms)) if atoms[at].text == r"\int"]
    if len(marks) <= len(inner) or marks[len(inner)] == start:
        reader.index = len(atoms) if not marks else reader.term_end(marks[-1])
        return reader.opaque(atoms[start - 1 : reader.index])
    at = marks[len(inner)]
    reader.index = at + 2 + (at + 2 < len(atoms) and atoms[at + 2].text == "()")
    measure, whole = atoms[at + 1 : reader.index], atoms[start - 1 : reader.index]
    if len(measure) > 1 or not measure[0].letter or measure[0].scripted or not (head.sub and head.sup):
        named = measure[-1].body if len(measure) > 1 else (head.sub or ())[:1] if stem(atoms[at]) != "d" else ()
        if len(named) != 1 or not named[0].letter or named[0].scripted or head.sup:
            return reader.opaque(whole)
        domain = head._replace(sub=(*(head.sub or ()), *measure))
        span = _members(reader, [named[0].text], domain)
        weight = piece(f"{show(atoms[at : reader.index])}{HIDDEN}{span.high.order}{WEIGHT}", span.meanings.values())
        body = apply("mul", reader.read(atoms[start:at], span.meanings), weight)
        return Expr("sum", (body, span.low, span.high), Variable(span.name, "integer"))
    index = _fresh(reader, measure[0].text)
    body = reader.read(atoms[start:at], {measure[0].text: var(index)})
    if symbols_in(body):
        return reader.opaque(whole)
    if measure[0].text.isupper():
        reader.doubt(f"`{show(atoms[at : reader.index])}` is the Lebesgue measure")
    if body.free and index not in body.free:
        reader.doubt(f"`{show(atoms[start:at])}` does not depend on {measure[0].text}")
    return Expr("integral", (body, _limit(reader, head.sub), _limit(reader, head.sup)), Variable(index))
