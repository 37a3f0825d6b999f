"""Cuts a formula into its chains of relations, and tells them from the remarks and conditions beside them."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from itertools import takewhile

from verify.language.latex_reader.layout.atoms import Atom, Atoms, brief, everything, show, split
from verify.language.latex_reader.vocabulary import BREAK, CONNECTIVES, DIGITS, GAPS, PUNCTUATION, TIMES, WIDE, WORD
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
_DECIMAL_COMMA = "a comma between digits may be a decimal point"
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


def _pieces(atoms: Atoms) -> list[tuple[list[Atom], list[Atom]]]:
    """Each run of mathematics, after the gaps, punctuation and words that stand before it."""
    pieces: list[tuple[list[Atom], list[Atom]]] = [([], [])]
    for at, (atom, after) in enumerate(zip(atoms, (*atoms[1:], None))):
        if atom.text == "," and re.match(
            r"\d,\d{3}(?!\d)", "".join(map(_typed, atoms[max(at - 1, 0) : at + 5])).lstrip()
        ):
            continue
        is_point = atom.text == "." and after is not None and after.text not in GAPS and not after.spaced
        is_point = is_point and after is not None and (after.text in DIGITS or bool(after.parts) or bool(after.letter))
        if atom.text in GAPS or (atom.text in PUNCTUATION and not is_point) or is_prose(atom):
            pieces += [([], [])] * bool(pieces[-1][1])
            pieces[-1][0].append(atom)
        else:
            pieces[-1][1].append(atom)
    return [piece for piece in pieces if piece[1]]


def _typed(atom: Atom) -> str:
    return " " * atom.spaced + atom.text


def _is_remark(run: list[Atom]) -> bool:
    """Brackets that hold words or a relation."""
    inside = run[0].body if run[0].text in ("()", "[]") and not run[0].scripted else ()
    return any(is_sign(atom) or is_prose(atom) or " " in atom.word for atom in inside)


def _is_label(run: list[Atom]) -> bool:
    """As in (3) or (*)."""
    return len(run) == 1 and run[0].text == "()" and len(run[0].body) < 3


def cut(atoms: Atoms, one_formula: bool = False) -> list[PrintedChain]:
    """`one_formula`: its rows are those of a `multline`."""
    chains: list[PrintedChain] = []
    main, current, in_aside, rivals = PrintedChain(), PrintedChain(), False, False
    pieces, unparted = _pieces(atoms), list[tuple[PrintedChain, PrintedChain]]()
    for index, (before, run) in enumerate(pieces):
        gaps, first = [atom.text for atom in before], run[0]
        starts_row = BREAK in gaps or not index
        recent = before[len(gaps) - gaps[::-1].index(BREAK) :] if BREAK in gaps else before
        words = [atom for atom in recent if atom.text not in GAPS]
        if starts_row:
            current, in_aside = main, False
        elif current is main and main.given and main.is_complete and WIDE in gaps:
            current, main, in_aside, starts_row = PrintedChain(), PrintedChain(), False, True
        is_open = bool(current.atoms) and not (current.atoms[-1].ends_operand and not is_sign(current.atoms[-1]))
        is_open = is_open or any(map(is_binder, current.atoms[-1:]))
        if is_sign(first) and current.atoms and (starts_row or not words):
            current.fault = "it may continue either of two formulas" if rivals and starts_row else current.fault
        elif words or not current.atoms or not (is_open or _goes_on(current, pieces[index : index + 2], one_formula)):
            gives = any(_GIVES.match(atom.word) or atom.text == r"\forall" for atom in words)
            is_bound = not starts_row and len(run) < 8 and not any(atom.text == "=" for atom in run)
            is_bound = is_bound and not any(_CONCLUDES.match(atom.word) for atom in words)
            is_decimal = gaps == [","] and first.text in DIGITS and not first.spaced
            is_decimal = is_decimal and show(current.atoms[-1:]) in DIGITS
            if is_decimal:
                current.fault = _DECIMAL_COMMA
            in_aside = (
                in_aside or gives or (_is_remark(run) and not starts_row) or any(a.word[:1] == "(" for a in words)
            )
            current = PrintedChain(
                given=(in_aside or (is_bound and bool(gaps) and main.is_complete)) and (bool(index) or gives),
                is_hedged=not all(_GIVES_PLAINLY.fullmatch(atom.word) for atom in words),
                fault=_DECIMAL_COMMA * is_decimal,
            )
            if not words or first.text in ("+", TIMES):
                unparted += [(earlier, current) for earlier in chains[-1:] if not _is_remark(run)]
            chains.append(current)
            if starts_row:
                main, rivals = current, False
            elif not current.given and any(map(is_sign, run)):
                main, rivals = current, main.is_complete
            if current.given and _is_remark(run):
                chains += [replace(each, given=True) for each in cut(first.body)]
                continue
        current.atoms += run
    for chain, stray in (*unparted, *(pair[::-1] for pair in unparted)):
        if not stray.is_complete and any(atom.text != WORD for atom in stray.atoms) and not _is_label(stray.atoms):
            chain.doubts.append(f"`{brief(stray.atoms)}` is no part of a side")
    is_statement = any(atom.text in _QUALIFYING or _QUALIFYING_WORDS.search(atom.word) for atom in atoms)
    for at, chain in enumerate(chains):
        chain.supposed |= is_statement or _starts_list(chain, chains[at + 1 : at + 3])
    return [chain for chain in chains if chain.is_complete]


def is_hedged(atoms: Atoms, chains: list[PrintedChain]) -> bool:
    """Whether a formula holds more than its claims and their reasons: a condition, or words such as "a.e."."""
    claimed = {id(atom) for chain in chains if not chain.given for atom in chain.atoms}
    rest = [atom for atom in atoms if id(atom) not in claimed and atom.text not in (*GAPS, *PUNCTUATION)]
    return not all(re.match(r"(?i)\W*(and\W*$|(by|using|from)\b)", atom.word) for atom in rest)


def _starts_list(chain: PrintedChain, following: list[PrintedChain]) -> bool:
    """As in `k = 1, \\dots, m`, which does not say that k is 1."""
    entries = [each.atoms[0].text for each in takewhile(lambda each: each.atoms and not each.is_complete, following)]
    return show(chain.atoms[1:2]) == "=" and any(text in DIGITS or text == r"\dots" for text in entries)


def _goes_on(chain: PrintedChain, pieces: list[tuple[list[Atom], list[Atom]]], one_formula: bool) -> bool:
    """Whether the first piece continues the last side of the chain."""
    (before, run), following = pieces[0], pieces[1:]
    gaps, first = [atom.text for atom in before], run[0]
    is_aligned = any(is_sign(rest[0]) and [atom.text for atom in gap] == ["&"] for gap, rest in following)
    if any(text in PUNCTUATION for text in gaps) or _is_remark(run):
        return False
    if not first.starts_operand:
        return first.text != "-" or one_formula or not (is_aligned and chain.is_complete)
    if BREAK not in gaps:
        return not chain.is_complete and WIDE not in gaps
    has_sign = is_aligned or any(map(is_sign, run))
    return (one_formula or not has_sign) and not any(" " in atom.word for atom in everything(run[:1]))
