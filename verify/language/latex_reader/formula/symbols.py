"""Reads what the author has named: variables, definitions, bound notation, sequences, vectors and linear maps."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import takewhile

from verify.kernel.term.expr import Definition, Kind
from verify.language.latex_reader.formula import bindings
from verify.language.latex_reader.formula.context import FormulaContext
from verify.language.latex_reader.formula.cursor import Cursor
from verify.language.latex_reader.formula.refusals import unbound, unknown
from verify.language.latex_reader.layout.atoms import Atom, Atoms, brief, show, sole, split_at
from verify.language.latex_reader.vocabulary import BOLD, BRACKETS, NORM, SIGNS, TIMES, WORD
from verify.language.names import FUNCTIONS
from verify.language.syntax import Node, operation


def read_name(atom: Atom, reader: Cursor) -> Node:
    context = reader.context
    name, stem = context.name_of(atom), context.stem_of(atom)
    _check_run(atom, reader)
    if primes := len(list(takewhile(lambda after: after.text == "'", reader.atoms[reader.index :]))):
        raise unbound(atom, atom.shown + "'" * primes)
    plain = atom._replace(sub=None)
    node = Node("name", atom, name, latex=atom.shown, shows=context.names_shown(atom.sub or ()))
    if name in context.definitions and context.definitions[name].written:
        return _call(node, plain, (), reader)
    if not context.knows(name) and atom.sub and stem in context.definitions and context.definitions[stem].written:
        return _call(node._replace(text=stem, shows=frozenset()), plain, split_at(atom.sub, ","), reader)
    if (atom.text, atom.word, atom.sub) == (WORD, "e", None):
        return reader.raised(operation("e", atom), atom)
    if not name.isidentifier():
        raise unknown(atom)
    if name in context.log.summed and not context.knows(name):
        advice = "a sum or product ends at + or -, so bracket its terms"
        node = node._replace(refusal=f"`{name}` is not declared here; {advice}")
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
            raise atom.ambiguous(run, as_one, r"\,".join(run))
        if after.scripted:
            break


def _call(name: Node, head: Atom, lower: Sequence[Atoms], reader: Cursor) -> Node:
    """A definition's arguments are its subscripts and then those in its brackets: `h_j(x)` is h(j, x)."""
    arguments = [reader.read(each, head) for each in lower]
    if len(arguments) < reader.context.definitions[name.text].written and reader.text() in ("()", "[]"):
        brackets = _take_brackets(head, name.latex, "bind the notation", reader)
        head, arguments = brackets, arguments + reader.arguments(brackets, head)
    return reader.raised(name._replace(form="call", parts=tuple(arguments)), head)


def _take_brackets(head: Atom, written: str, remedy: str, reader: Cursor) -> Atom:
    if head.sup is not None:
        advice = f"write the power after the brackets, or {remedy}"
        raise head.ambiguous(f"{written}(...)", "a power", "an inverse or an iterate", advice)
    return reader.take()


def read_bound(reader: Cursor) -> Node | None:
    """The author's notation at the cursor, if there is any."""
    context, start = reader.context, reader.index
    if (match := bindings.find(context.bindings, reader.atoms, start)) is None:
        return None
    head, (pattern, meaning) = reader.atoms[start], match.binding
    if len(pattern) == 1 and not match.arguments:
        name = context.name_of(head)
        if name in context.bound or (isinstance(meaning, Definition) and context.is_variable(name)):
            return None
    reader.index += len(pattern)
    last = reader.atoms[reader.index - 1]
    if (match.power is not None or reader.text() == "!") and not bindings.holds_together(pattern):
        advice = "put the notation in brackets"
        raise head.ambiguous(reader.since(start), "a power or factorial of all of it", "of its last part", advice)
    settings = []
    for slot, argument in sorted(match.arguments.items()):
        name = meaning.parameters[slot - 1] if isinstance(meaning, Definition) else f"{bindings.SLOT}{slot}"
        settings.append(Node("setting", head, name, (reader.read(argument, head),)))
    written = brief((*reader.atoms[start : reader.index - 1], last._replace(sup=None) if match.power else last))
    if isinstance(meaning, Node):
        node = Node("read", head, "", (meaning, *settings))
    else:
        node = Node("shown", head, meaning.name, tuple(settings))
    node = node._replace(latex=written, shows=context.names_shown(pattern))
    return reader.raised(node, last._replace(sub=None, sup=match.power))


def read_sorted(reader: Cursor) -> Node | None:
    atom, context = reader.here, reader.context
    if not context.symbols:
        return None
    is_doubled = atom.text == "||" and sole(atom.body, "||")
    if atom.text == NORM or is_doubled:
        return _norm(reader.take(), atom.body[0].body if is_doubled else atom.body, reader)
    if atom.text == r"\langle\rangle":
        if len(reader.take().entries) != 2:
            raise unbound(atom, atom.shown)
        return reader.raised(_operation("inner", atom, *reader.arguments(atom)), atom)
    if not (name := context.symbol_of(atom)):
        return None
    reader.take()
    head, kind = Node("call", atom, name, latex=atom.shown), context.symbols[name]
    _check_typeface(atom, head.text, context)
    return _mapped(head, atom, reader) if kind == "linear" else _member(head, kind, atom, reader)


