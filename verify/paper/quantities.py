"""The paper's quantities from arguments as text or expressions, for the command line and for Python."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from verify.errors import InputError
from verify.kernel.functions.lowering import lower
from verify.kernel.term.core import is_whole
from verify.kernel.term.expr import Expr
from verify.language.parse import parse_expression
from verify.language.printers.text import to_text


def quantity(name: str, arguments: Mapping[str, str | Expr]) -> dict[str, Any]:
    """The fields of theta, hermite, weight or resilience. Each has a module of its name, loaded only when asked for."""
    compute = getattr(import_module(f"verify.paper.{name}"), name)
    return dict(compute(**{key: _argument(key, given) for key, given in arguments.items()})._asdict())


def _argument(name: str, given: str | Expr) -> Expr | int:
    expr = parse_expression(given) if isinstance(given, str) else given
    if name in ("k", "theta"):
        return expr
    if not is_whole(value := lower(expr)):
        raise InputError(f"{name} must be a whole number of moderate size, not {to_text(expr)}")
    return int(value.data.p)
