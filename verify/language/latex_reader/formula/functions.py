"""Reads named functions, with or without brackets."""

from __future__ import annotations

from verify.language.latex_reader.formula.context import FormulaContext
from verify.language.latex_reader.formula.cursor import Cursor
from verify.language.latex_reader.formula.refusals import unknown
from verify.language.latex_reader.layout.atoms import Atom, brief, show
from verify.language.latex_reader.vocabulary import BRACKETS, DIGITS, FUNCTION_COMMANDS, LOOSE_FUNCTIONS, PREFIX, WORD
from verify.language.names import FUNCTIONS, SPELLINGS, commands
from verify.language.syntax import Node, operation

# These too may go without brackets, but brackets after them always hold the whole argument.
_SPECIAL = commands("erf erfc erfinv erfcinv asinh acosh atanh arsinh arcosh artanh arcsinh arccosh arctanh")
_BY_LETTER = {spelling.letter: op for op, spelling in SPELLINGS.items() if spelling.letter} | {"phi": "normal_pdf"}
_ASSUMED = {
    "normal_pdf": "the standard normal density",
    "normal_cdf": "the standard normal distribution function",
    "zeta": "Riemann's zeta function",
    "LambertW": "the principal branch of Lambert's W",
}


def is_loose(atom: Atom, among: frozenset[str] = LOOSE_FUNCTIONS | _SPECIAL) -> bool:
    return ("\\" + atom.word if atom.text == WORD else atom.text) in among


def function_of(atom: Atom, context: FormulaContext) -> str | None:
    """The operator that this atom names, unless the author has taken the name for herself."""
    if atom.text in FUNCTION_COMMANDS:
        return FUNCTIONS[atom.text[1:]]
    if atom.text == WORD and atom.word not in context.definitions:
        return "LambertW" if atom.word == "W" else FUNCTIONS.get(atom.word)
    if atom.letter in _BY_LETTER and atom.sub is None and not context.knows(atom.letter):
        return _BY_LETTER[atom.letter]
    return None


def read_function(reader: Cursor) -> Node | None:
    head, context, start = reader.here, reader.context, reader.index
    op, bracketed = function_of(head, context), reader.text(1) in BRACKETS
    if op is None or not (bracketed or is_loose(head) or head.text in FUNCTION_COMMANDS):
        return None
    reader.take()
    if op == "LambertW" and show(head.sub or ()) == "0":
        head = head._replace(sub=None)
    lower = [] if head.sub is None else [reader.read(head.sub, head)] if op in ("He", "hermite", "ln") else None
    is_log = "log" in (head.text[1:], head.word)
    if lower is None or (op == "ln" and lower and not is_log):
        raise unknown(head._replace(word=head.word or head.text[1:], text=WORD) if op == "ln" else head)
    _check_power(head)
    if bracketed:
        last = reader.take()
        _check_after_brackets(head, last, reader, start)
        arguments = reader.arguments(last)
    elif is_loose(head):
        last, arguments = head._replace(sub=None, sup=None), [_loose_argument(head, reader)]
    else:
        raise head.error(f"`{head.shown}` needs its arguments in brackets")
    if is_log or (op == "gamma" and len(arguments) == 2):
        op, arguments = "log" if is_log else "uppergamma", arguments + lower
    else:
        arguments = lower + arguments
    if (head.letter or head.word == "W") and op in _ASSUMED:
        context.note(f"{head.word or head.text} is read as {_ASSUMED[op]}.")
    node = Node("operation", head, op, tuple(arguments), head.shown)
    return reader.raised(reader.raised(node, head._replace(sub=None)), last)


def read_order(reader: Cursor) -> Node | None:
    head, context = reader.here, reader.context
    if show([head]) not in ("O", r"\mathcal{O}", WORD + "{O}") or context.knows("O") or reader.text(1) not in BRACKETS:
        return None
    reader.take()
    brackets = reader.take()
    return reader.raised(Node("call", head, "O", (reader.read(brackets.body, brackets),)), brackets)


def _check_power(head: Atom) -> None:
    if head.sup is None:
        return
    name = head._replace(sup=None).shown
    if show(head.sup) == "-1":
        raise head.ambiguous(head.shown, f"1/{name}(...)", "the inverse function")
    if head.sup and head.sup[0].text == "()" and len(head.sup) == 1:
        raise head.ambiguous(head.shown, f"({name}(...))^{{{brief(head.sup)}}}", "an iterate or a derivative")


def _check_after_brackets(head: Atom, brackets: Atom, reader: Cursor, start: int) -> None:
    r"""Where the brackets could be left out, they may be only the start of the argument: `\ln(x)^2`."""
    name, inside, after = head.shown, brackets._replace(sup=None).shown, reader.peek()
    # The physics package prints `\sin[2](x)` as a square.
    may_be_power = brackets.text == "[]" and (reader.text() == "()" or len(brackets.body) == 1)
    if may_be_power and after and is_loose(head) and after.starts_operand:
        power, second = f"{name}^{{{brief(brackets.body)}}}", after.shown
        raise head.ambiguous(name + inside + second, power + second, rf"{name}{inside}\cdot {second}")
    if not is_loose(head, LOOSE_FUNCTIONS):
        return
    if brackets.sup is not None or reader.text() == "!":
        tail = "!" if brackets.sup is None else f"^{{{brief(brackets.sup)}}}"
        raise head.ambiguous(name + inside + tail, f"({name}{inside}){tail}", f"{name}({inside}{tail})")
    if after and after.text == brackets.text and head.sup is None and not after.parted:
        readings = rf"{name}{inside}\cdot{after.shown}", f"{name}({inside}{after.shown})"
        raise head.ambiguous(reader.since(start) + after.shown, *readings)


def _is_pi(node: Node, context: FormulaContext) -> bool:
    return node.name == "pi" and not context.knows("pi")


def _loose_argument(head: Atom, reader: Cursor) -> Node:
    r"""One factor, or a number and \pi run together with one symbol: `\ln k`, `\ln 3k`, `\sin 2\pi x`."""
    start, context = reader.index, reader.context
    argument = reader.factor(tight=True)
    last = argument
    while (_is_pi(last, context) or (last is argument and last.form == "number")) and (after := reader.peek()):
        is_symbol = context.name_of(after) and function_of(after, context) is None
        if not is_symbol or after.spaced or after.parted or after.text == WORD:
            break
        last = reader.factor(tight=True)
        argument = operation("mul", argument.at, argument, last)
    after = reader.peek()
    if after is None or after.text in PREFIX or not (after.starts_operand or after.text == "/"):
        return argument
    if after.text[0] == "\\" and not (after.parts or after.word or after.letter or after.text in DIGITS):
        raise unknown(after)
    name, taken, rest = head.shown, reader.atoms[start : reader.index], reader.rest_of_term()
    both = brief(taken + rest)
    raise head.ambiguous(f"{name} {both}", f"({name} {brief(taken)}){brief(rest)}", f"{name}({both})")
