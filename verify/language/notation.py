"""How each function is written, and an author's own LaTeX for a definition.

The author's goes into documents that get compiled, so it must be plain mathematics.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from verify.errors import InputError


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

GREEK = frozenset(
    re.findall(
        r"\w+",
        """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi varpi rho
        varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi
        Omega ell""",
    )
)


def _commands(names: str) -> frozenset[str]:
    return frozenset("\\" + name for name in names.split())


_OPENING = _commands("{ langle lfloor lceil lvert lVert") | {"(", "[", "{"}
_CLOSING = _commands("} rangle rfloor rceil rvert rVert") | {")", "]", "}"}
_BARS = _commands("| vert Vert") | {"|"}
_DELIMITERS = (_OPENING | _CLOSING | _BARS | {".", "/"}) - {"{", "}"}
_SIZES = _commands("left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr")
_LOOSE = _commands(
    """cdot times circ pm mp cup cap setminus otimes oplus wedge vee le leq ge geq ne neq in notin subset subseteq to
    sim approx equiv mid sum prod int sup inf lim ln log exp sin cos tan sinh cosh tanh"""
) | set("+-/=<>,:;*")
_ARGUMENTS = {
    **dict.fromkeys(_commands("frac tfrac dfrac binom tbinom overset underset"), 2),
    **dict.fromkeys(_commands("mathrm mathbf mathit mathsf mathtt mathcal mathbb mathfrak boldsymbol operatorname"), 1),
    **dict.fromkeys(_commands("hat widehat tilde widetilde bar overline underline vec dot ddot check sqrt"), 1),
    **dict.fromkeys("^_", 1),
}
_SYMBOLS = _commands(
    """infty partial nabla prime ast star dagger top perp bullet emptyset dots ldots cdots min max det dim
    deg Pr quad qquad , ; : ! _ #"""
)
_ALLOWED = {*_commands(" ".join(GREEK)), *_DELIMITERS, *_SIZES, *_LOOSE, *_ARGUMENTS, *_SYMBOLS, "\\ ", *"{}'!"}
_TEXT = r"\\text(?:rm|it|bf|sf)?\{[A-Za-z0-9 .,:;()'=+-]*\}"
_TOKEN = re.compile(rf"{_TEXT}|\\[A-Za-z]+|\\.|#[1-9]|\S", re.DOTALL)
_MAX_LENGTH = 1_000


def check_notation(latex: str, written: int) -> None:
    """Refuse all but listed math commands, with balanced groups and every argument present."""
    if not latex.strip() or len(latex) > _MAX_LENGTH:
        raise InputError(f"a notation needs from 1 to {_MAX_LENGTH:,} characters")
    # TeX reads ^^5c as a backslash before it reads anything else.
    if "^^" in latex or not (latex.isascii() and latex.isprintable()):
        raise InputError("a notation is printable ASCII without `^^`; write a Greek letter as a command")
    groups: list[tuple[str, int, str]] = []
    owed, scripts, previous = 0, "", ""
    for token in _TOKEN.findall(latex):
        if token[0] == "#" and token[1:]:
            if int(token[1]) > written:
                raise InputError(f"the notation mentions {token}, but the definition has {written} written arguments")
        elif not (token in _ALLOWED or token.isalnum() or re.fullmatch(_TEXT, token)):
            raise InputError(f"`{token}` is not allowed in a notation, which may use only plain math commands")
        if previous in _SIZES and token not in _DELIMITERS:
            raise InputError(f"`{previous}` needs a bracket after it")
        if owed and (token in ("}", "^", "_", *_SIZES) or (token in _ARGUMENTS and previous not in "^_")):
            raise InputError(f"an argument in braces is missing before `{token}`")
        if token in ("^", "_") and token in scripts:
            raise InputError(f"`{token}` stands twice on one symbol; add braces")
        scripts = scripts + token if token in ("^", "_") else scripts if owed else ""
        owed = max(owed - 1, 0) + _ARGUMENTS.get(token, 0)
        if token in ("{", r"\left"):
            groups.append((token, owed, scripts))
            owed, scripts = 0, ""
        elif token in ("}", r"\right"):
            if not groups or groups[-1][0] != {"}": "{", r"\right": r"\left"}[token]:
                raise InputError(f"`{token}` closes nothing in this notation")
            _, owed, scripts = groups.pop()
        previous = token
    if groups or owed or previous in _SIZES:
        raise InputError("this notation ends inside a group or before a command's argument")


def _outer_tokens(latex: str) -> Iterator[str]:
    """The tokens outside all brackets, braces and bars."""
    depth, barred = 0, False
    for token in _TOKEN.findall(latex):
        depth += (token in _OPENING) - (token in _CLOSING)
        barred ^= token in _BARS and not depth
        if not depth and not barred:
            yield token


def is_loose(latex: str) -> bool:
    """Whether a notation needs brackets to stand as a term or a factor."""
    return not _LOOSE.isdisjoint(_outer_tokens(latex))


def is_compound(latex: str) -> bool:
    """Whether a notation needs brackets before a power: `2k` and `x^2` do, `f_k(x)` does not."""
    tokens = list(_outer_tokens(latex))
    starts = [token for before, token in zip(["", *tokens], tokens) if before not in _ARGUMENTS]
    symbols = [token for token in starts if token[-1].isalnum() and token not in _SIZES | _CLOSING | _BARS]
    # A bracketed part that follows a symbol is its argument; any other is a factor of its own.
    opens_bracketed = _TOKEN.findall(latex)[0] in _OPENING | _BARS | _SIZES
    return len(symbols) + opens_bracketed > 1 or not {"^", "!", r"\frac", r"\tfrac", r"\dfrac"}.isdisjoint(tokens)


def fill(latex: str, arguments: list[tuple[str, str]]) -> str:
    """Put each argument in: its first form where the notation fences it off, else its second, bracketed, form."""

    def replace(match: re.Match[str]) -> str:
        if not match[1]:
            return match[0]
        bare, bracketed = arguments[int(match[1]) - 1]
        before, after = latex[: match.start()].rstrip(), latex[match.end() :].lstrip()
        if before.endswith(("_", "^")):
            return f"{{{bare}}}"
        opened = re.search(r"(^|[^\\])[(\[,;]$|([_^]|\\sqrt|frac|binom|\}) ?\{$|\\(le|leq|ge|geq)$|[=<>]$", before)
        if opened and re.match(r"[)\],;}]|\\right", after):
            return f" {bare}" if before[-1].isalpha() else bare
        return f"{{{bracketed}}}"

    return re.sub(r"\\.|#([1-9])", replace, latex)
