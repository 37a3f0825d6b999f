"""The spellings of constants, functions and Greek letters, in text, LaTeX and SymPy."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from verify.kernel.functions.lowering import ARITY
from verify.kernel.term.expr import INFINITY, PI, E, apply


class Spelling(NamedTuple):
    """The ways to write a function beside its own name, which serves in text and in `\\operatorname`."""

    aliases: tuple[str, ...] = ()
    command: str = ""  # LaTeX's own
    letter: str = ""  # a Greek letter that stands for it, unless the author has taken that
    sympy: str | None = ""  # SymPy's name, if that differs; None if SymPy has no such function


# A row for each function that a claim may call, and for each constant beyond e and pi.
SPELLINGS: dict[str, Spelling] = {
    **{op: Spelling(command="\\" + op) for op in ("exp", "sin", "cos", "tan", "cot", "sec", "csc")},
    **{op: Spelling(command="\\" + op) for op in ("sinh", "cosh", "tanh", "coth")},
    **dict.fromkeys(("sech", "csch", "floor", "factorial", "binomial", "uppergamma", "polygamma"), Spelling()),
    **dict.fromkeys(("hermite", "erf", "erfc", "erfinv", "erfcinv", "EulerGamma"), Spelling()),
    **dict.fromkeys(("sqrt", "root", "log", "log2", "log10", "xlogy"), Spelling(sympy=None)),
    **dict.fromkeys(("count_indices", "count_support"), Spelling(sympy=None)),
    "ln": Spelling(("log",), r"\ln", sympy="log"),
    "abs": Spelling(("Abs",), sympy="Abs"),
    "min": Spelling(("Min",), r"\min", sympy="Min"),
    "max": Spelling(("Max",), r"\max", sympy="Max"),
    "ceil": Spelling(("ceiling",), sympy="ceiling"),
    "gamma": Spelling(("Gamma",), letter="Gamma"),
    "loggamma": Spelling(("lgamma",)),
    "He": Spelling(("hermite_prob",), sympy="hermite_prob"),
    "normal_pdf": Spelling(("phi", "npdf"), letter="varphi", sympy=None),
    "normal_cdf": Spelling(("Phi", "ncdf"), letter="Phi", sympy=None),
    "asin": Spelling(("arcsin",), r"\arcsin"),
    "acos": Spelling(("arccos",), r"\arccos"),
    "atan": Spelling(("arctan",), r"\arctan"),
    "asinh": Spelling(("arcsinh", "arsinh")),
    "acosh": Spelling(("arccosh", "arcosh")),
    "atanh": Spelling(("arctanh", "artanh")),
    "LambertW": Spelling(("lambertw",)),
    "zeta": Spelling(("Zeta",), letter="zeta"),
}

# Each operator's names, the usual one first.
NAMES = {op: (op, *spelling.aliases) for op, spelling in SPELLINGS.items()}
_OPERATORS = {name: op for op, names in NAMES.items() for name in names} | {"log": "ln"}
FUNCTIONS = {name: op for name, op in _OPERATORS.items() if ARITY[op] != 0}
# In a definition these are variables of its surroundings, which stand for the constants where nothing declares them.
NAMED_CONSTANTS = {name: apply(op) for name, op in _OPERATORS.items() if ARITY[op] == 0}
CONSTANTS = {"e": E, "E": E, "pi": PI, "oo": INFINITY} | NAMED_CONSTANTS
KINDS = ("real", "integer", "even", "odd")
KEYWORDS = ("in", *KINDS, "oo")
SORT_WORDS = ("fixed", "named", "function", "vector", "random", "linear", "set")
FORMS = ("Sum", "Product", "Integral", "Derivative", "Coefficient", "Piecewise")
# Before a bracket, a reader takes these letters for functions.
FUNCTION_LETTERS = ("f", "g", "h", "F", "G", "O", "o", "Omega", "Theta", "Gamma", "phi", "varphi", "psi", "Phi", "Psi")

_ALPHABET = (
    "alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu nu xi omicron pi rho sigma sigma tau upsilon "
    "phi chi psi omega"
)
PASTED_GREEK = {chr(ord("α") + index): name for index, name in enumerate(_ALPHABET.split())}
PASTED_GREEK |= {letter.upper(): name.capitalize() for letter, name in PASTED_GREEK.items()}
# The letters that have a command in LaTeX.
_CAPITALS = "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega"
GREEK = frozenset(f"{_ALPHABET} {_CAPITALS} varepsilon vartheta varpi varrho varsigma varphi ell".split()) - {"omicron"}
_SUBSCRIPT = "[₀-₉ₐ-ₜᵢ-ᵥⱼ]+"


def commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


def clean_name(name: str) -> str:
    """A pasted name as it would be typed: `θₖ` is `theta_k`."""
    if name.isascii():
        return name
    if name == "∞":
        return "oo"
    name = unicodedata.normalize("NFKC", re.sub(f"(?<!_)(?={_SUBSCRIPT})(?<!{_SUBSCRIPT[:-1]})", "_", name))
    return "".join(PASTED_GREEK.get(letter, letter) for letter in name)


def identifier(text: str) -> str:
    """What is left of a label or a file's name in an id."""
    unaccented = "".join(letter for letter in unicodedata.normalize("NFD", text) if not unicodedata.combining(letter))
    return re.sub(r"[^A-Za-z0-9_]+", "_", unaccented).strip("_")[:80]


def suggestion(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    close = get_close_matches(name, sorted(known), n=1)
    return f"; did you mean `{close[0]}`?" if close else ""
