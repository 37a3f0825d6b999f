"""Lays out the dependency graph in columns, each statement to the right of those that it uses."""

from collections.abc import Mapping, Sequence
from graphlib import TopologicalSorter
from itertools import pairwise
from typing import NamedTuple

WIDTH, HEIGHT = 118, 38  # of a box
_GAP, _ROW_GAP, _LANE, _MARGIN = 34, 14, 8, 4
_SWEEPS = 12
_LEAST_COLUMNS = 6

# A statement, or the place where an edge from it passes through a column on its way to later ones.
_Slot = tuple[str, int]


class Layout(NamedTuple):
    width: int
    height: int
    boxes: dict[str, tuple[int, int]]  # top left corners
    edges: dict[str, list[str]]  # for each statement, SVG paths to it from those that it uses


def lay_out(uses: Mapping[str, Sequence[str]]) -> Layout:
    """An edge that a longer path implies is left out. Statements with no edge go in rows underneath."""
    direct = _direct_uses(uses)
    column = _columns(direct)
    routes = [
        [(used, index) for index in range(column[used], column[user])] + [(user, column[user])]
        for user in direct
        for used in direct[user]
    ]
    middle = _heights(routes, column)
    boxes = {
        name: (_left(index), round(y - HEIGHT / 2)) for (name, index), y in middle.items() if column[name] == index
    }
    top = round(max(middle.values()) + HEIGHT / 2 + 2 * _ROW_GAP) if middle else _MARGIN
    across = max(_LEAST_COLUMNS, max(column.values(), default=0) + 1)
    for index, name in enumerate([name for name in uses if name not in boxes]):
        boxes[name] = (_left(index % across), top + index // across * (HEIGHT + _ROW_GAP))
    right = max((x for x, _ in boxes.values()), default=0) + WIDTH + _MARGIN
    bottom = max(top, max((y for _, y in boxes.values()), default=0) + HEIGHT + _MARGIN)
    edges = {name: [_path(route, middle) for route in routes if route[-1][0] == name] for name in uses}
    return Layout(right, bottom, boxes, edges)


def _left(column: int) -> int:
    return _MARGIN + column * (WIDTH + _GAP)


def _direct_uses(uses: Mapping[str, Sequence[str]]) -> dict[str, list[str]]:
    known = {name: [used for used in dict.fromkeys(uses[name]) if used in uses] for name in uses}
    below: dict[str, set[str]] = {}
    direct = {}
    for name in TopologicalSorter(known).static_order():
        implied = set[str]().union(*(below[used] for used in known[name]))
        direct[name] = [used for used in known[name] if used not in implied]
        below[name] = implied | set(known[name])
    return direct


def _columns(direct: dict[str, list[str]]) -> dict[str, int]:
    """By longest path; then each statement moves right, up to its first user, which keeps edges short."""
    column: dict[str, int] = {}
    for name in direct:
        column[name] = max((column[used] + 1 for used in direct[name]), default=0)
    first_user: dict[str, int] = {}
    for name in reversed(direct):
        column[name] = first_user.get(name, column[name] + 1) - 1
        for used in direct[name]:
            first_user[used] = min(first_user.get(used, column[name]), column[name])
    return column


def _heights(routes: list[list[_Slot]], column: dict[str, int]) -> dict[_Slot, float]:
    """Sweep to and fro, drawing each slot towards the mean of its neighbours."""
    before: dict[_Slot, list[_Slot]] = {slot: [] for route in routes for slot in route}
    after: dict[_Slot, list[_Slot]] = {slot: [] for slot in before}
    for left, right in dict.fromkeys(pair for route in routes for pair in pairwise(route)):
        after[left].append(right)
        before[right].append(left)
    size = {slot: HEIGHT + _ROW_GAP if column[slot[0]] == slot[1] else _LANE for slot in before}
    layers = [[slot for slot in before if slot[1] == index] for index in sorted({index for _, index in before})]
    y: dict[_Slot, float] = {}
    for layer in layers:
        y |= _spread(layer, dict.fromkeys(layer, 0.0), size)
    for sweep in range(_SWEEPS):
        for layer in layers[:: -1 if sweep % 2 else 1]:
            pull = {slot: (after if sweep % 2 else before)[slot] or before[slot] + after[slot] for slot in layer}
            wanted = {slot: sum(y[other] for other in pull[slot]) / len(pull[slot]) for slot in layer}
            layer.sort(key=wanted.__getitem__)
            y |= _spread(layer, wanted, size)
    top = min((y[slot] - size[slot] / 2 for slot in y), default=0)
    return {slot: y[slot] - top for slot in y}


def _spread(layer: list[_Slot], wanted: dict[_Slot, float], size: Mapping[_Slot, int]) -> dict[_Slot, float]:
    """The heights nearest to those wanted at which nothing overlaps (pooling adjacent violators)."""
    offsets, total = [], 0.0
    for slot in layer:
        offsets.append(total + size[slot] / 2)
        total += size[slot]
    pools: list[list[float]] = []
    for slot, offset in zip(layer, offsets):
        pools.append([wanted[slot] - offset])
        while len(pools) > 1 and sum(pools[-2]) / len(pools[-2]) > sum(pools[-1]) / len(pools[-1]):
            last = pools.pop()
            pools[-1] += last
    shifts = [shift for pool in pools for shift in [sum(pool) / len(pool)] * len(pool)]
    return {slot: offset + shift for slot, offset, shift in zip(layer, offsets, shifts)}


def _path(route: list[_Slot], middle: dict[_Slot, float]) -> str:
    path = f"M{_left(route[0][1]) + WIDTH} {middle[route[0]]:.0f}"
    for left, right in pairwise(route):
        x, start, end = _left(right[1]), middle[left], middle[right]
        path += f"H{x - _GAP}C{x - 18} {start:.0f} {x - 22} {end:.0f} {x - 6} {end:.0f}"
    return path + f"H{_left(route[-1][1])}"
