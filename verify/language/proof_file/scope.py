"""What a file, a chain or a step has declared, and the part of it that one claim needs."""

from __future__ import annotations

import re
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import Definition, Expr, is_number
from verify.language.claims import NO_O_HERE, SOME_CONSTANT, make_claim
from verify.language.declarations import declared_names, read_declarations
from verify.language.elaborate import Elaborator
from verify.language.names import CONSTANTS, FORMS, KEYWORDS, clean_name
from verify.language.notation import check_notation
from verify.language.parse import parse_definition
from verify.language.proof_file.clauses import STRING, ClauseBlock, unquote
from verify.language.sets import size_name
from verify.language.syntax import Node, Source, blamed_on
from verify.language.text_reader.parser import read_items, read_one

NAME = r"[^\W\d]\w*"


def mentioned(relations: Iterable[Relation]) -> frozenset[str]:
    return frozenset[str]().union(*[relation.free for relation in relations])


class BlockScope(NamedTuple):
    """`general` hypotheses are file-wide; `hypotheses` belong to the block. `clashes` are names defined twice."""

    definitions: Mapping[str, Definition]
    clashes: Mapping[str, str]
    declarations: Mapping[str, Declaration]
    general: tuple[Relation, ...] = ()
    hypotheses: tuple[Relation, ...] = ()
    log_base: Node | None = None

    def vetted(self, source: Source) -> Source:
        for word in re.finditer(NAME, source.text) if self.clashes else ():
            name = clean_name(word[0])
            if name in self.clashes and name not in self.declarations:
                raise source.error(f"`{name}` is defined in both {self.clashes[name]}; define it here", word.start())
        return source

    @property
    def elaborator(self) -> Elaborator:
        kinds = {name: declaration.kind for name, declaration in self.declarations.items()}
        return Elaborator(kinds, self.definitions, self.log_base)

    def expression(self, source: Source) -> Expr:
        return self.elaborator.expression(read_one(self.vetted(source)))

    def relations(self, source: Source) -> tuple[Relation, ...]:
        return self.elaborator.relations(*read_items(self.vetted(source)))

    def conditions(self, source: Source) -> tuple[Relation, ...]:
        if SOME_CONSTANT in mentioned(relations := self.relations(source)):
            raise source.error(NO_O_HERE)
        return relations

    def link(self, left: Source, symbol: str, right: Source) -> Relation:
        return self.elaborator.link(read_one(self.vetted(left)), symbol, read_one(self.vetted(right)))

    def named(self) -> dict[str, Declaration]:
        """The named symbols, which a file hands on to those that use it, with the variables in their ranges."""
        names = self._with_ends(frozenset(name for name, each in self.declarations.items() if each.role == "named"))
        return {name: each for name, each in self.declarations.items() if name in names}

    def inside(self, block: ClauseBlock) -> BlockScope:
        """This scope with the block's `for` and `given`."""
        scope = self
        if sources := [clause.rest for clause in block.all("for")]:
            declared = {entry.name: entry for entry in read_declarations(sources, self.elaborator)}
            scope = self._replace(declarations=_in_order({**self.declarations, **declared}, sources[0]))
            for source in sources:
                scope.vetted(source)
        given = [relation for clause in block.all("given") for relation in scope.conditions(clause.rest)]
        return scope.given(*given)

    def given(self, *hypotheses: Relation) -> BlockScope:
        return self._replace(hypotheses=(*self.hypotheses, *hypotheses))

    def file_wide(self) -> BlockScope:
        return self._replace(general=(*self.general, *self.hypotheses), hypotheses=())

    @property
    def bounds(self) -> list[Relation]:
        return [bound for declaration in self.declarations.values() for bound in declaration.bounds]

    def claim(self, relations: tuple[Relation, ...], added: tuple[Relation, ...] = (), whole: bool = False) -> Claim:
        """The claim in the variables that it mentions or, if `whole`, under all that could rule out a point."""
        needed = self._with_ends(mentioned((*relations, *self.hypotheses, *added, *(self.general if whole else ()))))
        between = [each for each in self.declarations.values() if whole and _bounds_others(each)]
        while more := {entry.name for entry in between if self._with_ends(entry.ends) & needed} - needed:
            needed = self._with_ends(needed | more)
        general = [hypothesis for hypothesis in self.general if hypothesis.free <= needed]
        declarations = tuple(entry for entry in self.declarations.values() if entry.name in needed)
        return make_claim(declarations, tuple(dict.fromkeys((*general, *self.hypotheses, *added))), relations)

    def _with_ends(self, names: frozenset[str]) -> frozenset[str]:
        """With all that their ranges mention. A set and its size go together."""
        for name, declaration in reversed(list(self.declarations.items())):
            if name in names or name.strip("|") in names or size_name(name) in names:
                names |= {name, *declaration.ends}
        return names


