"""Reads a letter with its scripts and brackets. The paper's usage tells a power from an index, and f(x) from c(x)."""

from __future__ import annotations

import re

from verify.kernel.term.expr import PI, E, Expr, apply
from verify.language.latex_reader.layout.atoms import Atom, Atoms, brief, is_numeral, show, sole, split
from verify.language.latex_reader.vocabulary import BRACKETS, DIGITS, SIGNS, TIMES, WORD
from verify.language.names import FUNCTION_LETTERS
from verify.scanner.formula.cursor import TermCursor
from verify.scanner.formula.looks import (
    SEPARATORS,
    head_of,
    holds_arguments,
    is_binder,
    is_capital,
    is_decoration,
    is_index_like,
    is_known,
    is_label,
    is_symbol,
    stem,
)
from verify.scanner.pieces import HIDDEN, SLOT, VAGUE, piece

# In any font, and under any accent.
_ORDER = re.compile(r"(\\\w+\{)*(O|o|\\Omega|\\Theta)\}*")
_ORDERS_IF_APPLIED = (r"\omega", r"\mathrm{poly}", r"\mathrm{polylog}", r"\mathrm{negl}")


def read_symbol(reader: TermCursor, head: Atom) -> Expr:
    start = reader.index - 1
    while reader.text() == "'":
        reader.take()
    is_primed = reader.index > start + 1
    is_applied = reader.text() in BRACKETS and _is_applied(reader, head, is_primed)
    if head_of(head) in ("e", r"\mathrm{e}") and not is_primed and "e" not in reader.context.bound:
        is_iterate = head.text in reader.context.document.indexed and is_index_like(head.sup or ())
        if is_iterate or (head.text in reader.context.document.variables and (not head.sup or is_numeral(head.sup))):
            reader.doubt("`e` is Euler's number")
        if head.sup and not is_decoration(head.sup):
            return apply("exp", reader.read(head.sup))
        if not head.sup and not is_applied:
            return E
    if is_applied:
        reader.take()
        while reader.text() == "()" and holds_arguments(reader.next):
            reader.take()
    elif head.text == WORD and head.word.isalpha() and head.word.islower() and head.word[1:] and reader.runs_on():
        return reader.opaque_until(start, reader.operand_end(start))
    else:
        _doubt_operator(reader, head, start)
    *front, last = reader.since(start)
    if is_applied and (_is_order(head) or stem(head) in _ORDERS_IF_APPLIED):
        return reader.opaque([*front, last], f"{VAGUE}{head.token.line}:{head.token.column}")
    if last.sup and reader.is_transposed(last):
        return apply("transpose", _named(reader, [*front, last._replace(sup=None)]))
    if last.sup and not is_decoration(last.sup) and (is_applied or _is_power(reader, head, last.sup)):
        return apply("pow", _named(reader, [*front, last._replace(sup=None)]), reader.read(last.sup))
    return _named(reader, [*front, last])


def _doubt_operator(reader: TermCursor, head: Atom, start: int) -> None:
    r"""`\Delta x` may be a difference, `dx` a differential, `u * v` a convolution, and `f^{-1}` an inverse function."""
    is_difference = head.text in (r"\Delta", r"\delta") and (reader.text() in BRACKETS or reader.runs_on())
    is_derivative = (
        head.text in ("d", "D") and reader.runs_on() and reader.next.letter in (*FUNCTION_LETTERS, *"stuvwxyz")
    )
    if (is_difference or is_derivative) and not head.scripted:
        reader.doubt(f"`{brief((*reader.since(start), reader.next))}` is a product")
    is_crossed = reader.text() == TIMES and not reader.next.token.is_dot
    if head.letter in FUNCTION_LETTERS:
        is_doubtful = is_crossed or show(head.sup or ()) == "-1"
    else:
        is_doubtful = is_crossed and reader.index + 1 < len(reader.atoms) and is_symbol(reader.atoms[reader.index + 1])
    if is_doubtful:
        reader.doubt(f"`{stem(head)}` is a number")


def _is_order(head: Atom) -> bool:
    return bool(_ORDER.fullmatch(stem(head)))


