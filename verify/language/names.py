"""The spellings of constants, functions and Greek letters."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable

from verify.kernel.functions.lowering import ARITY
from verify.kernel.term.expr import INFINITY, PI, E, apply
from verify.language.notation import SPELLINGS

# Each operator's names, the usual one first.
NAMES = {op: (op, *spelling.aliases) for op, spelling in SPELLINGS.items()}
_OPERATORS = {name: op for op, names in NAMES.items() for name in names} | {"log": "ln"}
FUNCTIONS = {name: op for name, op in _OPERATORS.items() if ARITY[op] != 0}
# In a definition these are variables of its surroundings, which stand for the constants where nothing declares them.
NAMED_CONSTANTS = {name: apply(op) for name, op in _OPERATORS.items() if ARITY[op] == 0}
CONSTANTS = {"e": E, "E": E, "pi": PI, "oo": INFINITY} | NAMED_CONSTANTS
KEYWORDS = ("in", "real", "integer", "even", "odd", "oo")
SORT_WORDS = ("fixed", "named", "function", "vector", "random", "linear", "set")
FORMS = ("Sum", "Product", "Integral", "Derivative", "Coefficient", "Piecewise")
# Before a bracket, a reader takes these letters for functions.
FUNCTION_LETTERS = ("f", "g", "h", "F", "G", "O", "o", "Omega", "Theta", "Gamma", "phi", "varphi", "psi", "Phi", "Psi")

_LOWER_GREEK = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau upsilon "
    "phi chi psi omega"
)
_LETTERS = {chr(0x3B1 + index): name for index, name in enumerate(_LOWER_GREEK.split())}
_LETTERS |= {letter.upper(): name.capitalize() for letter, name in _LETTERS.items()}
_SUBSCRIPT = "[₀-₉ₐ-ₜᵢ-ᵥⱼ]+"


def clean_name(name: str) -> str:
    """A pasted name as it would be typed: `θₖ` is `theta_k`."""
    if name.isascii():
        return name
    if name == "∞":
        return "oo"
    name = unicodedata.normalize("NFKC", re.sub(f"(?<!_)(?={_SUBSCRIPT})(?<!{_SUBSCRIPT[:-1]})", "_", name))
    return "".join(_LETTERS.get(letter, letter) for letter in name)


def identifier(text: str) -> str:
    """What is left of a label or a file's name in an id."""
    unaccented = "".join(letter for letter in unicodedata.normalize("NFD", text) if not unicodedata.combining(letter))
    return re.sub(r"[^A-Za-z0-9_]+", "_", unaccented).strip("_")[:80]


def suggestion(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, sorted(known), n=1)
    return f"; did you mean `{close[0]}`?" if close else ""
