"""Reads declarations: `x in (0, 1]`, `0 < x <= 1`, `integer n >= 1`, `x real`, `x, y > 0`."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import NamedTuple, cast

from verify.kernel.term.claim import Declaration
from verify.kernel.term.expr import INFINITY, Expr, Kind
from verify.language.build import MINUS_INFINITY, Builder, links, name_of
from verify.language.names import CONSTANTS
from verify.language.syntax import Source, Syntax, parts, read_items, shape

_USAGE = "expected a declaration, such as `x in (0, 1]`, `x >= 0`, `integer n >= 1` or `x real`"


class _Entry(NamedTuple):
    """One comma-separated entry. Its variable is side number `position` of `phrase`."""

    builder: Builder
    name: str
    kind: str | None
    phrase: Syntax
    position: int
    kind_first: bool

    @property
    def bare(self) -> bool:
        return shape(self.phrase) == "NAME"


def read_declarations(builders: Sequence[Builder], taken: Collection[str] = ()) -> tuple[Declaration, ...]:
    """The declarations in each builder's text. Ends may mention its variables; names in `taken` cannot be reused."""
    entries: list[_Entry] = []
    seen = set(taken)
    for builder in builders:
        found = []
        for item in read_items(builder.source):
            found.append(entry := _entry(builder, item, seen, builder.definitions))
            if entry.name in seen:
                raise builder.source.error(f"`{entry.name}` is declared twice; give both its ends at once", item)
            seen.add(entry.name)
        entries += _share_ranges(found)
    declarations, later = [], frozenset(entry.name for entry in entries)
    for entry in entries:
        variables = (entry.builder.variables | seen) - later
        # `e in [1, e]` would read as a range that mentions itself, so a later name hides a constant too.
        declarations.append(_declare(entry, entry.builder._replace(variables=variables, later=later)))
        later -= {entry.name}
    return tuple(declarations)


def declared_names(sources: Sequence[Source], defined: Collection[str]) -> set[str]:
    """The variables that these texts declare, without reading their ends."""
    seen: set[str] = set()
    for source in sources:
        for item in read_items(source):
            seen.add(_entry(Builder(source, frozenset(), {}), item, seen, defined).name)
    return seen


def _entry(builder: Builder, item: Syntax, seen: set[str], defined: Collection[str]) -> _Entry:
    kind, phrase = None, item
    if shape(item) in ("kind_before", "kind_after"):
        first, second = parts(item)
        kind, phrase = (str(first), second) if shape(item) == "kind_before" else (str(second), first)
    sides, symbols = links(parts(phrase)[0] if shape(phrase) == "member" else phrase)

    def claim_to_be_new(index: int) -> int:
        name = name_of(sides[index])
        if name is None or name == "oo":
            return 0
        return 1 if name in seen else 2 if name in CONSTANTS or name in defined else 3

    position = 1 if len(sides) == 3 else max(range(len(sides)), key=claim_to_be_new)
    if len(symbols) > 2 or not claim_to_be_new(position):
        raise builder.source.error(_USAGE, item)
    return _Entry(builder, builder.new_name(sides[position]), kind, phrase, position, shape(item) == "kind_before")


def _share_ranges(entries: list[_Entry]) -> list[_Entry]:
    """In `x, y > 0` the bare name takes the next range. A list that a reader could take two ways is refused."""
    shared = entries[-1:]
    for entry, following in zip(entries[-2::-1], entries[:0:-1]):
        first, second, error = entry.name, following.name, entry.builder.source.error
        if entry.bare and entry.kind_first and following.kind is None:
            raise error(
                f"is `{second}` also {entry.kind}, and does its range cover `{first}`? Give each variable its own "
                f"kind and range: `{entry.kind} {first} ..., {entry.kind} {second} ...` or `..., real {second} ...`",
                entry.phrase,
            )
        symbols, next_symbols = links(entry.phrase)[1], links(following.phrase)[1]
        continues = following.bare or (len(next_symbols) == 1 and following.position == 0)
        hanging = len(symbols) == 1 and entry.position == 1 and following.kind is None
        if hanging and continues and all(symbol[0] == symbols[0][0] for symbol in next_symbols):
            raise error(f"does this range cover both `{first}` and `{second}`? Put each name first", entry.phrase)
        if entry.bare and entry.kind is None:
            if following.kind_first or following.position:
                raise error(f"`{first}` needs a range of its own, or write `{first} real`", entry.phrase)
            entry = shared[-1]._replace(name=first)
        shared.append(entry)
    return shared[::-1]


def _declare(entry: _Entry, builder: Builder) -> Declaration:
    kind = cast(Kind, entry.kind or "real")
    if shape(entry.phrase) == "member":
        return Declaration(entry.name, kind, *builder.interval(parts(entry.phrase)[2]))
    sides, symbols = links(entry.phrase)
    ends: dict[str, tuple[Expr | None, bool]] = {}
    for index, symbol in enumerate(symbols):
        variable_first = index == entry.position
        other = sides[index + variable_first]
        for side in (
            ("lower", "upper") if symbol == "=" else ("upper" if ("<" in symbol) == variable_first else "lower",)
        ):
            if side in ends:
                raise builder.source.error(f"`{entry.name}` has two {side} ends; make one a hypothesis", other)
            end = builder.end(other, MINUS_INFINITY if side == "lower" else INFINITY)
            ends[side] = end, end is not None and "=" not in symbol
    (lower, lower_open), (upper, upper_open) = ends.get("lower", (None, False)), ends.get("upper", (None, False))
    return Declaration(entry.name, kind, lower, upper, lower_open, upper_open)
