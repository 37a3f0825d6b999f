"""Limits on input, far above real use. Past one, the answer is a quick error."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from flint import fmpq, fmpz

from verify.errors import InputError
from verify.kernel.term.expr import Expr

MAX_FILE_BYTES = 5_000_000
MAX_FORMULA_CHARACTERS = 100_000
MAX_DIGITS = 20_000
MAX_DEPTH = 200
MAX_NODES = 100_000
MAX_GRID_VALUES = 10_000
MAX_FILES = 1_000

TOO_DEEP = f"this formula is nested more than {MAX_DEPTH} deep (each term of a sum or product counts as a level)"

_extents: WeakKeyDictionary[Expr, tuple[int, int]] = WeakKeyDictionary()


def read_decimal(text: str) -> fmpq:
    """The exact value of an unsigned decimal such as `0.996` or `1e-300`."""
    mantissa, _, exponent = text.lower().partition("e")
    whole, _, fraction = mantissa.partition(".")
    if len(exponent) > 9 or len(whole + fraction) + abs(int(exponent or 0)) > MAX_DIGITS:
        raise InputError(f"this number has more than {MAX_DIGITS:,} digits; write it as a power, such as 10^100000")
    return fmpq(fmpz((whole + fraction).lstrip("0") or "0")) * fmpq(10) ** (int(exponent or 0) - len(fraction))


def check_extent(expr: Expr) -> Expr:
    """Refuse a tree that is too deep or too large once its definitions are unfolded."""
    pending = [expr]
    while pending:
        node = pending[-1]
        bodies = (node.data.body,) if node.op == "call" else ()
        if unmeasured := [part for part in (*node.args, *bodies) if part not in _extents]:
            pending.extend(unmeasured)
            continue
        depth = 1 + max((_extents[part][0] for part in node.args), default=0) + sum(_extents[b][0] for b in bodies)
        size = 1 + sum(_extents[part][1] for part in (*node.args, *bodies))
        if depth > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        if size > MAX_NODES:
            raise InputError(f"this formula has more than {MAX_NODES:,} parts once its definitions are unfolded")
        _extents[pending.pop()] = depth, size
    return expr
