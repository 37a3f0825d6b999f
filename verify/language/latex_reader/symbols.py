"""Reads names: variables, constants, definitions, and the author's bound notation."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from verify.errors import InputError
from verify.kernel.term.expr import Definition, E, Expr, substitute, var
from verify.language.build import suggestion
from verify.language.latex_reader import bindings
from verify.language.latex_reader.application import looks_applied
from verify.language.latex_reader.atoms import Atom, Atoms, ambiguous, brief, everything, split_at
from verify.language.latex_reader.context import Context
from verify.language.latex_reader.tex.expansion import DOUBTED
from verify.language.latex_reader.vocabulary import (
    ACCENTS,
    ADVICE,
    BRACKETS,
    DIGITS,
    FUNCTION_COMMANDS,
    RELATIONS,
    WORD,
)
from verify.language.names import CONSTANTS, FUNCTIONS
from verify.language.parse import parse_expression
from verify.language.text import to_text

if TYPE_CHECKING:
    from verify.language.latex_reader.expressions import Reader

_SUPREMUM = r"\sup"


def unbound(atom: Atom, written: str) -> InputError:
    return atom.error(
        f"`{written}` has no known meaning; say what it stands for with `% verify: read ${written}$ as ...`"
    )


def unknown(atom: Atom) -> InputError:
    text, written = atom.text, brief([atom])
    binding = f"say what it stands for with `% verify: read ${written}$ as ...`"
    if text[0] == DOUBTED and text[1:]:
        name, _, doubt = text[1:].partition(" ")
        return atom.error(f"`{name}` {doubt}; {binding}")
    if text in ADVICE:
        return atom.error(f"`{text}` {ADVICE[text]}")
    if text.startswith((r"\begin{", r"\end{")):
        return atom.error(f"`{text}` is not an environment that can be read in a formula")
    if atom.parts or atom.word or text in ACCENTS or atom.letter or text in DIGITS or text == "'":
        return unbound(atom, written)
    if text in (r"\min", r"\max") and atom.sub is not None:
        return atom.error(f"`{written}` {ADVICE[_SUPREMUM]}")
    if text[0] == "\\" and text[1:].isalpha() and text not in (*RELATIONS, r"\cdot", *FUNCTION_COMMANDS):
        return atom.error(f"`{text}` is an unknown macro; define it with \\newcommand, or {binding}")
    return atom.error(f"`{written}` is not expected here")


def stem_of(atom: Atom, context: Context) -> str | None:
    """A name without its subscript. An upright single letter is not the italic one."""
    if atom.text == r"\mathit" or (atom.text == WORD and len(atom.word) > 1):
        return atom.word or None
    if atom.letter in ("epsilon", "varepsilon"):
        context.log.epsilons.add(atom.letter)
        if len(context.log.epsilons) > 1 and not context.knows("varepsilon"):
            raise atom.error("both `\\epsilon` and `\\varepsilon` are used; declare `epsilon` and `varepsilon`")
        if not any(name.startswith("varepsilon") for name in (*context.declarations, *context.definitions)):
            return "epsilon"
    return atom.letter


def name_of(atom: Atom, context: Context) -> str | None:
    r"""`\theta_k` is `theta_k`. None if the atom is no name, or its subscript is more than letters and digits."""
    stem = stem_of(atom, context)
    if stem is None or atom.sub is None:
        return stem
    pieces = [
        "" if each.scripted else each.word or each.letter or (each.text if each.text in DIGITS else "")
        for each in atom.sub
    ]
    if len(atom.sub) == 1 and atom.sub[0].text in (r"\min", r"\max") and not atom.sub[0].scripted:
        pieces = [atom.sub[0].text[1:]]
    return f"{stem}_{''.join(pieces)}" if pieces and all(map(str.isalnum, pieces)) else None


def read_name(atom: Atom, reader: Reader) -> Expr:
    context = reader.context
    name, stem = name_of(atom, context), stem_of(atom, context)
    _check_run(atom, reader)
    if primes := len(list(takewhile(lambda after: after.text == "'", reader.atoms[reader.index :]))):
        raise unbound(atom, brief([atom]) + "'" * primes)
    if name is not None and context.knows(name):
        definition, plain = context.definitions.get(name), atom._replace(sub=None)
        if definition is not None and (definition.written or not context.is_variable(name)):
            return _call(definition, plain, (), atom, reader)
        if name not in context.bound:
            _check_bound_names(atom, atom.sub or (), var(name), frozenset(), context)
        return reader.raised(var(name), plain)
    if stem and stem in context.definitions and context.definitions[stem].written and atom.sub:
        plain = atom._replace(sub=None)
        return _call(context.definitions[stem], plain, split_at(atom.sub, ","), plain, reader)
    if name in ("e", "pi", "EulerGamma") or (atom.text, atom.word, atom.sub) == (WORD, "e", None):
        return reader.raised(CONSTANTS.get(name or "e", E), atom)
    if name is None or not name.isidentifier():
        raise unknown(atom)
    if reader.text() in BRACKETS and looks_applied(atom, reader.atoms[reader.index], context.usage):
        raise atom.error(f"`{name}` is not a known function; define it with `let {name}(x) = ...`, or bind it")
    if name in context.log.summed:
        raise atom.error(f"`{name}` is not declared here; a sum or product ends at + or -, so bracket its terms")
    advice = suggestion(name, {*context.declarations, *context.definitions})
    raise atom.error(f"`{name}` is not declared{advice or f'; give its range, such as `{name} > 0`, or bind it'}")


def _check_run(atom: Atom, reader: Reader) -> None:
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


def _call(definition: Definition, head: Atom, lower: Sequence[Atoms], written: Atom, reader: Reader) -> Expr:
    """A definition's arguments are its subscripts and then those in its brackets: `h_j(x)` is h(j, x)."""
    arguments, last = list(lower), head
    if len(arguments) < definition.written and reader.text() in ("()", "[]"):
        if head.sup is not None:
            written_head = brief([written])
            advice = "write the power after the brackets, or bind the notation"
            raise ambiguous(head, f"{written_head}(...)", "a power", "an inverse or an iterate", advice)
        last = reader.take()
        arguments += split_at(last.body, ",")
    if len(arguments) != definition.written:
        raise head.error(f"`{definition.name}` takes {definition.written} arguments, not {len(arguments)}")
    values = {index: reader.read(argument, head) for index, argument in enumerate(arguments, 1)}
    return reader.raised(_use(definition, values, written, written.sub or (), reader.context), last)


