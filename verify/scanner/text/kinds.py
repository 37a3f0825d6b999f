"""The letters that may be no real numbers, by what the paper says of them or does with them.

A proof that takes one for a real number has that as a condition.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from typing import Literal

from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import Expr, nodes
from verify.language.latex_reader.layout.atoms import Atom, Atoms, everything, show, split, split_at
from verify.language.latex_reader.vocabulary import BOLD, BRACKETS, GAPS, NORM, RANGED, TIMES
from verify.language.names import commands
from verify.scanner.formula.chains import is_prose
from verify.scanner.formula.looks import command_of, head_of, is_symbol, is_transpose, letters, stem, subjects
from verify.scanner.formula.usage import runs
from verify.scanner.pieces import counted, is_piece, name_of, written
from verify.scanner.text.sentences import WordedFormula

# A real need not be an integer. A scalar is no vector, since it divides or counts.
# A vector or a matrix can be added and scaled. Of a set only the size is a number, and of any other nothing is known.
LetterKind = Literal["number", "real", "scalar", "vector", "matrix", "complex", "set", "other"]
_Evidence = Iterator[tuple[str, LetterKind]]

_NUMBER_SYSTEM = r"\\math\w+\{[RNZQ]\}(_\{[^{}]*\})?(\^\{(\+|\\cdot)\})?"
_INTERVAL_OR_LIST = r"[\[(].*[\])]|\\\{.*\\\}"
# The first that fits counts.
_MEMBERS_OF: dict[LetterKind, str] = {
    "other": r"\\mathbb\{[FH]\}|\\mathbb\{Z\}(/|_\{[a-z\d]+\})|\\(bar|overline)\{\\mathbb|.*\\infty(\]|\\\})$",
    "complex": r"\\mathb[bf]\{C\}|\\C\b|\\mathbb\{[DT]\}",
    "real": r"(\\mathbb\{R\}(_\{[^{}]*\})?|[\[(].*,.*[\])])[,.]?$",
    "number": rf"({_NUMBER_SYSTEM}|{_INTERVAL_OR_LIST})([,.]|\\(cup|setminus).*)?$",
    "vector": "",
}
_NOUNS: dict[LetterKind, str] = {
    "complex": r"complex(-valued)?( numbers?)?|roots? of unity|holomorphic|conjugate( of)?",
    "vector": r"vectors?|matri(x|ces)|operators?|tensors?|symmetric(?= $| \$)|hermitian|unitary|covariance",
    "set": r"sub(set|space|group|graph)s?|graphs?|sets|(an?|the|any|every) (\w+ )?set",
    "other": r"(eigenvalue|permutation|ordinal|cardinal|word|string|quaternion)s?|elements? of \w+ (group|ring|field)",
    "real": r"reals?( numbers?)?",
    "number": r"(?<!complex )numbers?|integers?|scalars?|constants?",
}
_OTHERS = r"(?: ?(?:,|and) \$)*"
_CALLED = {kind: re.compile(rf"\b({nouns}) (\$ ?(,|and) )*$") for kind, nouns in _NOUNS.items()}
_SAID_TO_BE = {
    kind: re.compile(rf"{_OTHERS} (be|is|are|denotes?) ((?!of |in |on |for )[\w$-]+ ){{0,3}}({nouns})\b")
    for kind, nouns in _NOUNS.items()
}
_APPLIED_TO: dict[str, LetterKind] = {
    **dict.fromkeys(commands("det tr Tr trace rank ker"), "matrix"),
    **dict.fromkeys(commands("Re Im Arg"), "complex"),
}
_BETWEEN: dict[str, LetterKind] = {
    **dict.fromkeys(commands("succ succeq prec preceq otimes"), "matrix"),
    **dict.fromkeys(commands("subset subseteq supset supseteq cup cap setminus"), "set"),
}
_UNREAL = ("complex", "other")
_UNITS = (r"\mathrm{i}", r"\mathbf{i}", r"\imath")
_VECTORS = (*BOLD, r"\nabla")
_LINEAR = ("add", "sub", "neg", "mean", "sum", "integral")


def _declared(worded: WordedFormula) -> _Evidence:
    r"""By a noun beside the formula, by `\in`, by a bound, or by the values of a function."""
    for number, part in enumerate(split(worded.atoms, lambda atom: atom.text in GAPS or is_prose(atom))[0]):
        members, *sets = split_at(part, r"\in")
        if sets and re.match(_MEMBERS_OF["complex"], show(sets[-1])):
            yield from ((head_of(atom), "complex") for atom in _operands(members) if is_symbol(atom))
        # What is said of f(x) is said of f.
        named, rest = subjects(part[:1] + part[2:] if part[1:] and part[1].text == "()" else part)
        kinds: list[LetterKind] = []
        if named and not number:
            kinds = [k for k in _NOUNS if _CALLED[k].search(worded.before[-80:]) or _SAID_TO_BE[k].match(worded.after)]
        if rest and rest[0].text in (r"\in", ":", r"\colon"):
            members = split_at(rest[1:], r"\to", r"\rightarrow")[-1]
            found = next(kind for kind, pattern in _MEMBERS_OF.items() if re.match(pattern, show(members)))
            kinds.insert(0 if found != "vector" else len(kinds), found)
            yield from ((head, "set") for head in _alone(members) if found == "vector")
        elif rest and rest[0].text == "=" and re.match(r"\\mathtt\{\\\w*matrix", show(rest[1:2])):
            kinds = ["vector"]
        elif not (kinds or worded.formula.is_display) and re.fullmatch(r"\\?[a-z]+(>|\\ge)\d+", show(part)):
            kinds = ["number"]
        yield from ((stem(atom) + mark, kind) for atom in named for kind in kinds[:1] for mark in ("", "_"))


def _alone(*runs: Atoms) -> list[str]:
    """The heads of those runs that are one symbol."""
    return [head_of(run[0]) for run in runs if len(run) == 1 and is_symbol(run[0])]


def _used(formula: Atoms) -> _Evidence:
    """As no real number is: transposed, in a norm, with a real part, and so on."""
    indices = letters([each for atom in everything(formula) for each in atom.sub or ()])
    yield from ((letter, "number") for letter in indices & {"i", "j"})
    if found := re.match(r"([ij])(\^\{2\}=-1|=\\sqrt\{-1\})", show(formula[:4])):
        yield found[1], "complex"
    for run, _ in runs(formula):
        for at, atom in enumerate(run):
            after = run[at + 1 : at + 2]
            if is_symbol(atom) and is_transpose(atom.sup):
                yield head_of(atom), "matrix"
                if show(atom.sup or ()) == r"\dagger":
                    yield head_of(atom), "other"
            elif atom.text in (NORM, r"\langle\rangle"):
                yield from ((head, "vector") for head in _alone(*split_at(atom.body, ",", "-")))
            elif atom.text in (r"\bar", r"\overline") and show(atom.body) in map(show, (run[at - 1 : at], after)):
                yield from ((head, "complex") for head in _alone(atom.body))
            elif atom.text == "i" and "i" not in indices and _is_imaginary_unit(run, at):
                yield "i", "complex"
            elif atom.text == "-":
                yield from ((head, "vector") for head in _commuted(run[max(at - 3, 0) : at], run[at + 1 : at + 4]))
            elif atom.text == r"\sim":
                # The name of a law, which is also written for a draw from it.
                yield from ((head, "other") for head in _alone(after) if head.startswith(r"\math"))
            elif kind := _BETWEEN.get(atom.text):
                yield from ((head, kind) for head in _alone(run[max(at - 2, 0) : at], run[at + 1 : at + 3]))
            elif after and (kind := _APPLIED_TO.get(command_of(atom))):
                operand = after[0].body if after[0].text in BRACKETS else after
                is_product = kind == "matrix" and all(map(is_symbol, operand))
                yield from ((head, kind) for head in _alone(*(zip(operand) if is_product else [operand])))
            elif atom.text == r"\frac" or atom.text in RANGED:
                scalars = atom.parts[1] if atom.parts else atom.sup or ()
                yield from ((head, "scalar") for head in _alone(*zip(scalars)) if len(scalars) < 3)


def _commuted(before: Atoms, after: Atoms) -> list[str]:
    """Nobody writes `ab - ba` of numbers."""
    left, right = ([atom for atom in side if atom.text != TIMES] for side in (before, after))
    first, second = _alone(*zip(left[-2:])), _alone(*zip(right[:2]))
    return first if len({*first}) == 2 and first == second[::-1] else []


def _is_imaginary_unit(run: Atoms, at: int) -> bool:
    """An index seldom multiplies a letter. Within a longer run of Latin letters, i is part of a word."""
    near = "".join("a" if len(atom.text) == 1 and atom.letter else " " for atom in run[max(at - 2, 0) : at + 3])
    is_factor = any(atom.letter for atom in (*run[at - 1 : at], *run[at + 1 : at + 2]))
    return is_factor and not run[at].scripted and "aaaa" not in near


def _operands(atoms: Iterable[Atom]) -> Iterator[Atom]:
    """Those whose being complex makes the whole so."""
    for atom in atoms:
        yield atom
        if atom.text in (*BRACKETS, r"\frac", r"\sqrt", "e"):
            yield from _operands(each for part in (*atom.parts, atom.sup or ()) for each in part)


class LetterKinds:
    """The latest evidence on a letter counts; before there is any, the first that the paper will give."""

    def __init__(self, formulas: Iterable[WordedFormula]) -> None:
        self._evidence = {id(each): [*_used(each.atoms), *_declared(each)] for each in formulas}
        found = [pair for evidence in self._evidence.values() for pair in evidence]
        self._kinds: dict[str, LetterKind] = {head: kind for head, kind in reversed(found) if kind != "scalar"}
        self._matrices = {head.rstrip("_") for head, kind in found if kind == "matrix"}
        self._has_complex_space = False

    def note(self, worded: WordedFormula) -> None:
        for head, kind in self._evidence[id(worded)]:
            # A complex number divides too, and a complex vector has a norm.
            is_kept = kind in ("scalar", "vector", "matrix") and self._kinds.get(head) in _UNREAL
            if not (is_kept or (kind, self._kinds.get(head)) == ("scalar", "real")):
                self._kinds[head] = kind
            if kind == "complex":
                self._kinds.setdefault("i", kind)
        self._has_complex_space |= bool(re.search(r"complex (\w+ ){0,2}space", worded.before + worded.after))
        named, rest = subjects(worded.atoms)
        if rest and rest[0].text == "=" and any(self._kind(head_of(atom)) == "complex" for atom in _operands(rest)):
            self._kinds.update((head_of(atom), "complex") for atom in named)

    def _kind(self, name: str) -> LetterKind:
        head = _stem(name)
        usual: LetterKind = "complex" if head in _UNITS else "vector" if head.startswith(_VECTORS) else "number"
        return self._kinds.get(head + "_" * name.startswith(head + "_"), usual)

    def is_matrix(self, name: str) -> bool:
        """Anywhere in the paper."""
        return _stem(name) in self._matrices

    def is_complex(self, relation: Relation) -> bool:
        return any(self._kind(name_of(each)) == "complex" for each in self._misused(relation))

    def doubts(self, relation: Relation) -> Iterator[str]:
        yield from (f"`{written(each)}` may be treated as real" for each in self._misused(relation))
        whole = {name for side in relation[::2] for node in nodes(side) for name in counted(node)} & relation.free
        yield from (f"`{name}` is an integer" for name in sorted(whole) if self._kind(name) == "real")
        if self._has_complex_space and any(node.op == "inner" for side in relation[::2] for node in nodes(side)):
            yield "the inner product is real"

    def _misused(self, relation: Relation) -> list[Expr]:
        misused: list[Expr] = []
        for side in relation[::2]:
            self._vectors(side, misused)
        return misused

    def _vectors(self, term: Expr, misused: list[Expr]) -> list[Expr]:
        """Those that the term is linear in. A piece that is used as only a real number can be goes to `misused`."""
        if is_piece(term):
            kind = self._kind(name_of(term))
            misused += [term] * (kind in (*_UNREAL, "set"))
            # Arguments are compared by their values, but `S - e + e` need not be S.
            inside = (node for each in term.args if not is_piece(each) for node in nodes(each) if is_piece(node))
            misused += [node for node in inside if self._kind(name_of(node)) in (*_UNREAL, "set")]
            return [term] * (kind in ("vector", "matrix"))
        if term.op == "abs" and is_piece(term.args[0]) and self._kind(name_of(term.args[0])) == "set":
            return []
        if term.op in ("norm", "inner", "transpose"):
            misused += [node for node in nodes(term) if is_piece(node) and self._kind(name_of(node)) in _UNREAL]
            return []
        found = [self._vectors(part, misused) for part in term.args]
        vectors = [each for part in found for each in part]
        if term.op in _LINEAR or (term.op == "div" and not found[1]) or (term.op == "mul" and not all(found)):
            return vectors
        misused += vectors
        return []


def _stem(name: str) -> str:
    return re.split(r"[_^('‹]", name)[0]
