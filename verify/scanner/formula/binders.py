"""Reads sums, products, extremes and integrals. One over a set runs through its members, numbered from 1."""

from __future__ import annotations

from typing import NamedTuple

from verify.kernel.term.expr import INFINITY, ONE, Expr, Variable, apply, symbols_in, var
from verify.language.latex_reader.layout.atoms import Atom, Atoms, everything, show, sole, split
from verify.language.latex_reader.vocabulary import SIGNS, TIMES
from verify.language.names import commands
from verify.scanner.formula.cursor import Grouping, TermCursor
from verify.scanner.formula.looks import BINDING, command_of, is_binder, is_differential, letters, stem
from verify.scanner.pieces import HIDDEN, SIZE, SLOT, WEIGHT, piece

_COUNTERS = (*"ijklmn", r"\ell")
_RANGING = commands("in le ge ne neq sim notin subset subseteq") | {"=", "<", ">", ":"}


class _Range(NamedTuple):
    name: str
    low: Expr
    high: Expr
    meanings: dict[str, Expr]


def read_binder(reader: TermCursor, head: Atom) -> Expr:
    op, start = BINDING[command_of(head)], reader.index
    if op == "integral":
        return _integral(reader, head)
    end = reader.term_end(start) if reader.text() else start
    span = _range(reader, head, reader.atoms[start:end])
    end = _reach(reader, op, start, end, {*span.meanings} if span else letters(head.sub or ()))
    reader.index = end
    if span is None or end == start or (start > 1 and reader.atoms[start - 2].text == r"\arg"):
        return reader.opaque(reader.atoms[start - 1 : end])
    body = reader.read(reader.atoms[start:end], span.meanings)
    # A series of unknown terms is read through its partial sums.
    high = var(r"\infty" + SIZE) if span.high is INFINITY and (symbols_in(body) or op != "sum") else span.high
    return Expr(op, (body, span.low, high), Variable(span.name, "integer"))


def _reach(reader: TermCursor, op: str, start: int, end: int, indices: set[str]) -> int:
    """It takes in the later terms that show its index, and leaves out the later factors that are plainly apart."""
    atoms = reader.atoms
    for at in range(start + 1, end):
        is_apart = atoms[at].text == TIMES and op != "sum" and not indices & letters(atoms[at:end])
        is_again = is_binder(atoms[at]) and indices & letters((atoms[at].sub or ())[:1])
        inside = [atom for atom in everything(atoms[at : at + 1]) if is_binder(atom)]
        if op == "product" and atoms[at].parts and any(indices & letters(atom.sub or ()) for atom in inside):
            reader.doubt(f"`{show(atoms[start - 1 : start])}` ends before `{show(atoms[at : at + 1])}`")
            return at - (atoms[at - 1].text == TIMES)
        if is_apart or (atoms[at].text == "/" and at + 1 < end and is_binder(atoms[at + 1])):
            return at
        if is_again:
            return at - (atoms[at - 1].text == TIMES)
    reached = end
    while end < len(atoms):
        term = atoms[end : (end := reader.term_end(end))]
        if any(is_binder(atom) and (not atom.sub or indices & letters(atom.sub)) for atom in everything(term)):
            break
        if indices & {atom.text for atom in everything(term) if not atom.sub}:
            reached = end
            reader.doubt(f"`{show(atoms[start - 1 : start])}` reaches over `{show(term)}`")
    return reached


def _fresh(reader: TermCursor, letter: str) -> str:
    """A bound name is never that of a free letter, nor of an enclosing binder."""
    depth = sum(HIDDEN in name for meaning in reader.context.bound.values() for name in meaning.free)
    return f"{letter}{HIDDEN}{depth}"


def _range(reader: TermCursor, head: Atom, body: Atoms) -> _Range | None:
    if not head.sub:
        found = {each for atom in everything(body) for each in letters(atom.sub or ())}
        return _members(reader, sorted(found), head) if len(found) == 1 else None
    sides, signs = split(head.sub, lambda atom: atom.text in _RANGING)
    texts = [sign.text for sign in signs]
    is_between = len(texts) == 2 and {*texts} <= {r"\le", "<"} and not head.sup
    is_between = is_between and (_counts(head) or show(sides[0]) == "1")
    subject = sides[1] if is_between else sides[0]
    letter = _only_letter(subject)
    if letter and all(sides) and (ends := _ends(reader, head, sides, texts, is_between)):
        index = _fresh(reader, letter)
        return _Range(index, *ends, {letter: var(index)})
    if letter and texts == [r"\in"] and not head.sup and letter not in letters(sides[1]):
        index, size = _fresh(reader, letter), reader.opaque(sides[1], SIZE)
        member = piece(f"{SLOT}{HIDDEN}{size.order}", (var(index), *size.args))
        return _Range(index, ONE, size, {letter: member})
    own = letters(subject if texts[:1] in ([r"\in"], []) else head.sub)
    return _members(reader, sorted(own), head) if own else None