def _use(definition: Definition, values: dict[int, Expr], at: Atom, notation: Atoms, context: Context) -> Expr:
    taken = frozenset(name for index, name in enumerate(definition.parameters, 1) if index not in values)
    if missing := sorted(name for name in taken if not context.is_variable(name)):
        raise at.error(f"`{definition.name}` depends on `{missing[0]}`, which is not declared")
    arguments = [values.get(index, var(name)) for index, name in enumerate(definition.parameters, 1)]
    expr = Expr("call", tuple(arguments), definition)
    _check_bound_names(at, notation, None, taken, context)
    return expr


def _check_bound_names(
    at: Atom, notation: Iterable[Atom], value: Expr | None, depends: frozenset[str], context: Context
) -> None:
    r"""In `\sum_i x_i`, a fixed `x_i` would be a silent constant. The reverse slip would silently vary."""
    if not context.bound:
        return
    shown = {atom.letter for atom in everything(notation)} | {name_of(atom, context) for atom in everything(notation)}
    depends |= value.free if value is not None else frozenset()
    for name in sorted(context.bound):
        if name in shown and name not in depends:
            advice = f"define it as a function of `{name}` with `let`"
            raise at.error(f"`{brief([at])}` shows `{name}`, which varies here, but does not depend on it; {advice}")
        if name in depends and name not in shown and name in context.dummies and name in context.declarations:
            raise ambiguous(at, brief([at]), f"at the declared {name}", f"at the running {name}", "rename the latter")


def read_bound(reader: Reader) -> Expr | None:
    """The author's notation at the cursor, if there is any."""
    context, start = reader.context, reader.index
    if (match := bindings.find(context.bindings, reader.atoms, start)) is None:
        return None
    head, (pattern, meaning, log_base) = reader.atoms[start], match.binding
    if len(pattern) == 1 and not match.arguments:
        name = name_of(head, context)
        if name in context.bound or (isinstance(meaning, Definition) and context.is_variable(name)):
            return None
    reader.index += len(pattern)
    last = reader.atoms[reader.index - 1]
    if (match.power is not None or reader.text() == "!") and not bindings.holds_together(pattern):
        advice = "put the notation in brackets"
        raise ambiguous(head, reader.since(start), "a power or factorial of all of it", "of its last part", advice)
    values = {slot: reader.read(argument, head) for slot, argument in sorted(match.arguments.items())}
    if isinstance(meaning, Definition):
        expr = _use(meaning, values, head, pattern, context)
    else:
        source = meaning._replace(text=meaning.text.replace("#", bindings.SLOT))
        holes = {f"{bindings.SLOT}{slot}": value for slot, value in values.items()}
        expr = parse_expression(source, {*context.declarations, *context.bound, *holes}, context.definitions, log_base)
        _check_bound_names(head, pattern, None, expr.free - holes.keys(), context)
        expr = substitute(expr, holes)
        written = (*reader.atoms[start : reader.index - 1], last._replace(sup=None) if match.power else last)
        context.log.notes.append(f"{brief(written)} is read as {to_text(expr, context.declarations)}.")
    return reader.raised(expr, last._replace(sub=None, sup=match.power))
