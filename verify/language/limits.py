"""Limits on input, far above real use. Past one, the answer is a quick error."""

from __future__ import annotations

from functools import lru_cache

from flint import fmpq, fmpz

from verify.errors import InputError
from verify.kernel.term.expr import Expr, nodes

MAX_FILE_BYTES = 5_000_000
MAX_FORMULA_CHARACTERS = 100_000
MAX_DIGITS = 20_000
MAX_DEPTH = 200
MAX_NODES = 100_000
MAX_GRID_VALUES = 10_000
MAX_FILES = 1_000

TOO_DEEP = f"this formula is nested more than {MAX_DEPTH} deep (each term of a sum or product counts as a level)"

# For LaTeX.
MAX_TOTAL_BYTES = 20_000_000
MAX_FIGURE_BYTES = 200_000
MAX_INPUT_DEPTH = 30
MAX_DISPLAY_TOKENS = 50_000
MAX_NESTING = 60
# Tokens that macros may produce: from one use in the file, and in the whole paper.
MAX_EXPANSION = 50_000
MAX_TOTAL_EXPANSION = 1_000_000

TOO_NESTED = f"this formula is nested more than {MAX_NESTING} deep"


@lru_cache
def read_decimal(text: str) -> fmpq:
    """The exact value of an unsigned decimal such as `0.996` or `1e-300`."""
    mantissa, _, exponent = text.lower().partition("e")
    whole, _, fraction = mantissa.partition(".")
    if len(exponent) > 9 or len(whole + fraction) + abs(int(exponent or 0)) > MAX_DIGITS:
        raise InputError(f"this number has more than {MAX_DIGITS:,} digits; write it as a power, such as 10^100000")
    return fmpq(fmpz((whole + fraction).lstrip("0") or "0")) * fmpq(10) ** (int(exponent or 0) - len(fraction))


def check_extent(expr: Expr) -> Expr:
    """Refuse a tree that is too deep or too large once its definitions are unfolded."""
    _extent(expr)
    return expr


@lru_cache(maxsize=1 << 12)
def _extent(expr: Expr) -> tuple[int, int]:
    depths: dict[Expr, int] = {}
    sizes: dict[Expr, int] = {}
    for node in nodes(expr):
        depth, size = _extent(node.data.body) if node.op == "call" else (0, 0)
        depths[node] = 1 + depth + max(map(depths.__getitem__, node.args), default=0)
        sizes[node] = 1 + size + sum(map(sizes.__getitem__, node.args))
        if depths[node] > MAX_DEPTH:
            raise InputError(TOO_DEEP)
        if sizes[node] > MAX_NODES:
            raise InputError(f"this formula has more than {MAX_NODES:,} parts once its definitions are unfolded")
    return depths[expr], sizes[expr]
