"""From a claim about functions, vectors and random variables to one in the core language."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache

from verify.kernel.functions.coordinates import COORDINATE, DIMENSION, OUTCOME, core_kind
from verify.kernel.functions.lowering import lower
from verify.kernel.proof import Rejected, insist
from verify.kernel.term.claim import Claim, Declaration, Relation, relation_of
from verify.kernel.term.core import put
from verify.kernel.term.expr import BINDERS, ONE, Expr, Variable, fresh_name, is_number, nodes, var
from verify.kernel.term.sorts import IllSorted, sort_of
from verify.kernel.term.statements import between, compare, for_all


@lru_cache(maxsize=1 << 10)
def core_claim(claim: Claim) -> Claim:
    """An equivalent claim whose symbols are all plain functions. A claim about numbers alone stays as it is.

    Hypotheses hold at every outcome and coordinate; so do a symbol's range, and the relations. Each expectation and
    supremum that is written is assumed to be finite.
    """
    if claim.is_scalar or claim.is_core:
        return claim
    relations = [_lowered(claim, relation) for relation in claim.relations]
    stated = [_everywhere(claim, _lowered(claim, condition).statement) for condition in claim.conditions]
    written = [*stated, *(side for relation in relations for side in (relation.left, relation.right))]
    finite = [_everywhere(claim, each) for term in written for each in _finiteness(term)]
    hypotheses = tuple(dict.fromkeys(map(relation_of, (*_ranges(claim, written), *stated, *finite))))
    used = frozenset[str]().union(*(each.free for each in (*hypotheses, *relations)))
    declarations = [Declaration(each.name, core_kind(each.kind), role=each.role) for each in claim.declarations]
    if COORDINATE.name in used:
        entry = Declaration(*COORDINATE, ONE, core_term(claim, var(DIMENSION.name)))
        hypotheses, used = (*hypotheses, *entry.bounds), used | entry.ends
    if any("vector" in each.kind for each in claim.declarations):
        hypotheses = (Relation(dimension := core_term(claim, var(DIMENSION.name)), ">=", ONE), *hypotheses)
        used |= dimension.free
    declarations += [Declaration(*hidden) for hidden in (DIMENSION, COORDINATE, OUTCOME) if hidden.name in used]
    return claim._replace(
        declarations=tuple(declarations), hypotheses=hypotheses, relations=(*relations,), is_core=True
    )


def core_term(claim: Claim, term: Expr) -> Expr:
    """A term in the claim's variables, lowered, with the dimension that the claim gives its vectors."""
    dimensions = {lower(each.dimension) for each in claim.declarations if each.dimension is not None}
    insist(len(dimensions) <= 1, "all vectors of a claim lie in one space")
    return put(lower(term), DIMENSION.name, *dimensions) if dimensions else lower(term)


def _lowered(claim: Claim, relation: Relation) -> Relation:
    try:
        sort_of(relation.statement)
    except IllSorted as error:
        raise Rejected(str(error)) from None
    return Relation(core_term(claim, relation.left), relation.symbol, core_term(claim, relation.right))


def _everywhere(claim: Claim, statement: Expr) -> Expr:
    if COORDINATE.name in statement.free:
        statement = between(COORDINATE, ONE, core_term(claim, var(DIMENSION.name)), statement)
    return for_all(OUTCOME, (), statement) if OUTCOME.name in statement.free else statement


def _ranges(claim: Claim, terms: list[Expr]) -> Iterator[Expr]:
    """Every value of a symbol lies in its declared range. If it is not used, the range is still not empty."""
    terms = [*terms, *(core_term(claim, bound.right) for each in claim.declarations for bound in each.range)]
    uses = dict.fromkeys((node.data, len(node.args)) for term in terms for node in nodes(term) if node.op == "symbol")
    for declaration in (each for each in claim.declarations if not is_number(each.kind)):
        own = [use for use in uses if use[0].name == declaration.name]
        if not own and declaration.lower is not None and declaration.upper is not None:
            ends = core_term(claim, declaration.upper), core_term(claim, declaration.lower)
            yield Expr("is", ends, ">" if declaration.lower_open or declaration.upper_open else ">=")
        for symbol, count in own:
            for _, sign, end in declaration.range:
                insist(not sort_of(end), "the ends of a range are numbers")
                parameters = [Variable(fresh_name(f"#{place}", end.free)) for place in range(count)]
                if symbol.kind == "measurable":
                    parameters[-1] = OUTCOME
                value = Expr("symbol", tuple(var(each.name) for each in parameters), symbol)
                statement = compare(value, sign, core_term(claim, end))
                for parameter in reversed(parameters):
                    statement = for_all(parameter, (), statement)
                yield statement


def _finiteness(term: Expr, guarded: frozenset[str] = frozenset()) -> Iterator[Expr]:
    """That each expectation and supremum in the term is finite, for all the values that it is written for.

    Leaving one out only makes a claim harder to prove, so those in branches and integrands are left out.
    """
    op, args = term.op, term.args
    if op in ("finite", "factorises"):
        return
    for argument in args[:2] if op == "if" else args[1:] if op in BINDERS else args[:1] if op == "implies" else args:
        yield from _finiteness(argument)
    if op == "implies":
        guarded |= args[0].free  # The ends of one range stay together, or go together.
        for inner in _finiteness(args[1], guarded):
            yield inner if inner.free.isdisjoint(guarded) else Expr("implies", (args[0], inner))
    for inner in _finiteness(args[0]) if op in BINDERS else ():
        if term.data.name not in inner.free:
            yield inner
        elif op in ("sum", "product", "maximum"):
            yield between(term.data, args[1], args[2], inner)
        elif op == "forall":
            yield for_all(term.data, (), inner)
    if op in ("expect", "supremum"):
        yield Expr("finite", (term,))
