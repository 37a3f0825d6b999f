"""Reads expectations, variances and probabilities."""

from __future__ import annotations

from verify.language.latex_reader.formula.conditions import read_event
from verify.language.latex_reader.formula.context import FormulaContext
from verify.language.latex_reader.formula.cursor import Cursor
from verify.language.latex_reader.layout.atoms import Atom, Atoms, brief
from verify.language.latex_reader.vocabulary import BRACKETS, SIGNS, WORD
from verify.language.syntax import Node, operation

_OPERATORS = {
    "E": "mean",
    **dict.fromkeys(("P", "Pr", "Prob"), "probability"),
    **dict.fromkeys(("V", "Var", "var"), "variance"),
    **dict.fromkeys(("Cov", "cov"), "covariance"),
}
_FONTS = (r"\mathbb", r"\mathbf", r"\mathsf")


def operator_of(atom: Atom, context: FormulaContext) -> str | None:
    """Only where something is declared random, and the author has not taken the name."""
    if not any("random" in kind for kind in context.symbols.values()):
        return None
    if atom.text in _FONTS:
        name = "".join(each.word or each.text for each in atom.body)
        return None if name in context.symbols and atom.text != r"\mathbb" else _OPERATORS.get(name)
    name = atom.word if atom.text == WORD else {r"\Pr": "Pr", "E": "E", "P": "P"}.get(atom.text, "")
    return None if context.knows(name) else _OPERATORS.get(name)


def read_chance(reader: Cursor) -> Node | None:
    head, start = reader.here, reader.index
    if (op := operator_of(head, reader.context)) is None or (head.letter and head.scripted):
        return None
    name = reader.take().shown
    if head.sup is None and head.sub is not None and op in ("mean", "variance"):
        mark = f"`% verify: read ${name}[#1]$ as {'Var' if op == 'variance' else 'Expect'}(#1)`"
        doubt = f"`{name}` may cover only a part of the randomness, or another law"
        raise head.error(f"{doubt}; if it covers all, say so with {mark}")
    if head.scripted:
        raise head.error(f"`{name}` has no known meaning; drop its scripts, or bind it, with its argument, by `read`")
    if reader.text() not in BRACKETS:
        if op not in ("mean", "variance"):
            raise head.error(f"`{name}` needs its argument in brackets")
        argument = reader.factor(tight=True)
        _check_reach(start, op, reader)
        return operation(op, head, argument)
    brackets = reader.take()
    if any(atom.text in ("|", r"\mid") for atom in brackets.body):
        advice = "declare it as a random variable or a number of its own, and bind it with `read`"
        raise head.error(f"`{reader.since(start)}` is conditional; {advice}")
    if op == "probability":
        return reader.raised(operation(op, head, read_event(brackets.body, head, reader)), brackets)
    arguments = reader.arguments(brackets)
    if len(arguments) != 1 + (op == "covariance"):
        raise head.error(f"`{name}` takes {'2 arguments' if op == 'covariance' else '1 argument'}")
    if op == "covariance":
        centred = (operation("sub", head, each, operation("mean", head, each)) for each in arguments)
        return reader.raised(operation("mean", head, operation("mul", head, *centred)), brackets)
    if op == "mean" and _may_only_group(brackets):
        if brackets.sup is not None:
            inside, power = brackets._replace(sup=None).shown, f"^{{{brief(brackets.sup)}}}"
            raise head.ambiguous(reader.since(start), f"({name}{inside}){power}", f"{name}[{inside}{power}]")
        if brackets.text == "()" or reader.text() == brackets.text:
            _check_reach(start, op, reader)
    return reader.raised(operation(op, head, *arguments), brackets)


def _may_only_group(brackets: Atom) -> bool:
    r"""Many write `\mathbb{E}(X - m)^2` for the mean of the square."""
    return any(atom.text in SIGNS for atom in brackets.body) or (brackets.text == "()" and len(brackets.body) > 1)


def _check_reach(start: int, op: str, reader: Cursor) -> None:
    """A factor that is not random may stand inside an expectation or outside it."""
    rest = reader.rest_of_term()
    if rest and (_may_be_random(rest, reader.context) or (op != "mean" and not operator_of(rest[0], reader.context))):
        raise reader.unclear_reach(start)


def _may_be_random(atoms: Atoms, context: FormulaContext) -> bool:
    index = 0
    while index < len(atoms):
        atom, index = atoms[index], index + 1
        if operator_of(atom, context):
            is_applied = index + 1 < len(atoms) and atoms[index].letter and atoms[index + 1].text == "()"
            index += 2 if is_applied else 1
        elif any(_may_be_random(run, context) for run in atom.contents):
            return True
        else:
            names = {atom.word, *context.names_shown([atom._replace(parts=())])}
            is_random = any("random" in context.symbols.get(name, "") or name in context.definitions for name in names)
            if is_random or any(binding.pattern[0].text == atom.text for binding in context.bindings):
                return True
    return False