def _is_juxtaposed(run: Atoms) -> bool:
    return (
        len(run) > 1 and all(atom.letter or atom.text in DIGITS for atom in run) and run[0].text not in DIGITS - {"0"}
    )


def _is_power(reader: TermCursor, head: Atom, script: Atoms) -> bool:
    if show(script) in ("0", "1") or not all(map(is_known, script)):
        return False
    if head.text == r"\mathcal" and not is_numeral(script):
        return False
    if is_index_like(script) and head_of(head) not in reader.context.display.bases:
        return False
    if is_index_like(script) or _is_juxtaposed(script) or head_of(head) in reader.context.document.indexed:
        reader.doubt(f"`{head.shown}` is a power")
    elif is_capital(head) and len([atom for atom in head.sub or () if atom.letter or atom.text in DIGITS]) == 2:
        reader.doubt(f"`{head.shown}` is the power of an entry, and no entry of a power")
    return True


def _is_applied(reader: TermCursor, head: Atom, is_primed: bool) -> bool:
    """To the brackets that come next. The display's own usage counts before the paper's."""
    name, brackets, (document, display, *_) = head_of(head), reader.next, reader.context
    is_function_letter = head.letter in FUNCTION_LETTERS
    is_mostly_plain = 4 * document.applied[name] < document.plain[name]
    # In `c(x^t)^2` the brackets are needed for the power.
    is_raised_twice = is_numeral(brackets.sup or ()) and len(brackets.body) == 1 and bool(brackets.body[0].sup)
    if not (is_raised_twice and is_mostly_plain):
        if holds_arguments(brackets) or display.applied[name]:
            return True
        if (is_numeral(head.sup or ()) and not document.applied[name]) or name in reader.context.bound:
            return False
        if _is_order(head) or is_primed:
            return True
        if display.plain[name]:
            if not (document.applied[name] or is_function_letter):
                return False
        elif is_function_letter or head.text == WORD or not (is_mostly_plain and _suits_product(brackets)):
            return True
    reader.doubt(f"`{brief((head, brackets))}` is a product")
    return False


def _suits_product(brackets: Atom) -> bool:
    first, *rest = brackets.body
    is_needed = brackets.sup is not None or any(atom.text in SIGNS for atom in rest)
    return is_needed or first.text == r"\frac" or is_binder(first)


def _named(reader: TermCursor, atoms: list[Atom]) -> Expr:
    """A symbol applied to its scripts and to what its brackets hold."""
    head, arguments = atoms[0], list[Expr]()
    if len(atoms) == 1 and not head.scripted:
        if head.text in reader.context.bound:
            return reader.context.bound[head.text]
        if head.text != r"\pi" or not _is_constant(reader, head.text):
            return reader.opaque(atoms)
        if head.text in reader.context.document.variables - reader.context.display.multiplied:
            reader.doubt(r"`\pi` is 3.14...")
        return PI

    def slots(entries: Atoms | None) -> Atoms | None:
        if not entries or is_label(entries):
            return entries
        if brackets := sole(entries, "()"):
            return (brackets._replace(parts=(slots(brackets.body) or (),)),)
        runs, marks = split(entries, lambda atom: atom.text in SEPARATORS)
        if not all(runs) or any(atom.text == r"\dots" for atom in entries):
            return entries
        # Two letters side by side in a script are two indices, and not their product.
        arguments.extend(reader.opaque(run) if _is_juxtaposed(run) else reader.read(run) for run in runs)
        slot = Atom(SLOT, head.token)
        return (slot, *(each for mark in marks for each in (mark, slot)))

    pattern = [
        atom._replace(
            parts=(slots(atom.body) or (),) if place and atom.parts else atom.parts,
            sub=slots(atom.sub),
            sup=slots(atom.sup),
        )
        for place, atom in enumerate(atoms)
    ]
    indices = reader.indices(pattern)
    return piece(HIDDEN.join([show(pattern), *indices]), (*arguments, *indices.values()))


def _is_constant(reader: TermCursor, letter: str) -> bool:
    """A paper that applies it or gives it subscripts may mean anything by it, except after a digit."""
    document, display, *_ = reader.context
    is_taken = document.applied[letter] or document.applied[letter + "_"] or document.plain[letter + "_"]
    return not display.applied[letter] and (letter in display.multiplied or not is_taken)
