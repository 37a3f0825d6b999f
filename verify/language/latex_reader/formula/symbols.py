"""Reads names, the uses of definitions, and the author's bound notation."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import takewhile

from verify.kernel.term.expr import Definition
from verify.language.latex_reader.formula import bindings
from verify.language.latex_reader.formula.context import name_of, names_shown, stem_of
from verify.language.latex_reader.formula.cursor import Cursor
from verify.language.latex_reader.formula.refusals import unbound, unknown
from verify.language.latex_reader.layout.atoms import Atom, Atoms, ambiguous, brief, split_at
from verify.language.latex_reader.vocabulary import WORD
from verify.language.names import FUNCTIONS
from verify.language.syntax import Node, operation


def read_name(atom: Atom, reader: Cursor) -> Node:
    context = reader.context
    name, stem = name_of(atom, context) or "", stem_of(atom, context) or ""
    _check_run(atom, reader)
    if primes := len(list(takewhile(lambda after: after.text == "'", reader.atoms[reader.index :]))):
        raise unbound(atom, brief([atom]) + "'" * primes)
    plain = atom._replace(sub=None)
    node = Node("name", atom, name, latex=brief([atom]), shows=names_shown(atom.sub or (), context))
    if name in context.definitions and context.definitions[name].written:
        return _call(node, plain, (), reader)
    if not context.knows(name) and atom.sub and stem in context.definitions and context.definitions[stem].written:
        return _call(node._replace(text=stem, shows=frozenset()), plain, split_at(atom.sub, ","), reader)
    if (atom.text, atom.word, atom.sub) == (WORD, "e", None):
        return reader.raised(operation("e", atom), atom)
    if not name.isidentifier():
        raise unknown(atom)
    if name in context.log.summed and not context.knows(name):
        node = node._replace(
            refusal=f"`{name}` is not declared here; a sum or product ends at + or -, so bracket its terms"
        )
    return reader.raised(node, plain)


def _check_run(atom: Atom, reader: Cursor) -> None:
    """Letters typed with no space between them may have been meant as one name."""
    run = atom.text
    if len(run) != 1 or atom.scripted or (len(reader.text(-2)) == 1 and reader.text(-2).isalpha() and not atom.spaced):
        return
    for ahead in range(12):
        after = reader.peek(ahead)
        if after is None or len(after.text) != 1 or not after.text.isalnum() or after.spaced or after.parted:
            break
        run += after.text
        is_function = run in FUNCTIONS and reader.text(ahead + 1) == "()"
        if reader.context.knows(run) or is_function:
            as_one = rf"\operatorname{{{run}}}" if is_function else rf"\mathit{{{run}}}"
            raise ambiguous(atom, run, as_one, r"\,".join(run))
        if after.scripted:
            break


def _call(name: Node, head: Atom, lower: Sequence[Atoms], reader: Cursor) -> Node:
    """A definition's arguments are its subscripts and then those in its brackets: `h_j(x)` is h(j, x)."""
    arguments, last = list(lower), head
    if len(arguments) < reader.context.definitions[name.text].written and reader.text() in ("()", "[]"):
        if head.sup is not None:
            advice = "write the power after the brackets, or bind the notation"
            raise ambiguous(head, f"{name.latex}(...)", "a power", "an inverse or an iterate", advice)
        last = reader.take()
        arguments += split_at(last.body, ",")
    return reader.raised(name._replace(form="call", parts=tuple(reader.read(each, head) for each in arguments)), last)


def read_bound(reader: Cursor) -> Node | None:
    """The author's notation at the cursor, if there is any."""
    context, start = reader.context, reader.index
    if (match := bindings.find(context.bindings, reader.atoms, start)) is None:
        return None
    head, (pattern, meaning) = reader.atoms[start], match.binding
    if len(pattern) == 1 and not match.arguments:
        name = name_of(head, context)
        if name in context.bound or (isinstance(meaning, Definition) and context.is_variable(name)):
            return None
    reader.index += len(pattern)
    last = reader.atoms[reader.index - 1]
    if (match.power is not None or reader.text() == "!") and not bindings.holds_together(pattern):
        advice = "put the notation in brackets"
        raise ambiguous(head, reader.since(start), "a power or factorial of all of it", "of its last part", advice)
    settings = []
    for slot, argument in sorted(match.arguments.items()):
        name = meaning.parameters[slot - 1] if isinstance(meaning, Definition) else f"{bindings.SLOT}{slot}"
        settings.append(Node("setting", head, name, (reader.read(argument, head),)))
    written = brief((*reader.atoms[start : reader.index - 1], last._replace(sup=None) if match.power else last))
    if isinstance(meaning, Node):
        node = Node("read", head, "", (meaning, *settings))
    else:
        node = Node("shown", head, meaning.name, tuple(settings))
    node = node._replace(latex=written, shows=names_shown(pattern, context))
    return reader.raised(node, last._replace(sub=None, sup=match.power))
