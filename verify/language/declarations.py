"""Reads declarations: `x in (0, 1]`, `0 < x <= 1`, `integer n >= 1`, `x real`, `x, y > 0`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple, cast

from verify.kernel.term.claim import Declaration
from verify.kernel.term.expr import INFINITY, Expr, Kind
from verify.language.elaborate import MINUS_INFINITY, Elaborator, new_name
from verify.language.names import CONSTANTS
from verify.language.syntax import Node, Source, links
from verify.language.text_reader.parser import read_items

_USAGE = "expected a declaration, such as `x in (0, 1]`, `x >= 0`, `integer n >= 1` or `x real`"


class _Declared(NamedTuple):
    """One comma-separated entry. Its variable is side number `position` of `phrase`."""

    name: str
    kind: str | None
    phrase: Node
    position: int
    kind_first: bool

    @property
    def bare(self) -> bool:
        return self.phrase.form == "name"


def read_declarations(sources: Sequence[Source], outer: Elaborator) -> tuple[Declaration, ...]:
    """The declarations in these texts. Their ends may mention the `outer` variables."""
    entries: list[_Declared] = []
    seen: set[str] = set()
    for source in sources:
        found = []
        for item in read_items(source):
            found.append(entry := _entry(item, seen, outer.definitions))
            if entry.name in seen:
                raise item.error(f"`{entry.name}` is declared twice; give both its ends at once")
            seen.add(entry.name)
        entries += _share_ranges(found)
    declarations, later = [], frozenset(seen)
    # `e in [1, e]` would read as a range that mentions itself, so a later name hides a constant too.
    known = outer._replace(variables={name: kind for name, kind in outer.variables.items() if name not in later})
    for entry in entries:
        declarations.append(declared := _declare(entry, known._replace(later=later)))
        known, later = known.having([declared.name], declared.kind), later - {declared.name}
    return tuple(declarations)


def declared_names(sources: Sequence[Source], defined: Collection[str]) -> set[str]:
    """The variables that these texts declare, without reading their ends."""
    seen: set[str] = set()
    for source in sources:
        for item in read_items(source):
            seen.add(_entry(item, seen, defined).name)
    return seen


def _entry(item: Node, seen: set[str], defined: Collection[str]) -> _Declared:
    kind, phrase = (item.text, item.parts[0]) if item.form in ("kind before", "kind after") else (None, item)
    sides, symbols = links(phrase.parts[0] if phrase.form == "member" else phrase)

    def claim_to_be_new(index: int) -> int:
        name = sides[index].name
        if name is None or name == "oo":
            return 0
        return 1 if name in seen else 2 if name in CONSTANTS or name in defined else 3

    position = 1 if len(sides) == 3 else max(range(len(sides)), key=claim_to_be_new)
    if len(symbols) > 2 or not claim_to_be_new(position):
        raise item.error(_USAGE)
    return _Declared(new_name(sides[position]), kind, phrase, position, item.form == "kind before")


def _share_ranges(entries: list[_Declared]) -> list[_Declared]:
    """In `x, y > 0` the bare name takes the next range. A list that a reader could take two ways is refused."""
    shared = entries[-1:]
    for entry, following in zip(entries[-2::-1], entries[:0:-1]):
        first, second, error = entry.name, following.name, entry.phrase.error
        if entry.bare and entry.kind_first and following.kind is None:
            raise error(
                f"is `{second}` also {entry.kind}, and does its range cover `{first}`? Give each variable its own "
                f"kind and range: `{entry.kind} {first} ..., {entry.kind} {second} ...` or `..., real {second} ...`"
            )
        symbols, next_symbols = links(entry.phrase)[1], links(following.phrase)[1]
        continues = following.bare or (len(next_symbols) == 1 and following.position == 0)
        hanging = len(symbols) == 1 and entry.position == 1 and following.kind is None
        if hanging and continues and all(symbol[0] == symbols[0][0] for symbol in next_symbols):
            raise error(f"does this range cover both `{first}` and `{second}`? Put each name first")
        if entry.bare and entry.kind is None:
            if following.kind_first or following.position:
                raise error(f"`{first}` needs a range of its own, or write `{first} real`")
            entry = shared[-1]._replace(name=first)
        shared.append(entry)
    return shared[::-1]


def _declare(entry: _Declared, known: Elaborator) -> Declaration:
    kind = cast(Kind, entry.kind or "real")
    if entry.phrase.form == "member":
        return Declaration(entry.name, kind, *known.interval(entry.phrase.parts[1]))
    sides, symbols = links(entry.phrase)
    ends: dict[str, tuple[Expr | None, bool]] = {}
    for index, symbol in enumerate(symbols):
        variable_first = index == entry.position
        other = sides[index + variable_first]
        for side in (
            ("lower", "upper") if symbol == "=" else ("upper" if ("<" in symbol) == variable_first else "lower",)
        ):
            if side in ends:
                raise other.error(f"`{entry.name}` has two {side} ends; make one a hypothesis")
            end = known.end(other, MINUS_INFINITY if side == "lower" else INFINITY)
            ends[side] = end, end is not None and "=" not in symbol
    (lower, lower_open), (upper, upper_open) = ends.get("lower", (None, False)), ends.get("upper", (None, False))
    return Declaration(entry.name, kind, lower, upper, lower_open, upper_open)
