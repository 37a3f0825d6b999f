"""Parts a hypothesis from its "for all", which may stand before it or after it."""

from __future__ import annotations

import re

from verify.language.latex_reader.formula.conditions import read_condition
from verify.language.latex_reader.formula.context import FormulaContext
from verify.language.latex_reader.formula.cursor import Cursor
from verify.language.latex_reader.formula.expressions import ExpressionParser
from verify.language.latex_reader.formula.ranges import indexed_by, listed_range, read_range
from verify.language.latex_reader.layout.atoms import Atom, Atoms, brief, is_relation, split, split_at, trimmed
from verify.language.latex_reader.vocabulary import GAPS, WORD
from verify.language.names import KINDS
from verify.language.syntax import Node


def _is_quantifier(atom: Atom) -> bool:
    words = atom.word.strip() if atom.text == WORD else ""
    return atom.text == r"\forall" or re.fullmatch(r"(?i),? ?for (all|every|each|any)", words) is not None


def read_quantifiers(atoms: Atoms, context: FormulaContext) -> tuple[Atoms, list[Node]]:
    """The formula, and a declaration for each variable of its "for all", in the form that text would give it."""
    (formula, *phrases), signs = split(atoms, _is_quantifier)
    if not signs:
        return atoms, []
    if not trimmed(formula):
        cut = next((at for at, atom in enumerate(phrases[-1]) if at and atom.text in (":", r"\colon", *GAPS)), None)
        if cut is None:
            raise signs[-1].error("put `:` or `\\quad` between a `for all` and its formula")
        phrases[-1], formula = phrases[-1][:cut], phrases[-1][cut + 1 :]
    declared: list[Node] = []
    reader = ExpressionParser(formula, signs[0], context.of(atoms))
    for sign, phrase in zip(signs, phrases):
        names: list[Atoms] = []
        for entry in _entries(trimmed(phrase)):
            if entry[1:] and entry[0].text == WORD and not names:
                declared.append(_declaration(entry, sign, reader))
                continue
            names.append(entry[:1])
            if len(entry) == 1:
                continue
            is_shared = len(split(entry, is_relation)[1]) < 2
            if names[1:] and not is_shared:
                raise sign.error("give each variable of this `for all` a range of its own")
            declared += [_declaration((*name, *entry[1:]), sign, reader) for name in names]
            names = []
        declared += [_declaration(name, sign, reader) for name in names]
    return trimmed(formula), declared


def _entries(phrase: Atoms) -> list[Atoms]:
    r"""Commas part variables, except in `i = 1, \dots, n`."""
    entries: list[Atoms] = []
    for run, comma in zip(split_at(phrase, ","), (None, *split(phrase, lambda atom: atom.text == ",")[1])):
        last = entries[-1] if entries else ()
        is_open = len(last) > 2 and last[1].text == "=" and r"\dots" not in [atom.text for atom in last[:-1]]
        if comma and is_open:
            entries[-1] += (comma, *run)
        else:
            entries.append(trimmed(run))
    return entries


def _declaration(entry: Atoms, at: Atom, reader: Cursor) -> Node:
    """A variable is an integer if its range shows that, or if it is an index."""
    if entry and entry[0].text == WORD and entry[0].word.strip() in KINDS:
        return _declaration(entry[1:], at, reader)._replace(text=entry[0].word.strip())
    context, sides = reader.context, split(entry, lambda atom: is_relation(atom) or atom.text == r"\in")[0]
    if not (name := context.only_name(sides[len(sides) == 3])):
        raise at.error(f"expected a variable with its range after `for all`, not `{brief(entry)}`")
    known, whole = context.declarations.get(name), context.integer_declared(name)
    is_index = indexed_by(name, reader.atoms, context) or whole
    kind, variable = "integer" if is_index else "real", Node("name", at, name)
    listed = listed_range(entry, at, reader)
    if len(entry) == 1 and is_index:
        listed = read_range(at._replace(text=r"\sum", sub=entry), reader)
    if listed:
        limits = Node("group", at, "[]", listed.limits) if listed.limits[1:] else listed.limits[0]
        kind, phrase = listed.kind, Node("member", at, "", (variable, limits))
    elif len(entry) == 1:
        if known and known.range:
            raise at.error(f"write the range of `{name}` after `for all`")
        phrase = variable
    else:
        reader.context = context._replace(variables=context.variables | {name})
        relations, kinds = read_condition(entry, at, reader)
        if r"\mathbb{N}" in brief(entry):
            raise at.error(rf"`\mathbb{{N}}` may start at 0 or at 1; write `{name} \ge 0` or `{name} \ge 1`")
        kind, phrase = kinds[0][1] if kinds else kind, relations[0] if relations else variable
    return Node("kind before", at, whole.kind if whole else kind, (phrase,))
