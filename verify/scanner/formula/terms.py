"""Reads a side for its structure alone: sums, products, numbers and brackets. The rest becomes opaque pieces.

The reader of `check` refuses whatever has two readings. This one takes the likelier, and notes that as a doubt.
Sorts come later, in `sorting`.
"""

from __future__ import annotations

import re
from itertools import zip_longest

from flint import fmpq

from verify.errors import InputError
from verify.kernel.term.expr import INFINITY, ONE, TWO, Expr, apply, num
from verify.language.latex_reader.layout.atoms import Atom, Atoms, brief, everything, is_numeral, show, split_at
from verify.language.latex_reader.vocabulary import BRACKETS, DIGITS, EXTREMES, GROUP, LATTICE, NORM, SIGNS, TIMES
from verify.language.names import commands
from verify.scanner.formula import binders, functions, symbols
from verify.scanner.formula.cursor import Grouping, TermContext, TermCursor
from verify.scanner.formula.looks import (
    EXPECTATIONS,
    LOOSE_INFIX,
    NAMED_FUNCTIONS,
    PREFIXES,
    command_of,
    holds_arguments,
    is_binder,
    is_capital,
    is_differential,
    is_known,
    is_symbol,
    stem,
)
from verify.scanner.formula.mending import UNPAIRED
from verify.scanner.pieces import HIDDEN, SIZE, VAGUE

