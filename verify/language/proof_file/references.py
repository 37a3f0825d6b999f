"""Reads a step's hints and what it rests on, once every step that they can name is known."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

from verify.kernel.term.claim import Claim, Declaration
from verify.kernel.term.expr import ZERO, Expr, Variable, fresh_name, is_number, var
from verify.kernel.term.sorts import VECTOR, sort_of
from verify.kernel.term.statements import function
from verify.language import sets
from verify.language.hint import Hint
from verify.language.names import KEYWORDS, clean_name, suggestion
from verify.language.proof_file.clauses import HINTS, ID, Clause
from verify.language.proof_file.scope import NAME, BlockScope
from verify.language.proof_file.steps import StepDraft, variables_of
from verify.language.statement import Step, usual_severity
from verify.language.symbols import as_function, uses
from verify.language.syntax import Node, Source, links, new_name
from verify.language.text_reader.parser import read_items

# For each statement in reach, the steps behind each of its names: a step's own, or a chain's.
Targets = Mapping[str, Mapping[str, list[Step]]]

_REFERENCE = rf"{ID}(?:\.{ID})?"
_REFERENCES = rf"{_REFERENCE}(?:\s*,\s*{_REFERENCE})*"


def name_steps(drafts: list[StepDraft]) -> dict[str, list[Step]]:
    named: dict[str, list[Step]] = {}
    for draft in drafts:
        step, name = draft.step, draft.step.id.partition(".")[2]
        if draft.chain and step.chain and draft.block is draft.chain.links[0]:
            _reserve(named, step.chain, draft.chain.head)
        _reserve(named, name, draft.block.head)
        for key in filter(None, (name, step.chain)):
            named[key].append(step)
    return named


def _reserve(named: dict[str, list[Step]], name: str, head: Clause) -> None:
    if name in named:
        raise head.error(f"`{name}` already names a step or a chain in this file")
    named[name] = []


def resolve(draft: StepDraft, targets: Targets) -> Step:
    rests_on = []
    for clause in draft.clauses("rests"):
        found = clause.match(rf"on\s+({_REFERENCES})", "rests on ID, ID")
        for reference in re.findall(_REFERENCE, found[1]):
            home = draft.step.id.partition(".")[0]
            if reference in targets and reference != home and reference not in targets[home]:
                rests_on.append(reference)
            else:
                rests_on += [step.id for step in _look_up(reference, clause, draft.step, targets)]
    step = replace(draft.step, hints=tuple(_hints(draft, targets)), rests_on=tuple(dict.fromkeys(rests_on)))
    if step.erratum and (cause := draft.block.one("cause")):
        first, *others = _look_up(cause.match(f"({_REFERENCE})", "cause ID")[1], cause, step, targets)
        if others or first.erratum is None or first.erratum.cause:
            raise cause.error("`cause` names one step that has an erratum and no `cause` of its own")
        severity = first.erratum.severity or usual_severity(first.erratum.kind, first.role)
        return replace(step, erratum=replace(step.erratum, severity=severity, cause=first.id))
    return step


def _look_up(reference: str, clause: Clause, user: Step, targets: Targets) -> list[Step]:
    statement, _, name = reference.rpartition(".")
    statement = statement or user.id.partition(".")[0]
    if statement not in targets:
        raise clause.error(f"`{statement}` is not among the statements that this file `uses`")
    if name not in targets[statement]:
        advice = suggestion(name, targets[statement]) or "; it must be readable, and another statement named in `uses`"
        raise clause.error(f"{statement} has no step or chain `{name}`{advice}")
    if any(step.id == user.id for step in targets[statement][name]):
        raise clause.error(f"{user.id} cannot depend on itself")
    return targets[statement][name]


def _hints(draft: StepDraft, targets: Targets) -> Iterator[Hint]:
    scope = draft.scope
    available = set(variables_of(draft.step.amended or draft.step.printed))
    for clause in draft.clauses(*HINTS):
        for hint, needs in _read_hint(clause, draft.step, scope, targets):
            usable = needs <= available
            if not usable and draft.is_own(clause):
                raise clause.error(f"this hint mentions `{min(needs - available)}`, and the step's claim does not")
            if hint.kind == "name":
                if hint.name in available or hint.name in KEYWORDS:
                    raise clause.error(f"`{hint.name}` is already in use; `name` introduces a new variable")
                scope = scope._replace(declarations={**scope.declarations, hint.name: Declaration(hint.name)})
                available |= {hint.name} if usable else set()
            # A hint to a whole chain passes over the links that lack its variables.
            if usable:
                yield hint


def _read_hint(
    clause: Clause, user: Step, scope: BlockScope, targets: Targets
) -> Iterator[tuple[Hint, frozenset[str]]]:
    """Each hint in a clause, with the variables that it mentions."""
    if clause.keyword == "by":
        yield from _by(clause, user, scope, targets)
    elif clause.keyword in ("have", "cases"):
        for relation in scope.conditions(clause.rest):
            yield Hint("have" if clause.keyword == "have" else "cases", relation=relation), relation.free
    elif clause.keyword == "name":
        found = clause.match(rf"({NAME})\s*=(.*)", "name NEW = EXPRESSION")
        expr = scope.expression(clause.part(found, 2))
        yield Hint("name", clean_name(found[1]), expr), expr.free
    else:
        name = clean_name(clause.match(f"({NAME})", f"{clause.keyword} VARIABLE")[1])
        if name not in scope.declarations:
            raise clause.error(f"`{name}` is not declared{suggestion(name, scope.declarations)}")
        yield Hint("monotone" if clause.keyword == "monotone" else "induct", name), frozenset((name,))


def _by(clause: Clause, user: Step, scope: BlockScope, targets: Targets) -> Iterator[tuple[Hint, frozenset[str]]]:
    found = clause.match(rf"({_REFERENCES})(?:\s+with\s(.*))?", "by ID, ID or by ID with x = EXPRESSION, ...")
    named = [_look_up(name, clause, user, targets) for name in re.findall(_REFERENCE, found[1])]
    # A chain stands for those of its links that are formulas.
    steps = [step for chain in named for step in [link for link in chain if link.printed] or chain]
    values = _values(clause.part(found, 2), scope) if found[2] else {}
    unused = set(values)
    for step in steps:
        if step.printed is None:
            raise clause.error(f"{step.id} is in words, so nothing can be derived from it; write `rests on`")
        final = step.amended or step.printed
        claim = (final.in_force or final).claim
        declared = {each.name: each for each in claim.declarations}
        taken = {name: _value(declared[name], claim, *values[name], scope) for name in values if name in declared}
        unused -= taken.keys()
        for name in [name for name in taken if sets.is_set(name, variables_of(final))]:
            taken[sets.size_name(name)] = var(sets.size_name(values[name][1].text))
        needs = frozenset[str]().union(*[value.free for value in taken.values()])
        yield Hint("by", step.id, values=tuple(taken.items())), needs
    if unused:
        raise clause.error(f"`{min(unused)}` is not a variable of {' '.join(found[1].split())}")


def _values(source: Source, scope: BlockScope) -> dict[str, tuple[Node, Node]]:
    """The two sides of each setting."""
    values = {}
    for item in read_items(scope.vetted(source)):
        sides, symbols = links(item)
        if symbols != ["="] or sides[0].form not in ("name", "call") or sides[0].text in values:
            raise item.error("write NAME = EXPRESSION or NAME(i) = EXPRESSION, once for each name")
        values[sides[0].text] = sides[0], sides[1]
    return values


def _value(declared: Declaration, cited: Claim, head: Node, body: Node, scope: BlockScope) -> Expr:
    """What a hint puts for a variable of the cited claim: a term, or a function of the symbol's written arguments."""
    name, kind, names = declared.name, declared.kind, [new_name(part) for part in head.parts]
    if declared.role == "named":
        raise head.error(f"`{name}` is named: it is one particular {kind}, and takes no other value")
    count = next((len(use.args) for use in uses(*cited.sides) if use.data.name == name), 0)
    is_set = sets.is_set(name, [each.name for each in cited.declarations])
    if kind == "linear" or is_set:
        is_alike = scope.elaborator.variables.get(body.name or "") == kind
        if head.parts or not is_alike or is_set != sets.is_set(body.name, scope.declarations):
            raise head.error(f"write `{name} = B`, for a declared {'set' if is_set else 'linear map'} B")
        return as_function(Variable(body.text, kind), [f"#{place}" for place in range(count)])
    if count and not names and body.name and not is_number(scope.elaborator.variables.get(body.name, "function")):
        names = [fresh_name(f"i{place}", set(scope.declarations)) for place in range(count)]
        body = body._replace(form="call", parts=tuple(Node("name", body.at, each) for each in names))
    if len(set(names)) != count or len(names) != count:
        usage = f"{name}({', '.join('ijklmn'[:count])})" if count else name
        raise head.error(f"write `{usage} = EXPRESSION`, as the cited step uses `{name}`")
    value = scope.elaborator.having(names).expression(body)
    if (VECTOR in sort_of(value)) != ("vector" in kind) and value is not ZERO:
        raise body.error(f"`{name}` is declared as {kind} there, and this is of another sort")
    return function(map(Variable, names), value)
