"""Reads the uses of declared sequences, vectors and linear maps, with norms and inner products."""

from __future__ import annotations

import re

from verify.kernel.term.expr import Kind
from verify.language.latex_reader.formula.application import looks_applied
from verify.language.latex_reader.formula.context import FormulaContext, name_of, stem_of
from verify.language.latex_reader.formula.cursor import Cursor
from verify.language.latex_reader.formula.refusals import unbound
from verify.language.latex_reader.layout.atoms import Atom, Atoms, ambiguous, brief, show, split_at
from verify.language.latex_reader.vocabulary import BOLD, BRACKETS, NORM, SIGNS, TIMES, TRANSPOSES, WORD
from verify.language.syntax import Node


def read_sorted(reader: Cursor) -> Node | None:
    atom, context = reader.atoms[reader.index], reader.context
    if not context.symbols:
        return None
    is_doubled = atom.text == "||" and [(each.text, each.scripted) for each in atom.body] == [("||", False)]
    if atom.text == NORM or is_doubled:
        return _norm(reader.take(), atom.body[0].body if is_doubled else atom.body, reader)
    if atom.text == r"\langle\rangle":
        if len(pair := split_at(reader.take().body, ",")) != 2:
            raise unbound(atom, brief([atom]))
        return reader.raised(_operation("inner", atom, *(reader.read(each, atom) for each in pair)), atom)
    if (found := symbol_of(atom, context)) is None:
        return None
    reader.take()
    head, kind = Node("call", atom, found[0], latex=brief([atom])), found[1]
    _check_typeface(atom, head.text, context)
    return _mapped(head, atom, reader) if kind == "linear" else _member(head, kind, atom, reader)


def symbol_of(atom: Atom, context: FormulaContext) -> tuple[str, Kind] | None:
    """The declared symbol that the atom shows. A declared `a_1` is not a term of the sequence `a`."""
    if atom.text in BOLD and len(atom.body) == 1 and not atom.body[0].scripted:
        name = stem_of(atom.body[0], context) or ""
        kind = context.symbols.get(name)
        return (name, kind) if kind and ("vector" in kind or kind == "linear") else None
    name = name_of(atom, context) or ""
    name = name if context.knows(name) else stem_of(atom, context) or ""
    return (name, context.symbols[name]) if name in context.symbols and name not in context.bound else None


def _check_typeface(atom: Atom, name: str, context: FormulaContext) -> None:
    r"""The x_i of a bold x are its coordinates, but a plain x beside it is something else."""
    if atom.text in BOLD or atom.sub is None or "function" in context.symbols[name]:
        face = show([atom._replace(sub=None, sup=None)])
        if (other := context.log.typefaces.setdefault(name, face)) != face:
            raise atom.error(f"both `{other}` and `{face}` are used; bind one of them with `read`")


def _operation(op: str, at: Atom, *arguments: Node) -> Node:
    return Node("operation", at, op, arguments, latex=brief([at]))


def _norm(atom: Atom, body: Atoms, reader: Cursor) -> Node:
    order = atom.sub
    if order is None:
        reader.context.log.notes.append("A norm with no subscript is read as the 2-norm.")
    elif len(order) == 1 and order[0].letter in ("L", "ell") and (order[0].sub is None) != (order[0].sup is None):
        order = order[0].sub or order[0].sup
    arguments = [reader.read(body, atom), *([] if order is None else [reader.limit(order, atom)])]
    return reader.raised(_operation("norm", atom, *arguments), atom._replace(sub=None))


def _subscripts(atom: Atom, name: str, reader: Cursor) -> list[Node]:
    if atom.sub is None or name_of(atom, reader.context) == name:
        return []
    entries = split_at(atom.sub, ",")
    if len(atom.sub) > 1 and all(each.letter and not each.scripted and not each.parted for each in atom.sub):
        entries = [(each,) for each in atom.sub]
        reader.context.log.notes.append(f"Each letter under {brief([atom])} is read as an index of its own.")
    return [reader.read(each, atom) for each in entries]


