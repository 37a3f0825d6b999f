"""The instances of what is known for all values that bear on some terms."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from verify.kernel.algebra.context import Context, Hypothesis
from verify.kernel.algebra.domain import shown
from verify.kernel.algebra.goal import Goal
from verify.kernel.algebra.signs import ANY, GE, within
from verify.kernel.proof import Rejected
from verify.kernel.rules.statements import parts_of
from verify.kernel.term.expr import STATEMENTS, Expr, var
from verify.search.engine.draft import Draft
from verify.search.engine.shapes import normalised, shown_signs
from verify.search.laws import cited, schemas
from verify.search.laws.matching import Matcher
from verify.search.laws.schemas import Schema, Values, filled
from verify.search.laws.situation import Situation
from verify.search.laws.steps import Known
from verify.search.laws.terms import likely_sign, total_of, unknowns
from verify.search.sampling.samples import samples
from verify.search.strategies.linear import Effort, from_hypotheses

MAX_EACH = 6
MAX_CITED = 10


def schemas_at(at: Situation) -> list[Schema]:
    found = [*schemas.assumed(at.scope), *cited.schemas(at)]
    for node in at.present:
        if node.op in ("maximum", "supremum"):
            found.append(schemas.of_extreme(node))
        elif node.op == "sum" and total_of(node) and within(likely_sign(at.scope, node), GE):
            found.append(schemas.of_sum(node))
    return found


def _follows(at: Situation, scope: Context, guard: Hypothesis) -> bool:
    try:
        from_hypotheses(Draft(at.notes, Goal(scope, *guard)), Effort.GLANCE, 0)
    except Rejected:
        return False
    return True


def _open_guards(at: Situation, scope: Context, schema: Schema, values: Values) -> list[Hypothesis] | None:
    """The guards that are not plainly met, or None if one plainly fails."""
    found = []
    for guard in (part for each in schema.guards for part in parts_of(filled(each, values))):
        expr, signs = guard
        if expr.op in STATEMENTS or shown(scope, expr, signs) or within(known := shown_signs(scope, expr), signs):
            continue
        if within(known, ANY ^ signs):
            return None
        if samples(scope).refutes(expr, signs) or not (schema.is_cited or (at.level and _follows(at, scope, guard))):
            found.append(guard)
    return found


def _told(at: Situation, schema: Schema, values: Values) -> str:
    """Only values in the user's own variables are worth telling."""
    names = {name: own for name, own in schema.defaults if name != "?i" and own.data[0] != "#"}
    told = [(own, values[name]) for name, own in names.items() if values[name].free <= at.words.kinds.keys()]
    places = ", ".join(f"{own.data} = {at.words.term(value)}" for own, value in told if own is not value)
    return f"Use the hypothesis at {places}" if places else ""


class Instances:
    """`doubts` gathers the guards that stood in the way of one."""

    def __init__(self, at: Situation) -> None:
        self.at, self.schemas = at, schemas_at(at)
        self.doubts: list[Hypothesis] = []

    def about(self, scope: Context, exprs: Sequence[Expr], index: str = "") -> list[Known]:
        """With an index, only those that mention it."""
        terms, present = Matcher(scope, exprs), {node for expr in exprs for node in unknowns(expr)}
        ranked: list[tuple[int, Known]] = []
        found: list[Known] = []
        for schema in (each for each in self.schemas if each.body.op == "is"):
            own = sorted(self._ranked(scope, terms, present, schema, index), key=lambda pair: pair[0])[:MAX_EACH]
            if schema.is_cited:
                ranked += own
            else:
                found += [known for _, known in own]
        ranked.sort(key=lambda pair: pair[0])
        found += [known for _, known in ranked[: MAX_CITED * len(self.at.notes.lemmas)]]
        return list({(normalised(scope, known.expr), known.signs): known for known in reversed(found)}.values())[::-1]

    def _ranked(
        self, scope: Context, terms: Matcher, present: set[Expr], schema: Schema, index: str
    ) -> Iterator[tuple[int, Known]]:
        """Each with the number of unknowns that it brings in, less the number that it shares."""
        options = terms.assignments(schema)
        if index and len(schema.variables) == 1 and schema.variables[0].kind == "integer" and not options:
            options = [{schema.variables[0].name: var(index)}]
        for values in options:
            self.at.notes.budget.spend(10)
            with suppress(Rejected):
                known = schema.at(values)
                if (index and index not in known.expr.free) or not known.expr.free <= scope.kinds.keys():
                    continue
                if (doubts := _open_guards(self.at, scope, schema, values)) is None:
                    continue
                if not (form := normalised(scope, known.expr)).free:
                    continue
                if doubts:
                    self.doubts += doubts[:1] if len(doubts) == 1 and not index else []
                    continue
                if not (schema.is_cited or self.at.memory.asides):
                    known = known.by(partial(_told, self.at, schema, values))
                yield sum(-1 if node in present else 1 for node in unknowns(form)), known

    def statements(self, scope: Context, exprs: Sequence[Expr], op: str) -> Iterator[Known]:
        """The instances that are statements of one kind."""
        terms = Matcher(scope, exprs)
        for schema in (each for each in self.schemas if each.body.op == op):
            for values in terms.assignments(schema)[:MAX_EACH]:
                with suppress(Rejected):
                    if _open_guards(self.at, scope, schema, values) == []:
                        yield schema.at(values)
