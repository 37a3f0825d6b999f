"""The paper's quantities from arguments as text, for the command line and for Python. Each is a job of one result."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from verify.errors import InputError
from verify.kernel.functions.lowering import lower
from verify.kernel.term.core import is_whole
from verify.language.parse import parse_expression

Fields = Iterator[dict[str, Any]]


def theta(k: str, digits: str) -> Fields:
    from verify.paper.theta import theta

    yield theta(parse_expression(k), _integer(digits, "digits"))._asdict()


def hermite(j: str, theta: str | None, digits: str) -> Fields:
    from verify.paper.hermite import hermite

    width = None if theta is None else parse_expression(theta)
    yield hermite(_integer(j, "j"), width, _integer(digits, "digits"))._asdict()


def weight(k: str, d: str, digits: str) -> Fields:
    from verify.paper.weight import weight

    yield weight(parse_expression(k), _integer(d, "d"), _integer(digits, "digits"))._asdict()


def resilience(k: str, d: str) -> Fields:
    from verify.paper.resilience import resilience

    yield resilience(parse_expression(k), _integer(d, "d"))._asdict()


def _integer(text: str, name: str) -> int:
    if not is_whole(value := lower(parse_expression(text))):
        raise InputError(f"{name} must be a whole number of moderate size, not {text}")
    return int(value.data.p)