def _counts(head: Atom) -> bool:
    return command_of(head) in (r"\sum", r"\prod")


def _only_letter(atoms: Atoms) -> str | None:
    return atoms[0].text if len(atoms) == 1 and atoms[0].letter and not atoms[0].scripted else None


def _ends(
    reader: TermCursor, head: Atom, sides: list[Atoms], signs: list[str], is_between: bool
) -> tuple[Expr, Expr] | None:
    r"""Of a range of integers: `i = a` up to b, `a \le i < b`, `i \ge a` or `i \in [n]`."""
    if signs == ["="] and head.sup and not any(atom.text == "," for atom in sides[1]):
        first, last = show(sides[1]), show(head.sup)
        if last in ("0", "1") and not first.startswith(("-", "0")) and first != last:
            reader.doubt(Grouping(f"`{show([head])}` counts upwards"))
        return reader.read(sides[1]), _limit(reader, head.sup)
    if is_between:
        if show(sides[1]) == "p" or not (_counts(head) or show(sides[1]) in _COUNTERS):
            reader.doubt(f"{show(sides[1])} runs through the integers in `{show([head])}`")
        low, high = reader.read(sides[0]), _limit(reader, sides[2])
        return (
            apply("add", low, ONE) if signs[0] == "<" else low,
            apply("sub", high, ONE) if signs[1] == "<" and high is not INFINITY else high,
        )
    if signs == [r"\ge"] and _counts(head) and not head.sup:
        return reader.read(sides[1]), INFINITY
    if signs == [r"\in"] and (members := sole(sides[-1], "[]")) and len(members.body) == 1:
        if reader.context.document.counts_from_zero:
            reader.doubt(f"`{members.shown}` starts at 1")
        return ONE, reader.read(members.body)
    return None


def _members(reader: TermCursor, own: list[str], head: Atom) -> _Range:
    """The set is known only by how it is written. Each of its letters may vary with the member."""
    limits = head._replace(text=r"\#", word="")
    size, index = reader.opaque([limits], HIDDEN + "".join(own) + SIZE), _fresh(reader, own[0])
    meanings = {each: piece(f"{each}{HIDDEN}{size.order}", (var(index), *size.args)) for each in own}
    return _Range(index, ONE, size, meanings)


def _limit(reader: TermCursor, atoms: Atoms) -> Expr:
    text = show(atoms).removeprefix("+")
    if text in (r"\infty", r"-\infty"):
        return apply("neg", INFINITY) if text[0] == "-" else INFINITY
    return reader.read(atoms)


def _integral(reader: TermCursor, head: Atom) -> Expr:
    """One of a formula is the kernel's. Any other is read as a sum with weights, for the laws that they share."""
    atoms, start = reader.atoms, reader.index
    marks = [at for at in range(start, len(atoms) - 1) if is_differential(atoms[at])]
    marks = [at for at in marks if not atoms[at].scripted and atoms[at + 1].text not in SIGNS]
    inner = [at for at in range(start, marks[0] if marks else len(atoms)) if atoms[at].text == r"\int"]
    if len(marks) <= len(inner) or marks[len(inner)] == start:
        return reader.opaque_until(start - 1, reader.term_end(marks[-1]) if marks else len(atoms))
    at = marks[len(inner)]
    reader.index = at + 2 + (at + 2 < len(atoms) and atoms[at + 2].text == "()")
    measure, whole = atoms[at + 1 : reader.index], atoms[start - 1 : reader.index]
    if not (_only_letter(measure) and head.sub and head.sup):
        named = measure[-1].body if len(measure) > 1 else (head.sub or ())[:1] if stem(atoms[at]) != "d" else ()
        if not _only_letter(named) or head.sup:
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
    if measure[0].text.isupper() or measure[0].letter in ("mu", "nu", "pi"):
        reader.doubt(f"`{show(atoms[at : reader.index])}` is the Lebesgue measure")
    if body.free and index not in body.free:
        reader.doubt(f"`{show(atoms[start:at])}` does not depend on {measure[0].text}")
    return Expr("integral", (body, _limit(reader, head.sub), _limit(reader, head.sup)), Variable(index))
