"""Reads a side for its structure alone. Whatever is not arithmetic becomes an opaque piece.

Sorts come later, in `sorting`. Here an expectation has a second argument, which tells under which law it is taken.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import NamedTuple

from flint import fmpq

from verify.errors import InputError
from verify.kernel.term.expr import INFINITY, ONE, PI, TWO, ZERO, E, Expr, apply, num
from verify.kernel.term.statements import compare
from verify.language.latex_reader.layout.atoms import (
    Atom,
    Atoms,
    brief,
    everything,
    is_numeral,
    is_relation,
    show,
    split,
    split_at,
)
from verify.language.latex_reader.vocabulary import (
    BRACKETS,
    DIGITS,
    GAPS,
    GROUP,
    LATTICE,
    LOOSE_FUNCTIONS,
    RELATIONS,
    SIGNS,
    TIMES,
    WORD,
    commands,
)
from verify.language.names import FUNCTION_LETTERS, FUNCTIONS
from verify.scanner.formula import binders
from verify.scanner.formula.usage import (
    TRANSPOSES,
    LetterUsage,
    head_of,
    holds_arguments,
    is_index_like,
    is_symbol,
    stem,
)
from verify.scanner.pieces import HIDDEN, SLOT, VAGUE, piece

_FENCES = {"||": "abs", r"\lfloor\rfloor": "floor", r"\lceil\rceil": "ceil"}
_NAMED = LOOSE_FUNCTIONS | commands("erf erfc lg")
# These may bind less tightly than +.
_LOOSE_INFIX = commands(
    """cup cap setminus mod bmod pmod oplus pm mp to rightarrow mapsto leftarrow gets mid | dots vdots ddots in notin
    sim parallel land lor colon longrightarrow xrightarrow backslash"""
) | {",", ";", ":", "|", *RELATIONS}
_PREFIXES = commands("nabla partial det dim deg ker Re Im #")
_OPERANDS = commands("min max Pr infty")
_WHOLE_TERM = commands("lim limsup liminf arg bigcup bigcap bigotimes bigoplus iint oint")
_EXPECTATIONS = {
    **dict.fromkeys((r"\mathbb{E}", r"\mathbf{E}", r"\mathrm{E}", r"\mathsf{E}", "E"), "mean"),
    **dict.fromkeys((r"\mathbb{P}", r"\mathbf{P}", r"\mathrm{P}", r"\mathsf{P}", "P", r"\Pr"), "probability"),
    **dict.fromkeys((r"\mathrm{Pr}", r"\mathbf{Pr}", r"\mathrm{Prob}"), "probability"),
    **dict.fromkeys((r"\mathrm{Var}", r"\mathbf{Var}", r"\mathbb{V}"), "variance"),
    **dict.fromkeys((r"\mathbb{1}", r"\mathbf{1}", r"\mathbb{I}", r"\mathrm{1}"), "indicator"),
}
_ORDERS = ("O", "o", r"\Omega", r"\Theta", r"\omega", r"\mathcal{O}", r"\mathrm{O}", r"\mathrm{poly}")
_COMPARISONS = RELATIONS | dict.fromkeys(commands("ne neq"), "!=")
_MOST_DIGITS = 40


class TermContext(NamedTuple):
    """`bound` gives what each letter stands for under a binder, and `hidden` the letters in a name's definition.

    `doubts` collects each reading that was a guess.
    """

    document: LetterUsage
    display: LetterUsage
    doubts: list[str]
    hidden: Mapping[str, frozenset[str]]
    bound: Mapping[str, Expr] = {}


def letters(atoms: Sequence[Atom]) -> set[str]:
    """Those that it shows, even among words."""
    found = [atom for atom in everything(atoms) if atom.letter or atom.word]
    return {each for atom in found for each in ([atom.text] if atom.letter else atom.word.replace("-", " ").split())}


def read_term(atoms: Sequence[Atom], context: TermContext) -> Expr:
    """Raises InputError."""
    kept = tuple(atom for atom in atoms if atom.text not in GAPS)
    if not kept:
        raise InputError("a side or an argument is empty")
    return Reader(_with_words(kept), context).whole()


def _with_words(atoms: Atoms) -> Atoms:
    """Three letters run together before a bracket are a name, and so are five anywhere."""
    out: list[Atom] = []
    run: list[Atom] = []
    for atom, after in zip(atoms, (*atoms[1:], None)):
        run.append(atom)
        is_letter = len(atom.text) == 1 and atom.text.isalpha()
        if is_letter and not atom.scripted and after and len(after.text) == 1 and after.letter and not after.spaced:
            continue
        word = "".join(each.text for each in run)
        is_applied = after is not None and after.text in BRACKETS
        if len(run) > 4 or (is_applied and (len(run) > 2 or word in ("ln", "Pr", "tr", "KL", "TV"))):
            run = [run[0]._replace(text=WORD, word=word, sub=atom.sub, sup=atom.sup)]
        out, run = out + run, []
    return tuple(out)


def command_of(atom: Atom) -> str:
    return "\\" + atom.word if atom.text == WORD else atom.text


class Reader:
    def __init__(self, atoms: Atoms, context: TermContext) -> None:
        self.atoms, self.context, self.index = atoms, context, 0

    def text(self, ahead: int = 0) -> str:
        return self.atoms[self.index + ahead].text if self.index + ahead < len(self.atoms) else ""

    def take(self) -> Atom:
        if not self.text():
            raise InputError(f"something is missing after `{brief(self.atoms)}`")
        self.index += 1
        return self.atoms[self.index - 1]

    def read(self, atoms: Sequence[Atom], bound: Mapping[str, Expr] | None = None) -> Expr:
        return read_term(atoms, self.context._replace(bound={**self.context.bound, **bound}) if bound else self.context)

    def doubt(self, reading: str) -> None:
        self.context.doubts.append(reading)

    def indices(self, atoms: Sequence[Atom]) -> list[str]:
        shown = letters(atoms) if self.context.bound else set()
        shown = shown.union(*(self.context.hidden.get(each, ()) for each in shown))
        return sorted(shown & self.context.bound.keys())

    def opaque(self, atoms: Sequence[Atom], mark: str = "") -> Expr:
        """One piece, which depends on each bound letter that it shows."""
        indices, name = self.indices(atoms), show(atoms)
        if any(atom.text in (r"\pm", r"\mp") for atom in everything(atoms)):
            mark += VAGUE
        name = f"({name})" if any(atom.text in SIGNS for atom in atoms) else name
        return piece(
            name + mark + "".join(HIDDEN + each for each in indices), map(self.context.bound.__getitem__, indices)
        )

    def term_end(self, start: int) -> int:
        ends = range(start + 1, len(self.atoms))
        return next(
            (at for at in ends if self.atoms[at].text in SIGNS and self.atoms[at - 1].ends_operand), len(self.atoms)
        )

    def whole(self) -> Expr:
        atoms = self.atoms
        if any(atom.text in _LOOSE_INFIX for atom in atoms) or atoms[-1].text in (*SIGNS, TIMES):
            return self.opaque(atoms, VAGUE * any(atom.text in (r"\mod", r"\pmod") for atom in atoms))
        if signs := {atom.text for atom in atoms if atom.text in LATTICE}:
            if len(signs) > 1 or any(atom.text in SIGNS or binders.is_binder(atom) for atom in atoms):
                return self.opaque(atoms)
            return apply(LATTICE[signs.pop()], *map(self.read, split_at(atoms, *LATTICE)))
        total = self._signed_term()
        while self.text():
            total = apply("add" if self.take().text == "+" else "sub", total, self._signed_term())
        return total

    def _signed_term(self) -> Expr:
        if self.text() in SIGNS:
            return apply("neg", self._signed_term()) if self.take().text == "-" else self._signed_term()
        start, end = self.index, self.term_end(self.index)
        for atom in self.atoms[start:end]:
            if binders.is_binder(atom) or command_of(atom) in _WHOLE_TERM:
                break
            if not _is_known(atom):
                self.index = end
                return self.opaque(self.atoms[start:end])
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
        while self._runs_on() and not self.atoms[self.index].spaced:
            divisor = apply("mul", divisor, self.factor())
            self.doubt(f"all of `{brief(self.atoms[start : self.index])}` is the divisor")
        if self.text() not in ("", "/", TIMES, *SIGNS):
            self.doubt(f"only `{brief(self.atoms[start : self.index])}` is the divisor")
        return divisor

    def _runs_on(self) -> bool:
        if not self.text() or (atom := self.atoms[self.index]).parted or stem(atom) in _EXPECTATIONS:
            return False
        return (is_symbol(atom) and command_of(atom) not in _NAMED) or atom.text == r"\sqrt"

    def factor(self) -> Expr:
        if self.text() in SIGNS:
            return apply("neg", self.factor()) if self.take().text == "-" else self.factor()
        start, value = self.index, self._primary()
        while self.text() in ("!", "'"):
            mark = self.take()
            if mark.text == "'" or self.text() == "!":
                self.index += self.text() == "!"
                value = self.opaque(self.atoms[start : self.index])
            else:
                value = self.raised(apply("factorial", value), mark)
        return value

    def raised(self, value: Expr, atom: Atom) -> Expr:
        """With the scripts of brackets, which are the atom."""
        scripts = [show(script or ()) for script in (atom.sub, atom.sup)]
        if scripts[0] == "+":
            value = apply("max", value, ZERO)
        elif atom.sub is not None:
            return self._decorated(value, atom)
        if not atom.sup:
            return value
        if self._is_transpose(atom):
            return apply("transpose", value)
        if _is_decoration(atom.sup):
            return self._decorated(value, atom._replace(sub=None))
        return apply("pow", value, self.read(atom.sup))

    def _decorated(self, value: Expr, atom: Atom) -> Expr:
        """A script may bind a letter of the value, so the value is not looked into."""
        inside = {name for name, meaning in self.context.bound.items() if meaning.free & value.free}
        indices = sorted(inside.union(self.indices([atom])))
        name = HIDDEN.join([show([atom]), str(value.order), *indices])
        return piece(name, (self.context.bound[each] for each in indices))

    def _is_transpose(self, atom: Atom) -> bool:
        power = show(atom.sup or ())
        is_followed = bool(self.text()) and self.atoms[self.index].starts_operand
        has_number = any(each.text in DIGITS or each.text == r"\frac" for part in atom.parts for each in part)
        is_number = has_number or atom.text in DIGITS or atom.text in ("e", r"\frac")
        return power in TRANSPOSES or (power == "T" and is_followed and not is_number)

    def _primary(self) -> Expr:
        if self.text() in DIGITS or (self.text() == "." and self.text(1) in DIGITS):
            return self._number()
        start, atom = self.index, self.take()
        text, command = atom.text, command_of(atom)
        if binders.is_binder(atom):
            return binders.read_binder(self, atom)
        if command in _WHOLE_TERM or "argm" in show([atom._replace(sub=None)]).replace(" ", ""):
            self.index = len(self.atoms)
            return self.opaque(self.atoms[start:])
        if command in (r"\min", r"\max") and self.text() in BRACKETS:
            entries = split_at((last := self.take()).body, ",")
            if len(entries) < 2 or any(each.text in (r"\dots", ":", r"\mid", "|") for each in last.body):
                return self.opaque((atom, last))
            return self.raised(apply(command[1:], *map(self.read, entries)), last)
        if command in _NAMED:
            return self._function(atom)
        if (op := _EXPECTATIONS.get(stem(atom))) and (found := self._expectation(atom, op)) is not None:
            return found
        if is_symbol(atom):
            return self._symbol(atom)
        if text in ("()", "[]", r"\{\}", GROUP) and atom.body:
            if text == "[]" and len(atom.body) == 1 and is_symbol(atom.body[0]) and not atom.scripted:
                self.doubt(f"the brackets in `{brief([atom])}` only group")
            is_set = text == r"\{\}" and not any(each.text in SIGNS for each in atom.body) and len(atom.body) < 2
            return self.opaque([atom]) if is_set else self.raised(self.read(atom.body), atom)
        if text in _FENCES and atom.sub is None:
            size = binders.size_of(self, atom.body) if text == "||" else None
            return self.raised(apply(_FENCES[text], self.read(atom.body)) if size is None else size, atom)
        if text == r"\|\|":
            return self.raised(apply("norm", self.read(atom.body), self._order(atom)), atom._replace(sub=None))
        if text == r"\langle\rangle" and len(pair := split_at(atom.body, ",")) == 2 and atom.sub is None:
            return self.raised(apply("inner", *map(self.read, pair)), atom)
        if text == r"\frac" and all(part and _is_differential(part[0]) for part in atom.parts):
            if len(atom.parts[0]) == 1:
                self.index = self.term_end(start)
            elif self.text() == "()" and holds_arguments(self.atoms[self.index]):
                self.take()
            return self.opaque(self.atoms[start : self.index])
        if text in (r"\frac", r"\binom", r"\sqrt"):
            op = {r"\frac": "div", r"\binom": "binomial"}.get(text, "root" if atom.parts[1:] else "sqrt")
            return self.raised(apply(op, *map(self.read, atom.parts)), atom)
        if text in _PREFIXES or not (atom.parts or text == r"\infty"):
            self.index = self._operand_end(start)
        return self.opaque(self.atoms[start : self.index], VAGUE * (text == r"\infty"))

    def _operand_end(self, start: int) -> int:
        """An operator reaches to the end of its operand's arguments, or else of the term."""
        end = self.term_end(start)
        ends = (at + 1 for at in range(start + 1, end) if self.atoms[at].text in BRACKETS)
        return next(ends, end) if self.atoms[start].text in _PREFIXES else end

    def _order(self, norm: Atom) -> Expr:
        """A norm that names no order is a variable, to be guessed."""
        order = show(norm.sub or ())
        if order in ("1", "2", r"\infty"):
            return {"1": ONE, "2": TWO}.get(order, INFINITY)
        return self.opaque(norm.sub or (), HIDDEN + "order")

    def _number(self) -> Expr:
        digits = (last := self.take()).text
        while not last.scripted and (
            self.text() in DIGITS or (self.text() == "." and self.text(1) in DIGITS and "." not in digits)
        ):
            atom, ahead = self.atoms[self.index], [self.text(step) in DIGITS for step in range(4)]
            if (atom.parted or atom.spaced) and ahead != [True, True, True, False]:
                raise InputError(f"`{digits} {atom.text}` may be one number, or two")
            digits += (last := self.take()).text
        if len(digits) > _MOST_DIGITS:
            raise InputError(f"a number has more than {_MOST_DIGITS} digits")
        if self.text() == r"\frac" and all(map(is_numeral, self.atoms[self.index].parts)) and not last.scripted:
            self.doubt(f"`{digits}{brief([self.atoms[self.index]])}` is a product")
        whole, _, decimals = digits.partition(".")
        value = num(fmpq(int(whole + decimals), 10 ** len(decimals)))
        if digits == "1" and self.text() in BRACKETS and any(map(_compares, self.atoms[self.index].body)):
            return apply("indicator", self._event(self.take().body))
        if last.sub is not None:
            self.index += self.text() in BRACKETS
            return self._decorated(value, last)
        return self.raised(value, last)

    def _function(self, head: Atom) -> Expr:
        start, name = self.index - 1, command_of(head)[1:]
        if self.text() in (*BRACKETS, GROUP):
            last = self.take()
            argument = self.read(last.body)
            if last.sup is not None:
                self.doubt(f"the power in `{brief((head, last))}` is that of the function's value")
        else:
            last, argument = head._replace(sub=None, sup=None), self.factor()
            is_first = argument.op == "num"
            while self._runs_on() and (is_first or not self.atoms[self.index].spaced):
                argument = apply("mul", argument, self.factor())
                if not is_first:
                    self.doubt(f"`{brief(self.atoms[start : self.index])}` is one value of {name}")
                is_first = False
            if self.text() not in ("", TIMES, *SIGNS):
                after = self.atoms[self.index + (self.text() == "/" and bool(self.text(1)))]
                if command_of(after) not in _NAMED and not binders.is_binder(after):
                    self.doubt(f"the argument of `{brief(self.atoms[start : self.index])}` ends there")
        if (head.sup is not None and not is_numeral(head.sup)) or (head.sub is not None and name != "log"):
            return self.opaque(self.atoms[start : self.index])
        if name in ("log", "lg"):
            value = apply("log", argument, self.read(head.sub) if head.sub else TWO if name == "lg" else E)
        else:
            value = apply(FUNCTIONS[name], argument)
        return self.raised(self.raised(value, head._replace(sub=None)), last)

    def _expectation(self, head: Atom, op: str) -> Expr | None:
        start, is_bare = self.index - 1, bool(head.letter)
        if op == "indicator" and head.sub and self.text() not in BRACKETS:
            event = head.sub[0].body if len(head.sub) == 1 and head.sub[0].text in BRACKETS else head.sub
            return apply(op, self._event(event))
        if self.text() in BRACKETS:
            last = self.atoms[self.index]
            if is_bare and not (last.text == "[]" if op == "mean" else any(map(is_relation, last.body))):
                return None
            inside = self.take().body
            if last.sup is not None and last.text == "()" and op == "mean":
                self.doubt(f"the power in `{brief((head, last))}` is that of the expectation")
        elif op == "mean" and not is_bare and self.text() and self.atoms[self.index].starts_operand:
            self.index = self.term_end(start)
            last, inside = head._replace(sub=None, sup=None), self.atoms[start + 1 : self.index]
        else:
            return None
        body, *given = split_at(inside, "|", r"\mid")
        if not body or (op == "indicator" and (given or head.scripted)):
            return self.opaque(self.atoms[start : self.index])
        if op == "indicator":
            return self.raised(apply(op, self._event(body)), last)
        law = [Atom(" ", head.token, sub=head.sub, sup=head.sup)] * head.scripted
        law += [atom for part in given for atom in (Atom("|", head.token), *part)]
        indices = self.indices(law)
        under = piece(show(law) + HIDDEN + "law", (self.context.bound[each] for each in indices))
        return self.raised(apply(op, self._event(body) if op == "probability" else self.read(body), under), last)

    def _event(self, atoms: Atoms) -> Expr:
        """An event that is no chain of relations is that some opaque quantity is positive."""
        if len(atoms) == 1 and atoms[0].text in BRACKETS and not atoms[0].scripted and atoms[0].body:
            return self._event(atoms[0].body)
        sides, signs = split(atoms, _compares)
        is_plain = not any(atom.text in _LOOSE_INFIX - RELATIONS.keys() or atom.text in LATTICE for atom in atoms)
        is_plain = is_plain and not any(atom.text in (r"\forall", r"\exists") or " " in atom.word for atom in atoms)
        if not (signs and all(sides) and is_plain and all(_is_known(atom) or _compares(atom) for atom in atoms)):
            return compare(self.opaque(atoms, HIDDEN + "event"), ">", ZERO)
        values = list(map(self.read, sides))
        parts = [compare(left, _COMPARISONS[sign.text], right) for left, sign, right in zip(values, signs, values[1:])]
        return reduce(lambda first, second: apply("and", first, second), parts)

    def _symbol(self, head: Atom) -> Expr:
        start, last = self.index - 1, head
        while self.text() == "'":
            last = self.take()
        is_applied = self.text() in BRACKETS and self._is_applied(head, self.atoms[self.index], last is not head)
        if stem(head) in ("e", r"\mathrm{e}") and last is head and head.sub is None and "e" not in self.context.bound:
            if head.sup and not _is_decoration(head.sup):
                return apply("exp", self.read(head.sup))
            if not head.sup and not is_applied:
                return E
        if head.text in (r"\Delta", r"\delta") and not head.scripted and not is_applied and self._has_operand():
            self.doubt(f"`{brief(self.atoms[start : self.index + 1])}` is a product")
        is_convolved = self.text() == TIMES and not self.atoms[self.index].token.is_dot
        if head.letter in FUNCTION_LETTERS and not is_applied and (is_convolved or show(head.sup or ()) == "-1"):
            self.doubt(f"`{stem(head)}` is a number")
        if is_applied:
            while self.take() and self.text() == "()" and self._is_second_argument():
                pass
        elif (
            head.text == WORD and self._runs_on() and head.word.isalpha() and head.word.islower() and len(head.word) > 1
        ):
            self.index = self._operand_end(start)
            return self.opaque(self.atoms[start : self.index])
        *front, last = self.atoms[start : self.index]
        if is_applied and (stem(head) in _ORDERS or stem(head).endswith("{O}")):
            return self.opaque([*front, last], f"{VAGUE}{head.token.line}:{head.token.column}")
        if last.sup and self._is_transpose(last):
            return apply("transpose", self._named([*front, last._replace(sup=None)]))
        if last.sup and not _is_decoration(last.sup) and (is_applied or self._is_power(head, last.sup)):
            return apply("pow", self._named([*front, last._replace(sup=None)]), self.read(last.sup))
        return self._named([*front, last])

    def _has_operand(self) -> bool:
        return self.text() in BRACKETS or self._runs_on()

    def _is_second_argument(self) -> bool:
        return holds_arguments(self.atoms[self.index])

    def _is_power(self, head: Atom, script: Atoms) -> bool:
        if show(script) in ("0", "1") or not all(map(_is_known, script)):
            return False
        if head.text == r"\mathcal" and not is_numeral(script):
            return False
        if not is_index_like(script):
            if head_of(head) in self.context.document.indexed or _is_juxtaposed(script):
                self.doubt(f"`{brief([head])}` is a power")
            return True
        if head_of(head) in self.context.display.bases:
            self.doubt(f"`{brief([head])}` is a power")
            return True
        return False

    def _is_applied(self, head: Atom, brackets: Atom, is_primed: bool) -> bool:
        name, (document, display, *_) = head_of(head), self.context
        # In `c(x^t)^2` the brackets are needed for the power.
        is_raised_twice = is_numeral(brackets.sup or ()) and len(brackets.body) == 1 and bool(brackets.body[0].sup)
        if is_raised_twice and 4 * document.applied[name] < document.plain[name]:
            self.doubt(f"`{brief((head, brackets))}` is a product")
            return False
        if holds_arguments(brackets):
            return True
        if (head.sup and is_numeral(head.sup) and not document.applied[name]) or name in self.context.bound:
            return bool(display.applied[name])
        if display.applied[name] or stem(head) in _ORDERS[:4] or stem(head).endswith("{O}"):
            return True
        if display.plain[name] and not is_primed:
            if document.applied[name] or head.letter in FUNCTION_LETTERS:
                self.doubt(f"`{brief((head, brackets))}` is a product")
            return False
        is_needed = brackets.sup is not None or any(atom.text in SIGNS for atom in brackets.body[1:])
        is_function = head.letter in FUNCTION_LETTERS or head.text == WORD or is_primed
        if is_function or 4 * document.applied[name] >= document.plain[name]:
            return True
        if not is_needed and brackets.body[0].text != r"\frac" and not binders.is_binder(brackets.body[0]):
            return True
        self.doubt(f"`{brief((head, brackets))}` is a product")
        return False

    def _named(self, atoms: list[Atom]) -> Expr:
        """A symbol applied to its scripts and to what its brackets hold."""
        head, arguments = atoms[0], list[Expr]()
        if len(atoms) == 1 and not head.scripted:
            if head.text in self.context.bound:
                return self.context.bound[head.text]
            if head.text == r"\pi" and head.text not in self.context.bound and self._is_constant(r"\pi"):
                return PI
            return self.opaque(atoms)

        def slots(entries: Atoms | None) -> Atoms | None:
            if not entries or _is_label(entries):
                return entries
            if len(entries) == 1 and entries[0].text == "()" and not entries[0].scripted:
                return (entries[0]._replace(parts=(slots(entries[0].body) or (),)),)
            runs, marks = split(entries, lambda atom: atom.text in (",", ";", r"\mid", "|", r"\|"))
            if not all(runs) or any(atom.text == r"\dots" for atom in entries):
                return entries
            # Two letters side by side in a script are two indices, and not their product.
            arguments.extend(self.opaque(run) if _is_juxtaposed(run) else self.read(run) for run in runs)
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
        indices = self.indices(pattern)
        name = HIDDEN.join([show(pattern), *indices])
        return piece(name, (*arguments, *(self.context.bound[each] for each in indices)))

    def _is_constant(self, letter: str) -> bool:
        """A paper that applies it or gives it subscripts may mean anything by it, except after a digit."""
        document, display, *_ = self.context
        is_taken = document.applied[letter] or document.applied[letter + "_"] or document.plain[letter + "_"]
        return not display.applied[letter] and (letter in display.multiplied or not is_taken)


