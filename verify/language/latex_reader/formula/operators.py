"""Reads what binds a variable: sums, products, integrals, derivatives, coefficients and evaluation bars."""

from __future__ import annotations

import re

from verify.language.latex_reader.formula.context import FormulaContext
from verify.language.latex_reader.formula.cursor import Cursor
from verify.language.latex_reader.formula.ranges import indexed_by, read_ranges
from verify.language.latex_reader.layout.atoms import EVALUATED, Atom, Atoms, brief, show, sole, split_at
from verify.language.latex_reader.vocabulary import (
    BIG_OPERATORS,
    BRACKETS,
    DIGITS,
    EXTREMES,
    NORM,
    RANGED,
    SIGNS,
    TIMES,
    WORD,
)
from verify.language.syntax import Node, operation


def read_operator(reader: Cursor) -> Node | None:
    atom = reader.here
    if atom.text in RANGED and (atom.text not in EXTREMES or atom.sub is not None):
        return _ranged(reader)
    if atom.text == r"\int":
        return _integral(reader)
    if atom.text == r"\frac":
        return _derivative(reader)
    after = reader.peek(1)
    has_bar = after is not None and after.text == "|" and after.sub is not None and not atom.scripted
    if atom.text == EVALUATED or (atom.text in BRACKETS and has_bar):
        return _evaluated(reader, atom.text != EVALUATED)
    if atom.text == "[]" and atom.sub is not None and atom.sup is not None:
        return _evaluated(reader, False)
    return _coefficient(reader)


def _ranged(reader: Cursor) -> Node:
    start, head, outer = reader.index, reader.take(), reader.context
    ranges = read_ranges(head, reader)
    for name, _, _, shows_integers in ranges:
        is_index = shows_integers or outer.integer_declared(name)
        if head.text in EXTREMES and not (is_index or indexed_by(name, reader.rest_of_term(), outer)):
            raise head.error(
                rf"`{head.shown}` ranges over a set of reals, it seems; for integers write `{name} = a, \dots, b`"
                ", and else declare its variable and state the bound for each value, or bind it with `read`"
            )
    names = [each.name for each in ranges]
    outer.log.summed.update(names)
    with reader.binding(*names):
        if head.text != r"\sum":
            _check_reach_of_product(head, names, reader)
        body = reader.signed_term()
    for name, kind, limits, _ in reversed(ranges):
        reader.reaching.setdefault(name, start)
        index = Node("kind before", head, kind, (Node("name", head, name),))
        body = Node("binder", head, RANGED[head.text], (index, body, *limits))
    return body


def _check_reach_of_product(head: Atom, names: list[str], reader: Cursor) -> None:
    """A constant factor may be taken out of a sum, but not out of a product, nor out of a maximum if it is negative."""
    term, starts = reader.rest_of_term(), (*BIG_OPERATORS, *RANGED)
    for cut, atom in enumerate(term):
        if not cut or not (atom.text in (TIMES, "/") or (atom.text in starts and atom.scripted)):
            continue
        rest = term[cut:]
        again = reader.context.names_shown((rest[0].sub or ())[:1]) if rest[0].text in starts else frozenset()
        if head.text in EXTREMES and all(map(_is_never_negative, rest)):
            return
        if not again.isdisjoint(names) or reader.context.names_shown(rest).isdisjoint(names):
            sign, first, second = head.shown, brief(term[:cut]), brief(rest)
            raise head.ambiguous(f"{sign} {brief(term)}", f"({sign} {first}){second}", f"{sign}({brief(term)})")


def _is_never_negative(factor: Atom) -> bool:
    is_root = factor.text == r"\sqrt" and len(factor.parts) == 1
    is_square = show(factor.sup or ()) == "2" and bool(factor.letter or factor.closing)
    return is_root or is_square or factor.text in ("||", NORM, TIMES, "/", *RANGED, *DIGITS)


def _binder(op: str, at: Atom, name: str, body: Node, *limits: Node) -> Node:
    return Node("binder", at, op, (Node("name", at, name), body, *limits))


def _is_d(atom: Atom, upright: bool) -> bool:
    return (atom.text, atom.word) == ((WORD, "d") if upright else ("d", "")) and atom.sub is None


def _differential(atoms: Atoms, index: int, upright: bool, context: FormulaContext) -> str:
    r"""The variable, if `dx` starts at this index, or ends the numerator of a `\frac` there."""
    atom = atoms[index]
    pair = atom.body[-2:] if atom.text == r"\frac" and not atom.scripted else atoms[index : index + 2]
    if len(pair) == 2 and _is_d(pair[0], upright) and not pair[0].scripted and not _is_d(pair[1], upright):
        is_quotient = atom.text == r"\frac" and bool(atom.parts[1]) and _is_d(atom.parts[1][0], upright)
        return "" if is_quotient or pair[1].text == WORD else context.only_name(pair[1:])
    return ""


