"""The paper's quantities from arguments as text, for the command line and for Python."""

from collections.abc import Mapping
from importlib import import_module
from typing import Any

from verify.errors import InputError
from verify.kernel.functions.lowering import lower
from verify.kernel.term.core import is_whole
from verify.kernel.term.expr import Expr
from verify.language.parse import parse_expression


def quantity(name: str, texts: Mapping[str, str]) -> dict[str, Any]:
    """The fields of theta, hermite, weight or resilience. Each has a module of its name, loaded only when asked for."""
    compute = getattr(import_module(f"verify.paper.{name}"), name)
    return dict(compute(**{key: _argument(key, text) for key, text in texts.items()})._asdict())


def _argument(name: str, text: str) -> Expr | int:
    expr = parse_expression(text)
    if name in ("k", "theta"):
        return expr
    if not is_whole(value := lower(expr)):
        raise InputError(f"{name} must be a whole number of moderate size, not {text}")
    return int(value.data.p)
