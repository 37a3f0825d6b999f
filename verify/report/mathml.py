"""LaTeX to MathML that a browser typesets by itself, with no script and no network."""

import html
import re
from functools import lru_cache
from itertools import pairwise
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert_to_element
from markupsafe import Markup

from verify.report.text import printable

# A formula can carry an author's own notation, and the converter passes links and markup through. So its tree is
# written out here, and only these parts of it survive.
_TAGS = (
    "mrow mi mn mo mtext mspace mfrac msqrt mroot msub msup msubsup munder mover munderover mtable mtr mtd mstyle "
    "mpadded mphantom"
).split()
_ATTRIBUTES = (
    "stretchy form fence mathvariant linethickness minsize maxsize width lspace rspace columnalign accent "
    "displaystyle scriptlevel movablelimits"
).split()
_SCRIPTED = ("msub", "msup", "msubsup")
_TALL = ("mfrac", "msqrt", "mroot", "mtable")
_ENTITY = re.compile(r"&#x([0-9A-Fa-f]{1,5});")
_BRACKETS = frozenset("()[]{}|‖⌊⌋⌈⌉")
_OPERATORS = frozenset("+−=<>≤≥·⋅×,∈±")
_SIZED = {r"\{": "{", r"\}": "}", r"\|": "‖"}  # after \bigl and its kin, the converter leaves these as commands
_THIN = '<mspace width="0.17em"></mspace>'


@lru_cache(maxsize=8192)
def to_mathml(latex: str, text: str, display: bool = False, breakable: bool = False) -> Markup:
    """The formula typeset; or `text`, its plain form, if the LaTeX has something that cannot be typeset.

    Browsers do not break a formula, so a `breakable` one comes as several, cut before its outermost operators.
    """
    try:
        tree = convert_to_element(printable(latex), display="block" if display else "inline")
        row = list(tree[0])
        pieces = [_write_row(piece) for piece in (_cut(row) if breakable else [row])]
    except Exception:  # the converter's errors share no base class
        return Markup("<code>{}</code>").format(printable(text))
    style = ' displaystyle="true"' if display else ""
    return Markup("".join(f"<math{style}>{piece}</math>" for piece in pieces))


def _cut(row: list[Element]) -> list[list[Element]]:
    pieces: list[list[Element]] = [[]]
    depth = 0
    for before, node in pairwise([None, *row]):
        assert node is not None
        sign = _text(node[0] if node.tag in _SCRIPTED else node)
        depth += (sign in ("(", "[", "{")) - (sign in (")", "]", "}"))
        if (
            not depth
            and sign in _OPERATORS - {","}
            and before is not None
            and not _opens(before)
            and any(map(_shows, pieces[-1]))
        ):
            pieces.append([Element("mrow")])  # an empty left operand keeps the operator's spacing
        pieces[-1].append(node)
    return pieces


def _shows(node: Element) -> bool:
    return bool(node.text or len(node))


def _text(node: Element) -> str:
    text = _ENTITY.sub(lambda match: chr(int(match[1], 16)), node.text or "")
    return _SIZED.get(text, text)


def _write(node: Element) -> str:
    tag, text = node.tag, _text(node)
    if tag not in _TAGS or (text.startswith("\\") and len(text) > 1):
        raise ValueError(f"cannot typeset {tag} {text}")
    attributes = {name: value for name, value in node.attrib.items() if name in _ATTRIBUTES}
    if _is_upright_word(node):
        # One token, or browsers would space the letters as a product.
        return f'<mi mathvariant="normal">{html.escape("".join(_text(child) for child in node))}</mi>'
    if tag == "mrow" and not any(inner.tag in _TALL or _text(inner) in ("∫", "∑", "∏") for inner in node.iter()):
        for child in node:
            if child.get("fence"):
                child.set("stretchy", "false")  # a stretchy bracket reserves the width of its largest form
    if tag == "msubsup" and _text(node[0]) in ("∑", "∏"):
        tag = "munderover"  # the converter forgets, inside brackets, that this is a display
    if tag == "mo" and (text.isalpha() or text == "∞"):
        tag, attributes = "mi", {"mathvariant": "normal"}
    elif text in ("/", "!", "|") and "fence" not in attributes:
        tag, attributes = "mo", {"lspace": "0", "rspace": "0", "stretchy": "false"}
    if attributes.get("mathvariant") != "normal":
        attributes.pop("mathvariant", None)
    written = "".join(f' {name}="{html.escape(value)}"' for name, value in attributes.items())
    children = _write_row(list(node)) if tag in ("mrow", "mtd", "mstyle") else "".join(map(_write, node))
    return f"<{tag}{written}>{html.escape(printable(text))}{children}</{tag}>"


def _write_row(nodes: list[Element]) -> str:
    """TeX leaves a thin space around a name such as ln, and none after a leading minus; MathML must be told."""
    parts = []
    for index, node in enumerate(nodes):
        before = nodes[index - 1] if index else None
        if before is not None and _needs_space(before, node):
            parts.append(_THIN)
        if _text(node) == "−" and (before is None or _opens(before)):
            node.set("form", "prefix")
        parts.append(_write(node))
    return "".join(parts)


def _needs_space(before: Element, node: Element) -> bool:
    if "mspace" in (before.tag, node.tag):
        return False
    if _is_name(node) and not _opens(before):
        return True
    first = node[0] if node.tag == "mrow" and len(node) else node
    return _is_name(before) and _text(first) not in _BRACKETS | _OPERATORS


def _opens(node: Element) -> bool:
    return _text(node) in _OPERATORS or _text(node) in ("(", "[", "{", "/") or node.get("form") == "prefix"


def _is_name(node: Element) -> bool:
    if node.tag in _SCRIPTED and len(node):
        return _is_name(node[0])
    if _is_upright_word(node):
        return True
    return node.tag in ("mi", "mo") and len(_text(node)) > 1 and _text(node).isalpha()


def _is_upright_word(node: Element) -> bool:
    letters = [child.tag == "mi" and child.get("mathvariant") == "normal" for child in node]
    return node.tag == "mrow" and len(letters) > 1 and all(letters)