def _check_typeface(atom: Atom, name: str, context: FormulaContext) -> None:
    r"""The x_i of a bold x are its coordinates, but a plain x beside it is something else."""
    if atom.text in BOLD or atom.sub is None or "function" in context.symbols[name]:
        face = show([atom._replace(sub=None, sup=None)])
        if (other := context.log.typefaces.setdefault(name, face)) != face:
            raise atom.error(f"both `{other}` and `{face}` are used; bind one of them with `read`")


def _operation(op: str, at: Atom, *arguments: Node) -> Node:
    return Node("operation", at, op, arguments, latex=at.shown)


def _norm(atom: Atom, body: Atoms, reader: Cursor) -> Node:
    order = atom.sub
    if order is None:
        reader.context.note("A norm with no subscript is read as the 2-norm.")
    elif len(order) == 1 and order[0].letter in ("L", "ell") and (order[0].sub is None) != (order[0].sup is None):
        order = order[0].sub or order[0].sup
    arguments = [reader.read(body, atom), *([] if order is None else [reader.limit(order, atom)])]
    return reader.raised(_operation("norm", atom, *arguments), atom._replace(sub=None))


def _subscripts(atom: Atom, name: str, reader: Cursor) -> list[Node]:
    if atom.sub is None or reader.context.name_of(atom) == name:
        return []
    entries = split_at(atom.sub, ",")
    if len(atom.sub) > 1 and all(each.letter and not each.scripted and not each.parted for each in atom.sub):
        entries = [(each,) for each in atom.sub]
        reader.context.note(f"Each letter under {atom.shown} is read as an index of its own.")
    return [reader.read(each, atom) for each in entries]


def _member(head: Node, kind: Kind, atom: Atom, reader: Cursor) -> Node:
    """The arguments are an upper index in brackets, the subscripts, and what follows in brackets, in this order."""
    arguments, last = _subscripts(atom, head.text, reader), atom._replace(sub=None)
    if "function" not in kind:
        return reader.raised(head._replace(form="call" if arguments else "name", parts=tuple(arguments)), last)
    coordinate: list[Node] = []
    if upper := sole(atom.sup, "()"):
        if "vector" in kind:
            arguments, coordinate = [], arguments
        elif not arguments and reader.text() in BRACKETS:
            raise atom.ambiguous(f"{head.latex}(...)", "a term of a sequence", "a derivative", "bind it with `read`")
        arguments, last = reader.arguments(upper, atom) + arguments, last._replace(sup=None)
    if reader.text() == "'":
        raise unbound(atom, head.latex + "'")
    if reader.text() in ("()", "[]") and (not arguments or _is_applied(atom, reader)):
        last = _take_brackets(last, head.latex, "`\\cdot` for a product", reader)
        arguments += reader.arguments(last, atom)
    node = head._replace(form="call" if arguments else "name", parts=tuple(arguments))
    if coordinate[1:]:
        raise unbound(atom, head.latex)
    return reader.raised(_operation("coordinate", atom, node, *coordinate) if coordinate else node, last)


def _is_applied(atom: Atom, reader: Cursor) -> bool:
    """Whether the brackets after `a_t` hold more arguments, or a factor. The formula's other uses of `a` tell."""
    brackets, context = reader.here, reader.context
    stem = re.escape(show([atom._replace(sub=None, sup=None)])) + "_"
    is_plain, is_applied = (any(re.match(stem, each) for each in seen) for seen in (context.plain, context.applied))
    if is_plain != is_applied:
        return is_applied
    if is_plain or brackets.parted or context.is_transposed(atom):
        return False
    if context.looks_applied(atom, brackets):
        return True
    name, tail = atom.shown, brackets.shown
    advice = "write `\\cdot` for a product, or bind the notation with `read`"
    raise atom.ambiguous(name + tail, rf"{name}\cdot{tail}", "a function's value", advice)


def _mapped(head: Node, atom: Atom, reader: Cursor) -> Node:
    """A map takes the one factor after it. With no brackets, only a vector leaves no doubt of that."""
    transposed, start = reader.context.is_transposed(atom), reader.index - 1
    if atom.sup is not None and not transposed:
        raise atom.error(f"`{head.latex}` is no known map; declare it by a name of its own, and bind it with `read`")
    if reader.text() in ("", *SIGNS, "/"):
        raise atom.error(f"`{head.latex}` is a linear map, and needs what it is applied to")
    indices, last, doubt = _subscripts(atom, head.text, reader), atom._replace(sub=None, sup=None), ""
    if reader.text() in BRACKETS:
        last = reader.take()
        operands = reader.arguments(last)
    else:
        reader.index += reader.text() == TIMES
        operands = [reader.factor(tight=True)]
        if reader.rest_of_term() or reader.atoms[reader.index - 1].sup is not None:
            written = brief((*reader.atoms[start : reader.index], *reader.rest_of_term()))
            doubt = f"`{written}` does not show what `{head.latex}` is applied to; add brackets"
    node = head._replace(parts=(*indices, *operands), refusal=doubt)
    return reader.raised(_operation("transposed", atom, node) if transposed else node, last)