def _member(head: Node, kind: Kind, atom: Atom, reader: Cursor) -> Node:
    """The arguments are an upper index in brackets, the subscripts, and what follows in brackets, in this order."""
    arguments, last = _subscripts(atom, head.text, reader), atom._replace(sub=None)
    if "function" not in kind:
        return reader.raised(head._replace(form="call" if arguments else "name", parts=tuple(arguments)), last)
    coordinate: list[Node] = []
    if atom.sup and [(each.text, each.scripted) for each in atom.sup] == [("()", False)]:
        if "vector" in kind:
            arguments, coordinate = [], arguments
        elif not arguments and reader.text() in BRACKETS:
            raise ambiguous(atom, f"{head.latex}(...)", "a term of a sequence", "a derivative", "bind it with `read`")
        upper = [reader.read(each, atom) for each in split_at(atom.sup[0].body, ",")]
        arguments, last = upper + arguments, last._replace(sup=None)
    if reader.text() == "'":
        raise unbound(atom, head.latex + "'")
    if reader.text() in ("()", "[]") and (not arguments or _is_applied(atom, reader)):
        if last.sup is not None:
            advice = "write the power after the brackets, or `\\cdot` for a product"
            raise ambiguous(atom, f"{head.latex}(...)", "a power", "an inverse or an iterate", advice)
        last = reader.take()
        arguments += [reader.read(each, atom) for each in split_at(last.body, ",")]
    node = head._replace(form="call" if arguments else "name", parts=tuple(arguments))
    if coordinate[1:]:
        raise unbound(atom, head.latex)
    return reader.raised(_operation("coordinate", atom, node, *coordinate) if coordinate else node, last)


def _is_applied(atom: Atom, reader: Cursor) -> bool:
    """Whether the brackets after `a_t` hold more arguments, or a factor. The formula's other uses of `a` tell."""
    brackets, usage = reader.atoms[reader.index], reader.context.usage
    stem = re.escape(show([atom._replace(sub=None, sup=None)])) + "_"
    is_plain, is_applied = (any(re.match(stem, each) for each in seen) for seen in (usage.plain, usage.applied))
    if is_plain != is_applied:
        return is_applied
    if is_plain or brackets.parted or is_transposed(atom, reader.context):
        return False
    if looks_applied(atom, brackets, usage):
        return True
    name, tail = brief([atom]), brief([brackets])
    advice = "write `\\cdot` for a product, or bind the notation with `read`"
    raise ambiguous(atom, name + tail, rf"{name}\cdot{tail}", "a function's value", advice)


def is_transposed(atom: Atom, context: FormulaContext) -> bool:
    written = show(atom.sup or ())
    if written == "T":
        found = symbol_of(atom, context)
        return bool(found and ("vector" in found[1] or found[1] == "linear")) or not context.knows("T")
    return written in TRANSPOSES or written == WORD + "{T}"


def _mapped(head: Node, atom: Atom, reader: Cursor) -> Node:
    """A map takes the one factor after it. With no brackets, only a vector leaves no doubt of that."""
    transposed, start = is_transposed(atom, reader.context), reader.index - 1
    if atom.sup is not None and not transposed:
        raise atom.error(f"`{head.latex}` is no known map; declare it by a name of its own, and bind it with `read`")
    if reader.text() in ("", *SIGNS, "/"):
        raise atom.error(f"`{head.latex}` is a linear map, and needs what it is applied to")
    indices, last, doubt = _subscripts(atom, head.text, reader), atom._replace(sub=None, sup=None), ""
    if reader.text() in BRACKETS:
        last = reader.take()
        operands = [reader.read(each, last) for each in split_at(last.body, ",")]
    else:
        reader.index += reader.text() == TIMES
        operands = [reader.factor(tight=True)]
        if reader.rest_of_term() or reader.atoms[reader.index - 1].sup is not None:
            written = brief((*reader.atoms[start : reader.index], *reader.rest_of_term()))
            doubt = f"`{written}` does not show what `{head.latex}` is applied to; add brackets"
    node = head._replace(parts=(*indices, *operands), refusal=doubt)
    return reader.raised(_operation("transposed", atom, node) if transposed else node, last)
