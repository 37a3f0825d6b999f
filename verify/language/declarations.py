"""Reads declarations: `x in (0, 1]`, `0 < x <= 1`, `integer n >= 1`, `x real`, `x, y > 0`."""

from collections.abc import Collection, Iterable, Sequence
from itertools import takewhile
from typing import Any, NamedTuple, cast, get_args

from verify.kernel.term.claim import Declaration
from verify.kernel.term.expr import INFINITY, Expr, Kind, apply
from verify.language import sets
from verify.language.names import CONSTANTS, KINDS
from verify.language.symbols import Elaborating
from verify.language.syntax import Node, Source, links, new_name
from verify.language.text_reader.parser import read_items

MINUS_INFINITY = apply("neg", INFINITY)
_USAGE = "expected a declaration, such as `x in (0, 1]`, `x >= 0`, `integer n >= 1` or `x real`"

_SYMBOLS = "`function`, `vector`, `random`, `linear`, `set`, or a compound such as `random vector function`"


class _Declared(NamedTuple):
    """One comma-separated entry. Its variable is side number `position` of `phrase`."""

    name: str
    kind: str | None
    phrase: Node
    position: int
    kind_first: bool
    role: str = "any"

    @property
    def bare(self) -> bool:
        return self.phrase.form == "name"


def read_declarations(sources: Sequence[Source], outer: Elaborating) -> tuple[Declaration, ...]:
    """The declarations in these texts. Their ends may mention the `outer` variables."""
    return declarations_of(list(map(read_items, sources)), outer)


def declarations_of(lists: Sequence[Sequence[Node]], outer: Elaborating) -> tuple[Declaration, ...]:
    entries = _entries(lists, outer.definitions)
    declarations, known, later = [], outer, frozenset(entry.name for entry in entries)
    for entry in entries:
        for declared in sets.declare(entry.name) if entry.kind == "set" else [_declare(entry, known.awaiting(later))]:
            declarations.append(declared)
            known, later = known.having([declared.name], declared.kind), later - {declared.name}
    return tuple(declarations)


def declared_names(sources: Sequence[Source], defined: Collection[str]) -> dict[str, Kind]:
    """What these texts declare, without reading the ends. Any number counts as real."""
    kinds: dict[str, Kind] = {}
    for name, kind, *_ in _entries(map(read_items, sources), defined):
        if kind == "set":
            kinds |= {sets.size_name(name): "real", name: "function"}
        else:
            kinds[name] = "real" if kind is None or kind in KINDS else cast(Kind, kind)
    return kinds


def _entries(lists: Iterable[Sequence[Node]], defined: Collection[str]) -> list[_Declared]:
    entries: list[_Declared] = []
    seen: set[str] = set()
    for items in lists:
        found = []
        for item in items:
            found.append(entry := _entry(item, seen, defined))
            if entry.name in seen:
                raise item.error(f"`{entry.name}` is declared twice; give both its ends at once")
            seen.add(entry.name)
        entries += _share_ranges(_share_sorts(found))
    return entries


def _entry(item: Node, seen: set[str], defined: Collection[str]) -> _Declared:
    if item.form == "sort before":
        return _symbol_entry(item, seen, defined)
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


def _symbol_entry(item: Node, seen: set[str], defined: Collection[str]) -> _Declared:
    words, inner = [], item
    while inner.form == "sort before":
        words.append(inner.text)
        inner = inner.parts[0]
    entry = _entry(inner, seen, defined)
    role = words.pop(0) if words[0] in ("fixed", "named") else "any"
    if not words and role == "fixed":
        return entry._replace(role=role, kind=entry.kind or "real", kind_first=True)
    if words == ["set"] and (role != "any" or not entry.bare):
        raise item.error(f"write `set {entry.name}` alone; a hypothesis with `for all i in {entry.name}` can bound it")
    if entry.kind is not None or " ".join(words) not in (*get_args(Kind), "set"):
        raise item.error(f"expected {_SYMBOLS}, and then a name")
    return entry._replace(role=role, kind=" ".join(words), kind_first=True)


def _share_sorts(entries: list[_Declared]) -> list[_Declared]:
    """In `random X, Y` and `vector x, y in R^n`, the words and the space cover all the names."""
    shared = list(entries)
    for start, first in enumerate(entries):
        if not first.bare or first.kind in (None, *KINDS):
            continue
        run = list(takewhile(lambda each: each.kind is None and each.bare, entries[start + 1 :]))
        after = next(iter(entries[start + 1 + len(run) :]), None)
        if after and after.kind is None and "vector" in str(first.kind) and _space(after.phrase):
            run, first = [*run, after], first._replace(phrase=after.phrase)
        elif after and not after.kind_first:
            continue
        shared[start : start + 1 + len(run)] = [first._replace(name=each.name) for each in (first, *run)]
    return shared


def _space(phrase: Node) -> Node | None:
    """The n of `x in R^n`."""
    space = phrase.parts[1] if phrase.form == "member" else phrase
    return space.parts[1] if space.matches("operation", "pow") and space.parts[0].name == "R" else None


def _share_ranges(entries: list[_Declared]) -> list[_Declared]:
    """In `x, y > 0` the bare name takes the next range. A list that a reader could take two ways is refused."""
    shared = entries[-1:]
    for entry, following in zip(entries[-2::-1], entries[:0:-1]):
        first, second, error = entry.name, following.name, entry.phrase.error
        has_no_range = entry.kind in ("set", "linear") or "vector" in (entry.kind or "")
        if entry.bare and entry.kind_first and following.kind is None and (following.bare or not has_no_range):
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


def _declare(entry: _Declared, known: Elaborating) -> Declaration:
    kind, role = cast(Kind, entry.kind or "real"), cast(Any, entry.role)
    if entry.bare or not ("vector" in kind or kind == "linear"):
        return _with_range(entry, kind, known)._replace(role=role)
    if kind == "linear" or (space := _space(entry.phrase)) is None:
        usage = f"a vector has no range but a space, as in `{entry.name} in R^n`, and a linear map has none"
        raise entry.phrase.error(usage)
    dimension = known.number(space)
    if not known.is_whole(dimension):
        raise space.error("a dimension must be an integer")
    return Declaration(entry.name, kind, role=role, dimension=dimension)


def _with_range(entry: _Declared, kind: Kind, known: Elaborating) -> Declaration:
    if entry.phrase.form == "member":
        return Declaration(entry.name, kind, *known.interval(entry.phrase.parts[1]))
    sides, symbols = links(entry.phrase)
    ends: dict[str, tuple[Expr | None, bool]] = {}
    for index, symbol in enumerate(symbols):
        if symbol == "!=":
            raise entry.phrase.error("a range cannot leave out a point; make `!=` a hypothesis")
        variable_first = index == entry.position
        other = sides[index + variable_first]
        is_upper = ("<" in symbol) == variable_first
        for side in ("lower", "upper") if symbol == "=" else ("upper",) if is_upper else ("lower",):
            if side in ends:
                raise other.error(f"`{entry.name}` has two {side} ends; make one a hypothesis")
            end = known.end(other, MINUS_INFINITY if side == "lower" else INFINITY)
            ends[side] = end, end is not None and "=" not in symbol
    (lower, lower_open), (upper, upper_open) = ends.get("lower", (None, False)), ends.get("upper", (None, False))
    return Declaration(entry.name, kind, lower, upper, lower_open, upper_open)
