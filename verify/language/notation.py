"""An author's own LaTeX for a definition. It goes into documents that get compiled, so it must be plain mathematics."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import lru_cache

from verify.errors import InputError
from verify.language.names import GREEK, commands

_OPENING = commands("{ langle lfloor lceil lvert lVert") | {"(", "[", "{"}
_CLOSING = commands("} rangle rfloor rceil rvert rVert") | {")", "]", "}"}
_BARS = commands("| vert Vert") | {"|"}
_DELIMITERS = (_OPENING | _CLOSING | _BARS | {".", "/"}) - {"{", "}"}
_SIZES = commands("left right big Big bigg Bigg bigl bigr Bigl Bigr biggl biggr Biggl Biggr")
_LOOSE = commands(
    """cdot times circ pm mp cup cap setminus otimes oplus wedge vee le leq ge geq ne neq in notin subset subseteq to
    sim approx equiv mid sum prod int sup inf lim ln log exp sin cos tan sinh cosh tanh"""
) | set("+-/=<>,:;*")
_ARGUMENTS = {
    **dict.fromkeys(commands("frac tfrac dfrac binom tbinom overset underset"), 2),
    **dict.fromkeys(commands("mathrm mathbf mathit mathsf mathtt mathcal mathbb mathfrak boldsymbol operatorname"), 1),
    **dict.fromkeys(commands("hat widehat tilde widetilde bar overline underline vec dot ddot check sqrt"), 1),
    **dict.fromkeys("^_", 1),
}
_SYMBOLS = commands(
    """infty partial nabla prime ast star dagger top perp bullet emptyset dots ldots cdots min max det dim
    deg Pr quad qquad , ; : ! _ #"""
)
_ALLOWED = {*commands(" ".join(GREEK)), *_DELIMITERS, *_SIZES, *_LOOSE, *_ARGUMENTS, *_SYMBOLS, "\\ ", *"{}'!"}
_TEXT = r"\\text(?:rm|it|bf|sf)?\{[A-Za-z0-9 .,:;()'=+-]*\}"
_TOKEN = rf"(?s){_TEXT}|\\[A-Za-z]+|\\.|#[1-9]|\S"
_MAX_LENGTH = 1_000


@lru_cache
def check_notation(latex: str, written: int) -> None:
    """Refuse all but listed math commands, with balanced groups and every argument present."""
    if not latex.strip() or len(latex) > _MAX_LENGTH:
        raise InputError(f"a notation needs from 1 to {_MAX_LENGTH:,} characters")
    # TeX reads ^^5c as a backslash before it reads anything else.
    if "^^" in latex or not (latex.isascii() and latex.isprintable()):
        raise InputError("a notation is printable ASCII without `^^`; write a Greek letter as a command")
    groups: list[tuple[str, int, str]] = []
    owed, scripts, previous = 0, "", ""
    for token in re.findall(_TOKEN, latex):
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
    for token in re.findall(_TOKEN, latex):
        depth += (token in _OPENING) - (token in _CLOSING)
        barred ^= token in _BARS and not depth
        if not depth and not barred:
            yield token


@lru_cache
def is_loose(latex: str) -> bool:
    """Whether a notation needs brackets to stand as a term or a factor."""
    return not _LOOSE.isdisjoint(_outer_tokens(latex))


@lru_cache
def is_compound(latex: str) -> bool:
    """Whether a notation needs brackets before a power: `2k` and `x^2` do, `f_k(x)` does not."""
    tokens = list(_outer_tokens(latex))
    starts = [token for before, token in zip(["", *tokens], tokens) if before not in _ARGUMENTS]
    symbols = [token for token in starts if token[-1].isalnum() and token not in _SIZES | _CLOSING | _BARS]
    # A bracketed part that follows a symbol is its argument; any other is a factor of its own.
    opens_bracketed = re.findall(_TOKEN, latex)[0] in _OPENING | _BARS | _SIZES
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
