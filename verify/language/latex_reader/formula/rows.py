"""Splits a display into its relations. The hard part is to tell a side that goes on from a new formula."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from verify.errors import InputError
from verify.kernel.term.claim import Relation
from verify.language import orders
from verify.language.elaborate import Elaborator
from verify.language.latex_reader.formula.conditions import Condition, read_branches
from verify.language.latex_reader.formula.context import FormulaContext
from verify.language.latex_reader.formula.expressions import ExpressionParser
from verify.language.latex_reader.formula.refusals import unknown
from verify.language.latex_reader.formula.remarks import Stated, without_remarks
from verify.language.latex_reader.layout.atoms import (
    CASES,
    Atom,
    Atoms,
    brief,
    check_links,
    is_relation,
    show,
    sole,
    split,
    trimmed,
    without_gaps,
)
from verify.language.latex_reader.tex.tokens import Token
from verify.language.latex_reader.vocabulary import (
    BREAK,
    CONNECTIVES,
    DIGITS,
    GAPS,
    OTHER_RELATIONS,
    PAUSES,
    PUNCTUATION,
    RELATIONS,
    UNEQUAL,
    UP_TO_A_CONSTANT,
    WIDE,
)
from verify.language.syntax import Node


class DisplayLink(NamedTuple):
    """One relation, at its sign. One case of a `cases` side comes with its `condition`.

    `symbol` is an error for a sign that cannot be checked, and a side that cannot be parsed is one too. A link that
    `follows` starts from the right side of the link before it.
    """

    left: Node | InputError
    symbol: str | InputError
    right: Node | InputError
    sign: Token
    written: str
    notes: tuple[str, ...] = ()
    follows: bool = False
    condition: Condition = Condition()

    def meaning(self, names: Elaborator) -> Relation | list[InputError]:
        """The relation, or each reason why there is none."""
        left, symbol, right = self[:3]
        if isinstance(left, Node) and isinstance(symbol, str) and isinstance(right, Node):
            try:
                return _relation(left, symbol, right, names)
            except InputError as fault:
                return _faults(names, left, right) or [fault]
        return [*_faults(names, left), *([symbol] if isinstance(symbol, InputError) else []), *_faults(names, right)]


def _relation(left: Node, symbol: str, right: Node, names: Elaborator) -> Relation:
    if symbol not in UP_TO_A_CONSTANT:
        return names.link(left, symbol, right)
    smaller, larger = (left, right) if UP_TO_A_CONSTANT[symbol] == "<=" else (right, left)
    found = orders.relation(smaller, "<=", Node("call", larger.at, "O", (larger,)), names.expression)
    names.link(smaller, "<=", larger)  # refuses sides of the wrong sorts
    return found if smaller is left else Relation(found.right, ">=", found.left)


def _faults(names: Elaborator, *sides: Node | InputError) -> list[InputError]:
    faults = []
    for side in sides:
        try:
            if isinstance(side, InputError):
                faults.append(side)
            elif not orders.has_order(side):
                names.expression(side)
        except InputError as fault:
            faults.append(fault)
    return faults


class _Piece(NamedTuple):
    """A run of atoms, with the gaps and the punctuation before it."""

    before: Atoms
    atoms: Atoms


def read_links(atoms: Atoms, context: FormulaContext, stated: Stated, one_formula: bool = False) -> list[DisplayLink]:
    """`one_formula`: the rows are those of a `multline`."""
    context = context.of(atoms)
    rows, breaks = split(atoms, lambda atom: atom.text == BREAK)
    kept: list[Atom] = []
    remarks: dict[int, list[str]] = {}
    for index, row in enumerate(rows):
        kept += [*without_remarks(row, context, stated), *breaks[index : index + 1]]
        if row:
            remarks.setdefault(row[0].token.row, []).extend(_take_notes(context))
    links = [link for chain in _chains(trimmed(tuple(kept)), one_formula) for link in _read_chain(chain, context)]
    # A remark belongs to the last relation at or above its row.
    position = 0
    for row_number, notes in remarks.items() if links else ():
        while position + 1 < len(links) and links[position + 1].sign.row <= row_number:
            position += 1
        links[position] = links[position]._replace(notes=(*links[position].notes, *notes))
    return links


def _take_notes(context: FormulaContext) -> list[str]:
    notes, context.log.notes = context.log.notes, []
    return notes


def _pieces(atoms: Atoms) -> Iterator[_Piece]:
    before: list[Atom] = []
    run: list[Atom] = []
    for atom, after in zip(atoms, (*atoms[1:], None)):
        in_number = atom.text == "." and after is not None and after.text not in GAPS
        if atom.text in PAUSES and not in_number and not atom.scripted:
            if run:
                yield _Piece(tuple(before), tuple(run))
                before, run = [], []
            before.append(atom)
        else:
            run.append(atom)
    if run:
        yield _Piece(tuple(before), tuple(run))


def _is_sign(atom: Atom) -> bool:
    return is_relation(atom) or atom.text in OTHER_RELATIONS


def _chains(atoms: Atoms, one_formula: bool) -> list[list[Atom]]:
    pieces = list(_pieces(atoms))
    chains: list[list[Atom]] = []
    complete = False
    # How many `&` stand before this piece in its row, and before the first relation of each formula in that row.
    column, columns = 0, list[int]()
    for index, piece in enumerate(pieces):
        gaps = [atom.text for atom in piece.before]
        column = gaps[::-1][: gaps[::-1].index(BREAK)].count("&") if BREAK in gaps else column + gaps.count("&")
        if not chains or _starts_anew(chains[-1], complete, pieces[index : index + 2], one_formula):
            chains.append([])
            complete, columns = False, [] if BREAK in gaps else columns
        elif BREAK in gaps and not one_formula and column in columns[: len(columns) - complete]:
            raise piece.atoms[0].error(
                "this row has two readings: it stands under one formula of the row above, and follows another; "
                "write out its left side, or give each chain its own display"
            )
        chains[-1] += piece.atoms
        if not complete and any(map(_is_sign, piece.atoms)):
            columns.append(column)
            complete = True
    return chains


def _starts_anew(chain: list[Atom], complete: bool, pieces: list[_Piece], one_formula: bool) -> bool:
    """Whether the first piece starts a new formula. The `chain` so far is `complete` if it has a relation."""
    (before, atoms), last = pieces[0], chain[-1]
    first, gaps = atoms[0], [atom.text for atom in before]
    if _is_sign(first):
        return False
    if not {*gaps}.isdisjoint(PUNCTUATION):
        _check_comma(chain, pieces[0])
        return True
    if not last.ends_operand or not (first.starts_operand or first.text == "-"):
        return False
    following = pieces[1] if len(pieces) > 1 else None
    aligned = bool(following and _is_sign(following.atoms[0]) and [a.text for a in following.before] == ["&"])
    related = aligned or any(map(_is_sign, atoms))
    indented = BREAK in gaps and gaps[-1] != BREAK
    hangs = indented and (first.closing or WIDE in gaps[gaps.index(BREAK) :])
    if first.text == "-":
        if one_formula or not (complete and related):
            return False
        if aligned and not indented and WIDE not in gaps:
            return True
    elif complete and related and not one_formula and not hangs:
        return True
    start, end = brief(chain[-6:]), brief(atoms[:6])
    joined = rf"{start} {end}" if first.text == "-" else rf"{start}\cdot {end}"
    advice = "put a comma after the first part, or end it with the operator"
    raise first.ambiguous(f"{start} {' '.join(gaps)} {end}", joined, f"{start}, {end}", advice)


def _check_comma(chain: list[Atom], piece: _Piece) -> None:
    r"""`x \le 1,000 \le y` and `0 \le x, y \le 1` are not two relations each."""
    comma, first = piece.before[0], piece.atoms[0]
    if len(piece.before) > 1 or comma.text != ",":
        return
    start, end = brief(chain[-6:]), brief(piece.atoms[:6])
    if chain[-1].text in DIGITS and first.text in DIGITS and not (first.spaced or first.parted):
        raise comma.ambiguous(f"{start},{end}", start + end, rf"{start},\quad {end}")
    signs = [atom.text for atom in (*chain[-2:-1], *piece.atoms[1:2]) if _is_sign(atom)]
    if chain[-1].letter and first.letter and len(signs) == 2:
        both = f"{chain[-1].shown} and {first.shown} both between the ends"
        raise comma.ambiguous(f"{start}, {end}", both, rf"{start},\quad {end}")


def _read_chain(chain: list[Atom], context: FormulaContext) -> Iterator[DisplayLink]:
    sides, signs = split(chain, _is_sign)
    # These change what the other links claim.
    if refused := [atom for atom in chain if atom.text in CONNECTIVES or (not signs and atom.text in (r"\to", r"\in"))]:
        raise unknown(refused[0])
    if not signs:
        ExpressionParser(without_gaps(chain), chain[0], context).whole()
        raise chain[0].error(rf"`{brief(chain)}` is not a relation: it has no <, \le, =, \ge or >")
    if not sides[0]:
        raise signs[0].error("this relation has no left side; a chain must stand in one display")
    check_links(sides)
    left, left_notes = _read_side(sides[0], signs[0], context)
    for sign, before, side in zip(signs, sides, sides[1:]):
        branches = _separate_cases(side, context) if sign is signs[-1] else []
        right, right_notes = (branches[0][0], _take_notes(context)) if branches else _read_side(side, sign, context)
        symbol, written, notes = _read_sign(sign, before), show((*before, sign, *side)), (*left_notes, *right_notes)
        link = DisplayLink(left, symbol, right, sign.token, written, notes, follows=sign is not signs[0])
        yield from [link._replace(right=value, condition=condition) for value, condition in branches] or [link]
        left, left_notes = right, right_notes


def _read_side(side: Atoms, sign: Atom, context: FormulaContext) -> tuple[Node | InputError, list[str]]:
    try:
        return ExpressionParser(without_gaps(side), sign, context).whole(), _take_notes(context)
    except InputError as fault:
        return fault, _take_notes(context)


def _read_sign(sign: Atom, before: Atoms) -> str | InputError:
    if not sign.scripted and (sign.text in UNEQUAL or sign.text in UP_TO_A_CONSTANT):
        return "!=" if sign.text in UNEQUAL else sign.text
    if not is_relation(sign):
        return unknown(sign)
    if sign.scripted:
        return sign.error(f"`{sign.shown}` is not a relation that can be checked")
    if sign.text == "=" and before and before[-1].text == "!" and before[-1].spaced and not sign.spaced:
        return before[-1].ambiguous("!=", r"\ne", "! =")
    return RELATIONS[sign.text]


def _separate_cases(side: Atoms, context: FormulaContext) -> list[tuple[Node, Condition]]:
    """Cases with no "otherwise" claim each value under its own condition, and nothing elsewhere."""
    if not sole(side, CASES):
        return []
    try:
        branches = read_branches(side[0], ExpressionParser((), side[0], context))
    except InputError:
        return []
    return [(value, condition) for value, condition in branches if condition] if branches[-1][1] else []
