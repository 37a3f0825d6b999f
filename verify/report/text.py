"""Small helpers for words. Standard library only: `prove` imports this."""

from collections.abc import Iterable, Mapping

# Control characters, line separators, and the marks that reorder text on a screen.
_HIDDEN = (*range(0x20), *range(0x7F, 0xA0), *range(0x2028, 0x202F), *range(0x2066, 0x206A))
_VISIBLE = {code: f"\\x{code:02x}" if code < 0x100 else f"\\u{code:04x}" for code in _HIDDEN}
_VISIBLE |= dict.fromkeys(map(ord, "\t\n\r"), " ")


def printable(text: object) -> str:
    """One line that cannot move a terminal's cursor or change its colours: such characters are spelt out."""
    return str(text).translate(_VISIBLE).encode("utf-8", "backslashreplace").decode("utf-8")


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def shortened(words: list[str], limit: int | None) -> list[str]:
    """Past `limit` items, the rest are counted."""
    return words if limit is None or len(words) <= limit + 1 else [*words[:limit], f"{len(words) - limit} more"]


def listed(items: Iterable[str], limit: int | None = None) -> str:
    """'a, b and c'."""
    words = shortened(list(items), limit)
    return " and ".join(filter(None, (", ".join(words[:-1]), *words[-1:])))


def sentence(text: str) -> str:
    """With a full stop. The first letter is left alone, as it may be a variable."""
    text = text.strip()
    return text if not text or text[-1] in ".!?" else text + "."


def point_text(point: Mapping[str, str]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in point.items())


def capital(text: str) -> str:
    return text[:1].upper() + text[1:]
