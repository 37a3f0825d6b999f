"""Reads the clauses in `% verify:` comments. They are those of a proof file, with a few more for notation."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from verify.errors import InputError
from verify.kernel.term.claim import Claim, Declaration
from verify.kernel.term.expr import Definition, E
from verify.language.claims import NO_O_HERE, SOME_CONSTANT
from verify.language.declarations import declared_names
from verify.language.elaborate import Elaborator
from verify.language.latex_reader.claims import is_latex, latex_relations, notation_of, plain_declarations
from verify.language.latex_reader.formula.bindings import SLOT, Binding, objection, read_pattern, slots
from verify.language.latex_reader.formula.context import FormulaContext, Sightings
from verify.language.latex_reader.formula.remarks import Stated
from verify.language.latex_reader.layout.atoms import Atoms
from verify.language.latex_reader.tex.macros import Macros
from verify.language.names import KINDS, SORT_WORDS, suggestion
from verify.language.printers.text import to_text
from verify.language.proof_file.clauses import HINTS, STRING, Clause, ClauseBlock
from verify.language.proof_file.scope import BlockScope, read_definitions
from verify.language.syntax import Node, Source, blamed_on, links
from verify.language.text_reader.parser import read_items, read_one

GENERAL = ("for", "given", "let", "read", "ignore", "log")
OF_ONE_RELATION = ("erratum", "effect", "repair", "replacement")
_OF_STEPS = ("large", "add", "assumed", "source", "explicit", "expect", "note", "rests", "grid", *HINTS)
_OF_RELATIONS = ("given", "add", "have", "cases", "repair")
_KEYWORDS = (*GENERAL, *_OF_STEPS, *OF_ONE_RELATION)
_PLAIN_LOG = re.compile(r"\blog\b(?![^$]*\$\s*as\s|\([^(),]*,)")
_PIECES = re.compile(rf"{STRING}|\$[^$]*\$|\\.|.", re.DOTALL)


def _split(source: Source, separator: str) -> Iterator[Source]:
    """At each separator outside brackets, quotes and formulas."""
    depth = start = 0
    for piece in _PIECES.finditer(source.text):
        depth += (piece[0] in ("(", "[", "{")) - (piece[0] in (")", "]", "}"))
        if piece[0] == separator and depth <= 0:
            yield source.after(start, piece.start())
            start = piece.end()
    yield source.after(start)


def _keyword(source: Source) -> Clause | None:
    found = re.match(r"\s*([a-z]+)\b(?=\s*[^\s<>=≤≥,])(?!\s+(in|real|integer|even|odd)\b)", source.text)
    if found and found[1] in _KEYWORDS and not source.text.startswith("(", found.end()):
        return Clause(found[1], source.after(found.end()))
    slip = re.match(r"\s*([a-z]{3,})\s+(?!(in|real|integer|even|odd)\b)[\w$\"]", source.text)
    if slip and slip[1] not in (*KINDS, *SORT_WORDS):
        raise source.error(f"`{slip[1]}` is not a clause{suggestion(slip[1], _KEYWORDS)}", slip.start(1))
    return None


def read_clauses(sources: Iterable[Source], outer: Mapping[str, Declaration]) -> dict[int | None, list[Clause]]:
    """The clauses for the whole display, under None, and those for single relations, under their numbers."""
    clauses: dict[int | None, list[Clause]] = {None: []}
    declared: dict[int | None, set[str]] = {}
    for source in sources:
        number = None
        for part in _split(source, ";"):
            if found := re.match(r"\s*\[([0-9]{1,6})\]", part.text):
                number, part = int(found[1]), part.after(found.end())
            if part.text.strip():
                named, seen = _keyword(part), declared.setdefault(number, set())
                clause = named or Clause("for", part)
                listed = _list(clause.rest, seen, {} if named else outer) if clause.keyword == "for" else [clause]
                clauses.setdefault(number, []).extend(listed)
    return clauses


def _list(source: Source, declared: set[str], outer: Mapping[str, Declaration]) -> Iterator[Clause]:
    """In `x > 0, y > 0, x + y <= 1, large x`, the entries that name no new variable are hypotheses or clauses."""
    start = end = 0
    for entry in _split(source, ","):
        clause = _keyword(entry) or (None if _declares(entry, declared, outer) else Clause("given", entry))
        if clause:
            yield from _declarations(source, start, end)
            yield clause
        end += len(entry.text) + 1
        start = end if clause else start
    yield from _declarations(source, start, end)


def _declarations(source: Source, start: int, end: int) -> list[Clause]:
    return [Clause("for", plain_declarations(source.after(start, end - 1)))] if start < end else []


def _declares(entry: Source, declared: set[str], outer: Mapping[str, Declaration]) -> bool:
    try:
        (item,) = read_items(plain_declarations(entry))
    except InputError:
        if is_latex(entry):
            return False
        raise
    if item.form in ("call", "connective", "for all"):
        return False
    if item.form in ("relation", "member"):
        sides = links(item)[0] if item.form == "relation" else item.parts[:1]
        names = [side.name for side in (sides[1:2] if len(sides) == 3 else sides)]
        # After `x > 0`, the `y` in `x <= y` may come from `% verify all:`.
        if (name := next(filter(None, names), None)) is None or name in declared:
            return False
        if (old := outer.get(name)) and (old.kind != "real" or (old.bounds and item.form == "relation")):
            raise item.error(f"`{name}` has a range already; write `for` to replace it, or `given` to narrow it")
    declared.update(declared_names([plain_declarations(entry)], ()))
    return True


class MarksInForce(NamedTuple):
    """What the marks so far have declared, defined and bound. `natural` is a clause whose `log` was taken as ln."""

    scope: BlockScope = BlockScope({}, {}, {})
    bindings: tuple[Binding, ...] = ()
    ignored: tuple[Atoms, ...] = ()
    natural: Clause | None = None

    def context(self, other_variables: Iterable[str] = ()) -> FormulaContext:
        declared, definitions = self.scope.declarations, self.scope.definitions
        return FormulaContext(
            frozenset((*declared, *other_variables)), definitions, Sightings(), self.bindings, declared
        )

    def inside(self, block: ClauseBlock, macros: Macros) -> MarksInForce:
        """This setting with the block's clauses. Any LaTeX in the block's relations becomes text."""
        setting = self._with_log_base(block)._with_definitions(block, macros)
        for clause in block.all("read"):
            setting = setting._replace(bindings=(*setting.bindings, _binding(clause, macros, setting.scope.log_base)))
        for clause in block.all("ignore"):
            found = clause.match(r"\$(.*)\$", "ignore $LATEX$")
            setting = setting._replace(ignored=(*setting.ignored, read_pattern(clause.part(found, 1), macros)))
        setting = setting._replace(scope=setting.scope.inside(ClauseBlock(block.head, block.all("for"))))
        block.clauses[:] = [setting._as_text(clause, macros) for clause in block.clauses]
        return setting._replace(scope=setting.scope.inside(ClauseBlock(block.head, block.all("given"))))

    def _with_log_base(self, block: ClauseBlock) -> MarksInForce:
        if clause := block.one("log"):
            base = read_one(clause.part(clause.match("base(.*)", "log base 2"), 1))
            if Elaborator(constant=True).expression(base) is not E and self.natural:
                raise clause.error(
                    f"the mark on line {self.natural.rest.line} has a `log` that comes before this base; state the "
                    "base first, or write `ln` there"
                )
            return self._replace(scope=self.scope._replace(log_base=base), natural=None)
        plain = [each for each in block.clauses if self.scope.log_base is None and _PLAIN_LOG.search(each.rest.text)]
        return self._replace(natural=self.natural or next(iter(plain), None))

    def _with_definitions(self, block: ClauseBlock, macros: Macros) -> MarksInForce:
        if not (lets := [ClauseBlock(clause) for clause in block.all("let")]):
            return self
        # A definition's body must see every variable, or it would take a declared `e` for Euler's number.
        kinds = {name: each.kind for name, each in self.scope.declarations.items()}
        kinds |= declared_names([clause.rest for clause in block.all("for")], self.scope.definitions)
        variables = {name: Declaration(name, kind) for name, kind in kinds.items()}
        outer = BlockScope(self.scope.definitions, {}, variables, log_base=self.scope.log_base)
        scope, own = read_definitions(lets, outer, ClauseBlock(block.head))
        kept = [each for each in self.bindings if not (type(each.meaning) is Definition and each.meaning.name in own)]
        for let, definition in zip(lets, own.values()):
            with blamed_on(let.head):
                kept += notation_of(definition, macros)
        return self._replace(scope=self.scope._replace(definitions=scope.definitions), bindings=tuple(kept))

    def _as_text(self, clause: Clause, macros: Macros) -> Clause:
        if clause.keyword == "large":
            return clause._replace(rest=plain_declarations(clause.rest))
        if clause.keyword not in _OF_RELATIONS or clause.is_in_words or not is_latex(clause.rest):
            return clause
        relations = latex_relations(clause.rest, self.context(), macros, Stated(self.scope.elaborator))
        if any(SOME_CONSTANT in relation.free for relation in relations):
            raise clause.error("in a mark, write an O as text" if clause.keyword == "repair" else NO_O_HERE)
        text = to_text(Claim((), (), relations), self.scope.declarations)
        return clause._replace(rest=clause.rest._replace(text=text))


def _binding(clause: Clause, macros: Macros, log_base: Node | None) -> Binding:
    found = clause.match(r"\$(.*)\$\s*as\s(.*)", "read $LATEX$ as EXPRESSION")
    pattern, meaning = read_pattern(clause.part(found, 1), macros), clause.part(found, 2)
    if problem := objection(pattern):
        raise clause.error(problem)
    if {int(digit) for digit in re.findall("#([1-9])", meaning.text)} != slots(pattern):
        raise clause.error("a notation and its meaning must use the same arguments, #1, #2, ...")
    tree = read_one(meaning._replace(text=meaning.text.replace("#", SLOT)))
    return Binding(pattern, Node("log base", tree.at, "", (log_base, tree)) if log_base else tree)