def _compares(atom: Atom) -> bool:
    return atom.text in _COMPARISONS


def _is_juxtaposed(run: Atoms) -> bool:
    return len(run) > 1 and all(atom.letter or atom.text in DIGITS for atom in run) and run[0].text not in DIGITS


def _is_differential(atom: Atom) -> bool:
    return stem(atom) in ("d", r"\partial", r"\mathrm{d}")


def _is_label(script: Atoms) -> bool:
    """A script that is part of a name, such as a star or a word."""
    return all(not (is_symbol(atom) or atom.parts or atom.text in DIGITS) or len(atom.word) > 1 for atom in script)


def _is_decoration(script: Atoms) -> bool:
    """A superscript that is no exponent."""
    is_bracketed = len(script) == 1 and script[0].text in ("()", "[]") and not script[0].scripted
    is_index = is_bracketed and (is_index_like(script[0].body) or holds_arguments(script[0]))
    return is_index or _is_label(script) or any(atom.text == "," for atom in script)


def _is_known(atom: Atom) -> bool:
    """Any other atom may be an operator between its neighbours."""
    is_sign = atom.text in (*SIGNS, TIMES, "/", "!", ".") and not atom.scripted
    is_command = atom.text in _NAMED or atom.text in _PREFIXES or atom.text in _OPERANDS
    is_operand = is_symbol(atom) or bool(atom.parts) or atom.text in DIGITS or atom.text == "'"
    return is_sign or is_command or is_operand or binders.is_binder(atom)