def _bounds_others(declared: Declaration) -> bool:
    """`y in [1, x]` says that x >= 1, and `fixed y > x` bounds x by what a constant may depend on."""
    return (None not in (declared.lower, declared.upper) or declared.role == "fixed") and bool(declared.ends)


def _in_order(declarations: Mapping[str, Declaration], source: Source) -> dict[str, Declaration]:
    """An overriding range may mention a later variable; each variable must come after those in its ends."""
    ordered: dict[str, Declaration] = {}
    while len(ordered) < len(declarations):
        count = len(ordered)
        for name, declaration in declarations.items():
            if name not in ordered and declaration.ends <= ordered.keys():
                ordered[name] = declaration
        if len(ordered) == count:
            circle = ", ".join(name for name in declarations if name not in ordered)
            raise source.error(f"the ranges of {circle} depend on each other; state one bound with `given`")
    return ordered


def read_definitions(
    lets: list[ClauseBlock], outer: BlockScope, top: ClauseBlock
) -> tuple[BlockScope, dict[str, Definition]]:
    """The file-wide scope, and the file's own definitions. `outer` holds those of the files that it uses."""
    usage = 'let NAME = EXPRESSION or let NAME(a, b) = EXPRESSION, and then shown "LaTeX" if you wish'
    pattern = rf'({NAME})\s*(?:\(\s*({NAME}(?:\s*,\s*{NAME})*)\s*\))?\s*=([^"“]*?)(?:\bshown\s*({STRING}))?'
    heads = [let.head.match(pattern, usage) for let in lets]
    local = {clean_name(head[1]) for head in heads}
    known = {name: definition for name, definition in outer.definitions.items() if name not in local}
    clashes = {name: owners for name, owners in outer.clashes.items() if name not in local}
    # A range may mention a definition and a definition a variable, so the variables' names are found first.
    variables = {name: each.kind for name, each in outer.declarations.items()}
    variables |= declared_names([clause.rest for clause in top.all("for")], local | known.keys())
    own: dict[str, Definition] = {}
    for let, head in zip(lets, heads):
        name, written = clean_name(head[1]), [clean_name(word) for word in re.findall(NAME, head[2] or "")]
        if name in own or (name in variables and not (written and is_number(variables[name]))):
            raise let.head.error(f"`{name}` is already {'defined' if name in own else 'a variable'} in this file")
        if name in (*KEYWORDS, *FORMS) or len(set(written) - set(KEYWORDS)) < len(written):
            raise let.head.error("a definition and its parameters need distinct names that are not keywords")
        names = {*variables, *written}
        body = BlockScope(known, clashes, {entry: Declaration(entry) for entry in names}).vetted(let.head.part(head, 3))
        notation = _notation(let, head[4], len(written))
        definition = parse_definition(name, written, body, variables, known, notation, outer.log_base)
        words = {clean_name(word) for word in re.findall(NAME, body.text)}
        hidden = (words & CONSTANTS.keys()) | definition.body.free
        if early := sorted((hidden & local) - names - own.keys()):
            raise let.head.error(f"`{early[0]}` is used before its definition")
        known[name] = own[name] = definition
    return BlockScope(known, clashes, outer.declarations).inside(top).file_wide(), own


def _notation(let: ClauseBlock, inline: str | None, written: int) -> str | None:
    if inline and let.clauses:
        raise let.clauses[0].error("this definition already has a `shown`")
    latex = unquote(inline) if inline else let.string("shown")
    if latex is not None:
        with blamed_on(let.one("shown") or let.head):
            check_notation(latex, written)
    return latex
