"""Text made safe for pdflatex with no package beyond amsmath and amssymb."""

import re
import unicodedata
from collections.abc import Callable

from verify.report.text import printable

_GREEK = (
    "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu nu xi pi rho varsigma sigma tau upsilon "
    "varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega epsilon vartheta phi"
).split()
_SIGNS = (
    "le ge ne approx sim equiv infty in notin subset subseteq cup cap to leftarrow Rightarrow Leftrightarrow mapsto "
    "times cdot cdot pm div partial nabla forall exists ell lfloor rfloor lceil rceil langle rangle ll gg circ "
    "leqslant geqslant surd sum prod int Vert backslash sim"
).split()
_MATH = {
    **{sign: "\\" + name for sign, name in zip("αβγδεζηθικλμνξπρςστυφχψωΓΔΘΛΞΠΣΥΦΨΩϵϑϕ", _GREEK, strict=True)},
    **{sign: "\\" + name for sign, name in zip("≤≥≠≈∼≡∞∈∉⊂⊆∪∩→←⇒⇔↦×·⋅±÷∂∇∀∃ℓ⌊⌋⌈⌉⟨⟩≪≫∘⩽⩾√∑∏∫‖\\~", _SIGNS, strict=True)},
    **{sign: rf"\mathbb{{{letter}}}" for sign, letter in zip("ℝℕℤℚℂ", "RNZQC", strict=True)},
    **{sign: rf"{{}}^{{{plain}}}" for sign, plain in zip("⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻ⁿⁱᵈᵏʲ", "0123456789+-nidkj", strict=True)},
    **{sign: rf"{{}}_{{{plain}}}" for sign, plain in zip("₀₁₂₃₄₅₆₇₈₉₊₋ᵢⱼₖₙ", "0123456789+-ijkn", strict=True)},
    **{"<": "<", ">": ">", "|": "|", "{": r"\{", "}": r"\}", "−": "-", "°": r"{}^\circ", "µ": r"\mu", "′": "'"},
}
_LETTERS = zip("ßøØæÆœŒłŁı", "ss o O ae AE oe OE l L i".split(), strict=True)
_TEXT = {
    **{sign: rf"\ensuremath{{{{{latex}}}}}" for sign, latex in _MATH.items()},
    **{sign: rf"\{name}{{}}" for sign, name in _LETTERS},
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),
    **{sign: "\\" + sign for sign in "#%&_"},
    **{"$": r"\ensuremath{\$}", "^": r"\^{}", '"': r"\texttt{\char34}", "`": "{`}", "[": "{[}", "]": "{]}"},
    **{"–": r"\textendash{}", "—": r"\textemdash{}", "‘": "{`}", "’": "'", "“": "{``}", "”": "''", "…": r"\ldots{}"},
    **{"\u00a0": "~", "§": r"\ensuremath{\mathsection}"},
}
_ACCENTS = dict(
    zip("\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0323\u0327", "`'^~=u.\"rHvdc", strict=True)
)
# The longest word that is never broken: one that fits a narrow column, or a narrow cell of a table.
IN_PROSE, IN_CELL = 20, 11
_BREAK = r"\penalty500{}"  # a last resort; much higher, and a long paragraph overflows TeX's sum of demerits


def escape(text: object, unbroken: int = IN_PROSE) -> str:
    """Any text as LaTeX that prints it. A character that these fonts lack prints as its code point."""
    return _spell(text, _character, unbroken)


def verbatim(text: object, unbroken: int = IN_PROSE) -> str:
    """Typewriter text with every ASCII character as typed, for commands and plain formulas."""
    return rf"\texttt{{{_spell(text, _typed, unbroken)}}}"


def _spell(text: object, character: Callable[[str], str], unbroken: int) -> str:
    words = [list(map(character, word)) for word in unicodedata.normalize("NFC", printable(text)).split(" ")]
    long = [sum(map(_width, word)) > unbroken for word in words]
    spelt = " ".join((_BREAK if breaks else "").join(word) for word, breaks in zip(words, long, strict=True))
    return re.sub("-(?=-)", "-{}", spelt)


def _width(spelt: str) -> int:
    """Roughly, in letters."""
    return 9 if "U+" in spelt else 2 if "ensuremath" in spelt or spelt in "MW" else 1


def _typed(sign: str) -> str:
    if not sign.isascii():
        return rf"\textrm{{{_character(sign)}}}"
    return sign if sign.isalnum() or sign in ".,:;/()+-=*" else rf"{{\char{ord(sign)}}}"


def _character(sign: str) -> str:
    if sign in _TEXT:
        return _TEXT[sign]
    if sign.isascii():
        return sign
    parts = unicodedata.normalize("NFD", sign)
    base, marks = parts[0], parts[1:]
    if marks and base.isascii() and base.isalpha() and all(mark in _ACCENTS for mark in marks):
        written = "\\" + base if base in "ij" and marks[0] not in "\u0323\u0327" else base
        for mark in marks:
            written = rf"\{_ACCENTS[mark]}{{{written}}}"
        return "{" + written + "}"
    return f"{{[}}U+{ord(sign):04X}{{]}}"
