"""Picks the facts that bear on a link, and puts definitions into it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from verify.kernel.term.claim import Relation, asserted
from verify.kernel.term.expr import BINDERS, Expr, nodes, substitute, var
from verify.kernel.term.statements import between, compare
from verify.scanner.pieces import (
    CHANCE,
    HIDDEN,
    SLOT,
    is_piece,
    is_vague,
    letters_of,
    name_of,
    rewritten,
    stated,
    unknowns,
    written,
)
from verify.scanner.question import Premise
from verify.scanner.text.facts import StatedFact, is_single

_MOST_BOUNDS, _MOST_EQUATIONS, _MOST_NEIGHBOURS = 8, 4, 12


def _parts(relation: Relation) -> set[Expr]:
    return {node for side in relation[::2] for node in nodes(side)}


def _subject(relation: Relation) -> Expr | None:
    """The term whose value an equation gives."""
    left, symbol, right = relation
    return left if symbol == "=" and is_single(left) and left is not right else None


def _is_formula(equation: Relation) -> bool:
    """Its right side is worked out from the letters that its left is applied to."""
    return all(each.op == "var" and each.data in unknowns(equation.right) for each in equation.left.args)


def relevant(link: Relation, facts: Sequence[StatedFact]) -> list[StatedFact]:
    """The latest equation for each of its terms, and the latest bounds. A link is no fact for itself."""
    facts = [fact for fact in reversed(facts) if {*fact.relation[::2]} != {*link[::2]}]
    parts, names = _parts(link), set(link.free)
    equations: dict[Expr, StatedFact] = {}
    for fact in facts * 2:
        subject = _subject(fact.relation)
        if subject is None or subject in equations or len(equations) == _MOST_EQUATIONS:
            continue
        is_applied = subject.op == "symbol" and name_of(subject) in names and subject not in parts
        if is_applied and not fact.defines and "(" in name_of(subject) and _is_formula(fact.relation):
            fact = fact._replace(defines=True).given(f"`{stated(fact.relation)}` holds at any argument")
        # `Set x_T = 0` may be about one T, and a formula for x_t may leave out the first t.
        is_constant = any(each.op == "var" and each.data not in fact.relation.right.free for each in subject.args)
        is_elsewhere = any(part.op == "symbol" and part.data == subject.data for part in parts - {subject})
        # Where the text says something of x, a formula for f(x) may be about that x alone.
        is_fixed = any(other.shows(x) for x in subject.args if x.op == "var" for other in facts if other.at != fact.at)
        if fact.defines and is_elsewhere and (is_constant or is_fixed or "_{" + SLOT in name_of(subject)):
            fact = fact.given(f"`{stated(fact.relation)}` holds at any argument")
        if subject.op == "var" and not (fact.defines or fact.relation.right.free):
            fact = fact.given(f"`{stated(fact.relation)}` is more than a special case")
        if subject in parts or (is_applied and fact.defines):
            equations[subject] = fact
            parts |= _parts(fact.relation)
            names |= fact.relation.free
    bounds: dict[Relation, StatedFact] = {}
    for fact in facts:
        left, symbol, right = fact.relation
        own = unknowns(left) | unknowns(right)
        if symbol != "=" and own and own <= names:
            bounds.setdefault(fact.relation, fact)
    return [_at_each_outcome(fact, link) for fact in (*equations.values(), *list(bounds.values())[:_MOST_BOUNDS])]


def _at_each_outcome(fact: StatedFact, link: Relation) -> StatedFact:
    """What an argument finds of a random variable may hold only on an event, and then not under an expectation."""
    averaged = {name for part in _parts(link) if part.op in CHANCE for name in unknowns(part.args[0])}
    is_pointwise = not any(part.op in CHANCE for part in _parts(fact.relation))
    if is_pointwise and not (fact.is_setting or fact.defines) and averaged & fact.relation.free:
        return fact.given(f"`{stated(fact.relation)}` holds almost surely")
    return fact


def held_fixed(link: Relation, facts: Sequence[StatedFact]) -> Iterator[str]:
    """The link reads a name as one value, though its formula holds a letter that a sum or the like runs through."""
    equations = [fact.relation for fact in facts if _subject(fact.relation) is not None]
    for binder in (node for side in link[::2] for node in nodes(side) if node.op in BINDERS):
        moving = {letter := binder.data.name.partition(HIDDEN)[0]}
        for subject, _, value in equations * 2:
            if is_piece(subject) and letter not in subject.free and value.free & moving:
                moving.add(name_of(subject))
        for part in nodes(binder.args[0]):
            if is_piece(part) and name_of(part) in moving - {letter} and binder.data.name not in part.free:
                yield f"`{written(part)}` does not depend on {letter}"


def neighbours(chosen: Sequence[StatedFact], known: Sequence[Relation]) -> tuple[Relation, ...]:
    """The latest relations that could contradict the chosen facts: they share a term with one, or do so in turn."""
    terms = {name for fact in chosen for side in fact.relation[::2] for name in unknowns(side)}
    found: dict[Relation, None] = {}
    for relation in [*reversed(known)] * 2 if chosen else ():
        own = unknowns(relation.left) | unknowns(relation.right)
        if own & terms and not any(map(is_vague, relation[::2])):
            found[relation] = None
            terms |= own
    return tuple(found)[:_MOST_NEIGHBOURS]


def _is_general(relation: Relation, letter: str) -> bool:
    """Whether every use of the letter is one that a substitution reaches."""
    return not any(name != letter and letter in letters_of(name) for name in relation.free)


def unfolded(term: Expr, premise: Premise) -> Expr:
    """With the equation's right side in place of its left."""
    subject, _, value = premise.relation
    parameters = [each.data for each in subject.args if each.op == "var"]
    is_pattern = premise.defines and subject.op == "symbol" and len({*parameters}) == len(subject.args)
    is_pattern = is_pattern and name_of(subject) not in value.free
    is_pattern = is_pattern and all(_is_general(Relation(value, "=", value), each) for each in parameters)

    def change(part: Expr) -> Expr | None:
        if part is subject:
            return value
        if is_pattern and part.op == "symbol" and part.data == subject.data:
            return substitute(value, dict(zip(parameters, part.args)))
        if part.op in CHANCE and subject.op == "var" and subject.data in letters_of(name_of(part.args[1])):
            return part
        # A piece is found again by its spelling, so its arguments stay as they are written.
        return part if is_piece(part) else None

    return rewritten(term, change)


def generalised(bound: Relation, link: Relation) -> Iterator[tuple[Relation, str]]:
    """A bound on x_i, read for each i that a sum of the link runs through; and that letter."""
    for node in (node for side in link[::2] for node in nodes(side) if node.op in BINDERS):
        letter = node.data.name.partition(HIDDEN)[0]
        is_closed = all(end.free <= link.free for end in node.args[1:])
        if letter in bound.free - link.free and is_closed and node.op != "integral" and _is_general(bound, letter):
            statement = compare(*bound.at({letter: var(node.data.name)}))
            yield asserted(between(node.data, node.args[1], node.args[2], statement)), letter
            return
