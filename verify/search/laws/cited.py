"""The steps that a `by` names, as schemas. A symbol takes the given value, or is itself, or is matched."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial, reduce
from itertools import islice, product

from verify.kernel.functions.claims import core_claim, core_term
from verify.kernel.functions.coordinates import DIMENSION, OUTCOME, closure, hidden_parameters
from verify.kernel.functions.lowering import lower
from verify.kernel.rules.support import replaced
from verify.kernel.term.claim import Declaration, Relation
from verify.kernel.term.core import body_at, put
from verify.kernel.term.expr import Expr, Kind, Variable, var
from verify.kernel.term.sorts import is_scalar
from verify.kernel.term.statements import function
from verify.search.engine.draft import Draft, Lemma
from verify.search.engine.shapes import factors, subterms
from verify.search.laws.schemas import Schema, Values, as_function, filled, taken_apart
from verify.search.laws.situation import Situation
from verify.search.laws.terms import symbols, unknowns

MAX_CHOICES = 24


def _statement(relation: Relation) -> Expr:
    if relation.is_statement:
        return relation.left
    sides = (lower(side) if is_scalar(side) else side for side in (relation.left, relation.right))
    return Expr("is", tuple(sides), relation.symbol)


def _cores(term: Expr) -> Iterator[Expr]:
    """The term, and what is left of it without a power, an absolute value, other factors or a linear map."""
    yield term
    if term.op == "add" and (images := [node for node in unknowns(term) if node.op == "image"]):
        yield reduce(lambda rest, node: replaced(rest, node, body_at(node, node.args[1])), images, term)
    if term.op in ("pow", "abs", "exp", "mul"):
        yield from (core for part in (factors(term) if term.op == "mul" else term.args[:1]) for core in _cores(part))


def _candidates(at: Situation, declared: Declaration, count: int) -> Iterator[Expr]:
    """The symbol of that name, then the arguments of the sums and expectations at hand, then any like symbol."""
    hidden = hidden_parameters(declared.kind)
    kind: Kind = "measurable" if OUTCOME in hidden else "function"
    alike = [
        each.data
        for expr in at.exprs
        for each in symbols(expr)
        if each.data.kind == kind and len(each.args) == count and at.words.kinds.get(each.data.name) == declared.kind
    ]
    own = [Variable(declared.name, kind)] if at.words.kinds.get(declared.name) == declared.kind else []
    yield from (as_function(symbol, declared.kind, count) for symbol in (*own, *alike))
    parameter = hidden[0] if hidden else Variable("#0")
    binders = [node for expr in (*at.written, *at.exprs) for node in subterms(expr) if isinstance(node.data, Variable)]
    for node in binders if count == 1 else ():
        if node.op != "symbol" and (node.data.kind == "outcome") == (kind == "measurable"):
            for core in (each for each in _cores(node.args[0]) if node.data.name in each.free):
                if core.free - {node.data.name} <= at.scope.kinds.keys() and symbols(core):
                    yield function([parameter], put(core, node.data.name, var(parameter.name)))


def _functions(at: Situation, lemma: Lemma, given: Values) -> Iterator[dict[str, Expr]]:
    core = core_claim(lemma.claim)
    uses = [each for part in (*core.relations, *core.hypotheses) for each in symbols(_statement(part))]
    counts = {each.data.name: len(each.args) for each in uses}
    kinds = {each.name: each.kind for each in core.declarations}
    options = {}
    for declared in lemma.claim.declarations:
        name = declared.name
        if kinds[name] in ("function", "measurable") and declared.role != "named":
            if name in given:
                options[name] = [closure(given[name], hidden_parameters(declared.kind))]
            else:
                count = counts.get(name, len(hidden_parameters(declared.kind)))
                options[name] = list(dict.fromkeys(_candidates(at, declared, count)))
    for choice in islice(product(*options.values()), MAX_CHOICES):
        yield dict(zip(options, choice))


def _use(lemma: Lemma, point: Values, values: Values, draft: Draft) -> Draft:
    chosen = (point.get(each.name) for each in core_claim(lemma.claim).declarations)
    return draft.then("use", lemma.name, tuple(None if each is None else filled(each, values) for each in chosen))


def _of_lemma(at: Situation, lemma: Lemma, given: Values) -> Iterator[Schema]:
    core = core_claim(lemma.claim)
    numbers = [each for each in core.declarations if each.kind not in ("function", "measurable")]
    point = {each.name: var(f"?{each.name}") for each in numbers}
    own, dimension = core_term(lemma.claim, var(DIMENSION.name)), at.words.dimension
    if own.op == "var" and own.data in point.keys() - given.keys() and dimension.free <= at.scope.kinds.keys():
        point[own.data] = dimension
    variables = tuple(Variable(f"?{d.name}", d.kind) for d in numbers if point[d.name] is var(f"?{d.name}"))
    defaults = tuple((f"?{each.name}", given.get(each.name, var(each.name))) for each in numbers)
    for functions in _functions(at, lemma, given):
        whole = point | functions
        guards = tuple(filled(_statement(each), whole) for each in core.conditions)
        for relation in core.relations:
            body = filled(_statement(relation), whole)
            yield from taken_apart(Schema(variables, guards, body, partial(_use, lemma, whole), defaults, True), 1)


def schemas(at: Situation) -> list[Schema]:
    """Inside an induction, the values that were given are tried at its variable too."""
    found: list[Schema] = []
    renamings = [{old: var(new)} for new, old in at.memory.inductions.items() if new in at.scope.kinds]
    for lemma in at.notes.lemmas:
        given = {name: core_term(at.memory.claim, value) for name, value in lemma.values.items()}
        variants = [{name: filled(value, renaming) for name, value in given.items()} for renaming in (*renamings, {})]
        for place, variant in enumerate(variants):
            if variant not in variants[:place] and lemma.claim.large is None and lemma.claim.constant is None:
                found += _of_lemma(at, lemma, variant)
    return found