_FENCES = {"||": "abs", r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceil"}
_ORDERS_OF_NORMS = {"1": ONE, "2": TWO, r"\infty": INFINITY}
_WHOLE_TERM = commands("lim limsup liminf arg bigcup bigcap bigotimes bigoplus iint oint")
_MOST_DIGITS, _MOST_ATOMS = 40, 1500


def read_side(atoms: Atoms, context: TermContext) -> tuple[Expr | str, tuple[str, ...]]:
    """The term, or why it cannot be read; and the guesses that went into it."""
    texts, context = [atom.text for atom in everything(atoms)], context._replace(doubts=[])
    if len(texts) > _MOST_ATOMS:
        return f"a side has more than {_MOST_ATOMS:,} symbols", ()
    if UNPAIRED in texts:
        return "a bracket has no partner", ()
    try:
        return _TermReader(atoms, context).whole(), tuple(context.doubts)
    except InputError as error:
        return error.message, ()


class _TermReader(TermCursor):
    def whole(self) -> Expr:
        atoms = self.atoms
        if any(atom.text in LOOSE_INFIX for atom in atoms) or atoms[-1].text in (*SIGNS, TIMES):
            return self.opaque(atoms, VAGUE * any(atom.text in (r"\mod", r"\pmod") for atom in atoms))
        if signs := {atom.text for atom in atoms if atom.text in LATTICE}:
            if len(signs) > 1 or any(atom.text in SIGNS or is_binder(atom) for atom in atoms):
                return self.opaque(atoms)
            sign = signs.pop()
            self.doubt(f"`{sign}` is the {LATTICE[sign]}imum")
            return apply(LATTICE[sign], *map(self.read, split_at(atoms, sign)))
        total = self._signed_term()
        while self.text():
            total = apply("add" if self.take().text == "+" else "sub", total, self._signed_term())
        return total

    def _signed_term(self) -> Expr:
        if self.text() in SIGNS:
            return apply("neg", self._signed_term()) if self.take().text == "-" else self._signed_term()
        end = self.term_end(self.index)
        for atom in self.atoms[self.index : end]:
            if is_binder(atom) or command_of(atom) in _WHOLE_TERM:
                break
            if not is_known(atom):
                return self.opaque_until(self.index, end)
        product = self.factor()
        while self.text() not in ("", *SIGNS):
            if self.text() == "/":
                self.take()
                product = apply("div", product, self._divisor())
            else:
                self.index += self.text() == TIMES or (self.text() == "." and self.text(1) not in DIGITS)
                product = apply("mul", product, self.factor())
        return product

    def _divisor(self) -> Expr:
        start, divisor = self.index, self.factor()
        while self.runs_on() and not self.next.spaced:
            divisor = apply("mul", divisor, self.factor())
            self.doubt(Grouping(f"all of `{brief(self.since(start))}` is the divisor"))
        if self.text() not in ("", "/", TIMES, *SIGNS):
            self.doubt(Grouping(f"only `{brief(self.since(start))}` is the divisor"))
        return divisor

    def factor(self) -> Expr:
        if self.text() in SIGNS:
            return apply("neg", self.factor()) if self.take().text == "-" else self.factor()
        start, value = self.index, self._primary()
        while self.text() in ("!", "'"):
            mark = self.take()
            if mark.text == "'" or self.text() == "!":
                value = self.opaque_until(start, self.index + (self.text() == "!"))
            else:
                value = self.raised(apply("factorial", value), mark)
        return value

    def _primary(self) -> Expr:
        if self.text() in DIGITS or (self.text() == "." and self.text(1) in DIGITS):
            return self._number()
        start, atom = self.index, self.take()
        text, command = atom.text, command_of(atom)
        if is_binder(atom):
            return binders.read_binder(self, atom)
        if command in _WHOLE_TERM or (not atom.letter and "argm" in show([atom._replace(sub=None)]).replace(" ", "")):
            return self.opaque_until(start, len(self.atoms))
        if command in EXTREMES and self.text() in BRACKETS:
            return functions.read_extreme(self, atom)
        if command in NAMED_FUNCTIONS:
            return functions.read_function(self, atom)
        if (found := functions.read_expectation(self, atom)) is not None:
            return found
        if is_symbol(atom):
            return symbols.read_symbol(self, atom)
        if (found := self._fenced(atom)) is not None:
            return found
        if text == r"\frac" and all(part and is_differential(part[0]) for part in atom.parts):
            is_applied = self.text() == "()" and holds_arguments(self.next)
            return self.opaque_until(start, self.term_end(start) if len(atom.body) == 1 else self.index + is_applied)
        if text in (r"\frac", r"\binom", r"\sqrt"):
            op = {r"\frac": "div", r"\binom": "binomial"}.get(text, "root" if atom.parts[1:] else "sqrt")
            return self.raised(apply(op, *map(self.read, atom.parts)), atom)
        if text == r"\infty":
            return self.opaque([atom], VAGUE)
        self.index = self.operand_end(start) if text in PREFIXES or not atom.parts else self.index
        *front, last = self.since(start)
        if text == r"\nabla" and last.text in BRACKETS and self.is_transposed(last):
            return apply("transpose", self.opaque([*front, last._replace(sup=None)]))
        return self.opaque([*front, last])

    def _fenced(self, atom: Atom) -> Expr | None:
        text = atom.text
        if text in (*BRACKETS, GROUP) and atom.body:
            if text == r"\{\}" and len(atom.body) == 1:
                return self.opaque([atom])
            if not _only_groups(atom) or (text == "[]" and self.context.document.has_integer_part):
                self.doubt(f"the brackets in `{atom.shown}` only group")
            return self.raised(self.read(atom.body), atom)
        if text in _FENCES and atom.sub is None:
            if text == "||" and len(atom.body) == 1 and atom.body[0].text in (r"\mathcal", r"\mathscr", r"\{\}"):
                return self.raised(self.opaque(atom.body, SIZE), atom)
            if text == "||" and _may_be_size(atom.body):
                self.doubt(f"`{brief([atom])}` is an absolute value")
            return self.raised(apply(_FENCES[text], self.read(atom.body)), atom)
        if text == NORM:
            # A norm that names no order has a variable for it, to be guessed.
            order = _ORDERS_OF_NORMS.get(show(atom.sub or ()), self.opaque(atom.sub or (), HIDDEN + "order"))
            return self.raised(apply("norm", self.read(atom.body), order), atom._replace(sub=None))
        if text == r"\langle\rangle" and len(pair := atom.entries) == 2 and atom.sub is None:
            return self.raised(apply("inner", *map(self.read, pair)), atom)
        return None

    def _number(self) -> Expr:
        digits = (last := self.take()).text
        while not last.scripted and (
            self.text() in DIGITS or (self.text() == "." and self.text(1) in DIGITS and "." not in digits)
        ):
            is_thousands = [self.text(step) in DIGITS for step in range(4)] == [True, True, True, False]
            if (self.next.parted or self.next.spaced) and not is_thousands:
                raise InputError(f"`{digits} {self.text()}` may be one number, or two")
            digits += (last := self.take()).text
        if len(digits) > _MOST_DIGITS:
            raise InputError(f"a number has more than {_MOST_DIGITS} digits")
        if self.text() == r"\frac" and all(map(is_numeral, self.next.parts)) and not last.scripted:
            self.doubt(Grouping(f"`{digits}{self.next.shown}` is a product"))
        if self.text() == "." and self.text(1) in (r"\overline", r"\bar", r"\dot"):
            raise InputError("a repeating decimal is not read")
        after = re.sub(r"\\mathrm|[{}]", "", show(self.atoms[self.index : self.index + 3]))
        if re.match(r"[eE]\^?-?\d", after) and not self.next.spaced and (digits == "1" or not self.next.scripted):
            self.doubt(f"`{digits}{after[0]}` starts no power of ten")
        whole, _, decimals = digits.partition(".")
        value = num(fmpq(int(whole + decimals), 10 ** len(decimals)))
        if digits == "1" and self.text() in BRACKETS and any(map(functions.compares, self.next.body)):
            return apply("indicator", functions.read_event(self, self.take().body))
        if last.sub is not None:
            self.index += self.text() in BRACKETS
            return self.decorated(value, last)
        return self.raised(value, last)


def _may_be_size(body: Atoms) -> bool:
    """`|A + B|` may count a set, and `|2S|` be a determinant. The last capitals are left to random variables."""
    plain = (atom for atom, after in zip_longest(body, body[1:]) if after is None or after.text not in BRACKETS)
    return len(body) > 1 and any(is_capital(atom) and stem(atom) not in (*EXPECTATIONS, *"XYZ") for atom in plain)


def _only_groups(brackets: Atom) -> bool:
    """Braces may be a set or a fractional part, `(a/p)` Legendre's symbol, and square brackets an integer part.

    The last are trusted around a sum that has brackets or a big operator of its own, and before a subscript.
    A binomial coefficient in brackets may count multisets.
    """
    if brackets.text != "[]":
        is_legendre = [(atom.text, *map(show, atom.parts[1:])) for atom in brackets.body] == [(r"\frac", "p")]
        is_notation = is_legendre or [atom.text for atom in brackets.body] == [r"\binom"]
        return brackets.text != r"\{\}" and not (is_notation and not brackets.scripted)
    is_nested = any(atom.text in BRACKETS or is_binder(atom) for atom in everything(brackets.body))
    return brackets.sub is not None or (is_nested and any(atom.text in SIGNS for atom in brackets.body))
