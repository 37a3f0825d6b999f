"""The letters that the text says are no real numbers. A proof that takes them for such has that as a condition."""

from __future__ import annotations

import re
from collections.abc import Iterator

from verify.kernel.term.claim import Relation
from verify.kernel.term.expr import Expr, var
from verify.language.latex_reader.layout.atoms import Atoms, show, split_at
from verify.scanner.formula.looks import is_symbol, stem
from verify.scanner.pieces import is_piece, name_of, unknowns, written

_SETS = {
    "number": re.compile(r"\\math\w+\{[RNZQ]\}(\^\{(\+|\\cdot)\})?(_.*)?$"),
    "vector": re.compile(r"\\math\w+\{R\}\^"),
    "complex": re.compile(r"\\mathb[bf]\{C\}"),
    "other": re.compile(r"\\mathbb\{[FH]\}"),
}
_SAID = r"\s*(?:be|is|are|denotes?) (?:(?!of |in |on |for )[\w-]+ ){0,3}?"
_NOUNS = {
    "vector": re.compile(_SAID + r"(vector|matri|operator)"),
    "complex": re.compile(_SAID + r"complex\b"),
    "other": re.compile(_SAID + r"((sub)?sets?\b|permutation|elements? of (a|the) (group|ring))"),
}
_BOLD = (r"\mathbf", r"\boldsymbol", r"\bm")


class Kinds:
    """A `vector` may be a matrix, too: it can be added and scaled. Of any `other` nothing is known."""

    def __init__(self) -> None:
        self._kinds: dict[str, str] = {}
        self._named: list[str] = []

    def formula(self, atoms: Atoms) -> None:
        subjects, *rest = split_at(atoms, r"\in", r"\ge", ">")
        self._named = [stem(each[0]) for each in split_at(subjects, ",") if len(each) == 1 and is_symbol(each[0])]
        self._declare(_SETS, show(rest[0]) if rest else "")

    def letter(self, text: str) -> None:
        self._named = [text]

    def prose(self, text: str) -> None:
        self._declare(_NOUNS, text)

    def _declare(self, patterns: dict[str, re.Pattern[str]], text: str) -> None:
        if kind := next((kind for kind, pattern in patterns.items() if pattern.match(text)), None):
            self._kinds |= dict.fromkeys(self._named, kind)
            if kind == "complex":
                self._kinds.setdefault("i", kind)

    def _kind(self, name: str) -> str:
        head = re.split(r"[_^('‹]", name)[0]
        return self._kinds.get(head, "vector" if head.startswith(_BOLD) else "number")

    def _of_kind(self, relation: Relation, *kinds: str) -> list[str]:
        return sorted(name for side in relation[::2] for name in unknowns(side) if self._kind(name) in kinds)

    def is_complex(self, relation: Relation) -> bool:
        return bool(self._of_kind(relation, "complex"))

    def doubts(self, relation: Relation) -> Iterator[str]:
        misused: list[Expr] = []
        for side in relation[::2]:
            self._vectors(side, misused)
        names = (*(written(var(name)) for name in self._of_kind(relation, "complex", "other")), *map(written, misused))
        return (f"`{name}` may be treated as a real number" for name in names)

    def _vectors(self, term: Expr, misused: list[Expr]) -> list[Expr]:
        """Those that the term is linear in. Any other use of one goes to `misused`."""
        if is_piece(term):
            return [term] * (self._kind(name_of(term)) == "vector")
        if term.op in ("norm", "inner", "transpose"):
            return []
        found = [self._vectors(part, misused) for part in term.args]
        is_linear = term.op in ("add", "sub", "neg", "mean", "sum", "integral") or (term.op == "div" and not found[1])
        vectors = [each for part in found for each in part]
        if is_linear or (term.op == "mul" and not all(found)):
            return vectors
        misused += vectors
        return []
