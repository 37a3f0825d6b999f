"""Ends a proof by treating each unknown as a number, of which only the gathered facts tell anything."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from verify.kernel.algebra.context import Hypothesis, context
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import GE, LE, within
from verify.kernel.rules.support import replaced
from verify.kernel.term.expr import STATEMENTS, Expr, Variable, fresh_name, var
from verify.kernel.term.sorts import is_scalar
from verify.search.engine.depth_first import DEPTHS
from verify.search.engine.draft import Draft, Move
from verify.search.engine.scripts import named, only
from verify.search.engine.shapes import normalised
from verify.search.laws.facts import gathered
from verify.search.laws.situation import Memory, Situation
from verify.search.laws.steps import Known, adding
from verify.search.laws.terms import has_root, has_totals, unknowns
from verify.search.sampling.samples import samples
from verify.search.strategies.linear import Effort, from_hypotheses
from verify.search.strategies.positivity.laurent import Ring
from verify.search.strategies.positivity.products import Fact, fact

# The work that one goal about numbers may take, in each round of the search.
UNITS = (8_000, 25_000, 60_000, 120_000)
RETRIES = 3
MAX_FACTS = 14
MANY_SAMPLES = 20


def solve_numbers(memory: Memory, goal: Goal, level: int) -> bool:
    search = memory.numbers
    if goal not in search.proofs and (goal, level) not in memory.unsolved:
        search.within(UNITS[min(level, len(UNITS) - 1)], partial(search.deepen, goal, DEPTHS[: 2 + 2 * level]))
        memory.unsolved.add((goal, level))
    return goal in search.proofs


def _lazily(facts: Sequence[Known], ring: Ring) -> Iterator[Fact]:
    return (replace(fact(ring, known.expr, known.signs), derive=known.assumed) for known in facts)


def combined(effort: Effort, at: Situation) -> Iterator[Move]:
    """By a linear program. If a fact that it used could not be proved, it runs again without that."""
    for _ in range(RETRIES):
        facts, barren = gathered(at)[0], len(at.notes.barren)
        build = partial(from_hypotheses, effort=effort, splits=2, more=partial(_lazily, facts))
        yield from at.once(build, (effort, len(facts)))
        if len(at.notes.barren) == barren:
            return


class Abstraction:
    """The goal and the facts that are tied to it, with a new variable for each unknown."""

    def __init__(self, at: Situation, facts: Sequence[Known]) -> None:
        scope = at.scope
        rest = [Known(normalised(scope, k.expr), k.signs, partial(adding, [k])) for k in facts]
        rest = [old if old.expr is new.expr else new for old, new in zip(facts, rest)]
        reach, self.facts = dict.fromkeys(unknowns(at.expr)), list[Known]()
        while near := [k for k in rest if not reach or not unknowns(k.expr) or reach.keys() & unknowns(k.expr)]:
            self.facts += near
            rest = [known for known in rest if known not in near]
            reach |= {node: None for known in near for node in unknowns(known.expr)}
        self.is_whole = len(self.facts) <= MAX_FACTS and not rest
        self.facts = [known for known in self.facts if known.expr.free][:MAX_FACTS]
        nodes = list(dict.fromkeys(n for expr in (at.expr, *(k.expr for k in self.facts)) for n in unknowns(expr)))
        signs = [(node, scope.sign(scope.form(node))) for node in nodes]
        self.facts[:0] = [Known(node, sign) for node, sign in signs if within(sign, GE) or within(sign, LE)]
        self.kept = [h for h in scope.hypotheses if is_scalar(h.expr)]
        self.kept = list(dict.fromkeys((*self.kept, *(known.hypothesis for known in self.facts))))
        variables, expr, hypotheses = scope.variables, at.expr, self.kept
        self.names: list[tuple[str, Expr]] = []
        for node in sorted(nodes, key=lambda node: -len(unknowns(node))):
            name = fresh_name(f"u{len(self.names)}", {each.name for each in variables})
            self.names.append((name, node))
            variables, expr = (*variables, Variable(name)), replaced(expr, node, var(name))
            hypotheses = [Hypothesis(replaced(h.expr, node, var(name)), h.signs) for h in hypotheses]
        self.goal = Goal(context(variables, tuple(dict.fromkeys(hypotheses))), expr, at.signs)

    def reached(self, draft: Draft) -> Draft:
        for known in self.facts:
            draft = known.assumed(draft)
        # The statements stay while the names are given, since they may tell why an unknown has a value.
        draft = only(draft, (*self.kept, *(h for h in draft.scope.hypotheses if h.expr.op in STATEMENTS)))
        for name, node in self.names:
            draft = named(draft, name, node)
        return only(draft, self.goal.scope.hypotheses)

    @property
    def is_false(self) -> bool:
        return samples(self.goal.scope).refutes(self.goal.expr, self.goal.signs)

    @property
    def is_likely(self) -> bool:
        return samples(self.goal.scope).count >= MANY_SAMPLES and not self.is_false


def abstraction(at: Situation) -> Abstraction:
    return Abstraction(at, [*at.stated, *gathered(at)[0]])


def as_numbers(level: int, at: Situation) -> Iterator[Move]:
    for _ in range(RETRIES):
        found, barren = abstraction(at), len(at.notes.barren)
        if is_scalar(found.goal.expr) and not found.is_false and solve_numbers(at.memory, found.goal, level):
            yield from at.offer(found.reached, 0)
        if len(at.notes.barren) == barren:
            return


def quickly(at: Situation) -> Iterator[Move]:
    """Samples often show at once that the facts do not suffice, or that they seem to."""
    for known in gathered(at)[0]:
        if known.proof and within(known.signs, at.signs) and at.scope.form(known.expr) == at.form:
            yield from at.offer(partial(adding, [known]), 0)
    found = abstraction(at)
    if not (found.is_whole and found.is_false):
        yield from combined(Effort.QUICK, at)
        # Under the sign, a total that does not mention the index or the outcome is one more number.
        entered = at.expr.free - at.words.kinds.keys() - at.memory.inductions.keys()
        entered = frozenset(name for name in entered if name[0] != "#")
        if any(has_totals(node) and (not entered or entered & node.free) for node in unknowns(at.expr)):
            yield from as_numbers(0, at) if found.is_likely and not has_root(at.expr) else ()
        else:
            yield from as_numbers(at.level * found.is_likely, at)
            yield from combined(Effort.THOROUGH, at) if found.is_likely and at.level else ()


def with_effort(at: Situation) -> Iterator[Move]:
    found = abstraction(at)
    if not (found.is_whole and found.is_false):
        yield from combined(Effort.THOROUGH, at)
        yield from as_numbers(int(at.depth), at)
