"""Cuts a formula into its chains of relations, and tells them from the remarks and conditions beside them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile, zip_longest
from typing import NamedTuple

from verify.language.latex_reader.layout.atoms import Atom, Atoms, brief, everything, show, sole, split, split_at
from verify.language.latex_reader.vocabulary import (
    BREAK,
    CONNECTIVES,
    DIGITS,
    GAPS,
    PAUSES,
    PUNCTUATION,
    TIMES,
    WIDE,
    WORD,
)
from verify.language.names import commands
from verify.scanner.formula.looks import is_binder
from verify.scanner.formula.mending import SIGNS_OF_LINKS

_CONDITIONS = r"if|for|where|since|as|when|whenever|because|with|provided|given|using|use|by|from|let|recall|assuming"
_PROSE = re.compile(
    rf"(?i)[()\[\],.;]|({_CONDITIONS}|and|or|so|then|thus|hence|such|s\.t|subject|otherwise|i\.e|a\.s|w\.p|which|iff|is)\b"
)
_GIVES = re.compile(rf"(?i)\W*({_CONDITIONS})\b")
_GIVES_PLAINLY = re.compile(rf"(?i)(\W|\b({_CONDITIONS}|and|that|all|any|each|every)\b)*")
_CONCLUDES = re.compile(r"(?i)\W*(and|so|then|thus|hence|which)\b")
# These end a side, and make no link.
NO_LINKS = commands("in notin to rightarrow longrightarrow")
_QUANTIFIERS = commands("forall exists")
_JOINING = CONNECTIVES | commands("leftrightarrow longleftrightarrow")
# With these, no relation of the formula is asserted by itself.
_QUALIFYING = _JOINING | commands("exists mod pmod")
_QUALIFYING_WORDS = re.compile(r"(?i)^\W*(or|iff|s\.t|such|subject|mod|equality|e\.g)\b|with equality|only if|unless")


@dataclass
class PrintedChain:
    """One that is `given` is a condition or a reason. One that is `supposed` is part of a larger statement.

    A condition `is_hedged` if words that are not understood stand before it.
    """

    atoms: list[Atom] = field(default_factory=list)
    given: bool = False
    supposed: bool = False
    is_hedged: bool = False
    fault: str = ""
    doubts: list[str] = field(default_factory=list)

    @property
    def is_complete(self) -> bool:
        return any(map(is_sign, self.atoms))

    def parts(self) -> tuple[list[Atoms], list[Atom]]:
        return split(self.atoms, is_sign)


def is_sign(atom: Atom) -> bool:
    return atom.text in SIGNS_OF_LINKS or atom.text in NO_LINKS


def is_prose(atom: Atom) -> bool:
    is_words = atom.text == WORD and not atom.scripted and bool(_PROSE.match(atom.word))
    return is_words or atom.text in _JOINING or atom.text in _QUANTIFIERS


class _Run(NamedTuple):
    """A run of mathematics, after the gaps, punctuation and words that stand `before` it."""

    before: list[Atom]
    atoms: list[Atom]

    @property
    def gaps(self) -> list[str]:
        return [atom.text for atom in self.before]

    @property
    def words(self) -> list[Atom]:
        """And punctuation, in its own row."""
        return [atom for atom in split_at(self.before, BREAK)[-1] if atom.text not in GAPS]

    @property
    def is_remark(self) -> bool:
        """Brackets that hold words or a relation."""
        brackets = sole((self.atoms[0],), "()", "[]")
        return bool(brackets and any(is_sign(atom) or is_prose(atom) or " " in atom.word for atom in brackets.body))

    @property
    def is_short_bound(self) -> bool:
        """As in `, x > 0`, which is a condition though no word says so."""
        is_concluded = any(_CONCLUDES.match(atom.word) for atom in self.words)
        return len(self.atoms) < 8 and not is_concluded and all(atom.text != "=" for atom in self.atoms)


def _runs(atoms: Atoms) -> list[_Run]:
    runs = [_Run([], [])]
    for at, atom in enumerate(atoms):
        typed = (
            "".join(" " * each.spaced + each.text for each in atoms[max(at - 1, 0) : at + 5])
            if atom.text == ","
            else ""
        )
        if re.match(r" ?\d,\d{3}(?!\d)", typed):
            continue
        is_point = atom.text == "." and any(_may_follow_point(after) for after in atoms[at + 1 : at + 2])
        if (atom.text in PAUSES and not is_point) or is_prose(atom):
            runs += [_Run([], [])] * bool(runs[-1].atoms)
            runs[-1].before.append(atom)
        else:
            runs[-1].atoms.append(atom)
    return [run for run in runs if run.atoms]


def _may_follow_point(atom: Atom) -> bool:
    """A point that is decimal, or that multiplies."""
    return not atom.spaced and bool(atom.text in DIGITS or atom.parts or atom.letter)


def cut(atoms: Atoms, one_formula: bool = False) -> list[PrintedChain]:
    """`one_formula`: its rows are those of a `multline`."""
    cutter, runs = _Cutter(one_formula), _runs(atoms)
    for run, following in zip_longest(runs, runs[1:]):
        cutter.add(run, following is not None and following.gaps == ["&"] and is_sign(following.atoms[0]))
    chains = cutter.chains
    for chain, stray in (*cutter.unparted, *(pair[::-1] for pair in cutter.unparted)):
        is_label = len(stray.atoms) == 1 and stray.atoms[0].text == "()" and len(stray.atoms[0].body) < 3
        if not (stray.is_complete or is_label) and any(atom.text != WORD for atom in stray.atoms):
            chain.doubts.append(f"`{brief(stray.atoms)}` is no part of a side")
    is_statement = any(atom.text in _QUALIFYING or _QUALIFYING_WORDS.search(atom.word) for atom in atoms)
    for at, chain in enumerate(chains):
        chain.supposed |= is_statement or _starts_list(chain, chains[at + 1 : at + 3])
    return [chain for chain in chains if chain.is_complete]


class _Cutter:
    """`main` is the chain that a new row continues. It `has_rival` if another stands beside it in its row.

    `unparted` are the neighbours that only a gap parts.
    """

    def __init__(self, one_formula: bool) -> None:
        self.one_formula = one_formula
        self.chains: list[PrintedChain] = []
        self.unparted: list[tuple[PrintedChain, PrintedChain]] = []
        self.main = self.current = PrintedChain()
        self.in_aside = self.has_rival = False

    def add(self, run: _Run, is_aligned: bool) -> None:
        """The run `is_aligned` if `&` and a sign come next, as after a left side."""
        starts_row = BREAK in run.gaps or not self.chains
        if starts_row:
            self.current, self.in_aside = self.main, False
        elif self.current is self.main and self.main.given and self.main.is_complete and WIDE in run.gaps:
            # A condition has come first, and its claim follows.
            self.current, self.in_aside, starts_row = PrintedChain(), False, True
        if is_sign(run.atoms[0]) and self.current.atoms and (starts_row or not run.words):
            if self.has_rival and starts_row:
                self.current.fault = "it may continue either of two formulas"
        elif run.words or not self._continues(run, is_aligned):
            self._start(run, starts_row)
            if self.current.given and run.is_remark:
                self.chains += [replace(each, given=True) for each in cut(run.atoms[0].body)]
                return
        self.current.atoms += run.atoms

    def _continues(self, run: _Run, is_aligned: bool) -> bool:
        """The last side of the current chain."""
        chain, first = self.current, run.atoms[0]
        if not chain.atoms:
            return False
        if not (last := chain.atoms[-1]).ends_operand or is_sign(last) or is_binder(last):
            return True
        if any(text in PUNCTUATION for text in run.gaps) or run.is_remark:
            return False
        if not first.starts_operand:
            return first.text != "-" or self.one_formula or not (is_aligned and chain.is_complete)
        if BREAK not in run.gaps:
            return not chain.is_complete and WIDE not in run.gaps
        has_sign = is_aligned or any(map(is_sign, run.atoms))
        return (self.one_formula or not has_sign) and not any(" " in atom.word for atom in everything([first]))

    def _start(self, run: _Run, starts_row: bool) -> None:
        first, words = run.atoms[0], run.words
        gives = any(_GIVES.match(atom.word) or atom.text == r"\forall" for atom in words)
        self.in_aside |= gives or (run.is_remark and not starts_row) or any(atom.word[:1] == "(" for atom in words)
        is_bound = not starts_row and run.is_short_bound and self.main.is_complete
        chain = PrintedChain(
            given=(self.in_aside or is_bound) and (bool(self.chains) or gives),
            is_hedged=not all(_GIVES_PLAINLY.fullmatch(atom.word) for atom in words),
        )
        if run.gaps == [","] and not first.spaced and {first.text, show(self.current.atoms[-1:])} <= DIGITS:
            self.current.fault = chain.fault = "a comma between digits may be a decimal point"
        if self.chains and not run.is_remark and (not words or first.text in ("+", TIMES)):
            self.unparted.append((self.chains[-1], chain))
        if starts_row or (not chain.given and any(map(is_sign, run.atoms))):
            self.main, self.has_rival = chain, not starts_row and self.main.is_complete
        self.chains.append(chain)
        self.current = chain


def is_hedged(atoms: Atoms, chains: list[PrintedChain]) -> bool:
    """Whether a formula holds more than its claims and their reasons: a condition, or words such as "a.e."."""
    claimed = {id(atom) for chain in chains if not chain.given for atom in chain.atoms}
    rest = [atom for atom in atoms if id(atom) not in claimed and atom.text not in PAUSES]
    return not all(re.match(r"(?i)\W*(and\W*$|(by|using|from)\b)", atom.word) for atom in rest)


def _starts_list(chain: PrintedChain, following: list[PrintedChain]) -> bool:
    """As in `k = 1, \\dots, m`, which does not say that k is 1."""
    entries = [each.atoms[0].text for each in takewhile(lambda each: each.atoms and not each.is_complete, following)]
    return show(chain.atoms[1:2]) == "=" and any(text in DIGITS or text == r"\dots" for text in entries)