def _integral(reader: Cursor) -> Node:
    head, context, atoms = reader.take(), reader.context, reader.atoms
    whole_line = show(head.sub or ()) == r"\mathbb{R}" and head.sup is None
    if not whole_line and (head.sub is None or head.sup is None):
        raise head.error(r"an integral needs both its limits, as in `\int_a^b`")
    places = range(reader.index, len(atoms))
    upright = any(_differential(atoms, index, True, context) for index in places)
    names = {index: name for index in places if (name := _differential(atoms, index, upright, context))}
    open_integrals, end = 1, None
    for index in places:
        if end is not None and atoms[index].text == r"\int":
            break
        if end is not None and index in names:
            advice = r"write the differential as `\mathrm{d}x`, once"
            raise atoms[end].ambiguous(f"d{names[end]}", "the differential", rf"d\cdot {names[end]}", advice)
        open_integrals += (atoms[index].text == r"\int") - (index in names)
        end = index if end is None and not open_integrals else end
    if end is None:
        raise head.error("this integral has no differential, such as `dx`")
    body, closing = atoms[reader.index : end], atoms[end]
    if closing.text == r"\frac":
        top = closing.body[:-2] or (Atom("1", closing.token),)
        body += (closing._replace(parts=(top, closing.parts[1])),)
    reader.index = end + (1 if closing.text == r"\frac" else 2)
    rest = reader.rest_of_term()
    goes_on = names[end] in context.names_shown(rest) and not any(atom.text in BIG_OPERATORS for atom in rest)
    if rest and (goes_on or not body):
        raise rest[0].error(f"`{brief(rest)}` may or may not be integrated; write the differential last")
    limits = operation("neg", head, Node("name", head, "oo")), Node("name", head, "oo")
    if not whole_line:
        limits = reader.limit(head.sub or (), head), reader.limit(head.sup or (), head)
    context.log.integrated.add(names[end])
    integrand = reader.read(body, head, context.binding(names[end])) if body else Node("number", head, "1")
    return _binder("integral", head, names[end], integrand, *limits)


def _derivative(reader: Cursor) -> Node | None:
    head, outer = reader.here, reader.context
    top, bottom = (
        tuple(atom._replace(text=WORD, word="d") if atom.text == r"\partial" else atom for atom in part)
        for part in head.parts
    )
    upright = bool(top) and _is_d(top[0], True)
    if len(top) != 1 or len(bottom) != 2 or not (_is_d(top[0], upright) and _is_d(bottom[0], upright)):
        return None
    name, order = outer.name_of(bottom[1]), show(top[0].sup or ()) or "1"
    if not name or head.scripted or bottom[0].scripted or order != (show(bottom[1].sup or ()) or "1"):
        return None
    if not upright and outer.is_variable("d"):
        if reader.text(1) in ("", *SIGNS):
            return None
        raise head.ambiguous(head.shown, rf"\frac{{\mathrm{{d}}}}{{\mathrm{{d}}{name}}}", "a quotient of variables")
    if not re.fullmatch("[1-9]|1[0-9]|20", order) or not outer.is_variable(name):
        raise head.error("a derivative needs a declared variable, and an order from 1 to 20")
    after = reader.peek(1)
    body = _operand(reader, name, is_fenced=bool(after and sole((after,), "[]", r"\{\}")))
    for _ in range(int(order)):
        body = _binder("derivative", head, name, body, Node("name", head, name))
    return body


def _coefficient(reader: Cursor) -> Node | None:
    """`[z^n](f)` where z is not a variable, and else `\\operatorname{coeff}_{z^n}(f)`."""
    head, after, context = reader.here, reader.peek(1), reader.context
    named = (head.text, head.word) == (WORD, "coeff")
    power = head.sub if named else head.body if head.text == "[]" and head.sub is None else None
    if power is None or len(power) != 1 or power[0].sup is None or head.sup is not None:
        return None
    name = context.name_of(power[0])
    if not name or after is None or not after.starts_operand or (not named and name in ("e", "pi")):
        return None
    if not named and context.knows(name):
        if after.text not in BRACKETS:
            return None
        product, coefficient = rf"{brief(power)}\cdot", rf"\operatorname{{coeff}}_{{{brief(power)}}}"
        raise head.ambiguous(f"{head.shown}(...)", f"{product}(...)", f"{coefficient}(...)")
    return _binder("coefficient", head, name, _operand(reader, name), reader.read(power[0].sup, head))


def _operand(reader: Cursor, name: str, is_fenced: bool = False) -> Node:
    """The one factor after the operator here, which binds `name`. Unless it is fenced off, it must end the term."""
    start, _ = reader.index, reader.take()
    with reader.binding(name):
        body = reader.factor(tight=True)
    if reader.rest_of_term() and not is_fenced:
        raise reader.unclear_reach(start)
    return body


def _evaluated(reader: Cursor, bar_follows: bool) -> Node:
    r"""`\left. f \right|_{x=a}`, or with two ends their difference. After an integral, `x=` may be left out."""
    start, brackets, context = reader.index, reader.take(), reader.context
    bar = reader.take() if bar_follows else brackets
    usage = bar.error(r"say which variable is set, as in `\right|_{x=a}` or `\right|_{x=a}^{b}`")
    lower = [split_at(setting, "=") for setting in split_at(bar.sub or (), ",")]
    if bar.sup is not None and len(lower) == 1 and len(lower[0]) == 1:
        running = [name for name in sorted(context.log.integrated) if name in context.names_shown(brackets.body)]
        if len(running) != 1 or running[0] in context.bound:
            raise usage
        settings = {running[0]: lower[0][0]}
    else:
        settings = {context.only_name(sides[0]): sides[-1] for sides in lower if len(sides) == 2}
    upper = split_at(bar.sup or (), "=")
    if "" in settings or len(settings) != len(lower) or (bar.sup is not None and len(settings) > 1):
        raise usage
    if len(upper) > 2 or (len(upper) == 2 and context.only_name(upper[0]) not in settings):
        raise usage
    inside = context.binding(*settings)
    if bar_follows and any(map(context.is_variable, context.names_shown(reader.atoms[:start]) & settings.keys())):
        raise bar.error(r"this bar may cover more than the last brackets; write `\left. ... \right|`")
    ends = [*settings.items(), *[(name, upper[-1]) for name in settings if bar.sup is not None]]
    values = [Node("setting", bar, name, (reader.read(atoms, bar),)) for name, atoms in ends]
    body = reader.read(brackets.body, brackets, inside)
    return Node("at" if bar.sup is None else "between", brackets, "", (body, *values))
