"""Takes statements and symbols apart as a reader sees them, for both printers."""

from __future__ import annotations

from verify.kernel.term.claim import Declaration
from verify.kernel.term.expr import Expr, var
from verify.language.sets import over_set


def quantified(statement: Expr) -> tuple[list[Declaration | tuple[str, str]], Expr]:
    """The variables of a `for all`, each with its range or its set, and what is said of them. Hidden ones go."""
    declarations: list[Declaration | tuple[str, str]] = []
    while statement.op == "forall":
        declared, statement = Declaration(*statement.data), statement.args[0]
        while statement.op == "implies" and (narrowed := _narrowed(declared, statement.args[0])):
            declared, statement = narrowed, statement.args[1]
        if found := over_set(declared.name, statement, declared.lower, declared.upper):
            declarations.append((declared.name, found[0]))
            statement = found[1]
        elif declared.kind != "outcome" and declared.name != "#k":
            declarations.append(declared)
    return declarations, statement


def _narrowed(declared: Declaration, guard: Expr) -> Declaration | None:
    if guard.op != "is" or guard.args[0] is not var(declared.name) or declared.name in guard.args[1].free:
        return None
    if guard.data in (">", ">=") and declared.lower is None:
        return declared._replace(lower=guard.args[1], lower_open=guard.data == ">")
    if guard.data in ("<", "<=") and declared.upper is None:
        return declared._replace(upper=guard.args[1], upper_open=guard.data == "<")
    return None


def written_arguments(symbol: Expr) -> tuple[Expr, ...]:
    return symbol.args[:-1] if symbol.data.kind == "measurable" else symbol.args


def function_body(function: Expr) -> Expr | str:
    """The name of the symbol that a `lambda` only passes its arguments to, or else its body."""
    parameters = []
    while function.op == "lambda":
        parameters.append(var(function.data.name))
        function = function.args[0]
    return function.data.name if function.op == "symbol" and list(function.args) == parameters else function
