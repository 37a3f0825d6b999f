"""A claim as the search for finite models sees it: its unknowns, their ranges, and what is asked of them."""

from __future__ import annotations

from typing import NamedTuple

from verify.kernel.functions.claims import core_claim, core_term
from verify.kernel.functions.coordinates import DIMENSION, hidden_parameters
from verify.kernel.judge.points import OUTCOMES, WEIGHT, at_point, has_chance
from verify.kernel.term.claim import Claim, Declaration, Relation
from verify.kernel.term.expr import BINDERS, INFINITY, ONE, ZERO, Expr, is_integer, is_number, nodes, symbols_in, var
from verify.search.finite.floats import ends_of
from verify.search.finite.formulas import suggested


class Arity(NamedTuple):
    """How many arguments are written, and how many more, such as a coordinate, are hidden."""

    written: int
    hidden: int


class FiniteProblem:
    def __init__(self, claim: Claim) -> None:
        self.claim, self.core = claim, core_claim(claim)
        self.has_chance = has_chance(self.core)
        unbounded = (
            each if is_number(each.kind) else each._replace(lower=None, upper=None) for each in claim.declarations
        )
        bare = core_claim(claim._replace(declarations=tuple(unbounded)))
        self.conditions = list(dict.fromkeys(map(self._statement, bare.conditions)))
        # The symbols' ranges, which a table meets by itself.
        self.ranges = [self._statement(each) for each in self.core.conditions if each not in bare.conditions]
        self.relations = [self._statement(each) for each in self.core.relations]
        self.declared = self._declarations()
        self.numbers = [name for name, each in self.declared.items() if is_number(each.kind)]
        parts = [node for statement in (*self.conditions, *self.relations) for node in nodes(statement)]
        counts = {node.data.name: len(node.args) for node in parts if node.op == "symbol"}
        self.symbols: dict[str, Arity] = {}
        for name, kind, *_ in claim.declarations:
            if not is_number(kind):
                hidden = 2 if kind == "linear" else len(hidden_parameters(kind))
                self.symbols[name] = Arity(max(counts.get(name, hidden or 1) - hidden, 0), hidden)
        self.independence = [node for node in parts if node.op == "factorises"]
        self.independent = {name for node in self.independence for name in symbols_in(node)}
        # The integers that say how long a sum or a range is, and the symbols that are read at endlessly many places.
        self.sizes = {name for name in (DIMENSION.name, OUTCOMES) if name in self.declared}
        self.endless: set[str] = set()
        self.on_reals: set[str] = set()
        for node in parts:
            if node.op in BINDERS and node.op != "lambda":
                self._note_binder(node)
        self.suggested = {
            name: [formula for each in self.conditions for formula in suggested(name, each, {})] if written else []
            for name, (written, _) in self.symbols.items()
        }

    def _statement(self, relation: Relation) -> Expr:
        return at_point(core_term(self.claim, relation.statement), {})

    def _declarations(self) -> dict[str, Declaration]:
        declared = {}
        for each in self.claim.declarations:
            lower, upper = (None if end is None else core_term(self.claim, end) for end in (each.lower, each.upper))
            declared[each.name] = each._replace(lower=lower, upper=upper)
        if self.has_chance:
            declared[OUTCOMES] = Declaration(OUTCOMES, "integer", ONE)
            declared[WEIGHT.name] = Declaration(*WEIGHT, ZERO, lower_open=True)
        for name, kind, *_ in self.core.declarations:
            last = var(OUTCOMES) if kind == "outcome" else core_term(self.claim, var(DIMENSION.name))
            declared.setdefault(name, Declaration(name, "integer", ONE, None if name == DIMENSION.name else last))
        return declared

    def _note_binder(self, node: Expr) -> None:
        name, kind = node.data
        ends = ends_of(node) if node.op == "forall" else node.args[1:]
        mentioned = {each for end in ends if end is not None for each in end.free}
        self.sizes |= {each for each in mentioned & {*self.numbers} if is_integer(self.declared[each].kind)}
        if not is_integer(kind) or any(end is None or INFINITY in nodes(end) for end in ends):
            reached = {each.data.name for each in nodes(node) if each.op == "symbol" and name in each.free}
            self.endless |= reached
            self.on_reals |= set() if is_integer(kind) else reached
